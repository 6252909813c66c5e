"""The policy and its critic: one small network, shared by all cards, rulesets and table sizes."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from romme_env import FEATURE_NAMES, load_rules
from romme_env.core import actions
from romme_env.core.arrays import Array
from romme_env.core.cards import KINDS, MAX_SEATS
from romme_env.core.features import PRIVILEGED_NAMES, Features
from romme_env.core.observations import rule_inputs

# The names of the inputs, and the layers whose weights have a column for each.
INPUTS = FEATURE_NAMES | {"privileged": PRIVILEGED_NAMES}
READERS = {name: name for name in INPUTS} | {"film": "rules"}
# The belief: for each opponent, the cards that they must still exchange, and their jokers.
# The last class of each also holds all larger numbers.
DISTANCES, JOKER_COUNTS = 6, 3
BELIEFS = (MAX_SEATS - 1) * (DISTANCES + JOKER_COUNTS)
# One faint input among hundreds is averaged away, so FiLM reads how far each lies from `classic`.
LOUDNESS = 2.0
_CENTRE = rule_inputs(load_rules("classic"))

_CARD_ACTIONS = (actions.PLAY, actions.TAKE, actions.DISCARD)
_PLAIN_ACTIONS = (
    *(actions.DRAW, actions.PICKUP, actions.KNOCK, actions.PASS),
    *(actions.SUPER_ROMME, actions.PLAY_BEST, actions.END),
)
# For each action: its card, or KINDS if it has none, and its place among that card's scores.
_CARD_OF, _PLACE_OF = np.full(actions.ACTIONS, KINDS), np.zeros(actions.ACTIONS, np.int64)
_PLACE_OF[list(_PLAIN_ACTIONS)] = range(len(_PLAIN_ACTIONS))
for _place, _first in enumerate(_CARD_ACTIONS):
    _CARD_OF[_first : _first + KINDS], _PLACE_OF[_first : _first + KINDS] = range(KINDS), _place


class Policy(NamedTuple):
    """The legal actions of all decisions lie end to end: they are a twentieth of all actions."""

    owners: Array  # the decision of each
    actions: Array
    log_probs: Tensor
    context: Tensor  # of each decision, for the other heads

    def chances(self) -> Array:
        """By decision and action."""
        chances = np.zeros((len(self.context), actions.ACTIONS), np.float32)
        chances[self.owners, self.actions] = self.log_probs.detach().exp().cpu().numpy()
        return chances

    def starts(self) -> Array:
        """Where each decision's actions begin, and then where the last one's end."""
        return self.owners.searchsorted(np.arange(len(self.context) + 1))

    def draw(self, uniform: Array) -> Array:
        """The place of one sampled action for each decision, by a number from [0, 1)."""
        starts = self.starts()
        totals = np.zeros(len(self.actions) + 1)
        np.cumsum(self.log_probs.detach().exp().cpu().numpy(), dtype=float, out=totals[1:])
        low, high = totals[starts[:-1]], totals[starts[1:]]
        places = totals.searchsorted(low + uniform * (high - low), side="right") - 1
        return places.clip(starts[:-1], starts[1:] - 1)


class Network(nn.Module):
    """Embeds each card, pools the cards into a context, and scores each card in that context."""

    def __init__(self, width: int, blocks: int = 0) -> None:
        super().__init__()
        self.width, wide = width, 2 * width
        self.cards = nn.Linear(len(INPUTS["cards"]), width)
        self.summary = nn.Linear(len(INPUTS["summary"]), wide)
        self.rules = nn.Linear(len(INPUTS["rules"]), wide, bias=False)
        self.film = nn.Linear(len(INPUTS["rules"]), 2 * wide, bias=False)
        self.pool = nn.Linear(width, wide, bias=False)
        self.context = nn.Linear(wide, wide)
        self.blocks = nn.ModuleList(_Block(wide) for _ in range(blocks))
        self.query = nn.Linear(wide, width)
        self.key = nn.Linear(width, width, bias=False)
        self.card_head = nn.Linear(width, len(_CARD_ACTIONS))
        self.plain_head = nn.Linear(wide, len(_PLAIN_ACTIONS))
        self.value_head = nn.Linear(wide, 1)
        self.belief_head = nn.Linear(wide, BELIEFS)
        self.critic = nn.Linear(wide, width)
        self.privileged = nn.Linear(len(INPUTS["privileged"]), width, bias=False)
        self.critic_head = nn.Linear(width, 1)

    @torch.no_grad()
    def initialise(self, generator: torch.Generator) -> None:
        for name, parameter in self.named_parameters():
            # An option that training never met then adds no noise, and a new block changes nothing.
            if parameter.ndim == 1 or name.split(".")[-2] in ("rules", "film", "outer"):
                parameter.zero_()
            else:
                nn.init.orthogonal_(parameter, 0.01 if "head" in name else 1.0, generator)
        # Single marks are many, and random ones ruin a hand, so they start out rare.
        self.card_head.bias[:2] = -4.0
        self.plain_head.bias[_PLAIN_ACTIONS.index(actions.PLAY_BEST)] = 0.5

    def forward(self, features: Features) -> Policy:
        count, tensor = len(features), self._tensor
        holders = np.repeat(np.arange(count), features.counts)
        holder_of = tensor(holders)
        cards = self.cards(tensor(features.tokens)).relu_()
        pooled = cards.new_zeros(count, self.width).index_add_(0, holder_of, cards)
        pooled = pooled * tensor(np.maximum(features.counts[:, None], 1).astype(np.float32) ** -0.5)
        scale, shift = self._modulation(features)
        context = self.summary(tensor(features.summaries)) + self.pool(pooled)
        context = torch.addcmul(shift, context, scale).relu_()
        context = context + self.context(context).relu_()
        for block in self.blocks:
            context = block(context)
        cards = torch.addmm(
            self.query(context).index_select(0, holder_of), cards, self.key.weight.T
        )
        scores = torch.cat(
            [self.plain_head(context).flatten(), self.card_head(cards.relu_()).flatten()]
        )

        owners, legal = np.divmod(np.flatnonzero(features.masks.view(bool)), actions.ACTIONS)
        firsts = np.zeros((count, KINDS + 1), np.int32)  # where each card's scores begin
        firsts[:, KINDS] = np.arange(count) * len(_PLAIN_ACTIONS)
        firsts[holders, features.cards] = count * len(_PLAIN_ACTIONS) + np.arange(
            len(holders)
        ) * len(_CARD_ACTIONS)
        logits = scores.index_select(0, tensor(firsts[owners, _CARD_OF[legal]] + _PLACE_OF[legal]))
        return Policy(owners, legal, _log_softmax(logits, tensor(owners), count), context)

    def values(self, context: Tensor) -> Tensor:
        """From the seat's view alone."""
        return self.value_head(context)[:, 0]

    def informed_values(self, context: Tensor, values: Tensor, privileged: Array) -> Tensor:
        """The critic corrects those values by what it is told of the hidden cards."""
        informed = (self.critic(context) + self.privileged(self._tensor(privileged))).relu_()
        return values.detach() + self.critic_head(informed)[:, 0]

    def beliefs(self, context: Tensor) -> tuple[Tensor, Tensor]:
        """Log-probabilities of the distances and of the jokers, by decision, class and opponent."""
        logits = self.belief_head(context).view(len(context), -1, MAX_SEATS - 1)
        distances, jokers = logits.split([DISTANCES, JOKER_COUNTS], 1)
        return distances.log_softmax(1), jokers.log_softmax(1)

    def _modulation(self, features: Features) -> tuple[Tensor, Tensor]:
        """The rules scale and shift the context (FiLM: Perez and others, 2018)."""
        known = self.rules.in_features
        loud = (features.rules - _CENTRE)[:, :known] * np.float32(LOUDNESS)
        gain, offset = self.film(self._tensor(loud)).chunk(2, 1)
        scale, shift = 1 + gain, offset + self.rules(self._tensor(features.rules[:, :known]))
        if len(features.rules) == 1:
            return scale, shift
        rulesets = self._tensor(features.rulesets)
        return scale.index_select(0, rulesets), shift.index_select(0, rulesets)

    def _tensor(self, array: Array) -> Tensor:
        return torch.from_numpy(array).to(self.cards.weight.device)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, context: Tensor) -> Tensor:
        return context + self.outer(self.inner(context).relu_())


def _log_softmax(logits: Tensor, owners: Tensor, count: int) -> Tensor:
    """Within each decision."""
    zeros = logits.new_zeros(count)
    tops = zeros.scatter_reduce(0, owners, logits.detach(), "amax", include_self=False)
    shifted = logits - tops.index_select(0, owners)
    return shifted - zeros.index_add(0, owners, shifted.exp()).log().index_select(0, owners)
