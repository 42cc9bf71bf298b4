"""Create an example so that Hypothesis prints it as an expression in plain networkx.

Hypothesis prints a result of ``st.builds`` as the call that created it, using the ``__name__``
of the function, or the source of a lambda.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import networkx as nx

from nx_hyperbolic._core.types import Graph

from ._hypothesis import st

NETWORKX_CLASSES: tuple[type[Graph], ...] = (nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph)


def build_printable_graph(
    draw: st.DrawFn, graph_class: type[Graph], nodes: list[Any], edges: list[tuple[Any, ...]]
) -> Graph:
    """Return the graph of these arguments of ``add_nodes_from`` and ``add_edges_from``.

    The printed expression reproduces the order of nodes and of neighbors, and multigraph keys.
    """
    constructor = _make_named_constructor(graph_class)
    if graph_class in NETWORKX_CLASSES and _is_implied_by_edges(nodes, edges):
        return draw(st.builds(constructor, st.just(edges)))
    strategy: st.SearchStrategy[Graph] = st.builds(
        lambda cls, nodes, edges: (
            (G := cls()).add_nodes_from(nodes),
            G.add_edges_from(edges),
            G,
        )[-1],
        st.just(constructor),
        st.just(nodes),
        st.just(edges),
    )
    return draw(strategy)


def list_endpoints(edges: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Return the nodes in the order in which ``add_edges_from`` would insert them."""
    return list(dict.fromkeys(node for edge in edges for node in edge[:2]))


def _is_implied_by_edges(nodes: list[Any], edges: list[tuple[Any, ...]]) -> bool:
    # Identity, because a label such as a NumPy scalar cannot be compared with every other label.
    return list(map(id, nodes)) == list(map(id, list_endpoints(edges)))


@functools.cache
def _make_named_constructor(graph_class: type[Graph]) -> Callable[..., Graph]:
    def construct_graph(edges: list[tuple[Any, ...]] | None = None) -> Graph:
        G = graph_class()
        if edges:
            G.add_edges_from(edges)
        return G

    prefix = "nx." if graph_class in NETWORKX_CLASSES else ""
    construct_graph.__name__ = prefix + graph_class.__name__
    return construct_graph
