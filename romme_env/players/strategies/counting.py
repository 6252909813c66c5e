"""How often each habit's condition held, and how often the habit changed a move."""

from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from romme_env.core.arrays import Array
from romme_env.core.views import Views
from romme_env.engine.actions import NO_ACTION, PLAY_BEST
from romme_env.engine.cards import MAX_SEATS
from romme_env.players.protocol import Player, StatefulPlayer, Turn, ask
from romme_env.players.strategies.facts import turn
from romme_env.players.strategies.narrowing import cases_of, narrow
from romme_env.players.strategies.outlooks import Outlooks
from romme_env.players.strategies.player import WithHabit, as_actions

_TURN_KEY = 3  # the columns that name a turn: slot, round and own turn


class HabitCounts(NamedTuple):
    """Numbers of the player's own turns."""

    turns: Array  # by game
    held: Array  # by game and habit: its condition held where its move was in question
    changed: Array  # by game and habit: the base would have done otherwise


class HabitCounter:
    """Plays exactly as `player` does, and counts what its habits do.

    Where they narrow a choice, the base is also asked without them. A base with a memory must not
    be asked twice, so a `twin` of it follows all the games: by default, a copy.
    """

    def __init__(self, player: WithHabit, twin: Player | None = None) -> None:
        self.name, self._player, self._strategy = player.name, player, player.strategy
        self._has_memory = isinstance(player.base, StatefulPlayer)
        self._free: Any = (twin or deepcopy(player.base)) if self._has_memory else player.base
        self._notes = [np.zeros((0, _TURN_KEY + 2 * len(self._strategy.habits)), np.int32)]

    def reset(self, slots: Array) -> None:
        if self._has_memory:
            self._player.reset(slots)
            self._free.reset(slots)

    def act(self, views: Views, masks: Array) -> Any:
        at, masks = Outlooks.of(views), np.asarray(masks)
        answers = self._player.act(views, masks.copy())
        held = self._held(at, masks)
        changed = np.zeros_like(held)
        rows, wishes = self._overruled(views, masks, answers)
        if len(rows):
            changed[rows] = self._blamed(at[rows], masks[rows], wishes, held[rows])
        keys = views.slots, at.records["rounds"], turn(at)
        self._notes.append(np.column_stack([*keys, held, changed]).astype(np.int32))
        return answers

    def take_counts(self, games: int) -> HabitCounts:
        """Since the last call, for so many games. A view's game is `slot // MAX_SEATS`.

        Take them after each batch, since its slots are used again by the next.
        """
        notes, self._notes = np.concatenate(self._notes), self._notes[:1]
        turns, which = np.unique(notes[:, :_TURN_KEY], axis=0, return_inverse=True)
        flags = np.zeros((len(turns), notes.shape[1] - _TURN_KEY), np.int64)
        np.maximum.at(flags, which.ravel(), notes[:, _TURN_KEY:])
        sums, game = np.zeros((games, flags.shape[1]), np.int64), turns[:, 0] // MAX_SEATS
        np.add.at(sums, game, flags)
        return HabitCounts(np.bincount(game, minlength=games), *np.hsplit(sums, 2))

    def _held(self, at: Outlooks, masks: Array) -> Array:
        habits = self._strategy.habits
        cases = {move: cases_of(move, at, masks) for move in {habit.move for habit in habits}}
        held = np.zeros((len(at), len(habits)), bool)
        for index, habit in enumerate(habits):
            rows, facts = cases[habit.move]
            held[rows[self._strategy.holds(habit, facts)], index] = True
        return held

    def _overruled(self, views: Views, masks: Array, answers: Any) -> tuple[Array, Array]:
        """The rows in which the free base answers otherwise, and its actions there."""
        at, actions = Outlooks.of(views), as_actions(answers)
        is_bound = narrow(self._strategy, at, masks).differs(at, masks) | (actions == NO_ACTION)
        (asked,) = np.nonzero(is_bound | self._has_memory)
        if not len(asked):
            return asked, asked
        free = ask(self._free, views.select(asked), masks[asked], np.zeros(len(asked), bool))
        wishes = as_actions(free)
        differs = wishes != actions[asked]
        for index in np.flatnonzero(~differs & (wishes == NO_ACTION)).tolist():
            differs[index] = _content(free[index]) != _content(answers[asked[index]])
        differs &= is_bound[asked]
        return asked[differs], wishes[differs]

    def _blamed(self, at: Outlooks, masks: Array, wishes: Array, held: Array) -> Array:
        """The habits that bar the wish alone, or else all that narrow the choice, or that hold."""
        bars, narrows = np.zeros((2, *held.shape), bool)
        best = at.played_best().marks
        for index in range(held.shape[1]):
            alone = narrow(self._strategy, at, masks, index)
            narrows[:, index] = alone.differs(at, masks)
            marks = at.changed(restraints=alone.restraints).played_best().marks
            bars[:, index] = (alone.masks[np.arange(len(at)), wishes] == 0) & (wishes != NO_ACTION)
            bars[:, index] |= (wishes == PLAY_BEST) & (marks != best).any(axis=1)
        blamed = np.where(narrows.any(axis=1, keepdims=True), narrows, held)
        return np.where(bars.any(axis=1, keepdims=True), bars, blamed)


def _content(answer: Any) -> Any:
    if isinstance(answer, Turn):
        return sorted(map(str, answer.table)), answer.discard or None
    return repr(answer)
