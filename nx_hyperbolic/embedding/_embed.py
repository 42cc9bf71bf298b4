"""`embed`: hyperbolic coordinates for a networkx graph."""

import networkx as nx

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Graph, Seed
from nx_hyperbolic._graphs.attributes import check_attribute_conflicts
from nx_hyperbolic._inputs.bipartite import resolve_sides
from nx_hyperbolic._inputs.read import read_simple_edges

from ._attributes import write_embedding, write_sides
from ._stages import check_embedding_size, embed_edges


@substitute_docstring
def embed(
    G: Graph, d: int = 2, seed: Seed = None, *, workers: int | None = None, progress: bool = False
) -> Graph:
    r"""Embed a network: find hyperbolic coordinates that explain its edges.

    The coordinates, R and T are fitted by maximum likelihood to the model of
    `random_hyperbolic_graph`, in which two nodes at distance :math:`x` are adjacent with
    probability :math:`1 / (1 + e^{(x - R) / 2T})`. Hubs come to lie near the center, and
    similar nodes in similar directions. There is nothing to tune, and time and memory are
    close to linear in the number of edges.

    In a bipartite graph, only pairs across the two sides can be adjacent. The sides are read
    from the node attribute ``bipartite``. Without it, they are inferred if G has no odd
    cycle and at least 20 independent cycles.

    Parameters
    ----------
    G : networkx.Graph
        Any undirected simple graph, connected or not. Edge weights, self-loops and earlier
        coordinates are ignored. It is not changed.
    d : int
        The dimension of the hyperbolic space, from 2 to 100. Take 2 to draw the embedding, and
        the result of `estimate_dimension` to predict edges.
    $seed
    $execution

    Returns
    -------
    networkx.Graph
        A copy of G, with its attributes. Its nodes also have ``radius``, and ``theta`` for
        d = 2 or the unit vector ``u0``, ``u1``, ... above. ``G.graph`` has ``R``, ``T``,
        ``d`` and ``zeta``, which is 1. Attributes with these names are replaced. Inferred sides
        are stored as ``bipartite``, 0 or 1. Earlier coordinates are removed, and so are the
        graph attributes in which a generator or `read_mercator` described them. Attributes
        that were computed from them, such as edge lengths, are copied as they are.

    Raises
    ------
    ParameterError
        If G is directed or a multigraph, an argument is invalid or exceeds a limit, the
        ``bipartite`` attribute contradicts the edges, or another node attribute would be
        read as a part of the new coordinates.

    See Also
    --------
    extend_embedding : Add new nodes without moving the others.
    predict_links : The most probable missing edges.
    twin_graph : New edges among the same nodes.
    nx_hyperbolic.arrays.embed : The same on a sparse matrix, for millions of nodes.

    Notes
    -----
    The likelihood has many local maxima, and the seed determines which one is found; an
    embedding is in any case only defined up to a rotation or reflection. Two additions to the
    likelihood improve accuracy and greedy routing: a prior keeps each radius near the one that
    the node's degree suggests, and each node's shortest edge toward the origin has more weight.

    Examples
    --------
    >>> G = nxh.embed(nx.les_miserables_graph(), seed=1)
    >>> min(G, key=lambda node: G.nodes[node]["radius"])
    'Valjean'
    >>> nxh.greedy_routing(G).success > 0.95
    True
    """
    if not isinstance(G, nx.Graph):
        raise checks.make_parameter_error(
            "G", G, "a networkx graph (nxh.arrays.embed takes a sparse matrix)"
        )
    context, edges = ExecutionContext(seed, workers, progress), read_simple_edges(G)
    d = check_embedding_size(len(G), len(edges), d)
    check_attribute_conflicts(G, d, 1.0)
    sides, are_sides_inferred = resolve_sides(G, edges)
    with context.start_execution(len(G) * d + len(edges)):
        embedding = embed_edges(edges, len(G), d, context, sides)
    points = Points(embedding.radius, embedding.directions, 1.0)
    H = G.copy()
    if are_sides_inferred:
        write_sides(H, embedding.bipartite)
    return write_embedding(H, points, embedding.model, embedding.params)
