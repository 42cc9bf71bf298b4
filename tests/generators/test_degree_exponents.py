"""Every generator gives the degree exponent gamma that its theory predicts.

Hypothesis draws the parameters and the seed. The exponent is then measured in two ways:

- from the hierarchy: how the mean degree falls with birth time or, in a static model, with
  the distance from the center. This gives gamma to within 0.1;
- from the degree distribution alone, by Hill's estimator, to within 0.2. That works for gamma
  between 2 and 3. Below, n limits the degrees of the hubs; above, the tail is too short.

The last tests give both checks deliberately wrong models, which they must reject.
"""

import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import nx_hyperbolic as nxh
from nx_hyperbolic import arrays
from tests.exponents import assert_exponent, estimate_b

# The node count, and the out-degree in the growing models.
N, M = 100_000, 4
SEEDS = st.integers(0, 2**32 - 1)
DIMENSIONS = st.integers(2, 4)
# The rescaled temperature is T (d - 1). These ranges exclude the critical value, 1, which has its
# own test.
RESCALED_TEMPERATURES = st.floats(0, 0.7) | st.floats(1.5, 3)


def count_degrees(network):
    return np.bincount(network.edges.ravel(), minlength=len(network.radius))


def assert_tail_exponent(network, gamma, tail_fraction):
    """Check Hill's estimate on the ``tail_fraction`` of the nodes with the highest degrees."""
    k = count_degrees(network)
    min_degree = np.quantile(k, 1 - tail_fraction, method="lower") + 0.5  # degrees are integers
    assert 1 + 1 / np.log(k[k > min_degree] / min_degree).mean() == pytest.approx(gamma, abs=0.2)


def assert_radial_decay(network, gamma):
    """The i-th node from the center has a degree proportional to i ** (-1 / (gamma - 1)).

    The innermost 2% are left out, with their edges: a single node that happens to lie at
    the very center would add one to every degree.
    """
    n = len(network.radius)
    bins = np.geomspace(n / 50, n, 9)
    endpoint_ranks = network.radius.argsort().argsort()[network.edges]
    endpoint_counts, _ = np.histogram(endpoint_ranks[endpoint_ranks.min(axis=1) >= bins[0]], bins)
    slope, _ = np.polyfit(np.log(bins[1:]), np.log(endpoint_counts / np.diff(bins)), 1)
    assert 1 - 1 / slope == pytest.approx(gamma, abs=0.1)


def assert_growing_exponent(network, gamma, first=20):
    assert_exponent(network, M, gamma, first)
    if 2 < gamma <= 3:
        assert_tail_exponent(network, gamma, tail_fraction=0.01)


# The growing models


@settings(max_examples=15)
@given(
    gamma=st.floats(1.5, 3) | st.floats(3, 5),
    rescaled_T=RESCALED_TEMPERATURES,
    d=DIMENSIONS,
    seed=SEEDS,
)
@example(gamma=1.5, rescaled_T=0, d=3, seed=1)
@example(gamma=1.7, rescaled_T=1.5, d=4, seed=1)
@example(gamma=2.5, rescaled_T=0.5, d=6, seed=1)
def test_dpso_exponent_matches_theory(gamma, rescaled_T, d, seed):
    """gamma = 1 + 1 / ((d - 1) beta), which is below 2 only outside the plane."""
    beta = min(1 / ((d - 1) * (gamma - 1)), 1)
    gamma = 1 + 1 / ((d - 1) * beta)
    assert nxh.degree_exponent(beta, d) == pytest.approx(gamma)
    assert nxh.beta_from_gamma(gamma, d) == pytest.approx(beta)
    assert_growing_exponent(arrays.dpso(N, M, beta, rescaled_T / (d - 1), d, seed), gamma)


@settings(max_examples=5)
@given(b=st.floats(0.5, 2), d=st.integers(2, 3), seed=SEEDS)
@example(b=2, d=3, seed=1)
def test_dpso_exponent_has_logarithmic_correction_at_critical_temperature(b, d, seed):
    """At T (d - 1) = 1, b = 1 / (gamma - 1) has a logarithmic correction.

    The connection probability is w ln(1 / w), with w proportional to i**-b and about 20 / n.
    """
    b = min(b, d - 1)
    network = arrays.dpso(N, M, b / (d - 1), 1 / (d - 1), d, seed)
    assert estimate_b(network, M) / b == pytest.approx(1 - 1 / math.log(N / 20), abs=0.03)


@settings(max_examples=10)
@given(beta=st.floats(0.25, 1), T=RESCALED_TEMPERATURES, seed=SEEDS)
def test_pso_exponent_matches_theory(beta, T, seed):
    assert_growing_exponent(arrays.pso(N, M, beta, T, seed), gamma=1 + 1 / beta)


@settings(max_examples=10)
@given(
    gamma=st.floats(1.5, 3),
    T=RESCALED_TEMPERATURES,
    radius_scale=st.floats(2, 6),
    zeta=st.floats(0.5, 2),
    seed=SEEDS,
)
@example(gamma=1.5, T=0.3, radius_scale=5, zeta=1, seed=1)
def test_fpso_exponent_matches_theory(gamma, T, radius_scale, zeta, seed):
    """gamma = 1 + 2 max(1, T) / (zeta f beta)."""
    f, beta = radius_scale * max(1, T) / zeta, min(2 / (radius_scale * (gamma - 1)), 1)
    network = arrays.fpso(N, M, beta, T, f, seed, zeta=zeta)
    assert_growing_exponent(network, gamma=1 + 2 * max(1, T) / (zeta * f * beta))


@settings(max_examples=2)
@given(beta=st.floats(0.7, 1), T=st.floats(0, 0.5), f=st.floats(1.5, 2), seed=SEEDS)
@example(beta=0.95, T=0, f=1.5, seed=1)
def test_fpso_exponent_matches_theory_at_small_f(beta, T, f, seed):
    """Below f = 2, late nodes cannot reach the very oldest, so the fit starts after those."""
    network = arrays.fpso(20 * N, M, beta, T, f, seed)
    assert_exponent(network, M, gamma=1 + 2 / (f * beta), first=1000)


@settings(max_examples=10)
@given(
    gamma=st.floats(2.1, 3),
    L=st.floats(-0.5, 3),
    rescaled_T=RESCALED_TEMPERATURES,
    d=DIMENSIONS,
    seed=SEEDS,
)
def test_epso_preserves_dpso_exponent(gamma, L, rescaled_T, d, seed):
    """The internal edges L do not change dPSO's exponent.

    The first nodes are too few to create those edges, so the fit starts after them.
    """
    network = arrays.epso(N, M, L, nxh.beta_from_gamma(gamma, d), rescaled_T / (d - 1), d, seed)
    assert_growing_exponent(network, gamma, first=100)


@settings(max_examples=7)
@given(
    gamma=st.floats(2.1, 3),
    rescaled_T=RESCALED_TEMPERATURES,
    communities=st.integers(1, 12),
    d=DIMENSIONS,
    seed=SEEDS,
)
def test_npso_preserves_dpso_exponent(gamma, rescaled_T, communities, d, seed):
    """Communities do not change dPSO's exponent.

    Each grows like a graph of its own, so it takes more nodes, and the fit starts later.
    """
    beta = nxh.beta_from_gamma(gamma, d)
    network = arrays.npso(4 * N, M, beta, rescaled_T / (d - 1), communities, d, seed)
    assert_growing_exponent(network, gamma, first=200)


@settings(max_examples=4)
@given(
    beta=st.floats(0.25, 1),
    rescaled_T=RESCALED_TEMPERATURES,
    communities=st.integers(1, 12),
    seed=SEEDS,
)
def test_npso3d_preserves_dpso_exponent(beta, rescaled_T, communities, seed):
    network = arrays.npso3d(4 * N, M, beta, rescaled_T / 2, communities, seed)
    assert_growing_exponent(network, gamma=1 + 1 / (2 * beta), first=200)


# The static models


@settings(max_examples=15)
@given(gamma=st.floats(2.2, 3), rescaled_T=RESCALED_TEMPERATURES, d=DIMENSIONS, seed=SEEDS)
def test_random_hyperbolic_exponent_matches_gamma(gamma, rescaled_T, d, seed):
    network = arrays.random_hyperbolic(N, 10, gamma, rescaled_T / (d - 1), d, seed)
    assert_radial_decay(network, gamma)
    assert_tail_exponent(network, gamma, tail_fraction=0.04)


@pytest.mark.parametrize(("holonomy", "sign"), [("radial", 1), ("geodesic", -1)])
@settings(max_examples=2)
@given(gamma=st.floats(2.4, 3), T=st.floats(0.3, 0.7), strength=st.floats(0.3, 1), seed=SEEDS)
def test_two_star_exponent_matches_gamma(holonomy, sign, gamma, T, strength, seed):
    """A moderate J moves only the largest hubs. Each form gets the sign at which it is stable."""
    J = sign * strength
    network = arrays.holonomy_two_star(N // 2, 10, gamma, T, J, seed, holonomy=holonomy)
    assert_radial_decay(network, gamma)
    assert_tail_exponent(network, gamma, tail_fraction=0.04)


# Wrong models, each meant to have gamma = 2.5


def generate_with_zero_temperature_radii():
    radii_and_angles = nxh.coordinates(arrays.random_hyperbolic(N, 10, 2.5, 0, seed=1))
    return arrays.random_hyperbolic(N, 10, None, 1.5, seed=1, coordinates=radii_and_angles)


WRONG_GROWING_MODELS = {
    "beta is 20% too small": lambda: arrays.pso(N, M, 0.8 * 2 / 3, 0.3, seed=1),
    "the plane's beta in three dimensions": lambda: arrays.dpso(N, M, 2 / 3, 0.1, 3, seed=1),
    "radii not rescaled at high temperature": lambda: arrays.fpso(N, M, 2 / 3, 1.5, f=2, seed=1),
    "a cutoff that ignores tight communities": lambda: arrays.npso3d(
        N, M, 1 / 3, 0.25, 6, seed=1, concentration=1000, cutoff="integral"
    ),
}
WRONG_STATIC_MODELS = {
    "gamma is 0.3 too large": lambda: arrays.random_hyperbolic(N, 10, 2.8, 0.3, seed=1),
    "radii not rescaled at high temperature": generate_with_zero_temperature_radii,
}


@pytest.mark.parametrize("model_name", WRONG_GROWING_MODELS)
def test_both_estimators_reject_wrong_growing_model(model_name):
    network = WRONG_GROWING_MODELS[model_name]()
    with pytest.raises(AssertionError):
        assert_exponent(network, M, 2.5)
    with pytest.raises(AssertionError):
        assert_tail_exponent(network, 2.5, tail_fraction=0.01)


@pytest.mark.parametrize("model_name", WRONG_STATIC_MODELS)
def test_both_estimators_reject_wrong_static_model(model_name):
    network = WRONG_STATIC_MODELS[model_name]()
    with pytest.raises(AssertionError):
        assert_radial_decay(network, 2.5)
    with pytest.raises(AssertionError):
        assert_tail_exponent(network, 2.5, tail_fraction=0.04)
