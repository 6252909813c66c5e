"""The levels of play: the shipped agent with a strategy file each, and with oversights."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from romme_env import Habit, Player, Strategy, Views, WithHabit, load_strategy
from romme_env.core.actions import (
    ACTIONS,
    DISCARD,
    DRAW,
    END,
    PICKUP,
    PLAY,
    PLAY_BEST,
    SUPER_ROMME,
    TAKE,
)
from romme_env.core.arrays import Array
from romme_env.core.cards import JOKER
from romme_env.core.errors import whole_number
from romme_env.core.files import naming
from romme_env.players import split_name
from romme_env.players.strategies import HabitKeeper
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
        sensible = self._guard.shown(views, _going_out(Outlooks.of(views), masks))[1]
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


def _going_out(at: Outlooks, masks: Array) -> Array:
    """Where some of the legal actions are sure to go out in this turn, only those."""
    legal = np.asarray(masks) != 0
    ways = np.zeros_like(legal)
    ways[:, SUPER_ROMME] = True

    (rows,) = legal[:, PICKUP].nonzero()
    ways[rows, DRAW] = at[rows].can_go_out_by_drawing()
    for row in rows[at[rows].picked_up().can_go_out]:
        ways[row, PICKUP] = _step_out(at[np.array([row])].picked_up()) is not None

    (rows,) = legal[:, PLAY:DISCARD].any(axis=1).nonzero()
    for row in rows[at[rows].can_go_out]:
        if (step := _step_out(at[np.array([row])])) is not None:
            # Once `play-best` has nothing to add, the turn must end.
            ways[row, step if legal[row, step] else slice(DISCARD, None)] = True

    ways &= legal
    return np.where(ways.any(axis=1, keepdims=True), ways, legal)


def _step_out(at: Outlooks, least: int = PLAY) -> int | None:
    """The next action towards going out, for one view that `can_go_out`.

    That estimate leaves out the first meld of a whole pile, so this tries each such meld, with
    its cards in rising order. If none of them leads to going out, it gives None.
    """
    if not at.mover["owes_first_meld"][0]:
        return PLAY_BEST
    (mask,) = at.masks()
    if mask[END] and at.laid().can_go_out[0]:
        return END
    for mark in (least + np.flatnonzero(mask[least:TAKE])).tolist():
        marked = at.with_marks(at.marks + (np.arange(PLAY, TAKE) == mark))
        if _step_out(marked, mark) is not None:
            return mark
    return None
