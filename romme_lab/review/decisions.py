"""A recorded round, cut into the decisions that can be judged."""

from collections.abc import Iterator
from typing import NamedTuple

from romme_env import Game, action_id
from romme_env.core import actions
from romme_lab.advice import BLIND, Line
from romme_lab.common.moments import Moment
from romme_lab.common.narration import cards_of, is_mark, without


class Decision(NamedTuple):
    """What one seat did, up to the end of its turn or to a card that it could not foresee."""

    game: Game  # before it
    line: Line
    moments: list[Moment]


def decisions_in(moments: list[Moment]) -> Iterator[Decision]:
    """One that the record leaves unfinished is left out."""
    taken: list[Moment] = []
    for moment in moments:
        taken.append(moment)
        before, action, after = moment
        if action in BLIND or after.is_over or after.view().turn != before.view().turn:
            line = tuple(step for one in taken for step in _actions_of(one))
            yield Decision(taken[0].before, line, taken)
            taken = []


def _actions_of(moment: Moment) -> list[int]:
    """Marks are read off the table, since `play-best` may choose otherwise than it once did."""
    if is_mark(moment.action):
        return []
    if moment.action < actions.DISCARD:
        return [moment.action]
    old, new = (cards_of(game.view().table) for game in (moment.before, moment.after))
    marks = [f"play {card}" for card in without(new, old)]
    marks += [f"take {card}" for card in without(old, new)]
    return [*map(action_id, marks), moment.action]
