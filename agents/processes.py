"""What all worker processes share, in training and in measuring. Loky starts them."""

import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

import psutil

from agents.signals import stopping_signals

PROCESS_SIZE = 500_000_000  # bytes, with torch
WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # the workers fill the cores
    "PYTHONHASHSEED": "0",  # the order of a set must not change a bot's moves
    "PYTHONSAFEPATH": "1",  # a random.py in the working folder is not Python's
}


@contextmanager
def starting_workers() -> Iterator[None]:
    """Those that start within the block ignore signals to stop, and leave them to this process."""
    with ExitStack() as restoring:
        for setting in WORKER_ENVIRONMENT.items():  # loky's own helper processes need it too
            restoring.enter_context(environment(*setting))
        for number in stopping_signals():
            restoring.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
        yield


@contextmanager
def environment(name: str, value: str | None) -> Iterator[None]:
    """Sets a variable for the block, unless the value is None."""

    def put(text: str | None) -> None:
        if text is None:
            os.environ.pop(name, None)
        else:
            os.environ[name] = text

    former = os.environ.get(name)
    put(value or former)
    try:
        yield
    finally:
        put(former)


def become_worker(parent: int) -> None:
    """From now on this process ends with its parent, however that ends, and prints to stderr."""

    def end_with_the_parent() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        os._exit(0)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    os.dup2(2, 1)  # stdout may be reserved for JSON
