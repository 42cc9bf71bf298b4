"""The paper's connectance curve."""

import math

import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic.holonomy import connectance_curve


def test_curve_equals_its_formula():
    d = np.linspace(0, 30, 12).reshape(3, 4)
    dips = 0.3 / np.cosh(0.4 * (d - 5)) ** 2 + 0.7 / np.cosh(0.4 * (d - 17)) ** 2
    expected = 1 / (1 + np.exp((0.4 * d + 4 * 1.5 * dips - 0.4 * 20) / 1.1))
    actual = connectance_curve(d, 20, 1.1, 1.5, [0.3, 0.7], [5, 17], kappa=0.8)
    assert actual == pytest.approx(expected, rel=1e-12)
    assert connectance_curve([20, 1e6], 20, 0.01).tolist() == [0.5, 0]


@pytest.mark.parametrize(("J", "has_minimum"), [(0.32, False), (0.33, True)])
def test_a_minimum_needs_a_deep_enough_term(J, has_minimum):
    p = connectance_curve(np.linspace(0, 20, 2000), 15, 1, J, [1], [10])
    assert (np.diff(p) > 0).any() == has_minimum


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([-1], 10, 1), "distance"),
        (([1], math.nan, 1), "R=nan"),
        (([1], 10, 0), "T=0"),
        (([1], 10, 1, 1), "weights"),
        (([1], 10, 1, 1, [0.5, 0.6], [1, 2]), "sum to 1"),
        (([1], 10, 1, 1, [-1, 2], [1, 2]), "weights"),
        (([1], 10, 1, 1, [1], [1, 2]), "positions"),
    ],
)
def test_invalid_curve_arguments_raise(arguments, message):
    with pytest.raises(nxh.ParameterError, match=message):
        connectance_curve(*arguments)
