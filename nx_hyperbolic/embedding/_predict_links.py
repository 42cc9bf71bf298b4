"""`predict_links`: the nearest non-edges of an embedding."""

from typing import Any

lazy from scipy.special import expit

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._inputs.bipartite import resolve_sides
from nx_hyperbolic._inputs.read import (
    Network,
    read_nodes,
    read_params,
    read_points,
    read_simple_edges,
)
lazy from nx_hyperbolic._core.edges import count_pairs

lazy from ._edge_probability import find_non_edges, fit_edge_probability, read_stored_parameters
lazy from ._nearest_pairs import find_nearest_pairs

_BYTES_PER_PAIR = 300


def predict_links(
    G: Network, k: int, *, zeta: float | None = None, workers: int | None = None
) -> list[tuple[Any, Any, float]]:
    r"""The k non-edges that an embedding makes most probable, which are the shortest.

    The result is the same as from sorting all non-edges by `pair_distances`, but time and
    memory are close to linear in k and the size of the graph. In a bipartite graph, which is
    recognized as in `embed`, only pairs across the two sides are candidates.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph with coordinates, such as `embed` returns. Edge weights and
        self-loops are ignored.
    k : int
        The number of predictions, at least 0. If G has fewer non-edges, all are returned.
    zeta : float, optional
        Overrides the graph's value.
    workers : int, optional
        The number of threads. The result does not depend on it.

    Returns
    -------
    list of (node, node, float)
        Triples ``(u, v, probability)``, as networkx's link predictors yield, with the most
        probable first. In node order, u precedes v, and ties are ordered by u and then by v.

    Raises
    ------
    ParameterError
        If G is directed, is a multigraph or lacks coordinates, or an argument is invalid.

    See Also
    --------
    estimate_dimension : The dimension in which to embed a network for this function.

    Notes
    -----
    The probability is that of an edge at the pair's distance :math:`x`, which is
    :math:`1 / (1 + e^{\zeta (x - R) / 2T})`. It is not the probability that the prediction is
    correct, which also depends on how many edges are missing. R and T are the graph's. If it
    lacks either, as a growing model does, or has a two-star coupling J, both are fitted to
    its edges.

    Distance predicts well where similar nodes are adjacent, as in transport, neural and
    Internet networks. There its precision is about that of `networkx.resource_allocation_index`
    or better, and it also ranks pairs without a common neighbor. It predicts poorly in sparse
    networks that are nearly trees, and where nodes have the same neighbors without being
    adjacent, as in protein interaction networks and food webs. On those, a truncated
    eigendecomposition of the adjacency matrix can be several times as precise.

    Examples
    --------
    >>> G = nxh.embed(nx.les_miserables_graph(), d=3, seed=1)
    >>> predictions = nxh.predict_links(G, 5)
    >>> all(nx.common_neighbors(G, u, v) and not G.has_edge(u, v) for u, v, _ in predictions)
    True
    """
    context = ExecutionContext(0, workers, False)
    k = checks.check_integer("k", k, 0)
    edges, points = read_simple_edges(G), read_points(G, zeta)
    stored = read_stored_parameters(read_params(G), points.zeta)
    nodes, sides = list(read_nodes(G)), resolve_sides(G, edges)[0]
    if not (count := min(k, count_pairs(len(nodes), sides) - len(edges))):
        return []
    # Even if all edges are among this many nearest pairs, enough non-edges are too.
    pair_count = count + len(edges)
    checks.check_memory(_BYTES_PER_PAIR * pair_count, f"predicting k={k:,} edges", "lower k")

    with context.start_execution(points.angular_coordinates.size + pair_count):
        pairs, distances = find_nearest_pairs(points, pair_count, sides, context)
        selected = find_non_edges(pairs, edges)[:count]
        distances = points.zeta * distances[selected]
        if stored:
            probabilities = stored.compute_probabilities(distances)
        else:
            curve = fit_edge_probability(points, edges, sides, context)
            probabilities = expit(curve.intercept - curve.slope * distances)
    return [
        (nodes[u], nodes[v], probability)
        for (u, v), probability in zip(
            pairs[selected].tolist(), probabilities.tolist(), strict=True
        )
    ]
