"""Compare the paper's claims with the measurements, and evaluate each by a fixed rule."""

from typing import NamedTuple

import pandas as pd

from .experiments import EXAMPLES, NEAR_CRITICAL, Results

#: Curves rise or fall if their median change is more than this, and none reverses by more.
MAX_REVERSAL = 0.01
#: Values count as the same, as they look on the paper's axes, within this range.
MAX_CONSTANT_RANGE = 0.05
#: The largest absolute error of a fitted exponent.
MAX_GAMMA_ERROR = 0.1
#: The paper's single graphs must lie between these quantiles of ours.
QUANTILES = [0.005, 0.995]

_SETTING_COLUMNS = ["d", "m", "gamma", "rescaled_T"]


class Finding(NamedTuple):
    """What was measured, as text, and whether it supports the claim; None if it is inconclusive."""

    measured: str
    holds: bool | None


def evaluate_claims(results: Results) -> pd.DataFrame:
    """A row for each claim."""
    findings = (
        _evaluate_examples(results) | _evaluate_exponents(results) | _evaluate_clustering(results)
    )
    return make_verdict_table(findings | _evaluate_modularity(results))


def make_verdict_table(findings: dict[str, Finding]) -> pd.DataFrame:
    """The findings as a table."""
    labels = {True: "agrees", False: "**differs**", None: "**not shown**"}
    return pd.DataFrame(
        [(claim, measured, labels[holds]) for claim, (measured, holds) in findings.items()],
        columns=["the paper says", "we measure", "verdict"],
    )


def _evaluate_examples(results: Results) -> dict[str, Finding]:
    findings = {}
    for (d, beta), published in EXAMPLES.items():
        graphs = results.examples.query(f"d == {d} and beta == {beta!r}")
        samples = graphs[["clustering", "modularity"]]
        mean, std = samples.mean(), samples.std()
        claim = f"Fig. 1, d = {d}, beta = {beta:.2g}: "
        claim += f"clustering {published[0]}, modularity {published[1]}"
        measured = ", ".join(f"{mean[name]:.3f} ± {std[name]:.3f}" for name in samples)
        low, high = samples.quantile(QUANTILES).to_numpy()
        findings[claim] = Finding(measured, ((low <= published) & (published <= high)).all())
    return findings


def _evaluate_exponents(results: Results) -> dict[str, Finding]:
    def check_exponents(tails: pd.DataFrame) -> Finding:
        error = (tails["fitted"] - tails["gamma"]).abs()
        worst = tails.loc[error.idxmax()]
        return Finding(
            f"within {MAX_GAMMA_ERROR} in {(error <= MAX_GAMMA_ERROR).sum()} of {len(error)} "
            f"settings; furthest is "
            f"{worst['fitted']:.2f}, at {_format_setting(worst[['d', 'gamma', 'rescaled_T']])}",
            error.max() <= MAX_GAMMA_ERROR,
        )

    paper_size = results.critical_tails.query("cutoff == 'integral' and n == n.min()")
    return {
        "Fig. 2: gamma = 1 + 1 / ((d - 1) beta), for d = 2 to 6": check_exponents(results.tails),
        "The exponent is independent of T": check_exponents(paper_size),
    }


def _evaluate_clustering(results: Results) -> dict[str, Finding]:
    by_temperature, by_gamma = _compute_means(results, "clustering")
    high_temperature = by_temperature.query(f"rescaled_T >= {NEAR_CRITICAL}")
    return {
        "Fig. 3: clustering is highest at T = 0": _check_maximum_at_zero_temperature(
            by_temperature
        ),
        "Fig. 3: it falls with T below the critical temperature": _check_monotone(
            by_temperature.query("rescaled_T < 1"), "rescaled_T", -1
        ),
        "Fig. 3: it is flat near and above it, for gamma >= 2": _check_constant(
            high_temperature.query("gamma >= 2"), "rescaled_T"
        ),
        "Fig. 3: the same for gamma < 2": _check_constant(
            high_temperature.query("gamma < 2"), "rescaled_T"
        ),
        "Above it, clustering vanishes as n grows, if gamma >= 2": _check_clustering_vanishes(
            results
        ),
        "Fig. 3: clustering rises with m": _check_monotone(by_temperature, "m", 1),
        "Fig. 3: it rises with beta": _check_monotone(by_temperature, "gamma", -1),
        "Fig. 4: below the critical temperature it falls with d": _check_decreases_with_d(by_gamma),
        "Fig. 4: near and above, it is independent of d": _check_constant(
            by_gamma.query(f"rescaled_T >= {NEAR_CRITICAL}"), "d"
        ),
    }


def _evaluate_modularity(results: Results) -> dict[str, Finding]:
    by_temperature, by_gamma = _compute_means(results, "modularity")
    return {
        "Fig. 5: modularity's curves for different gamma draw together as T rises": (
            _check_curves_converge(by_temperature)
        ),
        "Fig. 5: it is flat at high T; we take rescaled T >= 2": _check_constant(
            by_temperature.query("rescaled_T >= 2"), "rescaled_T"
        ),
        "Fig. 6: it rises with gamma at low, moderate and high T": _check_monotone(
            by_gamma, "gamma", 1
        ),
        "Fig. 6: at large gamma it is higher at lower T; we take gamma >= 4": _check_monotone(
            by_gamma.query("gamma >= 4"), "rescaled_T", -1
        ),
        "Fig. 6: at low T it falls with d, unless gamma is small; we take gamma >= 2": (
            _check_decreases_with_d(by_gamma.query("gamma >= 2"))
        ),
        "Fig. 6: at high T it is independent of d": _check_constant(
            by_gamma.query("rescaled_T > 1"), "d"
        ),
        "gamma < 2 gives high clustering with low modularity, at any T": _check_heavy_tails(
            results
        ),
        "Clustering and modularity fall on with d, and are weak above d = 10": (
            _check_high_dimensions(results)
        ),
    }


def _compute_means(results: Results, name: str) -> tuple[pd.DataFrame, ...]:
    return tuple(
        graphs.groupby(_SETTING_COLUMNS)[name].mean().reset_index(name="value")
        for graphs in (results.by_temperature, results.by_gamma)
    )


def _make_curves(means: pd.DataFrame, x_column: str) -> pd.DataFrame:
    """A row for each curve with two points or more, and a column for each value of ``x_column``."""
    others = [name for name in _SETTING_COLUMNS if name != x_column]
    return means.pivot_table("value", others, x_column).dropna(thresh=2)


def _compute_ranges(means: pd.DataFrame, x_column: str) -> pd.Series:
    curves = _make_curves(means, x_column)
    return curves.max(axis=1) - curves.min(axis=1)


def _check_monotone(means: pd.DataFrame, x_column: str, sign: int) -> Finding:
    curves = _make_curves(means, x_column)
    signed_curves = sign * curves
    reversal = (signed_curves.cummax(axis=1) - signed_curves).max(axis=1)
    change = (curves.ffill(axis=1).iloc[:, -1] - curves.bfill(axis=1).iloc[:, 0]).median()
    measured = f"on {(reversal <= MAX_REVERSAL).sum()} of {len(curves)} curves"
    measured += f", by {abs(change):.3f} at the median"
    if reversal.max() > MAX_REVERSAL:
        measured += (
            f"; the largest reversal is {reversal.max():.3f}, at {_format_worst_setting(reversal)}"
        )
    return Finding(measured, reversal.max() <= MAX_REVERSAL and sign * change > MAX_REVERSAL)


def _check_constant(means: pd.DataFrame, x_column: str) -> Finding:
    spread = _compute_ranges(means, x_column)
    return Finding(
        f"on {(spread <= MAX_CONSTANT_RANGE).sum()} of {len(spread)} curves; the widest range is "
        f"{spread.max():.3f}, at {_format_worst_setting(spread)}",
        spread.max() <= MAX_CONSTANT_RANGE,
    )


def _check_maximum_at_zero_temperature(means: pd.DataFrame) -> Finding:
    peaks_at_zero = _make_curves(means, "rescaled_T").idxmax(axis=1) == 0
    return Finding(f"on {peaks_at_zero.sum()} of {len(peaks_at_zero)} curves", peaks_at_zero.all())


def _check_clustering_vanishes(results: Results) -> Finding:
    high_temperature = results.high_temperature.query(
        "cutoff == 'integral' and rescaled_T > 1 and gamma >= 2"
    )
    sizes = high_temperature.pivot_table("clustering", ["gamma", "rescaled_T"], "n")
    retained = sizes.iloc[:, -1] / sizes.iloc[:, 0]
    by_gamma = ", ".join(
        f"{fraction:.0%} at gamma {gamma:g}"
        for gamma, fraction in retained.groupby("gamma").mean().items()
    )
    return Finding(
        f"from n = {high_temperature['n'].min():,} to {high_temperature['n'].max():,} "
        f"it keeps {by_gamma}",
        (retained < 1).all(),
    )


def _check_curves_converge(means: pd.DataFrame) -> Finding:
    width = _compute_ranges(means, "gamma").unstack("rescaled_T")
    low_T_range, high_T_range = width.iloc[:, 0], width.iloc[:, -1]
    return Finding(
        f"in {(high_T_range < low_T_range).sum()} of {len(width)} panels; "
        f"their median range goes from "
        f"{low_T_range.median():.2f} to {high_T_range.median():.2f}",
        (high_T_range < low_T_range).all(),
    )


def _check_high_dimensions(results: Results) -> Finding:
    means = results.high_dimensions.groupby("d")[["clustering", "modularity"]].mean()
    values = "; ".join(f"{c:.2f} and {q:.2f} at d = {d}" for d, c, q in means.itertuples())
    return Finding(f"at m 5, gamma 2.5 and T = 0: {values}", (means.diff().max() < 0).all())


def _check_decreases_with_d(means: pd.DataFrame) -> Finding:
    measured, holds = _check_monotone(means.query(f"rescaled_T < {NEAR_CRITICAL}"), "d", -1)
    values = ", ".join(
        map("{:.2f}".format, means.query("gamma == 2.5 and rescaled_T == 0")["value"])
    )
    return Finding(f"{measured}. At gamma 2.5 and T = 0, d = 2 to 6 give {values}", holds)


def _check_heavy_tails(results: Results) -> Finding:
    """Each gamma < 2 is compared with gamma = 2.5 at the same d and temperature."""
    means = (
        results.by_gamma.groupby(_SETTING_COLUMNS)[["clustering", "modularity"]]
        .mean()
        .reset_index()
    )
    comparison = means.query("gamma < 2").merge(
        means.query("gamma == 2.5"), on=["d", "rescaled_T"], suffixes=("", "_reference")
    )
    holds = comparison.eval(
        "clustering > clustering_reference and modularity < modularity_reference"
    )
    ranges = "; ".join(
        f"at gamma {gamma:g}, clustering is at least {means['clustering'].min():.2f} and "
        f"modularity at most {means['modularity'].max():.2f}"
        for gamma, means in comparison.query("gamma >= 1.5").groupby("gamma")
    )
    return Finding(
        f"more clustered and less modular than at gamma 2.5 in {holds.sum()} of {len(comparison)} "
        f"settings with m 5; {ranges}",
        holds.all(),
    )


def _format_worst_setting(by_curve: pd.Series) -> str:
    return _format_setting(pd.Series(by_curve.idxmax(), by_curve.index.names))


def _format_setting(setting: pd.Series) -> str:
    return ", ".join(f"{name} {value:.3g}" for name, value in setting.items()).replace("_", " ")
