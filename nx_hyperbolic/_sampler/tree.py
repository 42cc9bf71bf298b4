"""The spatial index: a k-d tree on directions that keeps old nodes near the root.

Nodes are numbered by ascending radius, so an *older* node is nearer to the origin and more likely
to have long edges. Each cell stores the POINTS_PER_CELL oldest nodes of its subtree as its *own
points*, and distributes the others among at most FANOUT children. A traversal therefore visits the
hubs first, and can stop at a cell whose oldest node is too far away.

A *point* is a node's column in `Tree.points`. Its radius is stored as expm1(radius); see
`_numerics.metric`. The *weight* of a node is exp(-radius / 2T).
"""

from dataclasses import dataclass

from nx_hyperbolic._compiler.jit import jit_inline
from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.memory import load
from nx_hyperbolic._simd.ops import (
    broadcast,
    make_prefix_mask,
    maximum,
    minimum,
    reduce_max,
    reduce_min,
    where,
)
from nx_hyperbolic._simd.types import SIMD_WIDTH

POINTS_PER_CELL = 16
# At T = 0 a cell with at most this many points is a leaf, because a child with two or three points
# costs more than it saves. At T > 0 the limit is POINTS_PER_CELL, because `far_field` searches a
# cell's own points with two SIMD vectors.
ZERO_T_LEAF_SIZE = 2 * POINTS_PER_CELL
FANOUT_BITS = 4
FANOUT = 1 << FANOUT_BITS

# Rows of `Tree.points`. The cumulative weight runs over the own points of one cell. The direction
# occupies the rows from POINT_DIRECTION on. `Tree.box_min` and `Tree.box_max` hold each cell's
# minimum and maximum in the same rows.
POINT_CUMULATIVE_WEIGHT, POINT_EXPM1_RADIUS, POINT_NODE, POINT_DIRECTION = range(4)
# Rows of `Tree.cell_totals`: the weight of a cell's subtree relative to its oldest node, the
# cumulative weight within its parent (continuing after the parent's own points), and the number of
# nodes in its subtree.
CELL_WEIGHT, CELL_CUMULATIVE_WEIGHT, CELL_SIZE = range(3)
# Columns of `Tree.cells`: the range of points in the subtree, with the own points first, and the
# inclusive range of children.
CELL_START, CELL_STOP, CELL_FIRST_CHILD, CELL_LAST_CHILD = range(4)


@dataclass(frozen=True)
class Tree(UnsignedIndexRecord):
    """Cell 0 is the root. The points of a subtree are contiguous."""

    points: Floats
    box_min: Floats
    box_max: Floats
    cell_totals: Floats
    cells: Ints
    leaf_size: int  # The maximum number of points in a cell without children.


@jit_inline
def get_own_points_stop(tree: Tree, cell: int) -> int:
    """The index after the last own point of ``cell``."""
    start, stop = tree.cells[cell, CELL_START], tree.cells[cell, CELL_STOP]
    return stop if stop - start <= tree.leaf_size else start + POINTS_PER_CELL


@jit_inline
def compute_min_max(table: Floats, row: int, start: int, stop: int) -> tuple[float, float]:
    """The smallest and largest of ``table[row, start:stop]``."""
    first = table[row, start]
    low = high = broadcast(first)
    for k in int_range(start, stop, SIMD_WIDTH):
        values = where(make_prefix_mask(stop - k), load(table, row, k), first)
        low, high = minimum(low, values), maximum(high, values)
    return reduce_min(low), reduce_max(high)
