"""Describe the targets that a fitted model does not meet, and what would meet them."""

import math
from dataclasses import replace

import numpy as np

from nx_hyperbolic._core.types import Ints

from ._result import NetworkSummary
from ._search import MIN_SCALED_BETA, Solution, make_tail_equation, solve_equations
from ._space import CRITICAL_RESCALED_T, SearchPoint, SearchSpace

# Differences within these tolerances are not reported. The first is relative.
_MEAN_DEGREE_RTOL, _GAMMA_TOLERANCE = 0.01, 0.05
# The tolerated factor in the maximum degree, and difference in the leaf fraction beyond its noise.
_MAX_DEGREE_FACTOR, _LEAF_FRACTION_TOLERANCE = 1.5, 0.03


def compute_gamma(scaled_beta: float) -> float:
    """The degree exponent for scaled_beta = (d - 1) beta."""
    return 1 + 1 / scaled_beta


def compute_min_dimension(gamma: float) -> int:
    """The minimum d in which dPSO has the exponent gamma."""
    return max(2, math.ceil(1 + 1 / (gamma - 1) - 1e-9))


def estimate_gamma(space: SearchSpace, point: SearchPoint, log_spread: float) -> float:
    """The gamma of a network with this tail spread, even if that lies outside ``space``."""
    if MIN_SCALED_BETA < point.scaled_beta < space.max_scaled_beta:
        return compute_gamma(point.scaled_beta)
    if point.scaled_beta == MIN_SCALED_BETA:
        return math.inf
    # dPSO in a higher dimension has heavier tails, so it measures the remaining difference.
    d = max(4, round(space.max_scaled_beta) + 2)
    reference = replace(space, model="dpso", d=d, fixed={"d": d}, min_m=None)
    achieved, target = (
        solve_equations([reference], [make_tail_equation(reference, value)], point).point
        for value in (space.estimate_mean(point, "log_tail_spread"), log_spread)
    )
    return compute_gamma(point.scaled_beta + max(target.scaled_beta - achieved.scaled_beta, 0.0))


def describe_unmet_targets(
    space: SearchSpace,
    solution: Solution,
    target: NetworkSummary,
    achieved: NetworkSummary,
    degree: Ints,
) -> dict[str, str]:
    """A message for each target that ``solution`` does not meet."""
    messages = {
        "mean_degree": _describe_mean_degree(space, target.mean_degree, achieved.mean_degree),
        "gamma": _describe_gamma(space, target.gamma, achieved.gamma),
        "clustering": _describe_clustering(space, solution, target.clustering),
        "degrees": _describe_degrees(space, solution.point, degree),
    }
    return {name: message for name, message in messages.items() if message}


def _describe_mean_degree(space: SearchSpace, target: float, achieved: float) -> str:
    if abs(achieved / target - 1) <= _MEAN_DEGREE_RTOL:
        return ""
    return (
        f"no integer m gives the mean degree {target:.3g}: the nearest, m={space.integer_m}, "
        f"gives {achieved:.3g}; model='epso' reaches it"
    )


def _describe_gamma(space: SearchSpace, gamma: float, achieved: float) -> str:
    if gamma == math.inf:
        return (
            f"the degree tail is lighter than the model's at gamma={achieved:g}, so it is no power "
            "law; no d reaches it, only a model without hubs"
        )
    if gamma > achieved - _GAMMA_TOLERANCE:
        return ""
    advice = f"d >= {compute_min_dimension(gamma)} reaches it"
    if space.min_m is not None:
        return f"gamma={gamma:.3g} is below 2, E-PSO's minimum in any d; model='dpso' with {advice}"
    return (
        f"gamma={gamma:.3g} is below 1 + 1/(d-1) = {achieved:.3g}, the minimum at d={space.d}; "
        + advice
    )


def _describe_clustering(space: SearchSpace, solution: Solution, target: float) -> str:
    if space.generates_trees:
        advice = "; triangles require m > 1, or L > 0 with model='epso'" if target else ""
        return f"m=1 generates trees, whose clustering is 0 at every T, so T is arbitrary{advice}"
    if "clustering" not in solution.unmet_statistics:
        return ""
    point, achieved = solution.point, target + solution.residuals["clustering"]
    max_point = point._replace(rescaled_T=0.0, L_fraction=0.0)
    if (
        point.rescaled_T < CRITICAL_RESCALED_T / 2
        and space.estimate_mean(max_point, "clustering") > target
    ):
        cause = "T=0 gives more than that, and any T > 0 gives less"
    elif achieved > target:
        cause = "no T gives so little at this gamma; a higher gamma gives less"
    else:
        cause = "even T=0 gives less at this d and gamma; a lower d or gamma gives more"
    return f"the clustering is {target:.3f} and the nearest is {achieved:.3f}: {cause}"


def _describe_degrees(space: SearchSpace, point: SearchPoint, degree: Ints) -> str:
    """Compare the maximum degree and the leaf fraction, which the tail spread barely constrains."""
    max_degree = space.estimate_mean(point, "max_degree")
    leaf_fraction = space.estimate_mean(point, "leaf_fraction")
    target_leaf_fraction, differences = float(np.mean(degree == 1)), []
    if not 1 / _MAX_DEGREE_FACTOR < max_degree / degree.max() < _MAX_DEGREE_FACTOR:
        differences.append(
            f"its largest degree is about {max_degree:.0f} for the network's {degree.max()}"
        )
    tolerance = _LEAF_FRACTION_TOLERANCE + 1 / math.sqrt(space.n)
    if abs(leaf_fraction - target_leaf_fraction) > tolerance:
        differences.append(
            f"{leaf_fraction:.0%} of its nodes are leaves "
            f"for the network's {target_leaf_fraction:.0%}"
        )
    advice = "nxh.twin_graph(nxh.embed(G)) keeps every node's expected degree"
    return (
        f"the model's degrees differ: {', and '.join(differences)}; {advice}" if differences else ""
    )
