"""The `romme` command."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Annotated

import typer

from agents import ranks
from romme_lab.commands.advise import advise
from romme_lab.commands.benchmark import benchmark
from romme_lab.commands.compile import compile
from romme_lab.commands.exploit import exploit
from romme_lab.commands.odds import odds
from romme_lab.commands.play import play
from romme_lab.commands.replay import replay
from romme_lab.commands.review import review
from romme_lab.commands.rules import rules
from romme_lab.commands.serve import serve
from romme_lab.commands.study import study
from romme_lab.commands.tournament import tournament
from romme_lab.commands.train import train
from romme_lab.common.process import plain_messages, stoppable
from romme_lab.common.terminal import INTERRUPTED, printable

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)
COMMANDS = (
    *(train, tournament, benchmark, study, exploit, odds, rules),
    *(play, advise, replay, review, serve, compile),
)
for command in COMMANDS:
    app.command()(command)


def _print_version(wanted: bool) -> None:
    if wanted:
        from romme_env import __version__

        print(f"romme-env {__version__}")
        raise typer.Exit


@app.callback()
def _romme(
    version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Train, compare and study players of German Rommé, or play against them.

    To begin, try `romme play`, `romme train` or `romme tournament pretrained expert`.
    `romme COMMAND --help` explains each.
    """


@contextmanager
def _one_voice() -> Iterator[None]:
    """Under torchrun, only the first rank prints."""
    if ranks.is_first():
        yield
        return
    with open(os.devnull, "w") as void, redirect_stdout(void), redirect_stderr(void):
        yield


def main(arguments: list[str] | None = None) -> None:
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # workers fill the cores, and networks are small
    try:
        with ranks.joined(), _one_voice(), plain_messages(), stoppable():
            # Typer would expand a joker's * into file names on Windows.
            app(arguments, prog_name="romme", windows_expand_args=False)
    except SystemExit as end:
        is_playing = any(not one.daemon for one in threading.enumerate()[1:])
        if end.code == INTERRUPTED and arguments is None and is_playing:
            # Python would wait for the threads, which compiled code can keep for minutes.
            sys.stdout.flush()
            os._exit(INTERRUPTED)
        raise
    except (ValueError, OSError) as error:
        from romme_env import InputError  # not at the top, so that --help is quick

        if not isinstance(error, InputError | OSError):
            raise
        print(f"romme: {printable(str(error))}", file=sys.stderr)
        sys.exit(1)
