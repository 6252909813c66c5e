"""Muon for the hidden layers of the built-in network, and Adam for all other weights."""

from collections import defaultdict

import torch
from torch import Tensor

from agents.model.network import Network
from agents.model.own_network import AnyNetwork

MOMENTUM = 0.95
STEP_SIZE = 0.5  # the root mean square of a matrix's step, in units of the learning rate
# Jordan and others (2024) chose these, to take singular values near 1 in five rounds.
_NEWTON_SCHULZ, _ROUNDS = (3.4445, -4.7750, 2.0315), 5


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum of each matrix.

    `torch.optim.Muon` computes in bfloat16, which takes five times as long on most CPUs.
    """

    def __init__(self, matrices: list[torch.nn.Parameter]) -> None:
        super().__init__([{"params": matrices}], {"lr": 0.0})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for matrix in group["params"]:
            momentum = self.state[matrix].setdefault("exp_avg", torch.zeros_like(matrix))
            momentum.lerp_(matrix.grad, 1 - MOMENTUM)
            direction = orthogonalised(matrix.grad.lerp(momentum, MOMENTUM))  # Nesterov
            matrix.add_(direction, alpha=-group["lr"] * STEP_SIZE * max(matrix.shape) ** 0.5)


def orthogonalised(matrix: Tensor) -> Tensor:
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    (linear, cubic, quintic), matrix = _NEWTON_SCHULZ, matrix / (matrix.norm() + 1e-7)
    for _ in range(_ROUNDS):
        gram = matrix @ matrix.T
        powers = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, powers, matrix, beta=linear)
    return matrix


class Optimizers:
    """Their moments are stored by the names of the weights."""

    def __init__(self, network: AnyNetwork, kind: str) -> None:
        self._weights = dict(network.named_parameters())
        hidden = (
            network.hidden_matrices() if kind == "muon" and isinstance(network, Network) else []
        )
        others = [weight for name, weight in self._weights.items() if name not in hidden]
        self._adam = torch.optim.Adam(others, eps=1e-5, fused=True)
        self._muon = Muon([self._weights[name] for name in hidden])

    def step(self, learning_rate: float) -> None:
        for optimizer in (self._adam, self._muon):
            optimizer.param_groups[0]["lr"] = learning_rate
            optimizer.step()

    def moments(self) -> dict[str, Tensor]:
        states = self._adam.state | self._muon.state
        return {
            f"{moment}.{name}": tensor
            for name, weight in self._weights.items()
            for moment, tensor in states.get(weight, {}).items()
        }

    def restore(self, moments: dict[str, Tensor]) -> None:
        stored: dict[Tensor, dict[str, Tensor]] = defaultdict(dict)
        for key, tensor in moments.items():
            moment, name = key.split(".", 1)
            stored[self._weights[name]][moment] = tensor
        for optimizer in (self._adam, self._muon):
            weights = enumerate(optimizer.param_groups[0]["params"])
            state = {index: stored[weight] for index, weight in weights if weight in stored}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
