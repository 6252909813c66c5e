"""`romme advise`"""

import sys
from typing import Annotated, Any

from typer import Argument, Option

from romme_lab.commands.options import (
    DetailsOption,
    JsonOption,
    LanguageOption,
    RulesOverride,
    SeedOption,
)
from romme_lab.common.terminal import print_paragraph, progress_bar, rules_title


def advise(
    file: Annotated[
        str | None,
        Argument(metavar="FILE", help="A situation as JSON, or - for stdin. Flags override it."),
    ] = None,
    hand: Annotated[
        str | None, Option(metavar="CARDS", help="Your cards, with any that you have just taken.")
    ] = None,
    table: Annotated[
        list[str] | None,
        Option(metavar="MELDS", help="The others' melds, separated by / or in several flags."),
    ] = None,
    mine: Annotated[
        list[str] | None,
        Option(metavar="MELDS", help="Your own melds, if you have opened."),
    ] = None,
    opened: Annotated[
        bool | None,
        Option(help="Whether you have opened.", show_default="by --mine and the hand's size"),
    ] = None,
    pile: Annotated[
        str | None, Option(metavar="CARDS", help="As much as you remember, the top card last.")
    ] = None,
    opponent: Annotated[
        list[int] | None,
        Option(metavar="N", help="The size of a hand. Once for each opponent, clockwise."),
    ] = None,
    drawn: Annotated[
        bool | None,
        Option(help="Whether you have drawn from the stock.", show_default="by the hand's size"),
    ] = None,
    picked: Annotated[
        str | None, Option(metavar="CARD", help="You have picked this up from the pile.")
    ] = None,
    on_turn: Annotated[
        int | None,
        Option(metavar="N", help="You may knock, and the Nth player after you is on turn."),
    ] = None,
    stock_size: Annotated[
        int | None, Option(help="Cards in the stock.", show_default="all that are not named")
    ] = None,
    rules: RulesOverride = None,
    move: Annotated[
        str | None,
        Option(
            metavar="TURN", help='A turn of your own to price, such as "meld 7h-9h, discard 2s".'
        ),
    ] = None,
    player: Annotated[str, Option(help="Whom to ask: an agent or a bot.")] = "pretrained",
    turns: Annotated[int, Option(help="How many turns to list.")] = 5,
    samples: Annotated[int, Option(help="Samples of the hidden cards for each turn.")] = 400,
    details: DetailsOption = False,
    seed: SeedOption = 0,
    lang: LanguageOption = "en",
    as_json: JsonOption = False,
) -> None:
    """Name the best turns in a real game, of which you know only your own cards.

    For example: `romme advise --hand "7h 8h 9h kc ks kd 2s 5d" --mine "2c-4c" --pile "4c 10h"`
    """
    from romme_env import InputError, load_rules
    from romme_lab.advice import advise as ask
    from romme_lab.common.languages import speaking
    from romme_lab.common.output import print_result

    if file is None and hand is None:
        raise InputError('name your cards, as in --hand "7h 8h 9h kc …", or a situation\'s file')
    with speaking(lang):
        flags: dict[str, Any] = {
            "hand": _cards("hand", hand),
            "pile": _cards("pile", pile),
            "table": _melds("mine", mine, 0) + _melds("table", table, None) or None,
            "opponents": opponent,
            "opened": opened,
            "drawn": drawn,
            "picked": picked,
            "on_turn": on_turn,
            "stock_size": stock_size,
        }
        if rules is not None:
            loaded = load_rules(rules)
            flags |= {"rules": loaded.preset, "options": loaded.overrides()}
        situation = _situation(file, {key: one for key, one in flags.items() if one is not None})
        with progress_bar("Playing out") as progress:
            result = ask(
                situation,
                player,
                move=move,
                turns=turns,
                samples=samples,
                seed=seed,
                language=lang,
                progress=progress,
            )
        print_result(result, as_json, lambda _: _print_advice(result, details))


def _cards(flag: str, text: str | None) -> str | None:
    from romme_env.core.files import naming
    from romme_env.core.spelling import read_words

    with naming(flag):
        return None if text is None else " ".join(read_words(text, is_typed=True))


def _melds(flag: str, given: list[str] | None, owner: int | None) -> list[dict[str, Any]]:
    texts = [text for one in given or () for text in one.split("/") if text.strip()]
    return [{"owner": owner, "cards": _cards(flag, text)} for text in texts]


def _situation(file: str | None, flags: dict[str, Any]) -> Any:
    from romme_env.core.files import load_json, naming, read_json
    from romme_lab.advice.advising import as_situation

    if file is None:
        return flags
    with naming("stdin" if file == "-" else file):
        data = load_json(sys.stdin.buffer) if file == "-" else read_json(file)
        return as_situation(data | flags if isinstance(data, dict) else data)


def _print_advice(result: dict[str, Any], has_details: bool) -> None:
    from rich.console import Console
    from rich.text import Text

    from romme_env.core.language import tr
    from romme_lab.advice.wording import figures_in_words, method_in_words, standing_in_words
    from romme_lab.common.card_text import with_cards

    console = Console(soft_wrap=True)
    shown = with_cards if console.is_terminal else Text  # other programs get the plain names
    moments = {
        "draw": tr("before the draw"),
        "play": tr("after the draw"),
        "knock": tr("asked to knock"),
    }
    print(f"{rules_title(result)}, {moments[result['phase']]}")
    for at, turn in enumerate(result["turns"]):
        standing = standing_in_words(turn, at == 0)
        if turn["is_your_move"]:
            standing = tr("{standing} (your move)", standing=standing)
        console.print(
            Text.assemble("\n", (f"{standing}: ", "bold"), shown(", ".join(turn["steps"])))
        )
        for reason in turn["reasons"]:
            console.print(shown(f"  - {reason}"))
        if has_details:
            print(f"  {figures_in_words(turn, at == 0)}")
    if has_details:
        print()
        print_paragraph(method_in_words(result["player"], result["samples"]))
