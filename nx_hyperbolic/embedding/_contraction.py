"""The changes that a twin makes to directions: jitter, and contraction of communities."""

import math

import numpy as np
from scipy.spatial import KDTree

from nx_hyperbolic._core import sphere
from nx_hyperbolic._core.types import Floats, Ints

# Contracted directions get this much noise, so that rounding makes no two of them equal.
_JITTER_SCALE = 1e-13


def jitter_duplicates(directions: Floats, rng: np.random.Generator) -> Floats:
    """Separate equal directions, whose nodes would be adjacent at any radii."""
    distinct, inverse, counts = np.unique(
        directions.round(12), axis=0, return_inverse=True, return_counts=True
    )
    if not (is_duplicate := counts[inverse.ravel()] > 1).any():
        return directions
    spacing = np.asarray(KDTree(distinct).query(directions[is_duplicate], k=2)[0])[:, 1:]
    directions = directions.copy()
    noise = np.minimum(spacing, 1.0) * rng.uniform(-0.5, 0.5, (len(spacing), directions.shape[1]))
    directions[is_duplicate] = sphere.normalize_rows(directions[is_duplicate] + noise)
    return directions


class CommunityContraction:
    """Moves each direction along the great circle to its community's centroid.

    Scaling the angle is injective even for a community that covers the sphere, and the
    centroids are distinct, so a strong enough contraction separates any partition.
    """

    def __init__(self, directions: Floats, community: Ints, rng: np.random.Generator) -> None:
        sums = np.column_stack([np.bincount(community, axis) for axis in directions.T])
        # A symmetric community sums to 0. The noise also keeps nodes off a centroid's antipode.
        centroids = sphere.normalize_rows(sums + 1e-6 * rng.standard_normal(sums.shape))
        self._directions, self._centroids = directions, centroids[community]
        self._noise = _JITTER_SCALE * rng.standard_normal(directions.shape)
        cosine = sphere.dot_rows(directions, self._centroids)[:, None]
        tangent = directions - cosine * self._centroids
        sine = np.linalg.norm(tangent, axis=1, keepdims=True)
        self._angle, self._tangent = np.arctan2(sine, cosine), tangent / np.maximum(sine, 1e-300)

    def compute_directions(self, log_contraction: float) -> Floats:
        """The directions with each angle to the centroid divided by exp(log_contraction)."""
        if log_contraction == 0:
            return self._directions
        angle = self._angle * math.exp(-log_contraction)
        directions = np.cos(angle) * self._centroids + np.sin(angle) * self._tangent
        return sphere.normalize_rows(directions + self._noise)
