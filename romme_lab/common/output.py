"""Results as JSON and CSV, and the files that they go to."""

import codecs
import csv
import errno
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import Any

from agents import ranks
from agents.evaluation.runner import Ending
from romme_env import InputError, Rules, __version__
from romme_env.core.claims import claimed
from romme_env.core.files import naming, plain_file, replacing

FORMAT_VERSION = 1
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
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


@contextmanager
def growing_csv(
    path: str | os.PathLike[str] | None, ending: Ending
) -> Iterator[Callable[[Iterable[dict[str, Any]]], None]]:
    """Gives a function that adds rows. An interval `x_ci` becomes the columns `x_low`, `x_high`.

    A file that fails is dropped, and `ending` says why. Without a path, rows go nowhere.
    """
    writer: csv.DictWriter[str] | None = None

    def write(rows: Iterable[dict[str, Any]]) -> None:
        nonlocal path, writer
        if path is None:
            return
        target, path = path, None  # unless these rows are written too
        with ending.writing(), draft.pop_all() as writing:
            for cells in map(_cells, rows):
                if writer is None:
                    # Spreadsheets need the byte-order mark to read umlauts.
                    file = SimpleNamespace(
                        write=writing.enter_context(text_file(target, "utf-8-sig"))
                    )
                    writer = csv.DictWriter(file, list(cells))
                    writer.writeheader()
                writer.writerow(cells)
            draft.push(writing.pop_all())
            path = target

    with ExitStack() as draft:
        yield write
        with ending.writing():
            draft.close()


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


def save_csv(path: str | os.PathLike[str] | None, rows: Iterable[dict[str, Any]]) -> None:
    """Without rows, an earlier file stays."""
    ending = Ending()
    with growing_csv(path, ending) as write:
        write(rows)
    ending.check()


@contextmanager
def own_folder(folder: str | os.PathLike[str] | None, ending: Ending) -> Iterator[None]:
    """Makes it and keeps other processes out. A full disk does not keep the work from starting."""

    def claim(folder: Path) -> None:
        try:
            with naming(folder):
                folder.mkdir(parents=True, exist_ok=True)
            held.enter_context(claimed(folder))
        except InputError as error:
            if not (isinstance(cause := error.__context__, OSError) and cause.errno in _NO_ROOM):
                raise
            ending.unwritten.append(str(error))

    with ExitStack() as held:
        if folder is not None:
            ranks.once(lambda: claim(Path(folder)))
        yield


def check_outputs(*paths: Path | None) -> None:
    """Before the work, so that a bad path is refused at once."""
    given = [path.resolve() for path in paths if path]
    if len(set(given)) < len(given):
        raise InputError("the outputs need a file each")
    for path in filter(None, paths):
        with naming(path), TemporaryFile(dir=plain_file(path).parent):
            pass


def flat(row: dict[str, Any]) -> dict[str, Any]:
    """An interval `x_ci` becomes `x_low` and `x_high`, and any other nested value JSON."""
    cells = {}
    for key, value in row.items():
        if key.endswith("_ci"):
            cells[f"{key[:-3]}_low"], cells[f"{key[:-3]}_high"] = value
        elif isinstance(value, dict | list):
            cells[key] = json.dumps(value, ensure_ascii=False)
        else:
            cells[key] = value
    return cells


def _cells(row: dict[str, Any]) -> dict[str, Any]:
    """A spreadsheet would run a text that starts like a formula."""
    return {
        key: f"'{one}"
        if isinstance(one, str) and one.lstrip(" ").startswith(_FORMULA_STARTS)
        else one
        for key, one in flat(row).items()
    }
