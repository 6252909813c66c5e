"""Masked PPO against a mix of itself, its past and other players."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from agents import ranks
from agents.model.agent import Agent
from agents.model.devices import on_device
from agents.model.network import Network
from agents.model.own_network import AnyNetwork
from agents.model.policy import Policy
from agents.spec import PlayerSpec, parse_player
from agents.supervision import Supervisor, seeded_globals
from agents.training.config import Config, inputs_like
from agents.training.opponents import Opponents
from agents.training.optimizers import Optimizers
from agents.training.rollouts import Collector, Rollout
from agents.training.tables import Tables
from romme_env import Player, Rules
from romme_env.core.arrays import Array
from romme_env.core.features import ABSENT, Features
from romme_env.core.jobs import load_for_training

# The KL penalty needs a second network's pass, so it is estimated on this share of a minibatch.
KL_SHARE = 0.25
_MOMENT = "optimizer."  # how the keys of a state begin that are no weights


class Learner:
    """All that changes in training. Nothing here looks at a clock, so a seed fixes the weights."""

    def __init__(
        self,
        config: Config,
        rulesets: list[Rules],
        network: AnyNetwork,
        steps: int = 0,
        target: PlayerSpec | None = None,
    ) -> None:
        load_for_training()
        self.config, self.steps, self.target = config, steps, target
        self.network = network.to(config.device)
        if config.without_inputs and isinstance(network, Network):
            network.ignore({name for one in config.without_inputs for name in inputs_like(one)})
        # The agent that is saved and evaluated. Averaging does the work of a final annealing,
        # without having to know when the run ends.
        self.average = deepcopy(self.network)
        self.snapshots = [deepcopy(self.network)]
        self._optimizers = Optimizers(self.network, config.optimizer)
        self._gradient = _shared_gradient(self.network)
        # With the steps in the seed, a resumed run meets new deals.
        self._generator = np.random.default_rng([config.seed, steps, ranks.rank()])
        # Workers share out the games and minibatches, where torchrun's ranks each add their own.
        self._workers = config.workers or 1
        games = len(range(ranks.rank() % self._workers, config.num_games, self._workers))
        self.opponents = Opponents(config, target)
        self._tables = Tables(config, rulesets, self.opponents, games, self._generator)
        teacher = config.teacher if steps < config.teacher_steps else None
        self._teacher = None if teacher is None else parse_player(teacher).build()
        for player in (*self.opponents.agents.values(), self._teacher):
            if isinstance(player, Agent):
                player.network.to(config.device)

    def iterate(self) -> dict[str, float]:
        """One rollout and the learning from it. Returns the metrics to plot."""
        config = self.config
        kickstarting = max(0, 1 - self.steps / config.teacher_steps) ** 2 if self._teacher else 0
        rollout = ranks.alone(lambda: self._collect(self._teacher if kickstarting else None))
        usable = np.flatnonzero(rollout.is_usable)

        learning_rate = self._learning_rate
        # All ranks take the same number of steps, each of at least two decisions.
        sizes = ranks.gather(len(usable))
        wanted = round(self._workers * np.mean(sizes) / config.minibatch_size)
        minibatches = min(max(1, wanted), min(sizes) // 2)
        metrics = [
            self._descend(rollout, rows, kickstarting)
            for _ in range(config.epochs if minibatches else 0)
            for rows in np.array_split(self._generator.permutation(usable), minibatches)
        ]

        taken = config.batch_size * max(1, ranks.count() // self._workers)
        self.steps += taken
        self._remember(taken)
        if not metrics:
            return {}
        unexplained = rollout.advantages[usable].var()
        return {name: float(np.mean([one[name] for one in metrics])) for name in metrics[0]} | {
            "explained_variance": 1 - unexplained / (rollout.returns[usable].var() + 1e-8),
            "learning_rate": learning_rate,
        }

    def state(self) -> dict[str, Tensor]:
        """With the config and the steps, all that it takes to go on."""
        moments = {_MOMENT + key: tensor for key, tensor in self._optimizers.moments().items()}
        return self._networks().state_dict() | moments

    def restore(self, state: dict[str, Tensor]) -> None:
        weights = {key: tensor for key, tensor in state.items() if not key.startswith(_MOMENT)}
        kept = {key.split(".")[1] for key in weights if key.startswith("snapshots.")}
        self.snapshots = [deepcopy(self.average) for _ in kept]
        self._networks().load_state_dict(weights)
        self._optimizers.restore(
            {key.removeprefix(_MOMENT): one for key, one in state.items() if key not in weights}
        )

    @property
    def _learning_rate(self) -> float:
        return float(self.config.learning_rate / (1 + self.steps / self.config.decay_steps) ** 0.5)

    def _networks(self) -> nn.Module:
        snapshots = nn.ModuleList(self.snapshots)
        return nn.ModuleDict(
            {"network": self.network, "average": self.average, "snapshots": snapshots}
        )

    def _collect(self, teacher: Player | None) -> Rollout:
        config, generator = self.config, self._generator
        snapshot = self.snapshots[generator.integers(len(self.snapshots))]
        patient = config.patient_share * max(0, 1 - self.steps / config.patient_steps)
        collector = Collector(
            config, generator, self.opponents, self.network, snapshot, patient, teacher
        )
        with (
            seeded_globals(int(generator.integers(2**32))),
            Supervisor(config.move_time).watching(),
        ):
            return collector.collect(self._tables)

    def _descend(self, rollout: Rollout, rows: Array, kickstarting: float) -> dict[str, float]:
        config, network, features = self.config, self.network, rollout.features[rows]
        gains = rollout.advantages[rows] / rollout.stakes[rows]
        old_log_probs, advantages, returns, stakes = (
            on_device(array, config.device)
            for array in (
                rollout.log_probs[rows],
                (gains - gains.mean()) / (gains.std() + 1e-8),
                rollout.returns[rows],
                rollout.stakes[rows],
            )
        )
        policy = network.policy(features)
        log_ratio = _at(policy, policy.starts()[:-1] + rollout.choices[rows]) - old_log_probs
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip_coef, 1 + config.clip_coef)
        values = network.values(policy.context)
        informed = network.informed_values(policy.context, values, rollout.privileged[rows])
        errors = (torch.stack([values, informed]) - returns) / stakes

        terms = {
            "policy_loss": -torch.minimum(ratio * advantages, clipped * advantages).mean(),
            "value_loss": 0.5 * errors.square().mean(),
            "entropy": -policy.log_probs.exp().dot(policy.log_probs) / len(rows),
        }
        loss = (
            terms["policy_loss"]
            + config.vf_coef * terms["value_loss"]
            - config.ent_coef * terms["entropy"]
        )
        if config.timing_ent_coef:
            terms["timing_entropy"] = policy.timing_entropies().mean()
            loss = loss - config.timing_ent_coef * terms["timing_entropy"]
        if config.kl_coef:
            terms["kl_to_average"] = self._kl_to_average(policy, features)
            loss = loss + config.kl_coef * terms["kl_to_average"]
        if config.belief_coef:
            terms["belief_loss"] = self._belief_loss(policy, rollout.hidden[rows])
            loss = loss + config.belief_coef * terms["belief_loss"]
        if kickstarting:
            taught = np.flatnonzero(policy.actions == rollout.targets[rows][policy.owners])
            loss = loss - kickstarting * _at(policy, taught).sum() / len(rows)

        self._gradient.zero_()
        loss.backward()
        ranks.average(self._gradient)
        with torch.no_grad():
            terms["approx_kl"] = (ratio - 1 - log_ratio).mean()
            terms["clip_fraction"] = (ratio != clipped).float().mean()
            # In one piece, since each read from a GPU waits for it.
            norm, *metrics = torch.stack([self._gradient.norm(), *terms.values()]).tolist()
        if not np.isfinite(norm):
            raise FloatingPointError("the gradient is not finite")
        if norm > config.max_grad_norm:
            self._gradient *= config.max_grad_norm / norm
        self._optimizers.step(self._learning_rate)
        return dict(zip(terms, metrics, strict=True))

    def _kl_to_average(self, policy: Policy, features: Features) -> Tensor:
        """A pull towards its own recent past damps the circling of self-play."""
        count = max(1, round(KL_SHARE * len(features)))
        with torch.no_grad():
            magnet = self.average.policy(features.first(count)).log_probs
        own = policy.log_probs[: len(magnet)]
        return own.exp().dot(own - magnet) / count

    def _belief_loss(self, policy: Policy, hidden: Array) -> Tensor:
        assert isinstance(self.network, Network)
        classes = on_device(hidden, self.config.device).long()
        distances, jokers = (
            nn.functional.nll_loss(belief, classes[:, index], ignore_index=ABSENT)
            for index, belief in enumerate(self.network.beliefs(policy.context))
        )
        return distances + jokers

    @torch.no_grad()
    def _remember(self, taken: int) -> None:
        config = self.config
        share = min(1.0, taken / (config.average_over * self.steps))
        for mean, latest in zip(self.average.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(latest, share)
        if self.steps % config.snapshot_every < taken:
            self.snapshots = [*self.snapshots, deepcopy(self.average)][-config.snapshots_kept :]


def _at(policy: Policy, places: Array) -> Tensor:
    return policy.log_probs.index_select(0, on_device(places, policy.log_probs.device))


def _shared_gradient(network: AnyNetwork) -> Tensor:
    """All gradients in one tensor, which is averaged, clipped and cleared in one operation each."""
    parameters = list(network.parameters())
    sizes = [parameter.numel() for parameter in parameters]
    gradient = parameters[0].new_zeros(sum(sizes))
    for parameter, part in zip(parameters, gradient.split(sizes), strict=True):
        parameter.grad = part.view_as(parameter)
    return gradient
