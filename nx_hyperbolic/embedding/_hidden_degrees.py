"""Stage 1: estimate the hidden degrees, and the initial radii from them."""

import math
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._core import sphere
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_pairs
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._models.static.calibration import calibrate_on_uniform_directions
from nx_hyperbolic._models.static.node_classes import split_by_side
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes

# Nearer the origin, a node's direction would have too little effect to guide greedy routing.
_MIN_RADIUS = 8.0
_MIN_HIDDEN_DEGREE = 0.3
_GRID_STEP = 0.04  # in ln(hidden degree)
# Rounds of expectation-maximization. Many more would concentrate the prior on a few values.
_EM_ROUNDS = 60
_TRIAL_GRAPH_COUNT = 6
# It damps the correction of a degree class with few edges, whose count is noisy.
_DEGREE_PSEUDOCOUNT = 20


class HiddenDegrees(NamedTuple):
    """Each node's degree, and the posterior mean and variance of ln(its expected degree)."""

    degree: Ints
    mean: Floats
    variance: Floats


def estimate_hidden_degrees(degree: Ints, sides: Ints | None = None) -> HiddenDegrees:
    """Model each degree as a Poisson count, with a prior on its mean fitted to all degrees.

    A node of degree 1 among many of degree 5 more likely has a low count by chance than a large
    radius. Radii that follow the raw degrees are markedly further from the true ones. With
    ``sides``, 0 or 1 for each node, each side has its own prior.
    """
    if sides is not None:
        result = HiddenDegrees(degree, np.empty(len(degree)), np.empty(len(degree)))
        for members in sides == 0, sides == 1:
            _, result.mean[members], result.variance[members] = estimate_hidden_degrees(
                degree[members]
            )
        return result
    values, degree_class, counts = np.unique(degree, return_inverse=True, return_counts=True)
    grid = np.arange(math.log(_MIN_HIDDEN_DEGREE), math.log(max(values[-1], 1)) + 0.3, _GRID_STEP)
    log_likelihood = values[:, None] * grid - np.exp(grid)
    likelihood = np.exp(log_likelihood - log_likelihood.max(axis=1, keepdims=True))
    prior = np.ones(len(grid))
    for _ in range(_EM_ROUNDS):
        posterior = likelihood * prior
        posterior /= posterior.sum(axis=1, keepdims=True)
        prior = np.average(posterior, axis=0, weights=counts) + 1e-12
    mean = (posterior * grid).sum(axis=1)
    variance = (posterior * (grid - mean[:, None]) ** 2).sum(axis=1)
    return HiddenDegrees(degree, mean[degree_class], variance[degree_class])


def compute_initial_radii(
    hidden_degrees: HiddenDegrees,
    T: float,
    d: int,
    context: ExecutionContext,
    sides: Ints | None = None,
) -> tuple[Floats, float]:
    """Radii, and an R, that give the hidden degrees if directions are uniform.

    With ``sides``, 0 or 1 for each node, only pairs across the sides can be adjacent.
    """
    degree, mean, _ = hidden_degrees
    n, radius_scale, edge_count = len(degree), 2 / (d - 1), degree.sum() / 2
    rng = context.make_rng("radii")
    # The noise breaks ties, which would slow every sort.
    radius = radius_scale * (mean.max() - mean + 0.01 * rng.random(n))
    radius += max(_MIN_RADIUS, radius_scale * math.log(n) - radius.max())
    side_radii = [np.sort(values) for values in split_by_side(radius, sides)]
    R = calibrate_on_uniform_directions(
        side_radii, T, d, min(edge_count, 0.9 * count_pairs(n, sides))
    )
    # Degree is exponential in the radius only while a node's neighborhood covers a small part of
    # the sphere. Hubs violate that, so trial graphs correct the radius of each degree class.
    class_key = degree if sides is None else 2 * degree + sides
    degree_class = np.unique(class_key, return_inverse=True)[1]
    hidden_degree = np.exp(mean)
    if sides is None:
        normalization = 2 * edge_count / hidden_degree.sum()
        target_degree_sum = np.bincount(degree_class, hidden_degree) * normalization
        max_degree_sum = np.bincount(degree_class) * (n - 1.0)
    else:  # each side has one end of every edge
        side_total = np.bincount(sides, hidden_degree)[sides]
        target_degree_sum = np.bincount(degree_class, hidden_degree * edge_count / side_total)
        max_degree_sum = np.bincount(degree_class, n - np.bincount(sides)[sides]).astype(float)

    def compute_log_odds(degree_sum: Floats) -> Floats:
        non_edge_count = np.maximum(max_degree_sum - degree_sum, 0)
        odds: Floats = (degree_sum + _DEGREE_PSEUDOCOUNT) / (non_edge_count + 1)
        return np.log(odds)

    for trial in range(_TRIAL_GRAPH_COUNT):
        sorted_nodes = RadiusSortedNodes.from_unsorted(
            radius, sphere.normalize_rows(rng.standard_normal((n, d))), context, sides
        )
        trial_edges = sorted_nodes.sample_edges(
            R, T, edge_count, context.spawn_context("radii", trial)
        )
        observed_degree_sum = np.bincount(
            degree_class[trial_edges.ravel()], minlength=len(target_degree_sum)
        ).astype(float)
        residual = compute_log_odds(observed_degree_sum) - compute_log_odds(target_degree_sum)
        radius += 0.6 * radius_scale * np.clip(residual, -2, 2)[degree_class]
        offset = compute_radial_offset(radius)
        radius, R = radius + offset, R + 2 * offset
    return radius, R


def compute_radial_offset(radius: Floats) -> float:
    """The offset that raises all radii to at least ``_MIN_RADIUS``.

    Adding twice the offset to R leaves nearly every edge probability unchanged.
    """
    return max(_MIN_RADIUS - float(radius.min()), 0.0)
