"""Logistic regression of edges against non-edges, with the log-odds ``intercept - slope * x``."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .types import Floats

_MAX_NEWTON_STEPS, _MAX_STEP_HALVINGS = 200, 40
# Newton's method stops when a step decreases the loss by less than this for each edge.
_LOSS_TOLERANCE = 1e-10


class NewtonStep(NamedTuple):
    """A change of the log-odds by ``intercept - slope * (x - center)``.

    Centering x makes the Hessian diagonal, so each of the two steps can be damped separately.
    """

    center: float
    intercept: float
    slope: float


def compute_newton_step(moments: Sequence[float], damping: float = 0.0) -> NewtonStep:
    """Return the Newton step, with ``damping`` added to the curvature of both parameters.

    ``moments`` are the sums of y - p times 1 and x, and of p (1 - p) times 1, x and x**2.
    """
    residual, residual_x, variance, variance_x, variance_x2 = moments
    center = variance_x / (variance + damping)
    slope = (center * residual - residual_x) / (variance_x2 - center * variance_x + damping)
    return NewtonStep(center, residual / (variance + damping), slope)


class LogisticFit(NamedTuple):
    """The log-odds ``intercept - slopes @ features``, and their negative log likelihood."""

    intercept: float
    slopes: Floats
    loss: float
    error_probability: Floats  # for each pair, the probability of the state that it is not in


class RegressionData(NamedTuple):
    """Weighted pairs, of which the first ``edge_count`` are edges and the others non-edges."""

    features: Floats  # a row for each feature, and a column for each pair
    weights: Floats
    edge_count: int

    def evaluate_fit(self, intercept: float, slopes: Floats) -> LogisticFit:
        """Return the loss and the probabilities at the given coefficients."""
        error_log_odds = intercept - slopes @ self.features
        error_log_odds[: self.edge_count] *= -1
        smaller_odds = np.exp(-np.abs(error_log_odds))
        loss = self.weights @ (np.maximum(error_log_odds, 0) + np.log1p(smaller_odds))
        error_probability = np.where(error_log_odds > 0, 1, smaller_odds) / (1 + smaller_odds)
        return LogisticFit(intercept, slopes, float(loss), error_probability)

    def evaluate_constant_fit(self) -> LogisticFit:
        """Return the best fit whose slopes are 0. There must be edges and non-edges."""
        odds = self.weights[: self.edge_count].sum() / self.weights[self.edge_count :].sum()
        return self.evaluate_fit(float(np.log(odds)), np.zeros(len(self.features)))

    def compute_curvature(self, fit: LogisticFit) -> tuple[float, Floats, Floats]:
        """Return the loss's curvature in the intercept, a center, and its Hessian in the slopes.

        With the features measured from that center, the mixed derivatives are 0, and no precision
        is lost when the slopes are large.
        """
        variance = self.weights * fit.error_probability * (1 - fit.error_probability) + 1e-300
        total_variance = float(variance.sum())
        center = self.features @ variance / total_variance
        centered = self.features - center[:, None]
        return total_variance, center, centered * variance @ centered.T

    def minimize_loss(self, fit: LogisticFit) -> LogisticFit:
        """Return the maximum likelihood fit, by Newton's method from ``fit`` with step halving.

        If the data are separable, the slopes are large and the loss is almost 0.
        """
        for _ in range(_MAX_NEWTON_STEPS):
            residual = self.weights * fit.error_probability
            residual[self.edge_count :] *= -1
            total_variance, center, hessian = self.compute_curvature(fit)
            gradient = (self.features - center[:, None]) @ residual
            slope_step = -np.linalg.lstsq(hessian, gradient)[0]
            intercept_step = float(residual.sum() / total_variance + slope_step @ center)
            previous = fit
            for fraction in 0.5 ** np.arange(_MAX_STEP_HALVINGS):
                trial = self.evaluate_fit(
                    fit.intercept + fraction * intercept_step, fit.slopes + fraction * slope_step
                )
                if trial.loss <= fit.loss:
                    fit = trial
                    break
            if previous.loss - fit.loss < _LOSS_TOLERANCE * self.edge_count:
                break
        return fit
