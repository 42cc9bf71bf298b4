"""How well two embeddings agree."""

import math
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic.measures import _all_pairs


@pytest.mark.parametrize("n", [3, 129, 600])
def test_correlation_is_pearsons_over_matched_nodes(n):
    G = nxh.pso_graph(n, 2, 0.5, 0, seed=1)
    H = nxh.dpso_graph(n, 2, 0.9, 0, d=4, seed=2, zeta=2)
    first, second = (nxh.distance_matrix(graph)[np.triu_indices(n, 1)] for graph in (G, H))
    reordered = nx.Graph()
    reordered.add_nodes_from(reversed(list(H.nodes(data=True))))
    expected = pytest.approx(np.corrcoef(first, second)[0, 1], abs=1e-12)
    assert nxh.distance_correlation(G, reordered) == expected
    assert (
        nxh.distance_correlation(G, reordered, np.column_stack(np.triu_indices(n, 1))) == expected
    )


def test_correlation_resolves_tiny_angles():
    rng, n = np.random.default_rng(1), 520
    G, H = nx.empty_graph(n), nx.empty_graph(n)
    for graph in G, H:
        nxh.set_coordinates(graph, rng.uniform(35, 36, n), 1 + 1e-13 * np.sort(rng.random(n)))
    pairs = np.column_stack(np.triu_indices(n, 1))
    expected = np.corrcoef(nxh.pair_distances(G, pairs), nxh.pair_distances(H, pairs))[0, 1]
    assert nxh.distance_correlation(G, H) == pytest.approx(expected, abs=1e-12)


def test_correlation_ignores_the_nodes_that_only_one_graph_has():
    networks = [nxh.arrays.pso(n, 2, 0.5, 0, seed=n) for n in (50, 70)]
    G, H = (network.to_networkx() for network in networks)

    def compute_expected(nodes):
        first, second = (
            nxh.pair_distances(network, combinations(nodes, 2)) for network in networks
        )
        return pytest.approx(np.corrcoef(first, second)[0, 1], abs=1e-12)

    assert nxh.distance_correlation(*networks) == compute_expected(range(50))
    assert nxh.distance_correlation(networks[1], G) == compute_expected(range(50))
    H.remove_nodes_from(range(10))
    H.add_node("without coordinates")
    assert nxh.distance_correlation(G, H) == compute_expected(range(10, 50))
    pairs = list(combinations(range(20, 30), 2))
    assert nxh.distance_correlation(G, H, pairs) == compute_expected(range(20, 30))
    subgraphs = (F.subgraph(range(10, 50)) for F in (G, H))
    assert nxh.distance_correlation(G, H, 99, 1) == nxh.distance_correlation(*subgraphs, 99, 1)
    with pytest.raises(nxh.ParameterError, match=r"pairs\[0\]"):
        nxh.distance_correlation(G, H, [(0, 20)])


def test_correlation_of_nearly_equal_distances_is_accurate_for_any_workers(monkeypatch):
    monkeypatch.setattr(_all_pairs, "_WORK_PER_BLOCK", 1_000_000)
    rng, n = np.random.default_rng(1), 200
    radius = 100 + 1e-6 * rng.random(n)
    G, H = (
        nxh.HyperbolicNetwork("simplex", {}, [], values, np.eye(n))
        for values in (radius, radius + 1e-6 * rng.random(n))
    )
    first, second = (np.add.outer(F.radius, F.radius)[np.triu_indices(n, 1)] for F in (G, H))
    correlation = nxh.distance_correlation(G, H, workers=1)
    assert correlation == pytest.approx(np.corrcoef(first, second)[0, 1], abs=1e-7)
    assert correlation == nxh.distance_correlation(G, H, workers=2)


def test_sampled_correlation_is_seeded_and_estimates_all_pairs():
    G, H = (nxh.pso_graph(400, 2, 0.5, 0, seed=seed) for seed in (1, 2))
    sample = nxh.distance_correlation(G, H, 40_000, seed=1)
    assert sample == nxh.distance_correlation(G, H, 40_000, seed=1)
    assert 0 < abs(sample - nxh.distance_correlation(G, H)) < 4 / math.sqrt(40_000)


def test_undefined_correlation_raises():
    G, triangle = nxh.pso_graph(3, 1, 0.5, 0, seed=1), nx.empty_graph(3)
    nxh.set_coordinates(triangle, [2, 2, 2], np.arange(3) * math.tau / 3)
    for first, second, message in [
        (G, triangle, "distances in H must vary"),
        (G, nx.relabel_nodes(G, str), "share at least 3 of their nodes; got 0"),
        (G, nx.empty_graph(3), "in H, node 0 has no 'radius'"),
        (nx.Graph(), nx.Graph(), "at least 3"),
        (G, None, "H must be a networkx graph"),
    ]:
        with pytest.raises(nxh.ParameterError, match=message):
            nxh.distance_correlation(first, second)
