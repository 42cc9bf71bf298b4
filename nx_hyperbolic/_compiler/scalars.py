"""Versions of ``min``, ``max`` and ``range`` for kernel modules to import.

In compiled code they take only numbers. numba's own versions cover more cases and emit many
instructions that LLVM must remove, which adds a quarter to the compile time. In Python they are
the builtins. numba does not allow a global named ``range``, hence `int_range`.
"""

import builtins
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.registry import cpu_target
from numba.extending import lower_builtin, register_model

from .intrinsics import LLVM_INT64, PointerModel, register_intrinsic

__all__ = ["int_range", "max", "min"]


def _make_scalar_version[F: Callable[..., Any]](builtin: F, comparison: str) -> F:
    def emit_selects(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        result_type = signature.return_type
        best, *others = (
            context.cast(builder, argument, argument_type, result_type)
            for argument, argument_type in zip(arguments, signature.args, strict=True)
        )
        if isinstance(result_type, types.Float):
            compare = builder.fcmp_ordered
        else:
            is_signed = getattr(result_type, "signed", False)
            compare = builder.icmp_signed if is_signed else builder.icmp_unsigned
        for other in others:
            best = builder.select(compare(comparison, other, best), other, best)
        return best

    # The partial is a distinct object, so numba's handling of the builtin is not affected.
    function = cast(F, update_wrapper(partial(builtin), builtin))
    return register_intrinsic(function, cpu_target.typing_context.unify_types, emit_selects)


min = _make_scalar_version(builtins.min, "<")
max = _make_scalar_version(builtins.max, ">")


def int_range(*bounds: int) -> range:
    """``range`` for a ``for`` loop. In compiled code it counts in int64; the step is not 0."""
    return range(*bounds)


class _RangeIteratorType(types.SimpleIteratorType):
    """A pointer to three words: the next value, the stop and the step."""


register_model(_RangeIteratorType)(PointerModel)
_RANGE_ITERATOR = _RangeIteratorType("IntRange", types.int64)


def _emit_range(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    bounds = [
        context.cast(builder, argument, argument_type, types.int64)
        for argument, argument_type in zip(arguments, signature.args, strict=True)
    ]
    if len(bounds) == 1:
        bounds.insert(0, LLVM_INT64(0))
    memory = cgutils.alloca_once(builder, ir.ArrayType(LLVM_INT64, 3))
    state = builder.bitcast(memory, LLVM_INT64.as_pointer())
    for index, word in enumerate([*bounds, LLVM_INT64(1)][:3]):
        builder.store(word, builder.gep(state, [LLVM_INT64(index)]))
    return state


@lower_builtin("iternext", _RangeIteratorType)  # type: ignore[untyped-decorator]
@iternext_impl(RefType.UNTRACKED)  # type: ignore[untyped-decorator]
def _emit_next(context: Any, builder: Any, signature: Any, arguments: Any, result: Any) -> None:
    (state,) = arguments
    value, stop, step = (builder.load(builder.gep(state, [LLVM_INT64(k)])) for k in range(3))
    is_below, is_above = (builder.icmp_signed(symbol, value, stop) for symbol in "<>")
    is_ascending = builder.icmp_signed(">", step, LLVM_INT64(0))
    result.set_valid(builder.select(is_ascending, is_below, is_above))
    result.yield_(value)
    builder.store(builder.add(value, step, flags=["nsw"]), state)


register_intrinsic(int_range, lambda *argument_types: _RANGE_ITERATOR, _emit_range)
