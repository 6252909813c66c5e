"""Masked PPO against a mix of itself, its past and the bots."""

from collections import defaultdict
from copy import deepcopy
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from agents import ranks
from agents.model.network import Network
from agents.training.config import Config
from agents.training.rollouts import NO_TARGET, Collector, Rollout, Target
from romme_env import Bot, Rules


class Learner:
    """All that changes in training. Nothing here looks at a clock, so a seed fixes the weights."""

    def __init__(
        self,
        config: Config,
        rulesets: list[Rules],
        network: Network,
        steps: int = 0,
        target: Target = None,
    ) -> None:
        self.config, self.steps, self.target = config, steps, target
        self.network = network.to(config.device)
        # The agent that is saved and evaluated. Averaging does the work of a final annealing,
        # without having to know when the run ends.
        self.average = deepcopy(self.network)
        self.snapshots = [deepcopy(self.network)]
        self.optimizer = torch.optim.Adam(self.network.parameters(), eps=1e-5, fused=True)
        # With the steps in the seed, a resumed run meets new deals.
        self._generator = np.random.default_rng([config.seed, steps, ranks.rank()])
        sizes: list[list[Any]] = [[config.players], *(one.players for one in config.also)]
        self._collectors = [
            Collector(config, rules, players, int(self._generator.integers(2**63)), target)
            for rules, table_sizes in zip(rulesets, sizes, strict=True)
            for players in table_sizes
        ]

    def iterate(self) -> dict[str, float]:
        """One rollout and the learning from it. Returns the metrics to plot."""
        config = self.config
        snapshot = self.snapshots[self._generator.integers(len(self.snapshots))]
        patient = config.patient_share * max(0, 1 - self.steps / config.patient_steps)
        kickstarting = max(0, 1 - self.steps / config.teacher_steps) ** 2 if config.teacher else 0
        teacher = Bot(config.teacher) if config.teacher and kickstarting else None
        collectors = self._generator.permutation(len(self._collectors) * config.tables_at_once)
        rollout = Rollout.join(
            [
                self._collectors[index].collect(
                    self.network,
                    snapshot,
                    round(patient * config.num_games),
                    teacher,
                )
                for index in collectors[: config.tables_at_once] % len(self._collectors)
            ]
        )
        usable = np.flatnonzero(rollout.is_usable)

        learning_rate = config.learning_rate / (1 + self.steps / config.decay_steps) ** 0.5
        self.optimizer.param_groups[0]["lr"] = learning_rate
        # All ranks take the same number of steps, each of at least two decisions.
        fewest = min(ranks.gather(len(usable)))
        minibatches = min(max(1, round(fewest / config.minibatch_size)), fewest // 2)
        metrics = [
            self._descend(rollout, rows, kickstarting)
            for _ in range(config.epochs if minibatches else 0)
            for rows in np.array_split(self._generator.permutation(usable), minibatches)
        ]

        self.steps += config.batch_size * ranks.count()
        self._remember()
        if not metrics:
            return {}
        unexplained = rollout.advantages[usable].var()
        return {name: float(np.mean([one[name] for one in metrics])) for name in metrics[0]} | {
            "explained_variance": 1 - unexplained / (rollout.returns[usable].var() + 1e-8),
            "learning_rate": learning_rate,
        }

    def state(self) -> dict[str, Tensor]:
        """With the config and the steps, all that it takes to go on."""
        moments = {
            f"optimizer.{moment}.{name}": tensor
            for name, parameter in self.network.named_parameters()
            for moment, tensor in self.optimizer.state.get(parameter, {}).items()
        }
        return self._networks().state_dict() | moments

    def restore(self, state: dict[str, Tensor]) -> None:
        indices = {name: index for index, (name, _) in enumerate(self.network.named_parameters())}
        moments: dict[int, dict[str, Tensor]] = defaultdict(dict)
        weights = {}
        for key, tensor in state.items():
            if key.startswith("optimizer."):
                _, moment, name = key.split(".", 2)
                moments[indices[name]][moment] = tensor
            else:
                weights[key] = tensor
        kept = {key.split(".")[1] for key in weights if key.startswith("snapshots.")}
        self.snapshots = [deepcopy(self.network) for _ in kept]
        self._networks().load_state_dict(weights)
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})

    def _networks(self) -> nn.Module:
        snapshots = nn.ModuleList(self.snapshots)
        return nn.ModuleDict(
            {"network": self.network, "average": self.average, "snapshots": snapshots}
        )

    def _descend(self, rollout: Rollout, rows: np.ndarray, kickstarting: float) -> dict[str, float]:
        config = self.config
        actions, old_log_probs, advantages, returns = (
            torch.as_tensor(array[rows], device=config.device)
            for array in (rollout.actions, rollout.log_probs, rollout.advantages, rollout.returns)
        )
        log_probs, values = self.network(rollout.features[rows], rollout.privileged[rows])
        log_ratio = log_probs.gather(1, actions[:, None])[:, 0] - old_log_probs
        ratio = log_ratio.exp()
        clipped = ratio.clamp(1 - config.clip_coef, 1 + config.clip_coef)
        advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

        policy_loss = -torch.minimum(ratio * advantages, clipped * advantages).mean()
        value_loss = 0.5 * (values - returns).square().mean()
        entropy = -(log_probs.softmax(1) * log_probs).sum(1).mean()
        loss = policy_loss + config.vf_coef * value_loss - config.ent_coef * entropy
        if kickstarting:
            targets = torch.as_tensor(rollout.targets[rows], device=config.device)
            misses = nn.functional.nll_loss(
                log_probs, targets, ignore_index=NO_TARGET, reduction="none"
            )
            loss = loss + kickstarting * misses.mean()

        self.optimizer.zero_grad()
        loss.backward()
        ranks.average([one.grad for one in self.network.parameters() if one.grad is not None])
        norm = nn.utils.clip_grad_norm_(self.network.parameters(), config.max_grad_norm)
        if not norm.isfinite():
            raise FloatingPointError("the gradient is not finite")
        self.optimizer.step()
        return {
            "policy_loss": policy_loss.item(),
            "value_loss": value_loss.item(),
            "entropy": entropy.item(),
            "approx_kl": (ratio - 1 - log_ratio).mean().item(),
            "clip_fraction": (ratio != clipped).float().mean().item(),
        }

    @torch.no_grad()
    def _remember(self) -> None:
        config, taken = self.config, self.config.batch_size * ranks.count()
        share = min(1.0, taken / (config.average_over * self.steps))
        for mean, latest in zip(self.average.parameters(), self.network.parameters(), strict=True):
            mean.lerp_(latest, share)
        if self.steps % config.snapshot_every < taken:
            self.snapshots = [*self.snapshots, deepcopy(self.average)][-config.snapshots_kept :]
