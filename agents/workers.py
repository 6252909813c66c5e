"""Further processes on this machine, which join this one as ranks and never outlive it."""

import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from tempfile import TemporaryDirectory

import cloudpickle
import psutil

# Unlike multiprocessing's own, it does not run the user's script again.
from joblib.externals.loky.backend.process import LokyProcess

from agents import ranks
from agents.meeting import FolderStore
from agents.processes import become_worker, starting_workers
from romme_env import InputError

LAST_WORDS = 2  # seconds for a worker whose connection broke to end by itself


@contextmanager
def joined_by(job: Callable[[], object], total: int) -> Iterator[None]:
    """This process is the first of so many ranks. Each of the others runs the job."""
    # Unlike pickle, it takes a network's class from the user's script.
    pickled = cloudpickle.dumps(job)

    def check_workers() -> None:
        if not all(worker.is_alive() for worker in workers):
            raise ConnectionError

    with ExitStack() as stack:
        workers, pipes = zip(
            *(stack.enter_context(_started()) for _ in range(1, total)), strict=True
        )
        try:
            # The folder is needed only to meet, so not even kill -9 leaves it behind later.
            with TemporaryDirectory(prefix="romme-", ignore_cleanup_errors=True) as folder:
                for number, pipe in enumerate(pipes, 1):
                    pipe.send((pickled, folder, number, total))
                stack.enter_context(ranks.meeting_at(FolderStore(folder, check_workers), 0, total))
            yield
        except ConnectionError as error:
            raise ConnectionError(_cause(workers)) from error


@contextmanager
def _started() -> Iterator[tuple[LokyProcess, Connection]]:
    theirs, ours = Pipe(duplex=False)
    worker = LokyProcess(target=_work, args=[os.getpid(), theirs])
    with theirs, starting_workers():
        worker.start()
    try:
        yield worker, ours
    finally:
        if worker.is_alive():
            psutil.Process(worker.pid).kill()
        worker.join()
        ours.close()


def _cause(workers: tuple[LokyProcess, ...]) -> str:
    """The others end with status 0 when they miss the one that died."""
    for number, worker in enumerate(workers, 1):
        worker.join(LAST_WORDS)
        if status := worker.exitcode:
            how = (
                f"was killed by signal {-status}" if status < 0 else f"failed with status {status}"
            )
            return f"worker {number} {how}"
    return "a worker cannot be reached"


def _work(parent: int, pipe: Connection) -> None:
    become_worker(parent)
    # The first rank has the same error, and reports it.
    with suppress(InputError, ConnectionError, EOFError, KeyboardInterrupt):
        pickled, folder, number, total = pipe.recv()
        job = pickle.loads(pickled)
        with ranks.meeting_at(FolderStore(folder), number, total):
            job()
