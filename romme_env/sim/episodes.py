"""Games that pay their players and are dealt anew. `Batch` adds the checks and the observations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from romme_env.core import rounds
from romme_env.core.rules import Rules
from romme_env.engine.actions import PASS
from romme_env.engine.compiler.record import Array
from romme_env.game.game import Game
from romme_env.players.protocol import Player
from romme_env.players.strategies import Strategy
from romme_env.sim.driver import Driver
from romme_env.sim.rewards import Reward

_CALLER = 0  # in the driver's roster


class Payment(NamedTuple):
    rewards: Array  # (games, players)
    scored: Array  # the games in which a round ended
    done: Array  # (games,) the episode ended


class Episodes:
    """Each draws a learner's place and, by `shares`, an entry of `opponents` for the others."""

    def __init__(
        self,
        rules: Rules,
        players: int | None,
        count: int,
        episode: str,
        reward: Reward,
        opponents: Sequence[Player | None],
        strategy: Strategy | None,
        stream: str,
    ) -> None:
        self.rules, self.reward = rules, reward
        self.driver = Driver(rules, players, episode, count, [None, *opponents], strategy)
        self.shares = np.ones(len(opponents))
        self.all = np.arange(count)
        self.origins: list[Game] = []  # if any, each game starts from its own, and is not dealt
        self.learners, self.opponents = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self.paid_rounds = np.zeros(count, np.int64)
        self._paid = np.zeros((count, self.driver.people), np.int64)
        self._is_match, self._stream = episode == "match", rounds.stream_number(stream)

    def reseed(self, seed: int) -> None:
        self._seed, self._deals = seed, 0
        self._generator = np.random.default_rng([self._stream, seed])

    def deal(self, games: Array) -> None:
        count, people, totals = len(games), self.driver.people, np.cumsum(self.shares)
        origins = [self.origins[game] for game in games.tolist()] if self.origins else []
        learners = self._generator.integers(people, size=count)
        if origins:
            learners[:] = [origin.to_move for origin in origins]
        opponents = (totals / totals[-1]).searchsorted(self._generator.random(count), side="right")
        seated = np.repeat(opponents[:, None] + 1, people, axis=1)
        seated[np.arange(count), learners] = _CALLER
        self.learners[games], self.opponents[games] = learners, opponents
        self._paid[games] = self.paid_rounds[games] = 0
        if self.origins:
            return self.driver.start_from(games, origins, seated)
        deals = np.arange(self._deals, self._deals + count)
        self._deals += count
        self.driver.start(games, self._stream, self._seed, deals, seated)

    def decisions(self) -> tuple[Array, Array, Array]:
        """Each game's mask, the player to move, and their seat: `seats` for one who sits out."""
        driver, games = self.driver, self.driver.games
        masks, is_over = games["mask"].copy(), games["standing"]["is_over"]
        if np.count_nonzero(is_over):
            # An episode that ended before the caller could move offers `pass`, which pays for it.
            masks[is_over, PASS] = 1
            to_move = self.to_move()
            return masks, to_move, driver.seat_of(self.all, to_move)
        seats = games["to_move"].astype(np.int64)
        return masks, driver.to_move(self.all) if self._is_match else seats, seats

    def to_move(self) -> Array:
        driver = self.driver
        return np.where(driver.is_over(self.all), self.learners, driver.to_move(self.all))

    def pay(self, only: Array | None = None) -> Payment:
        """For what has ended since the last call. The caller deals those that are done."""
        standing = self.driver.games["standing"]
        done = standing["is_over"].copy() if only is None else standing["is_over"] & only
        played = standing["rounds"] + done if self._is_match else done
        is_new = played != self.paid_rounds
        (scored,) = (is_new if only is None else is_new & only).nonzero()
        rewards = np.zeros(self._paid.shape, np.float32)
        if len(scored):
            totals = standing["totals"][scored, : self.driver.people]
            rewards[scored] = self.reward.for_rounds(self._paid[scored], totals, played[scored])
            self._paid[scored], self.paid_rounds[scored] = totals, played[scored]
            if self.reward.pays_at_the_end and len(finished := np.flatnonzero(done)):
                rewards[finished] += self.reward.for_endings(self.driver.result(finished))
        return Payment(rewards, scored, done)
