"""Sample the edges of a block, one group of queries at a time.

To draw m nodes without replacement with weights p, give each node the key E / p, where E is a unit
exponential variate, and take the m smallest keys. At T = 0 the key is the separation. A *round*
finds every *arrival*: a node whose key is below the query's threshold.

A query with too few arrivals keeps them all, and takes part in another round with new variates.
This is exact because the exponential distribution is memoryless: given that the other keys exceed
the threshold, their excesses are again independent and distributed as E / p. Independent edges take
a single round, in which every arrival becomes an edge.

The argument holds for any thresholds and any number of rounds, so the calls to `threshold_control`,
which chooses them, do not affect exactness.
"""

from typing import NamedTuple

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._simd.types import SIMD_WIDTH

from . import threshold_control
from .arrivals import store_random_keys
from .bounds import GroupBounds, compute_group_bounds
from .candidates import list_candidates
from .far_field import draw_far_events
from .near_filter import FilterLimits, prepare_points, prepare_queries
from .queries import (
    complete_trivial_queries,
    load_queries,
    reserve_edge_rows,
    write_accepted_edges,
    write_selected_edges,
)
from .separations import bound_estimate_error, store_approximate_keys
from .state import Block, EdgeModel, Scratch
from .traversal import MAX_ENTRIES_PER_CELL, traverse_tree
from .tree import POINT_DIRECTION, Tree

# The status codes that `sample_block` returns instead of an edge count.
SCRATCH_OVERFLOW, EDGE_BUFFER_OVERFLOW = -1, -2


class _RoundResult(NamedTuple):
    """The state of a block after a round."""

    incomplete_count: int  # The number of queries that need more edges.
    arrival_count: int
    edge_count: int  # The number of edges so far, or a negative overflow status.
    rng_counter: int


@jit_kernel
def sample_block(tree: Tree, model: EdgeModel, block: Block, scratch: Scratch) -> int:
    """Write the edges of ``block``, and return their number or a negative overflow status.

    The edges do not depend on the capacity of any buffer, so after an overflow the caller can
    enlarge the buffer and call again.
    """
    queries, has_fixed_degree = scratch.queries, len(model.offsets) > 0
    d = len(tree.points) - POINT_DIRECTION
    max_cell_count = scratch.far_entries.shape[1] // MAX_ENTRIES_PER_CELL - 1
    edge_count, rng_counter = 0, block.rng_counter
    threshold_control.start_block(scratch.control, d)
    for group in int_range(len(block.groups)):
        start, stop = block.groups[group, 0], block.groups[group, 1]
        query_count = load_queries(block.points, model, start, stop, block.first_node, queries)
        if has_fixed_degree:
            edge_count = reserve_edge_rows(queries, query_count, edge_count, block)
            if edge_count > len(block.edges):
                return EDGE_BUFFER_OVERFLOW
            query_count = complete_trivial_queries(queries, query_count, block.edges)
        threshold_control.start_group(scratch.control)
        while query_count and not block.cancelled[0]:
            group_bounds = compute_group_bounds(
                model, scratch, query_count, scratch.control[threshold_control.CONTROL_LEVEL]
            )
            cell_budget = (
                int(min(scratch.control[threshold_control.CONTROL_CELL_BUDGET], max_cell_count))
                if has_fixed_degree
                else max_cell_count
            )
            near_count, far_count, cell_count = traverse_tree(
                tree, model.T, group_bounds, scratch, cell_budget
            )
            if cell_count > cell_budget:
                # The lists are incomplete. No variate has been drawn, so a retry adds no bias.
                if cell_budget == max_cell_count:
                    return SCRATCH_OVERFLOW
                threshold_control.lower_threshold(scratch.control)
                continue
            if (
                has_fixed_degree
                and model.T == 0
                and threshold_control.disable_threshold_if_unpruned(scratch, d, near_count)
            ):
                continue

            limits = prepare_points(scratch, group_bounds, near_count)
            initial_count, arrival_count = query_count, 0
            max_rounds, target_arrival_count = threshold_control.plan_rounds(
                queries, query_count * has_fixed_degree, model.T * (d - 1)
            )
            for round_index in int_range(max_rounds):
                result = _sample_round(
                    tree,
                    model,
                    block,
                    scratch,
                    group_bounds,
                    limits,
                    near_count,
                    far_count,
                    query_count,
                    edge_count,
                    rng_counter,
                )
                query_count = result.incomplete_count
                edge_count = result.edge_count
                rng_counter = result.rng_counter
                if edge_count < 0:
                    return edge_count
                arrival_count = arrival_count if round_index else result.arrival_count
                if query_count == 0:
                    break
            if has_fixed_degree:
                threshold_control.update_threshold(
                    scratch.control,
                    initial_count,
                    query_count,
                    target_arrival_count,
                    arrival_count,
                    cell_count,
                )
    return edge_count


@jit_inline
def _sample_round(
    tree: Tree,
    model: EdgeModel,
    block: Block,
    scratch: Scratch,
    group_bounds: GroupBounds,
    limits: FilterLimits,
    near_count: int,
    far_count: int,
    query_count: int,
    edge_count: int,
    rng_counter: int,
) -> _RoundResult:
    """Find the arrivals of every query, and write the edges that they give."""
    has_fixed_degree = len(model.offsets) > 0
    # After each stage, ``rng_counter`` skips every number that the stage may have consumed, so no
    # random number is used twice.
    estimate_error = 0.0
    if model.T > 0:
        event_count = draw_far_events(
            tree, scratch, near_count, far_count, query_count, rng_counter
        )
        if event_count < 0:
            return _RoundResult(0, 0, SCRATCH_OVERFLOW, rng_counter)
        rng_counter += event_count + SIMD_WIDTH
    else:
        estimate_error = bound_estimate_error(
            scratch, group_bounds, limits, near_count, query_count, has_fixed_degree
        )
    prepare_queries(scratch, group_bounds, query_count)
    incomplete_count = arrival_count = next_query = 0
    while next_query < query_count:
        first_query = next_query
        next_query, candidate_count = list_candidates(
            model, block, limits, scratch, first_query, query_count, near_count, rng_counter
        )
        rng_counter += (next_query - first_query) * (near_count + SIMD_WIDTH)
        if model.T > 0:
            batch_arrival_count = store_random_keys(
                model, scratch, candidate_count, rng_counter, group_bounds.has_log_keys
            )
        else:
            batch_arrival_count = store_approximate_keys(
                scratch, candidate_count, estimate_error, has_fixed_degree
            )
        rng_counter += candidate_count + SIMD_WIDTH
        arrival_count += batch_arrival_count

        if has_fixed_degree:
            incomplete_count = write_selected_edges(
                scratch, first_query, next_query, model.T == 0, block.edges, incomplete_count
            )
        elif edge_count + batch_arrival_count + SIMD_WIDTH < len(block.edges):
            write_accepted_edges(
                scratch, candidate_count, batch_arrival_count, block.edges, edge_count
            )
            edge_count += batch_arrival_count
        else:
            return _RoundResult(0, 0, EDGE_BUFFER_OVERFLOW, rng_counter)
    return _RoundResult(incomplete_count, arrival_count, edge_count, rng_counter)
