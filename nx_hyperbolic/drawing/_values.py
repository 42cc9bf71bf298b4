"""Convert per-node and per-edge arguments to node order and edge order."""

from collections.abc import Collection
from typing import Any

import networkx as nx
import numpy as np
from networkx.classes.reportviews import OutEdgeDataView

from nx_hyperbolic._core import checks, labels
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._inputs.read import Network, read_communities, read_nodes


def order_edge_values(name: str, values: Any, G: Network, edges: Ints) -> Any:
    """Return labeled ``values`` as a list in edge order, and other values unchanged.

    A label is (u, v) or (v, u), optionally followed by the edge key in a multigraph.
    """
    mapping = labels.get_label_mapping(name, values)
    if mapping is None:
        return values
    nodes = list(read_nodes(G))
    edge_labels: list[Any] = [(nodes[u], nodes[v]) for u, v in edges.tolist()]
    if isinstance(G, nx.MultiGraph):
        # A view without keys repeats (u, v) for parallel edges, and `mapping` has only the last.
        if isinstance(values, OutEdgeDataView) and [edge[:2] for edge in values] == edge_labels:
            return [edge[-1] for edge in values]
        if any(isinstance(label, tuple) and len(label) == 3 for label in mapping):
            edge_labels = list(G.edges(keys=True))
    reverse_mapping = {
        edge: mapping[reverse_edge]
        for edge in edge_labels
        if (reverse_edge := (edge[1], edge[0], *edge[2:])) in mapping
    }
    return labels.order_by_label(name, {**reverse_mapping, **mapping}, edge_labels, "edge")


def read_node_attribute(G: Network, attribute: str) -> list[Any]:
    """Return the values of ``attribute`` in node order, with None where it is absent."""
    if attribute == "community":
        return list(read_communities(G).values())
    graph = G if isinstance(G, nx.Graph) else G.to_networkx()
    return [data.get(attribute) for data in graph.nodes.values()]


def read_edge_attribute(G: Network, attribute: str) -> list[Any]:
    """Return the values of ``attribute`` in edge order, with None where it is absent."""
    if not isinstance(G, nx.Graph):
        return [None] * len(G.edges)
    return [data.get(attribute) for *_, data in G.edges(data=True)]


def check_sizes(name: str, values: Any, count: int, element: str) -> Floats:
    """Return ``count`` nonnegative floats from a scalar or one value per ``element``."""
    sizes = checks.check_array(name, values)
    if sizes.shape not in ((), (count,)):
        raise checks.make_parameter_error(
            name, values, f"one number, or one for each of {count} {element}s"
        )
    return np.broadcast_to(checks.check_elementwise(name, sizes, sizes >= 0, ">= 0"), count)


def get_declared_categories(values: Any) -> Collection[Any] | None:
    """Return the categories of pandas categorical data, or None for any other ``values``."""
    dtypes = list(values.dtypes) if hasattr(values, "columns") else [getattr(values, "dtype", None)]
    categories = getattr(dtypes[0], "categories", None) if len(dtypes) == 1 else None
    return None if categories is None else list(categories)


def is_missing(value: Any) -> bool:
    """Return whether ``value`` is None, NaN, NaT, masked or ``pandas.NA``."""
    if value is None or value is np.ma.masked:
        return True
    try:
        return bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True
    except ValueError:  # an array
        return False
