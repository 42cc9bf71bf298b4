"""Greedy routing against packets that are followed one by one."""

import itertools
import math
import random
import tracemalloc

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh


def compute_expected_scores(G, pairs=None):
    """The scores, from the law of cosines and networkx's shortest paths."""
    radius, directions = nxh.coordinates(G)
    radius = radius * G.graph["zeta"]
    cosine = (directions[:, None] * directions).sum(axis=2)
    cosh = np.outer(np.cosh(radius), np.cosh(radius))
    cosh -= np.outer(np.sinh(radius), np.sinh(radius)) * cosine
    index = {node: k for k, node in enumerate(G)}
    shortest = dict(nx.all_pairs_shortest_path_length(G))
    pairs = pairs or list(itertools.permutations(G, 2))
    stretches = []
    for source, target in pairs:
        rank = {v: (v != target, cosh[k, index[target]], k) for v, k in index.items()}
        path = [source]
        while path[-1] != target and len(set(path)) == len(path):
            path.append(min(set(G[path[-1]]) - {path[-1]}, key=rank.get, default=source))
        if path[-1] == target:
            stretches.append((len(path) - 1) / shortest[source][target])
    score = sum(1 / stretch for stretch in stretches) / len(pairs)
    return pytest.approx((len(stretches) / len(pairs), np.mean(stretches), score), rel=1e-12)


def set_random_coordinates(G, d, seed, zeta=1.0):
    rng = np.random.default_rng(seed)
    nxh.set_coordinates(G, rng.uniform(0, 4, len(G)), rng.normal(size=(len(G), d)), zeta=zeta)
    return G


@pytest.mark.parametrize("d", [2, 3, 5])
@pytest.mark.parametrize("zeta", [1.0, 2.0])
def test_all_pairs_match_brute_force(d, zeta):
    for G in (
        nxh.dpso_graph(50, 2, 0.8, 0.2, d=d, seed=d, zeta=zeta),
        set_random_coordinates(nx.gnm_random_graph(45, 110, seed=d), d, 1, zeta),
    ):
        assert nxh.greedy_routing(G) == compute_expected_scores(G)


@pytest.mark.parametrize("graph_class", [nx.Graph, nx.MultiGraph])
def test_components_loops_labels_and_repeated_coordinates_match_brute_force(graph_class):
    G = graph_class(nx.disjoint_union(nx.gnm_random_graph(30, 70, seed=1), nx.path_graph(5)))
    G.add_edges_from([(0, 0), (7, 7), (3, 4), (3, 4), ("alone", "alone")])
    G.add_node("isolated")
    G = nx.relabel_nodes(G, {1: (1, 2), 2: "two"})
    rng = np.random.default_rng(1)
    point_indices = rng.integers(9, size=len(G))
    nxh.set_coordinates(G, rng.uniform(1, 3, 9)[point_indices], rng.uniform(0, 6, 9)[point_indices])
    assert nxh.greedy_routing(G) == compute_expected_scores(G)


@pytest.mark.parametrize("count", [30, 600])
def test_explicit_pairs_match_brute_force(count):
    G = nxh.pso_graph(200, 2, 0.9, 0.4, seed=2)
    rng = random.Random(count)
    pairs = [tuple(rng.sample(range(200), 2)) for _ in range(count)]
    assert nxh.greedy_routing(G, iter(pairs)) == compute_expected_scores(G, pairs)


def test_close_angles_are_distinguished_at_large_radii():
    G = nx.Graph([("s", "wrong"), ("s", "right"), ("right", "t")])
    nxh.set_coordinates(G, [300] * 4, [5e-30, 2e-30, 1e-30, 0])
    assert nxh.greedy_routing(G, [("s", "t")]) == (1, 1, 1)


def test_a_sample_is_seeded_and_estimates_all_pairs():
    G = nxh.pso_graph(300, 2, 0.9, 0.5, seed=3)
    exact, sample = nxh.greedy_routing(G), nxh.greedy_routing(G, 2e4, seed=1)
    error = math.sqrt(exact.success * (1 - exact.success) / 2e4)
    assert 0 < abs(sample.success - exact.success) < 4 * error
    assert sample == nxh.greedy_routing(G, 2e4, np.int64(1)) != nxh.greedy_routing(G, 2e4, 2)
    assert nxh.greedy_routing(G, 10**15) == exact
    random.seed(1)
    assert nxh.greedy_routing(G, 2e4) == sample


def test_memory_is_linear():
    G = nxh.pso_graph(1500, 2, 0.5, 0, seed=1)
    nxh.greedy_routing(G, 1, seed=1)
    tracemalloc.start()
    nxh.greedy_routing(G)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(G) ** 2 / 2


def test_stretch_is_nan_if_no_packet_is_delivered():
    success, stretch, score = nxh.greedy_routing(set_random_coordinates(nx.empty_graph(3), 2, 1))
    assert success == score == 0
    assert math.isnan(stretch)


@pytest.mark.parametrize(
    ("G", "arguments", "message"),
    [
        (nx.DiGraph([(0, 1)]), {}, "undirected"),
        (nx.empty_graph(0), {}, "at least 2"),
        (nx.empty_graph(1), {}, "at least 2"),
        *[(nx.path_graph(3), {"pairs": x}, "pairs") for x in (0, 0.5, math.nan, True, "all", [])],
        *[(nx.path_graph(3), {"pairs": [x]}, r"pairs\[0\]") for x in (1, (0, 0), (0, 9))],
        (nx.path_graph(3), {"seed": "one"}, "seed"),
    ],
)
def test_invalid_arguments_raise(G, arguments, message):
    with pytest.raises(nxh.ParameterError, match=message):
        nxh.greedy_routing(set_random_coordinates(G, 2, 1), **arguments)
