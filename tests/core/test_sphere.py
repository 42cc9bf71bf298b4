"""The reproducible sine, cosine and dot product are accurate."""

import numpy as np
import pytest

from nx_hyperbolic._core import sphere


def test_angles_to_vectors_matches_numpy():
    magnitudes = np.geomspace(1e-100, 600, 10_001)
    octant_boundaries = np.arange(-16, 17) * np.pi / 4
    theta = np.concatenate((-magnitudes, magnitudes, np.linspace(-5, 5, 1001), octant_boundaries))
    expected = np.column_stack((np.cos(theta), np.sin(theta)))
    np.testing.assert_allclose(sphere.angles_to_vectors(theta), expected, rtol=5e-16)
    assert np.hypot(*sphere.angles_to_vectors(np.array([1e300]))[0]) == pytest.approx(1)


@pytest.mark.parametrize("d", [2, 3, 40])
def test_dot_products_do_not_depend_on_the_layout(d):
    a, b = np.random.default_rng(1).random((2, 100, d))
    np.testing.assert_allclose(sphere.dot_rows(a, b), np.einsum("ij,ij->i", a, b), rtol=1e-14)
    assert np.array_equal(sphere.dot_rows(*map(np.asfortranarray, (a, b))), sphere.dot_rows(a, b))
