"""The elementary holonomy of three points of the hyperbolic plane, at curvature -1.

Both forms are made of h(u, v) = (1 - conj(u) v) / (1 - u conj(v)) for two points of
the Poincaré disk. Those points are never formed, since tanh(20) rounds to 1.
"""

import math

from nx_hyperbolic._compiler.jit import jit_inline


@jit_inline
def _split_half_tanh(length: float) -> tuple[float, float]:
    """(a, b) such that tanh(length / 2) = a / (1 + b), each to full relative precision."""
    magnitude = abs(length)
    exp_neg_length = math.exp(-magnitude)
    return math.copysign(
        1.0 - exp_neg_length if magnitude > 0.5 else -math.expm1(-magnitude), length
    ), exp_neg_length


@jit_inline
def _compute_gyration_factor(
    u: tuple[float, float], v: tuple[float, float], sine: float, cosine: float
) -> tuple[float, float]:
    """A positive multiple of 1 - conj(u) v, as (real, imaginary); h(u, v) has twice its angle.

    ``u`` and ``v`` come from `_split_half_tanh`; ``sine`` and ``cosine`` are those of half the
    angle from u to v. The real part is a sum of positive terms, so nothing cancels, and it
    is at least exp(-320), so its square does not underflow.
    """
    numerator_product = u[0] * v[0]
    half_angle_term = sine if numerator_product >= 0 else cosine
    return u[1] + v[1] + abs(
        numerator_product
    ) * half_angle_term * half_angle_term, -numerator_product * sine * cosine


@jit_inline
def _compute_gyration_angle(u: tuple[float, float], v: tuple[float, float], angle: float) -> float:
    real, imaginary = _compute_gyration_factor(u, v, math.sin(0.5 * angle), math.cos(0.5 * angle))
    return 2.0 * math.atan(imaginary / real)


@jit_inline
def compute_phase(
    geodesic: bool, r_i: float, r_j: float, r_k: float, phi_i: float, phi_j: float, phi_k: float
) -> float:
    """The angle of h^i_jk = exp(1j * phase), in [-pi, pi], for radii up to 320.

    The geodesic phase is minus the signed area of the triangle i, j, k: the sum over
    the three triangles that its sides make with the origin.
    """
    if not geodesic:
        return _compute_gyration_angle(
            _split_half_tanh(r_j - r_i), _split_half_tanh(r_k - r_i), phi_k - phi_j
        )
    i, j, k = _split_half_tanh(r_i), _split_half_tanh(r_j), _split_half_tanh(r_k)
    return (
        _compute_gyration_angle(i, j, phi_j - phi_i)
        + _compute_gyration_angle(j, k, phi_k - phi_j)
        + _compute_gyration_angle(k, i, phi_i - phi_k)
    )
