"""The free-table solver, against brute force on few cards and against known answers on many."""

from itertools import product

import numba
import numpy as np
import pytest

from romme_env import load_rules
from romme_env.core.rules import engine_options
from romme_env.engine import partition
from romme_env.engine.cards import JOKER, KINDS, MAX_JOKERS, PACKS, RANKS, SUITS, card_points
from romme_env.engine.compiler.linking import WholeCompiler
from romme_env.engine.melds import Table, card_at, is_valid
from tests.referee.cards import read_cards
from tests.referee.melds import JOKER_LIMITS, cards_of, melds_within

EVERY_CARD = (1 << KINDS) - 1
DECK = np.array([PACKS] * JOKER + [MAX_JOKERS], np.int8)
MIXES = [
    pytest.param(
        {"joker_limit": limit, "wrap": wrap, "adjacent_jokers": adjacent, "set_twins": twins},
        seed,
        id=f"{limit}-wrap={wrap}-adjacent={adjacent}-twins={twins}",
    )
    for seed, (limit, wrap, adjacent, twins) in enumerate(
        product(JOKER_LIMITS, *[(False, True)] * 3)
    )
]


@numba.njit(pipeline_class=WholeCompiler)
def _find(solver, rules, low, high, found, wants_best):
    if wants_best:
        return partition.best(solver[0], rules[0], low, high, found)
    return partition.find(solver[0], rules[0], low, high, found)


@numba.njit(pipeline_class=WholeCompiler)
def _reach(solver, rules, low, high, base, up, down):
    return partition.reach(solver[0], rules[0], low, high, base, up, down)


@numba.njit(pipeline_class=WholeCompiler)
def _arrange(solver, rules, counts, table):
    partition.arrange(solver[0], rules[0], counts, table[0])


class Solver:
    def __init__(self, **options):
        self.rules = load_rules("raeuber", **options)
        self.state = partition.Solver.zeros(), engine_options(self.rules)
        partition.switch_to(self.state[0], partition.ruleset_of(self.state[1]))

    def find(self, low, high, wants_best=False):
        found = np.zeros(KINDS, np.int8)
        return tuple(found.tolist()) if _find(*self.state, low, high, found, wants_best) else None

    def best(self, low, high):
        return self.find(low, high, wants_best=True)

    def reach(self, low, high, base, up=EVERY_CARD, down=EVERY_CARD):
        return _reach(*self.state, low, high, base, up, down)

    def arrange(self, counts):
        """The melds as lists of cards, checked to be valid and to hold exactly `counts`."""
        table = Table.zeros()
        _arrange(*self.state, np.array(counts, np.int8), table)
        melds = []
        for meld in table["melds"][0, : table["size"][0]].view(np.recarray):
            places, wild = int(meld.places), int(meld.wild)
            filled = members(places)
            assert self.is_valid(meld.is_run, places, wild)
            assert not meld.is_run or filled[0] == filled[-1] + 1 - len(filled) < RANKS
            melds.append([JOKER if wild >> at & 1 else card_at(meld, at) for at in filled])
        assert np.array_equal(counted([card for meld in melds for card in meld]), counts)
        return melds

    def is_valid(self, is_run, places, wild):
        return is_valid(self.state[1].view(np.recarray)[0], is_run, places, wild)

    def worth(self, counts):
        penalty = self.rules.joker_penalty
        return sum(counts), sum(n * card_points(card, penalty) for card, n in enumerate(counts))


def counted(cards):
    return np.bincount(np.array(cards, int), minlength=KINDS).astype(np.int8)


def members(bits):
    return [position for position in range(bits.bit_length()) if bits >> position & 1]


def bitset(flags):
    return sum(1 << int(card) for card in np.flatnonzero(flags))


def splittable_parts(counts, rules):
    cards = tuple(np.repeat(np.arange(KINDS), counts).tolist())
    parts = np.zeros((1, KINDS), np.int8)
    for meld in {cards_of(meld) for meld in melds_within(cards, rules.model_dump())}:
        grown = np.concatenate([parts + copies * counted(meld) for copies in range(PACKS + 1)])
        distinct = {part.tobytes(): part for part in grown[(grown <= counts).all(axis=1)]}
        parts = np.array(list(distinct.values()))
    return parts


def related_cards(rng):
    """A few cards from a block of ranks and suits, so that they compete for melds."""
    suits, ranks = [(1, 13), (1, 7), (2, 5), (3, 4), (4, 3), (4, 1)][rng.integers(6)]
    first = rng.integers(RANKS)
    block = [
        suit * RANKS + (first + step) % RANKS for suit in range(suits) for step in range(ranks)
    ]
    jokers = rng.integers(MAX_JOKERS + 1)
    naturals = rng.permutation(block * PACKS)[: rng.integers(3, 12 - jokers // 2)]
    return counted([*naturals, *[JOKER] * jokers])


def random_table(solver, rng, size):
    table = counted([])
    while table.sum() < size:
        is_run, line = rng.random() < 0.5, rng.integers(RANKS)
        if is_run:
            places = ((1 << int(rng.integers(3, 9))) - 1) << int(rng.integers(RANKS))
            cards = {at: line % SUITS * RANKS + at % RANKS for at in members(places)}
        else:
            places = int(rng.integers(1 << (2 * SUITS if solver.rules.set_twins else SUITS)))
            cards = {at: at % SUITS * RANKS + line for at in members(places)}
        wild = sum(1 << at for at, card in cards.items() if table[card] + rng.random() > 1.9)
        meld = counted([JOKER if wild >> at & 1 else card for at, card in cards.items()])
        if solver.is_valid(is_run, places, wild) and (table + meld <= DECK).all():
            table += meld
    return table


@pytest.mark.parametrize(("options", "seed"), MIXES)
def test_agrees_with_brute_force(options, seed):
    rng = np.random.default_rng(seed)
    solver = Solver(**options, joker_penalty=int(rng.choice([0, 20, 1000])))
    for _ in range(12):
        high = related_cards(rng)
        parts = splittable_parts(high, solver.rules)
        for share in (0, 0.3, 0.6, 0.9, 1):
            low, base = (rng.binomial(high, p).astype(np.int8) for p in (share, 0.6))
            fitting = parts[(parts >= low).all(axis=1)]
            up, down = (int(cards) for cards in rng.integers(EVERY_CARD, size=2))
            more, fewer = bitset((fitting > base).any(axis=0)), bitset((fitting < base).any(axis=0))
            assert solver.reach(low, high, base, up, down) == (more & up, fewer & down)
            assert solver.reach(low, high, base) == (more, fewer)

            answers = set(map(tuple, fitting.tolist())) or {None}
            found, best = solver.find(low, high), solver.best(low, high)
            assert {found, best} <= answers
            if best:
                assert solver.worth(best) == max(map(solver.worth, answers))
                solver.arrange(best)


@pytest.mark.parametrize(("options", "seed"), MIXES)
def test_large_tables(options, seed):
    rng = np.random.default_rng(seed)
    solver = Solver(**options)
    for size in (30, 50, 70):
        table = random_table(solver, rng, size)
        solver.arrange(table)
        hand = counted(rng.permutation(np.repeat(np.arange(KINDS), DECK - table))[:4])
        held = np.repeat(np.arange(KINDS), hand)
        plays = [table + counted(held[members(choice)]) for choice in range(1 << len(held))]
        legal = np.array([play for play in plays if solver.find(play, play)])

        assert solver.reach(table, table + hand, table) == (bitset((legal > table).any(axis=0)), 0)
        best = solver.best(table, table + hand)
        assert solver.worth(best) == max(map(solver.worth, legal.tolist()))
        solver.arrange(best)


def test_answers_do_not_depend_on_earlier_calls():
    rng = np.random.default_rng(0)
    used = Solver(wrap=True)
    for _ in range(10):
        table = random_table(used, rng, 50)
        low, high = table // 2, np.minimum(table + counted(rng.integers(KINDS, size=10)), DECK)
        for question, bounds in (
            ("find", (low, high)),
            ("best", (low, high)),
            ("arrange", [table]),
        ):
            used.reach(table, bounds[-1], low)
            fresh = Solver(wrap=True)
            assert getattr(used, question)(*bounds) == getattr(fresh, question)(*bounds)


@pytest.mark.parametrize(
    ("cards", "options", "sizes"),
    [
        ("", {}, []),
        ("4H 5H 9H * * *", {"joker_limit": "half"}, [6]),
        ("4H 9H 10H JH * * * *", {"joker_limit": "half"}, [8]),
        ("2S 3S 4S 5S 6S 7S 8S 9S 10S JS", {}, [10]),
        ("JS QS KS AS 2S 3S 4S", {"wrap": True}, [7]),
        ("AS 2S 3S QS KS AS", {"wrap": False}, [3, 3]),
        ("2S 3S 5S 6S * *", {"joker_limit": "one"}, [3, 3]),
    ],
)
def test_runs_are_as_long_as_the_rules_allow(cards, options, sizes):
    assert [len(meld) for meld in Solver(**options).arrange(counted(read_cards(cards)))] == sizes


def test_crossed_bounds_hold_nothing():
    solver, high = Solver(), counted(read_cards("4H 5H 6H"))
    low = counted(read_cards("7H"))
    assert solver.find(low, high) is None
    assert solver.reach(low, high, low) == (0, 0)
