"""What happens between the turns: the deal, knocking, an empty stock, the tax and the limit."""

from collections import Counter

import pytest

from romme_env import Game, IllegalAction, action_name, load_rules
from tests.support.playing import TABLES
from tests.support.positions_by_hand import at, do, late

FOUR = ["2C 5S 9H", "3C 6S 10H", "4C 7S JH", "KC 8S QD"]


def offered(game):
    return [action_name(action) for action in game.legal_actions()]


def hands(game):
    return [game.view(seat).hand for seat in range(game.seats)]


@pytest.mark.parametrize(("preset", "players"), TABLES)
def test_the_deal(preset, players):
    game = Game(preset, players, seed=3)
    size = {"royal": 12, "pik-dame": 15}.get(preset, 13)
    seats = 3 if preset in ("drov", "dskv") else players
    has_extra_card = preset.startswith("ass") or preset in ("classic", "raeuber", "romme-51")
    view = game.view()
    assert view.hand_sizes == [size + has_extra_card] + [size] * (seats - 1)
    assert len(view.pile) == (not has_extra_card and preset != "royal")
    assert (game.to_move, view.phase) == (0, "play" if has_extra_card else "draw")
    assert view.stock_size == 110 - sum(view.hand_sizes) - len(view.pile)


def test_a_seed_decides_the_deal_and_fewer_jokers_hardly_change_it():
    def deck(seed, **options):
        return Game(load_rules("drov", **options), seed=seed).record()["deck"].split()

    assert deck(1) == deck(1) != deck(2)
    assert deck(1, jokers=0) == [card for card in deck(1) if card != "*"]


def test_the_deal_is_even():
    counts = Counter(card for seed in range(550) for card in Game("drov", seed=seed).view().hand)
    expected = {card: 390 if card == "*" else 130 for card in counts}
    chi_square = sum((counts[card] - n) ** 2 / n for card, n in expected.items())
    assert len(counts) == 53
    assert chi_square < 90  # the 99.9 % point for 52 degrees of freedom


@pytest.mark.parametrize(("turn", "may_meld"), [(1, False), (2, False), (3, True)])
def test_the_silent_first_round(turn, may_meld):
    game = at("ass", ["QH KH AH 2C", "3C", "4C"], {"knocking": "never"}, turn=turn)
    assert ("play QH" in offered(do(game, "draw"))) == may_meld


@pytest.mark.parametrize(
    ("knocking", "to_move", "asked"),
    [("anyone", 0, [1, 2]), ("anyone", 2, [3, 0]), ("opened", 0, [2]), ("never", 0, [])],
)
def test_who_is_asked_to_knock(knocking, to_move, asked):
    opened = [False, False, True, True]
    game = at("ass", FOUR, {"knocking": knocking}, pile="AD", to_move=to_move, opened=opened)
    game.step("draw")
    for seat in asked:
        assert (game.to_move, offered(game)) == (seat, ["knock", "pass"])
        assert game.view(to_move).hand_sizes[0] == 3
        game.step("pass")
    view = game.view()
    assert (game.to_move, view.phase, len(view.hand), view.pile) == (to_move, "play", 4, ["AD"])


def test_the_first_knocker_takes_the_card_and_a_penalty_before_the_draw():
    game = at("ass", FOUR, {"pickup": "use"}, pile="9D AD", stock="2D 3D")
    do(game, "draw, knock")
    assert hands(game)[:2] == [["2C", "5S", "9H", "3D"], ["3C", "6S", "10H", "AD", "2D"]]
    assert (game.to_move, game.view().pile, game.view().known[1]) == (0, ["9D"], ["AD"])


def test_nobody_knocks_after_a_pickup_for_the_upcard_or_with_one_card_in_the_stock():
    games = [
        do(at("ass", FOUR, pile="9D AD"), "pickup"),
        do(at("schmidt", FOUR, {"knocking": "anyone"}, pile="AD", turn=0), "draw"),
        do(at("ass", FOUR[:2], pile="AD"), "draw"),
        do(late("ass", FOUR, "2D", "AD"), "draw"),
    ]
    assert [game.view().phase for game in games] == ["play"] * 4
    assert do(late("ass", FOUR, "2D 3D", "AD"), "draw").view().phase == "knock"


def emptied(rule, **options):
    options |= {"empty_stock": rule, "knocking": "never"}
    game = late("ass", ["2C 5S 9H", "3C 9S 9D 4H"], "KD", "AD", options)
    return game.view().pile, do(game, "draw, discard 9H")


def test_an_empty_stock_ends_the_round():
    _, game = emptied("end")
    assert (game.ending, game.winner, game.scores()) == ("empty_stock", None, [-17, -25])


def test_a_shuffled_pile_keeps_its_top_card_and_hides_its_order():
    pile, game = emptied("shuffle")
    stock = game.position()["stock"].split()
    assert sorted(stock) == sorted(pile)
    assert stock not in (pile, pile[::-1])
    assert (game.view().pile, game.view().stock) == (["9H"], [])


def test_a_turned_pile_gives_the_oldest_discard_first_and_stays_known():
    pile, game = emptied("turn_over")
    assert game.position()["stock"].split() == game.view(0).stock == pile
    assert f"from the top: {pile[0]} {pile[1]}" in game.render(0)
    game.step("draw")
    assert game.view(0).known[1] == pile[:1]
    assert sorted(game.view(0).unseen) == ["3C", "4H", "9D", "9S"]


def test_pickup_or_end():
    _, game = emptied("pickup_or_end", pickup="use", opening_points=27)
    assert offered(game) == ["pickup"]
    _, game = emptied("pickup_or_end", pickup="use", opening_points=28)
    assert (game.ending, game.winner) == ("empty_stock", None)


@pytest.mark.parametrize("rule", ["shuffle", "turn_over"])
def test_the_round_ends_if_nothing_can_refill_the_stock(rule):
    rules = load_rules("schmidt", hand_size=18, empty_stock=rule, knocking="anyone", max_players=6)
    game = do(Game(rules, 6, seed=0), "draw")
    game.step(game.legal_actions()[-1])
    assert game.view().stock_size == 1
    position = game.position()
    position["hands"][0] += " " + position["stock"]
    assert Game.from_position(position | {"stock": ""}).ending == "empty_stock"


def taxed(seed=0, **options):
    options = {"tax_above": 3} | options
    return at("schmidt", ["2C", "3C", "4D 7S JH KC"], options, pile="AD", stock="2D", seed=seed)


def test_the_tax_replaces_the_draw_and_only_two_seats_see_it():
    game = taxed()
    assert offered(game) == ["draw"]
    stock = game.view().stock_size
    game.step("draw")
    (card,) = set(game.view(0).hand) - {"2C"}
    assert {card, *game.view(2).hand} == {"4D", "7S", "JH", "KC"}
    assert game.view().stock_size == stock
    assert [game.history(seat) for seat in range(3)] == [
        [("tax", 0, seen)] for seen in (card, None, card)
    ]
    assert (game.view(2).known[1], game.view(1).known[2]) == ([card], [])


def test_the_tax_takes_any_card_and_is_due_only_above_the_limit():
    taken = {do(taxed(seed), "draw").history(0)[0].card for seed in range(40)}
    assert taken == {"4D", "7S", "JH", "KC"}
    assert offered(taxed(tax_above=4)) == ["draw", "pickup"]


def test_an_empty_stock_is_judged_before_the_tax():
    game = late("schmidt", ["2C", "4D 7S"], "", "AD", {"tax_above": 1, "empty_stock": "end"})
    assert game.ending == "empty_stock"


def test_bystanders_of_a_tax_count_one_fewer_of_each_known_card():
    known = [["", "", "7S 7S JH"]] * 3
    game = at("royal", ["2C", "3C", "7S 7S JH KC"], {"tax_above": 3}, known=known)
    assert do(game, "draw").view(1).known[1] == ["7S"]


def test_the_turn_limit():
    game = at("classic", ["2C 5S", "3C"], stock="KD QD", turn=398)
    assert not do(game, "draw, discard KD").is_over
    do(game, "draw, discard QD")
    assert (game.ending, game.winner, game.scores()) == ("turn_limit", None, [-7, -3])
    with pytest.raises(IllegalAction, match="the round is over"):
        game.step("draw")


def test_going_out_in_the_last_turn_wins():
    game = at("classic", ["2C 3C", "3S"], stock="4C", turn=399, opened=[True, True])
    assert do(game, "draw, play-best, end").winner == 0


def test_a_whole_pile_comes_after_its_first_meld_and_all_know_it():
    game = at("pik-dame", ["7H 8H 2C", "3S"], pile="KD 4S 9H")
    assert do(game, "pickup").view().pile == ["KD", "4S"]
    do(game, "play-best, end")
    assert (game.to_move, game.view().hand, game.view().pile) == (0, ["2C", "4S", "KD"], [])
    assert game.view(1).known[1] == ["4S", "KD"]


def test_robbed_cards_stay_known():
    game = do(at("royal", ["2C", "3S"], table=["4H 5H 6H 7H"], opened=[True] * 2), "draw, take 7H")
    assert game.view(1).known[1] == []
    assert do(game, "end").view(1).known[1] == ["7H"]
