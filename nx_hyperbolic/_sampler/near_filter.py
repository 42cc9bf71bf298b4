"""Discard most near pairs with a test in float32 that never discards an arrival.

A pair's scaled separation (see `bounds`) is at least its *estimate*, the sum of two terms. The
radial term is the squared difference of the two FILTER_RADIUS. The angular term is the product of:

- the squared chord between the two directions;
- the point's FILTER_FACTOR, which is its sinh product with the group's minimum factors;
- the query's FILTER_FACTOR, the ratio by which its own factors exceed those.

At T = 0 a pair can arrive only if its estimate is below 1. At T > 0 its exponential variate
E = -ln(1 - U) is at least the uniform variate U, so it can arrive only if U is below the bound on
its rate. The filter draws the leading 16 bits of U, which are a lower bound on U.

Directions are stored relative to a corner of the queries' box. The rounding error of a chord is
then at most 2**-23 times the sum of the chord and the box's diagonal, so close pairs stay distinct.
The margins below cover this error and that of the arithmetic.
"""

import math
from typing import NamedTuple

from nx_hyperbolic._compiler.jit import jit_inline
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.float32 import (
    BITS_PER_OCTAVE,
    EXPONENT_BIAS,
    bits_to_float32,
    broadcast_float32,
    load_float32,
    load_uint16,
    store_float32,
    store_ordinals,
    store_rounded,
)
from nx_hyperbolic._simd.memory import load, prefetch
from nx_hyperbolic._simd.ops import maximum, minimum, popcount, where
from nx_hyperbolic._simd.types import FLOAT32_WIDTH, SIMD_WIDTH, Float32x16, Float64x8

from .bounds import (
    GroupBounds,
    QueryFactors,
    bound_log2_rate,
    compute_radial_separation,
    compute_sinh_product,
)
from .state import (
    FILTER_FACTOR,
    FILTER_RADIUS,
    QUERIES_PER_PASS,
    QUERY_DIRECTION,
    QUERY_DRIFT_FACTOR,
    QUERY_INVERSE_SCALE,
    QUERY_SINH_FACTOR,
    Scratch,
)
from .tree import POINT_DIRECTION, POINT_EXPM1_RADIUS, POINT_NODE

type _FourVectors = tuple[Float32x16, Float32x16, Float32x16, Float32x16]

DRAW_BITS = 16
# A squared chord is lowered by a fraction of itself and of the squared diagonal of the box.
# Both are twice what (x + y)**2 <= (1 + e) x**2 + (1 + 1 / e) y**2 requires at e = 2**-12.
_RELATIVE_MARGIN, _DIAGONAL_MARGIN = 2.0**-11, 2.0**-33
# Summing one more axis adds less than this relative error.
_AXIS_MARGIN = 2.0**-23
# This absolute margin covers squared differences that underflow.
_UNDERFLOW_MARGIN = 2.0**-110
# Clipping the factors only loosens the bound, and keeps the first product finite.
_MAX_FACTOR = 2.0**110
# Within this range of FILTER_RADIUS, rounding raises the radial term by less than the relative
# margin of an estimate near 1. A smaller estimate passes the filter anyway.
_MAX_RADIUS_RANGE = 2.0**7
# A limit on `bits_to_float32` per octave, with a margin for rounding.
_MAX_BITS_PER_OCTAVE = BITS_PER_OCTAVE * (1 + 2.0**-20)


class FilterLimits(NamedTuple):
    """The constants of the filter for one group."""

    chord_margin: float
    # At T > 0, a pair may arrive if draw_weight * bits(draw) + bits(estimate) < max_bits.
    draw_weight: float
    max_bits: float


@jit_inline
def prepare_points(scratch: Scratch, group_bounds: GroupBounds, near_count: int) -> FilterLimits:
    """Fill `Scratch.filter_points`."""
    points, table, box = scratch.points, scratch.filter_points, scratch.box
    factors = group_bounds.factors
    for k in int_range(0, near_count, SIMD_WIDTH):
        expm1_radius = load(points, POINT_EXPM1_RADIUS, k)
        exp_neg_radius = 1.0 / (1.0 + expm1_radius)
        sinh_product = compute_sinh_product(factors, expm1_radius, exp_neg_radius)
        store_rounded(table, FILTER_FACTOR, k, minimum(sinh_product, _MAX_FACTOR))
        store_rounded(table, FILTER_RADIUS, k, _scale_radius(scratch, factors, expm1_radius))
        store_ordinals(table, POINT_NODE, k, load(points, POINT_NODE, k))
        if group_bounds.exponent < math.inf:  # that is, T > 0
            radial_separation = compute_radial_separation(factors, expm1_radius, exp_neg_radius)
            log2_rate = maximum(bound_log2_rate(group_bounds, radial_separation), -100.0)
            octaves = minimum(log2_rate, 1.0) + (EXPONENT_BIAS + DRAW_BITS)
            store_rounded(scratch.max_draws, 0, k, octaves * _MAX_BITS_PER_OCTAVE)
    store_float32(table, POINT_NODE, near_count, math.inf)  # The padding is older than no query.
    squared_diagonal = 0.0
    for row in int_range(POINT_DIRECTION, len(points)):
        squared_diagonal += (box[1, row] - box[0, row]) * (box[1, row] - box[0, row])
        for k in int_range(0, near_count, SIMD_WIDTH):
            store_rounded(table, row, k, load(points, row, k) - box[0, row])
    draw_weight = 1.0 / group_bounds.exponent
    return FilterLimits(
        _DIAGONAL_MARGIN * squared_diagonal + _UNDERFLOW_MARGIN,
        draw_weight,
        (draw_weight * (EXPONENT_BIAS + DRAW_BITS) + EXPONENT_BIAS) * _MAX_BITS_PER_OCTAVE,
    )


@jit_inline
def prepare_queries(scratch: Scratch, group_bounds: GroupBounds, query_count: int) -> None:
    """Fill `Scratch.filter_queries`."""
    queries, table, factors = scratch.queries, scratch.filter_queries, group_bounds.factors
    d = len(queries) - QUERY_DIRECTION
    for k in int_range(0, query_count, SIMD_WIDTH):
        ratio = minimum(compute_factor_ratios(queries, factors, k)[0], _MAX_FACTOR)
        store_rounded(table, FILTER_FACTOR, k, ratio * (1.0 - _RELATIVE_MARGIN - d * _AXIS_MARGIN))
        expm1_radius = load(queries, POINT_EXPM1_RADIUS, k)
        store_rounded(table, FILTER_RADIUS, k, _scale_radius(scratch, factors, expm1_radius))
        store_ordinals(table, POINT_NODE, k, load(queries, POINT_NODE, k))
        for axis in int_range(d):
            offset = (
                load(queries, QUERY_DIRECTION + axis, k) - scratch.box[0, POINT_DIRECTION + axis]
            )
            store_rounded(table, POINT_DIRECTION + axis, k, offset)


@jit_inline
def _scale_radius(scratch: Scratch, factors: QueryFactors, expm1_radius: Float64x8) -> Float64x8:
    """FILTER_RADIUS, which is 0 for the group's oldest query."""
    low, high = scratch.box[0, POINT_EXPM1_RADIUS], scratch.box[1, POINT_EXPM1_RADIUS]
    scale = math.sqrt(factors.exp_neg_radius / (1.0 + high)) * (1.0 - _RELATIVE_MARGIN)
    scale = min(scale, _MAX_RADIUS_RANGE / (high - low))
    return maximum((expm1_radius - low) * scale, -_MAX_RADIUS_RANGE)


@jit_inline
def compute_factor_ratios(
    queries: Floats, factors: QueryFactors, k: int
) -> tuple[Float64x8, Float64x8]:
    """The lower and the higher ratio of queries' two scaled factors to the group's ``factors``."""
    inverse_scale = load(queries, QUERY_INVERSE_SCALE, k)
    sinh_ratio = (
        load(queries, QUERY_SINH_FACTOR, k) * inverse_scale / (factors.sinh_factor + 1e-300)
    )
    drift_factor = load(queries, QUERY_DRIFT_FACTOR, k) * inverse_scale
    drift_ratio = where(
        0.0 < drift_factor, drift_factor / (factors.drift_factor + 1e-300), sinh_ratio
    )
    return minimum(sinh_ratio, drift_ratio), maximum(sinh_ratio, drift_ratio)


@jit_inline
def bound_near_chords(scratch: Scratch, limits: FilterLimits, q: int, near_count: int) -> None:
    """Fill `Scratch.squared_chords` for the QUERIES_PER_PASS queries from index ``q`` on.

    These queries share one pass over the near list, so that each direction is loaded only once.
    """
    start = broadcast_float32(-limits.chord_margin)
    for k in int_range(0, near_count, FLOAT32_WIDTH):
        sums = _add_squared_deltas(scratch, q, k, POINT_DIRECTION, (start, start, start, start))
        sums = _add_squared_deltas(scratch, q, k, POINT_DIRECTION + 1, sums)
        for row in int_range(POINT_DIRECTION + 2, len(scratch.filter_points)):
            prefetch(scratch.filter_points, row, k + FLOAT32_WIDTH)
            sums = _add_squared_deltas(scratch, q, k, row, sums)
        store_float32(scratch.squared_chords, 0, k, sums[0])
        store_float32(scratch.squared_chords, 1, k, sums[1])
        store_float32(scratch.squared_chords, 2, k, sums[2])
        store_float32(scratch.squared_chords, 3, k, sums[3])


@jit_inline
def _add_squared_deltas(
    scratch: Scratch, q: int, k: int, row: int, sums: _FourVectors
) -> _FourVectors:
    """Add one axis's term to the squared chords from four queries to a vector of points."""
    queries, points = scratch.filter_queries, load_float32(scratch.filter_points, row, k)
    a, b = points - queries[row, q], points - queries[row, q + 1]
    c, d = points - queries[row, q + 2], points - queries[row, q + 3]
    return sums[0] + a * a, sums[1] + b * b, sums[2] + c * c, sums[3] + d * d


@jit_inline
def mask_near_candidates(
    scratch: Scratch,
    limits: FilterLimits,
    q: int,
    near_count: int,
    has_draws: bool,
    first_pair: int,
) -> int:
    """Mark in `Scratch.near_masks` the near points that may arrive for query ``q``, and count them.

    ``has_draws`` is true at T > 0. The query's pairs start at the index ``first_pair``.
    """
    table, row, count = scratch.filter_points, q & QUERIES_PER_PASS - 1, 0
    factor, node = scratch.filter_queries[FILTER_FACTOR, q], scratch.filter_queries[POINT_NODE, q]
    radius = scratch.filter_queries[FILTER_RADIUS, q]
    for k in int_range(0, near_count, FLOAT32_WIDTH):
        squared_chord = load_float32(scratch.squared_chords, row, k)
        delta = load_float32(table, FILTER_RADIUS, k) - radius
        estimate = squared_chord * load_float32(table, FILTER_FACTOR, k) * factor + delta * delta
        mask = load_float32(table, POINT_NODE, k) < node
        if has_draws:
            draw_bits = bits_to_float32(load_uint16(scratch.near_draws, first_pair + k))
            mask &= draw_bits * limits.draw_weight + bits_to_float32(estimate) < limits.max_bits
            mask &= draw_bits < load_float32(scratch.max_draws, 0, k)
        else:
            mask &= estimate < 1.0
            offset = load_float32(scratch.estimate_offsets, 0, k)
            store_float32(scratch.near_estimates, 0, first_pair + k, estimate + offset)
        scratch.near_masks[(first_pair + k) // FLOAT32_WIDTH] = mask
        count += popcount(mask)
    return count
