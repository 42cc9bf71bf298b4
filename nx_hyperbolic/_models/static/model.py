"""The static model: nodes in a ball, and independent edges."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_pairs
from nx_hyperbolic._core.labels import order_by_node_index
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._models.directions import sample_uniform_directions
from nx_hyperbolic._sampler.sorted_nodes import RadiusSortedNodes
from nx_hyperbolic.network import HyperbolicNetwork
lazy from nx_hyperbolic._numerics import reproducible_math
lazy from nx_hyperbolic._numerics.reproducible_math import sum_sequentially

from .calibration import (
    calibrate_on_given_directions,
    calibrate_on_uniform_directions,
    compute_log_ratio,
    solve_by_secant,
)
from .degree_sequence import check_expected_degrees, check_sides
from .expected_degrees import MIN_EXPECTED_DEGREE, compute_decay_length, solve_radii
from .node_classes import FINE_BIN_RATIO, group_nodes, split_by_side
lazy from .calibration_kernels import approximate_log_scale, convert_quantiles_to_radii
lazy from .quantiles import sample_sorted_quantiles

_MIN_DISK_RADIUS = 0.05
# Up to this n and d, the bins depend on T. At T = 0 they are narrow, because a few hubs have many
# of the edges. A higher T smooths the edge probabilities and makes them slower to compute, so the
# bin ratio grows with T (d - 1) up to a maximum. The edge count is typically accurate to 0.1%.
_MAX_SMALL_NODE_COUNT, _MAX_SMALL_DIMENSION = 2000, 4
_MIN_BIN_RATIO, _BIN_RATIO_SLOPE, _MAX_BIN_RATIO = 1.2, 10.0, 5.0
# The edge count of a disk that has not been sampled is estimated on this many nodes for each side.
_MAX_QUANTILE_COUNT = 4096


class Layout(NamedTuple):
    """The nodes and the cutoff, at zeta = 1."""

    nodes: RadiusSortedNodes
    disk_radius: float
    R: float


@dataclass(frozen=True)
class StaticModel:
    """Validated parameters, in the user's units. Omitted arguments are None."""

    n: int
    mean_degree: float | None
    gamma: float | None
    T: float
    d: int
    zeta: float
    R: float | None
    radius: Floats | None
    directions: Floats | None
    theta: Floats | None
    expected_degrees: Floats | None
    sides: Ints | None
    bytes_per_edge = 16
    name = "random_hyperbolic"

    @property
    def radial_exponent(self) -> float:
        """The exponent a of the radial density exp(a zeta r)."""
        assert self.gamma is not None
        return (self.d - 1) * (self.gamma - 1) / (2 * max(1.0, self.T * (self.d - 1)))

    @cached_property
    def edge_count(self) -> float:
        """The expected number of edges; only an estimate if R is given."""
        if self.expected_degrees is not None:
            return sum_sequentially(self.expected_degrees) / 2
        if self.mean_degree is not None or not count_pairs(self.n, self.sides):
            return (self.mean_degree or 0) * self.n / 2
        assert self.R is not None
        R = self.zeta * self.R
        if self.radius is None or self.directions is None:
            return self._estimate_disk_edge_count(R)
        # A sample of random pairs detects clusters of directions that make the graph dense.

        first, offset = np.random.default_rng(0).integers(self.n - 1, size=(2, min(self.n, 10**6)))
        second = (first + 1 + offset) % self.n
        points = Points(self.zeta * self.radius, self.directions, 1.0)
        excess = points.compute_pair_distances(first, second, reproducible_math) - R
        probability = reproducible_math.logistic(-excess / (2 * self.T + 1e-100))
        if self.sides is not None:
            probability *= self.sides[first] != self.sides[second]
        sampled_edge_count = sum_sequentially(probability) / len(excess) * self.n * (self.n - 1) / 2
        side_radii = [np.sort(values) for values in split_by_side(points.radius, self.sides)]
        classes, radius = group_nodes(side_radii, self.T, self.d)
        return max(classes.compute_edge_count(radius, R), sampled_edge_count)

    def sample_network(self, context: ExecutionContext) -> HyperbolicNetwork:
        """Draw the coordinates, then the edges."""
        with context.start_execution(self.n * self.d + self.edge_count):
            layout = self.sample_layout(context)
            edges = layout.nodes.sample_edges(layout.R, self.T, self.edge_count, context)
            if self.expected_degrees is not None:
                # An isolated node's radius makes its edges improbable, but not impossible.
                is_isolated = self.expected_degrees < MIN_EXPECTED_DEGREE
                if is_isolated.any():
                    edges = edges[~is_isolated[edges].any(axis=1)]
            return self.make_network(self.name, layout, edges, context)

    def sample_layout(self, context: ExecutionContext) -> Layout:
        """Draw the coordinates that are not given, and calibrate R if it is not."""
        R = None if self.R is None else self.zeta * self.R
        if self.expected_degrees is not None:
            radius, R = solve_radii(self.expected_degrees, self.sides, self.T, self.d, R)
            directions = sample_uniform_directions(self.n, self.d, context)
            nodes = RadiusSortedNodes.from_unsorted(radius, directions, context, self.sides)
            return Layout(nodes, float(radius.max(initial=0.0)), R)
        if self.radius is not None and self.directions is not None:
            nodes = RadiusSortedNodes.from_unsorted(
                self.zeta * self.radius, self.directions, context, self.sides
            )
            if R is None:
                R = calibrate_on_given_directions(nodes, self.T, self.edge_count, context)
            return Layout(nodes, float(nodes.radius.max(initial=0.0)), R)

        # A node's quantile of the radial distribution fixes its rank for every disk radius, so the
        # nodes are in order before that radius is known.
        quantiles, labels = sample_sorted_quantiles(self.n, context)
        radius = quantiles
        sides = None if self.sides is None else self.sides[labels]
        disk_radius = self._calibrate_disk_radius(quantiles, sides) if R is None else R
        context.map_chunks(
            lambda rows: convert_quantiles_to_radii(
                radius[rows], self.radial_exponent, disk_radius
            ),
            self.n,
        )
        if R is None and disk_radius == _MIN_DISK_RADIUS:
            # A small sample of radii can give too few edges in every disk whose radius equals R.
            R = calibrate_on_uniform_directions(
                split_by_side(radius, sides), self.T, self.d, self.edge_count
            )
        nodes = RadiusSortedNodes(
            radius, sample_uniform_directions(self.n, self.d, context), labels, sides
        )
        return Layout(nodes, disk_radius, disk_radius if R is None else R)

    def _calibrate_disk_radius(self, quantiles: Floats, sides: Ints | None) -> float:
        """Return the disk radius that gives the target edge count when R equals that radius."""
        assert self.gamma is not None
        T, d, rescaled_T = self.T, self.d, self.T * (self.d - 1)
        bin_ratio = FINE_BIN_RATIO
        if self.n <= _MAX_SMALL_NODE_COUNT and d <= _MAX_SMALL_DIMENSION:
            bin_ratio = min(_MIN_BIN_RATIO + _BIN_RATIO_SLOPE * rescaled_T, _MAX_BIN_RATIO)
        classes, quantiles = group_nodes(
            split_by_side(quantiles, sides), T, d, use_logarithm=True, bin_ratio=bin_ratio
        )
        target, radial_exponent = self.edge_count, self.radial_exponent

        def compute_residual(R: float) -> float:
            radius = _compute_radii(quantiles, radial_exponent, R)
            # The edge count decreases with the disk radius, hence the negation.
            return -compute_log_ratio(classes.compute_edge_count(radius, R), target)

        scratch, decay_length = np.empty_like(quantiles), compute_decay_length(T, d)
        log_scale, elasticity = approximate_log_scale(
            quantiles, self.gamma, rescaled_T, classes.pairs, classes.pair_counts, target, scratch
        )
        start, slope = -decay_length * log_scale, elasticity / decay_length
        R = solve_by_secant(compute_residual, start, slope, (_MIN_DISK_RADIUS, checks.MAX_RADIUS))
        if R == checks.MAX_RADIUS:
            raise self._make_disk_radius_error()
        return R

    def _estimate_disk_edge_count(self, R: float) -> float:
        """Return the expected edge count in a disk of radius R, on evenly spaced quantiles."""
        side_sizes = [self.n] if self.sides is None else np.bincount(self.sides).tolist()
        counts = [min(size, _MAX_QUANTILE_COUNT) for size in side_sizes]
        side_quantiles = [(np.arange(count) + 0.5) / count for count in counts]
        classes, quantiles = group_nodes(side_quantiles, self.T, self.d, use_logarithm=True)
        radius = _compute_radii(quantiles, self.radial_exponent, R)
        density = classes.compute_edge_count(radius, R) / sum_sequentially(classes.pair_counts)
        return density * count_pairs(self.n, self.sides)

    def check_disk_radius(self) -> None:
        """Raise if ``mean_degree`` needs a disk radius above `checks.MAX_RADIUS`."""
        sparse_disk_radius = compute_decay_length(self.T, self.d) * math.log(
            2 * self.n**2 / self.edge_count
        )
        if (
            sparse_disk_radius > checks.MAX_RADIUS / 4
            and self._estimate_disk_edge_count(checks.MAX_RADIUS) > self.edge_count
        ):
            raise self._make_disk_radius_error()

    def _make_disk_radius_error(self) -> checks.ParameterError:
        return checks.InfeasibleParameterError(
            f"mean_degree={self.mean_degree} at T={self.T} needs a disk with zeta * radius > "
            f"{checks.MAX_RADIUS:g}, the limit of float64; lower T or n"
        )

    def make_network(
        self,
        model_name: str,
        layout: Layout,
        edges: Ints,
        context: ExecutionContext,
        **extra_params: Any,
    ) -> HyperbolicNetwork:
        """Return the result in the user's units. ``context`` must still be running."""
        given = {"n": self.n, "mean_degree": self.mean_degree, "gamma": self.gamma}
        params = {name: value for name, value in given.items() if value is not None}
        params |= {"T": self.T, "d": self.d, "zeta": self.zeta, **extra_params}
        params["R"] = layout.R / self.zeta if self.R is None else self.R
        params["disk_radius"] = layout.disk_radius / self.zeta
        radius, directions = self.radius, self.directions
        if radius is None or directions is None:
            radius, directions = layout.nodes.order_by_label(context)
            if self.zeta != 1:
                radius /= self.zeta
        return HyperbolicNetwork(
            model_name, params, edges, radius, directions, None, self.theta, bipartite=self.sides
        )


def _compute_radii(quantiles: Floats, radial_exponent: float, disk_radius: float) -> Floats:
    """Return quantiles of the density exp(radial_exponent * r) on [0, disk_radius]."""
    radius = quantiles.copy()
    convert_quantiles_to_radii(radius, radial_exponent, disk_radius)
    return radius


def check_static_model(
    n: Any,
    mean_degree: Any,
    gamma: Any,
    T: Any,
    d: Any,
    zeta: Any,
    coordinates: Any,
    R: Any,
    expected_degrees: Any = None,
    bipartite: Any = None,
) -> StaticModel:
    """Check a static model's arguments."""
    needs_mean_degree = R is None and expected_degrees is None
    n = checks.check_integer("n", n, 2 if needs_mean_degree else 0, checks.MAX_NODES)
    T, d, zeta = checks.check_temperature(T), checks.check_dimension(d), checks.check_zeta(zeta)
    sides = None if bipartite is None else check_sides(bipartite, n)
    if expected_degrees is not None:
        replaced = {"mean_degree": mean_degree, "gamma": gamma, "coordinates": coordinates}
        for name, value in replaced.items():
            if value is not None:
                requirement = "None when expected_degrees is given, since the radii are solved"
                raise checks.make_parameter_error(name, value, requirement)
        expected_degrees = check_expected_degrees(expected_degrees, n, sides)
    elif R is None:
        mean_degree = _check_mean_degree(mean_degree, n, sides)
    elif mean_degree is not None:
        raise checks.make_parameter_error(
            "mean_degree", mean_degree, "None when R is given, since R sets it"
        )

    radius = directions = theta = None
    if expected_degrees is not None:
        if R is not None:
            R = checks.check_real("R", R, exclusive_min=0, max_value=2 * checks.MAX_RADIUS / zeta)
    elif coordinates is None:
        hint = "the degree exponent; or None, with coordinates given"
        gamma = checks.check_real("gamma", gamma, exclusive_min=2, max_value=1e6, hint=hint)
        if R is not None:
            R = checks.check_real("R", R, exclusive_min=0, hint="it is also the disk's radius")
            checks.check_max_radius(zeta * R, f"lower R={R} or zeta={zeta}")
    elif gamma is not None:
        raise checks.make_parameter_error(
            "gamma", gamma, "None when coordinates are given, since they set it"
        )
    else:
        radius, directions, theta = _check_coordinates(coordinates, n, d, zeta)
        if R is not None:
            R = checks.check_real("R", R, min_value=-1e6 / zeta, max_value=1e6 / zeta)
    checks.check_min_length("zeta * R", zeta * (R or 0))
    model = StaticModel(
        n, mean_degree, gamma, T, d, zeta, R, radius, directions, theta, expected_degrees, sides
    )
    if needs_mean_degree and coordinates is None:
        model.check_disk_radius()
    return model


def _check_mean_degree(mean_degree: Any, n: int, sides: Ints | None) -> float:
    """Return ``mean_degree``, at which fewer than half of the possible pairs are edges."""
    if not (pair_count := count_pairs(n, sides)):
        raise checks.ParameterError(
            f"bipartite must have nodes on both sides to give mean_degree={mean_degree!r}; "
            f"got all n={n} nodes on one side"
        )
    limit = "half of n - 1" if sides is None else "the product of the side sizes over n"
    hint = f"{limit}; or None, with R given"
    return checks.check_real(
        "mean_degree", mean_degree, exclusive_min=0, exclusive_max=pair_count / n, hint=hint
    )


def _check_coordinates(
    coordinates: Any, n: int, d: int, zeta: float
) -> tuple[Floats, Floats, Floats | None]:
    try:
        radii, directions = coordinates
    except TypeError, ValueError:
        raise checks.make_parameter_error(
            "coordinates", coordinates, "a pair (radii, directions)"
        ) from None
    directions = order_by_node_index("coordinates[1]", directions, n)
    radius = checks.check_radii(
        "coordinates[0]", order_by_node_index("coordinates[0]", radii, n), zeta, n
    )
    checks.check_min_length(
        "zeta times the largest of coordinates[0]", zeta * radius.max(initial=0.0)
    )
    return radius, *sphere.check_directions("coordinates[1]", directions, n, d)
