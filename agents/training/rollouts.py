"""Playing for experience, and the advantages of each seat's own decisions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import torch

from agents.model.features import Features
from agents.model.network import Network
from agents.model.secrets import secrets_of
from agents.training.config import SELF, SNAPSHOTS, TARGET, Config
from romme_env import Batch, InputError, Player, Rules, observation_field
from romme_env.core.actions import DISCARD, PLAY
from romme_env.core.arrays import Array
from romme_env.engine.bots.holding import NEARLY_OUT
from romme_env.engine.observe.plain import HAND_UNIT
from romme_env.players.protocol import PlayerLike

NOBODY = NO_LESSON = -1
# Makes a new player for each use, because one with a memory cannot sit at two sets of tables.
Target: TypeAlias = Callable[[], Player] | None


def opponent(name: str, target: Target) -> PlayerLike | None:
    """Who an entry of `opponents` stands for. None is one of the trainer's own networks."""
    if name != TARGET:
        return None if name in (SELF, SNAPSHOTS) else name
    if target is None:
        raise InputError(f"only `romme exploit` can play against the opponent {TARGET!r}")
    return target()


@dataclass(frozen=True)
class Rollout:
    """The decisions that the learning network took."""

    features: Features
    secrets: Array  # for the critic alone
    actions: Array
    log_probs: Array
    advantages: Array
    returns: Array
    is_usable: Array  # whether the advantage is known
    lessons: Array  # the teacher's actions

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        features, *arrays = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(Features.join(list(features)), *map(np.concatenate, arrays))


class Collector:
    """Keeps a batch of games going from one rollout to the next."""

    def __init__(
        self, config: Config, rules: Rules, players: int | None, seed: int, target: Target = None
    ) -> None:
        names = list(config.opponents)
        self._config, self._rules = config, rules
        self._snapshot_entry = names.index(SNAPSHOTS) if SNAPSHOTS in names else NOBODY
        self._generator = np.random.default_rng(seed)
        self._batch = Batch(
            rules,
            players,
            config.num_games,
            seed=seed,
            episode=config.episode,
            reward=config.reward,
            habit=config.habit,
            opponents=[opponent(name, target) for name in names],
            weights=list(config.opponents.values()),
        )
        self._step = self._batch.reset()

    @torch.inference_mode()
    def collect(
        self,
        network: Network,
        snapshot: Network,
        patient_games: int = 0,
        teacher: Player | None = None,
    ) -> Rollout:
        """In the first `patient_games`, the learning network waits for a Hand-Rommé."""
        shape = (self._config.rollout_steps, self._config.num_games)
        deciders = np.full(shape, NOBODY)
        values, log_probs = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        actions, done = np.zeros(shape, np.int64), np.zeros(shape, bool)
        rewards = np.zeros((*shape, self._batch.players), np.float32)
        seen, secrets, lessons = [], [], np.full(shape, NO_LESSON)
        for time in range(shape[0]):
            step = self._step
            has_choice = np.count_nonzero(step.masks, axis=1) > 1
            is_past = (step.opponents == self._snapshot_entry) & (step.to_move != step.learners)
            own, past = np.flatnonzero(has_choice & ~is_past), np.flatnonzero(has_choice & is_past)

            actions[time] = step.masks.argmax(axis=1)
            seen.append(Features.of(self._rules, step.observations, step.masks, own))
            if patient_games:
                patient = slice(patient_games)
                waits = _would_open_early(step.observations[patient], step.masks[patient])
                seen[-1].masks[np.flatnonzero(waits[own[own < patient_games]]), PLAY:DISCARD] = 0
            hidden = self._batch.hidden_states()
            secrets.append(secrets_of(self._rules, step.observations, hidden, own))
            chosen = self._sample(network, seen[-1], secrets[-1])
            actions[time, own], log_probs[time, own], values[time, own] = chosen
            deciders[time, own] = step.to_move[own]
            if teacher:
                lessons[time] = np.asarray(teacher.act(self._batch.views(), step.masks))
                is_allowed = seen[-1].masks[np.arange(len(own)), lessons[time, own]]
                lessons[time, own[is_allowed == 0]] = NO_LESSON
            if len(past):
                features = Features.of(self._rules, step.observations, step.masks, past)
                actions[time, past] = self._sample(snapshot, features)[0]
            self._step = self._batch.step(actions[time])
            rewards[time], done[time] = self._step.rewards, self._step.done

        gains, is_known = advantages(deciders, values, rewards, done, self._config.gae_lambda)
        taken = deciders != NOBODY
        return Rollout(
            Features.join(seen),
            np.concatenate(secrets),
            actions[taken],
            log_probs[taken],
            gains[taken],
            (gains + values)[taken],
            is_known[taken],
            lessons[taken],
        )

    def _sample(
        self, network: Network, features: Features, secrets: Array | None = None
    ) -> tuple[Array, Array, Array]:
        log_probs, values = (output.cpu() for output in network(features, secrets))
        if not values.isfinite().all():
            raise FloatingPointError("the network's output is not finite")
        totals = log_probs.softmax(1).cumsum(1).numpy()
        # Above 0 and at most the last total, so that it never lands on an illegal action.
        drawn = (1 - self._generator.random((len(totals), 1), np.float32)) * totals[:, -1:]
        actions = (totals >= drawn).argmax(axis=1)
        return (
            actions,
            log_probs.numpy()[np.arange(len(actions)), actions],
            np.atleast_2d(values.numpy())[-1],
        )


def _would_open_early(observations: Array, masks: Array) -> Array:
    """Who has not opened, cannot meld the whole hand, and is free and safe to end the turn.

    Waiting to the very end loses as much as it gains, and would teach that it does not pay.
    """
    hand, melded, opened, present, sizes = (
        observation_field(observations, name)
        for name in ("hand", "melded", "opened", "present", "hand_sizes")
    )
    is_nearly_out = (present > 0) & (np.rint(sizes * HAND_UNIT) <= NEARLY_OUT)
    may_wait = ~is_nearly_out[:, 1:].any(axis=1) & masks[:, DISCARD:].any(axis=1)
    return (opened[:, 0] == 0) & ((hand - melded).sum(axis=1) > 1) & may_wait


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
