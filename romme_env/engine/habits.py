"""Habits: constraints that a study puts on a player, to learn what a way of playing is worth.

Each narrows the mask and never leaves a dead end, so that an agent can also train under it.
"""

from enum import IntEnum

from romme_env.engine import actions
from romme_env.engine.cards import JOKER
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import assign
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import goes_out, has_marks
from romme_env.engine.scoring import person_at
from romme_env.engine.state import Round
from romme_env.engine.workspace import Workspace

DELAY = 4  # own turns


class Habit(IntEnum):
    NONE = 0
    OPEN_AT_ONCE = 1  # never declines an opening that the hand holds
    DELAY_OPENING = 2  # lays nothing in the first DELAY turns
    PLAY_JOKERS = 3  # once opened, never ends a turn while a joker could still be played
    HOLD_JOKERS = 4  # after the turn of the opening, plays no joker from the hand


@compiled
def habit_of_mover(game: Round) -> int:
    return game.habits[person_at(game.standing, game.on_turn)]


@compiled
def hold_back(work: Workspace, game: Round) -> None:
    """Before the first mark. Nothing is held back from a turn that has a duty or can go out."""
    habit, mover = habit_of_mover(game), game.mover
    delays = habit == Habit.DELAY_OPENING and not mover.opened and game.turn // game.seats < DELAY
    holds = habit == Habit.HOLD_JOKERS and mover.opened_earlier and mover.hand[JOKER] > 0
    if not (delays or holds) or has_marks(mover) or not mover.may_play:
        return
    assign(work.trial, mover)
    turns.mark_best(work.planner, game.rules, work.trial, game.table)
    if goes_out(game.rules, work.trial):
        return
    assign(work.trial, mover)
    work.trial.may_play, work.trial.keeps_jokers = not delays, holds
    if turns.has_turn(work.planner, game.rules, work.trial, game.table):
        assign(mover, work.trial)


@compiled
def urge_on(work: Workspace, game: Round) -> None:
    """After the mask is written: takes away the endings while a wanted mark is legal."""
    habit, mover = habit_of_mover(game), game.mover
    has_laid = mover.opened or has_marks(mover)
    if habit == Habit.PLAY_JOKERS:
        urged = has_laid and game.mask[actions.PLAY + JOKER] == 1
    elif habit == Habit.OPEN_AT_ONCE and not has_laid and work.planner.choices.play:
        urged = turns.holds_opening(work.planner, game.rules, mover.hand, game.table)
    else:
        return
    if urged:
        for action in range(actions.DISCARD, actions.ACTIONS):
            game.mask[action] = 0
