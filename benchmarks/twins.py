"""The measurements of twins in docs/embedding-evidence.md: medians over seeds, on one thread.

    python benchmarks/twins.py [EDGE_LIST ...] [--seeds COUNT]

Each network is embedded once in the plane, and its twins keep networkx's Louvain partition.
"""

import argparse
import time
import warnings
from pathlib import Path

import networkx as nx
import numpy as np
from timing import print_row

import nx_hyperbolic as nxh


def load_networks(paths):
    yield "`nx.karate_club_graph()`", nx.Graph(nx.karate_club_graph().edges(data=False))
    yield "`nx.grid_2d_graph(45, 45)`", nx.grid_2d_graph(45, 45)
    yield "`nx.barabasi_albert_graph(2000, 3, seed=1)`", nx.barabasi_albert_graph(2000, 3, seed=1)
    for path in paths:
        G = nx.read_edgelist(path, data=False)
        G.remove_edges_from(list(nx.selfloop_edges(G)))
        yield path.stem, G


def measure_clustering(G, is_bipartite):
    """The average clustering, or the Robins-Alexander clustering (networkx's takes minutes)."""
    if not is_bipartite:
        return nx.average_clustering(G)
    adjacency = nx.to_scipy_sparse_array(G, dtype=float)
    degree = adjacency.sum(axis=1)
    common_neighbors = (adjacency @ adjacency).data
    closed_paths = common_neighbors @ (common_neighbors - 1) - degree @ (degree - 1)
    return closed_paths / ((degree - 1) @ adjacency @ (degree - 1))


def measure_graph(H, G, partition, is_bipartite):
    """The columns of the table for H, which is G or a twin of G."""
    return (
        H.number_of_edges(),
        max(degree for _, degree in H.degree),
        measure_clustering(H, is_bipartite),
        nx.community.modularity(H, partition),
        nx.number_of_isolates(H) / len(H),
        sum(G.has_edge(*edge) for edge in H.edges) / H.number_of_edges(),
    )


def print_rows(name, G, seed_count):
    partition = nx.community.louvain_communities(G, seed=1)
    start = time.process_time()
    embedding = nxh.embed(G, seed=1, workers=1)
    embedding_end = time.process_time()
    twins = [
        nxh.twin_graph(embedding, seed, communities=partition, workers=1)
        for seed in range(1, seed_count + 1)
    ]
    time_ratio = (time.process_time() - embedding_end) / seed_count / (embedding_end - start)
    is_bipartite = bool(nx.get_node_attributes(twins[0], "bipartite"))
    for label, graphs, suffix in (name, [G], ""), ("its twins", twins, time_ratio):
        medians = np.median([measure_graph(H, G, partition, is_bipartite) for H in graphs], axis=0)
        print_row(label, *map(round, medians[:2]), *(f"{x:.3f}" for x in medians[2:]), suffix)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="*", type=Path, help="edge lists")
    parser.add_argument("--seeds", type=int, default=3, help="the number of twins of each network")
    options = parser.parse_args()
    warnings.filterwarnings("ignore", "the twins' .*clustering")  # the table shows the residual
    nxh.twin_graph(nxh.embed(nx.karate_club_graph(), seed=1), seed=1)  # compile the kernels
    columns = "edges", "largest degree", "clustering", "modularity", "isolated", "shared edges"
    print_row("network", *columns, "CPU time / `embed`")
    for name, G in load_networks(options.paths):
        print_rows(name, G, options.seeds)
