"""The tables that training plays at: those that the config lists, and others drawn around them."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from agents.training.config import Config
from agents.training.opponents import Opponents
from romme_env import Batch, Rules
from romme_env.core.arrays import Array
from romme_env.core.random_rules import changed, seating_sizes, varied
from romme_env.core.rounds import LARGEST_SEED, people_in
from romme_env.sim.rewards import WinChance
from romme_env.sim.steps import Step

# The mean steps until a drawn table gives way to another: several rounds, or a long match.
RANDOM_LIFETIME, MATCH_LIFETIME = 400, 1600
# Only near its end does a match differ from its rounds, so most are short.
MATCH_ROUNDS = (1, 2, 3, 5, 10, 20)
RESIZED = 0.3  # the share of tables under random rules whose size is drawn too
LARGE_HAND = 20  # a step with more cards can take a hundred times as long, so one game must do


def listed_tables(config: Config, rulesets: list[Rules]) -> list[tuple[Rules, int | None]]:
    further = (one.players * one.weight for one in config.also)
    sizes: list[Sequence[int | None]] = [[config.players], *further]
    return [(rules, size) for rules, some in zip(rulesets, sizes, strict=True) for size in some]


class Tables:
    """One `Batch`, whose games are shared out among the tables.

    A table keeps its games. If each episode drew its table, long rounds would crowd out the rest.
    """

    def __init__(
        self,
        config: Config,
        rulesets: list[Rules],
        opponents: Opponents,
        games: int,
        generator: np.random.Generator,
    ) -> None:
        self._config, self._generator = config, generator
        self._listed = listed_tables(config, rulesets)
        for rules, players in self._listed:
            rules.seats(players)  # refuses a wrong size before any is drawn
        self.batch = Batch(
            *self._listed[0],
            games * config.tables_at_once,
            seed=int(generator.integers(LARGEST_SEED)),
            episode=config.episode,
            reward=config.reward,
            opponents=opponents.roster(),
            weights=opponents.shares(),
            habit=config.strategy,
            observation=None,
        )
        self.plays_to_win = np.zeros(self.batch.num_games, bool)
        self._step: Step | None = None
        self._drawn: list[Array] = []  # the games of each table that is drawn anew now and then

    def begin_rollout(self) -> Step:
        """The decisions that are due, after some of the drawn tables have given way to others."""
        if self._step is None:
            return self._share_out()
        for games in self._drawn:
            lifetime = MATCH_LIFETIME if self.plays_to_win[games[0]] else RANDOM_LIFETIME
            if self._generator.random() < self._config.rollout_steps / lifetime:
                self._step = self._draw(games)
        return self._step

    def step(self, actions: Array) -> Step:
        self._step = self.batch.step(actions)
        return self._step

    def _share_out(self) -> Step:
        config, batch, listed = self._config, self.batch, Counter(self._listed)
        matches, random = config.match_share, (1 - config.match_share) * config.random_rules
        shares = [(1 - matches - random) * count / len(self._listed) for count in listed.values()]
        for share in (random, matches):
            count = math.ceil(share * config.tables_at_once)
            shares += [share / count for _ in range(count)]
        # A random offset makes the rounding fair to a table that is due less than one game.
        ends = np.cumsum(shares) * batch.num_games + self._generator.random()
        parts = np.split(np.arange(batch.num_games), ends[:-1].astype(int))
        for games in parts[len(parts) - count :]:
            self.plays_to_win[games] = True

        step = batch.reset()
        for games, table in zip(parts[1:], list(listed)[1:], strict=False):
            step = batch.assign(games, *table)
        self._drawn = [games for games in parts[len(listed) :] if len(games)]
        for games in self._drawn:
            step = self._draw(games)
        return step

    def _draw(self, games: Array) -> Step:
        config, generator, is_match = self._config, self._generator, self.plays_to_win[games[0]]
        rules, players = self._listed[generator.integers(len(self._listed))]
        if not is_match or generator.random() < config.random_rules:
            rules = varied(rules, generator, generator.choice(config.random_changes))
            if players not in seating_sizes(rules) or generator.random() < RESIZED:
                players = int(generator.choice(seating_sizes(rules)))
        if rules.hand_size > LARGE_HAND and len(games) > 1:
            self._draw(games[1:])
            games = games[:1]
        if not is_match:
            return self.batch.assign(games, rules, players)
        if not rules.match_target:
            rules = changed(rules, match_rounds=int(generator.choice(MATCH_ROUNDS)))
        reward = WinChance(rules, people_in(rules, players, "match"))
        return self.batch.assign(games, rules, players, episode="match", reward=reward)
