"""The gradient of the static model's log likelihood over given pairs, and a step along it.

A pair at distance x is an edge with log odds (R - x) / 2T. Its residual is |y - p|: 1 - p for
an edge and p for a non-edge. The gradient of the log likelihood is -1 / 2T times the sum of
sign * residual * grad x, with the sign +1 for edges and -1 for non-edges. All sums here omit
the factor -1 / 2T.
"""

import math
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics.metric import separation_to_distance
from nx_hyperbolic._simd.math import exp
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import sqrt
from nx_hyperbolic._simd.types import SIMD_WIDTH

# Columns of the node table: exp(r / 2), exp(-r / 2), sinh r, coth r, then one for each axis.
NODE_EXP_HALF, NODE_EXP_NEG_HALF, NODE_SINH, NODE_COTH, NODE_DIRECTION = range(5)
# Columns of the table of sums over each node's pairs.
SUM_RADIAL_GRADIENT = 0  # -2T times the gradient in the radius
SUM_FISHER_INFORMATION = 1  # the sum of p (1 - p)
SUM_PRECONDITIONER = 2  # the sum of the absolute coefficients in the direction gradient
SUM_EXTERNAL_PRECONDITIONER = 3  # the same, over the pairs that leave the node's cluster
SUM_DIRECTION_GRADIENT = 4  # T times the gradient in the direction; one column for each axis
# Rows of a batch of pairs. `_gather_pairs` fills the first three with the parts of the
# separation, and `_compute_gradient_terms` overwrites them with the matching gradient terms.
# The last three hold the weighted p (1 - p), x - R, and the weighted, signed residual.
_BATCH_RADIAL = 0
_BATCH_ANGULAR = 1
_BATCH_SINH_PRODUCT = 2
_BATCH_WEIGHT = 3
_BATCH_FISHER = 4
_BATCH_EXCESS = 5
_BATCH_RESIDUAL = 6
BATCH_SHAPE = _BATCH_RESIDUAL + 1, 32 * SIMD_WIDTH


class LossParameters(NamedTuple):
    """The parameters of the edge probability, and the regularization of the loss."""

    R: float
    T: float
    squared_smoothing: float  # added to every squared chord
    softening: float  # added to the separation in the direction gradient, which has a pole at 0


def make_node_table(radius: Floats, directions: Floats) -> Floats:
    """The node table, with the ``NODE_*`` columns. Every radius must be positive."""
    exp_half_radius, sinh = np.exp(0.5 * radius), np.sinh(radius)
    return np.column_stack(
        (exp_half_radius, 1 / exp_half_radius, sinh, np.cosh(radius) / sinh, directions)
    )


@jit_inline
def _gather_pairs(
    nodes: Floats, pairs: Ints, start: int, count: int, squared_smoothing: float, batch: Floats
) -> None:
    """Split each pair's separation into radial**2 + angular, and store sinh r sinh r'."""
    for k in int_range(count):
        i, j = np.uint64(pairs[start + k, 0]), np.uint64(pairs[start + k, 1])
        squared_chord, sinh_product = squared_smoothing, nodes[i, NODE_SINH] * nodes[j, NODE_SINH]
        for axis in int_range(NODE_DIRECTION, nodes.shape[1]):
            squared_chord += (nodes[i, np.uint64(axis)] - nodes[j, np.uint64(axis)]) ** 2
        batch[_BATCH_RADIAL, k] = (
            nodes[i, NODE_EXP_HALF] * nodes[j, NODE_EXP_NEG_HALF]
            - nodes[i, NODE_EXP_NEG_HALF] * nodes[j, NODE_EXP_HALF]
        )
        batch[_BATCH_ANGULAR, k] = sinh_product * squared_chord
        batch[_BATCH_SINH_PRODUCT, k] = sinh_product


@jit_kernel
def fill_distances(
    nodes: Floats, pairs: Ints, squared_smoothing: float, batch: Floats, distances: Floats
) -> None:
    """Write the hyperbolic distance of each of ``pairs`` to ``distances``."""
    for start in int_range(0, len(pairs), batch.shape[1]):
        count = min(batch.shape[1], len(pairs) - start)
        _gather_pairs(nodes, pairs, start, count, squared_smoothing, batch)
        for k in int_range(0, count, SIMD_WIDTH):
            radial = load(batch, _BATCH_RADIAL, k)
            separation = radial * radial + load(batch, _BATCH_ANGULAR, k)
            store(batch, _BATCH_EXCESS, k, separation_to_distance(separation))
        for k in int_range(count):
            distances[start + k] = batch[_BATCH_EXCESS, k]


@jit_inline
def _compute_gradient_terms(
    loss_parameters: LossParameters, sign: float, count: int, batch: Floats
) -> None:
    """Replace the parts of the separation with their terms of weight * residual * grad x."""
    for k in int_range(0, count, SIMD_WIDTH):
        radial, angular = load(batch, _BATCH_RADIAL, k), load(batch, _BATCH_ANGULAR, k)
        separation = radial * radial + angular
        excess = separation_to_distance(separation) - loss_parameters.R
        odds = exp(excess * (-0.5 * sign / loss_parameters.T))
        residual = 1.0 / (1.0 + odds)
        weighted_residual = load(batch, _BATCH_WEIGHT, k) * residual
        softened = separation + loss_parameters.softening
        # This is the weighted residual times dx / d(separation).
        slope = weighted_residual / (sqrt(separation) * sqrt(separation + 4.0) + 1e-12)
        store(batch, _BATCH_RADIAL, k, sign * slope * radial * sqrt(radial * radial + 4.0))
        store(batch, _BATCH_ANGULAR, k, sign * slope * angular)
        numerator = weighted_residual * load(batch, _BATCH_SINH_PRODUCT, k)
        store(batch, _BATCH_SINH_PRODUCT, k, numerator / (sqrt(softened) * sqrt(softened + 4.0)))
        store(batch, _BATCH_FISHER, k, weighted_residual * odds * residual)
        store(batch, _BATCH_EXCESS, k, excess)
        store(batch, _BATCH_RESIDUAL, k, sign * weighted_residual)


@jit_kernel
def accumulate_gradient(
    nodes: Floats,
    pairs: Ints,
    weights: Floats,
    sign: float,
    loss_parameters: LossParameters,
    cluster: Ints,
    batch: Floats,
    sums: Floats,
    totals: Floats,
) -> None:
    """Add weighted edges (``sign`` = 1) or non-edges (``sign`` = -1) to the nodes' ``sums``.

    ``totals`` accumulates the sums of sign * residual times (x - R)**0 and **1, and of
    p (1 - p) times (x - R)**0, **1 and **2: the gradient and curvature in R and T.
    """
    for start in int_range(0, len(pairs), batch.shape[1]):
        count = min(batch.shape[1], len(pairs) - start)
        _gather_pairs(nodes, pairs, start, count, loss_parameters.squared_smoothing, batch)
        for k in int_range(count):
            batch[_BATCH_WEIGHT, k] = weights[start + k]
        _compute_gradient_terms(loss_parameters, sign, count, batch)
        residual0 = residual1 = fisher0 = fisher1 = fisher2 = 0.0
        for k in int_range(count):
            i, j = np.uint64(pairs[start + k, 0]), np.uint64(pairs[start + k, 1])
            coefficient = batch[_BATCH_SINH_PRODUCT, k]
            fisher = batch[_BATCH_FISHER, k]
            excess = batch[_BATCH_EXCESS, k]
            external = coefficient * (cluster[i] != cluster[j])
            for node, radial in ((i, batch[_BATCH_RADIAL, k]), (j, -batch[_BATCH_RADIAL, k])):
                sums[node, SUM_RADIAL_GRADIENT] += (
                    radial + batch[_BATCH_ANGULAR, k] * nodes[node, NODE_COTH]
                )
                sums[node, SUM_FISHER_INFORMATION] += fisher
                sums[node, SUM_PRECONDITIONER] += coefficient
                sums[node, SUM_EXTERNAL_PRECONDITIONER] += external
            for axis in int_range(nodes.shape[1] - NODE_DIRECTION):
                source = np.uint64(NODE_DIRECTION + axis)
                target = np.uint64(SUM_DIRECTION_GRADIENT + axis)
                term = sign * coefficient * (nodes[j, source] - nodes[i, source])
                sums[i, target] += term
                sums[j, target] -= term
            residual0 += batch[_BATCH_RESIDUAL, k]
            residual1 += batch[_BATCH_RESIDUAL, k] * excess
            fisher0, fisher1 = fisher0 + fisher, fisher1 + fisher * excess
            fisher2 += fisher * excess * excess
        for k, total in enumerate((residual0, residual1, fisher0, fisher1, fisher2)):
            totals[k] += total


class LearningRates(NamedTuple):
    """The fractions of a full step for a node and for its cluster, and the momentum factor."""

    node: float
    cluster: float
    momentum: float


@jit_kernel
def update_directions(
    nodes: Floats,
    sums: Floats,
    cluster: Ints,
    rates: LearningRates,
    cluster_sums: Floats,
    velocity: Floats,
) -> None:
    """Take one step in the directions. ``cluster_sums`` is zero, with a row for each cluster.

    A full step is the gradient divided by the diagonal preconditioner. In a tight cluster the
    internal pairs dominate the preconditioner, so steps of single nodes would move the cluster
    very slowly. Each cluster therefore also takes one common step.
    """
    n, d = velocity.shape
    for node in int_range(n):
        for column in int_range(SUM_EXTERNAL_PRECONDITIONER, SUM_DIRECTION_GRADIENT + d):
            cluster_sums[cluster[node], column] += sums[node, column]
    for node in int_range(n):
        node_scale = rates.node / (sums[node, SUM_PRECONDITIONER] + 1e-100)
        # Gradient terms inside the cluster cancel only up to rounding, so bound the divisor.
        cluster_preconditioner = (
            cluster_sums[cluster[node], SUM_EXTERNAL_PRECONDITIONER]
            + 1e-6 * sums[node, SUM_PRECONDITIONER]
        )
        cluster_scale, squared_norm = rates.cluster / (cluster_preconditioner + 1e-100), 1e-300
        for axis in int_range(d):
            step = (
                node_scale * sums[node, SUM_DIRECTION_GRADIENT + axis]
                + cluster_scale * cluster_sums[cluster[node], SUM_DIRECTION_GRADIENT + axis]
            )
            step += rates.momentum * velocity[node, axis]
            velocity[node, axis] = nodes[node, NODE_DIRECTION + axis] + step
            squared_norm += velocity[node, axis] ** 2
        for axis in int_range(d):
            moved = velocity[node, axis] / math.sqrt(squared_norm)
            velocity[node, axis] = moved - nodes[node, NODE_DIRECTION + axis]
            nodes[node, NODE_DIRECTION + axis] = moved
