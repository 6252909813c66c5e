import numpy as np
import pytest
from scipy import stats

from romme_env import InputError, load_rules
from romme_env.core.workspaces import workspace
from romme_env.engine.cards import JOKER
from romme_env.sim.odds import count_openings
from romme_lab.odds import odds


@pytest.mark.parametrize(
    ("rules", "published"),
    [
        (load_rules("ass"), 0.666),
        (load_rules("schmidt"), 0.550),
        (load_rules("schmidt", opening_points=30), 0.665),
        (load_rules("drov"), 0.415),
        (load_rules("dskv"), 0.408),
    ],
    ids=lambda value: getattr(value, "preset", value),
)
def test_the_published_shares_are_reproduced(rules, published):
    assert odds(rules, hands=150_000)["rate"] == pytest.approx(published, abs=0.01)


def test_hands_are_grouped_by_the_jokers_that_the_engine_dealt():
    rules = load_rules("drov", jokers=5)
    for number in range(200):
        dealt, _ = count_openings(rules, 9, range(number, number + 1), 0)
        assert dealt.argmax() == workspace(rules)["work"]["counts"][0, JOKER]


def test_jokers_and_draws_raise_the_share():
    result = odds("drov", hands=20_000, draws=2)
    table = {(row["jokers_dealt"], row["draws"]): row for row in result["table"]}
    rates = np.array([[table[jokers, draws]["rate"] for draws in range(3)] for jokers in range(3)])
    assert (np.diff(rates, axis=0) > 0).all() and (np.diff(rates, axis=1) > 0).all()
    shares = [table[jokers, 0]["hands"] / 20_000 for jokers in range(3)]
    assert shares == pytest.approx(stats.hypergeom.pmf(range(3), 110, 6, 13), abs=0.012)
    assert result["rate"] == table[None, 0]["rate"] == odds("drov", hands=20_000)["rate"]


def test_three_cards_match_the_count_by_hand():
    # Without jokers: 13 ranks × 4 choices of suits and 4 suits × 12 runs, each in 8 ways.
    exact = (13 * 4 + 4 * 12) * 8 / (104 * 103 * 102 / 6)
    low, high = odds(load_rules(jokers=0, hand_size=3, opening_points=0), hands=200_000)["ci"]
    assert low < exact < high


def test_only_the_seed_changes_the_result():
    one, two = (odds(hands=45_000, seed=3, workers=workers) for workers in (1, 2))
    assert one == two and one["rate"] != odds(hands=45_000, seed=4)["rate"]


def test_draws_stop_at_the_end_of_the_deck():
    assert odds(hands=3, draws=97)["table"][97]["rate"] == 1
    with pytest.raises(InputError, match="draws must be from 0 to 97"):
        odds(draws=98)
