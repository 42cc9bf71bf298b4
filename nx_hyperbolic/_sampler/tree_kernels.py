"""The kernel of `tree_builder`: sort points into buckets, and split cells."""

from dataclasses import dataclass

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._compiler.tables import atomic_fetch_add
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.metric import compute_double_sinh
from nx_hyperbolic._simd.math import LN2, exp, expm1
from nx_hyperbolic._simd.memory import load, load_unpadded, prefetch, store
from nx_hyperbolic._simd.ops import (
    broadcast,
    floor,
    get_first_lane,
    log2_lower_bound,
    maximum,
    minimum,
)
from nx_hyperbolic._simd.types import SIMD_WIDTH, Float64x8

from .tree import (
    CELL_CUMULATIVE_WEIGHT,
    CELL_FIRST_CHILD,
    CELL_LAST_CHILD,
    CELL_SIZE,
    CELL_START,
    CELL_STOP,
    CELL_WEIGHT,
    FANOUT,
    FANOUT_BITS,
    POINT_CUMULATIVE_WEIGHT,
    POINT_DIRECTION,
    POINT_EXPM1_RADIUS,
    POINT_NODE,
    POINTS_PER_CELL,
    Tree,
    compute_min_max,
    get_own_points_stop,
)

# The number of nodes that one task sorts into the root's buckets. A tree with at most this many
# nodes is built by a single task, in about a millisecond.
CHUNK_SIZE = 1 << 15
# The number of points between the prefetch of a bucket's memory and the write to it.
_PREFETCH_DISTANCE = 3 * SIMD_WIDTH
# This is below 2 so that a coordinate of 1 falls in the last quarter of its axis.
_NEARLY_TWO = 2 - 1e-12

# The steps of a build, in order, as the bits of `run_build_steps`. STEP_SPLIT splits one cell, and
# STEP_ACCUMULATE sums its weights. Given together, they do so for the cell's whole subtree.
STEP_COUNT, STEP_ALLOCATE, STEP_SCATTER, STEP_SPLIT, STEP_ACCUMULATE = (
    1 << bit for bit in range(5)
)
ALL_STEPS = 2 * STEP_ACCUMULATE - 1


@dataclass(frozen=True)
class SharedBuildState(UnsignedIndexRecord):
    """The state that all tasks of one tree share."""

    radius: Floats
    directions: Floats
    # Each node's bucket at the root: 0 for the root's own points, otherwise 1 + its digit.
    buckets: Ints
    # For each chunk and bucket: first the node count, later the index of the next point to write.
    write_offsets: Ints
    is_group_start: Ints  # One flag for each point, and one for the end of the last group.
    cell_count: Ints  # One element, which is incremented atomically.
    group_size: int
    drift: float
    T: float


@dataclass(frozen=True)
class BuildBuffers(UnsignedIndexRecord):
    """The buffers of one task."""

    temp_buffer: Floats  # First the digits, then a copy of the two rows that are being permuted.
    destinations: Ints  # The index to which each point moves.
    stack: Ints  # Cells to split, and ~cell for cells whose weights are to be accumulated.
    # Row 0 holds the start of each bucket, then the stop of the last. Row 1 holds their sizes.
    bucket_bounds: Ints
    split_counts: Floats  # The number of intervals into which each row's range is split.


@jit_kernel
def run_build_steps(
    tree: Tree, shared: SharedBuildState, buffers: BuildBuffers, steps: int, index: int
) -> None:
    """Run the given ``steps``, so that a small tree takes one call and a large one many threads.

    ``index`` is the first node of a chunk for STEP_COUNT and STEP_SCATTER, and otherwise a cell.
    """
    if steps & STEP_COUNT:
        _count_chunk_buckets(shared, index)
    if steps & STEP_ALLOCATE:
        _allocate_root_buckets(tree, shared, buffers.bucket_bounds)
    if steps & STEP_SCATTER:
        _scatter_chunk(tree, shared, index, buffers.temp_buffer)
    if steps >= STEP_SPLIT:
        _build_subtree(
            tree, shared, buffers, index if steps & STEP_SPLIT else ~index, steps > STEP_SPLIT
        )


@jit_helper
def _count_chunk_buckets(shared: SharedBuildState, first: int) -> None:
    """Assign and count a chunk's buckets, by halving the cube [-1, 1]**d along successive axes."""
    n, d = shared.directions.shape
    stop = min(first + CHUNK_SIZE, n)
    for node in int_range(first, stop):
        digit = _compute_digit_bits(shared.directions, node, 0)
        digit |= _compute_digit_bits(shared.directions, node, 1)
        for axis in int_range(2, min(d, FANOUT_BITS)):
            digit |= _compute_digit_bits(shared.directions, node, axis)
        shared.buckets[node] = (digit + 1) * (node >= POINTS_PER_CELL)
    # In a separate loop, the increments do not wait for the computation of their addresses.
    for node in int_range(first, stop):
        shared.write_offsets[first // CHUNK_SIZE, shared.buckets[node]] += 1


@jit_inline
def _compute_digit_bits(directions: Floats, node: int, axis: int) -> int:
    """The bits of a root digit from the splits ``axis`` and ``axis + d``, first split highest."""
    quarter, top_bit = int(_NEARLY_TWO * directions[node, axis] + 2.0), FANOUT // 2 >> axis
    second_bit = top_bit >> min(directions.shape[1], FANOUT_BITS)
    return (quarter >> 1 & 1) * top_bit | (quarter & 1) * second_bit


@jit_inline
def _allocate_root_buckets(tree: Tree, shared: SharedBuildState, bucket_bounds: Ints) -> None:
    """Replace the counts by the index of each chunk's first point, and initialize the root."""
    counts, n = shared.write_offsets, 0
    for bucket in int_range(FANOUT + 1):
        for chunk in int_range(len(counts)):
            counts[chunk, bucket], n = n, n + counts[chunk, bucket]
        bucket_bounds[0, bucket] = n
    tree.cells[0, CELL_START], tree.cells[0, CELL_STOP], shared.cell_count[0] = 0, n, 1
    shared.is_group_start[0] = shared.is_group_start[n] = True
    for row in int_range(POINT_EXPM1_RADIUS, len(tree.points)):
        for column in int_range(n, tree.points.shape[1]):
            tree.points[row, column] = 0.0


@jit_helper
def _scatter_chunk(tree: Tree, shared: SharedBuildState, first: int, temp_buffer: Floats) -> None:
    """Write the nodes of the chunk that starts at ``first`` into their buckets."""
    count = min(CHUNK_SIZE, len(shared.directions) - first)
    for k in int_range(0, count, SIMD_WIDTH):
        store(temp_buffer, 0, k, expm1(load_unpadded(shared.radius, 0, first + k)))
    for k in int_range(count):
        node, bucket = first + k, shared.buckets[first + k]
        index = shared.write_offsets[first // CHUNK_SIZE, bucket]
        shared.write_offsets[first // CHUNK_SIZE, bucket] = index + 1
        for row in int_range(POINT_EXPM1_RADIUS, POINT_DIRECTION + 2):
            prefetch(tree.points, row, index + _PREFETCH_DISTANCE)
        tree.points[POINT_EXPM1_RADIUS, index] = temp_buffer[0, k]
        tree.points[POINT_NODE, index] = node
        tree.points[POINT_DIRECTION, index] = shared.directions[node, 0]
        tree.points[POINT_DIRECTION + 1, index] = shared.directions[node, 1]
        for axis in int_range(2, shared.directions.shape[1]):
            tree.points[POINT_DIRECTION + axis, index] = shared.directions[node, axis]


@jit_helper
def _build_subtree(
    tree: Tree, shared: SharedBuildState, buffers: BuildBuffers, top_cell: int, is_recursive: bool
) -> None:
    """Split ``top_cell``. If ``is_recursive``, build its whole subtree, including the weights.

    A negative ``top_cell`` only accumulates the weights of the cell ``~top_cell``. The root's
    points are already sorted into buckets, whose bounds are in ``buffers``. No traversal reads the
    root's bounding box, so it is not computed.
    """
    buffers.stack[0], stack_size = top_cell, 1
    age_scale = _compute_age_scale(shared)
    while stack_size:
        stack_size -= 1
        cell = buffers.stack[stack_size]
        if cell < 0:
            if shared.T > 0:
                _accumulate_weights(tree, ~cell, 0.5 / shared.T, buffers.temp_buffer)
            continue
        start = get_own_points_stop(tree, cell)
        stop = tree.cells[cell, CELL_STOP]
        bit_count = FANOUT_BITS
        tree.cells[cell, CELL_FIRST_CHILD], tree.cells[cell, CELL_LAST_CHILD] = 1, 0
        if cell:
            _compute_bounding_box(tree, cell)
        if start < stop:
            if cell:
                while (
                    bit_count > 1
                    and stop - start <= (POINTS_PER_CELL + tree.leaf_size) // 2 << bit_count - 1
                ):
                    bit_count -= 1
                _assign_buckets(tree, cell, bit_count, age_scale, buffers)
                _sort_by_bucket(tree.points, start, stop, 1 << bit_count, buffers)
            _create_children(tree, shared, cell, 1 << bit_count, buffers.bucket_bounds)
        if is_recursive:
            buffers.stack[stack_size] = ~cell
            stack_size += shared.T > 0
            for child in int_range(
                tree.cells[cell, CELL_LAST_CHILD], tree.cells[cell, CELL_FIRST_CHILD] - 1, -1
            ):
                buffers.stack[stack_size] = child
                stack_size += 1


@jit_inline
def _compute_age_scale(shared: SharedBuildState) -> float:
    """The angle per node number. A cell that is narrower than this is split by age instead."""
    # Most nodes are in the outer half, where radii differ by about the mean spacing times the
    # difference in node number.
    n = len(shared.directions)
    outermost = shared.radius[n - 1]
    spacing = (outermost - shared.radius[n // 2]) / (n - n // 2)
    expm1_radius = get_first_lane(expm1(broadcast(outermost * (1 + shared.drift) + 1e-200)))
    return max(
        2.0 * spacing / compute_double_sinh(expm1_radius, 1.0 / (1.0 + expm1_radius)), 1e-200
    )


@jit_inline
def _compute_bounding_box(tree: Tree, cell: int) -> None:
    """Store the bounding box and the size of ``cell``."""
    start, stop = tree.cells[cell, CELL_START], tree.cells[cell, CELL_STOP]
    tree.cell_totals[CELL_SIZE, cell] = stop - start
    # The points are sorted by age until the cell is split, so the first and last are the extremes.
    for row in int_range(POINT_EXPM1_RADIUS, POINT_DIRECTION):
        tree.box_min[row, cell] = tree.points[row, start]
        tree.box_max[row, cell] = tree.points[row, stop - 1]
    for row in int_range(POINT_DIRECTION, len(tree.points)):
        tree.box_min[row, cell], tree.box_max[row, cell] = compute_min_max(
            tree.points, row, start, stop
        )


@jit_inline
def _assign_buckets(
    tree: Tree, cell: int, bit_count: int, age_scale: float, buffers: BuildBuffers
) -> None:
    """Store each point's bucket digit, by halving the box's longest side ``bit_count`` times."""
    start, stop = tree.cells[cell, CELL_START] + POINTS_PER_CELL, tree.cells[cell, CELL_STOP]
    # The sphere is locally flat. Splits along the axis nearest to its normal would leave most
    # buckets empty, so that axis is excluded.
    normal_row, max_distance = -1, 0.0
    for row in int_range(POINT_NODE, len(tree.points)):
        buffers.split_counts[row] = 1.0
        distance = max(tree.box_min[row, cell], -tree.box_max[row, cell]) * (row != POINT_NODE)
        normal_row = row if distance > max_distance else normal_row
        max_distance = max(max_distance, distance)
    remaining_bits = bit_count
    while remaining_bits:
        longest_row, longest, second_longest = POINT_NODE, 0.0, 0.0
        for row in int_range(POINT_NODE, len(tree.points)):
            length = (tree.box_max[row, cell] - tree.box_min[row, cell]) / buffers.split_counts[row]
            length *= age_scale if row == POINT_NODE else row != normal_row
            longest_row = row if length > longest else longest_row
            longest, second_longest = (
                max(longest, length),
                max(second_longest, min(longest, length)),
            )
        is_first_split = remaining_bits == bit_count
        split_factor = 2.0
        remaining_bits = remaining_bits - 1
        while remaining_bits and longest > second_longest * split_factor:
            split_factor, remaining_bits = 2.0 * split_factor, remaining_bits - 1
        buffers.split_counts[longest_row] *= split_factor
        low, split_count = tree.box_min[longest_row, cell], buffers.split_counts[longest_row]
        scale = split_count / max(tree.box_max[longest_row, cell] - low, 1e-300)
        for k in int_range(start, stop, SIMD_WIDTH):
            digit = floor(
                minimum((load(tree.points, longest_row, k) - low) * scale, split_count - 0.5)
            )
            if not is_first_split:
                digit = digit + split_factor * (
                    load(buffers.temp_buffer, 0, k - start) - floor(digit * (1.0 / split_factor))
                )
            store(buffers.temp_buffer, 0, k - start, digit)


@jit_inline
def _sort_by_bucket(
    points: Floats, start: int, stop: int, bucket_count: int, buffers: BuildBuffers
) -> None:
    """Counting-sort a range of points by digit. It is stable, so buckets stay sorted by age."""
    temp_buffer = buffers.temp_buffer
    destinations = buffers.destinations
    bucket_bounds = buffers.bucket_bounds
    for digit in int_range(FANOUT):
        bucket_bounds[1, digit] = 0
    for k in int_range(stop - start):
        digit = int(temp_buffer[0, k])
        destinations[k] = bucket_bounds[1, digit]  # The index within the bucket.
        bucket_bounds[1, digit] = destinations[k] + 1
    bucket_bounds[0, 0] = start
    for digit in int_range(bucket_count):
        bucket_bounds[0, digit + 1] = bucket_bounds[0, digit] + bucket_bounds[1, digit]
    for k in int_range(stop - start):
        destinations[k] += bucket_bounds[0, int(temp_buffer[0, k])]
    # Two rows share each pass. If the number of rows is odd, the last pass has one row twice.
    for row in int_range(POINT_EXPM1_RADIUS, len(points), 2):
        next_row = min(row + 1, len(points) - 1)
        for k in int_range(start, stop, SIMD_WIDTH):
            store(temp_buffer, 0, k - start, load(points, row, k))
            store(temp_buffer, 1, k - start, load(points, next_row, k))
        for k in int_range(stop - start):
            index, value, next_value = destinations[k], temp_buffer[0, k], temp_buffer[1, k]
            points[row, index], points[next_row, index] = value, next_value


@jit_inline
def _create_children(
    tree: Tree, shared: SharedBuildState, cell: int, bucket_count: int, bucket_bounds: Ints
) -> None:
    """Create a child for each non-empty bucket, and divide a large cell into groups."""
    child_count = 0
    for digit in int_range(bucket_count):
        child_count += bucket_bounds[0, digit] < bucket_bounds[0, digit + 1]
    child = atomic_fetch_add(shared.cell_count, child_count)
    tree.cells[cell, CELL_FIRST_CHILD] = child
    tree.cells[cell, CELL_LAST_CHILD] = child + child_count - 1
    exceeds_group_size = (
        tree.cells[cell, CELL_STOP] - tree.cells[cell, CELL_START] > shared.group_size
    )
    for digit in int_range(bucket_count):
        start, stop = bucket_bounds[0, digit], bucket_bounds[0, digit + 1]
        if start < stop:
            tree.cells[child, CELL_START], tree.cells[child, CELL_STOP] = start, stop
            child += 1
        # A group is an aligned run of a power of two of buckets, and therefore a box.
        half_run = digit & -digit
        size = bucket_bounds[0, digit + half_run] - bucket_bounds[0, digit - half_run]
        if exceeds_group_size and (digit == 0 or size > shared.group_size):
            shared.is_group_start[start] = True


@jit_inline
def _accumulate_weights(tree: Tree, cell: int, inverse_2T: float, temp_buffer: Floats) -> None:
    """Store the cumulative weights exp(-radius / 2T) of a cell's own points, then its children.

    Radii are rounded down, as in `bounds.bound_rate_by_weight`. Weights are relative to the cell's
    oldest node, so they do not underflow at any temperature. The children's weights must already be
    computed.
    """
    start, first_child = tree.cells[cell, CELL_START], tree.cells[cell, CELL_FIRST_CHILD]
    own_count = get_own_points_stop(tree, cell) - start
    child_count = tree.cells[cell, CELL_LAST_CHILD] + 1 - first_child
    oldest_log2, total = log2_lower_bound(1.0 + tree.points[POINT_EXPM1_RADIUS, start]), 0.0
    for k in int_range(0, own_count, SIMD_WIDTH):
        expm1_radius = load(tree.points, POINT_EXPM1_RADIUS, start + k)
        store(temp_buffer, 0, k, _compute_relative_weight(expm1_radius, oldest_log2, inverse_2T))
    for k in int_range(own_count):
        total += temp_buffer[0, k]
        tree.points[POINT_CUMULATIVE_WEIGHT, start + k] = total
    for k in int_range(0, child_count, SIMD_WIDTH):
        expm1_radius = load(tree.box_min, POINT_EXPM1_RADIUS, first_child + k)
        store(temp_buffer, 0, k, _compute_relative_weight(expm1_radius, oldest_log2, inverse_2T))
    for k in int_range(child_count):
        total += temp_buffer[0, k] * tree.cell_totals[CELL_WEIGHT, first_child + k]
        tree.cell_totals[CELL_CUMULATIVE_WEIGHT, first_child + k] = total
    tree.cell_totals[CELL_WEIGHT, cell] = total


@jit_inline
def _compute_relative_weight(
    expm1_radius: Float64x8, oldest_log2: Float64x8, inverse_2T: float
) -> Float64x8:
    return exp(
        maximum((oldest_log2 - log2_lower_bound(1.0 + expm1_radius)) * (inverse_2T * LN2), -140.0)
    )
