"""The best turns from what one player knows. docs/playing.md explains the estimates."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from agents.evaluation.parallel import chunks
from agents.evaluation.statistics import mean_of
from agents.own_players import let_decide
from agents.playouts import margins_after
from agents.search import Search
from agents.spec import PRETRAINED, AnyPlayer, load_player
from romme_env import Game, InputError, Match, Player, action_name
from romme_env.core import actions
from romme_env.core.arrays import Array
from romme_env.core.errors import whole_number
from romme_env.core.files import parse_json
from romme_env.core.rounds import LARGEST_SEED
from romme_env.game.match import replay_either
from romme_env.game.records import read_record
from romme_env.game.situations import Situation, read_situation
from romme_env.players import name_of
from romme_lab.common.narration import is_mark, narrate_line
from romme_lab.common.output import provenance

Line = tuple[int, ...]

DEFAULT_SAMPLES, MOST_SAMPLES = 400, 100_000
DEFAULT_TURNS, MOST_TURNS = 5, 50
SCREENING_SHARE = 8  # every candidate is first tried on so many times fewer samples
GAMES_AT_ONCE = 1024
# What follows these depends on a card that nobody can foresee.
BLIND = (actions.DRAW, actions.KNOCK, actions.PASS)


class Playouts:
    """The lines of play of the seat to move, and their worth. Only that seat's view counts."""

    def __init__(
        self, situation: Situation, adviser: Player, generator: np.random.Generator
    ) -> None:
        self._situation, self._generator = situation, generator
        self.on_played: Callable[[int], None] = lambda playouts: None
        # A search within every playout would take hours.
        self.model = adviser.model if isinstance(adviser, Search) else adviser

    def candidates(self, *given: Line) -> list[Line]:
        """One line for each outcome, the given ones first."""
        game, by_outcome = self._situation.game, dict[Any, Line]()
        for line in (*given, *_lines(game, self.model)):
            view = _after(game, line).view(game.to_move)
            outcome = line if line[-1] in BLIND else (*sorted(view.table), *view.hand, *view.pile)
            by_outcome.setdefault(outcome, line)
        return list(by_outcome.values())

    def margins(self, lines: list[Line], samples: int) -> Array:
        """By line and sample. The samples are new at each call, and the same for all lines."""
        found = []
        for part in chunks(range(samples), GAMES_AT_ONCE // len(lines) + 1):
            seed = int(self._generator.integers(LARGEST_SEED))
            games = self._situation.samples(len(part), seed, self.model)
            found.append(margins_after(lines, games, self.model))
            self.on_played(found[-1].size)
        return np.hstack(found)


def advise(
    situation: dict[str, Any] | str | Game,
    player: AnyPlayer = PRETRAINED,
    *,
    turns: int = DEFAULT_TURNS,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
    progress: Callable[[int, int], None] = lambda done, planned: None,
) -> dict[str, Any]:
    """What `romme advise --json` prints, for a situation as a dictionary or as JSON text.

    A position, a record or a `Game` will do too. Only the view of its seat to move counts.
    """
    count = whole_number("turns", turns, 1, MOST_TURNS)
    samples = whole_number("samples", samples, 2, MOST_SAMPLES)
    seed = whole_number("seed", seed, 0, LARGEST_SEED)
    given, adviser = as_situation(situation), load_player(player)
    game, playouts = given.game, Playouts(given, adviser, np.random.default_rng(seed))
    own = own_line(game, adviser)
    lines = playouts.candidates(own)
    finalists = min(len(lines), max(count, DEFAULT_TURNS))
    screening = max(2, samples // SCREENING_SHARE) * (len(lines) > finalists)
    planned, played = screening * len(lines) + samples * finalists, list[int]()

    def report(count: int) -> None:
        played.append(count)
        progress(sum(played), planned)

    playouts.on_played = report
    if screening:
        lines = _finalists(lines, playouts.margins(lines, screening).mean(1), own, finalists)
    # New samples, since those that chose the finalists flatter them.
    found = playouts.margins(lines, samples)
    order = np.argsort(-found.mean(1), kind="stable")[:count]
    values, losses = (mean_of(one.T) for one in (found, found[order[0]] - found))
    return provenance("advice", game.rules, seed) | {
        "player": name_of(adviser),
        "phase": game.view().phase,
        "samples": samples,
        "turns": [
            _describe(game, lines[index])
            | values.at(index).named("value")
            | losses.at(index).named("behind")
            | {"is_own_choice": lines[index] == own}
            for index in order.tolist()
        ],
    }


def own_line(game: Game, player: Player) -> Line:
    """What the player would do, up to the end of the turn or to a card from the stock."""
    trial, start = game.copy(), len(game.actions())
    turn = game.view().turn
    while not trial.is_over and trial.view().turn == turn:
        if let_decide(trial, player)[-1] in BLIND:
            break
    return tuple(trial.actions()[start:])


def as_situation(situation: Any) -> Situation:
    if isinstance(situation, Situation):
        return situation
    if isinstance(situation, str | bytes):
        situation = parse_json(situation)
    if isinstance(situation, dict) and "format" in situation:
        situation = replay_either(read_record(situation))
    if isinstance(situation, Match):
        situation = situation.game
    if isinstance(situation, dict) and "hands" in situation:
        situation = Game.from_position(situation)
    if not isinstance(situation, Game):
        return read_situation(situation)
    if situation.is_over:
        raise InputError("the round is over")
    return Situation(situation)


def _lines(game: Game, player: Player) -> Iterator[Line]:
    """Every first action; then the player's marks, all that fit, or none; then every ending."""
    if game.view().phase != "play":
        for action in game.legal_actions():
            rest = _lines(_after(game, (action,)), player) if action == actions.PICKUP else [()]
            yield from ((action, *line) for line in rest)
        return
    own = own_line(game, player)
    marks = own[: next(at for at, action in enumerate(own) if not is_mark(action))]
    best = (actions.PLAY_BEST,) if actions.PLAY_BEST in game.legal_actions() else ()
    for laying in dict.fromkeys([marks, best, ()]):
        marked = _after(game, laying)
        for ending in (action for action in marked.legal_actions() if not is_mark(action)):
            ended = _after(marked, (ending,))
            took_pile = not ended.is_over and ended.view().turn == game.view().turn
            for line in _lines(ended, player) if took_pile else [()]:
                yield (*laying, ending, *line)


def _finalists(lines: list[Line], screened: Array, own: Line, count: int) -> list[Line]:
    """The player's own line and the best of each first action are always among them."""
    ranked = [lines[index] for index in np.argsort(-screened, kind="stable")]
    firsts = {line[0]: line for line in reversed(ranked) if line[0] < actions.PLAY}
    return list(dict.fromkeys([own, *firsts.values(), *ranked]))[:count]


def _after(game: Game, line: Line) -> Game:
    trial = game.copy()
    for action in line:
        trial.step(action)
    return trial


def _describe(game: Game, line: Line) -> dict[str, Any]:
    trial, last = game.copy(), action_name(line[-1])
    steps = narrate_line(trial, line)
    view = trial.view(game.to_move)
    return {
        "steps": steps,
        "actions": [action_name(action) for action in line],
        "table": view.table,
        "discard": last.removeprefix("discard ") if last.startswith("discard") else None,
        "goes_out": view.winner == 0,
    }
