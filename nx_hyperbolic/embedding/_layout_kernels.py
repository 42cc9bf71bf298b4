"""Lay out a few hundred clusters on a sphere, with all their pairs.

The weight between two clusters is modeled as proportional to their strengths and to the
similarity 1 / (squared_smoothing + squared chord), as in t-SNE.
"""

import math

import numpy as np

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats

_LEARNING_RATE, _MOMENTUM = 0.7, 0.9


def optimize_layout(
    weights: Floats, positions: Floats, squared_smoothing: float, d: int, shrink_factors: Floats
) -> tuple[float, Floats]:
    """Take a step for each of ``shrink_factors``, which scales the axes after the first d.

    Returns the loss before the last step, and the new positions.
    """
    coordinates, cluster_count = np.array(positions.T, order="C"), len(weights)
    similarity = np.empty((cluster_count, cluster_count))
    sums = np.empty((len(coordinates) + 3, cluster_count))
    strength = weights.sum(axis=1) / math.sqrt(weights.sum())
    normalizer = _run_layout_steps(
        weights,
        strength,
        coordinates,
        squared_smoothing,
        d,
        shrink_factors,
        0 * coordinates,
        similarity,
        sums,
    )
    np.fill_diagonal(similarity, 1)
    loss = math.log(normalizer) - float(np.average(np.log(similarity), weights=weights))
    return loss, coordinates.T


@jit_kernel
def _run_layout_steps(
    weights: Floats,
    strength: Floats,
    coordinates: Floats,
    squared_smoothing: float,
    d: int,
    shrink_factors: Floats,
    velocity: Floats,
    similarity: Floats,
    sums: Floats,
) -> float:
    """Update ``coordinates`` in place, and return the model's last normalization constant.

    The matrices are symmetric, so the sums run down the columns, which LLVM vectorizes.
    """
    axis_count, cluster_count = coordinates.shape
    preconditioner = sums[axis_count]
    coefficient = sums[axis_count + 1]
    expected = sums[axis_count + 2]
    normalizer = total_strength = 0.0
    for shrink_factor in shrink_factors:
        for row in int_range(len(sums)):
            for j in int_range(cluster_count):
                sums[row, j] = 0.0
        for i in int_range(cluster_count):
            similarity_row = similarity[i]
            for j in int_range(cluster_count):
                similarity_row[j] = squared_smoothing
            for axis in int_range(axis_count):
                coordinate = coordinates[axis, i]
                for j in int_range(cluster_count):
                    similarity_row[j] += (coordinates[axis, j] - coordinate) ** 2
            similarity_row[i], row_strength = math.inf, strength[i]
            for j in int_range(cluster_count):
                similarity_row[j] = 1.0 / similarity_row[j]
                expected[j] += row_strength * similarity_row[j]
        normalizer = total_strength = 0.0
        for j in int_range(cluster_count):
            normalizer += strength[j] * expected[j]
            total_strength += strength[j]
        for i in int_range(cluster_count):
            # This scale makes the expected weights sum to the observed weights.
            scale = strength[i] * total_strength * total_strength / normalizer
            for j in int_range(cluster_count):
                expected_weight = scale * strength[j] * similarity[i, j]
                coefficient[j] = (weights[i, j] - expected_weight) * similarity[i, j]
                preconditioner[j] += (weights[i, j] + expected_weight) * similarity[i, j]
            for axis in int_range(axis_count):
                coordinate = coordinates[axis, i]
                for j in int_range(cluster_count):
                    sums[axis, j] += coefficient[j] * (coordinate - coordinates[axis, j])
        for j in int_range(cluster_count):
            squared_norm = 0.0
            for axis in int_range(axis_count):
                gradient_step = _LEARNING_RATE * sums[axis, j] / (preconditioner[j] + 1e-300)
                step = _MOMENTUM * velocity[axis, j] + gradient_step
                axis_scale = shrink_factor if axis >= d else 1.0
                velocity[axis, j] = (coordinates[axis, j] + step) * axis_scale
                squared_norm += velocity[axis, j] ** 2
            for axis in int_range(axis_count):
                moved = velocity[axis, j] / math.sqrt(squared_norm)
                velocity[axis, j], coordinates[axis, j] = moved - coordinates[axis, j], moved
    return normalizer
