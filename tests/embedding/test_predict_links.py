"""Link prediction: the nearest non-edges, and their probabilities."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import expit

import nx_hyperbolic as nxh
from nx_hyperbolic.embedding import _edge_probability, _nearest_pairs


def rank_non_edges(G):
    """All candidate pairs and their distances, by a stable sort of the lexicographic order."""
    nodes, side = list(G), np.array([side for _, side in G.nodes(data="bipartite", default=0)])
    is_candidate = nx.to_numpy_array(G, weight=None) == 0
    if np.ptp(side):
        is_candidate &= side[:, None] != side
    indices = np.argwhere(np.triu(is_candidate, 1))
    distances = nxh.pair_distances(nx.convert_node_labels_to_integers(G), indices)
    order = np.argsort(distances, kind="stable")
    return [(nodes[u], nodes[v]) for u, v in indices[order].tolist()], distances[order]


def predict_pairs(G, k):
    return [(u, v) for u, v, _ in nxh.predict_links(G, k)]


@pytest.mark.parametrize(
    ("d", "zeta", "T", "is_bipartite"),
    [(2, 1, 0.5, False), (3, 2, 0.2, False), (2, 0.5, 0.4, True), (9, 1, 0, True)],
)
def test_predictions_match_brute_force(d, zeta, T, is_bipartite):
    G = nxh.random_hyperbolic_graph(200, 8, 2.5, T, d, seed=1, zeta=zeta)
    if is_bipartite:
        nx.set_node_attributes(G, {node: int(node % 3 == 0) for node in G}, "bipartite")
        G.remove_edges_from([(u, v) for u, v in G.edges if (u % 3 == 0) == (v % 3 == 0)])
    G.remove_edges_from(list(G.edges)[::10])
    G = nx.relabel_nodes(G, lambda node: f"n{-node}")
    G.add_edge("n0", "n0")
    pairs, distances = rank_non_edges(G)
    excess = zeta * (distances - G.graph["R"])
    expected = expit(-excess / (2 * T)) if T else excess < 0
    for k in 0, 1, 500, 10**30:
        predictions = nxh.predict_links(G, k)
        assert [prediction[:2] for prediction in predictions] == pairs[:k]
        np.testing.assert_allclose([p for _, _, p in predictions], expected[:k], rtol=1e-12)


@settings(max_examples=60)
@given(st.data())
def test_ties_and_coincident_points_match_brute_force(data):
    n, d = data.draw(st.integers(2, 40)), data.draw(st.sampled_from([2, 3]))
    rng = np.random.default_rng(data.draw(st.integers(0, 1000)))
    radii = st.sampled_from([0, 1e-20, 1, 2, 20, 40, 300])
    angles = st.sampled_from([0, 1e-130, 1, 1 + 3e-16, 1 + 1e-9, 2, 3, math.tau - 1e-15])
    radius = rng.choice(data.draw(st.lists(radii, min_size=1, max_size=3)), n)
    theta = rng.choice(data.draw(st.lists(angles, min_size=1, max_size=5)), n)
    G = nx.empty_graph(n)
    nxh.set_coordinates(G, radius, theta if d == 2 else np.eye(3)[theta.astype(int) % 3])
    side = rng.integers(2, size=n) * data.draw(st.booleans())
    nx.set_node_attributes(G, dict(enumerate(side.tolist())), "bipartite")
    candidates = rng.integers(n, size=(data.draw(st.integers(0, 30)), 2)).tolist()
    G.add_edges_from((u, v) for u, v in candidates if side[u] != side[v] or not np.ptp(side))
    k = data.draw(st.integers(1, 200))
    predictions = nxh.predict_links(G, k)
    assert [prediction[:2] for prediction in predictions] == rank_non_edges(G)[0][:k]
    assert all(0 <= probability <= 1 for _, _, probability in predictions)


@pytest.mark.parametrize("is_bipartite", [False, True])
def test_coincident_points_are_not_enumerated(is_bipartite):
    n = 100_000  # All 5e9 pairs tie.
    sides = np.arange(n) % 2
    network = nxh.HyperbolicNetwork(
        "point",
        {"R": 1.0, "T": 0.5},
        [[0, 1]],
        5.0 + sides * is_bipartite,
        np.ones((n, 2)),
        bipartite=sides if is_bipartite else None,
    )
    expected = [3, 5, 7] if is_bipartite else [2, 3, 4]
    assert predict_pairs(network, 3) == [(0, node) for node in expected]


def test_many_ties_between_distinct_points_are_merged_in_batches(monkeypatch):
    monkeypatch.setattr(_nearest_pairs, "_MAX_BISECTION_STEPS", 3)
    G = nx.empty_graph(150)
    nxh.set_coordinates(G, np.ones(150), np.eye(150))
    assert predict_pairs(G, 160) == rank_non_edges(G)[0][:160]


def test_sides_are_inferred_without_the_attribute():
    G = nxh.embed(nx.davis_southern_women_graph(), seed=1)
    expected = rank_non_edges(G)[0]
    for _, data in G.nodes(data=True):
        del data["bipartite"]
    assert predict_pairs(G, 1000) == expected


@pytest.mark.parametrize(("n", "d", "tolerance"), [(200, 2, 1e-4), (500, 3, 0.01)])
def test_probabilities_are_fitted_if_R_is_not_stored(n, d, tolerance, monkeypatch):
    monkeypatch.setattr(_edge_probability, "_MAX_EDGE_QUANTILES", 1000)
    network = nxh.arrays.dpso(n, 4, 0.4, 0.3, d, seed=1, zeta=2)
    upper = np.triu_indices(n, 1)
    x = nxh.distance_matrix(network)[upper]
    sign = 1 - 2 * network.to_scipy_sparse_array().toarray()[upper]

    def compute_loss(curve):
        margin = sign * (curve[0] - curve[1] * x)
        slope = sign * expit(margin)
        return np.logaddexp(0, margin).sum(), np.array([slope.sum(), -(slope * x).sum()])

    intercept, slope = minimize(compute_loss, [10, 2], jac=True, tol=1e-3).x
    predictions = nxh.predict_links(network, 300)
    distances = nxh.pair_distances(network, [prediction[:2] for prediction in predictions])
    np.testing.assert_allclose(
        [p for _, _, p in predictions], expit(intercept - slope * distances), atol=tolerance
    )


def test_two_star_R_is_not_used():
    G = nxh.random_hyperbolic_graph(60, 6, 2.5, 0.5, seed=1)
    G.graph.update(J=1.0, holonomy="radial")
    predictions = nxh.predict_links(G, 5)
    del G.graph["R"]
    assert predictions == nxh.predict_links(G, 5)


def test_invalid_arguments_raise():
    G = nxh.random_hyperbolic_graph(30, 4, 2.5, 0.5, seed=1)
    network = nxh.HyperbolicNetwork("large", {}, [], np.ones(10**6), np.ones((10**6, 2)))
    for graph, k, message in [
        (G, -1, "k=-1"),
        (G, 2.5, "k=2.5"),
        (nx.DiGraph(G), 1, "undirected"),
        (nx.path_graph(3), 1, "nxh.embed"),
        (nx.Graph(G, T="hot"), 1, "graph attribute T must be"),
        (network, 10**12, "GiB"),
    ]:
        with pytest.raises(nxh.ParameterError, match=message):
            nxh.predict_links(graph, k)
    assert nxh.predict_links(nx.Graph(), 3) == []
