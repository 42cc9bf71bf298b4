"""The energy of a graph in the two-star model."""

import itertools
import math

import numpy as np

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.types import Holonomy, Ints
from nx_hyperbolic._inputs.read import Network, read_simple_edges

from ._hamiltonian import Hamiltonian, read_hamiltonian
lazy from ._sum_kernels import sum_two_stars

#: The number of two-stars in one kernel call, which then takes some tens of milliseconds.
_TWO_STARS_PER_BLOCK = 1 << 19


def energy(
    G: Network,
    *,
    J: float | None = None,
    R: float | None = None,
    holonomy: Holonomy | None = None,
    zeta: float | None = None,
    workers: int | None = None,
) -> float:
    """The energy H of a graph, whose weight in the ensemble is ``exp(-H / T)``.

    ::

        H = sum over edges ij of zeta (d_ij - R) / 2
            + 4 J / (n - 1) * sum over two-stars j-i-k of Re h^i_jk

    Each edge and each two-star counts once, and self-loops are ignored. The time grows
    as the sum of the squared degrees.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected graph with coordinates; in the plane, unless J is 0.
    J : float, optional
        The coupling. By default the graph's value; 0 if it records an R and no J.
    R : float, optional
        The distance at which an edge has zero energy. By default the graph's value.
    holonomy : {"radial", "geodesic"}, optional
        See `elementary_holonomy`. By default the graph's value, else "radial".
    zeta : float, optional
        Overrides the graph's value.
    workers : int, optional
        The number of threads. The result does not depend on it.

    Returns
    -------
    float

    Examples
    --------
    >>> G = nx.Graph([("i", "j"), ("i", "k")])
    >>> nx.set_node_attributes(G, {"i": 1, "j": 2, "k": 3}, "radius")
    >>> nx.set_node_attributes(G, {"i": 0, "j": 1, "k": 2}, "theta")
    >>> round(nxh.holonomy.energy(G, J=0.5, R=3) - nxh.holonomy.energy(G, J=0, R=3), 6)
    0.764089
    """
    context = ExecutionContext(0, workers, False)
    model = read_hamiltonian(G, J, R, holonomy, zeta)
    edges = read_simple_edges(G)
    total = float(model.compute_edge_energy(*edges.T).sum())
    if model.coupling and len(edges):
        total += model.coupling * _compute_two_star_sum(model, edges, context)
    return total


def _compute_two_star_sum(model: Hamiltonian, edges: Ints, context: ExecutionContext) -> float:
    """The sum of Re h^i_jk over all two-stars j-i-k."""
    arcs = np.concatenate((edges, edges[:, ::-1]))
    arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]
    # An arc pairs with the earlier arcs of its node, so a hub spreads over many blocks.
    cumulative_counts = np.cumsum(np.arange(len(arcs)) - np.searchsorted(arcs[:, 0], arcs[:, 0]))
    block_bounds = [
        *np.searchsorted(
            cumulative_counts, range(0, cumulative_counts[-1], _TWO_STARS_PER_BLOCK)
        ).tolist(),
        len(arcs),
    ]
    radius, angle = model.get_polar_coordinates()
    with context.start_execution(cumulative_counts[-1]):
        return math.fsum(
            context.map(
                lambda block: sum_two_stars(model.geodesic, radius, angle, arcs, *block),
                itertools.pairwise(block_bounds),
            )
        )
