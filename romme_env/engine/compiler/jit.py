"""How the engine is compiled: each entry point when it is first needed, on two cores."""

import gc
import os
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, TypeVar

import numba
import numpy as np
import psutil
from numba.extending import register_jitable

from romme_env.engine.compiler.cache import ENGINE, SealedCache
from romme_env.engine.compiler.linking import PartCompiler, WholeCompiler
from romme_env.engine.compiler.progress import PROGRESS

Function = TypeVar("Function", bound=Callable[..., Any])

NO_JIT = "the Rommé engine runs only as compiled code; unset NUMBA_DISABLE_JIT"
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_HELP = "import sys, romme_env.engine.compiler.jit as jit; jit.help_to_compile(sys.argv[1:])"

_entry_points: dict[str, tuple[Any, tuple[Any, ...]]] = {}
_lock = threading.RLock()


def compiled(function: Function) -> Function:
    """Native code when an entry point calls it, and plain Python otherwise.

    It cannot allocate arrays, which spares all reference counting.
    """
    return register_jitable(_nrt=False, pipeline_class=PartCompiler, **_OPTIONS)(function)


def array_of(dtype: Any, dimensions: int = 1) -> Any:
    """The type of a C-contiguous array, for the signature of an entry point."""
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")


def entry_point(*signature: Any) -> Callable[[Function], Function]:
    """A function that Python calls, with exactly these argument types. Its first call loads it."""

    def register(function: Function) -> Function:
        dispatcher = numba.njit(nogil=True, pipeline_class=WholeCompiler, **_OPTIONS)(function)

        def load_and_dispatch(*_: object) -> Any:
            load(dispatcher)
            return dispatcher

        dispatcher._cache, dispatcher._compile_for_args = SealedCache(function), load_and_dispatch
        _entry_points[_name(dispatcher)] = dispatcher, signature
        return dispatcher

    return register


def load_engine() -> None:
    """Loads every entry point, for a job that may call any of them."""
    load(*(dispatcher for dispatcher, _ in _entry_points.values()))


def load(*entries: Any) -> None:
    """Loads these entry points from the cache, and compiles those that it lacks.

    A process analyses a function once for all entry points that call it. So this one begins with
    those that share the planner, and a helper process with the others.
    """
    if numba.config.DISABLE_JIT:
        raise OSError(NO_JIT)
    with _lock:
        missing = [one for one in entries if not one.overloads and not one._cache.is_filled]
        if missing:
            missing.sort(key=lambda one: one.py_func.__module__ != "romme_env.engine.calls")
            with _helper(missing), _compiling():
                for waits in (False, True):
                    _compile_unclaimed(missing, waits)
        for dispatcher in entries:
            _load_one(dispatcher)


def help_to_compile(names: Sequence[str]) -> None:
    """The work of the helper process."""
    with _compiling():
        _compile_unclaimed([_entry_points[name][0] for name in reversed(names)], waits=False)


def _compile_unclaimed(entries: list[Any], waits: bool) -> None:
    for number, dispatcher in enumerate(entries, 1):
        with dispatcher._cache.claimed(waits) as is_ours:
            PROGRESS.begin(dispatcher.__name__, number, len(entries))
            if is_ours:
                _load_one(dispatcher)


def _load_one(dispatcher: Any) -> None:
    if not dispatcher.overloads:
        dispatcher.compile(_entry_points[_name(dispatcher)][1])
        dispatcher.disable_compile()


@contextmanager
def _helper(missing: list[Any]) -> Iterator[None]:
    """It hands its work over through the cache. Whatever it fails to do is done here."""
    process = psutil.Process()
    cores = len(process.cpu_affinity()) if hasattr(process, "cpu_affinity") else os.cpu_count()
    with ExitStack() as stack:
        if len(missing) > 1 and (cores or 1) > 1 and missing[-1]._cache.can_be_written:
            paths = os.pathsep.join([str(ENGINE.parent.parent), *filter(None, sys.path)])
            with suppress(OSError):
                helper = subprocess.Popen(
                    [sys.executable, "-P", "-c", _HELP, *map(_name, missing)],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                    env=os.environ | {"PYTHONPATH": paths},
                )
                stack.callback(helper.wait)
                stack.callback(helper.kill)
        yield


@contextmanager
def _compiling() -> Iterator[None]:
    """The collector would spend a tenth of the time on Numba's objects, which mostly stay."""
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        PROGRESS.end()
        if was_collecting:
            gc.enable()


def _name(dispatcher: Any) -> str:
    return f"{dispatcher.py_func.__module__}.{dispatcher.py_func.__name__}"
