"""The two-stars of a fixed graph: their sums for given pairs, and a sample of them."""

import itertools
from typing import NamedTuple

import numpy as np

from nx_hyperbolic._compiler.jit import jit_kernel
from nx_hyperbolic._compiler.scalars import int_range
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._models.two_star.geometry import (
    NODE_COSINE,
    broadcast_point,
    compute_holonomy_real,
    get_point,
    load_points,
    make_node_table,
)
from nx_hyperbolic._simd.memory import load
from nx_hyperbolic._simd.ops import broadcast, make_prefix_mask, reduce_sum, where
from nx_hyperbolic._simd.types import SIMD_WIDTH

#: The number of two-stars in one kernel call, which then takes some tens of milliseconds.
_TERMS_PER_BLOCK = 1 << 23
# The table of neighbors has the rows of their `Point`, and then this row with their indices.
_NEIGHBOR_INDEX = NODE_COSINE + 1


class TwoStarSample(NamedTuple):
    """Two-stars, each of which stands for ``weight`` of the graph's."""

    edge_indices: Ints  # (2, sample size)
    holonomy_real: Floats
    weight: float


class TwoStars:
    """The two-stars of a graph in the plane, whose ``points`` are at zeta = 1."""

    def __init__(self, points: Points, edges: Ints, geodesic: bool) -> None:
        self._nodes, self._geodesic = make_node_table(points.radius, points.directions), geodesic
        self.degree = count_degrees(edges, len(points.radius))
        self._offsets = np.append(0, self.degree.cumsum())
        # An arc is an edge in one direction. The arcs are sorted by their first node, the center.
        order = np.argsort(edges.ravel(), kind="stable")
        self._arc_edges, self._arc_neighbors = order // 2, edges.ravel()[order ^ 1]
        self._neighbors = np.ones((_NEIGHBOR_INDEX + 1, edges.size + SIMD_WIDTH))
        self._neighbors[:, : edges.size] = (
            *get_point(self._nodes, self._arc_neighbors),
            self._arc_neighbors,
        )

    def compute_sums(self, pairs: Ints, context: ExecutionContext) -> Floats:
        """For each pair and each endpoint i, the sum of Re h^i_jk over i's neighbors k != j."""
        pairs, sums = np.ascontiguousarray(pairs, np.int64), np.empty(pairs.shape)
        work = np.cumsum(self.degree[pairs[:, 0]] + self.degree[pairs[:, 1]] + 2 * SIMD_WIDTH)
        starts = np.searchsorted(work, range(0, work.max(initial=0), _TERMS_PER_BLOCK))
        graph = self._nodes, self._offsets, self._neighbors
        context.map(
            lambda rows: _fill_sums(self._geodesic, *graph, pairs[rows], sums[rows]),
            itertools.starmap(slice, itertools.pairwise([*starts.tolist(), len(pairs)])),
        )
        return sums

    def draw_sample(self, max_size: int, rng: np.random.Generator) -> TwoStarSample:
        """A stratified sample of ``max_size`` two-stars, or all of them if there are no more."""
        center = np.repeat(np.arange(len(self.degree)), self.degree)
        # Each arc forms a two-star with every earlier arc of its center.
        cumulative_counts = np.cumsum(np.arange(len(center)) - self._offsets[center])
        count = int(cumulative_counts[-1])
        size = min(count, max_size)
        bounds = np.linspace(0, count, size + 1).round().astype(np.int64)
        indices = rng.integers(bounds[:-1], bounds[1:])
        later_arc = np.searchsorted(cumulative_counts, indices, "right")
        arcs = np.array([later_arc, later_arc - (cumulative_counts[later_arc] - indices)])
        triples = center[later_arc], *self._arc_neighbors[arcs]
        with np.errstate(divide="ignore", over="ignore"):  # a tangent may be infinite
            holonomy_real = compute_holonomy_real(
                self._geodesic, *(get_point(self._nodes, nodes) for nodes in triples)
            )
        return TwoStarSample(self._arc_edges[arcs], holonomy_real, count / size)


@jit_kernel
def _fill_sums(
    geodesic: bool, nodes: Floats, offsets: Ints, neighbors: Floats, pairs: Ints, sums: Floats
) -> None:
    for pair in int_range(len(pairs)):
        for side in int_range(2):
            i, j = pairs[pair, side], pairs[pair, 1 - side]
            center, partner = broadcast_point(nodes, i), broadcast_point(nodes, j)
            total, stop = broadcast(0.0), offsets[i + 1]
            for arc in int_range(offsets[i], stop, SIMD_WIDTH):
                others = load_points(neighbors, 0, arc)
                is_partner = load(neighbors, _NEIGHBOR_INDEX, arc) == float(j)
                is_term = make_prefix_mask(stop - arc) & ~is_partner
                terms = compute_holonomy_real(geodesic, center, partner, others)
                total = total + where(is_term, terms, broadcast(0.0))
            sums[pair, side] = reduce_sum(total)
