"""Reading the files that users give us, and writing files that are never half written."""

import io
import json
import os
import re
import secrets
import tomllib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from numbers import Integral
from pathlib import Path
from typing import IO, Any

from romme_env.core.errors import InputError, quoted

MEGABYTE = 1_000_000
LARGEST_TOML = MEGABYTE
LARGEST_JSON = 100 * MEGABYTE
_DRAFT = ".romme-{}.partial"
OPEN_DRAFTS: set[Path] = set()  # for a process that has to end at once


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Turns a failure to read or accept something into an error that says what it was."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None
    except json.JSONDecodeError as error:
        raise InputError(f"{source}: {error}") from None


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    with _parsing(), open(path, "rb") as file:
        content = io.BytesIO(_read(file, LARGEST_TOML))
        text = io.TextIOWrapper(content, "utf-8-sig").read()
        try:
            return tomllib.loads(text, parse_float=whole_if_it_is)
        except tomllib.TOMLDecodeError as error:
            raise InputError(_with_line(error, text)) from None


def whole_if_it_is(text: str | float) -> int | float:
    """People write a million steps as 1e6."""
    number = float(text)
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def read_json(path: str | os.PathLike[str]) -> Any:
    with _parsing(), open(path, "rb") as file:
        return load_json(file)


def load_json(file: IO[bytes]) -> Any:
    return parse_json(_read(file, LARGEST_JSON))


def parse_json(text: str | bytes) -> Any:
    with _parsing():
        return json.loads(text, object_pairs_hook=_without_repeats)


def check_version(found: object, newest: int) -> None:
    if not isinstance(found, Integral) or isinstance(found, bool):
        raise InputError(f"the format version must be a whole number, not {quoted(found)}")
    if not 1 <= int(found) <= newest:
        raise InputError(
            f"format version {quoted(found)} is unknown; "
            f"this romme-env reads up to version {newest}"
        )


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A draft that takes the file's place if the block ends well.

    Whenever the process dies, the file is either the old one or the new one.
    """
    target = plain_file(path)
    draft = target.with_name(_DRAFT.format(secrets.token_hex(8)))
    file = draft.open("xb")
    OPEN_DRAFTS.add(draft)
    try:
        yield file
        file.flush()
        os.fsync(file.fileno())
        file.close()
        draft.replace(target)
    finally:
        with suppress(OSError):  # a full disk would fail again, and hide the first error
            file.close()
        draft.unlink(missing_ok=True)
        OPEN_DRAFTS.discard(draft)


def write_whole(path: str | os.PathLike[str], content: bytes) -> None:
    with replacing(path) as file:
        file.write(content)


def plain_file(path: str | os.PathLike[str]) -> Path:
    """Where the path leads. A folder or a device must not be replaced."""
    target = Path(path).resolve()
    if target.exists() and not target.is_file():
        raise InputError("not a plain file")
    return target


def remove_drafts(folder: Path) -> None:
    """Those that a killed process left behind. Nobody else may be writing to the folder."""
    for draft in folder.rglob(_DRAFT.format("*")):
        draft.unlink(missing_ok=True)


def _read(file: IO[bytes], most: int) -> bytes:
    content = file.read(most + 1)
    if len(content) > most:
        raise InputError(f"larger than the limit of {most // MEGABYTE} MB")
    return content


def _with_line(error: tomllib.TOMLDecodeError, text: str) -> str:
    """The library names the line only by its number, or as the end of the document."""
    lines, number = text.rstrip().split("\n"), re.search(r"at line (\d+)", str(error))
    line = lines[: int(number[1])][-1] if number else lines[-1]
    return f'{error}: {quoted(line)}. Lines look like key = "word", key = 1000 or key = true'


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    entries = dict(pairs)
    if len(entries) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise InputError(f"the key {quoted(key)} stands twice")
    return entries


@contextmanager
def _parsing() -> Iterator[None]:
    try:
        yield
    except UnicodeDecodeError:
        raise InputError("not UTF-8 text; save it as UTF-8") from None
    except RecursionError:
        raise InputError("nested too deeply") from None
    except ValueError as error:
        raise InputError(str(error)) from None
