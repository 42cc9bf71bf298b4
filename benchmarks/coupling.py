"""The coverage of `estimate_coupling`'s 95% interval, for docs/holonomy-tools.md.

    python benchmarks/coupling.py [--graphs COUNT] [--rows INDEX ...]

Every graph has its own points, with mean degree 10 and gamma = 2.5, and is fitted on them.
"""

import argparse

import numpy as np
from scipy.stats import norm
from timing import print_row

import nx_hyperbolic as nxh

# The form, n, T and J of each row.
SETTINGS = [
    ("radial", 100, 0.5, 0),
    ("radial", 100, 0.2, 1),
    ("radial", 500, 1.5, -0.5),
    ("radial", 500, 0.5, 3),
    ("radial", 2000, 0.1, 0),
    ("radial", 1000, 0.5, 1),
    ("geodesic", 100, 0.5, -3),
    ("geodesic", 500, 1.5, -3),
    ("geodesic", 500, 0.5, 0.3),
    ("geodesic", 1000, 0.3, -1),
]


def print_coverage(form, n, T, J, seeds):
    estimates = []
    for seed in seeds:
        network = nxh.arrays.holonomy_two_star(n, 10, 2.5, T, J, seed, holonomy=form, workers=1)
        estimate = nxh.holonomy.estimate_coupling(network, seed, holonomy=form, workers=1)
        estimates.append((estimate.J, estimate.J_standard_error))
    estimated_J, standard_error = np.transpose(estimates)
    covered_count = (np.abs(estimated_J - J) <= norm.ppf(0.975) * standard_error).sum()
    summary = estimated_J.mean(), estimated_J.std(ddof=1), np.sqrt(np.mean(standard_error**2))
    cells = (f"{value:.3f}" for value in summary)
    print_row(form, f"{n:,}", T, J, *cells, f"{covered_count} of {len(seeds)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--graphs", type=int, default=100, help="the number of graphs in each row")
    parser.add_argument(
        "--rows", type=int, nargs="+", default=range(len(SETTINGS)), help="indices from 0"
    )
    options = parser.parse_args()
    columns = "mean estimate", "its standard deviation", "RMS standard error", "intervals with J"
    print_row("form", "n", "T", "J", *columns)
    for row in options.rows:
        seeds = range(row * options.graphs, (row + 1) * options.graphs)
        print_coverage(*SETTINGS[row], seeds)
