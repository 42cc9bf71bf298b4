"""The paper's curve of edge probability against distance."""

import numpy as np
from numpy.typing import ArrayLike
lazy from scipy.special import expit

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.types import Floats


def connectance_curve(
    distance: ArrayLike,
    R: float,
    T: float,
    J: float = 0.0,
    weights: ArrayLike = (),
    positions: ArrayLike = (),
    *,
    kappa: float = 1.0,
) -> Floats:
    """The paper's edge probability at a distance d.

    ::

        p = 1 / (1 + exp((eps - kappa R / 2) / T))
        eps = kappa d / 2 + 4 J sum_a weights[a] sech(kappa (d - positions[a]) / 2)**2

    The second term of ``eps`` is reconstructed from the paper's prose. It is an empirical
    shape, not a solution of the Hamiltonian: this J is not the J of `energy`.

    Parameters
    ----------
    distance : array_like
        Hyperbolic distances, at least 0.
    R : float
        The distance at which p = 1/2 if J = 0.
    T : float
        The temperature, above 0.
    J : float
        Positive for dips at the positions, negative for bumps.
    weights, positions : array_like
        One of each for every term; the paper has three. The weights are at least 0
        and sum to 1. Both may be left out at J = 0.
    kappa : float
        The curvature is ``-kappa**2``; elsewhere in this package it is called zeta.

    Returns
    -------
    ndarray
        Of the shape of ``distance``.

    Examples
    --------
    >>> nxh.holonomy.connectance_curve([6, 10, 14], R=10, T=1).round(3).tolist()
    [0.881, 0.5, 0.119]
    >>> nxh.holonomy.connectance_curve([6, 10, 14], 10, 1, 0.5, [1], [6]).round(3).tolist()
    [0.5, 0.465, 0.119]
    """
    distance = checks.check_array("distance", distance)
    checks.check_elementwise("distance", distance, distance >= 0, ">= 0")
    R, T = checks.check_real("R", R), checks.check_real("T", T, exclusive_min=0)
    J = checks.check_real("J", J)
    kappa = checks.check_real("kappa", kappa, exclusive_min=0)
    weight_array = checks.check_array("weights", weights)
    position_array = checks.check_array("positions", positions)
    if (
        weight_array.ndim != 1
        or (weight_array < 0).any()
        or ((J or len(weight_array)) and abs(weight_array.sum() - 1) > 1e-9)
    ):
        raise checks.make_parameter_error(
            "weights", weights, "a sequence of numbers >= 0 that sum to 1"
        )
    if position_array.shape != weight_array.shape:
        raise checks.make_parameter_error(
            "positions", positions, f"{len(weight_array)} numbers, one for each weight"
        )
    return expit(
        compute_log_odds(kappa * distance, kappa * R, T, J * weight_array, kappa * position_array)
    )


def compute_log_odds(
    distance: Floats, R: float, T: float, depths: Floats, positions: Floats
) -> Floats:
    """ln(p / (1 - p)) at kappa = 1, with ``depths = J * weights``."""
    exp_neg_offset = np.exp(-np.abs(distance[..., None] - positions))
    sech2 = 4 * exp_neg_offset / (1 + exp_neg_offset) ** 2
    log_odds: Floats = (0.5 * (R - distance) - 4 * (sech2 @ depths)) / T
    return log_odds
