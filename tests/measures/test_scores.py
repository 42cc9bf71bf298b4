"""The log loss, the mean average precision and listed distances, against brute force."""

import math

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import nx_hyperbolic as nxh
from tests import oracles
from tests.graph_builders import make_graph_from_coordinates


def compute_dense_matrices(G):
    radius, u = nxh.coordinates(G)
    radius *= G.graph.get("zeta", 1)
    is_edge = nx.to_numpy_array(G, weight=None) > 0
    np.fill_diagonal(is_edge, False)
    return oracles.compute_distances(radius[:, None], u[:, None], radius, u), is_edge


def compute_expected_log_loss(G):
    x, is_edge = (matrix[np.triu_indices(len(G), 1)] for matrix in compute_dense_matrices(G))

    def compute_loss(curve):
        z = (curve[0] - x) * math.exp(curve[1])
        return np.logaddexp(0, np.where(is_edge, -z, z)).sum() / is_edge.sum()

    start = np.median(x[is_edge]), 0
    return optimize.minimize(compute_loss, start, method="Nelder-Mead", tol=1e-7).fun


def compute_expected_precision(G):
    averages = []
    for node, row in enumerate(zip(*compute_dense_matrices(G), strict=True)):
        x, is_edge = (np.delete(values, node) for values in row)
        if is_edge.any():
            averages.append(np.mean([is_edge[x <= length].mean() for length in x[is_edge]]))
    return np.mean(averages)


@pytest.mark.parametrize(("T", "d", "zeta"), [(0.01, 2, 1), (0.5, 2, 2), (2, 2, 1), (0.2, 4, 0.5)])
def test_scores_match_brute_force(T, d, zeta):
    network = nxh.arrays.random_hyperbolic(600, 6, 2.5, T, d, seed=1, zeta=zeta)
    G = nx.relabel_nodes(network.to_networkx(), str)
    G.add_edge("3", "3")
    assert nxh.log_loss(G) == pytest.approx(compute_expected_log_loss(G), rel=1e-4)
    assert nxh.mean_average_precision(G) == pytest.approx(compute_expected_precision(G), rel=1e-12)
    for score in nxh.log_loss, nxh.mean_average_precision:
        assert score(network, workers=1) == score(G, workers=2)


def test_tied_nodes_rank_before_the_neighbor():
    G = make_graph_from_coordinates([1] * 5, [0] * 5, nx.path_graph(5).edges)
    assert nxh.mean_average_precision(G) == pytest.approx((2 / 4 + 3 * 2 / 4) / 5)
    assert nxh.log_loss(G) == pytest.approx(-math.log(0.4) - 1.5 * math.log(0.6))


def test_log_loss_is_zero_if_separable_and_the_entropy_if_reversed():
    G = nxh.random_hyperbolic_graph(100, 6, 2.5, 0, seed=1)
    assert nxh.log_loss(G) < 1e-6
    assert nxh.log_loss(make_graph_from_coordinates([1, 2], [0, 1], [(0, 1)])) == 0
    H = nx.complement(G)
    nxh.set_coordinates(H, *nxh.coordinates(G))
    p = nx.density(H)
    assert nxh.log_loss(H) == pytest.approx(-math.log(p) - (1 - p) / p * math.log(1 - p))


@pytest.mark.parametrize("score", [nxh.log_loss, nxh.mean_average_precision])
def test_invalid_arguments_raise(score):
    with pytest.raises(nxh.ParameterError, match="an edge"):
        score(make_graph_from_coordinates([1, 2], [0, 1], [(0, 0)]))
    with pytest.raises(nxh.ParameterError, match="undirected"):
        score(nx.DiGraph(make_graph_from_coordinates([1, 2], [0, 1], [(0, 1)])))


def test_pair_distances_accepts_every_input_form():
    network = nxh.arrays.dpso(200, 2, 0.5, 0.1, 3, seed=1, zeta=2)
    G, pairs = network.to_networkx(), np.random.default_rng(1).integers(200, size=(20_000, 2))
    expected = compute_dense_matrices(G)[0][*pairs.T] / 2
    named = nx.relabel_nodes(G, str)
    for graph, given in (
        (network, pairs),
        (G, pd.DataFrame(pairs)),
        (G, map(tuple, pairs)),
        (named, pairs.astype(str)),
        (nx.relabel_nodes(G, lambda node: 199 - node), 199 - pairs),
    ):
        np.testing.assert_allclose(nxh.pair_distances(graph, given), expected, rtol=1e-12)
    assert nxh.pair_distances(G, []).shape == (0,)
    for invalid_pairs in np.array([[0, 1], [0, -1]]), [(0, 1), (0, 200)], [(0, 1), (1, 2, 3)]:
        with pytest.raises(nxh.ParameterError, match=r"pairs\[1\]"):
            nxh.pair_distances(network, invalid_pairs)
