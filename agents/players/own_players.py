"""Users' own bots: a class in a Python file."""

import ast
import inspect
import random
from collections.abc import Iterator
from contextlib import contextmanager
from copy import deepcopy
from typing import Any

import numpy as np

from romme_env import Game, IllegalAction, InputError, Player, PlayerError, Views
from romme_env.core.arrays import Array
from romme_env.core.errors import unknown
from romme_env.players import name_of
from romme_env.sim.driver import raised


class OneAtATime:
    """Seats a class with `choose(view, mask)`: a new instance for each seat of each round."""

    def __init__(self, name: str, kind: type, arguments: dict[str, Any]) -> None:
        self.name = name
        self._kind, self._arguments = kind, arguments
        self._instances: dict[int, Any] = {}

    def reset(self, slots: Array) -> None:
        for slot in slots.tolist():
            self._instances.pop(slot, None)

    def act(self, views: Views, masks: Array) -> list[Any]:
        answers = []
        for slot, view, mask in zip(views.slots.tolist(), views, masks, strict=True):
            try:
                if slot not in self._instances:
                    self._instances[slot] = self._kind(**deepcopy(self._arguments))
                answers.append(self._instances[slot].choose(view, mask))
            except Exception as error:
                error.slot = slot  # type: ignore[attr-defined]
                raise
        return answers


class _Named:
    def __init__(self, name: str, player: Player) -> None:
        self.name, self.act = name, player.act
        self.reset = getattr(player, "reset", lambda slots: None)


def seat_class(name: str, kind: type, arguments: dict[str, Any]) -> Player:
    if not hasattr(kind, "choose") and not hasattr(kind, "act"):
        raise InputError(f"{name} needs a method choose(view, mask) or act(views, masks)")
    try:
        instance = kind(**deepcopy(arguments))
    except Exception as error:
        for key in arguments.keys() - _parameters(kind, arguments):
            raise InputError(f"{name}: {unknown('argument', key, _parameters(kind, {}))}") from None
        raise InputError(f"{name} could not be made: {raised(error)}") from error
    return _Named(name, instance) if hasattr(kind, "act") else OneAtATime(name, kind, arguments)


def let_decide(game: Game, player: Player) -> list[int]:
    """The actions of the player's next decision. Its faults are reported as in a tournament."""
    earlier = len(game.actions())
    try:
        game.step_with(player)
    except IllegalAction as error:
        raise PlayerError(f"{name_of(player)} made an illegal move: {error}") from None
    except Exception as error:
        raise PlayerError(f"{name_of(player)} raised {raised(error)}") from error
    return game.actions()[earlier:] or game.actions()[-1:]  # a whole turn replaces any marks


def read_value(text: str) -> Any:
    """A number, true, false or another Python literal, and otherwise the text itself."""
    try:
        return ast.literal_eval(text.title() if text in ("true", "false") else text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


@contextmanager
def seeded_globals(*key: int) -> Iterator[None]:
    """Makes bots that call `random` or `np.random` reproducible, and restores both afterwards."""
    states = random.getstate(), np.random.get_state()
    seeds = np.random.SeedSequence(key).generate_state(2)
    random.seed(int(seeds[0]))
    np.random.seed(seeds[1])
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


def _parameters(kind: type, given: dict[str, Any]) -> list[str]:
    """The names that the class takes, with those given if it takes any name."""
    found = inspect.signature(kind).parameters.values()
    takes_any = any(one.kind == one.VAR_KEYWORD for one in found)
    return [one.name for one in found] + (list(given) if takes_any else [])
