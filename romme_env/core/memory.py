"""Refusing work that cannot fit, before the system would kill it."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
import psutil

from romme_env.core.errors import InputError

GIGABYTE = 1e9
_NOT_WORTH_ASKING = 10_000_000  # bytes; search asks for a few samples at each decision
OWN_CGROUPS, CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By controller, for cgroup v2 and v1: the limit's file, the usage's, and the statistics' prefix.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ""),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_"),
}


def free_memory() -> int:
    """The bytes that the machine has left, and any container or batch job around this process."""
    return max(0, min([psutil.virtual_memory().available, *_left_in_cgroups()]))


def check_memory(size: int, what: str) -> None:
    """`size` is in bytes, and `what` is the plural subject of the message."""
    if size < _NOT_WORTH_ASKING:
        return
    need, free = f"{what} need about {size / GIGABYTE:,.1f} GB", free_memory()
    if size > free:
        raise InputError(f"{need} of memory, but only {free / GIGABYTE:,.1f} GB are free")
    try:
        np.empty(size, np.uint8)  # untouched, so it costs nothing
    except MemoryError:
        raise InputError(f"{need} of memory, which is more than this process may use") from None


def _left_in_cgroups() -> Iterator[int]:
    """Each group above this process may set a limit. In a container, the topmost is its own."""
    own = dict(line.split(":", 2)[1:] for line in _text(OWN_CGROUPS).splitlines())
    for controller, (limit_file, usage_file, prefix) in _CGROUP_FILES.items():
        group = Path(own.get(controller, "").lstrip("/"))
        for folder in (CGROUPS / controller / one for one in (group, *group.parents)):
            if (limit := _text(folder / limit_file)).isdigit():
                stat = dict(line.split() for line in _text(folder / "memory.stat").splitlines())
                # The page cache counts as used, but gives way to whatever needs the room.
                cache = sum(int(stat.get(f"{prefix}{x}_file", 0)) for x in ("active", "inactive"))
                yield int(limit) - int(_text(folder / usage_file) or 0) + cache


def _text(file: Path) -> str:
    with suppress(OSError):
        return file.read_text().strip()
    return ""
