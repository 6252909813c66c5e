"""What learners are paid."""

from collections.abc import Callable, Iterator
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from romme_env.core.errors import InputError, quoted, unknown
from romme_env.core.result import Result, margins
from romme_env.core.rules import Rules, engine_values
from romme_env.engine.compiler.record import Array
from romme_env.engine.match_odds import worth_of_round
from romme_env.engine.scoring import LONGEST_MATCH, deck_points, usual_margin, widest_gap
from romme_env.engine.state import NEVER, Ending

REWARDS = ("margin", "score", "win")
RewardLike: TypeAlias = str | Callable[[Result], ArrayLike]


def reward_scale(rules: Rules) -> float:
    """The points that make a `margin` or `score` reward of 1."""
    return usual_margin(engine_values(rules))


class Reward:
    """`margin` and `score` pay after each round; `win` and a function at the episode's end."""

    def __init__(self, reward: RewardLike, rules: Rules, players: int, episode: str) -> None:
        if not (callable(reward) or (isinstance(reward, str) and reward in REWARDS)):
            raise unknown("reward", reward, REWARDS)
        self._reward, self._rules, self._players = reward, rules, players
        self.pays_at_the_end = reward not in ("margin", "score")
        self._widest_gap = widest_gap(engine_values(rules))
        self._scale = reward_scale(rules)
        # Nothing but the cap limits the rounds of a match to a target.
        self._most_rounds = (rules.match_rounds or LONGEST_MATCH) if episode == "match" else 1

    def for_rounds(self, before: Array, after: Array, finished: Array) -> Array:
        """From each game's totals before and after, and the rounds that it has finished."""
        gained = after - before
        if self.pays_at_the_end:
            return np.zeros(gained.shape, np.float32)
        points = margins(gained) if self._reward == "margin" else gained
        return (points / self._scale).astype(np.float32)

    def for_endings(self, results: Result) -> Array:
        if self._reward == "win":
            others = results.won.shape[-1] - results.won.sum(-1, keepdims=True)
            shares = results.won / np.maximum(results.won.sum(-1, keepdims=True), 1)
            losses = ~results.won / np.maximum(others, 1)
            return np.where(results.won.any(-1, keepdims=True) & (others > 0), shares - losses, 0)
        return np.array([self._ask(results[index]) for index in range(len(results.scores))])

    def for_forfeits(self, paid_rounds: Array) -> Array:
        """The worst outcome of every round that is still to be paid for."""
        if not self.pays_at_the_end:
            return (self._most_rounds - paid_rounds) * self.worst()
        return np.full(len(paid_rounds), self.worst(self._most_rounds))

    def worst(self, rounds: int = 1) -> float:
        """So many rounds never pay less. A user's function is tried on extreme results."""
        if self._reward == "win":
            return -1.0
        points = rounds * self._widest_gap
        lowest = -points / self._scale
        if isinstance(self._reward, str):
            return lowest
        extremes = _extremes(self._rules, self._players, points, rounds)
        return float(min(lowest, *(self._ask(result).min() for result in extremes)))

    def _ask(self, result: Result) -> Array:
        assert callable(self._reward)
        answer = self._reward(result)
        rewards = np.asarray(answer)
        if (
            rewards.shape != result.scores.shape
            or rewards.dtype.kind not in "biuf"
            or not np.isfinite(rewards).all()
        ):
            raise InputError(
                f"a reward function gives one finite number for each of the "
                f"{len(result.scores)} players, not {quoted(answer)}"
            )
        return rewards.astype(np.float64)


class WinChance(Reward):
    """Pays for each round of a match by what it did to the chances of winning the match."""

    def __init__(self, rules: Rules, players: int) -> None:
        super().__init__("margin", rules, players, "match")
        self._options = engine_values(rules)

    def for_rounds(self, before: Array, after: Array, finished: Array) -> Array:
        return np.array(
            [
                [
                    worth_of_round(self._options, old, new, rounds - 1, one)
                    for one in range(self._players)
                ]
                for old, new, rounds in zip(before, after, finished.tolist(), strict=True)
            ],
            np.float32,
        )


def _extremes(rules: Rules, players: int, points: int, rounds: int) -> Iterator[Result]:
    """Each player wins by more than is possible, in the shortest and in the longest episode."""
    lengths, hand_points = ((1, 1), (rules.turn_limit, rounds)), deck_points(engine_values(rules))
    endings = (Ending.WENT_OUT, Ending.PURE_HAND_ROMME)
    for winner, (turns, count), ending in product(range(players), lengths, endings):
        won = np.arange(players) == winner
        yield Result(
            scores=np.where(won, points, -points),
            won=won,
            hand_points=np.where(won, 0, hand_points),
            opening_turn=np.where(won, turns // players, NEVER),
            jokers_dealt=np.where(won, 0, rules.jokers),
            jokers_held=np.where(won, 0, rules.jokers),
            turns=np.array(turns),
            ending=np.array(ending),
            rounds=np.array(count),
        )
