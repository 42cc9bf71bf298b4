"""The sampler's entry points, which divide each epoch into blocks and run them on threads.

The blocks and their random streams depend only on the input, so one seed gives one graph for any
number of threads and any number of parts.
"""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.random import offset_stream
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .collect import collect_edges
from .epochs import Search, build_searches, plan_epoch_batches
from .parts import BlockSlice, assign_blocks
from .state import Block, EdgeModel, ScratchCache
from .tree import POINT_NODE, ZERO_T_LEAF_SIZE
from .weighted_sampling import EDGE_BUFFER_OVERFLOW, SCRATCH_OVERFLOW, sample_block

# A group shares one traversal. With more dimensions or more edges, each query must examine more
# nodes anyway, so more queries can share them, until the query table outgrows the CPU cache.
_GROUP_SIZE_2D, _GROUP_SIZE_PER_AXIS, _GROUP_SIZE_PER_EDGE, _MAX_GROUP_SIZE = 64, 16, 2, 512
# The work of a block, in nodes times (edges per node + d**2). It takes a millisecond or two, far
# more than the overhead of a task. A small epoch is still divided into a few blocks for the
# threads, but a block must be long enough for `threshold_control` to converge.
_BLOCK_WORK, _MIN_BLOCK_COUNT, _MIN_BLOCK_SIZE = 2**17, 16, 1024
# The initial capacity of the scratch lists, below and from _HIGH_DIMENSION on.
_LOW_D_CAPACITY, _HIGH_D_CAPACITY, _HIGH_DIMENSION = 2**13, 2**17, 8
# The initial capacity of a block's edge buffer, relative to its expected edge count.
_EDGE_CAPACITY_FACTOR = 1.5
# The pilot sample that estimates a block's edge count has at least this many groups.
_MIN_PILOT_GROUP_COUNT = 16
# A smaller positive T would change no floating-point result, and 1 / T could overflow.
_MIN_POSITIVE_T = 1e-100
# Allocating the scratch buffers takes longer than sampling a small graph, so a thread keeps them
# between samples. From _HIGH_DIMENSION on they are too large to keep.
_LOW_D_SCRATCH_CACHE = ScratchCache()


class EdgeLimitError(Exception):
    """A sample of independent edges exceeded the ``limit`` that its caller set."""


def sample_fixed_degree_edges(
    radius: Floats,
    directions: Floats,
    cutoff: Floats,
    offsets: Ints,
    drift: float,
    T: float,
    context: ExecutionContext,
    cutoff_shift: int = 0,
) -> Ints:
    """Connect each node to a fixed number of older nodes. `EdgeModel` describes the arguments.

    Returns rows of (older node, newer node). Without ``context.part``, they are sorted by the
    newer node.
    """
    model = _make_edge_model(radius, cutoff, offsets, drift, T, cutoff_shift)
    _check_fixed_degree_model(model)
    unlisted_count = len(radius) + 1 - len(offsets)
    last_offsets = offsets[-2:].tolist()
    edge_count = last_offsets[-1] + unlisted_count * (last_offsets[-1] - last_offsets[0])
    if context.part is not None:
        blocks = _BlockSampler(model, directions, edge_count, context).iter_edge_blocks()
        return collect_edges(blocks, edge_count / context.part[1], context)
    edges = np.empty((edge_count, 2), np.int64)
    _BlockSampler(model, directions, edge_count, context, edges).fill_edges()
    return edges


@jit_kernel
def _check_fixed_degree_model(model: EdgeModel) -> None:
    """Unsorted radii would give wrong edges, and an excess out-degree would never be reached."""
    descent_count = 0
    for node in int_range(1, len(model.radius)):
        descent_count += model.radius[node] < model.radius[node - 1]
    if descent_count:
        raise ValueError("radius must be ascending")
    for node in int_range(len(model.offsets) - 1):
        if model.offsets[node + 1] - model.offsets[node] > node:
            raise ValueError("the out-degree of node j must be at most j")


def sample_independent_edges(
    radius: Floats,
    directions: Floats,
    cutoff: float,
    T: float,
    expected_edge_count: float,
    context: ExecutionContext,
    limit: float = math.inf,
    sides: Ints | None = None,
) -> Iterator[Ints]:
    """Connect each pair independently, and yield the edges in blocks.

    ``radius`` must be ascending. ``expected_edge_count`` sets the sizes of groups and blocks.
    Raises `EdgeLimitError` if there are more than ``limit`` edges.
    With ``sides``, which holds 0 or 1 for each node, edges join only nodes of different sides.
    """
    model = _make_edge_model(radius, np.array([cutoff], float), np.empty(0, np.int64), 0.0, T)
    sampler = _BlockSampler(
        model, directions, expected_edge_count, context, edge_limit=limit, sides=sides
    )
    return _enforce_edge_limit(sampler.iter_edge_blocks(), limit)


class RepeatedEdgeSampler:
    """`sample_independent_edges` for many samples on the same nodes. It builds the trees once."""

    def __init__(
        self,
        radius: Floats,
        directions: Floats,
        T: float,
        expected_edge_count: float,
        context: ExecutionContext,
    ) -> None:
        model = _make_edge_model(radius, np.empty(1), np.empty(0, np.int64), 0.0, T)
        self._sampler = _BlockSampler(model, directions, expected_edge_count, context)
        self._tasks = list(self._sampler.iter_tasks())

    def sample_edge_blocks(self, cutoff: float, index: int, limit: float) -> Iterator[Ints]:
        """Yield the sample with the given ``index``. Samples must not overlap in time."""
        sampler = self._sampler
        sampler.model.cutoff[0], sampler.sample_index, sampler.edge_limit = cutoff, index, limit
        return _enforce_edge_limit(sampler.context.imap(sampler.sample_edges, self._tasks), limit)


def _enforce_edge_limit(blocks: Iterable[Ints], limit: float) -> Iterator[Ints]:
    edge_count = 0
    for block in blocks:
        if (edge_count := edge_count + len(block)) > limit:
            raise EdgeLimitError(f"the sample has more than limit={limit:g} edges")
        yield block


def _make_edge_model(
    radius: Floats, cutoff: Floats, offsets: Ints, drift: float, T: float, cutoff_shift: int = 0
) -> EdgeModel:
    T = T and max(T, _MIN_POSITIVE_T)
    return EdgeModel(np.ascontiguousarray(radius), cutoff, offsets, drift, T, cutoff_shift)


class _Task(NamedTuple):
    """A block that is ready to run on a thread."""

    search: Search
    groups: Ints
    seed: int
    progress: float  # In nodes.
    block_slice: BlockSlice = BlockSlice()


class _BlockSampler:
    """Creates and runs the blocks of one sample. With ``edges``, they write into that array."""

    def __init__(
        self,
        model: EdgeModel,
        directions: Floats,
        expected_edge_count: float,
        context: ExecutionContext,
        edges: Ints | None = None,
        edge_limit: float = math.inf,
        sides: Ints | None = None,
    ) -> None:
        self.model, self.context, self.edges, self.sides = model, context, edges, sides
        self.directions = np.ascontiguousarray(directions)
        self.expected_edge_count, self.edge_limit = expected_edge_count, edge_limit
        self.n, self.d = n, d = directions.shape
        edges_per_node = math.ceil(expected_edge_count / max(n, 1))
        target_group_size = max(
            _GROUP_SIZE_2D + _GROUP_SIZE_PER_AXIS * (d - 2), _GROUP_SIZE_PER_EDGE * edges_per_node
        )
        # A leaf is never divided among groups, so a group must be able to hold one.
        self.group_size = max(ZERO_T_LEAF_SIZE, min(target_group_size, _MAX_GROUP_SIZE))
        self.block_size = max(_MIN_BLOCK_SIZE, _BLOCK_WORK // (edges_per_node + d * d))
        # These capacities are generous estimates. `sample_edges` increases them on overflow.
        max_capacity = _LOW_D_CAPACITY if d < _HIGH_DIMENSION else _HIGH_D_CAPACITY
        self.scratch_capacity = min(4 * n + 512, max_capacity)
        edges_per_block = min(n, self.block_size) * (edges_per_node + 1)
        self.edge_capacity = int(_EDGE_CAPACITY_FACTOR * edges_per_block)
        self.scratch_cache = _LOW_D_SCRATCH_CACHE if d < _HIGH_DIMENSION else ScratchCache()
        self.sample_index = 0  # Selects the random streams of a `RepeatedEdgeSampler`.
        self.assigned_edge_count = 0  # The edges that have been divided among the parts so far.

    def fill_edges(self) -> None:
        """Run all blocks, which write into ``self.edges``."""
        with self.context.track_progress(self.n, "node") as advance:
            for tasks in self._iter_task_batches():
                self.context.map(lambda task: advance(self._run_task(task)[1]), tasks)

    def iter_edge_blocks(self) -> Iterator[Ints]:
        """Run all blocks, and yield their edges in order."""
        with self.context.track_progress(self.n, "node") as advance:
            for edges, progress in self.context.imap(self._run_task, self.iter_tasks()):
                advance(progress)
                yield edges

    def iter_tasks(self) -> Iterator[_Task]:
        """Yield this part's blocks of all epochs."""
        return itertools.chain.from_iterable(self._iter_task_batches())

    def _run_task(self, task: _Task) -> tuple[Ints, float]:
        return task.block_slice.select_edges(self.sample_edges(task)), task.progress

    def _iter_task_batches(self) -> Iterator[Iterator[_Task]]:
        return map(self._iter_batch, plan_epoch_batches(self.n, len(self.model.offsets) > 0))

    def _iter_batch(self, stops: list[int]) -> Iterator[_Task]:
        """Yield this part's blocks of the epochs between descending ``stops``."""
        context = self.context
        for search, groups in build_searches(
            self.model, self.directions, self.sides, stops, self.group_size, context
        ):
            point_count = int(groups[-1, 1])
            size = min(self.block_size, max(point_count // _MIN_BLOCK_COUNT, _MIN_BLOCK_SIZE))
            size = math.ceil(size * search.size_ratio)
            starts = [0]
            if point_count > size:
                starts = (
                    groups[:, 1].searchsorted(np.arange(0, point_count, size), "right").tolist()
                )
            ranges = itertools.pairwise([*starts, len(groups)])
            blocks = [groups[start:stop] for start, stop in ranges if start < stop]
            seeds = (
                context.derive_seed(search.first_node, int(block[0, 0]), *search.stream_key)
                for block in blocks
            )
            tasks = [
                _Task(search, block, seed, search.node_count / len(blocks))
                for block, seed in zip(blocks, seeds, strict=True)
            ]
            yield from self._select_part(tasks, context.part) if context.part else tasks

    def _select_part(self, tasks: list[_Task], part: tuple[int, int]) -> Iterator[_Task]:
        """Yield the blocks of one search that belong to ``part``."""
        edge_counts = self.context.map(self._estimate_edge_count, tasks)
        assigned = list(assign_blocks(edge_counts, self.assigned_edge_count, part))
        self.assigned_edge_count += sum(edge_counts)
        for index, block_slice in assigned:
            progress = tasks[index].search.node_count / len(assigned)
            yield tasks[index]._replace(block_slice=block_slice, progress=progress)

    def _estimate_edge_count(self, task: _Task) -> int:
        """A block's edge count: exact with fixed out-degrees, otherwise from a pilot sample."""
        offsets, groups = self.model.offsets, task.groups
        if len(offsets):
            nodes = task.search.points[POINT_NODE, groups[0, 0] : groups[-1, 1]].astype(np.int64)
            nodes = np.minimum(nodes[nodes >= task.search.first_node], len(offsets) - 2)
            return int((offsets[nodes + 1] - offsets[nodes]).sum())
        # Only every stride-th group is sampled, so the estimate misses a clique that lies between
        # two of them. The stride limits such a clique to a quarter of one part's edges.
        assert self.context.part
        max_clique_size = math.sqrt(self.expected_edge_count / self.context.part[1] / 2)
        stride = min(int(max_clique_size / self.group_size), len(groups) // _MIN_PILOT_GROUP_COUNT)
        pilot_groups = groups[:: max(stride, 1)].copy()
        edge_count = len(self.sample_edges(task._replace(groups=pilot_groups)))
        return max(edge_count * int(np.diff(groups).sum()) // int(np.diff(pilot_groups).sum()), 1)

    def sample_edges(self, task: _Task) -> Ints:
        """Sample a block. After an overflow, repeat it with larger buffers and the same stream."""
        in_place, context = self.edges is not None, self.context
        tree, points, first_node = task.search[:3]
        seed = offset_stream(task.seed, self.sample_index)
        while True:
            scratch_capacity, edge_capacity = self.scratch_capacity, self.edge_capacity
            scratch = self.scratch_cache.get_scratch(
                self.n, self.d, self.group_size, scratch_capacity
            )
            padded_shape = edge_capacity + SIMD_WIDTH, 2
            edges = np.empty(padded_shape, np.int64) if self.edges is None else self.edges
            block = Block(points, task.groups, first_node, seed, edges, in_place, context.cancelled)
            edge_count = sample_block(tree, self.model, block, scratch)
            if edge_count == SCRATCH_OVERFLOW:
                self.scratch_capacity = max(self.scratch_capacity, 4 * scratch_capacity)
            elif edge_count != EDGE_BUFFER_OVERFLOW:
                return edges[: 0 if in_place else edge_count]
            elif edge_capacity > self.edge_limit:
                raise EdgeLimitError
            else:
                self.edge_capacity = max(self.edge_capacity, 2 * edge_capacity)
