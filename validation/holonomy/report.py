"""The figures and tables of docs/holonomy-validation.md."""

import itertools
import math
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import pandas as pd

from validation import pages
from validation.claims import make_verdict_table
from validation.measurements import compute_clustering, convert_to_igraph

from . import claims, formulas, plots
from .experiments import NETWORKS, RealNetworkResults, Results, format_coupling

PAGE = pages.DOCS / "holonomy-validation.md"


def write_report(results: Results, output_directory: Path, quick: bool) -> None:
    """Write the page and its figures into ``output_directory``."""
    density = results.without_distances
    tables = {
        "model_claims": make_verdict_table(claims.evaluate_model_claims(results)),
        "trials": _make_trial_table(results.trials),
        "worlds": _make_size_scaling_table(results.size_scaling),
        "mean_field": _make_mean_field_table(results.mean_field),
        "without_distances": pd.DataFrame(
            {"J / T": density["coupling"], "mean degree / n": density["density"]}
        ),
    }
    figures: pages.Figures = {
        "holonomy_parameters": plots.plot_parameters,
        "holonomy_worlds": partial(plots.plot_size_scaling, results.size_scaling),
    }
    for key, real in results.real.items():
        tables[key] = _make_real_network_table(real, NETWORKS[key])
        tables[f"{key}_verdict"] = _make_control_test_table(real)
        figures[f"holonomy_{key}"] = partial(plots.plot_connectance, real, NETWORKS[key])
    if internet := results.real.get("internet"):
        observed = internet.embeddings.iloc[0]
        table_1 = formulas.make_temperature_table(
            observed["embedding"], observed["fit"].extended
        ).set_index("gamma from")
        tables["temperature"] = table_1.map("{:.3f}".format).reset_index()
        tables["internet_claims"] = make_verdict_table(
            claims.evaluate_internet_claims(internet, results.trials)
        )
        figures["holonomy_alone"] = partial(plots.plot_holonomy_only, internet)
    pages.write_page(PAGE, tables, figures, output_directory, quick)


def _format_range(values: Iterable[float], format_spec: str) -> str:
    """The range, or one value if both ends format identically."""
    values = list(values)
    return " to ".join(dict.fromkeys(format(end(values), format_spec) for end in (min, max)))


def _format_interval(interval: tuple[float, float] | None) -> str:
    if interval is None:
        return "empty"
    bounds = zip(("at least", "at most"), interval, strict=True)
    return ", ".join(f"{name} {end:.1f}" for name, end in bounds if math.isfinite(end)) or "any J"


def _make_real_network_table(real: RealNetworkResults, title: str) -> pd.DataFrame:
    def make_row(name: str, rows: pd.DataFrame) -> dict[str, str | int]:
        embeddings = rows["embedding"]
        graphs = [convert_to_igraph(embedding, 0) for embedding in embeddings]
        return {
            "graph": name,
            "embeddings": len(rows),
            "nodes": _format_range((graph.vcount() for graph in graphs), ","),
            "largest degree": _format_range((graph.maxdegree() for graph in graphs), ","),
            "clustering": _format_range(map(compute_clustering, graphs), ".2f"),
            "T": _format_range((embedding.params["T"] for embedding in embeddings), ".2f"),
            "estimated J": _format_range(rows["estimate"], ".2f"),
        }

    groups = {
        title: real.embeddings,
        **{f"controls, J = {J:g}": rows for J, rows in real.controls.groupby("J")},
        "controls of J = 0 controls": real.second_level_controls,
    }
    return pd.DataFrame(itertools.starmap(make_row, groups.items()))


def _make_control_test_table(real: RealNetworkResults) -> pd.DataFrame:
    observed, result = real.embeddings.iloc[0], claims.evaluate_alarm(real)
    bands = claims.compute_prediction_bands(real)
    interval = claims.compute_coupling_interval(observed["estimate"], bands)
    deviances = (fit.plain.deviance for fit in real.null_controls["fit"])
    row = {
        "estimated J, seed 0": f"{observed['estimate']:.2f}",
        "above all J = 0 controls": "yes" if result["exceeds_controls"] else "no",
        "alarm": "yes" if result["alarm"] else "no",
        "interval for J": _format_interval(interval),
        "deviance of the J = 0 curve": f"{observed['fit'].plain.deviance:,.0f}",
        "on the J = 0 controls": _format_range(deviances, ",.0f"),
    }
    return pd.DataFrame([row])


def _make_trial_table(trials: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "graphs": row.graphs,
            "estimated J": _format_range(row.estimates, ".2f"),
            "above all J = 0 controls": f"{row.exceeding} of {row.trial_count}",
            "alarms": f"{row.alarms} of {row.trial_count}",
            "alarm rate, 95% bounds": f"{row.low:.0%} to {row.high:.0%}",
        }
        for row in claims.compute_alarm_rates(trials).itertuples()
    )


def _make_size_scaling_table(graphs: pd.DataFrame) -> pd.DataFrame:
    format_specs = {
        "largest degree": ",.0f",
        "edge length": ".2f",
        "hops": ".2f",
        "modularity": ".3f",
    }
    means = graphs.query("n == n.max()").groupby("model", sort=False)[list(format_specs)].mean()
    return means.apply(
        lambda x: x.map(lambda mean: format(mean, format_specs[x.name]))
    ).reset_index()


def _make_mean_field_table(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {"model": format_coupling(row.form, row.J)}
        | {
            f"{quantity}, {method}": cell
            for k, quantity in enumerate(["edges", "hub's degree"])
            for method, cell in (
                ("mean field", f"{row.field[k]:,.1f}"),
                ("exact", f"{row.exact[k]:,.1f} ± {row.error[k]:.1f}"),
            )
        }
        for row in rows.itertuples()
    )
