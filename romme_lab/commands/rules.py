"""`romme rules`"""

import shutil
import textwrap
from itertools import groupby
from typing import Annotated, Any

from typer import Argument

from romme_lab.commands.options import JsonOption
from romme_lab.terminal import print_table

LEGEND = "† marks our own choice, where the source is silent or contradicts itself."
WIDEST_TEXT = 100


def rules(
    first: Annotated[
        str | None, Argument(metavar="[RULES]", help="A preset or a file to explain.")
    ] = None,
    second: Annotated[
        str | None, Argument(metavar="[OTHER]", help="Another, to show what differs.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the presets, explain one ruleset, or show how two differ."""
    from romme_lab.output import header, print_result
    from romme_lab.rulebook.explain import compare, explain, list_presets

    result: dict[str, Any]
    if first is None:
        result, show = {"presets": list_presets()}, _print_presets
    elif second is None:
        result, show = {"name": first} | explain(first), _print_explanation
    else:
        result = {"first": first, "second": second, "differences": compare(first, second)}
        show = _print_differences
    print_result(header("rules") | result, as_json, show)


def _print_presets(result: dict[str, Any]) -> None:
    rows = []
    for preset in result["presets"]:
        options = preset["options"]
        players = f"{options['min_players']}–{options['max_players']}"
        opening = str(options["opening_points"])
        rows.append([preset["name"], players, opening, options["scoring"], _source(preset)])
    print_table(["preset", "players", "opening", "scoring", "source"], rows, labels=5)
    print("`romme rules NAME` explains one, and `romme rules NAME OTHER` compares two.")


def _print_explanation(result: dict[str, Any]) -> None:
    if result["changes"]:
        changes = ", ".join(_setting(*change) for change in result["changes"].items())
        _say(f"{result['name']} is {result['preset']} with {changes}.")
    undated = "" if result["edition"] else " (edition not known)"
    _say(f"{result['preset']}: {_source(result)}{undated}.")
    for note in (*result["notes"], LEGEND):
        _say(note)
    for topic, sentences in groupby(result["sentences"], lambda sentence: sentence["topic"]):
        print(f"\n{topic}")
        for sentence in sentences:
            setting = _setting(sentence["option"], sentence["value"])
            changed = ", changed" * sentence["is_changed"]
            _say(f"{sentence['text']} ({setting}{changed})", _bullet(sentence))
    print("\nOther choices")
    for text in result["other_choices"]:
        _say(text, "† ")


def _print_differences(result: dict[str, Any]) -> None:
    if not result["differences"]:
        print(f"{result['first']} and {result['second']} are the same rules.")
        return
    _say(LEGEND)
    for difference in result["differences"]:
        print(f"\n{difference['option']}")
        for side in ("first", "second"):
            found = difference[side]
            meaning = (
                f"{str(found['value']).lower()}. {found['text']}" if found["text"] else "unset."
            )
            _say(f"{result[side]}: {meaning}", _bullet(found))


def _source(entry: dict[str, Any]) -> str:
    return f"{entry['source']}, {entry['edition']}" if entry["edition"] else entry["source"]


def _setting(option: str, value: object) -> str:
    return f"{option} = {str(value).lower()}"


def _bullet(sentence: dict[str, Any]) -> str:
    return "† " if sentence["is_choice"] else "- "


def _say(text: str, bullet: str = "") -> None:
    width = min(shutil.get_terminal_size((WIDEST_TEXT, 0)).columns, WIDEST_TEXT)
    print(
        textwrap.fill(
            text,
            width,
            initial_indent=bullet,
            subsequent_indent=" " * len(bullet),
            break_on_hyphens=False,
            break_long_words=False,
        )
    )
