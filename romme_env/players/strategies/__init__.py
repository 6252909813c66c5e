"""Strategies: habits of the form "never / always this move, when this holds", on any player."""

from romme_env.players.strategies.counting import HabitCounter, HabitCounts
from romme_env.players.strategies.facts import CARD_FACTS, FACTS, Facts
from romme_env.players.strategies.files import (
    HABITS,
    StrategyLike,
    as_strategy,
    is_strategy_file,
    load_strategy,
    write_strategy,
)
from romme_env.players.strategies.habits import MOVES, Habit, Strategy
from romme_env.players.strategies.player import HabitKeeper, WithHabit, with_habits_of

__all__ = [
    "CARD_FACTS",
    "FACTS",
    "HABITS",
    "MOVES",
    "Facts",
    "Habit",
    "HabitCounter",
    "HabitCounts",
    "HabitKeeper",
    "Strategy",
    "StrategyLike",
    "WithHabit",
    "as_strategy",
    "is_strategy_file",
    "load_strategy",
    "with_habits_of",
    "write_strategy",
]
