"""The expert's judgements. Its weights are tuned for each preset, and kept in a file.

It values a hand by its distance from going out, its live outs, its way to the opening and the
points that it would cost. It discards the card that leaves the best hand, less the danger that
the next player can use the card. It picks up, or knocks, when that gains enough.

It lays cards only when holding them has become too risky: when it is far from going out, the
round is old, an opponent has opened or is nearly out, or many points are at stake. It judges the
opening, later melds, jokers and lay-offs apart, and always goes out when it can.
"""

from romme_env.engine import actions
from romme_env.engine.bots.clean_run import clean_run_outs_lost
from romme_env.engine.bots.holding import (
    NEARLY_OUT,
    Hold,
    fewest_cards,
    is_last_turn,
    own_turns,
    stock_is_ending,
)
from romme_env.engine.bots.strategy import SIGNALS, Signals, Strategy, Weights
from romme_env.engine.cards import (
    JOKER,
    KINDS,
    NO_CARD,
    QUEEN_OF_SPADES,
    RANKS,
    hand_points,
    naturals_with,
    points_of,
    rank_points,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array, assign
from romme_env.engine.hand.distance import (
    Appraisal,
    Outlook,
    appraise,
    as_sets,
    including,
    live,
    loose_points,
    with_card,
    without,
)
from romme_env.engine.hand.fits import lay_offs_and_swaps
from romme_env.engine.hand.patterns import completing, neighbours
from romme_env.engine.melds import SMALLEST_MELD, Table, card_at, in_reach
from romme_env.engine.observe.seat_view import View
from romme_env.engine.options import OpeningJokers, Scoring
from romme_env.engine.penalties import penalty_of
from romme_env.engine.pile import may_pick_up
from romme_env.engine.planner import turns
from romme_env.engine.planner.mover import Mover, has_marks
from romme_env.engine.scoring import melded_points
from romme_env.engine.state import NEVER
from romme_env.engine.workspace import Workspace

DEAR = sum(1 << card for card in range(JOKER) if rank_points(card % RANKS) >= 8)
QUEENS_EXTRA = melded_points(QUEEN_OF_SPADES) - rank_points(QUEEN_OF_SPADES % RANKS)
FIRST_TURNS = 2
# Dearer jokers or aces would pass for a strong hand, and make it wait when that costs most.
DEAREST_JOKER = 20
SHEDDING = 0.1  # per point
CLEAN_RUN_OUT = 0.1  # an out for the run that the opening needs
WORST = -1e9


@compiled
def hold(work: Workspace, weights: Weights, view: View, best: Mover) -> int:
    """What to hold back of the best turn. Marks change no signal, so the answer lasts the turn."""
    if not has_marks(best) or is_last_turn(view):
        return 0
    stake = hand_points(best.played, min(view.rules.joker_penalty, DEAREST_JOKER))
    signals, held = _signals(work.appraisal, view, best.hand, stake / 50), 0
    if view.mover.opened_earlier:
        waits = _says(weights.hold_melds, signals)
    else:
        waits = _says(weights.delay_opening, signals)
    if waits:
        held |= Hold.EVERYTHING.value
    if _says(weights.hold_jokers, signals):
        held |= Hold.JOKERS.value
    if _says(weights.hold_lay_offs, signals):
        held |= Hold.LAY_OFFS.value
    return held


@compiled
def wants_pile(work: Workspace, weights: Weights, view: View) -> bool:
    signals = _signals(work.appraisal, view, view.mover.hand, view.pile_size / 10)
    return _says(weights.take_pile, signals)


@compiled
def wants_pickup(
    work: Workspace, weights: Weights, view: View, is_melding: bool, is_opening: bool
) -> bool:
    top = view.pile[view.pile_size - 1]
    if top == JOKER:
        return True
    _survey(work.appraisal, view, view.table)
    once, twice, jokers = as_sets(view.mover.hand)
    opened = view.mover.opened
    needed = _worth(work.appraisal, weights, view, opened, once, twice, jokers)
    needed += weights.pickup_opened if opened else weights.pickup
    needed -= weights.pickup_melding * is_melding + weights.pickup_opening * is_opening
    once, twice = including(once, twice, 1 << top)
    others = once & ~(1 << top)
    while others:
        left_once, left_twice = without(once, twice, others & -others)
        if _worth(work.appraisal, weights, view, opened, left_once, left_twice, jokers) > needed:
            return True
        others &= others - 1
    return False


@compiled
def wants_knock(work: Workspace, weights: Weights, view: View) -> bool:
    top, opened = view.pile[view.pile_size - 1], view.mover.opened
    _survey(work.appraisal, view, view.table)
    once, twice, jokers = as_sets(view.mover.hand)
    needed = _worth(work.appraisal, weights, view, opened, once, twice, jokers) + weights.knock
    once, twice, jokers = with_card(once, twice, jokers, top)
    return _worth(work.appraisal, weights, view, opened, once, twice, jokers) > needed


@compiled
def choose_discard(work: Workspace, bot: Strategy, view: View, mask: Array) -> int:
    mover, left, table, weights = view.mover, work.counts, work.before, bot.weights
    assign(table, view.table)
    turns.lay(work.planner, view.rules, mover, table)
    _survey(work.appraisal, view, table)
    for card in range(KINDS):
        left[card] = mover.hand[card] - mover.played[card] + mover.taken[card]
    once, twice, jokers = as_sets(left)
    opened = mover.opened or table.size > view.table.size
    fits, swaps = lay_offs_and_swaps(view.rules, table, 1)
    shedding = SHEDDING if own_turns(view) >= bot.shed_after else 0.0

    chosen, best = JOKER if mask[actions.DISCARD + JOKER] else NO_CARD, WORST
    for card in range(JOKER):
        if not mask[actions.DISCARD + card]:
            continue
        bit = 1 << card
        left_once, left_twice = without(once, twice, bit)
        worth = _worth(work.appraisal, weights, view, opened, left_once, left_twice, jokers)
        worth -= shedding * _loose_penalty(view, work.appraisal.outlook)
        worth -= CLEAN_RUN_OUT * clean_run_outs_lost(view, card)
        if not opened and view.melded[card] == mover.hand[card]:
            worth -= weights.breaks_meld
        if may_pick_up(view.rules, view.opened_in[1] != NEVER):
            worth -= _danger(work.appraisal, bot, view, bit, fits, swaps)
        if worth > best:
            chosen, best = card, worth
    return chosen


@compiled
def _worth(
    work: Appraisal, weights: Weights, view: View, opened: bool, once: int, twice: int, jokers: int
) -> float:
    rules = view.rules
    outlook = appraise(work, rules, once, twice, jokers)
    worth = weights.melded * (outlook.melded + 2 * outlook.jokers) - outlook.distance
    worth += weights.outs * (outlook.outs + outlook.ends + 1) ** 0.5
    worth += weights.ends * outlook.ends + weights.near * outlook.near

    per_point = weights.points + (weights.points_opened if opened else 0.0)
    per_point += weights.points_nearly_out if _is_nearly_over(view) else 0.0
    worth -= per_point * _loose_penalty(view, outlook)
    if rules.scoring == Scoring.MELDED and bits.has(outlook.once, QUEEN_OF_SPADES):
        worth -= per_point * QUEENS_EXTRA

    if not opened and rules.opening_points:
        share = min(_opening_points(view, outlook, once, twice, jokers) / rules.opening_points, 1.0)
        dear_outs = live(work, completing(rules, outlook.once & DEAR))
        worth += weights.opening * share + weights.dear_outs * (1 - share) * dear_outs
    return worth


@compiled
def _loose_penalty(view: View, outlook: Outlook) -> int:
    return penalty_of(view.rules, outlook.once) + penalty_of(view.rules, outlook.twice)


@compiled
def _opening_points(view: View, outlook: Outlook, once: int, twice: int, jokers: int) -> float:
    """Roughly: the melded cards, and for each joker a pair of dear cards, or else a lay-off."""
    points = points_of(once) + points_of(twice) - loose_points(outlook)
    has_dear_pair = completing(view.rules, outlook.once & DEAR) != 0
    cards = SMALLEST_MELD - (view.rules.opening_jokers != OpeningJokers.COUNT)
    if not jokers or view.rules.opening_jokers == OpeningJokers.FORBIDDEN:
        return points
    return points + (10 if has_dear_pair else 4) * cards + 10 * (jokers - 1)


@compiled
def _danger(work: Appraisal, bot: Strategy, view: View, card: int, fits: int, swaps: int) -> float:
    rules, weights = view.rules, bot.weights
    near = neighbours(rules, card)
    known = naturals_with(view.known[1], 1) if bot.watch else 0
    unwanted = naturals_with(view.discards[1], 1) | naturals_with(view.refusals[1], 1)
    danger = weights.near_unseen * live(work, near)
    danger -= weights.near_unwanted * bits.count((near | card) & unwanted)
    if card & swaps:
        return danger + weights.frees_joker
    if card & (fits | completing(rules, known)):
        return danger + weights.feeds
    return danger + (weights.near_known if near & known else 0.0)


@compiled
def _survey(work: Appraisal, view: View, table: Table) -> None:
    """Tells the appraisal what is unseen, and what the table has a place for."""
    fits, work.swaps = lay_offs_and_swaps(view.rules, table, 0)
    work.unseen_once, work.unseen_twice = (
        naturals_with(view.unseen, 1),
        naturals_with(view.unseen, 2),
    )
    work.tops = work.bottoms = 0
    for index in range(table.size):
        meld = table.melds[index]
        if meld.is_run and in_reach(view.rules, meld, 0):
            first = bits.lowest(meld.places)
            work.tops |= fits & 1 << card_at(meld, first + bits.count(meld.places))
            work.bottoms |= fits & 1 << card_at(meld, first + RANKS - 1)
    work.fourths = fits & ~(work.tops | work.bottoms | 1 << JOKER)


@compiled
def _signals(work: Appraisal, view: View, hand: Array, stake: float) -> Signals:
    _survey(work, view, view.table)
    once, twice, jokers = as_sets(hand)
    unopened = 0
    for seat in range(1, view.seats):
        unopened += view.opened_in[seat] == NEVER
    return Signals(
        always=1.0,
        turns=min(own_turns(view), 30) / 8,
        distance=appraise(work, view.rules, once, twice, jokers).distance / 3,
        opened=1.0 * (unopened < view.seats - 1),
        shortest=1 - fewest_cards(view) / view.rules.hand_size,
        nearly_out=1.0 * _is_nearly_over(view),
        stake=stake,
        seats=(view.seats - 2) / 2,
        waiters=max(unopened - 1.0, 0.0) if own_turns(view) >= FIRST_TURNS else 0.0,
    )


@compiled
def _says(judgement: Array, signals: Signals) -> bool:
    weight = 0.0
    for signal in range(SIGNALS):
        weight += judgement[signal] * signals[signal]
    return weight > 0


@compiled
def _is_nearly_over(view: View) -> bool:
    return fewest_cards(view) <= NEARLY_OUT or stock_is_ending(view)
