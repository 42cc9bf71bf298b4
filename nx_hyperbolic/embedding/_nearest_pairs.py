"""List the nearest pairs of points exactly, with the sampler's spatial index.

Pairs (u, v) with u < v are ordered by distance, then by u, then by v. At T = 0 the sampler lists
all pairs within a cutoff, so it remains to find a cutoff that holds enough pairs. Coincident
points would tie in a quadratic number of pairs. They are therefore merged into a *group*, which
its first point represents in the search.
"""

import math
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_pairs
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._sampler.edges import EdgeLimitError
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes

# A cutoff is accepted if it holds at most this many times the required number of pairs.
_MAX_SURPLUS_FACTOR = 3
_MAX_BISECTION_STEPS = 50
_CHORD_ERROR = 1e-15  # a bound on the rounding error of the chord between two unit vectors


class RankedPairs(NamedTuple):
    """Pairs of point indices, smaller index first, and their distances."""

    pairs: Ints
    distances: Floats

    def keep_first(self, count: int) -> RankedPairs:
        """The first ``count`` pairs in order of distance, then of indices."""
        pairs, distances = self
        if len(distances) > count:
            is_kept = distances <= np.partition(distances, count - 1)[count - 1]
            pairs, distances = pairs[is_kept], distances[is_kept]
        order = np.lexsort((encode_pairs(pairs), distances))[:count]
        return RankedPairs(pairs[order], distances[order])


def encode_pairs(pairs: Ints) -> Ints:
    """One integer for each pair, in lexicographic order."""
    keys: Ints = pairs[:, 0].astype(np.int64) << 32 | pairs[:, 1]
    return keys


def find_nearest_pairs(
    points: Points, count: int, sides: Ints | None, context: ExecutionContext
) -> RankedPairs:
    """The first ``count`` >= 1 pairs, or all if there are fewer. ``context`` must be started.

    With ``sides``, 0 or 1 for each point, only pairs across the sides are listed.
    """
    representative = _find_representatives(points, sides)
    distinct = np.flatnonzero(representative == np.arange(len(representative)))
    if len(distinct) == len(representative):
        return _search_distinct_points(points, count, sides, context)
    # A pair never precedes the pair of its representatives, so ``count`` of those suffice.
    pairs, distances = _search_distinct_points(
        points.select_points(distinct), count, None if sides is None else sides[distinct], context
    )
    pairs = distinct[pairs]
    if sides is None:  # A group is also paired with itself.
        repeated = np.flatnonzero(np.bincount(representative) > 1)
        pairs = np.concatenate((np.column_stack((repeated, repeated)), pairs))
        distances = np.concatenate((np.zeros(len(repeated)), distances))
    return _expand_groups(RankedPairs(pairs, distances), representative, count)


def _find_representatives(points: Points, sides: Ints | None) -> Ints:
    """For each point, the index of the first point with the same position and side."""
    rows = np.column_stack((points.radius, points.angular_coordinates))
    rows[points.radius == 0] = 0  # The origin has no direction.
    if sides is not None:
        rows = np.column_stack((rows, sides))
    order = np.lexsort(rows.T)
    is_first = np.append(True, np.diff(rows[order], axis=0).any(axis=1))
    representative = np.empty_like(order)
    representative[order] = order[is_first][is_first.cumsum() - 1]
    return representative


def _search_distinct_points(
    points: Points, count: int, sides: Ints | None, context: ExecutionContext
) -> RankedPairs:
    """`find_nearest_pairs` without merging. Memory is bounded even if many pairs tie."""
    nearest = RankedPairs(np.empty((0, 2), np.int64), np.empty(0))
    if not (count := min(count, count_pairs(len(points.radius), sides))):
        return nearest
    radius = points.zeta * points.radius
    nodes = RadiusSortedNodes.from_unsorted(radius, points.directions, context, sides)

    def rank_pairs_within(cutoff: float) -> RankedPairs:
        batches, pending_count = [nearest], 0
        for block in nodes.sample_edge_blocks(cutoff, 0.0, count, context):
            pairs = np.sort(nodes.labels[block])
            batches.append(RankedPairs(pairs, points.compute_pair_distances(*pairs.T)))
            if (pending_count := pending_count + len(pairs)) > 2 * _MAX_SURPLUS_FACTOR * count:
                batches, pending_count = [_concatenate_batches(batches).keep_first(count)], 0
        return _concatenate_batches(batches).keep_first(count)

    cutoff = _find_cutoff(nodes, count, context)
    result = rank_pairs_within(cutoff)
    # The sampler rounds differently, so it may have missed pairs that are near the cutoff.
    safe_cutoff = points.zeta * float(result.distances[-1]) + _bound_distance_error(points)
    return result if safe_cutoff <= cutoff else rank_pairs_within(safe_cutoff)


def _concatenate_batches(batches: list[RankedPairs]) -> RankedPairs:
    return RankedPairs(*map(np.concatenate, zip(*batches, strict=True)))


def _find_cutoff(nodes: RadiusSortedNodes, count: int, context: ExecutionContext) -> float:
    """A cutoff that holds at least ``count`` pairs, and few more unless their distances tie."""
    # The bisection is in ln sinh(cutoff / 2), in which the pair count is about exponential.
    low, high = -40.0, float(nodes.radius[-1]) + 1
    limit = _MAX_SURPLUS_FACTOR * count + len(nodes.radius)
    for _ in range(_MAX_BISECTION_STEPS):
        middle = (low + high) / 2
        cutoff = 2 * math.asinh(math.exp(middle))
        try:
            if sum(map(len, nodes.sample_edge_blocks(cutoff, 0.0, count, context, limit))) >= count:
                return cutoff
            low = middle
        except EdgeLimitError:
            high = middle
    return 2 * math.asinh(math.exp(high))


def _bound_distance_error(points: Points) -> float:
    """A bound on the excess of the sampler's distances over those of ``points``, at zeta = 1."""
    max_radius = points.zeta * float(points.radius.max())
    error = 1e-12 * max_radius + 1e-100
    if points.d == 2:  # The sampler takes unit vectors, which resolve less than the angles do.
        angles = np.sort(np.unique(points.angles) % math.tau)
        min_gap = float(np.diff(angles, append=angles[0] + math.tau).min())
        relative_error = _CHORD_ERROR / max(min_gap - 2 * _CHORD_ERROR, 1e-300)
        error += min(math.sinh(max_radius) * _CHORD_ERROR, 2 * math.log1p(relative_error))
    return error


def _expand_groups(group_pairs: RankedPairs, representative: Ints, count: int) -> RankedPairs:
    """The first ``count`` pairs of points, from pairs of the groups' representatives."""
    n = len(representative)
    size = np.bincount(representative, minlength=n)
    if not len(group_pairs.pairs):
        return group_pairs
    pairs, distances = group_pairs.keep_first(len(group_pairs.pairs))
    first, second = pairs.T
    is_within_group = first == second
    pair_counts = size[first] * (size[second] - is_within_group) // (1 + is_within_group)
    max_distance = distances[min(pair_counts.cumsum().searchsorted(count), len(pairs) - 1)]

    # An arc joins each point of its source group to the later points of its target group.
    is_kept = distances <= max_distance
    is_reversed = is_kept & ~is_within_group
    source, target = np.concatenate((pairs[is_kept], pairs[is_reversed, ::-1])).T
    distances = np.concatenate((distances[is_kept], distances[is_reversed]))
    # At the largest distance, only the first points are needed as sources. Counting each
    # point's partners there counts a pair at most twice.
    is_last = distances == max_distance
    partner_count = np.bincount(source, is_last * (size[target] - (source == target)), n)
    source_stop = partner_count[representative].cumsum().searchsorted(2 * count) + 1
    source_size = np.where(
        is_last, np.bincount(representative[:source_stop], minlength=n)[source], size[source]
    )

    arc_size = source_size * size[target]
    arc = np.repeat(np.arange(len(source)), arc_size)
    row, column = np.divmod(
        np.arange(len(arc)) - (arc_size.cumsum() - arc_size)[arc], size[target[arc]]
    )
    members, group_start = np.argsort(representative, kind="stable"), size.cumsum() - size
    u, v = members[group_start[source[arc]] + row], members[group_start[target[arc]] + column]
    return RankedPairs(np.column_stack((u, v))[u < v], distances[arc[u < v]]).keep_first(count)
