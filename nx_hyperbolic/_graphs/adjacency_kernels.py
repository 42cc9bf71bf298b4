"""Kernels on a graph in compressed sparse row (CSR) format.

``marks`` is a scratch array with one element per node, which the caller fills with -1.
"""

from typing import Any

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Ints


@jit_inline
def _mark_neighbors(row_start: Ints, neighbors: Ints, node: int, marks: Ints) -> None:
    for k in int_range(row_start[node], row_start[node + 1]):
        marks[np.uint64(neighbors[k])] = node


@jit_kernel
def count_common_neighbors(
    row_start: Ints, neighbors: Ints, pairs: Ints, marks: Ints, common_counts: Ints
) -> None:
    """Write the number of common neighbors of each pair to ``common_counts``.

    The neighbors of the first node are marked once for each run of pairs that share it. So it
    is fastest if the first node has the larger degree and the pairs are sorted by it.
    """
    for k in int_range(len(pairs)):
        hub, other = pairs[k, 0], pairs[k, 1]
        if k == 0 or hub != pairs[k - 1, 0]:
            _mark_neighbors(row_start, neighbors, hub, marks)
        count = 0
        for entry in int_range(row_start[other], row_start[other + 1]):
            count += marks[np.uint64(neighbors[entry])] == hub
        common_counts[k] = count


def select_non_edges(adjacency: Any, pairs: Ints) -> Ints:
    """The ``pairs`` that are not edges of the CSR matrix, in order. ``pairs`` is overwritten."""
    marks = np.full(adjacency.shape[0], -1, np.int32)
    return pairs[: _compact_non_edges(adjacency.indptr, adjacency.indices, pairs, marks)]


@jit_kernel
def _compact_non_edges(row_start: Ints, neighbors: Ints, pairs: Ints, marks: Ints) -> int:
    """Move the non-edges to the front of ``pairs``, and return their number.

    It is fastest if consecutive pairs have the same second node.
    """
    count, marked_node = 0, -1
    for k in int_range(len(pairs)):
        first, second = pairs[k, 0], pairs[k, 1]
        if second != marked_node:
            _mark_neighbors(row_start, neighbors, second, marks)
        pairs[count, 0], pairs[count, 1], marked_node = first, second, second
        count += marks[np.uint64(first)] != second
    return count
