"""The exact keys of candidates."""

import math

import numba
import numpy as np
from scipy import stats

from nx_hyperbolic._sampler import state
from nx_hyperbolic._sampler.arrivals import store_random_keys


def test_probabilities_below_the_16_bit_resolution_are_exact():
    """At p = 2**-18, a quarter of the near pairs whose leading 16 bits are 0 become edges."""
    p, T, count = 2.0**-18, 0.5, 2**16
    # In a new `Scratch`, every candidate is a near pair at distance 0 whose leading bits are 0.
    scratch = state.allocate_scratch(1, 2, 8, count)
    scratch.queries[state.QUERY_CUTOFF] = 2 * T * math.log(p / (1 - p))
    scratch.queries[state.QUERY_LINEAR_THRESHOLD] = 1
    model = state.EdgeModel(np.zeros(1), np.zeros(1), np.empty(0, np.int64), 0.0, T)
    store_keys = numba.njit(
        lambda model, scratch: store_random_keys(model, scratch, count, 1, False)
    )
    assert stats.binomtest(store_keys(model, scratch), count, 1 / 4).pvalue > 1e-3
