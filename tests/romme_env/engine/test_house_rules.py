"""House rules that no preset has, with the outcomes worked out from their wording."""

import random

import pytest

from romme_env import IllegalAction, Match, action_id, load_rules, observation_field, play_deals
from romme_env.core.rules import engine_values
from romme_env.engine.options import OPTIONS
from romme_env.engine.partition.answers import CARD_COST
from romme_env.engine.planner.plan import CARD_VALUE
from romme_env.engine.scoring import deck_points, widest_gap
from tests.support.invariants import check_match
from tests.support.outcomes import endings
from tests.support.positions_by_hand import at, do, late
from tests.support.random_cases import random_rules


def drawn(preset, hand, options, **keys):
    return do(at(preset, [hand, "2S"], options, stock="KD", **keys), "draw")


def plays(game):
    return {played for played, _, _ in endings(game)} - {""}


def test_a_joker_that_is_never_swapped_stays_in_a_run_and_in_a_set():
    keys = {"table": ["5H 6H *7H", "8C 8S *8"], "opened": [True, True]}
    game = drawn("classic", "7H 8D 2C", {"swap_from": "never"}, **keys)
    assert plays(game) == {"8D"}
    assert not observation_field(game.observation(), "swaps").any()
    for refused in (
        lambda: game.step("take *"),
        lambda: game.play_turn(["5H 6H 7H", "8C 8S *8"], "KD"),
        lambda: game.play_turn(["5H 6H 7H *8H", "8C 8S *8"], "KD"),
    ):
        with pytest.raises(IllegalAction, match="stays where it is"):
            refused()


def test_a_table_that_is_rebuilt_frees_jokers_whatever_swap_from_says():
    game = drawn("raeuber", "7H 2C", {"swap_from": "never"}, table=[(0, "5H 6H *7H")])
    assert plays(game) == {"7H"}


CLEAN = {"opening_clean_run": True, "opening_points": 30}


@pytest.mark.parametrize("table", ["fixed", "rearrange", "rob"])
@pytest.mark.parametrize(
    ("hand", "options", "expected"),
    [
        ("AC AS AH 9D", {}, set()),
        ("10H JH * 2C", {}, set()),
        ("AC AS AH 2D 3D 4D", {}, {"AC AS AH 2D 3D 4D"}),
        ("AC AS AH 2D 3D 4D", {"opening_melds": "single"}, {"AC AS AH 2D 3D 4D"}),
        ("10H JH QH *", {}, {"10H JH QH", "10H JH QH *"}),
        ("10H JH QH *", {"lay_off_from": "next_turn"}, {"10H JH QH"}),
        ("AC AS AH", {"hand_romme_waives_opening": True}, {"AC AS AH"}),
        ("2C 2S 2H 3D 4D 5D", {"opening_points": 0}, {"3D 4D 5D", "2C 2S 2H 3D 4D 5D"}),
    ],
)
def test_an_opening_needs_a_clean_run(table, hand, options, expected):
    game = at("schmidt", [hand, "2S"], CLEAN | options | {"table": table}, stock="7S")
    assert plays(do(game, "draw")) == expected


def test_a_joker_laid_off_on_the_clean_run_adds_nothing_to_the_opening():
    assert plays(drawn("schmidt", "7H 8H 9H *", CLEAN)) == set()
    with pytest.raises(IllegalAction, match="needs a run without a joker"):
        drawn("schmidt", "AC AS AH 9D", CLEAN).play_turn(["AC AS AH"], "9D")


@pytest.mark.parametrize(
    ("hand", "opened", "is_legal"),
    [("7C 7S 9D", False, False), ("7C 7S 9D", True, True), ("5H 6H 9D", False, True)],
)
def test_a_first_whole_pile_is_taken_with_a_clean_run(hand, opened, is_legal):
    options = {"opening_clean_run": True}
    game = at("pik-dame", [hand, "2S"], options, pile="7H", opened=[opened, True])
    assert (action_id("pickup") in game.legal_actions()) == is_legal


def test_a_super_romme_needs_no_clean_run():
    assert do(at("dskv", ["2H 2C 2S", "5S", "6S"], CLEAN), "super-romme").winner == 0


@pytest.mark.parametrize("bot", ["greedy", "counter", "expert"])
def test_a_bot_works_towards_its_clean_run(bot):
    game = at("schmidt", ["AC AS AH 2D 3D 9C 9S", "2S"], CLEAN, pile="4D")
    game.step_with(bot)
    assert "4D" in game.view().hand
    rules = load_rules("schmidt", opening_clean_run=True)
    assert play_deals([bot], [[0, 0]], 100, rules).won.any(-1).all()


def scores(preset, options, hand="6H", opened=(True, True, False), **keys):
    """Seat 0 goes out if the round lets it. The others hold 21 and 9 points."""
    keys |= {"table": [(1, "3H 4H 5H")], "opened": list(opened), "stock": "2C"}
    game = at(preset, [hand, "AS KS", "9D"], options, **keys)
    return (game if game.is_over else do(game, "draw, play-best, discard 2C")).scores()


@pytest.mark.parametrize(
    ("preset", "ace", "expected"),
    [
        ("classic", 25, [0, -35, -9]),
        ("schmidt", 1, [20, 0, 0]),
        ("drov", 25, [5, 1, 0]),
        ("dskv", 0, [50, 20, -9]),
    ],
)
def test_an_ace_left_in_the_hand_counts_the_ace_penalty(preset, ace, expected):
    assert scores(preset, {"ace_penalty": ace}) == expected


@pytest.mark.parametrize("table", ["fixed", "rearrange"])
@pytest.mark.parametrize(("ace", "played"), [(1, "9H JH *"), (25, "AC AS *")])
def test_play_best_sheds_the_dearer_cards(table, ace, played):
    options = {"ace_penalty": ace, "table": table, "joker_penalty": 0}
    game = drawn("classic", "AC AS 9H JH *", options, opened=[True, True])
    assert do(game, "play-best").view().played == played.split()


def test_the_ace_penalty_leaves_the_opening_and_melded_scoring_alone():
    assert plays(drawn("schmidt", "AC AS AH 2D", {"ace_penalty": 1})) == {"AC AS AH"}
    one, other = (
        play_deals(["expert"], [[0, 0]], 10, load_rules("pik-dame", ace_penalty=ace))
        for ace in (11, 100)
    )
    assert (one.scores == other.scores).all() and (one.hand_points == other.hand_points).all()


@pytest.mark.parametrize("bot", ["greedy", "counter", "expert"])
@pytest.mark.parametrize(("ace", "discard"), [(1, "KD"), (100, "AS")])
def test_a_bot_discards_the_dearer_card(bot, ace, discard):
    game = drawn("schmidt", "AS", {"ace_penalty": ace}, opened=[True, True])
    while game.to_move == 0:
        game.step_with(bot)
    assert game.view().pile == [discard]


def test_one_card_outweighs_the_points_of_any_deck():
    dearest = {name: OPTIONS[name].within[1] for name in ("ace_penalty", "joker_penalty")}
    assert deck_points(engine_values(load_rules(**dearest))) < min(CARD_VALUE, CARD_COST)


LOCKED = {"pickup": "after_opening"}


def test_the_pile_is_locked_even_for_a_card_that_would_open():
    game = at("schmidt", ["AC AS 9D", "2S"], LOCKED, pile="AH")
    with pytest.raises(IllegalAction, match="only a player who opened in an earlier turn"):
        game.step("pickup")
    assert do(game, "draw").view().refusals == [[], []]


def test_the_pile_is_free_from_the_turn_after_the_opening():
    game = at("schmidt", ["AC AS AH 9D", "2S"], LOCKED, stock="KD 5C")
    do(game, "draw, play-best, discard KD, draw, discard 5C, pickup, discard 9D")
    assert game.view(0).hand == ["5C"]


def test_a_locked_pile_may_be_knocked_for():
    game = at("ass", ["2C", "2S", "3S"], LOCKED, pile="AH")
    assert "AH" in do(game, "draw, knock").view(1).hand


@pytest.mark.parametrize(("opened", "ending"), [(False, "empty_stock"), (True, None)])
def test_a_locked_pile_cannot_stand_in_for_the_stock(opened, ending):
    options = LOCKED | {"empty_stock": "pickup_or_end"}
    game = late("schmidt", ["2C 9D", "2S"], "", "AH", options, opened=[opened, True])
    assert game.ending == ending


@pytest.mark.parametrize("bot", ["counter", "expert"])
def test_a_bot_fears_to_feed_only_a_player_who_may_pick_up(bot):
    def discard(options):
        keys = {"known": [["", "KC KS"], ["", ""]], "opened": [True, False], "stock": "KD"}
        game = do(at("schmidt", ["8H", "KC KS 2S 4D 7C"], options, **keys), "draw")
        game.step_with(bot)
        return game.view().pile

    assert (discard({}), discard(LOCKED)) == (["8H"], ["KD"])


TRANSFER = {"scoring": "transfer"}
HAND_ROMME = {"hand": "JD QD KD AD", "opened": (False, True, False)}


@pytest.mark.parametrize(
    ("preset", "keys", "expected"),
    [
        ("classic", {}, [30, -21, -9]),
        ("classic", HAND_ROMME, [60, -42, -18]),
        ("schmidt", HAND_ROMME, [30, -21, -9]),
        ("classic", {"turn": 400}, [-6, -21, -9]),
    ],
)
def test_the_losers_pay_their_hands_to_the_winner(preset, keys, expected):
    assert scores(preset, TRANSFER, **keys) == expected


@pytest.mark.parametrize("seed", range(3))
def test_a_match_of_transfers_ends_at_plus_the_target(seed):
    match = Match(load_rules("schmidt", match_target=150, **TRANSFER), 4, seed)
    while not match.is_over:
        assert max(match.totals()) < 150
        match.step_with("greedy")
    assert max(match.totals()) >= 150 and sum(match.totals()) == 0


FINED = {"unopened_penalty": 100}


@pytest.mark.parametrize(
    ("preset", "options", "keys", "expected"),
    [
        ("classic", {}, {}, [0, -21, -100]),
        ("classic", {"unopened_penalty": 5}, {}, [0, -21, -5]),
        ("classic", {}, HAND_ROMME, [0, -42, -200]),
        ("classic", {}, {"turn": 400}, [-6, -21, -100]),
        ("schmidt", {}, {}, [121, 0, 0]),
        ("schmidt", TRANSFER, {}, [121, -21, -100]),
        ("schmidt", {"scoring": "ass_anlegen"}, {}, [0, -41, -9]),
        ("dskv", {}, {}, [50, -1, -9]),
    ],
)
def test_a_player_who_has_not_opened_counts_the_penalty(preset, options, keys, expected):
    assert scores(preset, FINED | options, **keys) == expected


def test_a_winner_who_never_opened_pays_no_penalty():
    game = at("ass", ["5C", "9D"], FINED | TRANSFER, turn=0)
    assert do(game, "discard 5C").scores() == [100, -100]


@pytest.mark.parametrize("scoring", ["penalty", "winner_takes", "transfer"])
def test_the_bound_on_scores_holds_the_dearest_penalties(scoring):
    options = {"unopened_penalty": 1000, "scoring": scoring}
    game = at("classic", ["JD QD KD AD", "2S", "3S", "4S", "5S", "6S"], options, stock="2C")
    found = do(game, "draw, play-best, discard 2C").scores()
    assert 2000 <= max(found) - min(found) <= widest_gap(engine_values(game.rules))


def test_a_match_ends_by_rounds_or_target_under_random_rules():
    ends = set()
    for seed in range(40):
        options = {"match_rounds": 3, "match_target": 15, "hand_size": 1, "turn_limit": 2}
        rules = load_rules(random_rules(random.Random(seed)), **options)
        match = Match(rules, seed=seed)
        while not match.is_over:
            match.step_with("greedy")
        check_match(match)
        assert Match.from_record(match.record()).winners == match.winners
        is_shared = len(match.winners) > 1
        ends.add("shared" if is_shared else "rounds" if len(match.score_sheet()) == 3 else "target")
    assert ends == {"rounds", "target", "shared"}
