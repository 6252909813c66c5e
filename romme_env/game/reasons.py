"""The engine's reasons for refusing a move, in words."""

from types import SimpleNamespace
from typing import Any

from romme_env.core.notation import CARD_NAMES
from romme_env.core.rounds import copy_rounds, step_first
from romme_env.core.rules import Rules
from romme_env.core.workspaces import workspace
from romme_env.engine import actions, calls
from romme_env.engine.cards import JOKER, KINDS
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import Pickup
from romme_env.engine.planner.plan import Fault
from romme_env.engine.refusals import Refusal

NO_MELDS = "the marked cards do not form melds or fit the table"
CLEAN_RUN = "a run without a joker"
HABIT = "the player's habit rules it out"
REFUSALS = {
    Refusal.ROUND_OVER: "the round is over",
    Refusal.KNOCK_UNANSWERED: "answer with knock or pass",
    Refusal.NOBODY_ASKED: "nobody is being asked to knock",
    Refusal.NOT_DRAWN: "a turn begins with draw or pickup",
    Refusal.ALREADY_DRAWN: "this turn's card is already in the hand",
    Refusal.FIRST_ROUND: "nobody plays a card before every player has had one turn",
    Refusal.STOCK_EMPTY: "the stock is empty, so the pile must be picked up",
    Refusal.TAX_DUE: "a tax is due, which leaves only draw",
    Refusal.NO_PILE: "there is no pile to pick up from",
    Refusal.PILE_LOCKED: "{pickup_rule}",
    Refusal.LAST_CARD_PICKUP: "a player with one card may not pick up",
    Refusal.NO_SUPER_ROMME: "these rules have no Super-Rommé",
    Refusal.ALREADY_OPENED: "it needs a player who has not opened",
    Refusal.NOT_IN_HAND: "no {further}{card} is in the hand",
    Refusal.MARKS_ARE_NET: "marks are net, so no card is both played and taken",
    Refusal.STAYS_ON_TABLE: "under these rules no card but a swapped joker leaves the table",
    Refusal.NO_SWAPS: "under these rules a joker on the table stays where it is",
    Refusal.PLAY_BEST_USED: "it is allowed once a turn",
    Refusal.FIRST_MELD_OWED: "first mark one new meld with {picked}, and close it with end",
    Refusal.PICKUP_UNPLAYED: "the picked-up {picked} must be played in this turn",
    Refusal.NO_DISCARDS: "there are no discards in this game; finish the turn with end",
    Refusal.MAY_NOT_GO_OUT: "a player with one card who picks up may not go out in that turn",
    Refusal.DISCARD_OWED: "a turn ends with a discard",
    Refusal.NO_CARD_KEPT: "a card must be kept to discard",
    Refusal.NOT_LEFT_IN_HAND: "no {card} is left in the hand",
    Refusal.REDISCARD: "the card just picked up may not be discarded",
    Refusal.JOKER_DISCARD: "a joker may be discarded only as the last card",
}
_PICKUP_RULES = {rule.value: rule.meaning.lower().rstrip(".") for rule in Pickup}
_BEFORE_MARKS = (
    Refusal.ROUND_OVER,
    Refusal.KNOCK_UNANSWERED,
    Refusal.NOT_DRAWN,
    Refusal.PICKUP_UNPLAYED,
)


def why_illegal(rules: Rules, games: Array, action: int) -> str:
    """For an action that the first game's mask does not allow."""
    refusal = refusal_of(games, action)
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
    further = "further " if mover.played[card] else ""
    pickup_rule = _PICKUP_RULES[games["rules"]["pickup"][0]]
    return REFUSALS[refusal].format(
        card=_name(card), further=further, picked=CARD_NAMES[mover.picked], pickup_rule=pickup_rule
    )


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
    too_low = f"the opening has {points} of the {rules.opening_points} points needed"
    if rules.opening_melds == "single":
        too_low = f"one meld alone must reach the {rules.opening_points} points of the opening"
    again = "in a new meld" if rules.freed_joker == "new_meld" else "again"
    return {
        Fault.NO_OPENING: "lay-offs and swaps need an opening"
        + (" without jokers" if rules.opening_jokers == "forbidden" else ""),
        Fault.OPENING_TOO_LOW: too_low,
        Fault.NO_CLEAN_RUN: f"an opening needs {CLEAN_RUN}",
        Fault.SWAP_BEFORE_OPENING: "a freed joker may not be part of the opening",
        Fault.PICKUP_COUNTED: "the picked-up card adds nothing to the opening",
        Fault.PICKUP_NOT_MELDED: "before the opening, the picked-up card must lie in a new meld",
        Fault.FREED_JOKER_KEPT: f"a freed joker must be played {again} in this turn",
        Fault.SET_NOT_FULL: "a set gives up a joker only if it then has four cards",
        Fault.LAY_OFF_TOO_EARLY: "lay-offs are allowed only from the turn after the opening",
        Fault.NO_SWAPS: REFUSALS[Refusal.NO_SWAPS],
        Fault.NOT_OWN_MELD: "only one's own melds may be changed",
    }.get(Fault(fault), NO_MELDS)


def opening_needs(rules: Rules) -> str:
    needs = [f"{rules.opening_points} points"] * bool(rules.opening_points)
    return " and ".join(needs + [CLEAN_RUN] * rules.opening_clean_run) or "a meld from the hand"


def _why_no_turn(rules: Rules, games: Array, action: int) -> str:
    """Every check has passed, so the planner has found no turn that holds the action."""
    game, mover = games[0], mover_of(games)
    opening = "" if mover.opened else f" (an opening needs {opening_needs(rules)})"
    if action == actions.SUPER_ROMME:
        return "it needs a hand that holds nothing but melds"
    if action == actions.PICKUP:
        top = _name(game["pile"][game["pile_size"] - 1])
        if rules.pickup == "whole_pile":
            rule = f"{top} must at once form a new meld with cards of the hand"
            return rule + opening if rules.opening_clean_run else rule
        if rules.pickup in ("use", "to_open"):
            return f"{top} would have to be played in this turn, and cannot be"
        return f"after picking up {top} no card could be discarded"
    if action == actions.PLAY_BEST:
        return "it would mark nothing"
    if action >= actions.DISCARD:
        return HABIT
    verb = "plays" if action < actions.TAKE else "takes"
    marks = " together with the marks so far" if mover.played.any() or mover.taken.any() else ""
    return f"no legal turn {verb} {_name(_card_of(action))}{marks}{opening}"


def _card_of(action: int) -> int:
    """Meaningless for an action that names no card."""
    return (action - (actions.DISCARD if action >= actions.DISCARD else actions.PLAY)) % KINDS


def _name(card: int) -> str:
    return "joker" if card == JOKER else CARD_NAMES[card]
