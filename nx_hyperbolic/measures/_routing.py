"""Greedy routing: how well coordinates guide a packet through a graph."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.types import Ints, Seed
from nx_hyperbolic._inputs.read import Network, read_adjacency, read_points

from ._pairs import Pairs, select_pairs
lazy from ._routing_kernels import make_router, route_to_target


class RoutingScores(NamedTuple):
    """The result of `greedy_routing`.

    Attributes
    ----------
    success : float
        The fraction of packets that are delivered.
    stretch : float
        The mean of greedy hops over shortest hops among the delivered packets;
        NaN if there are none.
    score : float
        The mean of shortest hops over greedy hops, with 0 for a dropped packet.
    """

    success: float
    stretch: float
    score: float


def greedy_routing(
    G: Network, pairs: Pairs = None, seed: Seed = None, *, zeta: float | None = None
) -> RoutingScores:
    """Route packets by hyperbolic distance, and score the result.

    At each node a packet goes to the neighbor nearest its target, even if that is
    further away than the node itself. It is dropped when it comes back to a node.
    Among equally near neighbors the target wins, then the first in node order.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected graph with coordinates and at least two nodes. Weights,
        self-loops and parallel edges are ignored. A pair that no path joins
        counts as a failure.
    pairs : int or iterable of (source, target), optional
        The size of a uniform sample of ordered pairs, drawn with replacement, or
        the pairs themselves. By default, or if the size reaches ``n * (n - 1)``,
        every ordered pair is routed once, in time of order nodes times edges.
    seed : int, random.Random, RandomState or Generator, optional
        Seeds the sample.
    zeta : float, optional
        Overrides the graph's value.

    Returns
    -------
    RoutingScores
        A named tuple of ``success``, the fraction of packets delivered; ``stretch``,
        the mean of greedy over shortest hops among those; and ``score``, the mean
        of shortest over greedy hops, failures counting 0.

    Examples
    --------
    >>> ring = nx.cycle_graph(7)
    >>> nxh.set_coordinates(ring, np.ones(7), np.arange(7) * 2 * np.pi / 7)
    >>> nxh.greedy_routing(ring)
    RoutingScores(success=1.0, stretch=1.0, score=1.0)
    >>> G = nxh.pso_graph(1000, 4, 0.7, 0.1, seed=1)
    >>> nxh.greedy_routing(G, pairs=2000, seed=1).success > 0.9
    True
    """
    points = read_points(G, zeta)
    n = len(points.radius)
    if isinstance(G, nx.Graph) and G.is_directed():
        raise checks.make_parameter_error("G", G, "undirected, as G.to_undirected() is")
    if n < 2:
        raise checks.ParameterError(f"G must have at least 2 nodes to route between; got {n}")
    selected = select_pairs(G, pairs, seed)

    router = make_router(
        *read_adjacency(G), points.zeta * points.radius, points.angular_coordinates
    )
    packet_count = 0
    for target, sources in _group_by_target(n, selected):
        route_to_target(router, target, sources)
        packet_count += len(sources)
    delivered, stretch, score = router.totals.tolist()
    return RoutingScores(
        delivered / packet_count,
        stretch / delivered if delivered else math.nan,
        score / packet_count,
    )


def _group_by_target(n: int, selected: tuple[Ints, Ints] | None) -> Iterator[tuple[int, Ints]]:
    """Each distinct target with the array of its sources."""
    if selected is None:
        nodes = np.arange(n, dtype=np.int64)
        return ((target, np.delete(nodes, target)) for target in range(n))
    sources, targets = selected
    order = np.argsort(targets, kind="stable")
    distinct, first = np.unique(targets[order], return_index=True)
    return zip(distinct.tolist(), np.split(sources[order], first[1:]), strict=True)
