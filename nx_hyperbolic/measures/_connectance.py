"""The measured edge probability against hyperbolic distance."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Floats, Ints
from nx_hyperbolic._inputs.read import Network, read_points
lazy from nx_hyperbolic._numerics.point_table import compute_pair_separations

from ._all_pairs import read_pair_table
lazy from ._pair_kernels import make_bins

MAX_BINS = 100_000


@dataclass(frozen=True, eq=False)
class Connectance:
    """Pairs of nodes, and the edges among them, in bins of hyperbolic distance.

    Attributes
    ----------
    bin_edges : (bins + 1,) ndarray
        A bin includes its lower bound; the last one includes its upper bound too.
    pairs, links : (bins,) ndarray of int
        The unordered pairs in each bin, and how many of them are adjacent.
    zeta : float
        The distances were measured at curvature ``-zeta**2``.
    """

    bin_edges: Floats
    pairs: Ints
    links: Ints
    zeta: float = 1.0

    @property
    def distance(self) -> Floats:
        """The midpoint of each bin."""
        return 0.5 * (self.bin_edges[:-1] + self.bin_edges[1:])

    @property
    def probability(self) -> Floats:
        """``links / pairs``; NaN in a bin without pairs."""
        return self.links / np.where(self.pairs > 0, self.pairs, np.nan)


def connectance(
    G: Network, bins: int | ArrayLike = 50, *, zeta: float | None = None, workers: int | None = None
) -> Connectance:
    """The fraction of pairs that are adjacent, against hyperbolic distance.

    Every pair is counted, in time proportional to n**2 and memory proportional to the
    size of the graph. Self-loops and edge weights are ignored. If the nodes have a
    ``bipartite`` attribute, only pairs across the two sides are counted.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected graph with coordinates, in any dimension.
    bins : int or array_like
        A number of equal bins (at most 100,000) from 0 to twice the largest radius,
        which hold every pair. Or increasing bin edges, outside of which pairs are left out.
    zeta : float, optional
        Overrides the graph's value.
    workers : int, optional
        The number of threads; by default, the cores that the process may use.

    Returns
    -------
    Connectance
        With ``distance``, ``probability``, ``pairs``, ``links`` and ``bin_edges``.

    See Also
    --------
    nx_hyperbolic.holonomy.fit_connectance

    Examples
    --------
    >>> G = nxh.pso_graph(500, 4, 0.5, 0.3, seed=1)
    >>> measured = nxh.connectance(G, bins=10)
    >>> int(measured.pairs.sum()), int(measured.links.sum()) == G.number_of_edges()
    (124750, True)
    >>> bool(measured.probability[1] > 0.5 > measured.probability[-1])
    True
    """
    context = ExecutionContext(0, workers, False)
    points = read_points(G, zeta)
    bin_edges, limits = _check_bins(bins, points)
    graph = read_pair_table(G, points)

    bin_indices = limits.searchsorted(compute_pair_separations(graph.table, graph.edges), "right")
    edge_counts = np.bincount(bin_indices, minlength=len(limits) + 1)[1:-1]
    pair_counts = graph.compute_histogram(make_bins(limits), context)[1:-1]
    return Connectance(bin_edges, pair_counts, edge_counts, points.zeta)


def _check_bins(bins: Any, points: Points) -> tuple[Floats, Floats]:
    """The bin edges, and the corresponding separations 4 sinh(zeta * bin_edge / 2)**2."""
    has_explicit_edges = np.iterable(bins)
    if has_explicit_edges:
        bin_edges = checks.check_bin_edges("bins", bins)
    else:
        diameter = 2 * points.radius.max(initial=0.0) or 1 / points.zeta
        bin_edges = np.linspace(0, diameter, checks.check_integer("bins", bins, 1, MAX_BINS) + 1)
    distance_bound = 2.1 * checks.MAX_RADIUS / points.zeta
    limits = 4 * np.sinh(0.5 * points.zeta * np.minimum(bin_edges, distance_bound)) ** 2
    limits[-1] = np.nextafter(limits[-1], np.inf) if has_explicit_edges else np.inf
    return bin_edges, limits
