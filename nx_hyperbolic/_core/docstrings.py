"""Docstring fragments that several generators share."""

import inspect
from collections.abc import Callable
from string import Template
from typing import Any

_DOCSTRING_FRAGMENTS = {
    "growing_parameters": """n : int
    The number of nodes.
m : int
    The number of edges that each new node creates. The mean degree tends to ``2 * m``.
beta : float
    Popularity fading, in (0, 1]. Smaller values give smaller hubs; see
    `nx_hyperbolic.beta_from_gamma`.
T : float
    The temperature, at least 0. Clustering decreases as T rises to ``1 / (d - 1)``.""",
    "epso_parameters": """n : int
    The number of nodes.
m : float
    The mean number of external edges, which a new node creates. It may be fractional.
L : float
    The mean number of internal edges per node, which arise between existing nodes, or
    of deleted ones if negative. The mean degree tends, slowly, to ``2 * (m + L)``.
beta : float
    Popularity fading, in (0, 1]; at most ``1 / (d - 1)`` unless L = 0.
T : float
    The temperature, at least 0. Clustering decreases as T rises to ``1 / (d - 1)``.""",
    "d": """d : int
    The dimension of the hyperbolic space, at least 2.""",
    "seed": """seed : int, random.Random, numpy RandomState or Generator, optional
    As in networkx: None follows ``random.seed``.""",
    "zeta": """zeta : float
    The curvature is ``-zeta**2``.""",
    "cutoff": """cutoff : {"local", "integral", "approximate"}
    How R_j is computed at T > 0. "local" solves it for the directions in use: uniform
    ones, nPSO's mixture or your own. "integral" is the paper's Eq. 5, which assumes
    uniform directions, and "approximate" is its closed form, Eqs. 7 and 8.
directions : array_like, optional
    Your own directions: n angles for d = 2, or n vectors of any length. Node i
    keeps row i, or label i of a dict, node view, Series or DataFrame.""",
    "communities": """communities : int or list of int
    The number of planted communities, whose sizes are then random and can be 0. Or
    their exact sizes, which add up to n.""",
    "mixture": """means : array_like, optional
    Each community's center, as an angle for d = 2 or a vector. By default they are
    spread evenly, independently of the seed.
concentration : float or array_like, optional
    One for all communities or one for each; 0 is uniform. By default
    ``36 / delta**2``, with delta the mean angle from a center to the nearest other one.
weights : array_like, optional
    The communities' relative sizes; equal by default.
labels : {"component", "nearest"}
    Whether ``community`` is the component that a node was drawn from, or its
    nearest center.""",
    "static_parameters": """n : int
    The number of nodes.
mean_degree : float or None
    The expected mean degree, between 0 and ``(n - 1) / 2``. None if ``R`` is given.
gamma : float or None
    The degree exponent, above 2. None if ``coordinates`` are given.
T : float
    The temperature. Clustering decreases as T rises to ``1 / (d - 1)``.""",
    "coordinates": """coordinates : (radii, directions), optional
    Your own, as `nx_hyperbolic.coordinates` returns them; for d = 2 the directions
    may be angles. Node i keeps row i, or label i of labeled values.
R : float, optional
    The distance at which an edge has zero energy. It replaces the calibration to
    ``mean_degree``.""",
    "degrees_and_sides": """expected_degrees : array_like, optional
    Each node's expected degree, a real number >= 0; the radii are solved for them.
    ``mean_degree``, ``gamma`` and ``coordinates`` must then be None. Node i gets entry
    i, or label i of labeled values such as ``G.degree``.
bipartite : array_like, optional
    Each node's side, 0 or 1, in the same forms. Only pairs across the sides can be
    edges. ``mean_degree`` is then the mean over both sides, below ``n0 * n1 / n``
    for sides of n0 and n1 nodes.""",
    "J": """J : float
    The coupling of adjacent edges. Positive values enlarge hubs and negative ones shrink
    them. A node of degree k responds when ``abs(J)`` nears ``n / (4 k)``.""",
    "chain": """holonomy : {"radial", "geodesic"}
    The form printed in the paper, or the true holonomy of the triangle.
sweeps : int, optional
    By default the chain runs until it has converged, or raises. With a number it
    runs that many sweeps, and warns unless they pass the same check.""",
    "execution": """workers : int, optional
    The number of threads; by default one for each available CPU. The result does not
    depend on it.
progress : bool
    Show a progress bar. Needs the ``progress`` extra.""",
    "graph_options": """distance_name : str, optional
    Store each edge's final hyperbolic length under this name.
pos_name : str, optional
    Store each node's native Cartesian coordinates, a tuple, under this name.
create_using : graph class or instance, optional
    The graph to fill; an instance is cleared first. With ``nx.DiGraph``, a growing
    model's edges point from the newer node to the older. Static models raise an error.""",
    "part": """part : (int, int), optional
    ``(k, K)`` returns the k-th of K disjoint parts of the edges, counting from 0,
    with all the coordinates. The parts are of about equal size, and their ``params``
    hold ``part_index`` and ``part_count``. Needs an integer seed.""",
    "raises": """Raises
------
ParameterError
    If an argument is invalid or exceeds a limit.""",
}


def substitute_docstring[F: Callable[..., Any]](function: F) -> F:
    """Replace each ``$name`` in the docstring of ``function`` by the fragment of that name."""
    if function.__doc__:
        function.__doc__ = Template(inspect.cleandoc(function.__doc__)).substitute(
            _DOCSTRING_FRAGMENTS
        )
    return function
