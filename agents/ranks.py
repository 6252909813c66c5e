"""The processes that `torchrun` starts. All run the same program, and the first one writes.

Outside `joined()` there is one rank, and nothing here imports torch.
"""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from torch import Tensor

Value = TypeVar("Value")

# A rank waits this long for a slow one. One that has died is noticed at once.
PATIENCE = timedelta(days=1)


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


def on_this_machine() -> int:
    return _place.get().on_this_machine


def is_first() -> bool:
    return rank() == 0


@contextmanager
def joined() -> Iterator[None]:
    """Under torchrun, the ranks share the training, tournaments and studies within the block."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["WORLD_SIZE"] == "1" or count() > 1:
        yield
        return
    import torch
    from torch import distributed

    if os.environ["MASTER_ADDR"] in ("127.0.0.1", "localhost") and sys.platform == "linux":
        os.environ.setdefault("GLOO_SOCKET_IFNAME", "lo")
    if torch.cuda.is_available():
        torch.cuda.set_device(int(os.environ["LOCAL_RANK"]) % torch.cuda.device_count())
    with _talking():
        distributed.init_process_group("gloo", timeout=PATIENCE)
    sizes = (int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE"))
    try:
        with _at(_Place(*sizes)):
            yield
    finally:
        distributed.destroy_process_group()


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


def average(tensors: Sequence["Tensor"]) -> None:
    """Replaces each tensor by its mean over the ranks."""
    if count() == 1:
        return
    import torch
    from torch import distributed

    flat = torch.cat([tensor.flatten() for tensor in tensors])  # one message, not one for each
    with _talking():
        distributed.all_reduce(flat)
    means = (flat / count()).split([tensor.numel() for tensor in tensors])
    for tensor, mean in zip(tensors, means, strict=True):
        tensor.copy_(mean.view_as(tensor))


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
