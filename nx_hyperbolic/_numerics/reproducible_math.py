"""`_simd.math` for arrays and scalars, with bitwise identical results on every processor.

NumPy and the C library select their implementation of the logarithm by processor, and the last
bit differs. One such bit in a radius or a cutoff can change thousands of edges, so every input
of a sampler is computed with these functions, ``+ - * /`` and square roots only. `_core.sphere`
has the corresponding sine, cosine and dot product.

The limits of `_simd.math` apply: no result is infinite, and no argument may be subnormal.
"""

import functools
import math
from typing import cast

import numpy as np

from nx_hyperbolic._compiler.jit import jit_helper, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd import math as simd_math
from nx_hyperbolic._simd.memory import load_unpadded, store_unpadded
from nx_hyperbolic._simd.ops import broadcast, get_first_lane
from nx_hyperbolic._simd.types import SIMD_WIDTH

_LOG1P, _LOG, _EXPM1, _EXP = range(4)


@jit_kernel
def _evaluate_in_place(function_id: int, values: Floats) -> None:
    """One kernel serves all four functions, because each kernel adds compile time."""
    for k in int_range(0, len(values), SIMD_WIDTH):
        x = load_unpadded(values, 0, k)
        if function_id == _LOG:
            x = simd_math.log(x)
        elif function_id == _LOG1P:
            x = simd_math.log1p(x)
        elif function_id == _EXP:
            x = simd_math.exp(x)
        else:
            x = simd_math.expm1(x)
        store_unpadded(values, 0, k, x)


def _evaluate_function[Real: (float, Floats)](function_id: int, x: Real) -> Real:
    result = np.array(x, np.float64, order="C")
    _evaluate_in_place(function_id, result.reshape(-1))
    return cast(Real, result if result.ndim else result.item())


def log[Real: (float, Floats)](x: Real) -> Real:
    """ln x."""
    return _evaluate_function(_LOG, x)


def log1p[Real: (float, Floats)](x: Real) -> Real:
    """ln(1 + x)."""
    return _evaluate_function(_LOG1P, x)


def exp[Real: (float, Floats)](x: Real) -> Real:
    """e**x."""
    return _evaluate_function(_EXP, x)


def expm1[Real: (float, Floats)](x: Real) -> Real:
    """e**x - 1."""
    return _evaluate_function(_EXPM1, x)


def sinh[Real: (float, Floats)](x: Real) -> Real:
    """sinh x."""
    expm1_x = expm1(abs(x))
    return cast(Real, np.copysign(0.5 * (expm1_x + expm1_x / (1.0 + expm1_x)), x))


def arcsinh[Real: (float, Floats)](x: Real) -> Real:
    """The inverse of `sinh`, for x from 0 to 1e150."""
    return log1p(x + x * x / (1.0 + np.sqrt(1.0 + x * x)))


def logistic[Real: (float, Floats)](x: Real) -> Real:
    """1 / (1 + e**-x)."""
    return 1.0 / (1.0 + exp(-x))


def sum_sequentially(values: Floats) -> float:
    """Return the sum from left to right. The order of ``np.sum`` depends on the NumPy version."""
    return float(values.cumsum()[-1]) if len(values) else 0.0


def integrate_power[Real: (float, Floats)](exponent: float, log_end: Real) -> Real:
    """Return the integral of x**(exponent - 1) from 1 to e**log_end, accurate near exponent 0."""
    return expm1(exponent * log_end) / exponent if exponent else log_end


@functools.lru_cache(maxsize=64)
def log_beta(a: float, b: float) -> float:
    """ln B(a, b), to about 1e-13."""
    return _compute_log_gamma(a) + _compute_log_gamma(b) - _compute_log_gamma(a + b)


def _compute_log_gamma(x: float) -> float:
    """Return ln Gamma(x) by Stirling's series, after shifting x until five terms suffice."""
    product, series = 1.0, 0.0
    while x < 12:
        product, x = product * x, x + 1
    for divisor in (1188, -1680, 1260, -360, 12):
        series = 1 / divisor + series / (x * x)
    return (x - 0.5) * log(x) - x + series / x + log(math.sqrt(math.tau) / product)


@jit_helper
def scalar_log(x: float) -> float:
    """`log` inside a kernel."""
    return get_first_lane(simd_math.log(broadcast(x)))


@jit_helper
def scalar_exp(x: float) -> float:
    """`exp` inside a kernel."""
    return get_first_lane(simd_math.exp(broadcast(x)))
