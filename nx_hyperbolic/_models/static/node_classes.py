"""Expected edge counts on uniform directions, from a few dozen classes of nodes, at zeta = 1."""

import functools

import numpy as np

from nx_hyperbolic._core.types import Floats, Ints
lazy from nx_hyperbolic._numerics.angular_average import make_quadrature
lazy from nx_hyperbolic._numerics.reproducible_math import sum_sequentially

lazy from .calibration_kernels import fill_gauss_rule, fill_mean_probabilities
lazy from .incomplete_beta import compute_cap_fraction

#: The default ratio between the last and the first rank in a radial bin.
FINE_BIN_RATIO = 1.5
# This exceeds the size of a rule with FINE_BIN_RATIO for `checks.MAX_NODES` nodes.
_MAX_RULE_SIZE = 128


class NodeClasses:
    """Classes of nodes that share a radius. ``side_sizes`` holds the class sizes of each side.

    With one side, all pairs of nodes can be edges. With two, only those across the sides can.
    """

    def __init__(self, side_sizes: list[Floats], T: float, d: int) -> None:
        self.sizes, self.T, self.d = np.concatenate(side_sizes), T, d
        self.pairs, is_diagonal, multiplicity = _list_class_pairs(*map(len, side_sizes))
        first_size, second_size = self.sizes.take(self.pairs)
        self.pair_counts = first_size * (second_size - is_diagonal) * multiplicity
        self._quadrature, self._scratch = make_quadrature(T, d), np.empty(len(self.sizes))

    def compute_probabilities(self, radius: Floats, R: float) -> Floats:
        """Return the mean edge probability of each of ``pairs``, given each class's ``radius``."""
        output = np.empty(len(self.pair_counts))
        fill_mean_probabilities(
            self._quadrature, float(self.T), float(R), radius, self.pairs, self._scratch, output
        )
        return output if self.T else compute_cap_fraction(output, self.d)

    def compute_edge_count(self, radius: Floats, R: float) -> float:
        """Return the expected number of edges."""
        return sum_sequentially(self.pair_counts * self.compute_probabilities(radius, R))

    def compute_degrees(self, radius: Floats, R: float) -> Floats:
        """Return the expected degree of a node in each class."""
        edge_counts = self.pair_counts * self.compute_probabilities(radius, R)
        return sum_by_endpoint(self.pairs.T, edge_counts, len(radius)) / self.sizes


def group_nodes(
    side_values: list[Floats],
    T: float,
    d: int,
    *,
    use_logarithm: bool = False,
    bin_ratio: float = FINE_BIN_RATIO,
) -> tuple[NodeClasses, Floats]:
    """Return classes that stand for each side's ascending values, and the value of each class.

    The values are radii, or with ``use_logarithm`` quantiles of the radial distribution. Each
    side has its own bins, so the hubs of a small side are resolved too.
    """
    class_values, sizes = [], []
    for values in side_values:
        rule = np.empty((2, _MAX_RULE_SIZE))
        size = fill_gauss_rule(values, use_logarithm, bin_ratio, rule)
        class_values.append(rule[0, :size])
        sizes.append(rule[1, :size])
    return NodeClasses(sizes, T, d), np.concatenate(class_values)


def split_by_side(values: Floats, sides: Ints | None) -> list[Floats]:
    """Return the values of each side, or all of them as one side if ``sides`` is None."""
    return [values] if sides is None else [values[sides == side] for side in (0, 1)]


def sum_by_endpoint(pairs: Ints, values: Floats, n: int) -> Floats:
    """Return for each of ``n`` indices the sum of ``values`` over the rows that contain it."""
    return np.add(*(np.bincount(ends, values, n) for ends in pairs.T), dtype=np.float64)


@functools.lru_cache(maxsize=32)
def _list_class_pairs(*class_counts: int) -> tuple[Ints, Floats, Floats]:
    """Return the pairs as columns, 1 where a pair is diagonal, and the factor 1/2 for those."""
    if len(class_counts) == 1:
        pairs = np.array(np.tril_indices(class_counts[0]), np.int64)
    else:
        pairs = np.indices(class_counts, np.int64).reshape(2, -1)
        pairs[1] += class_counts[0]
    is_diagonal = np.equal(*pairs).astype(float)
    return pairs, is_diagonal, 1 - is_diagonal / 2
