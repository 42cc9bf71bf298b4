"""The growing models, as networkx graphs."""

from collections.abc import Iterable

from numpy.typing import ArrayLike

from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.docstrings import substitute_docstring
from nx_hyperbolic._core.types import Cutoff, Graph, Labels, NodeValues, Seed
from nx_hyperbolic._graphs.options import GraphOptions
from nx_hyperbolic._models.pipeline import generate_graph
from nx_hyperbolic._models.pso.arguments import check_dpso, check_epso, check_fpso, check_npso


def dpso_graph(
    n: int,
    m: int,
    beta: float,
    T: float,
    d: int = 2,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    r"""A popularity-similarity optimization graph in d dimensions.

    In this growing model (dPSO), a node's radius represents its popularity, and the angle
    between two nodes their dissimilarity. At each time :math:`j = 1, \ldots, n`:

    1. Node :math:`j` is born at radius :math:`r_j = f \ln j`, in a uniformly random
       direction, where :math:`f = 2 \max(1, T (d - 1)) / \zeta`.
    2. Popularity fades: each older node :math:`i` moves outward, to radius
       :math:`\beta r_i + (1 - \beta) r_j`.
    3. The new node connects to ``m`` older nodes, or to all if there are fewer. At T = 0
       these are the nearest in hyperbolic distance :math:`x_{ij}`. At T > 0 they are
       drawn without replacement, with weights

       .. math:: p_{ij} = \frac{1}{1 + e^{\zeta (x_{ij} - R_j) / 2T}},

       where the cutoff :math:`R_j` makes the weights sum to ``m`` on average.

    Old nodes are near the origin, and so are close to many others and become hubs. The
    degrees follow a power law with exponent :math:`\gamma = 1 + 1 / ((d - 1) \beta)`. At
    low T, the triangle inequality makes the graph clustered and modular.

    Parameters
    ----------
    n : int
        The number of nodes.
    m : int
        The number of edges that each new node creates. The mean degree tends to ``2 * m``.
    beta : float
        Popularity fading, in (0, 1]. Smaller values give smaller hubs; see
        `nx_hyperbolic.beta_from_gamma`.
    T : float
        The temperature, at least 0. Clustering decreases as T rises to ``1 / (d - 1)``.
    d : int
        The dimension of the hyperbolic space, at least 2.
    seed : int, random.Random, numpy RandomState or Generator, optional
        As in networkx: None follows ``random.seed``.
    zeta : float
        The curvature is ``-zeta**2``.
    cutoff : {"local", "integral", "approximate"}
        How R_j is computed at T > 0. "local" solves it for the directions in use: uniform
        ones, nPSO's mixture or your own. "integral" is the paper's Eq. 5, which assumes
        uniform directions, and "approximate" is its closed form, Eqs. 7 and 8.
    directions : array_like, optional
        Your own directions: n angles for d = 2, or n vectors of any length. Node i
        keeps row i, or label i of a dict, node view, Series or DataFrame.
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
        Nodes ``0..n-1`` in order of birth, with ``radius``, and ``theta`` for d = 2 or
        the unit vector ``u0``, ``u1``, ... for d >= 3.

    Raises
    ------
    ParameterError
        If an argument is invalid or exceeds a limit.

    Notes
    -----
    Node :math:`j` of the equations has the label ``j - 1``, and ``radius`` holds its final
    radius. Sampling is exact, in time close to linear in n.

    References
    ----------
    B. Kovács, S. G. Balogh and G. Palla, "Generalised popularity-similarity
    optimisation model for growing hyperbolic networks beyond two dimensions",
    Scientific Reports 12, 968 (2022). https://doi.org/10.1038/s41598-021-04379-1

    Examples
    --------
    >>> G = nxh.dpso_graph(200, 3, 1 / 3, 0.25, d=3, seed=1)
    >>> G.number_of_edges()
    594
    >>> list(G.nodes[0])
    ['radius', 'u0', 'u1', 'u2']
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    model = check_dpso(n, m, beta, T, d=d, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_graph(model, context, options)


@substitute_docstring
def pso_graph(
    n: int,
    m: int,
    beta: float,
    T: float,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    r"""A popularity-similarity optimization graph in the hyperbolic plane.

    This is the original model, and the same graph as `dpso_graph` at d = 2. Its degree
    exponent is :math:`\gamma = 1 + 1 / \beta`.

    Parameters
    ----------
    $growing_parameters
    $seed
    $zeta
    $cutoff
    $graph_options
    $execution

    Returns
    -------
    networkx.Graph
        Nodes ``0..n-1`` in order of birth, with ``radius`` and ``theta``.

    $raises

    References
    ----------
    F. Papadopoulos, M. Kitsak, M. Á. Serrano, M. Boguñá and D. Krioukov, "Popularity
    versus similarity in growing networks", Nature 489, 537-540 (2012).
    https://doi.org/10.1038/nature11459

    Examples
    --------
    >>> G = nxh.pso_graph(200, 3, 2 / 3, 0.1, seed=1)
    >>> list(G.nodes[0])
    ['radius', 'theta']
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    model = check_dpso(n, m, beta, T, d=2, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_graph(model, context, options)


def fpso_graph(
    n: int,
    m: int,
    beta: float,
    T: float,
    f: float,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    r"""A PSO graph in the plane whose birth radius is ``f * ln(j)``.

    In this growing model (fPSO), node :math:`j = 1, \ldots, n` is born at radius
    :math:`r_j = f \ln j` and at a uniformly random angle, and each older node :math:`i`
    moves outward to :math:`\beta r_i + (1 - \beta) r_j`. The new node connects to ``m``
    older nodes: the nearest in hyperbolic distance :math:`x_{ij}` at T = 0, and otherwise a
    sample without replacement with weights :math:`1 / (1 + e^{\zeta (x_{ij} - R_j) / 2T})`.
    The cutoff :math:`R_j` makes the weights sum to ``m`` on average.

    `pso_graph` fixes :math:`f = 2 \max(1, T) / \zeta`. A larger f increases the advantage
    of the old nodes, and the degree exponent is

    .. math:: \gamma = 1 + \frac{2 \max(1, T)}{\zeta f \beta},

    so exponents below 2 are possible in the plane. The formula requires ``zeta * f > 1``;
    at ``zeta * f = 1`` the graph is not scale-free.

    Parameters
    ----------
    n : int
        The number of nodes.
    m : int
        The number of edges that each new node creates. The mean degree tends to ``2 * m``.
    beta : float
        Popularity fading, in (0, 1]. Smaller values give smaller hubs; see
        `nx_hyperbolic.beta_from_gamma`.
    T : float
        The temperature, at least 0. Clustering decreases as T rises to ``1 / (d - 1)``.
    f : float
        Node j is born at radius ``f * ln(j)``.
    seed : int, random.Random, numpy RandomState or Generator, optional
        As in networkx: None follows ``random.seed``.
    zeta : float
        The curvature is ``-zeta**2``.
    cutoff : {"local", "integral", "approximate"}
        How R_j is computed at T > 0. "local" solves it for the directions in use: uniform
        ones, nPSO's mixture or your own. "integral" is the paper's Eq. 5, which assumes
        uniform directions, and "approximate" is its closed form, Eqs. 7 and 8.
    directions : array_like, optional
        Your own directions: n angles for d = 2, or n vectors of any length. Node i
        keeps row i, or label i of a dict, node view, Series or DataFrame.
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
        Nodes ``0..n-1`` in order of birth, with ``radius`` and ``theta``.

    Raises
    ------
    ParameterError
        If an argument is invalid or exceeds a limit.

    Notes
    -----
    The authors' program always uses the closed-form cutoff. Below the critical
    temperature, T = 1, ``cutoff="approximate"`` matches it.

    References
    ----------
    B. Kovács, S. G. Balogh and G. Palla, "Generalised popularity-similarity
    optimisation model for growing hyperbolic networks beyond two dimensions",
    Scientific Reports 12, 968 (2022). https://doi.org/10.1038/s41598-021-04379-1

    Examples
    --------
    >>> G = nxh.fpso_graph(1000, 2, 1, 0, f=4, seed=1)  # gamma = 1.5
    >>> G.degree[0] > 300
    True
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    model = check_fpso(n, m, beta, T, f=f, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_graph(model, context, options)


@substitute_docstring
def npso_graph(
    n: int,
    m: int,
    beta: float,
    T: float,
    communities: int | Iterable[int],
    d: int = 2,
    seed: Seed = None,
    *,
    means: ArrayLike | None = None,
    concentration: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    labels: Labels = "component",
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    """A nonuniform PSO graph: dPSO with planted communities.

    Directions come from a mixture of von Mises-Fisher distributions, one for each
    community, and each node records its ``community``. Edges are created as in
    `dpso_graph`.

    Parameters
    ----------
    $growing_parameters
    $communities
    $d
    $seed
    $mixture
    $zeta
    $cutoff
    $graph_options
    $execution

    Returns
    -------
    networkx.Graph
        Nodes ``0..n-1`` in order of birth, with ``radius``, ``community``, and ``theta``
        for d = 2 or the unit vector ``u0``, ``u1``, ... for d >= 3.

    $raises

    Notes
    -----
    The default, ``cutoff="local"``, gives each node the cutoff at which it expects ``m``
    edges among the mixture's nodes, so clustering and hubs stay as in dPSO. The published
    model is ``cutoff="integral"``. It keeps dPSO's cutoff, which ignores how dense a
    community is, so at T > 0 tight communities lose their hubs and triangles.

    With your own ``directions``, each node's component is drawn given its direction, and
    the local cutoff is solved on those directions. The mixture then sets only the labels.

    References
    ----------
    A. Muscoloni and C. V. Cannistraci, "A nonuniform popularity-similarity optimization
    (nPSO) model to efficiently generate realistic complex networks with communities",
    New Journal of Physics 20, 052002 (2018). https://doi.org/10.1088/1367-2630/aac06f

    B. Kovács, S. G. Balogh and G. Palla, "Generalised popularity-similarity
    optimisation model for growing hyperbolic networks beyond two dimensions",
    Scientific Reports 12, 968 (2022). https://doi.org/10.1038/s41598-021-04379-1

    Examples
    --------
    >>> G = nxh.npso_graph(300, 3, 0.5, 0.1, communities=4, seed=1)
    >>> sorted({G.nodes[node]["community"] for node in G})
    [0, 1, 2, 3]
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    model = check_npso(
        n,
        m,
        beta,
        T,
        communities,
        d=d,
        means=means,
        concentration=concentration,
        weights=weights,
        labels=labels,
        zeta=zeta,
        cutoff=cutoff,
        directions=directions,
    )
    return generate_graph(model, context, options)


def npso3d_graph(
    n: int,
    m: int,
    beta: float,
    T: float,
    communities: int | Iterable[int],
    seed: Seed = None,
    *,
    means: ArrayLike | None = None,
    concentration: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    labels: Labels = "component",
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    r"""A nonuniform PSO graph in three dimensions, with planted communities.

    Each node is assigned to a community :math:`c`, and its direction :math:`u` is drawn
    from that community's von Mises-Fisher distribution on the sphere,

    .. math:: \rho(u) \propto e^{\kappa_c \, \mu_c \cdot u},

    with center :math:`\mu_c` (``means``) and ``concentration`` :math:`\kappa_c`. The graph
    then grows as in `dpso_graph`: nodes are born at increasing radii, and each connects to
    ``m`` older nodes that are close in hyperbolic distance. Most edges therefore stay within
    a community, and the degree exponent is :math:`\gamma = 1 + 1 / (2 \beta)`.

    This is the same graph as `npso_graph` at d = 3. On a circle, a community is adjacent to
    only two others; on the sphere, it can be adjacent to more.

    Parameters
    ----------
    n : int
        The number of nodes.
    m : int
        The number of edges that each new node creates. The mean degree tends to ``2 * m``.
    beta : float
        Popularity fading, in (0, 1]. Smaller values give smaller hubs; see
        `nx_hyperbolic.beta_from_gamma`.
    T : float
        The temperature, at least 0. Clustering decreases as T rises to ``1 / (d - 1)``.
    communities : int or list of int
        The number of planted communities, whose sizes are then random and can be 0. Or
        their exact sizes, which add up to n.
    seed : int, random.Random, numpy RandomState or Generator, optional
        As in networkx: None follows ``random.seed``.
    means : array_like, optional
        Each community's center, as an angle for d = 2 or a vector. By default they are
        spread evenly, independently of the seed.
    concentration : float or array_like, optional
        One for all communities or one for each; 0 is uniform. By default
        ``36 / delta**2``, with delta the mean angle from a center to the nearest other one.
    weights : array_like, optional
        The communities' relative sizes; equal by default.
    labels : {"component", "nearest"}
        Whether ``community`` is the component that a node was drawn from, or its
        nearest center.
    zeta : float
        The curvature is ``-zeta**2``.
    cutoff : {"local", "integral", "approximate"}
        How R_j is computed at T > 0. "local" solves it for the directions in use: uniform
        ones, nPSO's mixture or your own. "integral" is the paper's Eq. 5, which assumes
        uniform directions, and "approximate" is its closed form, Eqs. 7 and 8.
    directions : array_like, optional
        Your own directions: n angles for d = 2, or n vectors of any length. Node i
        keeps row i, or label i of a dict, node view, Series or DataFrame.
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
        Nodes ``0..n-1`` in order of birth, with ``radius``, ``community`` and the unit
        vector ``u0``, ``u1``, ``u2``.

    Raises
    ------
    ParameterError
        If an argument is invalid or exceeds a limit.

    References
    ----------
    B. Kovács, S. G. Balogh and G. Palla, "Generalised popularity-similarity
    optimisation model for growing hyperbolic networks beyond two dimensions",
    Scientific Reports 12, 968 (2022). https://doi.org/10.1038/s41598-021-04379-1

    A. Muscoloni and C. V. Cannistraci, "A nonuniform popularity-similarity optimization
    (nPSO) model to efficiently generate realistic complex networks with communities",
    New Journal of Physics 20, 052002 (2018). https://doi.org/10.1088/1367-2630/aac06f

    Examples
    --------
    >>> G = nxh.npso3d_graph(300, 3, 1 / 3, 0.1, communities=6, seed=1)
    >>> round(G.graph["concentration"], 1)
    14.6
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    model = check_npso(
        n,
        m,
        beta,
        T,
        communities,
        d=3,
        means=means,
        concentration=concentration,
        weights=weights,
        labels=labels,
        zeta=zeta,
        cutoff=cutoff,
        directions=directions,
    )
    return generate_graph(model, context, options)


@substitute_docstring
def epso_graph(
    n: int,
    m: float,
    L: float,
    beta: float,
    T: float,
    d: int = 2,
    seed: Seed = None,
    *,
    zeta: float = 1.0,
    cutoff: Cutoff = "local",
    directions: NodeValues | None = None,
    distance_name: str | None = None,
    pos_name: str | None = None,
    workers: int | None = None,
    progress: bool = False,
    create_using: Graph | type[Graph] | None = None,
) -> Graph:
    r"""An E-PSO graph: dPSO in which a node's out-degree depends on the time of birth.

    Real networks also gain and lose edges between old nodes. E-PSO approximates that by
    letting node j create :math:`m_j = m + L_j` edges on average, most of them early on.

    Parameters
    ----------
    $epso_parameters
    $d
    $seed
    $zeta
    $cutoff
    $graph_options
    $execution

    Returns
    -------
    networkx.Graph
        Nodes ``0..n-1`` in order of birth, with ``radius``, and ``theta`` for d = 2 or
        the unit vector ``u0``, ``u1``, ... for d >= 3.

    $raises

    Notes
    -----
    With :math:`b = (d - 1) \beta`,

    .. math:: L_j = \frac{2 L (1 - b) [(n/j)^{2b-1} - 1] [1 - j^{b-1}]}{(2b - 1) [1 - n^{b-1}]^2},

    continued to its limits at b = 1/2 and b = 1. Each :math:`m_j` is rounded at random to
    a neighboring integer and clipped to ``0..j-1``. At L = 0 with an integer m, the edges are
    those of `dpso_graph`. The published model is d = 2; higher d is our extension.

    References
    ----------
    F. Papadopoulos, C. Psomas and D. Krioukov, "Network mapping by replaying hyperbolic
    growth", IEEE/ACM Transactions on Networking 23, 198-211 (2015).
    https://doi.org/10.1109/TNET.2013.2294052

    Examples
    --------
    >>> G = nxh.epso_graph(10_000, 1.5, 2, 0.6, 0.3, seed=1)
    >>> round(2 * G.number_of_edges() / len(G))
    7
    """
    context = ExecutionContext(seed, workers, progress)
    options = GraphOptions(distance_name, pos_name, create_using)
    model = check_epso(n, m, L, beta, T, d=d, zeta=zeta, cutoff=cutoff, directions=directions)
    return generate_graph(model, context, options)
