"""Statistics of all pairs of points: histograms of separations, and moments of distances."""

from typing import NamedTuple

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.point_table import (
    DistanceTables,
    compute_separations,
    fill_row_distances,
)
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import broadcast, reduce_sum
from nx_hyperbolic._simd.types import SIMD_WIDTH

#: Dropping this many low bits of a float64 gives its cell. A power of two spans 64 cells.
_CELL_SHIFT = 46
#: The same for the fine cells of `make_cell_bins`, of which a power of two spans 512.
FINE_CELL_SHIFT = 43


class Bins(NamedTuple):
    """The bins of a histogram of separations: given limits, or consecutive fine cells."""

    limits: Floats  # ascending separations that end in infinity
    cell_first_bin: Ints  # for each cell, the number of limits at or below its lower bound
    first_cell: int = 0
    cell_count: int = 0


def make_cell_bins(first_cell: int, last_cell: int) -> Bins:
    """One bin for each fine cell in a closed range. The first also takes all lower cells."""
    return Bins(np.empty(0), np.empty(0, np.int64), first_cell, last_cell - first_cell + 1)


def make_bins(limits: Floats) -> Bins:
    """Bins between ascending ``limits``. A value's bin index is the number of limits <= it."""
    cells = np.arange(2047 << (52 - _CELL_SHIFT), dtype=np.int64)
    cell_lower_bounds = (cells << _CELL_SHIFT).view(np.float64)
    return Bins(np.append(limits, np.inf), np.searchsorted(limits, cell_lower_bounds, "right"))


@jit_inline
def _add_to_bin(value: float, bins: Bins, counts: Ints) -> None:
    # Unsigned indices avoid the check for negative indices.
    bin_index = np.uint64(
        bins.cell_first_bin[np.float64(value).view(np.uint64) >> np.uint64(_CELL_SHIFT)]
    )
    while value >= bins.limits[bin_index]:
        bin_index += np.uint64(1)
    counts[bin_index] += 1


@jit_inline
def _add_to_cell(value: float, first_cell: int, cells: Floats) -> None:
    bits = int(np.float64(value).view(np.int64))
    cell = np.uint64(max((bits >> FINE_CELL_SHIFT) - first_cell, 0))
    cells[cell, 0] += 1.0
    cells[cell, 1] += value


@jit_kernel
def fill_histogram(
    table: Floats,
    bins: Bins,
    start: int,
    stop: int,
    column_count: int,
    scratch: Floats,
    counts: Ints,
    cells: Floats,
) -> None:
    """Add the pairs i > j with ``start <= i < stop`` and ``j < column_count`` to a histogram.

    That is ``counts`` for `make_bins`, and ``cells``, with a count and a sum of separations
    in each row, for `make_cell_bins`. ``scratch`` is a table with one row.
    """
    tile_width = scratch.shape[1] - SIMD_WIDTH
    for tile_start in int_range(0, min(stop, column_count), tile_width):
        for i in int_range(start, stop):
            size = min(tile_width, min(i, column_count) - tile_start)
            for column in int_range(0, size, SIMD_WIDTH):
                store(scratch, 0, column, compute_separations(table, i, tile_start + column))
            if bins.cell_count:
                for column in int_range(size):
                    _add_to_cell(scratch[0, column], bins.first_cell, cells)
            else:
                for column in int_range(size):
                    _add_to_bin(scratch[0, column], bins, counts)


@jit_inline
def _compute_row_mean(scratch: Floats, row: int, size: int) -> float:
    """The mean of ``size`` values. It also pads them with the mean, which adds no deviation."""
    total = broadcast(0.0)
    store(scratch, row, size, total)
    for k in int_range(0, size, SIMD_WIDTH):
        total = total + load(scratch, row, k)
    mean: float = reduce_sum(total) / size
    store(scratch, row, size, broadcast(mean))
    return mean


@jit_kernel
def fill_distance_moments(
    first: DistanceTables,
    second: DistanceTables,
    start: int,
    stop: int,
    scratch: Floats,
    moments: Floats,
) -> int:
    """Summarize two embeddings' distances x and y of the pairs i > j with ``start <= i < stop``.

    Each batch of pairs fills a column of ``moments`` with its size, the means of x and y, and
    the centered sums of x x, x y and y y. Returns the number of batches. ``scratch`` has two rows.
    """
    tile_width, batch = scratch.shape[1] - SIMD_WIDTH, 0
    for tile_start in int_range(0, stop, tile_width):
        for i in int_range(max(start, tile_start + 1), stop):
            size = min(tile_width, i - tile_start)
            fill_row_distances(first, i, tile_start, size, scratch, 0)
            fill_row_distances(second, i, tile_start, size, scratch, 1)
            mean_x = _compute_row_mean(scratch, 0, size)
            mean_y = _compute_row_mean(scratch, 1, size)
            xx = xy = yy = broadcast(0.0)
            for k in int_range(0, size, SIMD_WIDTH):
                x, y = load(scratch, 0, k) - mean_x, load(scratch, 1, k) - mean_y
                xx, xy, yy = xx + x * x, xy + x * y, yy + y * y
            moments[0, batch], moments[1, batch], moments[2, batch] = size, mean_x, mean_y
            moments[3, batch] = reduce_sum(xx)
            moments[4, batch] = reduce_sum(xy)
            moments[5, batch] = reduce_sum(yy)
            batch += 1
    return batch
