"""The out-degrees of E-PSO."""

import math

import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._models.pso.out_degree import compute_mean_out_degree


@pytest.mark.parametrize("b", [0.3, 0.5, 0.8, 1.0])
def test_epso_out_degrees_follow_the_published_formula(b):
    n, m, L, j = 20_000, 1.3, 2.5, np.arange(1.0, 20_001)
    c = b - 1e-6  # the limits at 1/2 and 1
    extra = (
        2
        * L
        * (1 - c)
        * ((n / j) ** (2 * c - 1) - 1)
        * (1 - j ** (c - 1))
        / ((2 * c - 1) * (1 - n ** (c - 1)) ** 2)
    )
    expected = np.clip(m + extra, 0, j - 1)
    np.testing.assert_allclose(compute_mean_out_degree(j, n, m, L, b), expected, rtol=1e-4)
    out_degrees = np.bincount(
        nxh.arrays.epso(n, m, L, b / 2, 0.1, 3, seed=1).edges[:, 1], minlength=n
    )
    assert np.abs(out_degrees - expected).max() < 1.01
    assert abs((out_degrees - expected).sum()) < 4 * math.sqrt(n / 4)
