"""Playing for experience, and the advantages of each seat's own decisions."""

from dataclasses import dataclass

import numpy as np
import torch

from agents.model.own_network import AnyNetwork
from agents.training.config import SNAPSHOTS, Config
from agents.training.opponents import Opponents
from agents.training.teaching import NO_TARGET, Teacher
from romme_env import ACTIONS, FEATURE_NAMES
from romme_env.core.actions import DISCARD, PLAY
from romme_env.core.arrays import Array
from romme_env.core.cards import MAX_SEATS
from romme_env.core.features import PRIVILEGED_NAMES, Features
from romme_env.sim.episodes import Episodes
from romme_env.sim.lockstep import Lockstep
from romme_env.sim.rewards import WinChance

NOBODY = -1
_REASONS_TO_OPEN = [
    FEATURE_NAMES["summary"].index(name)
    for name in ("counters.opened[0]", "hand.loose_at_most[1]", "end.shortest_at_most[2]")
]


@dataclass(frozen=True)
class Rollout:
    """The decisions that the learning network took."""

    features: Features
    privileged: Array  # for the critic alone
    hidden: Array  # (decisions, 2, opponents): the classes that the belief should have named
    actions: Array
    ranks: Array  # of each action among its decision's legal ones
    log_probs: Array
    targets: Array  # the teacher's actions, to imitate
    advantages: Array
    returns: Array
    is_usable: Array  # whether the advantage is known


@dataclass(frozen=True)
class Collector:
    """One rollout's players.

    Forced exploration: in a `patient` share of each table's games, masks make the learner wait
    for a Hand-Rommé.
    """

    config: Config
    generator: np.random.Generator
    opponents: Opponents
    network: AnyNetwork
    snapshot: AnyNetwork
    patient: float = 0.0
    teacher: Teacher | None = None

    @torch.inference_mode()
    def collect(self, tables: list[Episodes]) -> Rollout:
        games = Lockstep(tables)
        shape = (self.config.rollout_steps, games.size)
        deciders, values = np.full(shape, NOBODY), np.zeros(shape, np.float32)
        rewards, done = np.zeros((*shape, games.most_players), np.float32), np.zeros(shape, bool)
        is_patient = np.concatenate(
            [one.all < round(self.patient * len(one.all)) for one in tables]
        )
        # This reward already holds what a round does to the rest of its match.
        ends_with_round = np.concatenate(
            [np.full(len(one.all), isinstance(one.reward, WinChance)) for one in tables]
        )
        steps = []
        for time in range(shape[0]):
            actions, own = self._others_actions(games)
            features = games.features(own)
            if self.patient:
                features.masks[is_patient[own] & would_open_early(features), PLAY:DISCARD] = 0
            privileged, hidden = self._hidden(games, own)
            actions[own], ranks, log_probs, values[time, own] = self._sample(features, privileged)
            deciders[time, own] = games.to_move[own]
            targets = (
                self.teacher.targets(games, own, features)
                if self.teacher
                else np.full(len(own), NO_TARGET)
            )
            steps.append((features, privileged, hidden, actions[own], ranks, log_probs, targets))

            entries, learners = games.opponents.copy(), games.learners.copy()
            rewards[time], scored, done[time] = games.step(actions)
            done[time, scored] |= ends_with_round[scored]
            self.opponents.note(entries[scored], rewards[time, scored, learners[scored]])

        gains, is_known = advantages(deciders, values, rewards, done, self.config.gae_lambda)
        seen, *arrays = zip(*steps, strict=True)
        outcomes = (one[deciders != NOBODY] for one in (gains, gains + values, is_known))
        return Rollout(Features.join(list(seen)), *map(np.concatenate, arrays), *outcomes)

    def _others_actions(self, games: Lockstep) -> tuple[Array, Array]:
        """Forced moves and those of other networks, and the rows that are left for the learner."""
        owners, legal = np.divmod(np.flatnonzero(games.masks.view(bool)), ACTIONS)
        actions = np.empty(games.size, np.int64)
        actions[owners] = legal
        is_left = np.bincount(owners) > 1
        entries = np.where(is_left & (games.to_move != games.learners), games.opponents, NOBODY)
        for entry, name in enumerate(self.opponents.names):
            agent = self.opponents.agents.get(entry)
            if (agent or name == SNAPSHOTS) and len(rows := np.flatnonzero(entries == entry)):
                features, is_left[rows] = games.features(rows), False
                if agent:
                    actions[rows] = agent.choose(features, games.noise(rows))
                else:
                    policy = self.snapshot.policy(features)
                    actions[rows] = policy.actions[policy.draw(self.generator.random(len(rows)))]
        return actions, np.flatnonzero(is_left)

    def _sample(self, features: Features, privileged: Array) -> tuple[Array, Array, Array, Array]:
        network = self.network
        policy = network.policy(features)
        values = network.informed_values(policy.context, network.values(policy.context), privileged)
        # In one piece, since each read from a GPU waits for it.
        values, log_probs = torch.cat([values, policy.log_probs]).cpu().tensor_split([len(values)])
        if not values.isfinite().all():
            raise FloatingPointError("the network's output is not finite")
        places = policy._replace(log_probs=log_probs).draw(self.generator.random(len(features)))
        ranks = places - policy.starts()[:-1]
        return policy.actions[places], ranks, log_probs.numpy()[places], values.numpy()

    def _hidden(self, games: Lockstep, rows: Array) -> tuple[Array, Array]:
        privileged = np.empty((len(rows), len(PRIVILEGED_NAMES)), np.float32)
        classes, start = np.full((len(rows), 2, MAX_SEATS - 1), NO_TARGET, np.int8), 0
        for hands in games.hidden_hands(rows):
            count, seats, _ = hands.counts.shape
            part, start = slice(start, start + count), start + count
            privileged[part] = hands.privileged_features()
            if self.config.belief_coef:
                classes[part, :, : seats - 1] = hands.belief_classes()
        return privileged, classes


def would_open_early(features: Features) -> Array:
    """Who has not opened, cannot meld the whole hand, and is free and safe to end the turn.

    Waiting to the very end loses as much as it gains, and would teach that it does not pay.
    """
    reasons = features.summaries[:, _REASONS_TO_OPEN].any(axis=1)
    return np.logical_and(~reasons, features.masks[:, DISCARD:].any(axis=1))


def advantages(
    deciders: Array, values: Array, rewards: Array, done: Array, gae_lambda: float
) -> tuple[Array, Array]:
    """Undiscounted GAE along each player's own decisions, and where it is known.

    The axes are time and game, and for `rewards` also the player. A player's last decision in an
    unfinished episode has no successor, so it only lends its value to those before it.
    """
    gains, is_known = np.zeros_like(values), np.zeros(values.shape, bool)
    ahead = np.zeros_like(rewards[0])  # the λ-return from here on
    has_future = np.zeros(ahead.shape, bool)
    for time in reversed(range(len(values))):
        ahead[done[time]], has_future[done[time]] = 0, True
        ahead += rewards[time]
        games = np.flatnonzero(deciders[time] != NOBODY)
        seats, value = (games, deciders[time, games]), values[time, games]
        is_known[time, games] = has_future[seats]
        gains[time, games] = np.where(has_future[seats], ahead[seats] - value, 0)
        ahead[seats], has_future[seats] = value + gae_lambda * gains[time, games], True
    return gains, is_known
