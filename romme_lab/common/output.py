"""Results as JSON and CSV, and the files that they go to."""

import codecs
import csv
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import Any

from agents import ranks
from romme_env import InputError, Rules, __version__
from romme_env.core.files import naming, plain_file, replacing

FORMAT_VERSION = 1
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")


def header(kind: str) -> dict[str, Any]:
    return {"format": f"romme-{kind}", "format_version": FORMAT_VERSION, "version": __version__}


def provenance(kind: str, rules: Rules, seed: int) -> dict[str, Any]:
    """The keys with which every measurement starts."""
    return header(kind) | {"rules": rules.preset, "options": rules.overrides(), "seed": seed}


def to_json(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2, allow_nan=False)


def print_result(
    result: dict[str, Any], as_json: bool, print_for_people: Callable[[dict[str, Any]], None]
) -> None:
    if as_json:
        print(to_json(result))
    else:
        print_for_people(result)


class CsvWriter:
    """Takes rows as dictionaries. An interval `x_ci` becomes the columns `x_low` and `x_high`."""

    def __init__(self, write: Callable[[str], None]) -> None:
        self._file = SimpleNamespace(write=write)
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
    with text_file(path, "utf-8-sig") as write:
        yield CsvWriter(write)


@contextmanager
def text_file(
    path: str | os.PathLike[str], encoding: str = "utf-8"
) -> Iterator[Callable[[str], None]]:
    """Gives a function that writes. Any failure names the file, and leaves an earlier one whole.

    Under torchrun only the first rank writes.
    """
    encoder = codecs.getincrementalencoder(encoding)("backslashreplace")

    def write(text: str) -> None:
        with naming(path):
            file.write(encoder.encode(text))

    if not ranks.is_first():
        with naming(path):
            plain_file(path)  # so that all ranks refuse it alike
        yield lambda _: None
        return
    with ExitStack() as draft:
        with naming(path):
            file = draft.enter_context(replacing(path))
        yield write
        with naming(path):
            draft.close()  # a full disk may show only now


def save_text(path: str | os.PathLike[str], text: str) -> None:
    with text_file(path) as write:
        write(text)


def save_record(path: str | os.PathLike[str], record: dict[str, Any]) -> None:
    save_text(path, f"{json.dumps(record)}\n")


class NotWritten(InputError):
    """The work is done, and `result` holds what it found, but a file could not be written."""

    def __init__(self, message: str, result: dict[str, Any] | None = None) -> None:
        super().__init__(message)
        self.result = result or {}


class Outputs:
    """A file that fails costs neither the result nor another file."""

    def __init__(self) -> None:
        self.failures: list[str] = []

    @contextmanager
    def trying(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.failures.append(str(error))

    def result_of(self, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
        try:
            return work()
        except NotWritten as error:
            self.failures.append(str(error))
            return error.result

    def report(self, result: dict[str, Any]) -> dict[str, Any]:
        if self.failures:
            raise NotWritten("; ".join(dict.fromkeys(self.failures)), result)
        return result


def save_csv(path: str | os.PathLike[str] | None, rows: Iterable[dict[str, Any]]) -> None:
    with csv_file(path) as export:
        if export:
            export.write(rows)


def check_outputs(*paths: Path | None) -> None:
    """Before the work, so that a bad path is refused at once."""
    separate_files(*paths)
    for path in filter(None, paths):
        with naming(path), TemporaryFile(dir=plain_file(path).parent):
            pass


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
