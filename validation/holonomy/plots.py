"""The paper's Figs. 11 to 15, from our embeddings and our sampler."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from . import control, formulas
from .experiments import RealNetworkResults

#: A bin is drawn against the J = 0 curve if that expects at least this many edges in it.
_MIN_EXPECTED_EDGES = 5


def plot_connectance(real: RealNetworkResults, title: str) -> Figure:
    """Figs. 11 and 12: the data, both curves and the controls' range; then over the J = 0 curve."""
    observed = real.embeddings.iloc[0]
    measured, fit = observed["measured"], observed["fit"]
    x, p = measured.distance, measured.probability
    probabilities, ratios = [], []
    for other, curves in real.null_controls[["measured", "fit"]].itertuples(index=False):
        # An embedding fixes distances only up to a shift, so the fitted values of R are aligned.
        shifted_distance = other.distance + fit.plain.R - curves.plain.R
        probabilities.append(np.interp(x, shifted_distance, other.probability, np.nan, np.nan))
        ratios.append(
            np.interp(x, shifted_distance, other.probability / curves.plain(other.distance))
        )

    figure = Figure(figsize=(11, 3.5), layout="constrained")
    linear_axes, log_axes, ratio_axes = figure.subplots(1, 3)
    low, high = control.compute_binomial_interval(measured.links, measured.pairs, 0.95)
    plain = fit.plain(x)
    panels = (
        (linear_axes, probabilities, 1),
        (log_axes, probabilities, 1),
        (ratio_axes, ratios, plain),
    )
    for ax, controls, denominator in panels:
        band = pd.DataFrame(controls)
        ax.fill_between(
            x, band.min(), band.max(), color="0.8", lw=0, label="range of the J = 0 controls"
        )
        ax.plot(x, plain / denominator, "k:", label="J = 0 curve")
        ax.plot(x, fit.extended(x) / denominator, "C0", label="the paper's curve")
        ax.vlines(
            x, low / denominator, np.where(np.isnan(p), np.nan, high / denominator), "C3", lw=0.5
        )
        ax.plot(x, p / denominator, "C3D", ms=2.5, label=title)
        ax.set(xlabel="hyperbolic distance", ylabel="edge probability")
    max_distance = x[measured.pairs * plain >= _MIN_EXPECTED_EDGES].max()
    linear_axes.set_xlim(0, fit.plain.R + 6)
    log_axes.set(yscale="log", xlim=(0, max_distance), ylim=(fit.plain(max_distance) / 10, 2))
    ratio_axes.set(
        yscale="log", xlim=(0, max_distance), ylim=(0.2, 5), ylabel="over the J = 0 curve"
    )
    ratio_axes.set_yticks([0.25, 0.5, 1, 2, 4], ["1/4", "1/2", "1", "2", "4"])
    ratio_axes.minorticks_off()
    log_axes.legend(frameon=False, fontsize="small", loc="lower left")
    return figure


def plot_parameters() -> Figure:
    """Fig. 13: a panel for each parameter, with the J = 0 curves dotted."""
    figure = Figure(figsize=(11, 5), layout="constrained")
    axes = figure.subplots(2, 3, sharex=True, sharey=True)
    for ax, (name, values) in zip(axes.flat, formulas.VARIED_PARAMETERS.items(), strict=True):
        curves = zip(values, formulas.compute_varied_curves(name), strict=True)
        for k, (value, p) in enumerate(curves):
            ax.plot(formulas.DISTANCE, p, f"C{k}", label=str(value).strip("()"))
        if name in ("T", "R", "kappa"):
            for k, p in enumerate(formulas.compute_varied_curves(name, J=0)):
                ax.plot(formulas.DISTANCE, p, f"C{k}:")
        ax.legend(title=name, frameon=False, fontsize="small", loc="lower left")
        ax.set(xlabel="hyperbolic distance", ylabel="edge probability")
        ax.label_outer()
    return figure


def plot_holonomy_only(internet: RealNetworkResults) -> Figure:
    """Fig. 14: the Internet's curve without its distance term, and where the pairs lie."""
    measured, fit = internet.embeddings.iloc[0][["measured", "fit"]]
    x = measured.distance
    figure = Figure(figsize=(7, 3.2), layout="constrained")
    ax = figure.subplots()
    pairs = measured.pairs / measured.pairs.max()
    ax.fill_between(x, pairs, color="0.88", lw=0, label="pairs, over their peak")
    ax.plot(x, measured.probability, "C3D", ms=2.5, label="the Internet")
    ax.plot(x, fit.plain(x), "k:", label="J = 0 curve")
    ax.plot(x, fit.extended(x), "C0", label="the paper's curve")
    ax.plot(x, formulas.compute_holonomy_only_curve(fit.extended, x), "C2", label="holonomy alone")
    ax.set(xlabel="hyperbolic distance", ylabel="edge probability")
    ax.legend(frameon=False, fontsize="small", loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def plot_size_scaling(graphs: pd.DataFrame) -> Figure:
    """Fig. 15, and modularity: means against n, with their standard errors."""
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    values = "pair distance", "edge length", "hops", "modularity"
    for ax, value in zip(figure.subplots(1, len(values)), values, strict=True):
        for model, line in graphs.groupby("model", sort=False):
            means = line.groupby("n")[value].agg(["mean", "sem"])
            style = {"color": "k", "zorder": 3} if model == "J = 0" else {}
            ax.errorbar(means.index, means["mean"], means["sem"], marker=".", label=model, **style)
        ax.set(xscale="log", xlabel="nodes", ylabel=value)
    figure.axes[0].legend(frameon=False, fontsize="small")
    return figure
