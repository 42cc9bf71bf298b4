"""Default community centers, spread evenly over the sphere and independent of the seed."""

import math

import numpy as np
lazy from scipy.linalg import helmert
lazy from scipy.spatial import KDTree

from nx_hyperbolic._core import sphere
from nx_hyperbolic._core.types import Floats
lazy from nx_hyperbolic._models.direction_kernels import fill_uniform_directions
lazy from nx_hyperbolic._numerics.reproducible_math import exp, log

lazy from .means_kernels import apply_repulsion

_MAX_ITERATIONS = 150
# An iteration costs count**2 * d operations. This bound on the total reduces the number of
# iterations for many centers.
_PAIR_BUDGET = 3e8


def spread_means(count: int, d: int) -> Floats:
    """Return a regular polygon, simplex or cross-polytope if one exists, or a relaxed lattice."""
    if d == 2:
        return sphere.angles_to_vectors(np.linspace(0, math.tau, count, endpoint=False))
    if count == 1:
        return np.eye(1, d)
    if count <= d + 1:
        return _make_simplex(count, d)
    if count == 2 * d:
        return np.concatenate((np.eye(d), 0.0 - np.eye(d)))

    points, force = _make_lattice(count, d), np.empty((count, d))
    spacing = min(1.0, 3.0 * exp(-log(float(count)) / (d - 1)))
    iteration_count = min(_MAX_ITERATIONS, int(_PAIR_BUDGET / (count**2 * d)))
    for step_scale in exp(log(0.01) * np.arange(iteration_count) / max(iteration_count, 1)):
        apply_repulsion(points, force, 0.3 * spacing * step_scale)
    return points


def _make_simplex(count: int, d: int) -> Floats:
    """Return the vertices of a regular simplex, which are the columns of a Helmert matrix."""
    vertices = np.zeros((count, d))
    vertices[:, : count - 1] = helmert(count).T
    return sphere.normalize_rows(vertices)


def _make_lattice(count: int, d: int) -> Floats:
    """Return the Fibonacci lattice for d = 3, and fixed pseudo-random points for d > 3."""
    index = np.arange(count) + 0.5
    if d == 3:
        height = 1 - 2 * index / count
        ring = sphere.angles_to_vectors(index * math.pi * (3 - math.sqrt(5)))
        return np.column_stack((ring * np.sqrt(1 - height**2)[:, None], height))
    return fill_uniform_directions(np.empty((count, d)), stream=0)


def compute_mean_spacing(means: Floats) -> float:
    """Return the mean angle from a center to its nearest neighbor, or pi for a single center."""
    if len(means) == 1:
        return math.pi
    chords = np.asarray(KDTree(means).query(means, k=2)[0])[:, 1]
    return float(np.mean(2 * np.arcsin(np.minimum(chords / 2, 1.0))))
