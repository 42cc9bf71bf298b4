"""Stage 3: the global arrangement, from a layout of the coarsest clusters.

Gradient descent cannot leave a local optimum of the global order, least of all on a circle.
The clusters are few, so their layout can afford several restarts, and extra axes through
which clusters pass each other.
"""

import math
from typing import Any

import numpy as np

from nx_hyperbolic._core import sphere
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints

from ._clusters import aggregate_by_cluster
from ._layout_kernels import optimize_layout

#: The maximum number of clusters in the layout, whose cost is quadratic in it.
MAX_LAYOUT_CLUSTERS = 300
_RESTART_COUNT = 4
_EXTRA_AXIS_COUNT = 2
_STEP_COUNT = 75
_NEIGHBOR_AVERAGING_ROUNDS = 3


def compute_initial_directions(
    affinity: Any, cluster: Ints, d: int, rng: np.random.Generator, context: ExecutionContext
) -> Floats:
    """Give each node its cluster's position, then average it with those of its neighbors."""
    # The square root keeps weak connections between clusters from being dominated by strong ones.
    weights = aggregate_by_cluster(affinity, cluster).sqrt()
    external_weight = weights.sum(axis=1) - weights.diagonal()
    selected_count = min(MAX_LAYOUT_CLUSTERS, np.count_nonzero(external_weight > 1e-9))
    selected = np.argsort(-external_weight, kind="stable")[:selected_count]
    dense = weights[selected][:, selected].toarray()
    np.fill_diagonal(dense, 0)
    positions = sphere.normalize_rows(rng.standard_normal((len(external_weight), d)))
    if dense.any():
        starts = rng.standard_normal((_RESTART_COUNT, len(dense), d + _EXTRA_AXIS_COUNT))
        losses, layouts = zip(
            *context.map(lambda start: _compute_layout(dense, d, start), starts), strict=True
        )
        positions[selected] = layouts[np.argmin(losses)]
    if d == 2:  # Keep the cyclic order, and give each cluster an arc proportional to its size.
        order = np.argsort(sphere.vectors_to_angles(positions))
        node_fraction = np.bincount(cluster)[order] / len(cluster)
        positions[order] = sphere.angles_to_vectors(
            math.tau * (node_fraction.cumsum() - node_fraction / 2)
        )
    directions, strength = positions[cluster], affinity.sum(axis=1)[:, None] + 1e-300
    for _ in range(_NEIGHBOR_AVERAGING_ROUNDS):
        # The noise separates coincident nodes, between which the gradient has no direction.
        noise = 1e-3 * rng.standard_normal(directions.shape)
        directions = sphere.normalize_rows(
            affinity @ directions / strength + 0.5 * directions + noise
        )
    return directions


def _compute_layout(weights: Floats, d: int, start: Floats) -> tuple[float, Floats]:
    """The loss and the clusters' directions, from the random vectors ``start``."""
    smoothing = 0.5 ** (1 / (d - 1))
    positions = optimize_layout(
        weights, sphere.normalize_rows(start), 1.0, d, np.ones(_STEP_COUNT)
    )[1]
    # Rotate the principal axes to the front, then shrink the other axes at an increasing rate.
    scatter = np.einsum("i,ij,ik", weights.sum(axis=1), positions, positions)
    principal_axes = np.linalg.eigh(scatter)[1][:, ::-1]
    positions = np.einsum("ij,jk", positions, principal_axes)
    shrink_factors = 1 - 0.2 * np.linspace(0, 1, 2 * _STEP_COUNT) ** 2
    positions = optimize_layout(weights, positions, smoothing, d, shrink_factors)[1]
    positions = sphere.normalize_rows(positions[:, :d].copy())
    return optimize_layout(weights, positions, smoothing**2, d, np.ones(_STEP_COUNT))
