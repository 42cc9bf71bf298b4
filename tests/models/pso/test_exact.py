"""The growing models against brute force."""

import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given

import nx_hyperbolic as nxh
from nx_hyperbolic._models.pso.cutoff import CutoffEquation
from nx_hyperbolic.strategies import parameters
from tests import oracles
from tests.direction_samples import make_directions
from tests.frequencies import assert_classes_agree, assert_frequencies, count_pair_occurrences
from tests.golden_hashes import record_cutoffs
from tests.oracles import compute_nearest_edges, make_edge_set, sample_unit_vectors


def make_clustered_directions(n, d, count, spread, seed=0):
    rng = np.random.default_rng(seed)
    vectors = sample_unit_vectors(count, d, seed)[rng.integers(count, size=n)]
    vectors += spread * rng.standard_normal((n, d))
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def make_circle_directions(theta):
    return np.column_stack((np.cos(theta), np.sin(theta)))


@pytest.mark.parametrize("model", ["dpso", "pso", "fpso", "npso", "npso3d"])
def test_zero_temperature_edges_match_brute_force_on_drawn_parameters(model):
    @given(parameters(model, T=0))
    def check_edges(params):
        network = getattr(nxh.arrays, model)(**params)
        expected = compute_nearest_edges(
            network.directions, params["m"], params["beta"], params.get("f", 2)
        )
        assert make_edge_set(network.edges) == expected

    check_edges()


@pytest.mark.parametrize(
    ("directions", "m", "beta", "f"),
    [
        (sample_unit_vectors(4000, 2, 1), 5, 2 / 3, 2),
        (sample_unit_vectors(4000, 3, 2), 5, 1 / 3, 2),
        (sample_unit_vectors(3000, 4, 3), 1, 1, 2),
        (sample_unit_vectors(2000, 12, 4), 3, 0.05, 2),
        (sample_unit_vectors(1500, 40, 4), 3, 0.005, 2),
        (sample_unit_vectors(1500, 2, 5), 150, 0.5, 2),
        (sample_unit_vectors(3000, 2, 6), 4, 0.5, 0.1),
        (sample_unit_vectors(500, 2, 6), 4, 0.5, 1e-12),
        (sample_unit_vectors(3000, 2, 7), 4, 0.3, 39),
        (sample_unit_vectors(2000, 2, 8), 4, 1e-9, 2),
        (make_clustered_directions(3000, 3, 5, 1e-5), 4, 0.4, 2),
        (make_clustered_directions(3000, 2, 30, 0), 4, 0.7, 2),
        (make_clustered_directions(2000, 3, 1, 0), 4, 0.7, 2),
        (
            np.concatenate(
                (make_clustered_directions(1500, 3, 1, 1e-6), sample_unit_vectors(1500, 3, 9))
            ),
            3,
            0.2,
            2,
        ),
        (make_circle_directions(np.linspace(0, 6, 3000)), 3, 0.5, 2),
        (make_circle_directions(0.7 ** np.arange(600.0)), 3, 0.5, 2),
    ],
)
def test_zero_temperature_edges_match_brute_force_on_large_graphs(directions, m, beta, f):
    n, d = directions.shape
    if d == 2:
        network = nxh.arrays.fpso(n, m, beta, 0, f, directions=directions)
    else:
        network = nxh.arrays.dpso(n, m, beta, 0, d, directions=directions)
    assert make_edge_set(network.edges) == compute_nearest_edges(directions, m, beta, f)


def test_zero_temperature_edges_match_brute_force_on_sampled_nodes_of_a_huge_graph():
    n = 300_000
    network = nxh.arrays.dpso(n, 4, 0.3, 0, 3, seed=1)
    for node in range(n - 1, 0, -n // 40):
        x = oracles.compute_distances_at_birth(node, network.directions, 0.3, 2)
        assert set(network.edges[4 * node - 10 : 4 * node - 6, 0]) == set(np.argpartition(x, 4)[:4])


@pytest.mark.parametrize(("m", "L"), [(2.5, 3), (0.4, 0), (3, -1.5)])
def test_zero_temperature_epso_connects_to_the_nearest_nodes(m, L):
    network = nxh.arrays.epso(1500, m, L, 0.4, 0, 3, seed=1)
    out_degrees = np.bincount(network.edges[:, 1], minlength=1500)
    assert make_edge_set(network.edges) == compute_nearest_edges(
        network.directions, out_degrees, 0.4, 2
    )


@pytest.mark.parametrize("m", [3, 60])
@pytest.mark.parametrize("relative_gap", [1e-3, 1e-6, 1e-9])
def test_near_ties_are_decided_by_exact_distances(m, relative_gap):
    """The last node's nearest nodes are at distances that float32 cannot distinguish."""
    n, tied_count, rng = 2000, m + 8, np.random.default_rng(1)
    theta = np.append(rng.uniform(1, 5, n - 1), 0)
    tied = rng.permutation(n // 2)[:tied_count] + n // 3
    # At beta = 1/2, these angles give separations in the ratios 1 + k * relative_gap. At beta = 1
    # the sampler would compute every separation in float64, and this test would check nothing.
    r, last_r = np.log(tied + 1) + math.log(n), 2 * math.log(n)
    radial_term = 4 * np.sinh((last_r - r) / 2) ** 2
    separation = 1e8 * (1 + relative_gap * np.arange(tied_count)) - radial_term
    theta[tied] = 2 * np.arcsin(np.sqrt(separation / (4 * np.sinh(r) * math.sinh(last_r))))
    edges = nxh.arrays.dpso(n, m, 0.5, 0, directions=theta).edges
    assert set(edges[-m:, 0]) == set(tied[:m])


def test_ties_go_to_the_older_node():
    # At this beta the radii are one float, so all nodes opposite the last are equally far.
    theta = [0.0] * 99 + [math.pi]
    edges = nxh.arrays.pso(100, 3, 1e-40, 0, directions=theta).edges
    assert sorted(edges[-3:, 0]) == [0, 1, 2]


def assert_edge_frequencies(
    generate_network, directions, nodes, m, beta, T, f, trials, min_far_edges, cutoffs=None
):
    n, d = directions.shape
    if cutoffs is None:
        cutoffs = CutoffEquation(beta, T, d, f).make_interpolant(m, m + 2, n)(nodes + 1.0)
    probability = [
        oracles.compute_inclusion_probabilities(
            oracles.compute_log_weights(
                oracles.compute_distances_at_birth(node, directions, beta, f), R, T
            ),
            m,
        )
        for node, R in zip(nodes, cutoffs, strict=True)
    ]
    older, newer = np.concatenate([np.arange(node) for node in nodes]), np.repeat(nodes, nodes)
    counts = count_pair_occurrences(
        (generate_network(seed).edges for seed in range(trials)), older, newer
    )
    assert_frequencies(counts, np.concatenate(probability), trials, older, newer, min_far_edges)


@pytest.mark.parametrize(
    ("directions", "beta", "T", "min_far_edges"),
    [
        (sample_unit_vectors(2000, 2, 1), 2 / 3, 0.5, 10_000),
        (sample_unit_vectors(2000, 2, 2), 0.1, 1.0, 50_000),
        (sample_unit_vectors(2000, 2, 3), 1.0, 5.0, 50_000),
        (sample_unit_vectors(2000, 3, 4), 1 / 3, 0.25, 10_000),
        (sample_unit_vectors(2000, 5, 5), 0.6, 0.4, 1_000),
        (sample_unit_vectors(1000, 9, 5), 0.1, 0.1, 1_000),
        (make_clustered_directions(2000, 3, 3, 1e-4), 0.4, 0.2, 0),
        (make_clustered_directions(2000, 2, 20, 0), 0.5, 0.8, 1_000),
    ],
)
def test_edge_frequencies_match_brute_force(directions, beta, T, min_far_edges):
    n, d = directions.shape

    def generate_network(seed):
        return nxh.arrays.dpso(n, 2, beta, T, d, seed, directions=directions, cutoff="integral")

    f = 2 * max(1.0, T * (d - 1))
    assert_edge_frequencies(
        generate_network, directions, np.arange(3, n), 2, beta, T, f, 200, min_far_edges
    )


@pytest.mark.parametrize(
    ("m", "T", "f", "min_far_edges"),
    [
        (5, 0.6, 2.0, 1_000),
        (4, 0.05, 2.0, 0),
        (3, 1e-9, 2.0, 0),
        (3, 0.02, 0.5, 0),
        (3, 0.7, 30.0, 0),
    ],
)
def test_edge_frequencies_with_larger_m_and_extreme_parameters(m, T, f, min_far_edges):
    n, directions = 800, sample_unit_vectors(800, 2, 6)

    def generate_network(seed):
        return nxh.arrays.fpso(n, m, 0.5, T, f, seed, directions=directions, cutoff="integral")

    assert_edge_frequencies(
        generate_network, directions, np.arange(m + 1, n, 11), m, 0.5, T, f, 800, min_far_edges
    )


def test_edge_frequencies_in_a_deep_tree():
    n, directions = 30_000, sample_unit_vectors(30_000, 2, 7)

    def generate_network(seed):
        return nxh.arrays.pso(n, 2, 0.5, 0.9, seed, directions=directions, cutoff="integral")

    assert_edge_frequencies(
        generate_network, directions, np.arange(100, n, 200), 2, 0.5, 0.9, 2.0, 150, 10_000
    )


@pytest.mark.parametrize(
    ("kind", "d", "T", "min_far_edges"),
    [("mixed", 3, 0.25, 100), ("sorted", 3, 0.75, 100), ("repeated", 2, 0.1, 0)],
)
def test_edge_frequencies_with_the_default_cutoff_on_given_directions(kind, d, T, min_far_edges):
    n, f = 1000, 2 * max(1.0, T * (d - 1))
    directions = make_directions(kind, n, d)

    def generate_network(seed):
        return nxh.arrays.dpso(n, 2, 0.3, T, d, seed, directions=directions)

    with record_cutoffs() as cutoffs:
        generate_network(0)
    assert_edge_frequencies(
        generate_network,
        directions,
        np.arange(3, n),
        2,
        0.3,
        T,
        f,
        150,
        min_far_edges,
        cutoffs[0][3:],
    )


def test_epso_solves_the_cutoff_for_each_out_degree():
    n, directions, trials = 60, sample_unit_vectors(60, 2, 8), 1500
    node, counts = 40, np.zeros((2, 40))
    for seed in range(trials):
        edges = nxh.arrays.epso(
            n, 1.5, 0, 0.5, 0.2, seed=seed, directions=directions, cutoff="integral"
        ).edges
        chosen = edges[edges[:, 1] == node, 0]
        counts[len(chosen) - 1, chosen] += 1
    x = oracles.compute_distances_at_birth(node, directions, 0.5, 2)
    for m, observed in enumerate(counts, start=1):
        R = oracles.solve_equation_5(
            node + 1, m, 0.5, 0.2, 2, 2, oracles.compute_reference_cutoff(node + 1, m, 0.5, 0.2)
        )
        probability = oracles.compute_inclusion_probabilities(
            oracles.compute_log_weights(x, R, 0.2), m
        )
        assert observed.sum() / m == pytest.approx(trials / 2, abs=5 * math.sqrt(trials / 4))
        assert_classes_agree(observed, probability, observed.sum() / m, np.arange(node), m)


def test_tiny_temperature_selects_nearest_nodes_or_nodes_within_the_cutoff():
    n, m = 3000, 4
    network = nxh.arrays.dpso(n, m, 0.3, 1e-9, 3, seed=1)
    G, nodes = nx.Graph(network.edges.tolist()), np.arange(m + 1, n)
    cutoffs = CutoffEquation(0.3, 1e-9, 3, 2.0).make_interpolant(m, m + 2, n)(nodes + 1.0)
    for node, R in zip(nodes, cutoffs, strict=True):
        x = oracles.compute_distances_at_birth(node, network.directions, 0.3, 2)
        chosen = [other for other in G[node] if other < node]
        assert x[chosen].max() <= max(np.sort(x)[m - 1], R) + 1e-6
