"""The embedder: its gradient, its recovery of planted coordinates, and its inputs."""

import _thread
import math
import random
import threading

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats
from scipy.sparse.csgraph import connected_components

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic.embedding import (
    _gradient_kernels,
    _hidden_degrees,
    _optimizer,
    _pair_sampling,
    _stages,
)
from tests import oracles


def compute_log_likelihood(radius, directions, R, T, is_edge):
    first, second = np.triu_indices(len(radius), 1)
    x = oracles.compute_distances(
        radius[first], directions[first], radius[second], directions[second]
    )
    return -np.logaddexp(0, np.where(is_edge[first, second], 1, -1) * (x - R) / (2 * T)).sum()


def compute_finite_differences(function, point):
    steps = 1e-6 * np.eye(np.size(point)).reshape(-1, *np.shape(point))
    slopes = [(function(point + step) - function(point - step)) / 2e-6 for step in steps]
    return np.reshape(slopes, np.shape(point))


def make_weighted_pairs(mask):
    return np.argwhere(np.triu(mask, 1)).astype(np.int32), np.ones(np.triu(mask, 1).sum())


def compute_gradient(radius, directions, R, T, edges, non_edges):
    nodes = _gradient_kernels.make_node_table(radius, directions)
    cluster = np.zeros(len(radius), np.int32)
    sums, totals = _optimizer.compute_gradient(
        nodes,
        edges,
        non_edges,
        _gradient_kernels.LossParameters(R, T, 0.0, 0.0),
        cluster,
        ExecutionContext(1, 1, False),
    )
    return sum(sums), totals


@pytest.mark.parametrize(
    ("d", "R", "T", "max_radius"), [(2, 9.0, 0.5, 9), (3, 2.0, 0.2, 2), (5, 6.0, 1.5, 5)]
)
def test_gradient_matches_finite_differences(d, R, T, max_radius):
    rng, n = np.random.default_rng(d), 30
    radius, u = rng.uniform(0.1, max_radius, n), oracles.sample_unit_vectors(n, d, 1)
    is_edge = rng.random((n, n)) < 0.2
    sums, totals = compute_gradient(
        radius, u, R, T, make_weighted_pairs(is_edge), make_weighted_pairs(~is_edge)
    )
    for analytic, function, point in (
        (
            -sums[:, _gradient_kernels.SUM_RADIAL_GRADIENT] / (2 * T),
            lambda r: compute_log_likelihood(r, u, R, T, is_edge),
            radius,
        ),
        (
            sums[:, _gradient_kernels.SUM_DIRECTION_GRADIENT :] / T,
            lambda v: compute_log_likelihood(radius, v, R, T, is_edge),
            u,
        ),
        (totals[0] / (2 * T), lambda R: compute_log_likelihood(radius, u, R, T, is_edge), R),
        (totals[1] / (2 * T * T), lambda T: compute_log_likelihood(radius, u, R, T, is_edge), T),
    ):
        np.testing.assert_allclose(
            analytic, compute_finite_differences(function, point), rtol=1e-5, atol=1e-5
        )


def test_sampled_non_edge_gradient_is_unbiased():
    network, n = nxh.arrays.random_hyperbolic(80, 6, 2.5, 0.6, seed=1), 80
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        hidden_degrees = _hidden_degrees.estimate_hidden_degrees(
            np.bincount(network.edges.ravel(), minlength=n)
        )
        optimizer = _optimizer.LikelihoodOptimizer(
            network.edges, hidden_degrees, network.directions, [np.zeros(n, int)], context
        )
        samples = [optimizer._sample_non_edges(count, 0.0, True) for count in range(400)]
    is_edge = np.zeros((n, n), bool)
    is_edge[*optimizer.edges.T] = True
    model = (
        optimizer.radius,
        optimizer.nodes[:, _gradient_kernels.NODE_DIRECTION :],
        optimizer.R,
        optimizer.T,
        make_weighted_pairs(is_edge),
    )
    columns = [_gradient_kernels.SUM_RADIAL_GRADIENT, _gradient_kernels.SUM_DIRECTION_GRADIENT]
    sampled = np.array(
        [compute_gradient(*model, non_edges)[0][:, columns] for non_edges in samples]
    )
    z = (
        sampled.mean(axis=0)
        - compute_gradient(*model, make_weighted_pairs(~is_edge))[0][:, columns]
    ) / stats.sem(sampled)
    assert np.abs(z).max() < 4.5


def test_sample_pairs_lowers_R_if_the_sample_is_too_dense():
    radius, directions = np.full(400, 5.0), oracles.sample_unit_vectors(400, 2, 1)
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        sampled, R = _pair_sampling.sample_pairs(radius, directions, 30.0, 0.0, 100, context)
    x = oracles.compute_distances(5.0, directions[:, None], 5.0, directions)
    assert 0 < len(sampled) == np.triu(x < R, 1).sum() <= 4000


def extract_largest_component(network):
    """The labels are shuffled, because a growing model's labels reveal the order of its radii."""
    matrix = network.to_scipy_sparse_array()
    label = connected_components(matrix)[1]
    kept = np.random.default_rng(0).permutation(
        np.flatnonzero(label == np.bincount(label).argmax())
    )
    matrix = matrix[kept][:, kept]
    edges = np.column_stack(sparse.triu(matrix).nonzero())
    points = network.radius[kept], network.directions[kept]
    return matrix, nxh.HyperbolicNetwork("truth", network.params, edges, *points)


@settings(max_examples=10)
@given(
    st.sampled_from(["random_hyperbolic", "dpso", "npso"]),
    st.integers(2, 4),
    st.floats(2.2, 2.8),
    st.floats(0.1, 0.7),
    st.integers(0, 2**32 - 1),
)
def test_planted_embedding_is_recovered(model, d, gamma, rescaled_T, seed):
    shape = (12, gamma) if model == "random_hyperbolic" else (6, nxh.beta_from_gamma(gamma, d))
    extra_arguments = {"communities": 6} if model == "npso" else {}
    planted = getattr(nxh.arrays, model)(
        800, *shape, rescaled_T / (d - 1), d=d, seed=seed, **extra_arguments
    )
    matrix, truth = extract_largest_component(planted)
    embedding = nxh.arrays.embed(matrix, d, seed)
    assert nxh.distance_correlation(embedding, truth) > 0.88
    assert nxh.greedy_routing(embedding, 3000, seed=1).success > 0.95
    assert nxh.log_loss(embedding) < nxh.log_loss(truth) + 0.15


@pytest.mark.parametrize(("T", "d"), [(0.3, 2), (0.7, 2), (0.25, 3)])
def test_stored_R_and_T_fit_the_embedding(T, d):
    matrix = nxh.arrays.random_hyperbolic(1000, 20, 2.5, T, d, seed=1).to_scipy_sparse_array()
    embedding = nxh.arrays.embed(matrix, d, seed=1)
    stored = compute_log_likelihood(
        embedding.radius,
        embedding.directions,
        embedding.params["R"],
        embedding.params["T"],
        matrix.toarray() > 0,
    )
    assert -stored / len(embedding.edges) == pytest.approx(nxh.log_loss(embedding), rel=0.02)
    assert embedding.params["T"] == pytest.approx(T, rel=0.2)


def make_mixed_label_graph():
    G = nx.Graph([("a", (1, 2)), ((1, 2), 3.5), (3.5, "a"), ("a", "a"), (frozenset(), "a")])
    G.add_nodes_from(["alone", -1])
    return G


EDGE_CASE_GRAPHS = {
    "no nodes": nx.Graph(),
    "one node": nx.empty_graph(1),
    "no edges": nx.empty_graph(5),
    "only a loop": nx.Graph([(0, 0)]),
    "two nodes": nx.path_graph(2),
    "odd labels": make_mixed_label_graph(),
    "star": nx.star_graph(200),
    "complete": nx.complete_graph(40),
    "tree": nx.balanced_tree(3, 4),
    "ring": nx.cycle_graph(100),
    "cliques": nx.caveman_graph(30, 5),
    "pairs": nx.Graph((k, -k) for k in range(1, 400)),
}


@pytest.mark.parametrize("d", [2, 4])
@pytest.mark.parametrize("shape", EDGE_CASE_GRAPHS)
def test_edge_case_graphs_are_embedded(shape, d):
    G = EDGE_CASE_GRAPHS[shape]
    H = nxh.embed(G, d, seed=1)
    assert list(H) == list(G)
    assert H.adj == G.adj
    assert nxh.coordinates(H)[1].shape == (len(G), d)
    assert math.isfinite(H.graph["R"] + H.graph["T"])
    if G.number_of_edges() > nx.number_of_selfloops(G):
        assert nxh.mean_average_precision(H) > 0.9


def test_input_is_not_modified_and_attributes_are_preserved():
    G = nxh.holonomy_two_star_graph(60, 6, 2.5, 0.5, 0, seed=1, zeta=2, distance_name="weight")
    nx.set_node_attributes(G, "red", "color")
    G.graph["source"], before = "mine", G.copy()
    H = nxh.embed(nx.freeze(G), 3, seed=1)
    assert nx.utils.graphs_equal(G.copy(), nx.Graph(before, source="mine"))
    assert set(H.nodes[0]) == {"color", "radius", "u0", "u1", "u2"}
    assert H.adj == G.adj
    assert (H.graph["source"], H.graph["d"], H.graph["zeta"], "J" in H.graph) == (
        "mine",
        3,
        1,
        False,
    )
    assert {type(H.graph[name]) for name in "RT"} == {float}


def test_embedding_is_independent_of_workers_weights_and_interface(monkeypatch):
    monkeypatch.setattr(_optimizer, "ROUND_COUNT", 10)
    monkeypatch.setattr(_optimizer, "_MIN_BATCH_SIZE", 3000)
    G = nxh.dpso_graph(9000, 4, 0.6, 0.3, seed=1, distance_name="weight")
    rng_state = random.getstate()
    matrix = sparse.coo_matrix(nx.to_scipy_sparse_array(G) + sparse.eye(9000))
    H = nxh.embed(G, seed=2, workers=1)
    assert nxh.arrays.embed(matrix, seed=np.int64(2), workers=2).to_networkx().nodes == H.nodes
    assert nxh.embed(G, seed=3).nodes != H.nodes
    assert random.getstate() == rng_state


def test_progress_bar_counts_all_rounds(capsys):
    nxh.embed(nx.karate_club_graph(), progress=True)
    assert f"{_optimizer.ROUND_COUNT}/{_optimizer.ROUND_COUNT}" in capsys.readouterr().err


@pytest.mark.usefixtures("interruptible")
def test_an_interrupt_stops_the_embedding(monkeypatch):
    accumulate_gradient, threads = _gradient_kernels.accumulate_gradient, []

    def interrupt_third_call(*arguments):
        threads.append(threading.current_thread())
        if len(threads) == 3:
            _thread.interrupt_main()
        accumulate_gradient(*arguments)

    monkeypatch.setattr(_gradient_kernels, "accumulate_gradient", interrupt_third_call)
    with pytest.raises(KeyboardInterrupt):
        nxh.arrays.embed(nxh.arrays.pso(10_000, 4, 0.6, 0.3).to_scipy_sparse_array())
    assert len(threads) < 8


PATH = nx.path_graph(60)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nxh.embed(nx.DiGraph(PATH)), r"DiGraph \(pass nx.Graph\(G\)\)"),
        (lambda: nxh.embed(nx.MultiGraph(PATH)), r"MultiGraph \(pass nx.Graph\(G\)\)"),
        (lambda: nxh.embed(nx.to_scipy_sparse_array(PATH)), "nxh.arrays.embed"),
        (lambda: nxh.embed(PATH, 1), "d=1"),
        (lambda: nxh.embed(PATH, 101), "d=101"),
        (lambda: nxh.embed(PATH, seed="one"), "seed"),
        (lambda: nxh.arrays.embed(np.eye(3)), "sparse matrix"),
        (lambda: nxh.arrays.embed(sparse.csr_array((2, 3))), "square"),
        (lambda: nxh.arrays.embed(sparse.csr_array([[0, 1], [0, 0]])), r"\[0, 1\] is an edge"),
        (lambda: nxh.arrays.embed(sparse.csr_array([[0, np.nan], [np.nan, 0]])), "finite"),
        (lambda: _stages.check_embedding_size(10**9, 10**12, 2), "GiB"),
        (lambda: nxh.estimate_dimension(nx.path_graph(9)), "at least 50 edges"),
        (lambda: nxh.estimate_dimension(PATH, []), "dimensions"),
        (lambda: nxh.estimate_dimension(PATH, 3), "dimensions"),
        (lambda: nxh.estimate_dimension(PATH, [1, 2]), "dimensions=1"),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(nxh.ParameterError, match=message):
        call()
