"""The static models, as networkx graphs."""

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.types import Graph, Holonomy, NodeValues, Seed
from nx_hyperbolic._graphs.options import GraphOptions
from nx_hyperbolic._models.pipeline import generate_graph
from nx_hyperbolic._models.static.model import check_static_model
from nx_hyperbolic._models.two_star.model import check_two_star


@substitute_docstring
def random_hyperbolic_graph(
    n: int,
    mean_degree: float | None,
    gamma: float | None,
    T: float,
    d: int = 2,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    coordinates: tuple[NodeValues, NodeValues] | None = None,
    R: float | None = None,
    expected_degrees: NodeValues | None = None,
    bipartite: NodeValues | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    r"""A random hyperbolic graph: nodes in a ball, and independent edges.

    Two nodes at distance :math:`x` are connected with probability

    .. math:: p = \frac{1}{1 + e^{\zeta (x - R) / 2T}},

    which at T = 0 means whenever :math:`x < R`.

    Parameters
    ----------
    $static_parameters
    $d
    $seed
    $zeta
    $coordinates
    $degrees_and_sides
    $graph_options
    $execution

    Returns
    -------
    networkx.Graph
        Nodes ``0..n-1`` with ``radius``, and ``theta`` for d = 2 or the unit vector
        ``u0``, ``u1``, ... for d >= 3. ``G.graph`` holds ``R`` and ``disk_radius``.
        If ``bipartite`` is given, the nodes have it as an attribute.

    $raises

    Notes
    -----
    Directions are uniform. Radii lie in :math:`[0, R]`, with a density that grows as
    :math:`e^{a \zeta r}`, where :math:`a = (d - 1)(\gamma - 1) / (2 \max(1, T (d - 1)))`.
    R is solved on the radii actually drawn, or on your coordinates, so the mean degree
    equals ``mean_degree`` at every temperature. Sampling is exact, in time close to
    linear in the number of edges.

    With ``expected_degrees``, the radii are solved instead of drawn, so that each node's
    degree has that mean over the random directions and edges.

    References
    ----------
    D. Krioukov, F. Papadopoulos, M. Kitsak, A. Vahdat and M. Boguñá, "Hyperbolic geometry
    of complex networks", Physical Review E 82, 036106 (2010).
    https://doi.org/10.1103/PhysRevE.82.036106

    G. Budel, M. Kitsak, R. Aldecoa, K. Zuev and D. Krioukov, "Random hyperbolic graphs in
    d + 1 dimensions", arXiv:2010.12303. https://doi.org/10.48550/arXiv.2010.12303

    Examples
    --------
    >>> G = nxh.random_hyperbolic_graph(10_000, 10, 2.5, 0.5, seed=1)
    >>> round(2 * G.number_of_edges() / len(G))
    10

    Sample other edges on the same coordinates:

    >>> points = nxh.coordinates(G)
    >>> H = nxh.random_hyperbolic_graph(10_000, None, None, 0.5, coordinates=points, R=G.graph["R"])

    Give each node the expected degree that it has in another graph:

    >>> K = nx.karate_club_graph()
    >>> H = nxh.random_hyperbolic_graph(34, None, None, 0.5, seed=1, expected_degrees=K.degree)

    A bipartite graph with sides of 100 and 900 nodes:

    >>> B = nxh.random_hyperbolic_graph(1000, 4, 2.5, 0.5, seed=1, bipartite=[0] * 100 + [1] * 900)
    >>> nx.is_bipartite(B), B.nodes[999]["bipartite"]
    (True, 1)
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    model = check_static_model(
        n, mean_degree, gamma, T, d, zeta, coordinates, R, expected_degrees, bipartite
    )
    return generate_graph(model, context, options)


def holonomy_two_star_graph(
    n: int,
    mean_degree: float | None,
    gamma: float | None,
    T: float,
    J: float,
    seed: Seed = None,
    *,
    holonomy: Holonomy = "radial",
    sweeps: int | None = None,
    zeta: float = 1.0,
    coordinates: tuple[NodeValues, NodeValues] | None = None,
    R: float | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    r"""A graph from Nesterov and Mata's holonomy two-star ensemble, in the plane.

    The nodes are placed in a hyperbolic disk as in `random_hyperbolic_graph`, but edges
    that share a node interact, so the edges are not independent.
    A graph with adjacency matrix :math:`a` has probability proportional to
    :math:`e^{-H / T}`, where

    .. math::

        H = \sum_{i<j} \frac{\zeta (x_{ij} - R)}{2} a_{ij}
          + \frac{4J}{n - 1} \sum_i \sum_{j<k} \operatorname{Re} h^i_{jk} \, a_{ij} a_{ik},

    The first term is the energy of each edge, which is negative if its hyperbolic length
    :math:`x_{ij}` is below R. The second sums over the two-stars, the pairs of edges at a
    common node :math:`i`. Each is weighted by the holonomy :math:`h^i_{jk}`, a complex number
    of modulus 1 that represents the rotation caused by parallel transport around the three
    nodes. At J = 0 this is the same graph as `random_hyperbolic_graph` gives for the seed.

    Parameters
    ----------
    n : int
        The number of nodes.
    mean_degree : float or None
        The expected mean degree, between 0 and ``(n - 1) / 2``. None if ``R`` is given.
    gamma : float or None
        The degree exponent, above 2. None if ``coordinates`` are given.
    T : float
        The temperature. Clustering decreases as T rises to ``1 / (d - 1)``.
    J : float
        The coupling of adjacent edges. Positive values enlarge hubs and negative ones shrink
        them. A node of degree k responds when ``abs(J)`` nears ``n / (4 k)``.
    seed : int, random.Random, numpy RandomState or Generator, optional
        As in networkx: None follows ``random.seed``.
    holonomy : {"radial", "geodesic"}
        The form printed in the paper, or the true holonomy of the triangle.
    sweeps : int, optional
        By default the chain runs until it has converged, or raises. With a number it
        runs that many sweeps, and warns unless they pass the same check.
    zeta : float
        The curvature is ``-zeta**2``.
    coordinates : (radii, directions), optional
        Your own, as `nx_hyperbolic.coordinates` returns them; for d = 2 the directions
        may be angles. Node i keeps row i, or label i of labeled values.
    R : float, optional
        The distance at which an edge has zero energy. It replaces the calibration to
        ``mean_degree``.
    distance_name : str, optional
        Store each edge's final hyperbolic length under this name.
    pos_name : str, optional
        Store each node's native Cartesian coordinates, a tuple, under this name.
    create_using : graph class or instance, optional
        The graph to fill; an instance is cleared first. With ``nx.DiGraph``, a growing
        model's edges point from the newer node to the older. Static models raise an error.
    workers : int, optional
        The number of threads; by default one for each available CPU. The result does not
        depend on it.
    progress : bool
        Show a progress bar. Needs the ``progress`` extra.

    Returns
    -------
    networkx.Graph
        Nodes ``0..n-1`` with ``radius`` and ``theta``. ``G.graph`` holds the ``R`` that
        was used, ``disk_radius``, and the ``sweeps`` that were run.

    Raises
    ------
    ParameterError
        If an argument is invalid or exceeds a limit, or J is too strong: the graph collapses
        to a dense one, or jumps past ``mean_degree`` from a sparser state to a denser one.
    networkx.ExceededMaxIterations
        If the chain has not converged within 2,500 sweeps for another reason.

    Notes
    -----
    The graph comes from a Gibbs sampler whose stationary distribution is exactly this ensemble,
    with R calibrated at the given J. With ``R`` and ``coordinates`` given, it
    samples that fixed Hamiltonian. T must be at least 0.001 unless J = 0.

    References
    ----------
    A. I. Nesterov and P. H. Mata Villafuerte, "Complex networks in the framework of
    nonassociative geometry", arXiv:1812.10865. https://doi.org/10.48550/arXiv.1812.10865

    Examples
    --------
    >>> uncoupled = nxh.holonomy_two_star_graph(1000, 8, 2.5, 0.5, 0, seed=1)
    >>> coupled = nxh.holonomy_two_star_graph(1000, 8, 2.5, 0.5, -10, seed=1, holonomy="geodesic")
    >>> max(k for _, k in coupled.degree) < max(k for _, k in uncoupled.degree) / 2
    True
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    static = check_static_model(n, mean_degree, gamma, T, 2, zeta, coordinates, R)
    return generate_graph(check_two_star(static, J, holonomy, sweeps), context, options)
