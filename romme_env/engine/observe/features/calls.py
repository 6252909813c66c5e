"""The entry points of the features. They stand apart because they need no planner."""

import numpy as np

from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import array_of, entry_point
from romme_env.engine.compiler.record import Array
from romme_env.engine.observe.features.cards import cards_in_question, describe_card
from romme_env.engine.observe.features.distance import describe_distances
from romme_env.engine.observe.features.privileged import describe_hidden
from romme_env.engine.observe.features.summary import summarise
from romme_env.engine.observe.features.survey import Survey, take_survey
from romme_env.engine.observe.features.table import Privileged, Summary, Token
from romme_env.engine.observe.seat_view import View
from romme_env.engine.state import Round

SURVEYS = array_of(Survey.dtype)
VIEWS = array_of(View.dtype)
MASKS = array_of(np.int8, 2)
NUMBERS = array_of(np.int64)


@entry_point(VIEWS, MASKS, NUMBERS)
def count_tokens(views: Array, masks: Array, counts: Array) -> None:
    for row in range(len(views)):
        counts[row] = bits.count(cards_in_question(views[row], masks[row]))


@entry_point(SURVEYS, VIEWS, MASKS, NUMBERS, array_of(Token.dtype), array_of(Summary.dtype))
def describe(
    surveys: Array, views: Array, masks: Array, cards: Array, tokens: Array, summaries: Array
) -> None:
    """The cards and tokens of all views lie end to end."""
    survey, stop = surveys[0], 0
    for row in range(len(views)):
        view, mask, start = views[row], masks[row], stop
        take_survey(view, survey)
        rest = cards_in_question(view, mask)
        while rest:
            cards[stop] = bits.lowest(rest)
            describe_card(view, mask, survey, cards[stop], tokens[stop])
            rest, stop = rest & (rest - 1), stop + 1
        describe_distances(view, survey, cards[start:stop], tokens[start:stop], summaries[row])
        summarise(view, mask, survey, summaries[row])


@entry_point(SURVEYS, VIEWS, array_of(Round.dtype), NUMBERS, array_of(Privileged.dtype, 2))
def reveal(surveys: Array, views: Array, games: Array, chosen: Array, seats: Array) -> None:
    for row in range(len(views)):
        take_survey(views[row], surveys[0])
        describe_hidden(views[row], games[chosen[row]], surveys[0], seats[row])
