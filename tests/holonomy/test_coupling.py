"""The pseudo-likelihood estimate of J, T and R."""

import dataclasses
import functools

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import root
from scipy.special import expit

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.points import Points
from nx_hyperbolic.holonomy import _pseudo_likelihood, _two_star_sums, estimate_coupling
from tests import oracles
from tests.bipartite_builders import make_network
from tests.graph_builders import make_graph_from_coordinates


@functools.cache
def generate_network(n, form, J):
    return nxh.arrays.holonomy_two_star(n, 8, 2.5, 0.5, J, 1, holonomy=form)


def get_angles(network):
    return np.arctan2(*network.directions.T[::-1])


def fit_all_pairs(network, form):
    """J, T and R from the score equations of a logistic regression over all pairs."""
    n, radius, theta = len(network.radius), network.radius, get_angles(network)
    adjacency = network.to_scipy_sparse_array().toarray()
    table = oracles.compute_holonomy_table(radius, theta, form == "geodesic")
    sums = np.einsum("ijk,ik->ij", table, adjacency)
    sides = np.arange(n) if network.bipartite is None else network.bipartite
    pairs = np.triu(sides[:, None] != sides)
    distance, field = oracles.compute_plane_distances(radius, theta), 4 * (sums + sums.T) / (n - 1)
    x = np.array([np.ones(pairs.sum()), -distance[pairs] / 2, -field[pairs]])
    solution = root(lambda b: x @ (adjacency[pairs] - expit(b @ x)), [5, 1, 0], tol=1e-12)
    assert solution.success
    intercept, inverse_T, J_over_T = solution.x
    return J_over_T / inverse_T, 1 / inverse_T, 2 * intercept / inverse_T


@pytest.mark.parametrize(("form", "J"), [("radial", 1), ("geodesic", -2)])
@pytest.mark.parametrize("is_bipartite", [False, True])
def test_estimate_matches_regression_over_all_pairs(form, J, is_bipartite, monkeypatch):
    monkeypatch.setattr(_two_star_sums, "_TERMS_PER_BLOCK", 10_000)
    network = make_network(80, 2, 30, 9.0, 0.5) if is_bipartite else generate_network(80, form, J)
    estimate = estimate_coupling(network, 1, holonomy=form)
    assert dataclasses.astuple(estimate)[:3] == pytest.approx(
        fit_all_pairs(network, form), abs=1e-5
    )


def test_sampled_non_edges_add_the_stated_variance_and_no_bias(monkeypatch):
    network = generate_network(150, "radial", 1)
    exact = estimate_coupling(network, 1)
    monkeypatch.setattr(_pseudo_likelihood, "_MIN_SAMPLE_SIZE", 0)
    monkeypatch.setattr(_pseudo_likelihood, "_PAIRS_PER_ELEMENT", 2)
    estimates = np.array([dataclasses.astuple(estimate_coupling(network, k)) for k in range(100)])
    deviations = estimates.std(axis=0, ddof=1)
    errors = estimates.mean(axis=0) - dataclasses.astuple(exact)
    assert (np.abs(errors) < 4 * deviations / np.sqrt(100))[:3].all()
    added_variance = np.square(estimates[:, 3]).mean() - exact.J_standard_error**2
    assert np.sqrt(added_variance) == pytest.approx(deviations[0], rel=0.3)


def test_sampled_non_edges_cross_the_sides(monkeypatch):
    network = make_network(300, 2, 100, 11.0, 0.5)
    exact = estimate_coupling(network, 1)
    monkeypatch.setattr(_pseudo_likelihood, "_MIN_SAMPLE_SIZE", 0)
    sampled = estimate_coupling(network, 1)
    assert 0 < abs(sampled.J - exact.J) < exact.J_standard_error
    assert (sampled.T, sampled.R) == pytest.approx((exact.T, exact.R), rel=0.03)


@pytest.mark.parametrize(("geodesic", "J"), [(False, 0.5), (True, -0.7)])
def test_covariance_estimate_is_unbiased_over_all_graphs(geodesic, J):
    """The covariance of adjacent pairs, at the true parameters of a four-node ensemble."""
    radius, theta, R, T = np.array([0.5, 1.5, 2, 2.5]), np.array([0, 1, 2.5, 4]), 3.0, 0.5
    pairs, probabilities = oracles.enumerate_two_star(radius, theta, R, T, J, geodesic)
    points = Points(radius, np.column_stack((np.cos(theta), np.sin(theta))), 1.0)
    direction, expected, actual = np.array([0.7, -1.3]), 0.0, 0.0
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        for graph, probability in enumerate(probabilities):
            is_edge = (graph >> np.arange(len(pairs)) & 1).astype(bool)
            edges = np.array(pairs)[is_edge]
            likelihood = _pseudo_likelihood.PseudoLikelihood(points, edges, None, geodesic, context)
            data = likelihood._sample_data(radius, T, len(pairs))
            fit = data.evaluate_fit(R / (2 * T), np.array([1, J]) / T)
            influence = 0.4 + direction @ data.features
            terms = fit.error_probability * influence
            score = terms[: len(edges)].sum() - terms[len(edges) :].sum()
            expected += probability * (score**2 - terms @ terms)
            if len(np.unique(edges)) < edges.size:
                covariance = likelihood._estimate_covariance(data, fit, influence, direction[1])
                actual += probability * covariance
    assert abs(expected) > 0.01
    assert actual == pytest.approx(expected, rel=1e-9)


def test_estimate_is_independent_of_zeta_labels_and_workers(monkeypatch):
    monkeypatch.setattr("nx_hyperbolic._core.context._MIN_THREADED_WORK", 0)
    network = generate_network(400, "radial", 1)
    expected = estimate_coupling(network, 1, workers=1)
    assert estimate_coupling(network, 1, workers=2) == expected != estimate_coupling(network, 2)
    scaled = dataclasses.replace(network, radius=network.radius / 4, params={"zeta": 4.0})
    G = nx.relabel_nodes(scaled.to_networkx(), str)
    G.add_edge("0", "0")
    unscaled = dataclasses.replace(scaled, params={})
    for estimate in estimate_coupling(G, 1), estimate_coupling(unscaled, 1, zeta=4):
        actual = estimate.J, estimate.T, 4 * estimate.R
        assert actual == pytest.approx((expected.J, expected.T, expected.R))


@pytest.mark.parametrize(("form", "J_range"), [("radial", (1.5, 3)), ("geodesic", (-4, -2))])
@settings(max_examples=3)
@given(data=st.data(), T=st.floats(0.4, 0.7), seed=st.integers(0, 2**32))
def test_estimate_recovers_the_parameters_of_the_sampler(form, J_range, data, T, seed):
    J = data.draw(st.floats(*J_range), label="J")
    network = nxh.arrays.holonomy_two_star(1000, 12, 2.5, T, J, seed, holonomy=form)
    estimate = estimate_coupling(network, seed, holonomy=form)
    # The second bound makes the first one reject a sampler whose J is wrong by a third.
    assert abs(estimate.J - J) < 4 * estimate.J_standard_error < abs(J) / 3
    assert estimate.T == pytest.approx(T, rel=0.04)
    assert estimate.R == pytest.approx(network.params["R"], abs=0.2)


def make_ring(edges, n=8, radius=3.0):
    return make_graph_from_coordinates([radius] * n, np.arange(n) * 2 * np.pi / n, edges)


def make_complement():
    G = generate_network(80, "radial", 1).to_networkx()
    return nx.compose(nx.create_empty_copy(G), nx.complement(G))


@pytest.mark.parametrize(
    ("make_graph", "message"),
    [
        (lambda: nx.path_graph(3), "radius"),
        (lambda: nx.DiGraph(make_ring([(0, 1), (1, 2)])), "undirected"),
        (lambda: nxh.arrays.random_hyperbolic(50, 5, 2.5, 0.2, 3, 1), "plane.*d=3"),
        (nx.Graph, "two-star"),
        (lambda: make_ring([]), "two-star.*0 edges"),
        (lambda: make_ring([(0, 1), (2, 3), (3, 3)]), "two-star.*2 edges"),
        (lambda: make_ring(nx.complete_graph(8).edges), "non-edge"),
        (lambda: make_network(20, 2, 5, 100.0, 0), "non-edge"),
        (lambda: nxh.arrays.random_hyperbolic(100, 8, 2.5, 0, seed=1), "T=0"),
        (lambda: nxh.arrays.random_hyperbolic(1000, 8, 2.5, 0, seed=1), "T=0"),
        (lambda: make_ring(nx.gnm_random_graph(8, 12, 1).edges, radius=0.0), "identified"),
        (make_complement, "decreases"),
    ],
)
def test_graph_without_an_estimate_raises(make_graph, message):
    with pytest.raises(nxh.ParameterError, match=message):
        estimate_coupling(make_graph(), 1)


def test_unknown_holonomy_raises():
    with pytest.raises(nxh.ParameterError, match="holonomy must be"):
        estimate_coupling(make_ring([(0, 1), (1, 2)]), holonomy="area")


def test_default_form_is_the_graphs_own():
    network = generate_network(80, "geodesic", -2)
    estimate = estimate_coupling(network, 1)
    assert estimate == estimate_coupling(network, 1, holonomy="geodesic")
    assert estimate != estimate_coupling(network, 1, holonomy="radial")
