import numpy as np
from scipy import special

from romme_lab.tournament.ratings import ELO, Ratings


def test_ratings_cover_the_true_strengths():
    generator, truth = np.random.default_rng(6), np.array([150, 0, -30, -120])
    first, second = np.triu_indices(4, 1)
    chances = special.expit((truth[first] - truth[second]) / ELO)
    estimates = []
    for _ in range(500):
        ratings = Ratings(4)
        # One draw for all pairs of a deal, since shared cards tie their results together.
        ratings.add((generator.random((300, 1)) < chances).astype(float))
        estimates.append(ratings.estimate())
    mean, low, high = np.swapaxes(estimates, 0, 1)
    assert np.allclose(mean.mean(0), truth, atol=3)
    assert 0.93 < np.mean((low <= truth) & (truth <= high)) < 0.98


def test_a_player_who_never_wins_has_a_finite_rating():
    ratings = Ratings(3)
    ratings.add(np.tile([0.5, 1, 1], (100_000, 1)))
    mean, low, high = ratings.estimate()
    assert np.isfinite([mean, low, high]).all() and high[2] < low[0]
