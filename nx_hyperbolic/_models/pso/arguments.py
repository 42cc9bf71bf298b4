"""Check each growing model's arguments, which have the names that its generator gives them."""

import math
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from nx_hyperbolic._core import checks, sphere
from nx_hyperbolic._core.labels import order_by_node_index
from nx_hyperbolic._core.types import Cutoff

from .mixture import check_mixture, check_sizes
from .model import GrowingModel

# T (d - 1) and (d - 1) beta count as their critical value, 1, within this rounding tolerance.
_CRITICAL_TOLERANCE = 1e-12
_CUTOFF_OPTIONS = get_args(Cutoff.__value__)


def check_dpso(
    n: Any, m: Any, beta: Any, T: Any, *, d: Any, zeta: Any, cutoff: Any, directions: Any
) -> GrowingModel:
    """Validate the arguments of dPSO, the base model."""
    model = _check_common_arguments(
        "dpso", n, _check_integer_m(m), beta, T, d=d, zeta=zeta, cutoff=cutoff
    )
    return _attach_directions(model, directions)


def check_fpso(
    n: Any, m: Any, beta: Any, T: Any, *, f: Any, zeta: Any, cutoff: Any, directions: Any
) -> GrowingModel:
    """Validate the arguments of fPSO, which has d = 2 and the radial scale ``f``."""
    f = checks.check_real("f", f, exclusive_min=0)
    model = _check_common_arguments(
        "fpso", n, _check_integer_m(m), beta, T, d=2, zeta=zeta, cutoff=cutoff, f=f
    )
    model.params["f"] = f
    return _attach_directions(model, directions)


def check_epso(
    n: Any, m: Any, L: Any, beta: Any, T: Any, *, d: Any, zeta: Any, cutoff: Any, directions: Any
) -> GrowingModel:
    """Validate the arguments of E-PSO, whose out-degrees depend on the birth time."""
    m = checks.check_real("m", m, exclusive_min=0)
    L = checks.check_real("L", L, min_value=-1e100, max_value=1e100)
    model = _check_common_arguments("epso", n, m, beta, T, d=d, zeta=zeta, cutoff=cutoff)
    if L and (model.d - 1) * model.beta > 1 + _CRITICAL_TOLERANCE:
        requirement = f"at most 1/(d-1) = {1 / (model.d - 1):g} unless L = 0"
        raise checks.make_parameter_error("beta", model.beta, requirement)
    return _attach_directions(replace(model, params=model.params | {"L": L}, L=L), directions)


def check_npso(
    n: Any,
    m: Any,
    beta: Any,
    T: Any,
    communities: Any,
    *,
    d: Any,
    means: Any,
    concentration: Any,
    weights: Any,
    labels: Any,
    zeta: Any,
    cutoff: Any,
    directions: Any,
) -> GrowingModel:
    """Validate the arguments of nPSO, whose directions come from a mixture."""
    model = _check_common_arguments(
        "npso", n, _check_integer_m(m), beta, T, d=d, zeta=zeta, cutoff=cutoff
    )
    model = _attach_directions(model, directions)
    sizes = None
    if np.iterable(communities):
        weights = sizes = check_sizes(communities, model.n, weights, labels, directions)
        communities = len(sizes)
    mixture = check_mixture(communities, model.d, means, concentration, weights, labels)
    if sizes is not None:
        mixture = replace(mixture, sizes=sizes)
    return replace(model, params=model.params | mixture.params, mixture=mixture)


def _check_integer_m(m: Any) -> int:
    return checks.check_integer("m", m, 1, hint="epso_graph takes a fractional m")


def _check_common_arguments(
    name: str,
    n: Any,
    m: float,
    beta: Any,
    T: Any,
    *,
    d: Any,
    zeta: Any,
    cutoff: Any,
    f: float | None = None,
) -> GrowingModel:
    """Validate the arguments common to all models. The caller validates ``m`` and ``f``."""
    params: dict[str, Any] = {
        "n": (n := checks.check_integer("n", n, 0, checks.MAX_NODES)),
        "m": m,
        "beta": (beta := checks.check_beta(beta)),
        "T": (T := checks.check_temperature(T)),
        "d": (d := checks.check_dimension(d)),
        "zeta": (zeta := checks.check_zeta(zeta)),
        "cutoff": (cutoff := checks.check_option("cutoff", cutoff, _CUTOFF_OPTIONS)),
    }
    rescaled_temperature = T * (d - 1)
    if cutoff == "approximate" and abs(rescaled_temperature - 1) < _CRITICAL_TOLERANCE:
        requirement = (
            f"'local' or 'integral' at the critical temperature T={T}, where Eqs. 7 and 8 diverge"
        )
        raise checks.make_parameter_error("cutoff", cutoff, requirement)

    if f is None:
        scale, advice = 2 * max(1.0, rescaled_temperature), f"lower T={T}, d={d} or n={n}"
    else:
        scale, advice = zeta * f, f"lower f={f}, zeta={zeta} or n={n}"
    checks.check_max_radius(scale * math.log(max(n, 1)), advice)
    checks.check_min_length("beta", beta)
    checks.check_min_length("zeta * f", scale or 1e-300)
    checks.check_min_length("beta * zeta * f", beta * scale)
    return GrowingModel(name=name, params=params, scale=scale, **params)


def _attach_directions(model: GrowingModel, directions: Any) -> GrowingModel:
    if directions is None:
        return model
    directions = order_by_node_index("directions", directions, model.n)
    directions, theta = sphere.check_directions("directions", directions, model.n, model.d)
    return replace(model, directions=directions, theta=theta)
