"""Hyperbolic distance in compiled code, at curvature -1. `_core.points` has the NumPy version.

Pairs are compared by their *separation*, 4 sinh^2(distance / 2). It is a sum of nonnegative
terms, so there is no cancellation at any radius. It needs only arithmetic if each radius r is
stored as ``expm1_radius`` = e**r - 1 and ``exp_neg_radius`` = e**-r.

The functions named ``compute_*`` accept scalars, SIMD vectors and NumPy arrays.
"""

from typing import Any

from nx_hyperbolic._compiler.jit import jit_inline
from nx_hyperbolic._simd.math import log1p
from nx_hyperbolic._simd.ops import minimum, sqrt
from nx_hyperbolic._simd.types import Float64x8


@jit_inline
def compute_radial_term(
    expm1_difference: Any, exp_neg_radius: Any, other_exp_neg_radius: Any
) -> Any:
    """Return the separation at angle 0, given the difference of the two ``expm1_radius``."""
    return expm1_difference * expm1_difference * exp_neg_radius * other_exp_neg_radius


@jit_inline
def compute_double_sinh(expm1_radius: Any, exp_neg_radius: Any) -> Any:
    """Return 2 sinh(radius)."""
    return expm1_radius * (1.0 + exp_neg_radius)


@jit_inline
def compute_separation(
    expm1_radius: Any,
    exp_neg_radius: Any,
    other_expm1_radius: Any,
    other_exp_neg_radius: Any,
    half_angle_sine_squared: Any,
) -> Any:
    """Return the separation. sin^2(angle / 2) equals a quarter of the squared chord length."""
    sinh_product = compute_double_sinh(expm1_radius, exp_neg_radius) * compute_double_sinh(
        other_expm1_radius, other_exp_neg_radius
    )
    return (
        compute_radial_term(expm1_radius - other_expm1_radius, exp_neg_radius, other_exp_neg_radius)
        + sinh_product * half_angle_sine_squared
    )


@jit_inline
def separation_to_distance(separation: Float64x8) -> Float64x8:
    """Return the distance that corresponds to ``separation``."""
    return log1p(separation_to_expm1_distance(separation))


@jit_inline
def separation_to_expm1_distance(separation: Float64x8) -> Float64x8:
    """Return e**distance - 1."""
    # Clipping keeps the radicand from overflowing. Beyond 1e100 the square root equals half of
    # its argument, so the clipped terms cancel and the result is unchanged.
    clipped = minimum(separation, 1e100)
    return separation - 0.5 * clipped + sqrt(clipped * (1.0 + 0.25 * clipped))
