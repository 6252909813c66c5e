"""A study's result as CSV, and as one HTML page that needs no other file."""

import base64
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

from romme_env.core.files import naming
from romme_lab.common.output import save_csv, save_text
from romme_lab.reports import sheets
from romme_lab.reports.converting import as_study

_ABOUT = ("format", "format_version", "version", "study", "seed")
_COLUMNS = ("rules", "options", "seats", "episode", "setting", "label", "series")
_PLAYERS = ("subject", "opponents", "deals", "chosen")
_LONGEST_NAME = 100


def write_csv(result: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """A row for each metric, and one for each difference."""
    save_csv(path, csv_rows(result))


def csv_rows(result: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for question in result["questions"]:
        about = {key: result[key] for key in _ABOUT}
        about |= {"question": question["name"], "comparisons": question["comparisons"]}
        for one in question["results"]:
            row = about | {key: one.get(key) for key in _COLUMNS + _PLAYERS}
            for part, baseline in (("figures", None), ("differences", one["baseline"])):
                for name, entry in one[part].items():
                    yield row | {
                        "figure": name,
                        "baseline": baseline,
                        "value": entry["value"],
                        "value_ci": entry["ci"],
                        "joint_ci": entry.get("joint_ci", (None, None)),
                        "sign": entry.get("sign"),
                    }


def write_html(result: dict[str, Any], path: str | os.PathLike[str]) -> None:
    """The result is that of a study, a tournament or odds."""
    save_text(path, page(result))


def page(result: dict[str, Any], plots: Path | None = None) -> str:
    """Each plot is also saved in the folder `plots`, if one is given."""
    import jinja2

    from romme_lab.reports.plots import plot  # matplotlib takes half a second

    def picture(question: dict[str, Any], sheet: sheets.Sheet, is_narrow: bool = False) -> str:
        svg = plot(sheet, is_narrow)
        if plots and not is_narrow:
            with naming(plots):
                plots.mkdir(exist_ok=True)
            name = quote(question["name"], safe="")[:_LONGEST_NAME]
            save_text(plots / f"{name}-{sheet.topic}.svg", svg)
        return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"

    source = (Path(__file__).parent / "report.html.jinja").read_text(encoding="utf-8")
    template = jinja2.Template(
        source, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
    )
    return template.render(study=as_study(result), layout=sheets, picture=picture)
