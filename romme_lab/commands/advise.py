"""`romme advise`"""

import sys
from typing import Annotated, Any

from typer import Argument, Option

from romme_lab.commands.options import JsonOption, RulesOverride, SeedOption
from romme_lab.common.terminal import print_table, progress_bar, rules_title

_MOMENTS = {"draw": "before the draw", "play": "after the draw", "knock": "asked to knock"}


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
        bool, Option("--opened", help="You have opened, though --mine names no meld.")
    ] = False,
    pile: Annotated[
        str | None, Option(metavar="CARDS", help="As much as you remember, the top card last.")
    ] = None,
    opponent: Annotated[
        list[int] | None,
        Option(metavar="N", help="The size of a hand. Once for each opponent, clockwise."),
    ] = None,
    drawn: Annotated[bool, Option("--drawn", help="You have drawn from the stock.")] = False,
    picked: Annotated[
        str | None, Option(metavar="CARD", help="You have picked this up from the pile.")
    ] = None,
    stock_size: Annotated[
        int | None, Option(help="Cards in the stock.", show_default="all that are not named")
    ] = None,
    rules: RulesOverride = None,
    player: Annotated[str, Option(help="Whom to ask: an agent or a bot.")] = "pretrained",
    turns: Annotated[int, Option(help="How many turns to list.")] = 5,
    samples: Annotated[int, Option(help="Samples of the hidden cards for each turn.")] = 400,
    seed: SeedOption = 0,
    as_json: JsonOption = False,
) -> None:
    """Name the best turns in a real game, of which you know only your own cards.

    For example: `romme advise --hand "7h 8h 9h kc ks kd 2s 5d" --mine "2c 3c 4c" --pile "4c 10h"`
    """
    from romme_env import InputError, load_rules
    from romme_lab.advice import advise as ask
    from romme_lab.common.output import print_result

    if file is None and hand is None:
        raise InputError('name your cards, as in --hand "7h 8h 9h kc …", or a situation\'s file')
    flags: dict[str, Any] = {"hand": hand, "pile": pile, "opponents": opponent, "picked": picked}
    flags |= {"opened": opened or None, "drawn": drawn or None, "stock_size": stock_size}
    flags["table"] = _melds(mine, 0) + _melds(table, 1) or None
    if rules is not None:
        loaded = load_rules(rules)
        flags |= {"rules": loaded.preset, "options": loaded.overrides()}
    situation = _situation(file, {key: value for key, value in flags.items() if value is not None})
    with progress_bar("Playing out") as progress:
        result = ask(situation, player, turns=turns, samples=samples, seed=seed, progress=progress)
    print_result(result, as_json, _print_advice)


def _melds(flags: list[str] | None, owner: int) -> list[dict[str, Any]]:
    texts = [text for flag in flags or () for text in flag.split("/") if text.strip()]
    return [{"owner": owner, "cards": text} for text in texts]


def _situation(file: str | None, flags: dict[str, Any]) -> Any:
    from romme_env.core.files import load_json, naming, read_json
    from romme_lab.advice import as_situation

    if file is None:
        return flags
    with naming("stdin" if file == "-" else file):
        data = load_json(sys.stdin.buffer) if file == "-" else read_json(file)
        return as_situation(data | flags if isinstance(data, dict) else data)


def _print_advice(result: dict[str, Any]) -> None:
    from agents.evaluation.statistics import Estimate

    best = result["turns"][0]
    print(f"{rules_title(result)}, {_MOMENTS[result['phase']]}. The best turn:")
    print(*(f"  {step}" for step in best["steps"]), sep="\n")
    if best["goes_out"]:
        print("That goes out.")
    print_table(
        ["turn", "value", "behind the best"],
        (
            [
                ", ".join(turn["steps"]) + " †" * turn["is_own_choice"],
                f"{turn['value']:+z.1f}",
                "" if turn is best else Estimate.read(turn, "behind").text("z.1f"),
            ]
            for turn in result["turns"]
        ),
    )
    print(f"Points of margin over {result['samples']:,} samples, with 95 % intervals.", end=" ")
    print(f"† is {result['player']}'s own choice.")
