"""Our choices (†) that are no option of their own, each with the rules that it applies to.

Those on one value of one option stand in its declaration.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from romme_env import Rules
from romme_env.core.options import OPTIONS
from romme_env.core.rules import spell, unmet_needs


class Reading(NamedTuple):
    text: str
    applies: Callable[[Rules], object] = lambda rules: True


def _swaps(rules: Rules) -> bool:
    return rules.table == "fixed" and rules.jokers > 0 and rules.swap_from != "never"


def _is_in_force(option: str, value: str, rules: Rules) -> bool:
    spelled = spell(getattr(rules, option))
    is_set = value == (spelled if spelled in OPTIONS[option].meanings else "N")
    return is_set and not unmet_needs(rules, option)


READINGS = (
    Reading("What a rulebook punishes, such as an opening that falls short, is an illegal move."),
    Reading("A run has at most 13 cards, and every meld holds a natural card."),
    Reading(
        "An ace in a set is worth 11 in an opening; ASS and Schmidt leave this open.",
        lambda r: r.preset.startswith(("ass", "schmidt")),
    ),
    Reading(
        "At a table of three all play, the dealer too; DRoV leaves this open.",
        lambda r: r.dealer_sits_out and r.preset != "dskv",
    ),
    Reading("The upcard may be a joker.", lambda r: r.start == "upcard" and r.jokers),
    Reading(
        "Where nobody gets an extra card, the player left of the dealer begins.",
        lambda r: r.start in ("upcard", "draw"),
    ),
    Reading(
        "Where a pickup is worth nothing in an opening, a twin that was already held still counts.",
        lambda r: _is_in_force("opening_pickup_counts", "false", r),
    ),
    Reading(
        "Where lay-offs count towards an opening, it still needs one new meld.",
        lambda r: r.opening_lay_offs_count,
    ),
    Reading("A card that is swapped in for a joker never counts towards an opening.", _swaps),
    Reading(
        "Only a pure Hand-Rommé is excused from the opening's points; DRoV alone says so.",
        lambda r: r.hand_romme_waives_opening and r.preset != "drov",
    ),
    Reading(
        "A run that is laid without a joker stays the opening's run if a joker is then laid off on "
        "it.",
        lambda r: r.opening_clean_run and r.lay_off_from == "opening_turn",
    ),
    Reading(
        "Where an opening needs a run without a joker, a player who has not opened takes a whole "
        "pile only with such a run.",
        lambda r: r.opening_clean_run and r.pickup == "whole_pile",
    ),
    Reading("A set with twins has up to 8 cards.", lambda r: r.set_twins),
    Reading(
        "A set has no order, so the ban on neighbouring jokers holds for runs alone.",
        lambda r: not r.adjacent_jokers,
    ),
    Reading("Adding to a meld that was laid earlier in the same turn is a lay-off."),
    Reading(
        "Where rebuilding waits for the turn after the opening, so does freeing a joker.",
        lambda r: r.table != "fixed" and r.lay_off_from == "next_turn",
    ),
    Reading(
        "Jokers are swapped only from melds that lay there before the turn, and a swap is judged "
        "on the finished meld.",
        _swaps,
    ),
    Reading(
        "Under swap_from = after_opening, the opening uses only jokers from the hand.",
        lambda r: _swaps(r) and r.swap_from == "after_opening",
    ),
    Reading(
        "swap_from = any_time allows all that while_opening does.",
        lambda r: _swaps(r) and r.swap_from == "any_time",
    ),
    Reading(
        "A player who swaps while opening may fill a set to four cards to free its joker.",
        lambda r: _swaps(r) and r.swap_from != "after_opening" and r.set_swap == "four_cards",
    ),
    Reading(
        "A player may rob the table without playing a card. In the turn of the opening, the twins "
        "of the opening's cards may be robbed.",
        lambda r: r.table == "rob",
    ),
    Reading(
        "The two copies of a card are alike, so a ban on the picked-up card is void for a player "
        "who already held its twin.",
        lambda r: r.pickup != "none" and not r.rediscard,
    ),
    Reading(
        "A duty to use the picked-up card is met only if the table has gained it by the end of the "
        "turn: playing it and taking it back is not enough.",
        lambda r: r.pickup in ("use", "to_open"),
    ),
    Reading(
        "Once a whole pile is taken, no ban on discarding the picked-up card remains.",
        lambda r: r.pickup == "whole_pile",
    ),
    Reading(
        "Where jokers are discarded only to go out, a hand of nothing but jokers after the draw "
        "may discard one too.",
        lambda r: r.joker_discard == "last_card",
    ),
    Reading(
        "Knocking needs two cards in the stock. Nobody knocks for the first upcard, and a knocker "
        "has no duty to use the card.",
        lambda r: r.knocking != "never",
    ),
    Reading("An empty stock is dealt with before a tax is taken.", lambda r: r.tax_above),
    Reading(
        "Under empty_stock = pickup_or_end, a player who can pick up has no choice but to.",
        lambda r: r.empty_stock == "pickup_or_end",
    ),
    Reading(
        "Under empty_stock = pickup_or_end, a tax that is due lapses once the stock is empty.",
        lambda r: r.empty_stock == "pickup_or_end" and r.tax_above,
    ),
    Reading(
        "A Super-Rommé may come in any turn, needs no opening points, and is a pure Hand-Rommé.",
        lambda r: r.super_romme,
    ),
    Reading(
        "hand_romme_doubles does not act on the scorings drov, dskv and melded.",
        lambda r: r.hand_romme_doubles,
    ),
    Reading(
        "Under scoring = winner_takes, a round without a winner scores 0 for all.",
        lambda r: r.scoring == "winner_takes",
    ),
    Reading(
        "Under scoring = ass_anlegen, the refund is never more than the last round's penalty.",
        lambda r: r.scoring == "ass_anlegen",
    ),
    Reading(
        "In a match to a target, everyone plays on until a tie for first place is broken; only "
        "Pik Dame says so.",
        lambda r: r.match_target and r.preset != "pik-dame",
    ),
    Reading(
        "A match to a target stops after 10,000 rounds at the latest.",
        lambda r: not r.match_rounds,
    ),
    Reading(
        "A match with both a number of rounds and a target ends at whichever comes first. Once the "
        "rounds are up, no tie is played off.",
        lambda r: r.match_rounds and r.match_target,
    ),
    Reading(
        "A tie after a fixed number of rounds is shared, except under scoring = drov.",
        lambda r: r.match_rounds and r.scoring != "drov",
    ),
    *(
        Reading(text, partial(_is_in_force, name, value))
        for name, option in OPTIONS.items()
        for value, text in option.readings.items()
    ),
)
