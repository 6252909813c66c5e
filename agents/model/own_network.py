"""A user's network, behind the methods that the trainer calls. See docs/training.md."""

from typing import Any, TypeAlias

import torch
from torch import Tensor, nn

from agents.code import ClassFile, class_file
from agents.model.devices import on_device
from agents.model.network import Network
from agents.model.policy import Policy, legal_in
from agents.supervision import decide, set_up
from romme_env import ACTIONS, InputError
from romme_env.core.arrays import Array
from romme_env.core.errors import quoted
from romme_env.core.features import PRIVILEGED_NAMES, Features
from romme_env.core.observations import FEATURES
from romme_env.sim.driver import raised

CRITIC_WIDTH = 32
NetworkClass: TypeAlias = str | ClassFile | type


class OwnNetwork(nn.Module):
    """The privileged critic is ours, so the user's module never sees a hidden card."""

    def __init__(self, named: NetworkClass, seed: int = 0) -> None:
        super().__init__()
        self._name, kind = name_of_network(named), _class_of(named)
        with torch.random.fork_rng([]):
            torch.manual_seed(seed)
            try:
                self.own = set_up(self._name, kind)
            except Exception as error:
                raise InputError(f"{self._name} could not be made: {raised(error)}") from error
            self.critic = nn.Sequential(
                nn.Linear(1 + len(PRIVILEGED_NAMES), CRITIC_WIDTH),
                nn.ReLU(),
                nn.Linear(CRITIC_WIDTH, 1),
            )
        self.eval()  # PPO compares two passes over one decision, which dropout would part
        with torch.no_grad():
            self(torch.zeros(2, FEATURES.size))

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        try:
            answer = decide(self._name, self.own, features)
        except Exception as error:
            raise InputError(f"{self._name} raised {raised(error)}") from error
        parts = answer if isinstance(answer, tuple | list) else [answer]
        shapes = [tuple(getattr(part, "shape", ())) for part in parts]
        count = len(features)
        if shapes not in ([(count, ACTIONS), value] for value in ((count,), (count, 1))):
            raise InputError(
                f"{self._name}.forward must give logits of shape ({count}, {ACTIONS}) and values "
                f"of shape ({count},), not {' and '.join(map(str, shapes))}"
            )
        return parts[0], parts[1].reshape(count)

    def policy(self, features: Features) -> Policy:
        owners, legal = legal_in(features.masks)
        logits, values = self(self._tensor(features.spread(FEATURES.blank(len(features)))))
        chosen = logits.flatten().index_select(0, self._tensor(owners * ACTIONS + legal))
        return Policy.of(owners, legal, chosen, values[:, None])

    def values(self, context: Tensor) -> Tensor:
        return context[:, 0]

    def informed_values(self, context: Tensor, values: Tensor, privileged: Array) -> Tensor:
        told = torch.cat([context.detach(), self._tensor(privileged)], 1)
        return values.detach() + self.critic(told)[:, 0]

    def _tensor(self, array: Array) -> Tensor:
        return on_device(array, next(self.critic.parameters()).device)


AnyNetwork: TypeAlias = Network | OwnNetwork


def name_of_network(named: NetworkClass) -> str:
    return named.__qualname__ if isinstance(named, type) else str(named)


def _class_of(named: Any) -> type:
    found = class_file(named) if isinstance(named, str) else named
    kind = found.load() if isinstance(found, ClassFile) else found
    if not (isinstance(kind, type) and issubclass(kind, nn.Module)):
        text = name_of_network(named)
        raise InputError(
            f"a network is a subclass of torch.nn.Module, or file.py:Class, not {quoted(text)}"
        )
    return kind
