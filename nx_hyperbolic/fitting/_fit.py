"""Fit a growing model to a network, from its edges alone."""

from typing import Literal

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.edges import count_degrees
from nx_hyperbolic._core.types import Ints, Seed
from nx_hyperbolic._graphs.triangles import compute_average_clustering
from nx_hyperbolic._inputs.read import Network, read_nodes, read_simple_edges

from . import _diagnostics
from ._result import DPSOFit, NetworkSummary
from ._search import Solution, make_tail_equation, match_clustering, solve_equations
from ._space import SearchPoint, SearchSpace
from ._statistics import compute_log_tail_spread, compute_tail_spread

_MIN_NODE_COUNT = 30
_INITIAL_POINT = SearchPoint(scaled_beta=0.7, rescaled_T=0.5, L_fraction=1.0)


def fit_dpso(
    G: Network,
    d: int = 2,
    seed: Seed = None,
    *,
    model: Literal["dpso", "epso"] = "dpso",
    gamma: float | None = None,
    workers: int | None = None,
) -> DPSOFit:
    """Find the dPSO or E-PSO model with a network's mean degree, degree tail and clustering.

    The number of edges sets m (and L). Simulations of the network's own size then find the
    beta at which the largest fifth of the degrees are as unequal as the network's, and the
    T at which the average clustering is the network's. Both sides are measured alike, so
    the bias of a tail estimate at finite size cancels.

    Parameters
    ----------
    G : networkx.Graph or HyperbolicNetwork
        An undirected simple graph in which at least 30 nodes have an edge. Labels, node
        order, attributes and self-loops are ignored. Isolated nodes count toward n, the
        mean degree and the clustering.
    d : int
        The model's dimension.
    seed : int, random.Random, RandomState or Generator, optional
        Seeds the simulations.
    model : {"dpso", "epso"}
        dPSO has an integer m, so its mean degree is near an even number, and no node has
        fewer than m edges. E-PSO matches any mean degree and has leaves, as most real
        networks do, but needs gamma >= 2. Its m is the mean of the smallest quarter of the
        degrees, raised if the clustering needs it; L supplies the other edges.
    gamma : float, optional
        The target exponent, above 1, instead of the estimate from the tail.
    workers : int, optional
        Threads for the simulations. The fit does not depend on it.

    Returns
    -------
    DPSOFit
        ``params`` for the generator, the ``target`` and ``achieved`` statistics, and
        ``shortfalls``. An infeasible target is not an error: the result is the nearest
        model, and ``shortfalls`` gives the reason.

    Raises
    ------
    ParameterError
        If G is directed, a multigraph or too small, or if ``gamma`` is not given and the
        degrees have no tail, as in a regular or nearly complete graph.

    See Also
    --------
    twin_graph : Graphs on the network's own nodes, with each node's degree and community.

    Examples
    --------
    >>> G = nxh.dpso_graph(3000, 3, nxh.beta_from_gamma(2.5), 0.4, seed=1)
    >>> fit = nxh.fit_dpso(G, seed=1)
    >>> fit.params["m"], abs(fit.target.gamma - 2.5) < 0.2, abs(fit.params["T"] - 0.4) < 0.1
    (3, True, True)
    >>> fit.shortfalls
    {}
    >>> nxh.dpso_graph(**fit.params).number_of_edges() == G.number_of_edges()
    True
    """
    d = checks.check_dimension(d)
    is_epso = checks.check_option("model", model, ("dpso", "epso")) == "epso"
    if gamma is not None:
        gamma = checks.check_real("gamma", gamma, exclusive_min=1, max_value=1e6)
    context = ExecutionContext(seed, workers, progress=False)
    n, edges = len(read_nodes(G)), read_simple_edges(G)
    degree = count_degrees(edges, n)
    if (node_count := np.count_nonzero(degree)) < _MIN_NODE_COUNT:
        raise checks.ParameterError(
            f"G must have at least {_MIN_NODE_COUNT} nodes with an edge; got {node_count}"
        )
    spread, clustering = compute_tail_spread(degree), compute_average_clustering(edges, degree)
    if gamma is None and (spread == 0 or np.quantile(degree, 0.8) > n / 2):
        reason = f"all equal {degree.max()}" if spread == 0 else f"exceed half of n={n}"
        raise checks.ParameterError(
            "G must have a degree tail to estimate gamma from; the largest fifth of its degrees "
            f"{reason} (pass gamma to fit the rest)"
        )

    # The context supplies only seeds and the thread count: each simulation starts its own.
    with context.start_execution(n * d + len(edges)):
        mean_degree, min_m = 2 * len(edges) / n, _estimate_min_m(degree) if is_epso else None
        space = SearchSpace(model, n, d, mean_degree, {"d": d}, context, min_m)
        log_spread = compute_log_tail_spread(degree)
        solution = _find_best_solution(space, clustering, log_spread, gamma)
        point = solution.point
        if gamma is None:
            gamma = _diagnostics.estimate_gamma(space, point, log_spread)
        target = NetworkSummary(mean_degree, gamma, clustering)
        achieved = NetworkSummary(
            space.compute_mean_degree(point),
            _diagnostics.compute_gamma(point.scaled_beta),
            space.estimate_mean(point, "clustering"),
        )
        shortfalls = _diagnostics.describe_unmet_targets(space, solution, target, achieved, degree)
        return DPSOFit(model, space.make_params(point), target, achieved, shortfalls)


def _find_best_solution(
    space: SearchSpace, clustering: float, log_spread: float, gamma: float | None
) -> Solution:
    """The point nearest to the clustering and to gamma or, without one, to the tail spread."""
    if gamma is None:
        # The tail spread depends on n, so smaller graphs give no estimate of beta.
        levels, equations = [space], [make_tail_equation(space, log_spread)]
        start = _INITIAL_POINT
    else:
        levels, equations = space.list_levels(), []
        start = _INITIAL_POINT._replace(scaled_beta=min(1 / (gamma - 1), space.max_scaled_beta))
    if space.generates_trees:
        return solve_equations(levels, equations, start)
    return match_clustering(levels, clustering, equations, start)


def _estimate_min_m(degree: Ints) -> float:
    """E-PSO's m: the youngest nodes have the lowest degrees, and few edges beyond their own m."""
    lowest_degrees = np.sort(degree)[: len(degree) // 4]
    return max(float(lowest_degrees.sum()), 1.0) / len(lowest_degrees)  # m must be positive
