"""The engine against the referee, on random positions under random options.

Set ROMME_POSITIONS for a longer run.
"""

import os
import random
from functools import cache, cached_property

import pytest

from romme_env import Game, IllegalAction, action_id, load_rules
from tests.referee import canonical_table, is_meld, legal_tables, legal_turns
from tests.referee.cards import bag, holds, read_cards, without
from tests.referee.melds import cards_of, melds_within, read_meld, write_meld
from tests.referee.scoring import hand_points
from tests.support.outcomes import after, endings, engine_turns, marked, starts
from tests.support.positions_by_hand import at, do
from tests.support.random_cases import random_position

POSITIONS = int(os.environ.get("ROMME_POSITIONS", "240"))
# Under these, an opened player may lay every table that any other options allow.
LAX = {
    "first_round_melds": True,
    "lay_off_on": "any",
    "swap_from": "any_time",
    "set_swap": "any",
    "freed_joker": "keep",
    "joker_discard": "any",
    "pickup": "free",
    "last_card_pickup": "allowed",
    "rediscard": True,
}


class Case:
    def __init__(self, position):
        self.position = position
        self.options = load_rules(position["rules"], **position["options"]).model_dump()
        self.old = [meld["cards"] for meld in position["table"]]
        self.is_fixed = self.options["table"] == "fixed"
        self.has_opened = position["opened"][position["to_move"]]
        self.turns = legal_turns(position, self.options)
        self.starts = starts(position)
        self.starts.pop("super-romme", None)
        assert self.starts and all(self.turns[first] for first in self.starts), position

    @cached_property
    def tables(self):
        options = self.options | {"table": "fixed"}
        return {first: legal_tables(self.position, options, first) for first in self.starts}

    @cached_property
    def unwaived_turns(self):
        return legal_turns(self.position, self.options | {"hand_romme_waives_opening": False})

    def takes_pile(self, first):
        return first == "pickup" and self.options["pickup"] == "whole_pile"

    def keeps_old_melds(self, table):
        return holds(tuple(table), tuple(self.old))

    def allows(self, first, table, outcome):
        """Whether this table, in any order, may end the turn with this outcome."""
        if outcome not in self.turns[first]:
            return False
        if self.is_fixed:
            legal = self.tables[first].items()
            return any(sorted(one) == sorted(table) and outcome in ends for one, ends in legal)
        is_marked = any(outcome[:2])
        if self.takes_pile(first):
            return self.keeps_old_melds(table) and len(table) == len(self.old) + 1
        if self.has_opened:
            may_play = self.options["first_round_melds"] or self.position["turn"] >= len(
                self.position["hands"]
            )
            may_rebuild = is_marked or (self.options["table"] == "rob" and may_play)
            return may_rebuild or self.keeps_old_melds(table)
        if self.options["lay_off_from"] == "next_turn":
            is_listed = any(sorted(one) == sorted(table) for one in self.tables[first])
            return is_listed and self.keeps_old_melds(table)
        opens = is_marked and outcome in self.unwaived_turns.get(first, ())
        return opens or self.keeps_old_melds(table)

    def cards_after(self, outcome):
        played, taken = read_cards(outcome[0]), read_cards(outcome[1])
        return bag(without([*cards_of(*map(read_meld, self.old)), *played], taken))

    def could_be_pure(self, first, outcome):
        if self.is_fixed:
            legal = self.tables[first].items()
            return any(self.keeps_old_melds(table) and outcome in ends for table, ends in legal)
        played = bag(read_cards(outcome[0]))
        return not outcome[1] and any_split(played, self.options, random.Random(0)) is not None


def any_split(cards, options, rng):
    """A random way to lay all of the cards, or None."""
    melds = [(meld, cards_of(meld)) for meld in sorted(melds_within(cards, options))]
    rng.shuffle(melds)
    failed = set()

    def split(rest):
        if not rest:
            return []
        for meld, part in () if rest in failed else melds:
            fits = part[0] == rest[0] and holds(rest, part)
            if fits and (others := split(without(rest, part))) is not None:
                return [write_meld(meld), *others]
        failed.add(rest)
        return None

    return split(cards)


def some(items, count, rng):
    return rng.sample(sorted(items), min(count, len(items)))


def with_marks(game, outcome):
    game = game.copy()
    for verb, cards in zip(("play", "take"), outcome, strict=False):
        for card in cards.split():
            game.step(f"{verb} {card}")
    return game


def finished(game, outcome):
    return after(with_marks(game, outcome), f"discard {outcome[2]}" if outcome[2] else "end")


@cache
def case_of(seed):
    return Case(random_position(seed, is_free=seed % 3 == 0))


@pytest.fixture(scope="module", params=range(POSITIONS))
def case(request):
    return case_of(request.param)


@pytest.fixture
def rng():
    return random.Random(0)


def test_masks_allow_exactly_the_legal_turns(case):
    assert engine_turns(case.position) == case.turns, case.position


def test_the_laid_table_is_legal_and_pure_where_it_can_be(case):
    def check(game, action, outcome):
        game = after(game, action)
        table, where = game.view().table, (case.position, first, outcome)
        assert all(is_meld(meld, case.options) for meld in table), where
        assert cards_of(*map(read_meld, table)) == case.cards_after(outcome), where
        assert case.allows(first, table, outcome), (table, where)
        if case.is_fixed:
            assert canonical_table(table, len(case.old)) in case.tables[first], where
        if game.winner is not None and not case.has_opened and outcome[0]:
            is_pure = game.ending == "pure_hand_romme"
            assert is_pure == case.could_be_pure(first, outcome), (table, where)

    for first in case.starts:
        assert endings(case.starts[first], check) == case.turns[first], case.position


def test_the_laid_table_does_not_betray_the_unmarked_cards(rng):
    compared = 0
    for seed in range(POSITIONS):
        for table, twin_table, where in tables_with_other_unmarked_cards(case_of(seed), rng):
            assert table == twin_table, where
            compared += 1
    assert compared >= POSITIONS / 2


def tables_with_other_unmarked_cards(case, rng):
    """Many positions have no turn that lays a card and keeps one, and yield nothing."""
    position, seat = case.position, case.position["to_move"]
    for first, game in case.starts.items():
        for outcome in some({end for end in case.turns[first] if any(end[:2])}, 3, rng):
            hands = [hand.split() for hand in position["hands"]]
            unmarked = without(hands[seat], " ".join(outcome[::2]).split())
            # A joker in reserve, or a twin of the pickup, can make a further table legal.
            telling = ["*", game.view().picked]
            if case.options["table"] == "rob" and not case.has_opened:
                telling += " ".join(case.old).split()  # so can an opening whose twin is robbed
            others = [card for card in hands[seat - 1] if card not in telling]
            for own, other in zip((c for c in unmarked if c not in telling), others, strict=False):
                hands[seat][hands[seat].index(own)] = other
                hands[seat - 1][hands[seat - 1].index(other)] = own
            if sorted(hands[seat]) == sorted(position["hands"][seat].split()):
                continue
            twin = starts(position | {"hands": [" ".join(hand) for hand in hands]})[first]
            tables = [finished(one, outcome).view(seat).table for one in (game, twin)]
            yield *tables, (position, hands, first, outcome)


def test_play_best_leaves_the_fewest_cards_then_points(case, rng):
    def left(hand, played, taken):
        cards = [*without(hand, played.split()), *taken.split()]
        return len(cards), hand_points(" ".join(cards), case.options)

    best = action_id("play-best")
    for first, start in case.starts.items():
        hand, turns = start.view().hand, {end[:2] for end in case.turns[first]}
        is_once_a_turn = case.options["table"] == "rob" and not case.takes_pile(first)
        parts = [
            [" ".join(card for card in cards.split() if rng.random() < share) for cards in turn]
            for turn in some(turns, 6, rng)
            for share in (0.5, 1)
        ]
        for marks in [["", ""], *parts]:
            game, where = with_marks(start, marks), (case.position, first, marks)
            reachable = [
                turn
                for turn in turns
                if all(holds(a.split(), b.split()) for a, b in zip(turn, marks, strict=True))
            ]
            least = min(left(hand, *turn) for turn in reachable)
            is_best = tuple(marks) in turns and left(hand, *marks) == least
            assert (best in game.legal_actions()) == (is_once_a_turn or not is_best), where
            if best in game.legal_actions():
                game.step(best)
                assert marked(game) in reachable, where
                assert left(hand, *marked(game)) == least, where
                assert best not in game.legal_actions(), where


def test_play_turn_accepts_exactly_the_legal_tables(case, rng):
    for first, start in case.starts.items():
        before, accepted = (start._state.view("u1").tobytes(), start.record()), 0
        for table, outcome in proposals(case, first, rng):
            game, where = start.copy(), (case.position, first, table, outcome)
            try:
                game.play_turn(rng.sample(table, len(table)), outcome[2] or None)
            except IllegalAction as refusal:
                assert not case.allows(first, table, outcome), (str(refusal), where)
                assert (game._state.view("u1").tobytes(), game.record()) == before
                continue
            assert case.allows(first, table, outcome), where
            assert sorted(game.view().table) == sorted(table), where
            assert game.history() == finished(start, outcome).history(game.to_move), where
            if game.winner is not None and not case.has_opened and outcome[0]:
                is_pure = case.keeps_old_melds(table) and case.could_be_pure(first, outcome)
                assert (game.ending == "pure_hand_romme") == is_pure, where
            if not accepted or rng.random() < 0.1:
                assert Game.from_record(game.record()).record() == game.record(), where
            accepted += 1
        assert accepted, (case.position, first)


def proposals(case, first, rng):
    """Legal tables, and others that only the options or the missing opening forbid."""
    opened = case.position | {"opened": [True] * len(case.position["hands"])}
    if case.is_fixed:
        for tables in (case.tables[first], legal_tables(opened, case.options | LAX, first)):
            for table in some(tables, 10, rng):
                yield list(table), rng.choice(sorted(tables[table]))
        return
    for outcome in some(case.turns[first], 1, rng):  # since a random split may never be legal
        yield finished(case.starts[first], outcome).view().table, outcome
    for outcomes in (case.turns[first], legal_turns(opened, case.options | LAX)[first]):
        for outcome in some(outcomes, 6, rng):
            yield any_split(case.cards_after(outcome), case.options, rng), outcome


def test_the_proposals_hold_forbidden_tables_both_fixed_and_free(rng):
    kinds = {
        case.is_fixed
        for case in map(case_of, range(60))
        for first in case.starts
        if not all(case.allows(first, *proposal) for proposal in proposals(case, first, rng))
    }
    assert kinds == {False, True}


def test_the_positions_reach_the_hard_corners():
    reached = set()
    for case in map(case_of, range(120)):
        hand = case.position["hands"][case.position["to_move"]].split()
        for played, taken, _ in set().union(*case.turns.values()):
            reached |= {(case.options["table"], case.has_opened)} if played else set()
            reached |= {"swap"} if taken and case.is_fixed else set()
            reached |= {"hand-romme"} if len(played.split()) >= len(hand) > 2 else set()
    tables = {(table, o) for table in ("fixed", "rearrange", "rob") for o in (False, True)}
    assert reached == {*tables, "swap", "hand-romme"}


def test_a_hand_romme_is_pure_although_its_opening_counted_a_robbed_twin():
    game = at("schmidt", ["JH QH KH", "2C"], {"table": "rob"}, table=["2H 3H *4H"], stock="*")
    assert do(game, "draw, play JH, play QH, play KH, discard *").ending == "pure_hand_romme"
