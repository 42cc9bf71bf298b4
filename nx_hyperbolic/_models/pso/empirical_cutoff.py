"""Solve the local cutoff on user-supplied directions.

A new node selects older nodes with weights 1 / (1 + exp((distance - R_j) / 2T)), and R_j should
make these weights sum to its out-degree. Eq. 5 achieves that for uniform directions only. An
exact solution for other directions takes quadratic time, so this module estimates a shift to the
R_j of uniform directions:

1. The nodes are split by age into *epochs*. Each epoch gets the sampler's k-d tree of its own
   and all older nodes. The nodes of an epoch in one region of the tree form a *group*.
2. For a few sampled members of each group, a best-first search of the tree estimates the sum of
   weights. The nodes of an expanded cell are exact terms, and every other cell is one
   pseudo-random node times the cell's size.
3. Bisection finds the one shift at which the pooled sums equal the pooled out-degrees, and every
   member receives it.

Pooling averages over the positions of single older nodes, as Eq. 5 does. If a group mixes
densities, its densest members decide the shift, and the others get a lower R_j. That errs toward
nearer nodes, and so loses no triangles.
"""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._compiler.records import Record
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.metric import (
    compute_double_sinh,
    compute_radial_term,
    separation_to_distance,
)
from nx_hyperbolic._sampler.state import EdgeModel
from nx_hyperbolic._sampler.tree import (
    CELL_FIRST_CHILD,
    CELL_LAST_CHILD,
    CELL_SIZE,
    CELL_START,
    CELL_STOP,
    FANOUT,
    POINT_DIRECTION,
    POINT_EXPM1_RADIUS,
    POINT_NODE,
    ZERO_T_LEAF_SIZE,
    Tree,
    get_own_points_stop,
)
from nx_hyperbolic._sampler.tree_builder import build_trees
from nx_hyperbolic._simd.math import LN2, exp, expm1
from nx_hyperbolic._simd.memory import compress_store, load, store
from nx_hyperbolic._simd.ops import (
    broadcast,
    iota,
    log2_lower_bound,
    make_prefix_mask,
    maximum,
    minimum,
    popcount,
    reduce_max,
    reduce_min,
    reduce_sum,
    where,
)
from nx_hyperbolic._simd.types import SIMD_WIDTH, Float64x8

# An epoch is the younger half of a tree's nodes. Up to this size it is the youngest third, which
# takes more trees but shares each shift among nodes of more similar age.
_SMALL_TREE_SIZE = 1 << 15
# A group spans at most 1/64 of the tree's nodes, older ones included, clipped to this range.
_MIN_GROUP_COUNT, _MIN_GROUP_SIZE, _MAX_GROUP_SIZE = 64, 64, 768
_SAMPLES_PER_GROUP = 8
_GROUPS_PER_TASK = 64
# The most cells that one search expands, including the ancestors of the member's own cell.
_MAX_EXPANSIONS = 256
# The bisection stops at this relative error in the sum, well below the sampling error.
_TOLERANCE = 0.04
_MAX_ITERATIONS = 60
# Rows of `_Workspace.terms`: distance less the member's uniform R_j, and number of nodes.
_TERM_EXCESS, _TERM_NODE_COUNT = range(2)
# Rows of `_Workspace.frontier`.
_FRONTIER_PRIORITY, _FRONTIER_CELL = range(2)


@dataclass(frozen=True)
class _Problem(Record):
    radius: Floats
    out_degrees: Ints
    cutoffs: Floats
    first_node: int  # of the epoch
    drift: float
    width: float  # of the logistic function, 2T


@dataclass(frozen=True)
class _Workspace(Record):
    members: Ints  # indices into the tree's points
    terms: Floats
    frontier: Floats  # the cells that the search has found; expanded ones have priority -inf
    samples: Floats  # a point for each unexpanded cell, with the cell's size in row 0


def adjust_cutoffs(
    cutoffs: Floats,
    radius: Floats,
    directions: Floats,
    out_degrees: Ints,
    drift: float,
    T: float,
    context: ExecutionContext,
) -> None:
    """Shift ``cutoffs``, the R_j of uniform directions, in place to suit ``directions``.

    ``radius`` and ``drift`` are as in `EdgeModel`.
    """
    directions, stop = np.ascontiguousarray(directions), len(directions)
    edge_model = EdgeModel(
        radius, cutoffs, np.empty(0, np.int64), drift, 0.0
    )  # T = 0 omits cell weights
    while stop > 2:
        group_size = min(max(stop // _MIN_GROUP_COUNT, _MIN_GROUP_SIZE), _MAX_GROUP_SIZE)
        ((tree, groups),) = build_trees(edge_model, directions, [stop], group_size, context)
        first = stop // 2 if stop > _SMALL_TREE_SIZE else 2 * stop // 3
        problem = _Problem(radius, out_degrees, cutoffs, first, drift, max(2 * T, 1e-12))
        tasks = np.split(groups, range(_GROUPS_PER_TASK, len(groups), _GROUPS_PER_TASK))
        context.map(partial(_run_task, tree, problem), tasks)
        stop = first


def _run_task(tree: Tree, problem: _Problem, groups: Ints) -> None:
    cell_capacity = _MAX_EXPANSIONS * FANOUT + 2 * SIMD_WIDTH
    workspace = _Workspace(
        np.empty(np.diff(groups).max(), np.int64),
        np.empty((2, _SAMPLES_PER_GROUP * (_MAX_EXPANSIONS * ZERO_T_LEAF_SIZE + cell_capacity))),
        np.empty((2, cell_capacity)),
        np.empty((len(tree.points), cell_capacity)),
    )
    _adjust_groups(tree, problem, groups, workspace)


@jit_kernel
def _adjust_groups(tree: Tree, problem: _Problem, groups: Ints, workspace: _Workspace) -> None:
    members, shift = workspace.members, 0.0
    for group in int_range(len(groups)):
        member_count = 0
        for point in int_range(groups[group, 0], groups[group, 1]):
            node = int(tree.points[POINT_NODE, point])
            if node >= problem.first_node and 0 < problem.out_degrees[node] < node:
                members[member_count] = point
                member_count += 1
        if member_count == 0:
            continue
        sample_count, term_count, target = min(member_count, _SAMPLES_PER_GROUP), 0, 0.0
        for sample in int_range(sample_count):
            point = members[(2 * sample + 1) * member_count // (2 * sample_count)]
            term_count = _append_terms(tree, problem, workspace, point, term_count)
            target += problem.out_degrees[int(tree.points[POINT_NODE, point])]
        shift = _solve_shift(workspace, term_count, target, problem.width, shift)
        for member in int_range(member_count):
            problem.cutoffs[int(tree.points[POINT_NODE, members[member]])] += shift


@jit_helper
def _append_terms(
    tree: Tree, problem: _Problem, workspace: _Workspace, point: int, term_count: int
) -> int:
    """Append the terms of one member's sum of weights, and return the new ``term_count``."""
    points, frontier, samples = tree.points, workspace.frontier, workspace.samples
    node, terms = int(points[POINT_NODE, point]), workspace.terms
    cutoff = problem.cutoffs[node]
    expm1_drift = expm1(broadcast(problem.drift * problem.radius[node]))
    # The number of adjacent cells doubles with each dimension.
    remaining_expansions = (2 << min(len(points) - POINT_DIRECTION, 8)) + problem.out_degrees[
        node
    ] // 4
    cell = cell_count = 0
    for expansion in int_range(_MAX_EXPANSIONS):
        stop = get_own_points_stop(tree, cell)
        for k in int_range(tree.cells[cell, CELL_START], stop, SIMD_WIDTH):
            is_older = make_prefix_mask(stop - k) & (load(points, POINT_NODE, k) < node)
            excess = _bound_distance(points, point, expm1_drift, points, points, k) - cutoff
            compress_store(terms, _TERM_EXCESS, term_count, excess, is_older)
            store(terms, _TERM_NODE_COUNT, term_count, 1.0)
            term_count += popcount(is_older)
        stop = tree.cells[cell, CELL_LAST_CHILD] + 1
        for k in int_range(tree.cells[cell, CELL_FIRST_CHILD], stop, SIMD_WIDTH):
            is_older = make_prefix_mask(stop - k) & (load(tree.box_min, POINT_NODE, k) < node)
            # This orders the cells by an upper bound on their weight, whatever R_j is.
            priority = (problem.width * LN2) * log2_lower_bound(
                load(tree.cell_totals, CELL_SIZE, k)
            )
            priority = priority - _bound_distance(
                points, point, expm1_drift, tree.box_min, tree.box_max, k
            )
            compress_store(frontier, _FRONTIER_PRIORITY, cell_count, priority, is_older)
            compress_store(frontier, _FRONTIER_CELL, cell_count, iota(k), is_older)
            cell_count += popcount(is_older)
        remaining_expansions -= (
            0 if tree.cells[cell, CELL_START] <= point < tree.cells[cell, CELL_STOP] else 1
        )
        best = _find_best_cell(frontier, cell_count)
        if remaining_expansions == 0 or best < 0 or expansion == _MAX_EXPANSIONS - 1:
            break
        cell, frontier[_FRONTIER_PRIORITY, best] = int(frontier[_FRONTIER_CELL, best]), -math.inf

    sample_count = 0
    for k in int_range(cell_count):
        if frontier[_FRONTIER_PRIORITY, k] > -math.inf:
            cell = int(frontier[_FRONTIER_CELL, k])
            start = tree.cells[cell, CELL_START]
            size = tree.cells[cell, CELL_STOP] - tree.cells[cell, CELL_START]
            # Fibonacci hashing. Cell numbers depend on thread timing, but point indices do not.
            source = start + (((point + start) * 40503 & 0xFFFF) * size >> 16)
            samples[0, sample_count] = size
            for row in int_range(POINT_EXPM1_RADIUS, len(points)):
                samples[row, sample_count] = points[row, source]
            sample_count += 1
    for k in int_range(0, sample_count, SIMD_WIDTH):
        is_older = make_prefix_mask(sample_count - k) & (load(samples, POINT_NODE, k) < node)
        excess = _bound_distance(points, point, expm1_drift, samples, samples, k) - cutoff
        compress_store(terms, _TERM_EXCESS, term_count, excess, is_older)
        compress_store(terms, _TERM_NODE_COUNT, term_count, load(samples, 0, k), is_older)
        term_count += popcount(is_older)
    return term_count


@jit_inline
def _bound_distance(
    points: Floats, point: int, expm1_drift: Float64x8, low: Floats, high: Floats, k: int
) -> Float64x8:
    """Bound from below the distances from a point, at its birth, to the boxes from column k on.

    It is exact where ``low`` equals ``high``. ``expm1_drift`` is expm1 of what the drift has
    added to every radius.
    """
    squared_chord = broadcast(0.0)
    for row in int_range(POINT_DIRECTION, len(points)):
        delta = maximum(load(low, row, k) - points[row, point], 0.0)
        delta = maximum(delta, points[row, point] - load(high, row, k))
        squared_chord = squared_chord + delta * delta
    scale = 1.0 + expm1_drift
    expm1_radius = expm1_drift + scale * points[POINT_EXPM1_RADIUS, point]
    expm1_inner = expm1_drift + scale * load(low, POINT_EXPM1_RADIUS, k)
    expm1_outer = minimum(expm1_drift + scale * load(high, POINT_EXPM1_RADIUS, k), expm1_radius)
    exp_neg_radius = 1.0 / (1.0 + expm1_radius)
    angular = compute_double_sinh(expm1_radius, exp_neg_radius) * compute_double_sinh(
        expm1_inner, 1.0 / (1.0 + expm1_inner)
    )
    radial = compute_radial_term(
        expm1_radius - expm1_outer, exp_neg_radius, 1.0 / (1.0 + expm1_outer)
    )
    return separation_to_distance(radial + angular * (0.25 * squared_chord))


@jit_inline
def _find_best_cell(frontier: Floats, cell_count: int) -> int:
    """Return the index in ``frontier`` of the highest priority, or -1 if every cell is expanded."""
    store(frontier, _FRONTIER_PRIORITY, cell_count, -math.inf)
    highest, index = broadcast(-math.inf), broadcast(-1.0)
    for k in int_range(0, cell_count, SIMD_WIDTH):
        priority = load(frontier, _FRONTIER_PRIORITY, k)
        index = where(highest < priority, iota(k), index)
        highest = maximum(highest, priority)
    return int(reduce_min(where(highest < reduce_max(highest), math.inf, index)))


@jit_helper
def _solve_shift(
    workspace: _Workspace, term_count: int, target: float, width: float, shift: float
) -> float:
    """Return the shift at which the weights sum to ``target``, by bisection from ``shift``."""
    terms, node_count = workspace.terms, broadcast(0.0)
    store(terms, _TERM_EXCESS, term_count, 0.0)
    store(terms, _TERM_NODE_COUNT, term_count, 0.0)
    for k in int_range(0, term_count, SIMD_WIDTH):
        node_count = node_count + load(terms, _TERM_NODE_COUNT, k)
    # The number of older nodes is an estimate too, and can fall short of an out-degree near it.
    target = min(target, reduce_sum(node_count))
    low, high, step_size = -math.inf, math.inf, 0.25 * max(width, 1.0)
    for _ in int_range(_MAX_ITERATIONS):
        weights = broadcast(0.0)
        for k in int_range(0, term_count, SIMD_WIDTH):
            odds = exp((load(terms, _TERM_EXCESS, k) - shift) * (1.0 / width))
            weights = weights + load(terms, _TERM_NODE_COUNT, k) / (1.0 + odds)
        error = reduce_sum(weights) / target - 1.0
        if abs(error) < _TOLERANCE:
            return shift
        low, high = (shift, high) if error < 0 else (low, shift)
        if high - low < math.inf:
            shift = 0.5 * (low + high)
        else:
            shift, step_size = shift + (step_size if error < 0 else -step_size), 2.0 * step_size
    return low if low > -math.inf else high  # tied distances make the sum jump past the target
