"""The cutoff distance R_j of the growing models, at zeta = 1."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._numerics.reproducible_math import integrate_power, log, log_beta

from .cutoff_kernels import interpolate_cutoffs, solve_reduced_cutoffs


class CutoffEquation(NamedTuple):
    """The equation for R_j at ascending birth times j > m + 1, where m is the out-degree."""

    beta: float
    T: float
    d: int
    f: float

    def make_interpolant(
        self, m: int, first_time: int, last_time: int
    ) -> Callable[[Floats], Floats]:
        """Solve Eq. 5, and return R_j as a function of times in [first_time, last_time]."""
        beta, T, d, f = self
        knots = solve_reduced_cutoffs(m, first_time, last_time, beta * f, T, d)

        def compute_cutoffs(times: Floats) -> Floats:
            cutoffs = np.empty(len(times))
            interpolate_cutoffs(knots, m, (2 - beta) * f, times, cutoffs)
            return cutoffs

        return compute_cutoffs

    def compute_approximation(self, m: Floats | float, times: Floats) -> Floats:
        """Return R_j by Eqs. 7 and 8, continued to T = 0. They diverge at T = 1 / (d - 1)."""
        beta, T, d, f = self
        shape, rescaled_temperature = (d - 1) / 2, T * (d - 1)
        # Far from the cutoff, the edge probability averaged over directions is exp(log_constant +
        # decay_rate * (R_j - r_ij - r_jj)).
        if rescaled_temperature < 1:
            decay_rate = shape
            # B(1 + t, 1 - t) equals pi t / sin(pi t).
            log_constant = log_beta(1 + rescaled_temperature, 1 - rescaled_temperature) - log(shape)
        else:
            decay_rate = 0.5 / T
            log_constant = log_beta((rescaled_temperature - 1) * decay_rate, shape)
        log_constant -= log_beta(shape, shape)
        log_time = log(times)
        age_integral = integrate_power(1 - decay_rate * beta * f, log_time)
        return (2 - beta) * f * log_time + (log(m / age_integral) - log_constant) / decay_rate
