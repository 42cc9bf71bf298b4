"""Sums over a node's neighbors, and random neighbors, during a sweep."""

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._simd.memory import store
from nx_hyperbolic._simd.ops import broadcast, make_prefix_mask, reduce_sum, where
from nx_hyperbolic._simd.random import draw_uniform
from nx_hyperbolic._simd.types import SIMD_WIDTH

from .adjacency import SweepState
from .geometry import (
    NODE_DIPOLE_X,
    NODE_DIPOLE_Y,
    broadcast_point,
    compute_holonomy_real,
    gather_points,
)

# The first row of `SweepState.batch` holds buffered uniforms.
BATCH_UNIFORMS = 0


@jit_inline
def draw_next_uniform(state: SweepState) -> float:
    """Return the next uniform. The stream must start at a multiple of `SIMD_WIDTH`."""
    lane = state.stream[0] & SIMD_WIDTH - 1
    if lane == 0:
        store(state.batch, BATCH_UNIFORMS, 0, draw_uniform(state.stream[0]))
    state.stream[0] += 1
    return state.batch[BATCH_UNIFORMS, lane]


@jit_inline
def select_neighbor(state: SweepState, pair: int, node: int, uniform: float) -> int:
    """Return a random neighbor of an endpoint of ``pair``, other than the second endpoint.

    If there is no such neighbor, the result is an arbitrary node.
    """
    is_edge = state.present[pair]
    slot = int(uniform * (state.degree[node] - is_edge))
    slot += is_edge & (slot >= state.slots[pair, int(node == state.pairs[pair, 1])])
    return int(state.neighbors[state.offsets[node] + slot, 0])


@jit_inline
def compute_dipole_term(nodes: Floats, node: int, x: float, y: float, is_edge: float) -> float:
    """Return the partner's relative position (x, y) times the dipole of the other neighbors."""
    dipole_x, dipole_y = nodes[node, NODE_DIPOLE_X], nodes[node, NODE_DIPOLE_Y]
    return x * (dipole_x - is_edge * x) + y * (dipole_y - is_edge * y)


@jit_helper
def sum_holonomies(state: SweepState, geodesic: bool, i: int, j: int, is_edge: int) -> float:
    """Return the sum of Re h^i_jk over the neighbors k of i other than j."""
    nodes, sums = state.nodes, broadcast(0.0)
    center, partner = broadcast_point(nodes, i), broadcast_point(nodes, j)
    stop = state.offsets[i] + state.degree[i]
    for first in int_range(state.offsets[i], stop, SIMD_WIDTH):
        other = gather_points(nodes, state.neighbors, first)
        real = compute_holonomy_real(geodesic, center, partner, other)
        sums = sums + where(make_prefix_mask(stop - first), real, 0.0)
    return reduce_sum(sums) - is_edge  # If j is a neighbor, the sums include Re h^i_jj = 1.
