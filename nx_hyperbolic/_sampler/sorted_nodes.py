"""The nodes of a static model, sorted by radius as the sampler requires."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints

lazy from .collect import collect_edges, scatter_nodes
lazy from .edges import sample_independent_edges

# Sorting fewer keys than this takes less time than passing them to another thread.
_MIN_PARTITION_SIZE = 1 << 16
# Below this size, the overhead of packing the keys exceeds the time of NumPy's stable argsort.
_MIN_PACKED_SORT_SIZE = 512


@dataclass(frozen=True)
class RadiusSortedNodes:
    """Ascending radii at zeta = 1, with each node's direction and label.

    With ``sides``, which holds 0 or 1 in the same order, edges join only nodes of different sides.
    """

    radius: Floats
    directions: Floats
    labels: Ints
    sides: Ints | None = None

    @classmethod
    def from_unsorted(
        cls,
        radius: Floats,
        directions: Floats,
        context: ExecutionContext,
        sides: Ints | None = None,
    ) -> RadiusSortedNodes:
        """Sort nodes whose labels are their indices. ``radius`` must not be negative."""
        labels = argsort_nonnegative(radius, context)
        sides = None if sides is None else sides[labels]
        return cls(
            take_rows(radius, labels, context),
            take_rows(directions, labels, context),
            labels,
            sides,
        )

    def order_by_label(self, context: ExecutionContext) -> tuple[Floats, Floats]:
        """The radii and directions indexed by label, which is the inverse of `from_unsorted`."""
        radius, directions = np.empty_like(self.radius), np.empty_like(self.directions)
        context.map_chunks(
            lambda rows: scatter_nodes(
                self.radius[rows], self.directions[rows], self.labels[rows], radius, directions
            ),
            len(radius),
        )
        return radius, directions

    def sample_edge_blocks(
        self,
        R: float,
        T: float,
        expected: float,
        context: ExecutionContext,
        limit: float = math.inf,
    ) -> Iterator[Ints]:
        """Sample edges between indices in the sorted order; see `sample_independent_edges`."""
        return sample_independent_edges(
            self.radius, self.directions, R, T, expected, context, limit, self.sides
        )

    def sample_label_pairs(
        self,
        R: float,
        T: float,
        expected: float,
        context: ExecutionContext,
        limit: float = math.inf,
    ) -> Ints:
        """Like `sample_edges`, as int32 and with the older node first. Allows an edge ``limit``."""
        labels = self.labels.astype(np.int32)
        blocks = self.sample_edge_blocks(R, T, expected, context, limit)
        return np.concatenate([np.empty((0, 2), np.int32), *map(labels.take, blocks)])

    def sample_edges(self, R: float, T: float, expected: float, context: ExecutionContext) -> Ints:
        """Sample independent edges between node labels, with the smaller label first."""
        fraction = 1.5 / context.part[1] if context.part else 1
        return collect_edges(
            self.sample_edge_blocks(R, T, expected, context),
            fraction * expected,
            context,
            self.labels,
        )


def take_rows(values: Floats, order: Ints, context: ExecutionContext) -> Floats:
    """``values[order]``, computed on the threads of ``context``."""
    output = np.empty((len(order), *values.shape[1:]))
    context.map_chunks(
        lambda rows: values.take(order[rows], axis=0, out=output[rows], mode="clip"), len(order)
    )
    return output


def argsort_nonnegative(values: Floats, context: ExecutionContext) -> Ints:
    """A stable argsort of non-negative floats, several times as fast as NumPy's.

    Such floats have the same order as their bit patterns. The lowest bits are replaced by the
    index, so a plain sort leaves only near-ties out of order, and those are sorted again.
    """
    n = len(values)
    if n < _MIN_PACKED_SORT_SIZE:
        return values.argsort(kind="stable").astype(np.int32)
    index_mask = np.uint64((1 << n.bit_length()) - 1)
    keys, order = np.empty(n, np.uint64), np.empty(n, np.int32)

    def pack_keys(rows: slice) -> None:
        np.bitwise_and(values[rows].view(np.uint64), ~index_mask, out=keys[rows])
        keys[rows] |= np.arange(rows.start, rows.stop, dtype=np.uint64)

    def unpack_keys(rows: slice) -> Ints:
        """Store the order, and return the indices whose truncated key equals the next one."""
        order[rows] = keys[rows] & index_mask
        chunk_keys = keys[rows.start : rows.stop + 1]
        return np.flatnonzero((chunk_keys[1:] ^ chunk_keys[:-1]) <= index_mask) + int(rows.start)

    context.map_chunks(pack_keys, n)
    partitions = [keys]
    while len(partitions) < context.thread_count and len(partitions[0]) > _MIN_PARTITION_SIZE:
        partitions = [
            half for halves in context.map(_split_at_median, partitions) for half in halves
        ]
    context.map(np.ndarray.sort, partitions)
    tied = np.concatenate([np.empty(0, np.int64), *context.map_chunks(unpack_keys, n)])
    if len(tied):
        tied = np.union1d(tied, tied + 1)
        order[tied] = order[tied][np.argsort(values[order[tied]], kind="stable")]
    return order


def _split_at_median(keys: Ints) -> tuple[Ints, Ints]:
    """Partition ``keys`` in place at the median, so that two threads can sort one half each."""
    middle = len(keys) // 2
    keys.partition(middle)
    return keys[:middle], keys[middle:]
