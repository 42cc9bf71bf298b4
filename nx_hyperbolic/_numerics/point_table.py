"""Separations and distances from one point to consecutive points, in SIMD vectors."""

import math
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.math import log1p
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import broadcast, evaluate_polynomial, floor, popcount
from nx_hyperbolic._simd.types import SIMD_WIDTH, Float64x8

from .metric import compute_separation, separation_to_expm1_distance

# Rows of the point table. The angle, or one row for each axis of the unit vector, comes last.
POINT_EXPM1_RADIUS, POINT_EXP_NEG_RADIUS, POINT_ANGULAR = range(3)

_TAU_LOW = 2.4492935982947064e-16  # 2 pi - math.tau
_SINE_COEFFICIENTS = tuple((-1) ** k / math.factorial(2 * k + 1) for k in range(11))
# Down to this sin(angle / 2)**2, the subtraction formula for the sine has a relative error below
# about 1e-14. It is several times as fast as the series.
_MIN_SUBTRACTION_SQUARED_SINE = 2.0**-12
# The side of a square tile of the distance matrix. A tile and its transpose fit in the cache.
_TILE_SIZE = 128


def make_point_table(points: Points) -> Floats:
    """The table of ``points``, scaled to curvature -1."""
    expm1_radius = np.expm1(points.zeta * points.radius)
    rows = np.vstack((expm1_radius, 1 / (1 + expm1_radius), points.angular_coordinates.T))
    return np.ascontiguousarray(np.pad(rows, ((0, 0), (0, SIMD_WIDTH))))


@jit_inline
def _compute_half_sine(angle: Float64x8) -> Float64x8:
    """sin(angle / 2) up to its sign, with full relative precision at small angles."""
    turns = floor(angle * (1 / math.tau) + 0.5)
    x = 0.5 * ((angle - turns * math.tau) - turns * _TAU_LOW)
    return x * evaluate_polynomial(x * x, _SINE_COEFFICIENTS)


@jit_inline
def _compute_squared_sine(table: Floats, i: int, j: int) -> Float64x8:
    """sin(angle / 2)**2, for the angles from point ``i`` to the points from index ``j`` on."""
    if len(table) == POINT_ANGULAR + 1:
        sine = _compute_half_sine(load(table, POINT_ANGULAR, j) - table[POINT_ANGULAR, i])
        return sine * sine
    squared_sine = broadcast(0.0)
    for axis in int_range(POINT_ANGULAR, len(table)):
        half = 0.5 * (load(table, axis, j) - table[axis, i])
        squared_sine = squared_sine + half * half
    return squared_sine


@jit_inline
def compute_separations(table: Floats, i: int, j: int) -> Float64x8:
    """The separations from point ``i`` to the SIMD_WIDTH points that start at index ``j``."""
    return _apply_radii(table, i, j, _compute_squared_sine(table, i, j))


@jit_inline
def _apply_radii(table: Floats, i: int, j: int, squared_sine: Float64x8) -> Float64x8:
    expm1_radius = load(table, POINT_EXPM1_RADIUS, j)
    exp_neg_radius = load(table, POINT_EXP_NEG_RADIUS, j)
    return compute_separation(
        table[POINT_EXPM1_RADIUS, i],
        table[POINT_EXP_NEG_RADIUS, i],
        expm1_radius,
        exp_neg_radius,
        squared_sine,
    )


@jit_kernel
def _fill_pair_separations(table: Floats, pairs: Ints, out: Floats) -> None:
    for k in int_range(len(pairs)):
        store(out, 0, k, compute_separations(table, pairs[k, 0], pairs[k, 1]))


def compute_pair_separations(table: Floats, pairs: Ints) -> Floats:
    """The separations of ``pairs``, bit-identical to those in the loops over all pairs."""
    out = np.empty((1, len(pairs) + SIMD_WIDTH))
    _fill_pair_separations(table, np.ascontiguousarray(pairs, np.int64), out)
    return out[0, : len(pairs)]


class DistanceTables(NamedTuple):
    """The input of `fill_row_distances`."""

    points: Floats
    half_angles: Floats  # at d = 2, rows of the cosine and the sine of half the angle; else empty


def make_distance_tables(points: Points) -> DistanceTables:
    """The tables of ``points``, scaled to curvature -1."""
    table = make_point_table(points)
    if points.d > 2:
        return DistanceTables(table, np.empty((0, 0)))
    half_angle = 0.5 * table[POINT_ANGULAR]
    return DistanceTables(table, np.array([np.cos(half_angle), np.sin(half_angle)]))


@jit_inline
def fill_row_distances(
    tables: DistanceTables, i: int, start: int, count: int, out: Floats, row: int
) -> None:
    """Fill ``out[row, :count]`` with the distances from point ``i`` to those from ``start`` on.

    ``count`` must be at most 64 * SIMD_WIDTH.
    """
    table, half_angles = tables
    # In several short loops, the processor overlaps more iterations than in one long loop.
    if len(half_angles):
        cosine, sine = half_angles[0, i], half_angles[1, i]
        inaccurate = 0  # a bit for each vector; a branch here would often be mispredicted
        for k in int_range(0, count, SIMD_WIDTH):
            j = start + k
            half_sine = load(half_angles, 1, j) * cosine - load(half_angles, 0, j) * sine
            squared_sine = half_sine * half_sine
            has_small_angle = (squared_sine < _MIN_SUBTRACTION_SQUARED_SINE) != 0
            inaccurate |= int(has_small_angle) << k // SIMD_WIDTH
            store(out, row, k, _apply_radii(table, i, j, squared_sine))
        while inaccurate:
            k = SIMD_WIDTH * popcount(~inaccurate & (inaccurate - 1))
            store(out, row, k, compute_separations(table, i, start + k))
            inaccurate &= inaccurate - 1
    else:
        for k in int_range(0, count, SIMD_WIDTH):
            store(out, row, k, compute_separations(table, i, start + k))
    for k in int_range(0, count, SIMD_WIDTH):
        store(out, row, k, separation_to_expm1_distance(load(out, row, k)))
    for k in int_range(0, count, SIMD_WIDTH):
        store(out, row, k, log1p(load(out, row, k)))


@jit_kernel
def _fill_matrix_band(
    tables: DistanceTables, scale: float, start: int, tile: Floats, matrix: Floats
) -> None:
    """Fill the entries whose larger index is among the ``len(tile)`` from ``start`` on."""
    stop = min(start + len(tile), len(matrix))
    for left in int_range(0, stop, len(tile)):
        width = min(len(tile), stop - left)
        for i in int_range(start, stop):
            fill_row_distances(tables, i, left, width, tile, i - start)
            source, target = tile[i - start], matrix[i]
            for k in int_range(width):
                target[np.uint64(left + k)] = scale * source[np.uint64(k)]
        # In a tile on the diagonal, this also overwrites the upper triangle with the lower one.
        for k in int_range(width):
            target = matrix[left + k]
            for i in int_range(max(start, left + k + 1), stop):
                target[np.uint64(i)] = scale * tile[np.uint64(i - start), np.uint64(k)]


def compute_distance_matrix(points: Points) -> Floats:
    """The exactly symmetric matrix of the distances between ``points``."""
    n, tables = len(points.radius), make_distance_tables(points)
    matrix, tile = np.empty((n, n)), np.empty((_TILE_SIZE, _TILE_SIZE + SIMD_WIDTH))
    for start in range(0, n, _TILE_SIZE):
        _fill_matrix_band(tables, 1 / points.zeta, start, tile, matrix)
    return matrix
