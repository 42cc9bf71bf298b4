"""Dataclasses of arrays and numbers that compiled code receives as one pointer.

numba passes a named tuple of arrays as nine words for each array, at every call, which is slow
to compile and to run. `tables` lists what compiled code can do with an array of a `Record`.
"""

import zlib
from dataclasses import dataclass, fields
from functools import cache
from itertools import batched
from operator import attrgetter
from typing import Any

from llvmlite import ir
from numba import from_dtype, types
from numba.core import cgutils
from numba.core.typing import templates
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, register_model, unbox

from .intrinsics import LLVM_INT64, PointerModel
from .tables import TABLE_WORD_COUNT, TableType, load_word

# In NumPy's ABI, the object header is followed by the data pointer, ndim, and the shape pointer.
_DATA_WORD = object.__basicsize__ // 8
_SHAPE_WORD = _DATA_WORD + 2
_NUMBER_TYPES = {float: types.float64, int: types.int64, bool: types.int64}


@dataclass(frozen=True)
class Record:
    """The base of frozen dataclasses whose fields are numbers and C-contiguous arrays.

    A field that is annotated ``float``, ``int`` or ``bool`` is a number. Any other is an array
    with one or two axes.
    """

    def __post_init__(self) -> None:
        record_class: Any = type(self)
        attributes, array_properties = vars(self), _make_property_getter(record_class)(self)
        attributes["_values"] = tuple(attributes.values())
        attributes["_numba_type_"] = _make_record_type(record_class, array_properties)


@dataclass(frozen=True)
class UnsignedIndexRecord(Record):
    """A `Record` whose arrays take no negative index, which saves three instructions per index.

    A negative constant is a compile-time error. A computed negative index is out of bounds, like
    one that is too large, and raises IndexError with ``NUMBA_BOUNDSCHECK=1``.
    """


class _RecordType(types.Type):
    def __init__(self, class_name: str, field_types: dict[str, Any]) -> None:
        self.field_types = field_types
        # The name identifies the type and goes into symbol names, so it is unique and short.
        super().__init__(f"{class_name}{zlib.crc32(repr(field_types).encode())}")


register_model(_RecordType)(PointerModel)


@cache
def _make_property_getter(record_class: Any) -> attrgetter[Any]:
    """A function that returns the dtype, ndim and contiguity of each array of a record."""
    names = [field.name for field in fields(record_class) if field.type not in _NUMBER_TYPES]
    properties = "dtype", "ndim", "flags.c_contiguous"
    return attrgetter(*(f"{name}.{attribute}" for name in names for attribute in properties))


@cache
def _make_record_type(record_class: Any, array_properties: tuple[Any, ...]) -> _RecordType:
    arrays, field_types = batched(array_properties, 3, strict=True), {}
    wraparound = not issubclass(record_class, UnsignedIndexRecord)
    for field in fields(record_class):
        if field.type in _NUMBER_TYPES:
            field_types[field.name] = _NUMBER_TYPES[field.type]
            continue
        dtype, ndim, is_contiguous = next(arrays)
        if not is_contiguous or not 1 <= ndim <= 2:
            raise TypeError(f"{field.name} must be a C-contiguous array with one or two axes")
        field_types[field.name] = TableType(from_dtype(dtype), ndim, wraparound)
    return _RecordType(record_class.__name__, field_types)


@unbox(_RecordType)  # type: ignore[untyped-decorator]
def _unbox_record(record_type: Any, record: Any, unboxing: Any) -> Any:
    """Pack the fields. Each takes TABLE_WORD_COUNT words, of which a number uses the first."""
    builder, python = unboxing.builder, unboxing.pyapi
    word_count = TABLE_WORD_COUNT * len(record_type.field_types)
    pointer_type = LLVM_INT64.as_pointer()
    words = builder.bitcast(
        cgutils.alloca_once(builder, ir.ArrayType(LLVM_INT64, word_count)), pointer_type
    )
    values = python.object_getattr_string(record, "_values")
    for index, field_type in enumerate(record_type.field_types.values()):
        field_words = _emit_words(builder, python, field_type, python.tuple_getitem(values, index))
        for offset, word in enumerate(field_words, TABLE_WORD_COUNT * index):
            builder.store(word, builder.gep(words, [LLVM_INT64(offset)]))
    python.decref(values)
    # Kernels load the words as invariant, so LLVM could move such a load above the stores. It
    # cannot do so with a copy.
    copy = python.bytes_from_string_and_size(
        builder.bitcast(words, python.cstring), LLVM_INT64(8 * word_count)
    )
    pointer = builder.bitcast(python.bytes_as_string(copy), pointer_type)
    return NativeValue(pointer, python.c_api_error(), lambda: python.decref(copy))


def _emit_words(builder: Any, python: Any, field_type: Any, value: Any) -> list[Any]:
    if field_type == types.int64:
        return [python.long_as_longlong(value)]
    if field_type == types.float64:
        return [builder.bitcast(python.float_as_double(value), LLVM_INT64)]
    array = builder.bitcast(value, LLVM_INT64.as_pointer())
    shape = load_word(builder, array, _SHAPE_WORD, array.type)
    extents = (load_word(builder, shape, axis) for axis in (0, field_type.ndim - 1))
    return [load_word(builder, array, _DATA_WORD), *extents]


@infer_getattr
class _FieldTemplate(templates.AttributeTemplate):
    key = _RecordType

    def generic_resolve(self, record_type: Any, name: str) -> Any:
        return record_type.field_types.get(name)


@lower_getattr_generic(_RecordType)  # type: ignore[untyped-decorator]
def _emit_field(context: Any, builder: Any, record_type: Any, record: Any, name: str) -> Any:
    word_index = TABLE_WORD_COUNT * list(record_type.field_types).index(name)
    field_type = record_type.field_types[name]
    if isinstance(field_type, TableType):
        return builder.gep(record, [LLVM_INT64(word_index)])
    return load_word(builder, record, word_index, context.get_value_type(field_type))
