"""The selection of the arrivals with the smallest keys."""

import math

import numba
import numpy as np

from nx_hyperbolic._sampler import state, tree
from nx_hyperbolic._sampler.selection import mask_smallest_keys, write_smallest_key_edges


def test_smallest_keys_are_selected_with_ties_and_near_ties():
    @numba.njit
    def write_edges(scratch, size, max_count, edges):
        mask = mask_smallest_keys(scratch, 3, 3 + size, max_count, False)
        return write_smallest_key_edges(scratch, 3, 3 + size, max_count, False, mask, edges, 0, 99)

    rng, scratch = np.random.default_rng(1), state.allocate_scratch(100, 2, 8, 100)
    scratch.points[tree.POINT_NODE, :100] = np.arange(100)
    scratch.candidate_indices[state.INDEX_POINT, 3:103] = np.arange(100)
    for spread in (1e300, 1.0, 1e-7, 1e-14, 0.0) * 200:
        size, max_count = rng.integers(0, 70), rng.integers(1, 20)
        keys = rng.choice([-3.0, 3.0]) + spread * rng.normal(size=size)
        keys[rng.random(size) < 0.3] = math.inf
        scratch.candidates[:], edges = -1e300, np.zeros((20, 2), np.int64)
        scratch.candidates[state.CANDIDATE_KEY, 3 : 3 + size] = keys
        expected = np.argsort(keys, kind="stable")[: min(max_count, np.isfinite(keys).sum())]
        assert sorted(edges[: write_edges(scratch, size, max_count, edges), 0]) == sorted(expected)
