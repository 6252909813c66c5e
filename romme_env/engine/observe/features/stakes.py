"""What the rules pay for each way in which the round could end.

The engine's own scoring judges an imagined round, so the stakes follow any option.
"""

from romme_env.engine.cards import NOBODY, clear_counts, copy_counts, total
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign, erase
from romme_env.engine.match_odds import rounds_left, win_chance, worth_of_round
from romme_env.engine.observe.features.survey import Survey
from romme_env.engine.observe.features.table import LARGEST_STAKE, MatchStanding, Stakes
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import Scoring
from romme_env.engine.penalties import hand_penalty
from romme_env.engine.scoring import score_of, usual_margin
from romme_env.engine.state import EARLIER, NEVER, Ending, Round

AVERAGE_CARD = 9  # the ten of clubs, for a scoring that reads cards and not their points


@compiled
def describe_stakes(view: View, survey: Survey, lays: bool, opens: bool, stakes: Stakes) -> None:
    game, own = survey.imagined, bits.wide(0)
    _imagine(view, survey.kept, game)
    nearest, unopened = bits.wide(1), bits.wide(NOBODY)
    for seat in range(1, view.seats):
        nearest = seat if view.hand_sizes[seat] < view.hand_sizes[nearest] else nearest
        unopened = seat if view.opened_in[seat] == NEVER else unopened

    erase(stakes)
    stakes.going_out = _worth(view, survey, own, Ending.WENT_OUT)
    stakes.losing = _worth(view, survey, nearest, Ending.WENT_OUT)
    stakes.no_winner = _worth(view, survey, bits.wide(NOBODY), Ending.EMPTY_STOCK)
    if not view.mover.opened_earlier:
        pure = _worth(view, survey, own, Ending.PURE_HAND_ROMME)
        stakes.hand_romme = _bounded(3 * (pure - stakes.going_out))
    if unopened != NOBODY:
        pure = _worth(view, survey, unopened, Ending.PURE_HAND_ROMME)
        stakes.their_hand_romme = _bounded(
            3 * (pure - _worth(view, survey, unopened, Ending.WENT_OUT))
        )
    if lays:
        _hold(game, survey.left)
        if opens:
            game.opened_in[0] = EARLIER
            game.first_opener = max(game.first_opener, 0)
        stakes.laying_saves = _bounded(
            2 * (_worth(view, survey, nearest, Ending.WENT_OUT) - stakes.losing)
        )


@compiled
def describe_standing(view: View, standing: MatchStanding) -> None:
    erase(standing)
    if view.is_match:
        totals, finished = view.totals[: view.people], bits.wide(view.rounds)
        chance = win_chance(view.rules, totals, finished, bits.wide(0))
        standing.lead = 2 * (chance - 1 / view.people)
        standing.nearness = 2 / max(rounds_left(view.rules, totals, finished), 1.0)
        standing.need = -standing.lead * standing.nearness


@compiled
def _imagine(view: View, kept: Array, game: Round) -> None:
    """Only what scoring reads. Seats count from the observer."""
    rules = view.rules
    assign(game.rules, rules)
    if rules.scoring == Scoring.MELDED:
        assign(game.table, view.table)
    game.seats = game.standing.people = view.seats
    game.first_opener, game.standing.last_penalties[0] = view.first_opener, view.last_penalties[0]
    average = hand_penalty(rules, view.unseen) / max(total(view.unseen), 1)
    _hold(game, kept)
    game.opened_in[0] = view.opened_in[0]
    for seat in range(1, view.seats):
        known = view.known[seat]
        hidden = view.hand_sizes[seat] - total(known)
        copy_counts(known, game.hands[seat])
        game.hands[seat, AVERAGE_CARD] += hidden
        game.hand_points[seat] = hand_penalty(rules, known) + round(hidden * average)
        game.opened_in[seat] = view.opened_in[seat]


@compiled
def _hold(game: Round, hand: Array) -> None:
    copy_counts(hand, game.hands[0])
    game.hand_points[0] = hand_penalty(game.rules, hand)


@compiled
def _worth(view: View, survey: Survey, winner: int, ending: Ending) -> float:
    game, holder = survey.imagined, max(winner, 0)
    points = game.hand_points[holder]
    copy_counts(game.hands[holder], survey.hand_aside)
    if winner != NOBODY:
        clear_counts(game.hands[winner])
        game.hand_points[winner] = 0
    game.winner, game.ending, others = winner, ending.value, 0
    for seat in range(view.seats):
        game.scores[seat] = score_of(game, seat)
        others += game.scores[seat] if seat else 0
    copy_counts(survey.hand_aside, game.hands[holder])
    game.hand_points[holder] = points
    if not view.is_match:
        return _bounded((game.scores[0] - others / (view.seats - 1)) / usual_margin(view.rules))
    before, after = view.totals[: view.people], survey.totals[: view.people]
    for person in range(view.people):
        after[person] = before[person] + (game.scores[person] if person < view.seats else 0)
    return _bounded(worth_of_round(view.rules, before, after, bits.wide(view.rounds), bits.wide(0)))


@compiled
def _bounded(stake: float) -> float:
    return min(max(stake, -LARGEST_STAKE), LARGEST_STAKE)
