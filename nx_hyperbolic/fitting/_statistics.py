"""The statistics of a network that a search matches."""

import math
from typing import Any

import numpy as np

from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.types import Ints
from nx_hyperbolic._graphs.triangles import compute_average_clustering, estimate_average_clustering
from nx_hyperbolic.network import HyperbolicNetwork

# Clustering is exact up to this many edges. Above it, the sample has a standard error <= 0.003.
_MAX_EXACT_EDGE_COUNT, _CLUSTERING_SAMPLE_SIZE = 100_000, 30_000


def compute_statistic(name: str, network: HyperbolicNetwork, degree: Ints, seed: int) -> Any:
    """The statistic ``name`` of a simulated network; ``"community_mixing"`` is an array."""
    edges = network.edges
    match name:
        case "clustering" if len(edges) <= _MAX_EXACT_EDGE_COUNT:
            return compute_average_clustering(edges, degree)
        case "clustering":
            rng = np.random.default_rng(seed)
            return estimate_average_clustering(edges, degree, _CLUSTERING_SAMPLE_SIZE, rng)
        case "log_tail_spread":
            return compute_log_tail_spread(degree)
        case "max_degree":
            return degree.max()
        case "leaf_fraction":
            return np.mean(degree == 1)
    assert network.community is not None
    external_edges = edges.compress(np.not_equal(*network.community.take(edges).T), axis=0)
    # nPSO has no isolated nodes.
    node_mixing = count_degrees(external_edges, len(degree)) / degree
    if name == "mixing":
        return node_mixing.mean()
    count = network.params["communities"]
    sizes = np.bincount(network.community, minlength=count)
    return np.bincount(network.community, node_mixing, count) / np.where(sizes, sizes, np.nan)


def compute_log_tail_spread(degree: Ints) -> float:
    """The logarithm of `compute_tail_spread`, which is nearly linear in beta."""
    return math.log(compute_tail_spread(degree) + 1e-3)


def compute_tail_spread(degree: Ints) -> float:
    """ln(arithmetic mean / geometric mean) of the largest fifth of the nonzero degrees.

    It ignores the scale of the degrees, and grows as the tail gets heavier. Unlike Hill's
    estimator it has no threshold degree to jump at ties, and it goes on growing below
    gamma = 2, where a few hubs take most of the edges.
    """
    nonzero_degrees = np.sort(degree[degree > 0])
    tail = nonzero_degrees[len(nonzero_degrees) * 4 // 5 :]
    return -float(np.log(tail / tail.mean()).mean()) if len(tail) else 0.0
