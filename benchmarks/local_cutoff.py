"""Measure the local cutoff, on nPSO's mixture and on given directions.

python -m benchmarks.local_cutoff              nPSO's clustering and exponent, beside dPSO's
python -m benchmarks.local_cutoff links        the error in an nPSO node's expected edges
python -m benchmarks.local_cutoff directions   clustering on given directions
python -m benchmarks.local_cutoff time         time on given directions, over that on uniform ones
"""

import argparse
import itertools
import time

import numpy as np

import nx_hyperbolic as nxh
from tests.direction_samples import KINDS, REPEATED_KINDS, make_directions
from tests.exponents import estimate_b
from tests.models.pso.test_mixture_cutoff import (
    compute_average_clustering,
    compute_edge_count_errors,
    sample_mixture,
)

N, M, GAMMA = 100_000, 4, 2.5
DIMENSIONS = range(2, 7)
RESCALED_TEMPERATURES = 0, 1e-6, 0.3, 0.7, 1, 1.5, 2, 3


def print_structure_table(seed):
    print(
        "T (d - 1), concentration: largest difference in clustering; exponents of dPSO and of nPSO"
    )
    for rescaled_T in RESCALED_TEMPERATURES:
        model_arguments = [
            (N, M, nxh.beta_from_gamma(GAMMA, d), rescaled_T / (d - 1)) for d in DIMENSIONS
        ]
        cases = list(zip(model_arguments, DIMENSIONS, strict=True))
        uniform_results = measure_structure(
            nxh.arrays.dpso(*positional, d, seed, workers=1) for positional, d in cases
        )
        for concentration in None, 1000:
            mixture = {"concentration": concentration, "weights": range(1, 7), "workers": 1}
            mixture_results = measure_structure(
                nxh.arrays.npso(*positional, 6, d, seed, **mixture) for positional, d in cases
            )
            difference = np.abs(mixture_results[0] - uniform_results[0]).max()
            print(
                rescaled_T,
                concentration,
                f"{difference:.3f}",
                uniform_results[1].round(3),
                mixture_results[1].round(3),
            )


def measure_structure(networks):
    return np.array(
        [
            (compute_average_clustering(network), 1 + 1 / estimate_b(network, M))
            for network in networks
        ]
    ).T


def print_edge_count_errors():
    print("communities, d: median, 99th percentile and largest relative error")
    for communities, d in itertools.product((6, 300), (2, 3, 6)):
        concentrations = None, 2, 1000, np.geomspace(1, 1000, communities)
        errors = [
            compute_edge_count_errors(
                *sample_mixture(communities, d, concentration, 15),
                (6, 30, 1000, N, 10**6),
                2 / 3,
                rescaled_T,
            )
            for concentration, rescaled_T in itertools.product(concentrations, (0.01, 0.5, 1, 2.5))
        ]
        print(communities, d, np.quantile(errors, [0.5, 0.99, 1]).round(3))


def print_clustering_table(seed, n=3000):
    cases = list(itertools.product((2, 3, 4), (0.1, 0.5, 1.5)))
    print("directions, cutoff: average clustering at (d, T (d - 1)) =", *cases)

    def format_cell(kind, cutoff, d, rescaled_T):
        options = {"directions": kind and make_directions(kind, n, d, seed), "cutoff": cutoff}
        network = nxh.arrays.dpso(n, M, 0.6 / (d - 1), rescaled_T / (d - 1), d, seed, **options)
        return f"{compute_average_clustering(network):.2f}"

    rows = itertools.product(KINDS + REPEATED_KINDS, ("local", "integral"))
    for kind, cutoff in [(None, "local"), *rows]:
        print(f"{kind!s:10} {cutoff:8}", *(format_cell(kind, cutoff, *case) for case in cases))


def print_time_ratios(seed, n=10**6):
    def measure_seconds(n, d, rescaled_T, kind):
        options = {"directions": kind and make_directions(kind, n, d, seed), "workers": 1}
        start = time.process_time()
        nxh.arrays.dpso(n, M, 0.6 / (d - 1), rescaled_T / (d - 1), d, seed, **options)
        return time.process_time() - start

    measure_seconds(1000, 2, 0.1, "half")  # compiles the kernels
    kinds = KINDS + REPEATED_KINDS
    print("d, T (d - 1), CPU seconds without directions: time ratios for", *kinds)
    for d, rescaled_T in (2, 0.1), (2, 1.5), (3, 0.5), (4, 0.1):
        baseline = measure_seconds(n, d, rescaled_T, None)
        ratios = (f"{measure_seconds(n, d, rescaled_T, kind) / baseline:.1f}" for kind in kinds)
        print(d, rescaled_T, f"{baseline:.2f}", *ratios, flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    tables = {
        "structure": print_structure_table,
        "links": lambda seed: print_edge_count_errors(),
        "directions": print_clustering_table,
        "time": print_time_ratios,
    }
    parser.add_argument("table", nargs="?", choices=tables, default="structure")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    tables[arguments.table](arguments.seed)
