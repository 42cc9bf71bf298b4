"""nPSO's local cutoff against Eq. 5, and its effect on clustering and degrees."""

import itertools
import math

import numpy as np
import pytest
from igraph import Graph
from scipy import special, stats

import nx_hyperbolic as nxh
from nx_hyperbolic._models.pso.cutoff import CutoffEquation
from nx_hyperbolic._models.pso.mixture import check_mixture
from nx_hyperbolic._models.pso.mixture_cutoff import make_shift_function
from tests import oracles
from tests.exponents import assert_exponent

TIMES = 6, 40, 2000, 10**6


def compute_expected_edge_count(R, j, u, mixture, equation):
    """Eq. 5 by a fine rule in the angle from u, with SciPy's Bessel function around it."""
    beta, T, d, f = equation
    t = np.arange(-32, 12, 0.02)  # ln tan(angle / 2)
    angle = 2 * np.arctan(np.exp(t))
    kappa = mixture.concentration[:, None]
    mean_angle = (
        2 * np.arcsin(np.minimum(np.linalg.norm(mixture.means - u, axis=1) / 2, 1))[:, None]
    )
    q, order = kappa * np.sin(mean_angle) * np.sin(angle) + 1e-9, (d - 3) / 2
    log_mass = np.log(special.ive(order, q)) - order * np.log(q) - (d - 1) * np.log(np.cosh(t))
    log_mass -= 2 * kappa * np.sin((angle - mean_angle) / 2) ** 2
    mass = mixture.weights @ special.softmax(log_mass, axis=1)
    ages = np.geomspace(1, j, 201)
    log_excess = (
        beta * f * np.log(ages[1:] * ages[:-1]) / 2 + (2 - beta) * f * math.log(j) - R
    ) / 2
    return (
        np.diff(ages) @ special.expit(-(log_excess[:, None] + np.log(np.sin(angle / 2))) / T) @ mass
    )


def compute_edge_count_errors(mixture, directions, times, b, rescaled_temperature, m=4):
    """The relative error in the expected edge count of a node at each direction and time."""
    d = directions.shape[1]
    equation = CutoffEquation(
        b / (d - 1), rescaled_temperature / (d - 1), d, 2 * max(1, rescaled_temperature)
    )
    shift_function, errors = make_shift_function(mixture, equation, m), []
    for u, j in zip(directions, itertools.cycle(times)):
        R = equation.make_interpolant(m, j, j)(np.array([float(j)])) + shift_function(j, u[None])
        errors.append(compute_expected_edge_count(R, j, u, mixture, equation) / m - 1)
    return np.abs(errors)


def sample_mixture(communities, d, concentration, count):
    """A mixture of unequal weights, and directions from it."""
    weights = 1 + np.arange(communities) * 7 % 10
    network = nxh.arrays.npso(
        count, 1, 1, 0, communities, d, seed=1, concentration=concentration, weights=weights
    )
    mixture = check_mixture(communities, d, None, concentration, weights, "component")
    return mixture, network.directions


def compute_average_clustering(network):
    graph = Graph(len(network.radius), network.edges)
    return graph.transitivity_avglocal_undirected(mode="zero")


@pytest.mark.parametrize(("d", "T", "j"), [(2, 0.3, 50), (3, 0.8, 1000), (6, 0.1, 10)])
def test_the_quadrature_agrees_with_monte_carlo(d, T, j):
    equation, (mixture, directions) = (
        CutoffEquation(0.8 / (d - 1), T, d, 2.0),
        sample_mixture(3, d, [3, 30, 300], 50_000),
    )
    R = equation.make_interpolant(4, j, j)(np.array([float(j)])) - 2
    ages = np.linspace(1, j, 50_000)[1:]
    half_chords = np.linalg.norm(directions[1:] - directions[0], axis=1) / 2
    x = 2 * np.log(ages**equation.beta * j ** (2 - equation.beta) * half_chords)
    edge_counts = (j - 1) * special.expit((R - x) / (2 * T))
    assert compute_expected_edge_count(R, j, directions[0], mixture, equation) == pytest.approx(
        edge_counts.mean(), abs=4 * stats.sem(edge_counts)
    )


@pytest.mark.parametrize("d", [2, 3, 6])
@pytest.mark.parametrize("concentration", [None, 1000, [0, 1, 10, 100, 1e3, 1e4]])
@pytest.mark.parametrize(
    ("b", "rescaled_temperature"), [(0.6, 0.01), (1, 0.5), (0.3, 1), (0.8, 2.5)]
)
def test_a_node_expects_m_edges(d, concentration, b, rescaled_temperature):
    mixture, directions = sample_mixture(6, d, concentration, 4)
    # The first node must connect to other communities, which are narrower than a bin. Its error
    # depends on where they fall in their bins, so it is averaged over the directions.
    errors = compute_edge_count_errors(mixture, directions, TIMES[:1], b, rescaled_temperature)
    assert errors.mean() < 0.07
    errors = compute_edge_count_errors(mixture, directions[1:], TIMES[1:], b, rescaled_temperature)
    assert errors.max() < 0.03


@pytest.mark.parametrize(("d", "b"), [(3, 2), (30, 1)])
def test_a_node_expects_m_edges_with_large_hubs_and_in_many_dimensions(d, b):
    assert (
        compute_edge_count_errors(*sample_mixture(3, d, [30, 300, 1000], 4), TIMES, b, 0.5).max()
        < 0.05
    )


@pytest.mark.parametrize("rescaled_temperature", [0.1, 2])
def test_a_node_far_from_every_community_expects_m_edges(rescaled_temperature):
    mixture = check_mixture(2, 3, np.eye(3)[:2], [20, 1000], None, "component")
    assert (
        compute_edge_count_errors(
            mixture, oracles.sample_unit_vectors(12, 3, 0), TIMES, 0.6, rescaled_temperature
        ).max()
        < 0.05
    )


@pytest.mark.parametrize(
    ("d", "concentration"), [(2, None), (2, 2), (3, None), (3, np.geomspace(1, 1e4, 150))]
)
def test_merged_communities_approximate_their_members(d, concentration):
    assert (
        compute_edge_count_errors(*sample_mixture(150, d, concentration, 4), TIMES, 0.6, 0.9).max()
        < 0.05
    )


def test_batched_shifts_match_individual_shifts():
    equation, (mixture, directions) = (
        CutoffEquation(0.3, 0.1, 3, 2.0),
        sample_mixture(6, 3, None, 3000),
    )
    shift_function = make_shift_function(mixture, equation, 4)
    individual_shifts = [
        shift_function(6 + k, directions[k : k + 1])[0] for k in range(0, 3000, 13)
    ]
    assert shift_function(6, directions)[::13] == pytest.approx(individual_shifts, abs=0.02)


@pytest.mark.parametrize("d", [2, 5])
def test_shifts_are_continuous_at_critical_temperature_and_zero_concentration(d):
    def compute_shifts(concentration, rescaled_temperature):
        mixture, directions = sample_mixture(4, d, concentration, 500)
        equation = CutoffEquation(
            0.2, rescaled_temperature / (d - 1), d, 2 * max(1, rescaled_temperature)
        )
        return make_shift_function(mixture, equation, 4)(6, directions)

    for rescaled_temperature in 1 - 1e-6, 1 + 1e-6:
        assert compute_shifts(1000, rescaled_temperature) == pytest.approx(
            compute_shifts(1000, 1), abs=1e-3
        )
    assert compute_shifts(1e-9, 0.5) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("T", [1e-6, 0.5, 2])
def test_zero_concentration_gives_the_edges_of_dpso(T):
    npso = nxh.arrays.npso3d(2000, 3, 0.3, T, 4, seed=1, concentration=0)
    dpso = nxh.arrays.dpso(
        2000, 3, 0.3, T, 3, seed=1, directions=npso.directions, cutoff="integral"
    )
    assert np.array_equal(npso.edges, dpso.edges)


@pytest.mark.parametrize("communities", [2, 70])
@pytest.mark.parametrize("T", [1e-300, 0.2, 10])
def test_the_largest_concentration_puts_a_community_at_one_point(communities, T):
    # From far away, a point mass is equivalent to any other highly concentrated community.
    def compute_shifts(concentration):
        mixture, community_directions = sample_mixture(communities, 3, concentration, 100)
        shift_function = make_shift_function(
            mixture, CutoffEquation(0.3, T, 3, 2 * max(1, 2 * T)), 4
        )
        assert np.isfinite(shift_function(6, community_directions)).all()
        return shift_function(6, oracles.sample_unit_vectors(100, 3, 0))

    assert compute_shifts(1e100) == pytest.approx(compute_shifts(1e12), abs=1e-3)


@pytest.mark.parametrize(("d", "rescaled_temperature"), [(2, 1e-6), (3, 0.6), (4, 2), (6, 0.1)])
def test_concentrated_communities_keep_the_clustering_and_exponent_of_dpso(d, rescaled_temperature):
    arguments = 100_000, 4, nxh.beta_from_gamma(2.5, d), rescaled_temperature / (d - 1)
    npso = nxh.arrays.npso(*arguments, 6, d, seed=1, concentration=1000, weights=range(1, 7))
    assert_exponent(npso, 4, 2.5)
    assert compute_average_clustering(npso) == pytest.approx(
        compute_average_clustering(nxh.arrays.dpso(*arguments, d, 1)), abs=0.05
    )


@pytest.mark.parametrize("name", ["dpso", "pso", "fpso", "npso", "npso3d", "epso"])
def test_local_cutoff_is_the_default(name):
    arguments = {"pso": (50, 2, 0.3, 0.1), "epso": (50, 2, 1, 0.3, 0.1)}.get(
        name, (50, 2, 0.3, 0.1, 3)
    )
    assert getattr(nxh, f"{name}_graph")(*arguments).graph["cutoff"] == "local"
    assert getattr(nxh.arrays, name)(*arguments).params["cutoff"] == "local"
