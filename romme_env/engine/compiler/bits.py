"""Sets as the bits of an integer."""

from typing import Any

import numpy as np
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic, overload

from romme_env.engine.compiler.jit import compiled


def count(bits: int) -> int:
    return int(bits).bit_count()


def lowest(bits: int) -> int:
    """The position of the lowest set bit."""
    return int(bits & -bits).bit_length() - 1


@intrinsic
def _population(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, arguments: builder.ctpop(*arguments)


@overload(count, strict=False)
def _native_count(bits: Any) -> Any:
    return lambda bits: _population(bits)


@overload(lowest, strict=False)
def _native_lowest(bits: Any) -> Any:
    return lambda bits: trailing_zeros(types.int64(bits))


@compiled
def wide(number: Any) -> int:
    """As 64 bits, so that a callee is compiled for one type of argument only."""
    return np.int64(number)  # type: ignore[return-value]


@compiled
def has(bits: int, position: int) -> bool:
    return (bits >> position) & 1 == 1


@compiled
def span(start: int, length: int) -> int:
    return ((1 << length) - 1) << start


@compiled
def next_subset(subset: int, bits: int, most: int) -> int:
    """Steps from 0 through the subsets of `bits` with at most `most` members, then gives -1."""
    if most <= 0:
        return -1
    step = subset & -subset if count(subset) >= most else 1
    following = ((subset | ~bits) + step) & bits
    return following if following else -1


@compiled
def lowest_few(bits: int, few: int) -> int:
    rest = bits
    for _ in range(few):
        rest &= rest - 1
    return bits & ~rest


@compiled
def mix(number: int) -> int:
    """A hash of 64 bits: the finaliser of SplitMix64 (Steele, Lea and Flood, 2014)."""
    bits = np.uint64(number) + np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]
