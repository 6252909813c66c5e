"""The processes that `torchrun` or `workers` starts. All do the same, and the first one writes.

Ranks exchange only the plain data that `messages` lists, and tuples arrive as lists.
All must make the same calls, so a rank that was interrupted makes no more.
Outside `joined()` there is one rank, and nothing here imports torch.
"""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

if TYPE_CHECKING:
    from torch import Tensor
    from torch.distributed import Store

Value = TypeVar("Value")

# A rank waits this long for a slow one. One that has died is noticed at once.
RANK_TIMEOUT = timedelta(days=1)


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


def cores() -> int:
    """Those that this process may use, within a container's quota, or a rank's share of them."""
    from joblib import cpu_count

    return max(1, cpu_count() // on_this_machine())


def is_first() -> bool:
    """Whether this is the rank that prints and writes. Without torchrun, it is."""
    return rank() == 0


@contextmanager
def joined() -> Iterator[None]:
    """Under torchrun, the ranks share the training, tournaments and studies within the block."""
    if "TORCHELASTIC_RUN_ID" not in os.environ or os.environ["WORLD_SIZE"] == "1" or count() > 1:
        yield
        return
    from agents.meeting import first_rank_finishing, under_torchrun

    place = _Place(*(int(os.environ[name]) for name in ("RANK", "WORLD_SIZE", "LOCAL_WORLD_SIZE")))
    with _talking():
        store, interface = under_torchrun(
            place.rank, place.total, place.on_this_machine == place.total
        )
    with first_rank_finishing(store, place.rank), _in_group(place, store, interface):
        yield


def take_gpu() -> None:
    """Under torchrun, each rank of a machine gets its own."""
    import torch

    torch.cuda.set_device(int(os.environ.get("LOCAL_RANK", 0)) % torch.cuda.device_count())


@contextmanager
def meeting_at(store: "Store", number: int, total: int) -> Iterator[None]:
    """Processes of this machine become ranks. They need the store only to meet."""
    from agents.meeting import LOOPBACK, interface_of

    with _in_group(_Place(number, total, total), store, interface_of(LOOPBACK)):
        yield


def gather(value: Value) -> list[Value]:
    """Every rank's value, in the order of the ranks. It waits for all of them."""
    if count() == 1:
        return [value]
    from agents.messages import encode

    return _exchanged(encode(value))


def each(work: Callable[[], Value]) -> Iterator[Value]:
    """Every rank works alone. All get all results, up to the first error, which all raise."""
    if count() == 1:
        yield work()
        return
    from agents.messages import encode

    failure = None
    try:
        with _at(_ALONE):
            message = encode((work(), None))
    except Exception as error:
        failure, message = error, encode((None, error))
    for number, (their_result, their_failure) in enumerate(_exchanged(message)):
        if their_failure is not None:
            raise failure if failure and number == rank() else their_failure  # keeps the traceback
        yield their_result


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


def _exchanged(message: bytes) -> list[Any]:
    import torch

    from agents.messages import decode

    def from_all(own: "Tensor") -> list["Tensor"]:
        parts = [torch.empty_like(own) for _ in range(count())]
        with _talking():
            torch.distributed.all_gather(parts, own)
        return parts

    longest = int(max(from_all(torch.tensor([len(message)]))))
    padded = torch.frombuffer(bytearray(message.ljust(longest)), dtype=torch.uint8)
    return [decode(part.numpy().tobytes()) for part in from_all(padded)]


@contextmanager
def _in_group(place: _Place, store: "Store", interface: str | None) -> Iterator[None]:
    from torch import distributed

    from agents.processes import environment

    hook = sys.excepthook  # PyTorch puts the rank before each line of any later traceback
    with _talking(), environment("GLOO_SOCKET_IFNAME", interface):
        distributed.init_process_group("gloo", None, RANK_TIMEOUT, place.total, place.rank, store)
    try:
        with _at(place):
            gather(None)  # all have met, so the store may go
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
