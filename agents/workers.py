"""Further processes on this machine, which join this one as ranks and never outlive it."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import cloudpickle

from agents import ranks
from romme_env import InputError

Worker = subprocess.Popen[bytes]
LAST_WORDS = 2  # seconds for a worker whose connection broke to end by itself


@contextmanager
def joined_by(job: Callable[[], object], total: int) -> Iterator[None]:
    """This process is the first of so many ranks. Each of the others runs the pickled job."""
    with ExitStack() as stack:
        workers = [stack.enter_context(_started()) for _ in range(1, total)]
        try:
            # The file is needed only to meet, so not even kill -9 leaves it behind later.
            with TemporaryDirectory(prefix="romme-", ignore_cleanup_errors=True) as folder:
                file = Path(folder, "ranks")
                # Unlike pickle, it takes a network's class from the user's script.
                pickled = cloudpickle.dumps(job)
                for number, worker in enumerate(workers, 1):
                    _instruct(worker, pickle.dumps((pickled, file, number, total)))
                # Only now, so that all import what the job needs at the same time.
                for worker in workers:
                    _wait_until_ready(worker)
                stack.enter_context(ranks.meeting_at(file, 0, total))
                ranks.gather(None)
            yield
        except ConnectionError as error:
            raise ConnectionError(_cause(workers)) from error


@contextmanager
def _started() -> Iterator[Worker]:
    """In a session of its own, so that Ctrl-C reaches only the first rank, which stops all."""
    worker = subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ
        | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "OMP_NUM_THREADS": "1"},
        start_new_session=True,
    )
    try:
        yield worker
    finally:
        worker.kill()
        worker.communicate()


def _instruct(worker: Worker, instructions: bytes) -> None:
    assert worker.stdin
    worker.stdin.write(instructions)
    worker.stdin.flush()


def _wait_until_ready(worker: Worker) -> None:
    assert worker.stdout
    if not worker.stdout.readline():
        raise ConnectionError


def _cause(workers: list[Worker]) -> str:
    """The others end with status 0 when they miss the one that died."""
    for number, worker in enumerate(workers, 1):
        with suppress(subprocess.TimeoutExpired):
            if status := worker.wait(LAST_WORDS):
                how = (
                    f"was killed by signal {-status}"
                    if status < 0
                    else f"failed with status {status}"
                )
                return f"worker {number} {how}"
    return "a worker cannot be reached"


def _work() -> None:
    def end_with_the_first() -> None:
        os.read(0, 1)
        os._exit(0)

    pickled, file, number, total = pickle.load(sys.stdin.buffer)
    threading.Thread(target=end_with_the_first, daemon=True).start()
    job = pickle.loads(pickled)
    print("ready", flush=True)
    os.dup2(2, 1)  # nobody reads the pipe any more
    # The first rank has the same error, and reports it.
    with (
        suppress(InputError, ConnectionError, KeyboardInterrupt),
        ranks.meeting_at(file, number, total),
    ):
        ranks.gather(None)
        job()


if __name__ == "__main__":
    _work()
