"""At T > 0, find the arrivals among the candidates, by computing their keys in float64.

The work is split into short loops over the candidates of several queries, so that the processor can
overlap the iterations of each loop.
"""

import math

from nx_hyperbolic._compiler.jit import jit_helper
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._numerics.metric import separation_to_distance
from nx_hyperbolic._simd.math import exp, log, log1p
from nx_hyperbolic._simd.memory import gather_from_row, load, store
from nx_hyperbolic._simd.ops import broadcast, make_prefix_mask, maximum, minimum, popcount, where
from nx_hyperbolic._simd.random import draw_uniform
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .candidates import gather_points, gather_queries
from .near_filter import DRAW_BITS
from .separations import store_exact_separations
from .state import (
    CANDIDATE_DRAW,
    CANDIDATE_KEY,
    INDEX_PAIR,
    POINT_EVENT_DRAW,
    QUERY_CUTOFF,
    QUERY_KEY_THRESHOLD,
    QUERY_LINEAR_THRESHOLD,
    EdgeModel,
    Scratch,
)

_DRAW_RESOLUTION = 2.0**-DRAW_BITS
_BELOW_ONE = 1 - 2.0**-53


@jit_helper
def store_random_keys(
    model: EdgeModel, scratch: Scratch, candidate_count: int, rng_counter: int, has_log_keys: bool
) -> int:
    """At T > 0, store the candidates' keys, and count the arrivals.

    With independent edges the key is U / p. With fixed out-degrees it is E / p, or 2T ln(E / p) if
    ``has_log_keys``, which is finite at any T. Consumes ``candidate_count`` random numbers, rounded
    up to a multiple of SIMD_WIDTH.
    """
    store_exact_separations(scratch, 0, candidate_count, CANDIDATE_KEY)
    candidates, indices, inverse_2T = scratch.candidates, scratch.candidate_indices, 0.5 / model.T
    for k in int_range(0, candidate_count, SIMD_WIDTH):
        distances = separation_to_distance(load(candidates, CANDIDATE_KEY, k))
        store(candidates, CANDIDATE_KEY, k, distances)
    for k in int_range(0, candidate_count, SIMD_WIDTH):
        # A near pair's leading bits are completed by an independent uniform variate.
        leading_bits = gather_from_row(scratch.near_draws, 0, indices, INDEX_PAIR, k)
        near_draws = _DRAW_RESOLUTION * (leading_bits + draw_uniform(rng_counter + k))
        event_draws = gather_points(scratch, POINT_EVENT_DRAW, k)
        draws = where(event_draws < 0.0, 0.0 - event_draws, minimum(near_draws, _BELOW_ONE))
        store(candidates, CANDIDATE_DRAW, k, draws)
    # With fixed out-degrees, convert U to E = -ln(1 - U).
    for k in int_range(0, candidate_count if len(model.offsets) else 0, SIMD_WIDTH):
        store(candidates, CANDIDATE_DRAW, k, 0.0 - log1p(0.0 - load(candidates, CANDIDATE_DRAW, k)))
    for k in int_range(0, candidate_count, SIMD_WIDTH):
        excess = load(candidates, CANDIDATE_KEY, k) - gather_queries(scratch, QUERY_CUTOFF, k)
        # 1 / p = 1 + exp(excess / 2T). For logarithmic keys, a positive excess is factored out of
        # the logarithm, so that the exponential cannot overflow.
        factored_excess = maximum(excess, 0.0) if has_log_keys else broadcast(0.0)
        odds_against = exp((excess - 2.0 * factored_excess) * inverse_2T)
        keys = load(candidates, CANDIDATE_DRAW, k) * (1.0 + odds_against)
        keys = factored_excess + 2.0 * model.T * log(keys) if has_log_keys else keys
        store(candidates, CANDIDATE_KEY, k, keys)
    threshold_row = QUERY_KEY_THRESHOLD if has_log_keys else QUERY_LINEAR_THRESHOLD
    arrival_count = 0
    for k in int_range(0, candidate_count, SIMD_WIDTH):
        keys = load(candidates, CANDIDATE_KEY, k)
        is_arrival = keys < gather_queries(scratch, threshold_row, k)
        store(candidates, CANDIDATE_KEY, k, where(is_arrival, keys, math.inf))
        arrival_count += popcount(is_arrival & make_prefix_mask(candidate_count - k))
    return arrival_count
