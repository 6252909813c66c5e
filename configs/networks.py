"""Two networks for `network = "networks.py:Class"`. docs/training.md has the protocol."""

import torch
from torch import Tensor, nn

from romme_env import ACTIONS, FEATURE_FIELDS, FEATURE_NAMES, observation_field


class MLP(nn.Module):
    """The plainest one. It has to learn each card apart, so it learns slowly."""

    def __init__(self, width: int = 128) -> None:
        super().__init__()
        inputs = FEATURE_FIELDS["action_mask"].slice.stop
        self.layers = nn.Sequential(
            nn.Linear(inputs, width), nn.ReLU(), nn.Linear(width, ACTIONS + 1)
        )

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        outputs = self.layers(features)
        return outputs[:, :ACTIONS], outputs[:, ACTIONS]


class Transformer(nn.Module):
    """The cards attend to each other, and to one token for the summary and the rules."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        others = len(FEATURE_NAMES["summary"]) + FEATURE_FIELDS["rules"].shape[0]
        self.card, self.whole = (
            nn.Linear(len(FEATURE_NAMES["cards"]), width),
            nn.Linear(others, width),
        )
        self.attention = nn.TransformerEncoderLayer(width, 4, 2 * width, 0.0, batch_first=True)
        self.with_card, self.without_card = nn.Linear(width, 3), nn.Linear(width, 8)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        cards = observation_field(features, "cards")
        whole = torch.cat([observation_field(features, name) for name in ("summary", "rules")], 1)
        tokens = torch.cat([self.whole(whole)[:, None], self.card(cards)], 1)
        is_absent = nn.functional.pad(~cards.any(2), (1, 0))
        tokens = self.attention(tokens, src_key_padding_mask=is_absent)
        play, take, discard = self.with_card(tokens[:, 1:]).unbind(2)
        first, best, end, value = self.without_card(tokens[:, 0]).split([5, 1, 1, 1], 1)
        return torch.cat([first, play - 4, take - 4, best, discard, end], 1), value[:, 0]
