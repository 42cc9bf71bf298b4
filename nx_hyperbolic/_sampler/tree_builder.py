"""Build a `Tree` on several threads, and divide its points into groups.

The nodes are first sorted into the root's buckets, one chunk per task. Then each child of the root
is built by one task. `tree_kernels` has the compiled code.

Cell numbers depend on the timing of the threads, but nothing else does: the children of a cell are
contiguous and ordered, and so are the points.
"""

import operator
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, zip_longest

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .allocation import allocate_zeros
from .state import EdgeModel
from .tree import (
    CELL_STOP,
    FANOUT,
    POINT_DIRECTION,
    POINT_NODE,
    POINTS_PER_CELL,
    ZERO_T_LEAF_SIZE,
    Tree,
)
from .tree_kernels import (
    ALL_STEPS,
    CHUNK_SIZE,
    STEP_ACCUMULATE,
    STEP_ALLOCATE,
    STEP_COUNT,
    STEP_SCATTER,
    STEP_SPLIT,
    BuildBuffers,
    SharedBuildState,
    run_build_steps,
)

type _Task = Callable[[], None]


def build_trees(
    model: EdgeModel,
    directions: Floats,
    sizes: list[int],
    group_size: int,
    context: ExecutionContext,
) -> Iterator[tuple[Tree, Ints]]:
    """For each of ``sizes``, build a tree of that many of the first nodes.

    Yields each tree with its groups, which are rows of (start, stop) that divide its points into
    compact regions. The trees pass through each stage together, so the threads synchronize only
    three times.
    """
    return _run_builders(
        [_TreeBuilder(model, directions[:size], group_size) for size in sizes], context
    )


def build_subset_trees(
    model: EdgeModel,
    directions: Floats,
    subsets: list[Ints],
    group_size: int,
    context: ExecutionContext,
) -> Iterator[tuple[Tree, Ints]]:
    """Like `build_trees`, for non-empty ascending arrays of nodes.

    The POINT_NODE rows hold the numbers in ``subsets``, not indices into them.
    """
    builders: list[_TreeBuilder] = [
        _SubsetTreeBuilder(model, directions, subset, group_size) for subset in subsets
    ]
    return _run_builders(builders, context)


def _run_builders(
    builders: list[_TreeBuilder], context: ExecutionContext
) -> Iterator[tuple[Tree, Ints]]:
    for stage in zip_longest(*(builder.iter_stages() for builder in builders), fillvalue=()):
        context.map(operator.call, chain.from_iterable(stage))
    while builders:
        yield builders.pop(0).finish_tree()


class _TreeBuilder:
    """Builds one tree."""

    def __init__(self, model: EdgeModel, directions: Floats, group_size: int) -> None:
        self.n, self.d = directions.shape
        n, max_cell_count = self.n, _bound_cell_count(self.n)
        points = np.empty((POINT_DIRECTION + self.d, n + 2 * SIMD_WIDTH))
        # This capacity is an upper bound. Pages that are never written take no physical memory.
        box_shape = POINT_DIRECTION + self.d, max_cell_count
        low, high = allocate_zeros(box_shape), allocate_zeros(box_shape)
        # The root always keeps only POINTS_PER_CELL points, so it cannot be a larger leaf.
        leaf_size = ZERO_T_LEAF_SIZE if model.T == 0 and n > ZERO_T_LEAF_SIZE else POINTS_PER_CELL
        sums = allocate_zeros((3, max_cell_count))
        self.tree = Tree(
            points, low, high, sums, np.empty((max_cell_count, 4), np.int32), leaf_size
        )
        self.shared = SharedBuildState(
            model.radius,
            directions,
            np.empty(n, np.uint8),
            np.zeros((-(-n // CHUNK_SIZE), FANOUT + 1), np.int64),
            np.zeros(n + 1, np.bool_),
            np.empty(1, np.int64),
            group_size,
            model.drift,
            model.T,
        )

    def iter_stages(self) -> Iterator[list[_Task]]:
        """Yield lists of tasks that may run concurrently. Each must finish before the next."""
        run_steps = partial(run_build_steps, self.tree, self.shared)
        if self.n <= CHUNK_SIZE:
            yield [partial(run_steps, _allocate_buffers(self.n, self.d), ALL_STEPS, 0)]
            return

        def run_task(size: int, steps: int, index: int) -> None:
            run_steps(_allocate_buffers(size, self.d), steps, index)

        chunk_starts, root_buffers = range(0, self.n, CHUNK_SIZE), _allocate_buffers(0, self.d)
        yield [partial(run_steps, root_buffers, STEP_COUNT, first) for first in chunk_starts]
        run_steps(root_buffers, STEP_ALLOCATE, 0)
        yield [partial(run_task, CHUNK_SIZE, STEP_SCATTER, first) for first in chunk_starts]
        run_steps(root_buffers, STEP_SPLIT, 0)
        children = self.tree.cells[1 : self.shared.cell_count[0], : CELL_STOP + 1].tolist()
        yield [
            partial(run_task, stop - start, STEP_SPLIT | STEP_ACCUMULATE, cell)
            for cell, (start, stop) in enumerate(children, 1)
        ]
        run_steps(root_buffers, STEP_ACCUMULATE, 0)

    def finish_tree(self) -> tuple[Tree, Ints]:
        return self.tree, _make_ranges(self.shared.is_group_start.nonzero()[0])


class _SubsetTreeBuilder(_TreeBuilder):
    """Builds the tree of a subset of the nodes."""

    def __init__(self, model: EdgeModel, directions: Floats, nodes: Ints, group_size: int) -> None:
        super().__init__(replace(model, radius=model.radius[nodes]), directions[nodes], group_size)
        self.nodes = nodes

    def finish_tree(self) -> tuple[Tree, Ints]:
        tree, groups = super().finish_tree()
        cells = slice(1, self.shared.cell_count[0])  # The root has no bounding box.
        for row in (
            tree.points[POINT_NODE, : self.n],
            tree.box_min[POINT_NODE, cells],
            tree.box_max[POINT_NODE, cells],
        ):
            row[:] = self.nodes[row.astype(np.intp)]
        # The own points of a large cell are far apart, and in a subset they can be queries of any
        # epoch. Each becomes a group, because a shared traversal would list every node in the cell.
        start, stop = tree.cells[: cells.stop, : CELL_STOP + 1].T
        own_points = start[stop - start > FANOUT * self.shared.group_size, None] + np.arange(
            POINTS_PER_CELL
        )
        return tree, _make_ranges(np.union1d(groups, own_points))


def split_groups(groups: Ints, max_size: int) -> Ints:
    """Split a tree's groups into ranges of at most ``max_size`` points."""
    start, stop = groups.T
    offset = np.arange(stop[-1]) - start.repeat(stop - start)
    return _make_ranges(np.append(np.flatnonzero(offset % max_size == 0), stop[-1]))


def _make_ranges(bounds: Ints) -> Ints:
    """Rows of (start, stop) between consecutive ``bounds``."""
    return bounds.repeat(2)[1:-1].reshape(-1, 2)


def _bound_cell_count(n: int) -> int:
    """An upper bound on the cell count: a parent has POINTS_PER_CELL points, a leaf has >= 1."""
    return n * FANOUT // (POINTS_PER_CELL + FANOUT - 1) + FANOUT + 2 * SIMD_WIDTH


def _allocate_buffers(n: int, d: int) -> BuildBuffers:
    return BuildBuffers(
        np.empty((2, n + FANOUT + SIMD_WIDTH)),
        np.empty(n, np.int32),
        np.empty(_bound_cell_count(n), np.int32),
        np.empty((2, FANOUT + 1), np.int64),
        np.empty(POINT_DIRECTION + d),
    )
