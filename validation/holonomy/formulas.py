"""What follows from the paper's curve alone: Figs. 13 and 14, and Table 1."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit

import nx_hyperbolic as nxh
from nx_hyperbolic.holonomy import CurveFit, connectance_curve, paper_parameters
from validation.measurements import compute_degrees

type Floats = NDArray[np.float64]

#: The Internet's degree exponent, and the distances of the minima in the paper's Fig. 12.
GAMMA, MINIMA = 2.1, (1, 10.5, 17.5)
#: The paper's R, kappa and T for the Internet. Its J and weights are unknown, so we chose these.
BASE_PARAMETERS: dict[str, Any] = paper_parameters(23_752, 4.92, GAMMA)._asdict() | {
    "J": 2.0,
    "weights": (1 / 3, 1 / 3, 1 / 3),
    "positions": MINIMA,
}
#: Fig. 13 changes one parameter at a time.
VARIED_PARAMETERS: dict[str, list[Any]] = {
    "T": [0.5, 1, 2],
    "R": [20, 25, 30],
    "kappa": [0.6, 0.85, 1.2],
    "J": [1.5, 2, 3],
    "positions": [(1, 10.5, 15.5), (1, 10.5, 17.5), (1, 10.5, 19.5)],
    "weights": [(0.4, 0.35, 0.25), (0.3, 0.35, 0.35), (0.2, 0.35, 0.45)],
}
DISTANCE = np.linspace(0, 40, 801)


def compute_varied_curves(name: str, **others: Any) -> list[Floats]:
    """The curve at ``DISTANCE``, for each value of one parameter."""
    return [
        connectance_curve(DISTANCE, **BASE_PARAMETERS | others | {name: x})
        for x in VARIED_PARAMETERS[name]
    ]


def compute_holonomy_only_curve(curve: CurveFit, distance: Floats) -> Floats:
    """The curve with no energy but that of its dips or bumps."""
    terms = np.cosh(curve.kappa * (distance[:, None] - curve.positions) / 2) ** -2.0
    p: Floats = expit(-4 * curve.J * (terms @ curve.weights) / curve.T)
    return p


def solve_temperature(n: int, mean_degree: float, gamma: float, **terms: Any) -> float:
    """The paper's T, with the ``terms`` of its curve added to the energy; NaN if there is none.

    Lengths are at curvature -1. Without terms, this is the equation of `paper_parameters`.
    """
    R, kappa, _ = paper_parameters(n, mean_degree, gamma)
    distance = (np.arange(20_000) + 0.5) / 10_000 * kappa * R
    density = np.exp((gamma - 1) * (distance - distance[-1]) / 2)

    def compute_degree_residual(T: float) -> float:
        p = connectance_curve(distance, kappa * R, T, **terms)
        return float(n * np.average(p, weights=density) - mean_degree)

    return (
        brentq(compute_degree_residual, 0.01, 100)
        if compute_degree_residual(0.01) < 0 < compute_degree_residual(100)
        else np.nan
    )


def make_temperature_table(network: nxh.HyperbolicNetwork, curve: CurveFit) -> pd.DataFrame:
    """Table 1, at the usual exponent and at those of Hill's estimates that the paper can take."""
    k = compute_degrees(network)
    gammas = {"the usual value": GAMMA} | {
        f"Hill, degrees from {min_degree}": 1
        + 1 / np.log(k[k >= min_degree] / (min_degree - 0.5)).mean()
        for min_degree in (5, 10, 20)
        if min_degree <= k.max()
    }
    terms = {"J": curve.J, "weights": curve.weights, "positions": curve.positions}
    return pd.DataFrame(
        {
            "gamma from": source,
            "gamma": gamma,
            "R": (paper := paper_parameters(len(k), k.mean(), gamma)).R,
            "kappa": paper.kappa,
            "T at J = 0": paper.T,
            "T at the fitted J": solve_temperature(len(k), k.mean(), gamma, **terms),
        }
        for source, gamma in gammas.items()
        if gamma > 2
    )
