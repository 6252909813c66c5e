"""A recorded round, cut into the decisions that can be judged."""

from collections.abc import Iterator
from typing import NamedTuple

from agents.lines import BLIND, Line, Move, after, is_mark, is_turn_over, laying
from romme_env import Game
from romme_env.core.actions import DISCARD
from romme_lab.common.moments import Moment


class Decision(NamedTuple):
    """What one seat did, up to the end of its turn or to a card that it could not foresee."""

    game: Game  # before it
    line: Line
    ends_going_out: bool  # in this turn, be it with the card that was drawn


def decisions_in(moments: list[Moment]) -> Iterator[Decision]:
    """One that the record leaves unfinished is left out."""
    start, line = None, list[Move]()
    for before, action, later in moments:
        start = start or before
        # Marks are read off the table, since `play-best` may choose otherwise than it once did.
        if action >= DISCARD:
            line += laying(after(start, line), later.view().table, action)
        elif not is_mark(action):
            line.append(action)
        if action in BLIND or is_turn_over(before, later):
            last = moments[-1].after
            goes_out = last.winner == start.to_move and last.view().turn == start.view().turn + 1
            yield Decision(start, tuple(line), goes_out)
            start, line = None, []
