"""The search for waits, against what the planner does with each card that could be drawn."""

from collections import Counter

import numpy as np
import pytest

from romme_env import CARD_NAMES, FEATURE_NAMES, Game, action_id
from romme_env.core.features import HIDDEN_NAMES, hidden_hands
from tests.support.features import after_drawing, features_of


def named(game):
    """The summary, and the tokens by card."""
    features = features_of(game)
    tokens = {
        CARD_NAMES[card]: dict(zip(FEATURE_NAMES["cards"], token, strict=True))
        for card, token in zip(features.cards, features.tokens, strict=True)
    }
    return dict(zip(FEATURE_NAMES["summary"], features.summaries[0], strict=True)), tokens


def before_drawing(hand, pile, rules="classic", **position):
    usual = {"hands": [hand, "*"], "opened": [False, False], "table": [], "stock": "*"}
    return Game.from_position(
        usual | {"rules": rules, "pile": pile, "to_move": 0, "turn": 4} | position
    )


def draws_to_go(summary):
    return 4 - sum(summary[f"waits.draws_at_most[{most}]"] for most in range(4))


def goes_out_after_pickup(game):
    game = game.copy()
    game.step("pickup")
    if action_id("play-best") in game.legal_actions():
        game.step("play-best")
    game.step(game.legal_actions()[-1])
    return game.is_over


@pytest.mark.parametrize(
    ("rules", "hand", "draws"),
    [
        ("classic", "2H 3H 4H 9C 9S 9D", 0),
        ("classic", "2H 3H 5H 6H * 9C 9S 9D", 0),
        ("classic", "2H 3H 5H 6H KS 9C 9S 9D", 1),
        ("classic", "QH KH AH 9C 9S 4D", 1),
        ("classic", "KH AH 2H 9C 9S 4D", 2),
        ("classic", "7H * * 9C 9S 9D", 1),
        ("classic", "2H 5S 8C JD 9C 9S", 3),
        ("classic", "2H 5S 8C JD KH 3C", 4),
        ("royal", "2H 3H 4H 9C 9S 9D", 4),
    ],
)
def test_the_draws_that_a_hand_needs(rules, hand, draws):
    pile = "" if rules == "royal" else "QS"
    assert draws_to_go(named(before_drawing(hand, pile, rules))[0]) == draws


def near_hand(generator):
    """Melds in which some cards gave way to jokers and strays."""
    cards = []
    for _ in range(3):
        suit, rank, size = generator.integers([0, 0, 3], [4, 13, 5])
        run = [suit * 13 + (rank + step) % 13 for step in range(size)]
        cards += run if generator.random() < 0.6 else [one * 13 + rank for one in range(size)]
    for place in generator.permutation(len(cards))[: generator.integers(1, 4)]:
        cards[place] = generator.integers(52) if generator.random() < 0.6 else 52
    return [CARD_NAMES[card] for card in cards]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"final_discard": "required"},
        {"wrap": True, "joker_limit": "any"},
        {"set_twins": True},
    ],
)
def test_a_card_shortens_the_last_draw_if_the_planner_goes_out_with_it(options):
    generator, found = np.random.default_rng(1), Counter()
    for _ in range(40):
        hand = near_hand(generator)
        for card in CARD_NAMES[:52]:
            if max(Counter([*hand, card]).values()) > 2:
                continue
            game = before_drawing(" ".join(hand), card, options=options)
            (summary, tokens), is_out = named(game), goes_out_after_pickup(game)
            assert (summary["pickup.goes_out"] > 0) == is_out
            to_go = draws_to_go(summary) - (tokens[card]["waits.offer_shortens"] > 0)
            assert is_out or to_go > 0, " ".join([*hand, card])
            found[is_out, to_go <= 0] += 1
    # It misses a long run with two jokers side by side at one end.
    assert min(found[True, True], found[False, False]) > 100 > 20 * found[True, False]


def test_a_discard_is_judged_by_the_waits_that_it_leaves():
    summary, tokens = named(after_drawing("2H 3H 4H 7S 8S 8D", "KC"))
    assert draws_to_go(summary) == 1
    needed = {card for card in tokens if tokens[card]["waits.is_needed[0]"]}
    assert needed == {"2H", "3H", "4H", "8S"}
    # Two copies each of 6S, 9S, 8C and 8H, and the five jokers that are not in the pile.
    assert summary["waits.width[1]"] == pytest.approx(13**0.5 / 2 - 1)


def test_a_hand_that_has_not_opened_waits_for_no_lay_off():
    table = {"table": [{"cards": "5S 6S 7S", "owner": 1}], "hands": ["2H 3H 4H 8S", "*"]}
    assert [
        draws_to_go(named(before_drawing("", "KC", opened=[has_opened, True], **table))[0])
        for has_opened in (True, False)
    ] == [0, 1]


def test_the_critic_foresees_the_draw_that_goes_out():
    game = before_drawing("2H 3H 4H 7S 8S KC", "QD", stock="2C 2D 9S 4C 4D JH")
    hands = hidden_hands(game.views()._records, game._state, np.zeros(1, np.int64)).features
    first = HIDDEN_NAMES.index("is_out_after[0]")
    assert hands[0, 0, first : first + 3].tolist() == [0, 1, 1]
