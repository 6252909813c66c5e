"""Seeded option mixes, and small positions in which many cards fit together."""

import random

import numpy as np

from romme_env import load_rules
from romme_env.core.random_rules import changed
from romme_env.core.random_rules import random_rules as drawn_rules
from tests.referee.cards import JOKER, NAMES, RANKS, bag, natural, without, write_cards
from tests.referee.melds import cards_of, melds_within, slot_points, write_meld

WEIGHT = 12  # of the cards in play, where a joker counts more: it is what slows the referee


def random_rules(rng):
    return drawn_rules(np.random.default_rng(rng.getrandbits(63)), usual=True)


def table_sizes(rules):
    return range(rules.min_players, rules.max_players + 1)


def random_position(seed, is_free):
    """A position that the referee can judge: the stock holds a card, and no tax is due."""
    rng = random.Random(seed)
    rules = random_rules(rng)
    while (rules.table != "fixed") != is_free:
        rules = random_rules(rng)
    options, seats = rules.model_dump(), rules.seats()
    pool = _dense_pool(rng, rules.jokers)
    table = [_take_meld(rng, pool, options) for _ in range(rng.choice((0, 1, 1, 2, 2)))]
    table = [meld for meld in table if meld]

    to_move, has_opened = rng.randrange(seats), rng.random() < 0.4
    meld = () if rng.random() < (0.7 if has_opened else 0.2) else _take_meld(rng, pool, options)
    if meld and rng.random() < 0.6:
        points = sum(slot_points(slot, meld, options) for slot in meld)
        rules = changed(rules, opening_points=points + rng.choice((-5, 0, 0, 1, 5)))
    size = rng.choice((3, 4, 5, 5, 6) if is_free else (3, 4, 5, 6, 7, 8))
    cards = [*cards_of(meld), *pool][: max(size, len(meld))]
    while len(cards) + 2 * [*cards, *cards_of(*table)].count(JOKER) > WEIGHT and len(cards) > 3:
        cards.pop()
    rng.shuffle(cards)
    deck = bag([*range(JOKER), *range(JOKER)])
    spare = list(without(deck, [*cards_of(*table), *cards]))
    rng.shuffle(spare)
    cards += [spare.pop() for _ in range(3 - len(cards))]
    pile, stock, hand = cards[:1], cards[1:2], cards[2:]

    hands = [[spare.pop() for _ in range(6)] for _ in range(seats)]
    hands[to_move] = hand
    pile = [spare.pop() for _ in range(rng.randrange(2))] + pile
    return {
        "rules": rules.preset,
        "options": load_rules(rules, tax_above=0).overrides(),
        "hands": [write_cards(bag(hand)) for hand in hands],
        "opened": [has_opened or seat != to_move for seat in range(seats)],
        "table": [{"owner": rng.randrange(seats), "cards": write_meld(meld)} for meld in table],
        "pile": "" if rules.final_discard == "none" else write_cards(pile),
        "stock": NAMES[stock[0]],
        "to_move": to_move,
        "turn": rng.choice((0, 1, *[12] * 18)),
    }


def _dense_pool(rng, jokers):
    ranks, suits = rng.choice(((7, 1), (9, 1), (5, 2), (3, 3), (4, 3), (2, 4), (3, 4)))
    first = rng.choice((0, 9, 11, rng.randrange(len(RANKS))))
    pool = [
        natural((first + step) % len(RANKS), suit)
        for suit in rng.sample(range(4), suits)
        for step in range(ranks)
    ]
    pool = pool * 2 + [JOKER] * min(jokers, rng.choice((1, 2, 3, 4, 6)))
    rng.shuffle(pool)
    return pool


def _take_meld(rng, pool, options):
    """Removes a short meld from the pool, if it finds one."""
    longest = rng.choice((3, 4, 5))
    melds = sorted(meld for meld in melds_within(bag(pool[:8]), options) if len(meld) <= longest)
    meld = rng.choice(melds) if melds else ()
    pool[:] = without(pool, cards_of(meld))
    rng.shuffle(pool)
    return meld
