"""The von Mises-Fisher mixture that gives nPSO its communities."""

import functools
import math
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import cdist

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints, Labels
lazy from nx_hyperbolic._numerics.reproducible_math import log_beta

from .means import compute_mean_spacing, spread_means
lazy from .mixture_kernels import fill_mixture_sample

MAX_COMMUNITIES = 1_000_000
MAX_CONCENTRATION = 1e100
# Default means of up to this many coordinates are cached.
_MAX_CACHED_MEANS_SIZE = 10_000


@dataclass(frozen=True)
class Mixture:
    """One mean direction, concentration and weight for each community."""

    means: Floats
    concentration: Floats
    weights: Floats
    labels: str
    sizes: Ints | None = None  # exact community sizes, which replace sampling by weight

    @property
    def params(self) -> dict[str, Any]:
        """The scalar arguments."""
        params: dict[str, Any] = {"communities": len(self.means), "labels": self.labels}
        if len(set(self.concentration.tolist())) == 1:
            params["concentration"] = float(self.concentration[0])
        return params

    def sample_directions(
        self, n: int, given_directions: Floats | None, context: ExecutionContext
    ) -> tuple[Floats, Ints]:
        """Return each node's direction and community.

        With ``given_directions``, the component is drawn from its posterior distribution.
        """
        directions = (
            np.empty((n, self.means.shape[1])) if given_directions is None else given_directions
        )
        community = np.empty(n, np.int64)
        if self.sizes is not None:
            community = context.make_rng("sizes").permutation(
                np.arange(len(self.sizes)).repeat(self.sizes)
            )
        if self.labels == "nearest":
            mean_tree = KDTree(self.means)
        cumulative_weights = np.add.accumulate(self.weights) if self.sizes is None else np.empty(0)

        def fill_chunk(rows: slice) -> None:
            if given_directions is None:
                stream = context.derive_seed("mixture", rows.start)
                fill_mixture_sample(
                    self.means,
                    self.concentration,
                    cumulative_weights,
                    community[rows],
                    directions[rows],
                    stream,
                )
            if self.labels == "nearest":
                community[rows] = mean_tree.query(directions[rows])[1]
            elif given_directions is not None:
                rng = context.make_rng("mixture", rows.start)
                blocks = self._iter_log_densities(directions[rows])
                draws = [(block + rng.gumbel(size=block.shape)).argmax(axis=1) for block in blocks]
                community[rows] = np.concatenate(draws)

        context.map_chunks(fill_chunk, n)
        return directions, community

    def _iter_log_densities(self, directions: Floats) -> Iterator[Floats]:
        """Yield ln(weight * density / uniform density) by node and component, in blocks."""

        distinct, index = np.unique(self.concentration, return_inverse=True)
        log_normalizers = np.array(
            [_compute_log_normalizer(kappa, self.means.shape[1]) for kappa in distinct]
        )
        with np.errstate(divide="ignore"):
            offset = np.log(self.weights) - log_normalizers[index]
        block_size = max(1, 2**18 // len(self.means))
        for start in range(0, len(directions), block_size):
            squared_chords = cdist(
                directions[start : start + block_size], self.means, "sqeuclidean"
            )
            yield offset - 0.5 * self.concentration * squared_chords


def _compute_log_normalizer(concentration: float, d: int) -> float:
    """Return ln of the mean of exp(concentration * (cos(angle) - 1)) over uniform directions.

    The closed form, a Bessel function, underflows or overflows at extreme concentrations.
    In t = logit(sin^2(angle / 2)) the trapezoid rule converges geometrically.
    """

    shape = (d - 1) / 2
    t = np.arange(-60, 60, 0.25) / math.sqrt(shape) - math.log1p(concentration / shape)
    log_sine2 = -np.logaddexp(0, -t)
    terms = shape * (2 * log_sine2 - t) - 2 * concentration * np.exp(log_sine2)
    return (
        float(np.logaddexp.reduce(terms))
        + math.log(0.25 / math.sqrt(shape))
        - log_beta(shape, shape)
    )


def check_mixture(
    communities: Any, d: int, means: Any, concentration: Any, weights: Any, labels: Any
) -> Mixture:
    """Validate nPSO's mixture arguments, and fill in the defaults."""
    count = checks.check_integer("communities", communities, 1, MAX_COMMUNITIES)
    labels = checks.check_option("labels", labels, get_args(Labels.__value__))
    if weights is None:
        fractions = np.full(count, 1 / count)
    else:
        fractions = _check_per_community("weights", weights, count)
        if not fractions.any():
            requirement = "positive for at least one community"
            raise checks.make_parameter_error("weights", weights, requirement)
        fractions /= fractions.max()
        fractions /= math.fsum(fractions)
    if means is not None:
        means = sphere.check_directions("means", means, count, d)[0]
    if concentration is not None:
        concentration = _check_per_community("concentration", concentration, count)
        checks.check_elementwise(
            "concentration", concentration, concentration <= MAX_CONCENTRATION, "at most 1e100"
        )
    spacing = None
    if means is None and count * d <= _MAX_CACHED_MEANS_SIZE:
        means, spacing = _get_default_means(count, d)
    elif means is None:
        checks.check_memory(24.0 * count * d, f"communities={count} at d={d}", "reduce either")
        means = spread_means(count, d)
    if concentration is None:
        spacing = spacing or compute_mean_spacing(means)
        if spacing < 1e-40:
            raise checks.ParameterError(
                "means coincide, so they give no default concentration; pass concentration too"
            )
        # The last bits of the spacing depend on the processor, so the result is rounded.
        concentration = np.full(count, float(f"{36 / spacing**2:.8g}"))
    return Mixture(means, concentration, fractions, labels)


@functools.lru_cache(maxsize=32)
def _get_default_means(count: int, d: int) -> tuple[Floats, float]:
    """Return the default means, which callers must not modify, and their spacing."""
    means = spread_means(count, d)
    return means, compute_mean_spacing(means)


def check_sizes(communities: Any, n: int, weights: Any, labels: Any, directions: Any) -> Ints:
    """Validate ``communities`` as exact sizes, and that no other argument conflicts with them."""
    if isinstance(communities, Mapping | Set):
        raise checks.make_parameter_error(
            "communities", communities, "a number, or a list of sizes"
        )
    sizes = np.array(
        [checks.check_integer("a size in communities", x, 1, n) for x in communities], int
    )
    if (total := sizes.sum()) != n:
        raise checks.ParameterError(f"the sizes in communities must add up to n={n}; got {total}")
    for name, value in ("weights", weights), ("directions", directions):
        if value is not None:
            raise checks.make_parameter_error(
                name, value, "None when communities lists exact sizes"
            )
    if labels == "nearest":
        raise checks.make_parameter_error(
            "labels", labels, "'component' when communities lists exact sizes"
        )
    return sizes


def _check_per_community(name: str, value: Any, count: int) -> Floats:
    """Validate one nonnegative number, or ``count`` of them, and return ``count`` values."""
    values = checks.check_array(name, value)
    if values.shape not in ((), (count,)):
        raise checks.make_parameter_error(
            name, value, f"one number, or one for each of the {count} communities"
        )
    return np.full(count, checks.check_elementwise(name, values, values >= 0, ">= 0"))
