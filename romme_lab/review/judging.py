"""What one decision lost against the best other that playouts find."""

from typing import NamedTuple

import numpy as np

from romme_env import Player
from romme_env.core.arrays import Array
from romme_env.game.situations import Situation
from romme_env.players import AssessingPlayer
from romme_lab.advice import BLIND, Line, Playouts, own_line
from romme_lab.review.decisions import Decision

FINALISTS = 4  # the line that was played, the adviser's own, and the best of the screening
FEWEST_SAMPLES = 4
SURE = 0.95


class Judgement(NamedTuple):
    decision: Decision
    playouts: Playouts
    better: Line | None  # None where no other line came out ahead
    losses: Array  # a sample each

    def confirmed(self, samples: int) -> "Judgement":
        """On new samples, since those that raised the suspicion exaggerate."""
        assert self.better is not None
        played, better = self.playouts.margins([self.decision.line, self.better], samples)
        return self._replace(losses=better - played)


def judge(decision: Decision, adviser: Player, budget: int, seed: list[int]) -> Judgement:
    """A first look, with about `budget` playouts."""
    playouts = Playouts(Situation(decision.game), adviser, np.random.default_rng(seed))
    lines = playouts.candidates(decision.line, own_line(decision.game, playouts.model))
    if len(lines) == 1 or _is_routine(decision, playouts.model):
        return Judgement(decision, playouts, None, np.zeros(FEWEST_SAMPLES))
    if len(lines) > FINALISTS:
        budget //= 2
        others = lines[2:]
        screened = playouts.margins(others, max(FEWEST_SAMPLES, budget // len(others))).mean(1)
        lines[2:] = [others[at] for at in np.argsort(-screened, kind="stable")[: FINALISTS - 2]]
    margins = playouts.margins(lines, 2 * max(FEWEST_SAMPLES, budget // len(lines) // 2))
    leads = margins - margins[0]
    # Each half of the samples chooses a line and the other half values it, so luck adds no loss.
    first, second = np.split(leads, 2, axis=1)
    losses = np.append(second[first.mean(1).argmax()], first[second.mean(1).argmax()])
    best = int(leads.mean(1).argmax())
    return Judgement(decision, playouts, lines[best] if best else None, losses)


def _is_routine(decision: Decision, adviser: Player) -> bool:
    """A draw, or an answer to a knock, that an agent would all but surely have chosen too."""
    game, first = decision.game, decision.line[0]
    if first not in BLIND or not isinstance(adviser, AssessingPlayer):
        return False
    return bool(adviser.assess(game.views(), game.action_mask()[None])[0][0, first] > SURE)
