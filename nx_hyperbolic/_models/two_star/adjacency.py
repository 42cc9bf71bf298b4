"""The two-star chain's graph during a sweep: constant-time insertion, deletion and access."""

from dataclasses import dataclass

import numpy as np

from nx_hyperbolic._compiler.jit import jit_helper, jit_inline, jit_kernel
from nx_hyperbolic._compiler.records import UnsignedIndexRecord
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._sampler.collect import get_endpoint_labels


@dataclass(frozen=True)
class SweepState(UnsignedIndexRecord):
    """The state during one sweep."""

    nodes: Floats  # see `geometry.make_node_table`
    degree: Ints
    pairs: Ints  # (P, 2): every edge and candidate, sorted, smaller endpoint first
    present: Ints  # whether each pair is an edge now
    offsets: Ints  # where each node's neighbors start in `neighbors`
    # (2P + SIMD_WIDTH, 2): a neighbor, and the pair's index. Unused entries hold some node too.
    neighbors: Ints
    slots: Ints  # (P, 2): an edge's index among the neighbors of each endpoint
    batch: Floats  # scratch rows, which `batch` and `neighbors` define
    stream: Ints  # one item: the position in the random stream


@jit_kernel
def write_candidate_keys(pairs: Ints, labels: Ints, keys: Ints) -> None:
    """Write the `build_adjacency` keys of candidates between the nodes ``labels[pairs]``."""
    for k in int_range(len(pairs)):
        i, j = get_endpoint_labels(labels, pairs, k)
        keys[k] = j << 32 | i << 1


@jit_helper
def build_adjacency(keys: Ints, state: SweepState) -> int:
    """Fill the adjacency lists from sorted keys, and return the number of distinct pairs.

    A key is (larger node << 32 | smaller node << 1 | is an edge). ``keys`` are overwritten.
    """
    pairs, offsets, count = state.pairs, state.offsets, 0
    for k in int_range(len(keys)):
        pairs[count, 0], pairs[count, 1] = keys[k] >> 1 & 0x7FFFFFFF, keys[k] >> 32
        state.present[count] = keys[k] & 1
        # A candidate that is an edge too is overwritten by the edge, which follows it.
        count += k + 1 == len(keys) or keys[k + 1] >> 1 != keys[k] >> 1
    for node in int_range(len(offsets)):
        offsets[node] = 0
    for k in int_range(count):
        offsets[pairs[k, 0]] += 1
        offsets[pairs[k, 1]] += 1
    start = 0
    for node in int_range(len(offsets)):
        offsets[node], state.degree[node], start = start, 0, start + offsets[node]
    # The edges are listed first, because a branch on ``present`` would often be mispredicted.
    edge_count = 0
    for k in int_range(count):
        keys[edge_count] = k
        edge_count += state.present[k]
    for k in int_range(edge_count):
        add_edge(state, keys[k])
    return count


@jit_inline
def add_edge(state: SweepState, pair: int) -> None:
    """Make a pair an edge."""
    state.present[pair] = 1
    for side in int_range(2):
        node = state.pairs[pair, side]
        slot = state.slots[pair, side] = state.degree[node]
        entry = state.offsets[node] + slot
        state.neighbors[entry, 0], state.neighbors[entry, 1] = state.pairs[pair, 1 - side], pair
        state.degree[node] += 1


@jit_inline
def remove_edge(state: SweepState, pair: int) -> None:
    """Delete an edge. At each endpoint, the last neighbor moves to the vacant entry."""
    state.present[pair] = 0
    for side in int_range(2):
        node, slot = state.pairs[pair, side], state.slots[pair, side]
        state.degree[node] -= 1
        last, vacant_entry = state.offsets[node] + state.degree[node], state.offsets[node] + slot
        other, moved = state.neighbors[last, 0], state.neighbors[last, 1]
        state.neighbors[vacant_entry, 0], state.neighbors[vacant_entry, 1] = other, moved
        state.slots[moved, int(node > other)] = slot


@jit_helper
def write_edge_keys(state: SweepState, count: int, keys: Ints) -> int:
    """Write the keys of the present pairs, and return their number."""
    edge_count = 0
    for k in int_range(count):
        keys[edge_count] = np.int64(state.pairs[k, 1]) << 32 | np.int64(state.pairs[k, 0]) << 1 | 1
        edge_count += state.present[k]
    return edge_count
