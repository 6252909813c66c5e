"""Games that pay their players and are dealt anew. `Batch` adds the checks and the observations."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from romme_env.core import rounds
from romme_env.core.mixes import groups
from romme_env.core.result import result_of
from romme_env.engine.actions import PASS
from romme_env.engine.compiler.record import Array
from romme_env.game.game import Game
from romme_env.players.protocol import Player
from romme_env.players.strategies import Strategy
from romme_env.sim.driver import Driver
from romme_env.sim.rewards import Reward
from romme_env.sim.setups import Setup

_CALLER = 0  # in the driver's roster


class Payment(NamedTuple):
    rewards: Array  # (games, players)
    round_ended: Array  # (games,)
    done: Array  # (games,) the episode ended


class Episodes:
    """Each draws a setup by `chances`, a learner's place, and by `shares` the other players."""

    def __init__(
        self,
        setups: Sequence[Setup],
        rewards: Sequence[Reward],
        chances: Sequence[float],
        count: int,
        opponents: Sequence[Player | None],
        strategy: Strategy | None,
        stream: str,
    ) -> None:
        self.rewards, self._chances = list(rewards), np.array(chances)
        self.driver = Driver(setups, count, [None, *opponents], strategy)
        self.shares = np.ones(len(opponents))
        self.all = np.arange(count)
        self.origins: list[Game] = []  # if any, each game starts from its own, and is not dealt
        self.learners, self.opponents = np.zeros(count, np.int64), np.zeros(count, np.int64)
        self.paid_rounds = np.zeros(count, np.int64)
        self._paid = np.zeros(self.driver.seated.shape, np.int64)
        self._is_assigned = np.zeros(count, bool)
        self._stream = rounds.stream_number(stream)

    def reseed(self, seed: int) -> None:
        self._seed, self._deals = seed, 0
        self._generator = np.random.default_rng([self._stream, seed])

    def assign(self, games: Array, setup: Setup, reward: Reward) -> None:
        """These games no longer draw their setup. The caller deals them."""
        self._is_assigned[games] = True
        in_use = {*range(len(self._chances)), *np.delete(self.driver.setup_of, games).tolist()}
        index = min(set(range(len(self.rewards) + 1)) - in_use)
        self.rewards[index : index + 1] = [reward]
        self.driver.put_setup(index, setup)
        self.driver.move(games, np.full(len(games), index))

    def deal(self, games: Array) -> None:
        driver, count = self.driver, len(games)
        if len(self._chances) > 1 and len(drawing := games[~self._is_assigned[games]]):
            driver.move(drawing, self._drawn(self._chances, len(drawing)))
        origins = [self.origins[game] for game in games.tolist()] if self.origins else []
        learners = (self._generator.random(count) * driver.people[games]).astype(np.int64)
        if origins:
            learners[:] = [origin.to_move for origin in origins]
        opponents = self._drawn(self.shares, count)
        seated = np.repeat(opponents[:, None] + 1, driver.seated.shape[1], axis=1)
        seated[np.arange(count), learners] = _CALLER
        self.learners[games], self.opponents[games] = learners, opponents
        self._paid[games] = self.paid_rounds[games] = 0
        if self.origins:
            return driver.start_from(games, origins, seated)
        deals = np.arange(self._deals, self._deals + count)
        self._deals += count
        driver.start(games, self._stream, self._seed, deals, seated)

    def decisions(self) -> tuple[Array, Array, Array]:
        """Each game's mask, the player to move, and their seat."""
        driver, games = self.driver, self.driver.games
        masks, is_over = games["mask"].copy(), games["standing"]["is_over"]
        if np.count_nonzero(is_over):
            # An episode that ended before the caller could move offers `pass`, which pays for it.
            masks[is_over, PASS] = 1
            to_move = self.to_move()
            return masks, to_move, driver.seat_of(self.all, to_move)
        seats = games["to_move"].astype(np.int64)
        return masks, (seats + games["standing"]["rounds"]) % driver.people, seats

    def to_move(self) -> Array:
        driver = self.driver
        return np.where(driver.is_over(self.all), self.learners, driver.to_move(self.all))

    def pay(self, only: Array | None = None) -> Payment:
        """For what has ended since the last call. The caller deals those that are done."""
        driver, standing = self.driver, self.driver.games["standing"]
        done = standing["is_over"].copy() if only is None else standing["is_over"] & only
        played = standing["rounds"] + done
        is_new = played != self.paid_rounds if only is None else (played != self.paid_rounds) & only
        rewards, (scored,) = np.zeros((len(done), driver.places), np.float32), is_new.nonzero()
        for index, rows in groups(driver.setup_of[scored]) if len(scored) else ():
            reward, games = self.rewards[index], scored[rows]
            people = slice(driver.journal.setups[index].people)
            before, after = self._paid[games, people], standing["totals"][games, people]
            rewards[games, people] = reward.for_rounds(before, after, played[games])
            self._paid[games, people], self.paid_rounds[games] = after, played[games]
            if reward.pays_at_the_end and len(finished := games[done[games]]):
                results = result_of(driver.games, finished, people.stop)
                rewards[finished, people] += reward.for_endings(results)
        return Payment(rewards, is_new, done)

    def _drawn(self, weights: Array, count: int) -> Array:
        totals = np.cumsum(weights)
        return (totals / totals[-1]).searchsorted(self._generator.random(count), side="right")
