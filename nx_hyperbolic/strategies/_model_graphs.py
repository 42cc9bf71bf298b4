"""The strategies for one model: the arguments of its generator, and its graphs."""

import copy
import functools
import math
import random
from collections.abc import Callable
from typing import Any

import networkx as nx
import numpy as np

from nx_hyperbolic._core import checks
from nx_hyperbolic._core.model_kinds import MODEL_KINDS, ModelKind
from nx_hyperbolic._core.types import Graph

from ._generators import GENERATORS, check_arguments, get_signature, precompile_generator
from ._hypothesis import DrawFunction, define_strategy, reject, st
from ._ranges import Domain, Interval, fill_missing_arguments

_SAMPLE_RESOLUTION = 256
_MIN_POSITIVE_VALUE = 1e-100  # Dividing a distance by a smaller T can overflow.
# Whether a static model can satisfy fixed values of these depends on the sampled coordinates.
_FEASIBILITY_ARGUMENTS = {
    "J",
    "R",
    "T",
    "coordinates",
    "n",
    "mean_degree",
    "gamma",
    "expected_degrees",
}


def parameters(model: str = "dpso", /, **fixed: Any) -> st.SearchStrategy[dict[str, Any]]:
    """Return a strategy for keyword arguments that a model's generator accepts.

    The arguments include an integer ``seed``, give graphs of up to about 60 nodes, and shrink
    toward few nodes, few edges, d = 2 and low T.

    Parameters
    ----------
    model : str
        One of `MODELS`.
    **fixed
        Any argument of the generator, as a value or as a strategy. The other arguments are
        drawn from ranges that are compatible with it. With ``seed=None``, the seed is drawn
        too. Each example gets its own copy of a ``create_using`` instance or of a random
        number generator.

    Returns
    -------
    SearchStrategy of dict

    Raises
    ------
    ParameterError
        When Hypothesis validates the strategy, if ``model`` or a fixed argument is invalid.
        The exception is also a ``hypothesis.errors.InvalidArgument``.

    Examples
    --------
    >>> from hypothesis import given
    >>> from nx_hyperbolic.strategies import parameters
    >>> @given(parameters("npso3d", communities=4))
    ... def test_labels(params):
    ...     assert nxh.arrays.npso3d(**params).community.max() < 4
    >>> test_labels()
    """

    def prepare_strategy() -> DrawFunction[dict[str, Any]]:
        _prepare_model(model, fixed)
        is_static = MODEL_KINDS[model] is ModelKind.STATIC

        def draw_feasible_arguments(draw: st.DrawFn) -> dict[str, Any]:
            arguments = _draw_arguments(draw, model, fixed)
            if is_static and _FEASIBILITY_ARGUMENTS & fixed.keys():
                _make_rejecting_generator(model)(**arguments | {"create_using": None})
            return arguments

        return draw_feasible_arguments

    return define_strategy("parameters", prepare_strategy, model, **fixed)


def graphs(model: str = "dpso", /, **fixed: Any) -> st.SearchStrategy[Graph]:
    """Return a strategy for graphs of one model, with their coordinates.

    Most graphs have 15 nodes or more, and triangles. ``G.graph`` holds the parameters, and a
    failing example is printed as the call of the generator.

    Parameters
    ----------
    model : str
        One of `MODELS`.
    **fixed
        As for `parameters`.

    Returns
    -------
    SearchStrategy of networkx.Graph

    Examples
    --------
    >>> from hypothesis import given
    >>> from nx_hyperbolic.strategies import graphs
    >>> @given(graphs("dpso", d=3))
    ... def test_connected(G):
    ...     assert nx.is_connected(G)
    >>> test_connected()
    """

    def draw_graph(draw: st.DrawFn) -> Graph:
        arguments = _draw_arguments(draw, model, fixed)
        names = sorted(arguments, key=list(get_signature(model).parameters).index)
        literals = {name: st.just(_convert_to_literal(arguments[name])) for name in names}
        # Hypothesis prints a result of `builds` as the call that created it.
        return draw(st.builds(_make_rejecting_generator(model), **literals))

    def prepare_strategy() -> DrawFunction[Graph]:
        _prepare_model(model, fixed)
        return draw_graph

    return define_strategy("graphs", prepare_strategy, model, **fixed)


def _prepare_model(model: str, fixed: dict[str, Any]) -> None:
    """Check ``model`` and the fixed arguments, and compile the kernels that they need."""
    names = get_signature(checks.check_option("model", model, tuple(GENERATORS))).parameters
    for name in fixed.keys() - names.keys():
        raise checks.ParameterError(
            f"{model}_graph has no {name!r} parameter; its parameters are {', '.join(names)}"
        )
    strategies = _select_strategies(fixed)
    # A None can be valid only in combination with a value that has not been drawn yet.
    constants = {
        name: value
        for name, value in fixed.items()
        if name not in strategies and not (strategies and value is None)
    }
    simplest = fill_missing_arguments(model, names, constants, lambda domain: domain[0])
    check_arguments(model, simplest)
    for strategy in strategies.values():
        strategy.validate()
    precompile_generator(model, fixed)


def _select_strategies(fixed: dict[str, Any]) -> dict[str, st.SearchStrategy[Any]]:
    return {name: value for name, value in fixed.items() if isinstance(value, st.SearchStrategy)}


def _draw_arguments(draw: st.DrawFn, model: str, fixed: dict[str, Any]) -> dict[str, Any]:
    """Draw arguments that pass the checks of the model's generator."""
    strategies = _select_strategies(fixed)
    arguments = fixed | {name: draw(strategy) for name, strategy in strategies.items()}
    seed = arguments.get("seed")
    # Hypothesis can replay and shrink an example only if it uses no external random state.
    if seed is None or seed is random or seed is np.random:
        arguments.pop("seed", None)
    elif "seed" not in strategies and not isinstance(seed, random.SystemRandom):
        arguments["seed"] = copy.deepcopy(seed)
    if isinstance(arguments.get("create_using"), nx.Graph):
        arguments["create_using"] = _copy_create_using(arguments["create_using"])
    names = get_signature(model).parameters
    arguments = fill_missing_arguments(
        model, names, arguments, lambda domain: draw(_make_domain_strategy(domain))
    )
    if strategies:
        check_arguments(model, arguments)
    return arguments


def _copy_create_using(graph: Graph) -> Graph | type[Graph]:
    """Return a ``create_using`` argument equivalent to ``graph`` that shares no state with it."""
    if type(graph) in (nx.Graph, nx.DiGraph):
        return type(graph)  # Unlike an instance, a class prints as valid source code.
    try:
        return copy.deepcopy(graph)
    except (TypeError, copy.Error) as error:
        allowed = f"a graph class or an instance that copy.deepcopy supports ({error})"
        raise checks.make_parameter_error("create_using", graph, allowed) from None


def _make_domain_strategy(domain: Domain) -> st.SearchStrategy[Any]:
    if isinstance(domain, Interval):
        min_value, max_value, excluded_value = domain
        floats = st.floats(min_value or _MIN_POSITIVE_VALUE, max_value, allow_subnormal=False)
        if excluded_value is not None:
            floats = floats.filter(lambda value: not math.isclose(value, excluded_value))
        return st.just(0.0) | floats if min_value == 0 else floats
    if len(domain) > _SAMPLE_RESOLUTION:
        return st.integers(0, len(domain) - 1).map(domain.__getitem__)
    # Hypothesis creates most examples by copying one draw over another. With sequences of
    # unequal length that would favor the first items, so all indices are drawn from one range.
    return st.sampled_from(range(_SAMPLE_RESOLUTION)).map(
        lambda index: domain[index * len(domain) // _SAMPLE_RESOLUTION]
    )


@functools.cache
def _make_rejecting_generator(model: str) -> Callable[..., Graph]:
    """Wrap the generator, under its own name, to reject examples with infeasible arguments."""

    @functools.wraps(GENERATORS[model])
    def generate_graph(**arguments: Any) -> Graph:
        try:
            return GENERATORS[model](**arguments)
        except checks.InfeasibleParameterError:
            reject()

    return generate_graph


def _convert_to_literal(value: Any) -> Any:
    """Convert arrays to lists, which print in full and can be evaluated without an import."""
    if isinstance(value, tuple):
        return tuple(map(_convert_to_literal, value))
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value
