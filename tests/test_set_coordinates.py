"""`set_coordinates` replaces a graph's coordinates and preserves its other attributes."""

import math

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh


def test_previous_coordinates_are_removed():
    G = nxh.npso_graph(20, 2, 0.5, 0, 2, d=5, seed=1, zeta=2)
    nxh.set_coordinates(G, np.ones(20), np.ones((20, 3)), zeta=3)
    assert set(G.nodes[4]) == {"radius", "u0", "u1", "u2", "zeta", "community"}
    assert G.graph["zeta"] == G.nodes[4]["zeta"] == G.graph["d"] == 3
    nxh.set_coordinates(G, np.arange(20), np.full(20, -1), zeta=1)
    assert G.nodes[4] == {"radius": 4, "theta": math.tau - 1, "community": G.nodes[4]["community"]}
    assert {type(value) for value in G.nodes[4].values()} == {float, int}
    assert (G.graph["d"], G.graph["zeta"]) == (2, 1)


@pytest.mark.parametrize("d", [2, 3])
def test_other_attributes_are_preserved(d):
    G = nxh.dpso_graph(5, 1, 0.5, 0, d=4, seed=1)
    nx.set_node_attributes(G, 7, "u2024")
    nxh.set_coordinates(G, np.ones(5), np.ones((5, d)))
    assert set(G.nodes[0]) == {"radius", "u2024", *(["theta"] if d == 2 else ["u0", "u1", "u2"])}


def test_attribute_that_would_become_an_axis_raises():
    G = nx.Graph()
    G.add_node(0, u3="mine")
    with pytest.raises(nxh.ParameterError, match="'u3'"):
        nxh.set_coordinates(G, [1], [[1, 0, 0]])
    assert G.nodes[0] == {"u3": "mine"}


@pytest.mark.parametrize("with_graph_attributes", [True, False])
def test_setting_existing_coordinates_preserves_distances(with_graph_attributes):
    G = nxh.dpso_graph(20, 2, 0.5, 0, d=3, seed=1, zeta=2)
    before = nxh.distance_matrix(G)
    if not with_graph_attributes:
        G.graph.clear()
    nxh.set_coordinates(G, *nxh.coordinates(G))
    assert G.graph["zeta"] == 2
    assert np.array_equal(nxh.distance_matrix(G), before)


def test_networkx_cache_is_cleared():
    G = nx.path_graph(2)
    G.__networkx_cache__["backends"] = "a converted copy"
    nxh.set_coordinates(G, [1, 2], [0, 1])
    assert not G.__networkx_cache__


def test_dicts_are_matched_by_node():
    G = nx.DiGraph([("b", (0, 1))])
    nxh.set_coordinates(G, {(0, 1): 2, "b": 1, "other": 9}, {(0, 1): [0, 5], "b": [2, 0]})
    assert dict(G.nodes) == {
        "b": {"radius": 1, "theta": 0},
        (0, 1): {"radius": 2, "theta": math.pi / 2},
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("radii", x) for x in ([1, 2], [1, 2, -1], [1, 2, math.nan], [1, 2, 400], {0: 1, 1: 1})],
        *[("directions", x) for x in ([1, 2], [[1]] * 3, [[0, 0]] * 3, [0, 0, math.inf], "abc")],
        ("zeta", 0),
    ],
)
def test_invalid_argument_leaves_graph_unchanged(name, value):
    G = nxh.dpso_graph(3, 1, 0.5, 0, d=3, seed=1)
    before = G.copy()
    with pytest.raises(nxh.ParameterError, match=name):
        nxh.set_coordinates(G, **{"radii": [1, 2, 3], "directions": [0, 1, 2], name: value})
    assert nx.utils.graphs_equal(G, before)


def test_graph_view_raises():
    with pytest.raises(nxh.ParameterError, match="view"):
        nxh.set_coordinates(nx.path_graph(3).subgraph([0]), [1], [0])
