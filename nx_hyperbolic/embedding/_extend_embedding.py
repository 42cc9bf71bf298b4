"""`extend_embedding`: coordinates for the nodes that a network has gained."""

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.points import Points
from nx_hyperbolic._core.types import Graph, Seed
from nx_hyperbolic._graphs.attributes import check_attribute_conflicts, make_point_columns
from nx_hyperbolic._inputs.bipartite import resolve_sides
from nx_hyperbolic._inputs.read import Network, check_network, read_params, read_simple_edges
from nx_hyperbolic._inputs.shared_nodes import find_shared_nodes, read_named_points

from ._attributes import write_inherited_embedding, write_sides
from ._side_completion import complete_sides
from ._stages import check_embedding_size
lazy from ._edge_probability import read_stored_parameters
lazy from ._extension import fit_new_nodes


@substitute_docstring
def extend_embedding(
    H: Network, G: Graph, seed: Seed = None, *, workers: int | None = None, progress: bool = False
) -> Graph:
    """Add a network's new nodes to its embedding, without moving the other nodes.

    The nodes that only G has are fitted to G's edges by maximum likelihood, as in `embed`, while
    H's coordinates, R and T stay fixed. A drawing of H, or a model that was trained on its
    coordinates, therefore remains valid. New nodes may be adjacent only to each other, or
    isolated.

    Parameters
    ----------
    H : networkx.Graph or HyperbolicNetwork
        An embedding in any dimension and curvature: from `embed`, a generator, `read_mercator`
        or `set_coordinates`. Its edges, and its nodes that G lacks, are ignored.
    G : networkx.Graph
        The whole network, with the old and the new nodes. It is an undirected simple graph that
        shares at least one node with H. Edge weights, self-loops and its own coordinates are
        ignored. It is not changed.
    $seed
    $execution

    Returns
    -------
    networkx.Graph
        A copy of G, with its attributes, in which the nodes of H have exactly H's coordinates.
        ``G.graph`` gets H's ``d``, ``zeta``, ``R`` and ``T``. If H lacks ``R`` or ``T``, so does
        the result, and the new nodes are placed with values fitted to the old nodes' edges.

    Raises
    ------
    ParameterError
        If the graphs share no node, a shared node has no coordinates in H, or `embed` would
        reject G.

    See Also
    --------
    embed : Fit all nodes, which is better after large changes.

    Notes
    -----
    In a bipartite graph, nodes of G may lack the ``bipartite`` attribute. Their sides are then
    inferred from the edges and from the other nodes' sides in G and H, and stored.

    Examples
    --------
    >>> G = nx.les_miserables_graph()
    >>> H = nxh.embed(G, seed=1)
    >>> G.add_edges_from([("Hugo", "Cosette"), ("Hugo", "Marius"), ("reader", "Hugo")])
    >>> extended = nxh.extend_embedding(H, G, seed=1)
    >>> extended.nodes["Valjean"] == H.nodes["Valjean"]
    True
    >>> nxh.hyperbolic_distance(extended, "reader", "Hugo") < H.graph["R"]
    True
    """
    check_network("H", H)
    if not isinstance(G, nx.Graph):
        raise checks.make_parameter_error("G", G, "a networkx graph")
    context, edges = ExecutionContext(seed, workers, progress), read_simple_edges(G)
    old_nodes = find_shared_nodes(G, H, min_count=min(len(G), 1))
    old_points = read_named_points("H", H, None, old_nodes)
    d, zeta = check_embedding_size(len(G), len(edges), old_points.d), old_points.zeta
    stored = read_stored_parameters(read_params(H), zeta)
    check_attribute_conflicts(G, d, zeta)
    extended = G.copy()
    complete_sides(extended, edges, H)
    sides, are_sides_inferred = resolve_sides(extended, edges)
    if sides is not None and are_sides_inferred:
        write_sides(extended, sides)

    is_new = ~np.fromiter(map(set(old_nodes).__contains__, G), bool, len(G))
    radius = np.empty(len(G))
    angular_coordinates = np.empty((len(G), *old_points.angular_coordinates.shape[1:]))
    radius[~is_new], angular_coordinates[~is_new], _ = old_points
    if is_new.any():
        with context.start_execution(len(G) * d + int(is_new[edges].any(axis=1).sum())):
            new_radius, directions = fit_new_nodes(
                edges, is_new, old_points, stored, context, sides
            )
        radius[is_new] = new_radius / zeta
        angular_coordinates[is_new] = sphere.vectors_to_angles(directions) if d == 2 else directions
    points = Points(radius, angular_coordinates, zeta)
    write_inherited_embedding(extended, points, H)
    if isinstance(
        H, nx.Graph
    ):  # Reading normalizes vectors and negative radii, so copy H's values.
        names = make_point_columns(points).keys() - {"zeta"}
        for node in old_nodes:
            source, target = H.nodes[node], extended.nodes[node]
            for name in names:
                target[name] = source[name]
    return extended
