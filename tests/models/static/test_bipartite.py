"""`random_hyperbolic_graph` with ``bipartite``."""

import networkx as nx
import numpy as np
import pytest
from scipy import special

import nx_hyperbolic as nxh
from tests.bipartite_builders import compute_cross_distances, make_biadjacency
from tests.frequencies import assert_classes_agree

from .helpers import POINTS, generate_network, get_mean_degree


def make_sides(n, side_size):
    return (np.random.default_rng(1).permutation(n) < side_size).astype(int)


def compute_distances(network):
    zeta = network.params["zeta"]
    return compute_cross_distances(zeta * network.radius, network.directions, network.bipartite)


@pytest.mark.parametrize(
    ("side_size", "arguments"),
    [
        (700, {"mean_degree": 8, "gamma": 2.5}),
        (15, {"mean_degree": 3, "gamma": 2.2, "d": 4, "zeta": 2}),
        (200, {"mean_degree": None, "gamma": 3, "R": 9}),
        (200, {"mean_degree": 5, "gamma": None, "coordinates": POINTS["clusters"]}),
        (200, {"mean_degree": None, "gamma": None, "coordinates": POINTS["clusters"], "R": 10}),
    ],
)
def test_zero_temperature_edges_match_brute_force(side_size, arguments):
    sides = make_sides(1500, side_size)
    network = generate_network(1500, T=0, seed=1, bipartite=sides, **arguments)
    expected = compute_distances(network) < network.params["zeta"] * network.params["R"]
    assert expected.any()
    assert np.array_equal(make_biadjacency(network.edges, sides), expected)
    if arguments["mean_degree"]:
        assert get_mean_degree(network) == pytest.approx(arguments["mean_degree"], rel=0.06)


@pytest.mark.parametrize(("side_size", "T", "d"), [(300, 0.5, 2), (10, 0.3, 3), (100, 1.5, 2)])
def test_edge_frequencies_match_brute_force(side_size, T, d):
    sides, trials = make_sides(1000, side_size), 60
    first = generate_network(1000, 4, 2.5, T, d, seed=1, bipartite=sides)
    fixed = {"coordinates": (first.radius, first.directions), "R": first.params["R"]}
    edges = [
        generate_network(1000, None, None, T, d, seed, bipartite=sides, **fixed).edges
        for seed in range(trials)
    ]
    counts = make_biadjacency(np.concatenate(edges), sides).ravel()
    probability = special.expit((fixed["R"] - compute_distances(first).ravel()) / (2 * T))
    assert probability.sum() == pytest.approx(2000, rel=0.03)
    for classes in np.arange(len(counts)), (-np.log2(probability)).astype(int):
        assert_classes_agree(counts, probability, trials, classes, "pairs across the sides")


@pytest.mark.parametrize("T", [0.3, 2])
def test_unequal_sides_have_the_mean_degree_and_exponent(T):
    sides = make_sides(202_000, 2000)
    network = generate_network(len(sides), 6, 2.7, T, seed=1, bipartite=sides)
    assert get_mean_degree(network) == pytest.approx(6, rel=0.01)
    degree = np.bincount(network.edges.ravel(), minlength=len(sides))
    for side, tail_size in (0, 2000), (1, 1000):
        tail = np.sort(degree[sides == side])[-tail_size:]
        hill_estimate = 1 + 1 / np.log(tail / (tail[0] - 0.5 * (1 - side))).mean()
        assert hill_estimate == pytest.approx(2.7, abs=0.3)


def test_networkx_functions_accept_the_graph():
    sides = np.arange(200) >= 50
    G = nxh.random_hyperbolic_graph(200, 4, 2.5, 0.3, seed=1, bipartite=sides)
    assert [side for _, side in G.nodes(data="bipartite")] == sides.tolist()
    assert {type(side) for _, side in G.nodes(data="bipartite")} == {int}
    assert nx.bipartite.biadjacency_matrix(G, range(50)).sum() == G.number_of_edges()
    assert set(nx.bipartite.projected_graph(G, range(50))) == set(range(50))
    H = nxh.random_hyperbolic_graph(200, 4, 2.5, 0.3, seed=1, bipartite=G.nodes(data="bipartite"))
    assert nx.utils.graphs_equal(G, H)


def test_empty_side_gives_no_edges_if_R_is_given():
    assert not len(generate_network(50, None, 2.5, 0.5, R=3, bipartite=[1] * 50).edges)


@pytest.mark.parametrize(
    ("sides", "message"),
    [
        ([0] * 10, "nodes on both sides"),
        ([0] * 9 + [1], "< 0.9 .the product of the side sizes over n"),
        ([0] * 9 + [2], r"0 or 1; got bipartite\[9\]=2"),
        (5, "one number for each of the n=10 nodes"),
    ],
)
def test_invalid_sides_raise_with_the_cause(sides, message):
    with pytest.raises(nxh.ParameterError, match=message):
        generate_network(10, 1, 2.5, 0.5, bipartite=sides)
