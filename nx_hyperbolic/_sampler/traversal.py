"""One traversal of the tree, shared by a group of nearby queries.

It partitions the older nodes into *near* nodes, which each query examines individually, and *far*
nodes, whose rates are only bounded, mostly a whole cell at a time. At T = 0 no far node can arrive,
so they are dropped. At T > 0 the bounds become consecutive intervals of the rate axis, on which
`far_field` runs a Poisson process.
"""

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.math import exp2_clipped_upper_bound
from nx_hyperbolic._simd.memory import compress_store, load
from nx_hyperbolic._simd.ops import iota, minimum, popcount, where
from nx_hyperbolic._simd.types import SIMD_WIDTH, Float64x8

from .bounds import (
    GroupBounds,
    bound_log2_rate,
    bound_rate_by_weight,
    bound_squared_chord,
    compute_query_separation,
    compute_radial_separation,
    compute_sinh_product,
)
from .state import (
    FAR_CUMULATIVE_RATE,
    FAR_ITEM,
    FAR_KIND,
    KIND_CELL_BY_COUNT,
    KIND_CELL_BY_WEIGHT,
    KIND_POINT,
    Scratch,
)
from .tree import (
    CELL_FIRST_CHILD,
    CELL_LAST_CHILD,
    CELL_SIZE,
    CELL_START,
    CELL_WEIGHT,
    FANOUT,
    POINT_DIRECTION,
    POINT_EXPM1_RADIUS,
    POINT_NODE,
    POINTS_PER_CELL,
    ZERO_T_LEAF_SIZE,
    Tree,
    get_own_points_stop,
)

# A node is near, and a cell is opened, if the bound on its rate for one query exceeds these values.
# They trade one kind of work for another. Any values below 1 give the same distribution. They must
# stay below 1 because the bounds of independent edges are clipped at 1, and a clipped bound is not
# valid for a far node.
_NEAR_RATE = 0.02
_OPEN_RATE = 0.12
# The maximum number of columns that opening one cell can write in a list.
MAX_ENTRIES_PER_CELL = max(POINTS_PER_CELL + FANOUT, ZERO_T_LEAF_SIZE) + SIMD_WIDTH


@jit_helper
def traverse_tree(
    tree: Tree, T: float, group_bounds: GroupBounds, scratch: Scratch, cell_budget: int
) -> tuple[int, int, int]:
    """Fill `Scratch.points` with the near nodes, and `Scratch.far_entries`, in breadth-first order.

    Returns their lengths and the number of cells queued. If that number exceeds ``cell_budget``,
    the traversal stopped early and the lists are incomplete.
    """
    points, box, queue = tree.points, scratch.box, scratch.cell_queue
    factors, youngest_query = group_bounds.factors, scratch.box[1, POINT_NODE]
    near_count = far_count = opened_count = 0
    queue[0, 0], queued_count = 0.0, 1
    while opened_count < queued_count <= cell_budget:
        cell = int(queue[0, opened_count])
        opened_count += 1

        stop = get_own_points_stop(tree, cell)
        for k in int_range(tree.cells[cell, CELL_START], stop, SIMD_WIDTH):
            squared_chord = bound_squared_chord(box, points, points, k)
            is_older = _mask_older(points, k, stop, youngest_query)
            expm1_radius = load(points, POINT_EXPM1_RADIUS, k)
            exp_neg_radius = 1.0 / (1.0 + expm1_radius)
            scaled_separation = compute_query_separation(
                factors, expm1_radius, exp_neg_radius, squared_chord
            )
            if T > 0:
                rate = exp2_clipped_upper_bound(bound_log2_rate(group_bounds, scaled_separation))
                is_near = is_older & (_NEAR_RATE < rate)
                far_count = _append_far_entries(
                    scratch.far_entries, far_count, is_older & ~is_near, k, rate, KIND_POINT
                )
            else:
                is_near = is_older & (scaled_separation < 1.0)
            if not is_near:
                continue
            # There are always at least two axes. This loop has constant bounds, so LLVM unrolls it.
            for row in int_range(POINT_EXPM1_RADIUS, POINT_DIRECTION + 2):
                compress_store(scratch.points, row, near_count, load(points, row, k), is_near)
            for row in int_range(POINT_DIRECTION + 2, points.shape[0]):
                compress_store(scratch.points, row, near_count, load(points, row, k), is_near)
            near_count += popcount(is_near)

        stop = tree.cells[cell, CELL_LAST_CHILD] + 1
        for k in int_range(tree.cells[cell, CELL_FIRST_CHILD], stop, SIMD_WIDTH):
            squared_chord = bound_squared_chord(box, tree.box_min, tree.box_max, k)
            is_older = _mask_older(tree.box_min, k, stop, youngest_query)
            # The radial term is smallest for a cell's youngest node, and the angular term is
            # smallest for its oldest node.
            min_expm1_radius = load(tree.box_min, POINT_EXPM1_RADIUS, k)
            max_expm1_radius = load(tree.box_max, POINT_EXPM1_RADIUS, k)
            scaled_separation = compute_radial_separation(
                factors, max_expm1_radius, 1.0 / (1.0 + max_expm1_radius)
            )
            scaled_separation = (
                scaled_separation
                + compute_sinh_product(factors, min_expm1_radius, 1.0 / (1.0 + min_expm1_radius))
                * squared_chord
            )
            if T > 0:
                # Both bounds on the cell's total rate are valid, so the smaller one is used.
                rate_by_count = load(tree.cell_totals, CELL_SIZE, k) * exp2_clipped_upper_bound(
                    bound_log2_rate(group_bounds, scaled_separation)
                )
                weighted_rate = load(tree.cell_totals, CELL_WEIGHT, k) * bound_rate_by_weight(
                    group_bounds, T, min_expm1_radius, squared_chord
                )
                rate = minimum(rate_by_count, weighted_rate)
                kind = where(rate_by_count < weighted_rate, KIND_CELL_BY_COUNT, KIND_CELL_BY_WEIGHT)
                is_near = is_older & (_OPEN_RATE < rate)
                far_count = _append_far_entries(
                    scratch.far_entries, far_count, is_older & ~is_near, k, rate, kind
                )
            else:
                is_near = is_older & (scaled_separation < 1.0)
            compress_store(queue, 0, queued_count, iota(k), is_near)
            queued_count += popcount(is_near)

    cumulative_rate = 0.0
    for k in int_range(far_count):
        cumulative_rate += scratch.far_entries[FAR_CUMULATIVE_RATE, k]
        scratch.far_entries[FAR_CUMULATIVE_RATE, k] = cumulative_rate
    return near_count, far_count, queued_count


@jit_inline
def _mask_older(table: Floats, k: int, stop: int, node: float) -> int:
    """The mask of the columns in ``k:stop`` whose POINT_NODE is below ``node``."""
    # With `make_prefix_mask`, LLVM would keep this mask as a vector across the branch on T, and
    # without AVX-512 it would pack and unpack it in each branch.
    return (load(table, POINT_NODE, k) < node) & (1 << min(stop - k, SIMD_WIDTH)) - 1


@jit_inline
def _append_far_entries(
    far_entries: Floats, count: int, mask: int, first_item: int, rate: Float64x8, kind: Float64x8
) -> int:
    compress_store(far_entries, FAR_CUMULATIVE_RATE, count, rate, mask)
    compress_store(far_entries, FAR_ITEM, count, iota(first_item), mask)
    compress_store(far_entries, FAR_KIND, count, kind, mask)
    return count + popcount(mask)
