"""The two-star model's Markov chain: its state, its candidates and one sweep."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._numerics import reproducible_math
from nx_hyperbolic._sampler.edges import EdgeLimitError, RepeatedEdgeSampler
from nx_hyperbolic._sampler.sorted_nodes import argsort_nonnegative, take_rows
from nx_hyperbolic._simd.random import offset_stream
from nx_hyperbolic._simd.types import SIMD_WIDTH

from . import adjacency, batch, geometry, gibbs
from .ensemble import Ensemble

# The two-stars evaluated for a pair, per unit of |coupling| times an endpoint's degree: two in the
# trigger trials, and a few in the exact sums that follow triggers.
_TERMS_PER_NEIGHBOR = 6
# Near the origin, a shift no longer shortens all distances. A node that stays outside this radius
# still has q >= 1 / (1 + exp(-radius / 2T)) for the pairs whose distance it does not shorten.
_MIN_SHIFTED_RADIUS = 3.0


@dataclass
class Proposal:
    """The candidate distribution: a static graph on shifted radii, plus all pairs of a few hubs."""

    expm1_radius: Floats  # of the shifted radii; negative for the hubs
    hubs: Ints
    sampler: RepeatedEdgeSampler  # of the other nodes, sorted by shifted radius
    labels: Ints  # the node at each index of that order

    @cached_property
    def hub_pairs(self) -> Ints:
        """The pairs of a hub and any other node."""
        hub, other = np.nonzero(self.hubs[:, None] != np.arange(len(self.expm1_radius)))
        return np.column_stack((self.hubs[hub], other))


class TwoStarChain:
    """A graph on fixed points, at zeta = 1, which `run_sweep` moves toward the Gibbs ensemble."""

    def __init__(
        self,
        radius: Floats,
        directions: Floats,
        edges: Ints,
        ensemble: Ensemble,
        context: ExecutionContext,
    ) -> None:
        """The nodes may be in any order. Angular order is fastest, as most edges are then local."""
        self.radius, self.directions = radius, directions
        self.ensemble, self.context = ensemble, context
        self.n, self.sweeps, self.energy = len(radius), 0, math.nan
        # The pairs of the last sweep that were far likelier as edges than as candidates.
        self.slow_pair_count = 0
        self.response = 0.0  # the last sweep's estimate of d(edges) / dR
        self.nodes = geometry.make_node_table(radius, directions)
        geometry.add_dipoles(self.nodes, ensemble.geodesic, edges)
        self.degree = count_degrees(edges, self.n).astype(np.int32)
        # The keys of `adjacency.build_adjacency`: the edges, then the pending candidates. Every
        # sweep reuses this array, because allocating memory takes as long as filling it.
        self._keys = np.empty(3 * len(edges), np.int64)
        self.edge_count, self.candidate_count = len(edges), 0
        self._identity_labels = np.arange(self.n, dtype=np.int32)
        adjacency.write_candidate_keys(edges, self._identity_labels, self._keys)
        self._keys[: len(edges)] |= 1
        self._expected_candidate_count = len(edges)
        self._stream = context.derive_seed("sweeps")
        self._state = self._allocate_state(0)

    @property
    def edges(self) -> Ints:
        """The current edges."""
        keys = self._keys[: self.edge_count]
        return np.column_stack((keys >> 1 & 0x7FFFFFFF, keys >> 32))

    @property
    def term_count(self) -> float:
        """The approximate number of two-stars that a sweep evaluates."""
        fraction = min(_TERMS_PER_NEIGHBOR * abs(self.ensemble.coupling), 1.0)
        degree = self.degree.astype(np.int64)
        return fraction * int(degree.dot(degree))

    @property
    def max_fields(self) -> Floats:
        """For each node, the most that its two-stars add to a pair's log-odds, over |coupling|.

        At J < 0 that is its degree. At J > 0 it is the length of its dipole, which is smaller.
        """
        if self.ensemble.coupling < 0:
            return self.degree.astype(float)
        x, y = self.nodes[:, geometry.NODE_DIPOLE_X], self.nodes[:, geometry.NODE_DIPOLE_Y]
        return np.sqrt(x * x + y * y)

    def make_proposal(self, field_bounds: Floats) -> Proposal:
        """Return a proposal with q >= p for all pairs while `max_fields` are below the bounds.

        A node's two-stars lower an edge's energy by at most 4 |J| field / (n - 1). Moving the node
        inward by twice that shortens its distances by as much, unless it comes near the origin;
        then all of its pairs are candidates.
        """
        ensemble, radius = self.ensemble, self.radius
        context = self.context.spawn_context("proposal")
        shift = 2 * abs(ensemble.coupling) * ensemble.T * field_bounds
        shifted_radius = np.maximum(radius - shift, 0.0)
        is_central = (shift > ensemble.T) & (
            shifted_radius < _MIN_SHIFTED_RADIUS + max(radius.max() - ensemble.R, 0.0)
        )
        hubs, others = is_central.nonzero()[0], (~is_central).nonzero()[0]
        expm1_radius = reproducible_math.expm1(shifted_radius)
        expm1_radius[hubs] = -0.5  # A negative value tells the kernel to propose all their pairs.
        labels = others[argsort_nonnegative(shifted_radius[others], context)]
        sampler = RepeatedEdgeSampler(
            take_rows(shifted_radius, labels, context),
            take_rows(self.directions, labels, context),
            ensemble.T,
            self._expected_candidate_count,
            context,
        )
        return Proposal(expm1_radius, hubs, sampler, labels.astype(np.int32))

    def run_sweep(
        self, proposal: Proposal, max_candidates: float = math.inf, measure_energy: bool = True
    ) -> None:
        """Draw candidates, and update every edge and candidate once.

        Raises `EdgeLimitError`, with the graph unchanged, beyond ``max_candidates``.
        """
        max_candidates -= len(proposal.hubs) * (self.n - len(proposal.hubs) / 2)
        if max_candidates < 0:
            raise EdgeLimitError
        blocks = proposal.sampler.sample_edge_blocks(self.ensemble.R, self.sweeps, max_candidates)
        self.candidate_count = 0
        for pairs in blocks:
            self.add_candidates(pairs, proposal.labels)
        self._expected_candidate_count = self.candidate_count
        if len(proposal.hubs):
            self.add_candidates(proposal.hub_pairs, self._identity_labels)
        self.context.run_task(self.update_pairs, proposal.expm1_radius, measure_energy)

    def add_candidates(self, pairs: Ints, labels: Ints) -> None:
        """Add candidates, between the nodes ``labels[pairs]``, to the next `update_pairs`."""
        start = self.edge_count + self.candidate_count
        if start + len(pairs) > len(self._keys):
            self._keys, old_keys = np.empty(2 * (start + len(pairs)), np.int64), self._keys[:start]
            self._keys[:start] = old_keys
        adjacency.write_candidate_keys(pairs, labels, self._keys[start:])
        self.candidate_count += len(pairs)

    def update_pairs(self, expm1_radius: Floats, measure_energy: bool = True) -> None:
        """Update the edges and the pending candidates, which were drawn at ``expm1_radius``."""
        self.nodes[:, geometry.NODE_CANDIDATE_EXPM1_RADIUS] = expm1_radius
        keys, self.candidate_count = self._keys[: self.edge_count + self.candidate_count], 0
        keys.sort()
        if len(keys) > len(self._state.pairs):
            del self._state  # Free the old buffers before the larger ones are allocated.
            self._state = self._allocate_state(len(keys) * 9 // 8)
        self.edge_count, self.slow_pair_count, variance_sum, self.energy = gibbs.run_sweep(
            self._state,
            self.ensemble,
            keys,
            offset_stream(self._stream, self.sweeps),
            measure_energy,
            self.context.cancelled,
        )
        self.response = variance_sum / (2 * self.ensemble.T)
        self.sweeps += 1

    def _allocate_state(self, capacity: int) -> adjacency.SweepState:
        return adjacency.SweepState(
            self.nodes,
            self.degree,
            np.empty((capacity, 2), np.uint32),
            np.empty(capacity, np.uint8),
            np.empty(self.n, np.int64),
            np.zeros((2 * capacity + SIMD_WIDTH, 2), np.uint32),
            np.empty((capacity, 2), np.uint32),
            np.zeros(batch.BATCH_SHAPE),
            np.zeros(1, np.int64),
        )
