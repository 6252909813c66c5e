"""Where compiled entry points are kept.

Numba's own cache watches one source file and its date, trusts a damaged file, and ignores a folder
that it cannot write to. This one is sealed with a digest of all sources, and reads any folder.
"""

import hashlib
import inspect
import os
import pickle
import secrets
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import numba
from filelock import FileLock, Timeout
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys
from numba.misc.appdirs import AppDirs

from romme_env.engine.compiler.progress import say_once

ENGINE = Path(__file__).parent.parent
NOT_KEPT = (
    "The compiled Rommé engine cannot be kept ({}), so each start compiles it again. "
    "Set NUMBA_CACHE_DIR to a folder that can be written."
)


def source_stamp(engine: Path) -> str:
    """A digest of every file that compiled code is made from."""
    digest = hashlib.sha256(f"boundscheck={numba.config.BOUNDSCHECK}".encode())
    for path in sorted(engine.rglob("*.py")):
        digest.update(path.read_bytes())
    return digest.hexdigest()


_STAMP = source_stamp(ENGINE)


class SealedCache(NullCache):
    """One entry point's code for one kind of processor, behind a digest of it and its sources."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._source, self._name = Path(inspect.getfile(function)), function.__name__
        made_of = f"{numba.__version__} {sys.implementation.cache_tag} {_STAMP}".encode()
        self._made_of = made_of + self._source.read_bytes()

    @property
    def is_filled(self) -> bool:
        return self._read() is not None

    @property
    def can_be_written(self) -> bool:
        return self._file_to_write() is not None

    def load_overload(self, signature: Any, context: Any) -> Any:
        if (code := self._read()) is None:
            return None
        rtsys.initialize(context)
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        file, code = self._file_to_write(), serialize.dumps(compiled._reduce())
        if file is None:
            say_once(NOT_KEPT.format("the package and the user's cache folder are read-only"))
            return
        draft = file.with_suffix(f".{secrets.token_hex(8)}.partial")
        try:
            draft.write_bytes(self._seal(code) + b"\n" + code)
            draft.replace(file)
        except OSError as error:
            say_once(NOT_KEPT.format(f"{file.parent}: {error.strerror}"))
        finally:
            draft.unlink(missing_ok=True)

    @contextmanager
    def claimed(self, waits: bool) -> Iterator[bool]:
        """Keeps other processes from compiling the same. False if one does and this cannot wait."""
        with ExitStack() as held:
            is_taken = False
            try:
                if file := self._file_to_write():
                    held.enter_context(FileLock(file.with_suffix(".lock"), -1 if waits else 0))
            except Timeout:
                is_taken = True
            except OSError:
                pass  # on a drive without locks, each process compiles for itself
            yield not is_taken

    def _files(self) -> list[Path]:
        """In NUMBA_CACHE_DIR if that is set, or else beside the source; and in the user's cache."""
        processor = zlib.crc32(repr(cpu_target.target_context.codegen().magic_tuple()).encode())
        name = f"{self._source.stem}.{self._name}.{sys.implementation.cache_tag}.{processor}.nbc"
        # Several installs may share the other folders.
        install = f"romme-{zlib.crc32(os.fsencode(self._source.parent)):x}"
        chosen, home = numba.config.CACHE_DIR, AppDirs("numba", appauthor=False).user_cache_dir
        first = Path(chosen, install) if chosen else self._source.parent / "__pycache__"
        return [first / name, Path(home, install, name)]

    def _file_to_write(self) -> Path | None:
        for file in self._files():
            with suppress(OSError):
                file.parent.mkdir(parents=True, exist_ok=True)
                TemporaryFile(dir=file.parent).close()
                return file
        return None

    def _read(self) -> bytes | None:
        for file in self._files():
            with suppress(OSError):
                seal, _, code = file.read_bytes().partition(b"\n")
                if seal == self._seal(code):
                    return code
        return None

    def _seal(self, code: bytes) -> bytes:
        return hashlib.sha256(self._made_of + code).hexdigest().encode()
