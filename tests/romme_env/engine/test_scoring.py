"""Rounds and matches, with the numbers worked out from the rules."""

import pytest

from romme_env import Game, IllegalAction, Match, load_rules
from tests.support.invariants import check_match
from tests.support.playing import played
from tests.support.positions_by_hand import at, do

HOLDS_87 = "AC KC QC QH 8C 8S 10D *"
HOLDS_104 = "2S 9S 10S AS 4H JH KH 7C 8C QC 6D 7D KD"
LAY_OFF, PURE = "JD QD KD 6H", "JD QD KD AD"


def gone_out(preset, hand, opened, others=(HOLDS_87, HOLDS_104), options=None, **keys):
    table = [(1, "3H 4H 5H")] if opened[1] else []
    options = {"knocking": "never", "opening_points": 30} | (options or {})
    game = at(preset, [hand, *others], options, table=table, opened=opened, stock="2C", **keys)
    return do(game, "draw, play-best, discard 2C")


@pytest.mark.parametrize(
    ("preset", "expected"),
    [
        ("ass", [0, -87, -104]),
        ("schmidt", [191, 0, 0]),
        ("drov", [5, 1, -1]),
        ("dskv", [50, -77, -114]),
        ("ass-anlegen", [0, -107, -104]),
    ],
)
def test_the_published_round(preset, expected):
    assert gone_out(preset, "6H", [True, True, False]).scores() == expected


@pytest.mark.parametrize(
    ("preset", "options", "hand", "is_contested", "expected"),
    [
        ("ass", {}, PURE, True, [0, -87, -104]),
        ("one-joker", {}, LAY_OFF, True, [0, -174, -208]),
        ("schmidt", {"hand_romme_doubles": True}, PURE, True, [382, 0, 0]),
        ("drov", {}, PURE, True, [8, 1, -1]),
        ("drov", {}, LAY_OFF, True, [6, 1, -1]),
        ("dskv", {}, PURE, False, [120, -87, -114]),
        ("dskv", {}, PURE, True, [100, -77, -114]),
        ("dskv", {}, LAY_OFF, True, [80, -77, -114]),
    ],
)
def test_hand_romme(preset, options, hand, is_contested, expected):
    game = gone_out(preset, hand, [False, is_contested, False], options=options)
    assert game.scores() == expected


def test_super_romme_needs_no_threshold():
    game = do(at("dskv", ["2H 3H 4H", "5S", "6S"]), "super-romme")
    assert (game.ending, game.scores()) == ("super_romme", [150, -5, -6])


@pytest.mark.parametrize(
    ("hand", "has_opened", "points"),
    [
        ("KS", True, 3),
        ("AS", True, 2),
        ("KS *", True, 2),
        ("AS *", True, 1),
        ("* * * * *", False, 0),
        ("* * * * KS AS", False, -1),
    ],
)
def test_the_steps_of_drov(hand, has_opened, points):
    assert gone_out("drov", "6H", [True, True, has_opened], ("2S", hand)).scores()[2] == points


def test_ass_anlegen_forgives_a_lone_joker_and_a_first_opener_who_wins():
    game = gone_out("ass-anlegen", "6H", [True] * 3, ("*", "* 2S"), first_opener=0)
    assert game.scores() == [0, 0, -22]


def test_pik_dame_counts_own_melds_against_the_hand():
    table = [(0, "JS QS *KS"), (1, "AH 2H 3H")]
    game = at("pik-dame", ["10S", "QS 9D *"], table=table, stock="2C")
    assert do(game, "draw, play 10S, discard 2C").scores() == [140 + 25, 30 - 125]


@pytest.mark.parametrize(
    ("preset", "expected"),
    [("schmidt", [0, 0, 0]), ("drov", [3, 1, -1]), ("dskv", [25, -77, -114])],
)
def test_a_round_without_a_winner(preset, expected):
    game = at(preset, ["5H", HOLDS_87, HOLDS_104], opened=[True, True, False], turn=400)
    assert game.scores() == expected


def finished(preset, players, seed, **options):
    match = Match(load_rules(preset, **options), players, seed)
    assert match.winners == []
    while not match.is_over:
        match.step_with("greedy")
    assert match.totals() == [sum(column) for column in zip(*match.score_sheet(), strict=True)]
    check_match(match)
    return match


def running_totals(match):
    sheet = match.score_sheet()
    return [list(map(sum, zip(*sheet[: n + 1], strict=True))) for n in range(len(sheet))]


def leaders(totals):
    return [player for player, total in enumerate(totals) if total == max(totals)]


@pytest.mark.parametrize(
    ("preset", "players", "options", "seatings"),
    [
        ("schmidt", 3, {}, [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 1, 2]]),
        ("drov", 3, {}, [[0, 1, 2], [1, 2, 0], [2, 0, 1], [0, 1, 2]]),
        ("drov", 4, {}, [[0, 1, 2], [1, 2, 3], [2, 3, 0], [3, 0, 1]]),
        ("drov", None, {"min_players": 4}, [[0, 1, 2], [1, 2, 3], [2, 3, 0], [3, 0, 1]]),
    ],
)
def test_the_deal_moves_on_and_a_dealer_who_sits_out_scores_nothing(
    preset, players, options, seatings
):
    match, decks = Match(load_rules(preset, match_rounds=4, **options), players, seed=1), set()
    for seating in seatings:
        assert (match.seating, match.to_move) == (seating, seating[0])
        game = played(match.game, 1)
        by_player = dict(zip(seating, game.scores(), strict=True))
        assert match.score_sheet()[-1] == [by_player.get(n, 0) for n in range(match.players)]
        decks.add(game.record()["deck"])
    assert (match.is_over, len(decks), match.legal_actions()) == (True, 4, [])
    assert match.totals() == running_totals(match)[-1]
    with pytest.raises(IllegalAction, match="over"):
        match.step("draw")


@pytest.mark.parametrize(
    ("preset", "sign"), [("one-joker", -1), ("ass-anlegen", -1), ("schmidt", 1), ("pik-dame", 1)]
)
def test_a_match_ends_with_the_round_that_reaches_the_target(preset, sign):
    match = finished(preset, 3, 2, match_target=200)
    reached = [max(sign * total for total in row) >= 200 for row in running_totals(match)]
    assert reached == [False] * (len(reached) - 1) + [True]
    assert match.winners == leaders(match.totals())


# One card each, so that totals are often equal.
TINY = {"hand_size": 1, "turn_limit": 1}


def test_a_tie_at_the_target_is_played_off():
    play_offs = 0
    for seed in range(40):
        match = finished("one-joker", 3, seed, match_target=2, **TINY)
        ties = [len(leaders(totals)) > 1 for totals in running_totals(match)]
        assert ties == [True] * (len(ties) - 1) + [False]
        play_offs += len(ties) > 1
    assert play_offs


def test_a_tie_after_the_last_round_is_shared():
    assert finished("schmidt", 3, 0, match_rounds=2, **TINY).winners == [0, 1, 2]


def test_drov_breaks_a_tie_by_hand_points_and_then_by_lot():
    by_lot = set()
    for seed in range(80):
        match = finished("drov", 3, seed, match_rounds=1, **TINY)
        assert match.totals() == [0, 0, 0]
        hands = [match.game.view(seat).hand[0] for seat in range(3)]
        fewest = leaders(at("ass", hands, turn=400).scores())
        (winner,) = match.winners
        assert winner in fewest
        by_lot |= {fewest.index(winner)} if len(fewest) == 2 else set()
    assert by_lot == {0, 1}


def test_ass_anlegen_refunds_the_winner_up_to_40_also_in_a_record():
    match, refunds = finished("ass-anlegen", 3, 4, match_rounds=12), set()
    sheet = [[0, 0, 0], *match.score_sheet()]
    for number, game in enumerate(match.finished_games):
        winner = (game.winner + number) % 3
        refund = sheet[number + 1][winner]
        assert refund == min(max(-sheet[number][winner], 0), 40)
        refunds.add("none" if refund == 0 else "capped" if refund == 40 else "whole")
        twin = Game.from_record(game.record())
        assert (twin.scores(), twin.record()) == (game.scores(), game.record())
    assert len(refunds) > 1
