"""Our network for other trainers. docs/libraries.md has their recipes."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from agents.model import checkpoints
from agents.model.experience import Experience
from agents.model.network import INPUTS, PLAIN_ACTIONS, Network
from romme_env import InputError, load_rules
from romme_env.core.actions import PLAY_BEST
from romme_env.core.errors import quoted, whole_number
from romme_env.core.files import naming
from romme_env.core.rules import DEFAULT_PRESET, RulesLike

# The inputs that make laying urgent, and the weight that turns each into 1.
_URGENCY = {"best.goes_out": 1 / 3, "counters.opened[0]": 1.0, "end.shortest_at_most[2]": 1.0}
_RELUCTANCE = 5.0  # in logits


class CardNetwork(Network):
    """From `observation="features"` to masked logits and values, with one set of weights for all
    cards.

    It starts out reluctant to open unless that is urgent, and may unlearn this. Waiting pays only
    after many declined openings in a row, which random exploration does not find.

    `width` is the size of a card's embedding, and `blocks` the number of further residual layers.
    """

    def __init__(self, width: int = 32, blocks: int = 0) -> None:
        super().__init__(
            whole_number("width", width, 4, 1024), whole_number("blocks", blocks, 0, 16)
        )
        self.initialise(None)
        with torch.no_grad():  # the first unit of the context measures the urgency
            for layer in (self.summary, self.pool, self.context):
                layer.weight[0] = 0
            for name, weight in _URGENCY.items():
                self.summary.weight[0, INPUTS["summary"].index(name)] = weight
            self.plain_head.weight[PLAIN_ACTIONS.index(PLAY_BEST), 0] = _RELUCTANCE
            self.plain_head.bias[PLAIN_ACTIONS.index(PLAY_BEST)] -= _RELUCTANCE
            self.card_head.bias[:2] -= _RELUCTANCE


class _Half(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def _outputs(self, features: Any) -> Any:
        return self.network(torch.as_tensor(features, device=self.network.centre.device))


class Actor(_Half):
    """The logits of a `network`, for TorchRL and Tianshou."""

    def forward(self, features: Any, state: Any = None, info: Any = None) -> tuple[Tensor, Any]:
        """Masked logits for these `features`. Tianshou also passes a `state` and an `info`."""
        return self._outputs(features)[0], state


class Critic(_Half):
    """The values of a `network`, for TorchRL and Tianshou."""

    def forward(self, features: Any) -> Tensor:
        """Values for these `features`, with the last axis of length 1 that they expect."""
        return self._outputs(features)[1].unsqueeze(-1)


def save_agent(
    network: Network,
    path: str | os.PathLike[str],
    rules: RulesLike | Sequence[RulesLike] = DEFAULT_PRESET,
) -> None:
    """Saves `network` at `path`, as a player for every command and a start for `--init`.

    `rules` are those that it was trained on. It warns when it plays others.
    """
    if not isinstance(network, Network):
        raise InputError(f"save_agent takes a CardNetwork, not {quoted(type(network).__name__)}")
    listed: Any = rules if isinstance(rules, list | tuple) else [rules]
    experience = Experience([load_rules(one) for one in listed or [None]])
    with naming(path):
        header = {"config": {"habit": None}, **experience.as_data()}
        checkpoints.save(Path(path), network.state_dict(), header)
