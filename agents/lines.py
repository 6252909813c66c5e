"""Lines of play: one seat's moves up to the end of its turn, or to a card from the stock."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np

from agents.own_players import let_decide
from romme_env import CARD_NAMES, Game, IllegalAction, Player, Turn, Views, action_id
from romme_env.core.actions import (
    DISCARD,
    DRAW,
    END,
    KNOCK,
    PASS,
    PLAY,
    PLAY_BEST,
    checked_action,
)
from romme_env.core.arrays import Array
from romme_env.core.notation import cards_of
from romme_env.players import ask
from romme_env.players.strategies.going_out import ways_out
from romme_env.players.strategies.outlooks import Outlooks

Move: TypeAlias = int | Turn
Line: TypeAlias = tuple[Move, ...]

# What follows these depends on a card that nobody can foresee.
BLIND = (DRAW, KNOCK, PASS)


def is_mark(move: Move) -> bool:
    return not isinstance(move, Turn) and PLAY <= move < DISCARD


def play(game: Game, line: Sequence[Move]) -> None:
    for move in line:
        if isinstance(move, Turn):
            game.play_turn(*move)
        else:
            game.step(move)


def after(game: Game, line: Sequence[Move]) -> Game:
    trial = game.copy()
    play(trial, line)
    return trial


def goes_out(game: Game, line: Line) -> bool:
    return after(game, line).winner == game.to_move


def is_turn_over(before: Game, now: Game) -> bool:
    return now.is_over or now.view().turn != before.view().turn


def own_line(game: Game, player: Player) -> Line:
    """What the player would do."""
    trial, line = game.copy(), list[Move]()
    while not is_turn_over(game, trial) and not (line and line[-1] in BLIND):
        before = trial.copy()
        taken = let_decide(trial, player)
        if taken[-1] < DISCARD:
            line += taken[-1:]
        else:
            line += laying(before, trial.view(game.to_move).table, taken[-1])
    return tuple(line)


def laying(game: Game, table: Sequence[str], ending: int) -> Line:
    """The moves that leave exactly this table, and end with this action.

    Marks are much faster to play than a whole `Turn`, but the planner may arrange them otherwise.
    """
    line = (*marks_for(game, table), ending)
    with suppress(IllegalAction):
        if sorted(after(game, line).view(game.to_move).table) == sorted(table):
            return line
    return (Turn(tuple(table), None if ending == END else CARD_NAMES[ending - DISCARD]),)


def marks_for(game: Game, table: Sequence[str]) -> tuple[int, ...]:
    """Those that are still missing, for the cards of this table."""
    view, change = game.view(), Counter(cards_of(table))
    change.subtract([*cards_of(view.table), *view.played])
    change.update(view.taken)
    marks = [f"play {card}" for card in change.elements()]
    marks += [f"take {card}" for card in (-change).elements()]
    return tuple(map(action_id, marks))


def way_out(game: Game) -> Line | None:
    """A line that goes out, if there is one. None also where any draw will do."""
    trial, line = game.copy(), list[Move]()
    while not trial.is_over:
        (ways,) = ways_out(Outlooks.of(trial.views()), trial.action_mask()[None])
        if not ways.any() and trial.view().phase == "play":
            ways = trial.action_mask() * (np.arange(len(ways)) >= DISCARD)
        if not ways.any() or ways[DRAW]:
            return None
        line.append(int(ways.argmax()))
        play(trial, line[-1:])
        if is_turn_over(game, trial):
            break
    return tuple(line) if trial.winner == game.to_move else None


def laying_all(game: Game) -> Line:
    """The marks of `play-best`, if there are any."""
    return (PLAY_BEST,) if game.action_mask()[PLAY_BEST] else ()


def favourite_discards(player: Player, views: Views, mask: Array, count: int) -> list[int]:
    """So many of the legal discards of one view, the player's first choice first."""
    left, liked = np.zeros((1, len(mask)), np.int8), list[int]()
    left[0, DISCARD:END] = mask[DISCARD:END]
    for _ in range(min(count, int(np.count_nonzero(left)))):
        answer: Any = ask(player, views, left.copy(), np.ones(1, bool))[0]
        heeds_mask = not isinstance(answer, Turn) and left[0, checked_action(answer)]
        liked.append(checked_action(answer) if heeds_mask else int(left.argmax()))
        left[0, liked[-1]] = 0
    return liked
