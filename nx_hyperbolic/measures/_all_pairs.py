"""Sums over all the pairs of nodes that can be adjacent."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._inputs.bipartite import read_sides
from nx_hyperbolic._inputs.read import Network, read_simple_edges
lazy from nx_hyperbolic._numerics.point_table import make_point_table
lazy from nx_hyperbolic._simd.types import SIMD_WIDTH

lazy from ._pair_kernels import Bins, fill_histogram

#: Pairs times coordinates in one kernel call, which then takes some tens of milliseconds.
_WORK_PER_BLOCK = 1 << 25
#: The number of columns in a tile, which the kernel keeps in the cache. It is also the most
#: that `fill_row_distances` accepts.
TILE_WIDTH = 512


def reduce_row_blocks(
    compute_block: Callable[[int, int], Any],
    table: Floats,
    context: ExecutionContext,
    first_row: int = 0,
    reducer: Callable[[Iterator[Any]], Any] = sum,
) -> Any:
    """Apply ``reducer`` to ``compute_block(start, stop)`` of fixed blocks of points, on threads."""
    n, rows_per_block = table.shape[1] - SIMD_WIDTH, max(1, _WORK_PER_BLOCK // table.size)
    starts = range(first_row, n or 1, rows_per_block)
    with context.start_execution(n * table.size / 100):
        return reducer(
            context.imap(lambda row: compute_block(row, min(row + rows_per_block, n)), starts)
        )


class PairTable(NamedTuple):
    """A graph as the kernels read it. A bipartite graph's nodes are sorted by side."""

    table: Floats
    edges: Ints  # the larger index first
    node_count: int
    side_boundary: int  # the index of side 1's first node; 0 if the graph has no sides

    def compute_histogram(self, bins: Bins, context: ExecutionContext) -> Any:
        """The histogram of the separations of all pairs; see `fill_histogram`."""
        column_count = self.side_boundary or self.node_count

        def fill_block(start: int, stop: int) -> Any:
            counts, cells = np.zeros(len(bins.limits), np.int64), np.zeros((bins.cell_count, 2))
            scratch = np.empty((1, TILE_WIDTH + SIMD_WIDTH))
            fill_histogram(self.table, bins, start, stop, column_count, scratch, counts, cells)
            return cells if bins.cell_count else counts

        return reduce_row_blocks(fill_block, self.table, context, self.side_boundary)


def read_pair_table(G: Network, points: Points) -> PairTable:
    """G's edges and sides, with its ``points``."""
    edges, side_boundary = read_simple_edges(G), 0
    if (sides := read_sides(G, edges)) is not None:
        order, side_boundary = np.argsort(sides, kind="stable"), len(sides) - int(sides.sum())
        points, edges = points.select_points(order), np.sort(np.argsort(order)[edges])[:, ::-1]

    return PairTable(make_point_table(points), edges, len(points.radius), side_boundary)
