"""Runs the studies behind docs/findings.md, and rewrites its tables and plots: `make findings`."""

import argparse
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

from benchmarks.support import page
from benchmarks.support.page import Figures
from romme_env import PRESETS, InputError
from romme_env.core.errors import unknown
from romme_lab.reports.claims import Claim, Claims
from romme_lab.reports.metrics import METRICS
from romme_lab.reports.plots import plot
from romme_lab.reports.results import Answer, Row
from romme_lab.reports.sheets import Section, sample
from romme_lab.studies import study
from romme_lab.studies.questions.thumb import OWN, RULE

Rows = list[list[str]]

CELLS = page.DOCS.parent / "build" / "findings"  # a stopped run goes on from these
SEATS = {"rules": ["classic"], "players": [2, 3, 4]}
AGENT = "the agent"
RANKED_BY = {"unfairness": 1, "skill_edge": -1, "turns": 1}  # -1: the largest ranks first


def estimate(row: Row, name: str) -> str:
    return Claim(row, name, is_difference=True).cell


def changes(question: Answer, names: list[str], **only: list[str]) -> Rows:
    """A row for each table. `only` selects by `label` and `series`; what varies makes a column."""
    kept = [
        result
        for result in question.results
        if result.differences and all(getattr(result, key) in only[key] for key in only)
    ]
    found = {(one.setting, one.label, one.series): one for one in kept}
    settings, labels, series = (list(dict.fromkeys(part)) for part in zip(*found, strict=True))
    columns = list(product(labels, series, names))

    def heading(label: str, against: str, name: str) -> str:
        parts = [label] * (len(labels) > 1) + [f"against {against}"] * (len(series) > 1)
        return ", ".join(parts + [METRICS[name].title] * (len(names) > 1 or not parts))

    rows = [
        [setting, *(estimate(found[setting, *column[:2]], column[2]) for column in columns)]
        for setting in settings
    ]
    return [["table", *(heading(*column) for column in columns)], *rows]


def rules_of_thumb(question: Answer) -> Rows:
    rows = [["table", "rule", "the agent's timing, margin", "the rule, margin", "kept"]]
    own, ruled = ([one for one in question.results if one.label == label] for label in (OWN, RULE))
    for agent, rule in zip(own, ruled, strict=True):
        gain, kept = (one.differences["margin"] for one in (agent, rule))
        share = "no gain shown"
        if gain.sign == 1:
            share = f"{kept.estimate.mean / gain.estimate.mean:.0%}"
        figures = [estimate(one, "margin") for one in (agent, rule)]
        rows.append([rule.setting, rule.rule, *figures, share.replace("%", " %").replace("-", "−")])
    return rows


def ranking(question: Answer) -> Rows:
    """Of tables that the agent fills, with each preset's rank before each figure."""
    results = [one for one in question.results if one.series != "greedy"]
    results.sort(key=lambda one: float(one.figures["unfairness"].estimate.mean))

    def ranked(result: Row, name: str) -> str:
        values = [RANKED_BY[name] * one.figures[name].estimate.mean for one in results]
        rank = 1 + sum(value < values[results.index(result)] for value in values)
        return f"**{rank}.** {Claim(result, name, is_difference=False).cell}"

    rows = [
        [f"`{one.label}`", str(one.seats), *(ranked(one, name) for name in RANKED_BY)]
        for one in results
    ]
    return [["preset", "seats", *(METRICS[name].title for name in RANKED_BY)], *rows]


@dataclass(frozen=True)
class Part:
    study: str
    question: str
    options: dict[str, Any]
    layout: Callable[[Answer], Rows]
    picture: str = ""  # the topic whose plot is kept
    aside: dict[str, Any] | None = None  # the options of a second run, for further rows

    def ask(self, options: dict[str, Any], scale: float, out: Path) -> tuple[Answer, str]:
        """The results, and a note that says how to repeat them."""
        result = study(self.study, only=self.question, scale=scale, out=out, **options)
        question = Answer.model_validate(result["questions"][0])
        words = [f"romme study {self.study} --only {self.question}"]
        for option, value in options.items():
            words += [
                f"--{option} {one}" for one in (value if isinstance(value, list) else [value])
            ]
        return question, f"`{' '.join(words)}`: {sample(Claims(question).all)}."


def margin(**only: Any) -> Callable[[Answer], Rows]:
    return partial(changes, names=["margin"], **only)


def score(**only: Any) -> Callable[[Answer], Rows]:
    return partial(changes, names=["score"], **only)


BOTH = partial(changes, names=["score", "margin"], series=[AGENT])
PARTS = {
    "opening": Part("opening", "forced", SEATS | {"deals": 4000}, BOTH, "outcome"),
    "opening-thumb": Part("opening", "thumb", {"deals": 8000}, rules_of_thumb),
    "waiting": Part("opening", "waiting", SEATS, margin(label=["wait for a Hand-Rommé"])),
    "doubling": Part(
        "opening",
        "hand-romme",
        {"players": 2},
        margin(label=["wait until someone is nearly out"]),
    ),
    "jokers": Part("jokers", "forced", SEATS | {"deals": 4000}, BOTH),
    "joker-senses": Part(
        "jokers",
        "holding",
        SEATS | {"deals": 4000},
        margin(
            label=["hold from the start, until someone is nearly out", "hold after the opening"]
        ),
    ),
    "joker-thumb": Part("jokers", "thumb", {}, rules_of_thumb),
    "joker-worth": Part("jokers", "worth", SEATS, BOTH),
    "hoarding": Part("tips", "jokers", {}, score()),
    "open-early": Part("tips", "open-early", {}, score()),
    "middle-cards": Part("tips", "middle-cards", {}, score(label=["7 or 8"])),
    "watching": Part("tips", "watching", {}, score()),
    "high-cards": Part("tips", "high-cards", {}, score(label=["shed after 4 turns"])),
    "presets": Part(
        "balance",
        "presets",
        {"rules": [preset for preset in PRESETS if preset != "royal"]},
        ranking,
        "seats",
        aside={"rules": "royal", "deals": 100},  # its rounds take hundreds of turns
    ),
}


def regenerate(name: str, scale: float, docs: Path = page.DOCS, cells: Path = CELLS) -> Figures:
    part = PARTS[name]
    question, note = part.ask(part.options, scale, cells / name)
    results = question.results
    if part.aside:
        aside, its_note = part.ask(part.aside, scale, cells / f"{name}-aside")
        results, note = results + aside.results, f"{note} {its_note}"
    headers, *rows = part.layout(question.model_copy(update={"results": results}))
    table = Figures(headers, rows, note=note, names_machine=False)
    page.write(docs / "findings.md", name, table)
    if part.picture:
        sheets = Section(question).sheets
        sheet = next(one for one in sheets if one.topic == part.picture)
        (docs / "findings" / f"{name}.svg").write_text(plot(sheet), "utf-8")
    return table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.findings")
    parser.add_argument("parts", nargs="*", default=list(PARTS), help=", ".join(PARTS))
    parser.add_argument("--scale", type=float, default=1, help="multiplies all numbers of deals")
    options = parser.parse_args()
    for name in set(options.parts) - set(PARTS):
        parser.error(str(unknown("part", name, PARTS)))
    for name in options.parts:
        began, table = time.monotonic(), regenerate(name, options.scale)
        print(f"## {name} ({time.monotonic() - began:.0f} s)\n\n{table.markdown()}\n", flush=True)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
