"""What one decision lost against the best other turn."""

from typing import NamedTuple

from agents.lines import BLIND, Line, goes_out, own_line, way_out
from agents.search.player import playout_model
from agents.search.playouts import Playouts
from agents.search.ranking import Bar, Final, rank
from romme_env import Player
from romme_env.core.arrays import Array
from romme_env.game.situations import Situation
from romme_env.players import AssessingPlayer
from romme_lab.advice.weighing import least_difference, lines_to_rank
from romme_lab.review.decisions import Decision

FINALISTS = 4
DISCARDS = 3  # for each way to lay
FEWEST_SAMPLES = 8
SURE = 0.95


class Finding(NamedTuple):
    decision: Decision
    playouts: Playouts
    better: Line
    losses: Array  # a sample each
    is_proven: bool = False

    @property
    def misses_going_out(self) -> bool:
        game = self.decision.game
        return goes_out(game, self.better) and not self.decision.ends_going_out

    def confirmed(self, samples: int, suspects: int) -> "Finding":
        """On new samples, since those that raised the suspicion exaggerate."""
        lines, final = [self.decision.line, self.better], Final(samples, comparisons=suspects)
        ranking = rank(self.playouts.margins, lines, 0, Bar(), final)
        played, better = (ranking.margins[ranking.lines.index(line)] for line in lines)
        is_large = (better - played).mean() > least_difference(self.decision.game.rules)
        is_proven = ranking.lines[0] == self.better and bool(is_large)
        return self._replace(losses=better - played, is_proven=is_proven)


def suspect(decision: Decision, adviser: Player, budget: int, seed: list[int]) -> Finding | None:
    """A first look, with about `budget` playouts. None if no other turn seems better."""
    game, model = decision.game, playout_model(adviser)
    playouts = Playouts(Situation(game), model, seed)
    if not decision.ends_going_out and (out := way_out(game)):
        played, better = playouts.margins([decision.line, out], FEWEST_SAMPLES)
        return Finding(decision, playouts, out, better - played)
    if decision.ends_going_out or _is_routine(decision, model):
        return None
    lines, seeded = lines_to_rank(game, model, [decision.line, own_line(game, model)], DISCARDS)
    if len(lines) == 1:
        return None
    finalists = min(len(lines), max(FINALISTS, seeded))
    race = budget // 3 if len(lines) > finalists else 0
    final = Final(max(FEWEST_SAMPLES, (budget - race) // finalists), finalists, seeded)
    ranking = rank(playouts.margins, lines, race, Bar(), final)
    leads = ranking.margins - ranking.margins[ranking.lines.index(decision.line)]
    best = int(leads.mean(axis=1).argmax())
    if leads[best].mean() <= least_difference(game.rules):
        return None
    return Finding(decision, playouts, ranking.lines[best], leads[best])


def _is_routine(decision: Decision, adviser: Player) -> bool:
    """A draw, or an answer to a knock, that an agent would all but surely have chosen too."""
    game, first = decision.game, decision.line[0]
    if first not in BLIND or not isinstance(adviser, AssessingPlayer):
        return False
    return bool(adviser.assess(game.views(), game.action_mask()[None])[0][0, first] > SURE)
