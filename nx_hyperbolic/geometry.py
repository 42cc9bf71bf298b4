"""Coordinates, distances and layouts of any graph with hyperbolic coordinates.

The nodes need a ``radius``, and ``theta`` (d = 2) or ``u0``, ``u1``, ... (d >= 3).
The curvature is ``-zeta**2``, with ``zeta`` taken from the keyword, else from the
graph or its nodes, else 1.
"""

from collections.abc import Hashable, Iterable
from typing import Any, Literal

import networkx as nx
import numpy as np

from ._core import checks, labels, sphere
from ._core.points import Points, project_radius
from ._core.types import Floats, Graph, NodeValues
from ._graphs.attributes import resolve_zeta, write_points
from ._inputs.read import Network, check_network, read_nodes, read_pair_indices, read_points
lazy from ._numerics.point_table import compute_distance_matrix

__all__ = [
    "coordinates",
    "distance_matrix",
    "hyperbolic_distance",
    "hyperbolic_layout",
    "pair_distances",
    "set_coordinates",
]


def coordinates(G: Network) -> tuple[Floats, Floats]:
    """The radii and unit directions of a graph's nodes, in node order.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with coordinates.

    Returns
    -------
    radii : (n,) ndarray
    directions : (n, d) ndarray

    Examples
    --------
    >>> radii, directions = nxh.coordinates(nxh.dpso_graph(50, 2, 0.5, 0, d=4, seed=1))
    >>> radii.shape, directions.shape
    ((50,), (50, 4))
    """
    points = read_points(G, None)
    return points.radius.copy(), points.directions.copy()


def set_coordinates(
    G: Graph,
    radii: NodeValues,
    directions: NodeValues,
    *,
    zeta: float | None = None,
) -> None:
    """Give a graph's nodes hyperbolic coordinates, in place.

    Earlier coordinates are removed, whatever their dimension, and ``G.graph`` gets the
    new ``d``. The curvature stays as it was, unless you pass ``zeta``. Other
    attributes stay, even those computed from the earlier coordinates, such as stored
    edge lengths. If an argument is invalid, the graph is unchanged.

    Parameters
    ----------
    G : networkx.Graph
        Any graph but a frozen one or a view.
    radii : (n,) array_like, or values by node
        Distances from the origin. A dict, node view, pandas Series or DataFrame is
        matched to the nodes by label, and must cover them all; only a plain sequence
        or array is read in node order. A point at Euclidean norm ``rho`` in the
        Poincaré ball has the radius ``2 * arctanh(rho) / zeta``.
    directions : (n,) or (n, d) array_like, or values by node
        Angles in radians (d = 2), or vectors of any nonzero length. An angle beyond
        ``4 * pi`` in magnitude is invalid, since it is most likely in degrees.
    zeta : float, optional
        The new coordinates lie in a space of curvature ``-zeta**2``. By default the
        graph keeps its own zeta, or gets 1 if it has none.

    See Also
    --------
    coordinates : Read the coordinates of a graph.

    Examples
    --------
    >>> G = nx.Graph([("a", "b")])
    >>> nxh.set_coordinates(G, {"a": 1, "b": 2}, {"a": 0, "b": np.pi})
    >>> round(nxh.hyperbolic_distance(G, "a", "b"), 9)
    3.0
    >>> nxh.set_coordinates(G, [1, 2], [[0, 3, 4], [1, 0, 0]])
    >>> G.nodes["a"]
    {'radius': 1.0, 'u0': 0.0, 'u1': 0.6, 'u2': 0.8}
    """
    check_network("G", G)
    # Writing through a view would leave its parent with mixed coordinates.
    if not isinstance(G, nx.Graph) or nx.is_frozen(G):
        requirement = (
            "a networkx graph that is neither frozen nor a view, as .copy() or .to_networkx()"
        )
        raise checks.make_parameter_error("G", G, requirement + " gives")
    zeta = resolve_zeta(G, G.nodes, zeta)
    radius = checks.check_radii("radii", labels.order_by_label("radii", radii, G), zeta, len(G))
    labels.check_not_node_angle_pairs("directions", directions)
    direction_values = checks.check_array(
        "directions", labels.order_by_label("directions", directions, G)
    )
    d = max(direction_values.shape[1], 2) if direction_values.ndim == 2 else 2
    vectors, angles = sphere.check_directions("directions", direction_values, len(G), d)
    write_points(G, Points(radius, vectors if angles is None else angles, zeta))


def hyperbolic_distance(
    G: Network, u: Hashable, v: Hashable, *, zeta: float | None = None
) -> float:
    """The hyperbolic distance between two nodes, accurate at any radius.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with coordinates.
    u, v : node
        The two nodes.
    zeta : float, optional
        Overrides the graph's ``zeta``.

    Returns
    -------
    float

    Examples
    --------
    >>> G = nx.Graph()
    >>> G.add_node("a", radius=20, theta=0)
    >>> G.add_node("b", radius=20, theta=1e-9)
    >>> round(nxh.hyperbolic_distance(G, "a", "b"), 9)
    0.241991706
    """
    return float(read_points(G, zeta, (u, v)).compute_distances(0, -1))


def pair_distances(
    G: Network, pairs: Iterable[Iterable[Hashable]], *, zeta: float | None = None
) -> Floats:
    """The hyperbolic distances of many pairs of nodes, without an n-by-n array.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with coordinates.
    pairs : iterable of (node, node), or (k, 2) array
        The pairs, such as ``G.edges``.
    zeta : float, optional
        Overrides the graph's ``zeta``.

    Returns
    -------
    (k,) ndarray
        In the order of ``pairs``.

    Examples
    --------
    >>> G = nx.path_graph("abc")
    >>> nxh.set_coordinates(G, [1, 0, 2], [0, 0, np.pi])
    >>> nxh.pair_distances(G, [("a", "b"), ("c", "a")]).round(9).tolist()
    [1.0, 3.0]
    """
    return read_points(G, zeta).compute_pair_distances(*read_pair_indices(G, pairs))


def distance_matrix(G: Network, *, zeta: float | None = None) -> Floats:
    """The hyperbolic distances between all nodes, in node order.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with coordinates.
    zeta : float, optional
        Overrides the graph's ``zeta``.

    Returns
    -------
    (n, n) ndarray
        Exactly symmetric, with a zero diagonal.

    Examples
    --------
    >>> nxh.distance_matrix(nxh.pso_graph(50, 2, 0.5, 0, seed=1)).shape
    (50, 50)
    """
    points = read_points(G, zeta)
    n = len(points.radius)
    checks.check_memory(
        8.0 * n * n, f"the distance matrix of {n:,} nodes", "use pair_distances, or a subgraph"
    )
    return compute_distance_matrix(points)


def hyperbolic_layout(
    G: Network,
    model: Literal["native", "poincare", "hyperboloid"] = "native",
    *,
    dim: int | None = None,
    zeta: float | None = None,
) -> dict[Any, Floats]:
    """Cartesian positions of the nodes, for ``nx.draw`` or for a learning library.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        A graph with coordinates.
    model : {"native", "poincare", "hyperboloid"}
        In the native ball a node lies at its radius r. In the Poincaré ball it lies at
        ``tanh(zeta * r / 2)``, which float64 resolves only up to ``zeta * r = 34``; nodes
        further out are placed there, just inside the boundary. On the hyperboloid, a node in the
        direction u is at ``(cosh(zeta * r), u * sinh(zeta * r))``.
    dim : int, optional
        How many of the d spatial coordinates to keep. By default ``"native"`` keeps two,
        as ``nx.draw`` requires, and the other models keep all, which preserves distances.
    zeta : float, optional
        Overrides the graph's ``zeta``.

    Returns
    -------
    dict
        An array of ``dim`` coordinates for each node; on the hyperboloid, one more.

    Examples
    --------
    >>> pos = nxh.hyperbolic_layout(nxh.pso_graph(50, 2, 0.5, 0, seed=1), "poincare")
    >>> bool(np.linalg.norm(pos[49]) < 1)
    True
    """
    checks.check_option("model", model, ("native", "poincare", "hyperboloid"))
    points = read_points(G, zeta)
    if dim is None:
        dim = 2 if model == "native" else points.d
    directions = points.directions[:, : checks.check_integer("dim", dim, 2, points.d)]
    if model == "hyperboloid":
        radius = points.zeta * points.radius[:, None]
        positions = np.hstack((np.cosh(radius), np.sinh(radius) * directions))
    else:
        positions = project_radius(model, points.radius, points.zeta)[:, None] * directions
    return dict(zip(read_nodes(G), positions, strict=True))
