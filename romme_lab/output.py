"""Results as JSON and CSV. Both say how they came about."""

import csv
import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TextIO

from agents import ranks
from romme_env import InputError, Rules, __version__
from romme_env.files import naming

FORMAT_VERSION = 1
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def header(kind: str) -> dict[str, Any]:
    return {"format": f"romme-{kind}", "format_version": FORMAT_VERSION, "version": __version__}


def provenance(kind: str, rules: Rules, seed: int) -> dict[str, Any]:
    """The keys with which every measurement starts."""
    return header(kind) | {"rules": rules.preset, "options": rules.overrides(), "seed": seed}


def to_json(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2, allow_nan=False)


class CsvWriter:
    """Takes rows as dictionaries. An interval `x_ci` becomes the columns `x_low` and `x_high`."""

    def __init__(self, file: TextIO) -> None:
        self._file = file
        self._writer: csv.DictWriter[str] | None = None

    def write(self, rows: Iterable[dict[str, Any]]) -> None:
        for cells in map(_cells, rows):
            if self._writer is None:
                self._writer = csv.DictWriter(self._file, list(cells))
                self._writer.writeheader()
            self._writer.writerow(cells)


@contextmanager
def csv_file(path: str | os.PathLike[str] | None) -> Iterator[CsvWriter | None]:
    """Open it before the work, so that a bad path is refused at once."""
    if path is None:
        yield None
        return
    # Spreadsheets need the byte-order mark to read umlauts.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        yield CsvWriter(file)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft that takes the file's place only if all goes well, and only on the first rank."""
    target = Path(path).resolve()
    with naming(os.fspath(path)):
        if target.exists() and not target.is_file():
            raise InputError("not a plain file")
        folder = TemporaryDirectory(
            dir=target.parent if ranks.is_first() else None, prefix=".romme-"
        )
    with folder:
        yield Path(folder.name) / target.name
        if ranks.is_first():
            (Path(folder.name) / target.name).replace(target)


def separate_files(*paths: Path | None) -> None:
    given = [path.resolve() for path in paths if path]
    if len(set(given)) < len(given):
        raise InputError("the outputs need a file each")


def _cells(row: dict[str, Any]) -> dict[str, Any]:
    cells = {}
    for key, value in row.items():
        if key.endswith("_ci"):
            cells[f"{key[:-3]}_low"], cells[f"{key[:-3]}_high"] = value
        elif isinstance(value, dict | list):
            cells[key] = json.dumps(value, ensure_ascii=False)
        elif isinstance(value, str) and value.lstrip(" ").startswith(_FORMULA_STARTS):
            cells[key] = f"'{value}"  # a spreadsheet would run it
        else:
            cells[key] = value
    return cells
