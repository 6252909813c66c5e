"""`romme review`"""

from typing import Annotated, Any

from rich.console import Console
from rich.text import Text
from typer import Option

from romme_lab.commands.options import (
    DetailsOption,
    JsonOption,
    LanguageOption,
    RecordArgument,
    SeedOption,
)
from romme_lab.common.terminal import print_paragraph, print_table, progress_bar


def review(
    record: RecordArgument,
    seat: Annotated[
        int | None, Option(help="List only this player's turns.", show_default="everyone's")
    ] = None,
    round: Annotated[
        int | None, Option(help="Only this round of a match, from 1.", show_default="all")
    ] = None,
    player: Annotated[str, Option(help="Who judges: an agent or a bot.")] = "pretrained",
    turns: Annotated[int, Option(help="The most turns to list.")] = 10,
    playouts: Annotated[
        int | None,
        Option(
            help="For each round. More of them find smaller mistakes.", show_default="by the rules"
        ),
    ] = None,
    details: DetailsOption = False,
    seed: SeedOption = 0,
    lang: LanguageOption = "en",
    as_json: JsonOption = False,
) -> None:
    """List the costliest turns of a game, each with a better one, and tell luck from play."""
    from agents.spec import load_player
    from romme_env.core.files import naming, read_json
    from romme_env.game.records import is_match_record
    from romme_lab.common.languages import speaking
    from romme_lab.common.output import print_result
    from romme_lab.review import review as find

    with speaking(lang):
        with naming(record):
            data = read_json(record)
        adviser = load_player(player)
        with naming(record), progress_bar("review") as progress:
            result = find(
                data,
                adviser,
                seat=seat,
                round=round,
                turns=turns,
                playouts=playouts,
                seed=seed,
                progress=progress,
            )
        print_result(
            result, as_json, lambda _: _print_review(result, is_match_record(data), details)
        )


def _with_reasons(steps: list[str], reasons: list[str]) -> str:
    return f"{', '.join(steps)} ({'; '.join(reasons)})"


def _print_review(result: dict[str, Any], is_match: bool, has_details: bool) -> None:
    from romme_env.core.language import tr
    from romme_lab.common.card_text import with_cards
    from romme_lab.review.report import review_in_words

    words, console = review_in_words(result, is_match), Console(soft_wrap=True)
    for turn in words["turns"]:
        console.print(Text(f"{turn['title']}, {turn['name']}: {turn['verdict']}", "bold"))
        rows = {
            tr("hand"): " ".join(turn["hand"]),
            tr("table"): " / ".join(turn["table"]),
            tr("pile"): " ".join(turn["top"]),
            tr("played"): _with_reasons(turn["played"], turn["played_reasons"]),
            tr("better"): _with_reasons(turn["better"], turn["reasons"]),
            tr("figures"): turn["loss"] if has_details else "",
        }
        for label, text in rows.items():
            if text:
                console.print(Text(f"  {label:10}", "dim") + with_cards(text, "not dim"))
        console.print()
    if not words["turns"]:
        print(words["none"])
    if words["results"]:
        first = 0 if is_match else 1  # a lone round needs no number
        print_table(
            [tr("round"), "", *words["columns"]][first:],
            ([str(one["round"]), one["name"], *one["figures"]][first:] for one in words["results"]),
            2 - first,
        )
    print_paragraph(words["method"])
