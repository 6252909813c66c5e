"""What lines of play are worth. Search, advice and review share it, and it needs only the
public interface."""

from collections.abc import Sequence

import numpy as np

from romme_env import Batch, Game, Player, play_out
from romme_env.core.arrays import Array
from romme_env.core.result import margins
from romme_env.players import AssessingPlayer

# An agent's value stands in for the rest of a round after so many further turns of each seat.
# Sooner it misjudges what a move sets off, and later the luck of the cards drowns the difference.
LAPS = 2


def margins_after(
    lines: Sequence[Sequence[int]], samples: list[Game], player: Player, laps: int = LAPS
) -> Array:
    """The margin of the seat to move, by line and sample, when `player` plays every seat on."""
    seat, games = samples[0].to_move, [sample.copy() for _ in lines for sample in samples]
    for index, game in enumerate(games):
        for action in lines[index // len(samples)]:
            game.step(action)
    if isinstance(player, AssessingPlayer):
        found = _up_to_the_horizon(games, player, seat, laps)
    else:
        found = margins(play_out(games, player))[:, seat]
    return found.reshape(len(lines), len(samples))


def _up_to_the_horizon(games: list[Game], agent: AssessingPlayer, seat: int, laps: int) -> Array:
    batch = Batch.from_games(games, observation="compact")
    step, found, turns = batch.reset(), np.zeros(len(games)), np.zeros(len(games), np.int64)
    is_live = np.ones(len(games), bool)
    while is_live.any():
        is_forced = is_live & (step.masks.sum(axis=1) == 1)
        is_due = is_live & ~is_forced & (turns >= laps * batch.players) & (step.to_move == seat)
        views, actions = batch.views(), step.masks.argmax(axis=1)
        if is_due.any():
            found[is_due] = agent.assess(views.select(is_due), step.masks[is_due])[1]
            is_live &= ~is_due
        if (decides := is_live & ~is_forced).any():
            actions[decides] = agent.act(views.select(decides), step.masks[decides])
        step = batch.step(actions, is_live)
        turns += step.turn_ended
        if step.final is not None:
            found[step.final.games] = step.final.result.margins[:, seat]
            is_live[step.final.games] = False
    return found
