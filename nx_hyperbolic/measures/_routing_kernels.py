"""Greedy and shortest hop counts toward one target.

Separations, hop counts and search frontiers are computed on demand and cached for the target.
A single packet therefore visits only the neighborhood of its path, and packets from all nodes
together cost a few passes over the edges.
"""

import math
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.metric import compute_separation

# Columns of `Router.points`: a target, the cached separation from it, two functions of the
# radius, and then the angle or the unit vector.
ROUTER_CACHED_TARGET = 0
ROUTER_CACHED_SEPARATION = 1
ROUTER_EXPM1_RADIUS = 2
ROUTER_EXP_NEG_RADIUS = 3
ROUTER_ANGULAR = 4
# The two sides of the bidirectional breadth-first search for a shortest path.
SOURCE_SIDE, TARGET_SIDE = range(2)
# Columns of `Router.frontier`, which has a row for each side: the frontier's range in the
# queue, its depth, and the sum of its degrees, which is the cost of expanding it.
FRONTIER_START, FRONTIER_STOP, FRONTIER_DEPTH, FRONTIER_EDGE_COUNT = range(4)
# Indices of `Router.totals`.
TOTAL_DELIVERED, TOTAL_STRETCH, TOTAL_SCORE = range(3)
# The hop count of a dropped packet, the depth of an unvisited node, and an empty cache entry.
NONE = -1


class Router(NamedTuple):
    """An undirected graph in CSR format, and the buffers for routing in it."""

    indptr: Ints
    neighbors: Ints
    points: Floats
    hops: Ints  # greedy hops to the node in hops_target, or NONE if the packet is dropped
    hops_target: Ints
    path: Ints
    depth: Ints  # for each side, the hops from its root, or NONE if unvisited
    queue: Ints  # for each side, the visited nodes in order of depth
    frontier: Ints
    totals: Floats  # sums over the delivered packets


def make_router(
    indptr: Ints, neighbors: Ints, radius: Floats, angular_coordinates: Floats
) -> Router:
    """A router for radii in units of the curvature radius."""
    n = len(radius)
    expm1_radius = np.expm1(radius)
    points = np.column_stack(
        (np.full((n, 2), NONE), expm1_radius, 1 / (1 + expm1_radius), angular_coordinates)
    )
    hops, hops_target, path = np.full((3, n), NONE, np.int32)
    depth, queue = np.full((2, 2, n), NONE, np.int32)
    frontier, totals = np.zeros((2, 4), np.int64), np.zeros(3)
    return Router(
        indptr, neighbors, points, hops, hops_target, path, depth, queue, frontier, totals
    )


@jit_inline
def _get_separation(points: Floats, node: int, target: int, limit: float) -> float:
    """The cached or computed separation, or infinity if a lower bound exceeds ``limit``."""
    if points[node, ROUTER_CACHED_TARGET] == target:
        return points[node, ROUTER_CACHED_SEPARATION]
    u, a = points[node, ROUTER_EXPM1_RADIUS], points[node, ROUTER_EXP_NEG_RADIUS]
    v, b = points[target, ROUTER_EXPM1_RADIUS], points[target, ROUTER_EXP_NEG_RADIUS]
    if points.shape[1] == ROUTER_ANGULAR + 1:
        angle = points[node, ROUTER_ANGULAR] - points[target, ROUTER_ANGULAR]
        turns = angle * (1 / math.tau)
        # sin(pi x)**2 >= 4 x**2 for |x| <= 1/2. The factor 3 leaves a margin for rounding.
        if compute_separation(u, a, v, b, 3 * (turns - np.rint(turns)) ** 2) > limit:
            return math.inf
        squared_sine = math.sin(0.5 * angle) ** 2
    else:
        squared_sine = 0.0
        for axis in int_range(ROUTER_ANGULAR, points.shape[1]):
            squared_sine += 0.25 * (points[node, axis] - points[target, axis]) ** 2
    separation = compute_separation(u, a, v, b, squared_sine)
    points[node, ROUTER_CACHED_TARGET], points[node, ROUTER_CACHED_SEPARATION] = target, separation
    return separation


@jit_inline
def _find_next_hop(router: Router, node: int, target: int) -> int:
    """The neighbor nearest the target, or the node itself if it has none."""
    best, min_separation = node, math.inf
    for k in int_range(router.indptr[node], router.indptr[node + 1]):
        neighbor = router.neighbors[k]
        if neighbor == target:
            return target
        if neighbor != node:
            separation = _get_separation(router.points, neighbor, target, min_separation)
            if separation < min_separation or (separation == min_separation and neighbor < best):
                best, min_separation = neighbor, separation
    return best


@jit_inline
def _count_greedy_hops(router: Router, source: int, target: int) -> int:
    """The length of the greedy path, or NONE."""
    node, length = source, 0
    # A node's hop count is NONE until the walk ends, so a walk that enters a cycle gives NONE.
    while router.hops_target[node] != target:
        router.hops_target[node], router.hops[node] = target, NONE
        router.path[length] = node
        length += 1
        node = _find_next_hop(router, node, target)
    if router.hops[node] != NONE:
        for k in int_range(length):
            router.hops[router.path[k]] = router.hops[node] + length - k
    return router.hops[source]


@jit_helper
def _reset_search(router: Router, side: int, root: int) -> None:
    """Reset one side of the search to the single node ``root``."""
    frontier = router.frontier
    for k in int_range(frontier[side, FRONTIER_STOP]):
        router.depth[side, router.queue[side, k]] = NONE
    router.queue[side, 0], router.depth[side, root] = root, 0
    frontier[side, FRONTIER_START] = 0
    frontier[side, FRONTIER_STOP] = 1
    frontier[side, FRONTIER_DEPTH] = 0
    frontier[side, FRONTIER_EDGE_COUNT] = router.indptr[root + 1] - router.indptr[root]


@jit_helper
def _expand_frontier(router: Router, side: int) -> bool:
    """Expand one side by one level, and return whether it has met the other side."""
    frontier, depth, queue, indptr = router.frontier, router.depth, router.queue, router.indptr
    end = frontier[side, FRONTIER_STOP]
    level = frontier[side, FRONTIER_DEPTH] + 1
    edge_count = 0
    has_met = False
    for index in int_range(frontier[side, FRONTIER_START], frontier[side, FRONTIER_STOP]):
        node = queue[side, index]
        for k in int_range(indptr[node], indptr[node + 1]):
            neighbor = router.neighbors[k]
            if depth[side, neighbor] == NONE:
                depth[side, neighbor], queue[side, end] = level, neighbor
                end += 1
                edge_count += indptr[neighbor + 1] - indptr[neighbor]
                has_met |= depth[1 - side, neighbor] != NONE
    frontier[side, FRONTIER_START] = frontier[side, FRONTIER_STOP]
    frontier[side, FRONTIER_STOP] = end
    frontier[side, FRONTIER_DEPTH], frontier[side, FRONTIER_EDGE_COUNT] = level, edge_count
    return has_met


@jit_inline
def _count_shortest_hops(router: Router, source: int, upper_bound: int, pending_count: int) -> int:
    """The length of a shortest path, given that a path of ``upper_bound`` hops exists."""
    if router.depth[TARGET_SIDE, source] != NONE:
        return router.depth[TARGET_SIDE, source]
    _reset_search(router, SOURCE_SIDE, source)
    frontier = router.frontier
    # While the two sides are disjoint, every path is longer than the sum of their depths.
    while (
        frontier[SOURCE_SIDE, FRONTIER_DEPTH] + frontier[TARGET_SIDE, FRONTIER_DEPTH] + 1
        < upper_bound
    ):
        # The target's side is reused by all pending sources, so its cost is amortized over them.
        source_cost = frontier[SOURCE_SIDE, FRONTIER_EDGE_COUNT]
        target_cost = frontier[TARGET_SIDE, FRONTIER_EDGE_COUNT]
        side = TARGET_SIDE if target_cost <= pending_count * source_cost else SOURCE_SIDE
        if _expand_frontier(router, side):
            return frontier[SOURCE_SIDE, FRONTIER_DEPTH] + frontier[TARGET_SIDE, FRONTIER_DEPTH]
    return upper_bound


@jit_kernel
def route_to_target(router: Router, target: int, sources: Ints) -> None:
    """Add the packets from ``sources``, none of which is the target, to the totals."""
    router.hops_target[target], router.hops[target] = target, 0
    _reset_search(router, TARGET_SIDE, target)
    delivered = stretch = score = 0.0
    for k in int_range(len(sources)):
        greedy = _count_greedy_hops(router, sources[k], target)
        if greedy != NONE:
            shortest = _count_shortest_hops(router, sources[k], greedy, len(sources) - k)
            delivered += 1
            stretch += greedy / shortest
            score += shortest / greedy
    router.totals[TOTAL_DELIVERED] += delivered
    router.totals[TOTAL_STRETCH] += stretch
    router.totals[TOTAL_SCORE] += score
