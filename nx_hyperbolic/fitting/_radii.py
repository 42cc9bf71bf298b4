"""Estimate the radial coordinates from the degrees alone."""

from typing import Any

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._inputs.read import Network, read_nodes, read_simple_edges
from nx_hyperbolic.exponents import beta_from_gamma


def radii_from_degrees(
    G: Network, gamma: float, d: int = 2, *, zeta: float = 1.0
) -> dict[Any, float]:
    """The radii that dPSO gives to nodes born in order of decreasing degree.

    The node with the l-th largest of n degrees gets the radius
    ``(2 / zeta) (beta ln l + (1 - beta) ln n)``, with ``beta = 1 / ((d - 1) (gamma - 1))``.
    This is the model's radius up to the critical temperature, T = 1 / (d - 1).

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph. Weights and self-loops are ignored. Nodes of equal
        degree are ranked in node order.
    gamma : float
        The degree exponent, at least 1 + 1 / (d - 1), such as ``fit.achieved.gamma`` from
        `fit_dpso`.
    d : int
        The dimension.
    zeta : float
        The space has curvature ``-zeta**2``. Pass the same to `set_coordinates`.

    Returns
    -------
    dict
        The radius of each node, in node order, as `set_coordinates` takes it.

    References
    ----------
    B. Kovács, S. G. Balogh and G. Palla, Sci. Rep. 12, 968 (2022).

    Examples
    --------
    >>> G = nx.Graph([("a", "hub"), ("b", "hub")])
    >>> radii = nxh.radii_from_degrees(G, gamma=2)
    >>> {node: round(radius, 3) for node, radius in radii.items()}
    {'a': 1.386, 'hub': 0.0, 'b': 2.197}
    >>> nxh.set_coordinates(G, radii, {"a": 0, "hub": 0, "b": np.pi})
    """
    nodes = read_nodes(G)
    beta, zeta = beta_from_gamma(gamma, d), checks.check_zeta(zeta)
    n = len(nodes)
    rank = np.empty(n)
    rank[np.argsort(-count_degrees(read_simple_edges(G), n), kind="stable")] = np.arange(1, n + 1)
    radius = 2 / zeta * (beta * np.log(rank) + (1 - beta) * np.log(max(n, 1)))
    return dict(zip(nodes, radius.tolist(), strict=True))
