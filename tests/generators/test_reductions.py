"""Each generalization of the PSO model reduces to the model that it generalizes.

The reference is the two-dimensional PSO of Papadopoulos et al. (2012), written out step by
step in `tests/oracles.py` without any of the package's code. At T = 0 the edges must be the
same, one for one. At T > 0 they must follow the same distribution.

Hypothesis draws the parameters and the seed. The last tests give both checks deliberately
wrong models, which they must reject. That the two-star model at J = 0 is the random
hyperbolic graph is tested in `tests/models/two_star/`.
"""

import math
from functools import partial

import networkx as nx
import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from scipy import stats

import nx_hyperbolic as nxh
from nx_hyperbolic import arrays
from tests import oracles
from tests.frequencies import FALSE_ALARM_PROBABILITY
from tests.oracles import make_edge_set

ANY_T = st.just(0.0) | st.floats(0, 3)
ANY_BETA = st.floats(0.05, 1)
DIMENSIONS = st.integers(2, 6)


@st.composite
def draw_growing_arguments(draw, T=ANY_T, beta=ANY_BETA):
    """Draw the arguments that all growing models share.

    With at least m + 2 nodes, some node has more candidates than edges. The sampler processes
    graphs of up to 128 nodes in one epoch, up to 512 in two, and the rest in three.
    """
    m = draw(st.integers(1, 6))
    size_range = draw(st.sampled_from([(m + 2, 128), (129, 512), (513, 1000)]))
    n = draw(st.integers(*size_range))
    return {"n": n, "m": m, "beta": draw(beta), "T": draw(T), "seed": draw(st.integers(0, 2**32))}


ZERO_TEMPERATURE_ARGUMENTS = draw_growing_arguments(T=st.just(0.0))


def assert_reference_edges(edges, theta, m, beta):
    """Assert that each new node is connected to the m nearest older nodes."""
    assert make_edge_set(edges) == oracles.compute_reference_edges(theta, m, beta)


def assert_reference_distribution(generate_network, cutoff, n, m, beta, T, seed):
    """Assert that each class of pairs is connected as often as in the reference, on fixed angles.

    Pairs are classified by the age of the older node, and by its rank in distance from the
    newer.
    """
    rng, trial_count = np.random.default_rng(seed), min(120_000 // (n * m), 100)
    theta = rng.uniform(0, math.tau, n)
    actual_counts = np.zeros((n, n))
    for trial in range(trial_count):
        edges = generate_network(
            n=n, m=m, beta=beta, T=T, seed=seed + trial, directions=theta
        ).edges
        actual_counts[edges[:, 1], edges[:, 0]] += 1
    reference_counts = oracles.sample_reference_edge_counts(
        theta, m, beta, T, cutoff, trial_count, rng
    )

    pairs = np.tril_indices(n, -1)
    actual_counts, reference_counts = actual_counts[pairs], reference_counts[pairs]
    # Each pair is a Bernoulli variable and the edges are negatively correlated, so this is an
    # upper bound on the variance of the difference.
    variance = (
        (actual_counts + reference_counts)
        * (2 * trial_count - actual_counts - reference_counts)
        / (2 * trial_count - 1)
    )
    distance_rank = oracles.compute_reference_distances(theta, beta).argsort().argsort()[pairs]
    for grouping, rank in {"by age": pairs[1], "by distance": distance_rank}.items():
        pair_class = np.log2(rank + 1).astype(int)
        difference, standard_deviation = (
            np.bincount(pair_class, actual_counts - reference_counts),
            np.sqrt(np.bincount(pair_class, variance)),
        )
        assert (
            np.abs(difference) <= stats.norm.isf(FALSE_ALARM_PROBABILITY / 40) * standard_deviation
        ).all(), grouping


def assert_same_network(actual, expected):
    for name in ("edges", "radius", "directions"):
        assert np.array_equal(getattr(actual, name), getattr(expected, name)), name


# In the plane, every growing model is the reference PSO


@pytest.mark.parametrize(
    ("generate_network", "special_case"),
    [
        pytest.param(nxh.pso_graph, {}, id="PSO"),
        pytest.param(nxh.dpso_graph, {"d": 2}, id="dPSO at d=2"),
        pytest.param(nxh.fpso_graph, {"f": 2}, id="fPSO at f=2"),
        pytest.param(nxh.epso_graph, {"L": 0}, id="E-PSO at L=0"),
        pytest.param(nxh.npso_graph, {"communities": 5}, id="nPSO on its own angles"),
    ],
)
@settings(max_examples=20)
@given(params=ZERO_TEMPERATURE_ARGUMENTS)
def test_zero_temperature_edges_match_reference(generate_network, special_case, params):
    G = generate_network(**params, **special_case)
    theta = np.array([angle for _, angle in G.nodes(data="theta")])
    assert_reference_edges(list(G.edges), theta, params["m"], params["beta"])


@given(ZERO_TEMPERATURE_ARGUMENTS, st.integers(3, 8))
def test_directions_on_a_great_circle_give_planar_edges(params, d):
    rng = np.random.default_rng(params["seed"])
    theta, plane = rng.uniform(0, math.tau, params["n"]), stats.ortho_group.rvs(d, 1, rng)[:2]
    directions = np.column_stack((np.cos(theta), np.sin(theta))) @ plane
    edges = arrays.dpso(**params, d=d, directions=directions).edges
    assert_reference_edges(edges, theta, params["m"], params["beta"])


@settings(max_examples=15)
@given(draw_growing_arguments(T=st.floats(0.05, 1)))
@example({"n": 1000, "m": 4, "beta": 1.0, "T": 1.0, "seed": 1})
def test_integral_cutoff_matches_reference_distribution(params):
    """The cutoff R_t meets the original condition: m edges are expected at uniform angles."""
    assert_reference_distribution(
        partial(arrays.dpso, cutoff="integral"), oracles.solve_reference_cutoff, **params
    )


@settings(max_examples=8)
@given(draw_growing_arguments(T=st.floats(0.05, 0.95), beta=st.floats(0.05, 0.99)))
def test_approximate_cutoff_matches_closed_form_reference(params):
    generate_network = partial(arrays.dpso, cutoff="approximate")
    assert_reference_distribution(generate_network, oracles.compute_reference_cutoff, **params)


# At any temperature, a special case is the identical graph for the same seed


@given(draw_growing_arguments(), st.sampled_from([0.5, 1.0, 4.0]))
def test_fpso_with_default_radius_scale_is_pso(params, zeta):
    fpso = arrays.fpso(**params, f=2 * max(1, params["T"]) / zeta, zeta=zeta)
    assert_same_network(fpso, arrays.pso(**params, zeta=zeta))


@given(draw_growing_arguments(), DIMENSIONS)
def test_epso_without_internal_edges_is_dpso(params, d):
    assert_same_network(arrays.epso(**params, L=0, d=d), arrays.dpso(**params, d=d))


@given(draw_growing_arguments(), DIMENSIONS, st.integers(1, 8))
def test_npso_without_concentration_is_dpso(params, d, communities):
    npso = arrays.npso(**params, d=d, communities=communities, concentration=0)
    cosines = stats.beta((d - 1) / 2, (d - 1) / 2, loc=-1, scale=2)  # of uniform directions
    assert all(
        stats.kstest(axis, cosines.cdf).pvalue > FALSE_ALARM_PROBABILITY
        for axis in npso.directions.T
    )
    dpso = arrays.dpso(**params, d=d, directions=npso.directions, cutoff="integral")
    assert make_edge_set(npso.edges) == make_edge_set(dpso.edges)


@settings(max_examples=15)
@given(draw_growing_arguments(), st.integers(1, 8))
def test_npso3d_is_npso_in_three_dimensions(params, communities):
    params |= {"communities": communities}
    assert nx.utils.graphs_equal(nxh.npso3d_graph(**params), nxh.npso_graph(**params, d=3))


@given(draw_growing_arguments(), DIMENSIONS, st.floats(0.01, 100))
def test_any_curvature_is_unit_curvature_with_rescaled_radii(params, d, zeta):
    unit, scaled = arrays.dpso(**params, d=d), arrays.dpso(**params, d=d, zeta=zeta)
    assert np.array_equal(unit.edges, scaled.edges)
    np.testing.assert_allclose(zeta * scaled.radius, unit.radius)


# Wrong models, each meant to be the PSO at the given parameters


@pytest.mark.parametrize(
    "wrong_arguments",
    [
        pytest.param({"beta": 0.51}, id="beta is 2% too large"),
        pytest.param({"f": 1.9}, id="radii are 5% too small"),
        pytest.param({"T": 0.001}, id="edges are slightly random"),
    ],
)
def test_oracle_rejects_wrong_zero_temperature_model(wrong_arguments):
    theta = np.random.default_rng(1).uniform(0, math.tau, 1000)
    correct_arguments = {
        "n": 1000,
        "m": 3,
        "beta": 0.5,
        "T": 0,
        "f": 2,
        "seed": 1,
        "directions": theta,
    }
    assert_reference_edges(arrays.fpso(**correct_arguments).edges, theta, 3, 0.5)
    with pytest.raises(AssertionError):
        assert_reference_edges(
            arrays.fpso(**correct_arguments | wrong_arguments).edges, theta, 3, 0.5
        )


@pytest.mark.parametrize(
    "wrong_arguments",
    [
        pytest.param({"T": 0.84}, id="T is 5% too high"),
        pytest.param({"beta": 0.76}, id="beta is 5% too small"),
        pytest.param({"cutoff": "approximate"}, id="the cutoff is only approximate"),
    ],
)
def test_oracle_rejects_wrong_positive_temperature_model(wrong_arguments):
    def generate_network(**arguments):
        return arrays.dpso(**arguments | {"cutoff": "integral"} | wrong_arguments)

    with pytest.raises(AssertionError, match=r"by age|by distance"):
        assert_reference_distribution(
            generate_network, oracles.solve_reference_cutoff, n=1000, m=3, beta=0.8, T=0.8, seed=1
        )
