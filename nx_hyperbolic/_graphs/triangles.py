"""Count the triangles and 4-cycles of a graph from its array of edges."""

import math

import numpy as np

from nx_hyperbolic._core.edges import make_adjacency_matrix
from nx_hyperbolic._core.types import Ints

lazy from .adjacency_kernels import count_common_neighbors

# The number of edges per kernel call. KeyboardInterrupt is handled only between calls.
_BATCH_SIZE = 1 << 16


def count_edge_triangles(edges: Ints, degree: Ints) -> Ints:
    """Return the number of triangles that contain each edge."""
    # The endpoint of larger degree comes first. An edge then takes time proportional to the
    # smaller degree, so the total is not quadratic in the degree of a hub.
    pairs = np.where(np.less(*degree[edges.T])[:, None], edges[:, ::-1], edges)
    order = np.argsort(pairs[:, 0])
    pairs, matrix = pairs[order].astype(np.int32), make_adjacency_matrix(edges, len(degree))
    marks, counts = np.full(len(degree), -1, np.int32), np.empty(len(edges), np.int32)
    for start in range(0, len(edges), _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        count_common_neighbors(matrix.indptr, matrix.indices, pairs[rows], marks, counts[rows])
    triangle_counts = np.empty_like(counts)
    triangle_counts[order] = counts
    return triangle_counts


def compute_average_clustering(edges: Ints, degree: Ints) -> float:
    """Return the value of ``nx.average_clustering``."""
    closed_path_counts = np.bincount(
        edges.ravel(), count_edge_triangles(edges, degree).repeat(2), len(degree)
    )
    # An exact sum does not depend on the order of the nodes.
    return math.fsum((closed_path_counts / np.maximum(degree * (degree - 1.0), 1)).tolist()) / len(
        degree
    )


def estimate_average_clustering(
    edges: Ints, degree: Ints, sample_size: int, rng: np.random.Generator
) -> float:
    """Estimate ``nx.average_clustering`` from one pair of neighbors of ``sample_size`` nodes.

    The nodes are drawn with replacement, and the estimate is unbiased.
    """
    n, endpoints = len(degree), edges.ravel()
    nodes = rng.integers(n, size=sample_size)
    nodes = nodes[degree[nodes] > 1]
    is_sampled = np.zeros(n, np.bool_)
    is_sampled[nodes] = True
    # The adjacency lists of the sampled nodes. Index ``k ^ 1`` is the other endpoint of an edge.
    indices = np.flatnonzero(is_sampled.take(endpoints))
    arcs = np.sort(endpoints[indices].astype(np.int64) * n + endpoints[indices ^ 1])
    row_start = (np.cumsum(degree * is_sampled) - degree)[nodes]
    first = rng.integers(degree[nodes])
    second = (first + rng.integers(1, degree[nodes])) % degree[nodes]
    u, v = arcs[row_start + first] % n, arcs[row_start + second] % n
    keys = _encode_pairs(edges[:, 0], edges[:, 1], n)
    keys.sort()
    return _count_matches(keys, _encode_pairs(u, v, n)) / sample_size


def _encode_pairs(u: Ints, v: Ints, n: int) -> Ints:
    """Return one integer for each unordered pair of nodes."""
    keys: Ints = np.maximum(u, v, dtype=np.int64)
    keys *= n
    keys += np.minimum(u, v)
    return keys


def _count_matches(sorted_keys: Ints, queries: Ints) -> int:
    """Return the number of ``queries`` that occur in ``sorted_keys``."""
    queries = np.sort(queries)
    candidates = sorted_keys.take(sorted_keys.searchsorted(queries), mode="clip")
    return int(np.count_nonzero(candidates == queries))


def estimate_bipartite_clustering(
    edges: Ints, n: int, path_count: int, rng: np.random.Generator
) -> float:
    """Estimate the fraction of 3-edge paths that lie on a 4-cycle, from ``path_count`` samples.

    It estimates ``nx.bipartite.robins_alexander_clustering``, whose exact value costs the sum
    of the squared degrees. The result does not depend on the order of ``edges``.
    """
    arcs = np.concatenate((edges, edges[:, ::-1])).astype(np.int64)
    keys = np.sort(arcs[:, 0] * n + arcs[:, 1])
    source, target = np.divmod(keys, n)
    degree = np.bincount(source, minlength=n)
    row_start = np.cumsum(degree) - degree
    cumulative_paths = np.cumsum((degree[source] - 1.0) * (degree[target] - 1.0))
    if not len(edges) or cumulative_paths[-1] == 0:
        return 0.0
    # Systematic sampling of the middle edges, in proportion to their number of paths.
    quantiles = (np.arange(path_count) + 1 - rng.random()) / path_count
    middle = np.searchsorted(cumulative_paths, quantiles * cumulative_paths[-1])

    def sample_other_neighbor(node: Ints, excluded: Ints) -> Ints:
        index = row_start[node] + rng.integers(degree[node] - 1)
        neighbor: Ints = target[index + (target[index] >= excluded)]
        return neighbor

    u, v = source[middle], target[middle]
    closing_keys = sample_other_neighbor(u, v) * n + sample_other_neighbor(v, u)
    return _count_matches(keys, closing_keys) / path_count
