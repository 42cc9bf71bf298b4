"""Estimate the degree exponent of a growing model from its hubs.

Hill's estimator fails below gamma = 2, where a few nodes take nearly all edges. The
paper derives the exponent from Eq. 10, by which node i gains edges in proportion to
i**-b, with gamma = 1 + 1 / b. So b is fitted to the edges that the oldest nodes gain.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import minimize_scalar
from scipy.special import exprel

# Older nodes are connected to most new nodes, which Eq. 10 does not allow for.
_FIRST_FITTED_NODE = 10


def fit_exponent(degree_gain: NDArray[np.int64], n: int) -> float:
    """gamma by maximum likelihood, from the edges gained by the oldest of n nodes."""
    birth, log_time = (
        np.arange(_FIRST_FITTED_NODE, len(degree_gain) + 1.0),
        np.log(np.arange(_FIRST_FITTED_NODE + 1, n + 1)),
    )

    def compute_negative_log_likelihood(b: float) -> float:
        inverse_normalization = 1 / (
            log_time * exprel((1 - b) * log_time)
        )  # 1 / the integral in Eq. 10
        expected = birth**-b * np.cumsum(inverse_normalization[::-1])[::-1][: len(birth)]
        return float(-degree_gain[_FIRST_FITTED_NODE - 1 :] @ np.log(expected / expected.sum()))

    return 1 + 1 / float(
        minimize_scalar(compute_negative_log_likelihood, bounds=(0.05, 20), method="bounded").x
    )


def fit_pooled_exponents(graphs: pd.DataFrame) -> pd.DataFrame:
    """One row for each setting, with the exponent ``fitted`` to the degree gains of all seeds."""
    setting = graphs.columns.difference(["seed", "degree_gain"]).tolist()
    sums = graphs.groupby(setting)["degree_gain"].sum().reset_index()
    return sums[setting].assign(
        fitted=list(map(fit_exponent, sums["degree_gain"], sums["n"], strict=False))
    )
