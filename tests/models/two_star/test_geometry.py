"""The holonomy formulas of the two-star chain."""

import itertools

import numpy as np
import pytest

from nx_hyperbolic._core import sphere
from nx_hyperbolic._models.two_star import geometry


@pytest.mark.parametrize("geodesic", [False, True])
@pytest.mark.parametrize("scale", [1, 30, 320])
def test_the_excess_lies_between_0_and_2(geodesic, scale):
    rng = np.random.default_rng(1)
    theta = rng.choice([0, 1e-9, 1e-4, 1, 3, np.pi, 5], 12) * rng.choice([1, 1.001], 12)
    nodes = geometry.make_node_table(scale * rng.random(12), sphere.angles_to_vectors(theta))
    triples = np.array(list(itertools.permutations(range(12), 3)))
    i, j, k = (geometry.get_point(nodes, column) for column in triples.T)
    with np.errstate(divide="ignore", over="ignore"):  # a tangent may be infinite
        holonomy_real = geometry.compute_holonomy_real(geodesic, i, j, k)
    excess = holonomy_real + np.multiply(
        geometry.compute_relative_position(geodesic, i, j),
        geometry.compute_relative_position(geodesic, i, k),
    ).sum(0)
    assert -1e-9 < excess.min() < excess.max() < 2 + 1e-9
