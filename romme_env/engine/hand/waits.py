"""Waits: the cards that bring a hand nearer to going out, by a search of all ways to meld it.

A hand is d draws from going out if it can be melded with d wild cards besides its jokers, and
without d cards of its own. Unlike the estimate in distance.py, this knows runs with gaps and joker
limits. It leaves out the opening, adjacent jokers, rebuilding, lay-offs that need each other, and
long runs that the joker limit allows only whole. Saved agents read these figures, so they must
not change.
"""

from typing import Annotated

import numpy as np

from romme_env.engine.cards import JOKER, KINDS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, Int64, Record
from romme_env.engine.hand import shapes
from romme_env.engine.hand.distance import without
from romme_env.engine.hand.patterns import above, below, partners, shared_ranks
from romme_env.engine.hand.shapes import SHAPES
from romme_env.engine.melds import within_joker_limit
from romme_env.engine.options import FinalDiscard, Options

# The search grows fivefold with each draw, and larger hands have too many ways.
MOST_DRAWS, MOST_CARDS, MOST_STEPS = 3, 18, 4000
FAR = MOST_DRAWS + 1
MOST_PIECES = 256


class Piece(Record):
    """A shape that the hand holds."""

    cards: Int64
    twins: Int64
    gaps: Int64
    ends: Int64
    bridged: Int64
    wild: Int64
    owed: Int64  # wild cards that the joker limit wants to be natural ones


class Way(Record):
    """A part of a hand, melded. Sets of cards are bits."""

    once: Int64  # the cards still to place
    twice: Int64
    lay_offs: Int64  # those that the table still has a place for
    thrown: Int64
    throws_left: Int64
    wild_left: Int64
    owed_left: Int64
    gaps: Int64
    owed_gaps: Int64
    ends: Int64
    bridged: Int64


class Waits(Record):
    """The caller sets the first two, and may then search several hands."""

    lay_offs: Int64
    swaps: Int64
    discards: Int64  # that leave the least distance
    by_discard: Annotated[Array, np.int64, KINDS]  # the natural cards that then shorten it
    cards: Int64  # the same for any of them
    first_piece: Annotated[Array, np.int64, KINDS]
    last_piece: Annotated[Array, np.int64, KINDS]
    pieces: Annotated[Array, Piece, MOST_PIECES + 1]
    open_ways: Annotated[Array, Way, 2 * (MOST_PIECES + MOST_CARDS)]


@compiled
def find_waits(
    work: Waits, rules: Options, once: int, twice: int, jokers: int, surplus: int, furthest: int
) -> int:
    """The draws that it takes to go out, or `FAR` if more than `furthest`.

    The hand has `surplus` cards to discard first.
    """
    work.discards = work.cards = 0
    size = bits.count(once) + bits.count(twice) + jokers
    if size > MOST_CARDS or rules.final_discard == FinalDiscard.NONE:
        return FAR
    jokers += bits.count(once & work.swaps)
    once, twice = without(once, twice, work.swaps)
    is_listed = False
    for draws in range(furthest + 1):
        # A draw pays for a throw and for a wild card.
        if _is_hopeless(rules, once, twice, work.lay_offs, draws + surplus, draws + jokers):
            continue
        if not is_listed:
            _list_pieces(work, rules, once, twice, jokers + furthest)
            is_listed = True
        root = work.open_ways[0]
        root.once, root.twice, root.lay_offs, root.ends = once, twice, work.lay_offs, 0
        root.throws_left, root.wild_left, root.owed_left = draws + surplus, draws + jokers, draws
        root.thrown = root.gaps = root.owed_gaps = root.bridged = 0
        if _search(work, rules, jokers):
            return draws
    return FAR


@compiled
def _list_pieces(work: Waits, rules: Options, once: int, twice: int, most_wild: int) -> None:
    count, rest = 0, once
    while rest:
        card = bits.lowest(rest)
        work.first_piece[card] = count
        first, last = shapes.rows_of(rules, card)
        for row in range(first, last):
            shape = SHAPES[row]
            naturals, wild = shape[shapes.NATURAL_COUNT], shape[shapes.WILD_COUNT]
            if wild > most_wild or count == MOST_PIECES:
                break
            if shape[shapes.CARDS] & ~once or shape[shapes.TWINS] & ~twice:
                continue
            piece, count = work.pieces[count], count + 1
            piece.cards, piece.twins = shape[shapes.CARDS], shape[shapes.TWINS]
            piece.gaps, piece.ends = shape[shapes.GAPS], shape[shapes.ENDS]
            piece.bridged, piece.wild, piece.owed = shape[shapes.BRIDGED], wild, 0
            while not within_joker_limit(rules, naturals + piece.owed, wild - piece.owed):
                piece.owed += 1
        work.last_piece[card] = count
        rest &= rest - 1


@compiled
def _search(work: Waits, rules: Options, jokers: int) -> bool:
    """Depth first. The lowest card is thrown, laid off, or the start of a piece."""
    ways, size, steps, is_found = work.open_ways, 1, 0, False
    while size and steps < MOST_STEPS:
        size, steps = size - 1, steps + 1
        way = ways[size]
        once, twice, lay_offs, thrown = way.once, way.twice, way.lay_offs, way.thrown
        throws, wild, owed = way.throws_left, way.wild_left, way.owed_left
        gaps, owed_gaps, ends, bridged = way.gaps, way.owed_gaps, way.ends, way.bridged
        if not once:
            is_found |= _note(work, rules, way, jokers)
            continue
        card = bits.lowest(once)
        first, last = work.first_piece[card], work.last_piece[card]
        for choice in range(first - 2, last):
            piece, is_piece = work.pieces[max(choice, first)], choice >= first
            is_thrown, cards = choice == first - 2, piece.cards if is_piece else 1 << card
            twins = piece.twins if is_piece else 0
            throws_left, wild_left = throws - is_thrown, wild - is_piece * piece.wild
            owed_left = owed - is_piece * piece.owed
            if wild_left < 0:
                break
            if min(throws_left, owed_left) < 0 or cards & ~once or twins & ~twice:
                continue
            is_laid_off = not (is_piece or is_thrown)
            if is_laid_off and not cards & lay_offs:
                continue
            left_once, left_twice = without(once, twice, cards)
            left_once, left_twice = without(left_once, left_twice, twins)
            places = lay_offs & ~cards if is_laid_off else lay_offs
            if _is_hopeless(rules, left_once, left_twice, places, throws_left, wild_left):
                continue
            way, size = ways[size], size + 1
            way.once, way.twice, way.lay_offs = left_once, left_twice, places
            way.thrown = thrown | is_thrown * cards
            way.throws_left, way.wild_left, way.owed_left = throws_left, wild_left, owed_left
            way.gaps, way.ends = gaps | is_piece * piece.gaps, ends | is_piece * piece.ends
            way.owed_gaps = owed_gaps | (owed_left < owed) * piece.gaps
            way.bridged = bridged | is_piece * piece.bridged
    return is_found


@compiled
def _is_hopeless(
    rules: Options, once: int, twice: int, lay_offs: int, throws: int, wild: int
) -> bool:
    """Each card needs a least share of a wild card, in quarters. Throws take the dearest ones.

    Runs are taken to wrap, which can only lower the bound.
    """
    up, down = above(once), below(once)  # the cards that have a neighbour below, and above
    up_2, down_2 = above(up), below(down)
    up_3, down_3 = above(up_2), below(down_2)
    pairs_of_rank, triples_of_rank = shared_ranks(once)
    free = up & (up_2 | down) | down & down_2 | triples_of_rank | lay_offs
    if rules.set_twins:
        free |= twice | partners(twice)
    around_gap = free | up_3 & (up | up_2) | down_3 & (down | down_2) | up & down_2 | up_2 & down
    paired = around_gap | up | down | up_2 | down_2 | pairs_of_rank
    bridged = paired | up_3 | down_3
    # One wild card serves four cards at best (AB.CD), else two (AB.), one (A..B) or 2/3 (A...B).
    # The classes are nested, so each adds to the share of the one before.
    quarters = 0
    for share, cheaper in ((1, free), (1, around_gap), (2, paired), (2, bridged)):
        cards = bits.count(once & ~cheaper) + bits.count(twice & ~cheaper)
        quarters += share * max(cards - throws, 0)
    return quarters > 4 * wild


@compiled
def _note(work: Waits, rules: Options, way: Way, jokers: int) -> bool:
    """Whether the way goes out. Spare wild cards make melds longer, or are jokers to throw."""
    may_keep_all = rules.final_discard != FinalDiscard.REQUIRED
    thrown_jokers = max(way.throws_left - may_keep_all, 0)
    if thrown_jokers > min(jokers, way.wild_left):
        return False
    spare, waits = way.wild_left - thrown_jokers, way.owed_gaps
    if way.owed_left:
        waits = way.gaps | (spare > 0) * (way.ends | way.lay_offs) | (spare > 1) * way.bridged
    rest = way.thrown | (thrown_jokers > 0) << JOKER
    while rest:
        card = bits.lowest(rest)
        earlier = work.by_discard[card] if bits.has(work.discards, card) else 0
        work.by_discard[card], rest = earlier | waits, rest & (rest - 1)
        work.discards |= 1 << card
    work.cards |= waits
    return True
