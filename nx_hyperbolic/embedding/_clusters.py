"""Stage 2: a hierarchy of clusters of nodes that must lie near each other."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array

from nx_hyperbolic._core.edges import make_adjacency_matrix
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._graphs.triangles import count_edge_triangles

from ._cluster_kernels import move_nodes_to_best_cluster

_TRIANGLE_PSEUDOCOUNT = 0.5  # added to each edge's triangle count, so that no affinity is 0
_INITIAL_CLUSTER_SIZE = 5  # the approximate node count of a cluster at the finest level
_CLUSTER_GROWTH_FACTOR = 3  # the ratio of the cluster sizes at consecutive levels
_PASS_COUNT = 3


def compute_affinity_matrix(edges: Ints, degree: Ints) -> Any:
    """Sparse edge weights, high for edges that are likely short: in triangles, and at no hub."""
    triangle_count = count_edge_triangles(edges, degree)
    weights = (_TRIANGLE_PSEUDOCOUNT + triangle_count) / np.maximum(*degree[edges.T])
    return make_adjacency_matrix(edges, len(degree), weights)


def build_cluster_hierarchy(
    affinity: Any, rng: np.random.Generator, target_cluster_count: int
) -> list[Ints]:
    """Each node's cluster at each level, from fine to coarse: Louvain at decreasing resolutions.

    It stops at ``target_cluster_count`` clusters, or when resolution 1 merges no more clusters.
    """
    n = affinity.shape[0]
    volume = affinity.sum(axis=1)
    levels: list[Ints] = []
    node_cluster, resolution = np.arange(n, dtype=np.int32), n / _INITIAL_CLUSTER_SIZE
    while not levels or np.count_nonzero(volume) > target_cluster_count:
        cluster_count = len(volume)
        cluster = _run_local_moves(affinity, volume, np.arange(cluster_count), resolution, rng)
        affinity, volume = aggregate_by_cluster(affinity, cluster), np.bincount(cluster, volume)
        if levels and resolution == 1 and len(volume) == cluster_count:
            break
        node_cluster = cluster[node_cluster]
        resolution = max(resolution / _CLUSTER_GROWTH_FACTOR, 1)
        levels.append(node_cluster)
    return levels


def find_communities(matrix: Any, rng: np.random.Generator) -> Ints:
    """The Louvain communities, refined by moving single nodes that were merged too early."""
    cluster = build_cluster_hierarchy(matrix, rng, target_cluster_count=0)[-1]
    for _ in range(_PASS_COUNT):
        cluster = _run_local_moves(matrix, matrix.sum(axis=1), cluster, 1.0, rng)
    return cluster


def _run_local_moves(
    matrix: Any, volume: Floats, cluster: Ints, resolution: float, rng: np.random.Generator
) -> Ints:
    """The clusters, numbered from 0, after ``_PASS_COUNT`` passes of Louvain's local moves."""
    cluster_count, cluster = len(volume), cluster.astype(np.int64)
    volumes = np.array(
        [volume, np.bincount(cluster, volume, cluster_count), np.zeros(cluster_count)]
    )
    csr_arrays = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32), matrix.data
    order = rng.permutation(cluster_count)
    for _ in range(_PASS_COUNT):
        move_nodes_to_best_cluster(*csr_arrays, order, resolution / volume.sum(), volumes, cluster)
    return np.unique(cluster, return_inverse=True)[1].astype(np.int32)


def aggregate_by_cluster(matrix: Any, cluster: Ints) -> Any:
    """The sums of a symmetric sparse matrix over pairs of clusters."""
    entries, cluster_count = matrix.tocoo(), cluster.max() + 1
    return csr_array(
        (entries.data, (cluster[entries.row], cluster[entries.col])), (cluster_count, cluster_count)
    )
