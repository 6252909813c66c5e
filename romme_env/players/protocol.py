"""The `Player` protocol, what else a player may offer, and how it is asked."""

import os
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from romme_env.core.errors import InputError, quoted, unknown
from romme_env.core.rules import Rules
from romme_env.core.views import Views
from romme_env.engine.compiler.record import Array
from romme_env.players.bots import BOTS, Bot


class Turn(NamedTuple):
    """An answer in place of an action: the whole `table` after the turn, and its `discard`."""

    table: Sequence[str]
    discard: str | None = None


@runtime_checkable
class Player(Protocol):
    """Decides for many seats at once. The protocols below say what else it may offer."""

    def act(self, views: Views, masks: Array) -> Array | Sequence[int | Turn]:
        """One legal action, or a `Turn`, for each of `views`. `masks` has a row of 166 for each."""


@runtime_checkable
class StatefulPlayer(Player, Protocol):
    """Has a memory. It needs an instance for each batch, because slot numbers repeat."""

    def reset(self, slots: Array) -> None:
        """Called with some of `views.slots`, before those seats' first decision of a round."""


@runtime_checkable
class AssessingPlayer(Player, Protocol):
    """Has a policy and a value function, which search, advice and replays use."""

    def assess(self, views: Views, masks: Array) -> tuple[Array, Array]:
        """For each view, the probability of each action, and the expected margin in points."""


@runtime_checkable
class BelievingPlayer(Player, Protocol):
    """Can guess the hidden hands, if `has_beliefs`. Samples of a view then follow its guess."""

    @property
    def has_beliefs(self) -> bool: ...

    def beliefs(self, views: Views, masks: Array) -> list[Array]:
        """The chances of each distance and of each number of jokers: by view, class, opponent."""


@runtime_checkable
class TrainedPlayer(Player, Protocol):
    """Was trained under some rules, and may be weak under others."""

    def knows(self, rules: Rules) -> bool:
        """Whether its training covered these rules."""


@runtime_checkable
class Fingerprinted(Protocol):
    """Can tell itself from every player that would play otherwise."""

    def fingerprint(self) -> str | None:
        """A text that changes with all that decides its play, or None if it cannot tell."""


PlayerLike: TypeAlias = str | Player | Callable[[Array, Array], int]


class _Policy:
    def __init__(self, choose: Callable[[Array, Array], int]) -> None:
        self.name = getattr(choose, "__name__", type(choose).__name__)
        self.choose = choose

    def act(self, views: Views, masks: Array) -> list[int]:
        return [self.choose(*pair) for pair in zip(views.observations, masks, strict=True)]


def as_plain_player(player: PlayerLike | os.PathLike[str]) -> Player:
    """A bot's name, a `Player`, or a function of one observation and mask."""
    if isinstance(player, str) and player.partition(":")[0].strip().lower() in BOTS:
        return Bot(player)
    if isinstance(player, str | os.PathLike):
        raise InputError(
            f"{unknown('bot', os.fspath(player), BOTS)} "
            "(For any other player of a tournament, pass agents.load_player(name).)"
        )
    if isinstance(player, type):
        raise InputError(f"{player.__name__} is a class; pass an instance: {player.__name__}()")
    if isinstance(player, Player):
        return player
    if callable(player):
        return _Policy(player)
    raise InputError(
        f"{quoted(player)} is no player: give a bot's name, an object with act(views, masks), "
        "or a function of an observation and a mask"
    )


def ask(player: Player, views: Views, masks: Array, is_fresh: Array) -> Any:
    """One unchecked answer for each view."""
    if is_fresh.any() and isinstance(player, StatefulPlayer):
        player.reset(views.slots[is_fresh])
    answers: Any = player.act(views, masks)
    if hasattr(answers, "__array__"):
        answers = np.asarray(answers)
    if (
        isinstance(answers, Turn | str)
        or not hasattr(answers, "__len__")
        or getattr(answers, "ndim", 1) != 1
        or len(answers) != len(views)
    ):
        raise InputError(f"act must give a list of {len(views)} answers, not {quoted(answers)}")
    return answers


def fingerprint_of(player: object) -> str | None:
    return player.fingerprint() if isinstance(player, Fingerprinted) else None


def name_of(player: Player) -> str:
    return str(getattr(player, "name", type(player).__name__))
