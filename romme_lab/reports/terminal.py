"""A study in the terminal: all answers first, and then the tables behind them."""

from typing import Any

import numpy as np

from romme_lab.common.terminal import print_paragraph, print_table
from romme_lab.reports.claims import Claim, grouped
from romme_lab.reports.results import Report
from romme_lab.reports.sheets import Glossary, Section, Sheet

SWITCHES = {"a trained agent": "Leave out --no-agent", "fine-tuning": "Add --fine-tune"}
BAR_WIDTH = 25


def print_study(result: dict[str, Any]) -> None:
    """Prints what `romme_lab.studies.study` returned."""
    report = Report.model_validate(result)
    parts, explain = list(map(Section, report.questions)), Glossary()
    print(report.title)
    if report.warning:
        print_paragraph(report.warning, "! ")
    for section in parts:
        print(f"\n== {section.answer.title} ==")
        for line in section.lead:
            print_paragraph(line, "" if section.overview else "- ")
        if section.overview:
            lines = [line for one in section.overview.groups.items() for line in _headed(*one)]
            print_table(section.overview.headers, lines, labels=len(section.overview.headers))
        for line in section.rest:
            print_paragraph(line)
        if meanings := explain.of_verdict(section):
            print_paragraph(meanings, "  ")
        for card in section.cards:
            print(f"\n{card.title}:")
            for line in card.lines:
                print_paragraph(line, "    ")
            for line in [
                *card.notes,
                *([f"This advice is saved as {card.file}."] if card.file else []),
            ]:
                print_paragraph(line, "  ")
        if section is parts[0]:
            for caution in report.cautions:
                print_paragraph(caution, "! ")
            if section.first:
                _print_plot(section.first)
        for line in section.habits:
            print_paragraph(line, "  ")
    for section in parts:
        print(f"\n== In detail: {section.answer.title} ==")
        print_paragraph(" ".join(section.notes))
        for sheet in (sheet for sheet in section.sheets if sheet.is_main):
            print(f"\n{sheet.title}")
            if meanings := explain(sheet.headers):
                print_paragraph(meanings)
            for heading, claims in sheet.groups.items():
                print(heading)
                print_table(sheet.headers, sheet.table(claims))
        for line in section.summary if section.answer.kind == "suggestion" else ():
            print_paragraph(line)
    if report.adaptation:
        print("\n== How far can the adapted players be trusted? ==")
    for one in report.adaptation:
        print_paragraph(one.sentence, "- ")
    print(f"\nSeed {report.seed}, {report.games:,} {report.unit}.")
    for name, need in report.skipped.items():
        print(f"The question {name!r} was left out: it needs {need}. {SWITCHES[need]} to ask it.")


def _headed(heading: str, lines: list[list[str]]) -> list[list[str]]:
    return [[f"{heading}:"], *([f"  {first}", *rest] for first, *rest in lines)]


def _print_plot(sheet: Sheet) -> None:
    axes = grouped(sheet.claims, sheet.axis)
    width = max(len(sheet.label(claim.row)) for claim in sheet.claims)
    print(f"\n{sheet.title}")
    for heading, claims in sheet.groups.items():
        print(heading)
        for metric in sheet.metrics:
            if len(sheet.metrics) > 1:
                print(f" {sheet.heading(metric)}")
            for claim in (claim for claim in claims if claim.metric == metric):
                line = bar(claim, axes[sheet.axis(claim)])
                print(f"  {sheet.label(claim.row):{width}} {line}  {claim.cell}")


def bar(claim: Claim, alike: list[Claim]) -> str:
    """As in "  ──●──  │  ", on an axis that holds 0 and all the claims `alike`."""
    ends = np.append([one.estimate for one in alike], 0)
    ends = ends[np.isfinite(ends)]
    columns = np.interp(np.append(0, claim.estimate), (ends.min(), ends.max()), (0, BAR_WIDTH - 1))
    zero, mean, low, high = np.rint(columns).astype(int)
    line = np.full(BAR_WIDTH, " ")
    line[low : high + 1], line[zero] = "─", "│"
    line[mean] = "○" if claim.figure.sign == 0 else "●"
    return "".join(line)
