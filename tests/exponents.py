"""Estimates of a degree exponent."""

import numpy as np
import pytest
from scipy import integrate, optimize


def estimate_b(network, m, first=20):
    """Estimate b = 1 / (gamma - 1) from the mean degree against birth time, in geometric bins."""
    n = len(network.radius)
    in_degree = np.bincount(network.edges.ravel()) - m
    starts = np.unique(np.geomspace(first, n / 50, 9).astype(int))
    sizes, times = np.diff(starts), np.arange(1.0, starts[-1] + 2)
    observed = np.log(np.add.reduceat(in_degree[: starts[-1]], starts[:-1]) / sizes)

    def compute_residual_variance(b):
        # Node i gains m i**-b / (the integral of s**-b up to j) at each time j > i.
        j = np.geomspace(1.5, n, 2000)
        rate = integrate.cumulative_trapezoid(1 / np.abs(j ** (1 - b) - 1), j, initial=0)
        curve = times**-b * (rate[-1] - np.interp(times, j, rate))
        return np.var(observed - np.log(np.add.reduceat(curve[: starts[-1]], starts[:-1]) / sizes))

    return optimize.minimize_scalar(compute_residual_variance, bounds=(0.05, 4), method="bounded").x


def assert_exponent(network, m, gamma, first=20):
    b = estimate_b(network, m, first)
    if gamma <= 3:
        assert 1 + 1 / b == pytest.approx(gamma, abs=0.1)
    else:
        assert b == pytest.approx(1 / (gamma - 1), abs=0.03)
