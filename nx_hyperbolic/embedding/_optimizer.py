"""Stage 4: maximize the likelihood by gradient ascent, with decreasing angular smoothing.

Edges attract their endpoints and non-edges repel theirs. There are too many non-edges to
visit, but the gradient term of each is proportional to its edge probability. A graph sampled
on the current coordinates is therefore an unbiased sample of those terms.
"""

import itertools
import math
from functools import partial

import numpy as np

from nx_hyperbolic._core import sphere
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import make_adjacency_matrix
from nx_hyperbolic._core.logistic import compute_newton_step
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._graphs.adjacency_kernels import select_non_edges

from . import _gradient_kernels
from ._gradient_kernels import (
    NODE_DIRECTION,
    SUM_FISHER_INFORMATION,
    SUM_RADIAL_GRADIENT,
    make_node_table,
)
from ._hidden_degrees import HiddenDegrees, compute_initial_radii, compute_radial_offset
from ._pair_sampling import compute_edge_probability, compute_pair_distances, sample_pairs

# A round reuses one sample of non-edges for several steps, because sampling costs the most.
ROUND_COUNT, _STEPS_PER_ROUND = 100, 4
# From this fraction of the rounds on, the radii, R and T are updated too. With an earlier
# start, the radii would grow while the directions collapse.
_RADIUS_UPDATE_START = 0.6
# From this fraction of the rounds on, there is no smoothing and the learning rate decays.
_SMOOTHING_END = 0.7
# The smoothing decreases from covering this fraction of the sphere to covering this many nodes.
INITIAL_SMOOTHING_FRACTION, _FINAL_SMOOTHING_NODES = 0.45, 3.0
# Initial value and bounds of the rescaled temperature T (d - 1). It starts high, so that the
# edges of a misplaced node still have a gradient.
INITIAL_RESCALED_T, MIN_RESCALED_T, MAX_RESCALED_T = 0.8, 0.1, 3.0
# The weight of non-edges while the radii are fixed. It is below 1 so that clusters can cross.
_EARLY_NON_EDGE_WEIGHT = 0.6
# Afterwards non-edges are sampled with exp(_LOG_OVERSAMPLING) times their odds and weighted
# down, which reduces the variance.
_LOG_OVERSAMPLING = 1.6
# The weight of each node's shortest edge toward the origin. At weight 1, small groups of nodes
# drift into empty regions, where greedy routing does not reach them.
_INWARD_EDGE_WEIGHT = 1.8
_SOFTENING_FACTOR = 0.04  # Times exp(R). It damps the gradient of pairs well within R.
_LEARNING_RATE, _CLUSTER_RATE_FACTOR, _MOMENTUM, _FINAL_RATE_FACTOR = 0.6, 0.3, 0.3, 0.08
_RADIAL_LEARNING_RATE = 0.3
_MODEL_VARIANCE = 0.04  # the variance of ln(hidden degree), in addition to the Poisson noise
# The bound on the change of radius per unit of ln(hidden degree). Far above it, radii overflow.
_MAX_RADIUS_SCALE = 6.0
# The threads' tasks. Their numbers are fixed, so that the result does not depend on the thread
# count. Each part of the gradient has its own table of sums, so those parts are few.
_GRADIENT_PART_COUNT, _MAX_BATCH_COUNT, _MIN_BATCH_SIZE = 2, 16, 1 << 14

type WeightedPairs = tuple[Ints, Floats]


class LikelihoodOptimizer:
    """The state of the optimization. Nodes are renumbered by cluster, for cache locality.

    ``levels`` holds nested clusters, from fine to coarse. With ``free_count``, only that many
    nodes move, and they must have the lowest cluster numbers.
    """

    def __init__(
        self,
        edges: Ints,
        hidden_degrees: HiddenDegrees,
        directions: Floats,
        levels: list[Ints],
        context: ExecutionContext,
        sides: Ints | None = None,
        free_count: int | None = None,
    ) -> None:
        self.n, self.d = directions.shape
        self.free_count = self.n if free_count is None else free_count
        self.order = order = np.lexsort(levels)
        self.inverse_permutation = np.argsort(order).astype(np.int32)
        renumbered_edges = np.sort(self.inverse_permutation[edges], axis=1)
        self.edges = renumbered_edges[np.lexsort(renumbered_edges.T)]
        self.levels = [level[order] for level in levels]
        self.adjacency = make_adjacency_matrix(self.edges, self.n)
        self.hidden_degrees = HiddenDegrees(*(values[order] for values in hidden_degrees))
        self.sides = None if sides is None else sides[order]
        self.context, self.rng = context, context.make_rng("jitter")
        self.round_count, self.initial_smoothing_fraction = ROUND_COUNT, INITIAL_SMOOTHING_FRACTION
        self.node_ranges = _split_between_clusters(self.levels[-1][: self.free_count])

        self.radius_scale = 2 / (self.d - 1)
        self.radius, self.R, self.T = self._compute_initial_model()
        self.prior_mean = self.radius.copy()  # the mean of the radii's Gaussian prior
        self.nodes = make_node_table(self.radius, directions[order])
        self.velocity = np.zeros((self.free_count, self.d))

    def _compute_initial_model(self) -> tuple[Floats, float, float]:
        """The initial radii of the renumbered nodes, R and T."""
        T = INITIAL_RESCALED_T / (self.d - 1)
        return *compute_initial_radii(self.hidden_degrees, T, self.d, self.context, self.sides), T

    def fit_coordinates(self) -> tuple[Floats, Floats, float, float]:
        """Run all rounds, and return the radii, the directions, R and T."""
        with self.context.track_progress(self.round_count, "round") as advance:
            for round_index in range(self.round_count):
                self._run_round(round_index)
                advance(1)
        directions = self.nodes[self.inverse_permutation, NODE_DIRECTION:]
        return (
            self.radius[self.inverse_permutation],
            np.ascontiguousarray(directions),
            self.R,
            self.T,
        )

    def _run_round(self, round_index: int) -> None:
        progress = round_index / self.round_count
        smoothing = 0.0
        learning_rate = _LEARNING_RATE
        updates_radii = progress >= _RADIUS_UPDATE_START
        if progress < _SMOOTHING_END:
            initial_fraction = self.initial_smoothing_fraction
            final_ratio = min(_FINAL_SMOOTHING_NODES / self.n / initial_fraction, 1)
            covered_fraction = initial_fraction * final_ratio ** (progress / _SMOOTHING_END)
            smoothing = covered_fraction ** (1 / (self.d - 1))
        else:
            learning_rate *= np.interp(progress, (_SMOOTHING_END, 1), (1, _FINAL_RATE_FACTOR))
        # This task overlaps the serial start of the sampling.
        edge_weights = self.context.submit(self._compute_edge_weights, smoothing)
        non_edges = self._sample_non_edges(round_index, smoothing, updates_radii)
        edges = self.edges, edge_weights.result()
        rates = _gradient_kernels.LearningRates(
            learning_rate, learning_rate * _CLUSTER_RATE_FACTOR, _MOMENTUM
        )
        for step in range(_STEPS_PER_ROUND):
            cluster = self.levels[(round_index * _STEPS_PER_ROUND + step) % len(self.levels)]
            loss_parameters = _gradient_kernels.LossParameters(
                self.R,
                self.T,
                smoothing * smoothing,
                _SOFTENING_FACTOR * math.exp(min(self.R, 600)),
            )
            sums, totals = compute_gradient(
                self.nodes, edges, non_edges, loss_parameters, cluster, self.context
            )
            self.context.map(
                partial(self._update_directions, sums, cluster, rates), self.node_ranges
            )
            # Later steps have adapted to the sample, so their gradients are biased.
            if updates_radii and step == 0:
                self._update_model(sums[0], totals)

    def _update_directions(
        self, sums: list[Floats], cluster: Ints, rates: _gradient_kernels.LearningRates, rows: slice
    ) -> None:
        """Add the other parts of ``sums`` to the first, and move the nodes in ``rows``."""
        total = sums[0][rows]
        for part in sums[1:]:
            total += part[rows]
        cluster_sums = np.zeros((cluster[rows].max() + 1, total.shape[1]))
        _gradient_kernels.update_directions(
            self.nodes[rows], total, cluster[rows], rates, cluster_sums, self.velocity[rows]
        )

    def _compute_edge_weights(self, smoothing: float) -> Floats:
        distance = compute_pair_distances(self.nodes, self.edges, smoothing)
        first, second = self.edges.T
        outer_node = np.where(self.radius[first] > self.radius[second], first, second)
        shortest = np.full(self.n, np.inf)
        np.minimum.at(shortest, outer_node, distance)
        return np.where(distance == shortest[outer_node], _INWARD_EDGE_WEIGHT, 1.0)

    def _sample_non_edges(
        self, round_index: int, smoothing: float, updates_radii: bool
    ) -> WeightedPairs:
        """A sample of non-edges, and weights such that weight * p is each one's gradient term."""
        jittered_nodes, R, T = self.nodes, self.R, self.T
        directions = np.ascontiguousarray(jittered_nodes[:, NODE_DIRECTION:])
        if not updates_radii:  # A smoothed node repels all nodes within its smoothing radius.
            directions += self.rng.normal(
                0, smoothing / math.sqrt(2 * self.d - 2), directions.shape
            )
            jittered_nodes = self.nodes.copy()
            jittered_nodes[:, NODE_DIRECTION:] = sphere.normalize_rows(directions)

        def weight_batch(batch: tuple[Ints, float]) -> WeightedPairs:
            pairs, sample_R = batch
            non_edges = select_non_edges(self.adjacency, pairs)
            distance = compute_pair_distances(jittered_nodes, non_edges)
            weights = compute_edge_probability(distance, sample_R, T)
            np.divide(1.0 if updates_radii else _EARLY_NON_EDGE_WEIGHT, weights, out=weights)
            if smoothing:
                ratio = compute_edge_probability(distance, R, T)
                ratio /= compute_edge_probability(
                    compute_pair_distances(self.nodes, non_edges, smoothing), R, T
                )
                weights *= ratio
            return non_edges, weights

        proposal_R = R + updates_radii * _LOG_OVERSAMPLING * 2 * max(T, 1 / (self.d - 1))
        context = self.context.spawn_context("non-edges", round_index)
        batches = [
            (pairs[rows], sample_R)
            for pairs, sample_R in self._sample_pairs(directions, proposal_R, context)
            for rows in _split_range(len(pairs), _count_batches(len(pairs)))
        ]
        non_edges, weights = self.context.map(
            np.concatenate, zip(*self.context.map(weight_batch, batches), strict=True)
        )
        return non_edges, weights

    def _sample_pairs(
        self, directions: Floats, R: float, context: ExecutionContext
    ) -> list[tuple[Ints, float]]:
        """Results of `sample_pairs` that together cover each pair with a free node once."""
        return [
            sample_pairs(self.radius, directions, R, self.T, len(self.edges), context, self.sides)
        ]

    def _update_model(self, sums: Floats, totals: Floats) -> None:
        """Update all but the directions."""
        self._update_radii(sums)
        self._update_R_and_T(totals)

    def _compute_radial_step(self, sums: Floats) -> tuple[Floats, Floats, Floats]:
        """Each radius's damped Newton step under its prior, its gradient, and its information."""
        inverse_2T, variance = 0.5 / self.T, self.hidden_degrees.variance
        radial_gradient = inverse_2T * sums[:, SUM_RADIAL_GRADIENT]
        fisher_information = inverse_2T**2 * sums[:, SUM_FISHER_INFORMATION] + 1e-100
        prior_precision = 1 / (self.radius_scale**2 * (variance + _MODEL_VARIANCE))
        curvature = (
            fisher_information + prior_precision + 0.5 * inverse_2T * np.abs(radial_gradient)
        )
        step = (radial_gradient + prior_precision * (self.radius - self.prior_mean)) / curvature
        step = -np.clip(_RADIAL_LEARNING_RATE * step, -0.5, 0.5)
        return step, radial_gradient, fisher_information

    def _update_radii(self, sums: Floats) -> None:
        """A step in each radius, and in the slope of their prior."""
        step, radial_gradient, fisher_information = self._compute_radial_step(sums)
        mean, shift = self.hidden_degrees.mean, np.zeros(self.n)
        # At high T or on clustered points, degree decreases more slowly with radius than the
        # prior assumes. At d = 2 the slope stays fixed, since fitting it worsens greedy routing.
        if self.d > 2:
            centered_mean = mean - np.average(mean, weights=fisher_information)
            scale_step = (
                0.5
                * (centered_mean * radial_gradient).sum()
                / ((centered_mean * centered_mean * fisher_information).sum() + 1)
            )
            scale_step = np.clip(
                scale_step,
                -0.1 * self.radius_scale,
                min(0.1 * self.radius_scale, _MAX_RADIUS_SCALE - self.radius_scale),
            )
            self.radius_scale, shift = self.radius_scale + scale_step, -scale_step * centered_mean
        self.radius += shift + step
        offset = compute_radial_offset(self.radius)
        self.radius, self.prior_mean = self.radius + offset, self.prior_mean + shift + offset
        self.R += 2 * offset
        self.nodes = make_node_table(self.radius, self.nodes[:, NODE_DIRECTION:])

    def _update_R_and_T(self, totals: Floats) -> None:
        """A damped Newton step in the intercept and slope of the log-odds."""
        step, inverse_2T = compute_newton_step(totals.tolist(), damping=1.0), 0.5 / self.T
        new_slope = np.clip(inverse_2T + 0.5 * step.slope, 0.7 * inverse_2T, 1.3 * inverse_2T)
        rescaled_T = np.clip(0.5 * (self.d - 1) / new_slope, MIN_RESCALED_T, MAX_RESCALED_T)
        self.T = float(rescaled_T) / (self.d - 1)
        offset = 0.5 * step.intercept + step.center * (0.5 / self.T - inverse_2T)
        self.R += float(np.clip(2 * self.T * offset, -self.radius_scale, self.radius_scale))


def compute_gradient(
    nodes: Floats,
    edges: WeightedPairs,
    non_edges: WeightedPairs,
    loss_parameters: _gradient_kernels.LossParameters,
    cluster: Ints,
    context: ExecutionContext,
) -> tuple[list[Floats], Floats]:
    """The sums, in parts, and the totals of `accumulate_gradient` over edges and non-edges."""

    def accumulate_part(index: int) -> tuple[Floats, Floats]:
        sums, totals = np.zeros(nodes.shape), np.zeros(5)
        batch = np.zeros(_gradient_kernels.BATCH_SHAPE)
        for (pairs, weights), sign in (edges, 1.0), (non_edges, -1.0):
            rows = _split_range(len(pairs), _GRADIENT_PART_COUNT)[index]
            _gradient_kernels.accumulate_gradient(
                nodes,
                pairs[rows],
                weights[rows],
                sign,
                loss_parameters,
                cluster,
                batch,
                sums,
                totals,
            )
        return sums, totals

    sums, totals = zip(*context.map(accumulate_part, range(_GRADIENT_PART_COUNT)), strict=True)
    return list(sums), np.sum(totals, axis=0)


def _count_batches(size: int) -> int:
    """The number of tasks for ``size`` items. A power of two divides evenly among threads."""
    return min(1 << (size // _MIN_BATCH_SIZE).bit_length(), _MAX_BATCH_COUNT)


def _split_range(size: int, count: int) -> list[slice]:
    """``count`` slices of about equal length that cover ``range(size)``."""
    return [slice(size * k // count, size * (k + 1) // count) for k in range(count)]


def _split_between_clusters(cluster: Ints) -> list[slice]:
    """Slices of the ascending array ``cluster``, of similar length, that divide no cluster."""
    starts = [rows.start for rows in _split_range(len(cluster), _count_batches(len(cluster)))]
    bounds = [*np.unique(cluster.searchsorted(cluster[starts])).tolist(), len(cluster)]
    return list(itertools.starmap(slice, itertools.pairwise(bounds)))
