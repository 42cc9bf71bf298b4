"""The time to generate a small networkx graph, relative to ``nx.barabasi_albert_graph``.

    python benchmarks/small_graphs.py [SECTION ...]

Graphs have gamma = 2.5 and mean degree 6. Every call has a new seed and a new temperature, with
T (d - 1) uniform in [0.1, 0.9], so no result of an earlier call can be reused.
"""

import argparse
import random
import statistics
import time
from functools import partial

import networkx as nx
from timing import load_kernels, make_arguments, print_machine_description, print_row

import nx_hyperbolic as nxh

OUT_DEGREE = 3
ROUND_COUNT = 15
# The node counts of each model, and the number of calls in one round at each.
CALL_COUNTS = {
    "dpso": {100: 20, 1000: 5},
    "fpso": {100: 20, 1000: 5},
    "npso3d": {100: 20, 1000: 5},
    "random_hyperbolic": {100: 20, 1000: 5},
    "holonomy_two_star": {100: 3, 1000: 1, 10_000: 1},
}


def make_graph_call(model, n, rng):
    """A call of the model's ``*_graph`` function, with a seed and a temperature from ``rng``."""
    arguments = make_arguments(model, n, rng.uniform(0.1, 0.9)) | {"seed": rng.getrandbits(32)}
    arguments |= {"m": OUT_DEGREE} if "m" in arguments else {"mean_degree": 2 * OUT_DEGREE}
    return partial(getattr(nxh, f"{model}_graph"), **arguments)


def make_baseline_call(n, rng):
    return partial(nx.barabasi_albert_graph, n, OUT_DEGREE, seed=rng.getrandbits(32))


def measure_mean_seconds(calls):
    """The mean time of consecutive calls, including deallocation and garbage collection."""
    start = time.perf_counter()
    for call in calls:
        call()
    return (time.perf_counter() - start) / len(calls)


def time_small_graphs():
    """Medians over rounds: our ms, Barabási-Albert's ms, and the ratio of the two.

    A round times a few calls of one generator, then as many of Barabási-Albert.
    """
    rng = random.Random(1)
    for model, call_counts in CALL_COUNTS.items():
        for n, call_count in call_counts.items():
            rounds = []
            for _ in range(ROUND_COUNT):
                calls = [make_graph_call(model, n, rng) for _ in range(call_count)]
                baseline_calls = [make_baseline_call(n, rng) for _ in range(call_count)]
                elapsed, baseline = map(measure_mean_seconds, (calls, baseline_calls))
                rounds.append((1e3 * elapsed, 1e3 * baseline, elapsed / baseline))
            print_row(f"{model}_graph", n, *map(statistics.median, zip(*rounds, strict=True)))


SECTIONS = {"small": time_small_graphs}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sections", nargs="*", choices=SECTIONS, help="all by default")
    options = parser.parse_args()
    print_machine_description()
    load_kernels()
    for name in options.sections or SECTIONS:
        print(f"\n{name}: {SECTIONS[name].__doc__}")
        SECTIONS[name]()
