import numpy as np
import pytest
from scipy import stats

from agents.evaluation.tally import MANY_GROUPS, Tally
from agents.statistics import joint_level, mean_of, over_runs, rate

TRIALS = 4000
# Each gives samples of a shape, and has a true mean.
SOURCES = {
    "normal": (lambda g, shape: g.normal(size=shape), 0),
    "2 % of deals score 300 more": (
        lambda g, shape: g.normal(0, 10, shape) + 300 * (g.random(shape) < 0.02),
        6,
    ),
    "97 % of deals are level": (
        lambda g, shape: (g.random(shape) < 0.03) * g.normal(20, 40, shape),
        0.6,
    ),
    "a rate of 1 %": (lambda g, shape: g.random(shape) < 0.01, 0.01),
}


def estimate(samples, name="points"):
    """As a tournament makes it."""
    return Tally(groups=MANY_GROUPS).plus(range(len(samples)), {name: samples}).estimate(name)


def coverage(estimate, truth):
    return np.mean((estimate.low <= truth) & (truth <= estimate.high))


@pytest.mark.parametrize("deals", [100, 300, 1000])
@pytest.mark.parametrize("name", SOURCES)
def test_coverage(name, deals):
    draw, truth = SOURCES[name]
    samples = draw(np.random.default_rng(1), (deals, TRIALS)).astype(float)
    ours = coverage(estimate(samples, "a_rate" if "rate" in name else "points"), truth)
    reach = stats.t.ppf(0.975, deals - 1) * stats.sem(samples)
    student = np.mean(abs(samples.mean(0) - truth) <= reach)
    print(f"| {name} | {deals:,} | {100 * ours:.1f} % | {100 * student:.1f} % |")
    assert student - 0.005 <= ours <= 0.99
    # A hundred deals often hold none of the rare ones.
    assert ours >= (0.935 if deals > 100 else 0.83)


def test_chunks_give_the_same_as_one_go():
    samples, parts = np.random.default_rng(2).lognormal(size=(500, 3)), Tally(groups=MANY_GROUPS)
    for deals in np.split(np.arange(500), [1, 1, 7, 300]):
        parts = parts.plus(deals, {"points": samples[deals]})
    assert np.allclose(parts.estimate("points"), mean_of(samples))


@pytest.mark.parametrize("deals", [1500, 50_000])
def test_groups_of_deals_give_about_the_interval_of_the_deals(deals):
    samples = np.random.default_rng(2).normal(size=(deals, 20))
    ratios = estimate(samples).half_width / mean_of(samples).half_width
    assert 1 < ratios.mean() < 1.04
    never = estimate(np.zeros(deals), "a_rate")
    assert never.high == pytest.approx(mean_of(np.zeros(deals), extremes=(0, 1)).high, rel=0.02)


def test_many_normal_samples_give_the_usual_interval():
    samples = np.random.default_rng(3).normal(5, 2, 100_000)
    width = mean_of(samples).half_width
    assert width == pytest.approx(1.96 * stats.sem(samples), rel=0.01)


def test_one_lucky_deal_shows_nothing():
    assert mean_of([0] * 999 + [200]).low < 0


def test_a_rate_that_was_never_seen_is_still_possible():
    mean, low, high = estimate(np.zeros(1000), "a_rate")
    assert mean == low == 0 and 0.002 < high < 0.004


def test_one_sample_has_no_interval():
    with pytest.raises(ValueError, match="two samples"):
        mean_of([1])


@pytest.mark.parametrize("hits", [0, 3, 50])
def test_rate_is_the_exact_binomial_interval(hits):
    assert rate(hits, 50)[1:] == pytest.approx(stats.binomtest(hits, 50).proportion_ci())


@pytest.mark.parametrize("runs", [2, 5])
def test_an_interval_over_runs_covers_the_method(runs):
    generator = np.random.default_rng(4)
    samples = generator.normal(0, 3, (runs, 1, TRIALS)) + generator.normal(
        0, 20, (runs, 200, TRIALS)
    )
    over_deals = mean_of(samples.reshape(-1, TRIALS))
    assert coverage(over_deals, 0) < 0.7
    assert 0.94 < coverage(over_runs(over_deals, [samples.mean(1)]), 0) < 0.995


def test_joint_intervals_hold_together():
    samples = np.random.default_rng(5).normal(size=(200, 1000, 10))
    _, low, high = mean_of(samples, joint_level(10))
    assert 0.94 < ((low <= 0) & (high >= 0)).all(1).mean() < 0.99
