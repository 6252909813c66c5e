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
    NOBODY,
    RANKS,
    SUITS,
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
    erase,
)
from romme_env.engine.melds import MAX_MELDS, Meld
from romme_env.engine.observe.rule_inputs import RULE_INPUTS
from romme_env.engine.observe.seat_view import View, count_cards
from romme_env.engine.options import Options
from romme_env.engine.state import EARLIER, NEVER, Phase, SeatNumbers

COMPACT_VERSION = max(one.since for one in RULE_INPUTS)  # later ones only add options
RULES_ROOM = 96  # bytes, so that a new option changes no size
NIBBLE = 4

SeatBytes: TypeAlias = Annotated[Array, np.int8, MAX_SEATS]


class Bag(Record):
    """Up to two copies of each natural card, a bit for each, and any jokers."""

    once: Int64  # above these bits lies the number of jokers
    twice: Int64


class Compact(Record):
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
    hand: Bag
    played: Bag
    taken: Bag
    melded: Bag
    known: Annotated[Array, Bag, MAX_SEATS]

    melds: Annotated[Array, np.int32, MAX_MELDS]  # see `_pack_meld`
    table_size: Int8
    picked: Int8
    pile_size: Int8
    stock_size: Int8
    stock_is_known: Flag
    stacks: Annotated[Array, np.int8, MAX_CARDS]  # the pile, and then a stock that is known
    recycled: Counts
    hand_sizes: SeatBytes
    opened: SeatBytes
    notes: Annotated[Array, np.uint8, MAX_SEATS, KINDS]  # discards, and above them refusals
    mask: Annotated[Array, np.uint8, -(-ACTIONS // 8)]

    rules: Options
    later_rules: Annotated[Array, np.uint8, RULES_ROOM - Options.dtype.itemsize]


@compiled
def pack(view: View, mask: Array, seen: Compact) -> None:
    """Needs no more of the view than a glance gives."""
    erase(seen)
    seen.version, seen.seats, seen.phase = COMPACT_VERSION, view.seats, view.phase
    seen.on_turn, seen.to_move, seen.first_opener = view.on_turn, view.to_move, view.first_opener
    seen.turn, seen.melded_points = view.turn, view.melded_points
    assign(seen.rules, view.rules)
    if view.is_match:
        seen.is_match, seen.people, seen.rounds = True, view.people, view.rounds
        seen.last_penalty = view.last_penalties[0]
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
    for action in range(ACTIONS):
        seen.mask[action >> 3] |= mask[action] << (action & 7)


@compiled
def unpack(seen: Compact, view: View, mask: Array) -> bool:
    """Into a view of zeros. False if the bytes could lead outside an array."""
    if not _is_within_bounds(seen):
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
        mask[action] = seen.mask[action >> 3] >> (action & 7) & 1
    count_cards(view)
    return True


@compiled
def _pack_hand(view: View, seen: Compact) -> None:
    mover = view.mover
    seen.may_play, seen.must_use = mover.may_play, mover.must_use
    seen.owes_first_meld = mover.owes_first_meld
    seen.opened_this_turn = mover.opened and not mover.opened_earlier
    _pack_cards(mover.hand, seen.hand)
    _pack_cards(mover.played, seen.played)
    _pack_cards(mover.taken, seen.taken)
    _pack_cards(view.melded, seen.melded)


@compiled
def _unpack_hand(seen: Compact, view: View) -> None:
    mover = view.mover
    mover.may_play, mover.must_use = seen.may_play, seen.must_use
    mover.owes_first_meld = seen.owes_first_meld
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
    meld.line = _field(packed, _LINE, _SHAPE - _LINE) % (SUITS if meld.is_run else RANKS)
    shape = _field(packed, _SHAPE, _WILD - _SHAPE)
    first = _field(shape, 0, NIBBLE) if meld.is_run else 0
    meld.places = bits.span(first, shape >> NIBBLE) if meld.is_run else shape
    meld.wild = _field(packed, _WILD, RANKS) << first


@compiled
def _field(number: int, start: int, width: int) -> int:
    return number >> start & bits.span(0, width)


@compiled
def _is_within_bounds(seen: Compact) -> bool:
    cards = seen.pile_size + (seen.stock_size if seen.stock_is_known else 0)
    if not (
        2 <= seen.seats <= MAX_SEATS
        and 0 <= seen.people <= MAX_SEATS
        and 0 <= seen.phase <= Phase.OVER
        and 0 <= seen.on_turn < seen.seats
        and NOBODY <= seen.first_opener < seen.seats
        and NO_CARD <= seen.picked < KINDS
        and 0 <= seen.table_size <= MAX_MELDS
        and min(seen.pile_size, seen.stock_size) >= 0
        and cards <= MAX_CARDS
    ):
        return False
    are_cards = True
    for index in range(cards):
        are_cards = are_cards and 0 <= seen.stacks[index] < KINDS
    return are_cards
