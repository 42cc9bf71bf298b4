"""`random_hyperbolic_graph` with ``expected_degrees``."""

import itertools

import networkx as nx
import numpy as np
import pytest
from scipy import optimize, special

import nx_hyperbolic as nxh
from nx_hyperbolic._models.static.degree_sequence import check_expected_degrees

from .helpers import assert_threshold_graph, compute_all_distances, generate_network


def generate_from_degrees(degrees, T=0.5, d=2, seed=1, **keywords):
    return generate_network(
        len(degrees), None, None, T, d, seed, expected_degrees=degrees, **keywords
    )


def integrate_degrees(network):
    """Each node's mean degree over uniform directions, by the midpoint rule in ln(angle)."""
    T, d, zeta, R = (network.params[name] for name in ("T", "d", "zeta", "R"))
    angle = np.pi * np.exp(-(np.arange(3000) + 0.5) / 200)
    weight = angle * np.sin(angle) ** (d - 2)
    radius, node_class = np.unique(zeta * network.radius, return_inverse=True)
    a, b = radius[:, None, None], radius[:, None]
    x = np.arccosh(np.cosh(a - b) + 2 * np.sinh(a) * np.sinh(b) * np.sin(angle / 2) ** 2)
    mean = special.expit((zeta * R - x) / (2 * T + 1e-12)) @ weight / weight.sum()
    sides = np.arange(len(node_class)) if network.bipartite is None else network.bipartite
    return (mean[node_class][:, node_class] * (sides[:, None] != sides)).sum(axis=1)


def get_degrees(G):
    return [degree for _, degree in G.degree]


KARATE_DEGREES = get_degrees(nx.karate_club_graph())
POWER_LAW_DEGREES = 2.0 * ((np.arange(3000) + 0.5) / 3000) ** -0.7


@pytest.mark.parametrize(
    ("degrees", "T", "d", "keywords"),
    [
        (KARATE_DEGREES, 0, 2, {}),
        (KARATE_DEGREES, 0.5, 2, {}),
        (KARATE_DEGREES, 1, 2, {"zeta": 0.3}),
        (KARATE_DEGREES, 2, 3, {}),
        (KARATE_DEGREES, 0.02, 8, {}),
        (KARATE_DEGREES, 0.5, 2, {"R": 10, "zeta": 2}),
        ([0.01, 0.3, 1.5, 1.5, 1.7, 2.2], 0.3, 2, {}),
        (get_degrees(nx.star_graph(50)), 0.5, 2, {}),
        (get_degrees(nx.star_graph(50)), 0, 2, {}),
        ([1, 2, 2, 1], 0.01, 2, {}),
        ([4] * 5, 0.5, 3, {}),
        ([1.5] * 300 + [100, 150, 200], 0.4, 2, {"bipartite": [0] * 300 + [1] * 3}),
        ([2, 1, 3, 2, 1, 2, 1], 0, 3, {"bipartite": [0, 1, 0, 1, 0, 1, 1]}),
    ],
)
def test_integrated_degrees_equal_expected_degrees(degrees, T, d, keywords):
    network = generate_from_degrees(degrees, T, d, **keywords)
    np.testing.assert_allclose(integrate_degrees(network), degrees, rtol=0.01)
    assert network.params["R"] == keywords.get("R", network.params["R"])
    assert not {"mean_degree", "gamma"} & network.params.keys()


@pytest.mark.parametrize(("T", "d"), [(0, 2), (1, 3)])
def test_sampled_degrees_average_to_expected_degrees(T, d):
    networks = [generate_from_degrees(POWER_LAW_DEGREES, T, d, seed) for seed in range(10)]
    mean = np.mean([np.bincount(x.edges.ravel(), minlength=3000) for x in networks], axis=0)
    for nodes in slice(None), slice(20), slice(1500, None):
        assert mean[nodes].sum() == pytest.approx(POWER_LAW_DEGREES[nodes].sum(), rel=0.02)


def test_edges_match_brute_force():
    assert_threshold_graph(generate_from_degrees(POWER_LAW_DEGREES[::5] / 2, T=0, d=3))


@pytest.mark.parametrize("T", [0, 0.5, 20])
def test_nodes_of_degree_zero_are_isolated(T):
    network = generate_from_degrees([0] * 5000 + [3] * 10, T)
    assert len(network.edges) > 5
    assert network.edges.min() >= 5000


@pytest.mark.parametrize(("n", "bipartite"), [(0, None), (1, None), (4, None), (2, [1, 1])])
def test_all_zero_degrees_give_an_empty_graph(n, bipartite):
    G = nxh.random_hyperbolic_graph(
        n, None, None, 0.5, expected_degrees=[0] * n, bipartite=bipartite
    )
    assert (len(G), G.number_of_edges()) == (n, 0)


def test_labeled_degrees_are_matched_by_label():
    G, expected = nx.karate_club_graph(), generate_from_degrees(KARATE_DEGREES).edges
    for degrees in G.degree, dict(reversed(list(G.degree))):
        assert np.array_equal(generate_from_degrees(degrees).edges, expected)


def test_radii_and_cutoff_can_be_passed_back():
    network = generate_from_degrees(POWER_LAW_DEGREES[::5] / 2, zeta=2)
    x = compute_all_distances(2 * network.radius, network.directions)[2]
    edge_count = special.expit(2 * network.params["R"] - x).sum()
    assert edge_count == pytest.approx(POWER_LAW_DEGREES[::5].sum() / 4, rel=0.03)


@pytest.mark.parametrize("sides", [None, np.array([0, 1, 0, 1, 1, 0])])
def test_feasibility_matches_linear_program(sides):
    pairs = [
        (i, j)
        for i, j in itertools.combinations(range(6), 2)
        if sides is None or sides[i] != sides[j]
    ]
    incidence = np.array([[node in pair for pair in pairs] for node in range(6)], float)
    rng, outcomes = np.random.default_rng(1), set()
    for _ in range(60):
        degrees = incidence @ (2.5 * rng.random(len(pairs)) ** 4)
        is_feasible = optimize.linprog(
            np.zeros(len(pairs)), A_eq=incidence, b_eq=degrees, bounds=(0, 1)
        ).success
        outcomes.add(is_feasible)
        if is_feasible:
            assert np.array_equal(check_expected_degrees(degrees, 6, sides), degrees)
        else:
            with pytest.raises(nxh.ParameterError, match="expected_degrees"):
                check_expected_degrees(degrees, 6, sides)
    assert outcomes == {False, True}


@pytest.mark.parametrize(
    ("degrees", "keywords", "message"),
    [
        ([1, -1, 1], {}, r">= 0; got expected_degrees\[1\]=-1"),
        ([2.5, 1, 1], {}, "at most n - 1 = 2"),
        ([3, 3, 1, 1], {}, "Erdős-Gallai.*2 largest can be at most 4.*got 6"),
        ([1, 0, 0], {}, "Erdős-Gallai"),
        ([1, 1, 1], {"bipartite": [0, 0, 1]}, "same sum.*2 on side 0 and 1 on side 1"),
        ([1, 1], {"bipartite": [0, 0]}, "size of the other side"),
        ([2, 0, 2, 0], {"bipartite": [0, 0, 1, 1]}, "Gale-Ryser"),
        ([1, 1], {"coordinates": ([1, 1], [0, 1])}, "coordinates must be None"),
        (KARATE_DEGREES, {"R": 1}, "R = 1 is too small"),
        (KARATE_DEGREES, {"T": 500}, "limit of float64; lower T"),
        (nx.path_graph("abc").degree, {}, "lacks node 0"),
    ],
)
def test_infeasible_degrees_raise_with_the_cause(degrees, keywords, message):
    with pytest.raises(nxh.ParameterError, match=message):
        generate_from_degrees(degrees, **keywords)
