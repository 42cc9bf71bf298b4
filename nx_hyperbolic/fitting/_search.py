"""Solve for the point of a `SearchSpace` at which simulated statistics have their targets.

The method is stochastic approximation with iterate averaging (Polyak-Ruppert). Each statistic
depends mainly on one variable. An iteration simulates one batch of graphs with new seeds, and
takes a secant step in every variable at once. The result is the mean of the later iterates, so
most graphs contribute to its precision, and it is not fitted to particular seeds.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ._space import CRITICAL_RESCALED_T, SearchPoint, SearchSpace

#: The largest accepted difference between the mean clustering or mixing and its target.
TOLERANCE = 0.015
#: The value of (d - 1) beta for the lightest tail that is tried, gamma = 21.
MIN_SCALED_BETA = 0.05

# Once the residuals are small, averaging stops after this many nodes or this many iterations.
# It stops earlier if the standard error is small, and continues for twice as long if it is large.
_NODE_BUDGET, _MAX_AVERAGING_ITERATIONS = 90_000, 30
_MIN_STATIC_BUDGET, _MAX_ITERATIONS = 5, 90
# A variance is estimated from at least this many iterations.
_MIN_VARIANCE_SAMPLE_SIZE = 5


class Equation(NamedTuple):
    """A statistic's target, and the field of `SearchPoint` that is solved for it."""

    statistic: str
    target: float
    variable: str
    bounds: tuple[float, float]
    #: The initial estimate of d statistic / d variable. Its sign must be correct.
    slope: float
    max_step: float
    #: The typical standard deviation of the statistic in one graph, times sqrt(n).
    noise: Any
    tolerance: float = TOLERANCE


class Solution(NamedTuple):
    """The point nearest to the targets, and ``achieved - target`` for each statistic."""

    point: SearchPoint
    residuals: dict[str, Any]
    unmet_statistics: set[str]


class _Summary(NamedTuple):
    value: Any
    residual: Any
    is_met: bool
    is_finished: bool
    #: Whether ``value`` is a scalar that differs widely from some of the averaged iterates.
    has_drifted: bool


class _Iteration:
    """The iterates of one equation. The variable is a scalar, or has one element per community."""

    def __init__(self, equation: Equation, start: Any, slope: Any, node_count: int) -> None:
        self.equation, self.slope = equation, slope
        self._noise = equation.noise / math.sqrt(node_count)
        self._values: list[Any] = [np.clip(start, *equation.bounds)]
        self._residuals: list[Any] = []

    @property
    def value(self) -> Any:
        """The next value to simulate."""
        return self._values[-1]

    def take_step(self, statistic: Any) -> None:
        """Record the statistic at `value`, and take one step."""
        equation = self.equation
        residual = np.nan_to_num(statistic - equation.target)
        if self._residuals:
            last_residual, last_step = self._residuals[-1], self.value - self._values[-2]
            is_informative = (abs(last_residual) > 2 * self._noise) & (last_step != 0)
            secant = (residual - last_residual) / np.where(is_informative, last_step, 1.0)
            factor = np.where(is_informative, np.clip(secant / self.slope, 0.5, 2.0), 1.0)
            self.slope = equation.slope * np.clip(factor * self.slope / equation.slope, 0.02, 4.0)
        step = np.clip(-residual / self.slope, -equation.max_step, equation.max_step)
        self._residuals.append(residual)
        self._values.append(np.clip(self.value + step, *equation.bounds))

    def summarize_steps(self, budget_fraction: float) -> _Summary:
        """Average over the last two thirds of the iterations, and test the stopping criteria."""
        first, tolerance = (len(self._residuals) + 1) // 3, self.equation.tolerance
        values, residuals = np.array(self._values[first:]), np.array(self._residuals[first:])
        count = len(residuals)
        # If most iterations simulated the bound that the last step ends at, only those count.
        is_clipped = (values[:-1] == values[-1]) & np.isin(values[-1], self.equation.bounds)
        is_at_bound = 2 * is_clipped.sum(axis=0) > count
        residual = np.mean(residuals, axis=0, where=is_clipped | ~is_at_bound)
        is_small = abs(residual) <= np.maximum(tolerance / 2, 2 * self._noise / math.sqrt(count))
        is_precise = budget_fraction >= 1
        if count >= _MIN_VARIANCE_SAMPLE_SIZE and budget_fraction < 2:
            # The variation that the steps cause is not noise.
            variance = (residuals - self.slope * values[:-1]).var(axis=0, ddof=1) / count
            squared_error = variance + np.where(is_at_bound, 0.0, residual * residual)
            max_error = tolerance * (0.5 if budget_fraction >= 1 else 0.25)
            is_precise = bool(np.all(squared_error <= max_error * max_error))
        return _Summary(
            value=np.where(is_at_bound, values[-1], values[1:].mean(axis=0))[()],
            residual=residual,
            is_met=bool(np.all(is_small | (abs(residual) <= tolerance))),
            is_finished=is_precise and bool(np.all(is_small | is_at_bound)),
            has_drifted=values.ndim == 1
            and bool(np.ptp(values) > (0.0 if is_at_bound else self.equation.max_step)),
        )


def solve_equations(
    levels: Sequence[SearchSpace], equations: Sequence[Equation], point: SearchPoint
) -> Solution:
    """Solve ``equations`` from ``point``, in each of ``levels`` in turn.

    If there are several equations, the first is that of the clustering.
    """
    names = [equation.statistic for equation in equations]
    slopes = [equation.slope for equation in equations]
    for space in levels:
        node_count = space.n * space.batch_size
        budget = min(_NODE_BUDGET / node_count, _MAX_AVERAGING_ITERATIONS)
        if not space.is_growing:
            # The radii of the largest hubs are random, so the noise decreases slowly with n.
            budget = max(budget, _MIN_STATIC_BUDGET)
        iterations = [
            _Iteration(equation, getattr(point, equation.variable), slope, node_count)
            for equation, slope in zip(equations, slopes, strict=True)
        ]
        for index in range(_MAX_ITERATIONS):
            point = _replace_variables(point, equations, [each.value for each in iterations])
            statistics = space.measure_statistics(point, names, "search", index)
            for iteration in iterations:
                iteration.take_step(statistics[iteration.equation.statistic])
            summaries = [
                iteration.summarize_steps((index + 1) / budget) for iteration in iterations
            ]
            if all(summary.is_finished for summary in summaries):
                break
        point = _replace_variables(point, equations, [summary.value for summary in summaries])
        slopes = [iteration.slope for iteration in iterations]
    # Above the critical temperature, clustering barely constrains T, so T can drift. The other
    # variables were then averaged at other temperatures, and are solved again at the final one.
    is_supercritical = point.rescaled_T > CRITICAL_RESCALED_T
    if len(equations) > 1 and is_supercritical and summaries[0].has_drifted:
        constrained = equations[0]._replace(bounds=(summaries[0].value, summaries[0].value))
        return solve_equations(levels[-1:], [constrained, *equations[1:]], point)
    by_name = dict(zip(names, summaries, strict=True))
    return Solution(
        point,
        {name: summary.residual for name, summary in by_name.items()},
        {name for name, summary in by_name.items() if not summary.is_met},
    )


def _replace_variables(
    point: SearchPoint, equations: Sequence[Equation], values: Sequence[Any]
) -> SearchPoint:
    changes: dict[str, Any] = {
        equation.variable: value if np.ndim(value) else float(value)
        for equation, value in zip(equations, values, strict=True)
    }
    return point._replace(**changes)


def make_tail_equation(space: SearchSpace, log_spread: float) -> Equation:
    """The equation that solves ``scaled_beta`` for the logarithm of the tail spread."""
    bounds = MIN_SCALED_BETA, space.max_scaled_beta
    return Equation(
        "log_tail_spread",
        log_spread,
        "scaled_beta",
        bounds,
        slope=3.0,
        max_step=0.4,
        noise=1.5,
        tolerance=0.03,
    )


def match_clustering(
    levels: Sequence[SearchSpace],
    clustering: float,
    other_equations: Sequence[Equation],
    start: SearchPoint,
) -> Solution:
    """Solve for ``clustering`` together with ``other_equations``.

    If no T gives it, the result is the nearest solution.
    """
    space = levels[-1]
    bounds = space.rescaled_T_bounds
    low = bounds[0]
    slope = -min(0.7, 0.15 + 3 * clustering)
    by_T = Equation("clustering", clustering, "rescaled_T", bounds, slope, max_step=0.4, noise=0.4)
    start = start._replace(rescaled_T=max(1 - clustering / 0.75, 0.05))
    best = solve_equations(levels, [by_T, *other_equations], start)

    point, alternatives = best.point, []
    if point.rescaled_T > CRITICAL_RESCALED_T / 2:
        # With large hubs, clustering has a minimum near the critical temperature. Above that
        # temperature it changes little, while the minimum of the mixing increases.
        limits = [limit for limit in (2.0, CRITICAL_RESCALED_T) if limit < point.rescaled_T]
        alternatives = [(by_T._replace(bounds=(low, limit)), point) for limit in limits]
    elif space.is_growing and space.min_m is None:
        alternatives = [(by_T._replace(bounds=(0.0, 0.0)), point)]
    elif space.is_growing:
        # E-PSO's clustering decreases as edges move from m to L, which fills the discontinuity.
        by_L = by_T._replace(variable="L_fraction", bounds=(0.0, 1.0), slope=-0.3)
        alternatives = [(by_L, point._replace(rescaled_T=value)) for value in (0.0, low)]
    for equation, point in alternatives:
        if _compute_error(best) <= TOLERANCE * 2 / 3:
            break
        solution = solve_equations(levels, [equation, *other_equations], point)
        best = min(best, solution, key=_compute_error)
    return best


def _compute_error(solution: Solution) -> float:
    """The error in clustering, plus `TOLERANCE` if the target mixing is not met."""
    misses_mixing = not solution.unmet_statistics.isdisjoint(("mixing", "community_mixing"))
    return float(abs(solution.residuals["clustering"])) + TOLERANCE * misses_mixing
