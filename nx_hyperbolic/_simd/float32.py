"""Vectors of sixteen float32 values, for filters that need only be conservative.

They have the arithmetic and comparisons of `ops`.
"""

from typing import Any

from llvmlite import ir
from numba import types

from .types import (
    FLOAT32_TABLE,
    FLOAT32_VECTOR,
    FLOAT32_WIDTH,
    INTEGER,
    LLVM_FLOAT32X16,
    LLVM_FLOAT64X8,
    LLVM_INT32X8,
    LLVM_INT32X16,
    SIMD_WIDTH,
    UINT16_TABLE,
    VECTOR,
    emit_load,
    emit_store,
    simd_intrinsic,
)

#: The value of `bits_to_float32` rises by this amount when its argument doubles.
BITS_PER_OCTAVE = 2.0**23
#: The exponent field of the float32 value 1.
EXPONENT_BIAS = 127


@simd_intrinsic(FLOAT32_VECTOR, FLOAT32_VECTOR)
def broadcast_float32(builder: Any, number: Any) -> Any:
    """``number`` in every lane."""
    return number


@simd_intrinsic(FLOAT32_VECTOR, FLOAT32_TABLE, INTEGER, INTEGER)
def load_float32(builder: Any, table: Any, row: Any, column: Any) -> Any:
    """``table[row, column : column + FLOAT32_WIDTH]``."""
    return emit_load(builder, table.get_address(row, column, FLOAT32_WIDTH), LLVM_FLOAT32X16)


@simd_intrinsic(FLOAT32_VECTOR, UINT16_TABLE, INTEGER)
def load_uint16(builder: Any, values: Any, first: Any) -> Any:
    """``values[first : first + FLOAT32_WIDTH]``, converted to float32."""
    address = values.get_address(first.type(0), first, FLOAT32_WIDTH)
    integers = emit_load(builder, address, ir.VectorType(ir.IntType(16), FLOAT32_WIDTH))
    return builder.uitofp(integers, LLVM_FLOAT32X16)


@simd_intrinsic(types.void, FLOAT32_TABLE, INTEGER, INTEGER, FLOAT32_VECTOR)
def store_float32(builder: Any, table: Any, row: Any, column: Any, values: Any) -> None:
    """``table[row, column : column + FLOAT32_WIDTH] = values``."""
    emit_store(builder, table.get_address(row, column, FLOAT32_WIDTH), values)


@simd_intrinsic(types.void, FLOAT32_TABLE, INTEGER, INTEGER, VECTOR)
def store_rounded(builder: Any, table: Any, row: Any, column: Any, values: Any) -> None:
    """Round a vector of float64 to the nearest float32, and store it in SIMD_WIDTH columns."""
    rounded = builder.fptrunc(values, ir.VectorType(ir.FloatType(), SIMD_WIDTH))
    emit_store(builder, table.get_address(row, column, SIMD_WIDTH), rounded)


@simd_intrinsic(types.void, FLOAT32_TABLE, INTEGER, INTEGER, VECTOR)
def store_ordinals(builder: Any, table: Any, row: Any, column: Any, values: Any) -> None:
    """Store integers from 0 to 2.13e9 as distinct normal float32 values in the same order."""
    bits = builder.fadd(values, LLVM_FLOAT64X8([BITS_PER_OCTAVE] * SIMD_WIDTH))
    emit_store(
        builder, table.get_address(row, column, SIMD_WIDTH), builder.fptosi(bits, LLVM_INT32X8)
    )


@simd_intrinsic(FLOAT32_VECTOR, FLOAT32_VECTOR)
def bits_to_float32(builder: Any, values: Any) -> Any:
    """Each lane's bits as a signed integer, rounded to float32.

    Before rounding, it is at most BITS_PER_OCTAVE * (EXPONENT_BIAS + log2 x) for a normal x > 0.
    It is 0 at zero, and negative below zero.
    """
    return builder.sitofp(builder.bitcast(values, LLVM_INT32X16), LLVM_FLOAT32X16)
