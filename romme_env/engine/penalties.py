"""What cards count when they are left in the hand."""

from romme_env.engine.cards import ACE_POINTS, ACES, JOKER, naturals_with, points_of
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import Options, Scoring


@compiled
def ace_penalty(rules: Options) -> int:
    return ACE_POINTS if rules.scoring == Scoring.MELDED else rules.ace_penalty


@compiled
def penalty_of(rules: Options, naturals: int) -> int:
    """Of one copy of each of these cards."""
    return points_of(naturals) + bits.count(naturals & ACES) * (ace_penalty(rules) - ACE_POINTS)


@compiled
def card_penalty(rules: Options, card: int) -> int:
    return rules.joker_penalty if card == JOKER else penalty_of(rules, 1 << card)


@compiled
def hand_penalty(rules: Options, hand: Array) -> int:
    once, twice = naturals_with(hand, 1), naturals_with(hand, 2)
    return penalty_of(rules, once) + penalty_of(rules, twice) + hand[JOKER] * rules.joker_penalty
