"""A distribution over the legal actions of many decisions."""

from typing import NamedTuple, Self

import numpy as np
from torch import Tensor

from agents.model.devices import on_device
from romme_env.core import actions
from romme_env.core.arrays import Array

# The first action of each kind: all cards to play are one kind, and so on.
_KINDS = np.array(
    [
        *range(actions.PLAY),
        actions.PLAY,
        actions.TAKE,
        actions.PLAY_BEST,
        actions.DISCARD,
        actions.END,
    ]
)
_KIND_OF = np.searchsorted(_KINDS, np.arange(actions.ACTIONS), side="right") - 1
_TAKES_OFFER_OR_LAYS = np.isin(
    range(actions.ACTIONS), [actions.PICKUP, actions.KNOCK, *range(actions.PLAY, actions.DISCARD)]
)
_TINY = 1e-12


class Policy(NamedTuple):
    """The legal actions of all decisions lie end to end: they are a twentieth of all actions."""

    owners: Array  # the decision of each
    actions: Array
    log_probs: Tensor
    context: Tensor  # of each decision, for the other heads

    @classmethod
    def of(cls, owners: Array, legal: Array, logits: Tensor, context: Tensor) -> Self:
        """Takes the softmax within each decision."""
        zeros, index = logits.new_zeros(len(context)), on_device(owners, logits.device)
        tops = zeros.scatter_reduce(0, index, logits.detach(), "amax", include_self=False)
        shifted = logits - tops.index_select(0, index)
        sums = zeros.index_add(0, index, shifted.exp())
        return cls(owners, legal, shifted - sums.log().index_select(0, index), context)

    def chances(self) -> Array:
        """By decision and action."""
        chances = np.zeros((len(self.context), actions.ACTIONS), np.float32)
        chances[self.owners, self.actions] = self.log_probs.detach().exp().cpu().numpy()
        return chances

    def timing_entropies(self) -> Tensor:
        """Of each decision's choice whether to lay cards, or whether to take the one on offer."""
        index = on_device(
            2 * self.owners + _TAKES_OFFER_OR_LAYS[self.actions], self.log_probs.device
        )
        shares = self.log_probs.new_zeros(2 * len(self.context))
        shares = shares.index_add(0, index, self.log_probs.exp()).view(-1, 2)
        return -(shares * shares.clamp(min=_TINY).log()).sum(1)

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


def legal_in(masks: Array) -> tuple[Array, Array]:
    """The owners and the actions of a `Policy`."""
    return np.divmod(np.flatnonzero(masks.view(bool)), actions.ACTIONS)


def likeliest(chances: Array) -> Array:
    """The likeliest action of the likeliest kind.

    Otherwise one way to lay cards would outvote ten ways to hold them.
    """
    kinds = np.add.reduceat(chances, _KINDS, axis=1).argmax(axis=1)
    return (chances * (kinds[:, None] == _KIND_OF)).argmax(axis=1)
