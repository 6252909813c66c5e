"""Calls into users' code: timed, seeded, and watched for files that change under it."""

import ctypes
import os
import random
import signal
import site
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cache
from importlib.util import source_from_cache
from typing import Any, TypeAlias, TypeVar

import numpy as np

from romme_env import InputError
from romme_env.core.claims import stamp

Answer = TypeVar("Answer")
# By path, each stamp with which users' code has read a file, and None if it has written it.
Files: TypeAlias = dict[str, set[tuple[int, int] | None]]

DEFAULT_MOVE_TIME = 120.0  # seconds
_TICK = 0.1  # seconds between two looks at the clock
_NAME_SIZE = 1024
_WRITING = os.O_WRONLY | os.O_RDWR
_UNWATCHED = ("/dev/", "/proc/", "/sys/", *site.getsitepackages(), sysconfig.get_path("stdlib"))


class Clock(ctypes.Structure):
    """Whose code is running, since when, and for how long it may. Another process can read it."""

    _fields_ = (
        ("player", ctypes.c_char * _NAME_SIZE),
        ("began", ctypes.c_double),  # 0 between calls
        ("limit", ctypes.c_double),
    )

    @property
    def name(self) -> str:
        return self.player.decode(errors="replace")

    @property
    def elapsed(self) -> float:
        began = self.began
        return time.monotonic() - began if began else 0

    @property
    def is_overdue(self) -> bool:
        return self.elapsed > self.limit

    @property
    def breach(self) -> str:
        return f"no answer within {self.limit:g} s; --move-time sets that limit"


class _Overdue(BaseException):
    """No `except Exception` in a user's code stops it."""


@dataclass
class Supervisor:
    """Watches users' code for the length of one measurement."""

    move_time: float = DEFAULT_MOVE_TIME
    clock: Clock = field(default_factory=Clock)
    files: Files = field(default_factory=dict)
    _was_overdue: bool = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Only a main thread on Unix can interrupt a call. Elsewhere it is judged as it returns."""
        _audit_opened_files()
        with ExitStack() as stack:
            stack.callback(_supervisor.reset, _supervisor.set(self))
            if sys.platform != "win32" and threading.current_thread() is threading.main_thread():
                handlers = {signal.SIGALRM: self._tick, signal.SIGCONT: self._resume}
                former = {number: signal.signal(number, one) for number, one in handlers.items()}
                timer = signal.setitimer(signal.ITIMER_REAL, _TICK, _TICK)
                for number, handler in former.items():
                    stack.callback(signal.signal, number, handler)
                stack.callback(signal.setitimer, signal.ITIMER_REAL, *timer)
            yield

    def run(self, name: str, limit: float, work: Callable[[], Answer]) -> Answer:
        clock = self.clock
        if clock.began:  # the user's code has called another player, in its own time
            return work()
        clock.player, clock.limit = name.encode(errors="replace")[: _NAME_SIZE - 1], limit
        try:
            clock.began = time.monotonic()
            answer = work()
            if clock.is_overdue:
                raise _Overdue
        except _Overdue as error:
            raise TimeoutError(clock.breach).with_traceback(error.__traceback__) from None
        finally:
            clock.began = 0
        return answer

    def check_files(self, more: Files) -> None:
        """Adds those of a worker, and refuses a result that blends two versions of a file."""
        for path, stamps in more.items():
            self.files.setdefault(path, set()).update(stamps)
        for path, stamps in self.files.items():
            if len(stamps) > 1 and None not in stamps:
                raise InputError(f"{path} has changed, and a player has read both versions")

    def _tick(self, *_: object) -> None:
        """It takes two ticks, so that a process that was suspended hears of that in between."""
        was_overdue, self._was_overdue = self._was_overdue, self.clock.is_overdue
        if was_overdue and self._was_overdue:
            raise _Overdue

    def _resume(self, *_: object) -> None:
        if self.clock.began:
            self.clock.began = time.monotonic()


_supervisor: ContextVar[Supervisor | None] = ContextVar("supervisor", default=None)


def decide(name: str, function: Callable[..., Answer], /, *arguments: Any) -> Answer:
    """Calls a user's function within the move time. Whatever ends it early is an `Exception`."""
    return _call(name, 0, lambda: function(*arguments))


def set_up(name: str, function: Callable[..., Answer], /, *arguments: Any, **named: Any) -> Answer:
    """As `decide`, but a short move time does not cut off the loading of a network."""
    return _call(name, DEFAULT_MOVE_TIME, lambda: function(*arguments, **named))


def note_file(path: Any, is_written: bool = False) -> None:
    """For a file that users' code uses. `open` and `import` are noted by themselves."""
    if not ((supervisor := _supervisor.get()) and supervisor.clock.began):
        return
    with suppress(TypeError, ValueError):  # a descriptor, or no path at all
        name = os.path.abspath(os.fsdecode(path))
        if name.endswith(".pyc") and not is_written:
            name = source_from_cache(name)
        if not name.startswith(_UNWATCHED) and (is_written or (now := stamp(name))):
            supervisor.files.setdefault(name, set()).add(None if is_written else now)


@contextmanager
def seeded_globals(*key: int) -> Iterator[None]:
    """Seeds `random`, `np.random` and torch, if that is imported, and restores them afterwards."""
    seeds = np.random.SeedSequence(key).generate_state(3).tolist()
    with ExitStack() as stack:
        stack.callback(random.setstate, random.getstate())
        stack.callback(np.random.set_state, np.random.get_state())
        random.seed(seeds[0])
        np.random.seed(seeds[1])
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
            torch.manual_seed(seeds[2])
        yield


def _call(name: str, least_time: float, work: Callable[[], Answer]) -> Answer:
    supervisor = _supervisor.get()
    try:
        if supervisor is None:
            return work()
        return supervisor.run(name, max(supervisor.move_time, least_time), work)
    except (Exception, KeyboardInterrupt, _Overdue):
        raise
    except BaseException as error:
        is_exit = isinstance(error, SystemExit)
        fault = RuntimeError(f"it called sys.exit({error})" if is_exit else repr(error))
        raise fault.with_traceback(error.__traceback__) from error


@cache
def _audit_opened_files() -> None:
    def audit(event: str, details: tuple[Any, ...]) -> None:
        if event == "open":
            note_file(details[0], bool(details[2] & _WRITING))
        elif event == "os.rename":
            note_file(details[1], True)

    sys.addaudithook(audit)
