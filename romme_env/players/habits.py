"""A player under a constraint, to measure what a way of playing is worth."""

from typing import Any

from romme_env.core.errors import InputError, one_of
from romme_env.core.views import Views
from romme_env.engine.compiler.record import Array
from romme_env.engine.habits import Habit
from romme_env.players.protocol import Player, PlayerLike, as_player, name_of

HABITS = tuple(habit.name.lower() for habit in Habit if habit)


class WithHabit:
    """The player, with masks that one of `HABITS` narrows. docs/studies.md explains them."""

    def __init__(self, player: PlayerLike, habit: str) -> None:
        self._habit = habit_number(one_of("habit", habit, HABITS))
        self._player = without_habit(as_player(player))
        self.name = f"{name_of(self._player)} ({habit})"

    def act(self, views: Views, masks: Array) -> Array:
        raise InputError(
            f"{self.name}: a habit binds only in play_deals, tournaments, Batch and environments"
        )


def habit_number(habit: str | None) -> int:
    return 0 if habit is None else Habit[one_of("habit", habit, HABITS).upper()].value


def habit_of(player: Any) -> int:
    """An agent that was trained under a habit has one too."""
    return getattr(player, "_habit", 0)


def without_habit(player: Player) -> Player:
    return player._player if isinstance(player, WithHabit) else player
