"""The holonomy two-star sampler."""

import re

import numpy as np
import pytest
from hypothesis import given

import nx_hyperbolic as nxh
from nx_hyperbolic._models.two_star import adaptive_sampler
from nx_hyperbolic.strategies import parameters

from .helpers import RADIUS, THETA, generate_network


@given(parameters("random_hyperbolic", d=2))
def test_without_coupling_it_is_the_static_graph(params):
    static = nxh.random_hyperbolic_graph(**params)
    del params["d"]
    G = nxh.holonomy_two_star_graph(**params, J=0)
    assert G.adj == static.adj
    assert G.nodes == static.nodes
    assert (G.graph["R"], G.graph["sweeps"]) == (static.graph["R"], 0)


@pytest.mark.parametrize(
    ("J", "holonomy", "min_ratio", "max_ratio"),
    [(1, "radial", 1.05, 1.6), (-1, "radial", 0.75, 0.98), (-10, "geodesic", 0.1, 0.5)],
)
def test_mean_degree_is_calibrated_and_hubs_respond(J, holonomy, min_ratio, max_ratio):
    network, uncoupled = (
        generate_network(10_000, 10, 2.5, 0.5, J, 3, holonomy=holonomy),
        generate_network(10_000, 10, 2.5, 0.5, 0, 3),
    )
    assert len(network.edges) == pytest.approx(50_000, rel=0.015)
    assert np.array_equal(network.radius, uncoupled.radius)
    assert network.params["disk_radius"] == uncoupled.params["R"] != network.params["R"]
    hubs, uncoupled_hubs = (
        np.sort(np.bincount(x.edges.ravel()))[-3:].sum() for x in (network, uncoupled)
    )
    assert uncoupled_hubs < 5000  # A hub that is adjacent to most nodes could not respond.
    assert min_ratio < hubs / uncoupled_hubs < max_ratio


def test_a_graphs_cutoff_and_coordinates_give_the_same_ensemble():
    G = nxh.holonomy_two_star_graph(3000, 10, 2.5, 0.5, -10, 1, holonomy="geodesic", zeta=2)
    fixed = {
        "coordinates": nxh.coordinates(G),
        "R": G.graph["R"],
        "holonomy": "geodesic",
        "zeta": 2,
    }
    assert len(generate_network(3000, None, None, 0.5, -10, 2, **fixed).edges) == pytest.approx(
        15_000, rel=0.03
    )


@pytest.mark.parametrize(
    ("J", "holonomy", "side", "limit"),
    [(-3, "radial", "below", -2.0), (3, "geodesic", "above", 1.8)],
)
def test_collapse_error_states_a_valid_limit_on_the_coupling(J, holonomy, side, limit):
    message = rf"collapses.*every J {side} (\S+), and can at a weaker coupling"
    with pytest.raises(nxh.ParameterError, match=message) as caught:
        generate_network(10_000, 10, 2.5, 0.5, J, 1, holonomy=holonomy)
    stated = float(re.search(message, str(caught.value))[1])
    assert stated == pytest.approx(limit, abs=0.1)
    with pytest.raises(nxh.ParameterError, match=message):
        generate_network(10_000, 10, 2.5, 0.5, 1.01 * stated, 1, holonomy=holonomy)


@pytest.mark.parametrize(
    ("arguments", "holonomy", "max_sweeps"),
    [
        ((61, 16.3, 3.46, 0.06, -1, 94), "radial", 240),  # between empty and complete
        ((13, 2.0, 2.92, 0.212, -1.55, 6), "radial", 560),
        ((26, 6.7, 3.06, 0.03, -0.36, 59), "radial", 2500),  # a jump of a few edges
    ],
)
def test_mean_degree_inside_a_phase_transition_raises(arguments, holonomy, max_sweeps, capsys):
    message = r"infeasible.*jumps.*from (\S+) to (\S+)\)\. Choose J nearer 0"
    with pytest.raises(nxh.ParameterError, match=message) as caught:
        generate_network(*arguments, holonomy=holonomy, progress=True)
    reported_sweeps = re.findall(r"(\d+)sweep \[", capsys.readouterr().err)
    assert 0 < int(reported_sweeps[-1]) <= max_sweeps
    n, degree, gamma, T, J, seed = arguments
    low, high = map(float, re.search(message, str(caught.value)).groups())
    assert low < degree < high
    weaker = generate_network(n, degree, gamma, T, J / 8, seed, holonomy=holonomy)
    assert len(weaker.edges) == pytest.approx(n * degree / 2, abs=3 * np.sqrt(n * degree / 2))


def test_bistable_chain_matches_mean_degree_or_raises():
    """The chain may settle on either side of a small jump, so both outcomes are right."""
    try:
        outcome = len(generate_network(128, 4.4, 2.81, 0.1, 0.62, 125, holonomy="geodesic").edges)
    except nxh.ParameterError as error:
        outcome = str(error)
    assert "jumps" in outcome if isinstance(outcome, str) else abs(outcome - 281.6) < 50


@pytest.mark.parametrize("holonomy", ["radial", "geodesic"])
def test_small_graph_matches_mean_degree_or_raises(holonomy):
    rng, deviations, rejected_couplings = np.random.default_rng(1), [], []
    for seed in range(24):
        n = int(rng.integers(10, 50))
        degree, T = (n - 1) * rng.uniform(0.05, 0.45), 10 ** rng.uniform(-1.5, 0.3)
        J = (-1) ** seed * rng.uniform(0.1, 1.5)
        try:
            edges = len(generate_network(n, degree, 2.8, T, J, seed, holonomy=holonomy).edges)
            deviations.append((edges - n * degree / 2) / np.sqrt(n * degree / 2))
        except nxh.ParameterError:
            rejected_couplings.append(J)
    # The unit is the spread of independent edges; attracting ones can have twice that.
    assert np.abs(deviations).max() < 5
    assert abs(np.mean(deviations)) < 3 / np.sqrt(len(deviations))
    # Only a J at which edges attract each other may raise.
    assert set(np.sign(rejected_couplings)) == {1 if holonomy == "geodesic" else -1}


@pytest.mark.parametrize(("J", "holonomy"), [(1e4, "radial"), (-1e7, "geodesic")])
def test_extreme_coupling_raises(J, holonomy):
    with pytest.raises(nxh.ParameterError, match="nearer 0"):
        generate_network(2500, 10, 2.5, 0.5, J, 1, holonomy=holonomy)


def test_hub_of_the_initial_graph_does_not_exceed_the_sweep_cost_limit(monkeypatch):
    monkeypatch.setattr(adaptive_sampler, "_MAX_TERMS_PER_EDGE", 0)
    base = nxh.arrays.random_hyperbolic(3500, 4, 2.8, 0.5, seed=1)
    base.radius[0] = 0
    points = base.radius, base.directions
    network = generate_network(3500, 6, None, 0.5, -20, 1, holonomy="geodesic", coordinates=points)
    assert len(network.edges) == pytest.approx(10_500, rel=0.03)


@pytest.mark.parametrize(
    ("T", "points"),
    [
        (0.05, (np.ones(200), np.linspace(0, 6, 200) ** 2 % (2 * np.pi))),
        (0.1, (np.full(200, 10.0), np.arange(200) % 10 * 0.6)),
    ],
)
def test_calibration_where_edges_respond_sharply_to_the_cutoff(T, points):
    edges = [
        len(generate_network(200, 6, None, T, 0.01, seed, coordinates=points).edges)
        for seed in range(8)
    ]
    assert np.mean(edges) == pytest.approx(600, abs=4 * np.sqrt(600 / 8))


def test_calibration_to_less_than_one_edge():
    edges = [len(generate_network(5, 0.1, 2.5, 0.5, 1e-3, seed).edges) for seed in range(100)]
    assert np.mean(edges) == pytest.approx(0.25, abs=4 * np.sqrt(0.25 / 100))


def test_a_fixed_hamiltonian_that_is_dense_anyway_is_sampled():
    fixed = {"coordinates": (RADIUS, THETA), "R": 3}
    edges = [
        len(generate_network(5, None, None, 0.5, -0.5, seed, **fixed).edges) for seed in range(30)
    ]
    assert np.mean(edges) == pytest.approx(9.89094746, abs=0.3)
    # A fifth of the pairs are edges on average at J = 0, but not in every start of the chain.
    fixed["R"] = 2.4
    assert all(
        len(generate_network(5, None, None, 0.5, -0.5, s, **fixed).edges) > 4 for s in range(20)
    )


def test_too_few_sweeps_warn():
    with pytest.warns(RuntimeWarning, match="sweeps=4") as caught:
        assert nxh.holonomy_two_star_graph(300, 6, 2.5, 0.5, 0.5, 1, sweeps=4).graph["sweeps"] == 4
    assert caught[0].filename == __file__
    assert generate_network(300, 6, 2.5, 0.5, 0.5, 1, sweeps=60).params["sweeps"] == 60


def test_progress_shows_the_sweeps(capsys):
    sweeps = generate_network(100, 6, 2.5, 0.5, 0.5, 1, progress=True).params["sweeps"]
    assert f"{sweeps}sweep" in capsys.readouterr().err
