"""Select a query's arrivals with the smallest keys from its range of `Scratch.candidates`."""

import math

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.memory import compress_store, load
from nx_hyperbolic._simd.ops import count_trailing_zeros, make_prefix_mask, popcount
from nx_hyperbolic._simd.ranking import mask_smallest
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .candidates import gather_points, get_source
from .separations import compute_key_tolerance, refine_keys
from .state import CANDIDATE_KEY, CANDIDATE_TEMP, MAX_ARRIVAL_KEY, Scratch
from .tree import POINT_NODE

# Up to this many keys, comparing all pairs is faster than quickselect. The limit must not exceed
# 53, because the row QUERY_SELECTION stores the resulting mask as a float64.
_MAX_ALL_PAIRS_COUNT = 6 * SIMD_WIDTH


@jit_inline
def mask_smallest_keys(
    scratch: Scratch, start: int, stop: int, max_count: int, is_approximate: bool
) -> int:
    """The mask, from column ``start`` on, of up to ``max_count`` arrivals with the smallest keys.

    It is -1 if there are too many keys, or if some nearly tie. ``is_approximate`` is true at T = 0.
    """
    if stop - start > _MAX_ALL_PAIRS_COUNT:
        return -1
    tolerance = compute_key_tolerance(scratch) * is_approximate
    mask = mask_smallest(scratch.candidates, CANDIDATE_KEY, start, stop, max_count, tolerance)
    return mask if popcount(mask) <= max_count else -1


@jit_inline
def write_smallest_key_edges(
    scratch: Scratch,
    start: int,
    stop: int,
    max_count: int,
    is_approximate: bool,
    mask: int,
    edges: Ints,
    row: int,
    node: int,
) -> int:
    """Write edges from ``node`` to at most ``max_count`` arrivals, those with the smallest keys.

    ``mask`` is from `mask_smallest_keys`. The edges start at ``edges[row]``. Returns their number.
    """
    if mask >= 0:
        selected_count = popcount(mask)
        for k in int_range(row, row + selected_count):
            edges[k, 0], edges[k, 1] = get_source(scratch, start + count_trailing_zeros(mask)), node
            mask &= mask - 1
        return selected_count
    if is_approximate:
        refine_keys(scratch, start, stop, _find_kth_key(scratch.candidates, start, stop, max_count))
    selected_count = _list_smallest_sources(scratch, start, stop, max_count)
    for k in int_range(selected_count):
        edges[row + k, 0], edges[row + k, 1] = scratch.candidates[CANDIDATE_TEMP, k], node
    return selected_count


@jit_helper
def _list_smallest_sources(scratch: Scratch, start: int, stop: int, max_count: int) -> int:
    """List the selected nodes in row CANDIDATE_TEMP, and return their number.

    Ties go to the older node.
    """
    candidates = scratch.candidates
    while True:
        max_key = min(_find_kth_key(candidates, start, stop, max_count), MAX_ARRIVAL_KEY)
        kept_count = 0
        for k in int_range(start, stop, SIMD_WIDTH):
            mask = (load(candidates, CANDIDATE_KEY, k) <= max_key) & make_prefix_mask(stop - k)
            compress_store(
                candidates, CANDIDATE_TEMP, kept_count, gather_points(scratch, POINT_NODE, k), mask
            )
            kept_count += popcount(mask)
        if kept_count <= max_count:
            return kept_count
        # Several keys equal max_key. Replace those by their node numbers, and select again.
        for k in int_range(start, stop):
            key = candidates[CANDIDATE_KEY, k]
            candidates[CANDIDATE_KEY, k] = (
                -1.0
                if key < max_key
                else float(get_source(scratch, k))
                if key == max_key
                else math.inf
            )


@jit_helper
def _find_kth_key(candidates: Floats, start: int, stop: int, rank: int) -> float:
    """The ``rank``-th smallest key, or the largest if there are fewer keys, by quickselect."""
    row = CANDIDATE_KEY
    while True:
        pivot = candidates[row, (start + stop) >> 1]
        below_count = at_or_below_count = kept_count = 0
        for k in int_range(start, stop, SIMD_WIDTH):
            keys, is_valid = load(candidates, row, k), make_prefix_mask(stop - k)
            below_count += popcount((keys < pivot) & is_valid)
            at_or_below_count += popcount((keys <= pivot) & is_valid)
        if below_count < rank and (rank <= at_or_below_count or at_or_below_count == stop - start):
            return pivot
        for k in int_range(start, stop, SIMD_WIDTH):
            keys = load(candidates, row, k)
            mask = (keys < pivot if rank <= below_count else pivot < keys) & make_prefix_mask(
                stop - k
            )
            compress_store(candidates, CANDIDATE_TEMP, kept_count, keys, mask)
            kept_count += popcount(mask)
        row = CANDIDATE_TEMP
        start = 0
        stop = kept_count
        rank = rank if rank <= below_count else rank - at_or_below_count
