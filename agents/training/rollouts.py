"""Playing for experience, and the advantages of each seat's own decisions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import torch
from scipy import constants

from agents.model.agent import Agent
from agents.model.own_network import AnyNetwork
from agents.model.policy import legal_in
from agents.training.config import SNAPSHOTS, Config
from agents.training.opponents import Opponents
from agents.training.tables import Tables
from romme_env import FEATURE_NAMES, Batch, Player
from romme_env.core.actions import DISCARD, PLAY
from romme_env.core.arrays import Array
from romme_env.core.cards import MAX_SEATS
from romme_env.core.features import ABSENT, Features, HiddenHands
from romme_env.sim.steps import Step

NOBODY = NO_TARGET = -1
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
    choices: Array  # the index of each action among its decision's legal ones
    log_probs: Array
    targets: Array  # the teacher's actions, to imitate
    advantages: Array
    returns: Array
    is_usable: Array  # whether the advantage is known

    @cached_property
    def stakes(self) -> Array:
        """For each decision, how many times more than usual its table's advantages vary, or 1.

        Losses are divided by it. A joker that counts 1,000 would otherwise drown all other tables.
        """
        tables = self.features.rulesets
        sizes = np.bincount(tables, self.is_usable).clip(1)
        spreads = np.sqrt(np.bincount(tables, self.advantages**2) / sizes)[tables]
        return np.maximum(spreads / (np.median(spreads) + 1e-8), 1).astype(np.float32)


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
    teacher: Player | None = None

    @torch.inference_mode()
    def collect(self, tables: Tables) -> Rollout:
        batch = tables.batch
        batch.reweigh(self.opponents.shares())
        step, shape = tables.begin_rollout(), (self.config.rollout_steps, batch.num_games)
        deciders, values = np.full(shape, NOBODY), np.zeros(shape, np.float32)
        rewards, done = np.zeros((*shape, batch.players), np.float32), np.zeros(shape, bool)
        # By the golden ratio, so that any run of games, and so each table, gets its share.
        is_patient = np.arange(batch.num_games) * constants.golden % 1 < self.patient
        steps = []
        for time in range(shape[0]):
            actions, own = self._others_actions(batch, step)
            features = batch.features(own)
            if self.patient:
                features.masks[is_patient[own] & would_open_early(features), PLAY:DISCARD] = 0
            privileged, hidden = self._hidden(batch.hidden_hands(own))
            actions[own], choices, log_probs, values[time, own] = self._sample(features, privileged)
            deciders[time, own] = step.to_move[own]
            targets = self._targets(batch, own, features)
            steps.append((features, privileged, hidden, actions[own], choices, log_probs, targets))

            before, step = step, tables.step(actions)
            # The reward of a match that is played to win holds what a round does to all the rest.
            rewards[time] = step.rewards
            done[time] = step.done | (step.round_ended & tables.plays_to_win)
            (scored,) = step.round_ended.nonzero()
            self.opponents.note(
                before.opponents[scored], step.rewards[scored, before.learners[scored]]
            )

        gains, is_known = advantages(deciders, values, rewards, done, self.config.gae_lambda)
        seen, *arrays = zip(*steps, strict=True)
        outcomes = (one[deciders != NOBODY] for one in (gains, gains + values, is_known))
        return Rollout(Features.join(list(seen)), *map(np.concatenate, arrays), *outcomes)

    def _others_actions(self, batch: Batch, step: Step) -> tuple[Array, Array]:
        """Forced moves and those of other networks, and the games that are left for the learner."""
        owners, legal = legal_in(step.masks)
        actions = np.empty(batch.num_games, np.int64)
        actions[owners] = legal
        is_left = np.bincount(owners) > 1
        entries = np.where(is_left & (step.to_move != step.learners), step.opponents, NOBODY)
        for entry, name in enumerate(self.opponents.names):
            agent = self.opponents.agents.get(entry)
            if (agent or name == SNAPSHOTS) and len(rows := np.flatnonzero(entries == entry)):
                features, is_left[rows] = batch.features(rows), False
                chance = self.generator.random(len(rows))
                if agent:
                    actions[rows] = agent.choose(features, chance)
                else:
                    policy = self.snapshot.policy(features)
                    actions[rows] = policy.actions[policy.draw(chance)]
        return actions, np.flatnonzero(is_left)

    def _targets(self, batch: Batch, games: Array, features: Features) -> Array:
        """None where the features' masks forbid the teacher's move, or it gives a whole turn."""
        if self.teacher is None:
            return np.full(len(games), NO_TARGET)
        if isinstance(self.teacher, Agent):
            return self.teacher.choose(features, self.generator.random(len(games)))
        # In all games, so that a stateful teacher misses no start of a round.
        shown = batch.ask(self.teacher)[games]
        return np.where(features.masks[np.arange(len(games)), shown], shown, NO_TARGET)

    def _sample(self, features: Features, privileged: Array) -> tuple[Array, Array, Array, Array]:
        network = self.network
        policy = network.policy(features)
        values = network.informed_values(policy.context, network.values(policy.context), privileged)
        # In one piece, since each read from a GPU waits for it.
        values, log_probs = torch.cat([values, policy.log_probs]).cpu().tensor_split([len(values)])
        if not values.isfinite().all():
            raise FloatingPointError("the network's output is not finite")
        places = policy._replace(log_probs=log_probs).draw(self.generator.random(len(features)))
        choices = places - policy.starts()[:-1]
        return policy.actions[places], choices, log_probs.numpy()[places], values.numpy()

    def _hidden(self, hands: HiddenHands) -> tuple[Array, Array]:
        classes = np.full((len(hands.seats), 2, MAX_SEATS - 1), ABSENT, np.int8)
        if self.config.belief_coef:
            classes[..., : hands.counts.shape[1] - 1] = hands.belief_classes()
        return hands.privileged_features(), classes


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
