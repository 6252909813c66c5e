"""NumPy records declared as classes, so that their fields have names, types and comments."""

from typing import Annotated, Any, ClassVar, TypeAlias, get_args, get_origin

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Flag: TypeAlias = Annotated[bool, np.bool_]
Int8: TypeAlias = Annotated[int, np.int8]
Int16: TypeAlias = Annotated[int, np.int16]
Int32: TypeAlias = Annotated[int, np.int32]
Int64: TypeAlias = Annotated[int, np.int64]

CACHE_LINE = 64


class Record:
    """A subclass describes `dtype` and is never instantiated.

    A field is a scalar alias from above, another record, or `Annotated[Array, element, *shape]`.
    A string among the annotations describes the field to users.
    """

    dtype: ClassVar[np.dtype[Any]]

    def __init_subclass__(cls) -> None:
        fields = [_field(name, kind) for name, kind in cls.__annotations__.items()]
        cls.dtype = np.dtype(fields, align=True)

    @classmethod
    def entries(cls, prefix: str = "") -> dict[str, str]:
        """The meaning of every single number in the record, by a name such as `runs.outs[2]`."""
        entries: dict[str, str] = {}
        for name, kind in cls.__annotations__.items():
            element, shape, meaning = _parts(kind)
            if issubclass(element, Record):
                entries |= element.entries(f"{prefix}{name}.")
                continue
            for index in np.ndindex(shape):
                entries[f"{prefix}{name}{list(index) or ''}"] = meaning
        return entries

    @classmethod
    def zeros(cls, count: int = 1) -> Array:
        """Python holds records in arrays, which reach compiled code faster than scalars do."""
        return np.zeros(count, cls.dtype)


def taken(records: Array, rows: Any) -> Array:
    """`records[rows]`, as bytes, because NumPy would copy them field by field."""
    return records.view((np.void, records.itemsize))[rows].view(records.dtype)


def _field(name: str, kind: Any) -> tuple[str, np.dtype[Any], tuple[int, ...]]:
    element, shape, _ = _parts(kind)
    return name, element.dtype if issubclass(element, Record) else np.dtype(element), shape


def _parts(kind: Any) -> tuple[Any, tuple[int, ...], str]:
    """A field's element, shape and meaning."""
    base, *notes = get_args(kind) if get_origin(kind) is Annotated else (kind,)
    element, *shape = [note for note in notes if not isinstance(note, str)] or [base]
    return element, tuple(shape), "".join(note for note in notes if isinstance(note, str))


@intrinsic
def assign(_context: Any, target: Any, source: Any) -> Any:
    """Copies a record in compiled code. Numba's own assignment moves it byte by byte."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        cgutils.raw_memmove(builder, *arguments, context.get_constant(types.intp, target.size), 1)
        return context.get_dummy_value()

    return (types.none(target, source), generate) if target == source else None


@intrinsic
def erase(_context: Any, record: Any) -> Any:
    """Sets every field to zero, in compiled code."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        cgutils.memset(builder, arguments[0], context.get_constant(types.intp, record.size), 0)
        return context.get_dummy_value()

    return types.none(record), generate


@intrinsic
def digest(_context: Any, record: Any) -> Any:
    """A weighted sum of all words of 64 bits but the first, which is free to hold it."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word, count = ir.IntType(64), record.size // 8
        row = ir.VectorType(word, count)
        words = builder.load(builder.bitcast(arguments[0], row.as_pointer()), align=8)
        weights = row([0, *(index * 0x9E3779B9 % 2**32 | 1 for index in range(1, count))])
        name, kind = f"llvm.vector.reduce.add.v{count}i64", ir.FunctionType(word, [row])
        add_up = cgutils.get_or_insert_function(builder.module, kind, name)
        return builder.call(add_up, [builder.mul(words, weights)])

    return types.int64(record), generate


def prefetcher(kind: type[Record], up_to: str) -> Any:
    """For compiled code: starts to load a record into the processor's cache, up to this field."""
    offsets = range(0, kind.dtype.fields[up_to][1], CACHE_LINE)  # type: ignore[index]
    read, keep, data = map(ir.IntType(32), (0, 3, 1))

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        start = builder.bitcast(arguments[0], cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [start.type, read.type, keep.type, data.type])
        prefetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        for offset in offsets:
            builder.call(prefetch, [cgutils.gep(builder, start, offset), read, keep, data])
        return context.get_dummy_value()

    return intrinsic(lambda _context, record: (types.none(record), generate))
