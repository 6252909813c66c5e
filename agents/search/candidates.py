"""The lines that are worth a look, for advice and reviews."""

from collections.abc import Hashable, Iterator
from contextlib import suppress
from itertools import zip_longest

from agents.lines import (
    BLIND,
    Line,
    after,
    favourite_discards,
    is_mark,
    is_turn_over,
    laying_all,
    own_line,
)
from romme_env import Game, IllegalAction, Player, action_id
from romme_env.core.actions import END, PICKUP, PLAY, TAKE
from romme_env.players.strategies.outlooks import Outlooks


def candidates(game: Game, model: Player, discards: int) -> list[list[Line]]:
    """A list for each kind of turn, with the model's favourite first.

    Before the draw, the kinds are the first actions. After it they are the ways to lay: as the
    model would, all that fit, all but the jokers, and nothing. Each gets so many `discards`.
    """
    view = game.view()
    if view.phase == "play":
        kinds = [list(_endings(game, marks, model, discards)) for marks in _layings(game, model)]
    else:
        kinds = [_from_first(game, action, model, discards) for action in game.legal_actions()]
    return [lines for lines in kinds if lines]


def distinct(game: Game, lines: list[Line]) -> list[Line]:
    """The first line of each outcome."""
    by_outcome = dict[Hashable, Line]()
    for line in lines:
        view = after(game, line).view(game.to_move)
        outcome = line if line[-1] in BLIND else (*sorted(view.table), "/", *view.hand, *view.pile)
        by_outcome.setdefault(outcome, line)
    return list(by_outcome.values())


def in_turn(kinds: list[list[Line]]) -> list[Line]:
    """The first of each kind, then the second of each, and so on."""
    return [line for lines in zip_longest(*kinds) for line in lines if line]


def _from_first(game: Game, action: int, model: Player, discards: int) -> list[Line]:
    if action != PICKUP:
        return [(action,)]
    # A turn that throws the same card back could have had one from the stock for nothing.
    thrown_back = action_id(f"discard {game.view().pile[-1]}")
    rests = in_turn(candidates(after(game, (PICKUP,)), model, discards))
    is_whole_pile = game.rules.pickup == "whole_pile"
    return [(PICKUP, *rest) for rest in rests if is_whole_pile or rest[-1] != thrown_back]


def _layings(game: Game, model: Player) -> list[Line]:
    own = own_line(game, model)
    marks = own[: next(at for at, move in enumerate(own) if not is_mark(move))]
    at = Outlooks.of(game.views())
    added = at.keeping_jokers().played_best().marks[0] - at.marks[0]
    without_jokers = tuple(
        (PLAY if count > 0 else TAKE) + card
        for card, count in enumerate(added.tolist())
        for _ in range(abs(count))
    )
    layings = dict[Hashable, Line]()
    for laying in (marks, laying_all(game), without_jokers, ()):
        with suppress(IllegalAction):  # a pickup's duty may need the joker
            view = after(game, laying).view()
            layings.setdefault((*view.played, "/", *view.taken), laying)
    return list(layings.values())


def _endings(game: Game, marks: Line, model: Player, discards: int) -> Iterator[Line]:
    marked = after(game, marks)
    mask = marked.action_mask()
    endings = [END] if mask[END] else []
    for ending in endings + favourite_discards(model, marked.views(), mask, discards):
        ended = after(marked, (ending,))
        if is_turn_over(game, ended):
            yield (*marks, ending)
        else:  # that was the first meld of a whole pile
            for rest in in_turn(candidates(ended, model, discards)):
                yield (*marks, ending, *rest)
