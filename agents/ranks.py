"""The processes that `torchrun` or `workers` starts. All do the same, and the first one writes.

Outside `joined()` there is one rank, and nothing here imports torch.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")

# A rank waits this long for a slow one. One that has died is noticed at once.
PATIENCE = timedelta(days=1)
_LOOPBACKS = {"linux": "lo", "darwin": "lo0"}


class _Place(NamedTuple):
    rank: int
    total: int
    on_this_machine: int


_ALONE = _Place(0, 1, 1)
# Other threads start out alone, so that work which was shared out is never shared out again.
_place = ContextVar("place", default=_ALONE)


def rank() -> int:
    return _place.get().rank


def count() -> int:
    return _place.get().total


def cores() -> int:
    """Those that this process may use, or a rank's share of them."""
    usable = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, usable // _place.get().on_this_machine)


def is_first() -> bool:
    return rank() == 0


@contextmanager
def joined() -> Iterator[None]:
    """Under torchrun, the ranks share the training, tournaments and studies within the block."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["WORLD_SIZE"] == "1" or count() > 1:
        yield
        return
    sizes = (int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"))
    with _in_group(_Place(*sizes), None, os.environ["MASTER_ADDR"] in ("127.0.0.1", "localhost")):
        yield


def take_gpu() -> None:
    """Under torchrun, each rank of a machine gets its own."""
    import torch

    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


@contextmanager
def meeting_at(file: Path, number: int, total: int) -> Iterator[None]:
    """Processes of this machine become ranks, and find each other through a new file."""
    with _in_group(_Place(number, total, total), file.as_uri(), True):
        yield


def gather(value: Value) -> list[Value]:
    """Every rank's value, in the order of the ranks. It waits for all of them."""
    if count() == 1:
        return [value]
    from torch import distributed

    values: list[Any] = [None] * count()
    with _talking():
        distributed.all_gather_object(values, value)
    return values


def each(work: Callable[[], Value]) -> Iterator[Value]:
    """Every rank works alone. All get all results, up to the first error, which all raise."""
    if count() == 1:
        yield work()
        return
    result, failure = None, None
    try:
        with _at(_ALONE):
            result = work()
    except Exception as error:
        failure = error
    for number, (their_result, their_failure) in enumerate(gather((result, failure))):
        if their_failure is not None:
            raise failure if failure and number == rank() else their_failure  # keeps the traceback
        yield their_result  # type: ignore[misc]


def once(work: Callable[[], Value]) -> Value:
    """Only the first rank works, and all get its result or its error."""
    return next(each(work if is_first() else lambda: None))  # type: ignore[return-value]


def alone(work: Callable[[], Value]) -> Value:
    """Every rank works alone and keeps its own result, but all raise the first error."""
    results = []
    for _ in each(lambda: results.append(work())):
        pass
    return results[0]


def average(tensor: "Tensor") -> None:
    """Replaces it by its mean over the ranks."""
    if count() > 1:
        from torch import distributed

        with _talking():
            distributed.all_reduce(tensor)
        tensor /= count()


@contextmanager
def _in_group(place: _Place, meeting: str | None, is_local: bool) -> Iterator[None]:
    from torch import distributed

    if is_local and sys.platform in _LOOPBACKS:
        os.environ.setdefault("GLOO_SOCKET_IFNAME", _LOOPBACKS[sys.platform])
    hook = sys.excepthook  # PyTorch puts the rank before each line of any later traceback
    with _talking():
        distributed.init_process_group("gloo", meeting, PATIENCE, place.total, place.rank)
    try:
        with _at(place):
            yield
    finally:
        distributed.destroy_process_group()
        sys.excepthook = hook


@contextmanager
def _at(place: _Place) -> Iterator[None]:
    token = _place.set(place)
    try:
        yield
    finally:
        _place.reset(token)


@contextmanager
def _talking() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        raise ConnectionError("another rank has stopped, or cannot be reached") from error
