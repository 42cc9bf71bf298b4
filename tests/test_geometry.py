"""Coordinates, distances and layouts."""

import math

import mpmath
import networkx as nx
import numpy as np
import pytest
from matplotlib.figure import Figure

import nx_hyperbolic as nxh
from tests.graph_builders import make_graph_from_coordinates


def compute_exact_distance(a, b):
    """Evaluate the law of cosines with enough digits that cancellation does not matter."""
    with mpmath.workdps(400):
        r, s = mpmath.mpf(a["radius"]), mpmath.mpf(b["radius"])
        if "theta" in a:
            cosine = mpmath.cos(mpmath.mpf(a["theta"]) - b["theta"])
        else:
            u, v = (mpmath.matrix([node[f"u{k}"] for k in range(3)]) for node in (a, b))
            cosine = mpmath.fdot(u, v) / mpmath.norm(u) / mpmath.norm(v)
        return float(
            mpmath.acosh(mpmath.cosh(r) * mpmath.cosh(s) - mpmath.sinh(r) * mpmath.sinh(s) * cosine)
        )


@pytest.mark.parametrize("d", [2, 3])
def test_distances_are_accurate_for_last_nodes_of_large_graph(d):
    G = nxh.dpso_graph(100_000, 2, 0.1, 0, d, seed=1, distance_name="length")
    for u, v, length in G.edges(range(99_980, 100_000), data="length"):
        assert length == pytest.approx(compute_exact_distance(G.nodes[u], G.nodes[v]), rel=1e-12)
        assert length == pytest.approx(nxh.hyperbolic_distance(G, u, v), rel=1e-14)


@pytest.mark.parametrize(
    ("radii", "angles"),
    [
        ((300, 299), (1, 4)),
        ((300, 300), (0, 1e-130)),
        ((1e-9, 2e-9), (0, 2)),
        ((0, 7), (1, 2)),
        ((-1, 5), (1, 2)),
    ],
)
def test_distances_are_accurate_at_extreme_coordinates(radii, angles):
    G = make_graph_from_coordinates(radii, angles)
    assert nxh.hyperbolic_distance(G, 0, 1) == pytest.approx(
        compute_exact_distance(G.nodes[0], G.nodes[1]), rel=1e-12
    )


def test_distances_of_close_wrapped_and_coincident_points():
    G = make_graph_from_coordinates([20] * 5, [0, 1e-9, 1e-12, math.tau - 1e-12, 0])
    matrix = nxh.distance_matrix(G)
    assert matrix[0, 1] == pytest.approx(0.24199170572, abs=1e-11)
    assert matrix[2, 3] == pytest.approx(compute_exact_distance(G.nodes[2], G.nodes[3]), rel=1e-3)
    assert matrix[0, 4] == nxh.hyperbolic_distance(G, 1, 1) == 0
    assert not nxh.distance_matrix(
        make_graph_from_coordinates([30, 30], [[0.3, 0.4, 0.5]] * 2)
    ).any()


def test_distance_matrix_is_accurate_at_all_angles():
    rng = np.random.default_rng(1)
    angles = 2 + rng.choice([-1, 1], 200) * 10 ** rng.uniform(-12, 0.5, 200)
    G = make_graph_from_coordinates(10 ** rng.uniform(-3, 2.4, 200), angles)
    expected = nxh.pair_distances(G, np.indices((200, 200)).reshape(2, -1).T)
    np.testing.assert_allclose(nxh.distance_matrix(G).ravel(), expected, rtol=1e-12)


@pytest.mark.parametrize("d", [2, 5])
def test_distance_matrix_follows_node_order(d):
    G = nx.relabel_nodes(
        nxh.dpso_graph(300, 2, 0.5, 0, d, seed=1, zeta=3), lambda node: (-node, "x")
    )
    matrix, nodes = nxh.distance_matrix(G), list(G)
    assert np.array_equal(matrix, matrix.T)
    for i, j in np.random.default_rng(0).integers(300, size=(50, 2)):
        assert matrix[i, j] == pytest.approx(
            nxh.hyperbolic_distance(G, nodes[i], nodes[j]), rel=1e-14
        )


def test_zeta_precedence_is_argument_then_graph_then_nodes():
    G = make_graph_from_coordinates([3, 4], [0, 1])
    expected_by_zeta = {
        zeta: compute_exact_distance(
            {"radius": 3 * zeta, "theta": 0}, {"radius": 4 * zeta, "theta": 1}
        )
        / zeta
        for zeta in (1, 2, 3, 4)
    }
    assert nxh.hyperbolic_distance(G, 0, 1) == pytest.approx(expected_by_zeta[1])
    nx.set_node_attributes(G, 2, "zeta")
    assert nxh.hyperbolic_distance(G, 0, 1) == pytest.approx(expected_by_zeta[2])
    G.graph["zeta"] = 3
    assert nxh.hyperbolic_distance(G, 0, 1) == pytest.approx(expected_by_zeta[3])
    assert nxh.distance_matrix(G, zeta=4)[0, 1] == pytest.approx(expected_by_zeta[4])


def test_networkx_s1_graph_is_supported():
    G = nx.geometric_soft_configuration_graph(beta=2, n=100, gamma=2.7, mean_degree=5, seed=1)
    assert nxh.distance_matrix(G)[3, 7] == pytest.approx(
        compute_exact_distance(G.nodes[3], G.nodes[7])
    )


def test_layouts_match_known_positions():
    G = make_graph_from_coordinates([2, 4], [0, math.pi / 2], zeta=0.5)
    np.testing.assert_allclose([*nxh.hyperbolic_layout(G).values()], [[2, 0], [0, 4]], atol=1e-15)
    np.testing.assert_allclose(
        nxh.hyperbolic_layout(G, "poincare")[1], [0, math.tanh(1)], atol=1e-15
    )
    ball = make_graph_from_coordinates([2], [[0.6, 0, 0.8]])
    np.testing.assert_allclose(nxh.hyperbolic_layout(ball)[0], [1.2, 0])
    np.testing.assert_allclose(nxh.hyperbolic_layout(ball, dim=3)[0], [1.2, 0, 1.6])


@pytest.mark.parametrize("d", [2, 5])
def test_hyperboloid_layout_preserves_distances(d):
    G = nxh.dpso_graph(30, 2, 0.5, 0, d, seed=1, zeta=2)
    x = np.array([*nxh.hyperbolic_layout(G, "hyperboloid").values()])
    lorentz = np.outer(x[:, 0], x[:, 0]) - x[:, 1:] @ x[:, 1:].T
    np.testing.assert_allclose(lorentz, np.cosh(2 * nxh.distance_matrix(G)), rtol=1e-8)


@pytest.mark.parametrize("d", [2, 3, 5])
def test_default_poincare_layout_preserves_distances(d):
    G = nxh.dpso_graph(30, 2, 0.5, 0, d, seed=1, zeta=2)
    positions = np.array([*nxh.hyperbolic_layout(G, "poincare").values()])
    scale = 1 - (positions**2).sum(axis=1)
    squared_distances = ((positions[:, None] - positions) ** 2).sum(axis=2)
    cosh_distances = 1 + 2 * squared_distances / np.outer(scale, scale)
    np.testing.assert_allclose(cosh_distances, np.cosh(2 * nxh.distance_matrix(G)), rtol=1e-8)
    assert np.array_equal(nxh.hyperbolic_layout(G, "poincare", dim=2)[7], positions[7, :2])
    assert nxh.hyperbolic_layout(G)[7].shape == (2,)


@pytest.mark.parametrize("d", [2, 3, 50])
def test_poincare_positions_lie_inside_unit_ball(d):
    network = nxh.arrays.dpso(2000, 2, 0.5, 4 / (d - 1), d, seed=1)
    x = np.array([*nxh.hyperbolic_layout(network, "poincare", dim=d).values()])
    assert network.radius.max() > 50
    assert np.linalg.norm(x, axis=1).max() < 1
    assert (x * x).sum(axis=1).max() < 1
    x = nxh.hyperbolic_layout(make_graph_from_coordinates([30], [1]), "poincare")[0]
    assert 2 * math.atanh(math.hypot(*x)) == pytest.approx(30, abs=0.002)


def test_empty_graph_gives_empty_results():
    G = nxh.dpso_graph(0, 1, 1, 0, 3)
    assert nxh.coordinates(G)[1].shape == (0, 3)
    assert nxh.distance_matrix(G).shape == (0, 0)
    assert nxh.hyperbolic_layout(G) == {}


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: nxh.coordinates(nx.path_graph(2)), "node 0 has no 'radius'"),
        (
            lambda: nxh.coordinates(make_graph_from_coordinates([1, math.nan], [0, 0])),
            "node 1.*radius",
        ),
        (lambda: nxh.coordinates(make_graph_from_coordinates([1, 1], [0, None])), "node 1.*theta"),
        (lambda: nxh.coordinates([1]), "networkx graph"),
        (
            lambda: nxh.hyperbolic_distance(make_graph_from_coordinates([1], [0]), 0, "x"),
            "'x' is not in the graph",
        ),
        (lambda: nxh.distance_matrix(make_graph_from_coordinates([1], [0]), zeta=-1), "zeta"),
        (lambda: nxh.distance_matrix(make_graph_from_coordinates([1000], [0])), "float64"),
        (
            lambda: nxh.hyperbolic_layout(make_graph_from_coordinates([1], [0]), "klein"),
            "'native', 'poincare'",
        ),
    ],
)
def test_invalid_arguments_raise(call, message):
    with pytest.raises(nxh.ParameterError, match=message):
        call()


@pytest.mark.parametrize(
    "function",
    [
        lambda G: np.column_stack(nxh.coordinates(G)),
        lambda G: nxh.hyperbolic_distance(G, np.int64(3), 7, zeta=3),
        nxh.distance_matrix,
        lambda G: list(nxh.hyperbolic_layout(G, "poincare").values()),
        lambda G: nxh.connectance(G).probability,
        nxh.greedy_routing,
        lambda G: nxh.greedy_routing(G, [(1, 30), (59, 20)]),
        lambda G: nxh.distance_correlation(G, nxh.pso_graph(60, 2, 0.5, 0, seed=2), 100, seed=1),
        lambda G: nxh.distance_correlation(nxh.pso_graph(60, 2, 0.5, 0, seed=2), G),
        lambda G: [sorted(members) for members in nxh.community_partition(G)][-1],
        lambda G: nxh.holonomy.energy(G, J=0, R=3),
        lambda G: nxh.holonomy.mean_field(G, J=0, R=3),
        lambda G: list(nxh.radii_from_degrees(G, 3).items()),
        lambda G: nxh.draw_hyperbolic(G, ax=Figure().subplots()).collections[2].get_facecolors(),
    ],
)
@pytest.mark.parametrize("d", [2, 3])
def test_network_and_graph_give_the_same_results(function, d):
    network = nxh.arrays.npso(60, 2, 0.5, 0.2, 3, d, seed=1, zeta=2)
    np.testing.assert_allclose(function(network), function(network.to_networkx()), rtol=1e-13)


def test_network_rejects_unknown_nodes_and_is_not_modified():
    network = nxh.arrays.dpso(5, 1, 1, 0, 3)
    for node in (-1, 5, "0"):
        with pytest.raises(nxh.ParameterError, match="not in the graph"):
            nxh.hyperbolic_distance(network, 0, node)
    with pytest.raises(nxh.ParameterError, match="to_networkx"):
        nxh.set_coordinates(network, *nxh.coordinates(network))
    nxh.coordinates(network)[0][:] = -1
    assert network.radius.min() >= 0
