"""The static model of a twin: radii, T and directions solved for a network's statistics.

An embedding is fitted to its own edges, so its radii and T would give other degrees and
clustering. Each round draws an importance sample of pairs from the current model, and updates

- each radius, for the node's degree;
- T, for the average clustering, or in a bipartite graph the Robins-Alexander clustering;
- the contraction of the communities, for the fraction of edges between them (the mixing). At
  equal degrees, excess mixing is the loss of modularity.

The first phase updates all three on small samples. The second updates only the radii, on large
samples: the smallest change of the contraction gives nodes new neighbors from other communities.
Both phases end with Robbins-Monro steps, which average the sampling noise.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._graphs.triangles import (
    compute_average_clustering,
    estimate_bipartite_clustering,
)
from nx_hyperbolic._models.static.expected_degrees import (
    PairSample,
    RadiusSolver,
    compute_decay_length,
)
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes

from ._contraction import CommunityContraction, jitter_duplicates
from ._gradient_kernels import make_node_table
from ._hidden_degrees import compute_initial_radii, compute_radial_offset, estimate_hidden_degrees
from ._pair_sampling import compute_edge_probability, compute_pair_distances, sample_pairs

_GAIN_DECAY = 0.4  # the gain is 1 / (1 + _GAIN_DECAY * k) at k rounds after the full steps
_WARMUP_ROUNDS = 3  # they update only the radii
_RESIDUAL_ROUNDS = 8  # the last rounds, over which the residuals are averaged
_MIN_CLUSTERING_EDGES = 5_000  # a smaller graph's clustering is averaged over several draws
_MAX_CLUSTERING_DRAWS = 50
_PATHS_PER_ROUND, _PATHS_FOR_TARGET = 10_000, 300_000  # samples of the bipartite clustering

# Values of the rescaled temperature T * (d - 1), whose critical value is 1.
_INITIAL_RESCALED_T, _MIN_RESCALED_T, _MAX_RESCALED_T = 0.6, 0.02, 4.0
# Tolerated excess clustering at a rescaled temperature >= 2, where it barely decreases with T.
_HIGH_T_CLUSTERING_TOLERANCE = 0.015
# A partition found on one graph fits any other worse, so this excess mixing is not corrected.
_MIN_TOLERATED_EXCESS_MIXING, _MAX_TOLERATED_EXCESS_MIXING = 0.05, 0.075
# Contracted angles must stay far above the rounding error of float64, exp(-36).
_MAX_LOG_RESOLUTION = 29.0


class _Phase(NamedTuple):
    """A sequence of rounds. Each aims at the larger of two sample sizes."""

    round_count: int
    full_step_count: int
    pairs_per_edge: int
    min_pair_count: int  # small graphs get nearly exact sums


_GEOMETRY_PHASE, _RADIUS_PHASE = _Phase(40, 24, 2, 20_000), _Phase(28, 4, 10, 150_000)


class Residuals(NamedTuple):
    """The model's expected statistics minus the network's."""

    relative_edge_count: float
    clustering: float
    mixing: float


class TwinModel(NamedTuple):
    """The coordinates and parameters of a static model, at zeta = 1."""

    radius: Floats
    directions: Floats
    R: float
    T: float


def sample_twin(
    edges: Ints, directions: Floats, community: Ints, sides: Ints | None, context: ExecutionContext
) -> tuple[Ints, TwinModel, Residuals]:
    """The edges, model and residuals of a twin. ``edges`` is not empty; ``context`` is started."""
    solver = _TwinSolver(edges, directions, community, sides, context)
    with context.track_progress(
        _GEOMETRY_PHASE.round_count + _RADIUS_PHASE.round_count, "round"
    ) as advance:
        residuals = solver.solve_model(advance)
    model = solver.model
    sorted_nodes = RadiusSortedNodes.from_unsorted(model.radius, model.directions, context, sides)
    twin_edges = sorted_nodes.sample_edges(
        model.R, model.T, len(edges), context.spawn_context("edges")
    )
    return twin_edges, model, residuals


class _AdaptiveGain:
    """A step size that shrinks when the residual changes sign and recovers otherwise (Rprop)."""

    def __init__(self) -> None:
        self._gain, self._previous_residual = 0.5, 0.0

    def compute_step(self, residual: float) -> float:
        factor = 0.6 if residual * self._previous_residual < 0 else 1.25
        self._gain, self._previous_residual = min(max(factor * self._gain, 0.15), 1.0), residual
        return self._gain * residual


class _TwinSolver:
    """The targets and the current `TwinModel`."""

    def __init__(
        self,
        edges: Ints,
        directions: Floats,
        community: Ints,
        sides: Ints | None,
        context: ExecutionContext,
    ) -> None:
        self._n, self._d = n, d = directions.shape
        self._context, self._rng, self._sides = context, context.make_rng("twin"), sides
        self._edge_count, degree = len(edges), count_degrees(edges, n)
        self._community = np.unique(community, return_inverse=True)[1]

        self._clustering = self._measure_clustering(edges, n, _PATHS_FOR_TARGET)
        self._mixing = float(np.not_equal(*self._community[edges.T]).mean())
        # Subtract two standard deviations of one draw, so that the modularity loss of most
        # individual twins stays below 0.1.
        deviation = math.sqrt(self._mixing * (1 - self._mixing) / len(edges))
        excess_mixing = max(
            _MAX_TOLERATED_EXCESS_MIXING - 2 * deviation, _MIN_TOLERATED_EXCESS_MIXING
        )
        self._target_mixing = self._mixing + excess_mixing

        directions = jitter_duplicates(directions, self._rng)
        self._contraction = CommunityContraction(directions, self._community, self._rng)
        self._log_contraction, self._max_log_contraction = 0.0, _MAX_LOG_RESOLUTION - math.log(n)
        self._temperature_gain, self._contraction_gain = _AdaptiveGain(), _AdaptiveGain()
        max_degree = n - 1 if sides is None else np.bincount(sides, minlength=2)[1 - sides]
        self._radius_solver = RadiusSolver(degree, max_degree, d)

        T = _INITIAL_RESCALED_T / (d - 1)
        radius, R = compute_initial_radii(
            estimate_hidden_degrees(degree, sides), T, d, context, sides
        )
        radius = self._radius_solver.offset_isolated_nodes(radius, T)
        self.model = TwinModel(radius, directions, R, T)

    def solve_model(self, advance: Callable[[float], object]) -> Residuals:
        """Run both phases, and call ``advance(1)`` after each round."""
        residuals = []
        for phase in _GEOMETRY_PHASE, _RADIUS_PHASE:
            for index in range(phase.round_count):
                gain = 1 / (1 + _GAIN_DECAY * max(index - phase.full_step_count, 0))
                sample, inclusion = self._sample_pairs(phase, index)
                radius, _, _, T = self.model
                step = self._radius_solver.update_radii(radius, sample, T, gain) - radius
                if phase is _GEOMETRY_PHASE and index >= _WARMUP_ROUNDS:
                    self._update_geometry(self._estimate_residuals(sample), gain)
                    self._restore_edge_count(sample, inclusion)
                elif phase is _RADIUS_PHASE and index >= phase.round_count - _RESIDUAL_ROUNDS:
                    residuals.append(self._estimate_residuals(sample))
                radius = self.model.radius + step
                offset = compute_radial_offset(radius - self._log_contraction)
                radius = np.minimum(radius + offset, checks.MAX_RADIUS)
                self.model = self.model._replace(radius=radius, R=self.model.R + 2 * offset)
                advance(1)
        return Residuals(*np.mean(residuals, axis=0).tolist())

    def _sample_pairs(self, phase: _Phase, index: int) -> tuple[PairSample, Floats]:
        """A graph drawn with a larger R, and the inclusion probabilities of its pairs."""
        radius, directions, R, T = self.model
        oversampling = max(phase.pairs_per_edge, phase.min_pair_count / self._edge_count)
        proposal_R = R + math.log(oversampling) * compute_decay_length(T, self._d)
        pair_count = min(round(oversampling * self._edge_count), self._n**2)
        context, sides = self._context.spawn_context("twin", *phase, index), self._sides
        pairs, proposal_R = sample_pairs(
            radius, directions, proposal_R, T, pair_count // 2, context, sides
        )
        distance = compute_pair_distances(make_node_table(radius, directions), pairs)
        probability = compute_edge_probability(distance, R, T)
        inclusion = compute_edge_probability(distance, proposal_R, T)
        return PairSample(pairs, probability, probability / inclusion), inclusion

    def _estimate_residuals(self, sample: PairSample) -> Residuals:
        edge_count = float(sample.weight.sum())
        is_external = np.not_equal(*self._community[sample.pairs.T])
        return Residuals(
            edge_count / self._edge_count - 1,
            self._estimate_clustering(sample) - self._clustering,
            float(sample.weight[is_external].sum()) / max(edge_count, 1e-9) - self._mixing,
        )

    def _estimate_clustering(self, sample: PairSample) -> float:
        """The clustering of a disjoint union of graphs, each drawn by thinning the sample."""
        draw_count = min(-(-_MIN_CLUSTERING_EDGES // self._edge_count), _MAX_CLUSTERING_DRAWS)
        uniforms = self._rng.random((draw_count, len(sample.weight)), np.float32)
        draw, row = np.nonzero(uniforms < sample.weight)
        edges = sample.pairs[row] + self._n * draw[:, None]
        return self._measure_clustering(edges, self._n * draw_count, _PATHS_PER_ROUND)

    def _measure_clustering(self, edges: Ints, n: int, path_count: int) -> float:
        if self._sides is None:
            return compute_average_clustering(edges, count_degrees(edges, n))
        return estimate_bipartite_clustering(edges, n, path_count, self._rng)

    def _update_geometry(self, residuals: Residuals, gain: float) -> None:
        """Step T and the contraction, and rescale the radii to approximately keep the degrees."""
        radius, _, R, T = self.model
        d, decay_length = self._d, compute_decay_length(T, self._d)
        clustering = self._clustering + residuals.clustering
        mixing = self._mixing + residuals.mixing

        # ln(clustering) decreases by about 1 for each decay_length / 2 that T increases.
        tolerance = _HIGH_T_CLUSTERING_TOLERANCE * min(max(T * (d - 1) - 1, 0), 1)
        residual = math.log((clustering + 0.02) / (self._clustering + tolerance + 0.02))
        step = min(gain * self._temperature_gain.compute_step(residual), 0.15) * decay_length / 2
        T = min(max(T + step, 0.75 * T, _MIN_RESCALED_T / (d - 1)), _MAX_RESCALED_T / (d - 1))

        # The contraction adds about log_odds to the log odds of each edge inside a community.
        residual = _compute_logit(mixing) - _compute_logit(self._target_mixing)
        step = min(max(gain * self._contraction_gain.compute_step(residual), -0.5), 0.5)
        log_odds = max(2 * self._log_contraction / decay_length + step, 0.0)
        if log_odds * T > self._max_log_contraction:  # the communities take precedence
            T = max(self._max_log_contraction / log_odds, min(T, 1 / (d - 1)))
        scale = compute_decay_length(T, d) / decay_length
        self._log_contraction = min(log_odds * scale * decay_length / 2, self._max_log_contraction)

        # A common offset of the radii changes no probability if R changes by twice as much.
        min_radius = float(radius.min())
        offset = self._log_contraction + compute_radial_offset(
            np.zeros(1)
        )  # the new minimum radius
        self.model = TwinModel(
            np.minimum(offset + scale * (radius - min_radius), checks.MAX_RADIUS),
            self._contraction.compute_directions(self._log_contraction),
            2 * offset + scale * (R - 2 * min_radius),
            T,
        )

    def _restore_edge_count(self, sample: PairSample, inclusion: Floats) -> None:
        """Newton steps on R, until the edge count that ``sample`` estimates is unchanged."""
        radius, directions, R, T = self.model
        distance = compute_pair_distances(make_node_table(radius, directions), sample.pairs)
        decay_length, edge_count = compute_decay_length(T, self._d), float(sample.weight.sum())
        for _ in range(4):
            probability = compute_edge_probability(distance, R, T)
            weight = probability / inclusion
            residual = float(weight.sum()) - edge_count
            if abs(residual) <= 1e-3 * edge_count:
                break
            slope = float((weight * (1 - probability)).sum()) / (2 * T)
            R -= min(max(residual / (slope + 1e-9), -decay_length / 2), decay_length / 2)
        self.model = self.model._replace(R=R)


def _compute_logit(fraction: float) -> float:
    """The log odds, regularized to be finite at 0 and 1."""
    return math.log((fraction + 1e-3) / (max(1 - fraction, 0.0) + 1e-3))
