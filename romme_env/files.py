"""Reading the files that users give us."""

import json
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from romme_env.errors import InputError


@contextmanager
def naming(source: object) -> Iterator[None]:
    """Turns a failure to read or accept something into an error that says what it was."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{source}: {error.strerror or error}") from None
    except UnicodeDecodeError:
        raise InputError(f"{source}: not UTF-8 text; save it as UTF-8") from None
    except InputError as error:
        raise type(error)(f"{source}: {error}") from None
    except (tomllib.TOMLDecodeError, json.JSONDecodeError) as error:
        raise InputError(f"{source}: {error}") from None


def read_toml(path: str | os.PathLike[str]) -> dict[str, Any]:
    return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))


def read_json(path: str | os.PathLike[str]) -> Any:
    return json.loads(Path(path).read_text(encoding="utf-8-sig"))


def check_version(found: object, newest: int) -> None:
    if type(found) is not int or not 1 <= found <= newest:
        raise InputError(
            f"format version {found!r} is unknown; this romme-env reads up to version {newest}"
        )
