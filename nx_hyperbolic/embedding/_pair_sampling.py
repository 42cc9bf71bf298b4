"""Samples of node pairs, which estimate sums over all pairs."""

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._sampler.edges import EdgeLimitError
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes

from . import _gradient_kernels

# A sample never has more pairs than this for each node and edge of the network.
_MAX_PAIRS_PER_ELEMENT = 6


def sample_pairs(
    radius: Floats,
    directions: Floats,
    R: float,
    T: float,
    edge_count: int,
    context: ExecutionContext,
    sides: Ints | None = None,
) -> tuple[Ints, float]:
    """A static graph on these points, and its R, which is lowered if the graph is too dense.

    With ``sides``, 0 or 1 for each node, all its edges are across the sides.
    """
    sorted_nodes = RadiusSortedNodes.from_unsorted(radius, directions, context, sides)
    max_pair_count = _MAX_PAIRS_PER_ELEMENT * (edge_count + len(radius)) + 1000
    R_decrement = max(T, 1 / (directions.shape[1] - 1))
    while True:
        try:
            pairs = sorted_nodes.sample_label_pairs(
                R, T, 2 * edge_count, context.spawn_context(R), max_pair_count
            )
            return pairs, R
        except EdgeLimitError:
            R -= R_decrement


def compute_pair_distances(nodes: Floats, pairs: Ints, smoothing: float = 0.0) -> Floats:
    """The hyperbolic distances of ``pairs``, which index the node table ``nodes``."""
    distances = np.empty(len(pairs))
    _gradient_kernels.fill_distances(
        nodes, pairs, smoothing * smoothing, np.zeros(_gradient_kernels.BATCH_SHAPE), distances
    )
    return distances


def compute_edge_probability(distance: Floats, R: float, T: float) -> Floats:
    """The edge probability at each distance. It is at least exp(-200), so it can be a divisor."""
    p = distance - R  # The rest is in place: at millions of pairs, allocation costs the most.
    p *= 0.5 / T
    np.exp(np.minimum(p, 200.0, out=p), out=p)
    p += 1
    return np.reciprocal(p, out=p)
