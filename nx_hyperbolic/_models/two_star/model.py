"""The holonomy two-star model: the static model, with an energy for each pair of adjacent edges."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._models.static.model import Layout, StaticModel
from nx_hyperbolic.network import HyperbolicNetwork
lazy from nx_hyperbolic._numerics.reproducible_math import arcsinh, logistic
lazy from nx_hyperbolic._sampler.collect import collect_edges

lazy from . import geometry
lazy from .adaptive_sampler import (
    AdaptiveSampler,
    DenseGraphError,
    PhaseTransitionError,
    SweepCostError,
)
lazy from .chain import TwoStarChain
lazy from .ensemble import Ensemble
lazy from .geometry import compute_half_angles

MIN_TEMPERATURE = 1e-3
_COLLAPSE_SAMPLE_SIZE = 100_000
# That sample is not drawn if a pilot sample's energy is positive by this many standard errors.
_PILOT_SAMPLE_SIZE, _PILOT_STANDARD_ERRORS = 500, 10
# Up to this degree, exact sums are faster than triggers. From this |coupling| on, the correction is
# triggered so often that they are faster at every degree.
_MAX_SUM_DEGREE, _ALWAYS_SUM_COUPLING = 300, 0.25


@dataclass(frozen=True)
class TwoStarModel:
    """Validated parameters."""

    static: StaticModel
    J: float
    holonomy: str
    sweeps: int | None
    bytes_per_edge = 200
    name = "holonomy_two_star"

    @property
    def n(self) -> int:
        """The number of nodes."""
        return self.static.n

    @property
    def d(self) -> int:
        """The dimension."""
        return self.static.d

    @property
    def edge_count(self) -> float:
        """The expected number of edges; with R given, at J = 0."""
        return self.static.edge_count

    def sample_network(self, context: ExecutionContext) -> HyperbolicNetwork:
        """Draw the J = 0 graph, and run the chain from it."""
        static, sweeps = self.static, 0
        with context.start_execution(self.n * self.d + self.edge_count):
            layout = static.sample_layout(context)
            if self.J == 0 or self.n < 3:  # there are no two-stars
                edges = layout.nodes.sample_edges(layout.R, static.T, self.edge_count, context)
            else:
                edges, R, sweeps = self._run_chain(layout, context)
                layout = layout._replace(R=R)
            extra_params = {"J": self.J, "holonomy": self.holonomy, "sweeps": sweeps}
            return static.make_network(self.name, layout, edges, context, **extra_params)

    def _run_chain(self, layout: Layout, context: ExecutionContext) -> tuple[Ints, float, int]:
        """Return the edges at equilibrium, the calibrated R, and the number of sweeps."""
        T, sorted_nodes = self.static.T, layout.nodes
        coupling, geodesic = 4 * self.J / (self.n - 1) / T, self.holonomy == "geodesic"
        max_sum_degree = _MAX_SUM_DEGREE if abs(coupling) < _ALWAYS_SUM_COUPLING else self.n
        ensemble = Ensemble(layout.R, T, coupling, geodesic, max_sum_degree)
        angular_order = np.argsort(
            np.subtract(*compute_half_angles(sorted_nodes.directions)), kind="stable"
        )
        inverse_permutation = np.empty_like(sorted_nodes.labels)
        inverse_permutation[angular_order] = np.arange(self.n)
        initial_blocks = sorted_nodes.sample_edge_blocks(
            layout.R, T, self.edge_count, context.spawn_context("start")
        )
        edges = collect_edges(initial_blocks, self.edge_count, context, inverse_permutation)
        chain = TwoStarChain(
            sorted_nodes.radius[angular_order],
            sorted_nodes.directions[angular_order],
            edges,
            ensemble,
            context,
        )
        del edges
        self._check_complete_graph_energy(chain, context)
        target = None if self.static.mean_degree is None else self.edge_count
        with context.track_progress(self.sweeps, "sweep") as advance:
            sampler = AdaptiveSampler(chain, target, advance)
            try:
                if self.sweeps is None:
                    sampler.run_until_converged()
                else:
                    sampler.run_sweeps(self.sweeps)
            except DenseGraphError:
                raise self._make_collapse_error(
                    "its edge count grew fivefold. Choose J nearer 0"
                ) from None
            except PhaseTransitionError as error:
                low, high = (2 * edges / self.n for edges in error.args)
                raise checks.InfeasibleParameterError(
                    f"mean_degree={self.static.mean_degree:g} is infeasible at J={self.J:g} and "
                    f"T={T:g} with holonomy={self.holonomy!r}: the coupling is so strong "
                    "that the graph jumps between a sparser and a denser state (its "
                    f"mean degree ranged from {low:.3g} to {high:.3g}). Choose J nearer 0"
                ) from None
            except SweepCostError:
                raise checks.InfeasibleParameterError(
                    f"J must be nearer 0 at T={T:g}: the two-star energy dominates the distances, "
                    f"so a sweep needs too many pairs; got J={self.J:g}"
                ) from None
        edges = collect_edges(
            [chain.edges], chain.edge_count, context, sorted_nodes.labels[angular_order]
        )
        return edges, chain.ensemble.R, chain.sweeps

    def _check_complete_graph_energy(self, chain: TwoStarChain, context: ExecutionContext) -> None:
        """Raise if the complete graph has negative energy. A weaker J can collapse too."""
        energies, holonomies = _sample_triples(chain, _PILOT_SAMPLE_SIZE, context.make_rng("pilot"))
        totals = energies + 4 * self.J * holonomies
        if totals.mean() > _PILOT_STANDARD_ERRORS * totals.std() / math.sqrt(len(totals)):
            return
        size = min(_COLLAPSE_SAMPLE_SIZE, 10 * self.n**3)
        energies, holonomies = _sample_triples(chain, size, context.make_rng("collapse"))
        edge_energy, density = float(energies.mean()), logistic(-energies / chain.ensemble.T).mean()
        mean_holonomy = float(holonomies.mean())
        # A graph that is dense at J = 0 has nothing to collapse to.
        if density < 0.2 and 0 < edge_energy <= -4 * self.J * mean_holonomy:
            side = "below" if mean_holonomy > 0 else "above"
            critical_coupling = -edge_energy / (4 * mean_holonomy)
            raise self._make_collapse_error(
                f"these coordinates collapse at every J {side} {critical_coupling:#.3g}, "
                "and can at a weaker coupling too. Choose J much closer to 0"
            )

    def _make_collapse_error(self, advice: str) -> checks.ParameterError:
        return checks.InfeasibleParameterError(
            f"at J={self.J:g} with holonomy={self.holonomy!r}, this graph collapses to a dense "
            f"one; {advice}"
        )


def _sample_triples(
    chain: TwoStarChain, size: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Return the energy of the pair (i, j) at J = 0, and Re h^i_jk, for random triples of nodes."""
    n = chain.n
    j, k = rng.integers(1, n, size), rng.integers(1, n - 1, size)
    triples = (np.column_stack((0 * j, j, k + (k >= j))) + rng.integers(n, size=(size, 1))) % n
    points = [geometry.get_point(chain.nodes, column) for column in triples.T]
    sine = geometry.subtract_half_angles(*points[:2])[0]
    u, v = chain.nodes[triples.T[:2], geometry.NODE_EXPM1_RADIUS]
    half_distances = arcsinh(np.sqrt(geometry.compute_pair_separation(u, v, sine)) / 2)
    with np.errstate(divide="ignore", over="ignore"):  # a tangent may be infinite
        holonomies = geometry.compute_holonomy_real(chain.ensemble.geodesic, *points)
    return half_distances - chain.ensemble.R / 2, holonomies


def check_two_star(static: StaticModel, J: Any, holonomy: Any, sweeps: Any) -> TwoStarModel:
    """Check the arguments that the two-star model adds to the static one."""
    J = checks.check_real("J", J, min_value=-1e9, max_value=1e9)
    holonomy = checks.check_holonomy(holonomy)
    sweeps = None if sweeps is None else checks.check_integer("sweeps", sweeps, 1)
    if J != 0:
        checks.check_real("T", static.T, min_value=MIN_TEMPERATURE, hint="unless J = 0")
    return TwoStarModel(static, J, holonomy, sweeps)
