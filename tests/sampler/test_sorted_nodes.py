"""Sorting nodes by radius."""

import numpy as np
import pytest

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._sampler.sorted_nodes import argsort_nonnegative


@pytest.mark.parametrize("size", [100, 2048])
def test_argsort_is_stable_with_ties_and_near_ties(size):
    rng = np.random.default_rng(0)
    values = rng.permutation(
        np.concatenate((rng.random(999), np.zeros(50), 1 + rng.integers(99, size=999) * 2.0**-52))
    )[:size]
    assert np.array_equal(
        argsort_nonnegative(values, ExecutionContext(0, 1, False)),
        np.argsort(values, kind="stable"),
    )
