"""The default community centers."""

import math

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from nx_hyperbolic._models.pso.means import compute_mean_spacing, spread_means


@pytest.mark.parametrize(
    ("count", "d", "degrees"),
    [
        (5, 2, 72),
        (2, 3, 180),
        (3, 3, 120),
        (4, 3, 109.47),
        (5, 3, 90),
        (6, 3, 90),
        (12, 3, 63.43),
        (8, 4, 90),
    ],
)
def test_default_means_are_the_best_known_packings(count, d, degrees):
    closest = 2 * math.asin(min(pdist(spread_means(count, d)).min() / 2, 1))
    assert math.degrees(closest) == pytest.approx(degrees, abs=1)


@pytest.mark.parametrize(("count", "d"), [(7, 3), (100, 3), (7, 4), (50, 4), (30, 8)])
def test_other_default_means_are_even(count, d):
    means = spread_means(count, d)
    np.testing.assert_allclose(np.linalg.norm(means, axis=1), 1)
    assert pdist(means).min() > 0.88 * 2 * math.sin(compute_mean_spacing(means) / 2)
    assert np.linalg.norm(means.mean(axis=0)) < 0.03
