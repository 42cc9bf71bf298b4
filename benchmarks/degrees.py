"""Accuracy and time of `random_hyperbolic_graph`'s `expected_degrees` and `bipartite`.

    python benchmarks/degrees.py [EDGE_LIST ...] [--peer EDGE_LIST] [--max-n N] [--seeds COUNT]

Each edge list supplies a degree sequence, and its sides if it is bipartite. `--peer` compares
with `nx.geometric_soft_configuration_graph` at beta = 1.3 on one sequence. All runs use one thread.
"""

import argparse
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
from timing import load_kernels, measure_seconds, print_machine_description, print_row

import nx_hyperbolic as nxh

generate_network = partial(nxh.arrays.random_hyperbolic, workers=1)
ACCURACY_COLUMNS = "total", "top 20", "lower half"
PEER_BETA = 1.3


def read_sequence(path):
    """The degrees of an edge list, and its sides or None."""
    G = nx.read_edgelist(path, data=False)
    G.remove_edges_from(list(nx.selfloop_edges(G)))
    color = nx.bipartite.color(G) if nx.is_bipartite(G) else None
    return np.array([k for _, k in G.degree], float), color and [color[node] for node in G]


def compute_ratios(expected, edge_arrays):
    """The mean degree over its target, for each group of nodes in ACCURACY_COLUMNS."""
    n, order = len(expected), np.argsort(expected, kind="stable")
    actual = np.mean([np.bincount(np.ravel(edges), minlength=n) for edges in edge_arrays], axis=0)
    groups = order, order[-20:], order[: n // 2]
    return [f"{actual[nodes].sum() / expected[nodes].sum():.3f}" for nodes in groups]


def print_accuracy(paths, seed_count):
    print_row("sequence", "d", "T", *ACCURACY_COLUMNS)
    for path in paths:
        degrees, sides = read_sequence(path)
        keywords = {"expected_degrees": degrees, "bipartite": sides}
        for d, T in (2, 0), (2, 1 / PEER_BETA), (2, 2), (4, 0.2):
            edge_arrays = (
                generate_network(len(degrees), None, None, T, d, seed, **keywords).edges
                for seed in range(seed_count)
            )
            print_row(path.stem, d, T, *compute_ratios(degrees, edge_arrays))


def print_peer_comparison(path):
    degrees, _ = read_sequence(path)
    n, kappas = len(degrees), dict(enumerate(degrees.tolist()))
    calls = {
        "networkx": lambda: nx.geometric_soft_configuration_graph(
            beta=PEER_BETA, kappas=kappas, seed=1
        ),
        "nx_hyperbolic": lambda: nxh.random_hyperbolic_graph(
            n, None, None, 1 / PEER_BETA, seed=1, expected_degrees=kappas, workers=1
        ),
    }
    seconds = {name: measure_seconds(call, time_budget=2) for name, call in calls.items()}
    print_row(path.stem, *ACCURACY_COLUMNS, "seconds", "speed-up")
    for name, call in calls.items():
        ratios = compute_ratios(degrees, [list(call().edges)])
        print_row(name, *ratios, seconds[name], seconds["networkx"] / seconds[name])


def print_scaling(max_n):
    print_row("n", "arguments at T = 0.5", "edges", "seconds", "ns per edge")
    for n in (size for size in (10**4, 10**5, 10**6, 10**7) if size <= max_n):
        # A power law with gamma = 2.5 and a mean of about 10.
        degrees = 10 / 3 * ((np.arange(n) + 0.5) / n) ** (-2 / 3)
        cases = {
            "`mean_degree`": (10, 2.5, {}),
            "`expected_degrees`": (None, None, {"expected_degrees": degrees}),
            "`bipartite`, 1:1": (10, 2.5, {"bipartite": np.arange(n) % 2}),
            "`bipartite`, 1:100": (10, 2.5, {"bipartite": np.arange(n) % 101 > 0}),
        }
        for name, (mean_degree, gamma, keywords) in cases.items():
            call = partial(generate_network, n, mean_degree, gamma, 0.5, seed=1, **keywords)
            edge_count, seconds = len(call().edges), measure_seconds(call, time_budget=0.5)
            print_row(f"{n:,}", name, f"{edge_count:,}", seconds, round(1e9 * seconds / edge_count))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paths", nargs="*", type=Path, help="edge lists")
    parser.add_argument("--peer", type=Path, help="the edge list for the comparison with networkx")
    parser.add_argument("--max-n", type=float, default=1e6, help="the largest n that is timed")
    parser.add_argument("--seeds", type=int, default=10, help="the graphs for each accuracy")
    options = parser.parse_args()
    print_machine_description()
    load_kernels()
    print_accuracy(options.paths, options.seeds)
    if options.peer:
        print_peer_comparison(options.peer)
    print_scaling(options.max_n)
