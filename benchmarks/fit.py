"""Measure how well fit_dpso recovers known parameters, or fits real networks.

python benchmarks/fit.py                 the recovery table
python benchmarks/fit.py NETWORK.edge    fits to edge lists
"""

import argparse
import itertools
import time
from pathlib import Path

import networkx as nx
import numpy as np

import nx_hyperbolic as nxh

SEEDS = range(5)


def recover_parameters(n, m, gamma, rescaled_T, d, seed):
    G = nxh.dpso_graph(
        n, m, nxh.beta_from_gamma(gamma, d), rescaled_T / (d - 1), d, seed, workers=1
    )
    fit = nxh.fit_dpso(G, d, seed, workers=1)
    return fit.target.gamma, fit.params["T"] * (d - 1)


def print_recovery_table(n):
    print(f"n={n:,}, medians of {len(SEEDS)} seeds\n d  m  gamma  fitted  T(d-1)  fitted")
    errors = []
    for d, m, gamma, rescaled_T in itertools.product((2, 3), (2, 5), (2.1, 2.5, 3), (0, 0.35, 0.7)):
        estimates = np.median(
            [recover_parameters(n, m, gamma, rescaled_T, d, seed) for seed in SEEDS], axis=0
        )
        errors.append(abs(estimates - (gamma, rescaled_T)))
        print(
            f"{d:2} {m:2} {gamma:6.2f} {estimates[0]:7.3f} {rescaled_T:7.2f} {estimates[1]:7.3f}",
            flush=True,
        )
    print("largest errors: gamma {:.3f}, T(d-1) {:.3f}".format(*np.max(errors, axis=0)))


def print_fits(path):
    G = nx.read_edgelist(path, data=False)
    for model, generate in ("dpso", nxh.dpso_graph), ("epso", nxh.epso_graph):
        start = time.perf_counter()
        fit = nxh.fit_dpso(G, seed=1, model=model, workers=1)
        print(f"{path.name}, fitted in {time.perf_counter() - start:.1f} s\n{fit}")
        graphs = [generate(**fit.params, seed=seed, workers=1) for seed in SEEDS]
        degree = [2 * H.number_of_edges() / len(H) for H in graphs]
        clustering = [nx.average_clustering(H) for H in graphs]
        print(
            f"{len(graphs)} new graphs: mean degree {min(degree):.3f} to {max(degree):.3f}, "
            f"clustering {min(clustering):.3f} to {max(clustering):.3f}\n",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("edges", nargs="*", type=Path, help="edge lists to fit")
    parser.add_argument("-n", type=int, default=10_000, help="nodes, for the recovery table")
    arguments = parser.parse_args()
    for path in arguments.edges:
        print_fits(path)
    if not arguments.edges:
        print_recovery_table(arguments.n)


if __name__ == "__main__":
    main()
