"""List the *candidates* of a batch of queries: their events, and the near pairs that may arrive.

A candidate is a column of `Scratch.candidate_indices`. Each query's candidates are contiguous.
"""

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, max
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.memory import (
    gather_from_row,
    load_int32,
    prefetch,
    store_int32,
    store_lane_indices,
)
from nx_hyperbolic._simd.ops import popcount
from nx_hyperbolic._simd.random import UINT16_WIDTH, store_random_uint16
from nx_hyperbolic._simd.types import FLOAT32_WIDTH, FULL_MASK, SIMD_WIDTH, Float64x8

from .near_filter import FilterLimits, bound_near_chords, mask_near_candidates
from .state import (
    CANDIDATE_BATCH_SIZE,
    INDEX_PAIR,
    INDEX_POINT,
    INDEX_QUERY,
    PAIR_BATCH_SIZE,
    QUERIES_PER_PASS,
    QUERY_CANDIDATE_STOP,
    QUERY_FIRST_EDGE,
    QUERY_FIRST_EVENT,
    QUERY_REMAINING_COUNT,
    Block,
    EdgeModel,
    Scratch,
)
from .tree import POINT_NODE


@jit_helper
def list_candidates(
    model: EdgeModel,
    block: Block,
    limits: FilterLimits,
    scratch: Scratch,
    first_query: int,
    query_count: int,
    near_count: int,
    rng_counter: int,
) -> tuple[int, int]:
    """List the candidates of a batch that starts at ``first_query``.

    Returns the index of the first query after the batch, and the number of candidates. Consumes at
    most ``near_count + SIMD_WIDTH`` random numbers for each query.
    """
    queries, q, count, draw_count, first_pair = scratch.queries, first_query, 0, 0, 0
    pair_stride = (near_count + FLOAT32_WIDTH - 1) & -FLOAT32_WIDTH
    while q < query_count and count < CANDIDATE_BATCH_SIZE and first_pair < PAIR_BATCH_SIZE:
        if q % QUERIES_PER_PASS == 0:
            bound_near_chords(scratch, limits, q, near_count)
        # With a constant argument, each branch is compiled to a loop without further branches.
        if model.T > 0:
            while draw_count < first_pair + near_count:
                store_random_uint16(scratch.near_draws, draw_count, rng_counter)
                draw_count, rng_counter = draw_count + UINT16_WIDTH, rng_counter + SIMD_WIDTH
            count += mask_near_candidates(scratch, limits, q, near_count, True, first_pair)
            count += int(queries[QUERY_FIRST_EVENT, q + 1] - queries[QUERY_FIRST_EVENT, q])
        else:
            count += mask_near_candidates(scratch, limits, q, near_count, False, first_pair)
        queries[QUERY_CANDIDATE_STOP, q] = count
        if len(model.offsets):
            _prefetch_edge_rows(queries, q, block.edges)
        q, first_pair = q + 1, first_pair + pair_stride
    _store_candidate_indices(scratch, first_query, q, near_count, pair_stride, model.T > 0)
    return q, count


@jit_inline
def _prefetch_edge_rows(queries: Floats, q: int, edges: Ints) -> None:
    """Prefetch the rows of query ``q``, which may lie anywhere in the edge array.

    It is called between other work: prefetches for a whole group at once would stall the processor.
    """
    row = int(queries[QUERY_FIRST_EDGE, q])
    prefetch(edges, row, 0)
    prefetch(edges, row, 8)
    prefetch(edges, row + int(queries[QUERY_REMAINING_COUNT, q]), -1)


@jit_inline
def _store_candidate_indices(
    scratch: Scratch,
    first_query: int,
    stop_query: int,
    near_count: int,
    pair_stride: int,
    has_events: bool,
) -> None:
    """Convert `Scratch.near_masks` and the events to `Scratch.candidate_indices`."""
    queries, indices, stop, word = scratch.queries, scratch.candidate_indices, 0, 0
    for q in int_range(first_query, stop_query):
        start = count = stop
        stop = int(queries[QUERY_CANDIDATE_STOP, q])
        for k in int_range(0, near_count, FLOAT32_WIDTH):
            mask, word = scratch.near_masks[word], word + 1
            for lane in int_range(0, FLOAT32_WIDTH, SIMD_WIDTH):
                store_lane_indices(indices, INDEX_POINT, count, k + lane, mask >> lane & FULL_MASK)
                count += popcount(mask >> lane & FULL_MASK)
        # These loops run once for most queries, even without candidates, so they are predictable.
        if has_events:
            offset = near_count + int(queries[QUERY_FIRST_EVENT, q]) - count
            for k in int_range(count, max(stop, count + 1), SIMD_WIDTH):
                store_lane_indices(indices, INDEX_POINT, k, k + offset, FULL_MASK)
        for k in int_range(start, max(stop, start + 1), 2 * SIMD_WIDTH):
            store_lane_indices(indices, INDEX_QUERY, k, q, 0)
            store_lane_indices(indices, INDEX_QUERY, k + SIMD_WIDTH, q, 0)
    # The unused lanes of the last vector get valid indices too.
    store_lane_indices(indices, INDEX_POINT, stop, 0, 0)
    store_lane_indices(indices, INDEX_QUERY, stop, first_query, 0)
    for k in int_range(0, stop, SIMD_WIDTH):
        first_pairs = (load_int32(indices, INDEX_QUERY, k) - first_query) * pair_stride
        store_int32(indices, INDEX_PAIR, k, first_pairs + load_int32(indices, INDEX_POINT, k))


@jit_inline
def gather_points(scratch: Scratch, row: int, k: int) -> Float64x8:
    """A row of `Scratch.points`, for the candidates from index ``k`` on."""
    return gather_from_row(scratch.points, row, scratch.candidate_indices, INDEX_POINT, k)


@jit_inline
def gather_queries(scratch: Scratch, row: int, k: int) -> Float64x8:
    """A row of `Scratch.queries`, for the candidates from index ``k`` on."""
    return gather_from_row(scratch.queries, row, scratch.candidate_indices, INDEX_QUERY, k)


@jit_inline
def get_source(scratch: Scratch, k: int) -> int:
    """The older node of candidate ``k``."""
    return int(scratch.points[POINT_NODE, scratch.candidate_indices[INDEX_POINT, k]])
