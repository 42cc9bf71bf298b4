"""Divide the nodes into epochs, and build the tree that each epoch searches.

An *epoch* is a range of node numbers. Its nodes search a tree of all nodes up to the end of the
range. Epochs are processed from the youngest to the oldest.

In a bipartite graph an epoch has one tree for each side. The queries in one tree search the
other, so no pair within a side is ever examined.
"""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints

from .state import EdgeModel
from .tree import Tree
from .tree_builder import build_subset_trees, build_trees, split_groups

# The ratio between the sizes of consecutive trees. A larger ratio builds fewer trees, but a
# group's bounds are those of its oldest query, so its queries should be similar in age.
_EPOCH_RATIO = 4
# With fixed out-degrees, memory peaks with the largest tree and the edges of its epoch. Above
# this size, that epoch therefore uses a smaller ratio.
_LARGE_TREE_SIZE, _LARGE_EPOCH_RATIO = 2**22, 2
# Up to this many nodes form one epoch, because examining all pairs costs less than another tree.
_MAX_OLDEST_EPOCH_SIZE = 512


class Search(NamedTuple):
    """The queries of one epoch, or of one of its sides, and the tree that they search."""

    tree: Tree
    points: Floats  # The points of the tree that holds the queries.
    first_node: int
    node_count: float  # The amount by which this search advances the progress bar.
    stream_key: tuple[int, ...] = ()  # Gives the two sides different random streams.
    size_ratio: float = 1.0  # The size of the queries' tree over that of ``tree``, at most 1.


def plan_epoch_batches(n: int, has_fixed_degree: bool) -> list[list[int]]:
    """The descending epoch boundaries of each batch of epochs whose trees are built together.

    Each large epoch is a batch of its own, so its tree is built only when it is needed and is
    freed before memory use peaks. All other epochs form the last batch.
    """
    stops = [n]
    while stop := stops[-1]:
        is_largest = stop == n > _LARGE_TREE_SIZE
        ratio = _LARGE_EPOCH_RATIO if is_largest and has_fixed_degree else _EPOCH_RATIO
        stops.append(stop // ratio if stop > _MAX_OLDEST_EPOCH_SIZE else 0)
    large_count = sum(stop > _LARGE_TREE_SIZE for stop in stops)
    return [*(stops[epoch : epoch + 2] for epoch in range(large_count)), stops[large_count:]]


def build_searches(
    model: EdgeModel,
    directions: Floats,
    sides: Ints | None,
    stops: list[int],
    group_size: int,
    context: ExecutionContext,
) -> Iterator[tuple[Search, Ints]]:
    """Yield the searches of the epochs between descending ``stops``, each with its groups."""
    epochs = list(itertools.pairwise(stops))
    if sides is None:
        trees = build_trees(model, directions, stops[:-1], group_size, context)
        for (stop, start), (tree, groups) in zip(epochs, trees, strict=True):
            yield Search(tree, tree.points, start, stop - start), groups
        return
    # An epoch has no edges unless both sides occur among the nodes up to its end.
    epochs = [(stop, start) for stop, start in epochs if np.ptp(sides[:stop])]
    subsets = [np.flatnonzero(sides[:stop] == side) for stop, _ in epochs for side in (0, 1)]
    trees = build_subset_trees(model, directions, subsets, group_size, context)
    for stop, start in epochs:
        side_trees = next(trees), next(trees)
        for side, (query_tree, groups) in enumerate(side_trees):
            tree, other_groups = side_trees[1 - side]
            # A group of the smaller side spans more nodes of the other side, so it is split.
            ratio = min(int(groups[-1, 1]) / int(other_groups[-1, 1]), 1.0)
            search = Search(tree, query_tree.points, start, (stop - start) / 2, (side,), ratio)
            yield search, split_groups(groups, math.ceil(ratio * group_size))
