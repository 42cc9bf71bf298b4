"""Values for nodes are matched by label wherever a user gives them."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

import nx_hyperbolic as nxh


def make_node_view(values):
    G = nx.Graph()
    G.add_nodes_from((node, {"value": value}) for node, value in values.items())
    return G.nodes(data="value")


parametrize_containers = pytest.mark.parametrize(
    "container",
    [
        dict,
        dict.items,
        make_node_view,
        pd.Series,
        lambda values: pd.DataFrame.from_dict(values, "index"),
    ],
    ids=["dict", "items", "view", "Series", "DataFrame"],
)
ANGLES = {2: 0.3, 0: 0.1, 3: 0.4, 1: 0.2}
VECTORS = {2: (0, 0, 2.0), 0: (2.0, 0, 0), 3: (0, 0, -2.0), 1: (0, 2.0, 0)}


@parametrize_containers
def test_set_coordinates_matches_values_by_label(container):
    G = nx.path_graph("abc")
    radii, angles = {"c": 3.0, "a": 1.0, "z": 9.0, "b": 2.0}, {"b": 0.2, "c": 0.3, "a": 0.1}
    nxh.set_coordinates(G, container(radii), container(angles))
    assert dict(G.nodes) == {v: {"radius": radii[v], "theta": angles[v]} for v in "abc"}
    H = nx.path_graph(4)
    nxh.set_coordinates(H, container(ANGLES), container(VECTORS))
    assert (2 * nxh.coordinates(H)[1]).tolist() == [list(VECTORS[v]) for v in H]


@parametrize_containers
def test_generators_match_coordinates_by_label(container):
    G = nxh.pso_graph(4, 1, 0.5, 0, directions=container(ANGLES))
    assert dict(G.nodes(data="theta")) == ANGLES
    network = nxh.arrays.npso3d(4, 1, 0.5, 0, 2, directions=container(VECTORS))
    assert (2 * network.directions).tolist() == [list(VECTORS[v]) for v in range(4)]
    points = container(ANGLES), container(ANGLES)
    for H in (
        nxh.random_hyperbolic_graph(4, None, None, 0, coordinates=points, R=1),
        nxh.holonomy_two_star_graph(4, None, None, 0.5, 0, coordinates=points, R=1),
    ):
        assert dict(H.nodes(data="theta")) == dict(H.nodes(data="radius")) == ANGLES


def draw_artists(G, **options):
    ax = nxh.draw_hyperbolic(G, ax=Figure().subplots(), **options)
    return *ax.collections[1:], ax.texts


@parametrize_containers
def test_drawing_matches_styles_by_label(container):
    G = nx.path_graph("abc")
    nxh.set_coordinates(G, [1, 2, 3], [0, 0, 0])
    colors, sizes = {"c": "r", "a": "g", "b": "b"}, {"b": 20, "c": 10, "a": 30}
    _, nodes, texts = draw_artists(
        G, node_color=container(colors), node_size=container(sizes), labels=container({"c": "C"})
    )
    drawn_nodes = zip(
        nodes.get_offsets()[:, 0], nodes.get_sizes(), nodes.get_facecolors(), strict=True
    )
    assert {"abc"[round(x) - 1]: (size, tuple(rgba)) for x, size, rgba in drawn_nodes} == {
        v: (sizes[v], to_rgba(colors[v])) for v in G
    }
    assert [(text.get_text(), text.get_position()[0]) for text in texts] == [("C", 3)]


def test_drawing_accepts_degree_view_and_edge_colors_by_label():
    G = nx.Graph([(2, 0, {"color": "r"}), (0, 1, {"color": "b"})])
    nxh.set_coordinates(G, [1, 2, 3], [0, 0, 0])
    by_edge = {(1, 0): "b", (0, 2): "r"}
    for colors in by_edge, pd.Series(by_edge), G.edges(data="color"):
        edges, nodes, _ = draw_artists(G, node_size=G.degree, edge_color=colors, edge_alpha=1)
        assert edges.get_colors().tolist() == [[1, 0, 0, 1], [0, 0, 1, 1]]
        assert (nodes.get_sizes()[-1], nodes.get_offsets()[-1, 0]) == (2, 2)
    with pytest.raises(nxh.ParameterError, match=r"lacks edge \(2, 0\)"):
        draw_artists(G, edge_color=pd.Series(["r", "b"]))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (pd.Series([1.0, 2, 3], ["0", "1", "2"]), "lacks node 0 and has labels such as '0'"),
        (pd.Series([1.0, 2, 3], [1, 2, 3]), "lacks node 0"),
        (pd.Series([1.0, 2, 3], [0, 1, 1]), "1 is repeated"),
        ([(0, 0.5), (2, 0.1), (1, 0.2)], r"list of \(node, angle\) pairs"),
        (pd.DataFrame({"radius": [1, 2, 3], "theta": [1, 2, 3]}), "must be one column"),
        ([0, 90, 180], "radians"),
    ],
)
def test_ambiguous_values_raise(values, message):
    for call in (
        lambda: nxh.set_coordinates(nx.path_graph(3), [1, 1, 1], values),
        lambda: nxh.pso_graph(3, 1, 0.5, 0, directions=values),
        lambda: nxh.arrays.random_hyperbolic(3, None, None, 0, coordinates=([1] * 3, values), R=1),
    ):
        with pytest.raises(nxh.ParameterError, match=message):
            call()


def test_generator_rejects_extra_labels():
    with pytest.raises(nxh.ParameterError, match=r"labels 0\.\.2; got 4"):
        nxh.pso_graph(3, 1, 0.5, 0, directions=ANGLES)


def test_theta_attribute_in_degrees_raises():
    G = nxh.pso_graph(30, 1, 0.5, 0, seed=1)
    nx.set_node_attributes(G, {v: np.degrees(a) for v, a in G.nodes(data="theta")}, "theta")
    with pytest.raises(nxh.ParameterError, match=r"theta .* radians"):
        nxh.greedy_routing(G)
