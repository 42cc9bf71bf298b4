"""Uniform directions."""

import math

import numpy as np
import pytest
from scipy import stats

import nx_hyperbolic as nxh


@pytest.mark.parametrize("d", [2, 3, 7])
def test_directions_are_uniform_and_independent(d):
    u = nxh.arrays.dpso(70_000, 1, 1, 0, d, seed=1).directions
    distribution = stats.beta((d - 1) / 2, (d - 1) / 2, loc=-1, scale=2)
    for cosines in (u[:, 0], u.sum(axis=1) / math.sqrt(d), (u[1:] * u[:-1]).sum(axis=1)):
        assert stats.kstest(cosines, distribution.cdf).pvalue > 1e-3
    assert len(np.unique(u[:, 0])) == len(u)
