"""How the engine is compiled and cached."""

import hashlib
import inspect
import pickle
import sys
import threading
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile, NullCache
from numba.core.runtime import rtsys
from numba.extending import register_jitable

from romme_env.engine.compiler.linking import PartCompiler, WholeCompiler

Function = TypeVar("Function", bound=Callable[..., Any])

ENGINE = Path(__file__).parent.parent
COMPILING = "Compiling the Rommé engine. This happens once and takes a minute or two."
NOT_KEPT = (
    "The compiled Rommé engine cannot be kept ({}), so each start takes a minute or two. "
    "Set NUMBA_CACHE_DIR to a folder that can be written."
)
NO_JIT = "the Rommé engine runs only as compiled code; unset NUMBA_DISABLE_JIT"

_entry_points: list[tuple[Any, tuple[Any, ...]]] = []
_lock = threading.Lock()


def compiled(function: Function) -> Function:
    """Native code when an entry point calls it, and plain Python otherwise.

    It cannot allocate arrays, which spares all reference counting.
    """
    return register_jitable(_nrt=False, error_model="numpy", pipeline_class=PartCompiler)(function)


def array_of(dtype: Any, dimensions: int = 1) -> Any:
    """The type of a C-contiguous array, for the signature of an entry point."""
    return numba.types.Array(numba.from_dtype(np.dtype(dtype)), dimensions, "C")


def entry_point(*signature: Any) -> Callable[[Function], Function]:
    """A function that Python calls, with exactly these argument types, after `load_engine()`."""

    def register(function: Function) -> Function:
        dispatcher = numba.njit(
            nogil=True, error_model="numpy", no_cfunc_wrapper=True, pipeline_class=WholeCompiler
        )(function)
        try:
            dispatcher._cache = _PackageCache(function)
        except RuntimeError:  # Numba found no folder that it may write to
            dispatcher._cache = _NoCache()
        _entry_points.append((dispatcher, signature))
        return dispatcher

    return register


def load_engine() -> None:
    """Load every entry point from the cache, or compile it."""
    if numba.config.DISABLE_JIT:
        raise OSError(NO_JIT)
    with _lock:
        while _entry_points:
            dispatcher, signature = _entry_points[-1]
            dispatcher.compile(signature)
            dispatcher.disable_compile()
            _entry_points.pop()


def source_stamp(engine: Path) -> str:
    """A digest of every file that compiled code is made from."""
    digest = hashlib.sha256(f"boundscheck={numba.config.BOUNDSCHECK}".encode())
    for path in sorted(engine.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


_STAMP = source_stamp(ENGINE)


class _SealedFile(IndexDataCacheFile):
    """One function's code for one kind of processor, behind a digest of itself and its sources.

    Numba keeps an index beside the code. It trusts both, though a crash can part or damage them.
    """

    def load(self, key: Any) -> Any:
        with suppress(OSError):
            seal, _, code = Path(self._path(key)).read_bytes().partition(b"\n")
            if seal == self._seal(code):
                return pickle.loads(code)
        return None

    def save(self, key: Any, data: Any) -> None:
        code = self._dump(data)
        with self._open_for_write(self._path(key)) as file:
            file.write(self._seal(code) + b"\n" + code)

    def _seal(self, code: bytes) -> bytes:
        made_of = f"{self._version} {self._source_stamp}".encode()
        return hashlib.sha256(made_of + code).hexdigest().encode()

    def _path(self, key: Any) -> str:
        _, processor, _ = key  # the sources decide the signature and the bytecode
        return self._data_path(self._data_name(zlib.crc32(repr(processor).encode())))


class _PackageCache(FunctionCache):
    """Numba's own cache watches one file, and so misses a change in a callee in another."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        own_file = Path(inspect.getfile(function)).read_bytes()
        stamp = _STAMP + hashlib.sha256(own_file).hexdigest()
        self._cache_file = _SealedFile(self.cache_path, self._impl.filename_base, stamp)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba's own method first imports its whole compiler, which takes half a second.
        rtsys.initialize(context)
        loaded = self._load_overload(signature, context)
        if loaded is None:
            _say_once(COMPILING)
        return loaded

    def save_overload(self, signature: Any, compiled: Any) -> None:
        try:
            super().save_overload(signature, compiled)
        except OSError as error:
            _say_once(NOT_KEPT.format(f"{self.cache_path}: {error.strerror}"))


class _NoCache(NullCache):
    def load_overload(self, signature: Any, context: Any) -> None:
        _say_once(NOT_KEPT.format("the package and the user's cache folder are read-only"))


@cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
