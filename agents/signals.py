"""The signals that ask a process to stop."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager


def stopping_signals() -> list[signal.Signals]:
    """Those that this thread may handle. Under `nohup`, a hang-up stays ignored."""
    if threading.current_thread() is not threading.main_thread():
        return []
    hang_up = getattr(signal, "SIGHUP", None)  # Windows has none
    is_heeded = hang_up is not None and signal.getsignal(hang_up) != signal.SIG_IGN
    return [signal.SIGINT, signal.SIGTERM, *([hang_up] if hang_up and is_heeded else [])]


@contextmanager
def deferred_signals() -> Iterator[threading.Event]:
    """The first signal only sets the event, so that no work is left half done."""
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
