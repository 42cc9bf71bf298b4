"""The random hyperbolic graph."""

import math

import numpy as np
import pytest
from hypothesis import given
from scipy import special, stats

import nx_hyperbolic as nxh
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._sampler.sorted_nodes import argsort_nonnegative
from nx_hyperbolic.strategies import parameters
from tests.frequencies import assert_frequencies, count_pair_occurrences

from .helpers import POINTS, assert_threshold_graph, compute_all_distances, generate_network


@given(parameters("random_hyperbolic", T=0))
def test_zero_temperature_edges_match_brute_force_on_drawn_parameters(params):
    assert_threshold_graph(generate_network(**params))


@pytest.mark.parametrize(
    ("degree", "gamma", "d"), [(10, 2.5, 2), (6, 2.1, 3), (300, 3, 2), (8, 9, 7), (8, 3, 11)]
)
def test_zero_temperature_edges_match_brute_force_on_large_graphs(degree, gamma, d):
    assert_threshold_graph(generate_network(2000, degree, gamma, 0, d, seed=1))


@pytest.mark.parametrize("workers", [1, 3])
def test_the_sort_is_stable_on_any_number_of_threads(workers):
    values = 1 + np.random.default_rng(1).integers(100_000, size=300_000) * 2.0**-40
    with ExecutionContext(0, workers, False).start_execution(len(values)) as context:
        assert np.array_equal(
            argsort_nonnegative(values, context), np.argsort(values, kind="stable")
        )


@pytest.mark.parametrize(
    ("T", "d", "points", "min_far_edges"),
    [
        (0.5, 2, None, 10_000),
        (0.1, 2, None, 0),
        (2, 2, None, 10_000),
        (0.4, 3, None, 10_000),
        (0.6, 2, "repeats", 0),
    ],
)
def test_edge_frequencies_match_brute_force(T, d, points, min_far_edges):
    n, trials = 1500, 500
    first = generate_network(
        n, 4, None if points else 2.5, T, d, seed=1, coordinates=POINTS.get(points)
    )
    fixed = {"coordinates": (first.radius, first.directions), "R": first.params["R"]}
    older, newer, x = compute_all_distances(first.radius, first.directions)
    counts = count_pair_occurrences(
        (generate_network(n, None, None, T, d, seed, **fixed).edges for seed in range(trials)),
        older,
        newer,
    )
    assert_frequencies(
        counts, special.expit((fixed["R"] - x) / (2 * T)), trials, older, newer, min_far_edges
    )


def test_edges_are_independent():
    first = generate_network(400, 6, 2.5, 0.9, seed=1)
    fixed = {"coordinates": (first.radius, first.directions), "R": first.params["R"]}
    p = special.expit((fixed["R"] - compute_all_distances(first.radius, first.directions)[2]) / 1.8)
    edge_counts = [
        len(generate_network(400, None, None, 0.9, seed=seed, **fixed).edges)
        for seed in range(1000)
    ]
    assert np.var(edge_counts) == pytest.approx((p * (1 - p)).sum(), rel=0.17)


@pytest.mark.parametrize(("T", "d"), [(0.3, 2), (1, 3)])
def test_radii_follow_their_density_in_any_order(T, d):
    network = generate_network(50_000, 5, 2.7, T, d, seed=1, zeta=2)
    a, R = 2 * (d - 1) * 1.7 / (2 * max(1, T * (d - 1))), network.params["R"]
    assert network.params["disk_radius"] == R
    for radii in (network.radius, network.radius[:500]):
        assert stats.kstest(radii, lambda r: np.expm1(a * r) / np.expm1(a * R)).pvalue > 1e-3


def test_a_given_cutoff_is_the_disks_radius():
    network = generate_network(3000, None, 2.5, 0.2, seed=1, R=7, zeta=2)
    assert network.params["R"] == network.params["disk_radius"] == 7
    assert 6.99 < network.radius.max() <= 7
    assert "mean_degree" not in network.params


def test_edges_wrap_around_two_pi_and_connect_coincident_points():
    points = [20, 20, 25, 25], [1e-12, math.tau - 1e-12, 3, 3]
    assert set(nxh.random_hyperbolic_graph(4, None, None, 0, coordinates=points, R=0.01).edges) == {
        (0, 1),
        (2, 3),
    }
