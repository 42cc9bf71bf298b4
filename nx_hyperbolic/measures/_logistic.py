"""The R and T at which the static model explains given distances best."""

import math
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._core.logistic import RegressionData
from nx_hyperbolic._core.types import Floats


class LogisticCurve(NamedTuple):
    """p = 1 / (1 + exp(slope * distance - intercept)), and its negative log likelihood."""

    intercept: float  # R / 2T
    slope: float  # 1 / 2T
    loss: float


def fit_logistic_curve(
    edge_distances: Floats, non_edge_distances: Floats, weights: Floats
) -> LogisticCurve:
    """Logistic regression on the distances of edges and of weighted non-edges.

    The slope is never negative: if edges are longer than non-edges, the best T is infinite.
    """
    edge_count = len(edge_distances)
    if not edge_count or not (non_edge_count := float(weights.sum())):
        return LogisticCurve(math.inf if edge_count else -math.inf, 0.0, 0.0)
    distances = np.concatenate((edge_distances, non_edge_distances))
    data = RegressionData(distances[None], np.append(np.ones(edge_count), weights), edge_count)
    fit = data.evaluate_constant_fit()
    if edge_distances.mean() < (1 - 1e-12) * (weights * non_edge_distances).sum() / non_edge_count:
        fit = data.minimize_loss(fit)
    return LogisticCurve(fit.intercept, float(fit.slopes[0]), fit.loss)
