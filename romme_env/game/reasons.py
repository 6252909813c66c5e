"""Why a move is illegal, in words."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from romme_env.core.notation import CARD_NAMES
from romme_env.core.rounds import copy_rounds, step_first
from romme_env.core.rules import Rules
from romme_env.core.workspaces import workspace
from romme_env.engine import actions, flow
from romme_env.engine.cards import JOKER
from romme_env.engine.compiler.record import Array
from romme_env.engine.planner.plan import Fault
from romme_env.engine.state import Phase

FIRST_ROUND = "nobody plays a card before every player has had one turn"
NO_MELDS = "the marked cards do not form melds or fit the table"


def why_illegal(rules: Rules, games: Array, action: int) -> str:
    game = games.view(np.recarray)[0]
    if game.phase == Phase.OVER:
        return "the round is over"
    if game.phase == Phase.KNOCK:
        return "answer with knock or pass"
    if action in (actions.KNOCK, actions.PASS):
        return "nobody is being asked to knock"
    if game.phase == Phase.DRAW:
        return _why_no_first_action(rules, game, action)
    if action < actions.PLAY:
        return "this turn's card is already in the hand"
    mover = mover_of(games)
    if action < actions.DISCARD:
        return _why_no_mark(rules, mover, action)
    if mover.owes_first_meld:
        return f"first mark one new meld with {CARD_NAMES[mover.picked]}, and close it with end"
    if games["mask"][0, actions.DISCARD :].any():
        return why_no_ending(rules, mover, action)
    return why_marks_fail(rules, games) or why_no_ending(rules, mover, action)


def mover_of(games: Array) -> Any:
    mover = games["mover"][0]
    return SimpleNamespace(**{name: mover[name] for name in mover.dtype.names})


def why_marks_fail(rules: Rules, games: Array) -> str | None:
    """None if they can be laid."""
    mover = mover_of(games)
    if mover.must_use and not mover.played[mover.picked]:
        return f"the picked-up {CARD_NAMES[mover.picked]} must be played in this turn"
    if not mover.may_play:
        return FIRST_ROUND if mover.played.any() or mover.taken.any() else None
    planner = workspace(rules)["work"]["planner"]
    planner["plan"]["nearest_fault"] = Fault.NONE
    step_first(rules, copy_rounds(games))
    if planner["choices"]["complete"][0]:
        return None
    return describe(
        rules, planner["plan"]["nearest_fault"][0], planner["plan"]["nearest_points"][0]
    )


def describe(rules: Rules, fault: int, points: int) -> str:
    too_low = f"the opening has {points} of the {rules.opening_points} points needed"
    if rules.opening_melds == "single":
        too_low = f"one meld alone must reach the {rules.opening_points} points of the opening"
    again = "in a new meld" if rules.freed_joker == "new_meld" else "again"
    return {
        Fault.NO_OPENING: "lay-offs and swaps need an opening"
        + (" without jokers" if rules.opening_jokers == "forbidden" else ""),
        Fault.OPENING_TOO_LOW: too_low,
        Fault.SWAP_BEFORE_OPENING: "a freed joker may not be part of the opening",
        Fault.PICKUP_COUNTED: "the picked-up card adds nothing to the opening",
        Fault.PICKUP_NOT_MELDED: "before the opening, the picked-up card must lie in a new meld",
        Fault.FREED_JOKER_KEPT: f"a freed joker must be played {again} in this turn",
        Fault.SET_NOT_FULL: "a set gives up a joker only if it then has four cards",
        Fault.LAY_OFF_TOO_EARLY: "lay-offs are allowed only from the turn after the opening",
        Fault.NOT_OWN_MELD: "only one's own melds may be changed",
    }.get(Fault(fault), NO_MELDS)


def why_no_ending(rules: Rules, mover: Any, action: int) -> str:
    left = mover.hand - mover.played + mover.taken
    if rules.final_discard == "none":
        return "there are no discards in this game; finish the turn with end"
    if left.sum() <= 1 and not mover.may_go_out:
        return "a player with one card who picks up may not go out in that turn"
    if action == actions.END:
        return "a turn ends with a discard" if left.any() else "a card must be kept to discard"
    card = action - actions.DISCARD
    if not left[card]:
        return f"no {_name(card)} is left in the hand"
    if card == mover.picked and not rules.rediscard and mover.hand[card] == 1:
        return "the card just picked up may not be discarded"
    return "a joker may be discarded only as the last card"


def _why_no_first_action(rules: Rules, game: Any, action: int) -> str:
    if action >= actions.PLAY:
        return "a turn begins with draw or pickup"
    if game.stock_size == 0:
        return "the stock is empty, so the pile must be picked up"
    if flow.tax_is_due(game):
        return "a tax is due, which leaves only draw"
    if action == actions.SUPER_ROMME:
        if not rules.super_romme:
            return "these rules have no Super-Rommé"
        return "it needs a player who may meld, has not opened and holds nothing but melds"
    if rules.pickup == "none" or game.pile_size == 0:
        return "there is no pile to pick up from"
    if rules.last_card_pickup == "never" and game.hands[game.on_turn].sum() == 1:
        return "a player with one card may not pick up"
    top = _name(game.pile[game.pile_size - 1])
    if rules.pickup == "whole_pile":
        return f"{top} must at once form a new meld with cards of the hand"
    if rules.pickup == "free":
        return f"after picking up {top} no card could be discarded"
    return f"{top} would have to be played in this turn, and cannot be"


def _why_no_mark(rules: Rules, mover: Any, action: int) -> str:
    if action == actions.PLAY_BEST:
        return "it is allowed once a turn" if rules.table == "rob" else "it would mark nothing"
    is_play = action < actions.TAKE
    card = action - (actions.PLAY if is_play else actions.TAKE)
    if is_play and mover.hand[card] <= mover.played[card]:
        return f"no {'further ' if mover.played[card] else ''}{_name(card)} is in the hand"
    if not mover.may_play:
        return FIRST_ROUND
    if (mover.taken if is_play else mover.played)[card]:
        return "marks are net, so no card is both played and taken"
    if not is_play and rules.table != "rob" and (card != JOKER or rules.table != "fixed"):
        return "under these rules no card but a swapped joker leaves the table"
    marks = " together with the marks so far" if mover.played.any() or mover.taken.any() else ""
    needs = f"{rules.opening_points} points" if rules.opening_points else "a meld from the hand"
    opening = "" if mover.opened else f" (an opening needs {needs})"
    return f"no legal turn {'plays' if is_play else 'takes'} {_name(card)}{marks}{opening}"


def _name(card: int) -> str:
    return "joker" if card == JOKER else CARD_NAMES[card]
