"""The kernel that draws uniform directions."""

import math

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.math import log
from nx_hyperbolic._simd.memory import compress_store
from nx_hyperbolic._simd.ops import popcount, sqrt
from nx_hyperbolic._simd.random import draw_uniform
from nx_hyperbolic._simd.types import SIMD_WIDTH


def fill_uniform_directions(directions: Floats, stream: int) -> Floats:
    """Fill the rows with independent uniform unit vectors, and return them."""
    _fill_unit_vectors(directions, allocate_pairs(directions), stream)
    return directions


def allocate_pairs(directions: Floats) -> Floats:
    """Allocate the buffer with which `draw_unit_vectors` can fill ``directions``."""
    return np.empty((2, directions.size // 2 + 2 * SIMD_WIDTH))


@jit_kernel
def _fill_unit_vectors(directions: Floats, pairs: Floats, stream: int) -> None:
    draw_unit_vectors(directions, len(directions), pairs, stream)


@jit_inline
def draw_unit_vectors(directions: Floats, n: int, pairs: Floats, stream: int) -> int:
    """Fill the first ``n`` rows, and return the next unused position of the random ``stream``.

    It normalizes Gaussian vectors, drawn two coordinates at a time by Marsaglia's polar method. For
    d = 2 each pair is one direction, so it is scaled to unit length directly.
    """
    d = directions.shape[1]
    count = 0
    while 2 * count < n * d:
        x, y = 2.0 * draw_uniform(stream) - 1.0, 2.0 * draw_uniform(stream + SIMD_WIDTH) - 1.0
        stream += 2 * SIMD_WIDTH
        squared_norm = x * x + y * y
        in_unit_disk, scale = squared_norm < 1.0, 1.0 / squared_norm
        scale = sqrt(scale if d == 2 else -2.0 * log(squared_norm) * scale)
        compress_store(pairs, 0, count, x * scale, in_unit_disk)
        compress_store(pairs, 1, count, y * scale, in_unit_disk)
        count += popcount(in_unit_disk)
    if d == 2:
        for node in int_range(n):
            directions[node, 0], directions[node, 1] = pairs[0, node], pairs[1, node]
        return stream
    for node in int_range(n):
        length = 0.0
        for k in int_range(node * d, node * d + d):
            length += pairs[k & 1, k >> 1] * pairs[k & 1, k >> 1]
        length = math.sqrt(length)
        for k in int_range(node * d, node * d + d):
            directions[node, k - node * d] = pairs[k & 1, k >> 1] / length
    return stream
