"""Refusing work that cannot fit, before the system would kill it."""

import numpy as np
import psutil

from romme_env.core.errors import InputError

GIGABYTE = 1e9


def check_memory(size: int, what: str) -> None:
    """`size` is in bytes, and `what` is the plural subject of the message."""
    need, free = f"{what} need about {size / GIGABYTE:,.1f} GB", psutil.virtual_memory().available
    if size > free:
        raise InputError(f"{need} of memory, but only {free / GIGABYTE:,.1f} GB are free")
    try:
        np.empty(size, np.uint8)  # untouched, so it costs nothing
    except MemoryError:
        raise InputError(f"{need} of memory, which is more than this process may use") from None
