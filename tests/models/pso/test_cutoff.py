"""The cutoff of uniform directions against Eqs. 5, 7 and 8."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate

from nx_hyperbolic._models.pso.cutoff import CutoffEquation
from tests import oracles


def compute_cutoff(kind, j, m, beta, T, d, f):
    equation, times = CutoffEquation(float(beta), float(T), d, float(f)), np.array([float(j)])
    if kind == "approximate":
        return equation.compute_approximation(m, times)[0]
    return equation.make_interpolant(m, m + 2, j)(times)[0]


@pytest.mark.parametrize(
    ("j", "m", "beta", "T", "d", "f", "R"),
    [
        (1000, 4, 0.5, 0.5, 2, 2, 15.26621),
        (1000, 4, 1, 0.9, 2, 2, 10.72000),
        (1000, 4, 0.5, 1, 2, 2, 12.12358),
        (1000, 4, 0.5, 0.25, 3, 2, 19.76056),
        (1000, 4, 1, 0.25, 3, 2, 15.44024),
        (1000, 4, 0.5, 0.75, 3, 3, 28.91686),
        (6, 4, 0.5, 0.25, 3, 2, 6.67227),
        (1000000, 5, 0.2, 0.1, 6, 2, 48.50893),
        (1000, 4, 0.5, 0.5, 2, 6, 63.98614),
    ],
)
def test_integral_cutoff_matches_reference_values(j, m, beta, T, d, f, R):
    assert compute_cutoff("integral", j, m, beta, T, d, f) == pytest.approx(R, abs=1e-3)


@settings(max_examples=15)
@given(
    st.integers(1, 10**5),
    st.integers(1, 100),
    st.floats(0.05, 1),
    st.floats(0.1, 3),
    st.integers(2, 12),
)
def test_cutoff_solves_equation_5(excess_node_count, m, beta, rescaled_temperature, d):
    arguments = (
        excess_node_count + m + 1,
        m,
        beta,
        rescaled_temperature / (d - 1),
        d,
        2 * max(1, rescaled_temperature),
    )
    R = compute_cutoff("integral", *arguments)
    assert R == pytest.approx(oracles.solve_equation_5(*arguments, near=R), abs=1e-3)


@pytest.mark.parametrize("d", [2, 3, 6])
@pytest.mark.parametrize("b", [0.5, 1, 1 + 1e-13])
@pytest.mark.parametrize("rescaled_temperature", [0.4, 2.5])
def test_approximate_cutoff_is_equations_7_and_8(d, b, rescaled_temperature):
    j, m, beta, T = 500, 3, b / (d - 1), rescaled_temperature / (d - 1)
    eta = 1 / integrate.quad(lambda a: math.sin(a) ** (d - 2), 0, math.pi)[0]
    if b < 1:
        time = (1 - b) / (j ** (3 - 2 * d) - j ** ((d - 1) * (beta - 2)))
    else:
        time = j ** (2 * d - 3) / math.log(j)
    if rescaled_temperature < 1:
        ratio = (
            m * math.sin(rescaled_temperature * math.pi) * time / (eta * math.pi * 2 ** (d - 1) * T)
        )
        R = 2 / (d - 1) * math.log(ratio)
    else:
        area = integrate.quad(
            lambda a: math.sin(a) ** (d - 2) / math.sin(a / 2) ** (1 / T), 0, math.pi
        )
        R = 2 * T * math.log(m * time / (eta * area[0]))
    assert compute_cutoff(
        "approximate", j, m, beta, T, d, 2 * max(1, rescaled_temperature)
    ) == pytest.approx(R, abs=1e-6)


def test_the_textbook_cutoff_is_the_approximate_one():
    assert compute_cutoff("approximate", 700, 4, 0.6, 0.3, 2, 2) == pytest.approx(
        oracles.compute_reference_cutoff(700, 4, 0.6, 0.3)
    )


def test_the_cutoff_is_continuous_at_the_critical_temperature():
    values = [
        compute_cutoff("integral", 1000, 4, 0.3, T, 3, 2 * max(1, 2 * T))
        for T in (0.5 - 1e-9, 0.5, 0.5 + 1e-9)
    ]
    assert np.ptp(values) < 1e-5
