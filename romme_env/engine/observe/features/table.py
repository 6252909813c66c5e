"""Every input of the network, by name. Checkpoints find their weights by these names.

So an input that is computed differently gets a new name. A card is *kept* if it stays in the hand
unless more is marked, and *loose* if it also lies outside the hand's best melds. An *out* is an
unseen copy of a card that would complete a meld. A hand's *width* is the root of the number of
unseen cards that would bring it a draw nearer to going out.
"""

from typing import Annotated

from numpy import float32

from romme_env.engine.compiler.record import Array, Record
from romme_env.engine.hand.waits import MOST_DRAWS
from romme_env.engine.observe.plain import Counters

FEATURE_LIMIT = 50.0  # no input is further from zero
DISTANCE_STEPS = (0, 1, 2, 3, 4, 5)
LOOSE_STEPS = (0, 1, 2, 3, 5)
UNPLAYABLE_STEPS = (0, 1, 2, 3, 4)
NEXT_HAND_STEPS = (1, 2, 3, 4, 6)
SHORTEST_HAND_STEPS = (1, 2, 3, 5, 8)
DRAWS_AHEAD = 3
LARGEST_STAKE = 8.0  # and penalty: house rules can make them a hundred times the usual


class Distance(Record):
    """Of one hand. More is better in each."""

    nearness: Annotated[float, float32, "minus the cards to exchange before it goes out"]
    melded: Annotated[float, float32, "natural cards in melds, or that extend one, / 3"]
    outs: Annotated[float, float32, "the root of 1 + its outs and ends"]
    ends: Annotated[float, float32, "unseen cards that extend a meld / 4"]
    near: Annotated[float, float32, "unseen cards that pair with a loose one / 12"]
    lightness: Annotated[float, float32, "minus the points outside melds / 20"]


class Partners(Record):
    """The melds of three, of one kind, that a card is in or could come to be in."""

    kept: Annotated[float, float32, "kept pairs that make one with it"]
    loose: Annotated[float, float32, "1 if a loose pair does"]
    half_loose: Annotated[float, float32, "loose cards among its pairs / 2"]
    loose_outs: Annotated[float, float32, "outs beside a loose card / 4"]
    sole_outs: Annotated[
        float, float32, "the same, shared among the pairs that each out completes, / 3"
    ]
    outs: Annotated[float, float32, "outs beside a kept card / 4"]
    unseen: Annotated[float, float32, "unseen pairs / 6 - 1"]
    bridges: Annotated[
        float, float32, "copies of a partner that fits the table, kept ones twice, / 4"
    ]
    feeds: Annotated[float, float32, "1 if the next player is known to hold a pair for it"]
    near_known: Annotated[
        float, float32, "unseen cards that make a pair with a known card of theirs / 4"
    ]
    unwanted: Annotated[float, float32, "partners that the next player threw or left / 2"]


class CardWaits(Record):
    """What a card does to the hand's waits. Lists have a place for 1, 2 and 3 draws to go."""

    is_needed: Annotated[Array, float32, MOST_DRAWS, "2 if its discard would cost a draw"]
    narrows: Annotated[Array, float32, MOST_DRAWS, "else 2 × the width that it would cost"]
    offer_shortens: Annotated[float, float32, "2 if the card on offer would save a draw"]
    offer_widens: Annotated[float, float32, "else the width that it would add, within 2 draws"]


class Token(Record):
    """One card."""

    gain: Annotated[Distance, "against the best discard; of a card on offer, against the hand"]
    loses_no_distance: Annotated[float, float32, "1 if `gain.nearness` is not negative"]
    merit: Annotated[float, float32, "the gains in one number, at least -1"]
    is_on_offer: Annotated[float, float32, "1 for the top of the pile, before the draw"]
    kept: Annotated[float, float32, "1 if a copy is kept"]
    kept_twice: Annotated[float, float32, "1 if two are"]
    loose: Annotated[float, float32, "1 if a copy is loose"]
    loose_twice: Annotated[float, float32, "1 if two are"]
    melded: Annotated[float, float32, "copies in the hand's best melds"]
    played: Annotated[float, float32, "copies marked to go to the table"]
    taken: Annotated[float, float32, "copies marked to come from it"]
    on_table: Annotated[float, float32, "copies on the table"]
    lays_off: Annotated[float, float32, "1 if a meld in reach has a place for it"]
    swaps: Annotated[float, float32, "1 if it would free a joker in reach"]
    picked: Annotated[float, float32, "1 if it was picked up in this turn"]
    unseen: Annotated[float, float32, "unseen copies / 2"]
    stock_order: Annotated[float, float32, "1 / depth in a stock that was turned over"]
    exposed: Annotated[float, float32, "own copies that all know of"]
    known_next: Annotated[float, float32, "copies sure to be in the next hand"]
    known_elsewhere: Annotated[float, float32, "copies sure to be in the other hands"]
    unwanted: Annotated[float, float32, "1 if the next player threw or left it"]
    may_play: Annotated[float, float32, "1 if it may be marked to play"]
    may_take: Annotated[float, float32, "1 if it may be marked to take"]
    may_discard: Annotated[float, float32, "1 if it may be discarded"]
    is_joker: Annotated[float, float32, "1 for a joker"]
    is_ace: Annotated[float, float32, "1 for an ace"]
    is_queen_of_spades: Annotated[float, float32, "1 for the dearest card of Pik Dame"]
    points: Annotated[float, float32, "its usual points / 5 - 1.5"]
    is_dear: Annotated[float, float32, "1 if those are 10 or more"]
    penalty: Annotated[float, float32, "what it counts in the hand under these rules / 10 - 1"]
    best_plays: Annotated[float, float32, "further copies that `play-best` would mark to play"]
    best_takes: Annotated[float, float32, "further copies that it would mark to take"]
    beside_last_discard: Annotated[
        float, float32, "1 if it pairs with the next player's latest discard in the pile"
    ]
    beside_discard_before: Annotated[float, float32, "the same for the one before"]
    runs: Annotated[Partners, "in runs"]
    sets: Annotated[Partners, "in sets"]
    waits: CardWaits


class Hand(Record):
    kept: Annotated[float, float32, "kept cards / 7 - 1"]
    loose: Annotated[float, float32, "loose cards / 4 - 1"]
    unplayable: Annotated[float, float32, "kept cards that may not be marked / 7 - 1"]
    stray: Annotated[float, float32, "loose cards that fit no meld in reach / 4 - 1"]
    kept_points: Annotated[float, float32, "their usual points / 50 - 1"]
    loose_points: Annotated[float, float32, "those of the loose cards / 40 - 1"]
    loose_outs: Annotated[float, float32, "outs of loose pairs / 10"]
    outs: Annotated[float, float32, "outs of kept pairs / 15 - 1"]
    fitting: Annotated[float, float32, "unseen cards that fit the table / 10"]
    unseen: Annotated[float, float32, "unseen cards / 50 - 1"]
    known_next: Annotated[float, float32, "cards sure to be in the next hand / 3"]
    pile_points: Annotated[float, float32, "usual points in the pile / 200"]
    useful_pile: Annotated[
        float, float32, "cards in the pile that complete a pair or fit the table / 5"
    ]
    jokers: Annotated[float, float32, "kept jokers"]
    unseen_jokers: Annotated[float, float32, "unseen jokers / 3"]
    known_next_jokers: Annotated[float, float32, "jokers sure to be in the next hand"]
    has_marks: Annotated[float, float32, "1 if a card is marked"]
    loose_at_most: Annotated[Array, float32, len(LOOSE_STEPS), "0, 1, 2, 3, 5 cards"]
    unplayable_at_most: Annotated[Array, float32, len(UNPLAYABLE_STEPS), "0 to 4 cards"]
    next_hand_at_most: Annotated[Array, float32, len(NEXT_HAND_STEPS), "1, 2, 3, 4, 6 cards"]


class EndOfRound(Record):
    """How soon the round may end: by any opponent's going out, the stock or the turn limit."""

    any_opened: Annotated[float, float32, "1 if an opponent has opened"]
    opened_share: Annotated[float, float32, "the share of the opponents who have"]
    shortest_hand: Annotated[float, float32, "cards in the shortest other hand, up to 16, / 7 - 1"]
    shortest_at_most: Annotated[Array, float32, len(SHORTEST_HAND_STEPS), "1, 2, 3, 5, 8 cards"]
    is_last_own_turn: Annotated[float, float32, "2 if the stock or the turn limit allows no other"]
    within_two_turns: Annotated[float, float32, "1 if they allow at most one other"]
    within_four_turns: Annotated[float, float32, "1 if they allow at most three others"]
    is_last_turn: Annotated[float, float32, "1 if no turn of anyone follows"]


class BestTurn(Record):
    """What the marks would leave, after `play-best` if that is legal. Zeros before the draw."""

    goes_out: Annotated[float, float32, "3 if the turn could then go out"]
    opens: Annotated[float, float32, "1 if it would be the opening"]
    cards_laid: Annotated[float, float32, "further cards that leave the hand / 4"]
    points_laid: Annotated[float, float32, "what those would count in the hand / 40"]
    jokers_laid: Annotated[float, float32, "the jokers among them, less those gained"]
    few_left: Annotated[float, float32, "3 / (1 + the cards that stay)"]


class BestPickup(Record):
    """What `play-best` would do with the card on offer. Zeros unless it may be picked up."""

    goes_out: Annotated[float, float32, "5 if the turn could go out"]
    lays_it: Annotated[float, float32, "1 if that card would be laid"]
    few_left: Annotated[float, float32, "3 / (1 + the cards that stay)"]


class Waiting(Record):
    """Of the hand, after its best discard if one is due. Zeros if it is further from going out."""

    draws_at_most: Annotated[Array, float32, MOST_DRAWS + 1, "0 to 3 draws to go out"]
    width: Annotated[Array, float32, MOST_DRAWS + 1, "its width / 2 - 1, in its draws' place"]


class Stakes(Record):
    """What an end right now would pay, as a margin in the rewards' unit, with average hidden cards.

    In a match, it is the chance of winning that would be gained, in about the same unit.
    """

    going_out: Annotated[float, float32, "for going out, in the ordinary way"]
    hand_romme: Annotated[float, float32, "3 × what a pure Hand-Rommé would add; 0 once opened"]
    losing: Annotated[float, float32, "if the shortest other hand went out"]
    their_hand_romme: Annotated[float, float32, "3 × what one by an unopened opponent would add"]
    laying_saves: Annotated[float, float32, "2 × how much less it would lose after the best turn"]
    no_winner: Annotated[float, float32, "if the round ended without a winner"]


class MatchStanding(Record):
    """Zeros in a lone round."""

    lead: Annotated[float, float32, "2 × (the chance to win the match - an even chance)"]
    nearness: Annotated[float, float32, "2 / the rounds that are left"]
    need: Annotated[float, float32, "minus the product of those two: risk pays where it is high"]


class Summary(Record):
    distance: Annotated[Distance, "of the hand, after its best discard if one is due, / 3"]
    distance_at_most: Annotated[Array, float32, len(DISTANCE_STEPS), "0 to 5 cards to exchange"]
    hand: Hand
    end: EndOfRound
    counters: Annotated[Counters, "as in the plain observation, but `own_turns` stops at 1"]
    best: BestTurn
    stakes: Stakes
    match: MatchStanding
    pickup: BestPickup
    waits: Waiting


class Privileged(Record):
    """One seat's hand, for the critic alone."""

    nearness: Annotated[float, float32, "1 - the cards to exchange before it goes out / 3"]
    is_nearly_out: Annotated[float, float32, "1 if those are at most 1"]
    loose_points: Annotated[float, float32, "points outside melds / 40"]
    jokers: Annotated[float, float32, "jokers in the hand"]
    points: Annotated[float, float32, "what the hand counts if the round ends now / 60"]
    unopened_points: Annotated[float, float32, "the same, until the seat has opened"]
    draws: Annotated[Array, float32, DRAWS_AHEAD, "melded cards that its next draws add / 3"]
    is_out_after: Annotated[Array, float32, DRAWS_AHEAD, "1 if so many of them let it go out"]
