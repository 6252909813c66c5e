"""What the documented functions return: plain data that also prints, and gives flat rows."""

import html
import io
from collections.abc import Callable, Iterable
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from romme_env.core.errors import printable
from romme_lab.common.output import flat

Data = dict[str, Any]

ROWS_SHOWN = 40
_WIDEST = 10_000


class Results(dict[str, Any]):
    """A dictionary of what `--json` prints. `rows()` makes a table of it."""

    def __init__(self, data: Data, rows: str | Callable[[Data], Iterable[Data]]) -> None:
        super().__init__(data)
        self._rows = rows  # the key that holds them, or a function that finds them

    def rows(self) -> list[Data]:
        """Flat rows for `pandas.DataFrame`. An interval `x_ci` becomes `x_low` and `x_high`."""
        rows = self[self._rows] if isinstance(self._rows, str) else self._rows(self)
        return [flat(row) for row in rows]

    def __repr__(self) -> str:
        lines, headers, rows = self._shown()
        columns = (Column(Text(header)) for header in headers)
        table, text = Table(*columns, box=box.SIMPLE_HEAD), io.StringIO()
        for row in rows:
            table.add_row(*map(Text, row))
        Console(file=text, width=_WIDEST, force_jupyter=False).print(table)
        return "\n".join([*lines, *filter(None, map(str.rstrip, text.getvalue().splitlines()))])

    def _repr_html_(self) -> str:
        def tagged(tag: str, texts: list[str]) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        lines, headers, rows = self._shown()
        body = "".join(f"<tr>{tagged('td', row)}</tr>" for row in rows)
        return f"{tagged('p', lines)}<table><tr>{tagged('th', headers)}</tr>{body}</table>"

    def _shown(self) -> tuple[list[str], list[str], list[list[str]]]:
        """The lines above the table, and those of its columns that differ between rows."""
        single = flat({key: one for key, one in self.items() if not isinstance(one, dict)})
        about = {key: one for key, one in single.items() if not isinstance(self.get(key), list)}
        title = str(about.pop("format", "")).removeprefix("romme-")
        facts = ", ".join(
            f"{key} {_text(one)}" for key, one in about.items() if "version" not in key
        )
        verdicts = [one["verdict"] for one in self.get("pairs", self.get("questions", []))]
        lines, rows = [f"{title}: {facts}", *map(printable, verdicts)], self.rows()
        keys = list(dict.fromkeys(key for row in rows for key in row))
        headers = [key for key in keys if any(row.get(key) != rows[0].get(key) for row in rows)]
        if len(rows) > ROWS_SHOWN:
            lines.append(f"The first {ROWS_SHOWN} of {len(rows):,} rows; rows() has all.")
        cells = [[_text(row.get(key)) for key in headers or keys] for row in rows[:ROWS_SHOWN]]
        return lines, headers or keys, cells


def _text(value: Any) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if isinstance(value, float) else printable(str(value))
