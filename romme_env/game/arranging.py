"""A turn given as the finished table, for those who place each card themselves."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain
from typing import Any

import numpy as np

from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import IllegalAction, InputError
from romme_env.core.language import tr, tr_later
from romme_env.core.notation import (
    Meld,
    cards_in,
    counts_of,
    meld_cards,
    read_discard,
    read_table,
    write_meld,
)
from romme_env.core.rounds import copy_rounds, step_first
from romme_env.core.rules import Rules
from romme_env.core.views import melds_of
from romme_env.core.workspaces import workspace
from romme_env.engine import actions, calls
from romme_env.engine.cards import NO_CARD
from romme_env.engine.compiler.record import Array
from romme_env.engine.melds import Table
from romme_env.engine.options import FinalDiscard, FreedJoker
from romme_env.engine.planner.plan import Fault
from romme_env.engine.refusals import Refusal
from romme_env.engine.state import Phase
from romme_env.game.positions import store_table
from romme_env.game.reasons import (
    describe,
    in_words,
    mover_of,
    refusal_of,
    why_illegal,
    why_marks_fail,
)
from romme_env.game.tracing import growth_of, matchings

_BEYOND_ANY_OPENING = 1000
# One who gives a whole table has not thought in marks.
_OF_A_TABLE = {
    Refusal.NOT_IN_HAND: tr_later("the table gains a {card} that is not in the hand"),
    Refusal.STAYS_ON_TABLE: tr_later("{card} must stay on the table"),
}


def play_turn(rules: Rules, games: Array, table: Any, discard: Any) -> list[int]:
    """Plays the turn in the first game, and gives the actions that it stands for."""
    try:
        new, card = read_table(table, rules), read_discard(discard)
    except InputError as error:
        raise IllegalAction(str(error)) from None
    trial = copy_rounds(games)
    old = melds_of(trial["table"][0])
    if trial["phase"][0] == Phase.PLAY:
        last = actions.END if card == NO_CARD else actions.DISCARD + card
        taken = _mark(trial, old, new)
        arranged = _arrange(rules, trial, old, new)
        step_first(rules, trial)
    else:
        last, taken, arranged = actions.SUPER_ROMME, [], _super_romme(rules, trial, old, new, card)
    if not trial["mask"][0, last]:
        raise IllegalAction(why_illegal(rules, trial, last))
    # As if the marks had been stepped, so that a replay gives the players the same noise.
    trial["decisions"][0, trial["to_move"][0]] += len(taken)
    calls.lay_table(workspace(rules), trial, _as_table(arranged), card)
    step_first(rules, trial)
    games.view(np.uint8)[:] = trial.view(np.uint8)
    return [*taken, last]


def opening_count(rules: Rules, games: Array, table: Sequence[str]) -> int:
    """The highest threshold at which the first game's mover would open with this table.

    Duties that the rest of the turn can still meet are left aside.
    """
    old, new = melds_of(games["table"][0]), read_table(table, rules)
    trial = copy_rounds(games)
    options = trial["rules"]
    options["hand_romme_waives_opening"] = options["opening_clean_run"] = False
    options["freed_joker"], trial["mover"]["must_use"] = FreedJoker.KEEP, False

    def falls_short(threshold: int) -> bool:
        options["opening_points"] = threshold
        try:
            _mark(trial, old, new)
            _arrange(rules, trial, old, new)
        except IllegalAction:
            return True
        return False

    if not falls_short(_BEYOND_ANY_OPENING):
        return 0  # the table needs no opening, and so holds none
    return bisect_left(range(1, _BEYOND_ANY_OPENING), True, key=falls_short)


def planned_table(game: Any, table: list[Meld], change: Array) -> list[str] | None:
    """How the planner would add so many of each card to any table; a negative count takes some.

    It prefers a table that makes the mover's opening, and heeds no other duty. None if the cards
    do not fit.
    """
    rules, games = game.rules, game._state
    for must_open in (not table and not games["mover"]["opened"][0], False):
        trial, seat = copy_rounds(games), int(games["on_turn"][0])
        options, mover = trial["rules"], trial["mover"][0]
        options["final_discard"], options["freed_joker"] = FinalDiscard.OPTIONAL, FreedJoker.KEEP
        options["hand_romme_waives_opening"] = False
        store_table(
            trial["table"], [one._replace(owner=(seat + one.owner) % game.seats) for one in table]
        )
        trial["hands"][0, seat] = mover["hand"] = mover["played"] = np.maximum(change, 0)
        mover["taken"], mover["standing_melds"] = np.maximum(-change, 0), len(table)
        mover["must_use"] = mover["owes_first_meld"] = mover["cards_to_come"] = 0
        mover["may_play"] = mover["may_go_out"] = mover["may_lay_off"] = True
        mover["opened"], mover["picked"] = not must_open, NO_CARD
        step_first(rules, trial)
        if (endings := trial["mask"][0, actions.DISCARD :].nonzero()[0]).size:
            step_first(rules, trial, actions.DISCARD + int(endings[0]))
            return [write_meld(meld, rules) for meld in melds_of(trial["table"][0])]
    return None


def _as_table(melds: list[Meld]) -> Array:
    table = Table.zeros()
    store_table(table, melds)
    return table


def _counts(melds: list[Meld]) -> Array:
    return counts_of(card for meld in melds for card in meld_cards(meld))


def _mark(games: Array, old: list[Meld], new: list[Meld]) -> list[int]:
    mover, change = games["mover"][0], _counts(new) - _counts(old)
    mover["played"] = mover["taken"] = 0
    marks = []
    for field, first, sign in (("played", actions.PLAY, 1), ("taken", actions.TAKE, -1)):
        for card in cards_in(np.maximum(sign * change, 0)):
            if refusal := refusal_of(games, first + card):
                if refusal in _OF_A_TABLE:
                    raise IllegalAction(tr(_OF_A_TABLE[refusal], card=CARD_NAMES[card]))
                raise IllegalAction(in_words(refusal, games, first + card))
            mover[field][card] += 1
            marks.append(first + card)
    return marks


def _super_romme(
    rules: Rules, games: Array, old: list[Meld], new: list[Meld], discard: int
) -> list[Meld]:
    lays_hand = (_counts(new) - _counts(old) == games["mover"]["hand"][0]).all()
    if not (games["mask"][0, actions.SUPER_ROMME] and lays_hand and discard == NO_CARD):
        raise IllegalAction(why_illegal(rules, games, actions.END))
    return _beside(rules, games, old, new, tr("a Super-Rommé lays new melds only"))


def _arrange(rules: Rules, games: Array, old: list[Meld], new: list[Meld]) -> list[Meld]:
    """The new table in the engine's order, if the mover may lay it."""
    mover = mover_of(games)
    is_marked = mover.played.any() or mover.taken.any()
    if mover.owes_first_meld:
        rule = tr(
            "the pile is taken with one new meld that holds {card}", card=CARD_NAMES[mover.picked]
        )
        if len(new) != len(old) + 1:
            raise IllegalAction(rule)
        return _beside(rules, games, old, new, rule)
    if not is_marked and not (rules.table == "rob" and mover.opened and mover.may_play):
        return _beside(rules, games, old, new, tr("melds stay as they are unless a card is played"))
    if refusal_of(games, actions.END) == Refusal.PICKUP_UNPLAYED:
        raise IllegalAction(in_words(Refusal.PICKUP_UNPLAYED, games, actions.END))
    if rules.table == "fixed":
        return _grow(rules, games, old, new)
    if not mover.may_lay_off:
        rule = tr("the table may be rearranged only from the turn after the opening")
        return _grow(rules, games, old, _beside(rules, games, old, new, rule))
    return _rebuild(rules, games, old, new)


def _split(rules: Rules, old: list[Meld], new: list[Meld]) -> tuple[list[Meld], list[Meld]]:
    """The old melds that are still there, and the other melds of the new table."""
    others = [(write_meld(meld, rules), meld) for meld in new]
    kept = []
    for meld in old:
        text = write_meld(meld, rules)
        if same := next((pair for pair in others if pair[0] == text), None):
            others.remove(same)
            kept.append(meld)
    return kept, [meld for _, meld in others]


def _owned(games: Array, melds: list[Meld]) -> list[Meld]:
    return [meld._replace(owner=int(games["on_turn"][0])) for meld in melds]


def _beside(rules: Rules, games: Array, old: list[Meld], new: list[Meld], rule: str) -> list[Meld]:
    kept, others = _split(rules, old, new)
    if kept != old:
        raise IllegalAction(rule)
    return old + _owned(games, others)


def _rebuild(rules: Rules, games: Array, old: list[Meld], new: list[Meld]) -> list[Meld]:
    kept, others = _split(rules, old, new)
    trial = copy_rounds(games)
    # The waiver is for a table on which no old meld has changed.
    trial["rules"]["hand_romme_waives_opening"] &= kept == old
    if reason := why_marks_fail(rules, trial):
        raise IllegalAction(reason)
    return kept + _owned(games, others)


def _grow(rules: Rules, games: Array, old: list[Meld], new: list[Meld]) -> list[Meld]:
    """Melds may be listed in any order, so each way to trace them to the old ones is judged."""
    reasons, mover = [], mover_of(games)
    readings = matchings(rules, old, new)
    if not mover.opened_earlier and (mover.hand - mover.played).sum() <= 1:
        # A new meld can look like an old one that grew, and a pure Hand-Rommé scores more.
        kept, others = _split(rules, old, new)
        if kept == old:
            readings = chain([([(meld, meld) for meld in old], others)], readings)
    for growths, others in readings:
        arranged = [after for _, after in growths] + _owned(games, others)
        before = _as_table([before for before, _ in growths])
        fault, points = calls.judge_table(workspace(rules), games, before, _as_table(arranged))
        if fault == Fault.NONE:
            return arranged
        reasons.append(describe(rules, fault, points))
    if reasons:
        raise IllegalAction(reasons[0])
    lost = [meld for meld in old if not any(growth_of(rules, meld, other) for other in new)] or old
    raise IllegalAction(
        tr("melds only grow here, but {meld} is broken up", meld=repr(write_meld(lost[0], rules)))
    )
