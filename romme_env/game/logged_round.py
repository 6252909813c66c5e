"""The part of a game that takes moves and keeps their log. A replay needs no more."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, Self

import numpy as np

from romme_env.core import history, rounds
from romme_env.core.actions import checked_action
from romme_env.core.arrays import Array
from romme_env.core.errors import IllegalAction, whole_number
from romme_env.core.language import tr
from romme_env.core.notation import ACTION_NAMES
from romme_env.core.rules import Rules
from romme_env.engine.actions import END
from romme_env.engine.state import Phase
from romme_env.game import arranging
from romme_env.game.reasons import why_illegal


class LoggedRound:
    rules: Rules
    _state: Array
    _start: Array
    _seats: int
    _log: history.Log

    @property
    def seats(self) -> int:
        """How many play this round."""
        return self._seats

    @property
    def to_move(self) -> int:
        """The seat that decides now. Once the round is over, the one that moved last."""
        return self._state["to_move"].item()

    @property
    def is_over(self) -> bool:
        """Whether the round has ended."""
        return self._state["phase"].item() == Phase.OVER

    def legal_actions(self) -> list[int]:
        """The numbers of the actions that the seat to move may take."""
        return self._state["mask"].nonzero()[1].tolist()

    def action_mask(self, seat: int | None = None) -> Array:
        """1 for each action that `seat` may take, so all zeros unless it is to move."""
        mask = self._state["mask"][0]
        return mask.copy() if self._seat(seat) == self.to_move else np.zeros_like(mask)

    def step(self, action: int | str) -> None:
        """Takes an `action`, by number or name.

        Raises `IllegalAction` with the reason, and then changes nothing.
        """
        if type(action) is not int or not 0 <= action <= END:
            action = checked_action(action)
        if not self._state["mask"][0, action]:
            reason = why_illegal(self.rules, self._state, action)
            raise IllegalAction(
                tr("{action} is illegal: {reason}", action=ACTION_NAMES[action], reason=reason)
            )
        rounds.step_first(self.rules, self._state, action)
        self._log.add(self._state, action)

    def play_turn(self, table: Sequence[Any], discard: str | None = None) -> None:
        """After the draw, ends the turn with a table that you arranged, in place of any marks.

        It also lays the first meld of a whole pile, and before the draw a Super-Rommé.

        Args:
            table: Every meld as it should lie afterwards, such as ["7H 8H 9H", "KC KS *K"].
            discard: A card, or None to end the turn without one.

        Raises:
            IllegalAction: The rules do not allow it. Nothing has changed.
        """
        actions = arranging.play_turn(self.rules, self._state, table, discard)
        self._log.drop_marks()
        for action in actions:
            self._log.add(self._state, action)

    def opening_count(self, table: Sequence[str]) -> int:
        """After the draw, what this whole `table` would count towards the mover's opening."""
        return arranging.opening_count(self.rules, self._state, table)

    def score_terms(self, seat: int) -> SimpleNamespace:
        """Once the round is over, the terms that add up to the score of `seat`."""
        terms = self._state["score_terms"][0, self._seat(seat)]
        return SimpleNamespace(**dict(zip(terms.dtype.names, terms.item(), strict=True)))

    def scores(self) -> list[int]:
        """One number a seat; more is better. All zeros until the round is over."""
        return self._state["scores"][0, : self._seats].tolist()

    def copy(self) -> Self:
        """An independent game in the same state."""
        twin = object.__new__(type(self))
        twin.__dict__ |= vars(self)
        twin._state, twin._log = rounds.copy_rounds(self._state), self._log.copy()
        return twin

    __copy__ = copy

    @classmethod
    def _around(cls, rules: Rules, state: Array, earlier_events: bytes = b"") -> Self:
        game = object.__new__(cls)
        game._begin(rules, state, earlier_events)
        return game

    def _begin(self, rules: Rules, state: Array, earlier_events: bytes = b"") -> None:
        self.rules = rules
        self._state = state
        self._seats = int(state["seats"][0])
        self._start = rounds.copy_rounds(state)
        self._log = history.Log(state, earlier_events)

    def _seat(self, seat: int | None) -> int:
        if seat is None:
            return self.to_move
        if type(seat) is int and 0 <= seat < self._seats:
            return seat
        return whole_number("seat", seat, 0, self._seats - 1)
