"""The numba types of the SIMD vectors, and tools for writing their operations in LLVM IR."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import models, register_model

from nx_hyperbolic._compiler.intrinsics import LLVM_INT64, register_intrinsic
from nx_hyperbolic._compiler.tables import TableAccess

#: The number of lanes in a vector of float64, and in one of float32.
SIMD_WIDTH, FLOAT32_WIDTH = 8, 16
#: The mask of all lanes of a vector of float64.
FULL_MASK = 2**SIMD_WIDTH - 1

#: The annotations for vectors. Vectors exist only in compiled code, so there is no Python class.
type Float64x8 = Any
type Float32x16 = Any

LLVM_INT32 = ir.IntType(32)
LLVM_FLOAT64X8 = ir.VectorType(ir.DoubleType(), SIMD_WIDTH)
LLVM_FLOAT32X16 = ir.VectorType(ir.FloatType(), FLOAT32_WIDTH)
LLVM_INT32X8 = ir.VectorType(LLVM_INT32, SIMD_WIDTH)
LLVM_INT32X16 = ir.VectorType(LLVM_INT32, FLOAT32_WIDTH)
LLVM_INT64X8 = ir.VectorType(LLVM_INT64, SIMD_WIDTH)
#: The number of sign and exponent bits of a float64, in every lane.
MANTISSA_SHIFT = LLVM_INT64X8([12] * SIMD_WIDTH)


class _VectorType(types.Type):
    def __init__(self, lane_type: Any, lane_count: int) -> None:
        self.lane_type, self.lane_count = lane_type, lane_count
        super().__init__(name=f"{lane_type}x{lane_count}")


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: _VectorType) -> None:
        lane_type = manager.lookup(numba_type.lane_type).get_value_type()
        super().__init__(manager, numba_type, ir.VectorType(lane_type, numba_type.lane_count))


class _TableOf(NamedTuple):
    """A parameter that is a table of ``dtype``, or of any dtype if that is None."""

    dtype: Any


# The parameter types of an operation. A number that is passed as a vector is broadcast. A table
# is a C-contiguous array, or an array of a `Record`, and reaches the emitter as a `TableAccess`.
VECTOR = _VectorType(types.float64, SIMD_WIDTH)
FLOAT32_VECTOR = _VectorType(types.float32, FLOAT32_WIDTH)
INTEGER = types.int64
FLOAT_TABLE, FLOAT32_TABLE, INT32_TABLE, UINT16_TABLE, ANY_TABLE = map(
    _TableOf, (types.float64, types.float32, types.int32, types.uint16, None)
)


def simd_intrinsic(result_type: Any, *parameter_types: Any) -> Callable[[Callable[..., Any]], Any]:
    """Turn ``emit(builder, *arguments)`` into a function that compiled code calls."""

    def register_emitter(emit: Callable[..., Any]) -> Any:
        def infer_type(*argument_types: Any) -> Any:
            for expected, actual in zip(parameter_types, argument_types, strict=True):
                if isinstance(expected, _TableOf):
                    _check_table(emit.__name__, actual, expected.dtype)
            return result_type

        return register_intrinsic(emit, infer_type, wrap_emitter(emit, parameter_types))

    return register_emitter


def _check_table(function_name: str, actual: Any, dtype: Any) -> None:
    """Raise TypeError for an array whose memory a vector access would misinterpret."""
    is_table = getattr(actual, "layout", None) == "C" and actual.ndim in (1, 2)
    if not is_table or dtype not in (None, actual.dtype):
        raise TypeError(f"{function_name} needs a C-contiguous array of {dtype=}; got {actual}")


def wrap_emitter(emit: Callable[..., Any], parameter_types: tuple[Any, ...]) -> Callable[..., Any]:
    """Adapt ``emit(builder, *arguments)`` to numba, converting arguments to the parameter types."""

    def emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def convert_argument(value: Any, actual: Any, expected: Any) -> Any:
            if isinstance(expected, _TableOf):
                return TableAccess(context, builder, actual, value)
            if isinstance(expected, _VectorType) and actual != expected:
                scalar = context.cast(builder, value, actual, expected.lane_type)
                return emit_broadcast(builder, scalar, expected.lane_count)
            return context.cast(builder, value, actual, expected)

        result = emit(
            builder, *map(convert_argument, arguments, signature.args, parameter_types, strict=True)
        )
        return context.get_dummy_value() if result is None else result

    return emit_call


def emit_broadcast(builder: Any, scalar: Any, lane_count: int = SIMD_WIDTH) -> Any:
    """A vector with ``scalar`` in every lane."""
    undefined = ir.VectorType(scalar.type, lane_count)(ir.Undefined)
    first_lane = builder.insert_element(undefined, scalar, LLVM_INT32(0))
    zeros = ir.VectorType(LLVM_INT32, lane_count)(None)
    return builder.shuffle_vector(first_lane, undefined, zeros)


def emit_load(builder: Any, address: Any, vector_type: Any) -> Any:
    """Load a vector from an address that need not be aligned."""
    return builder.load(builder.bitcast(address, vector_type.as_pointer()), align=1)


def emit_store(builder: Any, address: Any, values: Any) -> None:
    """Store a vector at an address that need not be aligned."""
    builder.store(values, builder.bitcast(address, values.type.as_pointer()), align=1)


def emit_mask(builder: Any, flags: Any) -> Any:
    """An integer whose bit k is lane k of a vector of booleans."""
    return builder.zext(builder.bitcast(flags, ir.IntType(flags.type.count)), LLVM_INT64)


def emit_from_mantissa(builder: Any, words: Any, power_of_two: float) -> Any:
    """Floats in [power_of_two, 2 * power_of_two) whose mantissas are the words' leading bits."""
    exponent = LLVM_INT64X8([int(np.float64(power_of_two).view(np.int64))] * SIMD_WIDTH)
    mantissa = builder.lshr(words, MANTISSA_SHIFT)
    return builder.bitcast(builder.or_(mantissa, exponent), LLVM_FLOAT64X8)


def emit_flags(builder: Any, mask: Any) -> Any:
    """The inverse of `emit_mask`."""
    bits = builder.trunc(mask, ir.IntType(SIMD_WIDTH))
    return builder.bitcast(bits, ir.VectorType(ir.IntType(1), SIMD_WIDTH))


def emit_llvm_call(builder: Any, name: str, result_type: Any, *arguments: Any) -> Any:
    """Call the LLVM intrinsic ``name``."""
    function_type = ir.FunctionType(result_type, [argument.type for argument in arguments])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    return builder.call(function, arguments)
