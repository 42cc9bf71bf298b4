"""The measured connectance."""

import math
import tracemalloc

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic.measures import _all_pairs
from tests.graph_builders import make_graph_from_coordinates, make_random_geometric_graph


def assert_equals_brute_force(G, measured):
    distance = nxh.distance_matrix(G)
    upper = np.triu(np.ones(distance.shape, bool), 1)
    is_edge = upper & (nx.to_numpy_array(G) > 0)
    for counts, mask in (measured.pairs, upper), (measured.links, is_edge):
        assert counts.tolist() == np.histogram(distance[mask], measured.bin_edges)[0].tolist()


@pytest.mark.parametrize("d", [2, 3, 7])
@pytest.mark.parametrize("bins", [1, 40, 20_000, [3, 4.5, 9, 11], [0, 8, 1e3, 1e300]], ids=str)
def test_counts_equal_brute_force(d, bins):
    G = make_random_geometric_graph(530, 8, d, seed=d)
    assert_equals_brute_force(G, nxh.connectance(G, bins))


@pytest.mark.parametrize("workers", [1, 3])
def test_counts_hold_with_blocks_threads_labels_loops_and_curvature(workers, monkeypatch):
    monkeypatch.setattr(_all_pairs, "_WORK_PER_BLOCK", 40_000)
    G = nx.relabel_nodes(make_random_geometric_graph(1150, 12, zeta=1.3), lambda node: f"v{-node}")
    G.add_edge("v0", "v0")
    measured = nxh.connectance(G, workers=workers)
    assert_equals_brute_force(G, measured)
    assert measured.zeta == 1.3
    assert measured.pairs.sum() == math.comb(1150, 2)
    assert measured.links.sum() == G.number_of_edges() - 1


@pytest.mark.parametrize(("radius", "center_angle"), [(320, 0), (33, 2), (25, -12)])
def test_close_pairs_at_large_radii_match_brute_force(radius, center_angle):
    rng = np.random.default_rng(1)
    angles = center_angle + rng.standard_normal(100) * math.exp(2 - radius)
    G = make_graph_from_coordinates(radius - rng.random(100), angles, nx.path_graph(100).edges)
    measured = nxh.connectance(G, np.linspace(0, 10, 200))
    assert np.count_nonzero(measured.pairs) > 50
    assert_equals_brute_force(G, measured)


def test_the_shortest_and_longest_possible_pairs_are_counted():
    measured = nxh.connectance(make_graph_from_coordinates([7, 7, 7], [0, 0, math.pi], [(0, 1)]), 3)
    assert measured.pairs.tolist() == [1, 0, 2]
    assert measured.distance == pytest.approx([7 / 3, 7, 35 / 3])
    np.testing.assert_array_equal(measured.probability, [1, np.nan, 0])


@pytest.mark.parametrize("n", [0, 1, 2])
def test_graphs_with_at_most_two_nodes_are_counted(n):
    assert nxh.connectance(make_graph_from_coordinates([0] * n, [0] * n), 2).pairs.tolist() == [
        n // 2,
        0,
    ]


def test_peak_memory_is_below_one_byte_per_pair():
    n = 8000
    G = make_graph_from_coordinates(np.linspace(0, 15, n), np.arange(n) % math.tau)
    nxh.connectance(G.subgraph([0, 1]))
    tracemalloc.start()
    try:
        nxh.connectance(G, workers=1)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < math.comb(n, 2) / 4


@pytest.mark.parametrize(
    "bins", [0, 2.5, 10**6, math.nan, None, "auto", [1], [2, 1], [-1, 1], [0, math.nan], [[0, 1]]]
)
def test_invalid_bins_raise(bins):
    with pytest.raises(nxh.ParameterError, match="bins must be"):
        nxh.connectance(make_graph_from_coordinates([1, 2], [0, 1]), bins)


@pytest.mark.parametrize(
    ("G", "message"), [(nx.path_graph(3), "'radius'"), (nx.DiGraph(), "undirected")]
)
def test_invalid_graph_raises(G, message):
    with pytest.raises(nxh.ParameterError, match=message):
        nxh.connectance(G)
