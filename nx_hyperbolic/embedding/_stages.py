"""The embedding pipeline: its size check, and its four stages in order."""

import math
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.types import Ints
from nx_hyperbolic.network import HyperbolicNetwork

lazy from ._clusters import build_cluster_hierarchy, compute_affinity_matrix
lazy from ._hidden_degrees import estimate_hidden_degrees
lazy from ._layout import MAX_LAYOUT_CLUSTERS, compute_initial_directions
lazy from ._optimizer import LikelihoodOptimizer

#: The cost of every stage grows with d, and no known network needs a higher dimension.
MAX_DIMENSION = 100


def check_embedding_size(n: int, edge_count: int, d: Any) -> int:
    """Return d as an int. Raise ParameterError if d is invalid or memory is insufficient."""
    d = checks.check_integer("d", d, 2, MAX_DIMENSION)
    checks.check_integer("the number of nodes", n, 0, checks.MAX_NODES)
    description = f"an embedding of {n:,} nodes and {edge_count:,} edges"
    checks.check_memory(n * (300 + 100 * d) + 400 * edge_count, description, "embed a subgraph")
    return int(d)


def embed_edges(
    unsorted_edges: Ints, n: int, d: int, context: ExecutionContext, sides: Ints | None = None
) -> HyperbolicNetwork:
    """The embedding of a simple graph. ``context`` must be started.

    With ``sides``, 0 or 1 for each node, the likelihood is that of the pairs across the sides.
    """
    rng = context.make_rng("embed")
    edges = np.sort(unsorted_edges, axis=1).astype(np.int64, copy=False)
    edges = edges[np.lexsort(edges.T)]  # The result must not depend on the input order.
    if len(edges):
        degree = count_degrees(edges, n)
        affinity = compute_affinity_matrix(edges, degree)
        target_cluster_count = min(MAX_LAYOUT_CLUSTERS, n // 3)
        levels = build_cluster_hierarchy(affinity, rng, target_cluster_count)
        directions = compute_initial_directions(affinity, levels[-1], d, rng, context)
        del affinity
        optimizer = LikelihoodOptimizer(
            edges, estimate_hidden_degrees(degree, sides), directions, levels, context, sides
        )
        radius, directions, R, T = optimizer.fit_coordinates()
    else:  # Any coordinates fit a graph without edges, provided that no pair is within R.
        vectors = rng.standard_normal((n, d))
        directions = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
        radius, R, T = np.full(n, 2 * math.log(n + 1) / (d - 1)), 0.0, 0.0
    params = {"R": R, "T": T, "d": d, "zeta": 1.0}
    return HyperbolicNetwork("embedding", params, edges, radius, directions, bipartite=sides)
