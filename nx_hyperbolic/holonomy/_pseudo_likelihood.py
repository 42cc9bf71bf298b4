"""The pseudo-likelihood of the two-star model, on all edges and a weighted sample of non-edges.

Given all other pairs, a pair is an edge with the log-odds (R / 2 - x / 2 - J field) / T, at
distance x and zeta = 1. Its *field* is 4 / (n - 1) times the sum of Re h over the two-stars that
it would form. That is a logistic regression on x / 2 and the field, with slopes 1 / T and J / T.
"""

import math

import numpy as np
from scipy.special import expit

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_pairs, make_adjacency_matrix
from nx_hyperbolic._core.logistic import LogisticFit, RegressionData
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.roots import find_root
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._graphs.adjacency_kernels import select_non_edges
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes

from ._two_star_sums import TwoStars

# The final sample has this many pairs for each node and edge, and at least _MIN_SAMPLE_SIZE.
_PAIRS_PER_ELEMENT, _MIN_SAMPLE_SIZE = 6, 50_000
_BYTES_PER_PAIR = 120
# The pilot sample is this many times smaller. At its T, the critical one, all distances beyond R
# are sampled about equally often, which suits any T of the graph.
_PILOT_DIVISOR, _PILOT_T = 4, 1.0
# The lower bound leaves room for the pairs' fields, which the proposal has only on average.
_MIN_PROPOSAL_T, _MAX_PROPOSAL_T = 0.5, 1000.0
# From these log-odds on, a probability rounds to 1.
_SATURATED_LOG_ODDS = 40.0
_TWO_STAR_SAMPLE_SIZE = 50_000
# The covariance of adjacent pairs is an estimate, and may cancel at most this fraction of the
# variance that independent pairs would give.
_MAX_CANCELED_FRACTION = 0.75


class PseudoLikelihood:
    """The regression for one graph with a two-star and a non-edge; ``points`` are at zeta = 1."""

    def __init__(
        self,
        points: Points,
        edges: Ints,
        sides: Ints | None,
        geodesic: bool,
        context: ExecutionContext,
    ) -> None:
        self._points, self._edges, self._sides, self._context = points, edges, sides, context
        self._n = n = len(points.radius)
        self._pair_count = count_pairs(n, sides)
        self._sample_size = max(_PAIRS_PER_ELEMENT * (n + len(edges)), _MIN_SAMPLE_SIZE)
        checks.check_memory(
            _BYTES_PER_PAIR * (min(self._sample_size, self._pair_count) + len(edges)),
            f"estimating J on {n:,} nodes and {len(edges):,} edges",
            "use a smaller graph",
        )
        self._adjacency = make_adjacency_matrix(edges, n)
        self._two_stars, self._field_scale = TwoStars(points, edges, geodesic), 4 / (n - 1)
        self._edge_sums = self._two_stars.compute_sums(edges, context)
        self._edge_features = self._compute_features(edges, self._edge_sums)

    def fit_model(self) -> tuple[RegressionData, LogisticFit]:
        """Fit a pilot sample, and then a sample whose proposal follows the pilot's fit."""
        radius = self._points.radius
        if self._pair_count <= self._sample_size:
            data = self._sample_data(radius, _PILOT_T, self._pair_count)
            return data, data.minimize_loss(data.evaluate_constant_fit())
        data = self._sample_data(radius, _PILOT_T, self._sample_size // _PILOT_DIVISOR)
        start = None
        T, J = _PILOT_T, 0.0
        if len(data.weights) > data.edge_count:
            start = data.minimize_loss(data.evaluate_constant_fit())
            T = 1 / max(start.slopes[0], 1 / _MAX_PROPOSAL_T)
            J = T * start.slopes[1]
        # A node's field acts on its pairs like a change of its radius by 2 J field.
        total_sums = np.bincount(self._edges.ravel(), self._edge_sums.ravel(), self._n)
        mean_field = self._field_scale * total_sums / np.maximum(self._two_stars.degree, 1)
        radius = radius + 2 * J * mean_field
        radius = np.minimum(radius - min(radius.min(), 0.0), checks.MAX_RADIUS)
        data = self._sample_data(radius, max(T, _MIN_PROPOSAL_T), self._sample_size)
        starts = [data.evaluate_constant_fit()]
        if start is not None:
            starts.append(data.evaluate_fit(start.intercept, start.slopes))
        return data, data.minimize_loss(min(starts, key=lambda fit: fit.loss))

    def estimate_variance(self, data: RegressionData, fit: LogisticFit, gradient: Floats) -> float:
        """The variance of a function of the slopes, which has the given ``gradient``.

        To first order, its error is the sum over pairs of (a - p) times the pair's *influence*,
        where a is 1 for an edge. The variance of that sum has three parts: each pair's own, the
        covariance of pairs that share a node, and the noise of sampling the non-edges.
        """
        _, center, hessian = data.compute_curvature(fit)
        direction = np.linalg.solve(hessian, gradient)
        influence = direction @ (data.features - center[:, None])
        independent_variance = float(gradient @ direction)
        covariance = self._estimate_covariance(data, fit, influence, direction[1])
        sampling_variance = (data.weights * (data.weights - 1)) @ np.square(
            fit.error_probability * influence
        )
        return (
            independent_variance
            + max(covariance, -_MAX_CANCELED_FRACTION * independent_variance)
            + float(sampling_variance)
        )

    def _estimate_covariance(
        self, data: RegressionData, fit: LogisticFit, influence: Floats, influence_per_field: float
    ) -> float:
        """The sum of the covariances of (a - p) * influence, over ordered adjacent pairs.

        Given the rest of the graph, two adjacent pairs have four states. The expectation over
        them, divided by the probability that both are edges, is a term for each two-star of the
        graph, and the sum of those terms is unbiased.
        """
        rng = self._context.make_rng("two-stars")
        edges, holonomy_real, weight = self._two_stars.draw_sample(_TWO_STAR_SAMPLE_SIZE, rng)
        field = self._field_scale * holonomy_real  # what each edge adds to the other's field
        energy = np.minimum(fit.slopes[1] * field, _SATURATED_LOG_ODDS)
        log_odds = fit.intercept - np.tensordot(fit.slopes, data.features[:, edges], 1)
        # Each edge's (1 - p) * influence, with the other edge present and absent.
        present = fit.error_probability[edges] * influence[edges]
        absent = expit(-log_odds - energy) * (influence[edges] - influence_per_field * field)
        terms = (present - absent).prod(axis=0) + absent.prod(axis=0) * np.expm1(energy)
        return 2 * weight * float(terms.sum())

    def _sample_data(self, radius: Floats, T: float, size: int) -> RegressionData:
        """The edges, and the non-edges among about ``size`` pairs of a static graph."""
        proposal = self._points._replace(radius=radius)
        R = self._solve_proposal_R(proposal, T, size)
        context = self._context.spawn_context("pairs", size)
        nodes = RadiusSortedNodes.from_unsorted(radius, proposal.directions, context, self._sides)
        pairs = select_non_edges(self._adjacency, nodes.sample_label_pairs(R, T, size, context))
        inclusion = expit((R - proposal.compute_pair_distances(*pairs.T)) / (2 * T))
        features = self._compute_features(pairs, self._two_stars.compute_sums(pairs, context))
        return RegressionData(
            np.hstack((self._edge_features, features)),
            np.append(np.ones(len(self._edges)), 1 / inclusion),
            len(self._edges),
        )

    def _solve_proposal_R(self, proposal: Points, T: float, size: int) -> float:
        """The R at which a static graph has about ``size`` edges, from uniformly random pairs."""
        margin = 2 * T * _SATURATED_LOG_ODDS
        max_R = 2 * float(proposal.radius.max()) + margin
        if size >= self._pair_count:
            return max_R
        rng, count = self._context.make_rng("uniform pairs"), size // _PILOT_DIVISOR
        if self._sides is None:
            first = rng.integers(self._n, size=count)
            second = (first + rng.integers(1, self._n, count)) % self._n
        else:
            first, second = (rng.choice(np.flatnonzero(self._sides == k), count) for k in (0, 1))
        distance = proposal.compute_pair_distances(first, second)

        def compute_log_size_ratio(R: float) -> float:
            fraction = expit((R - distance) / (2 * T)).mean()
            return math.log(fraction * self._pair_count / size + 1e-300)

        start = float(np.quantile(distance, size / self._pair_count))
        return find_root(compute_log_size_ratio, start, -margin, max_R, step=T, xtol=0.05 * T)

    def _compute_features(self, pairs: Ints, sums: Floats) -> Floats:
        distance = self._points.compute_pair_distances(*pairs.T)
        return np.array([distance / 2, self._field_scale * (sums[:, 0] + sums[:, 1])])
