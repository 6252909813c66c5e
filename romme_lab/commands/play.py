"""`romme play`"""

import time
from contextlib import closing, suppress
from pathlib import Path
from shlex import quote
from typing import TYPE_CHECKING, Annotated

from rich.console import Console
from typer import Argument, Option

from romme_lab.commands.options import EpisodeOverride, LanguageOption, PlayersOption, RulesOverride

if TYPE_CHECKING:
    from romme_lab.table.saving import SavedGame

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
    from romme_env.core.jobs import load_engine
    from romme_env.core.rules import DEFAULT_PRESET
    from romme_lab.common.languages import speaking
    from romme_lab.table.party import Party
    from romme_lab.table.saving import SavedGame

    if port is not None and not web:
        raise InputError("--port needs --web")
    setup = {"rules": rules, "players": players, "episode": episode, "seat": seat, "seed": seed}
    if resume and (given := [flag for flag, value in setup.items() if value is not None]):
        raise InputError(f"--{given[0]} cannot change a game that has begun")
    load_engine()  # so that no move waits for it
    if adviser != PRETRAINED:  # which takes seconds to load, and is never misspelt
        load_player(adviser)
    if resume is None:
        party = Party.new(
            opponents or [], rules or DEFAULT_PRESET, players, episode or "round", seat or 0, seed
        )
        game = SavedGame(party, save)
    else:
        game = SavedGame.resumed(resume, opponents or [], save)
    with closing(game), speaking(lang):
        if web:
            _serve(game, adviser, DEFAULT_PORT if port is None else port, lang)
        elif game.party.played.is_over:
            raise InputError(f"{resume}: the game is over; `romme replay` shows it")
        else:
            _converse(game, adviser)


def _serve(game: "SavedGame", adviser: str, port: int, language: str) -> None:
    from romme_env.core.language import tr
    from romme_lab.common.languages import speaking
    from romme_lab.table.web.server import HOST, listen, serving

    with listen(port) as socket:
        game.save()  # a bad place is refused before the first move
        with serving(socket, game, adviser, language) as room, suppress(KeyboardInterrupt):
            address = f"http://{HOST}:{socket.getsockname()[1]}/"
            print(tr("The table is at {address}", address=address))
            print(tr("The game is saved in {path}. Ctrl-C stops.", path=game.path), flush=True)
            while True:
                time.sleep(60)
    with closing(room.game), speaking(room.language):
        room.game.save_or_print()
        _say_goodbye(room.game, " --web")


def _say_goodbye(game: "SavedGame", flags: str = "") -> None:
    from romme_env.core.language import tr

    file, party = quote(str(game.path)), game.party
    if party.played.is_over:
        print(tr("Saved. To watch it: romme replay {file}", file=file))
        print(tr("To learn from it: romme review {file} --seat {seat}", file=file, seat=party.you))
    else:
        command = f"romme play{flags} --resume {file}"
        print(tr("Saved. To go on: {command}", command=command))


def _converse(game: "SavedGame", adviser: str) -> None:
    from romme_env import InputError
    from romme_env.core.language import tr
    from romme_lab.rulebook.explain import heading_of
    from romme_lab.table.terminal.dialogue import Dialogue
    from romme_lab.table.terminal.screen import Screen

    def keep() -> None:
        try:
            game.save()
        except InputError as error:
            screen.tell(tr("The game is not saved: {reason}", reason=error), "yellow")

    with suppress(ImportError):
        import readline  # noqa: F401  (gives input() its editing keys; Windows has its own)
    game.save()  # a bad place is refused before the first move
    party, screen = game.party, Screen(Console())
    title = f"{heading_of(party.game.rules.preset)}: {', '.join(party.labels)}."
    screen.tell(" ".join([title, tr("Type help for the moves.")]))
    try:
        Dialogue(party, adviser, screen, input, keep).run()
    except (EOFError, KeyboardInterrupt):
        print()
    finally:
        game.save_or_print()
    _say_goodbye(game)
