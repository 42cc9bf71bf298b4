"""The out-degree of a node in a growing model: the number of edges that it creates at birth."""

from typing import Any

import numpy as np

from nx_hyperbolic._core.types import Floats
lazy from nx_hyperbolic._numerics.reproducible_math import integrate_power, log


def count_total_edges(n: Floats | int, m: Floats | float) -> Any:
    """Return the edge count of n > m nodes of out-degree min(m, number of older nodes)."""
    return m * n - m * (m + 1) / 2


def compute_mean_out_degree(times: Floats, n: int, m: float, L: float, b: float) -> Floats:
    """Return m_j = m + L_j of E-PSO at ``times``, clipped to [0, j - 1]; b is (d - 1) beta."""

    out_degree: Floats | float = m
    if L and n > 1:
        log_time, log_n = log(times), log(float(n))
        age_profile = integrate_power(2 * b - 1, log_n - log_time) * integrate_power(
            b - 1, log_time
        )
        normalization = integrate_power(b - 1, log_n)
        out_degree = m + 2 * L * age_profile / (normalization * normalization)
    return np.maximum(np.minimum(out_degree, times - 1), 0.0)
