"""A study in the terminal."""

from typing import Any

from romme_lab.common.terminal import print_paragraph, print_table
from romme_lab.reports import sheets

SWITCHES = {"a trained agent": "Leave out --no-agent", "fine-tuning": "Add --fine-tune"}


def print_study(result: dict[str, Any]) -> None:
    print(f"{result['title']} (seed {result['seed']}, {result['games']:,} rounds or matches)")
    for caution in result["cautions"]:
        _say(caution, bullet="! ")
    for question in result["questions"]:
        print(f"\n== {question['title']} ==")
        for line in question["verdict"].splitlines():
            _say(line, bullet="- ")
        print()
        terms = sheets.new_terms(result, question)
        _say(*terms, question["note"], *sheets.players(question), sheets.legend(question))
        for sheet in filter(lambda sheet: sheet.is_main, sheets.sheets(question)):
            print(f"\n{sheet.title}")
            for setting, results in sheet.groups.items():
                print(f"{setting}: {sheets.sample(results)}")
                print_table(sheet.headers, map(sheet.row, results))
        for sentence in question["summary"] if question["kind"] == "suggestion" else ():
            _say(sentence)
    if result["adaptation"]:
        print("\n== How far can the adapted players be trusted? ==")
    for one in result["adaptation"]:
        _say(one["sentence"], bullet="- ")
    print()
    for name, need in result["skipped"].items():
        print(f"The question {name!r} was left out: it needs {need}. {SWITCHES[need]} to ask it.")


def _say(*sentences: str, bullet: str = "") -> None:
    print_paragraph(" ".join(filter(None, sentences)), bullet)
