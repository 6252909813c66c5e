"""The metrics of studies, against direct counts and against simulations with a known truth."""

import numpy as np
import pytest

from agents.evaluation.tally import Tally, interval, rate_interval
from agents.spec import parse_player
from romme_env import Game, Turn, load_rules, play_deals
from romme_lab.reports.results import Figure, Row
from romme_lab.studies.cells import Cell, Contestant, Setting
from romme_lab.studies.counting import count_cards, dealt_ranks
from romme_lab.studies.questions.balance import flips
from romme_lab.studies.questions.cards import RANKS, contrast, worth
from romme_lab.studies.questions.dominance import dominant, least_lead
from romme_lab.studies.watching import _keeps, count_behaviour

CLASSIC = load_rules("classic")
GREEDY = Contestant(parse_player("greedy"))


def tally_of(**samples):
    return Tally().plus(range(len(next(iter(samples.values())))), samples)


def row_with(figures, **differences):
    """From the signs alone."""
    figures, differences = (
        {name: Figure.model_construct(sign=sign) for name, sign in signs.items()}
        for signs in (figures, differences)
    )
    return Row.model_construct(figures=figures, differences=differences)


def coverage(estimates, truth):
    return np.mean([low <= truth <= high for _, low, high in estimates])


def test_paired_differences_with_rare_large_scores_are_covered():
    generator, estimates = np.random.default_rng(0), []
    for _ in range(400):
        luck = generator.normal(0, 300, 1000)
        other = luck + generator.normal(0, 5, 1000) + 300 * (generator.random(1000) < 0.02)
        estimates.append(interval(tally_of(x=other)["x"] - tally_of(x=luck)["x"], 0.95))
    assert 0.93 <= coverage(estimates, 6) <= 0.99
    assert np.mean([one.half_width for one in estimates]) < 4  # unpaired, it would be 26


def test_a_share_of_chances_that_come_in_clusters_is_covered():
    generator, estimates = np.random.default_rng(1), []
    for _ in range(400):
        chances = generator.integers(0, 9, 500)
        tally = tally_of(chances=chances, taken=chances * (generator.random(500) < 0.1))
        estimates.append(rate_interval(tally["taken"] / tally["chances"], chances.sum(), 0.95))
    assert 0.93 <= coverage(estimates, 0.1) <= 0.99


def test_a_rate_that_was_never_seen_is_still_possible():
    estimate = rate_interval(tally_of(x=np.zeros(1000))["x"], 1000, 0.95)
    assert (estimate.low, estimate.high) == (0, pytest.approx(0.00368, abs=1e-5))


def test_chunks_add_up_to_the_whole():
    values = np.random.default_rng(2).integers(-50, 50, 300)
    parts = Tally().plus(range(110), {"x": values[:110]}).plus(range(110, 300), {"x": values[110:]})
    assert np.array_equal(parts["x"], tally_of(x=values)["x"]) and parts["x"][0] == values.mean()


def test_the_dealt_cards_are_those_of_the_rounds_played():
    cell, deals = Cell(count_cards, Setting(CLASSIC, 3), GREEDY, GREEDY, 100, 4), range(20, 60)
    ranks = dealt_ranks(cell, deals)
    assert np.array_equal(ranks[..., -1], cell.play(deals).jokers_dealt)
    assert (ranks.sum(2) == [14, 13, 13]).all()


@pytest.mark.parametrize(
    ("cards", "against", "truth"), [("joker", "2 3 4", 20), ("7 8", "2 K", 4 - 1.5)]
)
def test_a_planted_worth_is_found(cards, against, truth):
    cell = Cell(count_cards, Setting(CLASSIC, 2), GREEDY, GREEDY, 100, 0)
    ranks = dealt_ranks(cell, range(4000))
    planted = [{"joker": 20, "7": 5, "8": 3, "K": 3}.get(rank, 0) for rank in RANKS]
    outcomes = (ranks @ planted + [100, 0])[..., None]  # a seat's advantage is no card's worth
    tally = tally_of(
        ranks=ranks,
        outcomes=outcomes,
        ranks_by_ranks=np.einsum("dpr,dps->drs", ranks, ranks),
        ranks_by_outcomes=np.einsum("dpr,dpo->dro", ranks, outcomes),
    )
    _, low, high = interval(worth(tally, contrast(CLASSIC, cards, against))[:, 0], 0.99)
    assert truth - 1.2 < low < truth < high < truth + 1.2


@pytest.mark.parametrize(
    ("beats", "verdict"),
    [
        (lambda own, other: 10 * (own - other), "opening_late"),
        (lambda own, other: 10 if (own - other) % 3 == 1 else -10, "none"),
        (lambda own, other: 0, None),
    ],
    ids=["a ladder", "rock, paper, scissors", "all equal"],
)
def test_dominance_is_judged_against_all_opponents(beats, verdict):
    names, generator = (
        ["laying_at_once", "holding_jokers", "opening_late"],
        np.random.default_rng(4),
    )
    margins = {
        (names[own], names[other]): tally_of(x=generator.normal(beats(own, other), 20, 1000))["x"]
        for own in range(3)
        for other in {0, 1, 2} - {own}
    }
    leads = {f"{name}_lead": least_lead(margins, name, 0.99) for name in names}
    signs = {name: int(one.low > 0) - int(one.high < 0) for name, one in leads.items()}
    assert dominant(row_with(signs)) == verdict


def test_a_flip_needs_opposite_verdicts():
    def result(seat, turns, holding):
        signs = {"laying_at_once_lead": -holding, "holding_jokers_lead": holding}
        signs |= {"opening_late_lead": -1, "seat_1_margin": seat}
        return row_with(signs, turns=turns)

    assert flips(result(1, 1, 1), result(0, 1, 0)) == []
    assert flips(result(1, 1, 1), result(-1, -1, -1)) == [
        "the margin of seat 1",
        "the change in the round length",
        "which strategy dominates",
    ]


def behaviour(player, habit=None, rules=CLASSIC):
    table = Setting(rules, rules.min_players)
    cell = Cell(count_behaviour, table, Contestant(parse_player(player), habit), GREEDY, 100, 0)
    return {name: sums.sum(0) for name, sums in count_behaviour(cell, range(60)).items()}


@pytest.mark.parametrize("preset", ["classic", "ass", "drov", "one-joker", "pik-dame"])
def test_a_bot_that_lays_all_it_can_lets_no_chance_go(preset):
    counts = behaviour("greedy", rules=load_rules(preset))
    assert counts["declined_opening_rate"][0] == counts["kept_joker_rate"][0] == 0
    assert counts["declined_opening_rate_chances"][0] > 20 and counts["kept_joker_rate_chances"][0]


def test_declined_openings_fall_into_the_turns_of_the_wait():
    counts = behaviour("greedy:open_after=4,give_up=0")
    declined, chances = counts["declined_opening_rate"], counts["declined_opening_rate_chances"]
    assert (declined[1:3] > 0.8 * chances[1:3]).all() and not declined[3:6].any()
    assert declined[0] == declined[1:6].sum() == declined[6:].sum()
    openings = play_deals(["greedy:open_after=4,give_up=0", "greedy"], [[0, 1], [1, 0]], 60)
    deals = np.arange(60)
    assert (
        chances[0] - declined[0] == (openings.opening_turn[deals, deals % 2, deals % 2] >= 0).sum()
    )


def test_kept_jokers_are_counted_and_a_habit_ends_them():
    hoarder = "greedy:hold_jokers=1000,give_up=0"
    assert behaviour(hoarder)["kept_joker_rate"][0] > 20
    assert behaviour(hoarder, "play_jokers")["kept_joker_rate"][0] == 0


def test_a_whole_turn_keeps_a_joker_unless_the_table_gains_one():
    position = {"rules": "classic", "hands": ["* 2C 9D", "2S"], "turn": 4}
    view = Game.from_position(position | {"table": [{"owner": 0, "cards": "5H *6H 7H"}]}).view()
    assert _keeps(view, Turn(["5H joker 7H"], "2C")) and _keeps(view, "discard 2C")
    assert not _keeps(view, Turn(["5H *6H 7H *8H"], "2C")) and not _keeps(view, "play *")
