"""The tables that an update plays at: those that the config lists, and others drawn around them."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np

from agents.training.config import Config
from agents.training.opponents import Opponents
from romme_env import Rules
from romme_env.core.random_rules import changed, varied
from romme_env.core.rounds import LARGEST_SEED, people_in
from romme_env.sim.episodes import Episodes
from romme_env.sim.rewards import Reward, WinChance


class Kind(IntEnum):
    LISTED = 0
    RANDOM = 1
    MATCH = 2


# The mean steps until a drawn table gives way to another: several rounds, or a long match.
LIFETIMES = {Kind.RANDOM: 400, Kind.MATCH: 1600}
# Only near its end does a match differ from its rounds, so most are short.
MATCH_ROUNDS = (1, 2, 3, 5, 10, 20)
RESIZED = 0.3  # the share of tables under random rules whose size is drawn too


def listed_tables(config: Config, rulesets: list[Rules]) -> list[tuple[Rules, int | None]]:
    further = (one.players * one.weight for one in config.also)
    sizes: list[Sequence[int | None]] = [[config.players], *further]
    return [(rules, size) for rules, some in zip(rulesets, sizes, strict=True) for size in some]


class Tables:
    """A table's games go on where they stood whenever it is drawn again."""

    def __init__(
        self,
        config: Config,
        rulesets: list[Rules],
        opponents: Opponents,
        games: int,
        generator: np.random.Generator,
    ) -> None:
        self._config, self._opponents, self._games, self._generator = (
            config,
            opponents,
            games,
            generator,
        )
        self._listed = listed_tables(config, rulesets)
        for rules, players in self._listed:
            rules.seats(players)  # refuses a wrong size before any is drawn
        self._kept: dict[tuple[int, int], Episodes] = {}

    def draw(self) -> list[Episodes]:
        config, generator, wanted = self._config, self._generator, self._config.tables_at_once
        matches = generator.binomial(wanted, config.match_share)
        random = generator.binomial(wanted - matches, config.random_rules)
        copies = -(-wanted // len(self._listed))
        pools = {
            Kind.LISTED: (copies * len(self._listed), wanted - matches - random),
            Kind.RANDOM: (wanted, random),
            Kind.MATCH: (wanted, matches),
        }
        tables = [
            self._table(kind, place)
            for kind, (size, count) in pools.items()
            for place in generator.permutation(size)[:count].tolist()
        ]
        for table in tables:
            table.shares = self._opponents.shares()
        return tables

    def _table(self, kind: Kind, place: int) -> Episodes:
        steps = self._config.rollout_steps
        has_expired = kind != Kind.LISTED and self._generator.random() < steps / LIFETIMES[kind]
        if has_expired or (kind, place) not in self._kept:
            if kind == Kind.LISTED:
                rules, players = self._listed[place % len(self._listed)]
            else:
                rules, players = self._drawn(kind)
            self._kept[kind, place] = self._dealt(rules, players, kind == Kind.MATCH)
        return self._kept[kind, place]

    def _drawn(self, kind: Kind) -> tuple[Rules, int | None]:
        config, generator = self._config, self._generator
        rules, players = self._listed[generator.integers(len(self._listed))]
        if kind == Kind.RANDOM or generator.random() < config.random_rules:
            rules = varied(rules, generator, generator.choice(config.random_changes))
            if generator.random() < RESIZED:
                players = int(generator.integers(rules.min_players, rules.max_players + 1))
        if kind == Kind.MATCH and not rules.match_target:
            rules = changed(rules, match_rounds=int(generator.choice(MATCH_ROUNDS)))
        return rules, players

    def _dealt(self, rules: Rules, players: int | None, plays_to_win: bool) -> Episodes:
        config, episode = self._config, "match" if plays_to_win else self._config.episode
        people = people_in(rules, players, episode)
        reward = (
            WinChance(rules, people)
            if plays_to_win
            else Reward(config.reward, rules, people, episode)
        )
        roster, habits = self._opponents.roster(), config.strategy
        table = Episodes(rules, players, self._games, episode, reward, roster, habits, "training")
        table.shares = self._opponents.shares()
        table.reseed(int(self._generator.integers(LARGEST_SEED)))
        table.deal(table.all)
        return table
