"""What a run changes about its process for as long as it trains."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from agents.signals import stopping_signals
from romme_env import InputError


@contextmanager
def failed_writes(folder: Path) -> Iterator[None]:
    """TensorBoard's thread prints a traceback, and its next call raises the same error here."""
    former = threading.excepthook
    threading.excepthook = lambda fault: isinstance(fault.exc_value, OSError) or former(fault)
    try:
        yield
    except ConnectionError:
        raise
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror or error}. The last checkpoint is kept for --resume"
        ) from None
    finally:
        threading.excepthook = former


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then round alike whatever the number of cores, and the network is too small for more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


@contextmanager
def deferred_signals() -> Iterator[threading.Event]:
    """The first signal only sets the event, so that an update is never saved half done."""
    stop = threading.Event()

    def handle(number: int, _: object) -> None:
        # A terminal that closes hangs up twice.
        if stop.is_set() and number in (signal.SIGINT, signal.SIGTERM):
            raise KeyboardInterrupt
        stop.set()

    signals = stopping_signals()
    former = {number: signal.signal(number, handle) for number in signals}
    try:
        yield stop
    finally:
        for number, handler in former.items():
            signal.signal(number, handler)
