"""Barnes-Hut interaction lists over the components of a mixture.

A mixture is a table of *cells*, each one community or several merged. Many communities form a
binary tree, in which cell k has the children 2k + 1 and 2k + 2. The *interaction list* of a
community is a row of cells that contain every community exactly once, padded with -1. It starts
as the root, and the cell that is largest relative to its distance is split repeatedly, so that
near communities are exact and distant ones are merged.
"""

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints

# Columns of the cell table. A cell contains the communities of ranks CELL_FIRST_RANK to
# CELL_LAST_RANK. Their mean squared distances from its centroid lie between CELL_MIN_VARIANCE, the
# smallest of their own variances, and CELL_MIN_VARIANCE + CELL_EXTENT.
(
    CELL_WEIGHT,
    CELL_CONCENTRATION,
    CELL_MIN_VARIANCE,
    CELL_EXTENT,
    CELL_FIRST_RANK,
    CELL_LAST_RANK,
    CELL_MEAN,
) = range(7)
# The maximum length of an interaction list.
MAX_INTERACTIONS = 64
# A cell is split while its extent exceeds this fraction of its squared distance.
_OPENING_THRESHOLD = 0.1


@jit_inline
def compute_squared_chord(cells: Floats, cell: int, points: Floats, point: int) -> float:
    """Return the squared Euclidean distance from a point to a cell's mean."""
    result = 0.0
    for axis in int_range(points.shape[1]):
        delta = points[point, axis] - cells[cell, CELL_MEAN + axis]
        result += delta * delta
    return result


def build_interaction_lists(cells: Floats, means: Floats, ranks: Ints) -> Ints:
    """Return the interaction list of each community whose row in ``means`` is in ``ranks``."""
    interaction_lists = np.full((len(ranks), MAX_INTERACTIONS), -1, np.int64)
    _fill_interaction_lists(cells, means, ranks, interaction_lists, np.empty(MAX_INTERACTIONS))
    return interaction_lists


@jit_kernel
def _fill_interaction_lists(
    cells: Floats, means: Floats, ranks: Ints, interaction_lists: Ints, split_priority: Floats
) -> None:
    """Split the cells that contain the community, then those of the largest angular size."""
    for row in int_range(len(ranks)):
        rank, split_index = ranks[row], 0
        interaction_lists[row, 0] = 0
        for count in int_range(1, MAX_INTERACTIONS):
            first_child = 2 * interaction_lists[row, split_index] + 1
            for child in int_range(2):
                cell, index = first_child + child, count if child else split_index
                squared_distance = (
                    0.0
                    if cells[cell, CELL_FIRST_RANK] <= rank <= cells[cell, CELL_LAST_RANK]
                    else 1.0
                )
                squared_distance *= (
                    compute_squared_chord(cells, cell, means, rank) + cells[cell, CELL_MIN_VARIANCE]
                )
                interaction_lists[row, index] = cell
                split_priority[index] = cells[cell, CELL_EXTENT] / (squared_distance + 1e-200)
            max_priority, split_index = _OPENING_THRESHOLD, -1
            for index in int_range(count + 1):
                if split_priority[index] > max_priority:
                    max_priority, split_index = split_priority[index], index
            if split_index < 0:
                break
