"""The figures and tables of docs/validation.md."""

from pathlib import Path

import pandas as pd

from . import claims, graph_plots, pages, plots
from .experiments import EXAMPLES, Results

PAGE = pages.DOCS / "validation.md"


def write_report(results: Results, n: int, output_directory: Path, quick: bool) -> None:
    """Write the page and its figures into ``output_directory``."""
    figures: pages.Figures = {
        "models": graph_plots.plot_banner,
        "fig1_layouts": lambda: graph_plots.plot_layouts(quick),
        "fig2_degrees": lambda: plots.plot_degree_distributions(n),
        "fig3_clustering_temperature": lambda: plots.plot_against_temperature(
            results.by_temperature, "clustering"
        ),
        "fig4_clustering_gamma": lambda: plots.plot_against_gamma(results.by_gamma, "clustering"),
        "fig5_modularity_temperature": lambda: plots.plot_against_temperature(
            results.by_temperature, "modularity"
        ),
        "fig6_modularity_gamma": lambda: plots.plot_against_gamma(results.by_gamma, "modularity"),
        "npso3d": lambda: graph_plots.plot_communities(results.planted),
        "fpso": lambda: plots.plot_fpso_tails(n),
    }
    pages.write_page(PAGE, _make_tables(results), figures, output_directory, quick)


def _make_tables(results: Results) -> dict[str, pd.DataFrame]:
    high_temperature, fpso = results.high_temperature, results.fpso_tails
    heavy_tails = high_temperature.query("cutoff == 'integral' and n == n.min() and gamma == 1.5")
    methods = ["Louvain", "8 equal sectors", "Louvain, after rewiring"]
    weak = results.weak_communities.melt(["d", "rescaled_T", "gamma"], methods, "partition")
    central = results.central_hubs.groupby("model", sort=False)[["clustering", "to_oldest"]].mean()
    return {
        "claims": claims.evaluate_claims(results),
        "examples": _make_example_table(results.examples),
        "exponent": _pivot_means(
            results.critical_tails, "fitted", ["cutoff", "n"], "rescaled_T", 2
        ),
        "hot": _pivot_means(
            high_temperature, "clustering", ["gamma", "m", "cutoff", "n"], "rescaled_T"
        ),
        "oldest": _pivot_means(heavy_tails, "to_oldest", ["gamma", "m"], "rescaled_T"),
        "central": central.map("{:.3f}".format)
        .rename(columns={"to_oldest": "fraction of edges to the 5 oldest nodes"})
        .reset_index(),
        "weak": _pivot_means(weak, "value", ["d", "rescaled_T", "partition"], "gamma"),
        "fpso": _pivot_means(
            fpso.assign(gamma=1 + 2 / fpso["f"]), "fitted", ["f", "gamma"], "T", 2
        ),
    }


def _make_example_table(graphs: pd.DataFrame) -> pd.DataFrame:
    """The modularities of Fig. 1, compared with their distribution in our graphs."""
    return pd.DataFrame(
        {
            "d": d,
            "beta": beta,
            "paper": (published := EXAMPLES[d, beta][1]),
            "Louvain, mean": f"{samples['modularity'].mean():.3f}",
            "Leiden, mean": f"{samples['Leiden'].mean():.3f}",
            "Louvain, largest": f"{samples['modularity'].max():.3f}",
            "graphs that reach the paper's": f"{(samples['modularity'] >= published).mean():.1%}",
        }
        for (d, beta), samples in graphs.groupby(["d", "beta"], sort=False)
    )


def _pivot_means(
    graphs: pd.DataFrame, value: str, rows: list[str], column: str, digits: int = 3
) -> pd.DataFrame:
    means = graphs.pivot_table(value, rows, column).map(lambda mean: f"{mean:.{digits}f}")
    table = means.rename(columns=lambda key: f"{column} {key:g}").reset_index()
    return table.rename(columns=lambda name: name.replace("_", " "))
