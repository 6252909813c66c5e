"""The engine's reasons for refusing a move, in words."""

from types import SimpleNamespace
from typing import Any

from romme_env.core.cards import CARD_NAMES
from romme_env.core.language import tr, tr_later
from romme_env.core.rounds import copy_rounds, step_first
from romme_env.core.rules import Rules
from romme_env.core.workspaces import workspace
from romme_env.engine import actions, calls
from romme_env.engine.cards import JOKER, KINDS
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import Pickup
from romme_env.engine.planner.plan import Fault
from romme_env.engine.refusals import Refusal

HABIT = "the player's habit rules it out"
REFUSALS = {
    Refusal.ROUND_OVER: tr_later("the round is over"),
    Refusal.KNOCK_UNANSWERED: tr_later("answer with knock or pass"),
    Refusal.NOBODY_ASKED: tr_later("nobody is being asked to knock"),
    Refusal.NOT_DRAWN: tr_later("a turn begins with draw or pickup"),
    Refusal.ALREADY_DRAWN: tr_later("this turn's card is already in the hand"),
    Refusal.FIRST_ROUND: tr_later("nobody plays a card before every player has had one turn"),
    Refusal.STOCK_EMPTY: tr_later("the stock is empty, so the pile must be picked up"),
    Refusal.TAX_DUE: tr_later("a tax is due, which leaves only draw"),
    Refusal.NO_PILE: tr_later("there is no pile to pick up from"),
    Refusal.PILE_LOCKED: tr_later("only a player who opened in an earlier turn may pick up"),
    Refusal.LAST_CARD_PICKUP: tr_later("a player with one card may not pick up"),
    Refusal.NO_SUPER_ROMME: tr_later("these rules have no Super-Rommé"),
    Refusal.ALREADY_OPENED: tr_later("it needs a player who has not opened"),
    Refusal.NOT_IN_HAND: tr_later("no {card} is in the hand"),
    Refusal.MARKS_ARE_NET: tr_later("marks are net, so no card is both played and taken"),
    Refusal.STAYS_ON_TABLE: tr_later(
        "under these rules no card but a swapped joker leaves the table"
    ),
    Refusal.NO_SWAPS: tr_later("under these rules a joker on the table stays where it is"),
    Refusal.PLAY_BEST_USED: tr_later("it is allowed once a turn"),
    Refusal.FIRST_MELD_OWED: tr_later(
        "first mark one new meld with {picked}, and close it with end"
    ),
    Refusal.PICKUP_UNPLAYED: tr_later("the picked-up {picked} must be played in this turn"),
    Refusal.NO_DISCARDS: tr_later("there are no discards in this game; finish the turn with end"),
    Refusal.MAY_NOT_GO_OUT: tr_later(
        "a player with one card who picks up may not go out in that turn"
    ),
    Refusal.DISCARD_OWED: tr_later("a turn ends with a discard"),
    Refusal.NO_CARD_KEPT: tr_later("a card must be kept to discard"),
    Refusal.NOT_LEFT_IN_HAND: tr_later("no {card} is left in the hand"),
    Refusal.REDISCARD: tr_later("the card just picked up may not be discarded"),
    Refusal.JOKER_DISCARD: tr_later("a joker may be discarded only as the last card"),
}
_NO_MELDS = tr_later("the marked cards do not form melds or fit the table")
_FAULTS = {
    Fault.NO_CLEAN_RUN: tr_later("an opening needs a run without a joker"),
    Fault.SWAP_BEFORE_OPENING: tr_later("a freed joker may not be part of the opening"),
    Fault.PICKUP_COUNTED: tr_later("the picked-up card adds nothing to the opening"),
    Fault.PICKUP_NOT_MELDED: tr_later(
        "before the opening, the picked-up card must lie in a new meld"
    ),
    Fault.SET_NOT_FULL: tr_later("a set gives up a joker only if it then has four cards"),
    Fault.LAY_OFF_TOO_EARLY: tr_later("lay-offs are allowed only from the turn after the opening"),
    Fault.NO_SWAPS: REFUSALS[Refusal.NO_SWAPS],
    Fault.NOT_OWN_MELD: tr_later("only one's own melds may be changed"),
}
_BEFORE_MARKS = (
    Refusal.ROUND_OVER,
    Refusal.KNOCK_UNANSWERED,
    Refusal.NOT_DRAWN,
    Refusal.PICKUP_UNPLAYED,
)


def why_illegal(rules: Rules, games: Array, action: int) -> str:
    """For an action that the first game's mask does not allow."""
    refusal = refusal_of(games, action)
    if refusal == Refusal.NONE and _is_legal_without_habits(rules, games, action):
        return HABIT
    # Marks that cannot be laid bar every ending, and are what the player has to mend first.
    is_ending = action >= actions.DISCARD and refusal not in _BEFORE_MARKS
    if is_ending and not games["mask"][0, actions.DISCARD :].any():
        if mover_of(games).owes_first_meld:
            refusal = Refusal.FIRST_MELD_OWED
        elif reason := why_marks_fail(rules, games):
            return reason
    if refusal == Refusal.NONE:
        return _why_no_turn(rules, games, action)
    return in_words(refusal, games, action)


def refusal_of(games: Array, action: int) -> Refusal:
    return Refusal(calls.refusal(games, action))


def in_words(refusal: Refusal, games: Array, action: int) -> str:
    mover, card = mover_of(games), _card_of(action)
    if refusal == Refusal.NOT_IN_HAND and mover.played[card]:
        return tr("no further {card} is in the hand", card=_name(card))
    if refusal == Refusal.PILE_LOCKED and games["rules"]["pickup"][0] == Pickup.NONE:
        return tr("nobody picks up from the pile")
    return tr(REFUSALS[refusal], card=_name(card), picked=CARD_NAMES[mover.picked])


def mover_of(games: Array) -> Any:
    mover = games["mover"][0]
    return SimpleNamespace(**{name: mover[name] for name in mover.dtype.names})


def why_marks_fail(rules: Rules, games: Array) -> str | None:
    """What the planner says when it writes the mask. None if the marks can be laid."""
    planner = workspace(rules)["work"]["planner"]
    planner["plan"]["nearest_fault"] = Fault.NONE
    step_first(rules, copy_rounds(games))
    if planner["choices"]["complete"][0]:
        return None
    return describe(
        rules, planner["plan"]["nearest_fault"][0], planner["plan"]["nearest_points"][0]
    )


def describe(rules: Rules, fault: int, points: int) -> str:
    too_low = tr_later("the opening has {points} of the {needed} points needed")
    if rules.opening_melds == "single":
        too_low = tr_later("one meld alone must reach the {needed} points of the opening")
    no_opening = tr_later("lay-offs and swaps need an opening")
    if rules.opening_jokers == "forbidden":
        no_opening = tr_later("lay-offs and swaps need an opening without jokers")
    kept = tr_later("a freed joker must be played again in this turn")
    if rules.freed_joker == "new_meld":
        kept = tr_later("a freed joker must be played in a new meld in this turn")
    words = _FAULTS | {
        Fault.NO_OPENING: no_opening,
        Fault.OPENING_TOO_LOW: too_low,
        Fault.FREED_JOKER_KEPT: kept,
    }
    return tr(words.get(Fault(fault), _NO_MELDS), points=points, needed=rules.opening_points)


def opening_needs(rules: Rules) -> str:
    points = rules.opening_points
    if not points:
        return (
            tr("a run without a joker") if rules.opening_clean_run else tr("a meld from the hand")
        )
    if rules.opening_clean_run:
        return tr("{points} points and a run without a joker", points=points)
    return tr("{points} points", points=points)


def _is_legal_without_habits(rules: Rules, games: Array, action: int) -> bool:
    free = copy_rounds(games)
    free["mover"]["restraints"] = 0
    step_first(rules, free)
    return bool(free["mask"][0, action])


def _why_no_turn(rules: Rules, games: Array, action: int) -> str:
    """Every check has passed, so the planner has found no turn that holds the action."""
    game, mover = games[0], mover_of(games)
    opening = "" if mover.opened else tr(" (an opening needs {needs})", needs=opening_needs(rules))
    if action == actions.SUPER_ROMME:
        return tr("it needs a hand that holds nothing but melds")
    if action == actions.PICKUP:
        top = _name(game["pile"][game["pile_size"] - 1])
        if rules.pickup == "whole_pile":
            rule = tr("{card} must at once form a new meld with cards of the hand", card=top)
            return rule + opening if rules.opening_clean_run else rule
        if rules.pickup in ("use", "to_open"):
            return tr("{card} would have to be played in this turn, and cannot be", card=top)
        return tr("after picking up {card} no card could be discarded", card=top)
    if action == actions.PLAY_BEST:
        return "it would mark nothing"
    verb = "plays" if action < actions.TAKE else "takes"
    marks = " together with the marks so far" if mover.played.any() or mover.taken.any() else ""
    return f"no legal turn {verb} {_name(_card_of(action))}{marks}{opening}"


def _card_of(action: int) -> int:
    """Meaningless for an action that names no card."""
    return (action - (actions.DISCARD if action >= actions.DISCARD else actions.PLAY)) % KINDS


def _name(card: int) -> str:
    return tr("joker") if card == JOKER else CARD_NAMES[card]
