"""What learners are paid."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from romme_env.engine.cards import card_points
from romme_env.engine.record import Array
from romme_env.engine.scoring import FIRST_OPENER_PAYS, LARGEST_REFUND, melded_points
from romme_env.errors import InputError, unknown
from romme_env.notation import cards_in
from romme_env.positions import full_deck
from romme_env.result import Result, margins
from romme_env.rules import Rules

REWARDS = ("margin", "score", "win")
RewardLike: TypeAlias = str | Callable[[Result], ArrayLike]

# About the spread of one round's margin between two card counters.
_SCALES = {"drov": 4.0, "dskv": 100.0, "melded": 250.0}
_USUAL_SCALE = 50.0


def reward_scale(rules: Rules) -> float:
    """The points that make a `margin` or `score` reward of 1."""
    return _SCALES.get(rules.scoring, _USUAL_SCALE)


class Reward:
    """`margin` and `score` pay after each round; `win` and a function at the episode's end."""

    def __init__(self, reward: RewardLike, rules: Rules) -> None:
        if not callable(reward) and reward not in REWARDS:
            raise unknown("reward", reward, REWARDS)
        self._reward, self._rules = reward, rules

    def for_scores(self, gained: Array) -> Array:
        if self._reward not in ("margin", "score"):
            return np.zeros(gained.shape, np.float32)
        points = margins(gained) if self._reward == "margin" else gained
        return (points / reward_scale(self._rules)).astype(np.float32)

    def for_endings(self, results: Result) -> Array:
        if self._reward == "win":
            others = results.won.shape[-1] - results.won.sum(-1, keepdims=True)
            shares = results.won / np.maximum(results.won.sum(-1, keepdims=True), 1)
            losses = ~results.won / np.maximum(others, 1)
            return np.where(results.won.any(-1, keepdims=True) & (others > 0), shares - losses, 0)
        if isinstance(self._reward, str):
            return np.zeros(results.scores.shape)
        return np.array([self._ask(results[index]) for index in range(len(results.scores))])

    def worst(self) -> float:
        """No round pays less. A user's function is taken to be on the scale of the margin."""
        if self._reward == "win":
            return -1.0
        rules, deck = self._rules, cards_in(full_deck(self._rules))
        points = sum(card_points(card, rules.joker_penalty) for card in deck)
        if rules.scoring == "melded":
            points = sum(map(melded_points, deck)) + rules.going_out_bonus
        elif rules.scoring == "drov":
            points = 9  # a pure Hand-Rommé against a hand of over 100
        elif rules.scoring == "dskv":
            points += 160  # the same with a Super-Rommé, times ten
        else:
            points = (points + FIRST_OPENER_PAYS) * (1 + rules.hand_romme_doubles) + LARGEST_REFUND
        return -points / reward_scale(rules)

    def _ask(self, result: Result) -> Array:
        assert callable(self._reward)
        rewards = np.asarray(self._reward(result), np.float64)
        if rewards.shape != result.scores.shape or not np.isfinite(rewards).all():
            raise InputError(
                f"a reward function gives one finite number for each of the "
                f"{len(result.scores)} players, not {rewards.tolist()!r:.60}"
            )
        return rewards
