"""An estimate of the graph's energy, for the convergence test."""

from nx_hyperbolic._compiler.jit import jit_helper
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._simd.memory import load
from nx_hyperbolic._simd.ops import broadcast, make_prefix_mask, reduce_sum, where
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .adjacency import SweepState
from .batch import (
    BATCH_FIRST,
    BATCH_LOG_ODDS,
    BATCH_PAIR,
    BATCH_SECOND,
    BATCH_THIRD,
    BATCH_WEIGHT,
    ENDPOINT_ROW_COUNT,
    copy_endpoints,
    fill_static_log_odds,
)
from .ensemble import Ensemble
from .geometry import NODE_COSINE, NODE_EXPM1_RADIUS, compute_holonomy_real, load_points
from .neighbors import draw_next_uniform, select_neighbor

_ENERGY_SAMPLE_SIZE = 20_000


@jit_helper
def estimate_energy(state: SweepState, ensemble: Ensemble, pair_count: int) -> float:
    """Estimate H / T without bias, from evenly spaced pairs and one two-star per endpoint."""
    batch, stride, total = state.batch, 1 + pair_count // _ENERGY_SAMPLE_SIZE, broadcast(0.0)
    pair = int(draw_next_uniform(state) * stride)
    while pair < pair_count:
        count = 0
        while pair < pair_count and count < batch.shape[1]:
            batch[BATCH_PAIR, count] = pair
            count, pair = count + state.present[pair], pair + stride
        for k in int_range(count):
            copy_endpoints(state, int(batch[BATCH_PAIR, k]), k)
        fill_static_log_odds(batch, ensemble, count, NODE_EXPM1_RADIUS, BATCH_LOG_ODDS)
        for side in int_range(2):
            for k in int_range(count):
                edge = int(batch[BATCH_PAIR, k])
                node = state.pairs[edge, side]
                third = select_neighbor(state, edge, node, draw_next_uniform(state))
                batch[BATCH_WEIGHT, k] = ensemble.coupling * (state.degree[node] - 1)
                for column in int_range(NODE_COSINE + 1):
                    batch[BATCH_THIRD + column, k] = state.nodes[third, column]
            for k in int_range(0, count, SIMD_WIDTH):
                center = load_points(batch, BATCH_FIRST + side * ENDPOINT_ROW_COUNT, k)
                partner = load_points(batch, BATCH_SECOND - side * ENDPOINT_ROW_COUNT, k)
                real = compute_holonomy_real(
                    ensemble.geodesic, center, partner, load_points(batch, BATCH_THIRD, k)
                )
                energy = load(batch, BATCH_WEIGHT, k) * real - load(batch, BATCH_LOG_ODDS, k)
                total = total + where(make_prefix_mask(count - k), energy, 0.0)
    return 0.5 * reduce_sum(total) * stride
