"""The errors that users see, and how their messages are worded."""

import difflib
import operator
from collections.abc import Iterable
from typing import Any

from pydantic import BaseModel, ValidationError


class InputError(ValueError):
    """A name, value or file that cannot be used. Nothing was changed."""


class IllegalAction(InputError):
    """A move that the rules do not allow now. The game is unchanged."""


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    choices = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), choices, n=1)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(choices)}"
    return InputError(f"unknown {what} {name!r}; {hint}")


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or getattr(value, "ndim", 0):
        raise InputError(f"{name} must be a whole number, not {value!r}")
    if not least <= operator.index(value) <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {value}")
    return operator.index(value)


def explain(error: ValidationError, model: type[BaseModel], what: str) -> InputError:
    """The first fault in one line. `what` is the users' word for a key of the model."""
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
        return unknown(what, key, model.model_fields)
    if fault["type"] == "missing":
        return InputError(f"the {what} {key!r} is missing")
    if fault["type"] == "value_error":
        return InputError(f"{key}: {fault['ctx']['error']}".removeprefix(": "))
    found = f"{key} = {fault['input']!r:.60}" if key else f"{fault['input']!r:.60}"
    return InputError(f"{found}: {fault['msg'][0].lower()}{fault['msg'][1:]}")
