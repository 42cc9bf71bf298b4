"""Radii that give each node an expected degree, at zeta = 1.

`RadiusSolver` takes the steps. A twin's directions are fixed, so it estimates the degrees from
samples of pairs. The generator's are uniform, so `solve_radii` integrates over them.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.types import Floats, Ints
lazy from nx_hyperbolic._numerics.reproducible_math import log, sum_sequentially

from .node_classes import NodeClasses, split_by_side, sum_by_endpoint

# The Jacobi iteration has eigenvalues in [0, 2], since each edge depends on two radii.
_JACOBI_DAMPING = 0.7
_SLOPE_SMOOTHING = 0.5  # weight of the latest sample in the moving average of the slopes
_ISOLATED_RADIUS_OFFSET = 12.0  # in decay lengths beyond the outermost node that has edges

#: A smaller expected degree is treated as 0.
MIN_EXPECTED_DEGREE = 1e-9
# A class of nodes spans this much of the log odds of degree / max_degree, or more if a side would
# otherwise have more than _MAX_CLASS_COUNT classes.
_CLASS_WIDTH, _MAX_CLASS_COUNT = 0.1, 100
# Nearer the origin, a smaller radius would no longer raise a hub's degree.
_MIN_HUB_RADIUS = 3.0
# The solver stops at the first of these relative errors in a degree. A sequence that needs
# probabilities of 0 or 1 converges slowly, so the second is accepted after _MAX_STEP_COUNT steps.
_DEGREE_TOLERANCE, _MAX_DEGREE_ERROR = 1e-3, 0.02
_MAX_STEP_COUNT = 300
# Most sequences converge within _PLAIN_STEP_COUNT steps. The others are accelerated by momentum.
_PLAIN_STEP_COUNT, _MOMENTUM = 20, 0.9
_MIN_GAIN = 0.05
_DIFFERENCE_STEP = 0.1  # of the finite difference that gives the response, in step lengths


class PairSample(NamedTuple):
    """An importance sample of node pairs: sums of ``weight`` estimate sums of ``probability``."""

    pairs: Ints
    probability: Floats  # of an edge in the model
    weight: Floats  # probability / the pair's inclusion probability


def compute_decay_length(T: float, d: int) -> float:
    """Return the increase in a node's radius that divides a small expected degree by e."""
    return 2 * max(T, 1 / (d - 1))


class RadiusSolver:
    """Damped diagonal Newton steps toward the expected degrees ``degree``, in dimension ``d``.

    ``max_degree`` is the number of possible neighbors, of all nodes or of each. A step uses only
    + - * /, so it is as reproducible across processors as its input is.
    """

    def __init__(self, degree: Floats | Ints, max_degree: Ints | int, d: int) -> None:
        self._degree, self._d = degree, d
        # The degree responds less to the radius as it approaches max_degree.
        self._min_response = np.minimum(degree, 1.1 * max_degree - degree).clip(0.1)
        self._response = np.zeros(len(degree))  # -d(expected degree) / d(radius / decay length)

    def update_radii(self, radius: Floats, sample: PairSample, T: float, gain: float) -> Floats:
        """Return the radii after one step on a new ``sample``.

        ``gain`` is 1 at first, and then about 1 / step, which averages the sampling noise.
        """
        decay_length, n = compute_decay_length(T, self._d), len(radius)
        # Slopes from earlier samples are independent of this residual, so the step is unbiased.
        response = np.maximum(self._response, self._min_response)
        step = self.compute_step(sum_by_endpoint(sample.pairs, sample.weight, n), response, gain)
        variance = sum_by_endpoint(sample.pairs, sample.weight * (1 - sample.probability), n)
        self._response += _SLOPE_SMOOTHING * (variance * decay_length / (2 * T) - self._response)
        return self.offset_isolated_nodes(radius + decay_length * step, T)

    def compute_step(self, actual_degree: Floats, response: Floats, gain: Floats | float) -> Floats:
        """Return the change of the radii, at most 1 in the unit of length of ``response``."""
        step = _JACOBI_DAMPING * (actual_degree - self._degree) / response
        return np.clip(gain * step, -1, 1)

    def offset_isolated_nodes(self, radius: Floats, T: float) -> Floats:
        """Return the radii, with the nodes of degree 0 so far out that they get no edges."""
        return _offset_isolated_nodes(radius, self._degree > 0, T, self._d)


def solve_radii(
    degree: Floats, sides: Ints | None, T: float, d: int, R: float | None
) -> tuple[Floats, float]:
    """Return radii, and R unless it is given, for the feasible expected degrees ``degree``.

    The radii are solved for classes of similar degrees and interpolated between them, so the
    number of integrals does not grow with the number of nodes.
    """
    has_edges = degree >= MIN_EXPECTED_DEGREE
    sides = None if sides is None else sides[has_edges]
    side_degrees = split_by_side(degree[has_edges], sides)
    max_degrees = [len(values) - (sides is None) for values in reversed(side_degrees)]
    radius = np.zeros(len(degree))
    if min(max_degrees) < 1:  # There are no edges.
        return radius + _ISOLATED_RADIUS_OFFSET * compute_decay_length(T, d), R or 0.0

    groups = list(map(_group_degrees, side_degrees, max_degrees, strict=True))
    class_counts = [len(group.sizes) for group in groups]
    class_radius, R = _solve_class_radii(
        NodeClasses([group.sizes for group in groups], T, d),
        np.concatenate([group.mean_degree for group in groups]),
        np.repeat(max_degrees, class_counts),
        R,
    )
    indices = np.flatnonzero(has_edges)
    for side, values in enumerate(np.split(class_radius, class_counts[:-1])):
        members = indices if sides is None else indices[sides == side]
        radius[members] = _interpolate_linearly(
            groups[side].log_odds, groups[side].class_log_odds, values
        )
    return _offset_isolated_nodes(radius, has_edges, T, d), R


class _DegreeGroups(NamedTuple):
    """The classes of one side, by ascending degree."""

    sizes: Floats
    mean_degree: Floats
    class_log_odds: Floats
    log_odds: Floats  # of each node


def _group_degrees(degree: Floats, max_degree: int) -> _DegreeGroups:
    def compute_log_odds(values: Floats) -> Floats:
        return log(values / (1.001 * max_degree - values))

    log_odds = compute_log_odds(degree)
    low, high = float(log_odds.min()), float(log_odds.max())
    width = max(_CLASS_WIDTH, (high - low) / _MAX_CLASS_COUNT)
    # The two extreme degrees are classes of their own, so no radius is extrapolated.
    index = np.ceil((log_odds - low) / width).astype(np.int64) + (log_odds == high)
    sizes = np.bincount(index).astype(float)
    mean_degree = np.bincount(index, degree)[sizes > 0] / sizes[sizes > 0]
    return _DegreeGroups(sizes[sizes > 0], mean_degree, compute_log_odds(mean_degree), log_odds)


def _interpolate_linearly(x: Floats, knots: Floats, values: Floats) -> Floats:
    """`np.interp`, whose compiled code may use fused multiply-adds on some processors."""
    slopes = np.append(np.diff(values) / np.maximum(np.diff(knots), 1e-9), 0.0)
    index = np.maximum(knots.searchsorted(x, "right") - 1, 0)
    return np.maximum(values[index] + slopes[index] * np.maximum(x - knots[index], 0.0), 0.0)


def _solve_class_radii(
    classes: NodeClasses, degree: Floats, max_degree: Ints, given_R: float | None
) -> tuple[Floats, float]:
    """Return the radius of each class, and R."""
    T, d = classes.T, classes.d
    solver, decay_length = RadiusSolver(degree, max_degree, d), compute_decay_length(T, d)
    # In high dimensions, degrees vary on the scale of the angles' standard deviation.
    step_length = max(decay_length, 0.5 / math.sqrt(d - 1))
    # The initial edge probabilities are about those of the Chung-Lu model.
    radius = decay_length * log(max_degree / degree)
    pair_count = sum_sequentially(classes.pair_counts)
    R = decay_length * log(2 * pair_count / sum_sequentially(classes.sizes * degree)) - log(2.0)
    gain, previous_step, velocity = np.ones(len(degree)), 0 * degree, 0 * degree
    best_error, best_solution = math.inf, (radius, R)
    for step_index in range(_MAX_STEP_COUNT):
        # A common offset of the radii changes few probabilities if R changes by twice as much.
        # Unless R is given, it is the smallest offset that leaves all nodes within R.
        if given_R is None:
            offset = max(_MIN_HUB_RADIUS - float(radius.min()), float(radius.max()) - R)
            R += 2 * offset
        else:
            offset, R = (given_R - R) / 2, given_R
        radius = np.clip(radius + offset, 0.0, checks.MAX_RADIUS)
        actual_degree = classes.compute_degrees(radius, R)
        error = float(np.abs(actual_degree / degree - 1).max())
        if error < best_error:
            best_error, best_solution = error, (radius, R)
        if error < _DEGREE_TOLERANCE:
            break
        lower_degree = classes.compute_degrees(radius, R - _DIFFERENCE_STEP * step_length)
        response = np.maximum((actual_degree - lower_degree) / _DIFFERENCE_STEP, 1e-3 * degree)
        step = solver.compute_step(actual_degree, response, gain)
        # At T = 0 a degree has kinks, around which steps of a constant gain would oscillate.
        gain = np.clip(gain * np.where(step * previous_step < 0, 0.7, 1.2), _MIN_GAIN, 1.0)
        momentum = _MOMENTUM if step_index >= _PLAIN_STEP_COUNT else 0.0
        velocity, previous_step = momentum * velocity + step, step
        radius = radius + step_length * velocity
    if best_error > _MAX_DEGREE_ERROR:
        raise _make_convergence_error(best_error, radius, T, given_R)
    return best_solution


def _make_convergence_error(
    error: float, radius: Floats, T: float, given_R: float | None
) -> checks.ParameterError:
    if radius.max() >= checks.MAX_RADIUS:
        cause = f"they need zeta * radius > {checks.MAX_RADIUS:g}, the limit of float64; lower T"
        cause += "" if given_R is None else " or R"
    elif given_R is not None:
        cause = f"zeta * R = {given_R:g} is too small for them; raise R, or pass R=None"
    else:
        cause = "they need edge probabilities too close to 0 and 1; lower the largest ones"
    return checks.InfeasibleParameterError(
        f"no radii give expected_degrees at T={T:g} (one is missed by {error:.0%}): {cause}"
    )


def _offset_isolated_nodes(radius: Floats, has_edges: Any, T: float, d: int) -> Floats:
    offset = _ISOLATED_RADIUS_OFFSET * compute_decay_length(T, d)
    radius = np.where(has_edges, radius, radius[has_edges].max() + offset)
    return np.minimum(radius, checks.MAX_RADIUS)
