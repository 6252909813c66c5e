"""A result as CSV, and as one HTML page that needs no other file."""

import base64
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from romme_env.core.files import naming
from romme_lab.common.output import save_csv, save_text
from romme_lab.reports.converting import as_report
from romme_lab.reports.metrics import TOPICS
from romme_lab.reports.results import Report
from romme_lab.reports.sheets import Glossary, Section, Sheet

_ABOUT = ("format", "format_version", "version", "study", "seed")
_COLUMNS = ("rules", "options", "seats", "episode", "setting", "label", "series")
_PLAYERS = ("subject", "opponents", "deals", "chosen")
_LONGEST_NAME = 100
_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


def write_csv(result: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """Saves a study's `result` at `path`, with a row for each metric and for each difference."""
    save_csv(path, figure_rows(result))


def write_html(result: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """Saves the `result` of a study, a tournament or odds as a page at `path`."""
    save_text(path, page(result))


def page(result: dict[str, Any], plots: Path | None = None) -> str:
    """Each plot is also saved in the folder `plots`, if one is given, in place of earlier ones."""
    # Matplotlib takes half a second to import.
    from romme_lab.pages.rendering import render_page
    from romme_lab.reports.plots import players_in, plot

    def picture(sheet: Sheet, is_narrow: bool = False) -> str:
        svg = plot(sheet, is_narrow, players)
        if plots and not is_narrow:
            with naming(plots):
                plots.mkdir(exist_ok=True)
            name = quote(sheet.source.answer.name, safe="")[:_LONGEST_NAME]
            save_text(file := plots / f"{name}-{sheet.topic}.svg", svg)
            written.add(file)
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"

    report, written = as_report(result), set[Path]()
    players = players_in(row for answer in report.questions for row in answer.results)
    sections = list(map(Section, report.questions))
    values = {"report": report, "sections": sections, "picture": picture, "explain": Glossary()}
    text = render_page("reports/report.html.jinja", _POLICY, **values)
    if plots:
        ours = {file for topic in (*TOPICS, "answer") for file in plots.glob(f"*-{topic}.svg")}
        for stale in ours - written:
            with naming(stale):
                stale.unlink()
    return text


def figure_rows(result: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for answer in Report.model_validate(result).questions:
        about = {key: result[key] for key in _ABOUT} | {"complete": result.get("complete", True)}
        about |= {"question": answer.name, "comparisons": answer.comparisons}
        for row in answer.results:
            cells = about | {key: getattr(row, key) for key in _COLUMNS + _PLAYERS}
            for figures, baseline in ((row.figures, None), (row.differences, row.baseline)):
                for name, figure in figures.items():
                    yield cells | {
                        "episode": figure.episode or row.episode,
                        "deals": figure.deals or row.deals,
                        "figure": name,
                        "baseline": baseline,
                        "value": figure.value,
                        "value_ci": figure.ci,
                        "joint_ci": figure.joint_ci or (None, None),
                        "sign": figure.sign,
                    }
