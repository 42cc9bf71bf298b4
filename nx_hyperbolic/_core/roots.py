"""Find the root of an increasing function of one variable, reproducibly.

SciPy's solvers are compiled with fused multiply-adds on some processors, so their roots differ
in the last bits. A calibrated R must be identical on every processor.
"""

import math
import sys
from collections.abc import Callable

# The step of the search for a bracket is multiplied by this factor in each iteration.
_STEP_RATIO = 3
# Two floats are distinguishable if their relative difference is at least this value.
_RELATIVE_TOLERANCE = 2 * math.ulp(1.0)


def find_root(
    function: Callable[[float], float],
    start: float,
    low: float,
    high: float,
    *,
    step: float,
    xtol: float,
) -> float:
    """Return a root near ``start``, or the bound ``low`` or ``high`` beyond which it lies.

    ``function`` may be noisy. ``step`` is the first step of the search for a bracket, and
    ``xtol`` is the absolute tolerance.
    """
    near = min(max(start, low), high)
    near_value = function(near)
    while near_value:
        far = min(max(near - math.copysign(step, near_value), low), high)
        if far == near:
            break
        far_value = function(far)
        if (far_value < 0) != (near_value < 0):
            return _refine_bracket(function, near, near_value, far, far_value, xtol)
        near, near_value, step = far, far_value, _STEP_RATIO * step
    return near


def _refine_bracket(
    function: Callable[[float], float], a: float, fa: float, b: float, fb: float, xtol: float
) -> float:
    """Return a root between ``a`` and ``b``, by Chandrupatla's method.

    It uses inverse quadratic interpolation where the interpolant is monotone, and bisection
    otherwise. The root always lies between the newest point a and b; c is the point that was
    discarded last.
    """
    fraction = fa / (fa - fb)
    while True:
        best, best_value = (a, fa) if abs(fa) < abs(fb) else (b, fb)
        min_step = 0.5 * xtol + _RELATIVE_TOLERANCE * abs(best) + sys.float_info.min
        if best_value == 0 or abs(b - a) <= 2 * min_step:
            return best
        margin = min_step / abs(b - a)
        x = a + min(max(fraction, margin), 1 - margin) * (b - a)
        fx = function(x)
        if (fx < 0) != (fa < 0):
            a, fa, b, fb = b, fb, a, fa
        a, fa, c, fc = x, fx, a, fa
        relative_x, relative_value = (a - b) / (c - b), (fa - fb) / (fc - fb)
        fraction = 0.5
        if (
            relative_value * relative_value < relative_x
            and (1 - relative_value) * (1 - relative_value) < 1 - relative_x
        ):
            fraction = fa / (fb - fa) * fc / (fb - fc)
            fraction += (c - a) / (b - a) * fa / (fc - fa) * fb / (fc - fb)
