"""Our network as a policy for sb3-contrib's MaskablePPO. It needs the extra `sb3`."""

from typing import Any

import torch
from gymnasium import spaces
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from agents.model.card_network import CardNetwork
from agents.model.policy import likeliest
from romme_env import InputError
from romme_env.core.observations import FEATURES


class CardPolicy(MaskableActorCriticPolicy):
    """For `Romme-v1`, or `sb3_env` with features. `policy_kwargs` may set `width` and `blocks`.

    `agents.save_agent(model.policy.network, path)` makes a player of it.
    """

    def __init__(
        self,
        observation_space: spaces.Space[Any],
        action_space: spaces.Space[Any],
        lr_schedule: Schedule,
        width: int = 32,
        blocks: int = 0,
        optimizer_class: type[torch.optim.Optimizer] = torch.optim.Adam,
        optimizer_kwargs: dict[str, Any] | None = None,
    ) -> None:
        if observation_space.shape != (FEATURES.size,):
            raise InputError(
                'CardPolicy reads the features, without a history: use "Romme-v1", '
                'or pass observation="features"'
            )
        self._size = {"width": width, "blocks": blocks}
        optimizer = {"optimizer_class": optimizer_class, "optimizer_kwargs": optimizer_kwargs}
        super().__init__(observation_space, action_space, lr_schedule, **optimizer)  # type: ignore[arg-type]

    @property
    def network(self) -> CardNetwork:
        """The `CardNetwork` that it trains."""
        return self.mlp_extractor.network  # type: ignore[return-value]

    def _build(self, lr_schedule: Schedule) -> None:
        self.mlp_extractor = _Extractor(CardNetwork(**self._size))  # type: ignore[assignment]
        # The network has its own heads.
        self.action_net = self.value_net = nn.Identity()  # type: ignore[assignment]
        settings = {"lr": lr_schedule(1), **self.optimizer_kwargs}
        self.optimizer = self.optimizer_class(self.parameters(), **settings)

    def _predict(
        self, observation: Any, deterministic: bool = False, action_masks: Any = None
    ) -> Tensor:
        """A deterministic move is the one that the saved agent would make."""
        if not deterministic:
            return super()._predict(observation, False, action_masks)
        choices: Any = self.get_distribution(observation, action_masks)
        return torch.from_numpy(likeliest(choices.distribution.probs.cpu().numpy()))

    def _get_constructor_parameters(self) -> dict[str, Any]:
        kept = ("observation_space", "action_space", "lr_schedule", "optimizer_class")
        inherited = super()._get_constructor_parameters()
        return {key: inherited[key] for key in (*kept, "optimizer_kwargs")} | self._size


class _Extractor(nn.Module):
    def __init__(self, network: CardNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        logits, values = self.network(features)
        return logits, values[:, None]

    def forward_actor(self, features: Tensor) -> Tensor:
        return self.forward(features)[0]

    def forward_critic(self, features: Tensor) -> Tensor:
        return self.forward(features)[1]
