"""Draw uniform variates in ascending order, with a random label for each, without sorting."""

import operator

import numpy as np

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, min
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.math import log
from nx_hyperbolic._simd.memory import prefetch, store, store_unpadded
from nx_hyperbolic._simd.ops import iota
from nx_hyperbolic._simd.random import draw_uniform
from nx_hyperbolic._simd.types import SIMD_WIDTH

# The number of swaps whose memory is prefetched together.
_BATCH_SIZE = 8 * SIMD_WIDTH


def sample_sorted_quantiles(n: int, context: ExecutionContext) -> tuple[Floats, Ints]:
    """Return the order statistics of ``n`` uniform variates, and a uniform permutation.

    Together they are distributed as the sorted values and the argsort of independent variates.
    """
    sums, labels = np.empty(n + 1), np.empty(n, np.int32)

    def draw_sums() -> None:
        # Without n in the key, a seed that gives an unusual hub would give one at every n.
        _draw_exponential_sums(sums, context.derive_seed("radii", n))
        np.divide(sums, sums.item(-1), sums)

    def draw_labels() -> None:
        _draw_permutation(labels, np.empty(_BATCH_SIZE), context.derive_seed("labels"))

    context.map(operator.call, (draw_sums, draw_labels))
    return sums[:-1], labels


@jit_kernel
def _draw_exponential_sums(sums: Floats, stream: int) -> None:
    """Fill ``sums`` with the partial sums of independent exponential variates."""
    for k in int_range(0, len(sums), SIMD_WIDTH):
        store_unpadded(sums, 0, k, log(draw_uniform(stream + k)))
    total = 0.0
    for k in int_range(len(sums)):
        sums[k] = total = total - sums[k]


@jit_kernel
def _draw_permutation(labels: Ints, swap_indices: Floats, stream: int) -> None:
    """The inside-out Fisher-Yates shuffle, which is several times as fast as NumPy's."""
    for first in int_range(0, len(labels), _BATCH_SIZE):
        for k in int_range(0, _BATCH_SIZE, SIMD_WIDTH):
            store(swap_indices, 0, k, draw_uniform(stream + first + k) * iota(first + k + 1))
        for k in int_range(_BATCH_SIZE):
            prefetch(labels, 0, int(swap_indices[k]))
        for label in int_range(first, min(first + _BATCH_SIZE, len(labels))):
            swap_index = int(swap_indices[label - first])
            labels[label] = labels[swap_index]
            labels[swap_index] = label
