"""The networkx algorithms that are mutated, and their split into two halves."""

from collections.abc import Callable
from typing import NamedTuple

import networkx as nx


class InputKind(NamedTuple):
    """The graphs that an algorithm takes. Multigraphs also have self-loops."""

    graph_class: type
    weighted: bool = False
    acyclic: bool = False


class Algorithm(NamedTuple):
    function: Callable
    input_kind: InputKind
    #: The number of node arguments after the graph: the first node, and then the last.
    node_argument_count: int = 0
    keywords: dict | None = None


UNDIRECTED = InputKind(nx.Graph)
WEIGHTED = InputKind(nx.Graph, weighted=True)
DIRECTED = InputKind(nx.DiGraph)
WEIGHTED_DAG = InputKind(nx.DiGraph, weighted=True, acyclic=True)
WEIGHTED_MULTIGRAPH = InputKind(nx.MultiGraph, weighted=True)
DIRECTED_MULTIGRAPH = InputKind(nx.MultiDiGraph)

# The design of `sample_graphs` may be adjusted to the results of this half only.
TUNING_ALGORITHMS = [
    Algorithm(nx.core_number, UNDIRECTED),
    Algorithm(nx.onion_layers, UNDIRECTED),
    Algorithm(nx.biconnected_components, UNDIRECTED),
    Algorithm(nx.chain_decomposition, UNDIRECTED),
    Algorithm(nx.cycle_basis, UNDIRECTED),
    Algorithm(nx.girth, UNDIRECTED),
    Algorithm(nx.bidirectional_shortest_path, UNDIRECTED, 2),
    Algorithm(nx.bipartite.color, UNDIRECTED),
    Algorithm(nx.dijkstra_predecessor_and_distance, WEIGHTED, 1),
    Algorithm(nx.bidirectional_dijkstra, WEIGHTED, 2),
    Algorithm(nx.astar_path, WEIGHTED, 2),
    Algorithm(nx.single_source_bellman_ford, WEIGHTED, 1),
    Algorithm(nx.strongly_connected_components, DIRECTED),
    Algorithm(nx.dominance_frontiers, DIRECTED, 1),
    Algorithm(nx.find_cycle, DIRECTED),
    Algorithm(nx.is_aperiodic, DIRECTED),
    Algorithm(nx.dag_longest_path, WEIGHTED_DAG),
    Algorithm(nx.lexicographical_topological_sort, WEIGHTED_DAG),
    Algorithm(nx.tree.mst.kruskal_mst_edges, WEIGHTED_MULTIGRAPH, 0, {"minimum": True}),
    Algorithm(nx.tree.mst.prim_mst_edges, WEIGHTED_MULTIGRAPH, 0, {"minimum": True}),
    Algorithm(nx.edge_bfs, DIRECTED_MULTIGRAPH, 1),
    Algorithm(nx.eulerian_path, DIRECTED_MULTIGRAPH),
]
HELD_OUT_ALGORITHMS = [
    Algorithm(nx.is_chordal, UNDIRECTED),
    Algorithm(nx.triangles, UNDIRECTED),
    Algorithm(nx.square_clustering, UNDIRECTED),
    Algorithm(nx.k_truss, UNDIRECTED, 0, {"k": 4}),
    Algorithm(nx.predecessor, UNDIRECTED, 1),
    Algorithm(nx.dfs_labeled_edges, UNDIRECTED, 1),
    Algorithm(nx.voterank, UNDIRECTED),
    Algorithm(nx.is_distance_regular, UNDIRECTED),
    Algorithm(nx.goldberg_radzik, WEIGHTED, 1),
    Algorithm(nx.tree.mst.boruvka_mst_edges, WEIGHTED),
    Algorithm(nx.all_shortest_paths, WEIGHTED, 2, {"weight": "weight"}),
    Algorithm(nx.flow.edmonds_karp, WEIGHTED, 2, {"capacity": "weight"}),
    Algorithm(nx.kosaraju_strongly_connected_components, DIRECTED),
    Algorithm(nx.is_semiconnected, DIRECTED),
    Algorithm(nx.attracting_components, DIRECTED),
    Algorithm(nx.bfs_labeled_edges, DIRECTED, 1),
    Algorithm(nx.transitive_reduction, WEIGHTED_DAG),
    Algorithm(nx.topological_generations, WEIGHTED_DAG),
    Algorithm(nx.bridges, WEIGHTED_MULTIGRAPH),
    Algorithm(nx.local_bridges, UNDIRECTED),
    Algorithm(nx.edge_dfs, DIRECTED_MULTIGRAPH, 1),
    Algorithm(nx.flow_hierarchy, DIRECTED_MULTIGRAPH),
]
HALVES = {"tuning": TUNING_ALGORITHMS, "held-out": HELD_OUT_ALGORITHMS}
