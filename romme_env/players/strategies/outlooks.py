"""Looking ahead within a seat's own turn, for many seats at once."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from romme_env.core.arrays import Array
from romme_env.core.notation import write_meld
from romme_env.core.rules import Rules
from romme_env.core.views import View, Views, melds_of
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import JOKER, KINDS, MAX_CARDS, NO_CARD
from romme_env.engine.compiler.record import taken
from romme_env.engine.imagining import Step
from romme_env.engine.options import FinalDiscard
from romme_env.engine.planner.mover import Restraint
from romme_env.engine.state import Phase

_NO_MASKS = np.zeros((0, ACTIONS), np.int8)


def unpacked(cards: Array) -> Array:
    """From a bit for each card to a column for each."""
    return (cards[:, None] >> np.arange(KINDS) & 1).astype(bool)


class Outlooks:
    """The engine's views, and what would follow from them. No method changes them."""

    def __init__(self, rules: Rules, records: Array) -> None:
        self.rules, self.records, self.mover = rules, records, records["mover"]

    @classmethod
    def of(cls, views: Views) -> Self:
        return cls(views.rules, views._records)

    @classmethod
    def of_one(cls, view: View) -> Self:
        return cls(view.rules, np.ndarray(1, view._record.dtype, bytearray(view._record.tobytes())))

    def __len__(self) -> int:
        return len(self.records)

    def __getitem__(self, rows: Array) -> Self:
        return type(self)(self.rules, taken(self.records, rows))

    @property
    def has_drawn(self) -> Array:
        return (self.records["phase"] == Phase.PLAY) & (self.records["to_move"] == 0)

    @property
    def marks(self) -> Array:
        """By view and card: how many are marked to play, less those marked to take."""
        return self.mover["played"] - self.mover["taken"]

    @property
    def top_of_pile(self) -> Array:
        return self.records["pile"][np.arange(len(self)), self.records["pile_size"] - 1]

    def changed(self, **fields: Any) -> Self:
        """With other values in these fields of the mover."""
        copy = self[np.arange(len(self))]
        for name, value in fields.items():
            copy.mover[name] = value
        return copy

    def with_marks(self, marks: Array) -> Self:
        return self.changed(played=np.maximum(marks, 0), taken=np.maximum(-marks, 0))

    def before_marks(self) -> Self:
        """As the turn stood after the draw, and free of restraints."""
        return self.changed(played=0, taken=0, restraints=0)

    def keeping_jokers(self) -> Self:
        return self.changed(restraints=Restraint.KEEPS_JOKERS)

    def picked_up(self) -> Self:
        return self._after(Step.PICK_UP)

    def played_best(self) -> Self:
        return self._after(Step.PLAY_BEST)

    def laid(self) -> Self:
        """With the marks on the table. They must fit."""
        return self._after(Step.LAY)

    def masks(self) -> Array:
        """After the draw, the actions that the rules and the restraints allow."""
        masks = np.zeros((len(self), ACTIONS), np.int8)
        calls.imagine(workspace(self.rules), self.records, Step.MASK.value, masks)
        return masks

    def distances(self) -> Array:
        found = np.empty(len(self), np.int64)
        calls.distances(workspace(self.rules), self.records, found)
        return found

    def fits(self, seat: int = 0) -> tuple[Array, Array]:
        """By view and card: whether the seat could lay it off, and whether it frees a joker."""
        lay_offs, swaps = np.empty((2, len(self)), np.int64)
        calls.fits(self.records, seat, lay_offs, swaps)
        return unpacked(lay_offs), unpacked(swaps)

    def outs(self) -> Array:
        """Before a draw, by view and natural card: the unseen copies that would join a meld.

        That is a meld of the hand, or for a player who has opened one on the table.
        """
        offered = self[np.arange(len(self)).repeat(JOKER)]
        offered.records["pile"][:, 0] = np.tile(np.arange(JOKER), len(self))
        offered.records["pile_size"] = 1
        melded = offered.picked_up().records["melded"].sum(axis=1).reshape(len(self), JOKER)
        joins = melded > self.records["melded"].sum(axis=1, keepdims=True)
        joins |= np.logical_or(*self.fits())[:, :JOKER] & self.mover["opened"][:, None]
        return joins * self.records["unseen"][:, :JOKER]

    def table(self, row: int) -> list[str]:
        return [write_meld(meld, self.rules) for meld in melds_of(self.records["table"][row])]

    @cached_property
    def left_by_best(self) -> Array:
        """By view and card, what the turn that lays the most leaves before its discard."""
        start = self.before_marks()
        if self.rules.final_discard == "required":
            # Before the draw, the card to come can be the discard.
            start.records["rules"]["final_discard"][~self.has_drawn] = FinalDiscard.OPTIONAL
        start._take_whole_piles()
        return start.mover["hand"] - start.played_best().marks

    @property
    def cards_left(self) -> Array:
        """After that turn and its discard."""
        discards = self.has_drawn & (self.rules.final_discard != "none")
        return np.maximum(self.left_by_best.sum(axis=1) - discards, 0)

    @property
    def can_go_out(self) -> Array:
        return self.cards_left == 0

    def can_go_out_by_drawing(self) -> Array:
        """Before the draw: whatever card comes, or by the one that is known to come."""
        is_sure = self.can_go_out
        (rows,) = np.nonzero(self.records["stock_is_known"] & ~is_sure)
        drawn, everyone = self[rows], np.arange(len(rows))
        tops = drawn.records["stock"][everyone, drawn.records["stock_size"] - 1]
        drawn.mover["hand"][everyone, tops] += 1
        drawn.records["phase"] = Phase.PLAY
        is_sure[rows] = drawn.can_go_out
        return is_sure

    def _take_whole_piles(self) -> None:
        """As if no first meld were owed. That allows no fewer turns than the rules do."""
        owes, mover = self.mover["owes_first_meld"].copy(), self.mover
        if owes.any():
            is_in_pile = np.arange(MAX_CARDS) < self.records["pile_size"][:, None]
            rows, places = np.nonzero(is_in_pile & owes[:, None])
            np.add.at(mover["hand"], (rows, self.records["pile"][rows, places]), 1)
            mover["opened"][owes], mover["picked"][owes] = True, NO_CARD
            for name in ("owes_first_meld", "must_use", "cards_to_come"):
                mover[name][owes] = 0

    def _after(self, step: Step) -> Self:
        copy = self.changed()
        calls.imagine(workspace(self.rules), copy.records, step.value, _NO_MASKS)
        return copy
