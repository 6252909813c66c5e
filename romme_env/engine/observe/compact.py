"""A seat's view and its mask, packed. Both other observations can be made from it."""

from typing import Annotated, TypeAlias

import numpy as np

from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import (
    JOKER,
    KINDS,
    MAX_CARDS,
    MAX_SEATS,
    NO_CARD,
    RANKS,
    Counts,
    copy_counts,
    naturals_with,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import (
    Array,
    Flag,
    Int8,
    Int16,
    Int32,
    Int64,
    Record,
    assign,
    digest,
    erase,
)
from romme_env.engine.compiler.vectors import at_least
from romme_env.engine.melds import MAX_MELDS, Meld
from romme_env.engine.observe.seat_view import View, count_cards
from romme_env.engine.options import Options
from romme_env.engine.state import EARLIER, NEVER, SeatNumbers

COMPACT_VERSION = 2
RULES_ROOM = 96  # bytes, so that a new option changes no size
NIBBLE = 4
MASK_PART = 56  # actions in one word

SeatBytes: TypeAlias = Annotated[Array, np.int8, MAX_SEATS]


class Bag(Record):
    """Up to two copies of each natural card, a bit for each, and any jokers."""

    once: Int64  # above these bits lies the number of jokers
    twice: Int64


class Compact(Record):
    checksum: Int64  # damaged bytes could lead the planner astray
    version: Int8  # 0 in the blank observation of a dealer who sits out
    seats: Int8
    phase: Int8
    on_turn: Int8
    to_move: Int8
    first_opener: Int8
    melded_points: Int16
    turn: Int32
    rounds: Int16
    people: Int8
    is_match: Flag
    totals: SeatNumbers
    last_penalty: Int32

    may_play: Flag
    must_use: Flag
    owes_first_meld: Flag
    opened_this_turn: Flag
    may_lay_off: Flag
    may_go_out: Flag
    restraints: Int8
    cards_to_come: Int8
    hand: Bag
    played: Bag
    taken: Bag
    melded: Bag
    known: Annotated[Array, Bag, MAX_SEATS]

    mask: Annotated[Array, np.int64, 3]  # see `_pack_mask`

    melds: Annotated[Array, np.int32, MAX_MELDS]  # see `_pack_meld`
    table_size: Int8
    standing_melds: Int8
    picked: Int8
    pile_size: Int8
    stock_size: Int8
    stock_is_known: Flag
    stacks: Annotated[Array, np.int8, MAX_CARDS]  # the pile, and then a stock that is known
    recycled: Counts
    hand_sizes: SeatBytes
    opened: SeatBytes
    notes: Annotated[Array, np.uint8, MAX_SEATS, KINDS]  # discards, and above them refusals

    rules: Options
    later_rules: Annotated[Array, np.uint8, RULES_ROOM - Options.dtype.itemsize]


@compiled
def pack(view: View, mask: Array, seen: Compact) -> None:
    """Needs no more of the view than a glance gives."""
    erase(seen)
    seen.version, seen.seats, seen.phase = COMPACT_VERSION, view.seats, view.phase
    seen.on_turn, seen.to_move, seen.first_opener = view.on_turn, view.to_move, view.first_opener
    seen.turn, seen.melded_points = view.turn, view.melded_points
    seen.last_penalty = view.last_penalties[0]
    assign(seen.rules, view.rules)
    if view.is_match:
        seen.is_match, seen.people, seen.rounds = True, view.people, view.rounds
        for person in range(view.people):
            seen.totals[person] = view.totals[person]
    _pack_hand(view, seen)
    _pack_middle(view, seen)
    for seat in range(view.seats):
        seen.hand_sizes[seat] = view.hand_sizes[seat]
        seen.opened[seat] = view.opened_in[seat] != NEVER
        _pack_cards(view.known[seat], seen.known[seat])
        notes, discards, refusals = seen.notes[seat], view.discards[seat], view.refusals[seat]
        for card in range(KINDS):
            notes[card] = discards[card] | refusals[card] << NIBBLE
    _pack_mask(mask, seen.mask)
    seen.checksum = digest(seen)


@compiled
def unpack(seen: Compact, view: View, mask: Array) -> bool:
    """Into a view of zeros. False if the bytes are damaged."""
    if seen.checksum != digest(seen):
        return False
    view.seats, view.phase = seen.seats, seen.phase
    view.on_turn, view.to_move, view.first_opener = seen.on_turn, seen.to_move, seen.first_opener
    view.turn, view.melded_points = seen.turn, seen.melded_points
    assign(view.rules, seen.rules)
    view.is_match, view.people, view.rounds = seen.is_match, seen.people, seen.rounds
    view.last_penalties[0] = seen.last_penalty
    for person in range(seen.people):
        view.totals[person] = seen.totals[person]
    _unpack_hand(seen, view)
    _unpack_middle(seen, view)
    for seat in range(seen.seats):
        view.hand_sizes[seat] = seen.hand_sizes[seat]
        view.opened_in[seat] = EARLIER if seen.opened[seat] else NEVER
        _unpack_cards(seen.known[seat], view.known[seat])
        for card in range(KINDS):
            view.discards[seat, card] = seen.notes[seat, card] & bits.span(0, NIBBLE)
            view.refusals[seat, card] = seen.notes[seat, card] >> NIBBLE
    for action in range(ACTIONS):
        mask[action] = bits.has(seen.mask[action // MASK_PART], action % MASK_PART)
    count_cards(view)
    return True


@compiled
def _pack_hand(view: View, seen: Compact) -> None:
    mover = view.mover
    seen.may_play, seen.must_use = mover.may_play, mover.must_use
    seen.owes_first_meld, seen.cards_to_come = mover.owes_first_meld, mover.cards_to_come
    seen.may_lay_off, seen.may_go_out = mover.may_lay_off, mover.may_go_out
    seen.restraints, seen.standing_melds = mover.restraints, mover.standing_melds
    seen.opened_this_turn = mover.opened and not mover.opened_earlier
    _pack_cards(mover.hand, seen.hand)
    _pack_cards(mover.played, seen.played)
    _pack_cards(mover.taken, seen.taken)
    _pack_cards(view.melded, seen.melded)


@compiled
def _unpack_hand(seen: Compact, view: View) -> None:
    mover = view.mover
    mover.may_play, mover.must_use = seen.may_play, seen.must_use
    mover.owes_first_meld, mover.cards_to_come = seen.owes_first_meld, seen.cards_to_come
    mover.may_lay_off, mover.may_go_out = seen.may_lay_off, seen.may_go_out
    mover.restraints, mover.standing_melds = seen.restraints, seen.standing_melds
    mover.picked = seen.picked if seen.on_turn == 0 else NO_CARD
    mover.opened = seen.opened[0] != 0 or seen.opened_this_turn
    mover.opened_earlier = mover.opened and not seen.opened_this_turn
    _unpack_cards(seen.hand, mover.hand)
    _unpack_cards(seen.played, mover.played)
    _unpack_cards(seen.taken, mover.taken)
    _unpack_cards(seen.melded, view.melded)


@compiled
def _pack_middle(view: View, seen: Compact) -> None:
    seen.table_size, seen.picked = view.table.size, view.picked
    for index in range(view.table.size):
        seen.melds[index] = _pack_meld(view.table.melds[index])
    seen.pile_size, seen.stock_size = view.pile_size, view.stock_size
    seen.stock_is_known = view.stock_is_known
    for index in range(view.pile_size):
        seen.stacks[index] = view.pile[index]
    for index in range(view.stock_size if view.stock_is_known else 0):
        seen.stacks[view.pile_size + index] = view.stock[index]
    copy_counts(view.recycled, seen.recycled)


@compiled
def _unpack_middle(seen: Compact, view: View) -> None:
    view.table.size, view.picked = seen.table_size, seen.picked
    for index in range(seen.table_size):
        _unpack_meld(seen.melds[index], view.table.melds[index])
    view.pile_size, view.stock_size = seen.pile_size, seen.stock_size
    view.stock_is_known = seen.stock_is_known
    for index in range(seen.pile_size):
        view.pile[index] = seen.stacks[index]
    for index in range(seen.stock_size if seen.stock_is_known else 0):
        view.stock[index] = seen.stacks[seen.pile_size + index]
    copy_counts(seen.recycled, view.recycled)


@compiled
def _pack_mask(mask: Array, words: Array) -> None:
    for index in range(len(words)):
        start = index * MASK_PART
        words[index] = at_least(mask[start : start + KINDS], 1)
        for action in range(start + KINDS, min(start + MASK_PART, ACTIONS)):
            words[index] |= bits.wide(mask[action]) << action - start


@compiled
def _pack_cards(counts: Array, bag: Bag) -> None:
    bag.once = naturals_with(counts, 1) | bits.wide(counts[JOKER]) << JOKER
    bag.twice = naturals_with(counts, 2)


@compiled
def _unpack_cards(bag: Bag, counts: Array) -> None:
    once, twice = bag.once, bag.twice
    for card in range(JOKER):
        counts[card] = (once >> card & 1) + (twice >> card & 1)
    counts[JOKER] = _field(once, JOKER, 3)


# Where the parts of a meld start in its 32 bits. A run's shape is its first place and its length,
# a set's is its places. The jokers' places count from a run's first.
_IS_RUN, _OWNER, _LINE, _SHAPE, _WILD = 0, 1, 4, 8, 16


@compiled
def _pack_meld(meld: Meld) -> int:
    places = bits.wide(meld.places)
    first = bits.lowest(places) if meld.is_run else 0
    shape = first | bits.count(places) << NIBBLE if meld.is_run else places
    about = bits.wide(meld.is_run) << _IS_RUN | meld.owner << _OWNER | meld.line << _LINE
    return about | shape << _SHAPE | meld.wild >> first << _WILD


@compiled
def _unpack_meld(packed: int, meld: Meld) -> None:
    meld.is_run = _field(packed, _IS_RUN, 1) == 1
    meld.owner = _field(packed, _OWNER, _LINE - _OWNER)
    meld.line = _field(packed, _LINE, _SHAPE - _LINE)
    shape = _field(packed, _SHAPE, _WILD - _SHAPE)
    first = _field(shape, 0, NIBBLE) if meld.is_run else 0
    meld.places = bits.span(first, shape >> NIBBLE) if meld.is_run else shape
    meld.wild = _field(packed, _WILD, RANKS) << first


@compiled
def _field(number: int, start: int, width: int) -> int:
    return number >> start & bits.span(0, width)
