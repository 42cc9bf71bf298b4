"""Compare the paper's claims with the measurements, and evaluate each by a fixed rule."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.signal import argrelmax, argrelmin
from scipy.stats import chi2, linregress, t

from nx_hyperbolic.holonomy import CurveFit
from validation.claims import Finding

from . import control, formulas, measurements
from .experiments import RealNetworkResults, Results

#: The test responds to a kind of graph if its alarm rate is significantly above this.
SIGNIFICANCE_LEVEL = 0.05
#: A curve fits if its deviance is below this quantile of chi-squared.
DEVIANCE_QUANTILE = 0.99
#: How far one of our minima may lie from the paper's.
MAX_POSITION_ERROR = 1.5
#: Relative tolerances for the paper's "very close" and "tiny", and for its "about".
TIGHT_TOLERANCE, LOOSE_TOLERANCE = 0.05, 0.1
#: A mean grows as ln n if a line explains this fraction of its variance.
MIN_R_SQUARED = 0.99
#: Modularity rises if it gains more than this.
MIN_MODULARITY_GAIN = 0.01
#: The mean field may deviate by this fraction, or by three standard errors.
MEAN_FIELD_TOLERANCE = 0.02


def evaluate_internet_claims(
    internet: RealNetworkResults, trials: pd.DataFrame
) -> dict[str, Finding]:
    """The claims that need the Internet's embedding."""
    observed = internet.embeddings.iloc[0]
    fit, measured = observed["fit"], observed["measured"]
    minima = control.find_minima(measured)
    matched = [
        any(abs(x - position) <= MAX_POSITION_ERROR for x in minima) for position in formulas.MINIMA
    ]
    row = formulas.make_temperature_table(observed["embedding"], fit.extended).iloc[0]
    change = row["T at the fitted J"] / row["T at J = 0"] - 1
    holonomy_only_curve = formulas.compute_holonomy_only_curve(fit.extended, measured.distance)
    density = float(np.average(holonomy_only_curve, weights=measured.pairs))
    return {
        "Figs. 4, 5, 11, 12: the J = 0 curve leaves anomalies unexplained": Finding(
            _format_deviance(fit.plain), not _is_good_fit(fit.plain)
        ),
        "The paper's curve agrees excellently with the data": Finding(
            _format_deviance(fit.extended), _is_good_fit(fit.extended)
        ),
        "Fig. 12: there are local minima near distances 1, 10.5 and 17.5": Finding(
            f"minima at {_format_values(minima, 'g')}" if minima else "no local minimum",
            all(matched),
        ),
        "The anomalies are not artifacts, but an effect of holonomy": evaluate_holonomy_attribution(
            evaluate_alarm(internet)["alarm"], trials
        ),
        "Table 1: T is very close at J = 0 and at the fitted J": Finding(
            f"it changes by {change:+.1%}", abs(change) <= TIGHT_TOLERANCE
        ),
        "Fig. 14: with holonomy alone, the mean degree is about n / 2": Finding(
            f"{density:.3f} n", abs(2 * density - 1) <= LOOSE_TOLERANCE
        ),
    }


def evaluate_alarm(real: RealNetworkResults) -> dict[str, bool]:
    """`control.evaluate_alarm` on a real network's first embedding."""
    estimates = real.controls.groupby("J")["estimate"]
    return control.evaluate_alarm(
        real.embeddings["estimate"].iloc[0],
        *(estimates.get_group(J) for J in (0.0, control.ALTERNATIVE_J)),
    )


def compute_prediction_bands(real: RealNetworkResults) -> pd.DataFrame:
    """For each J, the 95% prediction interval of a control's estimate, widened by the drift.

    The drift is the largest difference between the estimates of a control and of its own control.
    """
    second_level = real.second_level_controls["estimate"].to_numpy()
    drift = np.abs(real.null_controls["estimate"][: len(second_level)] - second_level).max()
    bands = real.controls.groupby("J")["estimate"].agg(["mean", "std", "size"])
    margin = t.ppf(0.975, bands["size"] - 1) * bands["std"] * np.sqrt(1 + 1 / bands["size"]) + drift
    return bands.assign(low=bands["mean"] - margin, high=bands["mean"] + margin)


def compute_coupling_interval(estimate: float, bands: pd.DataFrame) -> tuple[float, float] | None:
    """The range of J whose interpolated band holds ``estimate``, or None if no J's band does.

    An end is infinite if it reaches the first or last J of ``bands``.
    """
    J = np.linspace(bands.index[0], bands.index[-1], 10_001)
    low, high = (np.interp(J, bands.index, bands[end]) for end in ("low", "high"))
    J[[0, -1]] = -np.inf, np.inf
    accepted = J[(low <= estimate) & (estimate <= high)]
    return (float(accepted[0]), float(accepted[-1])) if len(accepted) else None


def compute_alarm_rates(trials: pd.DataFrame) -> pd.DataFrame:
    """For each kind of graph, the test's alarms, with 95% bounds on their rate."""
    counts = trials.groupby(["graphs", "J"], sort=False).agg(
        alarms=("alarm", "sum"),
        trial_count=("alarm", "size"),
        exceeding=("exceeds_controls", "sum"),
        estimates=("estimate", list),
    )
    low, high = control.compute_binomial_interval(counts["alarms"], counts["trial_count"], 0.95)
    return counts.assign(low=low, high=high).reset_index()


def evaluate_holonomy_attribution(alarm: bool, trials: pd.DataFrame) -> Finding:
    """An alarm points to holonomy only if holonomy triggers the test, and nothing else does."""
    significant = compute_alarm_rates(trials).query(f"low > {SIGNIFICANCE_LEVEL}")
    true_positives, false_positives = (significant.query(x)["graphs"] for x in ("J != 0", "J == 0"))
    measured = (
        f"{'an' if alarm else 'no'} alarm; the test responds to "
        f"{', '.join(true_positives) or 'no true J that we tried'}, and without holonomy to "
        f"{', '.join(false_positives) or 'nothing that we tried'}"
    )
    return Finding(
        measured, True if alarm and len(true_positives) and not len(false_positives) else None
    )


def evaluate_model_claims(results: Results) -> dict[str, Finding]:
    """The claims that need no real network."""
    findings = (
        _evaluate_parameters()
        | _evaluate_prescribed_disk(results.prescribed)
        | _evaluate_size_scaling(results.size_scaling)
    )
    return findings | {
        "The mean field describes the model": _evaluate_mean_field(results.mean_field)
    }


def _is_good_fit(curve: CurveFit) -> bool:
    return bool(curve.deviance <= chi2.ppf(DEVIANCE_QUANTILE, curve.dof))


def _format_deviance(curve: CurveFit) -> str:
    return f"its deviance is {curve.deviance / curve.dof:.1f} per degree of freedom"


def _format_values(values: Iterable[float], format_spec: str) -> str:
    return ", ".join(format(value, format_spec) for value in values)


def _evaluate_parameters() -> dict[str, Finding]:
    uncoupled = [
        p for name in ("T", "R", "kappa") for p in formulas.compute_varied_curves(name, J=0)
    ]
    falling = sum(bool((np.diff(p) <= 0).all()) for p in uncoupled)
    positions_found = [
        formulas.DISTANCE[argrelmin(p)[0][-1]] for p in formulas.compute_varied_curves("positions")
    ]
    given = [positions[-1] for positions in formulas.VARIED_PARAMETERS["positions"]]
    depths = [p[argrelmin(p)[0][-1]] for p in formulas.compute_varied_curves("weights")]
    heights = [p[argrelmax(p)[0][-1]] for p in formulas.compute_varied_curves("J")]
    return {
        "Fig. 13: T, R and kappa alone give a plain sigmoid": Finding(
            f"{falling} of {len(uncoupled)} curves at J = 0 never rise", falling == len(uncoupled)
        ),
        "Fig. 13: positions and weights set the minima's positions and depths": Finding(
            f"the last one moves to {_format_values(positions_found, '.1f')}, "
            f"and sinks to {_format_values(depths, '.2f')}",
            bool(
                np.allclose(positions_found, given, atol=MAX_POSITION_ERROR)
                and (np.diff(depths) < 0).all()
            ),
        ),
        "Fig. 13: J sets the maxima's height": Finding(
            f"the last one falls to {_format_values(heights, '.2f')}",
            bool((np.diff(heights) < 0).all()),
        ),
    }


def _evaluate_prescribed_disk(graphs: pd.DataFrame) -> dict[str, Finding]:
    means = graphs.groupby("subcritical")[["T", "mean degree"]].mean()
    (paper_T, paper_degree), (subcritical_T, subcritical_degree) = means.to_numpy()
    return {
        "Its R, kappa and T give a network the mean degree that they were solved for": Finding(
            f"{paper_degree:.0f} for {measurements.MEAN_DEGREE}, at T = {paper_T:.2f}",
            abs(paper_degree / measurements.MEAN_DEGREE - 1) <= LOOSE_TOLERANCE,
        ),
        "Below T = 1 the graph has no edges": Finding(
            f"mean degree {subcritical_degree:.0f} on the same disk at T = {subcritical_T:g}",
            subcritical_degree <= TIGHT_TOLERANCE * measurements.MEAN_DEGREE,
        ),
    }


def compute_coupling_effects(graphs: pd.DataFrame, value: str) -> pd.DataFrame:
    """Each radial coupling's effect: a column for it, and a row for each n and seed."""
    wide = graphs.query("form == 'radial'").pivot_table(value, ["n", "seed"], "J")
    return wide.drop(columns=0.0).sub(wide[0.0], axis=0)


def _fit_trends(effects: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """For each J, the effect's slope against ln ln n, and its standard error."""
    x = np.log(np.log(effects.index.get_level_values("n")))
    lines = {J: linregress(x, effect) for J, effect in effects.items()}
    table = pd.DataFrame({J: (line.slope, line.stderr) for J, line in lines.items()})
    return table.iloc[0], table.iloc[1]


def _format_slopes(slope: pd.Series, error: pd.Series) -> str:
    return "; ".join(f"{slope[J]:+.2f} ± {error[J]:.2f} at J = {J:g}" for J in slope.index)


def _evaluate_size_scaling(graphs: pd.DataFrame) -> dict[str, Finding]:
    uncoupled = graphs.query("J == 0").groupby("n")[["pair distance", "edge length"]].mean()
    lines = {name: linregress(np.log(uncoupled.index), means) for name, means in uncoupled.items()}
    length_changes = compute_coupling_effects(graphs, "edge length")
    relative_change = (
        length_changes.groupby("n")
        .mean()
        .div(uncoupled["edge length"], axis=0)
        .abs()
        .max(axis=None)
    )
    slope, error = _fit_trends(length_changes)
    hop_slope, hop_error = _fit_trends(compute_coupling_effects(graphs, "hops"))
    modularity_changes = compute_coupling_effects(graphs, "modularity").mean()
    coupled = graphs.query("J != 0")["minima"] > 0
    return {
        "Holonomy puts minima into the connectance": Finding(
            f"{coupled.sum()} of {len(coupled)} graphs with J other than 0 have one",
            bool(coupled.groupby(graphs["model"]).mean().max() > 0.5),
        ),
        "Fig. 15: at J = 0 the mean distance grows as ln n": Finding(
            "; ".join(
                f"{name}: slope {line.slope:.2f}, r² {line.rvalue**2:.3f}"
                for name, line in lines.items()
            ),
            all(line.slope > 0 and line.rvalue**2 >= MIN_R_SQUARED for line in lines.values()),
        ),
        "Fig. 15: holonomy's correction to it is tiny": Finding(
            f"edge length changes by at most {relative_change:.1%}",
            relative_change <= TIGHT_TOLERANCE,
        ),
        "Fig. 15: the correction grows as ln ln n": Finding(
            f"its slope against ln ln n is {_format_slopes(slope, error)}",
            bool((slope * np.sign(length_changes.mean()) > 2 * error).any()),
        ),
        "Holonomy makes the world ultra-small": Finding(
            f"it changes the slope of hops against ln ln n by "
            f"{_format_slopes(hop_slope, hop_error)}",
            bool((hop_slope < -2 * hop_error).any()),
        ),
        "Holonomy forms communities": Finding(
            "modularity changes by "
            + "; ".join(f"{change:+.3f} at J = {J:g}" for J, change in modularity_changes.items()),
            modularity_changes.max() > MIN_MODULARITY_GAIN,
        ),
    }


def _evaluate_mean_field(rows: pd.DataFrame) -> Finding:
    field, exact, error = (np.stack(rows[name].tolist()) for name in ("field", "exact", "error"))
    deviation = np.abs(field - exact)
    is_within_tolerance = (deviation <= np.maximum(MEAN_FIELD_TOLERANCE * exact, 3 * error)).all(
        axis=1
    )
    return Finding(
        f"at {is_within_tolerance.sum()} of {len(is_within_tolerance)} couplings; "
        f"the largest error is {(deviation / exact).max():.1%}",
        bool(is_within_tolerance.all()),
    )
