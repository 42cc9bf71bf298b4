"""Find slow corner cases: sample parameters at random, and rank them by time per edge.

python benchmarks/corners.py [--cases 300] [--seed 0]
"""

import argparse
import math
import statistics
import time
from collections import defaultdict
from functools import partial

import numpy as np
from timing import load_kernels, measure_seconds, print_machine_description, print_row

import nx_hyperbolic as nxh

MODELS = (
    "dpso",
    "dpso",
    "pso",
    "fpso",
    "npso",
    "npso3d",
    "epso",
    "random_hyperbolic",
    "holonomy_two_star",
)


def sample_log_uniform(rng, low, high):
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def sample_case(rng):
    """A model, its dimension, its arguments, and how many distinct directions it is given."""
    model = rng.choice(MODELS)
    has_dimension_parameter = model in ("dpso", "npso", "epso", "random_hyperbolic")
    d = (
        int(rng.choice([2, 3, 3, 4, 4, 5, 6, 8, 10]))
        if has_dimension_parameter
        else 2 + (model == "npso3d")
    )
    # Half of the cases are near the largest n that takes only a few seconds.
    max_node_count = 10**6 if d <= 4 and model != "holonomy_two_star" else 10**5
    n = int(
        sample_log_uniform(rng, 10, max_node_count)
        if rng.random() < 0.5
        else sample_log_uniform(rng, max_node_count / 10, max_node_count)
    )
    m = int(sample_log_uniform(rng, 1, min(101, 2e7 / n, n / 4)))
    T = 0.0 if rng.random() < 0.2 else rng.uniform(0, 3) / (d - 1)
    params = {"n": n, "T": T} | ({"d": d} if has_dimension_parameter else {})
    if model in ("random_hyperbolic", "holonomy_two_star"):
        params |= {"mean_degree": 2 * m, "gamma": rng.uniform(2.05, 4)}
        if model == "holonomy_two_star":
            params |= {"mean_degree": 2 * min(m, 10), "T": max(T, 0.1), "J": rng.uniform(0, 1)}
        return model, d, params, None
    params |= {"m": m, "beta": rng.uniform(0.05, 1)}
    if model == "fpso":
        params["f"] = sample_log_uniform(rng, 0.5, 10)
    elif model == "epso":
        params |= {"beta": params["beta"] / (d - 1), "L": rng.uniform(-0.3, 1) * m}
    elif "npso" in model:
        params |= {
            "communities": int(sample_log_uniform(rng, 1, 100)),
            "concentration": sample_log_uniform(rng, 1, 1e6),
        }
    has_repeated_directions = "npso" not in model and rng.random() < 0.25
    return model, d, params, int(sample_log_uniform(rng, 1, n)) if has_repeated_directions else None


def print_slowest_cases(case_count, rng):
    results = defaultdict(list)
    for _ in range(case_count):
        model, d, params, distinct_direction_count = sample_case(rng)
        label = f"{model} " + " ".join(f"{k}={v:.3g}" for k, v in params.items())
        if distinct_direction_count:
            params["directions"] = rng.standard_normal((distinct_direction_count, d))[
                rng.integers(distinct_direction_count, size=params["n"])
            ]
            label += f" distinct={distinct_direction_count}"
        call = partial(getattr(nxh.arrays, model), **params, seed=1, workers=1)
        start = time.perf_counter()
        edge_count = max(len(call().edges), 1)
        elapsed = time.perf_counter() - start
        elapsed = min(elapsed, measure_seconds(call, 1)) if elapsed < 1 else elapsed
        size = "n >= 1e5" if params["n"] >= 10**5 else "n < 1e5"
        family = "two-star chain" if model == "holonomy_two_star" else f"arrays, d = {d:2}"
        results[family, size].append((1e9 * elapsed / edge_count, label))
        if edge_count < 10**6 and model != "holonomy_two_star" and d <= 4:
            elapsed = measure_seconds(
                partial(getattr(nxh, f"{model}_graph"), **params, seed=1, workers=1), 1
            )
            results[f"graphs, d = {d:2}", size].append((1e9 * elapsed / edge_count, label))
    print("cases, median ns per edge, worst over median, and the worst cases")
    for (family, size), runs in sorted(results.items()):
        median, runs = statistics.median(cost for cost, _ in runs), sorted(runs, reverse=True)
        print_row(family, size, len(runs), round(median), runs[0][0] / median, runs[0][1])
        for cost, label in runs[1:]:
            if cost > 8 * median and size == "n >= 1e5":
                print_row("", "", "", "", cost / median, label)


def sample_by_blocked_brute_force(directions, m, beta, T, rng, block_size=256):
    """dPSO by dense NumPy, with matrix products for the angles and an approximate cutoff."""
    n, d = directions.shape
    birth_radius = 2 * max(1, T * (d - 1)) * np.log(np.arange(1, n + 1))
    selected_nodes = []
    for start in range(m + 1, n, block_size):
        stop = min(start + block_size, n)
        r = birth_radius[start:stop, None]
        exp_current_radius = np.exp(beta * birth_radius[:stop]) * np.exp((1 - beta) * r)
        cosine = directions[start:stop] @ directions[:stop].T
        keys = (exp_current_radius + 1 / exp_current_radius) * np.cosh(r) - (
            exp_current_radius - 1 / exp_current_radius
        ) * np.sinh(r) * cosine
        if T:
            excess = np.log(np.abs(keys) + 1e-300) - 2 * r
            keys = np.log(rng.standard_exponential(keys.shape)) + np.maximum(excess, 0) * (0.5 / T)
        keys[:, start:][np.triu_indices(stop - start)] = np.inf
        selected_nodes.append(np.argpartition(keys, m, axis=1)[:, :m].copy())
    return selected_nodes


def print_high_dimension_ratios(rng, n=10_000):
    print(f"\nn = {n:,}: d, T (d - 1), our seconds, a blocked NumPy brute force's, and the ratio")
    for d in (10, 30, 100):
        directions, beta = rng.standard_normal((n, d)), 0.2 / (d - 1)
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        for rescaled_T in (0, 0.5):
            T = rescaled_T / (d - 1)
            package_seconds = measure_seconds(
                partial(nxh.arrays.dpso, n, 5, beta, T, d, 1, directions=directions), 3
            )
            brute_force_seconds = measure_seconds(
                partial(sample_by_blocked_brute_force, directions, 5, beta, T, rng), 3
            )
            print_row(
                d,
                rescaled_T,
                package_seconds,
                brute_force_seconds,
                package_seconds / brute_force_seconds,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--cases", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    print_machine_description()
    load_kernels()
    print_slowest_cases(options.cases, np.random.default_rng(options.seed))
    print_high_dimension_ratios(np.random.default_rng(options.seed))
