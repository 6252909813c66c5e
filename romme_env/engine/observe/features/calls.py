"""The entry points of the features. They stand apart because they need no planner."""

import numpy as np

from romme_env.engine.cards import KINDS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import array_of, compiled, entry_point
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.features.best_turn import (
    Preview,
    describe_best_pickup,
    describe_best_turn,
)
from romme_env.engine.observe.features.cards import cards_in_question, describe_card
from romme_env.engine.observe.features.distance import describe_distances
from romme_env.engine.observe.features.privileged import describe_hidden
from romme_env.engine.observe.features.stakes import describe_stakes, describe_standing
from romme_env.engine.observe.features.summary import summarise
from romme_env.engine.observe.features.survey import Survey, take_survey
from romme_env.engine.observe.features.table import Privileged, Summary, Token
from romme_env.engine.observe.features.waiting import describe_waits
from romme_env.engine.observe.seat_view import View
from romme_env.engine.state import Round

SURVEYS = array_of(Survey.dtype)
VIEWS = array_of(View.dtype)
PREVIEWS = array_of(Preview.dtype)
TOKENS = array_of(Token.dtype)
SUMMARIES = array_of(Summary.dtype)
MASKS = array_of(np.int8, 2)
NUMBERS = array_of(np.int64)
ROWS = array_of(np.float32, 2)


@entry_point(VIEWS, MASKS, NUMBERS, NUMBERS)
def count_tokens(views: Array, masks: Array, rows: Array, counts: Array) -> None:
    for index, row in enumerate(rows):
        counts[index] = bits.count(cards_in_question(views[row], masks[row]))


@entry_point(SURVEYS, VIEWS, MASKS, PREVIEWS, NUMBERS, NUMBERS, TOKENS, SUMMARIES)
def describe(
    surveys: Array,
    views: Array,
    masks: Array,
    previews: Array,
    rows: Array,
    cards: Array,
    tokens: Array,
    summaries: Array,
) -> None:
    """The cards and tokens of all these rows lie end to end."""
    survey, stop = surveys[0], 0
    for index, row in enumerate(rows):
        view, mask, marks, summary, start = (
            views[row],
            masks[row],
            previews[row],
            summaries[index],
            stop,
        )
        take_survey(view, survey)
        rest = cards_in_question(view, mask)
        while rest:
            card, token = bits.lowest(rest), tokens[stop]
            describe_card(view, mask, survey, card, token)
            cards[stop], token.best_plays, token.best_takes = (
                card,
                marks.plays[card],
                marks.takes[card],
            )
            rest, stop = rest & (rest - 1), stop + 1
        describe_distances(view, survey, cards[start:stop], tokens[start:stop], summary)
        describe_waits(view, survey, cards[start:stop], tokens[start:stop], summary.waits)
        summarise(view, mask, survey, summary)
        describe_best_turn(view, survey, marks, summary.best)
        describe_best_pickup(marks, summary.pickup)
        describe_stakes(
            view, survey, summary.best.cards_laid != 0, summary.best.opens != 0, summary.stakes
        )
        describe_standing(view, summary.match)


@entry_point(NUMBERS, NUMBERS, ROWS, ROWS, ROWS, NUMBERS, MASKS, ROWS)
def spread(
    counts: Array,
    cards: Array,
    tokens: Array,
    summaries: Array,
    rules: Array,
    rulesets: Array,
    masks: Array,
    observations: Array,
) -> None:
    """Packed features into rows of fixed shape. In one pass, as they outgrow every cache."""
    width, token = tokens.shape[1], 0
    for row in range(len(counts)):
        seen = observations[row]
        for place in range(KINDS * width):
            seen[place] = 0
        for _ in range(counts[row]):
            _copy(tokens[token], seen[cards[token] * width :])
            token += 1
        rest = seen[KINDS * width :]
        _copy(summaries[row], rest)
        _copy(rules[rulesets[row]], rest[summaries.shape[1] :])
        _copy(masks[row], rest[summaries.shape[1] + rules.shape[1] :])


@compiled
def _copy(source: Array, target: Array) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@entry_point(
    SURVEYS,
    VIEWS,
    array_of(Round.dtype),
    NUMBERS,
    array_of(Privileged.dtype, 2),
    array_of(np.int64, 3),
)
def reveal(
    surveys: Array, views: Array, games: Array, rows: Array, seats: Array, counts: Array
) -> None:
    """There is a view for each game."""
    for index, row in enumerate(rows):
        take_survey(views[row], surveys[0])
        describe_hidden(views[row], games[row], surveys[0], seats[index], counts[index])
