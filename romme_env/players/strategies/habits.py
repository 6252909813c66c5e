"""What a strategy is: habits, and the parameters that their conditions name."""

import hashlib
import json
import keyword
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, Self

import numpy as np

from romme_env.core.arrays import Array
from romme_env.core.errors import InputError, one_of, quoted, unknown, whole_number
from romme_env.core.files import naming
from romme_env.players.strategies import conditions
from romme_env.players.strategies.facts import FACTS, Facts, check_fact

MOVES = {
    "open": "make the opening",
    "meld": "lay a new meld, once you have opened",
    "lay_off": "add a card to a meld on the table",
    "swap_joker": "free a joker from a meld, or under robbing take one",
    "play_joker": "put any joker from your hand on the table, in the opening too",
    "play_last_joker": "put the last joker in your hand on the table, in the opening too",
    "play_joker_after_opening": "put a joker from your hand on the table, once you have opened",
    "pickup": "take the top card of the pile instead of drawing",
    "knock": "take the card just discarded out of turn, with a penalty card",
    "discard": "choose this card as the discard",
}
CARD_MOVES = ("pickup", "knock", "discard")
MOST_HABITS = 100


@dataclass(frozen=True, kw_only=True)
class Habit:
    """Never or always make one of `MOVES`, when a condition holds.

    Give the move as either `never` or `always`. `when` is a text such as "turn < 5 and not opened",
    or a function of one case's facts such as `lambda facts: facts.turn < 5`. Without it, the habit
    holds everywhere. An unknown move raises `InputError`.
    """

    never: str | None = None
    always: str | None = None
    when: str | Callable[[Any], Any] | None = None

    def __post_init__(self) -> None:
        if (self.never is None) == (self.always is None):
            raise InputError('give either never = "MOVE" or always = "MOVE"')
        key = "never" if self.always is None else "always"
        move = getattr(self, key)
        move = move.strip().lower() if isinstance(move, str) else move
        object.__setattr__(self, key, one_of("move", move, list(MOVES)))
        if not (self.when is None or isinstance(self.when, str) or callable(self.when)):
            raise InputError(f"when must be a condition in quotes, not {quoted(self.when)}")

    @property
    def move(self) -> str:
        """The move that it is about."""
        return self.never or self.always or ""

    def __str__(self) -> str:
        verdict = f"{'never' if self.never else 'always'} {self.move}"
        if self.when is None:
            return verdict
        condition = self.when if isinstance(self.when, str) else getattr(self.when, "__name__", "…")
        return f"{verdict} when {' '.join(condition.split())}"


@dataclass(frozen=True)
class Strategy:
    """Habits in their order. For each move, the first one whose condition holds decides.

    `WithHabit(player, strategy)` plays it. Conditions of the `habits` may name the `parameters`,
    and one that cannot be read raises `InputError`. `base` is the player that its file names, as
    text, and `name` labels it in reports.

    >>> Strategy([Habit(never="open", when="turn < n"), Habit(always="open")], {"n": 5})
    """

    habits: Sequence[Habit]
    parameters: Mapping[str, int] = field(default_factory=dict, hash=False)
    _: KW_ONLY
    base: str | None = field(default=None, compare=False)
    name: str = field(default="strategy", compare=False)

    def __post_init__(self) -> None:
        is_listed = isinstance(self.habits, list | tuple) and len(self.habits) <= MOST_HABITS
        if not (is_listed and all(isinstance(habit, Habit) for habit in self.habits)):
            raise InputError(f"a strategy takes a list of at most {MOST_HABITS} habits")
        parameters = {name: _parameter(name, value) for name, value in self.parameters.items()}
        object.__setattr__(self, "habits", tuple(self.habits))
        object.__setattr__(self, "parameters", parameters)
        for number, habit in enumerate(self.habits, 1):
            with naming(f"habit {number} ({str(habit).partition(' when ')[0]})"):
                for name in conditions.names_in(habit.when) if isinstance(habit.when, str) else ():
                    if name not in parameters:
                        check_fact(name, habit.move in CARD_MOVES, tuple(parameters))

    def __str__(self) -> str:
        return self.name

    def with_parameters(self, values: Mapping[str, int | str]) -> Self:
        """A copy with these `values` for some of its parameters, which its name then lists."""
        numbers = dict(values)
        for name, value in values.items():
            if name not in self.parameters:
                if not self.parameters:
                    raise InputError(f"it has no parameters, so {quoted(name)} cannot be set")
                raise unknown("parameter", name, self.parameters)
            with suppress(ValueError):
                numbers[name] = int(value) if isinstance(value, str) else value
        stem, colon, listed = self.name.rpartition(":")
        if not (colon and "=" in listed):
            stem, listed = self.name, ""
        named = dict(item.partition("=")[::2] for item in listed.split(",") if item) | numbers
        listed = ",".join(f"{name}={value}" for name, value in named.items())
        changed: Any = {**self.parameters, **numbers}
        return replace(self, parameters=changed, name=f"{stem}:{listed}" if listed else stem)

    def holds(self, habit: Habit, facts: Facts) -> Array:
        """For each case of `facts`, whether the condition of `habit` holds."""
        if habit.when is None:
            return np.ones(len(facts), bool)

        def value_of(name: str) -> Any:
            return self.parameters[name] if name in self.parameters else facts[name]

        if isinstance(habit.when, str):
            return np.broadcast_to(conditions.holds(habit.when, value_of), len(facts))
        return np.array([bool(habit.when(_Case(value_of, at))) for at in range(len(facts))], bool)

    def as_data(self) -> dict[str, Any]:
        """Its parameters and habits under the keys of a file."""
        if any(callable(habit.when) for habit in self.habits):
            raise InputError("a condition that is a function cannot be stored; write it as text")
        habits = [
            {key: value for key, value in vars(habit).items() if value is not None}
            for habit in self.habits
        ]
        return {"parameters": dict(self.parameters), "habit": habits}

    def fingerprint(self) -> str | None:
        """Of its habits and parameters. A function may depend on anything, so it has none."""
        if any(callable(habit.when) for habit in self.habits):
            return None
        return hashlib.sha256(json.dumps(self.as_data(), sort_keys=True).encode()).hexdigest()


class _Case:
    """What a function gets: the facts and parameters, as `facts.turn` or `facts["turn"]`."""

    def __init__(self, value_of: Callable[[str], Any], index: int) -> None:
        self._value_of, self._index = value_of, index

    def __getitem__(self, name: str) -> Any:
        value = self._value_of(name)
        return value if isinstance(value, int) else value[self._index]

    __getattr__ = __getitem__


def _parameter(name: str, value: Any) -> int:
    if name in FACTS:
        raise InputError(f"the parameter {name!r} has the name of a fact; choose another")
    is_word = isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)
    if not is_word or name in conditions.CONSTANTS:
        raise InputError(f"{quoted(name)} cannot name a parameter; use a word such as n or my_turn")
    most = conditions.LARGEST_NUMBER
    return whole_number(f"the parameter {name}", value, -most, most)
