"""Measure the errors and times of solve_parameters.

python benchmarks/solve.py                     every case at n = 5,000
python benchmarks/solve.py -n 1000000 -s 2     the time in generator calls
"""

import argparse
import time

import numpy as np
from timing import load_kernels, print_machine_description, print_row

import nx_hyperbolic as nxh
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic.fitting._statistics import compute_statistic

DEFAULTS = {"mean_degree": 10, "gamma": 2.5, "clustering": 0.3}
COMMUNITY_PROPORTIONS = [10, 8, 6, 6, 4, 3, 2, 1]
CASES = [
    ("pso", {"clustering": 0.6}),
    ("dpso", {"d": 3}),
    ("fpso", {"gamma": 1.8, "clustering": 0.6}),
    ("epso", {"mean_degree": 7}),
    ("epso", {"gamma": 2, "m": 1.5}),
    ("npso", {"communities": 10, "mixing": 0.3}),
    ("npso3d", {"communities": 10, "mixing": 0.3}),
    ("npso3d", {"communities": 10, "clustering": 0.6, "mixing": 0}),
    ("npso3d", {"communities": 10, "clustering": 0.05, "mixing": 0.8}),
    ("npso3d", {"communities": "unequal", "mixing": 0.2}),
    ("npso3d", {"communities": "unequal", "mixing": 0.5}),
    ("random_hyperbolic", {}),
    ("random_hyperbolic", {"gamma": 2.1, "clustering": 0.5}),
    ("holonomy_two_star", {"J": 1}),
]


def format_errors(values, target):
    return f"{np.mean(values) - target:+.3f} ± {np.std(values):.3f}"


def print_case(model, overrides, n, seed_count):
    arguments = DEFAULTS | overrides | {"workers": 1}
    if has_unequal_sizes := arguments.get("communities") == "unequal":
        sizes = [n * part // sum(COMMUNITY_PROPORTIONS) for part in COMMUNITY_PROPORTIONS]
        arguments["communities"] = [n - sum(sizes[1:]), *sizes[1:]]
    start = time.perf_counter()
    params = nxh.solve_parameters(model, n, seed=0, **arguments)
    solve_seconds = time.perf_counter() - start

    names = ["clustering", *(["mixing", "community_mixing"] if "mixing" in arguments else [])]
    samples, generator_seconds = {name: [] for name in ["mean_degree", *names]}, []
    for seed in range(1, seed_count + 1):
        start = time.perf_counter()
        network = getattr(nxh.arrays, model)(**params, seed=seed)
        generator_seconds.append(time.perf_counter() - start)
        degree = count_degrees(network.edges, n)
        samples["mean_degree"].append(degree.mean() / arguments["mean_degree"])
        for name in names:
            samples[name].append(compute_statistic(name, network, degree, seed))
    community_error = ""
    if has_unequal_sizes:
        community_error = abs(np.mean(samples["community_mixing"], 0) - arguments["mixing"]).max()
    print_row(
        model,
        ", ".join(f"{name}={value}" for name, value in overrides.items()),
        format_errors(samples["mean_degree"], 1),
        format_errors(samples["clustering"], arguments["clustering"]),
        format_errors(samples["mixing"], arguments["mixing"]) if "mixing" in arguments else "",
        community_error,
        solve_seconds,
        solve_seconds / np.median(generator_seconds),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("models", nargs="*", help="the models to run; by default all")
    parser.add_argument("-n", type=int, default=5000, help="nodes")
    parser.add_argument("-s", "--seeds", type=int, default=12, help="new graphs for each case")
    arguments = parser.parse_args()
    load_kernels()
    nxh.solve_parameters("dpso", 500, **DEFAULTS)
    print_machine_description()
    print(f"n={arguments.n:,}, {DEFAULTS}; mean error ± standard deviation of one graph")
    columns = {
        "model": "target",
        "arguments": "",
        "mean degree, relative": 0.03,
        "clustering": 0.02,
        "mixing": 0.02,
        "worst community": 0.05,
        "seconds": "1 at n=5,000",
        "generator calls": "10 at n=1e6",
    }
    print_row(*columns)
    print_row(*columns.values())
    for model, overrides in CASES:
        if model in arguments.models or not arguments.models:
            print_case(model, overrides, arguments.n, arguments.seeds)


if __name__ == "__main__":
    main()
