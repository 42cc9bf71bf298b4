"""Logarithms and exponentials of SIMD vectors, accurate to a few units in the last place.

numba has no vector versions, and the scalar ones would take half of the sampler's time.
"""

import math

from nx_hyperbolic._compiler.jit import jit_inline

from .ops import (
    broadcast,
    evaluate_polynomial,
    exp2_upper_bound,
    floor,
    log2_lower_bound,
    maximum,
    minimum,
)
from .types import Float64x8

LN2 = math.log(2)
# ln 2 is split so that the product of the high part with an exponent is exact.
_LN2_HIGH = 0.693145751953125
_LN2_LOW = 1.4286068203094173e-06
_ATANH_COEFFICIENTS = tuple(2 / k for k in range(1, 20, 2))
_EXPM1_COEFFICIENTS = tuple(1 / math.factorial(k) for k in range(1, 15))


@jit_inline
def _compute_log(x: Float64x8, add_one: bool) -> Float64x8:
    """ln x or ln(1 + x). The 1 is added after scaling, where it cannot round x away."""
    exponent = floor(log2_lower_bound((x + 1.0 if add_one else x) * math.sqrt(2)))
    scale = exp2_upper_bound(0.0 - exponent)  # The bound is exact at integers.
    scaled, one = x * scale, scale if add_one else broadcast(0.0)
    ratio = (scaled + (one - 1.0)) / (scaled + (one + 1.0))
    return exponent * LN2 + ratio * evaluate_polynomial(ratio * ratio, _ATANH_COEFFICIENTS)


@jit_inline
def log(x: Float64x8) -> Float64x8:
    """ln x, for x below 1e307. It is about -709 at zero."""
    return _compute_log(x, False)


@jit_inline
def log1p(x: Float64x8) -> Float64x8:
    """ln(1 + x)."""
    return _compute_log(x, True)


@jit_inline
def _split_exp(x: Float64x8) -> tuple[Float64x8, Float64x8]:
    """A power of two and a remainder whose sum is e**x."""
    x = minimum(maximum(x, -700.0), 700.0)
    exponent = floor(x * (1 / LN2) + 0.5)
    reduced = (x - exponent * _LN2_HIGH) - exponent * _LN2_LOW
    power = exp2_upper_bound(exponent)
    return power, power * (reduced * evaluate_polynomial(reduced, _EXPM1_COEFFICIENTS))


@jit_inline
def exp(x: Float64x8) -> Float64x8:
    """e**x, with x clipped to [-700, 700]."""
    power, remainder = _split_exp(x)
    return power + remainder


@jit_inline
def expm1(x: Float64x8) -> Float64x8:
    """e**x - 1, with x clipped to [-700, 700]."""
    power, remainder = _split_exp(x)
    return (power - 1.0) + remainder


@jit_inline
def exp2_clipped_upper_bound(x: Float64x8) -> Float64x8:
    """`exp2_upper_bound` with x clipped to [-200, 200], so that products cannot underflow."""
    return exp2_upper_bound(minimum(maximum(x, -200.0), 200.0))
