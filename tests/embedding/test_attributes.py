"""New coordinates replace earlier ones, and no other attribute of the user's."""

import networkx as nx
import numpy as np
import pytest

import nx_hyperbolic as nxh


def make_graph(**attributes):
    G = nx.path_graph(4)
    for name, values in attributes.items():
        nx.set_node_attributes(G, values, name)
    return G


@pytest.mark.parametrize("zeta", ["text", dict(enumerate([1.5, 2, 3, 4])), {0: 2.0}])
def test_user_attributes_survive_repeated_embedding(zeta):
    G = make_graph(zeta=zeta, theta="text")
    kept = {"mu": 0.3, "J": 3, "model": "epidemic", "disk_radius": 5, "sweeps": 2}
    G.graph.update(kept, R=1)
    H = nxh.embed(nxh.embed(G, 4, seed=1), 3, seed=1)
    assert kept.items() <= H.graph.items()
    assert all(G.nodes[v].items() <= H.nodes[v].items() for v in G)
    assert set(H.nodes[0]) == {"zeta", "theta", "radius", "u0", "u1", "u2"}


def test_only_the_earlier_models_attributes_are_removed():
    G = nxh.random_hyperbolic_graph(30, 4, 2.5, 0.5, seed=1, zeta=2)
    G.graph.update(mu=0.3, J=3)
    H = nxh.embed(G, seed=1)
    assert set(G.graph) - set(H.graph) == {"disk_radius"}
    assert (H.graph["model"], set(H.nodes[0])) == ("embedding", {"radius", "theta"})


@pytest.mark.parametrize(
    ("attributes", "d", "name"),
    [
        ({"u0": 1, "u1": 2}, 2, "u0"),
        ({f"u{k}": 1 for k in range(4)}, 3, "u3"),
        ({"zeta": 2}, 2, "zeta"),
    ],
)
def test_attributes_that_would_be_misread_are_rejected(attributes, d, name):
    G = make_graph(**attributes)
    with pytest.raises(nxh.ParameterError, match=f"'{name}'.*rename it"):
        nxh.embed(G, d)
    with pytest.raises(nxh.ParameterError, match=f"'{name}'.*rename it"):
        nxh.set_coordinates(G, np.ones(4), np.ones((4, d)), zeta=1)
    assert G.nodes[0] == attributes


def test_set_coordinates_does_not_overwrite_a_user_zeta():
    with pytest.raises(nxh.ParameterError, match="'zeta'"):
        nxh.set_coordinates(make_graph(zeta="text"), np.ones(4), np.ones(4), zeta=2)
