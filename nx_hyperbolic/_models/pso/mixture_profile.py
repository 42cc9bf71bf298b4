"""The *profile* of a von Mises-Fisher mixture: its mass, binned by the angle from one node.

Bin i is centered on w = -i * bin_width, where w = ln sin^2(angle / 2), so bin 0 is opposite the
node and the bins shrink geometrically toward it. The mass of one component in a bin is the
uniform mass of that ring of directions times the mean density around the ring.

A component's profile depends only on its concentration and on the angle of its mean from the
node. The angle is rounded, and the profiles are kept in a direct-mapped cache. A component
narrower than a bin is treated as a point mass instead.
"""

import math
from dataclasses import dataclass

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._numerics.reproducible_math import scalar_log
from nx_hyperbolic._simd.math import LN2, exp, expm1, log
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import (
    broadcast,
    get_first_lane,
    iota,
    log2_lower_bound,
    maximum,
    reduce_max,
    reduce_sum,
    sqrt,
)
from nx_hyperbolic._simd.types import SIMD_WIDTH, Float64x8

# Rows of `Bins.table`: the sine and cosine of half the angle, ln of the uniform mass, and the
# accumulated mass of the mixture.
BIN_SINE, BIN_COSINE, BIN_LOG_UNIFORM_MASS, BIN_MASS, BIN_ROW_COUNT = range(5)
# Columns of `Bins.profile_cache`: the key (kappa, sine) and the range of filled bins. The masses
# follow this header.
_CACHE_KAPPA, _CACHE_SINE, _CACHE_START, _CACHE_STOP, CACHE_HEADER_SIZE = range(5)


@dataclass(frozen=True)
class Bins(UnsignedIndexRecord):
    """The bins, and the buffers in which profiles are computed."""

    shape: float  # (d - 1) / 2
    bin_width: float
    log_mass_range: float  # masses below e**-log_mass_range times the largest are omitted
    table: Floats
    profile_cache: Floats  # one cell's profile per row; the row count is a power of two


@jit_helper
def initialize_bins(bins: Bins) -> None:
    """Fill the rows of the table that do not depend on the node, and clear the cache."""
    shape, bin_width, table = bins.shape, bins.bin_width, bins.table
    for column in int_range(0, table.shape[1], SIMD_WIDTH):
        w = -bin_width * maximum(iota(column), 1 / 6)
        squared_cosine = 0.0 - expm1(w)
        store(table, BIN_SINE, column, exp(0.5 * w))
        store(table, BIN_COSINE, column, sqrt(squared_cosine))
        store(table, BIN_LOG_UNIFORM_MASS, column, shape * w + (shape - 1.0) * log(squared_cosine))
    for row in int_range(len(bins.profile_cache)):
        bins.profile_cache[row, _CACHE_KAPPA] = -1.0
    # The first bin is half a bin, in which the density is a power of w.
    table[BIN_LOG_UNIFORM_MASS, 0] = shape * scalar_log(bin_width / 2) - scalar_log(
        shape * bin_width
    )


@jit_inline
def compute_resolution(kappa: float) -> float:
    """The number of steps to which a sine is rounded. A step is 1/64 of the component's width."""
    return 128.0 * math.sqrt(kappa + 1.0)


@jit_inline
def add_cell_mass(bins: Bins, weight: float, kappa: float, x: float) -> None:
    """Add the mass of a cell whose mean lies at sin^2(angle / 2) = ``x``."""
    shape = bins.shape
    bin_width = bins.bin_width
    table = bins.table
    profile_cache = bins.profile_cache
    bin_count = table.shape[1]
    if kappa * x > max(12.0 + 2.0 * shape, 4.0 * (1.0 - x) / (bin_width * bin_width)):
        # The cell is narrower than a bin, so it is a point mass at its mean distance, split
        # linearly between two bins.
        position = min(
            max(-scalar_log(x + (0.5 - x) * shape / kappa) / bin_width, 0.0), bin_count - 2.0
        )
        lower_bin = int(position)
        table[BIN_MASS, lower_bin] += weight * (lower_bin + 1 - position)
        table[BIN_MASS, lower_bin + 1] += weight * (position - lower_bin)
        return
    resolution = compute_resolution(kappa)
    rounded = int(math.sqrt(x) * resolution + 0.5)
    row = (rounded + int(1e6 * get_first_lane(log2_lower_bound(kappa)))) & (len(profile_cache) - 1)
    sine = min(rounded / resolution, 1.0)
    if profile_cache[row, _CACHE_KAPPA] != kappa or profile_cache[row, _CACHE_SINE] != sine:
        _tabulate_profile(bins, row, kappa, sine)
    for column in int_range(
        int(profile_cache[row, _CACHE_START]), int(profile_cache[row, _CACHE_STOP]), SIMD_WIDTH
    ):
        store(
            table,
            BIN_MASS,
            column,
            load(table, BIN_MASS, column)
            + weight * load(profile_cache, row, CACHE_HEADER_SIZE + column),
        )


@jit_helper
def _tabulate_profile(bins: Bins, row: int, kappa: float, sine: float) -> None:
    """Store in a cache row the profile of one distribution at sin(angle / 2) = ``sine``."""
    shape, table, profile_cache = bins.shape, bins.table, bins.profile_cache
    end = table.shape[1] - SIMD_WIDTH
    cosine = math.sqrt(1.0 - sine * sine)
    max_sine = min(sine + (math.sqrt(0.5 * shape) + 1.8) / math.sqrt(kappa), 1.0)
    start = stop = int(-2.0 * scalar_log(max_sine) / bins.bin_width) // SIMD_WIDTH * SIMD_WIDTH
    max_log_mass, is_flat, is_negligible = -math.inf, False, False
    while stop <= end and not is_flat and not is_negligible:
        ring_sine, ring_cosine = load(table, BIN_SINE, stop), load(table, BIN_COSINE, stop)
        delta = ring_sine * cosine - ring_cosine * sine
        ring_concentration = (4.0 * kappa * sine * cosine) * ring_sine * ring_cosine
        log_mass = (
            load(table, BIN_LOG_UNIFORM_MASS, stop)
            - 2.0 * kappa * delta * delta
            + _compute_log_ring_mean(ring_concentration, shape)
        )
        store(profile_cache, row, CACHE_HEADER_SIZE + stop, log_mass)
        max_log_mass = max(max_log_mass, reduce_max(log_mass))
        stop += SIMD_WIDTH
        inner_sine = table[BIN_SINE, stop - 1]
        is_flat = (
            inner_sine * inner_sine * (kappa + shape) * (1.0 + kappa * sine * sine / shape) < 0.005
        )
        is_negligible = (
            profile_cache[row, CACHE_HEADER_SIZE + stop - 1] < max_log_mass - bins.log_mass_range
        )
    # Nearer to the node the density is constant, so the masses fall geometrically.
    while (
        stop <= end
        and profile_cache[row, CACHE_HEADER_SIZE + stop - 1] > max_log_mass - bins.log_mass_range
    ):
        log_mass = profile_cache[row, CACHE_HEADER_SIZE + stop - 1] - shape * bins.bin_width * iota(
            1
        )
        store(profile_cache, row, CACHE_HEADER_SIZE + stop, log_mass)
        stop += SIMD_WIDTH

    sums = broadcast(0.0)
    for column in int_range(CACHE_HEADER_SIZE + start, CACHE_HEADER_SIZE + stop, SIMD_WIDTH):
        mass = exp(maximum(load(profile_cache, row, column) - max_log_mass, -100.0))
        store(profile_cache, row, column, mass)
        sums = sums + mass
    scale = 1.0 / reduce_sum(sums)
    for column in int_range(CACHE_HEADER_SIZE + start, CACHE_HEADER_SIZE + stop, SIMD_WIDTH):
        store(profile_cache, row, column, scale * load(profile_cache, row, column))
    profile_cache[row, _CACHE_KAPPA], profile_cache[row, _CACHE_SINE] = kappa, sine
    profile_cache[row, _CACHE_START], profile_cache[row, _CACHE_STOP] = start, stop


@jit_inline
def _compute_log_ring_mean(q: Float64x8, shape: float) -> Float64x8:
    """Return ln of the mean of exp(q (cos - 1)) around a ring, minus a constant, to about 0.01.

    The exact value involves a Bessel function. This approximation integrates a bound on its
    logarithmic derivative, and the last term corrects the limit of large q.
    """
    a, c = shape + 0.5, shape - 0.5
    root = sqrt(q * q + a * a)
    saturation = 1.0 - a / root
    return (
        a * a / (root + q)
        - c * log(c + root)
        + (0.5 * (1.0 - LN2) * a / shape) * saturation * saturation
    )
