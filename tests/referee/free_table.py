"""Turns on a table that may be rebuilt, where only its cards matter and not its melds."""

from collections.abc import Callable
from functools import cache

from .cards import Cards, bag, holds, subsets, without
from .fixed_table import Move, legal_layouts
from .melds import cards_of, melds_within
from .situation import Situation


def first_melds_finder(cards: Cards, options: dict) -> Callable[[Cards], list[Cards]]:
    """A function that lists, for a part of `cards`, its melds that hold its first card."""
    by_first_card: dict[int, set[Cards]] = {card: set() for card in cards}
    for meld in map(cards_of, melds_within(cards, options)):
        by_first_card[meld[0]].add(meld)
    return lambda part: [meld for meld in by_first_card[part[0]] if holds(part, meld)]


def rearrangements(now: Situation) -> set[Move]:
    table = cards_of(*now.table)
    first_melds = first_melds_finder(bag(table + now.hand), now.options)

    @cache
    def splits(cards: Cards) -> bool:
        return not cards or any(splits(without(cards, meld)) for meld in first_melds(cards))

    return {Move(played, ()) for played in subsets(now.hand) if splits(bag(table + played))}


def robberies(now: Situation) -> set[Move]:
    table = cards_of(*now.table)
    everything = bag(table + now.hand)
    first_melds = first_melds_finder(everything, now.options)

    @cache
    def leftovers(cards: Cards) -> set[Cards]:
        """What can remain of `cards` after laying any melds."""
        if not cards:
            return {()}
        first_stays = {(cards[0], *rest) for rest in leftovers(cards[1:])}
        return first_stays.union(*(leftovers(without(cards, meld)) for meld in first_melds(cards)))

    return {
        Move(without(now.hand, rest), without(rest, now.hand)) for rest in leftovers(everything)
    }


def shows_an_opening(move: Move, openings: set[Cards], now: Situation) -> bool:
    shown = move.played
    if now.options["table"] == "rob":
        # Marks are net, so robbing a twin hides that the opening's own copy was played.
        shown += without(cards_of(*now.table), move.taken)
    return any(holds(shown, opening) for opening in openings)


def free_moves(now: Situation) -> set[Move]:
    if not now.may_play:
        return {Move((), ())}
    rebuild = robberies if now.options["table"] == "rob" else rearrangements
    if now.opened:
        return rebuild(now)
    moves = {move for _, move in legal_layouts(now)}
    openings = {move.played for move in moves if move.played and not move.must_go_out}
    if openings and now.may_lay_off:
        moves |= {move for move in rebuild(now) if shows_an_opening(move, openings, now)}
    return moves
