"""What the network reads: a token for each card that a decision is about, and a summary.

Everything is computed from one seat's observation and mask. A token describes a card by what lies
around it in rank and suit, never by its suit, so what is learnt about one card holds for all.
"""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numba
import numpy as np
from numba.extending import register_jitable

from agents.model.prospects import CARD_PROSPECTS, HAND_PROSPECTS, describe_prospects
from romme_env import OBSERVATION_FIELDS, OBSERVATION_SIZE, Rules
from romme_env.core.rules import engine_options
from romme_env.engine.actions import DISCARD, PLAY, TAKE
from romme_env.engine.cards import (
    ACE,
    JOKER,
    KINDS,
    MAX_SEATS,
    QUEEN_OF_SPADES,
    RANKS,
    SUITS,
    card_points,
)
from romme_env.engine.compiler.jit import load_engine
from romme_env.engine.compiler.record import Array
from romme_env.engine.hand.distance import Appraisal
from romme_env.engine.observe.plain import HAND_UNIT, STACK_UNIT, Observation
from romme_env.engine.state import Phase

CARD_FEATURES = CARD_PROSPECTS + 48
_PRESSURES = 12
_HAND_FEATURES = HAND_PROSPECTS + 32 + _PRESSURES
# The observation from here on has no axis of cards, and is passed on whole.
_COUNTERS = slice(OBSERVATION_FIELDS["present"].slice.start, OBSERVATION_SIZE)
SUMMARY_FEATURES = _HAND_FEATURES + _COUNTERS.stop - _COUNTERS.start
_OWN_TURNS = _HAND_FEATURES + OBSERVATION_FIELDS["own_turns"].slice.start - _COUNTERS.start
_LONG_ROUND = 1.0  # beyond it, the count of turns would drown all other inputs
RULE_FEATURES = OBSERVATION_FIELDS["rules"].shape[0]

_RUNS, _SETS, _NONE = range(3), range(3, 6), -1
_ENDS = ("end", "pickup_or_end")  # the rules by which an empty stock ends the round
_PLAY_PHASE = Phase.PLAY.value
_POINTS = np.array([card_points(card, 20) / 10 for card in range(KINDS)])

# Numba's cache sees only this file change, so nothing compiled here calls into another.
_entry_point = numba.njit(cache=True, nogil=True, error_model="numpy")
_compiled = register_jitable(_nrt=False, error_model="numpy")


@dataclass(frozen=True)
class Features:
    """Many decisions. Their tokens lie end to end, since hands differ widely in size."""

    summaries: Array  # (decisions, SUMMARY_FEATURES)
    masks: Array  # (decisions, 166)
    counts: Array  # (decisions,) tokens of each
    tokens: Array  # (tokens, CARD_FEATURES)
    cards: Array  # (tokens,)

    @classmethod
    def of(cls, rules: Rules, observations: Array, masks: Array, rows: Array | None = None) -> Self:
        """Of all rows, or of those given."""
        rows = np.arange(len(masks)) if rows is None else rows
        records = np.ndarray(len(observations), Observation.dtype, observations)
        masks = np.ascontiguousarray(masks[rows], np.int8)
        counts, cards = _relevant_cards(records, rows, masks)
        tokens = np.empty((len(cards), CARD_FEATURES), np.float32)
        summaries = np.empty((len(masks), SUMMARY_FEATURES), np.float32)
        summaries[:, _HAND_FEATURES:] = observations[rows, _COUNTERS]
        summaries[:, _OWN_TURNS].clip(max=_LONG_ROUND, out=summaries[:, _OWN_TURNS])
        _describe_pressure(records, rows, rules.turn_limit, rules.empty_stock in _ENDS, summaries)
        _describe(records, rows, masks, _PARTNERS[rules.wrap], counts, cards, tokens, summaries)
        load_engine()
        scratch, options = Appraisal.zeros(), engine_options(rules)
        describe_prospects(scratch, options, records, rows, counts, cards, tokens, summaries)
        return cls(summaries, masks, counts, tokens, cards)

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def __getitem__(self, rows: Array) -> Self:
        counts = self.counts[rows]
        shifts = np.cumsum(self.counts)[rows] - np.cumsum(counts)
        places = np.arange(counts.sum()) + np.repeat(shifts, counts)
        tokens = self.tokens.take(places, axis=0)
        return type(self)(
            self.summaries[rows], self.masks[rows], counts, tokens, self.cards[places]
        )


def _partners(wrap: bool) -> Array:
    """For each card, the pairs that make a meld of three with it: in runs, then in sets."""
    pairs = np.full((KINDS, _SETS.stop, 2), _NONE)
    for card in range(JOKER):
        suit, rank = divmod(card, RANKS)
        for place in _RUNS:
            if wrap or (rank - place) % RANKS != RANKS - 1:
                ranks = [(rank - place + step) % RANKS for step in range(3) if step != place]
                pairs[card, place] = [suit * RANKS + other for other in ranks]
        same_rank = [other * RANKS + rank for other in range(SUITS) if other != suit]
        pairs[card, _SETS] = list(combinations(same_rank, 2))
    return pairs


_PARTNERS = {wrap: _partners(wrap) for wrap in (False, True)}


@_entry_point
def _relevant_cards(records: Array, rows: Array, masks: Array) -> tuple[Array, Array]:
    counts = np.zeros(len(rows), np.int64)
    cards = np.empty(len(rows) * KINDS, np.int64)
    total = 0
    for row in range(len(rows)):
        seen, mask = records[rows[row]], masks[row]
        for card in range(KINDS):
            if _is_relevant(seen, mask, card):
                cards[total] = card
                total += 1
                counts[row] += 1
    return counts, cards[:total].copy()


@_compiled
def _is_relevant(seen: Observation, mask: Array, card: int) -> bool:
    """Before the draw only the card on offer is, which halves the work of training."""
    if not seen.phase[_PLAY_PHASE]:
        return seen.pile_top[card] > 0
    return seen.hand[card] + seen.taken[card] + mask[TAKE + card] > 0


@_entry_point
def _describe_pressure(
    records: Array, rows: Array, turn_limit: int, stock_ends: bool, summaries: Array
) -> None:
    """How soon the round may end: by any opponent's going out, the stock or the turn limit."""
    for row in range(len(rows)):
        seen = records[rows[row]]
        seats, opened, fewest = 1, 0.0, np.inf
        while seats < MAX_SEATS and seen.present[seats]:
            opened += seen.opened[seats]
            fewest = min(fewest, np.rint(seen.hand_sizes[seats] * HAND_UNIT))
            seats += 1
        turns = np.rint((1 - seen.turns_used) * turn_limit) - 1  # after this one
        if stock_ends:
            turns = min(turns, np.rint(seen.stock_size * STACK_UNIT) - 1 + seen.phase[_PLAY_PHASE])
        values = (
            min(opened, 1.0),
            opened / (seats - 1),
            min(fewest, 16.0) / 7 - 1,
            1.0 * (fewest <= 1),
            1.0 * (fewest <= 2),
            1.0 * (fewest <= 3),
            1.0 * (fewest <= 5),
            1.0 * (fewest <= 8),
            2.0 * (turns < seats),
            1.0 * (turns < 2 * seats),
            1.0 * (turns < 4 * seats),
            1.0 * (turns == 0),
        )
        for index in range(_PRESSURES):
            summaries[row, _HAND_FEATURES - _PRESSURES + index] = values[index]


@_entry_point
def _describe(
    records: Array,
    rows: Array,
    masks: Array,
    partners: Array,
    counts: Array,
    cards: Array,
    tokens: Array,
    summaries: Array,
) -> None:
    kept = np.empty(KINDS, np.float32)  # copies that stay in the hand if no more are marked
    loose = np.empty(KINDS, np.float32)  # those of them outside the hand's best melds
    support = np.empty((2, KINDS), np.float32)  # loose and kept pairs that each card completes
    start = 0
    for row in range(len(rows)):
        seen, mask, own = records[rows[row]], masks[row], cards[start : start + counts[row]]
        for card in range(KINDS):
            kept[card] = seen.hand[card] - seen.played[card] + seen.taken[card]
            loose[card] = max(min(kept[card], seen.hand[card] - seen.melded[card]), 0)
        support[:] = 0
        _count_support(partners, kept, loose, support)
        for index, card in enumerate(own):
            token = tokens[start + index, CARD_PROSPECTS:]
            _describe_card(seen, mask, card, kept, loose, token[:26])
            _describe_partners(seen, partners[card, :3], kept, loose, support, token[26:37])
            _describe_partners(seen, partners[card, 3:], kept, loose, support, token[37:])
        _describe_hand(seen, mask, kept, loose, support, summaries[row, HAND_PROSPECTS:])
        start += counts[row]


@_compiled
def _count_support(partners: Array, kept: Array, loose: Array, support: Array) -> None:
    for card in range(JOKER):
        for pair in range(partners.shape[1] if kept[card] else 0):
            for side in range(2 if partners[card, pair, 0] != _NONE else 0):
                held, wanted = partners[card, pair, side], partners[card, pair, 1 - side]
                # Each pair is met from both of its cards.
                support[0, wanted] += 0.5 * (loose[card] * loose[held] > 0)
                support[1, wanted] += 0.5 * (kept[held] > 0)


@_compiled
def _describe_card(
    seen: Observation, mask: Array, card: int, kept: Array, loose: Array, token: Array
) -> None:
    known_elsewhere = 0.0
    for seat in range(2, MAX_SEATS):
        known_elsewhere += seen.known[seat, card]
    values = (
        np.float32(1 - seen.phase[_PLAY_PHASE]),
        np.float32(kept[card] > 0),
        np.float32(kept[card] > 1),
        np.float32(loose[card] > 0),
        np.float32(loose[card] > 1),
        seen.melded[card],
        seen.played[card],
        seen.taken[card],
        seen.table[card],
        seen.lay_offs[card],
        seen.swaps[card],
        seen.picked[card],
        np.float32(seen.unseen[card] / 2),
        seen.stock_order[card],
        seen.known[0, card],
        seen.known[1, card],
        np.float32(known_elsewhere),
        np.float32(min(seen.discards[1, card] + seen.refusals[1, card], 1)),
        np.float32(mask[PLAY + card]),
        np.float32(mask[TAKE + card]),
        np.float32(mask[DISCARD + card]),
        np.float32(card == JOKER),
        np.float32(card != JOKER and card % RANKS == ACE),
        np.float32(card == QUEEN_OF_SPADES),
        np.float32(2 * _POINTS[card] - 1.5),
        np.float32(_POINTS[card] >= 1),
    )
    for index in range(len(values)):
        token[index] = values[index]


@_compiled
def _describe_partners(
    seen: Observation, pairs: Array, kept: Array, loose: Array, support: Array, token: Array
) -> None:
    """The melds of three, of one kind, that a card is in or could come to be in."""
    in_hand = in_loose = half_loose = loose_outs = sole_outs = outs = open_pairs = 0.0
    bridges = feeds = near_known = unwanted = 0.0
    for pair in range(len(pairs)):
        for side in range(2 if pairs[pair, 0] != _NONE else 0):
            one, other = pairs[pair, side], pairs[pair, 1 - side]
            live = 0 if kept[other] else seen.unseen[other]
            in_hand += kept[one] * kept[other] > 0
            in_loose += loose[one] * loose[other] > 0
            half_loose += loose[one] > 0
            loose_outs += (loose[one] > 0) * (0 if loose[other] else seen.unseen[other])
            sole_outs += (loose[one] > 0) * live / max(support[0, other], 1)
            outs += (kept[one] > 0) * live
            open_pairs += seen.unseen[one] * seen.unseen[other]
            bridges += seen.lay_offs[one] * (seen.unseen[one] + 2 * kept[one])
            feeds += seen.known[1, one] * seen.known[1, other]
            near_known += seen.known[1, one] * seen.unseen[other]
            unwanted += min(seen.discards[1, one] + seen.refusals[1, one], 1)
    values = (
        in_hand / 2,
        min(in_loose, 1.0),
        half_loose / 2,
        loose_outs / 4,
        sole_outs / 3,
        outs / 4,
        open_pairs / 12 - 1,
        bridges / 4,
        min(feeds, 1.0),
        near_known / 4,
        unwanted / 2,
    )
    for index in range(len(values)):
        token[index] = values[index]


@_compiled
def _describe_hand(
    seen: Observation,
    mask: Array,
    kept: Array,
    loose: Array,
    support: Array,
    summary: Array,
) -> None:
    marks = left = unmelded = unplayable = stray = left_points = loose_points = 0.0
    for card in range(KINDS):
        if not kept[card] + seen.played[card]:
            continue
        marks += seen.played[card] + seen.taken[card]
        left += kept[card]
        unmelded += loose[card]
        unplayable += 0 if mask[PLAY + card] else kept[card]
        stray += 0 if seen.lay_offs[card] else loose[card]
        left_points += kept[card] * _POINTS[card]
        loose_points += loose[card] * _POINTS[card]
    loose_outs = outs = fitting = unseen = known = pile_points = pile_use = 0.0
    for card in range(KINDS):
        loose_outs += (support[0, card] > 0) * seen.unseen[card]
        outs += (support[1, card] > 0) * seen.unseen[card]
        fitting += seen.lay_offs[card] * seen.unseen[card]
        unseen += seen.unseen[card]
        known += seen.known[1, card]
        pile_points += seen.pile[card] * _POINTS[card]
        pile_use += seen.pile[card] * (support[1, card] + seen.lay_offs[card] > 0)
    values = (
        left / 7 - 1,
        unmelded / 4 - 1,
        unplayable / 7 - 1,
        stray / 4 - 1,
        left_points / 5 - 1,
        loose_points / 4 - 1,
        loose_outs / 10,
        outs / 15 - 1,
        fitting / 10,
        unseen / 50 - 1,
        known / 3,
        pile_points / 20,
        pile_use / 5,
        kept[JOKER] / 1.0,
        seen.unseen[JOKER] / 3,
        seen.known[1, JOKER] / 1.0,
        min(marks, 1.0),
    )
    for index in range(len(values)):
        summary[index] = values[index]
    # Near going out, each single card matters.
    for step in range(5):
        summary[len(values) + step] = unmelded <= step + (step > 3)
        summary[len(values) + 5 + step] = unplayable <= step
        summary[len(values) + 10 + step] = seen.hand_sizes[1] * HAND_UNIT < step + 1.5 + (step > 3)
