"""Seconds for every public function that takes a network, on one thread.

    python benchmarks/functions.py [NAME ...] [--sizes N ...] [--dimension D] [--budget SECONDS]

The networks are nPSO with 12 communities, m = 4, gamma = 2.3 and T (d - 1) = 0.4. Each function
gets a networkx graph with string labels, and a `HyperbolicNetwork` or a sparse matrix if it takes
one. The figures are medians of interleaved runs. To keep the whole run under three minutes, a
call is repeated only while its total time stays within the budget, so a figure with an asterisk
is from a single run. NAME selects the functions whose labels contain it. Four functions are too
slow or too large for n = 40,000, and are timed at a smaller size.
"""

import argparse
import gc
import io
import statistics
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import networkx as nx
from matplotlib.figure import Figure
from timing import measure_seconds, print_machine_description, print_row

import nx_hyperbolic as nxh

MAX_RUN_COUNT = 5
OPTIONS = {"workers": 1}
SEEDED_OPTIONS = {"seed": 1, "workers": 1}


class Benchmark(NamedTuple):
    """A function of a graph or network. Above ``max_node_count`` it is timed at that size."""

    label: str
    function: Callable
    max_node_count: int | None = None
    takes_arrays: bool = True
    # Converts the network to the function's arguments. This is not timed.
    make_arguments: Callable = lambda G: (G,)


def get_dimension(G):
    return (G.graph if isinstance(G, nx.Graph) else G.params)["d"]


def draw_to_png(G):
    ax = Figure(figsize=(6, 6)).add_subplot(projection="3d" if get_dimension(G) == 3 else None)
    nxh.draw_hyperbolic(G, ax=ax).figure.savefig(io.BytesIO(), format="png")


def run_embed(G, d):
    return (nxh.embed if isinstance(G, nx.Graph) else nxh.arrays.embed)(G, d, **SEEDED_OPTIONS)


def make_embed_arguments(G):
    return G if isinstance(G, nx.Graph) else G.to_scipy_sparse_array(), get_dimension(G)


def make_extension_arguments(G):
    """The true coordinates without every twentieth node, and the graph."""
    return G.subgraph(node for index, node in enumerate(G) if index % 20 != 19).copy(), G


def make_node_pair_arguments(G):
    return (G, "1", "2") if isinstance(G, nx.Graph) else (G, 1, 2)


BENCHMARKS = [
    Benchmark("coordinates", nxh.coordinates),
    Benchmark(
        "set_coordinates",
        nxh.set_coordinates,
        takes_arrays=False,
        make_arguments=lambda G: (G.copy(), *nxh.coordinates(G)),
    ),
    Benchmark("hyperbolic_layout", nxh.hyperbolic_layout),
    Benchmark(
        "hyperbolic_distance", nxh.hyperbolic_distance, make_arguments=make_node_pair_arguments
    ),
    Benchmark("pair_distances, all edges", lambda G: nxh.pair_distances(G, G.edges)),
    Benchmark("distance_matrix", nxh.distance_matrix, 10_000),
    Benchmark("community_partition", nxh.community_partition),
    Benchmark("community_mixing", nxh.community_mixing),
    Benchmark("radii_from_degrees", partial(nxh.radii_from_degrees, gamma=2.3)),
    Benchmark("greedy_routing, 10,000 pairs", partial(nxh.greedy_routing, pairs=10**4, seed=1)),
    Benchmark("greedy_routing, all pairs", nxh.greedy_routing, 4000),
    Benchmark("draw_hyperbolic, to PNG", draw_to_png),
    Benchmark("connectance", partial(nxh.connectance, **OPTIONS)),
    Benchmark("log_loss", partial(nxh.log_loss, **OPTIONS)),
    Benchmark("mean_average_precision", partial(nxh.mean_average_precision, **OPTIONS)),
    Benchmark("distance_correlation", lambda G: nxh.distance_correlation(G, G, **OPTIONS)),
    Benchmark("fit_dpso", lambda G: nxh.fit_dpso(G, get_dimension(G), **SEEDED_OPTIONS)),
    Benchmark("embed", run_embed, make_arguments=make_embed_arguments),
    Benchmark(
        "extend_embedding, 5% new nodes",
        partial(nxh.extend_embedding, **SEEDED_OPTIONS),
        takes_arrays=False,
        make_arguments=make_extension_arguments,
    ),
    Benchmark("predict_links, k = 10,000", partial(nxh.predict_links, k=10**4, **OPTIONS)),
    Benchmark("twin_graph", partial(nxh.twin_graph, **SEEDED_OPTIONS)),
    Benchmark(
        "estimate_dimension, one candidate",
        partial(nxh.estimate_dimension, dimensions=[2], **SEEDED_OPTIONS),
        4000,
    ),
    Benchmark("holonomy.energy", partial(nxh.holonomy.energy, J=1, R=15, **OPTIONS)),
    Benchmark(
        "holonomy.estimate_coupling", partial(nxh.holonomy.estimate_coupling, **SEEDED_OPTIONS)
    ),
    Benchmark("holonomy.mean_field", partial(nxh.holonomy.mean_field, J=1, R=10, **OPTIONS), 500),
]


def make_inputs(n, d):
    """The same network as a graph and as arrays."""
    network = nxh.arrays.npso(n, 4, nxh.beta_from_gamma(2.3, d), 0.4 / (d - 1), 12, d, seed=5)
    return nx.relabel_nodes(network.to_networkx(), str), network


def measure_interleaved(calls, time_budget):
    """The seconds of each run of each call, for a dict of calls that take turns."""
    times = {key: [] for key in calls}
    for _ in range(MAX_RUN_COUNT):
        for key, call in calls.items():
            if sum(times[key]) + max(times[key], default=0) <= time_budget:
                times[key].append(measure_seconds(call, 1))
    return times


def format_median(times):
    return f"{statistics.median(times):.2g}{'*' * (len(times) == 1)}" if times else ""


def print_table(benchmarks, sizes, d, time_budget):
    warm_up_inputs, calls = make_inputs(200, d), {}
    row_sizes = {
        benchmark: sorted({min(n, benchmark.max_node_count or n) for n in sizes})
        for benchmark in benchmarks
    }
    inputs = {n: make_inputs(n, d) for n in set().union(*row_sizes.values())}
    for benchmark in benchmarks:
        benchmark.function(*benchmark.make_arguments(warm_up_inputs[0]))
        for n in row_sizes[benchmark]:
            for column, G in enumerate(inputs[n][: 1 + benchmark.takes_arrays]):
                arguments = benchmark.make_arguments(G)
                calls[benchmark, n, column] = partial(benchmark.function, *arguments)
    gc.freeze()  # Otherwise each collection would traverse all the inputs.
    times = measure_interleaved(calls, time_budget)
    print_row("function", "n", "graph", "arrays")
    for benchmark in benchmarks:
        for n in row_sizes[benchmark]:
            medians = (format_median(times.get((benchmark, n, column))) for column in range(2))
            print_row(benchmark.label, f"{n:,}", *medians)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", default=[""], help="all functions by default")
    parser.add_argument("--sizes", nargs="+", type=int, default=[4000, 40_000])
    parser.add_argument("--dimension", type=int, default=2, help="holonomy requires 2")
    parser.add_argument("--budget", type=float, default=1.0, help="seconds for each figure")
    options = parser.parse_args()
    selected = [
        benchmark
        for benchmark in BENCHMARKS
        if any(name in benchmark.label for name in options.names)
        and (options.dimension == 2 or "holonomy" not in benchmark.label)
    ]
    print_machine_description()
    print_table(selected, options.sizes, options.dimension, options.budget)
