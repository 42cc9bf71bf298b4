"""Solve Eq. 5 for each node, with a mixture in place of uniform directions.

The reduced cutoff Y and w = ln sin^2(angle / 2) are defined in `cutoff_kernels`. The *cumulative
probability* at Y - w is the sum of the edge probabilities of all older nodes, if all were at the
angle w. A node's expected edge count is then the sum, over the bins of `mixture_profile`, of the
mass at w times the cumulative probability at Y - w. That function is tabulated with the same bin
width, so evaluating a trial Y is a dot product at an integer offset, and the root is
interpolated between two adjacent offsets.

The result is Y minus the Y of uniform directions on the same bins. Most of the discretization
error cancels in this difference, and it varies so slowly with j that nodes of similar age use
one table of cumulative probabilities.
"""

import math
from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.reproducible_math import scalar_log
from nx_hyperbolic._simd.math import LN2, exp, log1p
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import broadcast, iota, maximum, minimum, reduce_sum
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .mixture_profile import (
    BIN_MASS,
    BIN_ROW_COUNT,
    CACHE_HEADER_SIZE,
    Bins,
    add_cell_mass,
    compute_resolution,
    initialize_bins,
)
from .mixture_tree import CELL_CONCENTRATION, CELL_WEIGHT, compute_squared_chord

# The number of floats in the profile cache, to within a factor of two.
_CACHE_SIZE = 1 << 19
# Nodes use one table of cumulative probabilities while j - m - 1 grows by this fraction.
_AGE_STEP = 0.03
# The edge probability is tabulated at this many offsets within a bin.
_PHASE_COUNT = 8


@dataclass(frozen=True)
class _Problem(UnsignedIndexRecord):
    """The arguments of `compute_cutoff_shifts`, and its result."""

    first_time: int
    m: int
    radial_slope: float
    T: float
    cells: Floats
    interaction_lists: Ints
    list_indices: Ints
    directions: Floats
    result: Floats


def compute_cutoff_shifts(
    cells: Floats,
    interaction_lists: Ints,
    list_indices: Ints,
    max_concentration: float,
    directions: Floats,
    first_time: int,
    m: int,
    radial_slope: float,
    T: float,
) -> Floats:
    """Return what the mixture adds to R_j, for the nodes born from ``first_time`` > m + 1 on.

    Node k interacts with the rows of ``cells`` in ``interaction_lists[list_indices[k]]``.
    """
    directions = np.ascontiguousarray(directions)
    count, d = directions.shape
    shape, max_log_time = (d - 1) / 2, LN2 * (first_time + count).bit_length()
    bin_width, log_mass_range = 0.25 / math.sqrt(shape), max_log_time + 4.0
    max_abs_w = LN2 * math.frexp(2 * max_concentration / shape + 2)[1] + log_mass_range / shape + 1
    bin_count = SIMD_WIDTH * (int(max_abs_w / bin_width / SIMD_WIDTH) + 1)
    table = np.zeros((BIN_ROW_COUNT, bin_count))
    max_profile_count = min(count * interaction_lists.shape[1] // 2, _CACHE_SIZE // bin_count)
    if (cells[:, CELL_CONCENTRATION] == max_concentration).all():
        max_profile_count = min(max_profile_count, int(compute_resolution(max_concentration)) + 1)
    profile_cache = np.empty((1 << max_profile_count.bit_length(), CACHE_HEADER_SIZE + bin_count))
    bins = Bins(shape, bin_width, log_mass_range, table, profile_cache)
    # Y lies in the range of the bins, extended by the radii of older nodes and the logistic tails.
    origin = bin_count + int(2 * T * max_log_time / bin_width) + 2
    max_offset = int(radial_slope * max_log_time / bin_width) + 1
    # The last SIMD_WIDTH columns are padding.
    cumulative_probability = np.zeros(2 * origin + max_offset + 2 * SIMD_WIDTH)
    probability = np.empty(
        (_PHASE_COUNT, len(cumulative_probability) + max_offset + 2 * SIMD_WIDTH)
    )
    problem = _Problem(
        first_time,
        m,
        radial_slope,
        T,
        cells,
        interaction_lists,
        list_indices,
        directions,
        np.empty(count),
    )
    _solve_shifts(bins, problem, probability, cumulative_probability, origin, max_offset)
    return problem.result


@jit_kernel
def _solve_shifts(
    bins: Bins,
    problem: _Problem,
    probability: Floats,
    cumulative_probability: Floats,
    origin: int,
    max_offset: int,
) -> None:
    m, cells = problem.m, problem.cells
    initialize_bins(bins)
    _tabulate_probability(
        probability, origin + max_offset, bins.bin_width / max(2.0 * problem.T, 1e-9)
    )
    tabulated_time, valid_until, uniform_root, root = 1.0, 0.0, 0.0, 0.0
    for node in int_range(len(problem.result)):
        time = float(problem.first_time + node)
        if time > valid_until:
            valid_until = time + math.floor(_AGE_STEP * (time - m - 1))
            middle = 0.5 * (time + valid_until)
            while tabulated_time < middle:
                start_time = tabulated_time
                tabulated_time = min(tabulated_time * (1.0 + _AGE_STEP), middle)
                radius = 0.5 * problem.radial_slope * scalar_log(start_time * tabulated_time)
                position = max(max_offset - radius / bins.bin_width, 0.0)
                _add_older_nodes(
                    cumulative_probability, tabulated_time - start_time, probability, position
                )
            add_cell_mass(bins, 1.0, 0.0, 0.0)
            uniform_root = _find_root_offset(bins.table, cumulative_probability, m, uniform_root)
        for index in int_range(problem.interaction_lists.shape[1]):
            cell = problem.interaction_lists[problem.list_indices[node], index]
            if cell < 0:
                break
            x = min(0.25 * compute_squared_chord(cells, cell, problem.directions, node), 1.0)
            add_cell_mass(bins, cells[cell, CELL_WEIGHT], cells[cell, CELL_CONCENTRATION], x)
        root = _find_root_offset(bins.table, cumulative_probability, m, root)
        problem.result[node] = bins.bin_width * (root - uniform_root)


@jit_inline
def _tabulate_probability(probability: Floats, center: int, step: float) -> None:
    """Store the mean of the logistic function over bins of width ``step``, with 0 at ``center``.

    Row k is shifted by k / _PHASE_COUNT of a bin. The mean is a difference of the softplus
    function, the integral of the logistic function.
    """
    stop = probability.shape[1] // SIMD_WIDTH * SIMD_WIDTH
    for phase in int_range(_PHASE_COUNT):
        for column in int_range(0, stop, SIMD_WIDTH):
            y = iota(column - center + phase / _PHASE_COUNT - 0.5) * step
            softplus = maximum(y, 0.0) + log1p(exp(maximum(minimum(y, 0.0 - y), -200.0)))
            store(probability, phase, column, softplus)
        for column in int_range(0, stop - SIMD_WIDTH, SIMD_WIDTH):
            difference = load(probability, phase, column + 1) - load(probability, phase, column)
            store(probability, phase, column, difference / step)


@jit_inline
def _add_older_nodes(
    cumulative_probability: Floats, node_count: float, probability: Floats, position: float
) -> None:
    """Add ``node_count`` times ``probability``, from the fractional column ``position`` on."""
    first, phase = divmod(int(position * _PHASE_COUNT + 0.5), _PHASE_COUNT)
    for column in int_range(0, len(cumulative_probability) - SIMD_WIDTH, SIMD_WIDTH):
        terms = node_count * load(probability, phase, first + column)
        store(cumulative_probability, 0, column, load(cumulative_probability, 0, column) + terms)


@jit_helper
def _find_root_offset(table: Floats, cumulative_probability: Floats, m: int, guess: float) -> float:
    """Return the offset into ``cumulative_probability`` that gives m edges; clear the masses.

    An exponential search from ``guess`` brackets the root, and bisection narrows the bracket.
    """
    bin_count = table.shape[1]
    low = -1
    high = len(cumulative_probability) - bin_count - 2 * SIMD_WIDTH
    low_edge_count = 1e-300
    high_edge_count = 1e300
    trial, step_size = int(max(guess, 0.0)), 1
    while high - low > 1:
        if not low < trial < high:
            trial = (low + high) // 2
        sums = broadcast(1e-300)
        for column in int_range(0, bin_count, SIMD_WIDTH):
            sums = sums + load(table, BIN_MASS, column) * load(
                cumulative_probability, 0, trial + column
            )
        edge_count = reduce_sum(sums)
        if edge_count < m:
            low, low_edge_count, trial = trial, edge_count, trial + step_size
        else:
            high, high_edge_count, trial = trial, edge_count, trial - step_size
        step_size *= 2
    for column in int_range(0, bin_count, SIMD_WIDTH):
        store(table, BIN_MASS, column, 0.0)
    log_deficit = scalar_log(m / low_edge_count)
    return low + log_deficit / (log_deficit + scalar_log(high_edge_count / m) + 1e-300)
