"""The separations of candidates: exact in float64, or at T = 0 approximated by the filter.

The estimate of `near_filter` is a lower bound on the scaled separation, and is usually within
0.4% of it. At T = 0 that decides whether most pairs arrive, and which arrivals are the
nearest. The exact separation is computed only where it does not.
"""

import math

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._simd.float32 import store_rounded
from nx_hyperbolic._simd.memory import gather_from_row, load, store
from nx_hyperbolic._simd.ops import (
    broadcast,
    make_prefix_mask,
    maximum,
    minimum,
    popcount,
    reduce_max,
    where,
)
from nx_hyperbolic._simd.types import SIMD_WIDTH, Float64x8

from .bounds import GroupBounds, QueryFactors, compute_query_separation
from .candidates import gather_points, gather_queries
from .near_filter import FilterLimits, compute_factor_ratios
from .state import (
    CANDIDATE_KEY,
    CANDIDATE_TEMP,
    INDEX_PAIR,
    MAX_ARRIVAL_KEY,
    QUERY_DIRECTION,
    QUERY_DRIFT_FACTOR,
    QUERY_INVERSE_SCALE,
    QUERY_KEY_THRESHOLD,
    QUERY_SINH_FACTOR,
    Scratch,
)
from .tree import POINT_DIRECTION, POINT_EXPM1_RADIUS, compute_min_max

# A separation exceeds its approximation by less than this fraction. The absolute error takes half
# of the fraction. The other half covers the filter's relative margin, and _MAX_MISMATCH twice.
_KEY_TOLERANCE = 2.0**-8
# Each axis adds this much to the tolerance.
_AXIS_TOLERANCE = 2.0**-21
# The limit on the relative difference between a query's two factor ratios, and on that between its
# threshold and its scale.
_MAX_MISMATCH = 2.0**-11
# If approximate keys would all tie up to more than this value, exact ones are faster.
_MAX_TIE_KEY = 0.5
# They are also faster if the estimates' error exceeds this value.
_MAX_ESTIMATE_ERROR = 0.1


@jit_inline
def compute_key_tolerance(scratch: Scratch) -> float:
    """The fraction by which a separation may exceed its approximation."""
    return _KEY_TOLERANCE + _AXIS_TOLERANCE * (len(scratch.points) - POINT_DIRECTION)


@jit_helper
def store_exact_separations(scratch: Scratch, start: int, stop: int, row: int) -> None:
    """Store the separations of a range of candidates in a row of `Scratch.candidates`."""
    for k in int_range(start, stop, SIMD_WIDTH):
        squared_chord = _compute_squared_delta(scratch, 0, k)
        squared_chord = squared_chord + _compute_squared_delta(scratch, 1, k)
        for axis in int_range(2, len(scratch.points) - POINT_DIRECTION):
            squared_chord = squared_chord + _compute_squared_delta(scratch, axis, k)
        store(scratch.candidates, row, k, squared_chord)
    for k in int_range(start, stop, SIMD_WIDTH):
        query_expm1_radius = gather_queries(scratch, POINT_EXPM1_RADIUS, k)
        expm1_radius = gather_points(scratch, POINT_EXPM1_RADIUS, k)
        factors = QueryFactors(
            query_expm1_radius,
            1.0 / (1.0 + query_expm1_radius),
            gather_queries(scratch, QUERY_SINH_FACTOR, k),
            gather_queries(scratch, QUERY_DRIFT_FACTOR, k),
        )
        separations = compute_query_separation(
            factors, expm1_radius, 1.0 / (1.0 + expm1_radius), load(scratch.candidates, row, k)
        )
        store(scratch.candidates, row, k, separations)


@jit_inline
def _compute_squared_delta(scratch: Scratch, axis: int, k: int) -> Float64x8:
    coordinates = gather_points(scratch, POINT_DIRECTION + axis, k)
    delta = coordinates - gather_queries(scratch, QUERY_DIRECTION + axis, k)
    return delta * delta


@jit_inline
def bound_estimate_error(
    scratch: Scratch,
    group_bounds: GroupBounds,
    limits: FilterLimits,
    near_count: int,
    query_count: int,
    is_ranked: bool,
) -> float:
    """At T = 0, a bound on the absolute error of the estimates. It is infinite if none holds.

    That error comes from the chord's margin, and from the radial term, which is at most exp(the
    difference of the radii). Keys that are not ranked need only be upper bounds, so each point's
    radial error goes into `Scratch.estimate_offsets` instead. It is large only for a few hubs.
    """
    queries, factors = scratch.queries, group_bounds.factors
    max_expm1_radius = scratch.box[1, POINT_EXPM1_RADIUS]
    max_inverse_scale = compute_min_max(queries, QUERY_INVERSE_SCALE, 0, query_count)[1]
    radial_errors = angular_errors = broadcast(0.0)
    for k in int_range(0, near_count, SIMD_WIDTH):
        errors = (
            max_expm1_radius
            * max_inverse_scale
            / (1.0 + load(scratch.points, POINT_EXPM1_RADIUS, k))
        )
        errors = where(make_prefix_mask(near_count - k), minimum(errors, 1.0), 0.0)
        store_rounded(scratch.estimate_offsets, 0, k, broadcast(0.0) if is_ranked else errors)
        radial_errors = maximum(radial_errors, errors)
    # The added 1 makes the error large whenever a factor has been clipped or has underflowed.
    max_point_factor = 2.0 * max_expm1_radius * factors.sinh_factor + factors.drift_factor + 1.0
    for k in int_range(0, query_count, SIMD_WIDTH):
        low_ratio, high_ratio = compute_factor_ratios(queries, factors, k)
        scaled_threshold = load(queries, QUERY_KEY_THRESHOLD, k) * load(
            queries, QUERY_INVERSE_SCALE, k
        )
        is_accurate = high_ratio * (1.0 - _MAX_MISMATCH) < low_ratio
        is_accurate &= 1.0 - _MAX_MISMATCH < scaled_threshold
        errors = 2.0 * limits.chord_margin * max_point_factor * high_ratio
        errors = where(is_accurate & (errors < 1.0), errors, math.inf)
        angular_errors = maximum(
            angular_errors, where(make_prefix_mask(query_count - k), errors, 0.0)
        )
    return reduce_max(radial_errors) * is_ranked + reduce_max(angular_errors)


@jit_inline
def store_approximate_keys(
    scratch: Scratch, candidate_count: int, error: float, is_ranked: bool
) -> int:
    """At T = 0, store approximations of separation / threshold as keys, and count the arrivals.

    ``error`` is from `bound_estimate_error`. With ``is_ranked``, the keys whose relative error
    could exceed the tolerance are raised to one value, so that none of them ranks before another.
    """
    candidates = scratch.candidates
    indices = scratch.candidate_indices
    arrival_count = candidate_count
    tie_key = error * (2.0 / _KEY_TOLERANCE) if is_ranked else 0.0
    max_certain_key = 1.0 - compute_key_tolerance(scratch) - error
    is_exact = tie_key > _MAX_TIE_KEY or max_certain_key < 1.0 - _MAX_ESTIMATE_ERROR
    if is_exact:
        store_exact_separations(scratch, 0, candidate_count, CANDIDATE_KEY)
        max_certain_key = -1.0
    for k in int_range(0, candidate_count, SIMD_WIDTH):
        keys = maximum(gather_from_row(scratch.near_estimates, 0, indices, INDEX_PAIR, k), tie_key)
        is_uncertain = (max_certain_key < keys) & make_prefix_mask(candidate_count - k)
        if is_uncertain:
            if not is_exact:
                store_exact_separations(scratch, k, k + 1, CANDIDATE_KEY)
            separations = load(candidates, CANDIDATE_KEY, k)
            thresholds = gather_queries(scratch, QUERY_KEY_THRESHOLD, k)
            is_arrival = separations < thresholds
            keys = where(is_uncertain, where(is_arrival, separations / thresholds, math.inf), keys)
            arrival_count -= popcount(is_uncertain & ~is_arrival)
        store(candidates, CANDIDATE_KEY, k, keys)
    return arrival_count


@jit_inline
def refine_keys(scratch: Scratch, start: int, stop: int, pivot: float) -> None:
    """In a range of approximate keys, replace those near ``pivot`` by exact separations.

    Those that are certainly below it become -1, and those certainly above it infinite.
    """
    candidates, factor = scratch.candidates, 1.0 + compute_key_tolerance(scratch)
    pivot = min(pivot, 0.5 * MAX_ARRIVAL_KEY)
    for k in int_range(start, stop, SIMD_WIDTH):
        keys, is_used = load(candidates, CANDIDATE_KEY, k), make_prefix_mask(stop - k)
        is_below = keys * factor < pivot
        refined = where(is_below, -1.0, math.inf)
        is_near_pivot = (keys <= pivot * factor) & is_used & ~is_below
        if is_near_pivot:
            store_exact_separations(scratch, k, k + 1, CANDIDATE_TEMP)
            refined = where(is_near_pivot, load(candidates, CANDIDATE_TEMP, k), refined)
        store(candidates, CANDIDATE_KEY, k, where(is_used, refined, keys))
