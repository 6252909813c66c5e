"""`romme rules`"""

from itertools import groupby
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from romme_lab.commands.options import JsonOption
from romme_lab.common.terminal import print_paragraph, print_table, setting

LEGEND = "† marks our own choice, where the source is silent or contradicts itself."


def rules(
    first: Annotated[
        str | None, Argument(metavar="RULES", help="A preset or a file to explain.")
    ] = None,
    second: Annotated[
        str | None, Argument(metavar="OTHER", help="Another, to show what differs.")
    ] = None,
    template: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="Write a rules file to start from, with every option explained."
        ),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """List the presets, explain one ruleset, or show how two differ."""
    from romme_lab.common.output import header, print_result
    from romme_lab.rulebook.explain import compare, explain, list_presets

    if template is not None:
        return _write_template(template, first, second)
    result: dict[str, Any]
    if first is None:
        result, show = {"presets": list_presets()}, _print_presets
    elif second is None:
        result, show = {"name": first} | explain(first), _print_explanation
    else:
        result = {"first": first, "second": second, "differences": compare(first, second)}
        show = _print_differences
    print_result(header("rules") | result, as_json, show)


def _write_template(path: Path, first: str | None, second: str | None) -> None:
    from romme_env import InputError, load_rules
    from romme_lab.common.output import save_text
    from romme_lab.rulebook.template import template

    if second is not None:
        raise InputError("a template starts from one ruleset, not from two")
    if path.exists():
        raise InputError(f"{path} exists; choose another file")
    save_text(path, template(load_rules() if first is None else load_rules(first)))
    print(f"Edit {path}, and pass it wherever --rules is asked for.")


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
        changes = ", ".join(setting(*change) for change in result["changes"].items())
        print_paragraph(f"{result['name']} is {result['preset']} with {changes}.")
    for reason in result["idle"]:
        print_paragraph(f"{reason}.")
    undated = "" if result["edition"] else " (edition not known)"
    print_paragraph(f"{result['preset']}: {_source(result)}{undated}.")
    for note in (*result["notes"], LEGEND):
        print_paragraph(note)
    for topic, sentences in groupby(result["sentences"], lambda sentence: sentence["topic"]):
        print(f"\n{topic}")
        for sentence in sentences:
            written = setting(sentence["option"], sentence["value"])
            changed = ", changed" if sentence["is_changed"] else ""
            print_paragraph(f"{sentence['text']} ({written}{changed})", _bullet(sentence))
    print("\nOther choices")
    for text in result["other_choices"]:
        print_paragraph(text, "† ")


def _print_differences(result: dict[str, Any]) -> None:
    if not result["differences"]:
        print(f"{result['first']} and {result['second']} are the same rules.")
        return
    print_paragraph(LEGEND)
    for difference in result["differences"]:
        print(f"\n{difference['option']}")
        for side in ("first", "second"):
            found = difference[side]
            meaning = (
                f"{str(found['value']).lower()}. {found['text']}" if found["text"] else "unset."
            )
            print_paragraph(f"{result[side]}: {meaning}", _bullet(found))


def _source(entry: dict[str, Any]) -> str:
    return f"{entry['source']}, {entry['edition']}" if entry["edition"] else entry["source"]


def _bullet(sentence: dict[str, Any]) -> str:
    return "† " if sentence["is_choice"] else "- "
