"""Draw the exponential variates of the far nodes by Poisson thinning, for a whole group.

`traverse_tree` has given each far node an interval of the *rate axis*, whose length is an upper
bound on the node's rate. Each query has its own copy of the axis, and one unit-rate Poisson process
runs along all the copies. The process is independent on disjoint intervals, and the offset of the
first event in an interval is a unit exponential variate. So that offset serves as the node's E. If
an interval has no event, E exceeds the bound, the node cannot arrive, and it is never read.

Each stage is a loop over all events with few branches, so that their cache misses overlap.
"""

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.math import expm1, log
from nx_hyperbolic._simd.memory import load, prefetch, store
from nx_hyperbolic._simd.ops import maximum, popcount
from nx_hyperbolic._simd.random import draw_uniform
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .state import (
    EVENT_ITEM,
    EVENT_LENGTH,
    EVENT_OFFSET,
    EVENT_PENDING,
    EVENT_QUERY,
    FAR_COARSE_INDEX,
    FAR_CUMULATIVE_RATE,
    FAR_ITEM,
    FAR_KIND,
    KIND_CELL_BY_COUNT,
    KIND_CELL_BY_WEIGHT,
    POINT_EVENT_DRAW,
    QUERY_FIRST_EVENT,
    Scratch,
)
from .tree import (
    CELL_CUMULATIVE_WEIGHT,
    CELL_FIRST_CHILD,
    CELL_LAST_CHILD,
    CELL_SIZE,
    CELL_START,
    CELL_WEIGHT,
    POINT_CUMULATIVE_WEIGHT,
    POINT_DIRECTION,
    POINT_EXPM1_RADIUS,
    POINT_NODE,
    Tree,
    get_own_points_stop,
)


@jit_helper
def draw_far_events(
    tree: Tree,
    scratch: Scratch,
    near_count: int,
    far_count: int,
    query_count: int,
    rng_counter: int,
) -> int:
    """Fill `Scratch.events`, append their nodes to the near points, and set QUERY_FIRST_EVENT.

    Returns the number of events, or -1 if they exceed the capacity. Consumes at most that many
    random numbers, plus SIMD_WIDTH.
    """
    axis_length = scratch.far_entries[FAR_CUMULATIVE_RATE, far_count - 1] if far_count else 0.0
    event_count = _draw_event_offsets(scratch, axis_length, query_count, rng_counter)
    pending_count = _locate_entries(
        tree, scratch.far_entries, far_count, scratch.events, event_count
    )
    while pending_count:
        pending_count = _descend_one_level(tree, scratch.events, pending_count)
    _copy_event_points(tree.points, scratch, near_count, query_count, event_count)
    return event_count


@jit_inline
def _draw_event_offsets(
    scratch: Scratch, axis_length: float, query_count: int, rng_counter: int
) -> int:
    """Draw each event's query and its offset on that query's axis. Returns the count, or -1."""
    events = scratch.events
    position = 0.0
    for first in int_range(0, events.shape[1] - 2 * SIMD_WIDTH, SIMD_WIDTH):
        store(events, EVENT_OFFSET, first, log(draw_uniform(rng_counter + first)))
        for k in int_range(first, first + SIMD_WIDTH):
            position -= events[EVENT_OFFSET, k]
            if not position < axis_length * query_count:
                return k
            q = min(int(position / axis_length), query_count - 1)
            events[EVENT_QUERY, k] = q
            events[EVENT_OFFSET, k] = max(position - q * axis_length, 0.0)
    return -1


@jit_inline
def _count_at_or_below(table: Floats, row: int, start: int, size: int, position: float) -> int:
    """Count the values <= ``position`` among ``size`` <= 2 * SIMD_WIDTH cumulative sums."""
    low = load(table, row, start) <= position
    high = load(table, row, start + SIMD_WIDTH) <= position
    return popcount((low | high << SIMD_WIDTH) & (1 << size) - 1)


@jit_inline
def _locate_entries(
    tree: Tree, far_entries: Floats, far_count: int, events: Floats, event_count: int
) -> int:
    """Find the far entry of each event, and make its offset relative to that entry.

    An entry that is a point is final. A cell that is bounded by count gives all its nodes equal
    intervals, so a division finds the node. Events in cells that are bounded by weight are listed
    in row EVENT_PENDING, and their number is returned.
    """
    # First find each event's run, among at most 2 * SIMD_WIDTH equal runs of entries.
    run_length = far_count // (2 * SIMD_WIDTH) + 1
    run_count = (far_count - 1) // run_length
    for run in int_range(run_count):
        far_entries[FAR_COARSE_INDEX, run] = far_entries[
            FAR_CUMULATIVE_RATE, (run + 1) * run_length - 1
        ]
    for k in int_range(event_count):
        run = _count_at_or_below(
            far_entries, FAR_COARSE_INDEX, 0, run_count, events[EVENT_OFFSET, k]
        )
        events[EVENT_ITEM, k] = min(run * run_length, far_count - run_length)
    # Then narrow the run by binary search, taking each step for all events in turn.
    while run_length > 2 * SIMD_WIDTH:
        half = run_length >> 1
        for k in int_range(event_count):
            middle = load(far_entries, FAR_CUMULATIVE_RATE, int(events[EVENT_ITEM, k]) + half - 1)
            # This uses a SIMD mask because LLVM compiles a scalar comparison to a branch.
            events[EVENT_ITEM, k] += half & -((middle <= events[EVENT_OFFSET, k]) & 1)
        run_length -= half
    pending_count = 0
    for k in int_range(event_count):
        position, entry = events[EVENT_OFFSET, k], int(events[EVENT_ITEM, k])
        entry += _count_at_or_below(
            far_entries, FAR_CUMULATIVE_RATE, entry, run_length - 1, position
        )
        interval_start = far_entries[FAR_CUMULATIVE_RATE, max(entry - 1, 0)] * (entry > 0)
        item, kind = far_entries[FAR_ITEM, entry], far_entries[FAR_KIND, entry]
        offset = position - interval_start
        length = far_entries[FAR_CUMULATIVE_RATE, entry] - interval_start
        if kind == KIND_CELL_BY_COUNT:
            cell = int(item)
            node_length = length / tree.cell_totals[CELL_SIZE, cell]
            index = int(offset / node_length) if offset < length else 0
            index = min(index, int(tree.cell_totals[CELL_SIZE, cell]) - 1)
            item, offset = tree.cells[cell, CELL_START] + index, offset - index * node_length
        events[EVENT_ITEM, k] = item
        events[EVENT_OFFSET, k] = offset
        events[EVENT_LENGTH, k] = length
        events[EVENT_PENDING, pending_count] = k
        pending_count += kind == KIND_CELL_BY_WEIGHT
    return pending_count


@jit_inline
def _descend_one_level(tree: Tree, events: Floats, pending_count: int) -> int:
    """Move each pending event from its cell to one of the cell's own points or children.

    The cell's interval is divided in proportion to their weights. Returns the number of events that
    moved to a child, which remain pending.
    """
    # The first loop converts offsets to weights and lengths to rates per weight, and prefetches
    # the cumulative weights that the second loop searches.
    for pending_index in int_range(pending_count):
        k = int(events[EVENT_PENDING, pending_index])
        cell = int(events[EVENT_ITEM, k])
        start, first_child = tree.cells[cell, CELL_START], tree.cells[cell, CELL_FIRST_CHILD]
        for column in int_range(0, 2 * SIMD_WIDTH + 1, SIMD_WIDTH):
            prefetch(tree.points, POINT_CUMULATIVE_WEIGHT, start + column)
            prefetch(tree.cell_totals, CELL_CUMULATIVE_WEIGHT, first_child + column)
        events[EVENT_LENGTH, k] /= tree.cell_totals[CELL_WEIGHT, cell]
        events[EVENT_OFFSET, k] /= events[EVENT_LENGTH, k]
    remaining_count = 0
    for pending_index in int_range(pending_count):
        k = int(events[EVENT_PENDING, pending_index])
        cell = int(events[EVENT_ITEM, k])
        weight, rate_per_weight = events[EVENT_OFFSET, k], events[EVENT_LENGTH, k]
        start, first_child = tree.cells[cell, CELL_START], tree.cells[cell, CELL_FIRST_CHILD]
        own_count = get_own_points_stop(tree, cell) - start
        child_count = tree.cells[cell, CELL_LAST_CHILD] + 1 - first_child
        # Rounding may put an event past the last interval. It is then assigned to that interval.
        point_index = _count_at_or_below(
            tree.points, POINT_CUMULATIVE_WEIGHT, start, own_count - (child_count == 0), weight
        )
        child_index = _count_at_or_below(
            tree.cell_totals, CELL_CUMULATIVE_WEIGHT, first_child, max(child_count - 1, 0), weight
        )
        is_in_child = point_index == own_count
        interval_start = tree.points[POINT_CUMULATIVE_WEIGHT, start + max(point_index - 1, 0)] * (
            point_index > 0
        )
        interval_start = max(
            interval_start,
            tree.cell_totals[CELL_CUMULATIVE_WEIGHT, first_child + child_index - 1]
            * (child_index > 0),
        )
        events[EVENT_ITEM, k] = (
            start + point_index + is_in_child * (first_child + child_index - start - point_index)
        )
        events[EVENT_OFFSET, k] = (weight - interval_start) * rate_per_weight
        events[EVENT_LENGTH, k] = (
            tree.cell_totals[CELL_CUMULATIVE_WEIGHT, first_child + child_index] - interval_start
        ) * rate_per_weight
        for row in int_range(POINT_EXPM1_RADIUS, POINT_DIRECTION + 2):
            prefetch(tree.points, row, (start + point_index) * (not is_in_child))
        prefetch(tree.cell_totals, CELL_WEIGHT, first_child + child_index)
        prefetch(tree.cells, first_child + child_index, 0)
        events[EVENT_PENDING, remaining_count] = k
        remaining_count += is_in_child
    return remaining_count


@jit_inline
def _copy_event_points(
    points: Floats, scratch: Scratch, near_count: int, query_count: int, event_count: int
) -> None:
    """Append to `Scratch.points` the events that define the E of an older node.

    Those are the first events in their intervals. Each is stored with -U = exp(-E) - 1.
    """
    events, queries, output = scratch.events, scratch.queries, scratch.points
    for k in int_range(0, near_count, SIMD_WIDTH):
        store(output, POINT_EVENT_DRAW, k, 0.0)
    for q in int_range(0, query_count + 1, SIMD_WIDTH):
        store(queries, QUERY_FIRST_EVENT, q, 0.0)
    stop, previous_point, previous_q = near_count, -1, -1
    for k in int_range(event_count):
        point, q = int(events[EVENT_ITEM, k]), int(events[EVENT_QUERY, k])
        output[POINT_EVENT_DRAW, stop] = events[EVENT_OFFSET, k]
        for row in int_range(POINT_EXPM1_RADIUS, POINT_DIRECTION + 2):
            output[row, stop] = points[row, point]
        for row in int_range(POINT_DIRECTION + 2, len(points)):
            output[row, stop] = points[row, point]
        is_first = (point != previous_point) | (q != previous_q)
        stop += is_first & (points[POINT_NODE, point] < queries[POINT_NODE, q])
        queries[QUERY_FIRST_EVENT, q + 1], previous_point, previous_q = stop - near_count, point, q
    end = 0.0
    for q in int_range(1, query_count + 1):  # A query without events has an empty range.
        queries[QUERY_FIRST_EVENT, q] = end = max(end, queries[QUERY_FIRST_EVENT, q])
    for k in int_range(near_count, stop, SIMD_WIDTH):
        variates = maximum(load(output, POINT_EVENT_DRAW, k), 1e-300)
        store(output, POINT_EVENT_DRAW, k, expm1(0.0 - variates))
