"""The sampler's input, and the buffers in which it works.

Lengths are in units of the curvature radius. Nodes are numbered by ascending radius. Node j, the
*query*, chooses its edges among the *older* nodes i < j. For this query, every node i lies at
``radius[i] + drift * radius[j]``, and a pair has the connection probability
p = 1 / (1 + exp((distance - cutoff[j]) / 2T)).

A *group* is a set of nearby queries that share one traversal of the tree. A *block* is a sequence
of groups with its own random stream, and is the task that a thread runs.

The buffers are tables with one row for each field and one column for each item, so that a SIMD load
reads one field of consecutive items. In a table of floats, indices and counts are floats too.
"""

import threading
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.types import FLOAT32_WIDTH, SIMD_WIDTH

from .allocation import PAGE_SIZE, allocate_at_offset
from .tree import POINT_DIRECTION, POINT_NODE


@dataclass(frozen=True)
class EdgeModel(UnsignedIndexRecord):
    """The distribution of the edges, apart from the nodes' directions."""

    radius: Floats  # Ascending.
    # Node j has cutoff[j >> cutoff_shift]. With fixed out-degrees at T = 0, it only sets the first
    # threshold. With independent edges, all nodes have cutoff[0].
    cutoff: Floats
    # Node j draws offsets[j + 1] - offsets[j] older nodes without replacement, with weights p.
    # Nodes past the end of the array have the last out-degree. If the array is empty, each pair
    # is an edge independently with probability p.
    # An out-degree is at most j, the number of older nodes.
    offsets: Ints
    drift: float  # Node j sees an older node i at radius[i] + drift * radius[j].
    T: float
    cutoff_shift: int = 0


@dataclass(frozen=True)
class Block(UnsignedIndexRecord):
    """A sequence of groups, and the array that receives their edges."""

    # The points of the tree that holds the queries. In a bipartite graph, another tree is searched.
    points: Floats
    groups: Ints  # One row of (start, stop) in ``points`` for each group.
    first_node: int  # Only the nodes from this one on are queries.
    rng_counter: int  # The position of the block's first random number.
    edges: Ints  # Rows of (older node, newer node).
    in_place: bool  # Whether `EdgeModel.offsets` gives the rows. Otherwise they start at 0.
    cancelled: NDArray[np.bool_]  # One flag, which another thread may set.


# Rows of `Scratch.queries`. It also has the rows POINT_EXPM1_RADIUS and POINT_NODE.
QUERY_CUTOFF = 0
(
    # Two fields of `bounds.QueryFactors`.
    QUERY_SINH_FACTOR,
    QUERY_DRIFT_FACTOR,
    # `bounds.compute_group_bounds` defines these three.
    QUERY_KEY_THRESHOLD,
    QUERY_LINEAR_THRESHOLD,
    QUERY_INVERSE_SCALE,
    QUERY_FIRST_EDGE,  # The query's first row in `Block.edges`.
    QUERY_SELECTED_COUNT,  # The number of edges that it has.
    QUERY_REMAINING_COUNT,  # The number of edges that it still needs.
    QUERY_FIRST_EVENT,  # The number of events that earlier queries have.
    QUERY_CANDIDATE_STOP,  # The end of its columns in `Scratch.candidates`.
    QUERY_SELECTION,  # The result of `selection.mask_smallest_keys`.
    QUERY_DIRECTION,  # The first of d rows.
) = range(POINT_DIRECTION, POINT_DIRECTION + 12)

# `Scratch.points` has the rows of `Tree.points`, except that this row replaces the cumulative
# weight. It holds minus the uniform variate of an event, and 0 for a near node.
POINT_EVENT_DRAW = 0

# Rows of `Scratch.filter_points` and `Scratch.filter_queries`, which `near_filter` defines. They
# also have the rows POINT_NODE and POINT_DIRECTION.
FILTER_FACTOR, FILTER_RADIUS = range(POINT_NODE)

# Rows of `Scratch.far_entries`: the end of the entry's interval on the rate axis, the index of its
# point or cell, its kind, and a few evenly spaced cumulative rates that speed up the search.
FAR_CUMULATIVE_RATE, FAR_ITEM, FAR_KIND, FAR_COARSE_INDEX = range(4)
# Values of FAR_KIND. A cell's interval is divided among its nodes equally or by their weights.
KIND_POINT, KIND_CELL_BY_COUNT, KIND_CELL_BY_WEIGHT = range(3)

# Rows of `Scratch.events`: the offset within the item's interval, the point or cell, the length of
# the interval, the query, and a list of the events that are still in a cell.
EVENT_OFFSET, EVENT_ITEM, EVENT_LENGTH, EVENT_QUERY, EVENT_PENDING = range(5)

# Rows of `Scratch.candidate_indices`: the columns of `Scratch.points`, of `Scratch.queries`, and
# for a near pair of `Scratch.near_draws` and `Scratch.near_estimates`.
INDEX_POINT, INDEX_QUERY, INDEX_PAIR = range(3)

# Rows of `Scratch.candidates`. The key is infinite if the pair does not arrive.
CANDIDATE_KEY, CANDIDATE_DRAW, CANDIDATE_TEMP = range(3)
# This exceeds the key of every arrival. Other candidates have keys of 1e308 or infinity.
MAX_ARRIVAL_KEY = 1e305
# Keys are computed once this many candidates, or near pairs, have accumulated.
CANDIDATE_BATCH_SIZE, PAIR_BATCH_SIZE = 256, 4096
# The number of queries whose squared chords are computed in one pass over the near list.
# `near_filter.bound_near_chords` is unrolled for this value.
QUERIES_PER_PASS = 4

_FLOATS_PER_PAGE = PAGE_SIZE // 8


@dataclass(frozen=True)
class Scratch(UnsignedIndexRecord):
    """The buffers of one thread."""

    queries: Floats  # The nodes of the current group that still need edges.
    box: Floats  # Their minimum and maximum, with a column for each row of `Tree.points`.
    # The near nodes, which each query examines individually, and then the node of each event.
    points: Floats
    filter_queries: NDArray[np.float32]
    filter_points: NDArray[np.float32]
    max_draws: NDArray[np.float32]  # At T > 0, a bound on each near point's draws that can arrive.
    estimate_offsets: NDArray[np.float32]  # At T = 0, what is added to each one's stored estimate.
    squared_chords: NDArray[np.float32]  # From QUERIES_PER_PASS queries to each near point.
    # For a batch's near pairs, query after query: the draws at T > 0, and the estimates at T = 0.
    near_draws: NDArray[np.uint16]
    near_estimates: NDArray[np.float32]
    near_masks: NDArray[np.uint16]  # One bit for each of those pairs, set if it is a candidate.
    far_entries: Floats  # The nodes and cells that are sampled by Poisson thinning.
    cell_queue: Floats  # The cells that the traversal opens.
    events: Floats  # The events of the Poisson process on the rate axis.
    candidate_indices: Ints  # The pairs that may arrive, for a batch of queries.
    candidates: Floats  # Their values.
    control: Floats  # The state of `threshold_control`.
    selected_bitset: Ints  # One bit for each node, set while it is excluded for the current query.


def allocate_scratch(n: int, d: int, group_size: int, capacity: int) -> Scratch:
    """Allocate buffers whose lists have at least ``capacity`` columns."""
    capacity = _round_up(capacity, _FLOATS_PER_PAGE) + SIMD_WIDTH
    # These lists hold near points and events. The excess over twice the capacity is more than
    # CANDIDATE_BATCH_SIZE.
    pair_capacity = 2 * capacity + _FLOATS_PER_PAGE - SIMD_WIDTH
    query_capacity, row_count = (group_size // SIMD_WIDTH + 2) * SIMD_WIDTH, POINT_DIRECTION + d
    # A CPU cache maps an address by its offset within a page. So each row starts one cache line
    # later in the page than the previous row, or the rows would evict each other. Also, a table
    # that a loop writes starts well past the tables that it reads, or each load would wait for
    # earlier stores with the same offset (4K aliasing).
    return Scratch(
        queries=allocate_at_offset((QUERY_DIRECTION + d, query_capacity), 0),
        box=np.zeros((2, row_count)),
        points=allocate_at_offset((row_count, pair_capacity), 0),
        filter_queries=allocate_at_offset((row_count, query_capacity), 5, np.float32),
        filter_points=allocate_at_offset((row_count, capacity + SIMD_WIDTH), 2, np.float32),
        squared_chords=allocate_at_offset((QUERIES_PER_PASS, capacity + SIMD_WIDTH), 4, np.float32),
        max_draws=allocate_at_offset((capacity + SIMD_WIDTH,), 3, np.float32),
        estimate_offsets=allocate_at_offset((capacity + SIMD_WIDTH,), 3, np.float32),
        near_draws=allocate_at_offset((PAIR_BATCH_SIZE + pair_capacity,), 6, np.uint16),
        near_estimates=allocate_at_offset((PAIR_BATCH_SIZE + pair_capacity,), 6, np.float32),
        near_masks=np.zeros((PAIR_BATCH_SIZE + capacity) // FLOAT32_WIDTH + 1, np.uint16),
        candidate_indices=allocate_at_offset((3, pair_capacity), 7, np.int32),
        far_entries=allocate_at_offset((4, capacity), 4),
        cell_queue=allocate_at_offset((1, capacity), 6),
        events=allocate_at_offset((5, capacity), 0),
        candidates=allocate_at_offset((3, pair_capacity), 3),
        control=np.zeros(SIMD_WIDTH),
        selected_bitset=np.zeros(n // 64 + 1, np.int64),
    )


class ScratchCache(threading.local):
    """Each thread's most recent `Scratch`. No block depends on the contents that another left."""

    _sizes: tuple[int, int, int, int] | None = None

    def get_scratch(self, n: int, d: int, group_size: int, capacity: int) -> Scratch:
        """Like `allocate_scratch`, but reuses the calling thread's buffers if the sizes match."""
        sizes = _round_up(n, _FLOATS_PER_PAGE), d, group_size, _round_up(capacity, _FLOATS_PER_PAGE)
        if sizes != self._sizes:
            self._scratch, self._sizes = allocate_scratch(*sizes), sizes
        return self._scratch


def _round_up(value: int, step: int) -> int:
    return -(-value // step) * step
