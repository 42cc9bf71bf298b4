"""Directions: unit vectors, and angles on the circle.

Unit vectors are inputs of the samplers, so they are computed by basic arithmetic in a fixed order.
NumPy's sine and ``einsum`` differ between processors in the last bit.
"""

import math
from typing import Any

import numpy as np

from . import checks, labels
from .types import Floats

# pi / 2 as a sum of three terms, for Cody-Waite range reduction. The first two have so few
# significant bits that their products with the quadrant number are exact.
_HALF_PI_TERMS = 1.5707963267341256, 6.077100506303966e-11, 2.0222662487959506e-21
# The Taylor coefficients of cos(x) and sin(x) / x, highest order first. The series are accurate
# to rounding error for abs(x) <= pi / 4.
_TAYLOR_COEFFICIENTS = np.array(
    [[[(-1) ** k / math.factorial(2 * k + odd)] for odd in (0, 1)] for k in range(8, -1, -1)]
)
# The cosine and sine of k pi / 2, for k = 0..3.
_QUADRANT_ROTATIONS = np.array([[1.0, 0.0, -1.0, 0.0], [0.0, 1.0, 0.0, -1.0]])
_BATCH_SIZE = 1 << 13
# Up to this many axes, a loop over them is faster than NumPy's sum.
_MAX_LOOP_DIMENSION = 12


def angles_to_vectors(theta: Floats) -> Floats:
    """Return unit vectors in the plane, with the cosine and sine along a new last axis."""
    angles, vectors = np.ravel(theta), np.empty((np.size(theta), 2))
    for start in range(0, len(angles), _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        x = np.fmod(angles[rows], 2**18 * math.tau)
        quadrant = np.rint(x * (4 / math.tau))
        for term in _HALF_PI_TERMS:
            x -= quadrant * term
        square, series = x * x, np.zeros((2, len(x)))
        for coefficients in _TAYLOR_COEFFICIENTS:
            series *= square
            series += coefficients
        cosine, sine = series[0], series[1] * x
        quadrant_cosine, quadrant_sine = _QUADRANT_ROTATIONS.take(
            quadrant.astype(np.int64) & 3, axis=1
        )
        vectors[rows, 0] = cosine * quadrant_cosine - sine * quadrant_sine
        vectors[rows, 1] = sine * quadrant_cosine + cosine * quadrant_sine
    return vectors.reshape(*np.shape(theta), 2)


def dot_rows(a: Floats, b: Floats) -> Floats:
    """Return the dot products along the last axis, independently of the memory layout."""
    if a.shape[-1] > _MAX_LOOP_DIMENSION:
        return np.asarray(np.multiply(a, b, order="C").sum(axis=-1))
    total: Floats = a[..., 0] * b[..., 0]
    for axis in range(1, a.shape[-1]):
        total += a[..., axis] * b[..., axis]
    return total


def wrap_angles(theta: Floats) -> Floats:
    """Return the angles reduced to [0, 2 pi)."""
    wrapped = np.mod(theta, math.tau)
    # The remainder of a tiny negative angle rounds up to 2 pi.
    wrapped[wrapped == math.tau] = 0.0
    return wrapped


def vectors_to_angles(directions: Floats) -> Floats:
    """Return the angles of unit vectors in the plane."""
    return wrap_angles(np.arctan2(directions[:, 1], directions[:, 0]))


def normalize_rows(vectors: Floats) -> Floats:
    """Scale rows to length 1, in place. Their squared lengths must not overflow or underflow."""
    vectors /= np.sqrt(dot_rows(vectors, vectors))[:, None]
    return vectors


def check_and_normalize_rows(name: str, vectors: Floats) -> Floats:
    """Normalize rows of any nonzero length, in place. Unit rows stay bitwise unchanged."""
    max_component = np.abs(vectors).max(axis=1, initial=0.0)
    checks.check_elementwise(name, vectors, max_component > 0, "nonzero vectors")
    with np.errstate(over="ignore"):
        needs_scaling = np.abs(dot_rows(vectors, vectors) - 1) > 1e-15 * vectors.shape[1]
    vectors[needs_scaling] = normalize_rows(
        vectors[needs_scaling] / max_component[needs_scaling, None]
    )
    return vectors


def check_angles(name: str, theta: Floats) -> Floats:
    """Return ``theta``, or raise ParameterError if its magnitude suggests degrees."""
    if (max_angle := float(np.abs(theta).max(initial=0.0))) > 2 * math.tau:
        raise checks.ParameterError(
            f"{name} must be angles in radians, between -4 pi and 4 pi; got a magnitude of "
            f"{max_angle:g}. If they are degrees, use np.radians; if not, take them modulo 2 pi"
        )
    return theta


def check_directions(name: str, value: Any, count: int, d: int) -> tuple[Floats, Floats | None]:
    """Return a user's directions as unit vectors, and as angles if they were given as angles."""
    labels.check_not_node_angle_pairs(name, value)
    values = checks.check_array(name, value)
    if d == 2 and values.shape == (count,):
        return angles_to_vectors(check_angles(name, values)), wrap_angles(values)
    if values.shape != (count, d):
        angles = f" or {count} angles" if d == 2 else ""
        raise checks.ParameterError(
            f"{name} must be an array of shape ({count}, {d}){angles}, as d={d}; "
            f"got shape {values.shape}"
        )
    return check_and_normalize_rows(name, values), None
