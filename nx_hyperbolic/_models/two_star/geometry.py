"""Distances and holonomies of nodes in the plane, by arithmetic alone.

The formulas accept scalars, SIMD vectors and NumPy arrays.
"""

from typing import Any

import numpy as np

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics import reproducible_math
from nx_hyperbolic._numerics.metric import compute_separation
from nx_hyperbolic._simd.memory import gather_from_column, load
from nx_hyperbolic._simd.ops import broadcast

#: e**-radius, and the sine and cosine of half the angle.
type Point = tuple[Any, Any, Any]

# Columns of the node table: the `Point`, expm1 of the true radius and of the radius at which
# candidates are drawn, and the node's *dipole*, which is the sum of the relative positions of its
# neighbors.
(
    NODE_EXP_NEG_RADIUS,
    NODE_SINE,
    NODE_COSINE,
    NODE_EXPM1_RADIUS,
    NODE_CANDIDATE_EXPM1_RADIUS,
    NODE_DIPOLE_X,
    NODE_DIPOLE_Y,
) = range(7)


def compute_half_angles(directions: Floats) -> tuple[Floats, Floats]:
    """Return the sine and cosine of half of each angle, taken from -pi / 2 to 3 pi / 2."""
    x, y = directions.T
    larger = np.sqrt(0.5 + 0.5 * np.abs(x))
    smaller = 0.5 * y / larger
    return np.where(x < 0, larger, smaller), np.where(x < 0, smaller, larger)


def make_node_table(radius: Floats, directions: Floats) -> Floats:
    """Return the table for a graph without edges, with candidates drawn at the true radii."""
    expm1_radius, zero = reproducible_math.expm1(radius), np.zeros(len(radius))
    return np.column_stack(
        (
            1.0 / (1.0 + expm1_radius),
            *compute_half_angles(directions),
            expm1_radius,
            expm1_radius,
            zero,
            zero,
        )
    )


@jit_inline
def get_point(nodes: Floats, node: Any) -> Point:
    """Return the `Point` of a node, or of an array of nodes."""
    return nodes[node, NODE_EXP_NEG_RADIUS], nodes[node, NODE_SINE], nodes[node, NODE_COSINE]


@jit_inline
def broadcast_point(nodes: Floats, node: int) -> Point:
    """Return the `Point` of a node in every SIMD lane."""
    return (
        broadcast(nodes[node, NODE_EXP_NEG_RADIUS]),
        broadcast(nodes[node, NODE_SINE]),
        broadcast(nodes[node, NODE_COSINE]),
    )


@jit_inline
def load_points(table: Floats, first_row: int, k: int) -> Point:
    """Load a vector of points whose columns were copied to the rows from ``first_row`` on."""
    return (
        load(table, first_row + NODE_EXP_NEG_RADIUS, k),
        load(table, first_row + NODE_SINE, k),
        load(table, first_row + NODE_COSINE, k),
    )


@jit_inline
def gather_points(nodes: Floats, indices: Ints, first: int) -> Point:
    """Load a vector of points, whose nodes are in ``indices[first:, 0]``."""
    return (
        gather_from_column(nodes, NODE_EXP_NEG_RADIUS, indices, first),
        gather_from_column(nodes, NODE_SINE, indices, first),
        gather_from_column(nodes, NODE_COSINE, indices, first),
    )


@jit_inline
def subtract_half_angles(a: Point, b: Point) -> tuple[Any, Any]:
    """Return the sine and cosine of half the angle from a to b."""
    sine = b[NODE_SINE] * a[NODE_COSINE] - b[NODE_COSINE] * a[NODE_SINE]
    return sine, a[NODE_COSINE] * b[NODE_COSINE] + a[NODE_SINE] * b[NODE_SINE]


@jit_inline
def compute_pair_separation(u: Any, v: Any, sine: Any) -> Any:
    """Return the separation, from expm1 of both radii and the sine of half the angle."""
    return compute_separation(u, 1.0 / (1.0 + u), v, 1.0 / (1.0 + v), sine * sine)


@jit_inline
def compute_relative_position(geodesic: bool, i: Point, j: Point) -> tuple[Any, Any]:
    """Return z_ij, the position of j in i's Poincaré disk; h^i_jk is h(z_ij, z_ik)."""
    sine, cosine = subtract_half_angles(i, j)
    difference = i[NODE_EXP_NEG_RADIUS] - j[NODE_EXP_NEG_RADIUS]
    total = i[NODE_EXP_NEG_RADIUS] + j[NODE_EXP_NEG_RADIUS]
    if not geodesic:
        length = difference / total
        return length * (cosine * cosine - sine * sine), length * (2.0 * sine * cosine)
    product = i[NODE_EXP_NEG_RADIUS] * j[NODE_EXP_NEG_RADIUS]
    a, b, c, d = difference * cosine, (1.0 - product) * sine, total * cosine, (1.0 + product) * sine
    scale = 1.0 / (c * c + d * d)
    return (a * c - b * d) * scale, (a * d + b * c) * scale  # (a + ib) / (c - id)


@jit_inline
def _compute_half_area_tangent(a: Point, b: Point) -> Any:
    """Return the tangent of half the area of the triangle origin, a, b."""
    sine, cosine = subtract_half_angles(a, b)
    weighted_sine = (1.0 - a[NODE_EXP_NEG_RADIUS]) * (1.0 - b[NODE_EXP_NEG_RADIUS]) * sine
    return (
        weighted_sine
        * cosine
        / (a[NODE_EXP_NEG_RADIUS] + b[NODE_EXP_NEG_RADIUS] + weighted_sine * sine)
    )


@jit_inline
def compute_holonomy_real(geodesic: bool, i: Point, j: Point, k: Point) -> Any:
    """Return the real part of the holonomy h^i_jk, from the tangent of half its phase."""
    if geodesic:
        a = _compute_half_area_tangent(i, j)
        b = _compute_half_area_tangent(j, k)
        c = _compute_half_area_tangent(k, i)
        tangent = (a + b + c - a * b * c) / (1.0 - a * b - (a + b) * c)  # the areas add
    else:
        sine, cosine = subtract_half_angles(j, k)
        a, b, c = i[NODE_EXP_NEG_RADIUS], j[NODE_EXP_NEG_RADIUS], k[NODE_EXP_NEG_RADIUS]
        real = cosine * cosine * a * (b + c) + sine * sine * (a * a + b * c)
        tangent = sine * cosine * (a - b) * (a - c) / real
    return 2.0 / (1.0 + tangent * tangent) - 1.0


@jit_kernel
def add_dipoles(nodes: Floats, geodesic: bool, edges: Ints) -> None:
    """Add ``edges`` to the dipoles of their endpoints."""
    for edge in int_range(len(edges)):
        for side in int_range(2):
            i, j = edges[edge, side], edges[edge, 1 - side]
            x, y = compute_relative_position(geodesic, get_point(nodes, i), get_point(nodes, j))
            nodes[i, NODE_DIPOLE_X] += x
            nodes[i, NODE_DIPOLE_Y] += y
