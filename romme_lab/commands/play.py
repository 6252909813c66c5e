"""`romme play`"""

import itertools
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from typer import Argument, Option

from romme_lab.commands.options import EpisodeOverride, LanguageOption, PlayersOption, RulesOverride

if TYPE_CHECKING:
    from romme_lab.playing.party import Party
    from romme_lab.playing.screen import Screen

DEFAULT_PORT = 8613


def play(
    opponents: Annotated[
        list[str] | None,
        Argument(
            metavar="OPPONENT",
            help="level-1 (a beginner) to level-5, or any other player of a tournament. "
            "Copies of the last fill the table.",
            show_default="pretrained",
        ),
    ] = None,
    rules: RulesOverride = None,
    players: PlayersOption = None,
    episode: EpisodeOverride = None,
    seat: Annotated[
        int | None, Option(help="Your place. Seat 0 moves first.", show_default="0")
    ] = None,
    seed: Annotated[int | None, Option(help="Decides the cards.", show_default="random")] = None,
    adviser: Annotated[str, Option(metavar="PLAYER", help="Whom `hint` asks.")] = "pretrained",
    save: Annotated[
        Path | None,
        Option(metavar="FILE", help="A new file for the record.", show_default="game-N.json"),
    ] = None,
    resume: Annotated[
        Path | None, Option(metavar="FILE", help="Go on with the game in this record.")
    ] = None,
    web: Annotated[bool, Option("--web", help="Play in the browser.")] = False,
    port: Annotated[
        int | None, Option(help="For --web; 0 is any free one.", show_default=str(DEFAULT_PORT))
    ] = None,
    lang: LanguageOption = "en",
) -> None:
    """Play a round or a match, in the terminal or in the browser.

    Type moves as you would say them: `draw`, `meld 7h 8h 9h`, `Herz Dame`. `help` lists them.
    The game is saved as you go.
    """
    from agents.spec import PRETRAINED, load_player
    from romme_env import InputError
    from romme_env.core.claims import stamp
    from romme_env.core.rules import DEFAULT_PRESET
    from romme_lab.common.languages import speaking
    from romme_lab.common.output import save_record
    from romme_lab.playing.party import Party
    from romme_lab.playing.screen import Screen

    if port is not None and not web:
        raise InputError("--port needs --web")
    setup = {"rules": rules, "players": players, "episode": episode, "seat": seat, "seed": seed}
    for flag in [flag for flag, value in setup.items() if resume and value is not None]:
        raise InputError(f"--{flag} cannot change a game that has begun")
    as_read = None if resume is None else stamp(resume)
    if resume is None:
        party = Party.new(
            opponents or [], rules or DEFAULT_PRESET, players, episode or "round", seat or 0, seed
        )
    else:
        party = Party.resumed(resume, opponents or [])
    if adviser != PRETRAINED:  # which takes seconds to load, and is never misspelt
        load_player(adviser)
    if party.played.is_over and not web:
        raise InputError(f"{resume}: the game is over; `romme replay` shows it")
    file = save or party.file
    claim = _record_at(file, as_read if file == resume else None) if file else _unused_record()
    with claim as path, speaking(lang):
        if web:
            _serve(party, adviser, path, DEFAULT_PORT if port is None else port, lang)
        else:
            save_record(path, party.record())  # a bad place is refused before the first move
            _converse(party, adviser, Screen(Console()), path)
        _say_goodbye(party, path, web)


def _serve(party: "Party", adviser: str, path: Path, port: int, language: str) -> None:
    from romme_env.core.language import tr
    from romme_lab.common.output import save_record
    from romme_lab.web.server import HOST, listen, server_for

    with listen(port) as socket:
        save_record(path, party.record())
        server = server_for(party, adviser, language, lambda: save_record(path, party.record()))
        address = f"http://{HOST}:{socket.getsockname()[1]}/"
        print(tr("The table is at {address}", address=address))
        print(tr("The game is saved in {path}. Ctrl-C stops.", path=path), flush=True)
        try:
            with suppress(KeyboardInterrupt):
                server.run([socket])
        finally:
            _save_or_print(party, path)


def _say_goodbye(party: "Party", path: Path, web: bool) -> None:
    from romme_env.core.language import tr

    file = quote(str(path))
    if party.played.is_over:
        print(tr("Saved. To watch it: romme replay {file}", file=file))
        print(tr("To learn from it: romme review {file} --seat {seat}", file=file, seat=party.you))
    else:
        command = f"romme play{' --web' * web} --resume {file}"
        print(tr("Saved. To go on: {command}", command=command))


def _converse(party: "Party", adviser: str, screen: "Screen", path: Path) -> None:
    from romme_env import InputError
    from romme_env.core.language import tr
    from romme_lab.common.output import save_record
    from romme_lab.playing.dialogue import Dialogue

    def keep() -> None:
        try:
            save_record(path, party.record())
        except InputError as error:
            screen.tell(tr("The game is not saved: {reason}", reason=error), "yellow")

    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() its editing keys; Windows has its own)
    screen.tell(
        f"{party.game.rules.preset}: {', '.join(party.labels)}. " + tr("Type help for the moves.")
    )
    try:
        Dialogue(party, adviser, screen, input, keep).run()
    except (EOFError, KeyboardInterrupt):
        print()
    finally:
        _save_or_print(party, path)


def _save_or_print(party: "Party", path: Path) -> None:
    from romme_env import InputError
    from romme_lab.common.output import save_record

    try:
        save_record(path, party.record())
    except InputError as error:
        print(json.dumps(party.record()), file=sys.stderr)
        raise InputError(f"{error}. Copy the line above into a file to keep the game") from None


@contextmanager
def _record_at(path: Path, as_read: tuple[int, int] | None) -> Iterator[Path]:
    """Claims a new file, or the one that had this stamp when the game was read from it."""
    from romme_env.core.claims import InUse, claimed, stamp

    with claimed(path):
        if stamp(path) == as_read:
            yield path
        elif as_read:
            raise InUse(f"{path}: another process has saved since; resume again")
        else:
            raise InUse(f"{path} exists; choose another file, or go on with --resume")


@contextmanager
def _unused_record() -> Iterator[Path]:
    from romme_env.core.claims import InUse

    with ExitStack() as held:
        for number in itertools.count(1):
            with suppress(InUse):
                path = held.enter_context(_record_at(Path(f"game-{number}.json"), None))
                break
        yield path
