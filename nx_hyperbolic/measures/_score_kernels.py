"""The ranks of each node's neighbors among all nodes, by distance."""

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.point_table import compute_separations
from nx_hyperbolic._simd.memory import compress_store
from nx_hyperbolic._simd.ops import make_prefix_mask, popcount
from nx_hyperbolic._simd.types import SIMD_WIDTH


@jit_inline
def _bisect_left(ascending: Floats, start: int, size: int, value: float) -> int:
    """The index of the first of ``size`` values that is >= ``value``. The last one must be."""
    while size > 1:
        half = size >> 1
        start += half * (ascending[np.uint64(start + half - 1)] < value)
        size -= half
    return start


@jit_kernel
def sum_precisions(
    table: Floats,
    offsets: Ints,
    edge_separations: Floats,
    side_boundary: int,
    start: int,
    stop: int,
    scratch: Floats,
    rank_increments: Ints,
) -> float:
    """The sum of the average precisions of a range of nodes.

    ``edge_separations`` holds the ascending separations of each node's edges, from its offset.
    ``scratch`` has one row of n values. ``rank_increments`` has a zero for each separation.
    If ``side_boundary`` is not 0, a node ranks only the nodes on the other side of that index.
    """
    n, total = len(offsets) - 1, 0.0
    for node in int_range(start, stop):
        first, end = offsets[node], offsets[node + 1]
        if first == end:
            continue
        count, max_separation = 0, edge_separations[end - 1]
        left, right = 0, side_boundary if side_boundary else n
        if node < side_boundary:
            left, right = side_boundary, n
        for column in int_range(left, right, SIMD_WIDTH):
            values = compute_separations(table, node, column)
            is_near = (values <= max_separation) & make_prefix_mask(right - column)
            compress_store(scratch, 0, count, values, is_near)
            count += popcount(is_near)
        for k in int_range(count):
            rank_increments[_bisect_left(edge_separations, first, end - first, scratch[0, k])] += 1
        # Every tied node ranks before the neighbor. The initial -1 excludes the node itself.
        rank, precision_sum, tie_count = -1 if left <= node < right else 0, 0.0, 0
        for k in int_range(first, end):
            rank, tie_count = rank + rank_increments[k], tie_count + 1
            if k + 1 == end or edge_separations[k + 1] > edge_separations[k]:
                precision_sum += tie_count * (k + 1 - first) / rank
                tie_count = 0
        total += precision_sum / (end - first)
    return total
