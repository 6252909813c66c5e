"""Users' own bots, as players whose every call is supervised."""

import ast
import hashlib
import inspect
from copy import deepcopy
from functools import partial
from typing import Any

from agents.supervision import decide, set_up
from romme_env import Game, IllegalAction, InputError, Player, PlayerError, Views
from romme_env.core.arrays import Array
from romme_env.core.errors import unknown
from romme_env.players import (
    AssessingPlayer,
    StatefulPlayer,
    TrainedPlayer,
    fingerprint_of,
    name_of,
)
from romme_env.sim.driver import raised

_OFFERS = {StatefulPlayer: "reset", AssessingPlayer: "assess", TrainedPlayer: "knows"}


class _Own:
    """`made_of` is what we know of the player. It has a fingerprint if it declares the rest."""

    def __init__(self, name: str, instance: Any, made_of: bytes) -> None:
        self.name, self._instance, self._made_of = name, instance, made_of

    def fingerprint(self) -> str | None:
        try:
            declared = set_up(self.name, fingerprint_of, self._instance)
        except Exception as error:
            raise InputError(f"{self.name} raised {raised(error)}") from error
        if declared is None:
            return None
        return hashlib.sha256(self._made_of + repr(declared).encode()).hexdigest()


class Batched(_Own):
    """Seats an object with `act(views, masks)`, and passes on what else it offers."""

    def __init__(self, name: str, player: Player, made_of: bytes = b"") -> None:
        super().__init__(name, player, made_of)
        for protocol, method in _OFFERS.items():
            if isinstance(player, protocol):
                setattr(self, method, partial(decide, name, getattr(player, method)))

    def act(self, views: Views, masks: Array) -> Any:
        return decide(self.name, self._instance.act, views, masks)


class OneAtATime(_Own):
    """Seats a class with `choose(view, mask)`: a new instance for each seat of each round."""

    def __init__(self, name: str, first: Any, arguments: dict[str, Any], made_of: bytes) -> None:
        super().__init__(name, first, made_of)
        self._arguments, self._seated = arguments, dict[int, Any]()

    def reset(self, slots: Array) -> None:
        for slot in slots.tolist():
            self._seated.pop(slot, None)

    def act(self, views: Views, masks: Array) -> list[Any]:
        answers = []
        for slot, view, mask in zip(views.slots.tolist(), views, masks, strict=True):
            try:
                if slot not in self._seated:
                    kind, arguments = type(self._instance), deepcopy(self._arguments)
                    self._seated[slot] = set_up(self.name, kind, **arguments)
                answers.append(decide(self.name, self._seated[slot].choose, view, mask))
            except Exception as error:
                error.slot = slot  # type: ignore[attr-defined]
                raise
        return answers


def seat_class(name: str, kind: type, arguments: dict[str, Any], source: bytes = b"") -> Player:
    if not {"choose", "act"} & set(dir(kind)):
        raise InputError(f"{name} needs a method choose(view, mask) or act(views, masks)")
    try:
        instance = set_up(name, kind, **deepcopy(arguments))
    except Exception as error:
        if strays := arguments.keys() - _parameters(kind, arguments):
            stray = unknown("argument", min(strays), _parameters(kind, {}))
            raise InputError(f"{name}: {stray}") from None
        raise InputError(f"{name} could not be made: {raised(error)}") from error
    made_of = source + repr((kind.__qualname__, sorted(arguments.items()))).encode()
    if issubclass(kind, Player):
        return Batched(name, instance, made_of)
    return OneAtATime(name, instance, arguments, made_of)


def let_decide(game: Game, player: Player) -> list[int]:
    """The actions of the player's next decision. Its faults are reported as in a tournament."""
    earlier = len(game.actions())
    try:
        game.step_with(player)
    except IllegalAction as error:
        raise PlayerError(f"{name_of(player)} made an illegal move: {error}") from None
    except (Exception, SystemExit) as error:
        raise PlayerError(f"{name_of(player)} raised {raised(error)}") from error
    return game.actions()[earlier:] or game.actions()[-1:]  # a whole turn replaces any marks


def read_value(text: str) -> Any:
    """A number, true, false or another Python literal, and otherwise the text itself."""
    try:
        return ast.literal_eval(text.title() if text in ("true", "false") else text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def _parameters(kind: type, given: dict[str, Any]) -> list[str]:
    """The names that the class takes, with those given if it takes any name."""
    found = inspect.signature(kind).parameters.values()
    takes_any = any(one.kind == one.VAR_KEYWORD for one in found)
    return [one.name for one in found] + (list(given) if takes_any else [])
