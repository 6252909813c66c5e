"""The levels of play: the shipped agent with a strategy file each, and with oversights."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from romme_env import Habit, Player, Strategy, Views, WithHabit, load_strategy
from romme_env.core.actions import ACTIONS, DISCARD, DRAW, END, PICKUP
from romme_env.core.arrays import Array
from romme_env.core.cards import JOKER
from romme_env.core.errors import whole_number
from romme_env.core.files import naming
from romme_env.players import split_name
from romme_env.players.strategies import HabitKeeper
from romme_env.players.strategies.going_out import ways_out
from romme_env.players.strategies.outlooks import Outlooks

LEVELS = {path.stem: path for path in sorted(Path(__file__).parent.glob("level-*.toml"))}

_NO_SILLY_DISCARD = Strategy([Habit(never="discard", when="card_is_joker or card_was_picked_up")])
# Multiplicative hashing turns a view's noise into a random number for each action.
_MULTIPLIERS = np.random.PCG64(0).random_raw(ACTIONS) | np.uint64(1)


def level_strategy(name: str) -> Strategy:
    """Of one of `LEVELS`, with any parameters, as in "level-2:oversight=40"."""
    level, values = split_name(name)
    with naming(name):
        strategy = load_strategy(LEVELS[level]).with_parameters(values)
        whole_number("oversight", strategy.parameters["oversight"], 0, 100)
    return strategy


class Level(WithHabit):
    """An agent that keeps to a strategy, overlooks cards, and yet makes no silly move.

    The strategy's parameter `oversight` is the chance in percent that it overlooks a card that it
    could pick up or discard. It never overlooks a joker on the pile. No habit may bar a way of
    laying, so that each answer is an action.
    """

    def __init__(self, name: str, agent: Player, strategy: Strategy) -> None:
        super().__init__(agent, strategy)
        self.name, self._guard = name, HabitKeeper(_NO_SILLY_DISCARD)

    def act(self, views: Views, masks: Array) -> Array:
        # The network reads its mask, so the guards narrow it only after a silly choice.
        actions = np.array(super().act(views, masks))
        ways = ways_out(Outlooks.of(views), masks)
        narrowed = np.where(ways.any(axis=1, keepdims=True), ways, np.asarray(masks) != 0)
        sensible = self._guard.shown(views, narrowed)[1]
        (rows,) = np.nonzero(sensible[np.arange(len(views)), actions] == 0)
        if len(rows):
            actions[rows] = super().act(views.select(rows), sensible[rows])
        return actions

    def fingerprint(self) -> str | None:
        parts = WithHabit(self.base, self.strategy).fingerprint(), _NO_SILLY_DISCARD.fingerprint()
        return hashlib.sha256(str(parts).encode()).hexdigest()

    def _ask_base(self, views: Views, masks: Array) -> Any:
        oversight, noticed = self.strategy.parameters["oversight"] / 100, np.asarray(masks) != 0
        attention = noticed * (views.noise.astype(np.uint64)[:, None] * _MULTIPLIERS / 2.0**64)
        is_plain = ~noticed[:, DRAW] | (Outlooks.of(views).top_of_pile == JOKER)
        noticed[:, PICKUP] &= (attention[:, PICKUP] >= oversight) | is_plain
        discards = attention[:, DISCARD:END]
        needed = np.minimum(oversight, discards.max(axis=1, keepdims=True))  # so that one is left
        noticed[:, DISCARD:END] &= discards >= needed
        return super()._ask_base(views, noticed.view(np.int8))
