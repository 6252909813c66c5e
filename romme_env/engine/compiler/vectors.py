"""Whole rows of small numbers in a few machine operations, for compiled code only.

As plain loops these were a third of the time of a step.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

LENGTH = 53  # of every row
_BYTE = ir.IntType(8)
_ROW = ir.VectorType(_BYTE, LENGTH)
_FLOATS = ir.VectorType(ir.FloatType(), LENGTH)


@intrinsic
def add_up(_context: Any, counts: Any) -> Any:
    """The sum, which must fit a byte."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        name, kind = f"llvm.vector.reduce.add.v{LENGTH}i8", ir.FunctionType(_BYTE, [_ROW])
        reduce = cgutils.get_or_insert_function(builder.module, kind, name)
        row = _load(context, builder, counts, arguments[0])
        return builder.zext(builder.call(reduce, [row]), ir.IntType(64))

    return (types.int64(counts), generate) if _is_row(counts, types.int8) else None


@intrinsic
def at_least(_context: Any, counts: Any, _copies: Any) -> Any:
    """A bit for each entry that reaches `copies`. Counts may also be float32."""
    as_floats = _is_row(counts, types.float32)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = ir.Constant(ir.VectorType(ir.IntType(32), LENGTH), None)
        copies = builder.insert_element(_ROW(None), arguments[1], ir.IntType(32)(0))
        row = _load(context, builder, counts, arguments[0], _FLOATS if as_floats else _ROW)
        if as_floats:
            row = builder.fptosi(row, _ROW)
        flags = builder.icmp_signed(">=", row, builder.shuffle_vector(copies, copies, first))
        return builder.zext(builder.bitcast(flags, ir.IntType(LENGTH)), ir.IntType(64))

    fits = as_floats or _is_row(counts, types.int8)
    return (types.int64(counts, types.int8), generate) if fits else None


@intrinsic
def copy_row(_context: Any, source: Any, target: Any) -> Any:
    """Into other counts, or into float32."""
    as_floats = _is_row(target, types.float32)

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        row = _load(context, builder, source, arguments[0])
        if as_floats:
            row = builder.sitofp(row, _FLOATS)
        builder.store(row, _address(context, builder, target, arguments[1], row.type), align=1)
        return context.get_dummy_value()

    fits = _is_row(source, types.int8) and (as_floats or _is_row(target, types.int8))
    return (types.none(source, target), generate) if fits else None


def _is_row(kind: Any, element: Any) -> bool:
    return isinstance(kind, types.Array) and (kind.dtype, kind.ndim, kind.layout) == (
        element,
        1,
        "C",
    )


def _address(context: Any, builder: Any, kind: Any, array: Any, row: Any) -> Any:
    return builder.bitcast(context.make_array(kind)(context, builder, array).data, row.as_pointer())


def _load(context: Any, builder: Any, kind: Any, array: Any, row: Any = _ROW) -> Any:
    return builder.load(_address(context, builder, kind, array, row), align=1)
