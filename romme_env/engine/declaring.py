"""The terms in which `options` declares the options of the rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum, StrEnum
from typing import Any, NamedTuple, Self, TypeAlias

Value: TypeAlias = bool | int | str  # as rules files write it


class Topic(StrEnum):
    DEALING = "Dealing"
    OPENING = "Opening"
    MELDS = "Melds"
    LAYING_OFF = "Laying off and swapping"
    DRAWING = "Drawing and discarding"
    ENDING = "Ending"
    SCORING = "Scoring"


class Choice(IntEnum):
    """The values of an option, each as `NAME = number, "its meaning"`."""

    meaning: str

    def __new__(cls, number: int, meaning: str) -> Self:
        member = int.__new__(cls, number)
        member._value_, member.meaning = number, meaning
        return member


class Setting(NamedTuple):
    """That an option has one of these values, or that it has none of them."""

    option: str
    values: tuple[Value, ...]
    is_negated: bool

    def holds(self, rules: Any) -> bool:
        return (getattr(rules, self.option) in self.values) != self.is_negated


class Below(NamedTuple):
    """That one option is less than another."""

    option: str
    other: str

    def holds(self, rules: Any) -> bool:
        return bool(getattr(rules, self.option) < getattr(rules, self.other))


class AnyOf(NamedTuple):
    settings: tuple[Setting | Below, ...]

    def holds(self, rules: Any) -> bool:
        return any(setting.holds(rules) for setting in self.settings)


Need: TypeAlias = Setting | Below | AnyOf


class Alike(NamedTuple):
    """Values of an option that give the same games, where all the conditions hold."""

    values: tuple[Value, ...]
    conditions: Sequence[Need]


@dataclass(frozen=True)
class Option:
    topic: Topic
    default: Value | None  # None lets the option stay unset, which the engine reads as 0
    meanings: Mapping[str, str]  # a sentence for each value; "N" stands for any number, as {}
    usual: Sequence[Value]  # what random rules draw from
    choices: Mapping[str, Choice] = field(default_factory=dict)
    within: tuple[int, int] | None = None  # the range of a number
    unit: int | None = 1  # what a network's input is divided by; None makes no input
    needs: Sequence[Need] = ()  # unless all of these hold, the option changes no game
    alike: Sequence[Alike] = ()
    refuses: Mapping[Value, Sequence[Setting]] = field(default_factory=dict)  # by its own value
    readings: Mapping[str, str] = field(default_factory=dict)  # our choices (†), as `meanings`


def is_(option: str, *values: Value) -> Setting:
    return Setting(option, values, False)


def is_not(option: str, *values: Value) -> Setting:
    return Setting(option, values, True)


def any_of(*settings: Setting | Below) -> AnyOf:
    return AnyOf(settings)


def settings_in(need: Need) -> tuple[Setting | Below, ...]:
    return need.settings if isinstance(need, AnyOf) else (need,)


def flag(topic: Topic, *, default: bool, true: str, false: str, **more: Any) -> Any:
    return Option(topic, default, {"true": true, "false": false}, (False, True), **more)


def choice(topic: Topic, default: Choice, **more: Any) -> Any:
    choices = {member.name.lower(): member for member in type(default)}
    meanings = {name: member.meaning for name, member in choices.items()}
    return Option(topic, default.name.lower(), meanings, tuple(choices), choices, **more)


def number(
    topic: Topic,
    meaning: str,
    *,
    default: int | None,
    within: tuple[int, int],
    unit: int | None = None,
    usual: Sequence[int] = (),
    special: Mapping[int, str] | None = None,
    **more: Any,
) -> Any:
    """`special` has the numbers that need a sentence of their own."""
    meanings = {"N": meaning} | {str(value): text for value, text in (special or {}).items()}
    return Option(topic, default, meanings, usual, within=within, unit=unit, **more)
