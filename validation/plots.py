"""The line plots: the paper's Figs. 2 to 6, and fPSO's tails."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

import nx_hyperbolic as nxh

from . import measurements
from .experiments import DIMENSIONS, FIG_2_TEMPERATURES, FPSO_FACTORS, list_gammas

LABELS = {
    "rescaled_T": "T (d - 1)",
    "gamma": r"degree exponent $\gamma$",
    "clustering": "average clustering",
    "modularity": "best modularity",
}


def plot_curve(ax: Axes, graphs: pd.DataFrame, x: str, y: str, **style: Any) -> None:
    """The mean of y against x, with the standard deviation over seeds as error bars."""
    summary = graphs.groupby(x)[y].agg(["mean", "std"])
    ax.errorbar(summary.index, summary["mean"], summary["std"], marker="o", ms=3, lw=1.2, **style)
    ax.set(xlabel=LABELS[x], ylabel=LABELS.get(y, y), ylim=(-0.02, 1.02))


def plot_against_temperature(graphs: pd.DataFrame, y: str) -> Figure:
    """Fig. 3 or 5: a row for each d, a column for each m, and a curve for each beta."""
    figure = Figure(figsize=(9, 11), layout="constrained")
    axes = figure.subplots(len(DIMENSIONS), graphs["m"].nunique(), sharex=True, sharey=True)
    for ax, ((d, m), panel) in zip(axes.flat, graphs.groupby(["d", "m"]), strict=True):
        ax.axvline(1, color="0.8")
        for color, (gamma, line) in enumerate(panel.groupby("gamma")):
            label = rf"$\beta$={nxh.beta_from_gamma(gamma, d):.2g}, $\gamma$={gamma:.3g}"
            plot_curve(ax, line, "rescaled_T", y, color=f"C{color + (d == 2)}", label=label)
        ax.set_title(f"d = {d}, 2m = {2 * m}", fontsize="medium")
        ax.label_outer()
    for ax in axes[:, -1]:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False, fontsize="small")
    return figure


def plot_against_gamma(graphs: pd.DataFrame, y: str) -> Figure:
    """Fig. 4 or 6: a panel for each temperature, and a curve for each d."""
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    axes = figure.subplots(1, graphs["rescaled_T"].nunique(), sharey=True)
    for ax, (rescaled_T, panel) in zip(axes, graphs.groupby("rescaled_T"), strict=True):
        for d, line in panel.groupby("d"):
            plot_curve(ax, line, "gamma", y, label=f"d = {d}")
        ax.set_title(f"T (d - 1) = {rescaled_T:g}", fontsize="medium")
        ax.label_outer()
    axes[-1].legend(frameon=False)
    return figure


def plot_degree_distributions(n: int) -> Figure:
    """Fig. 2: one graph for each d, exponent and temperature."""
    figure = Figure(figsize=(10, 6), layout="constrained")
    *axes, legend_axes = figure.subplots(2, 3, sharey=True).flat
    line_styles = dict(zip(FIG_2_TEMPERATURES, ("--", "-.", ":"), strict=True))
    for ax, d in zip(axes, DIMENSIONS, strict=True):
        for gamma, color in zip(list_gammas(d, 2.5), ("C1", "C0"), strict=True):
            networks = [
                measurements.generate_dpso(n, 2, gamma, rescaled_T, d, seed=0)
                for rescaled_T in line_styles
            ]
            _plot_tails(ax, dict(zip(line_styles.values(), networks, strict=True)), gamma, color)
        ax.set_title(f"d = {d}", fontsize="medium")
    for rescaled_T, line_style in line_styles.items():
        legend_axes.plot([], line_style, color="0.3", label=f"T (d - 1) = {rescaled_T:g}")
    legend_axes.plot([], color="0.3", lw=0.8, label=r"slope $-(\gamma - 1)$")
    legend_axes.legend(loc="center", frameon=False)
    legend_axes.set_axis_off()
    return figure


def plot_fpso_tails(n: int) -> Figure:
    """fPSO in the plane at beta = 1: a larger f gives a heavier tail than gamma = 2."""
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    axes = figure.subplots(1, len(FPSO_FACTORS), sharey=True)
    for ax, f in zip(axes, FPSO_FACTORS, strict=True):
        networks = {
            "--": measurements.generate_fpso(n, 2, f, 0, 0),
            "-.": measurements.generate_fpso(n, 2, f, 0.5, 0),
        }
        _plot_tails(ax, networks, 1 + 2 / f, "C1")
        ax.set_title(f"f = {f}", fontsize="medium")
        ax.label_outer()
    return figure


def _plot_tails(
    ax: Axes, networks: dict[str, nxh.HyperbolicNetwork], gamma: float, color: str
) -> None:
    """Each network's fraction of nodes with degree at least k, beside the predicted slope."""
    for line_style, network in networks.items():
        k, count = np.unique(measurements.compute_degrees(network), return_counts=True)
        fraction = np.cumsum(count[::-1])[::-1] / count.sum()
        ax.loglog(k, fraction, line_style, color=color)
    # The reference line runs a little above the middle of the last tail.
    middle = len(k) // 2
    reference_line = 2.5 * fraction[middle] * (k[len(k) // 8 :] / k[middle]) ** (1 - gamma)
    ax.loglog(
        k[len(k) // 8 :], reference_line, color=color, lw=0.8, label=rf"$\gamma$ = {gamma:.3g}"
    )
    ax.set(xlabel="degree k", ylabel="fraction with degree at least k")
    ax.legend(frameon=False)
