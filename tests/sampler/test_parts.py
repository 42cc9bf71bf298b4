"""The division of the edges among the parts of ``part=(k, K)``."""

import numpy as np
import pytest

import nx_hyperbolic as nxh


def make_planted_clique_case(n):
    rng = np.random.default_rng(0)
    radii, angles = 22 - rng.exponential(0.5, n).clip(0, 20), rng.uniform(0, 2 * np.pi, n)
    radii[:300], angles[:300] = 21.9, 1.0
    return (
        nxh.arrays.random_hyperbolic,
        (n, None, None, 0.1),
        {"coordinates": (radii, angles), "R": 22},
    )


@pytest.mark.parametrize(
    ("generator", "arguments", "keywords"),
    [
        (nxh.arrays.random_hyperbolic, (40_000, 10, 2.1, 0.5), {}),
        (nxh.arrays.epso, (40_000, 1, 4, 0.9, 0.5), {}),
        make_planted_clique_case(40_000),
    ],
)
def test_parts_are_even_with_hubs_and_cliques(generator, arguments, keywords):
    whole = generator(*arguments, **keywords, seed=1).edges
    parts = [generator(*arguments, **keywords, seed=1, part=(k, 16)).edges for k in range(16)]
    assert max(map(len, parts)) < 1.2 * len(whole) / 16
    keys = [np.sort(edges @ [40_000, 1]) for edges in (whole, np.concatenate(parts))]
    assert np.array_equal(*keys)
