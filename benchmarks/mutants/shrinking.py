"""Time `sample_graphs`, and measure the counterexamples to which it shrinks.

python -m benchmarks.mutants.shrinking [RUNS]
"""

import contextlib
import statistics
import sys
import time

import networkx as nx
from hypothesis import HealthCheck, given, seed, settings

from nx_hyperbolic.strategies import sample_graphs

from .candidates import WEIGHTS


def has_tied_shortest_paths(G):
    return any(len(nodes) > 1 for source in G for nodes in nx.predecessor(G, source).values())


def has_clique_of_four(G):
    return any(len(clique) >= 4 for clique in nx.find_cliques(G))


# The arguments of the strategy, the predicate, and the node count of the smallest counterexample.
FAILURES = {
    "4-clique": ({}, has_clique_of_four, 4),
    "directed cycle": ({"create_using": nx.DiGraph}, nx.dag.has_cycle, 2),
    "chordless cycle": ({}, lambda G: not nx.is_chordal(G), 4),
    "tied shortest paths": ({}, has_tied_shortest_paths, 4),
    "nonplanar graph": ({}, lambda G: not nx.is_planar(G), 5),
}


def run_test(strategy, is_counterexample, run):
    """Return the CPU seconds of a seeded test, and the node count of its counterexample."""
    node_counts = [None]

    @seed(run)
    @settings(database=None, deadline=None, suppress_health_check=[HealthCheck.too_slow])
    @given(strategy)
    def check_graph(G):
        if is_counterexample(G):
            node_counts.append(len(G))
            raise AssertionError

    strategy.validate()
    start = time.process_time()
    with contextlib.suppress(AssertionError):
        check_graph()
    return time.process_time() - start, node_counts[-1]


def main(run_count=5):
    runs = range(run_count)
    for arguments in {}, {"edge_data": {"weight": WEIGHTS}}:
        seconds = [run_test(sample_graphs(**arguments), lambda G: False, run)[0] for run in runs]
        print(f"100 examples with {arguments}: median {statistics.median(seconds):.2f} s")
    for name, (arguments, predicate, min_node_count) in FAILURES.items():
        results = [run_test(sample_graphs(**arguments), predicate, run) for run in runs]
        seconds, node_counts = zip(*results, strict=True)
        print(
            f"{name}: {node_counts} nodes, smallest possible {min_node_count}; "
            f"median {statistics.median(seconds):.1f} s, maximum {max(seconds):.1f} s"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
