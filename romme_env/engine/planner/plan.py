"""The records that planning on a fixed table works in.

A turn is a choice of *pieces*: new melds, and grown forms of old ones. Everything that the rules
ask of a turn is a sum over its pieces, its *tally*.
"""

from enum import IntEnum
from typing import Annotated

import numpy as np

from romme_env.engine.compiler.record import Array, Flag, Int8, Int16, Int32, Int64, Record
from romme_env.engine.melds import MAX_MELDS, Meld
from romme_env.engine.options import Options
from romme_env.engine.partition.candidates import MAX_CANDIDATES
from romme_env.engine.partition.search import Search
from romme_env.engine.planner.mover import Mover

MAX_PIECES = 1 << 21  # memory that is never touched costs nothing
MEMO_SIZE = 1 << 15
# A turn's value: one card more outweighs any difference in points.
CARD_VALUE = 1 << 14
NO_VALUE = -(1 << 30)
NO_SLOT = -1


class Fault(IntEnum):
    NONE = 0
    TOO_MANY_JOKERS = 1
    MARKS_UNPLAYED = 2
    TOO_FEW_JOKERS = 3
    NO_OPENING = 4
    OPENING_TOO_LOW = 5
    SWAP_BEFORE_OPENING = 6
    PICKUP_COUNTED = 7
    PICKUP_NOT_MELDED = 8
    FREED_JOKER_KEPT = 9
    NO_DISCARD = 10
    SET_NOT_FULL = 11
    LAY_OFF_TOO_EARLY = 12
    NOT_OWN_MELD = 13
    NO_SWAPS = 14
    NO_CLEAN_RUN = 15


class Tally(Record):
    once: Int64  # natural cards from the hand, a bit for each
    twice: Int64
    slots: Int64  # the melds of the table that change
    value: Int32
    points: Int16  # towards the opening
    placed: Int8  # jokers put on the table
    freed: Int8
    replayed: Int8  # placed jokers that can have been freed ones, as `freed_joker` asks
    early: Int8  # placed jokers that must lie before any swap is allowed
    has_opening_meld: Flag
    has_clean_run: Flag  # among the opening's melds, where the rules ask for one
    needs_opening: Flag
    picked_melded: Int8  # copies of the picked-up card in new melds
    picked_counted: Int8  # copies of it in `points`


class Piece(Record):
    tally: Tally
    meld: Meld
    slot: Int8  # its index in the finished table, or NO_SLOT for any free one
    priority: Int8


class Goal(Record):
    have_once: Int64  # the natural cards that may be played
    have_twice: Int64
    need_once: Int64  # those that must be
    need_twice: Int64
    hand_once: Int64  # the whole hand, to see what remains for the discard
    hand_twice: Int64
    least_jokers: Int8  # placed minus freed
    most_jokers: Int8
    own_jokers: Int8
    countable_picked: Int8  # copies of the picked-up card that were held before
    opening: Flag  # the rules of the opening apply
    must_open: Flag  # and even an empty turn does not escape them
    pure: Flag  # melds from before the turn stay as they are
    must_end: Flag  # a legal discard must remain
    beat: Int32  # only turns of a higher value count


class Frame(Record):
    tally: Tally
    live: Int32  # so many of `Plan.live` may still be added
    piece: Int32  # the one added to reach the next frame
    fault: Int8
    unreported: Flag


class Explored(Record):
    tally: Tally
    search: Int64


class Selection(Record):
    """A turn, by the indices of its pieces."""

    tally: Tally
    size: Int32
    pieces: Annotated[Array, np.int32, MAX_MELDS]


class Packing(Record):
    address: Int64  # of `packing.pack`
    rules: Options
    mover: Mover
    wants_best: Flag
    is_solved: Flag
    selection: Selection
    so_far: Tally
    is_listed: Flag  # the program holds the gathered pieces
    has_costs: Flag
    search: Search
    buckets: Annotated[Array, np.int32, 2 * MAX_CANDIDATES]  # a hash table of candidates


class Plan(Record):
    goal: Goal
    draft: Piece
    size: Int32
    freeable: Int8  # at most so many jokers can be freed
    prune: Flag  # leave out runs that others replace
    depth: Int32
    nodes: Int64
    effort: Int64
    most_effort: Int64
    brief_effort: Int64  # before a question goes to the packing
    searches: Int64
    nearest_fault: Int8  # why the best attempt that played every mark failed
    nearest_points: Int16
    best: Selection
    frames: Annotated[Array, Frame, MAX_MELDS + 2]
    memo: Annotated[Array, Explored, MEMO_SIZE]
    live: Annotated[Array, np.uint32, MAX_PIECES]
    pieces: Annotated[Array, Piece, MAX_PIECES]
    packing: Packing
