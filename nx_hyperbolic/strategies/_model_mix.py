"""The models and regimes that `sample_graphs` mixes.

A tuple of options lists a value several times to make it more probable.
"""

import functools
import random
from collections.abc import Callable
from typing import Any

from nx_hyperbolic import arrays
from nx_hyperbolic.network import HyperbolicNetwork

type Pairs = list[tuple[int, int]]

_PART_COUNTS = (1, 1, 1, 1, 1, 1, 2, 3)
_DIMENSIONS = (2, 2, 3, 4)
_RESCALED_TEMPERATURES = (0.0, 0.1, 0.5, 0.9, 2.0, 5.0)
_OUT_DEGREES = (1, 2, 2, 3, 3, 4, 6)


def _select_common_arguments(rng: random.Random, d: int) -> dict[str, Any]:
    T = rng.choice(_RESCALED_TEMPERATURES) / (d - 1)
    return {"T": T, "seed": rng.getrandbits(32), "workers": 1}


def _sample_dpso(n: int, m: int, rng: random.Random) -> HyperbolicNetwork:
    d = rng.choice(_DIMENSIONS)
    return arrays.dpso(n, m, rng.uniform(0.1, 1), d=d, **_select_common_arguments(rng, d))


def _sample_fpso(n: int, m: int, rng: random.Random) -> HyperbolicNetwork:
    beta, f = rng.uniform(0.1, 1), rng.uniform(1, 5)
    return arrays.fpso(n, m, beta, f=f, **_select_common_arguments(rng, 2))


def _sample_npso(n: int, m: int, rng: random.Random) -> HyperbolicNetwork:
    # With d = 2 and the integral cutoff, nPSO needs only one kernel that dPSO does not need.
    beta, communities = rng.uniform(0.1, 1), rng.randint(2, 5)
    arguments = _select_common_arguments(rng, 2)
    return arrays.npso(n, m, beta, communities=communities, cutoff="integral", **arguments)


def _sample_epso(n: int, m: int, rng: random.Random) -> HyperbolicNetwork:
    L, beta = rng.uniform(-0.5, 1), rng.uniform(0.1, 1)
    return arrays.epso(n, m - rng.random() / 2, L, beta, **_select_common_arguments(rng, 2))


def _sample_random_hyperbolic(n: int, m: int, rng: random.Random) -> HyperbolicNetwork:
    mean_degree, gamma, d = min(2 * m, 0.45 * (n - 1)), rng.uniform(2.1, 5), rng.choice(_DIMENSIONS)
    return arrays.random_hyperbolic(n, mean_degree, gamma, d=d, **_select_common_arguments(rng, d))


def _sample_bipartite(n: int, m: int, rng: random.Random) -> HyperbolicNetwork:
    side_size, gamma, d = rng.randint(1, n // 2), rng.uniform(2.1, 5), rng.choice(_DIMENSIONS)
    mean_degree = min(2 * m, 0.9 * side_size * (n - side_size) / n)
    sides = [node < side_size for node in range(n)]
    arguments = _select_common_arguments(rng, d)
    return arrays.random_hyperbolic(n, mean_degree, gamma, d=d, bipartite=sides, **arguments)


#: Each function returns a network of n >= 3 nodes and about m * n edges. The two-star model is
#: represented by its case J = 0, the random hyperbolic graph: its Markov chain has kernels of its
#: own to compile, and takes many times as long for each graph.
_MODEL_SAMPLERS: tuple[Callable[[int, int, random.Random], HyperbolicNetwork], ...] = (
    _sample_dpso,
    _sample_fpso,
    _sample_npso,
    _sample_epso,
    _sample_random_hyperbolic,
    _sample_bipartite,
)


@functools.cache
def precompile_models() -> None:
    """Compile or load every kernel that `sample_model_edges` calls."""
    for sample_model in _MODEL_SAMPLERS:
        rng, is_positive_values = random.Random(0), set[bool]()
        while len(is_positive_values) < 2:  # T = 0 and T > 0 take different code paths.
            is_positive_values.add(sample_model(20, 2, rng).params["T"] > 0)


def sample_model_edges(n: int, rng: random.Random) -> Pairs:
    """Return the edges of a disjoint union of model networks with ``n`` nodes in total."""
    ends = sorted(rng.randint(0, n) for _ in range(rng.choice(_PART_COUNTS) - 1))
    pairs: Pairs = []
    for start, stop in zip([0, *ends], [*ends, n], strict=True):
        if stop - start == 2:
            pairs.append((start, start + 1))
        elif stop - start > 2:
            network = rng.choice(_MODEL_SAMPLERS)(stop - start, rng.choice(_OUT_DEGREES), rng)
            pairs += map(tuple, (network.edges + start).tolist())
    return pairs
