"""Playing for experience, and the advantages of each seat's own decisions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self, TypeAlias

import numpy as np
import torch

from agents.model.network import Network
from agents.training.config import SELF, SNAPSHOTS, TARGET, Config
from romme_env import FEATURE_NAMES, Batch, InputError, Player, Rules
from romme_env.core.actions import DISCARD, PLAY
from romme_env.core.arrays import Array
from romme_env.core.features import Features
from romme_env.core.views import packed_features
from romme_env.players import PlayerLike
from romme_env.sim.batch import critic_inputs

NOBODY = NO_TARGET = -1
# Makes a new player for each use, because one with a memory cannot sit at two sets of tables.
Target: TypeAlias = Callable[[], Player] | None
_REASONS_TO_OPEN = [
    FEATURE_NAMES["summary"].index(name)
    for name in ("counters.opened[0]", "hand.loose_at_most[1]", "end.shortest_at_most[2]")
]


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
    privileged: Array  # for the critic alone
    actions: Array
    log_probs: Array
    advantages: Array
    returns: Array
    is_usable: Array  # whether the advantage is known
    targets: Array  # the teacher's actions, to imitate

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
            observation="compact",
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
        """Forced exploration: in the first `patient_games`, masks make it wait for a Hand-Rommé."""
        shape = (self._config.rollout_steps, self._config.num_games)
        deciders = np.full(shape, NOBODY)
        values, log_probs = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
        actions, done = np.zeros(shape, np.int64), np.zeros(shape, bool)
        rewards = np.zeros((*shape, self._batch.players), np.float32)
        seen, privileged, targets = [], [], np.full(shape, NO_TARGET)
        for time in range(shape[0]):
            step = self._step
            has_choice = np.count_nonzero(step.masks, axis=1) > 1
            is_past = (step.opponents == self._snapshot_entry) & (step.to_move != step.learners)
            own, past = np.flatnonzero(has_choice & ~is_past), np.flatnonzero(has_choice & is_past)

            actions[time] = step.masks.argmax(axis=1)
            views = self._batch.views()
            own_views, own_masks = views.select(own), step.masks[own]
            features = packed_features(own_views, own_masks)
            if patient_games:
                features.masks[(own < patient_games) & would_open_early(features), PLAY:DISCARD] = 0
            seen.append(features)
            privileged.append(critic_inputs(self._batch, own_views))
            chosen = self._sample(network, features, privileged[-1])
            actions[time, own], log_probs[time, own], values[time, own] = chosen
            deciders[time, own] = step.to_move[own]
            if teacher:
                shown = np.asarray(teacher.act(own_views, own_masks))
                is_allowed = features.masks[np.arange(len(own)), shown]
                targets[time, own] = np.where(is_allowed, shown, NO_TARGET)
            if len(past):
                features = packed_features(views.select(past), step.masks[past])
                actions[time, past] = self._sample(snapshot, features)[0]
            self._step = self._batch.step(actions[time])
            rewards[time], done[time] = self._step.rewards, self._step.done

        gains, is_known = advantages(deciders, values, rewards, done, self._config.gae_lambda)
        taken = deciders != NOBODY
        return Rollout(
            Features.join(seen),
            np.concatenate(privileged),
            actions[taken],
            log_probs[taken],
            gains[taken],
            (gains + values)[taken],
            is_known[taken],
            targets[taken],
        )

    def _sample(
        self, network: Network, features: Features, privileged: Array | None = None
    ) -> tuple[Array, Array, Array]:
        log_probs, values = (output.cpu() for output in network(features, privileged))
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
