"""The dimension estimate, and its precision on held-out edges."""

import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic.embedding import _dimension_scores


@pytest.mark.parametrize("d", [2, 3, 4])
def test_the_planted_dimension_is_found(d):
    network = nxh.arrays.random_hyperbolic(1500, 17, 2.5, 0.3 / (d - 1), d, seed=d)
    estimate = nxh.estimate_dimension(network, range(max(d - 1, 2), d + 2), seed=1)
    assert estimate.d == d
    assert all(0.005 < error < 0.03 for error in estimate.errors.values())


def test_held_out_precision_matches_brute_force():
    full = nxh.arrays.random_hyperbolic(300, 10, 2.5, 0.4, seed=1)
    held_out, kept = full.edges[::10], np.delete(full.edges, np.s_[::10], axis=0)
    training = nxh.HyperbolicNetwork("seen", full.params, kept, full.radius, full.directions)
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        false_positives = _dimension_scores.count_false_positives(training, held_out, context)
    x = nxh.distance_matrix(full)
    candidates = x[np.triu(training.to_scipy_sparse_array().toarray() == 0, 1)]
    expected = np.mean(
        [(x[*held_out.T] <= v).sum() / (candidates <= v).sum() for v in x[*held_out.T]]
    )
    precision = _dimension_scores.compute_average_precision(false_positives, np.ones(len(held_out)))
    assert precision == pytest.approx(expected, abs=5e-4)
