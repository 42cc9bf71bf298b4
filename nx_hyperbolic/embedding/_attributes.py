"""The attributes that an embedding writes to a graph."""

from typing import Any

import networkx as nx

from nx_hyperbolic._core.model_kinds import MODEL_KINDS
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Graph, Ints
from nx_hyperbolic._graphs.attributes import find_coordinate_attributes, write_points
from nx_hyperbolic._inputs.read import Network, read_params
from nx_hyperbolic.network import HyperbolicNetwork

# For each value that this package stores as ``G.graph["model"]``: the graph attributes that
# describe that model's coordinates, and do not apply to new coordinates.
_OUTDATED_ATTRIBUTES: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((*MODEL_KINDS, "embedding", "twin"), ()),
    "random_hyperbolic": ("disk_radius",),
    "holonomy_two_star": ("disk_radius", "J", "holonomy", "sweeps"),
    "mercator": ("mu",),
}


def write_embedding(G: Graph, points: Points, model: str, params: dict[str, Any]) -> Graph:
    """Store ``points`` and ``params`` in G, and remove what an earlier model wrote of its own."""
    had_coordinates = bool(find_coordinate_attributes(G))
    write_points(G, points)
    earlier_model = str(G.graph.get("model", model))
    if had_coordinates and earlier_model in _OUTDATED_ATTRIBUTES:
        for name in _OUTDATED_ATTRIBUTES[earlier_model]:
            G.graph.pop(name, None)
        G.graph["model"] = model
    G.graph.update(params)
    return G


def write_inherited_embedding(G: Graph, points: Points, H: Network) -> None:
    """Store ``points`` in G, with the graph attributes that describe them in the embedding H."""
    params = read_params(H)
    model = H.model if isinstance(H, HyperbolicNetwork) else str(params.get("model"))
    if model not in _OUTDATED_ATTRIBUTES:
        model = "embedding"
    if find_coordinate_attributes(G):  # G's own R and T describe the coordinates that it loses.
        G.graph.pop("R", None)
        G.graph.pop("T", None)
    inherited = {name: params[name] for name in _OUTDATED_ATTRIBUTES[model] if name in params}
    if inherited:  # The model's name lets a later embedding remove these again.
        G.graph.setdefault("model", model)
    inherited |= {name: params[name] for name in ("R", "T") if name in params}
    write_embedding(G, points, model, inherited)


def write_sides(G: Graph, sides: Ints) -> None:
    """Store inferred sides as the node attribute ``bipartite``."""
    nx.set_node_attributes(G, dict(zip(G, sides.tolist(), strict=True)), "bipartite")
