"""The domain from which each argument of a generator is drawn, given the preceding arguments."""

import math
from collections.abc import Callable, Collection, Sequence, Sized
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nx_hyperbolic._core import checks, labels
from nx_hyperbolic._core.edges import count_pairs
from nx_hyperbolic._core.model_kinds import MODEL_KINDS, ModelKind
from nx_hyperbolic._core.types import Floats
from nx_hyperbolic._models.static.degree_sequence import check_sides
from nx_hyperbolic._models.two_star.model import MIN_TEMPERATURE

_MAX_NODE_COUNT = 60
# Node counts below this are drawn less often, because most such graphs are trees or complete.
_SMALL_NODE_COUNT = 15


class Interval(NamedTuple):
    """A closed interval of real numbers, optionally without one value."""

    min_value: float
    max_value: float
    excluded_value: float | None = None


#: The simplest value has index 0. A value that is repeated in a sequence is more probable.
type Domain = Interval | Sequence[Any]
#: Returns the value of the named argument, after selecting it from the domain if it is missing.
#: The result is None if the generator has no such parameter.
type _Resolver = Callable[[str, Domain], Any]

# Other domains are computed from these arguments, so they must be checked first.
_SCALAR_CHECKS: dict[str, Callable[[Any], float]] = {
    "n": lambda n: checks.check_integer("n", n, 0, checks.MAX_NODES),
    "T": checks.check_temperature,
    "d": checks.check_dimension,
    "beta": checks.check_beta,
    "zeta": checks.check_zeta,
    "f": partial(checks.check_real, "f", exclusive_min=0),
    "J": partial(checks.check_real, "J"),
    "mean_degree": lambda value: (
        value is None or checks.check_real("mean_degree", value, exclusive_min=0, exclusive_max=1e9)
    ),
}


def fill_missing_arguments(
    model: str,
    parameter_names: Collection[str],
    fixed_arguments: dict[str, Any],
    select_value: Callable[[Domain], Any],
) -> dict[str, Any]:
    """Return ``fixed_arguments``, with a result of ``select_value`` for each missing argument."""
    arguments = dict(fixed_arguments)
    for name, check_value in _SCALAR_CHECKS.items():
        if name in arguments:
            check_value(arguments[name])

    def resolve_argument(name: str, domain: Domain) -> Any:
        if name in parameter_names and name not in arguments:
            arguments[name] = select_value(domain)
        return arguments.get(name)

    if MODEL_KINDS[model] is ModelKind.STATIC:
        _resolve_static_arguments(model, arguments, resolve_argument)
    else:
        _resolve_growing_arguments(model, arguments, resolve_argument)
    resolve_argument("seed", range(2**32))
    return arguments


def get_default_dimension(model: str) -> int:
    """Return the dimension of a model without a parameter d, or else the smallest d drawn."""
    return 3 if model == "npso3d" else 2


def _check_rows(name: str, value: Any) -> Floats | None:
    """Convert an argument that has one row for each node or community to an array."""
    if value is None:
        return None
    mapping = labels.get_label_mapping(name, value)
    rows = checks.check_array(name, value if mapping is None else list(mapping.values()))
    if rows.ndim == 0:
        raise checks.make_parameter_error(name, value, "an array of angles or of vectors")
    return rows


def _list_node_counts(min_count: int, max_count: int) -> list[int]:
    counts = range(min_count, max_count + 1)
    return [n for n in counts for _ in range(1 if n < _SMALL_NODE_COUNT else 4)]


def _make_grid(min_value: float, max_value: float) -> list[float]:
    """Return evenly spaced values with three significant digits.

    ``st.floats`` would concentrate its values at the ends of the range.
    """
    return [float(f"{min_value + (max_value - min_value) * k / 48:.3g}") for k in range(49)]


def _list_dimensions(directions: Floats | None, max_dimension: float = 5) -> list[int]:
    if directions is not None:
        return [2 if directions.ndim == 1 else max(2, directions.shape[1])]
    return list(range(2, max(2, int(min(max_dimension, 5))) + 1))


def _resolve_growing_arguments(
    model: str, arguments: dict[str, Any], resolve_argument: _Resolver
) -> None:
    directions, means = (_check_rows(name, arguments.get(name)) for name in ("directions", "means"))
    T, zeta = arguments.get("T", 0), arguments.get("zeta", 1.0)
    vectors = means if directions is None else directions
    min_d = arguments.get("d", max(get_default_dimension(model), _list_dimensions(vectors)[0]))
    # The largest zeta * radius is scale * ln(n), which must not exceed MAX_RADIUS.
    scale = arguments.get("f", 0) * zeta if model == "fpso" else 2 * T * (min_d - 1)
    max_n = min(_MAX_NODE_COUNT, int(math.exp(min(checks.MAX_RADIUS / max(scale, 1), 10))))
    implied_n = [] if directions is None else [len(directions)]
    if np.iterable(sizes := arguments.get("communities")):
        implied_n = [round(checks.check_array("communities", sizes).sum())]
    n = resolve_argument("n", implied_n or _list_node_counts(1, max_n))
    # With m < 2 a graph has few triangles or none, so those values are drawn less often.
    if model == "epso":
        resolve_argument("m", [0.5, 1.0, 1.5, *_make_grid(2, 5)])
    else:
        resolve_argument("m", [1, *sorted([2, 3, 4, 5] * 6)])

    max_scale = checks.MAX_RADIUS / math.log(n + 2)
    max_d = 1 + max_scale / 2 / (T or 1e-9)
    if model == "epso" and "beta" in arguments:
        max_d = min(max_d, 1 + 1 / arguments["beta"])
    # The approximate cutoff diverges at the critical temperature, T (d - 1) = 1.
    is_approximate = str(arguments.get("cutoff")) == "approximate"
    dimensions = _list_dimensions(vectors, max_d)
    valid = [d for d in dimensions if not (is_approximate and math.isclose(T * (d - 1), 1))]
    d = resolve_argument("d", valid or [d + (vectors is None) for d in dimensions])
    critical_T = 1 / ((d or get_default_dimension(model)) - 1)
    max_beta = critical_T if model == "epso" else 1.0
    beta = resolve_argument("beta", Interval(0.05 * max_beta, max_beta))
    max_T = min(max_scale / 2, 3) * critical_T
    resolve_argument("T", Interval(0.0, max_T, critical_T if is_approximate else None))
    if model == "epso":
        resolve_argument("L", Interval(-1.0, 3) if beta <= max_beta else [0.0])
    resolve_argument("f", Interval(0.5 / zeta, min(max_scale, 10) / zeta))

    community_arrays = [
        checks.check_array(name, arguments[name])
        for name in ("means", "weights", "concentration")
        if arguments.get(name) is not None
    ]
    implied_counts = [len(values) for values in community_arrays if values.ndim]
    resolve_argument("communities", implied_counts[:1] or range(1, 9))


def _resolve_static_arguments(
    model: str, arguments: dict[str, Any], resolve_argument: _Resolver
) -> None:
    coordinates, mean_degree = arguments.get("coordinates"), arguments.get("mean_degree")
    directions = None
    if coordinates is not None:
        try:
            directions = _check_rows("coordinates[1]", [*coordinates][1])
        except TypeError, IndexError:
            allowed = "a pair (radii, directions)"
            raise checks.make_parameter_error("coordinates", coordinates, allowed) from None
    # A dense two-star graph collapses at almost every J of one sign, so it is kept sparser.
    is_two_star = model == "holonomy_two_star"
    min_n, inverse_density = (12, 6) if is_two_star else (3, 2.5)
    min_n = max(min_n, math.ceil(inverse_density * (mean_degree or 0)) + 1)
    node_counts = _list_node_counts(min_n, max(_MAX_NODE_COUNT, min_n + _MAX_NODE_COUNT // 2))
    expected_degrees, bipartite = arguments.get("expected_degrees"), arguments.get("bipartite")
    node_values = directions, expected_degrees, bipartite
    implied_n = [len(values) for values in node_values if isinstance(values, Sized)]
    n = resolve_argument("n", implied_n[:1] or node_counts)
    # The mean degree of the complete graph, or of the complete bipartite graph.
    complete_degree = n - 1
    if bipartite is not None:
        complete_degree = 2 * count_pairs(n, check_sides(bipartite, n)) / max(n, 1)
    max_degree = min(complete_degree / inverse_density, 10)
    # The radius of the disk grows as T ln(n / mean_degree), and must not exceed MAX_RADIUS.
    radius_bound = complete_degree * math.exp(-64 / (arguments.get("T") or 1))
    min_degree = min(max(max_degree / 2.5, radius_bound), 0.49 * complete_degree)
    degrees = _make_grid(min_degree, max(max_degree, min_degree))
    draws_radii = coordinates is None and expected_degrees is None
    needs_mean_degree = arguments.get("R") is None and expected_degrees is None
    resolve_argument("mean_degree", degrees if needs_mean_degree else [None])
    resolve_argument("gamma", Interval(2.1, 4) if draws_radii else [None])
    d = resolve_argument("d", _list_dimensions(directions))
    if is_two_star:
        _resolve_coupling_arguments(arguments.get("J", 0), resolve_argument)
    else:
        resolve_argument("T", Interval(0.0, 3 / (d - 1)))


def _resolve_coupling_arguments(J: float, resolve_argument: _Resolver) -> None:
    # A large |J| gets the holonomy for which the coupling is repulsive. If the holonomy is
    # fixed and the coupling is attractive, T is high enough to prevent a collapse.
    holonomy = resolve_argument("holonomy", ["radial"] * (J >= -0.1) + ["geodesic"] * (J <= 0.1))
    is_attractive = (J > 0) == (str(holonomy) == "geodesic")
    min_T = max(0.1, min(3 * abs(J), 20) if is_attractive else min(abs(J) / 2, 1))
    T = resolve_argument("T", Interval(min_T, max(2, 1.5 * min_T)))
    resolve_argument("J", Interval(-0.1, 0.1) if T >= MIN_TEMPERATURE else [0.0])
