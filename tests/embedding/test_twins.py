"""Twins keep degrees, clustering and communities."""

import dataclasses

import networkx as nx
import numpy as np
import pytest
from scipy import special

import nx_hyperbolic as nxh
from nx_hyperbolic.embedding import _twin as twin_solver
from nx_hyperbolic.embedding._partition import read_partition
from tests import oracles
from tests.graph_builders import make_graph_from_coordinates


def compute_edge_probabilities(H):
    radius, u = nxh.coordinates(H)
    radius, zeta = H.graph["zeta"] * radius, H.graph["zeta"]
    x = oracles.compute_distances(radius[:, None], u[:, None], radius, u)
    sides = np.array([data.get("bipartite", k) for k, data in enumerate(H.nodes.values())])
    return special.expit((zeta * H.graph["R"] - x) / (2 * H.graph["T"])) * (sides[:, None] != sides)


def compute_expected_modularity(H, partition):
    p = compute_edge_probabilities(H)
    membership = np.array([[node in members for members in partition] for node in H])
    blocks = membership.T @ p @ membership / p.sum()
    return np.trace(blocks) - (blocks.sum(axis=0) ** 2).sum()


@pytest.mark.parametrize(
    "make",
    [
        lambda: nxh.embed(nx.powerlaw_cluster_graph(600, 3, 0.6, seed=1), seed=1),
        lambda: nxh.npso3d_graph(600, 4, 0.4, 0.15, 5, seed=1, zeta=2),
        lambda: nxh.random_hyperbolic_graph(600, 5, 2.2, 0.5, seed=1),
    ],
    ids=["embedded", "communities", "isolated nodes"],
)
def test_expected_degrees_and_clustering_are_the_networks(make):
    G = make()
    H = nxh.twin_graph(G, seed=1)
    p, degree = compute_edge_probabilities(H), np.array([k for _, k in G.degree])
    np.testing.assert_allclose(p.sum(axis=1), degree, rtol=0.12, atol=0.01)
    assert p.sum() == pytest.approx(degree.sum(), rel=0.005)
    draws = (np.triu(np.random.default_rng(k).random(p.shape) < p) for k in range(8))
    clustering = np.mean([nx.average_clustering(nx.Graph(drawn)) for drawn in draws])
    assert clustering == pytest.approx(nx.average_clustering(G), abs=0.015)
    # The twin itself is a draw from that model: its edge count, and its edges shared with G.
    for mask in np.ones_like(p), nx.to_numpy_array(G):
        observed, variance = (nx.to_numpy_array(H) * mask).sum(), 2 * (p * (1 - p) * mask).sum()
        assert abs(observed - (p * mask).sum()) < 4 * np.sqrt(variance)


def test_communities_and_attributes_are_preserved_and_input_is_not_modified():
    planted = nxh.npso_graph(500, 4, 0.6, 0.4, 6, seed=1, distance_name="length")
    G = nx.relabel_nodes(planted, str)
    before, H, partition = G.copy(), nxh.twin_graph(G, seed=1), nxh.community_partition(G)
    assert nx.utils.graphs_equal(G, before)
    assert (list(H), nxh.community_partition(H)) == (list(G), partition)
    assert np.array_equal(nxh.coordinates(H)[1], nxh.coordinates(G)[1])
    assert not any(data for *_, data in H.edges(data=True))
    modularity = nx.community.modularity(G, partition)
    # One twin's modularity varies by 0.006, and with the machine. Its model's is steady.
    expected = compute_expected_modularity(H, partition)
    assert expected == pytest.approx(modularity, abs=0.035)
    assert nx.community.modularity(H, partition) == pytest.approx(expected, abs=4 * 0.006)
    assert len(nx.intersection(G, H).edges) < 0.75 * len(G.edges)


def test_a_network_with_few_triangles_keeps_its_communities_too():
    G = nx.planted_partition_graph(4, 150, 0.04, 0.0015, seed=1)
    H, blocks = nxh.twin_graph(nxh.embed(G, seed=1), seed=1), G.graph["partition"]
    assert nx.average_clustering(H) == pytest.approx(nx.average_clustering(G), abs=0.03)
    assert nx.community.modularity(H, blocks) > nx.community.modularity(G, blocks) - 0.1


def test_rounded_angles_give_the_same_degrees():
    G = nxh.pso_graph(400, 3, 0.6, 0.3, seed=1)
    nx.set_node_attributes(G, {v: round(a, 1) for v, a in G.nodes(data="theta")}, "theta")
    expected = compute_edge_probabilities(nxh.twin_graph(G, seed=1)).sum(axis=1)
    np.testing.assert_allclose(expected, [k for _, k in G.degree], rtol=0.12)


def test_arrays_give_the_same_twin():
    network = nxh.arrays.npso(100, 3, 0.3, 0.2, 3, d=3, seed=1)
    twin, H = nxh.twin_graph(network, seed=1), nxh.twin_graph(network.to_networkx(), seed=1)
    assert (twin.to_networkx().adj, twin.to_networkx().nodes) == (H.adj, H.nodes)


@pytest.mark.parametrize("G", [nx.path_graph(2), nx.star_graph(30), nx.complete_graph(12)], ids=str)
def test_graph_determined_by_its_degrees_is_its_own_twin(G):
    H = nxh.twin_graph(nxh.embed(G, seed=1), seed=1)
    np.testing.assert_allclose(compute_edge_probabilities(H), nx.to_numpy_array(G), atol=0.05)


def test_infeasible_clustering_warns():
    G = nx.caveman_graph(20, 5)
    nxh.set_coordinates(G, np.ones(100), oracles.sample_unit_vectors(100, 4, 1))
    with pytest.warns(UserWarning, match=r"clustering is 0\.\d+ below"):
        nxh.twin_graph(G, seed=1)


@pytest.mark.parametrize(
    ("G", "message"),
    [(nx.path_graph(3), "no 'radius'"), (make_graph_from_coordinates([1, 2], [0, 1]), "an edge")],
)
def test_invalid_graph_raises(G, message):
    with pytest.raises(nxh.ParameterError, match=message):
        nxh.twin_graph(G)


@pytest.mark.filterwarnings("ignore:.*clustering is")
@pytest.mark.parametrize(
    "G",
    [
        nx.grid_2d_graph(20, 20),
        nx.barabasi_albert_graph(400, 3, seed=1),
        nx.barabasi_albert_graph(400, 1, seed=1),
    ],
    ids=["grid", "scale-free", "tree"],
)
def test_given_partition_is_kept_and_stored(G):
    partition = nx.community.louvain_communities(G, seed=1)
    H = nxh.twin_graph(nxh.embed(G, seed=1), seed=1, communities=partition)
    assert nxh.community_partition(H) == partition
    assert {type(label) for _, label in H.nodes(data="community")} == {int}
    assert compute_expected_modularity(H, partition) > nx.community.modularity(G, partition) - 0.08
    expected_degrees = compute_edge_probabilities(H).sum(axis=1)
    np.testing.assert_allclose(expected_degrees, [k for _, k in G.degree], rtol=0.12)


def make_interleaved_communities():
    """Four communities, each evenly spaced around the circle, so that its centroid is 0."""
    G = nx.planted_partition_graph(4, 100, 0.05, 0.002, seed=1)
    angles = [(v % 100 * 4 + v // 100) * 2 * np.pi / 400 for v in G]
    nxh.set_coordinates(G, np.ones(400), angles)
    return G, G.graph["partition"]


def test_communities_scattered_over_the_sphere_are_kept():
    G, partition = make_interleaved_communities()
    H = nxh.twin_graph(G, seed=1, communities=partition)
    assert compute_expected_modularity(H, partition) > nx.community.modularity(G, partition) - 0.08


@pytest.mark.filterwarnings("ignore:.*clustering is")
def test_modularity_loss_warns(monkeypatch):
    monkeypatch.setattr(twin_solver, "_MAX_LOG_RESOLUTION", np.log(400) + 0.01)
    G, partition = make_interleaved_communities()
    with pytest.warns(UserWarning, match=r"modularity is 0\.\d+ below"):
        nxh.twin_graph(G, seed=1, communities=partition)


def test_default_partition_is_stored_and_existing_attribute_is_preserved():
    G = nxh.embed(nx.karate_club_graph(), seed=1)
    partition = nxh.community_partition(H := nxh.twin_graph(G, seed=1))
    modularity = nx.community.modularity(G, partition, weight=None)
    assert modularity > 0.35
    assert compute_expected_modularity(H, partition) > modularity - 0.06
    nx.set_node_attributes(G, dict(G.nodes(data="club")), "community")
    H = nxh.twin_graph(G, seed=1, communities=partition)
    assert dict(H.nodes(data="community")) == dict(G.nodes(data="club"))


@pytest.mark.parametrize(
    "communities",
    [
        [{"a", "c"}, {"b", "not in G"}],
        (members for members in (["c", "a"], ["b"])),
        {"c": "x", "b": "y", "a": "x"},
        {"b": {"b"}, "a": {"a", "c"}, "c": {"a", "c"}},
        np.array([0, 1, 0]),
    ],
)
def test_forms_of_communities_give_the_same_labels(communities):
    assert read_partition(nx.path_graph("abc"), communities).tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("communities", "message"),
    [
        (3, "list of sets"),
        ("abc", "list of sets"),
        ([{0, 1}], "node 2 is in no set"),
        ([{0, 1}, {1, 2}], "disjoint; node 1"),
        ([0, 1], "2 labels for 3 nodes"),
        ({0: 0, 1: 0}, "lacks node 2"),
        ([0, np.nan, 1], "label of node 1"),
        (np.zeros((3, 2)), "label of node 0"),
        (None, "node 1 has none.*pass communities="),
    ],
)
def test_invalid_communities_raise(communities, message):
    G = nxh.pso_graph(3, 1, 0.5, 0.1, seed=1)
    G.nodes[0]["community"] = 0
    with pytest.raises(nxh.ParameterError, match=message):
        nxh.twin_graph(G, communities=communities)


@pytest.mark.parametrize("d", [2, 3])
def test_generator_positions_are_recomputed_and_other_positions_are_preserved(d):
    G = nxh.dpso_graph(200, 3, 0.5, 0.2, d, seed=1, zeta=2, pos_name="xy")
    nx.set_node_attributes(G, {v: (v, 1.0) for v in G}, "pos")
    before, H = G.copy(), nxh.twin_graph(G, seed=1)
    radius, directions = nxh.coordinates(H)
    np.testing.assert_allclose([xy for _, xy in H.nodes(data="xy")], radius[:, None] * directions)
    assert dict(H.nodes(data="pos")) == dict(G.nodes(data="pos"))
    assert nx.utils.graphs_equal(G, before)


@pytest.mark.parametrize("has_attribute", [True, False])
def test_bipartite_twin_keeps_sides_degrees_and_four_cycle_density(has_attribute):
    original = nx.davis_southern_women_graph()
    G = nxh.embed(original, seed=1)
    if not has_attribute:
        nx.remove_node_attributes(G, "bipartite")
    H = nxh.twin_graph(G, seed=1)
    sides = dict(original.nodes(data="bipartite"))
    assert dict(H.nodes(data="bipartite")) == sides
    assert all(sides[u] != sides[v] for u, v in H.edges)
    p = compute_edge_probabilities(H)
    np.testing.assert_allclose(p.sum(axis=1), [k for _, k in G.degree], rtol=0.02)
    draws = (np.triu(np.random.default_rng(k).random(p.shape) < p) for k in range(40))
    clustering = [nx.bipartite.robins_alexander_clustering(nx.Graph(draw)) for draw in draws]
    expected = nx.bipartite.robins_alexander_clustering(G)
    assert np.mean(clustering) == pytest.approx(expected, abs=0.03)


def test_array_twin_stores_inferred_sides_and_partition():
    adjacency = nx.to_scipy_sparse_array(nx.davis_southern_women_graph())
    network = dataclasses.replace(nxh.arrays.embed(adjacency, seed=1), bipartite=None)
    twin = nxh.twin_graph(network, seed=1, communities=np.arange(32) % 2)
    assert twin.bipartite.tolist() == [0] * 18 + [1] * 14
    assert np.not_equal(*twin.bipartite[twin.edges.T]).all()
    assert twin.community.tolist() == [0, 1] * 16
