"""The paper's R, curvature and temperature."""

import math

import mpmath
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nx_hyperbolic as nxh
from nx_hyperbolic.holonomy import link_density, paper_parameters


def test_link_density_matches_reference_values():
    assert link_density(5, 1.5, 2.5) == pytest.approx(0.0581539400, abs=1e-10)
    assert link_density(5, 1.5, 2.5, additive=True) == pytest.approx(0.0927917972, abs=1e-10)


@pytest.mark.parametrize(("mu", "T", "gamma"), [(12, 1.05, 2.1), (3, 0.3, 3.5)])
def test_link_density_equals_the_lerch_form(mu, T, gamma):
    a = gamma - 1
    up, down = (
        math.exp(a * x) * mpmath.lerchphi(-math.exp(x / T), 1, a * T).real for x in (mu, -mu)
    )
    expected = float(a * T / (2 * math.sinh(a * mu)) * (up - down))
    assert link_density(mu, T, gamma) == pytest.approx(expected, rel=1e-9, abs=0)


@pytest.mark.parametrize(
    ("network", "expected"),
    [
        ((17446, 4.68, 2.16), (23.467976, 0.869659, 1.036089)),
        ((23752, 4.92, 2.1), (25.652643, 0.848256, 1.067196)),
    ],
)
def test_internet_parameters_match_reference_values(network, expected):
    assert paper_parameters(*network) == pytest.approx(expected, abs=1e-6)


@given(st.integers(2, 10**15), st.floats(0, 0.999999), st.floats(2, 100, exclude_min=True))
def test_parameters_satisfy_the_papers_equations(n, fraction, gamma):
    k = 1e-9 * ((n - 1) / 2e-9) ** fraction
    R, kappa, T = paper_parameters(n, k, gamma)
    nu = (gamma - 1) / (gamma - 2)
    assert kappa == pytest.approx(
        1 - math.log(2 * nu / math.pi) / math.log(2 * n * nu**2 / (math.pi * k))
    )
    assert R == pytest.approx(2 / kappa * math.log(n * nu / k))
    assert n * link_density(kappa * R / 2, T, gamma) / k == pytest.approx(1, rel=1e-9)


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (paper_parameters, (10.5, 2, 2.5), "n=10.5"),
        (paper_parameters, (100, 50, 2.5), "mean_degree=50"),
        (paper_parameters, (100, math.nan, 2.5), "mean_degree=nan"),
        (paper_parameters, (100, 5, 2), "gamma=2"),
        (link_density, (0, 1, 2.5), "mu=0"),
        (link_density, (5, 0, 2.5), "T=0"),
    ],
)
def test_invalid_arguments_raise(function, arguments, message):
    with pytest.raises(nxh.ParameterError, match=message):
        function(*arguments)
