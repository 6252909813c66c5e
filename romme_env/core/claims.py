"""Keeping two processes or threads from writing to the same file or folder."""

import errno
import hashlib
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, SoftFileLock, Timeout

from romme_env.core.errors import InputError
from romme_env.core.files import naming

# A claim's own files. A claimed folder holds one, and so does one whose holder was killed.
CLAIM_FILES = ".romme-*.lock"
_NO_FLOCK = (errno.EOPNOTSUPP, errno.ENOTSUP, errno.ENOLCK, errno.ENOSYS)
_LOCK_TIMEOUT = 0.2  # seconds, for a second attempt after a dead holder's file was cleared away


class InUse(InputError):
    """Somebody else writes to the file or folder."""


@contextmanager
def claimed(path: str | os.PathLike[str]) -> Iterator[None]:
    """Holds an existing folder, or a file that need not exist yet, or raises `InUse`.

    The claim ends with the block or with the process, however that ends. Look at what the path
    holds only inside the block: until then, another holder may change it.
    """
    with ExitStack() as held:
        with naming(os.fspath(path)):
            target = Path(path).resolve()
            folder, name = (target, "") if target.is_dir() else (target.parent, target.name)
            # A hash fits however long the name is. Some drives ignore case.
            key = hashlib.sha256(os.fsencode(name.lower())).hexdigest()[:16]
            file = folder.resolve(strict=True) / CLAIM_FILES.replace("*", key)
            try:
                held.enter_context(_flock(file))
            except Timeout:
                raise InUse("in use by another process") from None
            except OSError as error:
                if error.errno not in _NO_FLOCK:
                    raise
                file.unlink(missing_ok=True)
                held.enter_context(_marker(file.with_suffix(".pid.lock")))
        yield


def stamp(file: str | os.PathLike[str]) -> tuple[int, int] | None:
    """It changes whenever the file is replaced. None if there is no such file."""
    with suppress(OSError):
        status = os.stat(file)
        return status.st_ino, status.st_mtime_ns
    return None


@contextmanager
def _flock(file: Path) -> Iterator[None]:
    # Its own fallback knows only ENOSYS, and would delete a living holder's marker.
    with FileLock(file, _LOCK_TIMEOUT, thread_local=False, fallback_to_soft=False):
        try:
            yield
        finally:
            # Safe while it is held: filelock starts over when it has locked a deleted file.
            with suppress(OSError):
                file.unlink()


@contextmanager
def _marker(file: Path) -> Iterator[None]:
    """It names its holder, and is taken over once that is dead. Only the same host can tell."""
    lock = SoftFileLock(file, _LOCK_TIMEOUT, thread_local=False)
    try:
        lock.acquire()
    except Timeout:
        raise InUse(f"in use by another process; if none runs any more, delete {file}") from None
    try:
        yield
    finally:
        lock.release()
