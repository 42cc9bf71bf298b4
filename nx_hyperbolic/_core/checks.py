"""Argument checks, and the limits that they enforce."""

import functools
import math
import numbers
import reprlib
from collections.abc import Sequence
from typing import Any, get_args

import networkx as nx
import numpy as np
import psutil

from .types import Floats, Holonomy

#: The limit on zeta * radius. Distances are compared through e**(2 zeta r), which must stay well
#: below the largest float64.
MAX_RADIUS = 320.0
#: The smallest positive zeta * length. Squares of lengths must not underflow.
MIN_LENGTH = 1e-50
#: The kernels store node indices as 32-bit integers.
MAX_NODES = 2_000_000_000
MAX_DIMENSION = 10_000


class ParameterError(nx.NetworkXError, ValueError):
    """An argument is invalid, or exceeds a documented limit."""

    __module__ = "nx_hyperbolic"


class InfeasibleParameterError(ParameterError):
    """Each argument is valid, but the sampled coordinates cannot satisfy them together."""


def make_parameter_error(name: str, value: Any, requirement: str) -> ParameterError:
    """Return the error "``name`` must be ``requirement``; got ``name``=``value``"."""
    python_value = value.item() if isinstance(value, np.generic) else value
    return ParameterError(f"{name} must be {requirement}; got {name}={reprlib.repr(python_value)}")


def _convert_to_float(value: Any) -> float:
    """Return ``value`` as a float, or NaN if it is not a real number."""
    if type(value) is float:
        return value
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, (int, float, numbers.Real)):
        return math.nan
    try:
        return float(value)
    except OverflowError:
        return math.nan


def check_integer(
    name: str, value: Any, min_value: int, max_value: float = math.inf, hint: str = ""
) -> int:
    """Return ``value`` as an int in [min_value, max_value]. Floats such as ``1e4`` are valid."""
    number = _convert_to_float(value)
    if not (number.is_integer() and min_value <= int(value) <= max_value):
        limits = (
            f">= {min_value}" if max_value == math.inf else f"from {min_value} to {max_value:,}"
        )
        raise make_parameter_error(name, value, f"an integer {limits}" + (hint and f" ({hint})"))
    return int(value)


def check_real(
    name: str,
    value: Any,
    *,
    exclusive_min: float | None = None,
    min_value: float | None = None,
    exclusive_max: float | None = None,
    max_value: float | None = None,
    hint: str = "",
) -> float:
    """Return ``value`` as a finite float within the given bounds."""
    number = _convert_to_float(value)
    if (
        math.isfinite(number)
        and (exclusive_min is None or number > exclusive_min)
        and (min_value is None or number >= min_value)
        and (exclusive_max is None or number < exclusive_max)
        and (max_value is None or number <= max_value)
    ):
        # Adding 0.0 converts -0.0 to 0.0.
        return number + 0.0
    limits = zip(
        (">", ">=", "<", "<="), (exclusive_min, min_value, exclusive_max, max_value), strict=True
    )
    bounds = " and ".join(
        f"{operator} {limit:g}" for operator, limit in limits if limit is not None
    )
    raise make_parameter_error(
        name, value, f"a finite number {bounds}".rstrip() + (hint and f" ({hint})")
    )


def check_bool(name: str, value: Any) -> bool:
    """Return ``value`` as a bool. Other types are invalid, even if they have a truth value."""
    if not isinstance(value, (bool, np.bool_)):
        raise make_parameter_error(name, value, "True or False")
    return bool(value)


def check_option(name: str, value: Any, options: Sequence[str]) -> str:
    """Return ``value``, which must be one of the strings in ``options``."""
    if not isinstance(value, str) or value not in options:
        raise make_parameter_error(name, value, "one of " + ", ".join(map(repr, options)))
    return str(value)


def check_dimension(value: Any) -> int:
    """Validate d, the dimension of the hyperbolic space."""
    return check_integer("d", value, 2, MAX_DIMENSION)


def check_beta(value: Any) -> float:
    """Validate beta, the popularity fading of the growing models."""
    hint = (
        "this beta is popularity fading, not an inverse temperature or gamma: see beta_from_gamma"
    )
    return check_real("beta", value, exclusive_min=0, max_value=1, hint=hint)


def check_holonomy(value: Any) -> str:
    """Validate the name of a form of the holonomy."""
    return check_option("holonomy", value, get_args(Holonomy.__value__))


def check_temperature(value: Any) -> float:
    """Validate the temperature T."""
    return check_real("T", value, min_value=0, max_value=1000)


def check_zeta(value: Any) -> float:
    """Validate zeta, where the curvature is ``-zeta**2``."""
    return check_real("zeta", value, min_value=1e-100, max_value=1e100)


def check_array(name: str, value: Any) -> Floats:
    """Return a C-contiguous float64 copy of ``value``, whose elements must be finite."""
    try:
        raw_values = np.asarray(value)
        if raw_values.dtype.kind not in "iufO":
            raise TypeError
        values = np.array(raw_values, np.float64, order="C")
    except TypeError, ValueError, OverflowError:
        raise make_parameter_error(name, value, "an array of real numbers") from None
    return check_elementwise(name, values, np.isfinite(values), "finite")


def check_elementwise(name: str, values: Floats, is_valid: Any, requirement: str) -> Floats:
    """Return ``values``, or raise ParameterError at the first False in ``is_valid``."""
    if not is_valid.all():
        index = np.unravel_index(np.argmin(is_valid), is_valid.shape)
        subscript = f"[{', '.join(map(str, index))}]" if index else ""
        raise ParameterError(f"{name} must be {requirement}; got {name}{subscript}={values[index]}")
    return values


def check_radii(name: str, value: Any, zeta: float, count: int | None = None) -> Floats:
    """Return a validated copy of an array of radii, of length ``count`` if that is given."""
    # Adding 0.0 converts -0.0 to 0.0.
    values = check_array(name, value) + 0.0
    if count is not None and values.shape != (count,):
        raise ParameterError(
            f"{name} must hold one number for each of the {count} nodes; got shape {values.shape}"
        )
    check_elementwise(name, values, values >= 0, "distances >= 0")
    check_max_radius(zeta * float(values.max(initial=0.0)), f"check {name} and zeta={zeta}")
    return values


def check_bin_edges(name: str, value: Any) -> Floats:
    """Return a validated copy of the edges of distance bins, which must increase strictly."""
    edges = check_array(name, value)
    if edges.ndim != 1 or len(edges) < 2 or edges[0] < 0 or (np.diff(edges) <= 0).any():
        raise make_parameter_error(name, value, "at least two increasing distances >= 0")
    return edges


def check_max_radius(max_scaled_radius: float, hint: str) -> None:
    """Raise ParameterError if the largest zeta * radius exceeds `MAX_RADIUS` or is NaN."""
    if not max_scaled_radius <= MAX_RADIUS:
        raise ParameterError(
            f"zeta * radius must be at most {MAX_RADIUS:g} for distances to fit in float64; "
            f"got {max_scaled_radius:.4g}; {hint}"
        )


def check_min_length(name: str, length: float) -> None:
    """Raise ParameterError if ``length``, in units of 1 / zeta, lies in (0, `MIN_LENGTH`)."""
    if 0 < length < MIN_LENGTH:
        raise ParameterError(
            f"{name} must be at least {MIN_LENGTH:g}, or squared distances underflow float64; "
            f"got {length:g}"
        )


@functools.cache
def get_physical_memory() -> float:
    """Return the physical memory in bytes, or infinity if the system does not report it."""
    try:
        total_bytes = psutil.virtual_memory().total
    except OSError:  # for example, /proc is not mounted
        return math.inf
    return total_bytes if total_bytes > 0 else math.inf


def check_memory(byte_count: float, description: str, hint: str) -> None:
    """Raise ParameterError if a result of ``byte_count`` bytes exceeds the physical memory."""
    if byte_count > get_physical_memory():
        raise ParameterError(
            f"{description} would need about {byte_count / 2**30:,.1f} GiB, and this machine has "
            f"{get_physical_memory() / 2**30:,.1f} GiB; {hint}"
        )
