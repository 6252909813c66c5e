"""The policy and its critic: one small network, shared by all cards, rulesets and table sizes."""

import numpy as np
import torch
from torch import Tensor, nn

from romme_env import FEATURE_NAMES
from romme_env.core import actions
from romme_env.core.arrays import Array
from romme_env.core.features import PRIVILEGED_NAMES, Features

# The layers that read features, with the name of each of their weights' columns.
INPUTS = FEATURE_NAMES | {"privileged": PRIVILEGED_NAMES}

_CARD_ACTIONS = (actions.PLAY, actions.TAKE, actions.DISCARD)
_PLAIN_ACTIONS = (
    *(actions.DRAW, actions.PICKUP, actions.KNOCK, actions.PASS),
    *(actions.SUPER_ROMME, actions.PLAY_BEST, actions.END),
)
# Finite, so that an illegal action adds 0 to the entropy and not NaN.
_ILLEGAL = -1e9


class Network(nn.Module):
    """Embeds each card, pools the cards into a context, and scores each card in that context."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.cards = nn.Linear(len(INPUTS["cards"]), width)
        self.summary = nn.Linear(len(INPUTS["summary"]), 2 * width)
        self.rules = nn.Linear(len(INPUTS["rules"]), 2 * width, bias=False)
        self.pool = nn.Linear(width, 2 * width, bias=False)
        self.context = nn.Linear(2 * width, 2 * width)
        self.query = nn.Linear(2 * width, width)
        self.key = nn.Linear(width, width, bias=False)
        self.card_head = nn.Linear(width, len(_CARD_ACTIONS))
        self.plain_head = nn.Linear(2 * width, len(_PLAIN_ACTIONS))
        self.value_head = nn.Linear(2 * width, 1)
        self.critic = nn.Linear(2 * width, width)
        self.privileged = nn.Linear(len(INPUTS["privileged"]), width, bias=False)
        self.critic_head = nn.Linear(width, 1)

    @torch.no_grad()
    def initialise(self, generator: torch.Generator) -> None:
        for name, parameter in self.named_parameters():
            if parameter.ndim == 1:
                parameter.zero_()
            else:
                nn.init.orthogonal_(parameter, 0.01 if "head" in name else 1.0, generator)
        # An option that training never met then adds no noise.
        self.rules.weight.zero_()
        # Single marks are many, and random ones ruin a hand, so they start out rare.
        self.card_head.bias[:2] = -4.0
        self.plain_head.bias[_PLAIN_ACTIONS.index(actions.PLAY_BEST)] = 0.5

    def forward(self, features: Features, privileged: Array | None = None) -> tuple[Tensor, Tensor]:
        """The log-probability of every action, and the value, for each decision.

        With privileged inputs, the values have two rows: the seat's own, and the informed critic's.
        """
        device, count = self.cards.weight.device, len(features.counts)

        def tensor(array: object) -> Tensor:
            return torch.as_tensor(array, device=device)

        owners = tensor(np.repeat(np.arange(count), features.counts))
        cards = self.cards(tensor(features.tokens)).relu_()
        pooled = cards.new_zeros(count, self.width).index_add_(0, owners, cards)
        pooled = pooled * tensor(np.maximum(features.counts[:, None], 1).astype(np.float32) ** -0.5)
        rules = self.rules(tensor(features.rules[:, : self.rules.in_features]))
        context = self.summary(tensor(features.summaries)) + self.pool(pooled)
        context = (context + rules.index_select(0, tensor(features.rulesets))).relu_()
        context = context + self.context(context).relu_()
        cards = (self.key(cards) + self.query(context).index_select(0, owners)).relu_()

        # Flat indices are much quicker than pairs of them.
        starts = np.arange(count) * actions.ACTIONS
        by_card = (np.repeat(starts, features.counts) + features.cards)[:, None] + _CARD_ACTIONS
        places = np.concatenate([by_card.ravel(), (starts[:, None] + _PLAIN_ACTIONS).ravel()])
        scores = torch.cat([self.card_head(cards).flatten(), self.plain_head(context).flatten()])
        logits = tensor((features.masks == 0) * np.float32(_ILLEGAL))
        logits = logits.view(-1).scatter_add(0, tensor(places), scores).view(logits.shape)
        values = self.value_head(context)[:, 0]
        if privileged is not None:
            informed = (self.critic(context) + self.privileged(tensor(privileged))).relu_()
            values = torch.stack([values, values.detach() + self.critic_head(informed)[:, 0]])
        return logits.log_softmax(1), values
