"""The numba type of an array field of a `Record`, and element addresses in any array.

In compiled code such a field supports ``len``, ``.shape``, and reading or writing an element
with one integer index for each axis. Negative indices count from the end, except in an
`UnsignedIndexRecord`. Slices and other array operations are compile-time errors.
"""

import operator
from collections.abc import Callable
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import infer_getattr, lower_builtin, lower_getattr_generic, register_model

from .intrinsics import LLVM_INT64, PointerModel, register_intrinsic

# A table is a pointer to three words: the data address, and the first and last extent.
_DATA_WORD, _FIRST_EXTENT_WORD, _LAST_EXTENT_WORD, TABLE_WORD_COUNT = range(4)


class TableType(types.Type):
    """A C-contiguous array of one or two axes that is stored in a `Record`."""

    layout = "C"

    def __init__(self, dtype: Any, ndim: int, wraparound: bool) -> None:
        self.dtype, self.ndim, self.wraparound = dtype, ndim, wraparound
        super().__init__(f"Table({dtype}, {ndim}d, {wraparound=})")


register_model(TableType)(PointerModel)


def load_word(builder: Any, pointer: Any, index: int, llvm_type: Any = LLVM_INT64) -> Any:
    """Load a word of a record. Records are immutable, so LLVM may hoist the load out of loops."""
    address = builder.bitcast(builder.gep(pointer, [LLVM_INT64(index)]), llvm_type.as_pointer())
    value = builder.load(address)
    value.set_metadata("invariant.load", builder.module.add_metadata([]))
    return value


class TableAccess:
    """Emits addresses in a `TableType` or a C-contiguous NumPy array. A vector is one row."""

    def __init__(self, context: Any, builder: Any, table_type: Any, table: Any) -> None:
        self.context, self.builder, self.table_type = context, builder, table_type
        self.table = table
        if isinstance(table_type, TableType):
            pointer_type = context.get_data_type(table_type.dtype).as_pointer()
            self.data = load_word(builder, table, _DATA_WORD, pointer_type)
        else:
            self.table = context.make_array(table_type)(context, builder, table)
            self.data = self.table.data

    def get_extent(self, axis: int) -> Any:
        """The number of rows (axis 0) or columns (axis 1)."""
        if axis == 0 and self.table_type.ndim == 1:
            return LLVM_INT64(1)
        if isinstance(self.table_type, TableType):
            return load_word(self.builder, self.table, _FIRST_EXTENT_WORD + axis)
        return self.builder.extract_value(self.table.shape, axis and self.table_type.ndim - 1)

    def get_address(self, row: Any, column: Any, count: int = 1) -> Any:
        """The address of ``count`` elements of a row, from ``column`` on.

        With ``NUMBA_BOUNDSCHECK=1``, the code raises IndexError unless all of them lie in the
        row. Pass ``count=0`` for an address that is not dereferenced.
        """
        context, builder, column_count = self.context, self.builder, self.get_extent(1)
        if context.enable_boundscheck and count:
            start_count = builder.sub(column_count, LLVM_INT64(count - 1))
            cgutils.do_boundscheck(context, builder, row, self.get_extent(0))
            cgutils.do_boundscheck(context, builder, column, start_count)
        return builder.gep(self.data, [builder.add(builder.mul(row, column_count), column)])


def _get_element_address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    table, index_type = (
        TableAccess(context, builder, signature.args[0], arguments[0]),
        signature.args[1],
    )
    if isinstance(index_type, types.BaseTuple):
        axes = zip((0, 1), cgutils.unpack_tuple(builder, arguments[1]), index_type, strict=True)
    else:
        axes = zip([1], [arguments[1]], [index_type], strict=True)
    indices = [LLVM_INT64(0)] * 2
    for axis, index, value_type in axes:
        if isinstance(value_type, types.IntegerLiteral) and value_type.literal_value >= 0:
            indices[axis] = LLVM_INT64(value_type.literal_value)
            continue
        indices[axis] = context.cast(builder, index, value_type, types.int64)
        if value_type.signed and signature.args[0].wraparound:
            is_negative = builder.icmp_signed("<", indices[axis], LLVM_INT64(0))
            wrapped = builder.add(indices[axis], table.get_extent(axis))
            indices[axis] = builder.select(is_negative, wrapped, indices[axis])
    return table.get_address(*indices)


def _is_valid_index(table_type: TableType, index_type: Any) -> bool:
    parts = list(index_type) if isinstance(index_type, types.BaseTuple) else [index_type]
    is_scalar = not isinstance(index_type, types.BaseTuple)
    has_all_axes = len(parts) == table_type.ndim and is_scalar == (table_type.ndim == 1)
    return has_all_axes and all(isinstance(part, types.Integer) for part in parts)


def _has_negative_literal(index_type: Any) -> bool:
    parts = list(index_type) if isinstance(index_type, types.BaseTuple) else [index_type]
    return any(getattr(part, "literal_value", 0) < 0 for part in parts)


def _register_operator(
    function: Any, infer_type: Callable[[TableType], Any]
) -> Callable[[Callable[..., Any]], Any]:
    """A decorator for the emitter of ``function(table)`` or ``function(table, index, ...)``."""

    @templates.infer_global(function)
    class OperatorTemplate(templates.AbstractTemplate):
        prefer_literal = True

        def generic(self, argument_types: Any, keywords: Any) -> Any:
            table_type, *others = argument_types
            if not isinstance(table_type, TableType):
                return None
            if others and not _is_valid_index(table_type, others[0]):
                raise TypeError(f"{table_type} needs one integer for each axis; got {others[0]}")
            if others and not table_type.wraparound and _has_negative_literal(others[0]):
                raise TypeError(f"{table_type} needs non-negative indices; got {others[0]}")
            return infer_type(table_type)(*argument_types)

    return lambda emit: lower_builtin(function, TableType, types.VarArg(types.Any))(emit)


@_register_operator(len, lambda table_type: types.int64)
def _emit_len(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return load_word(builder, arguments[0], _FIRST_EXTENT_WORD)


@_register_operator(operator.getitem, lambda table_type: table_type.dtype)
def _emit_getitem(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    address = _get_element_address(context, builder, signature, arguments)
    return context.unpack_value(builder, signature.return_type, address)


@_register_operator(operator.setitem, lambda table_type: types.void)
def _emit_setitem(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    dtype = signature.args[0].dtype
    value = context.cast(builder, arguments[2], signature.args[2], dtype)
    address = _get_element_address(context, builder, signature, arguments)
    context.pack_value(builder, dtype, value, address)
    return context.get_dummy_value()


@infer_getattr
class _ShapeTemplate(templates.AttributeTemplate):
    key = TableType

    def resolve_shape(self, table_type: TableType) -> Any:
        return types.UniTuple(types.int64, table_type.ndim)


@lower_getattr_generic(TableType)  # type: ignore[untyped-decorator]
def _emit_shape(context: Any, builder: Any, table_type: TableType, table: Any, name: str) -> Any:
    words = (_FIRST_EXTENT_WORD, _LAST_EXTENT_WORD)[: table_type.ndim]
    extents = [load_word(builder, table, word) for word in words]
    return context.make_tuple(builder, types.UniTuple(types.int64, table_type.ndim), extents)


def atomic_fetch_add(counter: Any, increment: int) -> int:
    """Atomically add ``increment`` to the int64 ``counter[0]``, and return its old value."""
    raise NotImplementedError("atomic_fetch_add is available only in compiled code")


def _emit_atomic_add(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    counter = TableAccess(context, builder, signature.args[0], arguments[0])
    address = counter.get_address(LLVM_INT64(0), LLVM_INT64(0))
    return builder.atomic_rmw("add", address, arguments[1], "monotonic")


register_intrinsic(atomic_fetch_add, lambda *argument_types: types.int64, _emit_atomic_add)
