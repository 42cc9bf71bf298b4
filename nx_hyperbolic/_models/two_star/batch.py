"""The values of a batch of pairs that do not depend on the graph, computed in SIMD vectors."""

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._numerics.metric import separation_to_expm1_distance
from nx_hyperbolic._simd.math import exp, log, log1p
from nx_hyperbolic._simd.memory import load, store
from nx_hyperbolic._simd.ops import minimum, where
from nx_hyperbolic._simd.random import draw_uniform
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .adjacency import SweepState
from .ensemble import Ensemble
from .geometry import (
    NODE_CANDIDATE_EXPM1_RADIUS,
    NODE_COSINE,
    NODE_EXPM1_RADIUS,
    compute_pair_separation,
    compute_relative_position,
    load_points,
    subtract_half_angles,
)
from .neighbors import BATCH_UNIFORMS

# Rows of `SweepState.batch`, with one column per pair: whether it is an edge, its log-odds, its
# log-odds as a candidate, the odds against it as a candidate, and the log-odds above which it is an
# edge after the update.
BATCH_IS_EDGE, BATCH_LOG_ODDS, BATCH_CANDIDATE_LOG_ODDS, BATCH_CANDIDATE_ODDS, BATCH_THRESHOLD = (
    range(BATCH_UNIFORMS + 1, BATCH_UNIFORMS + 6)
)
# Each endpoint has a block of rows, starting at BATCH_FIRST or BATCH_SECOND: the first columns of
# the node table, and the relative position of the other endpoint.
ENDPOINT_X, ENDPOINT_Y, ENDPOINT_ROW_COUNT = range(
    NODE_CANDIDATE_EXPM1_RADIUS + 1, NODE_CANDIDATE_EXPM1_RADIUS + 4
)
BATCH_FIRST, BATCH_SECOND = BATCH_THRESHOLD + 1, BATCH_THRESHOLD + 1 + ENDPOINT_ROW_COUNT
# `estimate_energy` also stores a pair's index, and a two-star's third `Point` and weight.
BATCH_PAIR, BATCH_WEIGHT, BATCH_THIRD = range(
    BATCH_SECOND + ENDPOINT_ROW_COUNT, BATCH_SECOND + ENDPOINT_ROW_COUNT + 3
)
BATCH_SHAPE = BATCH_THIRD + NODE_COSINE + 1, 17 * SIMD_WIDTH


@jit_inline
def copy_endpoints(state: SweepState, pair: int, k: int) -> None:
    i, j = state.pairs[pair, 0], state.pairs[pair, 1]
    for column in int_range(NODE_CANDIDATE_EXPM1_RADIUS + 1):
        state.batch[BATCH_FIRST + column, k] = state.nodes[i, column]
        state.batch[BATCH_SECOND + column, k] = state.nodes[j, column]


@jit_helper
def fill_static_log_odds(
    batch: Floats, ensemble: Ensemble, count: int, column: int, row: int
) -> None:
    """Store in ``row`` the log-odds at J = 0, for the radii in ``column`` of the node table."""
    # In short loops, the processor overlaps more iterations.
    for k in int_range(0, count, SIMD_WIDTH):
        u, v = load(batch, BATCH_FIRST + column, k), load(batch, BATCH_SECOND + column, k)
        sine = subtract_half_angles(
            load_points(batch, BATCH_FIRST, k), load_points(batch, BATCH_SECOND, k)
        )[0]
        store(batch, row, k, separation_to_expm1_distance(compute_pair_separation(u, v, sine)))
    for k in int_range(0, count, SIMD_WIDTH):
        u, v = load(batch, BATCH_FIRST + column, k), load(batch, BATCH_SECOND + column, k)
        log_odds = (ensemble.R - log1p(load(batch, row, k))) * (0.5 / ensemble.T)
        store(batch, row, k, where(0.0 <= minimum(u, v), log_odds, 700.0))


@jit_helper
def fill_batch(state: SweepState, ensemble: Ensemble, first: int, count: int, stream: int) -> None:
    """Compute, for ``count`` pairs from ``first`` on, all that does not depend on the graph."""
    batch = state.batch
    for k in int_range(count):
        batch[BATCH_IS_EDGE, k] = state.present[first + k]
        copy_endpoints(state, first + k, k)
    for side in int_range(2):
        own_row = BATCH_FIRST + side * ENDPOINT_ROW_COUNT
        other_row = BATCH_SECOND - side * ENDPOINT_ROW_COUNT
        for k in int_range(0, count, SIMD_WIDTH):
            endpoint, other = load_points(batch, own_row, k), load_points(batch, other_row, k)
            x, y = compute_relative_position(ensemble.geodesic, endpoint, other)
            store(batch, own_row + ENDPOINT_X, k, x)
            store(batch, own_row + ENDPOINT_Y, k, y)
    fill_static_log_odds(batch, ensemble, count, NODE_EXPM1_RADIUS, BATCH_LOG_ODDS)
    fill_static_log_odds(
        batch, ensemble, count, NODE_CANDIDATE_EXPM1_RADIUS, BATCH_CANDIDATE_LOG_ODDS
    )
    for k in int_range(0, count, SIMD_WIDTH):
        store(batch, BATCH_CANDIDATE_ODDS, k, exp(0.0 - load(batch, BATCH_CANDIDATE_LOG_ODDS, k)))
    # The threshold is the log-odds at which the flip probability equals the draw.
    for k in int_range(0, count, SIMD_WIDTH):
        draw, q = draw_uniform(stream + k), 1.0 / (1.0 + load(batch, BATCH_CANDIDATE_ODDS, k))
        is_edge = 0.0 < load(batch, BATCH_IS_EDGE, k)
        numerator = where(is_edge, minimum(1.0 - draw, q), draw * q)
        store(batch, BATCH_THRESHOLD, k, numerator / where(is_edge, draw, 1.0 - numerator))
    for k in int_range(0, count, SIMD_WIDTH):
        store(batch, BATCH_THRESHOLD, k, log(load(batch, BATCH_THRESHOLD, k)))
