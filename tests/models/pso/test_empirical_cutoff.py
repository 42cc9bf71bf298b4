"""The local cutoff on given directions, against a brute-force solve for each node."""

import numpy as np
import pytest
from scipy import optimize, special

from nx_hyperbolic import arrays
from tests import oracles
from tests.direction_samples import KINDS, REPEATED_KINDS, make_directions
from tests.golden_hashes import record_cutoffs

from .test_mixture_cutoff import compute_average_clustering


def sum_weights(R, distances, T):
    return special.expit((R - distances) / (2 * T)).sum()


def solve_cutoff(distances, out_degree, T):
    return optimize.brentq(
        lambda R: sum_weights(R, distances, T) - out_degree, -200, 200, xtol=1e-3
    )


def assert_cutoffs_match_brute_force(network, cutoffs, beta, T, repeated=False):
    n, d = network.directions.shape
    out_degrees = np.bincount(network.edges[:, 1], minlength=n)
    rescaled_temperature, errors, ratios = max(1, T * (d - 1)), [], []
    for node in np.flatnonzero((out_degrees > 0) & (out_degrees < np.arange(n)))[:: n // 100]:
        distances = oracles.compute_distances_at_birth(
            node, network.directions, beta, 2 * rescaled_temperature
        )
        errors.append(cutoffs[node] - solve_cutoff(distances, out_degrees[node], T))
        ratios.append(sum_weights(cutoffs[node], distances, T) / out_degrees[node])
    # A shift of this length multiplies a sum of weights by about e. At low T, a single node's
    # sum is a Poisson count, whose relative deviation is 0.5 at m = 4.
    length = 2 * rescaled_temperature / (d - 1)
    # On repeated directions the exact R_j falls with j, whereas a group's R_j rises as that of
    # uniform directions does, by one or two lengths in an epoch.
    assert np.median(np.abs(errors)) < (1 if repeated else 0.6) * length
    assert np.mean(ratios) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("kind", KINDS + REPEATED_KINDS)
@pytest.mark.parametrize(("d", "rescaled_temperature"), [(2, 0.1), (3, 1), (4, 2)])
def test_cutoffs_match_brute_force(kind, d, rescaled_temperature):
    n, beta, T = 2000, 0.6 / (d - 1), rescaled_temperature / (d - 1)
    with record_cutoffs() as cutoffs:
        network = arrays.dpso(n, 4, beta, T, d, 1, directions=make_directions(kind, n, d))
    assert_cutoffs_match_brute_force(network, cutoffs[0], beta, T, kind == "repeated")


@pytest.mark.parametrize(
    ("model", "n", "options"),
    [
        ("dpso", 30_000, {"m": 4}),
        ("dpso", 1000, {"m": 150}),
        ("epso", 2000, {"m": 2.5, "L": 4}),
        ("npso", 2000, {"m": 4, "communities": 7}),
    ],
)
def test_cutoffs_match_brute_force_in_other_models_and_sizes(model, n, options):
    directions = make_directions("mixed", n, 3)
    with record_cutoffs() as cutoffs:
        network = getattr(arrays, model)(
            n, beta=0.3, T=0.2, d=3, seed=1, directions=directions, **options
        )
    assert_cutoffs_match_brute_force(network, cutoffs[0], 0.3, 0.2)


@pytest.mark.parametrize("d", [2, 3, 4])
@pytest.mark.parametrize("rescaled_temperature", [0.1, 0.5, 1.5])
def test_clustering_equals_that_of_uniform_directions(d, rescaled_temperature):
    n = 5000
    arguments = n, 4, 0.6 / (d - 1), rescaled_temperature / (d - 1), d, 1
    expected = compute_average_clustering(arrays.dpso(*arguments))
    for kind in "uniform", "half", "arc", "clusters", "mixed", "skewed":
        network = arrays.dpso(*arguments, directions=make_directions(kind, n, d))
        assert compute_average_clustering(network) == pytest.approx(expected, abs=0.05), kind


@pytest.mark.parametrize("d", [2, 3, 4])
@pytest.mark.parametrize("kind", ["drifting", "sorted", "subspace"])
def test_other_geometries_change_clustering_as_they_do_at_zero_temperature(kind, d):
    """These directions change clustering even at T = 0, where no cutoff is used."""
    n, changes = 5000, []
    for rescaled_temperature in 0, 0.1:
        arguments = n, 4, 0.6 / (d - 1), rescaled_temperature / (d - 1), d, 1
        network = arrays.dpso(*arguments, directions=make_directions(kind, n, d))
        changes.append(
            compute_average_clustering(network)
            - compute_average_clustering(arrays.dpso(*arguments))
        )
    assert changes[1] == pytest.approx(changes[0], abs=0.05)


@pytest.mark.parametrize("T", [1e-300, 1e-6, 1, 10])
@pytest.mark.parametrize("kind", ["mixed", *REPEATED_KINDS])
def test_extreme_arguments_give_finite_cutoffs_and_all_edges(kind, T):
    for n, m, d in (2, 1, 2), (3, 1, 2), (6, 4, 2), (300, 290, 2), (600, 1, 2), (600, 3, 40):
        directions = make_directions(kind, n, d)
        with record_cutoffs() as cutoffs:
            network = arrays.dpso(n, m, 0.5, T / (d - 1), d, 1, directions=directions)
        assert np.abs(cutoffs[0]).max() < 1000
        assert len(oracles.make_edge_set(network.edges)) == m * n - m * (m + 1) // 2


def test_cutoffs_do_not_depend_on_workers_part_or_seed():
    n = 70_000  # large enough for threads to build one tree together
    directions = make_directions("mixed", n, 2)
    with record_cutoffs() as cutoffs:
        arrays.pso(n, 2, 0.5, 0.3, 1, directions=directions, workers=1)
        arrays.pso(n, 2, 0.5, 0.3, 2, directions=directions, workers=3, part=(1, 4))
    assert np.array_equal(*cutoffs)


def test_without_directions_the_default_gives_the_edges_of_the_integral_cutoff():
    local = arrays.epso(2000, 2.5, 1, 0.6, 0.3, seed=1)
    integral = arrays.epso(2000, 2.5, 1, 0.6, 0.3, seed=1, cutoff="integral")
    assert np.array_equal(local.edges, integral.edges)
