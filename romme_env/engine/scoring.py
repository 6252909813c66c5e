"""The scores of a round, how large they get, and how they add up to a match."""

from romme_env.engine.cards import (
    ACE,
    JOKER,
    KINDS,
    PACKS,
    QUEEN_OF_SPADES,
    RANKS,
    rank_points,
    total,
)
from romme_env.engine.chance import Purpose, derive
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, erase
from romme_env.engine.melds import card_in
from romme_env.engine.options import Options, Scoring
from romme_env.engine.penalties import card_penalty, hand_penalty
from romme_env.engine.state import NEVER, Ending, Round, ScoreTerms, Standing

FIRST_OPENER_PAYS = 20
LARGEST_REFUND = 40
# No rulebook has this cap, but players who never score would play to a target for ever.
LONGEST_MATCH = 10_000


@compiled
def person_at(standing: Standing, seat: int) -> int:
    """The deal moves on clockwise. A dealer who sits out is the person after the last seat."""
    return (seat + standing.rounds) % standing.people


@compiled
def score_round(game: Round) -> None:
    for seat in range(game.seats):
        game.hand_points[seat] = hand_penalty(game.rules, game.hands[seat])
    for seat in range(game.seats):
        game.scores[seat] = score_of(game, seat)
    _add_to_match(game)


@compiled
def hand_cost(rules: Options, hand: Array, opened: bool) -> int:
    """What a hand counts if the round ends now, before any doubling."""
    return rules.unopened_penalty if _is_fined(rules, hand, opened) else hand_penalty(rules, hand)


@compiled
def melded_points(card: int) -> int:
    if card == QUEEN_OF_SPADES:
        return 100
    if card == JOKER or card % RANKS == ACE:
        return 20
    return 10 if rank_points(card % RANKS) == 10 else 5


@compiled
def usual_margin(rules: Options) -> float:
    """About the spread of one round's margin between two card counters."""
    if rules.scoring == Scoring.DROV:
        return 4.0
    if rules.scoring == Scoring.DSKV or rules.scoring == Scoring.TRANSFER:
        return 100.0
    return 250.0 if rules.scoring == Scoring.MELDED else 50.0


@compiled
def progress(rules: Options, total: int) -> int:
    """How far a total has come towards the target of a match."""
    counts_down = rules.scoring == Scoring.PENALTY or rules.scoring == Scoring.ASS_ANLEGEN
    return -total if counts_down else total


def widest_gap(rules: Options) -> int:
    """No score of a round is further from zero, or from another player's."""
    if rules.scoring == Scoring.MELDED:
        return sum(map(melded_points, _deck(rules))) + rules.going_out_bonus
    if rules.scoring == Scoring.DROV:
        return 9  # a pure Hand-Rommé against a hand of over 100
    if rules.scoring == Scoring.DSKV:
        return deck_points(rules) + 160  # the same with a Super-Rommé, times ten
    factor = 2 if rules.hand_romme_doubles else 1
    fines = (rules.max_players - 1) * rules.unopened_penalty if _fines_unopened(rules) else 0
    all_hands = deck_points(rules) + fines
    if rules.scoring == Scoring.TRANSFER:
        return 2 * all_hands * factor  # what one loses, the other wins
    return (all_hands + FIRST_OPENER_PAYS) * factor + LARGEST_REFUND


def deck_points(rules: Options) -> int:
    return sum(card_penalty(rules, card) for card in _deck(rules))


def _deck(rules: Options) -> list[int]:
    return PACKS * list(range(JOKER)) + rules.jokers * [JOKER]


@compiled
def score_of(game: Round, seat: int) -> int:
    """It leaves its working in `game.score_terms`."""
    terms = game.score_terms[seat]
    _write_terms(game, seat, terms)
    cards = terms.melded + terms.hand + terms.unopened + terms.taken + terms.first_opener
    return terms.factor * (terms.points * terms.point_value + cards) + terms.bonus + terms.refund


@compiled
def _write_terms(game: Round, seat: int, terms: ScoreTerms) -> None:
    scoring, won = game.rules.scoring, seat == game.winner
    erase(terms)
    terms.hand_points, terms.factor = _cost_of_seat(game, seat), 1
    if scoring == Scoring.MELDED:
        _write_melded_terms(game, seat, terms)
        terms.bonus = game.rules.going_out_bonus if won else 0
    elif scoring == Scoring.DROV:
        terms.points = _drov_winner_points(game) if won else _loser_points(game, seat)
        terms.point_value = 1
    elif scoring == Scoring.DSKV:
        terms.points = _dskv_winner_points(game) if won else _loser_points(game, seat)
        terms.point_value, terms.hand = 10, -terms.hand_points
    else:
        _write_hand_terms(game, seat, terms)


@compiled
def _write_hand_terms(game: Round, seat: int, terms: ScoreTerms) -> None:
    """The scorings in which the hands are all that counts."""
    scoring, won, hand = game.rules.scoring, seat == game.winner, game.hands[seat]
    if game.rules.hand_romme_doubles and Ending.HAND_ROMME <= game.ending <= Ending.SUPER_ROMME:
        terms.factor = 2
    if scoring == Scoring.ASS_ANLEGEN and won:
        last_penalty = game.standing.last_penalties[person_at(game.standing, seat)]
        terms.refund = min(last_penalty, LARGEST_REFUND)
    elif scoring == Scoring.ASS_ANLEGEN:
        is_lone_joker = hand[JOKER] == 1 and total(hand) == 1
        terms.hand = 0 if is_lone_joker else -terms.hand_points
        terms.first_opener = -FIRST_OPENER_PAYS if seat == game.first_opener else 0
    elif won and scoring != Scoring.PENALTY:
        for other in range(game.seats):
            terms.taken += _cost_of_seat(game, other)
    elif scoring != Scoring.WINNER_TAKES:
        if _is_fined(game.rules, hand, game.opened_in[seat] != NEVER):
            terms.unopened = -terms.hand_points
        else:
            terms.hand = -terms.hand_points


@compiled
def _is_fined(rules: Options, hand: Array, opened: bool) -> bool:
    return not opened and _fines_unopened(rules) and total(hand) > 0


@compiled
def _fines_unopened(rules: Options) -> bool:
    return rules.unopened_penalty > 0 and (
        rules.scoring == Scoring.PENALTY
        or rules.scoring == Scoring.WINNER_TAKES
        or rules.scoring == Scoring.TRANSFER
    )


@compiled
def _cost_of_seat(game: Round, seat: int) -> int:
    is_fined = _is_fined(game.rules, game.hands[seat], game.opened_in[seat] != NEVER)
    return game.rules.unopened_penalty if is_fined else game.hand_points[seat]


@compiled
def _drov_winner_points(game: Round) -> int:
    if game.ending == Ending.WENT_OUT:
        return 5
    return 6 if game.ending == Ending.HAND_ROMME else 8


@compiled
def _dskv_winner_points(game: Round) -> int:
    if game.ending == Ending.WENT_OUT:
        return 5
    if game.ending == Ending.SUPER_ROMME:
        return 15
    for seat in range(game.seats):
        if seat != game.winner and game.opened_in[seat] != NEVER:
            return 10 if game.ending == Ending.PURE_HAND_ROMME else 8
    return 12


@compiled
def _loser_points(game: Round, seat: int) -> int:
    in_hand = game.hand_points[seat]
    if game.opened_in[seat] == NEVER:
        return 0 if in_hand <= 100 else -1
    if in_hand <= 10:
        return 3
    return 2 if in_hand <= 30 else 1


@compiled
def _write_melded_terms(game: Round, seat: int, terms: ScoreTerms) -> None:
    for card in range(KINDS):
        terms.hand -= game.hands[seat, card] * melded_points(card)
    for index in range(game.table.size):
        meld = game.table.melds[index]
        places = meld.places if meld.owner == seat else 0
        while places:
            terms.melded += melded_points(card_in(meld, bits.lowest(places)))
            places &= places - 1


@compiled
def _add_to_match(game: Round) -> None:
    rules, standing = game.rules, game.standing
    for seat in range(standing.people):
        person = person_at(standing, seat)
        standing.totals[person] += game.scores[seat]
        standing.hand_totals[person] += game.hand_points[seat]
        standing.last_penalties[person] = max(-game.scores[seat], 0)
    if not standing.is_match:
        standing.is_over = True
        standing.winners = 1 << game.winner if game.winner >= 0 else 0
        return

    leaders = _leaders(standing)
    if rules.match_target:
        standing.target_reached = standing.target_reached or _reaches_target(rules, standing)
        standing.is_over = standing.target_reached and bits.count(leaders) == 1
    if standing.rounds + 1 == (rules.match_rounds or LONGEST_MATCH):
        standing.is_over = True
    if standing.is_over:
        standing.winners = (
            _break_tie(standing, leaders) if rules.scoring == Scoring.DROV else leaders
        )


@compiled
def _reaches_target(rules: Options, standing: Standing) -> bool:
    for person in range(standing.people):
        if progress(rules, bits.wide(standing.totals[person])) >= rules.match_target:
            return True
    return False


@compiled
def _leaders(standing: Standing) -> int:
    best, leaders = standing.totals[0], 0
    for person in range(standing.people):
        if standing.totals[person] > best:
            best, leaders = standing.totals[person], 0
        if standing.totals[person] == best:
            leaders |= 1 << person
    return leaders


@compiled
def _break_tie(standing: Standing, leaders: int) -> int:
    """Fewer hand points, then the lot."""
    winner = bits.lowest(leaders)
    for person in range(standing.people):
        if bits.has(leaders, person) and _tie_key(standing, person) < _tie_key(standing, winner):
            winner = person
    return 1 << winner


@compiled
def _tie_key(standing: Standing, person: int) -> tuple[int, int]:
    return standing.hand_totals[person], derive(standing.key, Purpose.LOT, person)
