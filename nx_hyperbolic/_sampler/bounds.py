"""Key thresholds, and upper bounds on rates that hold for every query of a group.

A round with key threshold h finds the pairs with 2T ln(E / p) < h, where E is the pair's unit
exponential variate. So a pair arrives if E is below its *rate*, p exp(h / 2T). At distance x, the
rate is at most exp((cutoff + h - x) / 2T), and at most exp(h / 2T) because p <= 1.

An independent edge exists if E < -ln(1 - p), and the first bound covers that rate with h = 0. The
second is then 1, and covers only the equivalent test U < p, which is the one that near pairs use.

The separation (see `_numerics.metric`) is split into factors of the query and factors of the older
node. It increases with each factor of the query, so the minimum factors of a group bound the
separations of all its queries from below. Bounds only decide which pairs are examined. Each of
those is decided as its exact separation would decide it.
"""

import math
from typing import NamedTuple

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._numerics.metric import compute_double_sinh, compute_radial_term
from nx_hyperbolic._simd.math import LN2, exp, exp2_clipped_upper_bound, expm1, log, log1p
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import (
    broadcast,
    exp2_upper_bound,
    get_first_lane,
    log2_lower_bound,
    make_prefix_mask,
    maximum,
    minimum,
    reduce_max,
    reduce_min,
    where,
)
from nx_hyperbolic._simd.types import SIMD_WIDTH, Float64x8

from .state import (
    QUERY_CUTOFF,
    QUERY_DIRECTION,
    QUERY_DRIFT_FACTOR,
    QUERY_INVERSE_SCALE,
    QUERY_KEY_THRESHOLD,
    QUERY_LINEAR_THRESHOLD,
    QUERY_SINH_FACTOR,
    EdgeModel,
    Scratch,
)
from .tree import POINT_DIRECTION, POINT_EXPM1_RADIUS, POINT_NODE, compute_min_max

# This is added to every logarithmic bound. It is far larger than the rounding errors it covers.
LOG2_BOUND_MARGIN = 1e-6
# If rates can exceed 2 to this power, as they do near T = 0, keys are stored as logarithms.
# Otherwise E would have to be below 1e-150 for the clipping in `exp` to accept a wrong pair.
_MAX_LINEAR_LOG2_RATE = 500.0


class QueryFactors(NamedTuple):
    """The factors of the separation that depend only on the query.

    Let r be the query's radius, and b = drift * r the amount by which all radii have grown.
    """

    expm1_radius: float
    exp_neg_radius: float
    sinh_factor: float  # exp(b) sinh(r + b) / 2
    drift_factor: float  # sinh(b) sinh(r + b)


class GroupBounds(NamedTuple):
    """Bounds that hold for every query of a group.

    A *scaled separation* is a separation times the QUERY_INVERSE_SCALE of its query.
    """

    # These factors give a lower bound on the scaled separation.
    factors: QueryFactors
    exponent: float  # rate <= scaled_separation ** -exponent
    log2_max_rate: float  # rate <= 2**log2_max_rate
    # rate <= (2**log2_weight_offset * exp(older node's radius) * chord**2) ** (-1 / 2T)
    log2_weight_offset: float
    has_log_keys: bool  # Whether keys are 2T ln(E / p) instead of E / p.


@jit_inline
def compute_radial_separation(
    factors: QueryFactors, expm1_radius: Float64x8, exp_neg_radius: Float64x8
) -> Float64x8:
    """4 sinh^2 of half the difference between the radii of a query and of older nodes."""
    return compute_radial_term(
        maximum(factors.expm1_radius - expm1_radius, 0.0), exp_neg_radius, factors.exp_neg_radius
    )


@jit_inline
def compute_sinh_product(
    factors: QueryFactors, expm1_radius: Float64x8, exp_neg_radius: Float64x8
) -> Float64x8:
    """The product of the sinh of both radii after the drift. It multiplies the squared chord."""
    return (
        compute_double_sinh(expm1_radius, exp_neg_radius) * factors.sinh_factor
        + exp_neg_radius * factors.drift_factor
    )


@jit_inline
def compute_query_separation(
    factors: QueryFactors,
    expm1_radius: Float64x8,
    exp_neg_radius: Float64x8,
    squared_chord: Float64x8,
) -> Float64x8:
    """The separations between a query and older nodes, after the drift."""
    return (
        compute_radial_separation(factors, expm1_radius, exp_neg_radius)
        + compute_sinh_product(factors, expm1_radius, exp_neg_radius) * squared_chord
    )


@jit_inline
def _choose_key_threshold(cutoff: Float64x8, level: float, T: float, d: int) -> Float64x8:
    """A key threshold at which about exp(``level``) times a node's out-degree arrives.

    Any threshold gives the correct distribution. This one changes with ``level`` on the scale that
    suits each regime: by 2T where the weights are saturated, by the volume of a ball where they are
    not, and by ratios where that ball is too small for curvature to matter.
    """
    distance = cutoff + level * 2.0 * max(T, 1.0 / (d - 1))
    distance = where(
        distance < 2.0, 2.0 * exp2_clipped_upper_bound((distance - 2.0) * (0.5 / LN2)), distance
    )
    return maximum(distance - cutoff, 0.0) + 2.0 * T * min(level, 0.0)


@jit_helper
def compute_group_bounds(
    model: EdgeModel, scratch: Scratch, query_count: int, level: float
) -> GroupBounds:
    """Store each query's factors and key threshold, and bound the rates of the whole group.

    At T = 0, QUERY_KEY_THRESHOLD is the separation below which a pair arrives, and the query's
    *scale* is at least that. So a pair whose scaled separation is 1 or more cannot
    arrive.

    At T > 0, QUERY_KEY_THRESHOLD is h, and QUERY_LINEAR_THRESHOLD is exp(h / 2T), which is used
    only where it cannot overflow. Distance is convex in ln(separation), so any tangent bounds it
    from below. The scale is the separation at which the tangent reaches cutoff + h.
    The rate is therefore at most a power of the scaled separation.

    QUERY_INVERSE_SCALE is at most 1 / scale.
    """
    queries, T = scratch.queries, model.T
    d = queries.shape[0] - QUERY_DIRECTION
    has_fixed_degree = len(model.offsets) > 0
    slope, intercept = 1.0, 0.0
    if T > 0:
        cutoff = queries[QUERY_CUTOFF, 0]
        tangent_distance = (
            cutoff
            + get_first_lane(_choose_key_threshold(broadcast(cutoff), level, T, d))
            * has_fixed_degree
        )
        tangent_distance = max(tangent_distance, 2.0 * T, 1e-6)
        # At larger distances the asymptote, distance = ln(separation), is as tight as a tangent.
        if tangent_distance < 20.0:
            expm1_distance = expm1(broadcast(tangent_distance))
            slope = get_first_lane(expm1_distance / (expm1_distance + 2.0))
            intercept = tangent_distance - slope * get_first_lane(
                log(expm1_distance * (expm1_distance / (1.0 + expm1_distance)))
            )

    radial_factor = sinh_factor = drift_factor = min_weight_offset = broadcast(math.inf)
    max_threshold = key_threshold = log2_scale = broadcast(-math.inf)
    for k in int_range(0, query_count, SIMD_WIDTH):
        # Unused lanes repeat the first query, so they do not change a minimum or maximum.
        is_valid = make_prefix_mask(query_count - k)
        expm1_radius = where(
            is_valid, load(queries, POINT_EXPM1_RADIUS, k), queries[POINT_EXPM1_RADIUS, 0]
        )
        # The radius is needed only at T > 0 or with a drift.
        radius = log1p(expm1_radius) if T > 0 or model.drift else broadcast(0.0)
        cutoffs = where(is_valid, load(queries, QUERY_CUTOFF, k), queries[QUERY_CUTOFF, 0])

        # sinh(a + b) = sinh(a) exp(b) + exp(-a) sinh(b), where b is the outward drift.
        expm1_drift = expm1(radius * model.drift) if model.drift else broadcast(0.0)
        exp_neg_radius = 1.0 / (1.0 + expm1_radius)
        # With these factors, `compute_sinh_product` gives 2 sinh(radius + b).
        unit_factors = QueryFactors(
            0.0, 0.0, 1.0 + expm1_drift, expm1_drift + expm1_drift / (1.0 + expm1_drift)
        )
        half_sinh = 0.25 * compute_sinh_product(unit_factors, expm1_radius, exp_neg_radius)
        store(queries, QUERY_SINH_FACTOR, k, unit_factors.sinh_factor * half_sinh)
        store(queries, QUERY_DRIFT_FACTOR, k, unit_factors.drift_factor * half_sinh)

        if T > 0:
            key_threshold = (
                _choose_key_threshold(cutoffs, level, T, d) if has_fixed_degree else broadcast(0.0)
            )
            log2_scale = (cutoffs + key_threshold - intercept) * (1.0 / (slope * LN2))
            log2_scale = log2_scale + LOG2_BOUND_MARGIN
            # At all radii, distance >= the sum of both radii + ln(chord**2 / 4).
            weight_offset = radius * (1.0 + 2.0 * model.drift) - cutoffs - key_threshold
            min_weight_offset = minimum(min_weight_offset, weight_offset)
            max_threshold = maximum(max_threshold, key_threshold)
            store(
                queries,
                QUERY_LINEAR_THRESHOLD,
                k,
                exp(key_threshold * (0.5 / T)) if has_fixed_degree else broadcast(1.0),
            )
        elif has_fixed_degree:
            log2_scale = (cutoffs + level * (2.0 / (d - 1))) * (1.0 / LN2)
            # No separation reaches exp(2 (radius + b)), and a larger scale would cost precision.
            max_log2_scale = (
                2.0 * log2_lower_bound((1.0 + expm1_radius) * (1.0 + expm1_drift)) + 1.0
            )
            log2_scale = minimum(maximum(log2_scale, -1000.0), max_log2_scale)
            key_threshold = exp2_upper_bound(log2_scale)
            log2_scale = log2_scale + LOG2_BOUND_MARGIN
        elif k == 0:  # All queries have the same cutoff, so later iterations reuse these values.
            expm1_distance = expm1(maximum(cutoffs, 0.0))
            key_threshold = expm1_distance * (expm1_distance / (1.0 + expm1_distance))
            log2_scale = log2_lower_bound(key_threshold) + LOG2_BOUND_MARGIN
        store(queries, QUERY_KEY_THRESHOLD, k, key_threshold)

        # No separation comes near 2**1000, so the upper clip is harmless. The lower clip, and the
        # clips at 1e150 below, only loosen a bound.
        log2_scale = minimum(maximum(log2_scale, -400.0), 1000.0)
        # At T = 0 the threshold is itself a value of `exp2_upper_bound`.
        inverse_scale = exp(log2_scale * -LN2) if T > 0 else 1.0 / exp2_upper_bound(log2_scale)
        store(queries, QUERY_INVERSE_SCALE, k, inverse_scale)
        radial_factor = minimum(radial_factor, exp_neg_radius * inverse_scale)
        sinh_factor = minimum(sinh_factor, unit_factors.sinh_factor * half_sinh * inverse_scale)
        drift_factor = minimum(drift_factor, unit_factors.drift_factor * half_sinh * inverse_scale)

    _compute_query_box(queries, query_count, scratch.box)
    factors = QueryFactors(
        scratch.box[0, POINT_EXPM1_RADIUS],
        reduce_min(radial_factor),
        min(reduce_min(sinh_factor), 1e150),
        min(reduce_min(drift_factor), 1e150),
    )
    log2_max_rate = reduce_max(max_threshold) * (0.5 / (T * LN2)) + LOG2_BOUND_MARGIN
    return GroupBounds(
        factors,
        slope * 0.5 / T,
        log2_max_rate,
        reduce_min(min_weight_offset) / LN2 - 2.0 - LOG2_BOUND_MARGIN,
        log2_max_rate > _MAX_LINEAR_LOG2_RATE,
    )


@jit_inline
def _compute_query_box(queries: Floats, query_count: int, box: Floats) -> None:
    """Store the queries' minimum in ``box[0]`` and maximum in ``box[1]``, for each point row."""
    for row in int_range(POINT_EXPM1_RADIUS, box.shape[1]):
        query_row = row if row <= POINT_NODE else row - POINT_DIRECTION + QUERY_DIRECTION
        box[0, row], box[1, row] = compute_min_max(queries, query_row, 0, query_count)


@jit_inline
def bound_squared_chord(box: Floats, low: Floats, high: Floats, column: int) -> Float64x8:
    """The squared distances between the queries' ``box`` and the boxes from ``column`` on."""
    total = _bound_squared_delta(box, low, high, POINT_DIRECTION, column)
    total = total + _bound_squared_delta(box, low, high, POINT_DIRECTION + 1, column)
    for row in int_range(POINT_DIRECTION + 2, box.shape[1]):
        total = total + _bound_squared_delta(box, low, high, row, column)
    return total


@jit_inline
def _bound_squared_delta(
    box: Floats, low: Floats, high: Floats, row: int, column: int
) -> Float64x8:
    delta = maximum(load(low, row, column) - box[1, row], box[0, row] - load(high, row, column))
    delta = maximum(delta, 0.0)
    return delta * delta


@jit_inline
def bound_log2_rate(group_bounds: GroupBounds, scaled_separation: Float64x8) -> Float64x8:
    """An upper bound on log2 of one node's rate, given a lower bound on its scaled separation."""
    return minimum(
        log2_lower_bound(scaled_separation) * -group_bounds.exponent, group_bounds.log2_max_rate
    )


@jit_inline
def bound_rate_by_weight(
    group_bounds: GroupBounds, T: float, expm1_radius: Float64x8, squared_chord: Float64x8
) -> Float64x8:
    """An upper bound on a cell's total rate, per unit of its CELL_WEIGHT.

    ``expm1_radius`` is that of the cell's oldest node, whose weight is 1.
    """
    log2_base = (
        group_bounds.log2_weight_offset
        + log2_lower_bound(1.0 + expm1_radius)
        + log2_lower_bound(squared_chord)
    )
    return exp2_clipped_upper_bound(log2_base * (-0.5 / T))
