"""One sweep of the Gibbs sampler for the holonomy two-star model.

A plain Gibbs sweep would resample all n (n - 1) / 2 pairs. This one visits, in a fixed order,
only the pairs that are edges or *candidates*. The candidates are drawn beforehand, independently
and with known probabilities q, as a static graph (see `chain.Proposal`).

Let p be a pair's edge probability given the rest of the graph. An absent candidate is added with
probability min(1, p / q), and an edge is removed with probability (1 - p) min(1, q / p). That
satisfies detailed balance for any q, and is a plain heat bath where q >= p.

Pairs are processed in batches. `batch` computes everything that does not depend on the
graph, and turns each pair's uniform into a threshold on its log-odds. A sequential pass then
adds the two-star term, compares, and updates the graph. `correction` explains why that term
usually needs no sum over the neighbors of the pair.
"""

import math

from nx_hyperbolic._compiler.jit import jit_inline, jit_kernel
from nx_hyperbolic._compiler.scalars import int_range, max, min
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._simd.math import exp
from nx_hyperbolic._simd.memory import load
from nx_hyperbolic._simd.ops import broadcast, make_prefix_mask, popcount, reduce_sum, where
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .adjacency import SweepState, add_edge, build_adjacency, remove_edge, write_edge_keys
from .batch import (
    BATCH_CANDIDATE_LOG_ODDS,
    BATCH_CANDIDATE_ODDS,
    BATCH_FIRST,
    BATCH_IS_EDGE,
    BATCH_LOG_ODDS,
    BATCH_SECOND,
    BATCH_THRESHOLD,
    ENDPOINT_ROW_COUNT,
    ENDPOINT_X,
    ENDPOINT_Y,
    fill_batch,
)
from .correction import correct_acceptance
from .energy import estimate_energy
from .ensemble import Ensemble
from .geometry import NODE_DIPOLE_X, NODE_DIPOLE_Y
from .neighbors import compute_dipole_term, draw_next_uniform, sum_holonomies

# A pair mixes slowly if p / q is above this ratio.
_SLOW_MIXING_RATIO = 10.0
# If p / q exceeds that ratio, the log-odds of p exceed those of q by more than this value.
_SLOW_MIXING_LOG_ODDS = 2.3


@jit_kernel
def run_sweep(
    state: SweepState,
    ensemble: Ensemble,
    keys: Ints,
    stream: int,
    measure_energy: bool,
    cancelled: Ints,
) -> tuple[int, int, float, float]:
    """Update the pairs of the sorted ``keys``, and overwrite these with the keys of the edges.

    A negative NODE_CANDIDATE_EXPM1_RADIUS means q = 1. Returns the number of edges; the approximate
    number of slowly mixing pairs; the approximate sum of 1 - p over the edges, which estimates
    the sum of p (1 - p) over all pairs; and, with ``measure_energy``, an estimate of H / T.
    """
    batch, pair_count = state.batch, build_adjacency(keys, state)
    batch_size, slow_pair_count, variances = batch.shape[1], 0, broadcast(0.0)
    state.stream[0] = (stream + pair_count + 2 * SIMD_WIDTH) & -SIMD_WIDTH
    for first in int_range(0, pair_count, batch_size):
        count = min(batch_size, pair_count - first)
        fill_batch(state, ensemble, first, count, stream + first)
        for column in int_range(count):
            _update_pair(state, ensemble, first + column, column)
        for k in int_range(0, count, SIMD_WIDTH):
            p = 1.0 / (1.0 + exp(0.0 - load(batch, BATCH_LOG_ODDS, k)))
            is_used = make_prefix_mask(count - k)
            ratio = p * (1.0 + load(batch, BATCH_CANDIDATE_ODDS, k))
            slow_pair_count += popcount((_SLOW_MIXING_RATIO < ratio) & is_used)
            variances = variances + where(is_used, load(batch, BATCH_IS_EDGE, k) * (1.0 - p), 0.0)
        if cancelled[0]:
            break
    energy = estimate_energy(state, ensemble, pair_count) if measure_energy else math.nan
    return write_edge_keys(state, pair_count, keys), slow_pair_count, reduce_sum(variances), energy


@jit_inline
def _compute_dipole_term(
    state: SweepState, node: int, first_row: int, k: int, is_edge: float
) -> float:
    x, y = state.batch[first_row + ENDPOINT_X, k], state.batch[first_row + ENDPOINT_Y, k]
    return compute_dipole_term(state.nodes, node, x, y, is_edge)


@jit_inline
def _is_undecided(batch: Floats, k: int, log_odds: float, max_change: float) -> bool:
    """Whether a change of up to ``max_change`` in the log-odds can matter for the pair.

    It can if it reaches the threshold, or if the pair may mix slowly, which must be reported.
    """
    low, high = log_odds + min(max_change, 0.0), log_odds + max(max_change, 0.0)
    threshold = batch[BATCH_THRESHOLD, k]
    slow_log_odds = batch[BATCH_CANDIDATE_LOG_ODDS, k] + _SLOW_MIXING_LOG_ODDS
    return ((low <= threshold) & (threshold < high)) | (high > slow_log_odds)


@jit_inline
def _update_pair(state: SweepState, ensemble: Ensemble, pair: int, k: int) -> None:
    """Update the pair in column ``k`` of the batch."""
    batch, nodes, i, j = state.batch, state.nodes, state.pairs[pair, 0], state.pairs[pair, 1]
    is_edge, threshold = batch[BATCH_IS_EDGE, k], batch[BATCH_THRESHOLD, k]
    coupling = ensemble.coupling
    dipole_i = _compute_dipole_term(state, i, BATCH_FIRST, k, is_edge)
    dipole_j = _compute_dipole_term(state, j, BATCH_SECOND, k, is_edge)
    degree_i, degree_j = state.degree[i] - is_edge, state.degree[j] - is_edge
    log_odds = batch[BATCH_LOG_ODDS, k] + coupling * (dipole_i + dipole_j)
    if max(degree_i, degree_j) <= ensemble.max_sum_degree:
        # As Re h <= 1, an endpoint's excess is at most its dipole term plus its degree.
        max_change = -coupling * (dipole_i + dipole_j + degree_i + degree_j)
        if _is_undecided(batch, k, log_odds, max_change):
            if degree_i > degree_j:  # The shorter sum comes first, and often decides.
                i, j, dipole_i, dipole_j, degree_j = j, i, dipole_j, dipole_i, degree_i
            holonomy_sum = sum_holonomies(state, ensemble.geodesic, i, j, int(is_edge))
            log_odds -= coupling * (holonomy_sum + dipole_i)
            if _is_undecided(batch, k, log_odds, -coupling * (dipole_j + degree_j)):
                holonomy_sum = sum_holonomies(state, ensemble.geodesic, j, i, int(is_edge))
                log_odds -= coupling * (holonomy_sum + dipole_j)
        flip = (log_odds > threshold) != (is_edge > 0)
    else:
        flip, rate = (log_odds > threshold) != (is_edge > 0), 2.0 * abs(coupling)
        # The excess cannot raise the log-odds above this bound. A candidate that fails even at the
        # bound is rejected, which is equivalent to drawing it with a q no larger than that p.
        max_log_odds = log_odds + (rate * (degree_i + degree_j) if coupling < 0 else 0.0)
        if (is_edge > 0) | (max_log_odds > threshold):
            # Often the draws alone show that no neighbor can trigger the correction.
            draws = draw_next_uniform(state), draw_next_uniform(state)
            if (draws[0] < rate * degree_i) | (draws[1] < rate * degree_j):
                odds_against = batch[BATCH_CANDIDATE_ODDS, k]
                flip, log_odds = correct_acceptance(
                    state, ensemble, pair, draws, log_odds, max_log_odds, odds_against, flip
                )
    batch[BATCH_LOG_ODDS, k] = log_odds
    if flip:
        sign, batch[BATCH_IS_EDGE, k] = 1.0 - 2.0 * is_edge, 1.0 - is_edge
        for side in int_range(2):
            node, first_row = state.pairs[pair, side], BATCH_FIRST + side * ENDPOINT_ROW_COUNT
            nodes[node, NODE_DIPOLE_X] += sign * batch[first_row + ENDPOINT_X, k]
            nodes[node, NODE_DIPOLE_Y] += sign * batch[first_row + ENDPOINT_Y, k]
        if is_edge:
            remove_edge(state, pair)
        else:
            add_edge(state, pair)
