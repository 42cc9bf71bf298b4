"""The growth process of which dPSO, fPSO, nPSO and E-PSO are special cases."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._models.directions import sample_uniform_directions
from nx_hyperbolic.network import HyperbolicNetwork
lazy from nx_hyperbolic._sampler.edges import sample_fixed_degree_edges

from .mixture import Mixture
from .out_degree import compute_mean_out_degree, count_total_edges
lazy from .cutoff import CutoffEquation
lazy from .empirical_cutoff import adjust_cutoffs
lazy from .mixture_cutoff import make_shift_function
lazy from .radius_kernels import fill_radii

# At T = 0 the cutoff is only the initial search radius of the sampler, so consecutive nodes share
# one of at most 2**_HINT_BITS values.
_HINT_BITS = 12


@dataclass(frozen=True)
class GrowingModel:
    """Validated parameters. Node j is born at ``zeta * radius = scale * ln j``."""

    name: str
    params: dict[str, Any]
    n: int
    m: float
    beta: float
    T: float
    d: int
    zeta: float
    scale: float
    cutoff: str
    directions: Floats | None = None
    theta: Floats | None = None
    L: float = 0.0
    mixture: Mixture | None = None
    bytes_per_edge = 16

    @property
    def edge_count(self) -> float:
        """The number of edges; for E-PSO, an approximate upper bound."""
        return float(count_total_edges(self.n, min(self.m + max(self.L, 0), max(self.n - 1, 0))))

    def sample_network(self, context: ExecutionContext) -> HyperbolicNetwork:
        """Draw the coordinates, then the edges."""

        n = self.n
        with context.start_execution(n * self.d + self.edge_count):
            directions, community = self._sample_directions(context)
            radius = np.empty(n)
            self._fill_radii(radius, 1, 1.0, context)
            offsets = self._compute_edge_offsets(context)
            cutoffs = self._compute_cutoffs(offsets, radius, directions, context)
            edges = sample_fixed_degree_edges(
                radius,
                directions,
                cutoffs,
                offsets,
                self._drift,
                self.T,
                context,
                self._cutoff_shift,
            )
            self._fill_radii(radius, n, self.zeta, context)
        return HyperbolicNetwork(
            self.name, self.params, edges, radius, directions, community, self.theta
        )

    @property
    def _drift(self) -> float:
        """At time j, every radius has grown by this multiple of beta * scale * ln j."""
        return (1 - self.beta) / self.beta

    @property
    def _cutoff_shift(self) -> int:
        """Node j has the cutoff at index ``j >> _cutoff_shift``."""
        if self.T or self._has_variable_out_degree:
            return 0
        return max(self.n.bit_length() - _HINT_BITS, 0)

    @property
    def _has_variable_out_degree(self) -> bool:
        """Whether the out-degree depends on the node, as in E-PSO."""
        return self.L != 0 or self.m % 1 != 0

    def _fill_radii(
        self, radius: Floats, time: int, zeta: float, context: ExecutionContext
    ) -> None:
        context.map_chunks(
            lambda rows: fill_radii(radius[rows], rows.start, time, self.beta, self.scale, zeta),
            self.n,
        )

    def _sample_directions(self, context: ExecutionContext) -> tuple[Floats, Ints | None]:
        """Return the directions, and the communities if the model has a mixture."""
        if self.mixture:
            return self.mixture.sample_directions(self.n, self.directions, context)
        if self.directions is None:
            return sample_uniform_directions(self.n, self.d, context), None
        return self.directions, None

    def _compute_edge_offsets(self, context: ExecutionContext) -> Ints:
        """Return the cumulative out-degrees, starting at 0.

        With a constant m, the array ends at the first node of out-degree m.
        """
        n = self.n
        if not self._has_variable_out_degree:
            # Each of these nodes connects to all older nodes.
            return np.fromiter(accumulate(range(min(n, int(self.m) + 1)), initial=0), np.int64)
        offsets = np.zeros(n + 1, np.int64)

        def fill_out_degrees(rows: slice) -> None:
            times = _get_birth_times(rows)
            out_degree = compute_mean_out_degree(times, n, self.m, self.L, (self.d - 1) * self.beta)
            # Adding a uniform before the truncation to an integer rounds without bias.
            out_degree += context.make_rng("quota", rows.start).random(len(out_degree))
            offsets[1:][rows] = np.minimum(out_degree, times - 1)

        context.map_chunks(fill_out_degrees, n)
        return offsets.cumsum(out=offsets)

    def _compute_cutoffs(
        self, offsets: Ints, radius: Floats, directions: Floats, context: ExecutionContext
    ) -> Floats:
        """Return R_j for each node; it is unused where a node connects to no or all older nodes."""

        equation = CutoffEquation(self.beta, self.T, self.d, self.scale)
        if shift := self._cutoff_shift:
            times = np.arange(0.5, (self.n >> shift) + 1) * 2**shift
            return equation.compute_approximation(self.m, np.maximum(times, self.m + 2))
        cutoffs = np.zeros(self.n)
        # The nodes before `first` connect to all older nodes and need no cutoff.
        first = 1 if self._has_variable_out_degree else int(self.m) + 1
        if first >= self.n:
            return cutoffs

        def fill_in_chunks(fill: Callable[[slice], None]) -> None:
            context.map_chunks(
                lambda chunk: fill(slice(first + chunk.start, first + chunk.stop)), self.n - first
            )

        def fill_approximate(rows: slice) -> None:
            out_degree = (
                np.diff(offsets[rows.start : rows.stop + 1])
                if self._has_variable_out_degree
                else self.m
            )
            cutoffs[rows] = equation.compute_approximation(
                np.maximum(out_degree, 1.0), _get_birth_times(rows)
            )

        is_local = self.cutoff == "local" and self.T > 0
        has_directions = self.directions is not None
        if self.T == 0 or self.cutoff == "approximate":
            fill_in_chunks(fill_approximate)
        elif self._has_variable_out_degree:
            out_degree = np.diff(offsets)
            (nodes,) = np.nonzero((out_degree > 0) & (out_degree < np.arange(self.n)))
            nodes = nodes[np.argsort(out_degree[nodes], kind="stable")]
            for group in np.split(nodes, np.flatnonzero(np.diff(out_degree[nodes])) + 1):
                if len(group):
                    cutoff_at = equation.make_interpolant(
                        int(out_degree[group[0]]), group[0] + 1, group[-1] + 1
                    )
                    cutoffs[group] = cutoff_at(group.astype(np.float64) + 1)
        else:
            cutoff_at = equation.make_interpolant(first - 1, first + 1, self.n)
            compute_shifts = None
            if (
                is_local
                and not has_directions
                and self.mixture
                and self.mixture.concentration.any()
            ):
                compute_shifts = make_shift_function(self.mixture, equation, first - 1)

            def fill_integral(rows: slice) -> None:
                cutoffs[rows] = cutoff_at(_get_birth_times(rows))
                if compute_shifts:
                    cutoffs[rows] += compute_shifts(rows.start + 1, directions[rows])

            fill_in_chunks(fill_integral)
        if is_local and has_directions:
            out_degrees = np.pad(np.diff(offsets), (0, self.n + 1 - len(offsets)), "edge")
            adjust_cutoffs(cutoffs, radius, directions, out_degrees, self._drift, self.T, context)
        return cutoffs


def _get_birth_times(rows: slice) -> Floats:
    """Return the birth times, which start at 1, of the nodes in ``rows``."""
    return np.arange(rows.start + 1, rows.stop + 1, dtype=np.float64)
