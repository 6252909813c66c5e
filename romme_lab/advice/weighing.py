"""The turns of one situation in their order, each with its figures and reasons."""

from collections.abc import Callable
from typing import Any, NamedTuple

from agents.lines import Line, goes_out, own_line, way_out
from agents.search.candidates import candidates, distinct, in_turn
from agents.search.player import playout_model
from agents.search.playouts import Playouts
from agents.search.ranking import Bar, Final, rank
from agents.statistics import Estimate, mean_of
from romme_env import Game, Player, Rules
from romme_env.game.situations import Situation
from romme_env.sim.rewards import reward_scale
from romme_lab.advice.reasons import reasons_for

RACE_SHARE = 8  # a candidate races on so many times fewer samples than a finalist gets
FEWEST_FINALISTS = 5
# Of a usual margin. The adviser's own values are not finer than that, however many the samples.
LEAST_DIFFERENCE = 0.02

Progress = Callable[[int, int], None]


class WeighedTurn(NamedTuple):
    line: Line
    reasons: list[str]
    value: Estimate
    behind: Estimate  # the first turn
    is_close: bool  # to the first turn; for that one, whether any other is
    is_own_choice: bool
    is_your_move: bool

    def figures(self) -> dict[str, Any]:
        flags = {key: getattr(self, key) for key in ("is_close", "is_own_choice", "is_your_move")}
        return {
            "reasons": self.reasons,
            **self.value.named("value"),
            **self.behind.named("behind"),
        } | flags


def least_difference(rules: Rules) -> float:
    """In points."""
    return LEAST_DIFFERENCE * reward_scale(rules)


def lines_to_rank(
    game: Game, model: Player, given: list[Line], count: int
) -> tuple[list[Line], int]:
    """The given lines, the best of each kind of turn, and others. Also how many are not others."""
    kinds = candidates(game, model, count)
    seeded = distinct(game, [*given, *(lines[0] for lines in kinds)])
    return distinct(game, [*seeded, *in_turn(kinds)]), len(seeded)


def weigh(
    situation: Situation,
    adviser: Player,
    count: int,
    samples: int,
    seed: int = 0,
    your_move: Line | None = None,
    progress: Progress = lambda done, planned: None,
) -> list[WeighedTurn]:
    """The best `count` turns, and `your_move` wherever it ranks."""
    game, model = situation.game, playout_model(adviser)
    own = own_line(game, adviser)
    out = None if goes_out(game, own) else way_out(game)
    given = [line for line in (out, own, your_move) if line]
    lines, seeded = lines_to_rank(game, model, given, max(count, FEWEST_FINALISTS))
    finalists = min(len(lines), max(count, FEWEST_FINALISTS, seeded))
    race = len(lines) * max(samples // RACE_SHARE, 2) if len(lines) > finalists else 0
    planned, played = race + samples * finalists, list[int]()

    def report(playouts: int) -> None:
        played.append(playouts)
        progress(min(sum(played), planned), planned)

    least, margins = least_difference(game.rules), Playouts(situation, model, seed, report).margins
    ranking = rank(margins, lines, race, Bar(least), Final(samples, finalists, seeded))
    progress(planned, planned)

    first, *others = ranking.lines
    values, losses = (
        mean_of(one.T) for one in (ranking.margins, ranking.margins[0] - ranking.margins)
    )
    is_close = (losses.low <= 0) | (losses.mean < least)
    is_close[0] = is_close[1:].any()

    def is_like(line: Line, wanted: Line | None) -> bool:
        return wanted is not None and len(distinct(game, [line, wanted])) == 1

    turns = [
        WeighedTurn(
            line,
            [
                str(one)
                for one in reasons_for(game, line, first if at else next(iter(others), None))
            ],
            values.at(at),
            losses.at(at),
            bool(is_close[at]),
            is_like(line, own),
            is_like(line, your_move),
        )
        for at, line in enumerate(ranking.lines)
    ]
    return turns[:count] + [turn for turn in turns[count:] if turn.is_your_move]
