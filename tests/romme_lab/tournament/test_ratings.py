import numpy as np
from scipy import special

from agents.evaluation.tally import MANY_GROUPS, Tally
from romme_lab.tournament.ratings import ELO, ratings


def rated(shares, players):
    tally = Tally(groups=MANY_GROUPS).plus(range(len(shares)), {"ahead_rate": shares})
    return ratings(tally, players)


def test_ratings_cover_the_true_strengths():
    generator, truth = np.random.default_rng(6), np.array([150, 0, -30, -120])
    first, second = np.triu_indices(4, 1)
    chances = special.expit((truth[first] - truth[second]) / ELO)
    estimates = []
    for _ in range(500):
        # One draw for all pairs of a deal, since shared cards tie their results together.
        estimates.append(rated(generator.random((300, 1)) < chances, 4))
    mean, low, high = np.swapaxes(estimates, 0, 1)
    assert np.allclose(mean.mean(0), truth, atol=3)
    assert 0.93 < np.mean((low <= truth) & (truth <= high)) < 0.98


def test_a_player_who_never_wins_has_a_finite_rating():
    mean, low, high = rated(np.tile([0.5, 1, 1], (100_000, 1)), 3)
    assert np.isfinite([mean, low, high]).all() and high[2] < low[0]
