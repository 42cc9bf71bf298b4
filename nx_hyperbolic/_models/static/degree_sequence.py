"""Check the arguments ``bipartite`` and ``expected_degrees``.

The expected degrees that independent edges can give are the convex hull of the graphical sequences.
It is described by the Erdős-Gallai inequalities, or for two sides the Gale-Ryser inequalities,
applied to real numbers. Neither integer values nor an even sum are required.
"""

from contextlib import suppress
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.labels import order_by_node_index
from nx_hyperbolic._core.types import Floats, Ints

from .node_classes import split_by_side

# Sums may differ by this fraction, which covers the rounding error of float32 input.
_SUM_TOLERANCE = 1e-6


def check_sides(bipartite: Any, n: int) -> Ints:
    """Return the side of each node, 0 or 1."""
    values = order_by_node_index("bipartite", bipartite, n)
    with suppress(ValueError):  # `check_array` reports a ragged sequence.
        if (flags := np.asarray(values)).dtype == bool:
            values = flags.astype(float)
    values = _check_node_values("bipartite", values, n)
    checks.check_elementwise("bipartite", values, (values == 0) | (values == 1), "0 or 1")
    return values.astype(np.int64)


def check_expected_degrees(expected_degrees: Any, n: int, sides: Ints | None) -> Floats:
    """Return the expected degree of each node, or raise ParameterError if they are infeasible."""
    degrees = _check_node_values("expected_degrees", expected_degrees, n)
    checks.check_elementwise("expected_degrees", degrees, degrees >= 0, ">= 0")
    max_degree = n - 1 if sides is None else np.bincount(sides, minlength=2)[1 - sides]
    limit = f"n - 1 = {n - 1}" if sides is None else "the size of the other side"
    checks.check_elementwise("expected_degrees", degrees, degrees <= max_degree, f"at most {limit}")
    side_degrees = [np.sort(values) for values in split_by_side(degrees, sides)]
    first_sum, last_sum = float(side_degrees[0].sum()), float(side_degrees[-1].sum())
    if abs(first_sum - last_sum) > _SUM_TOLERANCE * first_sum:
        raise checks.ParameterError(
            "expected_degrees must have the same sum on both sides of bipartite, since each edge "
            f"has one end on each; got {first_sum:.8g} on side 0 and {last_sum:.8g} on side 1"
        )
    _check_largest_sums(side_degrees[0], side_degrees[-1], sides is not None)
    return degrees


def _check_node_values(name: str, values: Any, n: int) -> Floats:
    array = checks.check_array(name, order_by_node_index(name, values, n))
    if array.shape != (n,):
        raise checks.ParameterError(
            f"{name} must hold one number for each of the n={n} nodes; got shape {array.shape}"
        )
    return array


def _check_largest_sums(degrees: Floats, other_degrees: Floats, is_bipartite: bool) -> None:
    """Raise if the k largest ``degrees`` sum to more than their possible neighbors can supply.

    Both arrays are ascending. They are the same array unless ``is_bipartite``.
    """
    k = np.arange(1.0, len(degrees) + 1)
    largest_sums = degrees[::-1].cumsum()
    # Each node outside the k largest has at most min(its degree, k) edges to them.
    outside_count = len(other_degrees) - (0 * k if is_bipartite else k)
    below_count = np.minimum(other_degrees.searchsorted(k), outside_count).astype(np.int64)
    limits = np.append(0.0, other_degrees.cumsum())[below_count] + k * (outside_count - below_count)
    if not is_bipartite:
        limits += k * (k - 1)
    if (is_exceeded := largest_sums * (1 - 2 * _SUM_TOLERANCE) > limits).any():
        index = int(is_exceeded.argmax())
        side, criterion = (" on side 0", "Gale-Ryser") if is_bipartite else ("", "Erdős-Gallai")
        raise checks.ParameterError(
            f"expected_degrees must satisfy the {criterion} inequalities: the sum of the "
            f"{index + 1} largest{side} can be at most {limits[index]:.8g}, given the other "
            f"nodes' expected degrees; got {largest_sums[index]:.8g}"
        )
