"""Run the two-star chain until it has converged, calibrating R on the way.

A *round* adapts R and the proposal for some sweeps, then freezes them for at least as many. Only
frozen sweeps have the exact stationary distribution, so only they are tested for convergence.

Where two-stars attract, the edge count can jump as R grows: the phase transition is of first
order. If the target lies inside the jump, adapting R only drives the graph back and forth across
it, and the frozen sweeps stay on one side.
"""

import math
import os
import warnings
from collections.abc import Callable
from pathlib import Path

import networkx as nx
import numpy as np

from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._sampler.edges import EdgeLimitError

from .chain import Proposal, TwoStarChain

#: With ``sweeps=None``, rounds double in length until this many sweeps are spent.
MAX_SWEEPS = 2_500
_BATCH_COUNT = 10
# Above _LARGE_EDGE_COUNT edges, _STATIONARY_SWEEPS stationary sweeps determine R far more precisely
# than the tolerance requires.
_LARGE_EDGE_COUNT, _STATIONARY_SWEEPS = 200_000, 3
# Deviations from the target, in standard deviations of the edge count, that suggest a phase
# transition and that prove one.
_SUSPECT_DEVIATION, _CONCLUSIVE_DEVIATION = 2.5, 16
# Below this product of sweeps and edges, stopping early saves only a fraction of a second.
_MIN_WORK_BEFORE_ABORT = 200_000
# Hubs that J has enlarged make a sweep quadratic. This bounds their two-stars per edge.
_MAX_TERMS_PER_EDGE = 1_000
# Building a proposal costs more than a sweep of a small graph. So an adaptive sweep reuses the
# previous one, for at most this fraction of the phase, unless the fields have grown so far past
# its bounds that ln(p / q) could exceed _MAX_UNCOVERED_LOG_ODDS at one endpoint.
_PROPOSAL_LIFETIME_FRACTION, _MAX_UNCOVERED_LOG_ODDS = 0.2, 0.25
# Warnings are attributed to the first caller outside this directory.
_PACKAGE_PREFIX = f"{Path(__file__).parents[2]}{os.sep}"
_STATISTICS = "edge count", "energy", "largest degree", "sum of the ten largest degrees"


class DenseGraphError(Exception):
    """The graph has become dense."""


class PhaseTransitionError(Exception):
    """No R gives the target edge count. The arguments are edge counts below and above it."""


class SweepCostError(Exception):
    """A sweep needs too many candidates or two-stars."""


class AdaptiveSampler:
    """Drives one chain. ``target`` is the number of edges to calibrate to, if any."""

    def __init__(
        self, chain: TwoStarChain, target: float | None, advance_progress: Callable[[float], object]
    ) -> None:
        self.chain, self.target, self.advance_progress = chain, target, advance_progress
        self.edge_scale = max(target or 0, chain.edge_count, 0 if target else chain.n)
        self.max_candidates = 20 * self.edge_scale + 1e6
        self.max_term_count = _MAX_TERMS_PER_EDGE * self.edge_scale + 1e7 + 4 * chain.term_count
        self.fields = self.mean_fields = chain.max_fields  # after the last sweep, and averaged
        # Geodesic two-stars mostly have Re h near -1, so at J < 0 they repel edges, and candidates
        # at the true radii suffice. If the frozen sweeps mix slowly, the multiplier is reset to 1.
        self.field_multiplier = float(not (chain.ensemble.geodesic and chain.ensemble.coupling < 0))
        self.response = 0.0
        # The fraction of the field bounds that the proposal covers during adaptation.
        self.bound_fraction = 1.0
        # The adaptive phase's proposal, and the fields up to which it is reused.
        self._proposal: Proposal | None = None
        self._field_limits: Floats = np.empty(0)
        # The edge counts of the last round: its adaptive phase without the first quarter, in which
        # R is still moving, and its frozen phase.
        self.adaptive_edge_counts: list[int] = []
        self.frozen_edge_counts: Floats = np.empty(0)

    def run_until_converged(self) -> None:
        """Run rounds until one passes, or raise."""
        # A small graph is noisy, and its sweeps are cheap.
        phase_length = _BATCH_COUNT * (
            1 if self.edge_scale > 20_000 else 2 if self.edge_scale > 2_000 else 4
        )
        deviations = [0.0]
        while self.chain.sweeps + 2 * phase_length + 2 <= MAX_SWEEPS:
            self._run_adaptive_phase(
                phase_length,
                stop_early=self.chain.sweeps == 0 and self.edge_scale > _LARGE_EDGE_COUNT,
            )
            proposal, failure_reason = self._run_frozen_phase(phase_length)
            if not failure_reason:
                # Two more sweeps, so that the convergence test did not select the graph returned.
                self._run_frozen_sweep(proposal)
                self._run_frozen_sweep(proposal)
                if not (failure_reason := self._diagnose_final_edge_count()):
                    return
            del proposal  # Free its trees before the next round builds others.
            deviations.append(self._measure_overshoot())
            if self._detect_phase_transition(deviations):
                raise self._make_transition_error()
            phase_length *= 2
        if any(deviations):
            raise self._make_transition_error()
        raise nx.ExceededMaxIterations(
            f"the two-star chain had not converged after {self.chain.sweeps} sweeps: "
            f"{failure_reason}. It may be near a phase transition; "
            "try a J nearer 0, or pass sweeps"
        )

    def run_sweeps(self, sweeps: int) -> None:
        """Run exactly ``sweeps`` sweeps, and warn unless they pass the convergence test."""
        frozen_sweeps = max(sweeps // 2, 1)
        self._run_adaptive_phase(sweeps - frozen_sweeps)
        _, failure_reason = self._run_frozen_phase(frozen_sweeps)
        if failure_reason := failure_reason or self._diagnose_final_edge_count():
            warnings.warn(
                f"the two-star chain may not have converged in sweeps={sweeps}: {failure_reason}. "
                "With sweeps=None it runs until convergence, or raises an error",
                RuntimeWarning,
                skip_file_prefixes=(_PACKAGE_PREFIX,),
            )

    def _diagnose_final_edge_count(self) -> str:
        """Return a failure reason if the edge count jumped too late to change the trace's mean."""
        edge_count, target = self.chain.edge_count, self.target
        if target and abs(edge_count - target) > max(0.1 * target, 5 * math.sqrt(target), 3):
            return f"the mean degree has jumped to {2 * edge_count / self.chain.n:.4g}"
        return ""

    def _measure_overshoot(self) -> float:
        """Return the frozen phase's error in standard deviations.

        It is 0 within the tolerance, or if the adaptive phase did not cross the target.
        """
        if not self.target or not min(self.adaptive_edge_counts) <= self.target <= max(
            self.adaptive_edge_counts
        ):
            return 0.0
        deviation = abs(float(self.frozen_edge_counts.mean()) - self.target)
        return (
            deviation
            / math.sqrt(self.target)
            * (deviation > _compute_tolerance(self.target, len(self.frozen_edge_counts)))
        )

    def _detect_phase_transition(self, deviations: list[float]) -> bool:
        """Return whether the overshoots of the rounds so far show a phase transition.

        One overshoot can come from a steep but smooth response. A tiny graph may also still find
        a stable state inside the jump, unless its edge count falls to 0.
        """
        is_cheap_to_continue = (
            self.chain.sweeps * self.edge_scale < _MIN_WORK_BEFORE_ABORT
            and min(self.adaptive_edge_counts) > 0
        )
        repeated = (
            deviations[-1] > _SUSPECT_DEVIATION
            and sum(deviation > _SUSPECT_DEVIATION for deviation in deviations) >= 3
        )
        return min(deviations[-2:]) > _CONCLUSIVE_DEVIATION or (
            repeated and not is_cheap_to_continue
        )

    def _make_transition_error(self) -> PhaseTransitionError:
        counts = np.concatenate((self.adaptive_edge_counts, self.frozen_edge_counts))
        return PhaseTransitionError(counts.min(), counts.max())

    def _run_adaptive_phase(self, sweeps: int, stop_early: bool = False) -> None:
        """Adapt for ``sweeps`` sweeps or, with ``stop_early``, until the graph is stationary."""
        chain, cutoffs, counts, hub_degree_sums = self.chain, [], [], []
        lifetime = max(int(_PROPOSAL_LIFETIME_FRACTION * sweeps), 1)
        for sweep in range(sweeps):
            self._run_adaptive_sweep(renew_proposal=sweep % lifetime == 0)
            self.fields = chain.max_fields
            self.mean_fields = (self.mean_fields + self.fields) * 0.5
            counts.append(chain.edge_count)
            if self.target:
                cutoffs.append(chain.ensemble.R + self._compute_cutoff_step(self.target))
                chain.ensemble = chain.ensemble._replace(R=cutoffs[-1])
            if stop_early:
                hub_degree_sums.append(sum(_get_largest_degrees(chain.degree)))
                if _is_stationary(counts, self.target) and _is_stationary(hub_degree_sums, None):
                    break
        self._proposal = None
        self.adaptive_edge_counts = counts[len(counts) // 4 :]
        if cutoffs:
            chain.ensemble = chain.ensemble._replace(R=float(np.mean(cutoffs[len(cutoffs) // 2 :])))

    def _run_adaptive_sweep(self, renew_proposal: bool) -> None:
        """Run a sweep, with a new proposal if the previous one no longer covers the fields."""
        chain = self.chain
        if (
            renew_proposal
            or self.bound_fraction < 1
            or np.count_nonzero(self.fields > self._field_limits)
        ):
            self._proposal = None
        self.bound_fraction = min(1.0, 2 * self.bound_fraction)
        while True:
            if self._proposal is None:
                bounds = self.bound_fraction * self._compute_field_bounds()
                self._proposal = chain.make_proposal(bounds)
                margin = _MAX_UNCOVERED_LOG_ODDS / max(abs(chain.ensemble.coupling), 1e-100)
                self._field_limits = bounds + margin
            try:
                self._run_sweep(self._proposal, measure_energy=False)
                return
            except EdgeLimitError:
                # Initial degrees that J is about to reduce can need too many candidates.
                if self.bound_fraction < 1e-6:
                    raise SweepCostError from None
                self._proposal, self.bound_fraction = None, self.bound_fraction / 4

    def _compute_cutoff_step(self, target: float) -> float:
        """Return a damped Newton step in R. It is linear in the error, so noise adds no bias."""
        chain, edge_count = self.chain, self.chain.edge_count
        # The response d(edges) / dR is that of a sparse uniform disk, or larger on compact or
        # clustered points.
        decay_length = 2 * max(1.0, chain.ensemble.T)
        measured = chain.response * max(1.0, target / max(edge_count, 1))
        self.response = max(0.7 * self.response, measured, max(target, 5.0) / decay_length)
        return max(0.7 * (target - edge_count) / self.response, -decay_length)

    def _compute_field_bounds(self) -> Floats:
        """Return the `max_fields` that the proposal covers, which the nodes will seldom exceed."""
        fields = np.maximum(self.mean_fields, self.chain.max_fields)
        bounds: Floats = fields + 2 * np.sqrt(fields) + 1
        return self.field_multiplier * np.minimum(bounds, self.chain.n - 2)

    def _run_frozen_phase(self, sweeps: int) -> tuple[Proposal, str]:
        """Run frozen sweeps, and return their proposal and a failure reason, which may be empty."""
        chain, slow_pair_count = self.chain, 0
        proposal = chain.make_proposal(self._compute_field_bounds())
        trace = np.empty((sweeps, len(_STATISTICS)))
        for row in trace:
            self._run_frozen_sweep(proposal)
            slow_pair_count += chain.slow_pair_count
            largest_degrees = _get_largest_degrees(chain.degree)
            row[:] = chain.edge_count, chain.energy, largest_degrees[-1], sum(largest_degrees)
        self.frozen_edge_counts = trace[:, 0]
        if slow_pair_count / sweeps > 0.002 * chain.edge_count + 0.2:
            self.field_multiplier = 1.0
            return proposal, "many edges mix slowly"
        return proposal, diagnose_trace(trace, self.target, chain.n)

    def _run_frozen_sweep(self, proposal: Proposal) -> None:
        try:
            self._run_sweep(proposal, measure_energy=True)
        except EdgeLimitError:
            raise SweepCostError from None

    def _run_sweep(self, proposal: Proposal, measure_energy: bool) -> None:
        self.chain.run_sweep(proposal, self.max_candidates, measure_energy)
        self.advance_progress(1)
        if self.chain.edge_count > 5 * self.edge_scale + 20:
            raise DenseGraphError
        # The first condition is necessary for the second, and much cheaper.
        term_count_bound = 2 * self.chain.edge_count * self.chain.n
        if term_count_bound > self.max_term_count and self.chain.term_count > self.max_term_count:
            raise SweepCostError


def _get_largest_degrees(degree: Ints) -> list[int]:
    largest_degrees: list[int] = np.sort(degree)[-10:].tolist()
    return largest_degrees


def _is_stationary(counts: list[int], target: float | None) -> bool:
    """Return whether the last few counts are within their noise of the target or last count."""
    center, recent = target or counts[-1], counts[-_STATIONARY_SWEEPS:]
    return len(counts) > _STATIONARY_SWEEPS and max(
        abs(k - center) for k in recent
    ) < 2 * math.sqrt(center)


def _compute_tolerance(target: float, sweeps: int) -> float:
    """Return how far the mean edge count over ``sweeps`` sweeps may lie from ``target``."""
    return 0.005 * target + 5 * math.sqrt(target / sweeps)


def diagnose_trace(trace: Floats, target: float | None, n: int) -> str:
    """Return why a trace of frozen sweeps fails the convergence test, or an empty string."""
    if len(trace) < _BATCH_COUNT:
        return f"the convergence test needs sweeps >= {2 * _BATCH_COUNT}"
    means = np.array(
        [batch.sum(axis=0) / len(batch) for batch in np.array_split(trace, _BATCH_COUNT)]
    )
    # Successive differences measure the noise and are nearly insensitive to a drift.
    noise = np.sqrt(np.mean(np.diff(means, axis=0) ** 2, axis=0) / 2)
    drift = means[_BATCH_COUNT // 2 :].mean(axis=0) - means[: _BATCH_COUNT // 2].mean(axis=0)
    for name, change, error in zip(
        _STATISTICS, drift, noise * math.sqrt(4 / _BATCH_COUNT), strict=True
    ):
        if abs(change) > 4 * error + 1e-9:
            return f"the {name} is still drifting"
    edge_count = float(means[:, 0].mean())
    if target and abs(edge_count - target) > _compute_tolerance(target, len(trace)):
        return f"the mean degree is {2 * edge_count / n:.4g}, not {2 * target / n:g}"
    return ""
