"""Divide an epoch's edges evenly among the parts of ``part=(k, K)``.

Each block is an interval whose length is its estimated edge count. The intervals are concatenated,
and each part takes an equal range of the total. A block that spans two ranges is sampled by both
parts, and each keeps a slice of its edges. So the parts make up the whole graph however poor the
estimates are, and they are exactly even if the estimates are exact.
"""

from collections.abc import Iterator
from typing import NamedTuple

from nx_hyperbolic._core.types import Ints


class BlockSlice(NamedTuple):
    """The edges of a block from the fraction ``start / length`` to ``stop / length``."""

    start: int = 0
    stop: int = 1
    length: int = 1

    def select_edges(self, edges: Ints) -> Ints:
        """This slice of the block's ``edges``."""
        return edges[len(edges) * self.start // self.length : len(edges) * self.stop // self.length]


def assign_blocks(
    lengths: list[int], assigned_edge_count: int, part: tuple[int, int]
) -> Iterator[tuple[int, BlockSlice]]:
    """Yield the index of each block that ``part`` samples, with the slice that it keeps.

    ``assigned_edge_count`` is the total length of earlier epochs. It rotates the order of the
    parts, so that the remainders go to each part in turn.
    """
    part_index, part_count = part
    base_length, remainder = divmod(sum(lengths), part_count)
    rank = (part_index - assigned_edge_count) % part_count
    start = rank * base_length + min(rank, remainder)
    stop = start + base_length + (rank < remainder)
    for index, length in enumerate(lengths):
        if max(start, 0) < min(stop, length):
            yield index, BlockSlice(max(start, 0), min(stop, length), length)
        start, stop = start - length, stop - length
