"""The optional import of Hypothesis, and argument validation in the way that it expects."""

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from nx_hyperbolic._core.checks import ParameterError
from nx_hyperbolic._core.extras import import_extra

if not TYPE_CHECKING:
    import_extra("hypothesis", "strategies")

from hypothesis import currently_in_test_context, reject
from hypothesis import strategies as st
from hypothesis.errors import InvalidArgument

__all__ = ["DrawFunction", "define_strategy", "reject", "st"]

type DrawFunction[T] = Callable[[st.DrawFn], T]


class InvalidArgumentError(ParameterError, InvalidArgument):
    """An invalid argument of a strategy, as both this package and Hypothesis report one."""


def define_strategy[T](
    name: str, prepare: Callable[[], DrawFunction[T]], /, *args: Any, **kwargs: Any
) -> st.SearchStrategy[T]:
    """Return a strategy whose repr shows the call ``name(*args, **kwargs)``.

    ``prepare`` checks the arguments, compiles kernels, and returns the function that draws an
    example. It runs once: when Hypothesis validates the strategy, or in the first draw if a test
    is already running. A ParameterError from either function becomes an `InvalidArgumentError`.
    """

    def create_strategy() -> st.SearchStrategy[T]:
        get_draw_function = functools.cache(lambda: _convert_errors(prepare))
        # In `data.draw(strategy)`, validation would count against the test's deadline. A draw
        # does not, and the health checks ignore the first example, so `prepare` is postponed.
        if not currently_in_test_context():
            get_draw_function()

        # `composite` uses the name and the arguments of this function as its repr.
        def draw_named_example(draw: st.DrawFn, /, *args: Any, **kwargs: Any) -> T:
            return _convert_errors(get_draw_function(), draw)

        draw_named_example.__name__ = name
        return st.composite(draw_named_example)(*args, **kwargs)

    # Until it is validated, a deferred strategy shows the name of its function.
    arguments = [*map(repr, args), *(f"{key}={value!r}" for key, value in kwargs.items())]
    create_strategy.__name__ = f"lambda: {name}({', '.join(arguments)})"
    return st.deferred(create_strategy)


def _convert_errors[T](function: Callable[..., T], *args: Any) -> T:
    try:
        return function(*args)
    except ParameterError as error:
        raise InvalidArgumentError(*error.args) from None
