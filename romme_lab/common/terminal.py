"""Tables and progress bars. Users' text is never read as markup."""

import shutil
import sys
import textwrap
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from datetime import timedelta
from typing import Any

from rich import box
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from rich.table import Table
from rich.text import Text

UNLIMITED_WIDTH = 10_000
WIDEST_TEXT = 100
FIRST_LOG, LONGEST_SILENCE = 5.0, 60.0  # seconds
INTERRUPTED = 130  # the exit status after Ctrl-C


def printable(text: str) -> str:
    from romme_env.core import errors  # not at the top, so that --help is quick

    return errors.printable(text)


def print_paragraph(text: str, bullet: str = "") -> None:
    wrapper = textwrap.TextWrapper(
        min(shutil.get_terminal_size((WIDEST_TEXT, 0)).columns, WIDEST_TEXT),
        initial_indent=bullet,
        subsequent_indent=" " * len(bullet),
        break_on_hyphens=False,
        break_long_words=False,
    )
    print(wrapper.fill(printable(text)))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], labels: int = 1) -> None:
    """The first `labels` columns hold words, and the others numbers."""
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for index, header in enumerate(headers):
        table.add_column(
            Text(printable(header)), justify="left" if index < labels else "right", overflow="fold"
        )
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH).print(table)


def setting(option: str, value: object) -> str:
    return f"{option} = {str(value).lower()}"


def rules_title(result: dict[str, Any]) -> str:
    changes = ", ".join(setting(*change) for change in result["options"].items())
    return f"{result['rules']} ({changes})" if changes else result["rules"]


def entrant_label(name: str, copies: int) -> str:
    return name if copies == 1 else f"{name} (each of {copies})"


@contextmanager
def progress_bar(title: str, unit: str = "") -> Iterator[Callable[[int, int], None]]:
    """Gives a function of the work done and planned. Whatever is printed goes to stderr.

    Where stderr is no terminal, long work gets a line now and then in place of the bar.
    """
    console, began, is_over = Console(stderr=True), time.monotonic(), threading.Event()
    columns = (*Progress.get_default_columns(), *([MofNCompleteColumn()] if unit else []))
    bar = Progress(*columns, console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task(title, total=None)

    def log() -> None:
        while not is_over.wait(min(max(time.monotonic() - began, FIRST_LOG), LONGEST_SILENCE)):
            done, planned, elapsed = (
                bar.tasks[0].completed,
                bar.tasks[0].total,
                time.monotonic() - began,
            )
            state = f"nothing is finished after {_duration(elapsed)}"
            if done and planned:
                count = f"{done:,} of {planned:,} {unit} " if unit else ""
                left = _duration(elapsed * (planned - done) / done)
                state = f"{count}done ({done / planned:.0%}), about {left} remain"
            with suppress(OSError):  # a log on a full disk must not end the work
                print(f"{title}: {state}", file=sys.stderr, flush=True)

    if not console.is_terminal:
        threading.Thread(target=log, daemon=True).start()
    try:
        with redirect_stdout(sys.stderr), bar:
            yield lambda done, planned: bar.update(task, completed=done, total=planned)
    except KeyboardInterrupt as interrupt:
        if interrupt.args:  # it names a bot, and Typer would drop that
            print(f"romme: {interrupt}", file=sys.stderr)
        raise
    finally:
        is_over.set()


def _duration(seconds: float) -> timedelta:
    return timedelta(seconds=round(min(seconds, timedelta.max.days)))
