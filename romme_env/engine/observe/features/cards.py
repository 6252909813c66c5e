"""The features of one card: where its copies lie, and what lies around it."""

from itertools import combinations

import numpy as np

from romme_env.engine import actions
from romme_env.engine.cards import (
    ACE,
    JOKER,
    KINDS,
    NO_CARD,
    QUEEN_OF_SPADES,
    RANKS,
    SUITS,
    rank_points,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.compiler.vectors import at_least
from romme_env.engine.observe.features.survey import NEXT, Survey
from romme_env.engine.observe.features.table import LARGEST_STAKE, Partners, Token
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import Scoring
from romme_env.engine.penalties import card_penalty
from romme_env.engine.scoring import melded_points
from romme_env.engine.state import Phase

USUAL_JOKER_POINTS = 20  # what the rules make of a card's points is an input of its own
RUNS, SETS = range(2)
PAIRS = 3  # that make a meld of one kind with a card


def _pairs() -> Array:
    """By `wrap`, card and kind of meld, the pairs of cards that make a meld of three with it."""
    pairs = np.full((2, KINDS, 2, PAIRS, 2), NO_CARD, np.int8)
    for card in range(JOKER):
        suit, rank = divmod(card, RANKS)
        for place in range(PAIRS):
            ranks = [(rank - place + step) % RANKS for step in range(3) if step != place]
            passes_ace = (rank - place) % RANKS == RANKS - 1
            pairs[passes_ace:, card, RUNS, place] = [suit * RANKS + other for other in ranks]
        same_rank = [other * RANKS + rank for other in range(SUITS) if other != suit]
        pairs[:, card, SETS] = list(combinations(same_rank, 2))
    return pairs


_PAIRS = _pairs()
# The same as bits, where a pair that does not exist is one that no hand holds.
_PAIR_BITS = np.where(_PAIRS[..., 0] == NO_CARD, -1, (1 << _PAIRS.astype(np.int64)).sum(-1))


@compiled
def cards_in_question(view: View, mask: Array) -> int:
    """Before the draw only the card on offer is, which halves the work of training."""
    if view.phase != Phase.PLAY:
        return 1 << view.pile[view.pile_size - 1] if view.pile_size else 0
    takes = at_least(mask[actions.TAKE : actions.PLAY_BEST], 1)
    return at_least(view.mover.hand, 1) | at_least(view.mover.taken, 1) | takes


@compiled
def describe_card(view: View, mask: Array, survey: Survey, card: int, token: Token) -> None:
    token.is_on_offer = view.phase != Phase.PLAY
    token.kept, token.kept_twice = survey.kept[card] > 0, survey.kept[card] > 1
    token.loose, token.loose_twice = survey.loose[card] > 0, survey.loose[card] > 1
    token.melded, token.on_table = view.melded[card], view.on_table[card]
    token.played, token.taken = view.mover.played[card], view.mover.taken[card]
    token.lays_off = bits.has(survey.lay_offs, card)
    token.swaps = bits.has(survey.appraisal.swaps, card)
    token.picked = card == view.picked
    token.unseen = view.unseen[card] / 2
    token.stock_order = _stock_order(view, card)
    token.exposed, token.known_next = view.known[0, card], view.known[NEXT, card]
    token.known_elsewhere = 0
    for seat in range(NEXT + 1, view.seats):
        token.known_elsewhere += view.known[seat, card]
    token.unwanted = _is_unwanted(view, card)
    token.may_play = mask[actions.PLAY + card]
    token.may_take = mask[actions.TAKE + card]
    token.may_discard = mask[actions.DISCARD + card]
    token.is_joker = card == JOKER
    token.is_ace = card != JOKER and card % RANKS == ACE
    token.is_queen_of_spades = card == QUEEN_OF_SPADES
    points = USUAL_JOKER_POINTS if card == JOKER else rank_points(card % RANKS)
    token.points, token.is_dear = points / 5 - 1.5, points >= 10
    is_melded = view.rules.scoring == Scoring.MELDED
    penalty = melded_points(card) if is_melded else card_penalty(view.rules, card)
    token.penalty = min(penalty / 10 - 1, LARGEST_STAKE)
    token.beside_last_discard = bits.has(survey.beside_discards[0], card)
    token.beside_discard_before = bits.has(survey.beside_discards[1], card)
    _describe_partners(view, survey, card, bits.wide(RUNS), token.runs)
    _describe_partners(view, survey, card, bits.wide(SETS), token.sets)


@compiled
def _stock_order(view: View, card: int) -> float:
    for depth in range(1, view.stock_size + 1 if view.stock_is_known else 0):
        if view.stock[view.stock_size - depth] == card:
            return 1 / depth
    return 0.0


@compiled
def _is_unwanted(view: View, card: int) -> bool:
    return view.discards[NEXT, card] + view.refusals[NEXT, card] > 0


@compiled
def _describe_partners(view: View, survey: Survey, card: int, kind: int, seen: Partners) -> None:
    kept, loose, unseen, known = survey.kept, survey.loose, view.unseen, view.known[NEXT]
    wrap, loose_cards = bits.wide(view.rules.wrap), survey.loose_cards
    in_kept = in_loose = half_loose = loose_outs = outs = unseen_pairs = 0
    bridges = feeds = near_known = unwanted = 0
    sole_outs = 0.0
    for pair in range(PAIRS):
        if _PAIRS[wrap, card, kind, pair, 0] == NO_CARD:
            continue
        for side in range(2):
            one = np.uint8(_PAIRS[wrap, card, kind, pair, side])
            other = np.uint8(_PAIRS[wrap, card, kind, pair, 1 - side])
            live = unseen[other] * (kept[other] == 0)
            in_kept += kept[one] * kept[other] > 0
            in_loose += loose[one] * loose[other]
            half_loose += loose[one] > 0
            loose_outs += (loose[one] > 0) * (loose[other] == 0) * unseen[other]
            if loose[one] and live:
                sole_outs += live / max(_pairs_completed(wrap, bits.wide(other), loose_cards), 1)
            outs += (kept[one] > 0) * live
            unseen_pairs += unseen[one] * unseen[other]
            bridges += bits.has(survey.lay_offs, bits.wide(one)) * (unseen[one] + 2 * kept[one])
            feeds += known[one] * known[other]
            near_known += known[one] * unseen[other]
            unwanted += _is_unwanted(view, bits.wide(one))
    # Each pair was met from both of its cards.
    seen.kept, seen.loose, seen.half_loose = in_kept / 2, in_loose > 0, half_loose / 2
    seen.loose_outs, seen.sole_outs, seen.outs = loose_outs / 4, sole_outs / 3, outs / 4
    seen.unseen, seen.bridges = unseen_pairs / 12 - 1, bridges / 4
    seen.feeds, seen.near_known, seen.unwanted = feeds > 0, near_known / 4, unwanted / 2


@compiled
def _pairs_completed(wrap: int, card: int, cards: int) -> int:
    pairs = 0
    for kind in (RUNS, SETS):
        for pair in range(PAIRS):
            pairs += _PAIR_BITS[wrap, card, kind, pair] & ~cards == 0
    return pairs
