"""Hyperbolic distance between points in the native representation."""

from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from . import sphere
from .types import BallModel, Floats, Ints

# The largest zeta * radius that is projected into the Poincaré ball. Its image lies about 12
# rounding errors inside the boundary.
_MAX_POINCARE_RADIUS = 34.0
_BATCH_SIZE = 1 << 14


def compute_distance_terms(
    a: Floats, b: Floats, functions: ModuleType = np
) -> tuple[Floats, Floats]:
    """Return the terms of sinh^2(distance / 2) = radial + angular * sin^2(angle / 2).

    ``a`` and ``b`` are the two radii. The law of cosines suffers catastrophic cancellation at
    large radii, whereas these two terms are nonnegative.
    """
    return functions.sinh(0.5 * (a - b)) ** 2, functions.sinh(a) * functions.sinh(b)


class Points(NamedTuple):
    """Radii, with angles (d = 2) or with unit vectors along a last axis.

    Angles are not converted to vectors, because the difference of two close angles is exact.
    """

    radius: Floats
    angular_coordinates: Floats
    zeta: float

    @property
    def d(self) -> int:
        """The dimension of the space."""
        return 2 if self.angular_coordinates.ndim == 1 else int(self.angular_coordinates.shape[1])

    @property
    def directions(self) -> Floats:
        """The directions as unit vectors."""
        return (
            sphere.angles_to_vectors(self.angular_coordinates)
            if self.angular_coordinates.ndim == 1
            else self.angular_coordinates
        )

    @property
    def angles(self) -> Floats:
        """The directions as angles, for d = 2."""
        return (
            self.angular_coordinates
            if self.angular_coordinates.ndim == 1
            else sphere.vectors_to_angles(self.angular_coordinates)
        )

    def select_points(self, index: Ints) -> Points:
        """Return the points selected by the one-dimensional array ``index``."""
        return Points(self.radius[index], self.angular_coordinates[index], self.zeta)

    def compute_distances(self, first: Any, second: Any, functions: ModuleType = np) -> Floats:
        """Return the distances between the points at indices ``first`` and ``second``.

        The indices broadcast. If the result affects a sampler, ``functions`` must be
        `_numerics.reproducible_math` and the directions must be unit vectors, so that the
        result is the same on every processor.
        """
        a, b = self.zeta * self.radius[first], self.zeta * self.radius[second]
        if self.angular_coordinates.ndim == 1:
            half_angle_sine_squared = (
                np.sin(0.5 * (self.angular_coordinates[first] - self.angular_coordinates[second]))
                ** 2
            )
        else:
            half_angle_sine_squared = 0.25 * sum(
                (axis[first] - axis[second]) ** 2 for axis in self.angular_coordinates.T
            )
        radial, angular = compute_distance_terms(a, b, functions)
        distance: Floats = functions.arcsinh(
            np.sqrt(radial + angular * half_angle_sine_squared)
        ) * (2 / self.zeta)
        return distance

    def compute_pair_distances(
        self, first: Ints, second: Ints, functions: ModuleType = np
    ) -> Floats:
        """Apply `compute_distances` to two long index arrays, in cache-sized batches."""
        distances = np.empty(len(first))
        for start in range(0, len(first), _BATCH_SIZE):
            rows = slice(start, start + _BATCH_SIZE)
            distances[rows] = self.compute_distances(first[rows], second[rows], functions)
        return distances


def project_radius(model: BallModel, radius: Floats, zeta: float) -> Floats:
    """Return the Euclidean distance from the origin of a hyperbolic radius in ``model``."""
    return (
        radius
        if model == "native"
        else np.tanh(0.5 * np.minimum(zeta * radius, _MAX_POINCARE_RADIUS))
    )
