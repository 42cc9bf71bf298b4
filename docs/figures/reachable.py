"""Draw the clustering and mixing that solve_parameters reaches in nPSO, beside LFR's.

python docs/figures/reachable.py
"""

import itertools
from pathlib import Path

import networkx as nx
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import nx_hyperbolic as nxh

NODE_COUNT, MEAN_DEGREE, GAMMA, COMMUNITY_COUNT = 5000, 10, 2.5, 10
TARGETS = list(itertools.product((0, 0.2, 0.4, 0.6, 0.8), (0.05, 0.2, 0.4, 0.6)))


def measure_graphs(graphs):
    """The mean mixing and the mean clustering."""
    return np.mean([(nxh.community_mixing(G), nx.average_clustering(G)) for G in graphs], axis=0)


def measure_npso(mixing, clustering):
    """The statistics on new seeds, or NaN if the targets are unreachable."""
    try:
        params = nxh.solve_parameters(
            "npso3d",
            NODE_COUNT,
            mean_degree=MEAN_DEGREE,
            gamma=GAMMA,
            clustering=clustering,
            mixing=mixing,
            communities=COMMUNITY_COUNT,
            seed=0,
        )
    except nxh.ParameterError as error:
        print(f"clustering={clustering}, mixing={mixing}: {error}")
        return np.nan, np.nan
    return measure_graphs(nxh.npso3d_graph(**params, seed=seed) for seed in (1, 2, 3))


def measure_lfr(mu):
    sizes = {"min_community": 300, "max_community": 800, "max_degree": 290, "max_iters": 5000}
    G = nx.LFR_benchmark_graph(
        NODE_COUNT, GAMMA, 1.5, mu, average_degree=MEAN_DEGREE, seed=1, **sizes
    )
    return measure_graphs([G])


if __name__ == "__main__":
    npso = np.array([measure_npso(*target) for target in TARGETS])
    lfr = np.array([measure_lfr(mu) for mu in (0.02, 0.07, 0.15, 0.3, 0.45, 0.6, 0.75)])
    ax = Figure(figsize=(6.4, 3.8), layout="constrained").add_subplot()
    ax.plot(*np.transpose(TARGETS), "o", color="0.5", fillstyle="none", ms=11, label="target")
    ax.plot(*npso.T, "o", color="C0", ms=5, label="nPSO, solved")
    ax.plot(*lfr.T, "s-", color="C1", ms=4, label="LFR")
    ax.set(xlabel="mixing", ylabel="average clustering", ylim=(0, 0.65))
    ax.spines[["top", "right"]].set_visible(False)
    ax.figure.legend(loc="outside upper center", ncols=3, frameon=False)
    ax.figure.savefig(path := Path(__file__).with_suffix(".png"), dpi=100)
    Image.open(path).convert("RGB").quantize(64).save(path, optimize=True)
