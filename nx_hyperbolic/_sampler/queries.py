"""Load the queries of a group, track how many edges they still need, and write their edges."""

import math

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.memory import compress_store, load, prefetch, store, store_integer_pairs
from nx_hyperbolic._simd.ops import make_prefix_mask, popcount
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .candidates import gather_points, gather_queries, get_source
from .selection import mask_smallest_keys, write_smallest_key_edges
from .state import (
    CANDIDATE_DRAW,
    CANDIDATE_KEY,
    CANDIDATE_TEMP,
    QUERY_CANDIDATE_STOP,
    QUERY_CUTOFF,
    QUERY_DIRECTION,
    QUERY_FIRST_EDGE,
    QUERY_REMAINING_COUNT,
    QUERY_SELECTED_COUNT,
    QUERY_SELECTION,
    Block,
    EdgeModel,
    Scratch,
)
from .tree import POINT_DIRECTION, POINT_EXPM1_RADIUS, POINT_NODE

# The number of points between a prefetch and the use of its data.
_PREFETCH_DISTANCE = 64
# Adding this to a key makes it larger than the key of any arrival.
_EXCLUDED_KEY = 1e308


@jit_helper
def load_queries(
    points: Floats, model: EdgeModel, start: int, stop: int, first_node: int, queries: Floats
) -> int:
    """Copy the points in ``start:stop`` whose node is >= ``first_node``. Returns their number."""
    query_count = 0
    for k in int_range(start, stop, SIMD_WIDTH):
        is_query = make_prefix_mask(stop - k) & (first_node <= load(points, POINT_NODE, k))
        for row in int_range(POINT_EXPM1_RADIUS, points.shape[0]):
            query_row = row if row <= POINT_NODE else row - POINT_DIRECTION + QUERY_DIRECTION
            compress_store(queries, query_row, query_count, load(points, row, k), is_query)
            prefetch(points, row, k + 3 * _PREFETCH_DISTANCE)
        query_count += popcount(is_query)
    if len(model.offsets) == 0:
        for q in int_range(0, query_count, SIMD_WIDTH):
            store(queries, QUERY_CUTOFF, q, model.cutoff[0])
        return query_count
    last_listed = len(model.offsets) - 2
    for q in int_range(query_count):
        node = int(queries[POINT_NODE, q])
        offset_index = min(node, last_listed)
        out_degree = model.offsets[offset_index + 1] - model.offsets[offset_index]
        queries[QUERY_FIRST_EDGE, q] = (
            model.offsets[offset_index] + (node - offset_index) * out_degree
        )
        queries[QUERY_CUTOFF, q] = model.cutoff[node >> model.cutoff_shift]
        queries[QUERY_SELECTED_COUNT, q] = 0
        queries[QUERY_REMAINING_COUNT, q] = out_degree
    # A shifted cutoff table is small enough to stay in the cache.
    stop = 0 if model.cutoff_shift else min(stop + _PREFETCH_DISTANCE, points.shape[1])
    for k in int_range(start + _PREFETCH_DISTANCE, stop):
        prefetch(model.cutoff, 0, int(points[POINT_NODE, k]))
        prefetch(model.offsets, 0, min(int(points[POINT_NODE, k]), last_listed))
    return query_count


@jit_inline
def reserve_edge_rows(queries: Floats, query_count: int, edge_count: int, block: Block) -> int:
    """With fixed out-degrees, assign rows of ``block.edges``. Returns the new edge count."""
    for q in int_range(query_count):
        if block.in_place:
            # This only loads the address translations, whose misses overlap in a short loop.
            prefetch(block.edges, int(queries[QUERY_FIRST_EDGE, q]), 0)
        else:
            queries[QUERY_FIRST_EDGE, q] = edge_count
        edge_count += int(queries[QUERY_REMAINING_COUNT, q])
    return edge_count


@jit_inline
def complete_trivial_queries(queries: Floats, query_count: int, edges: Ints) -> int:
    """Complete the queries that need no edge, or an edge to every older node.

    They are removed from ``queries``. Returns the number of queries that remain.
    """
    for q in int_range(query_count - 1, -1, -1):
        remaining_count = queries[QUERY_REMAINING_COUNT, q]
        if remaining_count == 0 or remaining_count == queries[POINT_NODE, q]:
            for source in int_range(int(remaining_count)):
                row = int(queries[QUERY_FIRST_EDGE, q]) + source
                edges[row, 0], edges[row, 1] = source, remaining_count
            query_count -= 1
            _copy_query(queries, query_count, q)
    return query_count


@jit_inline
def write_selected_edges(
    scratch: Scratch,
    first_query: int,
    stop_query: int,
    is_approximate: bool,
    edges: Ints,
    incomplete_count: int,
) -> int:
    """Write the edges from a batch of queries to their arrivals with the smallest keys.

    A query that still needs edges is moved to column ``incomplete_count`` for the next round.
    Returns the new ``incomplete_count``.
    """
    queries, stop = scratch.queries, 0
    # In separate loops, the processor overlaps the work of several queries.
    for q in int_range(first_query, stop_query):
        start, stop = stop, int(queries[QUERY_CANDIDATE_STOP, q])
        if queries[QUERY_SELECTED_COUNT, q]:
            _exclude_selected_nodes(scratch, q, start, stop, edges)
        remaining_count = int(queries[QUERY_REMAINING_COUNT, q])
        queries[QUERY_SELECTION, q] = mask_smallest_keys(
            scratch, start, stop, remaining_count, is_approximate
        )
    stop = 0
    for q in int_range(first_query, stop_query):
        start, stop = stop, int(queries[QUERY_CANDIDATE_STOP, q])
        remaining_count = int(queries[QUERY_REMAINING_COUNT, q])
        mask = int(queries[QUERY_SELECTION, q])
        row = int(queries[QUERY_FIRST_EDGE, q] + queries[QUERY_SELECTED_COUNT, q])
        node = int(queries[POINT_NODE, q])
        new_count = write_smallest_key_edges(
            scratch, start, stop, remaining_count, is_approximate, mask, edges, row, node
        )
        if new_count < remaining_count:
            queries[QUERY_SELECTED_COUNT, q] += new_count
            queries[QUERY_REMAINING_COUNT, q] -= new_count
            _copy_query(queries, q, incomplete_count)
            incomplete_count += 1
    return incomplete_count


@jit_inline
def _exclude_selected_nodes(scratch: Scratch, q: int, start: int, stop: int, edges: Ints) -> None:
    """Sampling is without replacement, so the nodes that ``q`` has selected cannot arrive again."""
    bitset, first_row = scratch.selected_bitset, int(scratch.queries[QUERY_FIRST_EDGE, q])
    stop_row = first_row + int(scratch.queries[QUERY_SELECTED_COUNT, q])
    for row in int_range(first_row, stop_row):
        bitset[edges[row, 0] >> 6] |= 1 << (edges[row, 0] & 63)
    for k in int_range(start, stop):
        source = get_source(scratch, k)
        is_selected = bitset[source >> 6] >> (source & 63) & 1
        scratch.candidates[CANDIDATE_KEY, k] += _EXCLUDED_KEY * is_selected
    for row in int_range(first_row, stop_row):
        bitset[edges[row, 0] >> 6] = 0


@jit_inline
def write_accepted_edges(
    scratch: Scratch, candidate_count: int, arrival_count: int, edges: Ints, edge_count: int
) -> None:
    """With independent edges, write an edge for each arrival, from row ``edge_count`` on.

    Up to SIMD_WIDTH rows after the last edge are overwritten too.
    """
    candidates, kept_count = scratch.candidates, 0
    for k in int_range(0, candidate_count, SIMD_WIDTH):
        sources = gather_points(scratch, POINT_NODE, k)
        targets = gather_queries(scratch, POINT_NODE, k)
        if arrival_count == candidate_count:
            store_integer_pairs(edges, edge_count + k, sources, targets)
            continue
        is_arrival = (load(candidates, CANDIDATE_KEY, k) < math.inf) & make_prefix_mask(
            candidate_count - k
        )
        compress_store(candidates, CANDIDATE_DRAW, kept_count, sources, is_arrival)
        compress_store(candidates, CANDIDATE_TEMP, kept_count, targets, is_arrival)
        kept_count += popcount(is_arrival)
    for k in int_range(0, kept_count, SIMD_WIDTH):
        sources, targets = load(candidates, CANDIDATE_DRAW, k), load(candidates, CANDIDATE_TEMP, k)
        store_integer_pairs(edges, edge_count + k, sources, targets)


@jit_inline
def _copy_query(queries: Floats, source: int, target: int) -> None:
    for row in int_range(queries.shape[0]):
        queries[row, target] = queries[row, source]
