"""The policy and its critic: one small network, shared by all cards, rulesets and table sizes."""

import numpy as np
import torch
from torch import Tensor, nn

from agents.model.devices import on_device
from agents.model.policy import Policy, legal_in
from romme_env import FEATURE_FIELDS, FEATURE_NAMES, load_rules
from romme_env.core import actions
from romme_env.core.arrays import Array
from romme_env.core.cards import KINDS, MAX_SEATS
from romme_env.core.features import DISTANCES, JOKER_COUNTS, PRIVILEGED_NAMES, Features
from romme_env.core.observations import rule_inputs

# The names of the inputs, and the layers whose weights have a column for each.
INPUTS = FEATURE_NAMES | {"privileged": PRIVILEGED_NAMES}
READERS = {name: name for name in INPUTS} | {"film": "rules"}
BELIEFS = (MAX_SEATS - 1) * (DISTANCES + JOKER_COUNTS)
# One faint input among hundreds is averaged away, so FiLM reads how far each lies from `classic`.
RULE_INPUT_GAIN = 2.0
_CENTRE = rule_inputs(load_rules("classic"))[: len(INPUTS["rules"])]
ILLEGAL = -1e9
_POINTS = INPUTS["cards"].index("points")  # it is 0 only in the row of an absent card

_CARD_ACTIONS = (actions.PLAY, actions.TAKE, actions.DISCARD)
PLAIN_ACTIONS = (
    *(actions.DRAW, actions.PICKUP, actions.KNOCK, actions.PASS),
    *(actions.SUPER_ROMME, actions.PLAY_BEST, actions.END),
)
# For each action: its card, or KINDS if it has none, and its place among that card's scores.
_CARD_OF, _PLACE_OF = np.full(actions.ACTIONS, KINDS), np.zeros(actions.ACTIONS, np.int64)
_PLACE_OF[list(PLAIN_ACTIONS)] = range(len(PLAIN_ACTIONS))
for _place, _first in enumerate(_CARD_ACTIONS):
    _CARD_OF[_first : _first + KINDS], _PLACE_OF[_first : _first + KINDS] = range(KINDS), _place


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
        self.plain_head = nn.Linear(wide, len(PLAIN_ACTIONS))
        self.value_head = nn.Linear(wide, 1)
        self.belief_head = nn.Linear(wide, BELIEFS)
        self.critic = nn.Linear(wide, width)
        self.privileged = nn.Linear(len(INPUTS["privileged"]), width, bias=False)
        self.critic_head = nn.Linear(width, 1)
        self.centre: Tensor
        self.register_buffer("centre", torch.tensor(_CENTRE), persistent=False)
        self.places: Tensor  # of each action among all scores
        places = torch.tensor(_CARD_OF * len(_CARD_ACTIONS) + _PLACE_OF)
        self.register_buffer("places", places, persistent=False)

    @torch.no_grad()
    def initialise(self, generator: torch.Generator | None) -> None:
        for name, parameter in self.named_parameters():
            # An option that training never met then adds no noise, and a new block changes nothing.
            if parameter.ndim == 1 or name.split(".")[-2] in ("rules", "film", "outer"):
                parameter.zero_()
            else:
                nn.init.orthogonal_(parameter, 0.01 if "head" in name else 1.0, generator)
        # Single marks are many, and random ones ruin a hand, so they start out rare.
        self.card_head.bias[:2] = -4.0
        self.plain_head.bias[PLAIN_ACTIONS.index(actions.PLAY_BEST)] = 0.5

    def hidden_matrices(self) -> list[str]:
        """By name: all but the heads, and those that read the rules, which often never vary."""
        return [
            name
            for name, weight in self.named_parameters()
            if weight.ndim == 2 and "head" not in name and not name.startswith(("rules", "film"))
        ]

    @torch.no_grad()
    def ignore(self, names: set[str]) -> None:
        """The weights of these inputs become zero, and learning leaves them so."""
        for layer, kind in READERS.items():
            weight = self.get_parameter(f"{layer}.weight")
            is_read = weight.new_tensor([name not in names for name in INPUTS[kind]])
            weight.mul_(is_read).register_hook(is_read.mul)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Masked logits and values for these `features`. It is pure torch, for export."""
        rows = features.reshape(-1, features.shape[-1])
        tokens, summary, rules, mask = (rows[:, one.slice] for one in FEATURE_FIELDS.values())
        tokens = tokens.reshape(-1, KINDS, self.cards.in_features)
        is_there = (tokens[..., _POINTS, None] != 0).float()
        cards = self.cards(tokens).relu() * is_there
        pooled = cards.sum(1) * is_there.sum(1).clamp(min=1).rsqrt()
        context = self._context(summary, pooled, *self._modulation(rules))
        by_card = self.card_head((self.query(context)[:, None] + self.key(cards)).relu())
        scores = torch.cat([by_card.flatten(1), self.plain_head(context)], 1)
        logits = scores.index_select(1, self.places).masked_fill(mask == 0, ILLEGAL)
        leading = features.shape[:-1]
        return logits.reshape(*leading, actions.ACTIONS), self.values(context).reshape(leading)

    def policy(self, features: Features) -> Policy:
        """The same from packed features, with no work for absent cards and illegal actions."""
        count, tensor = len(features), self._tensor
        holders = np.repeat(np.arange(count), features.counts)
        holder_of = tensor(holders)
        cards = self.cards(tensor(features.tokens)).relu_()
        pooled = cards.new_zeros(count, self.width).index_add_(0, holder_of, cards)
        pooled = pooled * tensor(np.maximum(features.counts[:, None], 1).astype(np.float32) ** -0.5)
        scale, shift = self._modulation(tensor(features.rules))
        if len(features.rules) > 1:
            scale, shift = (
                one.index_select(0, tensor(features.rulesets)) for one in (scale, shift)
            )
        context = self._context(tensor(features.summaries), pooled, scale, shift)
        cards = torch.addmm(
            self.query(context).index_select(0, holder_of), cards, self.key.weight.T
        )
        scores = torch.cat(
            [self.plain_head(context).flatten(), self.card_head(cards.relu_()).flatten()]
        )

        owners, legal = legal_in(features.masks)
        firsts = np.zeros((count, KINDS + 1), np.int32)  # where each card's scores begin
        firsts[:, KINDS] = np.arange(count) * len(PLAIN_ACTIONS)
        places = np.arange(len(holders)) * len(_CARD_ACTIONS)
        firsts[holders, features.cards] = count * len(PLAIN_ACTIONS) + places
        logits = scores.index_select(0, tensor(firsts[owners, _CARD_OF[legal]] + _PLACE_OF[legal]))
        return Policy.of(owners, legal, logits, context)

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

    def _context(self, summary: Tensor, pooled: Tensor, scale: Tensor, shift: Tensor) -> Tensor:
        context = torch.addcmul(shift, self.summary(summary) + self.pool(pooled), scale).relu_()
        context = context + self.context(context).relu_()
        for block in self.blocks:
            context = block(context)
        return context

    def _modulation(self, rules: Tensor) -> tuple[Tensor, Tensor]:
        """The rules scale and shift the context (FiLM: Perez and others, 2018)."""
        known = rules[:, : self.rules.in_features]
        gain, offset = self.film((known - self.centre) * RULE_INPUT_GAIN).chunk(2, 1)
        return 1 + gain, offset + self.rules(known)

    def _tensor(self, array: Array) -> Tensor:
        return on_device(array, self.cards.weight.device)


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.inner, self.outer = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, context: Tensor) -> Tensor:
        return context + self.outer(self.inner(context).relu_())
