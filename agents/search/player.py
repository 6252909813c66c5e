"""A player who checks another player's moves against playouts."""

import hashlib
from copy import deepcopy
from typing import Any

import numpy as np

from agents.lines import Line, favourite_discards
from agents.search.playouts import Playouts
from agents.search.ranking import BEYOND_DOUBT, CONVINCING, Bar, rank
from romme_env import InputError, Player, Turn, Views
from romme_env.core.actions import (
    DISCARD,
    END,
    PLAY,
    PLAY_BEST,
    SUPER_ROMME,
    checked_action,
)
from romme_env.core.arrays import Array
from romme_env.core.errors import whole_number
from romme_env.game.situations import Situation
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
AGENT_SLACK = 0.5  # in standard errors, since the rivals of an agent start with a handicap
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
        """A hash of its base and its budget, or None if the base has none."""
        base = fingerprint_of(self._base)
        if base is None or type(self) is not Search:
            return None
        return hashlib.sha256(f"search {self._playouts} {base}".encode()).hexdigest()

    def reset(self, slots: Array) -> None:
        """Lets a base with a memory forget these `slots`."""
        if isinstance(self._base, StatefulPlayer):
            self._base.reset(slots)

    def act(self, views: Views, masks: Array) -> Any:
        """An action or a `Turn` for each of `views`, within `masks`."""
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
        lines: list[Line] = [() if own is None else (own,), *((one,) for one in candidates)]

        handicaps = np.zeros(len(lines))
        playouts, lead, slack = self._playouts, CONVINCING, 0.0
        if chances is not None:
            against = np.log(chances[own] + _TINY) - np.log(chances[[own, *candidates]] + _TINY)
            handicap = PLAY_HANDICAP if view.phase == "play" else DRAW_HANDICAP
            handicaps = handicap * reward_scale(view.rules) * against.clip(min=0)
            slack = AGENT_SLACK
        elif not mask[PLAY_BEST]:
            playouts, lead = round(ROUTINE_SHARE * playouts), BEYOND_DOUBT

        situation = Situation(view.sample(view.noise))
        valuer = Playouts(situation, self.model, view.noise)
        best = rank(valuer.margins, lines, playouts, Bar(handicaps, lead, slack)).lines[0]
        return answer if best == lines[0] else best[0]

    def _candidates(
        self, views: Views, mask: Array, own: int | None, chances: Array | None
    ) -> list[int]:
        """The other ways to draw, to lay all or no more, and the base's favourite discards."""
        candidates = [action for action in (*range(PLAY), PLAY_BEST, END) if mask[action]]
        candidates += favourite_discards(self.model, views, mask, DISCARDS_TRIED)
        if chances is not None:
            # Drawing and laying are worth too much to leave to the policy.
            timing = [PLAY_BEST, DISCARD + chances[DISCARD:].argmax()] if mask[PLAY_BEST] else []
            candidates = [
                one
                for one in candidates
                if one < PLAY or one in timing or chances[one] >= LEAST_CHANCE
            ]
        return [action for action in candidates if action != own]


def playout_model(player: Player) -> Player:
    """Who plays on in place of this player. A search within every playout would take hours."""
    return player.model if isinstance(player, Search) else player
