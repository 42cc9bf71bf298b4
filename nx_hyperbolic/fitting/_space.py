"""A model's free parameters: the generator's arguments at each point, and their statistics."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from nx_hyperbolic import arrays
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.model_kinds import MODEL_KINDS, ModelKind
from nx_hyperbolic._core.roots import find_root
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._models.pso.out_degree import compute_mean_out_degree, count_total_edges
lazy from nx_hyperbolic._numerics.reproducible_math import exp

from ._statistics import compute_statistic

#: The critical value of the rescaled temperature T (d - 1).
CRITICAL_RESCALED_T = 1.0
# A batch has enough graphs to hold this many nodes, but no more graphs than this.
_NODES_PER_BATCH, _MAX_GRAPHS_PER_BATCH = 2000, 8
# These arguments are valid for one n only.
_SIZE_DEPENDENT_ARGUMENTS = "directions", "coordinates", "expected_degrees", "R"
_MIN_REDUCED_NODE_COUNT, _REDUCTION_FACTOR = 4000, 8


class SearchPoint(NamedTuple):
    """A model's free parameters, in units that mean the same in every dimension."""

    #: (d - 1) beta, which is 1 / (gamma - 1). The static models ignore it.
    scaled_beta: float
    #: (d - 1) T.
    rescaled_T: float
    #: E-PSO's m decreases linearly from ``max_m``, where L = 0, at 0 to ``min_m`` at 1.
    L_fraction: float = 0.0
    #: ln(concentration), as one number or one for each community; None if it is not free.
    log_concentration: Any = None


@dataclass(frozen=True)
class SearchSpace:
    """The graphs of ``model`` with ``n`` nodes, the ``fixed`` arguments and about ``mean_degree``.

    The static models read their mean degree from ``fixed``. ``min_m`` is None unless the search
    may vary E-PSO's m. ``weights`` holds the expected fraction of nodes in each community.
    """

    model: str
    n: int
    d: int
    mean_degree: float
    fixed: dict[str, Any]
    context: ExecutionContext
    min_m: float | None = None
    weights: Floats | None = None
    #: Above the default, clustering no longer changes.
    max_rescaled_T: float = 3.0

    @property
    def is_growing(self) -> bool:
        """Whether the model is a growing model."""
        return MODEL_KINDS[self.model] is ModelKind.GROWING

    @property
    def max_scaled_beta(self) -> float:
        """The upper bound on ``scaled_beta``, which gives the heaviest tail."""
        return self.d - 1.0 if self.min_m is None else 1.0

    @property
    def rescaled_T_bounds(self) -> tuple[float, float]:
        """The interval of ``rescaled_T`` in which the statistics are continuous.

        At T = 0 a growing model connects a node to the m nearest nodes. At any T > 0, however
        small, all nodes inside the cutoff are equally likely, so clustering is discontinuous.
        """
        if self.is_growing:
            return 1e-3, self.max_rescaled_T
        # Below this T, the two-star chain is slow and its clustering no longer changes.
        return 0.02 if self.fixed.get("J") else 0.0, self.max_rescaled_T

    @property
    def max_m(self) -> float:
        """The real m that gives ``mean_degree`` at L = 0."""
        integers = np.arange(min(self.n, self.mean_degree + 2), dtype=np.float64)
        edge_counts = count_total_edges(self.n, integers)
        return float(np.interp(self.mean_degree * self.n / 2, edge_counts, integers))

    @property
    def integer_m(self) -> int:
        """The m of the growing models other than E-PSO."""
        return max(round(self.max_m), 1)

    @property
    def generates_trees(self) -> bool:
        """Whether every node of a growing model creates at most one edge, at every point."""
        if self.model == "epso":
            return self.max_m <= min(self.min_m or 0, 1)
        return self.is_growing and self.integer_m == 1

    @property
    def batch_size(self) -> int:
        """The number of graphs that `measure` averages over."""
        return min(math.ceil(_NODES_PER_BATCH / self.n), _MAX_GRAPHS_PER_BATCH)

    def list_levels(self) -> list[SearchSpace]:
        """The same space at geometrically increasing n, ending with this one."""
        n = self.n // _REDUCTION_FACTOR
        community_count = 0 if self.weights is None else len(self.weights)
        if n < max(_MIN_REDUCED_NODE_COUNT, 50 * community_count, 20 * self.mean_degree) or any(
            self.fixed.get(name) is not None for name in _SIZE_DEPENDENT_ARGUMENTS
        ):
            return [self]
        fixed = self.fixed
        if np.iterable(fixed.get("communities")):
            fixed = fixed | {"communities": community_count, "weights": self.weights}
        return [*replace(self, n=n, fixed=fixed).list_levels(), self]

    def make_params(self, point: SearchPoint) -> dict[str, Any]:
        """The generator's arguments."""
        params: dict[str, Any] = {"n": self.n}
        T = _round_significant(point.rescaled_T / (self.d - 1))
        if self.model == "epso":
            params |= self._solve_out_degree(point)
        elif self.is_growing:
            params["m"] = self.integer_m
        if self.model == "fpso":
            params |= self._solve_radial_scale(point.scaled_beta, T)
        elif self.is_growing:
            params["beta"] = point.scaled_beta / (self.d - 1)
        params |= {"T": T} | self.fixed
        if point.log_concentration is not None:
            values = exp(np.array(point.log_concentration, ndmin=1)).tolist()
            values = [_round_significant(value) for value in values]
            params["concentration"] = values if np.ndim(point.log_concentration) else values[0]
        return params

    def compute_mean_degree(self, point: SearchPoint) -> float:
        """A growing model's expected mean degree."""
        params = self.make_params(point)
        return self._sum_out_degrees(params["m"], params.get("L", 0.0), point) * 2 / self.n

    def measure_statistics(
        self, point: SearchPoint, names: Iterable[str], *stream: object
    ) -> dict[str, Any]:
        """The mean of each named statistic over one batch of graphs, seeded by ``stream``."""
        params = self.make_params(point) | {"workers": self.context.thread_count, "progress": False}
        samples: dict[str, list[Any]] = {name: [] for name in names}
        for index in range(self.batch_size):
            seed = self.context.derive_seed(*stream, self.n, index)
            network = getattr(arrays, self.model)(**params, seed=seed)
            degree = count_degrees(network.edges, self.n)
            for name, values in samples.items():
                values.append(compute_statistic(name, network, degree, seed))
        # The mixing of a community is NaN in a graph in which it is empty.
        with np.errstate(invalid="ignore"):
            return {
                name: np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)
                for name, values in samples.items()
            }

    def estimate_mean(self, point: SearchPoint, name: str) -> float:
        """The mean of a scalar statistic, over graphs that no search uses."""
        batch_count = math.ceil(8 * _NODES_PER_BATCH / max(self.n, _NODES_PER_BATCH))
        batches = (
            self.measure_statistics(point, [name], "check", index) for index in range(batch_count)
        )
        return math.fsum(batch[name] for batch in batches) / batch_count

    def _solve_radial_scale(self, scaled_beta: float, T: float) -> dict[str, float]:
        """fPSO's beta and f, from gamma = 1 + 2 max(1, T) / (zeta f beta).

        Unless one of them is fixed, the model is PSO for gamma >= 2, and has beta = 1 below that.
        """
        product = 2 * max(1.0, T) * scaled_beta / self.fixed.get("zeta", 1.0)
        if "f" in self.fixed:
            return {"beta": min(product / self.fixed["f"], 1.0)}
        beta = self.fixed.get("beta", min(scaled_beta, 1.0))
        return {"beta": beta, "f": product / beta}

    def _solve_out_degree(self, point: SearchPoint) -> dict[str, float]:
        """E-PSO's m and L; m + L is half the mean degree only at very large n."""

        def compute_excess(m: float, L: float) -> float:
            return 2 * self._sum_out_degrees(m, L, point) / self.n - self.mean_degree

        max_m = self.max_m
        if L := float(self.fixed.get("L", 0.0)):
            m = find_root(lambda m: compute_excess(m, L), max_m, 1e-6, self.n, step=1.0, xtol=1e-9)
            return {"m": m, "L": L}
        m = self.fixed.get("m", max_m - max(max_m - (self.min_m or max_m), 0) * point.L_fraction)
        if m == max_m:
            return {"m": m, "L": 0.0}
        # At the upper bound, every node but the last connects to all older nodes.
        bound = 1e3 * self.n**3
        L = find_root(lambda L: compute_excess(m, L), max_m - m, -bound, bound, step=1.0, xtol=1e-9)
        return {"m": m, "L": L}

    def _sum_out_degrees(self, m: float, L: float, point: SearchPoint) -> float:
        """The expected edge count, by the trapezoid rule on birth times that are dense near 1."""
        grid = np.arange(1, 2049) / 2048
        times = np.unique(np.ceil(self.n * grid * grid * grid * grid))
        out_degree = compute_mean_out_degree(times, self.n, m, L, point.scaled_beta)
        return float(np.trapezoid(out_degree, times) + out_degree[-1] / 2)


def _round_significant(value: float) -> float:
    """Round to four significant digits, which is more than a simulation determines."""
    return float(f"{value:.4g}")
