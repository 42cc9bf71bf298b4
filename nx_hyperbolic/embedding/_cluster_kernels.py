"""The local moves of the Louvain method, on a weighted graph in CSR format."""

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints


@jit_kernel
def move_nodes_to_best_cluster(
    indptr: Ints,
    neighbors: Ints,
    weights: Floats,
    order: Ints,
    scaled_resolution: float,
    volumes: Floats,
    cluster: Ints,
) -> None:
    """Move each node in ``order`` to the adjacent cluster that increases the modularity most.

    The rows of ``volumes`` hold each node's volume, each cluster's volume, and zeros as scratch
    space. ``scaled_resolution`` is the resolution divided by the total volume: two nodes in one
    cluster are penalized by it times the product of their volumes.
    """
    node_volume, cluster_volume, cluster_edge_weight = volumes[0], volumes[1], volumes[2]
    for node in order:
        for k in int_range(indptr[node], indptr[node + 1]):
            cluster_edge_weight[cluster[neighbors[k]]] += weights[k] * (neighbors[k] != node)
        best, max_gain = cluster[node], 0.0
        cluster_volume[best] -= node_volume[node]
        for k in int_range(indptr[node], indptr[node + 1]):
            candidate = cluster[neighbors[k]]
            penalty = scaled_resolution * node_volume[node] * cluster_volume[candidate]
            gain = cluster_edge_weight[candidate] - penalty
            if gain > max_gain:
                best, max_gain = candidate, gain
            cluster_edge_weight[candidate] = 0.0
        cluster[node] = best
        cluster_volume[best] += node_volume[node]
