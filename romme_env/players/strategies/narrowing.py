"""What habits leave of the legal actions.

"Never" puts a restraint on the turn, which the planner heeds. "Always" takes away the ways to end
the turn for as long as the move can still be made. Neither leaves a dead end or stops a going-out.
"""

from typing import NamedTuple

import numpy as np

from romme_env.core.arrays import Array
from romme_env.engine.actions import DISCARD, DRAW, END, KNOCK, PASS, PICKUP, PLAY, PLAY_BEST, TAKE
from romme_env.engine.cards import JOKER
from romme_env.engine.planner.mover import ONLY_NEW_MELDS, Restraint
from romme_env.players.strategies.facts import Facts
from romme_env.players.strategies.habits import CARD_MOVES, MOVES, Strategy
from romme_env.players.strategies.outlooks import Outlooks

NEVER, FREE, ALWAYS = -1, 0, 1
_LAYINGS = [move for move in MOVES if move not in CARD_MOVES]
_RESTRAINTS = {
    "open": Restraint.NO_NEW_MELDS,
    "meld": Restraint.NO_NEW_MELDS,
    "lay_off": Restraint.NO_LAY_OFFS,
    "swap_joker": Restraint.NO_SWAPS,
    "play_joker": Restraint.KEEPS_JOKERS,
    "play_last_joker": Restraint.KEEPS_LAST_JOKER,
    "play_joker_after_opening": Restraint.KEEPS_JOKERS,
}
# All that a turn of opening lays may be its opening, so "never" leaves these free in it.
_AFTER_OPENING = ("meld", "play_joker_after_opening")


class Narrowed(NamedTuple):
    masks: Array
    restraints: Array  # those that each mover had before, and the habits' own

    def differs(self, at: Outlooks, masks: Array) -> Array:
        return (self.masks != (masks != 0)).any(axis=1) | self.restrains(at)

    def restrains(self, at: Outlooks) -> Array:
        return self.restraints != at.mover["restraints"]


def narrow(strategy: Strategy, at: Outlooks, masks: Array, only: int | None = None) -> Narrowed:
    """With `only`, the other habits still decide their cases, but leave them free."""
    narrowing = _Narrowing(strategy, at, masks, only)
    for step in (narrowing.knock, narrowing.pick_up, narrowing.lay, narrowing.discard):
        step()
    return Narrowed(narrowing.masks, narrowing.restraints)


def cases_of(move: str, at: Outlooks, masks: Array) -> tuple[Array, Facts]:
    """The row of each case in which a habit for this move is asked, and the facts there."""
    if move == "discard":
        (rows,) = np.nonzero(masks[:, DISCARD:END].any(axis=1))
        cases, cards = masks[rows, DISCARD:END].nonzero()
        return rows[cases], Facts(at[rows], cases, cards)
    if move in _LAYINGS:
        (rows,) = at.has_drawn.nonzero()
        return rows, Facts(at[rows])
    (rows,) = masks[:, KNOCK if move == "knock" else PICKUP].nonzero()
    offered = at[rows]
    return rows, Facts(offered, cards=offered.top_of_pile)


def jokers_kept(restraints: Array, jokers: Array) -> Array:
    """How many of so many jokers must stay in the hand."""
    last = np.minimum(jokers, restraints & Restraint.KEEPS_LAST_JOKER != 0)
    return np.where(restraints & Restraint.KEEPS_JOKERS, jokers, last)


class _Narrowing:
    def __init__(self, strategy: Strategy, at: Outlooks, masks: Array, only: int | None) -> None:
        self._strategy, self._at, self._only = strategy, at, only
        self._moves = {habit.move for habit in strategy.habits}
        self._layings = [move for move in _LAYINGS if move in self._moves]
        self.masks, self.restraints = (masks != 0).view(np.int8), at.mover["restraints"].copy()

    def knock(self) -> None:
        if "knock" in self._moves and self.masks[:, KNOCK].any():
            rows, facts = cases_of("knock", self._at, self.masks * self.masks[:, PASS, None])
            verdicts = self._verdicts("knock", facts)
            self.masks[rows[verdicts == NEVER], KNOCK] = 0
            self.masks[rows[verdicts == ALWAYS], PASS] = 0

    def pick_up(self) -> None:
        has_duty = self._layings and self._at.rules.pickup in ("use", "to_open", "whole_pile")
        if not (("pickup" in self._moves or has_duty) and self.masks[:, PICKUP].any()):
            return
        rows, facts = cases_of("pickup", self._at, self.masks * self.masks[:, DRAW, None])
        verdicts = self._verdicts("pickup", facts)
        if has_duty:
            verdicts[self._breaks_habit(self._at[rows].picked_up())] = NEVER
        rows, verdicts = rows[verdicts != FREE], verdicts[verdicts != FREE]
        if not len(rows):
            return
        goes_out = self._at[rows].picked_up().can_go_out
        self.masks[rows[(verdicts == NEVER) & ~goes_out], PICKUP] = 0
        if len(forced := rows[verdicts == ALWAYS]):
            loses = self._at[forced].can_go_out_by_drawing() & ~goes_out[verdicts == ALWAYS]
            self.masks[forced[~loses], DRAW] = 0

    def lay(self) -> None:
        if not self._layings:
            return
        may_mark = self.masks[:, PLAY:DISCARD].any(axis=1)
        (rows,) = np.nonzero(may_mark | self._at.marks.any(axis=1))
        if len(rows):
            at = self._at[rows]
            verdicts = self._laying_verdicts(at)
            if (restraints := _restraints(at, verdicts)).any():
                self._restrain(rows, at, restraints)
            for move, verdict in verdicts.items():
                self._force(move, rows[verdict == ALWAYS])

    def discard(self) -> None:
        discards = self.masks[:, DISCARD:END]
        if not ("discard" in self._moves and discards.any()):
            return
        rows, facts = cases_of("discard", self._at, self.masks)
        verdicts = np.full(discards.shape, NEVER - 1, np.int8)
        verdicts[discards != 0] = self._verdicts("discard", facts)
        discards[rows] &= (verdicts == verdicts.max(axis=1, keepdims=True))[rows]

    def _verdicts(self, move: str, facts: Facts) -> Array:
        verdicts, is_open = np.full(len(facts), FREE, np.int8), np.ones(len(facts), bool)
        for index, habit in enumerate(self._strategy.habits):
            if habit.move == move and is_open.any():
                decides = is_open & self._strategy.holds(habit, facts)
                is_open &= ~decides
                if self._only in (None, index):
                    verdicts[decides] = NEVER if habit.never else ALWAYS
        return verdicts

    def _laying_verdicts(self, at: Outlooks) -> dict[str, Array]:
        facts, opened = Facts(at), at.mover["opened"]
        verdicts = {move: self._verdicts(move, facts) for move in self._layings}
        for move, verdict in verdicts.items():
            if move == "open":
                verdict[opened] = FREE
            if move in _AFTER_OPENING:
                verdict[(verdict == NEVER) & ~opened] = FREE
            if _RESTRAINTS[move] in (Restraint.KEEPS_JOKERS, Restraint.KEEPS_LAST_JOKER):
                verdict[at.mover["hand"][:, JOKER] == 0] = FREE
        return verdicts

    def _breaks_habit(self, picked: Outlooks) -> Array:
        """Whether a pickup's duty leaves no turn within the habits."""
        restraints = _restraints(picked, self._laying_verdicts(picked))
        breaks = (restraints != 0) & picked.mover["must_use"]
        (rows,) = breaks.nonzero()
        if len(rows):
            breaks[rows] = ~picked[rows].changed(restraints=restraints[rows]).masks().any(axis=1)
        return breaks

    def _restrain(self, rows: Array, at: Outlooks, restraints: Array) -> None:
        (bound,) = restraints.nonzero()
        bound = bound[~at[bound].can_go_out]
        rows, held = rows[bound], at[bound]
        held.mover["restraints"] |= restraints[bound]
        masks = held.masks() & self.masks[rows]
        if at.rules.table == "rob":  # whose masks allow a `play-best` that marks nothing
            masks[:, PLAY_BEST] &= (held.played_best().marks != held.marks).any(axis=1)
        has_turn = masks.any(axis=1)
        self.masks[rows[has_turn]] = masks[has_turn]
        self.restraints[rows[has_turn]] = held.mover["restraints"][has_turn]

    def _force(self, move: str, rows: Array) -> None:
        if not len(rows):
            return
        masks = self.masks[rows]
        rows = rows[masks[:, DISCARD:].any(axis=1) & masks[:, PLAY:PLAY_BEST].any(axis=1)]
        if len(rows):
            at = self._at[rows].changed(restraints=self.restraints[rows])
            kept = (at.mover["hand"] - at.marks).sum(axis=1)
            goes_out = kept <= (at.rules.final_discard != "none")
            is_forced = _can_still(move, at, self.masks[rows] != 0)
            self.masks[rows[is_forced & ~goes_out & ~at.mover["owes_first_meld"]], DISCARD:] = 0


def _restraints(at: Outlooks, verdicts: dict[str, Array]) -> Array:
    restraints = np.zeros(len(at), np.int8)
    for move, verdict in verdicts.items():
        restraints[verdict == NEVER] |= _RESTRAINTS[move].value
    return restraints


def _can_still(move: str, at: Outlooks, legal: Array) -> Array:
    """Whether a further mark makes the move. The marks so far fit."""
    plays = legal[:, PLAY:TAKE]
    if move == "play_joker":
        return plays[:, JOKER]
    if move == "play_last_joker":
        return plays[:, JOKER] & ((at.mover["hand"] - at.marks)[:, JOKER] == 1)
    if move == "open" and at.rules.swap_from != "any_time":  # so that any mark opens
        return np.asarray(plays.any(axis=1) & ~at.marks.any(axis=1))
    laid = at.laid()
    if move == "open":
        return ~laid.mover["opened"] & at.played_best().laid().mover["opened"]
    if move == "play_joker_after_opening":
        return plays[:, JOKER] & laid.mover["opened"]
    may_swap = at.mover["restraints"] & Restraint.NO_SWAPS == 0
    if move == "swap_joker":
        frees_none = _jokers_in_old_melds(laid, at) >= at.records["on_table"][:, JOKER]
        if at.rules.table != "fixed":
            return legal[:, TAKE + JOKER] & (at.marks[:, JOKER] == 0)
        frees = (laid.fits()[1] & plays).any(axis=1) | (legal[:, TAKE + JOKER] & frees_none)
        return frees & may_swap & laid.mover["opened"]
    others = ONLY_NEW_MELDS if move == "meld" else Restraint.NO_NEW_MELDS | Restraint.NO_SWAPS
    laid.mover["restraints"] |= others
    return (plays & (laid.masks()[:, PLAY:TAKE] != 0)).any(axis=1) & laid.mover["opened"]


def _jokers_in_old_melds(laid: Outlooks, at: Outlooks) -> Array:
    wild = laid.records["table"]["melds"]["wild"]
    is_old = np.arange(wild.shape[1]) < at.records["table"]["size"][:, None]
    return np.sum(np.bitwise_count(wild), axis=1, where=is_old)
