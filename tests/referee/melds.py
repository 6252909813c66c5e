"""What a meld is, how it is written, and which melds some cards can form."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from .cards import (
    ACE,
    JOKER,
    RANKS,
    SUITS,
    Cards,
    bag,
    natural,
    rank_of,
    rank_points,
    subsets,
    suit_of,
    without,
)

OPEN_SUIT = -1

JOKER_LIMITS = {
    "any": lambda jokers, naturals: True,
    "two_naturals": lambda jokers, naturals: naturals >= 2,
    "half": lambda jokers, naturals: jokers <= naturals,
    "minority": lambda jokers, naturals: jokers < naturals,
    "one": lambda jokers, naturals: jokers <= 1,
    "two_with_three": lambda jokers, naturals: jokers <= 1 or (jokers == 2 and naturals >= 3),
}


class Slot(NamedTuple):
    """A card in a meld, with the rank and suit that it stands for."""

    card: int
    rank: int
    suit: int


Meld = tuple[Slot, ...]


def natural_slot(rank: int, suit: int) -> Slot:
    return Slot(natural(rank, suit), rank, suit)


def cards_of(*melds: Meld) -> Cards:
    return bag([slot.card for meld in melds for slot in meld])


def jokers_in(*melds: Meld) -> int:
    return cards_of(*melds).count(JOKER)


def is_set(meld: Meld) -> bool:
    return all(slot.rank == meld[0].rank for slot in meld)


def in_order(meld: Meld) -> Meld:
    """A set has no order of its own, so sort it: naturals by suit, then jokers."""
    return tuple(sorted(meld)) if is_set(meld) else meld


def has_set_shape(meld: Meld, options: dict) -> bool:
    copies = 2 if options["set_twins"] else 1
    suits = [slot.suit for slot in meld]
    declared = options["set_joker"] == "declared"
    return (
        len(meld) <= copies * len(SUITS)
        and all(suits.count(suit) <= copies for suit in range(len(SUITS)))
        and all((slot.suit != OPEN_SUIT) == declared for slot in meld if slot.card == JOKER)
    )


def has_run_shape(meld: Meld, options: dict) -> bool:
    return (
        len(meld) <= len(RANKS)
        and all(slot.suit == meld[0].suit != OPEN_SUIT for slot in meld)
        and all(high.rank == (low.rank + 1) % len(RANKS) for low, high in pairwise(meld))
        and (options["wrap"] or all(slot.rank != ACE for slot in meld[1:-1]))
    )


def has_shape(meld: Meld, options: dict) -> bool:
    """Whether ranks and suits fit together. Adding cards never repairs a bad shape."""
    return has_set_shape(meld, options) if is_set(meld) else has_run_shape(meld, options)


def keeps_joker_rules(meld: Meld, options: dict) -> bool:
    jokers = jokers_in(meld)
    naturals = len(meld) - jokers
    adjacent = not is_set(meld) and any(a.card == b.card == JOKER for a, b in pairwise(meld))
    return (
        naturals >= 1
        and JOKER_LIMITS[options["joker_limit"]](jokers, naturals)
        and (options["adjacent_jokers"] or not adjacent)
    )


def is_valid(meld: Meld, options: dict) -> bool:
    return len(meld) >= 3 and has_shape(meld, options) and keeps_joker_rules(meld, options)


def slot_points(slot: Slot, meld: Meld, options: dict) -> int:
    low_ace = slot.rank == ACE and slot == meld[0] and not is_set(meld)
    return options["low_ace_points"] if low_ace else rank_points(slot.rank)


def slots_for(rank: int, suit: int, cards: Cards) -> Iterator[Slot]:
    """The ways to fill one place with one of `cards`."""
    if suit != OPEN_SUIT and natural(rank, suit) in cards:
        yield natural_slot(rank, suit)
    if JOKER in cards:
        yield Slot(JOKER, rank, suit)


def one_card_longer(meld: Meld, cards: Cards) -> Iterator[Meld]:
    first, last = meld[0], meld[-1]
    if is_set(meld):
        for suit in (OPEN_SUIT, *range(len(SUITS))):
            for slot in slots_for(first.rank, suit, cards):
                yield in_order((*meld, slot))
    if len(meld) == 1 or not is_set(meld):
        for slot in slots_for((first.rank - 1) % len(RANKS), first.suit, cards):
            yield (slot, *meld)
        for slot in slots_for((last.rank + 1) % len(RANKS), last.suit, cards):
            yield (*meld, slot)


def completions(start: Meld, cards: Cards, options: dict) -> set[Meld]:
    """Every valid meld that is `start` with none or some of `cards` added."""
    seen = {start}
    pending = [start]
    while pending:
        meld = pending.pop()
        for longer in one_card_longer(meld, without(cards, cards_of(without(meld, start)))):
            if longer not in seen and has_shape(longer, options):
                seen.add(longer)
                pending.append(longer)
    return {meld for meld in seen if is_valid(meld, options)}


def melds_within(cards: Cards, options: dict) -> set[Meld]:
    melds = set()
    for card in set(cards) - {JOKER}:
        start = (natural_slot(rank_of(card), suit_of(card)),)
        melds |= completions(start, without(cards, [card]), options)
    return melds


def cores(meld: Meld, options: dict) -> list[Meld]:
    """The valid melds that grow into `meld` by lay-offs, itself included."""
    if is_set(meld):
        parts = subsets(meld)
    else:
        parts = {meld[start:stop] for stop in range(len(meld) + 1) for start in range(stop)}
    return [part for part in parts if is_valid(part, options)]


def read_slot(word: str) -> Slot:
    face = word.removeprefix("*")
    if word.startswith("*") and face in RANKS:
        return Slot(JOKER, RANKS.index(face), OPEN_SUIT)
    rank, suit = RANKS.index(face[:-1]), SUITS.index(face[-1:])
    return Slot(JOKER, rank, suit) if word.startswith("*") else natural_slot(rank, suit)


def write_slot(slot: Slot) -> str:
    star = "*" if slot.card == JOKER else ""
    return star + RANKS[slot.rank] + ("" if slot.suit == OPEN_SUIT else SUITS[slot.suit])


def read_meld(text: str) -> Meld:
    return in_order(tuple(read_slot(word) for word in text.split()))


def write_meld(meld: Meld) -> str:
    return " ".join(write_slot(slot) for slot in meld)


def is_meld(text: str, options: dict) -> bool:
    """Judge a meld in table notation, where every joker says what it stands for."""
    return is_valid(read_meld(text), options)


def canonical_meld(text: str) -> str:
    return write_meld(read_meld(text))


def canonical_table(melds: Sequence[str], old_count: int) -> tuple[str, ...]:
    """The first `old_count` melds keep their places; the new ones are sorted."""
    texts = [canonical_meld(text) for text in melds]
    return (*texts[:old_count], *sorted(texts[old_count:]))
