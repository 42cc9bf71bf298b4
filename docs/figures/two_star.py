"""Draw two_star.png and print its table: the effect of J on degrees, connectance and modularity.

python docs/figures/two_star.py
"""

from pathlib import Path

import matplotlib.pyplot as plt
import networkx as nx
import numpy as np

import nx_hyperbolic as nxh

N, SEEDS = 10_000, range(3)
COUPLINGS = {"radial": [-1.5, -1, 0, 1, 3], "geodesic": [-30, -10, -3, 0, 0.5, 1]}
BIN_EDGES = np.arange(8, 30.5, 0.5)


def measure_graphs(holonomy, J):
    """Pooled degrees and edge probabilities, and each graph's summary."""
    degrees, edge_counts, pair_counts, summaries = [], 0, 0, []
    for seed in SEEDS:
        G = nxh.holonomy_two_star_graph(N, 10, 2.5, 0.5, J, seed, holonomy=holonomy)
        curve, degree = nxh.connectance(G, BIN_EDGES), [k for _, k in G.degree]
        degrees, edge_counts, pair_counts = (
            degrees + degree,
            edge_counts + curve.links,
            pair_counts + curve.pairs,
        )
        modularity = nx.community.modularity(G, nx.community.louvain_communities(G, seed=0))
        summaries.append((np.mean(degree), max(degree), nx.average_clustering(G), modularity))
    return np.sort(degrees)[::-1], edge_counts / pair_counts, np.array(summaries)


def main():
    figure, rows = plt.subplots(2, 3, figsize=(11, 6), layout="constrained", sharey="col")
    print(
        "| form | J | mean degree | largest degree | clustering | modularity |\n" + "|---" * 6 + "|"
    )
    for (holonomy, couplings), (degree_axes, connectance_axes, modularity_axes) in zip(
        COUPLINGS.items(), rows, strict=True
    ):
        for J in couplings:
            rank = couplings.index(J) - couplings.index(0)
            color = (
                plt.get_cmap("Reds" if J > 0 else "Blues")(0.3 + 0.22 * abs(rank)) if J else "black"
            )
            degrees, probability, summaries = measure_graphs(holonomy, J)
            degree_axes.loglog(
                degrees,
                np.arange(1, len(degrees) + 1) / len(degrees),
                color=color,
                label=f"J = {J}",
            )
            connectance_axes.semilogy(
                (BIN_EDGES[1:] + BIN_EDGES[:-1]) / 2, probability, color=color
            )
            modularity_axes.plot([str(J)] * len(SEEDS), summaries[:, 3], "o", color=color)
            mean, max_degree, clustering, modularity = np.median(summaries, axis=0)
            print(
                f"| {holonomy} | {J} | {mean:.2f} | {max_degree:,.0f} | {clustering:.2f} "
                f"| {modularity:.3f} |"
            )
        degree_axes.set(
            xlabel="degree k",
            ylabel="fraction with degree at least k",
            xlim=(1, N),
            title=f"{holonomy}: degrees",
        )
        connectance_axes.set(
            xlabel="hyperbolic distance",
            ylabel="edge probability",
            title=f"{holonomy}: connectance",
        )
        modularity_axes.set(
            xlabel="J", ylabel="modularity (Louvain)", title=f"{holonomy}: modularity"
        )
        degree_axes.legend(frameon=False, fontsize="small")
    figure.savefig(Path(__file__).with_suffix(".png"), dpi=90)


if __name__ == "__main__":
    main()
