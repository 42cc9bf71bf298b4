"""Find the R at which a static model has a target number of edges, at zeta = 1."""

import functools
import math
from collections.abc import Callable

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_pairs
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.roots import find_root
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes
lazy from nx_hyperbolic._numerics import reproducible_math
lazy from nx_hyperbolic._numerics.reproducible_math import log, logistic, sum_sequentially
lazy from nx_hyperbolic._sampler.edges import EdgeLimitError

from .expected_degrees import compute_decay_length
from .node_classes import group_nodes, split_by_side

# A pilot graph on user-supplied coordinates has at least _MIN_PILOT_EDGES edges, so that its noise
# is about 0.2%. It is subsampled to about _MAX_PILOT_SAMPLE edges or fewer.
_MIN_PILOT_EDGES = 200_000
_MAX_PILOT_SAMPLE = 2_000_000
# A calibration stops when the expected edge count is within this fraction of the target.
_EDGE_COUNT_TOLERANCE = 1e-4
# Below this fraction of the largest radius, T is smaller than the rounding error of distances.
_NEGLIGIBLE_T = 1e-14
# The error after a secant step is the product of the last two residuals and a curvature, which is
# about 0.1. So a step is final if that product and the last residual are below these limits.
_MAX_RESIDUAL_PRODUCT, _MAX_FINAL_RESIDUAL = 2e-3, 0.02
_MAX_SECANT_STEPS = 5


def compute_log_ratio(edge_count: float, target: float) -> float:
    """Return ln(edge_count / target), which is nearly linear in R, or 0 within the tolerance."""

    return (
        0.0
        if abs(edge_count - target) < _EDGE_COUNT_TOLERANCE * target
        else log(edge_count / target + 1e-300)
    )


def solve_for_cutoff(
    function: Callable[[float], float], start: float, lower_bound: float, upper_bound: float
) -> float:
    """Return the root of the increasing ``function`` of R, or the bound beyond which it lies."""
    return find_root(function, start, lower_bound, upper_bound, step=2.0, xtol=0.0)


def solve_by_secant(
    function: Callable[[float], float], start: float, slope: float, limits: tuple[float, float]
) -> float:
    """`solve_for_cutoff` in fewer evaluations, for a nearly linear function of about ``slope``."""
    R = min(max(start, limits[0]), limits[1])
    residual = function(R)
    for _ in range(_MAX_SECANT_STEPS):
        if not residual:
            return R
        step, previous_residual = -residual / slope, residual
        if not limits[0] < R + step < limits[1]:
            break
        R += step
        residual = function(R)
        if (slope := (residual - previous_residual) / step) <= 0:
            break
        if (
            abs(residual) < _MAX_FINAL_RESIDUAL
            and abs(residual * previous_residual) < _MAX_RESIDUAL_PRODUCT
        ):
            return min(max(R - residual / slope, limits[0]), limits[1])
    return solve_for_cutoff(function, R, *limits)


def calibrate_on_uniform_directions(
    side_radii: list[Floats], T: float, d: int, target: float
) -> float:
    """Return the R that gives ``target`` edges on each side's sorted radii."""
    classes, radius = group_nodes(side_radii, T, d)
    margin = _compute_cutoff_margin(T, target)
    outer_radius = float(radius.max())
    limits = -margin, 2 * outer_radius + margin + 1
    R = solve_for_cutoff(
        lambda R: compute_log_ratio(classes.compute_edge_count(radius, R), target),
        outer_radius,
        *limits,
    )
    return outer_radius if R in limits else R


def calibrate_on_given_directions(
    nodes: RadiusSortedNodes, T: float, target: float, context: ExecutionContext
) -> float:
    """Return the R that gives ``target`` edges on user-supplied, possibly clustered coordinates.

    A pilot graph, drawn at a somewhat larger R, is an importance sample of the node pairs.
    Weighted by the inverse of their probabilities, its edges estimate the edge count at any R
    without bias.
    """

    if T < _NEGLIGIBLE_T * max(nodes.radius[-1], checks.MIN_LENGTH):
        T = 0.0
    distances, weights = _sample_pilot_distances(nodes, T, target, context)
    if T == 0:
        return _find_threshold_cutoff(
            np.sort(distances), float(weights[0]), target, len(nodes.radius)
        )

    @functools.cache
    def estimate_edge_count(R: float) -> float:
        def sum_chunk(rows: slice) -> float:
            return sum_sequentially(weights[rows] * logistic((R - distances[rows]) / (2 * T)))

        return math.fsum(context.map_chunks(sum_chunk, len(distances)))

    margin = _compute_cutoff_margin(T, target)
    limits = float(distances.min()) - margin, float(distances.max()) + margin
    R = solve_for_cutoff(
        lambda R: compute_log_ratio(estimate_edge_count(R), target),
        sum_sequentially(distances) / len(distances),
        *limits,
    )
    _check_edge_count(estimate_edge_count(R), target, len(nodes.radius))
    return R


def _compute_cutoff_margin(T: float, target: float) -> float:
    """Return how far R can lie outside the range of distances and still give ``target`` edges."""

    return 2 * T * (abs(log(target)) + 50)


def _sample_pilot_distances(
    nodes: RadiusSortedNodes, T: float, target: float, context: ExecutionContext
) -> tuple[Floats, Floats]:
    """Return the distances of a sample of pairs, and the number of pairs that each represents."""

    n, d = nodes.directions.shape
    points = Points(nodes.radius, nodes.directions, 1.0)
    pilot_target = max(1.4 * target, _MIN_PILOT_EDGES)
    if count_pairs(n, nodes.sides) <= 2 * _MIN_PILOT_EDGES:
        if nodes.sides is None:
            first, second = np.triu_indices(n, 1)
        else:
            members = (np.flatnonzero(nodes.sides == side) for side in (0, 1))
            first, second = (grid.ravel() for grid in np.meshgrid(*members))
        distances = points.compute_pair_distances(first, second, functions=reproducible_math)
        return distances, np.ones_like(distances)

    stride = math.ceil(pilot_target / _MAX_PILOT_SAMPLE)

    R = calibrate_on_uniform_directions(
        split_by_side(nodes.radius, nodes.sides), T, d, pilot_target
    )
    decay_length = compute_decay_length(T, d)
    low, high, step = -math.inf, math.inf, decay_length
    for attempt in range(200):
        try:
            blocks = nodes.sample_edge_blocks(
                R, T, pilot_target, context.spawn_context("pilot", attempt), 3 * pilot_target
            )
            samples = (edges[stride // 2 :: stride] for edges in blocks)
            distance_blocks = [
                points.compute_pair_distances(pairs[:, 0], pairs[:, 1], reproducible_math)
                for pairs in samples
            ]
        except EdgeLimitError:
            high, delta = R, -step
        else:
            distances = np.concatenate(distance_blocks)
            count = stride * len(distances)
            # Tied distances can make the count jump past the limit; then no R does better.
            if count >= 0.8 * pilot_target or (high - R < 1e-9 and count > 0):
                odds_against = (
                    reproducible_math.exp((distances - R) / (2 * T)) if T else 0 * distances
                )
                return distances, stride * (1 + odds_against)
            low = R
            delta = min(
                step, decay_length * reproducible_math.log(1.2 * pilot_target / (count + 1))
            )
            if high - low < 1e-9:
                break
        R = R + delta if math.isinf(high - low) else low + (high - low) * (high - low > 1e-9) / 2
        step *= 2
    raise _make_unreachable_error(target, n, 0)


def _find_threshold_cutoff(distances: Floats, weight: float, target: float, n: int) -> float:
    """Return, for T = 0, an R between two sorted distances that has ``target`` pairs below it."""
    bounds = np.concatenate(([0.0], distances, [distances[-1] * (1 + 1e-9)]))
    (split_indices,) = np.nonzero(np.diff(bounds) > 1e-10 * bounds[1:])
    count = (
        split_indices[np.argmin(np.abs(weight * split_indices - target))]
        if len(split_indices)
        else 0
    )
    _check_edge_count(weight * count, target, n)
    # If all nodes coincide, even R = 0 would connect half of the pairs at a tiny T.
    return float(bounds[count] + bounds[count + 1]) / 2 if len(split_indices) else -1.0


def _check_edge_count(edge_count: float, target: float, n: int) -> None:
    """Raise if ``target`` lies inside a tie of distances that T is too low to split."""
    if abs(edge_count - target) > max(1.0, 0.03 * target):
        raise _make_unreachable_error(target, n, edge_count)


def _make_unreachable_error(
    target: float, n: int, nearest_edge_count: float
) -> checks.ParameterError:
    return checks.InfeasibleParameterError(
        f"no R gives mean_degree={2 * target / n:g} on these coordinates, because many pairs "
        f"lie at one distance; the nearest is {2 * nearest_edge_count / n:.3g}. Raise T, or pass R"
    )
