"""Load and store SIMD vectors.

A *table* is a C-contiguous array with one row for each quantity, of float64 unless an operation
says otherwise. Loads and stores access SIMD_WIDTH columns whatever the mask, so a table is padded
with that many columns. Indices must not be negative. ``NUMBA_BOUNDSCHECK=1`` checks both.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target

from nx_hyperbolic._compiler.intrinsics import LLVM_INT64
from nx_hyperbolic._compiler.jit import jit_inline
from nx_hyperbolic._core.types import Floats

from .types import (
    ANY_TABLE,
    FLOAT_TABLE,
    INT32_TABLE,
    INTEGER,
    LLVM_FLOAT64X8,
    LLVM_INT32,
    LLVM_INT32X8,
    LLVM_INT64X8,
    SIMD_WIDTH,
    VECTOR,
    Float64x8,
    emit_broadcast,
    emit_flags,
    emit_llvm_call,
    emit_load,
    emit_store,
    simd_intrinsic,
)


@simd_intrinsic(VECTOR, FLOAT_TABLE, INTEGER, INTEGER)
def load(builder: Any, table: Any, row: Any, column: Any) -> Any:
    """``table[row, column : column + SIMD_WIDTH]``."""
    return emit_load(builder, table.get_address(row, column, SIMD_WIDTH), LLVM_FLOAT64X8)


@simd_intrinsic(types.void, FLOAT_TABLE, INTEGER, INTEGER, VECTOR)
def store(builder: Any, table: Any, row: Any, column: Any, values: Any) -> None:
    """``table[row, column : column + SIMD_WIDTH] = values``."""
    emit_store(builder, table.get_address(row, column, SIMD_WIDTH), values)


@simd_intrinsic(VECTOR, INT32_TABLE, INTEGER, INTEGER)
def load_int32(builder: Any, table: Any, row: Any, column: Any) -> Any:
    """`load` for an int32 table."""
    integers = emit_load(builder, table.get_address(row, column, SIMD_WIDTH), LLVM_INT32X8)
    return builder.sitofp(integers, LLVM_FLOAT64X8)


@simd_intrinsic(types.void, INT32_TABLE, INTEGER, INTEGER, VECTOR)
def store_int32(builder: Any, table: Any, row: Any, column: Any, values: Any) -> None:
    """`store` for an int32 table. It rounds toward zero."""
    emit_store(
        builder, table.get_address(row, column, SIMD_WIDTH), builder.fptosi(values, LLVM_INT32X8)
    )


@jit_inline
def load_unpadded(table: Floats, row: int, column: int) -> Float64x8:
    """`load` for a table without padding. Lanes past the end repeat the last element."""
    if column + SIMD_WIDTH <= table.shape[-1]:
        return load(table, row, column)
    return _load_clipped(table, row, column)


@jit_inline
def store_unpadded(table: Floats, row: int, column: int, values: Float64x8) -> None:
    """`store` for a table without padding. Lanes past the end are dropped."""
    if column + SIMD_WIDTH <= table.shape[-1]:
        store(table, row, column, values)
    else:
        _store_clipped(table, row, column, values)


@simd_intrinsic(VECTOR, FLOAT_TABLE, INTEGER, INTEGER)
def _load_clipped(builder: Any, table: Any, row: Any, column: Any) -> Any:
    return _emit_gather(builder, _list_clipped_addresses(builder, table, row, column))


@simd_intrinsic(types.void, FLOAT_TABLE, INTEGER, INTEGER, VECTOR)
def _store_clipped(builder: Any, table: Any, row: Any, column: Any, values: Any) -> None:
    addresses = _list_clipped_addresses(builder, table, row, column)
    for lane in reversed(range(SIMD_WIDTH)):  # The last element's own lane overwrites later ones.
        builder.store(builder.extract_element(values, LLVM_INT32(lane)), addresses[lane])


def _list_clipped_addresses(builder: Any, table: Any, row: Any, column: Any) -> list[Any]:
    last = builder.sub(table.get_extent(1), LLVM_INT64(1))
    return [
        table.get_address(row, builder.select(builder.icmp_signed("<", k, last), k, last))
        for k in _list_lane_indices(builder, column)
    ]


@simd_intrinsic(VECTOR, ANY_TABLE, INTEGER, INT32_TABLE, INTEGER, INTEGER)
def gather_from_row(
    builder: Any, table: Any, row: Any, indices: Any, index_row: Any, first: Any
) -> Any:
    """``table[row, indices[index_row, first : first + SIMD_WIDTH]]``, converted to float64."""
    columns = (
        builder.zext(builder.load(indices.get_address(index_row, k)), LLVM_INT64)
        for k in _list_lane_indices(builder, first)
    )
    return _emit_gather(builder, [table.get_address(row, column) for column in columns])


@simd_intrinsic(VECTOR, FLOAT_TABLE, INTEGER, ANY_TABLE, INTEGER)
def gather_from_column(builder: Any, table: Any, column: Any, indices: Any, first: Any) -> Any:
    """``table[indices[first : first + SIMD_WIDTH, 0], column]``."""
    rows = (
        builder.zext(builder.load(indices.get_address(k, LLVM_INT64(0))), LLVM_INT64)
        for k in _list_lane_indices(builder, first)
    )
    return _emit_gather(builder, [table.get_address(row, column) for row in rows])


def _list_lane_indices(builder: Any, first: Any) -> list[Any]:
    return [builder.add(first, LLVM_INT64(lane)) for lane in range(SIMD_WIDTH)]


def _emit_gather(builder: Any, addresses: list[Any]) -> Any:
    # On many processors, scalar loads are faster than the gather instruction.
    scalars = [builder.load(address) for address in addresses]
    values = ir.VectorType(scalars[0].type, SIMD_WIDTH)(ir.Undefined)
    for lane, scalar in enumerate(scalars):
        values = builder.insert_element(values, scalar, LLVM_INT32(lane))
    if isinstance(scalars[0].type, ir.IntType):
        return builder.uitofp(values, LLVM_FLOAT64X8)
    return values if values.type == LLVM_FLOAT64X8 else builder.fpext(values, LLVM_FLOAT64X8)


@simd_intrinsic(types.void, INT32_TABLE, INTEGER, INTEGER, INTEGER, INTEGER)
def store_lane_indices(
    builder: Any, table: Any, row: Any, column: Any, first: Any, mask: Any
) -> None:
    """Store ``first + k`` for each lane k in ``mask``, and ``first`` in the remaining columns."""
    byte_vector = ir.VectorType(ir.IntType(8), SIMD_WIDTH)
    selected = ([k for k in range(SIMD_WIDTH) if bits >> k & 1] for bits in range(2**SIMD_WIDTH))
    lane_lists = builder.module.globals.get("lane_lists") or cgutils.global_constant(
        builder,
        "lane_lists",
        cgutils.make_bytearray(b"".join(bytes(row).ljust(SIMD_WIDTH, b"\0") for row in selected)),
        "linkonce_odr",
    )
    address = builder.gep(lane_lists, [LLVM_INT64(0), builder.mul(mask, LLVM_INT64(SIMD_WIDTH))])
    lanes = builder.zext(emit_load(builder, address, byte_vector), LLVM_INT32X8)
    values = builder.add(lanes, emit_broadcast(builder, builder.trunc(first, LLVM_INT32)))
    emit_store(builder, table.get_address(row, column, SIMD_WIDTH), values)


@simd_intrinsic(types.void, FLOAT_TABLE, INTEGER, INTEGER, VECTOR, INTEGER)
def compress_store(builder: Any, table: Any, row: Any, column: Any, values: Any, mask: Any) -> None:
    """Store the lanes in ``mask`` contiguously. The remaining columns get arbitrary values."""
    features = cpu_target.target_context.codegen().magic_tuple()[2].split(",")
    emit = _emit_compress_avx2 if "+avx2" in features else _emit_compress_scalar
    emit = _emit_compress_avx512 if "+avx512f" in features else emit
    emit(builder, table.get_address(row, column, SIMD_WIDTH), values, mask)


@simd_intrinsic(types.void, ANY_TABLE, INTEGER, VECTOR, VECTOR)
def store_integer_pairs(builder: Any, table: Any, row: Any, left: Any, right: Any) -> None:
    """Fill SIMD_WIDTH rows of a two-column int64 table with integers in [0, 2**52)."""
    order = [lane + side * SIMD_WIDTH for lane in range(SIMD_WIDTH) for side in range(2)]
    # The mantissa of 2**52 + x is x. Before AVX-512, no instruction converts a vector to int64.
    offset = LLVM_FLOAT64X8([2.0**52] * SIMD_WIDTH)
    left, right = (
        builder.xor(
            builder.bitcast(builder.fadd(values, offset), LLVM_INT64X8),
            builder.bitcast(offset, LLVM_INT64X8),
        )
        for values in (left, right)
    )
    pairs = builder.shuffle_vector(left, right, ir.VectorType(LLVM_INT32, len(order))(order))
    # This address is unused, but its bounds check covers the last row.
    table.get_address(builder.add(row, LLVM_INT64(SIMD_WIDTH - 1)), LLVM_INT64(0), 2)
    emit_store(builder, table.get_address(row, LLVM_INT64(0)), pairs)


@simd_intrinsic(types.void, ANY_TABLE, INTEGER, INTEGER)
def prefetch(builder: Any, table: Any, row: Any, column: Any) -> None:
    """Prefetch the cache line of an element. The indices may be out of bounds."""
    address = builder.bitcast(table.get_address(row, column, 0), cgutils.voidptr_t)
    options = LLVM_INT32(0), LLVM_INT32(3), LLVM_INT32(1)  # Read, all cache levels, data.
    emit_llvm_call(builder, "llvm.prefetch.p0", ir.VoidType(), address, *options)


def _emit_compress_avx512(builder: Any, address: Any, values: Any, mask: Any) -> None:
    # With an undefined pass-through operand, AMD processors wait for the target register.
    name = f"llvm.experimental.vector.compress.v{SIMD_WIDTH}f64"
    flags = emit_flags(builder, mask)
    packed = emit_llvm_call(builder, name, LLVM_FLOAT64X8, values, flags, values)
    emit_store(builder, address, packed)


def _emit_compress_avx2(builder: Any, address: Any, values: Any, mask: Any) -> None:
    """Permute each half as eight 32-bit words, with the permutation for its four mask bits."""
    selected = [[k for k in range(8) if bits >> k // 2 & 1] for bits in range(16)]
    permutations = builder.module.globals.get("compress_permutations") or cgutils.global_constant(
        builder,
        "compress_permutations",
        ir.ArrayType(LLVM_INT32X8, 16)([LLVM_INT32X8((words + [0] * 8)[:8]) for words in selected]),
        "linkonce_odr",
    )
    for first_lane in (0, 4):
        lanes = ir.VectorType(LLVM_INT32, 4)(list(range(first_lane, first_lane + 4)))
        half = builder.bitcast(builder.shuffle_vector(values, values, lanes), LLVM_INT32X8)
        bits = builder.and_(builder.lshr(mask, LLVM_INT64(first_lane)), LLVM_INT64(15))
        permutation = builder.load(builder.gep(permutations, [LLVM_INT64(0), bits]))
        packed = emit_llvm_call(builder, "llvm.x86.avx2.permd", LLVM_INT32X8, half, permutation)
        emit_store(builder, address, packed)
        address = builder.gep(address, [builder.ctpop(bits)])


def _emit_compress_scalar(builder: Any, address: Any, values: Any, mask: Any) -> None:
    """Store every lane, and advance past those in the mask. Equal masks share the offsets."""
    offset = LLVM_INT64(0)
    for lane in range(SIMD_WIDTH):
        value = builder.extract_element(values, LLVM_INT32(lane))
        builder.store(value, builder.gep(address, [offset]))
        is_selected = builder.and_(builder.lshr(mask, LLVM_INT64(lane)), LLVM_INT64(1))
        offset = builder.add(offset, is_selected)
