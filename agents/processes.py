"""What all worker processes share, in training and in measuring. Loky starts them."""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker

import psutil

from agents.signals import stopping_signals

PROCESS_SIZE = 500_000_000  # bytes, with torch
WORKER_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",  # the workers fill the cores
    "PYTHONUNBUFFERED": "1",  # what a bot printed must outlast a kill
    "PYTHONHASHSEED": "0",  # the order of a set must not change a bot's moves
    "PYTHONSAFEPATH": "1",  # a random.py in the working folder is not Python's
}


@contextmanager
def starting_workers() -> Iterator[None]:
    """Those that start within the block hold back signals to stop, until `become_worker`."""
    with ExitStack() as restoring:
        for setting in WORKER_ENVIRONMENT.items():  # loky's own helper processes need it too
            restoring.enter_context(environment(*setting))
        if sys.platform != "win32":
            resource_tracker.ensure_running()  # whose start would unblock them
            former = signal.pthread_sigmask(signal.SIG_BLOCK, stopping_signals())
            restoring.callback(signal.pthread_sigmask, signal.SIG_SETMASK, former)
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
        for program in psutil.Process().children(recursive=True):  # such as an outside bot
            with suppress(psutil.Error):
                program.kill()
        os._exit(0)

    threading.Thread(target=end_with_the_parent, daemon=True).start()
    # Signals are for the parent. A bot's own child processes would inherit SIG_IGN.
    for number in stopping_signals():
        signal.signal(number, lambda *_: None)
    if sys.platform != "win32":
        signal.pthread_sigmask(signal.SIG_SETMASK, [])
    os.dup2(2, 1)  # stdout may be reserved for JSON
