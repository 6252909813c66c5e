"""Advice at the table. It goes on from what the person has laid in this turn."""

from contextlib import suppress
from typing import Any, NamedTuple

from agents.lines import Line, after, marks_for
from romme_env import Game, IllegalAction, Player, Turn
from romme_env.core.language import tr
from romme_env.game.situations import Situation
from romme_env.players import name_of
from romme_lab.advice.weighing import weigh
from romme_lab.advice.wording import figures_in_words, method_in_words, standing_in_words
from romme_lab.common.narration import describe_line, laying_steps
from romme_lab.turns.draft import Draft
from romme_lab.turns.own_turn import OwnTurn

SAMPLES = 120
SHOWN = 3


class Hint(NamedTuple):
    lines: list[Line]  # from the game as it stands, without what is laid
    words: dict[str, Any]  # `turns`, one for each line, and the `method`


def hint(turn: OwnTurn, adviser: Player) -> Hint:
    draft, laid = (turn.draft, _laid_so_far(turn.draft)) if turn.can_undo else (None, None)
    game, lines, turns = after(turn.game, laid or ()), [], []
    for at, weighed in enumerate(weigh(Situation(game), adviser, SHOWN, SAMPLES)):
        line = (*(laid or ()), *weighed.line)
        described = describe_line(turn.game, line)
        steps = described["steps"]
        if draft is not None:
            kept = None if laid is None else _keeping(draft, game, described)
            line, steps = kept or (line, [tr("undo all"), *steps])
        figures = weighed.figures()
        lines.append(line)
        turns.append(
            {
                "words": steps,
                "standing": standing_in_words(figures, at == 0),
                "reasons": weighed.reasons,
                "figures": figures_in_words(figures, at == 0),
            }
        )
    return Hint(lines, {"turns": turns, "method": method_in_words(name_of(adviser), SAMPLES)})


def _laid_so_far(draft: Draft) -> Line | None:
    """As moves. None if no legal turn lays these cards."""
    with suppress(IllegalAction):
        marks = marks_for(draft.game, draft.melds)
        after(draft.game, marks)
        return (*draft.first_moves, *marks)
    return None


def _keeping(draft: Draft, game: Game, turn: dict[str, Any]) -> tuple[Line, list[str]] | None:
    """The same cards and discard, with the person's melds as they lie, and the steps left."""
    table = draft.grown_to(turn["table"])
    if table is None:
        return None
    ending = Turn(tuple(table), turn["discard"])
    try:
        after(draft.game, (ending,))
    except IllegalAction:
        return None
    steps = [*laying_steps(draft.melds, table, game.rules), turn["steps"][-1]]
    return (*draft.first_moves, ending), steps
