"""The errors that users see, and how their messages are worded."""

import difflib
import operator
import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal, TypeVar, get_args, get_origin

import numpy as np
from pydantic import BaseModel, ValidationError

LONGEST_QUOTE = 60
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")

Model = TypeVar("Model", bound=BaseModel)


class InputError(ValueError):
    """A name, value or file that cannot be used. Nothing was changed."""


class IllegalAction(InputError):
    """A move that the rules do not allow now. The game is unchanged."""


def quoted(value: object) -> str:
    """The start of any value, on one line."""
    try:
        text = " ".join(repr(value).split())
    except (ValueError, RecursionError):  # Python refuses to write out the largest numbers
        return f"a huge {type(value).__name__}"
    return text if len(text) <= LONGEST_QUOTE else f"{text[:LONGEST_QUOTE]}…"


def printable(text: str) -> str:
    """With control characters spelt out, since a terminal would obey them."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def unknown(what: str, name: object, known: Iterable[str]) -> InputError:
    choices = {choice.lower(): choice for choice in known}
    typed = name[:LONGEST_QUOTE].strip().lower() if isinstance(name, str) else ""
    hint = f"choose from {', '.join(choices.values())}"
    if nearest := difflib.get_close_matches(typed, choices, n=1):
        hint = f"did you mean {choices[nearest[0]]!r}?"
    return InputError(f"unknown {what} {quoted(name)}; {hint}")


def misplaced(key: str, table: str) -> InputError:
    """In TOML, every line below a heading belongs to it."""
    return InputError(f"{key!r} stands within {table!r}; move it to the top, before any [heading]")


def one_of(what: str, name: object, known: Sequence[str]) -> str:
    if not isinstance(name, str) or name not in known:
        raise unknown(what, name, known)
    return name


def whole_number(name: str, value: Any, least: int, most: int) -> int:
    try:
        # Arrays and tensors of one element pass for numbers, and True for 1.
        if getattr(value, "ndim", 0) or "bool" in str(getattr(value, "dtype", type(value))):
            raise TypeError
        number = operator.index(value)
    except TypeError:
        raise InputError(f"{name} must be a whole number, not {quoted(value)}") from None
    if not least <= number <= most:
        raise InputError(f"{name} must be from {least} to {most}, not {quoted(number)}")
    return number


def validated(model: type[Model], data: Any, what: str = "key") -> Model:
    try:
        return model.model_validate(_as_typed(model, data))
    except ValidationError as error:
        raise _explain(error, model, what) from None
    except RecursionError:
        raise InputError("nested too deeply") from None


def _explain(error: ValidationError, model: type[BaseModel], what: str) -> InputError:
    """The first fault in one line. `what` is the users' word for a key of the model."""
    # A misspelt key also shows up as a missing one, and the misspelling is the cause.
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    place, key = fault["loc"], ".".join(map(str, fault["loc"]))[:LONGEST_QUOTE]
    if fault["type"] == "extra_forbidden":
        if len(place) > 1 and place[-1] in model.model_fields:
            return misplaced(str(place[-1]), str(place[0]))
        stray = unknown(what, place[-1], _type_at(model, place[:-1]).model_fields)
        return InputError(f"{'.'.join(map(str, place[:-1]))}: {stray}".removeprefix(": "))
    if fault["type"] == "literal_error":
        choices = get_args(_type_at(model, place))
        return InputError(f"{key}: {unknown('value', fault['input'], choices)}")
    if fault["type"] == "missing":
        return InputError(f"the {what} {key!r} is missing")
    if fault["type"] == "value_error":
        return InputError(f"{key}: {fault['ctx']['error']}".removeprefix(": "))
    found = f"{key} = {quoted(fault['input'])}".removeprefix(" = ")
    if fault["type"] == "model_type":
        return InputError(f"{found}: input should be an object with keys")
    return InputError(f"{found}: {fault['msg'][0].lower()}{fault['msg'][1:]}")


def _as_typed(kind: Any, value: Any) -> Any:
    """Sweeps come from NumPy, and people write "Anyone". Strict models refuse both."""
    if isinstance(value, dict):
        return {key: _as_typed(_type_at(kind, [key]), one) for key, one in value.items()}
    if isinstance(value, list):
        return [_as_typed(kind, one) for one in value]
    if isinstance(value, str) and value.strip().lower() in get_args(kind):
        return value.strip().lower()
    return value.item() if isinstance(value, np.generic) else value


def _type_at(model: type[BaseModel], place: Sequence[int | str]) -> Any:
    """The model or the choice of words that a path of keys leads to."""
    found: Any = model
    for key in place:
        if key in getattr(found, "model_fields", ()):
            found = found.model_fields[key].annotation
            while get_args(found) and get_origin(found) is not Literal:
                found = next(
                    inner for inner in reversed(get_args(found)) if inner is not type(None)
                )
    return found
