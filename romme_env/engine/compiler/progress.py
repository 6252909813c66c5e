"""Tells the user that the engine is compiling, and how far it is."""

import sys
import time
from contextlib import suppress
from functools import cache

COMPILING = "Compiling the Rommé engine for this job. It is kept, so this happens only once."
LONGEST_SILENCE = 10.0  # seconds, where stderr is no terminal


class Progress:
    """Counts the functions of each entry point as they are compiled."""

    def __init__(self) -> None:
        self._label, self._functions, self._began, self._said = "", 0, 0.0, 0.0

    def begin(self, name: str, number: int, total: int) -> None:
        say_once(COMPILING)
        self._label, self._began = f"{name} ({number} of {total})", self._began or time.monotonic()
        self._said = self._said or self._began

    def count_function(self) -> None:
        self._functions += 1
        now = time.monotonic()
        state = f"  {self._label}: {self._functions} functions after {now - self._began:.0f} s"
        if _is_terminal():
            _write(f"\r{state:60}")
        elif now - self._said > LONGEST_SILENCE:
            self._said = now
            _write(f"{state}\n")

    def end(self) -> None:
        if self._functions and _is_terminal():
            _write(f"\r{'':60}\r")
        self._functions, self._began, self._said = 0, 0.0, 0.0


PROGRESS = Progress()


@cache
def say_once(message: str) -> None:
    _write(f"{message}\n")


def _is_terminal() -> bool:
    return sys.stderr is not None and sys.stderr.isatty()


def _write(text: str) -> None:
    with suppress(OSError):  # a log on a full disk must not end the work
        print(text, end="", file=sys.stderr, flush=True)
