"""A seat learns nothing about cards that it has not seen, and forgets none that it has."""

import os
import random
from collections import Counter
from functools import lru_cache
from itertools import chain

import pytest

from romme_env import Game, InputError, Match, load_rules, observation_field
from romme_env.core.cards import CARD_NAMES
from romme_env.engine.actions import DISCARD, PLAY
from tests.support.invariants import cards_on, check, everything
from tests.support.playing import RANDOM, ROSTER, appearance, mixed_game, steps

GAMES = int(os.environ.get("ROMME_GAMES", "40")) * 3 // 10
# Between them: knocking, a shuffled and a turned pile, a tax with bystanders, and whole piles.
TELLING = [
    ("ass", 6, {"hand_size": 16}),
    ("one-joker", 6, {"hand_size": 16}),
    ("royal", 4, {"tax_above": 9}),
    ("schmidt", 3, {"tax_above": 12}),
    ("pik-dame", 3, {}),
    ("drov", 3, {}),
]


def telling_game(seed):
    if seed % 2:
        return mixed_game(seed, turn_limit=30)
    preset, players, options = TELLING[seed // 2 % len(TELLING)]
    return Game(load_rules(preset, turn_limit=30, **options), players, seed)


@lru_cache(maxsize=GAMES)
def moments(seed):
    """A few states with a seat: anywhere, at a knock, and just after a tax or a new stock."""
    rng, kinds = random.Random(seed), {}
    for game in steps(telling_game(seed), seed):
        if not game.is_over:
            view = game.view()
            was_taxed = game.rules.tax_above and game.history()[-1].kind == "tax"
            has_new_stock = game._state["stock_is_known"][0] or game._state["stock_is_recycled"][0]
            kind = view.phase, bool(view.played), bool(was_taxed), bool(has_new_stock)
            kinds.setdefault(kind, []).append(game.copy())
    games = [rng.choice(states) for states in kinds.values()]
    return [(game, seat) for game in games for seat in (game.to_move, rng.randrange(game.seats))]


def moves(game, seat, bots):
    if game.is_over or seat != game.to_move:
        return []
    twins = [game.copy() for _ in bots]
    for twin, bot in zip(twins, bots, strict=True):
        twin.step_with(bot)
    return [twin.record()["turns"][-1]["actions"][-1] for twin in twins]


def with_named_marks(game, seat):
    """The record without `play-best`, whose choice depends on the rest of the hand, and without
    the marks that another seat has not yet laid."""
    record, before = game.record(), Counter()
    for turn in record["turns"]:
        if "table" in turn:
            after = Counter(cards_on(turn["table"]))
            played, taken = (after - before).elements(), (before - after).elements()
            before, last = after, turn["actions"][-1:]
        else:
            played, taken, last = game.view(seat).played, game.view(seat).taken, []
        marks = [f"play {card}" for card in played] + [f"take {card}" for card in taken]
        first = [name for name in turn["actions"] if name in ("draw", "pickup", "knock", "pass")]
        turn["actions"] = first + ([] if last == ["super-romme"] else marks) + last
    return record


def exchanged(game, seat, rng):
    """The record, with the cards that the seat has never seen in each other's places.

    It follows each physical card through the events, and does not ask the engine who knows what.
    """
    record = with_named_marks(game, seat)
    deck = record["deck"].split()
    stock, pile, hands = list(range(len(deck))), [], [[] for _ in range(game.seats)]
    shuffles = iter(turn for turn in record["turns"] if "shuffled_stock" in turn)
    seen, taxed = set(), []

    def pull(cards, name):
        """Of two copies, the one that has been seen leaves first."""
        card = min((c for c in cards if deck[c] == name), key=lambda c: c not in seen)
        cards.remove(card)
        return card

    table, histories = [], [game.history(other) for other in range(game.seats)]
    for index, (kind, actor, _) in enumerate(histories[0]):
        name = histories[actor][index].card
        if kind in ("deal", "draw"):
            hands[actor].append(stock.pop(0))
            seen.update(hands[actor][-1:] if histories[seat][index].card else ())
        elif kind == "upcard":
            pile.append(stock.pop(0))
        elif kind in ("pickup", "knock"):
            hands[actor].append(pile.pop())
        elif kind in ("play", "discard"):
            (table if kind == "play" else pile).append(pull(hands[actor], name))
        elif kind == "take":
            hands[actor].append(pull(table, name))
        elif kind == "tax":
            taxed.append(pull(hands[actor - 1], name))
            hands[actor].append(taxed[-1])
        elif kind in ("shuffle", "turn_over"):
            stock, pile = pile[:-1], pile[-1:]
            if kind == "shuffle":
                turn = next(shuffles)
                stock = [pull(stock, name) for name in turn["shuffled_stock"].split()]
                last_shuffle = turn
        seen.update(pile, table, hands[seat])

    unseen = [card for card in range(len(deck)) if card not in seen]
    names = deck.copy()
    for card, other in zip(unseen, rng.sample(unseen, len(unseen)), strict=True):
        names[card] = deck[other]
    record["deck"] = " ".join(names)
    for turn, card in zip((t for t in record["turns"] if "tax" in t), taxed, strict=True):
        turn["tax"] = names[card]
    if any("shuffled_stock" in turn for turn in record["turns"]):
        order = last_shuffle["shuffled_stock"].split()
        drawn = len(order) - len(stock)
        last_shuffle["shuffled_stock"] = " ".join(
            order[:drawn] + rng.sample(order[drawn:], len(stock))
        )
    return record


@pytest.mark.parametrize("seed", range(GAMES))
def test_exchanging_unseen_cards_changes_nothing_for_the_seat(seed):
    compared, rng = 0, random.Random(seed)
    for game, seat in moments(seed):
        try:
            twin = Game.from_record(exchanged(game, seat, rng))
        except InputError:
            # Some moves show what else the hand holds, such as a pickup with a duty.
            continue
        same = Game.from_record(with_named_marks(game, seat))
        assert appearance(twin, seat) == appearance(same, seat)
        assert twin.history(seat) == game.history(seat)
        bots = [RANDOM, *rng.sample(ROSTER, 3)]
        assert moves(twin, seat, bots) == moves(same, seat, bots)
        compared += everything(twin) != everything(same)
    assert compared


def test_an_idle_seat_sees_no_marks():
    marked = 0
    for game, _ in chain.from_iterable(map(moments, range(GAMES))):
        idle, twin = (game.to_move + 1) % game.seats, game.copy()
        assert not game.action_mask(idle).any()
        if marks := [action for action in game.legal_actions() if PLAY <= action < DISCARD]:
            twin.step(marks[0])
            assert appearance(twin, idle) == appearance(game, idle)
            assert twin.history(idle) == game.history(idle)
            marked += 1
    assert marked >= GAMES


@pytest.mark.parametrize("seed", range(GAMES))
def test_a_seat_knows_what_it_has_seen_and_no_more(seed):
    for game, seat in moments(seed):
        known = [Counter() for _ in range(game.seats)]
        for kind, actor, card in game.history(seat):
            if kind == "tax":
                known[actor - 1] -= Counter([card] if card else CARD_NAMES)
            if kind in ("play", "discard"):
                known[actor] -= Counter([card])
            elif card and kind in ("deal", "draw", "pickup", "knock", "take", "tax"):
                known[actor][card] += 1
        view, planes = game.view(seat), observation_field(game.observation(seat), "known")
        assert Counter(view.hand) == known[seat]
        for offset in range(1, game.seats):
            expected = known[(seat + offset) % game.seats]
            assert Counter(view.known[offset]) == expected
            assert planes[offset].tolist() == [expected[card] for card in CARD_NAMES]


@pytest.mark.parametrize("seed", range(GAMES))
def test_a_resampled_game_looks_the_same_to_the_seat(seed):
    for game, seat in moments(seed):
        twin = game.resample(seat, seed)
        assert appearance(twin, seat) == appearance(game, seat)
        assert twin.history(seat) == game.history(seat)
        for _ in zip(range(6), steps(twin, seed), strict=False):
            check(twin)


def test_resampling_depends_on_the_seed_and_the_view_alone():
    game = Game("drov", seed=1)
    twin = game.resample(0, seed=5)
    assert twin.position()["hands"][1:] != game.position()["hands"][1:]
    assert twin.resample(0, seed=6).position() == game.resample(0, seed=6).position()
    assert game.resample(0, seed=6).position() != twin.position()


def test_a_resampled_round_of_a_match_keeps_the_standing():
    match = Match("dskv", 4, seed=1)
    while len(match.finished_games) < 2:
        match.step_with("greedy")
    for seat in range(3):
        twin = match.game.resample(seat, seed=0)
        assert appearance(twin, seat) == appearance(match.game, seat)
        assert twin.view(seat).totals == match.game.view(seat).totals != [0] * 4
