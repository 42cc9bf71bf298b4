"""The growing models reproduce their coordinates and the paper's figures."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import nx_hyperbolic as nxh
from nx_hyperbolic.strategies import parameters
from tests.oracles import make_edge_set


@given(parameters("dpso"))
def test_final_radii_follow_popularity_fading(params):
    n, beta, f = params["n"], params["beta"], 2 * max(1, params["T"] * (params["d"] - 1))
    expected = beta * f * np.log(np.arange(1, n + 1)) + (1 - beta) * f * math.log(n)
    np.testing.assert_allclose(nxh.arrays.dpso(**params).radius, expected)


@given(parameters("dpso", T=0, n=500))
def test_zero_temperature_edges_are_invariant_under_rotation(params):
    network = nxh.arrays.dpso(**params)
    rotated = network.directions @ stats.ortho_group.rvs(params["d"], random_state=1)
    assert make_edge_set(nxh.arrays.dpso(**params, directions=rotated).edges) == make_edge_set(
        network.edges
    )


@pytest.mark.parametrize(
    ("d", "beta", "paper", "mean", "deviation"),
    [
        (2, 2 / 3, 0.729, 0.722, 0.006),
        (3, 1 / 3, 0.644, 0.657, 0.011),
        (2, 1, 0.788, 0.792, 0.009),
        (3, 1, 0.964, 0.963, 0.005),
    ],
)
def test_clustering_matches_figure_1(d, beta, paper, mean, deviation):
    values = [
        nx.average_clustering(nxh.dpso_graph(1000, 2, beta, 0, d, seed)) for seed in range(20)
    ]
    assert abs(np.mean(values) - paper) < 3 * deviation
    assert abs(np.mean(values) - mean) < 3.5 * deviation * math.sqrt(1 / 20 + 1 / 30) + 0.0005


@pytest.mark.parametrize(
    ("d", "beta", "T", "integral", "approximate"),
    [(3, 1, 0.25, 0.79, 0.89), (2, 2 / 3, 0.99, 0.066, 0.105)],
)
def test_the_two_cutoffs_give_their_known_clustering(d, beta, T, integral, approximate):
    for kind, expected in (("integral", integral), ("approximate", approximate)):
        graphs = (nxh.dpso_graph(2000, 5, beta, T, d, seed, cutoff=kind) for seed in range(3))
        assert np.mean([*map(nx.average_clustering, graphs)]) == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize("T", [0.5 - 1e-9, 0.5, 0.5 + 1e-9, 1e-9, 1e-300, 5])
def test_clustering_is_continuous_at_critical_and_extreme_temperatures(T):
    G = nxh.dpso_graph(2000, 4, 1 / 3, T, 3, seed=1)
    assert G.number_of_edges() == 4 * 2000 - 10
    reference = nxh.dpso_graph(2000, 4, 1 / 3, 0.01 if T < 0.4 else 1.001 * T, 3, seed=2)
    assert nx.average_clustering(G) == pytest.approx(nx.average_clustering(reference), abs=0.04)


@pytest.mark.parametrize("T", [0, 0.05])
def test_edges_wrap_around_two_pi(T):
    theta = np.random.default_rng(0).uniform(1, 5, 3000)
    theta[-2:] = 1e-12, math.tau - 1e-12
    # The local cutoff would give these two isolated nodes several candidates of weight near 1.
    G = nxh.pso_graph(3000, 3, 0.5, T, seed=1, directions=theta, cutoff="integral")
    assert G.has_edge(2998, 2999)
