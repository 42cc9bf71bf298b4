"""The figures that show graphs: the paper's Fig. 1, planted communities, and the README's."""

import networkx as nx
import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

import nx_hyperbolic as nxh

from . import measurements
from .experiments import EXAMPLES
from .plots import plot_curve

_PALETTE = colormaps["tab20"](np.r_[0:20:2, 1:20:2])


def plot_layouts(quick: bool) -> Figure:
    """Fig. 1: each example in its native ball and by a force layout, in Louvain's colors."""
    figure = Figure(figsize=(12, 6.4), layout="constrained")
    for panel, (d, beta) in zip(figure.subfigures(2, 2, squeeze=False).flat, EXAMPLES, strict=True):
        network = nxh.arrays.dpso(**measurements.FIG_1_PARAMETERS, beta=beta, d=d, seed=0)
        G, graph = network.to_networkx(), measurements.convert_to_igraph(network, 0)
        colors = _PALETTE[np.array(graph.community_multilevel().membership) % len(_PALETTE)]
        native_axes = panel.add_subplot(1, 2, 1, projection="3d" if d == 3 else None)
        nxh.draw_hyperbolic(G, ax=native_axes, node_color=colors)
        nx.draw(
            G,
            dict(
                enumerate(graph.layout_fruchterman_reingold(niter=5 if quick else 2000, grid=False))
            ),
            ax=panel.add_subplot(1, 2, 2, aspect="equal"),
            node_color=colors,
            node_size=2 * measurements.compute_degrees(network) ** 0.6,
            linewidths=0,
            edge_color="0.8",
            width=0.3,
        )
        gamma = nxh.degree_exponent(beta, d)
        panel.suptitle(rf"d = {d}, $\beta$ = {beta:.2g}, $\gamma$ = {gamma:g}")
    return figure


def plot_communities(planted: pd.DataFrame) -> Figure:
    """3D nPSO: the ball, its projected directions, and Louvain's recovery of the communities."""
    figure = Figure(figsize=(12, 3.8), layout="constrained")
    cells = figure.add_gridspec(1, 3, width_ratios=(1, 1.4, 1))
    network = nxh.arrays.npso3d(2000, **measurements.NPSO_PARAMETERS, T=0.05, seed=0)
    colors = _PALETTE[network.community]
    ball_axes = figure.add_subplot(cells[0], projection="3d")
    nxh.draw_hyperbolic(network.to_networkx(), ax=ball_axes, node_color=colors)

    x, y, z = network.directions.T
    projection_axes = figure.add_subplot(cells[1], projection="mollweide")
    projection_axes.scatter(
        np.arctan2(y, x), np.arcsin(z), measurements.compute_degrees(network) ** 0.7, colors, lw=0
    )
    projection_axes.set(xticks=[], yticks=[], title="the same nodes' directions")

    score_axes = figure.add_subplot(cells[2])
    plot_curve(
        score_axes,
        planted,
        "rescaled_T",
        "planted modularity",
        label="modularity of the planted partition",
    )
    plot_curve(score_axes, planted, "rescaled_T", "NMI", label="its NMI with Louvain's")
    score_axes.set_ylabel("")
    score_axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1))
    return figure


def plot_banner() -> Figure:
    """The four generator calls at the top of the README."""
    graphs = {
        "dpso_graph": nxh.dpso_graph(1000, m=3, beta=1 / 3, T=0.1, d=3, seed=1),
        "fpso_graph": nxh.fpso_graph(1000, m=3, beta=0.8, T=0.1, f=3, seed=1),
        "npso3d_graph": nxh.npso3d_graph(1000, m=3, beta=1 / 3, T=0.1, communities=6, seed=1),
        "holonomy_two_star_graph": nxh.holonomy_two_star_graph(1000, 6, 2.5, T=0.3, J=1, seed=1),
    }
    figure = Figure(figsize=(12, 3.3))
    for k, (name, G) in enumerate(graphs.items()):
        projection = "3d" if G.graph["d"] == 3 else None
        ax = figure.add_axes((k / 4 + 0.005, 0.09, 0.24, 0.9), projection=projection)
        nxh.draw_hyperbolic(G, ax=ax, legend=False)
        figure.text((k + 0.5) / 4, 0.02, name, ha="center", family="monospace", size="large")
    return figure
