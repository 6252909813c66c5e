"""What the built-in studies find about the opening and about jokers."""

from typing import Any

from benchmarks.support.page import DOCS, Figures
from romme_lab.reports.claims import Claim, Claims
from romme_lab.reports.plots import plot
from romme_lab.reports.results import Answer, Row
from romme_lab.reports.sheets import Section, sample
from romme_lab.studies import study
from romme_lab.studies.questions.thumb import OWN, RULE

CELLS = DOCS.parent / "build" / "findings"  # a stopped run goes on from these
DEALS = 3000
THUMB_TABLES = {"opening": [2, 3], "jokers": [2]}


def when(name: str, scale: float) -> Figures:
    """A row for each ruleset and level, and a column for each habit."""
    answer, note = _ask(name, "when", scale, deals=DEALS)
    varied = [row for row in answer.results if row.differences]
    found = {(row.setting, row.series, row.label): _margin(row) for row in varied}
    labels = list(dict.fromkeys(row.label for row in varied))
    rows = [
        [setting, series, *(found[setting, series, label] for label in labels)]
        for setting, series in dict.fromkeys(row.place for row in varied)
    ]
    sheet = Section(answer).first
    assert sheet is not None
    return Figures(["table", "among", *labels], rows, note, plot(sheet))


def rules_of_thumb(name: str, scale: float) -> Figures:
    answer, note = _ask(name, "thumb", scale, players=THUMB_TABLES[name])
    own, ruled = ([one for one in answer.results if one.label == label] for label in (OWN, RULE))
    rows = [
        [rule.setting, rule.rule, _margin(rule), _margin(agent)]
        for agent, rule in zip(own, ruled, strict=True)
    ]
    return Figures(["table", "rule", "the rule gains", "the agent's timing gains"], rows, note)


def _ask(name: str, question: str, scale: float, **options: Any) -> tuple[Answer, str]:
    """The answer, and a note that says how to repeat it."""
    result = study(name, only=question, scale=scale, out=CELLS / f"{name}-{question}", **options)
    answer, words = Answer.model_validate(result["questions"][0]), [name, "--only", question]
    for option, value in options.items():
        words += [f"--{option} {one}" for one in (value if isinstance(value, list) else [value])]
    return answer, f"`romme study {' '.join(words)}`: {sample(Claims(answer).all)}."


def _margin(row: Row) -> str:
    return Claim(row, "margin", is_difference=True).cell
