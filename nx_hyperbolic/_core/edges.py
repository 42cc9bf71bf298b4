"""Conversions of an (E, 2) array of edges between the nodes ``0..n-1``."""

from typing import Any

import numpy as np
lazy from scipy.sparse import csr_array

from .types import Ints


def count_degrees(edges: Ints, n: int) -> Ints:
    """Return the degree of each node."""
    return np.bincount(edges.ravel(), minlength=n)


def make_adjacency_matrix(
    edges: Ints, n: int, weights: Any = 1.0
) -> csr_array[Any, tuple[int, int]]:
    """Return the symmetric weighted adjacency matrix. Weights of repeated edges are summed."""
    endpoints, values = edges.astype(np.int32), np.broadcast_to(weights, len(edges)).repeat(2)
    return csr_array((values, (endpoints.ravel(), endpoints[:, ::-1].ravel())), shape=(n, n))


def count_pairs(n: int, sides: Ints | None) -> int:
    """The number of pairs that can be edges: all of them, or those across the ``sides``."""
    if sides is None:
        return n * (n - 1) // 2
    side_size = int(np.count_nonzero(sides))
    return side_size * (n - side_size)
