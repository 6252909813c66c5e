"""Whole turns, from the first action to the discard.

The stock is taken to hold a card, no tax to be due, and nobody to knock.
"""

from collections import defaultdict
from collections.abc import Iterator

from .cards import without, write_cards
from .fixed_table import Move, legal_layouts
from .free_table import free_moves
from .layouts import groups, priced_melds
from .melds import Meld, write_meld
from .opening import is_clean_run
from .situation import Situation, discards, situation_after

Outcome = tuple[str, str, str]  # played, taken, discard
Table = tuple[Meld, ...]


def first_actions(position: dict, options: dict) -> list[str]:
    """The first actions on offer. Each is legal only if some turn can follow it."""
    if position["turn"] == 0 and options["start"] in ("extra_card", "dealer_extra_card"):
        return [""]
    seat = position["to_move"]
    holds_one_card = len(position["hands"][seat].split()) == 1
    must_draw = holds_one_card and options["last_card_pickup"] == "never"
    must_draw |= options["pickup"] == "after_opening" and not position["opened"][seat]
    actions = ["draw"]
    if position["pile"] and options["pickup"] != "none" and not must_draw:
        actions.append("pickup")
    if options["super_romme"] and not position["opened"][seat]:
        actions.append("super-romme")
    return actions


def outcomes(move: Move, now: Situation) -> set[Outcome]:
    played, taken = write_cards(move.played), write_cards(move.taken)
    return {(played, taken, write_cards(discard)) for discard in discards(now, *move)}


def super_rommes(now: Situation) -> Iterator[tuple[Table, set[Outcome]]]:
    for melds, rest in groups(priced_melds(now.hand, now.options), now.hand):
        if now.may_play and not rest:
            yield now.table + melds, {(write_cards(now.hand), "", "")}


def whole_pile_melds(now: Situation, pile_size: int) -> Iterator[tuple[Table, set[Outcome]]]:
    for meld, cards in priced_melds(now.hand, now.options):
        cards_left = len(without(now.hand, cards)) + pile_size - 1
        may_open = now.opened or not now.options["opening_clean_run"] or is_clean_run(meld)
        if now.may_play and may_open and now.picked in cards and cards_left > 0:
            yield (*now.table, meld), {(write_cards(cards), "", "")}


def ordinary_turns(now: Situation) -> Iterator[tuple[Table, set[Outcome]]]:
    known: dict[Move, set[Outcome]] = {}
    for layout, move in legal_layouts(now):
        if move not in known:
            known[move] = outcomes(move, now)
        yield (*(change.finished for change in layout.changes), *layout.new_melds), known[move]


def finished_tables(
    position: dict, options: dict, action: str
) -> Iterator[tuple[Table | None, set[Outcome]]]:
    """Tables with their outcomes. A free table is rebuilt in too many ways to list: None."""
    now = situation_after(position, options, action)
    if action == "super-romme":
        return super_rommes(now)
    if action == "pickup" and options["pickup"] == "whole_pile":
        return whole_pile_melds(now, len(position["pile"].split()))
    if options["table"] == "fixed":
        return ordinary_turns(now)
    return ((None, outcomes(move, now)) for move in free_moves(now))


def legal_turns(position: dict, options: dict) -> dict[str, set[Outcome]]:
    """Map each legal first action to its outcomes; "" is the action of an extra-card turn.

    A `whole_pile` pickup lists its first melds, and a Super-Rommé lists nothing.
    """
    turns = {}
    for action in first_actions(position, options):
        found = {end for _, ends in finished_tables(position, options, action) for end in ends}
        if found:
            turns[action] = set() if action == "super-romme" else found
    return turns


def legal_tables(
    position: dict, options: dict, first_action: str
) -> dict[tuple[str, ...], set[Outcome]]:
    """Map each legal finished table, in the form of `canonical_table`, to its outcomes.

    After a `whole_pile` pickup these are the tables with the first meld laid.
    """
    if options["table"] != "fixed":
        raise ValueError("only fixed tables can be listed")
    if first_action not in first_actions(position, options):
        return {}
    old_count = len(position["table"])
    tables = defaultdict(set)
    for table, ends in finished_tables(position, options, first_action):
        if table is not None and ends:
            texts = [write_meld(meld) for meld in table]
            tables[(*texts[:old_count], *sorted(texts[old_count:]))] |= ends
    return dict(tables)
