"""Check every bound of the tree traversal and of the near filter, pair by pair.

A test of edge frequencies cannot detect a bound that fails for only a few pairs.
"""

import math

import numba
import numpy as np
import pytest

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._sampler import near_filter, separations, state, tree
from nx_hyperbolic._sampler.bounds import compute_group_bounds
from nx_hyperbolic._sampler.queries import load_queries
from nx_hyperbolic._sampler.traversal import traverse_tree
from nx_hyperbolic._sampler.tree_builder import build_trees
from tests import oracles
from tests.models.pso.test_exact import make_clustered_directions

N = 3000


@numba.njit
def traverse_for_group(kd_tree, model, scratch, start, stop, level):
    query_count = load_queries(kd_tree.points, model, start, stop, N // 4, scratch.queries)
    if query_count == 0:
        return 0, 0, 0, near_filter.FilterLimits(0.0, 0.0, 0.0), 0.0
    bounds = compute_group_bounds(model, scratch, query_count, level)
    near_count, far_count, _ = traverse_tree(kd_tree, model.T, bounds, scratch, N)
    limits = near_filter.prepare_points(scratch, bounds, near_count)
    near_filter.prepare_queries(scratch, bounds, query_count)
    is_ranked = len(model.offsets) > 0
    error = separations.bound_estimate_error(
        scratch, bounds, limits, near_count, query_count, is_ranked
    )
    return query_count, near_count, far_count, limits, error


@numba.njit
def filter_for_query(scratch, limits, q, near_count, has_draws):
    near_filter.bound_near_chords(scratch, limits, q - q % state.QUERIES_PER_PASS, near_count)
    near_filter.mask_near_candidates(scratch, limits, q, near_count, has_draws, 0)


def split_interval_by_weight(kd_tree, cell, length):
    """Yield the nodes of a subtree, each with its part of an interval of ``length``."""
    start, stop, first_child, last_child = kd_tree.cells[cell]
    own_points = slice(start, min(start + tree.POINTS_PER_CELL, stop))
    cumulative_weights = np.append(
        kd_tree.points[tree.POINT_CUMULATIVE_WEIGHT, own_points],
        kd_tree.cell_totals[tree.CELL_CUMULATIVE_WEIGHT, first_child : last_child + 1],
    )
    lengths = (
        np.diff(cumulative_weights, prepend=0)
        * length
        / kd_tree.cell_totals[tree.CELL_WEIGHT, cell]
    )
    yield kd_tree.points[tree.POINT_NODE, own_points], lengths[: own_points.stop - start]
    for child, child_length in enumerate(lengths[own_points.stop - start :], start=first_child):
        yield from split_interval_by_weight(kd_tree, child, child_length)


def compute_rate_bounds(kd_tree, scratch, near_count, far_count):
    """The length of each node's interval on the rate axis, or infinity if the node is near."""
    intervals = [(scratch.points[tree.POINT_NODE, :near_count], np.inf)]
    lengths = np.diff(scratch.far_entries[state.FAR_CUMULATIVE_RATE, :far_count], prepend=0)
    for length, item, kind in zip(
        lengths,
        *scratch.far_entries[[state.FAR_ITEM, state.FAR_KIND], :far_count].astype(int),
        strict=True,
    ):
        if kind == state.KIND_CELL_BY_WEIGHT:
            intervals += split_interval_by_weight(kd_tree, item, length)
        else:
            start, stop = (item, item + 1) if kind == state.KIND_POINT else kd_tree.cells[item, :2]
            intervals.append((kd_tree.points[tree.POINT_NODE, start:stop], length / (stop - start)))
    assert (
        np.bincount(
            np.concatenate([nodes for nodes, _ in intervals]).astype(int), minlength=1
        ).max()
        <= 1
    )
    bounds = np.zeros(N)
    for nodes, rate in intervals:
        bounds[nodes.astype(int)] = rate
    return bounds


@pytest.fixture(
    params=[
        (oracles.sample_unit_vectors(N, 2, 1), 0.6, 2),
        (oracles.sample_unit_vectors(N, 3, 2), 0.1, 2),
        (oracles.sample_unit_vectors(N, 2, 3), 1.0, 0.3),
        (make_clustered_directions(N, 2, 6, 0), 0.5, 2),
        (make_clustered_directions(N, 3, 300, 1e-8), 0.8, 6),
    ],
    name="geometry",
)
def get_geometry(request):
    """Directions, beta and f."""
    return request.param


def build_problem(geometry, T, is_independent):
    """Return the model, its tree, and a function for the distances from a node to older ones."""
    directions, beta, f = geometry
    d, f = directions.shape[1], f * max(1, T)
    log_time = np.log(np.arange(1, N + 1))
    cutoff = ((2 - beta) * f - 2 * max(T, 1 / (d - 1)) * (1 - beta)) * log_time
    offsets = np.arange(N + 1)
    if is_independent:  # Independent edges have one cutoff and no drift.
        beta, f, offsets, cutoff = 1.0, beta * f, offsets[:0], np.full(N, beta * f * log_time[-1])
    model = state.EdgeModel(beta * f * log_time, cutoff, offsets, (1 - beta) / beta, T)
    ((kd_tree, _),) = build_trees(model, directions, [N], 48, ExecutionContext(0, 1, False))
    return (
        model,
        kd_tree,
        lambda node: oracles.compute_distances_at_birth(node, directions, beta, f),
    )


@pytest.mark.parametrize("T", [0.0, 1e-9, 0.05, 0.5, 3.0])
@pytest.mark.parametrize("is_independent", [False, True])
def test_each_older_node_is_near_or_has_a_valid_bound(geometry, T, is_independent):
    model, kd_tree, compute_distances = build_problem(geometry, T, is_independent)
    rng, cutoff = np.random.default_rng(0), model.cutoff
    scratch, checked_count = state.allocate_scratch(N, geometry[0].shape[1], 48, 40 * N), 0
    for size in [1] * 25 + [40] * 3:  # The bounds of a single query are the tightest.
        start = rng.integers(N - size)
        query_count, near_count, far_count, _, _ = traverse_for_group(
            kd_tree, model, scratch, start, start + size, rng.uniform(-3, 2)
        )
        bounds = compute_rate_bounds(kd_tree, scratch, near_count, far_count)
        for node, key_threshold in scratch.queries[
            [tree.POINT_NODE, state.QUERY_KEY_THRESHOLD], :query_count
        ].T:
            node, checked_count = int(node), checked_count + 1
            distance = compute_distances(node)
            if T == 0:
                assert (
                    bounds[:node][4 * np.sinh(distance / 2) ** 2 < key_threshold] == math.inf
                ).all()
            else:
                log_rate = oracles.compute_log_weights(
                    distance, cutoff[node], T
                ) + key_threshold / (2 * T)
                # The rounding error of a cumulative rate is 1e-16 of the axis length.
                assert (np.exp(np.minimum(log_rate, 50)) <= bounds[:node] + 1e-13).all()
    assert checked_count > 50


@pytest.mark.parametrize("T", [0.0, 1e-9, 0.05, 0.5, 3.0])
@pytest.mark.parametrize("is_independent", [False, True])
def test_the_filter_keeps_every_pair_that_can_arrive(geometry, T, is_independent):
    """At T > 0, each pair gets the largest leading bits with which it can arrive."""
    model, kd_tree, compute_distances = build_problem(geometry, T, is_independent)
    rng, kept_count = np.random.default_rng(0), 0
    scratch = state.allocate_scratch(N, geometry[0].shape[1], 48, 40 * N)
    for size in [1] * 10 + [40] * 4:
        start = rng.integers(N - size)
        query_count, near_count, _, limits, error = traverse_for_group(
            kd_tree, model, scratch, start, start + size, rng.uniform(-3, 2)
        )
        near_nodes = scratch.points[tree.POINT_NODE, :near_count].astype(int)
        for q in range(query_count):
            node = int(scratch.queries[tree.POINT_NODE, q])
            threshold, is_older = scratch.queries[state.QUERY_KEY_THRESHOLD, q], near_nodes < node
            distance = compute_distances(node)[near_nodes[is_older]]
            if T > 0:
                log_rate = oracles.compute_log_weights(distance, model.cutoff[node], T)
                rate = np.exp(np.minimum(log_rate + threshold / (2 * T), 0))
                scratch.near_draws[:near_count][is_older] = np.minimum(rate * 2**16, 2**16 - 1)
                can_arrive = rate > 2.0**-69  # the smallest completed draw
            else:
                scaled_separation = 4 * np.sinh(distance / 2) ** 2 / threshold
                can_arrive = scaled_separation < 1
            filter_for_query(scratch, limits, q, near_count, T > 0)
            is_kept = (
                np.unpackbits(
                    scratch.near_masks.view(np.uint8), count=near_count, bitorder="little"
                )
                > 0
            )
            assert not is_kept[~is_older].any()
            assert is_kept[is_older][can_arrive].all()
            kept_count += can_arrive.sum()
            if T == 0:
                estimate = scratch.near_estimates[:near_count][is_older].astype(float)
                is_certain = estimate + error < 1
                assert (scaled_separation <= estimate * (1 + 2**-9) + error)[is_certain].all()
                if not is_independent:
                    assert (estimate <= scaled_separation + 1e-6 * min(error, 1)).all()
    assert kept_count > 50
