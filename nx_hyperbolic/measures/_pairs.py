"""Select the pairs of nodes over which a score is computed."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Ints, Seed
from nx_hyperbolic._inputs.read import Network, read_nodes, read_pair_indices

type Pairs = int | Iterable[tuple[Hashable, Hashable]] | None


def select_pairs(G: Network, pairs: Pairs, seed: Seed) -> tuple[Ints, Ints] | None:
    """The node indices of the pairs' two endpoints, or None for all pairs."""
    context = ExecutionContext(seed, workers=1, progress=False)
    if pairs is None:
        return None
    if np.iterable(pairs) and not isinstance(pairs, str):
        return _read_explicit_pairs(G, pairs)
    n, count = len(read_nodes(G)), checks.check_integer("pairs", pairs, 1)
    if count >= n * (n - 1):
        return None
    checks.check_memory(48.0 * count, f"a sample of pairs={count:,}", "reduce pairs")
    with context.start_execution(work=0):
        rng = context.make_rng("pairs")
    first = rng.integers(n, size=count)
    return first, (first + rng.integers(1, n, size=count)) % n


def _read_explicit_pairs(G: Network, pairs: Iterable[Any]) -> tuple[Ints, Ints]:
    first, second = read_pair_indices(G, pairs)
    if not len(first):
        raise checks.make_parameter_error(
            "pairs", pairs, "None, a count, or at least one pair of nodes"
        )
    if (is_self_pair := first == second).any():
        k = int(is_self_pair.argmax())
        node = list(read_nodes(G))[first[k]]
        raise checks.make_parameter_error(
            f"pairs[{k}]", (node, node), "two different nodes of the graph"
        )
    return first, second
