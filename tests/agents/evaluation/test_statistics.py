import numpy as np
import pytest
from scipy import stats

from agents.evaluation.statistics import Mean, joint_level, over_runs, rate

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


def coverage(estimate, truth):
    return np.mean((estimate.low <= truth) & (truth <= estimate.high))


@pytest.mark.parametrize("deals", [100, 300, 1000])
@pytest.mark.parametrize("name", SOURCES)
def test_coverage(name, deals):
    draw, truth = SOURCES[name]
    samples = draw(np.random.default_rng(1), (deals, TRIALS)).astype(float)
    ours = coverage(Mean(is_rate="rate" in name).add(samples).estimate(), truth)
    reach = stats.t.ppf(0.975, deals - 1) * stats.sem(samples)
    student = np.mean(abs(samples.mean(0) - truth) <= reach)
    print(f"| {name} | {deals:,} | {100 * ours:.1f} % | {100 * student:.1f} % |")
    assert student - 0.005 <= ours <= 0.99
    # A hundred deals often hold none of the rare ones.
    assert ours >= (0.935 if deals > 100 else 0.83)


def test_chunks_give_the_same_as_one_go():
    samples = np.random.default_rng(2).lognormal(size=(500, 3)) + 1e9
    whole, parts = Mean().add(samples), Mean()
    for chunk in np.split(samples, [1, 1, 7, 300]):
        parts.add(chunk)
    assert np.allclose(
        np.array(parts.estimate()) - 1e9, np.array(whole.estimate()) - 1e9, atol=1e-4
    )
    assert np.allclose(parts.variance, samples.var(0, ddof=1))


def test_many_normal_samples_give_the_usual_interval():
    samples = np.random.default_rng(3).normal(5, 2, 100_000)
    width = Mean().add(samples).estimate().half_width
    assert width == pytest.approx(1.96 * stats.sem(samples), rel=0.01)


def test_one_lucky_deal_shows_nothing():
    assert Mean().add([0] * 999 + [200]).estimate().low < 0


def test_a_rate_that_was_never_seen_is_still_possible():
    mean, low, high = Mean(is_rate=True).add(np.zeros(1000)).estimate()
    assert mean == low == 0 and 0.002 < high < 0.004


def test_one_sample_has_no_interval():
    with pytest.raises(ValueError, match="two samples"):
        Mean().add([1]).estimate()


@pytest.mark.parametrize("hits", [0, 3, 50])
def test_rate_is_the_exact_binomial_interval(hits):
    assert rate(hits, 50)[1:] == pytest.approx(stats.binomtest(hits, 50).proportion_ci())


@pytest.mark.parametrize("runs", [2, 5])
def test_an_interval_over_runs_covers_the_method(runs):
    generator = np.random.default_rng(4)
    samples = generator.normal(0, 3, (runs, 1, TRIALS)) + generator.normal(
        0, 20, (runs, 200, TRIALS)
    )
    over_deals = Mean().add(samples.reshape(-1, TRIALS)).estimate()
    assert coverage(over_deals, 0) < 0.7
    assert 0.94 < coverage(over_runs(over_deals, [samples.mean(1)]), 0) < 0.995


def test_joint_intervals_hold_together():
    samples = np.random.default_rng(5).normal(size=(200, 1000, 10))
    _, low, high = Mean().add(samples).estimate(joint_level(10))
    assert 0.94 < ((low <= 0) & (high >= 0)).all(1).mean() < 0.99
