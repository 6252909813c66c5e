"""`romme advise`: from a situation to the plain data that the command prints."""

from typing import Any

from agents.lines import BLIND, Line, Move, after, is_turn_over, laying
from agents.spec import PRETRAINED, AnyPlayer, load_player
from romme_env import Game, InputError, Match
from romme_env.core.actions import DISCARD
from romme_env.core.errors import whole_number
from romme_env.core.files import naming, parse_json
from romme_env.core.language import tr
from romme_env.core.rounds import LARGEST_SEED
from romme_env.game.match import replay_either
from romme_env.game.records import read_record
from romme_env.game.situations import Situation, read_situation
from romme_env.players import name_of
from romme_lab.advice.weighing import Progress, weigh
from romme_lab.common.languages import speaking
from romme_lab.common.narration import describe_line
from romme_lab.common.output import provenance
from romme_lab.common.tabular import Results
from romme_lab.turns.own_turn import OwnTurn
from romme_lab.turns.typed import read_orders

DEFAULT_SAMPLES, MOST_SAMPLES = 400, 100_000
DEFAULT_TURNS, MOST_TURNS = 5, 50


def advise(
    situation: dict[str, Any] | str | Game | Situation,
    player: AnyPlayer = PRETRAINED,
    *,
    move: str | None = None,
    turns: int = DEFAULT_TURNS,
    samples: int = DEFAULT_SAMPLES,
    seed: int = 0,
    language: str = "en",
    progress: Progress = lambda done, planned: None,
) -> Results:
    """Ranks the turns of the seat to move, from that seat's view alone.

    Args:
        situation: A situation, a position or a record, as a dictionary or JSON text; or a `Game`.
        player: The adviser, by any name that a tournament takes.
        move: A turn of your own, as you would type it in `romme play`, to be priced too.
        turns: How many turns to list.
        samples: How many deals of the hidden cards each of them is played on.
        seed: Decides those deals.
        language: "en" or "de", for the steps and the reasons.
        progress: Hears of the playouts done and planned.

    Returns:
        What `romme advise --json` prints.

    Raises:
        InputError: The situation cannot be read, or the move is not legal in it.
    """
    count = whole_number("turns", turns, 1, MOST_TURNS)
    samples = whole_number("samples", samples, 2, MOST_SAMPLES)
    seed = whole_number("seed", seed, 0, LARGEST_SEED)
    with speaking(language):
        given = as_situation(situation)
        game, your_move = given.game, None if move is None else _typed_line(given.game, move)
        adviser = load_player(player)
        weighed = weigh(given, adviser, count, samples, seed, your_move, progress)
        data = provenance("advice", game.rules, seed) | {
            "player": name_of(adviser),
            "phase": game.view().phase,
            "samples": samples,
            "turns": [describe_line(game, turn.line) | turn.figures() for turn in weighed],
        }
    return Results(data, "turns")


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


def _typed_line(game: Game, text: str) -> Line:
    line, trial = list[Move](), game.copy()

    def note(before: Game, action: int) -> None:
        table = trial.view(game.to_move).table
        line.extend(laying(before, table, action) if action >= DISCARD else [action])

    def is_complete() -> bool:
        return bool(line) and (line[-1] in BLIND or is_turn_over(game, after(game, line)))

    turn = OwnTurn(trial, note)
    with naming("move"):
        for order in read_orders(text):
            if is_complete():
                raise InputError(tr("it ends with the discard, or with a card from the stock"))
            turn.carry_out(order)
        if not is_complete():
            raise InputError(tr("it ends with the discard, or with a card from the stock"))
    return tuple(line)
