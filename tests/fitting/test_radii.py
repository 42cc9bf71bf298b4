"""Radii from degree ranks."""

import math

import networkx as nx
import pytest

import nx_hyperbolic as nxh


@pytest.mark.parametrize(("d", "zeta"), [(2, 1), (4, 2.5)])
def test_radii_match_the_generator_in_order_of_degree(d, zeta):
    G = nxh.dpso_graph(200, 2, nxh.beta_from_gamma(2.4, d), 0.1, d, seed=1, zeta=zeta)
    expected, directions = nxh.coordinates(G)
    radii = nxh.radii_from_degrees(G, 2.4, d, zeta=zeta)
    ranked = sorted(G, key=lambda node: -G.degree[node])
    assert [radii[node] for node in ranked] == pytest.approx(expected)
    nxh.set_coordinates(G, radii, directions, zeta=zeta)
    assert dict(G.nodes(data="radius")) == radii


def test_radii_of_small_graphs_ignore_self_loops():
    assert nxh.radii_from_degrees(nx.Graph(), 3) == {}
    assert nxh.radii_from_degrees(nx.empty_graph(["a"]), 3) == {"a": 0}
    assert nxh.radii_from_degrees(nx.Graph(["aa", "ab", "bc"]), 2)["b"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"G": None}, "G must be a networkx graph"),
        ({"G": nx.DiGraph()}, "got a DiGraph"),
        ({"gamma": 1.5}, "a higher d reaches lower"),
        ({"gamma": math.nan}, "gamma=nan"),
        ({"zeta": 0}, "zeta=0"),
    ],
)
def test_invalid_radii_arguments_raise(arguments, message):
    with pytest.raises(nxh.ParameterError, match=message):
        nxh.radii_from_degrees(**{"G": nx.path_graph(3), "gamma": 2.5, **arguments})
