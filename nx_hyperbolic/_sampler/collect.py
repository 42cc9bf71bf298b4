"""Assemble the result: concatenate blocks of edges, and replace node numbers by labels."""

from collections.abc import Iterable
from concurrent.futures import Future

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.memory import prefetch

# The number of edges, or of nodes, between a prefetch and the use of its data.
_PREFETCH_DISTANCE, _SCATTER_PREFETCH_DISTANCE = 128, 32


def collect_edges(
    blocks: Iterable[Ints], expected: float, context: ExecutionContext, labels: Ints | None = None
) -> Ints:
    """Concatenate ``blocks``, which hold about ``expected`` edges in total.

    With ``labels``, each node is replaced by its label, and the smaller label comes first. Each
    block is copied when it is yielded and then released, so the edges are in memory only once.
    Capacity that is never written takes no physical memory.
    """
    edges = np.empty((int(1.25 * expected) + 1000, 2), np.int64)
    copies: list[Future[None]] = []
    edge_count = 0
    for block in blocks:
        if edge_count + len(block) > len(edges):
            for copy in copies:
                copy.result()
            edges, filled = (
                np.empty((2 * (edge_count + len(block)), 2), np.int64),
                edges[:edge_count],
            )
            edges[:edge_count] = filled
            del filled
        rows = edges[edge_count : edge_count + len(block)]
        if labels is None:
            copies.append(context.submit(np.copyto, rows, block))
        else:
            copies.append(context.submit(_relabel_edges, labels, block, rows))
        edge_count += len(block)
    for copy in copies:
        copy.result()
    return edges[:edge_count]


@jit_kernel
def _relabel_edges(labels: Ints, edges: Ints, output: Ints) -> None:
    for k in int_range(len(edges)):
        output[k, 0], output[k, 1] = get_endpoint_labels(labels, edges, k)


@jit_kernel
def scatter_nodes(
    radius: Floats,
    directions: Floats,
    labels: Ints,
    output_radius: Floats,
    output_directions: Floats,
) -> None:
    """Copy each node's coordinates to the row of its label."""
    for k in int_range(len(labels)):
        later_label = labels[min(k + _SCATTER_PREFETCH_DISTANCE, len(labels) - 1)]
        prefetch(output_radius, 0, later_label)
        prefetch(output_directions, later_label, 0)
        label = np.uint64(labels[k])
        output_radius[label] = radius[k]
        for axis in int_range(directions.shape[1]):
            output_directions[label, axis] = directions[k, axis]


@jit_inline
def get_endpoint_labels(labels: Ints, edges: Ints, k: int) -> tuple[int, int]:
    """The labels of edge ``k``, smaller first. Prefetches for a sequential pass over ``edges``."""
    prefetch_index = min(k + _PREFETCH_DISTANCE, len(edges) - 1)
    prefetch(labels, 0, edges[prefetch_index, 0])
    prefetch(labels, 0, edges[prefetch_index, 1])
    # Unsigned indices need no check for negative values.
    u, v = int(labels[np.uint64(edges[k, 0])]), int(labels[np.uint64(edges[k, 1])])
    return min(u, v), max(u, v)
