"""Coordinates and brute-force checks for the tests of the static model."""

import numpy as np

import nx_hyperbolic as nxh
from tests import oracles
from tests.oracles import make_edge_set

generate_network = nxh.arrays.random_hyperbolic


def compute_all_distances(radius, directions):
    newer, older = np.tril_indices(len(radius), -1)
    x = oracles.compute_distances(
        radius[older], directions[older], radius[newer], directions[newer]
    )
    return older, newer, x


def get_mean_degree(network):
    return 2 * len(network.edges) / len(network.radius)


def assert_threshold_graph(network):
    older, newer, x = compute_all_distances(network.radius, network.directions)
    assert make_edge_set(network.edges) == make_edge_set(
        np.column_stack((older, newer))[x < network.params["R"]]
    )


RNG = np.random.default_rng(0)
RADII = 14 + np.log(RNG.random(1500)).clip(-10) / 0.75
POINTS = {
    "clusters": (RADII, RNG.integers(8, size=1500) + RNG.normal(0, 0.02, 1500)),
    "repeats": (RADII, RNG.integers(8, size=1500) * 1.0),
    "one ring": (np.full(1500, 9.0), RNG.uniform(0, 7, 1500)),
    "nearly flat": (RNG.random(1500) * 1e-3, RNG.uniform(0, 7, 1500)),
    "huge radii": (RNG.uniform(250, 320, 1500), RNG.uniform(0, 7, 1500)),
    "at the origin": (np.where(RADII < 7, 0.0, RADII), RNG.uniform(0, 7, 1500)),
}
