"""Solve for the arguments of a generator that give target statistics."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.model_kinds import MODEL_KINDS
from nx_hyperbolic._core.types import Seed
from nx_hyperbolic._models.pso.mixture import Mixture
lazy from nx_hyperbolic._numerics.reproducible_math import log

from ._arguments import check_communities, check_fixed_names, make_search_space
from ._search import TOLERANCE, Equation, Solution, match_clustering, solve_equations
from ._space import CRITICAL_RESCALED_T, SearchPoint, SearchSpace

_COMMUNITY_TOLERANCE = 0.045
# The mixing is never 0, because the oldest nodes connect to each other.
_MIN_MIXING = 0.004
_BISECTION_COUNT = 4


def solve_parameters(
    model: str,
    n: int,
    *,
    mean_degree: float | None,
    gamma: float | None,
    clustering: float | None,
    mixing: float | None = None,
    seed: Seed = None,
    **fixed: Any,
) -> dict[str, Any]:
    """The generator arguments that give a mean degree, degree exponent, clustering and mixing.

    Simulations solve ``T`` for the clustering and ``concentration`` for the mixing. Averaged
    over seeds, graphs of 2,000 nodes or more are within 3% of the mean degree, and within 0.02
    of the clustering and the mixing. A single graph varies around those means.

    Parameters
    ----------
    model : str
        A generator's name without ``_graph``, such as ``"dpso"`` or ``"npso3d"``.
    n : int
        The number of nodes. The result is valid for this n only.
    mean_degree : float or None
        An integer m gives about 2 m; ``"epso"`` and the static models reach the values between.
        None if a fixed ``R`` or ``expected_degrees`` determines it.
    gamma : float or None
        The model's nominal degree exponent. None if fixed ``coordinates`` or
        ``expected_degrees`` determine it.
    clustering : float or None
        As in ``nx.average_clustering``. None if ``T`` is fixed, or is to be solved for
        ``mixing`` at a fixed or the default ``concentration``.
    mixing : float, optional
        As in `community_mixing`; for nPSO only. Communities of unequal size each get their own
        concentration, so that each one's mixing is within 0.05, unless ``concentration`` is fixed.
    seed : int, random.Random, RandomState or Generator, optional
        Seeds the simulations. It is not part of the result.
    **fixed
        Other arguments of the generator, such as ``d``, ``communities``, ``J`` or ``workers``.
        E-PSO takes one of ``m`` and ``L``, and fPSO one of ``beta`` and ``f``; the other is solved.

    Returns
    -------
    dict
        The keyword arguments, including ``n`` and ``fixed``, for the model's ``*_graph``
        function and for its function in `arrays`.

    Raises
    ------
    ParameterError
        If a target is unreachable. The message gives the reachable values, and the argument to
        change.

    See Also
    --------
    fit_dpso : The same search, for the statistics of a given network.

    Examples
    --------
    >>> params = nxh.solve_parameters("dpso", 3000, mean_degree=8, gamma=3, clustering=0.3, seed=1)
    >>> G = nxh.dpso_graph(**params, seed=2)
    >>> params["m"], params["beta"], round(nx.average_clustering(G), 1)
    (4, 0.5, 0.3)
    """
    model = checks.check_option("model", model, sorted(MODEL_KINDS))
    n = checks.check_integer("n", n, 3, checks.MAX_NODES)
    check_fixed_names(model, fixed)
    if isinstance(fixed.get("communities"), Iterator):
        fixed["communities"] = list(fixed["communities"])
    clustering, mixing = _check_targets(model, clustering, mixing, fixed)
    context = ExecutionContext(seed, fixed.get("workers"), fixed.get("progress", False))
    space, point = make_search_space(model, n, mean_degree, gamma, fixed, context)

    equations = []
    if "communities" in fixed:
        mixture = check_communities(space)
        space = replace(space, weights=mixture.weights)
        if mixing is not None:
            has_free_T = clustering is None and "T" not in fixed
            if has_free_T:
                bounds = space.rescaled_T_bounds
                equations = [Equation("mixing", mixing, "rescaled_T", bounds, 0.5, 0.4, noise=0.7)]
            elif fixed.get("concentration") is None:
                equation, log_concentration = _make_concentration_equation(mixture, mixing)
                equations, point = [equation], point._replace(log_concentration=log_concentration)

    # The context supplies only seeds and the thread count: each simulation starts its own.
    with context.start_execution(n * (space.d + space.mean_degree)):
        if clustering is None:
            solution = solve_equations(space.list_levels(), equations, point)
        else:
            solution = match_clustering(space.list_levels(), clustering, equations, point)
            if "clustering" in solution.unmet_statistics:
                raise _make_clustering_error(space, solution, clustering)
        if mixing is not None:
            _check_mixing(space, solution, equations, mixing)
    return space.make_params(solution.point)


def _check_targets(
    model: str, clustering: Any, mixing: Any, fixed: dict[str, Any]
) -> tuple[float | None, float | None]:
    """Validate the simulated targets, and check that T is either fixed or has a target."""
    if mixing is not None:
        if "communities" not in fixed:
            requirement = f"None for model={model!r}; 'npso' and 'npso3d' have communities"
            raise checks.make_parameter_error("mixing", mixing, requirement)
        mixing = checks.check_real("mixing", mixing, min_value=0, max_value=1)
    if "T" in fixed and clustering is not None:
        requirement = "None when T is fixed, since T determines it"
        raise checks.make_parameter_error("clustering", clustering, requirement)
    if clustering is not None or (mixing is None and "T" not in fixed):
        hint = "or None, with T or mixing given"
        clustering = checks.check_real(
            "clustering", clustering, min_value=0, max_value=1, hint=hint
        )
    return clustering, mixing


def _make_concentration_equation(mixture: Mixture, mixing: float) -> tuple[Equation, Any]:
    """The equation that solves ln(concentration) for ``mixing``, and its initial value.

    Both use an empirical model: logit(mixing / max_mixing) is -3.3 at the default concentration,
    and has the slope -1.9 in ln(concentration).
    """
    weights, log_default = mixture.weights, log(float(mixture.concentration[0]))
    mixing = max(mixing, _MIN_MIXING)
    max_mixing = max(1 - float(np.square(weights).sum()), 0.1)
    fraction = min(max(mixing / max_mixing, 0.02), 0.95)
    start = log_default - (log(fraction / (1 - fraction)) + 3.3) / 1.9
    slope = -1.9 * max_mixing * fraction * (1 - fraction)
    bounds = log_default - 7, log_default + 9
    noise = 0.2 + 3 * fraction * (1 - fraction)
    equation = Equation("mixing", mixing, "log_concentration", bounds, slope, 1.0, noise)
    if np.ptp(weights) == 0:
        return equation, start
    # At the same mixing, a smaller community is narrower.
    weights = np.maximum(weights, 1e-9)
    relative_weights = weights / np.square(weights).sum()
    equation = equation._replace(
        statistic="community_mixing",
        noise=noise / np.sqrt(weights),
        tolerance=_COMMUNITY_TOLERANCE,
    )
    return equation, start - 1.6 * log(relative_weights) / (mixture.means.shape[1] - 1)


def _make_clustering_error(
    space: SearchSpace, solution: Solution, clustering: float
) -> checks.ParameterError:
    def estimate_at(rescaled_T: float) -> float:
        point = solution.point._replace(rescaled_T=rescaled_T, L_fraction=0.0)
        return space.estimate_mean(point, "clustering")

    low, high = space.rescaled_T_bounds
    min_clustering = min(estimate_at(CRITICAL_RESCALED_T), estimate_at(high))
    max_clustering = estimate_at(low)
    # The search has the more precise estimate of the limit that the target exceeds.
    if (residual := solution.residuals["clustering"]) > 0 and solution.point.rescaled_T > low:
        min_clustering = clustering + residual
    elif not space.is_growing:
        max_clustering = clustering + residual
    reachable = f"from {min_clustering:.2f} to {max_clustering:.2f}"
    at_zero_T = estimate_at(0.0) if space.is_growing else max_clustering
    if at_zero_T > max_clustering + TOLERANCE:
        is_continuous = space.min_m is not None
        reachable = (
            f"from {min_clustering:.2f} to {at_zero_T:.2f}"
            if is_continuous
            else f"{reachable}, or {at_zero_T:.2f} (at T=0),"
        )
    if space.generates_trees:
        advice = "m=1 generates trees, so raise mean_degree"
    elif clustering < (min_clustering + max_clustering) / 2:
        advice = "for less, raise gamma or n, or lower mean_degree"
    elif clustering < at_zero_T:
        alternative = "" if space.weights is not None else " or use model='epso'"
        advice = f"for the values between, change gamma{alternative}"
    else:
        advice = f"for more, lower gamma{' or d' if space.d > 2 else ''}, or raise mean_degree"
    requirement = f"{reachable} with these arguments; {advice}"
    return checks.make_parameter_error("clustering", clustering, requirement)


def _reaches_mixing(space: SearchSpace, solution: Solution, equation: Equation) -> bool:
    """Whether ``equation`` is met, in every community if it has one target for each."""
    residuals = solution.residuals[equation.statistic]
    residual = np.average(residuals, weights=space.weights if np.ndim(residuals) else None)
    return equation.statistic not in solution.unmet_statistics and bool(abs(residual) <= TOLERANCE)


def _find_max_common_mixing(
    space: SearchSpace, point: SearchPoint, low: float, high: float
) -> float:
    """The largest mixing that all communities reach together, by bisection; ``low`` if none.

    It can be far below the largest mean mixing, because the edges that leave a large community
    must all end in the smaller ones.
    """
    mixture = check_communities(space)
    for _ in range(_BISECTION_COUNT):
        middle = (low + high) / 2
        equation, start = _make_concentration_equation(mixture, middle)
        solution = solve_equations(
            space.list_levels(), [equation], point._replace(log_concentration=start)
        )
        low, high = (middle, high) if _reaches_mixing(space, solution, equation) else (low, middle)
    return low


def _check_mixing(
    space: SearchSpace, solution: Solution, equations: list[Equation], mixing: float
) -> None:
    """Raise ParameterError if ``solution`` does not have the target ``mixing``."""
    point = solution.point
    if not equations:
        achieved = space.estimate_mean(point, "mixing")
        if abs(achieved - mixing) <= TOLERANCE:
            return
        requirement = (
            f"{achieved:.2f} at this concentration and T; omit concentration, or pass "
            "clustering=None and no T"
        )
        raise checks.make_parameter_error("mixing", mixing, requirement)

    (equation,) = equations
    if _reaches_mixing(space, solution, equation):
        return
    bound_points: list[SearchPoint] = [
        point._replace(**{equation.variable: bound}) for bound in equation.bounds
    ]
    low, high = sorted(space.estimate_mean(each, "mixing") for each in bound_points)
    residuals = solution.residuals[equation.statistic]
    residual = np.average(residuals, weights=space.weights if np.ndim(residuals) else None)
    requirement = f"from {low:.2f} to {high:.2f} with these arguments; "
    if np.ndim(residuals) and mixing > low:
        max_mixing = _find_max_common_mixing(space, point, low, min(mixing, high))
        reachable = f"from {low:.2f} to about {max_mixing:.2f}" if max_mixing > low else "changed"
        requirement = (
            f"{reachable} for every community to reach it; make the sizes in communities or "
            "weights more equal, or fix concentration and pass clustering=None"
        )
    elif equation.variable == "rescaled_T":
        requirement += f"{'raise' if residual > 0 else 'lower'} concentration"
    elif residual > 0:
        requirement += "for less, raise clustering or n, or lower the number of communities"
    else:
        requirement += "for more, raise the number of communities"
    raise checks.make_parameter_error("mixing", mixing, requirement)
