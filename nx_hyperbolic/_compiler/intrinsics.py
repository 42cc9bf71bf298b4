"""Register functions whose compiled form is written as LLVM instructions."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core.typing import templates
from numba.extending import lower_builtin, models

LLVM_INT64 = ir.IntType(64)


class PointerModel(models.PrimitiveModel):
    """The data model of a numba type whose values are pointers to 64-bit words."""

    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, LLVM_INT64.as_pointer())


def register_intrinsic[F: Callable[..., Any]](
    function: F, infer_type: Callable[..., Any], emit: Callable[..., Any]
) -> F:
    """Let compiled code call ``function`` with positional arguments.

    ``infer_type(*argument_types)`` returns the type of the result, and
    ``emit(context, builder, signature, arguments)`` emits the instructions. Unlike numba's
    ``intrinsic``, this leaves ``function`` callable from Python and ignores literal types, so
    constant arguments do not cause extra specializations.
    """

    class CallTemplate(templates.AbstractTemplate):
        key = function

        def generic(self, argument_types: Any, keywords: Any) -> Any:
            if keywords:
                raise TypeError(f"{function.__name__} takes no keyword arguments in compiled code")
            argument_types = tuple(map(types.unliteral, argument_types))
            return infer_type(*argument_types)(*argument_types)

    templates.infer_global(function, types.Function(CallTemplate))
    lower_builtin(function, types.VarArg(types.Any))(emit)
    return function
