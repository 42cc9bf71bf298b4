"""Graphs as plain lists, and the constraints that `sample_graphs` imposes on them."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

#: The source, the target, and an identifier that the edge keeps while the graph is shrunk.
type Edge = tuple[int, int, int]


class Constraints(NamedTuple):
    """The checked arguments of `sample_graphs` that restrict the structure of a graph."""

    min_nodes: int
    max_nodes: int
    directed: bool
    multigraph: bool
    connected: bool
    acyclic: bool
    self_loops: bool


class Topology(NamedTuple):
    """Nodes and edges, in insertion order.

    The nodes are internal identifiers, not labels. In a directed acyclic graph, every edge
    points from the smaller identifier to the larger.
    """

    nodes: list[int]
    edges: list[Edge]


class DisjointSets:
    """Union-find on integers. Unlike in ``nx.utils.UnionFind``, a root is its set's minimum."""

    def __init__(self) -> None:
        self._parents: dict[int, int] = {}

    def find_root(self, node: int) -> int:
        """Return the smallest member of the set that contains ``node``."""
        parents = self._parents
        while (parent := parents.get(node, node)) != node:
            parents[node] = parents.get(parent, parent)  # path halving
            node = parents[node]
        return node

    def merge_sets(self, u: int, v: int) -> bool:
        """Merge the sets of ``u`` and ``v``, and return whether they were different."""
        u, v = self.find_root(u), self.find_root(v)
        if u != v:
            self._parents[max(u, v)] = min(u, v)
        return u != v


def merge_nodes(topology: Topology, representatives: Mapping[int, int]) -> Topology:
    """Replace each node by its representative. The result can violate the constraints."""
    nodes = [node for node in topology.nodes if representatives[node] == node]
    edges = [(representatives[u], representatives[v], key) for u, v, key in topology.edges]
    return Topology(nodes, edges)


def enforce_constraints(topology: Topology, constraints: Constraints) -> Topology:
    """Remove the edges that ``constraints`` forbid, and add those that connectivity requires."""
    edges = topology.edges
    if not constraints.self_loops:
        edges = [edge for edge in edges if edge[0] != edge[1]]
    if constraints.acyclic and constraints.directed:
        edges = [edge for edge in edges if edge[0] < edge[1]]
    elif constraints.acyclic:
        edges = select_spanning_forest(edges)
    if not constraints.multigraph:
        edges = _remove_parallel_edges(edges, constraints.directed)
    if constraints.connected:
        edges = edges + _connect_components(topology.nodes, edges)
    return Topology(topology.nodes, edges)


def select_spanning_forest(edges: list[Edge]) -> list[Edge]:
    """Return the edges that close no undirected cycle with preceding edges."""
    components = DisjointSets()
    return [edge for edge in edges if components.merge_sets(edge[0], edge[1])]


def _remove_parallel_edges(edges: list[Edge], directed: bool) -> list[Edge]:
    first_edges: dict[tuple[int, int], Edge] = {}
    for edge in edges:
        u, v, _ = edge
        first_edges.setdefault((u, v) if directed or u < v else (v, u), edge)
    return list(first_edges.values())


def _connect_components(nodes: list[int], edges: list[Edge]) -> list[Edge]:
    """Return edges that join the components in a chain. They are bridges, so close no cycle."""
    components = DisjointSets()
    for u, v, _ in edges:
        components.merge_sets(u, v)
    members: dict[int, list[int]] = {}
    for node in nodes:
        members.setdefault(components.find_root(node), []).append(node)
    endpoints = [(first[-1], second[0]) for first, second in pairwise(members.values())]
    return [(min(u, v), max(u, v), v) for u, v in endpoints]
