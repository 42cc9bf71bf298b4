"""The energy and the mean field."""

import itertools
import math

import networkx as nx
import numpy as np
import pytest
from scipy.special import expit, logsumexp

import nx_hyperbolic as nxh
from nx_hyperbolic.holonomy import _energy, _mean_field, elementary_holonomy, energy, mean_field
from tests.bipartite_builders import make_network
from tests.graph_builders import make_graph_from_coordinates, make_random_geometric_graph

HOLONOMY_FORMS = "radial", "geodesic"
FIVE_POINTS = (0.5, 1.5, 2, 2.5, 3), (0, 1, 2.5, 4, 5.5)


def compute_dense_field(G, weights, J, form):
    """4 J / (n - 1) times the sum over k != i, j of weights[i, k] Re h^i_jk, from all triples."""
    n = len(G)
    make_triple_strategy = np.moveaxis(np.indices((n, n, n)), 0, -1)
    r, phi = (np.array([x for _, x in G.nodes(name)]) for name in ("radius", "theta"))
    c = elementary_holonomy(r[make_triple_strategy], phi[make_triple_strategy], form).real * (
        1 - np.eye(n)
    )
    return 4 * J / (n - 1) * np.einsum("ijk,ik->ij", c, weights)


@pytest.mark.parametrize(
    ("form", "J", "log_Z", "edges", "p_01", "mean_field_edges"),
    [
        ("radial", 0, 6.52176846, 4.24191179, 0.83928129, 4.24191179),
        ("radial", 0.5, 4.26499905, 2.28966332, 0.58384959, 2.19246839),
        ("radial", -0.5, 23.24790789, 9.89094746, 0.99912618, 9.89523381),
        ("geodesic", 0.5, 5.55002485, 3.85327425, 0.50320524, 3.65197697),
        ("geodesic", -0.5, 9.93694100, 5.66549661, 0.98865708, 5.67825485),
    ],
)
def test_five_node_ensemble_matches_reference_values(form, J, log_Z, edges, p_01, mean_field_edges):
    pairs = list(itertools.combinations(range(5), 2))
    states = np.array(list(itertools.product((0, 1), repeat=10)))
    graphs = [
        make_graph_from_coordinates(
            *FIVE_POINTS, itertools.compress(pairs, state), R=3, T=0.5, J=J, holonomy=form
        )
        for state in states
    ]
    log_weights = np.array([-energy(G) / 0.5 for G in graphs])
    p = np.exp(log_weights - logsumexp(log_weights)) @ states
    actual = logsumexp(log_weights), p.sum(), p[0], mean_field(graphs[0]).sum() / 2
    assert actual == pytest.approx((log_Z, edges, p_01, mean_field_edges), rel=0, abs=1e-8)


@pytest.mark.parametrize("form", HOLONOMY_FORMS)
def test_energy_equals_the_dense_sum_at_any_block_size(form, monkeypatch):
    G = make_random_geometric_graph(40, 5)
    A = nx.to_numpy_array(G)
    terms = (nxh.distance_matrix(G) - 5) / 2 + compute_dense_field(G, A, 2, form)
    expected = pytest.approx((A * terms).sum() / 2, rel=1e-12)
    assert energy(G, J=2, holonomy=form) == expected
    monkeypatch.setattr(_energy, "_TWO_STARS_PER_BLOCK", 3)
    assert energy(G, J=2, holonomy=form) == expected


def test_results_are_independent_of_workers():
    G = make_random_geometric_graph(200, 6, J=1, T=0.5)
    assert np.array_equal(mean_field(G, workers=1), mean_field(G, workers=3))
    G.add_edges_from(itertools.combinations(range(110), 2))
    assert energy(G, workers=1) == energy(G, workers=3)


@pytest.mark.parametrize("form", HOLONOMY_FORMS)
def test_labels_units_loops_and_unit_vectors_do_not_matter(form):
    G = make_random_geometric_graph(30, 5, J=0.3, T=0.7, holonomy=form)
    radii, directions = nxh.coordinates(G)
    other = make_graph_from_coordinates(
        radii / 2, directions, [*G.edges, (3, 3)], **G.graph | {"R": 2.5, "zeta": 2}
    )
    other = nx.relabel_nodes(other, lambda node: ("node", -node))
    assert energy(other) == pytest.approx(energy(G), rel=1e-12)
    assert mean_field(other) == pytest.approx(mean_field(G), abs=1e-9)


def test_graph_with_R_and_no_J_has_independent_edges_in_any_dimension():
    G = make_random_geometric_graph(30, 4, d=3, T=0.5)
    distance = nxh.distance_matrix(G)
    assert energy(G) == pytest.approx(sum(distance[edge] - 4 for edge in G.edges) / 2)
    assert mean_field(G) == pytest.approx(expit(4 - distance) * (1 - np.eye(30)))


@pytest.mark.parametrize(
    ("form", "J"), [("radial", 5), ("radial", -0.3), ("geodesic", 0.3), ("geodesic", -20)]
)
def test_mean_field_solves_its_equation(form, J):
    G = make_random_geometric_graph(70, 7)
    p = mean_field(G, T=0.5, J=J, holonomy=form, tol=1e-12)
    field = compute_dense_field(G, p, J, form)
    expected = expit(-((nxh.distance_matrix(G) - 7) / 2 + field + field.T) / 0.5) * (1 - np.eye(70))
    assert np.abs(p - expected).max() < 1e-10
    assert np.array_equal(p, p.T)


def test_mean_field_at_large_radii_and_on_shared_or_opposite_angles():
    G = make_graph_from_coordinates(
        [0, 1, 150, 150, 300, 319, 320], [0, 0, 0, np.pi, 1e-60, np.pi, 0], R=400, T=80
    )
    p = mean_field(G, J=20, tol=1e-12)
    field = compute_dense_field(G, p, 20, "radial")
    expected = expit(-((nxh.distance_matrix(G) - 400) / 2 + field + field.T) / 80) * (1 - np.eye(7))
    assert np.abs(p - expected).max() < 1e-10


def test_conjugate_steps_reach_the_same_solution_in_fewer_iterations(monkeypatch):
    G = make_random_geometric_graph(70, 7, T=0.5, J=5)
    p = mean_field(G, max_iter=40)
    monkeypatch.setattr(_mean_field, "_MAX_QUADRATIC_STEP", 0)
    assert mean_field(G) == pytest.approx(p, abs=1e-7)
    with pytest.raises(nx.ExceededMaxIterations):
        mean_field(G, max_iter=40)


@pytest.mark.parametrize("n", [0, 1, 2])
def test_coupling_has_no_effect_without_two_stars(n):
    G = make_graph_from_coordinates([1] * n, [0] * n, nx.path_graph(n).edges, R=3, T=1, J=1)
    assert energy(G) == (-1.5 if n == 2 else 0)
    assert mean_field(G) == pytest.approx(expit(1.5) * (1 - np.eye(n)))


def test_an_unconverged_mean_field_raises():
    with pytest.raises(nx.ExceededMaxIterations, match="max_iter=2"):
        mean_field(make_graph_from_coordinates(*FIVE_POINTS), T=0.5, J=0.5, R=3, max_iter=2)


@pytest.mark.parametrize(
    ("function", "G", "options", "message"),
    [
        (energy, make_graph_from_coordinates(*FIVE_POINTS), {"J": 1}, "no 'R'"),
        (energy, make_graph_from_coordinates(*FIVE_POINTS), {"R": 1}, "no 'J'"),
        (energy, make_graph_from_coordinates(*FIVE_POINTS, R=3), {"J": math.nan}, "J=nan"),
        (
            energy,
            make_graph_from_coordinates(*FIVE_POINTS, R=3),
            {"holonomy": "flat"},
            "holonomy='flat'",
        ),
        (energy, make_graph_from_coordinates([1, 2, 3], np.eye(3), R=3), {"J": 1}, "0 at d=3"),
        (energy, nx.DiGraph(make_graph_from_coordinates(*FIVE_POINTS, R=3)), {}, "DiGraph"),
        (energy, nx.MultiGraph(make_graph_from_coordinates(*FIVE_POINTS, R=3)), {}, "MultiGraph"),
        (mean_field, None, {}, "a networkx graph"),
        (mean_field, make_graph_from_coordinates(*FIVE_POINTS, R=3), {}, "no 'T'"),
        (mean_field, make_graph_from_coordinates(*FIVE_POINTS, R=3, T=0), {}, "T=0"),
        (mean_field, make_graph_from_coordinates(*FIVE_POINTS, R=3, T=1), {"tol": 0}, "tol=0"),
        (
            mean_field,
            make_graph_from_coordinates(*FIVE_POINTS, R=3, T=1),
            {"max_iter": 0},
            "max_iter=0",
        ),
        (mean_field, nx.empty_graph(2001), {}, "at most 2,000 nodes"),
    ],
)
def test_invalid_arguments_raise(function, G, options, message):
    with pytest.raises(nxh.ParameterError, match=message):
        function(G, **options)


def test_mean_field_is_zero_within_a_side():
    network = make_network(30, 2, 10, 7.0, 0.5)
    across = network.bipartite[:, None] != network.bipartite
    assert np.array_equal(nxh.holonomy.mean_field(network, J=0.5) > 0, across)
