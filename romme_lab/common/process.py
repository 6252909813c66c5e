"""What a command changes about its process: how it stops, and how it writes."""

import io
import os
import signal
import socket
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from agents.signals import stopping_signals
from romme_lab.common.terminal import INTERRUPTED, printable


@contextmanager
def plain_messages() -> Iterator[None]:
    """A warning is one line. Output is UTF-8, since a code page would lose a minus sign."""
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if isinstance(sys.stdin, io.TextIOWrapper):
        with suppress(io.UnsupportedOperation):  # it has been read from
            sys.stdin.reconfigure(errors="replace")
    said = set()

    def say(text: object, *_: object, **__: object) -> None:
        if str(text) not in said:
            said.add(str(text))
            print(f"romme: {printable(str(text))}", file=sys.stderr)

    with warnings.catch_warnings():
        warnings.showwarning = say  # type: ignore[assignment]
        yield


@contextmanager
def stoppable() -> Iterator[None]:
    """Every signal to stop cleans up as Ctrl-C does, and a second Ctrl-C ends all at once.

    Python handles no signal while compiled code runs, so a thread counts them as they arrive.
    """
    signals = stopping_signals()
    with ExitStack() as stack:
        for number in signals:
            stack.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        if signals:
            arrivals, writer = socket.socketpair()
            stack.enter_context(writer).setblocking(False)
            stack.callback(signal.set_wakeup_fd, signal.set_wakeup_fd(writer.fileno()))
            threading.Thread(target=_end_at_second_interrupt, args=[arrivals], daemon=True).start()
        yield


def _end_at_second_interrupt(arrivals: socket.socket) -> None:
    interrupts = 0
    with arrivals:
        while interrupts < 2:
            if not (numbers := arrivals.recv(64)):
                return
            interrupts += numbers.count(signal.SIGINT)
    files = sys.modules.get("romme_env.core.files")  # an import could wait for the main thread
    for draft in list(getattr(files, "OPEN_DRAFTS", ())):
        with suppress(OSError):
            draft.unlink()
    os._exit(INTERRUPTED)
