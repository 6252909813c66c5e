"""A player who checks another's moves against playouts. Nothing here imports torch."""

import hashlib
from collections.abc import Callable
from copy import deepcopy
from typing import Any

import numpy as np

from agents.playouts import margins_after
from romme_env import InputError, Turn, Views
from romme_env.core.actions import (
    ACTIONS,
    DISCARD,
    END,
    PLAY,
    PLAY_BEST,
    SUPER_ROMME,
    checked_action,
)
from romme_env.core.arrays import Array
from romme_env.core.errors import whole_number
from romme_env.core.rounds import LARGEST_SEED
from romme_env.players import (
    AssessingPlayer,
    PlayerLike,
    StatefulPlayer,
    as_player,
    ask,
    fingerprint_of,
    name_of,
)
from romme_env.players.strategies import WithHabit, with_habits_of
from romme_env.sim.rewards import reward_scale

DEFAULT_BASE = "expert"
DEFAULT_PLAYOUTS = 1000
FEWEST_PLAYOUTS, MOST_PLAYOUTS = 50, 100_000
DISCARDS_TRIED = 3
STAGES = 5
FEWEST_SAMPLES = 10  # to trust their spread
# In standard errors. The base's move is usually right, so another has to be clearly ahead.
CONVINCING, BEYOND_DOUBT = 1.2, 2.7
PATIENCE = 0.5  # with an agent, whose rivals start with a handicap
# Whether to lay cards is worth tens of points, but a draw or a discard seldom more than one. Those
# get a share of the budget, which is enough to catch a blunder.
ROUTINE_SHARE = 0.25
# A discard that an agent's policy makes less likely than this is not worth playouts.
LEAST_CHANCE = 0.05
# The lead, in the unit of rewards, that outweighs each factor of e in an agent's odds against a
# move. The worth of a draw lies in the own hand, where playouts are right. That of other moves
# lies in the hidden hands, of which the policy knows more than the samples do.
DRAW_HANDICAP, PLAY_HANDICAP = 0.7 / 50, 4 / 50
_TINY = 1e-12


class Search:
    """Plays as `base` does, unless up to `playouts` playouts a move show a better move.

    In a playout the hidden cards are sampled to fit the seat's view, and `base` plays every seat.
    It never overrules the habits of a base that is a strategy.
    """

    def __init__(self, base: PlayerLike = DEFAULT_BASE, playouts: int = DEFAULT_PLAYOUTS) -> None:
        base = as_player(base)
        self._playouts = whole_number("playouts", playouts, FEWEST_PLAYOUTS, MOST_PLAYOUTS)
        self._base, self._choose = base, with_habits_of(base, self._search)
        if isinstance(base.base if isinstance(base, WithHabit) else base, Search):
            raise InputError("the base of search cannot be search; give it more playouts")
        # Imagined games must not get into the memory of the real ones.
        self.model = deepcopy(self._base) if isinstance(self._base, StatefulPlayer) else self._base
        self.name = f"search:base={name_of(base)},playouts={self._playouts}"

    def fingerprint(self) -> str | None:
        base = fingerprint_of(self._base)
        if base is None or type(self) is not Search:
            return None
        return hashlib.sha256(f"search {self._playouts} {base}".encode()).hexdigest()

    def reset(self, slots: Array) -> None:
        if isinstance(self._base, StatefulPlayer):
            self._base.reset(slots)

    def act(self, views: Views, masks: Array) -> Any:
        return self._choose(views, masks)

    def _search(self, views: Views, masks: Array) -> list[int | Turn]:
        masks = np.asarray(masks)
        answers = ask(self._base, views, masks.copy(), np.zeros(len(views), bool))
        return [
            self._decide(views.select([row]), mask, answer)
            for row, (mask, answer) in enumerate(zip(masks, answers, strict=True))
        ]

    def _decide(self, views: Views, mask: Array, answer: Any) -> Any:
        own = None if isinstance(answer, Turn) else checked_action(answer)
        if own == SUPER_ROMME or (own is not None and not mask[own]):
            return answer  # the end of the round, or a fault that the caller reports
        chances = None
        if own is not None and isinstance(self.model, AssessingPlayer):
            chances = self.model.assess(views, mask[None])[0][0]
        view, candidates = views[0], self._candidates(views, mask, own, chances)
        if not candidates:
            return answer
        # An empty line leaves a whole turn to the base.
        lines = [[] if own is None else [own], *([action] for action in candidates)]

        handicaps = np.zeros(len(lines))
        playouts, lead, patience = self._playouts, CONVINCING, 0.0
        if chances is not None:
            against = np.log(chances[own] + _TINY) - np.log(chances[np.ravel(lines)] + _TINY)
            handicap = PLAY_HANDICAP if view.phase == "play" else DRAW_HANDICAP
            handicaps = handicap * reward_scale(view.rules) * against.clip(min=0)
            patience = PATIENCE
        elif not mask[PLAY_BEST]:
            playouts, lead = round(ROUTINE_SHARE * playouts), BEYOND_DOUBT

        def margins(chosen: Array, count: int, seed: int) -> Array:
            samples = view.samples(count, seed, self.model)
            found = margins_after([lines[index] for index in chosen], samples, self.model)
            return np.subtract(found, handicaps[chosen, None])

        best = successive_elimination(margins, len(lines), playouts, view.noise, lead, patience)
        return lines[best][0] if best else answer

    def _candidates(
        self, views: Views, mask: Array, own: int | None, chances: Array | None
    ) -> list[int]:
        """The other ways to draw, to lay all or no more, and the base's favourite discards."""
        candidates = [action for action in (*range(PLAY), PLAY_BEST, END) if mask[action]]
        left = mask * (np.arange(ACTIONS) >= DISCARD) * (np.arange(ACTIONS) < END)
        for _ in range(min(DISCARDS_TRIED, int(np.count_nonzero(left)))):
            (liked,) = ask(self.model, views, left[None].astype(np.int8), np.ones(1, bool))
            if isinstance(liked, Turn) or not left[liked := checked_action(liked)]:
                liked = int(left.argmax())  # this base does not heed masks
            candidates.append(liked)
            left[liked] = 0
        if chances is not None:
            # Drawing and laying are worth too much to leave to the policy.
            timing = [PLAY_BEST, DISCARD + chances[DISCARD:].argmax()] if mask[PLAY_BEST] else []
            candidates = [
                one
                for one in candidates
                if one < PLAY or one in timing or chances[one] >= LEAST_CHANCE
            ]
        return [action for action in candidates if action != own]


def successive_elimination(
    margins: Callable[[Array, int, int], Array],
    options: int,
    playouts: int,
    seed: int,
    lead: float = CONVINCING,
    patience: float = 0.0,
) -> int:
    """The option to take: 0, unless another has a `lead` of so many standard errors.

    Candidates that fall behind option 0 by `patience` standard errors drop out.
    `margins(chosen, count, seed)` plays each chosen option on the same `count` samples.
    """
    generator, candidates = np.random.default_rng(seed), np.arange(1, options)
    leads, errors = np.zeros((len(candidates), 0)), np.zeros(len(candidates))
    for _ in range(STAGES):
        if not len(candidates):
            break
        count = max(1, playouts // STAGES // (1 + len(candidates)))
        found = margins(np.append(0, candidates), count, int(generator.integers(LARGEST_SEED)))
        leads = np.hstack([leads, found[1:] - found[0]])
        errors = leads.std(axis=1) / np.sqrt(leads.shape[1])
        stays = leads.mean(axis=1) > -patience * errors
        candidates, leads, errors = candidates[stays], leads[stays], errors[stays]
        is_duel = len(candidates) == 1 and leads.shape[1] >= FEWEST_SAMPLES
        if is_duel and leads.mean() > BEYOND_DOUBT * errors[0] > 0:
            break
    if not len(candidates) or leads.shape[1] < FEWEST_SAMPLES:
        return 0
    surely = leads.mean(axis=1) - lead * errors
    return int(candidates[surely.argmax()]) if surely.max() > 0 else 0
