"""The sampler and its calibration on bipartite graphs, against brute force."""

import numpy as np
import pytest
from scipy.special import expit

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._models.static.calibration import calibrate_on_given_directions
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes
from tests.bipartite_builders import (
    compute_cross_distances,
    make_biadjacency,
    make_nodes,
    sample_edges,
)


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize(
    ("n", "side_size"), [(2, 1), (600, 0), (600, 600), (900, 1), (2200, 1000), (40_000, 30)]
)
def test_threshold_edges_equal_brute_force(n, side_size, d):
    radius, directions, sides = make_nodes(n, d, side_size)
    R = radius.max() + 1
    edges = sample_edges(radius, directions, sides, R, 0.0)
    expected = compute_cross_distances(radius, directions, sides) < R
    assert np.array_equal(make_biadjacency(edges, sides), expected)


@pytest.mark.parametrize(
    ("n", "side_size", "d", "T"), [(900, 400, 2, 0.6), (3000, 30, 3, 0.3), (900, None, 2, 1.5)]
)
def test_edge_frequencies_equal_brute_force(n, side_size, d, T):
    radius, directions, sides = make_nodes(n, d, side_size or 0)
    if side_size is None:  # every node of side 1 is further out than all of side 0
        sides = (radius > np.median(radius)).astype(int)
    R, sample_count = radius.max(), 40
    samples = [sample_edges(radius, directions, sides, R, T, seed) for seed in range(sample_count)]
    assert make_biadjacency(samples[0], sides).max() == 1
    p = expit((R - compute_cross_distances(radius, directions, sides)) / (2 * T))
    residual = make_biadjacency(np.concatenate(samples), sides) - sample_count * p
    variance = sample_count * p * (1 - p)
    row, column = np.indices(p.shape)
    for bins in np.digitize(p, [1e-3, 0.01, 0.1, 0.5, 0.9]), row // 10, column // 10, 0 * row:
        sums = [np.bincount(bins.ravel(), x.ravel()) for x in (residual, variance)]
        assert (np.abs(sums[0]) <= 4.5 * np.sqrt(sums[1])).all()


def test_edges_do_not_depend_on_workers():
    nodes = make_nodes(70_000, 2, 34_000)
    first, second = (sample_edges(*nodes, 18.0, 0.5, workers=workers) for workers in (1, 2))
    assert len(first) > 10_000
    assert np.array_equal(first, second)


@pytest.mark.parametrize("side_size", [40, 400])
def test_calibration_counts_cross_pairs(side_size):
    radius, directions, sides = make_nodes(2000, 2, side_size)
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        R = calibrate_on_given_directions(
            RadiusSortedNodes.from_unsorted(radius, directions, context, sides), 0.5, 3000, context
        )
    p = expit(R - compute_cross_distances(radius, directions, sides))
    assert p.sum() == pytest.approx(3000, rel=0.02)
