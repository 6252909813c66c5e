"""What lines of play are worth, by playing on from samples of the hidden cards."""

from collections.abc import Callable, Sequence

import numpy as np

from agents.lines import Line, Move, play
from romme_env import Batch, Game, Player, play_out
from romme_env.core.arrays import Array
from romme_env.core.result import margins
from romme_env.core.rounds import LARGEST_SEED
from romme_env.game.situations import Situation
from romme_env.players import AssessingPlayer

# An agent's value stands in for the rest of a round after so many further turns of each seat.
# Sooner it misjudges what a move sets off, and later the luck of the cards drowns the difference.
LAPS = 2
GAMES_AT_ONCE = 1024


class Playouts:
    """Values lines of the seat to move, while `model` plays every seat on.

    Only that seat's view counts. `on_played` hears of each batch of playouts.
    """

    def __init__(
        self,
        situation: Situation,
        model: Player,
        seed: int | list[int],
        on_played: Callable[[int], None] = lambda playouts: None,
    ) -> None:
        self._situation, self._model, self._on_played = situation, model, on_played
        self._generator = np.random.default_rng(seed)

    def margins(self, lines: Sequence[Line], samples: int) -> Array:
        """A row for each line, and a column for each independent sample.

        The samples are new at each call, and the same for all lines.
        """
        found, most = [], GAMES_AT_ONCE // len(lines) + 1
        for part in np.array_split(np.arange(samples), -(-samples // most)):
            seed = int(self._generator.integers(LARGEST_SEED))
            games, origins = self._situation.samples(len(part), seed, self._model)
            found.append(by_cluster(margins_after(lines, games, self._model), origins))
            self._on_played(len(lines) * len(part))
        return np.hstack(found)


def by_cluster(margins: Array, origins: Array) -> Array:
    """Makes one column of the samples that share an origin.

    The columns keep the mean, and their standard error is the cluster-robust one.
    """
    clusters = np.unique(origins)
    if len(clusters) in (1, len(origins)):
        return margins
    mean = margins.mean(axis=1, keepdims=True)
    sums = (margins - mean) @ (origins[:, None] == clusters)
    return mean + sums * len(clusters) / len(origins)


def margins_after(
    lines: Sequence[Sequence[Move]], samples: list[Game], player: Player, laps: int = LAPS
) -> Array:
    """The margin of the seat to move, by line and sample, when `player` plays every seat on."""
    seat, games = samples[0].to_move, [sample.copy() for _ in lines for sample in samples]
    for index, game in enumerate(games):
        play(game, lines[index // len(samples)])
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
