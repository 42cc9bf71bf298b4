"""The calibration of R to a mean degree."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import nx_hyperbolic as nxh
from nx_hyperbolic._models.static.node_classes import NodeClasses

from .helpers import (
    POINTS,
    assert_threshold_graph,
    compute_all_distances,
    generate_network,
    get_mean_degree,
)


@pytest.mark.parametrize("name", POINTS)
def test_calibration_on_given_coordinates_at_zero_temperature(name):
    network = generate_network(1500, 10, None, 0, seed=1, coordinates=POINTS[name])
    assert_threshold_graph(network)
    assert get_mean_degree(network) == pytest.approx(10, rel=0.005)
    assert np.array_equal(network.radius, POINTS[name][0])


@pytest.mark.parametrize("name", POINTS)
@pytest.mark.parametrize("T", [0.01, 0.5, 2])
def test_calibration_on_given_coordinates_gives_the_expected_edge_count(name, T):
    network = generate_network(1500, 10, None, T, seed=1, coordinates=POINTS[name])
    x = compute_all_distances(network.radius, network.directions)[2]
    assert special.expit((network.params["R"] - x) / (2 * T)).sum() == pytest.approx(7500, rel=0.01)


@pytest.mark.parametrize("n", [300, 1500])
@pytest.mark.parametrize("T", [5e-324, 1e-300, 1e-16, 1e-12, 1e-7])
@pytest.mark.parametrize("name", ["clusters", "nearly flat"])
def test_calibration_at_a_tiny_temperature(name, T, n):
    points = tuple(values[:n] for values in POINTS[name])
    network = generate_network(n, 10, None, T, seed=1, coordinates=points)
    assert get_mean_degree(network) == pytest.approx(10, rel=0.005)


@pytest.mark.parametrize("T", [0, 1e-200])
def test_calibration_can_give_no_edges_on_coincident_points(T):
    assert not len(
        generate_network(100, 0.001, None, T, coordinates=(np.ones(100), np.ones(100))).edges
    )


def test_unreachable_mean_degree_raises():
    for n in (100, 1500):
        with pytest.raises(nxh.ParameterError, match="many pairs lie at one distance"):
            generate_network(n, 10, None, 0, coordinates=(np.ones(n), np.zeros(n)))


def test_binned_edge_count_matches_reference_value():
    classes = NodeClasses([np.ones(2)], 0.5, 2)
    assert classes.compute_edge_count(np.array([10.0, 12.0]), 14.0) == pytest.approx(
        0.0183125, abs=1e-7
    )


@pytest.mark.parametrize(("gamma", "d"), [(2.1, 2), (2.5, 2), (3.5, 3), (2.5, 30)])
@pytest.mark.parametrize("rescaled_temperature", [0, 0.1, 0.4, 1, 2])
def test_binned_calibration_matches_sum_over_all_pairs(gamma, d, rescaled_temperature):
    T = rescaled_temperature / (d - 1)
    network = generate_network(100, 6, gamma, T, d, seed=1)
    classes = NodeClasses([np.ones(100)], T, d)
    edge_count = classes.compute_edge_count(network.radius, network.params["R"])
    assert edge_count == pytest.approx(300, rel=0.003)


@pytest.mark.parametrize("d", [2, 3])
@pytest.mark.parametrize("gamma", [2.1, 2.5, 3.5])
@pytest.mark.parametrize("rescaled_temperature", [0, 0.5, 0.99, 1, 1.5])
def test_mean_degree_matches_target(d, gamma, rescaled_temperature):
    degrees = [
        get_mean_degree(
            generate_network(10_000, 10, gamma, rescaled_temperature / (d - 1), d, seed)
        )
        for seed in range(5)
    ]
    assert np.mean(degrees) == pytest.approx(10, rel=0.01)


@given(
    st.floats(1, 300), st.floats(2.01, 8), st.floats(0, 3), st.integers(2, 4), st.floats(0.1, 10)
)
def test_mean_degree_on_drawn_parameters(degree, gamma, rescaled_temperature, d, zeta):
    network = generate_network(
        4000, degree, gamma, rescaled_temperature / (d - 1), d, seed=1, zeta=zeta
    )
    assert get_mean_degree(network) == pytest.approx(
        degree, rel=0.01 + 4 / math.sqrt(2000 * degree)
    )


@pytest.mark.parametrize(("n", "degree", "T"), [(2, 0.45, 0), (5, 1.9, 0), (12, 2, 0.3)])
def test_mean_degree_of_tiny_graphs(n, degree, T):
    degrees = [
        get_mean_degree(generate_network(n, degree, 2.5, T, seed=seed)) for seed in range(600)
    ]
    assert np.mean(degrees) == pytest.approx(degree, abs=4 * stats.sem(degrees))
