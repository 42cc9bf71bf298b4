"""Check the arguments of `solve_parameters` that need no simulation, and build its search space."""

import inspect
import math
from dataclasses import replace
from typing import Any

import numpy as np

from nx_hyperbolic import arrays
from nx_hyperbolic._core import checks
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.model_kinds import MODEL_KINDS, ModelKind
from nx_hyperbolic._models.pso.mixture import Mixture, check_mixture, check_sizes
from nx_hyperbolic._models.pso.out_degree import count_total_edges
from nx_hyperbolic.exponents import beta_from_gamma

from ._space import SearchPoint, SearchSpace

_MEAN_DEGREE_RTOL = 0.03
# The arguments that a target determines. In E-PSO and fPSO, the target determines one of two.
_SOLVED_ARGUMENTS = {"m": "mean_degree", "beta": "gamma"}
_ARGUMENT_PAIRS = {"epso": ("m", "L"), "fpso": ("beta", "f")}


def check_fixed_names(model: str, fixed: dict[str, Any]) -> None:
    """Raise unless ``fixed`` holds the generator's required arguments, and none that is solved."""
    if model == "random_hyperbolic" and fixed.get("bipartite") is not None:
        raise checks.ParameterError(
            "bipartite must be omitted, since a bipartite graph has no triangles at any T; "
            "call random_hyperbolic_graph, which takes mean_degree and gamma itself"
        )
    parameters = inspect.signature(getattr(arrays, model)).parameters
    pair = _ARGUMENT_PAIRS.get(model, ())
    excluded = {"n", "mean_degree", "gamma", "seed", "part", *_SOLVED_ARGUMENTS}
    allowed = [name for name in parameters if name not in excluded or name in pair]
    for name, value in fixed.items():
        if name in _SOLVED_ARGUMENTS and name in parameters and name not in pair:
            requirement = f"omitted, since {_SOLVED_ARGUMENTS[name]} determines it"
            raise checks.make_parameter_error(name, value, requirement)
        if name not in allowed:
            raise checks.ParameterError(
                f"a fixed argument of model={model!r} must be one of {', '.join(allowed)}; "
                f"got {name}"
            )
    if pair and fixed.keys() >= set(pair):
        raise checks.ParameterError(
            f"at most one of {pair[0]} and {pair[1]} must be fixed, since "
            f"{_SOLVED_ARGUMENTS[pair[0]]} determines the other; got both"
        )
    for name in "communities", "J":
        if name in parameters and name not in fixed:
            raise checks.ParameterError(f"{name} must be given for model={model!r}")


def make_search_space(
    model: str,
    n: int,
    mean_degree: Any,
    gamma: Any,
    fixed: dict[str, Any],
    context: ExecutionContext,
) -> tuple[SearchSpace, SearchPoint]:
    """The space of ``model``, and a point in it that has ``mean_degree`` and ``gamma``."""
    d = checks.check_dimension(fixed.get("d", 3 if model == "npso3d" else 2))
    is_growing = MODEL_KINDS[model] is ModelKind.GROWING
    if is_growing or mean_degree is not None:
        mean_degree = checks.check_real(
            "mean_degree", mean_degree, exclusive_min=0, max_value=n - 1
        )
    checks.check_memory(
        n * (64 + 8 * (mean_degree or 0)), f"simulating n={n:,} nodes", "lower n or mean_degree"
    )
    point = SearchPoint(scaled_beta=math.nan, rescaled_T=0.5)
    if "T" in fixed:
        point = point._replace(rescaled_T=checks.check_temperature(fixed["T"]) * (d - 1))
    if not is_growing:
        # The generator calibrates to these two targets, and validates them.
        fixed = {"mean_degree": mean_degree, "gamma": gamma} | fixed
        return SearchSpace(model, n, d, mean_degree or 0.0, fixed, context), point

    gamma = checks.check_real("gamma", gamma, exclusive_min=1, max_value=1e6)
    space = SearchSpace(model, n, d, mean_degree, fixed, context)
    if model == "fpso":
        point = point._replace(scaled_beta=1 / (gamma - 1))
        space = _check_radial_scale(space, point, gamma)
    else:
        point = point._replace(scaled_beta=beta_from_gamma(gamma, d) * (d - 1))
    if model == "epso":
        return _check_epso_out_degree(space, point, gamma), point
    _check_integer_out_degree(space)
    return space, point


def check_communities(space: SearchSpace) -> Mixture:
    """nPSO's mixture, with the default concentration unless one is fixed."""
    get_argument = space.fixed.get
    count, weights = get_argument("communities"), get_argument("weights")
    labels = get_argument("labels", "component")
    if np.iterable(count):
        weights = check_sizes(count, space.n, weights, labels, get_argument("directions"))
        count = len(weights)
    means, concentration = get_argument("means"), get_argument("concentration")
    return check_mixture(count, space.d, means, concentration, weights, labels)


def _check_radial_scale(space: SearchSpace, point: SearchPoint, gamma: float) -> SearchSpace:
    """Check fPSO's fixed arguments. A fixed f limits T, since beta increases with T above 1."""
    zeta = checks.check_zeta(space.fixed.get("zeta", 1.0))
    if "beta" in space.fixed:
        checks.check_beta(space.fixed["beta"])
    if "f" not in space.fixed:
        return space
    f = checks.check_real("f", space.fixed["f"], exclusive_min=0)
    min_gamma = 1 + 2 * max(1.0, point.rescaled_T) / (zeta * f)
    if gamma < min_gamma - 1e-12:
        requirement = f"at least {min_gamma:.4g} at f={f:g}; a higher f reaches lower exponents"
        raise checks.make_parameter_error("gamma", gamma, requirement)
    return replace(space, max_rescaled_T=min(space.max_rescaled_T, zeta * f * (gamma - 1) / 2))


def _check_integer_out_degree(space: SearchSpace) -> None:
    lower_m = max(math.floor(space.max_m), 1)
    mean_degrees = {m: 2 * count_total_edges(space.n, m) / space.n for m in (lower_m, lower_m + 1)}
    if abs(mean_degrees[space.integer_m] / space.mean_degree - 1) > _MEAN_DEGREE_RTOL:
        values = " or ".join(f"{value:.4g} (m={m})" for m, value in mean_degrees.items())
        raise checks.make_parameter_error(
            "mean_degree",
            space.mean_degree,
            f"within 3% of a value that an integer m gives, such as {values}; "
            "model='epso', which has no communities, reaches any mean degree",
        )


def _check_epso_out_degree(space: SearchSpace, point: SearchPoint, gamma: float) -> SearchSpace:
    """Check E-PSO's fixed m or L. If neither is fixed, the search may move edges from m to L."""
    allows_L = point.scaled_beta <= 1 + 1e-12
    if "m" in space.fixed:
        name, value = "m", checks.check_real("m", space.fixed["m"], exclusive_min=0)
    elif "L" in space.fixed:
        name, value = "L", checks.check_real("L", space.fixed["L"])
    else:
        return replace(space, min_m=1.0) if allows_L else space
    if value and not allows_L:
        requirement = f"at least 2 at {name}={value:g}; omit {name} for lower exponents"
        raise checks.make_parameter_error("gamma", gamma, requirement)
    achieved = space.compute_mean_degree(point)
    if abs(achieved / space.mean_degree - 1) > _MEAN_DEGREE_RTOL:
        side, change = ("least", "lower") if achieved > space.mean_degree else ("most", "raise")
        requirement = f"at {side} {achieved:.4g} at {name}={value:g}; {change} or omit {name}"
        raise checks.make_parameter_error("mean_degree", space.mean_degree, requirement)
    return space
