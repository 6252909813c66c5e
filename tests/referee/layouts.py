"""Every way to add cards to a table whose melds only grow, whether or not the mover may."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .cards import JOKER, SUITS, Cards, bag, holds, without
from .melds import (
    OPEN_SUIT,
    Meld,
    cards_of,
    completions,
    has_shape,
    in_order,
    melds_within,
    natural_slot,
)
from .situation import Situation


class Change(NamedTuple):
    """What becomes of a meld that lay there before the turn."""

    finished: Meld
    swapped_in: Cards  # each frees a joker
    laid_off: Meld


class Layout(NamedTuple):
    changes: tuple[Change, ...]  # one for each old meld
    new_melds: tuple[Meld, ...]
    rest: Cards  # the hand afterwards

    @property
    def freed(self) -> int:
        return sum(len(change.swapped_in) for change in self.changes)

    @property
    def laid_off(self) -> Meld:
        return tuple(slot for change in self.changes for slot in change.laid_off)

    @property
    def is_pure(self) -> bool:
        return not any(change.swapped_in or change.laid_off for change in self.changes)


def swaps(meld: Meld, now: Situation) -> set[Change]:
    """The meld with none or some of its jokers replaced by cards of the hand."""
    if now.options["swap_from"] == "never":
        return {Change(meld, (), ())}
    choices = []
    for slot in meld:
        suits = range(len(SUITS)) if slot.suit == OPEN_SUIT else [slot.suit]
        naturals = [natural_slot(slot.rank, suit) for suit in suits]
        choices.append({slot, *(other for other in naturals if other.card in now.hand)})
    return {
        Change(in_order(swapped), cards_of(without(swapped, meld)), ())
        for swapped in product(*choices)
        if has_shape(swapped, now.options)
    }


def lay_offs(swap: Change, cards: Cards, options: dict) -> list[Change]:
    return [
        Change(finished, swap.swapped_in, without(finished, swap.finished))
        for finished in completions(swap.finished, cards, options)
    ]


def one_of_each(choices: list[list[Change]], cards: Cards) -> list[tuple[tuple, Cards]]:
    """One change for each old meld, as far as `cards` pay for the lay-offs, and the cards left."""
    chosen: list[tuple[tuple, Cards]] = [((), cards)]
    for changes in choices:
        costs = [(change, cards_of(change.laid_off)) for change in changes]
        chosen = [
            ((*so_far, change), without(rest, cost))
            for so_far, rest in chosen
            for change, cost in costs
            if holds(rest, cost)
        ]
    return chosen


def changes_to_old_melds(now: Situation) -> Iterator[tuple[tuple[Change, ...], Cards]]:
    """Swaps come first, so that the freed jokers are at hand for everything else."""
    fixed = now.options["table"] == "fixed"
    in_reach = [fixed and (own or now.options["lay_off_on"] == "any") for own in now.owned]
    swap_choices = [
        swaps(meld, now) if reach else {Change(meld, (), ())}
        for meld, reach in zip(now.table, in_reach, strict=True)
    ]
    for chosen in product(*swap_choices):
        swapped_in = bag(card for swap in chosen for card in swap.swapped_in)
        if holds(now.hand, swapped_in):
            cards = without(now.hand, swapped_in) + (JOKER,) * len(swapped_in)
            lay_off_choices = [
                lay_offs(swap, cards, now.options) if reach else [swap]
                for swap, reach in zip(chosen, in_reach, strict=True)
            ]
            yield from one_of_each(lay_off_choices, cards)


def groups(melds: list[tuple[Meld, Cards]], cards: Cards) -> Iterator[tuple[tuple, Cards]]:
    """Every choice of `melds` that `cards` can lay together, and the cards left."""
    yield (), cards
    affordable = [(meld, cost) for meld, cost in melds if holds(cards, cost)]
    for index, (meld, cost) in enumerate(affordable):
        for others, rest in groups(affordable[index:], without(cards, cost)):
            yield (meld, *others), rest


def priced_melds(cards: Cards, options: dict) -> list[tuple[Meld, Cards]]:
    return [(meld, cards_of(meld)) for meld in sorted(melds_within(cards, options))]


def layouts(now: Situation) -> Iterator[Layout]:
    """On a free table this leaves the old melds alone and only adds new ones."""
    if not now.may_play:
        yield Layout(tuple(Change(meld, (), ()) for meld in now.table), (), now.hand)
        return
    old = list(changes_to_old_melds(now))
    most_jokers = max(cards.count(JOKER) for _, cards in old)
    naturals = tuple(card for card in now.hand if card != JOKER)
    melds = priced_melds(naturals + (JOKER,) * most_jokers, now.options)
    new = {cards: list(groups(melds, cards)) for cards in {cards for _, cards in old}}
    for changes, cards in old:
        for new_melds, rest in new[cards]:
            yield Layout(changes, new_melds, rest)
