"""Fit the coordinates of new nodes, while the other nodes, R and T stay fixed.

Lengths are at zeta = 1. The optimizer is the embedder's, restricted to the pairs with a new node.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import connected_components, dijkstra

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_degrees, make_adjacency_matrix
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints

from ._edge_probability import StoredParameters, fit_edge_probability
from ._gradient_kernels import NODE_DIRECTION, make_node_table
from ._hidden_degrees import HiddenDegrees, estimate_hidden_degrees
from ._optimizer import INITIAL_RESCALED_T, MAX_RESCALED_T, MIN_RESCALED_T, LikelihoodOptimizer
from ._pair_sampling import sample_pairs

# The number of rounds, and the nodes that the initial smoothing covers, if every new node with
# an edge has an old neighbor. Both grow with the fraction of the nodes that are *remote*, which
# means that they have only new neighbors.
_MIN_ROUND_COUNT, _MIN_SMOOTHING_NODES = 12, 30
_ROUNDS_PER_REMOTE_FRACTION, _SMOOTHING_PER_REMOTE_FRACTION = 400, 10
# A new node tries the directions of this many neighbors. It takes the outermost ones, since an
# edge to a hub says little about the direction.
_CANDIDATE_COUNT = 8
_MAX_RADIUS = checks.MAX_RADIUS - 1  # The margin is for the rounding of the division by zeta.
_MIN_RADIUS = 1e-6  # The gradient divides by sinh(radius).

type _Mask = NDArray[np.bool_]


class ExtensionOptimizer(LikelihoodOptimizer):
    """Moves only the new nodes. After renumbering, they are the first ``free_count``."""

    def __init__(
        self,
        edges: Ints,
        hidden_degrees: HiddenDegrees,
        points: Points,
        parameters: StoredParameters,
        is_new: _Mask,
        context: ExecutionContext,
        sides: Ints | None,
    ) -> None:
        self.initial_radius, self.parameters = points.radius, parameters
        free_count = int(is_new.sum())
        cluster = np.where(is_new, is_new.cumsum() - 1, free_count).astype(np.int32)
        super().__init__(
            edges, hidden_degrees, points.directions, [cluster], context, sides, free_count
        )
        # A node without an old neighbor starts far from its optimum, so it needs more of the
        # embedder's schedule.
        is_remote = np.zeros(self.n, bool)
        is_remote[edges] = True
        is_remote[edges[~is_new[edges].all(axis=1)]] = False
        remote_fraction = float(is_remote.mean())
        self.round_count = min(
            self.round_count, _MIN_ROUND_COUNT + int(_ROUNDS_PER_REMOTE_FRACTION * remote_fraction)
        )
        self.initial_smoothing_fraction = min(
            self.initial_smoothing_fraction,
            max(_MIN_SMOOTHING_NODES / self.n, _SMOOTHING_PER_REMOTE_FRACTION * remote_fraction),
        )

    def _compute_initial_model(self) -> tuple[Floats, float, float]:
        return self.initial_radius[self.order], *self.parameters

    def _sample_pairs(
        self, directions: Floats, R: float, context: ExecutionContext
    ) -> list[tuple[Ints, float]]:
        is_new = np.arange(self.n) < self.free_count
        if self.sides is None:  # pairs of a new and an old node, and pairs of new nodes
            searches = [(np.ones(self.n, bool), is_new.astype(np.int64)), (is_new, None)]
        else:  # pairs whose node of side 0 is new, and pairs whose only new node is on side 1
            on_side_1 = self.sides == 1
            searches = [(is_new | on_side_1, self.sides), (is_new == on_side_1, self.sides)]
        samples = []
        for index, (is_included, sides) in enumerate(searches):
            if len(nodes := np.flatnonzero(is_included).astype(np.int32)) > 1:
                pairs, sample_R = sample_pairs(
                    self.radius[nodes],
                    directions[nodes],
                    R,
                    self.T,
                    len(self.edges),
                    context.spawn_context(index),
                    None if sides is None else sides[nodes],
                )
                samples.append((nodes[pairs], sample_R))
        return samples

    def _update_model(self, sums: Floats, totals: Floats) -> None:
        free = slice(self.free_count)
        radius = self.radius[free] + self._compute_radial_step(sums)[0][free]
        self.radius[free] = radius = radius.clip(_MIN_RADIUS, _MAX_RADIUS)
        self.nodes[free] = make_node_table(radius, self.nodes[free, NODE_DIRECTION:])


def fit_new_nodes(
    edges: Ints,
    is_new: _Mask,
    old_points: Points,
    stored: StoredParameters | None,
    context: ExecutionContext,
    sides: Ints | None,
) -> tuple[Floats, Floats]:
    """The radii and directions of the nodes in the mask ``is_new``. ``context`` must be started."""
    n, d, rng = len(is_new), old_points.d, context.make_rng("extension")
    has_new_node = is_new[edges].any(axis=1)
    if stored is None:
        old_edges = ((~is_new).cumsum() - 1)[edges[~has_new_node]]
        stored = _fit_parameters(
            old_points, old_edges, None if sides is None else sides[~is_new], context
        )
    # The gradient needs a positive and finite T.
    parameters = StoredParameters(
        stored.R, min(max(stored.T, MIN_RESCALED_T / (d - 1)), MAX_RESCALED_T / (d - 1))
    )
    hidden_degrees = estimate_hidden_degrees(count_degrees(edges, n), sides)
    radius, directions = np.empty(n), sphere.normalize_rows(rng.standard_normal((n, d)))
    radius[~is_new] = old_points.zeta * old_points.radius
    directions[~is_new] = old_points.directions
    _predict_radii(radius, hidden_degrees.mean, is_new, d, sides)
    points = Points(radius.clip(_MIN_RADIUS, _MAX_RADIUS), directions, 1.0)
    edges = edges[has_new_node]
    _place_near_neighbors(points, edges, is_new, parameters, rng)
    optimizer = ExtensionOptimizer(
        edges, hidden_degrees, points, parameters, is_new, context, sides
    )
    radius, directions, _, _ = optimizer.fit_coordinates()
    return radius[is_new], directions[is_new]


def _fit_parameters(
    points: Points, edges: Ints, sides: Ints | None, context: ExecutionContext
) -> StoredParameters:
    """The R and T that fit ``edges``, or typical ones if distance does not explain the edges."""
    curve = fit_edge_probability(points, edges, sides, context)
    if curve.slope * MAX_RESCALED_T > 0.5 * (points.d - 1):
        return StoredParameters(curve.intercept / curve.slope, 0.5 / curve.slope)
    return StoredParameters(
        points.zeta * float(points.radius.max()), INITIAL_RESCALED_T / (points.d - 1)
    )


def _predict_radii(
    radius: Floats, log_degree: Floats, is_new: _Mask, d: int, sides: Ints | None
) -> None:
    """Set the new radii by a regression of the old ones on ln(hidden degree), for each side."""
    model_slope = -2 / (d - 1)
    for is_member in (np.ones_like(is_new),) if sides is None else (sides == 0, sides == 1):
        is_reference = is_member & ~is_new if (is_member & ~is_new).any() else ~is_new
        x, y = log_degree[is_reference], radius[is_reference]
        # The extra term decides the slope if the old nodes are few or have equal degrees.
        centered = x - x.mean()
        slope = ((centered * y).sum() + model_slope) / ((centered * centered).sum() + 1)
        radius[is_member & is_new] = y.mean() + slope * (log_degree[is_member & is_new] - x.mean())


def _place_near_neighbors(
    points: Points,
    edges: Ints,
    is_new: _Mask,
    parameters: StoredParameters,
    rng: np.random.Generator,
) -> None:
    """Move each new node, in breadth-first order, to the neighbor where its edges fit best."""
    radius, directions, _ = points
    n, d = directions.shape
    matrix = make_adjacency_matrix(edges, n)
    component = connected_components(matrix, directed=False)[1]
    # A component without an old node grows from its innermost node, in a random direction.
    order = np.lexsort((radius, is_new))
    roots = order[np.unique(component[order], return_index=True)[1]]
    sources = np.union1d(np.flatnonzero(~is_new), roots)
    depth = dijkstra(matrix, indices=sources, unweighted=True, min_only=True)

    # Each node's edges to the previous depth, sorted by depth, then by node, outermost first.
    node, neighbor = np.concatenate((edges, edges[:, ::-1])).T
    is_inward = depth[neighbor] < depth[node]
    node, neighbor = node[is_inward], neighbor[is_inward]
    order = np.lexsort((neighbor, -radius[neighbor], node, depth[node]))
    node, neighbor = node[order], neighbor[order]
    bounds = np.flatnonzero(np.diff(depth[node])) + 1
    for nodes, neighbors in zip(np.split(node, bounds), np.split(neighbor, bounds), strict=True):
        members, start, group, size = np.unique(
            nodes, return_index=True, return_inverse=True, return_counts=True
        )
        best_loss, best = np.full(len(members), np.inf), neighbors[start]
        for k in range(min(_CANDIDATE_COUNT, int(size.max(initial=0)))):
            candidate = neighbors[start + np.minimum(k, size - 1)]
            directions[members] = directions[candidate]
            excess = points.compute_distances(nodes, neighbors) - parameters.R
            loss = np.bincount(group, np.logaddexp(0, excess / (2 * parameters.T)))
            best = np.where(loss < best_loss, candidate, best)
            best_loss = np.minimum(loss, best_loss)
        # The noise separates coincident nodes, between which the gradient has no direction.
        scale = 0.5 * np.exp(0.5 * (parameters.R - radius[members] - radius[best]).clip(max=0))
        scale = np.minimum(scale, n ** (-1 / (d - 1)))
        noise = scale[:, None] * rng.standard_normal((len(members), d))
        directions[members] = sphere.normalize_rows(directions[best] + noise)
