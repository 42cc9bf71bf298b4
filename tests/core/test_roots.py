"""The root finder converges within a bounded number of evaluations."""

import numpy as np
import pytest

from nx_hyperbolic._core.roots import find_root


@pytest.mark.parametrize(
    ("function", "root", "max_evaluations"),
    [
        (lambda x: np.exp(x) - 1000, np.log(1000), 15),
        (lambda x: x + 4, -4, 3),
        (lambda x: -1.0 if x < 0.3 else 1.0, 0.3, 60),
        (lambda x: 1.0 if x > 0 else -1.0, 0, 1100),
        (lambda x: x - 99, 50, 6),
        (lambda x: x + 99, -50, 6),
    ],
)
def test_find_root_returns_root_or_nearest_bound(function, root, max_evaluations):
    evaluations = []
    actual = find_root(lambda x: evaluations.append(x) or function(x), 0, -50, 50, step=1, xtol=0)
    assert actual == pytest.approx(root, rel=1e-14, abs=1e-300)
    assert len(evaluations) <= max_evaluations
