"""Exported graphs have the documented attributes and survive serialization."""

import io
import json
import math
import pickle

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh
from nx_hyperbolic._graphs import export
from tests.model_cases import ARGUMENTS, make_graph, parametrize_models


@parametrize_models
@pytest.mark.parametrize("zeta", [1, 2])
def test_attributes_have_documented_names_and_types(model, zeta):
    G = make_graph(model, zeta=zeta)
    d = G.graph["d"]
    names = {"radius"} | ({"theta"} if d == 2 else {f"u{k}" for k in range(d)})
    names |= ({"community"} if "npso" in model else set()) | ({"zeta"} if zeta != 1 else set())
    assert type(G) is nx.Graph
    assert [(type(node), node) for node in G] == [(int, node) for node in range(200)]
    for _, data in G.nodes(data=True):
        assert {name: type(value) for name, value in data.items()} == {
            name: int if name == "community" else float for name in names
        }
        assert 0 <= data.get("theta", 0) < math.tau
    assert all(data == {} for *_, data in G.edges(data=True))
    assert G.graph.items() >= (ARGUMENTS[model] | {"zeta": zeta}).items()
    assert {"name", "model"} <= G.graph.keys()
    assert {type(value) for value in G.graph.values()} <= {int, float, str}


@parametrize_models
def test_distance_and_position_attributes_match_coordinates(model):
    G = make_graph(model, zeta=2, distance_name="length", pos_name="pos")
    for u, v, length in G.edges(data="length"):
        assert length == pytest.approx(nxh.hyperbolic_distance(G, u, v), rel=1e-12)
    radii, directions = nxh.coordinates(G)
    assert type(G.nodes[0]["pos"]) is tuple
    np.testing.assert_allclose(
        [pos for _, pos in G.nodes(data="pos")], radii[:, None] * directions, atol=1e-13
    )


def make_round_trip(write, read):
    def write_and_read(G):
        file = io.BytesIO()
        write(G, file)
        file.seek(0)
        return read(file)

    return write_and_read


ROUND_TRIPS = {
    "graphml": make_round_trip(nx.write_graphml, nx.read_graphml),
    "gexf": make_round_trip(nx.write_gexf, nx.read_gexf),
    "gml": make_round_trip(nx.write_gml, nx.read_gml),
    "json": lambda G: nx.node_link_graph(
        json.loads(json.dumps(nx.node_link_data(G, edges="edges"))), edges="edges"
    ),
    "pickle": lambda G: pickle.loads(pickle.dumps(G)),
}


@parametrize_models
@pytest.mark.parametrize("file_format", ROUND_TRIPS)
def test_graph_survives_serialization(model, file_format):
    G = make_graph(model, zeta=2)
    H = nx.relabel_nodes(ROUND_TRIPS[file_format](G), int)
    assert H.adj.keys() == G.adj.keys()
    assert set(H.edges) == set(G.edges)
    assert all(H.nodes[node].items() >= G.nodes[node].items() for node in G)
    assert np.array_equal(nxh.distance_matrix(H), nxh.distance_matrix(G))
    assert file_format == "gexf" or H.graph.items() >= G.graph.items()


def test_small_and_large_graphs_are_filled_alike(monkeypatch):
    def list_adjacency():
        return [(u, list(neighbors.items())) for u, neighbors in network.to_networkx().adjacency()]

    network = nxh.arrays.random_hyperbolic(1500, 6, 2.5, 0.5, seed=1)
    expected = list_adjacency()
    monkeypatch.setattr(export, "_MAX_SMALL_SIZE", 0)
    assert list_adjacency() == expected
    assert sum(len(neighbors) for _, neighbors in expected) == 2 * len(network.edges)
