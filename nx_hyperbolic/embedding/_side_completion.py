"""The sides of a bipartite graph that has gained nodes without a ``bipartite`` attribute."""

from collections import Counter
from typing import Any

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.types import Graph, Ints
from nx_hyperbolic._inputs.bipartite import color_components
from nx_hyperbolic._inputs.read import Network
from nx_hyperbolic.network import HyperbolicNetwork, get_field


def complete_sides(G: Graph, edges: Ints, H: Network) -> None:
    """Store a ``bipartite`` value on the nodes of G that lack one, if G or H names two sides.

    Each component is two-colored to agree with G's values, else with most of H's: `embed` may
    have guessed the sides of H's small components. `read_sides` reports conflicts in G's values.
    """
    declared, inherited = _read_side_names(G), _read_side_names(H)
    try:
        counts = Counter(declared.values())
        if len(counts) < 2:
            counts.update(inherited.values())
    except TypeError:  # A value is not hashable.
        return
    if len(counts) != 2 or len(declared) == len(G):
        return
    if (coloring := color_components(edges, len(G))) is None:
        raise checks.ParameterError(
            "G must be bipartite, since the node attribute 'bipartite' of G or H names two sides; "
            "got a graph with an odd cycle (remove the edges within a side, or remove the "
            "attribute from both graphs)"
        )
    color, component = coloring
    names = [name for name, _ in counts.most_common()]

    def count_votes(values: dict[Any, Any]) -> Any:
        """For each component, the nodes that favor the name at index ``color``, less the others."""
        sign = {names[0]: 1, names[1]: -1}
        return np.bincount(
            component, [sign.get(values.get(node), 0) for node in G] * (1 - 2 * color)
        )

    # Without a known side, the larger color class of a component joins the larger side.
    votes = np.bincount(component, 1 - 2 * color)
    for values in inherited, declared:
        votes = np.where(known_votes := count_votes(values), known_votes, votes)
    sides = (color ^ (votes < 0)[component]).tolist()
    completed = {node: names[side] for node, side in zip(G, sides, strict=True)}
    nx.set_node_attributes(G, completed | declared, "bipartite")


def _read_side_names(G: Network) -> dict[Any, Any]:
    """The ``bipartite`` value of each node that has one."""
    if isinstance(G, HyperbolicNetwork):
        sides = get_field(G, "bipartite")
        return {} if sides is None else dict(enumerate(sides.tolist()))
    values: Any = G.nodes(data="bipartite")
    return {node: value for node, value in values if value is not None and value == value}
