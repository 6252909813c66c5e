"""Strategy files, the built-in ones among them. docs/strategies.md describes the format."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict, Field

from romme_env.core.errors import InputError, misplaced, quoted, unknown, validated
from romme_env.core.files import check_version, naming, read_toml
from romme_env.players.bots import split_name
from romme_env.players.strategies.habits import Habit, Strategy

FILE_VERSION = 1
HABITS = ("open_at_once", "delay_opening", "play_jokers", "hold_jokers")

StrategyLike: TypeAlias = (
    str | os.PathLike[str] | Strategy | Habit | Sequence[Habit] | Mapping[str, Any]
)

_BUILT_IN = Path(__file__).with_name("builtin")
_FILE_NAME = re.compile(r"(?P<path>.+?\.toml)(?P<values>:[^/\\]*)?", re.I)


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    version: int = FILE_VERSION
    base: str | None = Field(None, min_length=1)
    parameters: dict[str, Any] = {}
    habit: Any = []


def is_strategy_file(name: str) -> bool:
    """Whether the name is FILE.toml, or FILE.toml:n=7."""
    return _FILE_NAME.fullmatch(name.strip()) is not None


def load_strategy(name: str | os.PathLike[str]) -> Strategy:
    """The strategy of this `name`: a file, or one of `HABITS`. "wait.toml:n=7" sets a parameter.

    Raises `InputError`, with the file and the habit, if it cannot be read.
    """
    text = os.fspath(name).strip()
    if found := _FILE_NAME.fullmatch(text):
        label, values = found["path"], found["values"] or ""
        path = Path(label)
    else:
        label, _, values = text.partition(":")
        label = label.lower()
        path = _BUILT_IN / f"{label}.toml"
        if label not in HABITS:
            raise InputError(f"{unknown('habit', text, HABITS)} (Or name a FILE.toml.)")
    with naming(label):
        return _from_data(read_toml(path), label).with_parameters(
            split_name(f":{values.lstrip(':')}")[1]
        )


def as_strategy(habit: StrategyLike) -> Strategy:
    """From a name or file, from one habit or several, or from the keys of a file."""
    if isinstance(habit, Strategy):
        return habit
    if isinstance(habit, str | os.PathLike):
        return load_strategy(habit)
    if isinstance(habit, Mapping):
        return _from_data(dict(habit), "strategy")
    if isinstance(habit, Habit):
        return Strategy([habit], name=str(habit))
    if isinstance(habit, list | tuple) and habit:
        return Strategy(habit)
    raise unknown("habit", habit, HABITS)


def write_strategy(strategy: Strategy, comment: str = "") -> str:
    """The text of its file."""

    def lines(table: Mapping[str, Any]) -> list[str]:
        return [f"{key} = {json.dumps(table[key], ensure_ascii=False)}" for key in table]

    data = strategy.as_data()
    head = {"version": FILE_VERSION} | ({"base": strategy.base} if strategy.base else {})
    parts = [[f"# {line}".rstrip() for line in comment.splitlines()] + lines(head)]
    if data["parameters"]:
        parts.append(["[parameters]", *lines(data["parameters"])])
    parts += [["[[habit]]", *lines(habit)] for habit in data["habit"]]
    return "\n\n".join("\n".join(part) for part in parts) + "\n"


def _from_data(data: dict[str, Any], name: str) -> Strategy:
    check_version(data.get("version", FILE_VERSION), FILE_VERSION)
    file = validated(_File, data)
    if not (isinstance(file.habit, list) and all(isinstance(one, dict) for one in file.habit)):
        raise InputError(f"begin each habit with the line [[habit]], not with {quoted(file.habit)}")
    if strays := sorted(file.parameters.keys() & {"base", "version"}):
        raise misplaced(strays[0], "parameters")
    habits = [_habit(number, keys) for number, keys in enumerate(file.habit, 1)]
    strategy = Strategy(habits, file.parameters, base=file.base, name=name)
    if not (habits or file.base):
        raise InputError("it has neither a base nor a [[habit]]")
    return strategy


def _habit(number: int, keys: dict[str, Any]) -> Habit:
    with naming(f"habit {number}"):
        if strays := sorted(keys.keys() - Habit.__annotations__.keys()):
            if strays[0] in _File.model_fields:
                raise misplaced(strays[0], "habit")
            raise unknown("key", strays[0], Habit.__annotations__)
        return Habit(**keys)
