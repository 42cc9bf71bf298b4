"""The generator of each model: its signature, its argument checks and its compilation."""

import functools
import inspect
import itertools
from collections.abc import Callable
from typing import Any

import numpy as np

from nx_hyperbolic import generators
from nx_hyperbolic._core.context import ExecutionContext
from nx_hyperbolic._core.model_kinds import MODEL_KINDS, ModelKind
from nx_hyperbolic._core.types import Graph
from nx_hyperbolic._graphs.options import GraphOptions
from nx_hyperbolic._models.pso.arguments import check_dpso, check_epso, check_fpso, check_npso
from nx_hyperbolic._models.static.model import check_static_model
from nx_hyperbolic._models.two_star.model import MIN_TEMPERATURE, check_two_star

from ._hypothesis import st
from ._ranges import get_default_dimension

GENERATORS: dict[str, Callable[..., Graph]] = {
    name.removesuffix("_graph"): getattr(generators, name) for name in generators.__all__
}
_GROWING_MODEL_CHECKS: dict[str, Callable[..., object]] = {
    "dpso": check_dpso,
    "pso": check_dpso,
    "fpso": check_fpso,
    "npso": check_npso,
    "npso3d": check_npso,
    "epso": check_epso,
}
# The arguments of the small graphs that are generated in order to compile the kernels.
_PRECOMPILE_ARGUMENTS: dict[str, Any] = {
    "n": 20,
    "m": 2,
    "L": 0.5,
    "beta": 0.5,
    "f": 2.0,
    "communities": 5,
    "mean_degree": 2,
    "gamma": 2.5,
    "seed": 0,
    "distance_name": "distance",
}


@functools.cache
def get_signature(model: str) -> inspect.Signature:
    """Return the signature of the model's generator."""
    return inspect.signature(GENERATORS[model])


def check_arguments(model: str, arguments: dict[str, Any]) -> None:
    """Run the argument checks of the model's generator, without sampling a graph."""
    call = get_signature(model).bind(**arguments)
    call.apply_defaults()
    values: dict[str, Any] = {"d": get_default_dimension(model)} | call.arguments

    def get_values(names: str) -> list[Any]:
        return [values[name] for name in names.split()]

    ExecutionContext(*get_values("seed workers progress"))
    GraphOptions(*get_values("distance_name pos_name create_using")).check_directedness(model)
    if MODEL_KINDS[model] is ModelKind.STATIC:
        names = inspect.signature(check_static_model).parameters
        static = check_static_model(**{name: values.get(name) for name in names})
        if model == "holonomy_two_star":
            check_two_star(static, *get_values("J holonomy sweeps"))
    else:
        check_model = _GROWING_MODEL_CHECKS[model]
        check_model(**{name: values[name] for name in inspect.signature(check_model).parameters})


def precompile_generator(model: str, fixed_arguments: dict[str, Any]) -> None:
    """Compile or load the kernels that the generator can call, given ``fixed_arguments``.

    A fixed argument that is a strategy can have any value, so it excludes no kernel.
    """
    constants = {
        name: value
        for name, value in fixed_arguments.items()
        if not isinstance(value, st.SearchStrategy)
    }
    max_T = constants.get("T", 1)
    options = {
        "cutoff": str(constants.get("cutoff", "local")),
        "labels": str(constants.get("labels", "nearest")) if "labels" in fixed_arguments else None,
    }
    # T = 0 has code paths of its own, and so has the placement of nPSO's means in d >= 3.
    temperatures = [0.0, 0.3] if max_T else [0.0]
    dimensions = [2, 3] if model == "npso" and constants.get("d") != 2 else [2]
    has_points = any(fixed_arguments.get(key) is not None for key in ("directions", "coordinates"))
    is_coupled = constants.get("J", 1) != 0 and max_T >= MIN_TEMPERATURE
    for T, d, use_points in itertools.product(temperatures, dimensions, {False, has_points}):
        J = 0.1 if is_coupled and T else 0.0
        _generate_small_graph(model, use_points, T=T, d=d, J=J, **options)


@functools.cache
def _generate_small_graph(model: str, use_points: bool, **options: Any) -> None:
    arguments = _PRECOMPILE_ARGUMENTS | {k: v for k, v in options.items() if v is not None}
    names = get_signature(model).parameters
    if use_points:
        n, d = arguments["n"], arguments["d"] if "d" in names else get_default_dimension(model)
        directions = np.random.default_rng(0).normal(size=(n, d))
        coordinates = np.linspace(3, 6, n), directions
        arguments |= {"directions": directions, "coordinates": coordinates, "gamma": None}
    GENERATORS[model](**{name: value for name, value in arguments.items() if name in names})
