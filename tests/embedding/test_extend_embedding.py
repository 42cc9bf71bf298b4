"""Extending an embedding: what stays fixed, and where the new nodes are placed."""

import copy
import math

import networkx as nx
import numpy as np
import pytest
from scipy import stats

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.points import Points
from nx_hyperbolic.embedding import _extension
from nx_hyperbolic.embedding._edge_probability import StoredParameters
from nx_hyperbolic.embedding._hidden_degrees import estimate_hidden_degrees
from tests import bipartite_builders, oracles


def remove_attributes(G):
    plain = nx.empty_graph(G)
    plain.add_edges_from(G.edges)
    return plain


def remove_every_twentieth_node(G):
    return G.subgraph(node for index, node in enumerate(G) if index % 20 != 19).copy()


def test_extension_scores_nearly_as_well_as_a_new_embedding():
    G = remove_attributes(nxh.random_hyperbolic_graph(400, 10, 2.5, 0.4, seed=1))
    H = nxh.embed(remove_every_twentieth_node(G), seed=1)
    score = nxh.mean_average_precision(nxh.extend_embedding(H, G, seed=1))
    assert score > nxh.mean_average_precision(nxh.embed(G, seed=1)) - 0.03


GENERATORS = {
    "curvature": lambda: nxh.random_hyperbolic_graph(600, 12, 2.5, 0.2, 3, seed=1, zeta=2.5),
    "zero T": lambda: nxh.random_hyperbolic_graph(600, 12, 2.5, 0, seed=1, zeta=0.3),
    "no R": lambda: nxh.pso_graph(600, 5, 0.7, 0.3, seed=1),
    "bipartite": lambda: bipartite_builders.make_network(600, 2, 200, 15.5, 0.3).to_networkx(),
}


@pytest.mark.parametrize("name", GENERATORS)
def test_generated_coordinates_are_kept_and_the_missing_ones_recovered(name):
    truth = GENERATORS[name]()
    H = remove_every_twentieth_node(truth)
    extended = nxh.extend_embedding(H, remove_attributes(truth), seed=1)
    assert all(extended.nodes[node] == H.nodes[node] for node in H)
    for key in "R", "T", "d", "zeta":
        assert extended.graph.get(key) == H.graph.get(key)
    assert dict(extended.nodes(data="bipartite")) == dict(truth.nodes(data="bipartite"))
    pairs = [(u, v) for u in truth if u not in H for v in H]
    assert nxh.distance_correlation(extended, truth, pairs) > 0.93
    assert nxh.mean_average_precision(extended) > nxh.mean_average_precision(truth) - 0.01


@pytest.mark.parametrize("sides", [None, np.arange(40) % 2])
def test_each_pair_with_a_new_node_is_sampled_with_its_probability(sides):
    n, R, T, sample_count = 40, 7.0, 0.8, 150
    points = Points(np.linspace(2, 6, n), oracles.sample_unit_vectors(n, 2, 1), 1.0)
    is_new, counts = np.arange(n) < 15, np.zeros((n, n))
    with ExecutionContext(1, 1, False).start_execution(0) as context:
        optimizer = _extension.ExtensionOptimizer(
            np.array([[0, 1]]),
            estimate_hidden_degrees(np.ones(n, int)),
            points,
            StoredParameters(R, T),
            is_new,
            context,
            sides,
        )
        for index in range(sample_count):
            samples = optimizer._sample_pairs(points.directions, R, context.spawn_context(index))
            for pairs, _ in samples:
                np.add.at(counts, tuple(np.sort(pairs).T), 1)
    is_sampled = np.triu(is_new[:, None] | is_new, 1)
    if sides is not None:
        is_sampled &= sides[:, None] != sides
    assert not counts[~is_sampled].any()
    p = 1 / (1 + np.exp((points.compute_distances(*np.nonzero(is_sampled)) - R) / (2 * T)))
    chi2 = ((counts[is_sampled] - sample_count * p) ** 2 / (sample_count * p * (1 - p))).sum()
    assert 0.001 < stats.chi2.cdf(chi2, len(p)) < 0.999


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_new_nodes_without_an_old_neighbor_are_placed(seed):
    G = nx.les_miserables_graph()
    H = nxh.embed(G, seed=seed)
    nx.add_path(G, ["Marius", 0, 1, 2, 3])
    G.add_edges_from(nx.complete_graph(range(10, 15)).edges)
    G.add_node("isolated")
    extended = nxh.extend_embedding(H, G, seed=seed)
    # The likelihood can put an edge slightly beyond R, but none may be improbable.
    excess = nxh.pair_distances(extended, G.edges(set(G) - set(H))) - H.graph["R"]
    assert np.median(excess) < 0
    assert (1 / (1 + np.exp(excess / (2 * H.graph["T"])))).min() > 0.02
    unrelated_pairs = [(u, v) for u in ("isolated", *range(10, 15)) for v in H]
    assert (nxh.pair_distances(extended, unrelated_pairs) > H.graph["R"]).mean() > 0.97


def test_attributes_come_from_G_and_the_inputs_are_not_modified():
    H = nxh.random_hyperbolic_graph(40, 5, 2.5, 0.3, 3, seed=1, zeta=2)
    H.nodes[1].update(color="blue", u0=0.1, u1=0.2, u2=0.3, radius=-1.5)  # not normalized
    H.add_node("only in H")
    G = nxh.random_hyperbolic_graph(45, 5, 2.5, 0.6, seed=2, distance_name="length")
    G.remove_node(0)
    G.nodes[2]["color"], G.graph["source"] = "red", "mine"
    originals = copy.deepcopy((H, G))
    extended = nxh.extend_embedding(nx.freeze(H), nx.freeze(G), seed=1)
    assert all(map(nx.utils.graphs_equal, (H, G), originals, strict=True))
    assert (list(extended), extended.adj) == (list(G), G.adj)
    assert extended.nodes[1] | {"color": "blue"} == H.nodes[1]
    assert extended.nodes[2] == H.nodes[2] | {"color": "red"}
    assert set(extended.nodes[44]) == {"radius", "u0", "u1", "u2", "zeta"}
    expected = {key: H.graph[key] for key in ("R", "T", "d", "zeta", "disk_radius")}
    assert extended.graph == G.graph | expected

    del H.graph["R"], H.graph["T"]
    assert not {"R", "T"} & nxh.extend_embedding(H, G, seed=1).graph.keys()


def test_result_is_seeded_and_independent_of_workers_and_the_type_of_H(monkeypatch):
    monkeypatch.setattr(_extension, "_MIN_ROUND_COUNT", 3)
    monkeypatch.setattr("nx_hyperbolic._core.context._MIN_THREADED_WORK", 0)
    network = nxh.arrays.random_hyperbolic(1000, 5, 2.5, 0.5, seed=1)
    G = network.to_networkx()
    G.add_edges_from((1000 + k // 2, 7 * k) for k in range(100))
    expected = nxh.extend_embedding(network, G, seed=1, workers=1)
    assert nxh.extend_embedding(network.to_networkx(), G, 1, workers=2).nodes == expected.nodes


def test_graph_without_new_nodes_gets_the_coordinates_of_H():
    H = nxh.pso_graph(20, 2, 0.5, 0.1, seed=1)
    assert nx.utils.graphs_equal(nxh.extend_embedding(H, H), H)
    assert nxh.extend_embedding(H, nx.path_graph(5)).nodes == H.subgraph(range(5)).nodes
    assert len(nxh.extend_embedding(H, nx.Graph())) == 0


@pytest.mark.parametrize("radius", [0, 5, 320])
@pytest.mark.parametrize("G", [nx.empty_graph(4), nx.complete_graph(5), nx.star_graph(30)])
def test_one_old_node_suffices(G, radius):
    H = nx.empty_graph(1)
    nxh.set_coordinates(H, [radius], [1])
    extended = nxh.extend_embedding(H, G, seed=1)
    assert extended.nodes[0] == H.nodes[0]
    assert math.isfinite(nxh.distance_matrix(extended).sum())


def test_new_nodes_of_a_bipartite_embedding_need_no_side():
    G = nxh.embed(nx.davis_southern_women_graph(), seed=1)
    H = G.copy()
    G.add_edges_from([("guest", "E1"), ("guest", "party"), ("hermit", "retreat")])
    side = nx.get_node_attributes(nxh.extend_embedding(H, G, seed=1), "bipartite")
    assert (side["guest"], side["party"], side["hermit"] + side["retreat"]) == (0, 1, 1)
    H.nodes["E1"]["bipartite"] = 0  # as `embed` may guess for an isolated node
    assert nxh.extend_embedding(H, remove_attributes(G), seed=1).nodes["E1"]["bipartite"] == 1
    G.add_edge("guest", "Evelyn Jefferson")
    with pytest.raises(nxh.ParameterError, match="odd cycle"):
        nxh.extend_embedding(H, G)


def test_invalid_arguments_raise():
    H = nxh.random_hyperbolic_graph(20, 4, 2.5, 0.3, seed=1)
    conflicting = nx.path_graph(30)
    conflicting.nodes[0].update(u0=1, u1=2)
    for embedding, G, message in [
        (None, H, "H must be a networkx graph"),
        (H, nx.to_scipy_sparse_array(H), "G must be a networkx graph"),
        (H, nx.DiGraph(H), "undirected"),
        (H, nx.relabel_nodes(H, str), "must share at least 1"),
        (nx.path_graph(30), H, "in H, node 0 has no 'radius'"),
        (nx.Graph(H, R=math.nan), H, "graph attribute R must be"),
        (H, conflicting, "rename it"),
    ]:
        with pytest.raises(nxh.ParameterError, match=message):
            nxh.extend_embedding(embedding, G)
