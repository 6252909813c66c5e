"""From a finished meld to its pieces: whether the mover may lay it, and what it adds to a turn.

A table does not show in which order it was laid. So where the order matters to an opening, one
meld gives several pieces, one for each way to read it.
"""

from romme_env.engine.cards import JOKER, NO_CARD, SUITS
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import assign
from romme_env.engine.melds import Meld, card_at, is_valid, points_at
from romme_env.engine.options import (
    FreedJoker,
    OpeningJokers,
    OpeningMelds,
    Options,
    SetSwap,
    SwapFrom,
)
from romme_env.engine.planner.mover import Mover, grows_old_melds, swaps_jokers
from romme_env.engine.planner.plan import MAX_PIECES, NO_SLOT, Fault, Plan
from romme_env.engine.planner.tally import clear, joker_value, net_jokers, value_of


@compiled
def offer(plan: Plan, rules: Options, mover: Mover, old_places: int, old_wild: int) -> int:
    """Adds the pieces of the valid meld in `plan.draft`, or gives the fault that forbids it."""
    piece = plan.draft
    meld, tally = piece.meld, piece.tally
    laid = meld.places & ~old_places
    swapped = old_wild & ~meld.wild
    is_new = old_places == 0

    if swapped and not swaps_jokers(rules, mover):
        return Fault.NO_SWAPS.value
    needs_four = swapped != 0 and not meld.is_run and rules.set_swap == SetSwap.FOUR_CARDS
    if needs_four and bits.count(meld.places) < SUITS:
        return Fault.SET_NOT_FULL.value
    fills_set = (
        needs_four
        and rules.swap_from != SwapFrom.AFTER_OPENING
        and bits.count(meld.places) == SUITS
        and laid & meld.wild == 0
    )
    lays_off = not is_new and laid != 0 and not fills_set
    if lays_off and not grows_old_melds(mover):
        return Fault.LAY_OFF_TOO_EARLY.value

    clear(tally)
    naturals = (laid & ~meld.wild) | swapped
    piece.priority = 2 * bits.count(naturals) - bits.count(laid & meld.wild)
    while naturals:
        card = 1 << card_at(meld, bits.lowest(naturals))
        tally.twice |= tally.once & card
        tally.once |= card
        naturals &= naturals - 1
    tally.slots = 0 if piece.slot == NO_SLOT else 1 << piece.slot
    tally.placed = bits.count(laid & meld.wild)
    tally.freed = bits.count(swapped)
    tally.replayed = tally.placed if is_new or rules.freed_joker != FreedJoker.NEW_MELD else 0
    tally.value = value_of(rules, tally.once) + value_of(rules, tally.twice)
    tally.value += net_jokers(tally) * joker_value(rules)

    if not plan.goal.opening:
        _keep(plan)
        return Fault.NONE.value
    tally.needs_opening = is_new or lays_off or rules.swap_from != SwapFrom.ANY_TIME
    if is_new and order_matters(
        plan, rules, meld.is_run, bits.wide(meld.places), bits.wide(meld.wild)
    ):
        _offer_readings(plan, rules, mover)
    else:
        _offer_core(plan, rules, mover, laid, laid if is_new else 0)
    return Fault.NONE.value


@compiled
def order_matters(plan: Plan, rules: Options, is_run: bool, places: int, wild: int) -> bool:
    """Whether a new meld might be unfit to be laid whole as part of the opening."""
    if wild == 0:
        return False
    naturals = places & ~wild
    if rules.opening_clean_run and is_run and naturals & naturals >> 1 & naturals >> 2:
        return True  # it can grow from a clean run
    return _bars_jokers(rules) or _swaps_come_later(plan, rules)


@compiled
def _bars_jokers(rules: Options) -> bool:
    return rules.opening_jokers == OpeningJokers.FORBIDDEN and rules.opening_points > 0


@compiled
def _swaps_come_later(plan: Plan, rules: Options) -> bool:
    return rules.swap_from == SwapFrom.AFTER_OPENING and plan.freeable > 0


@compiled
def _keep(plan: Plan) -> None:
    if plan.size == MAX_PIECES:
        raise OverflowError("this hand holds more melds than the planner has room for")
    assign(plan.pieces[plan.size], plan.draft)
    plan.size += 1


@compiled
def _offer_readings(plan: Plan, rules: Options, mover: Mover) -> None:
    """The meld follows the opening, or grew by lay-offs from a core that was part of it."""
    meld = plan.draft.meld
    places, wild = meld.places, meld.wild
    plan.draft.tally.picked_melded = bits.count(_places_of(meld, places, mover.picked))
    _keep(plan)

    # A core never gains by leaving out a natural card, so only jokers bound it.
    inside = 0
    while inside >= 0:
        if meld.is_run:
            for stretch in range(bits.count(wild & ~inside) + 1):
                core = _stretch(places & ~(wild & ~inside), wild & ~inside, stretch)
                if core & wild == inside:
                    _offer_if_core(plan, rules, mover, core, inside)
        else:
            _offer_if_core(plan, rules, mover, (places & ~wild) | inside, inside)
        inside = bits.next_subset(inside, wild, 0 if _bars_jokers(rules) else bits.count(wild))


@compiled
def _stretch(places: int, gaps: int, index: int) -> int:
    """The places between two neighbouring gaps. Stretch 0 lies below the first gap."""
    for _ in range(index):
        places &= -(gaps & -gaps)
        gaps &= gaps - 1
    return places & ((gaps & -gaps) - 1)


@compiled
def _offer_if_core(plan: Plan, rules: Options, mover: Mover, core: int, wild: int) -> None:
    meld = plan.draft.meld
    if (core == meld.places or mover.may_lay_off) and is_valid(rules, meld.is_run, core, wild):
        _offer_core(plan, rules, mover, meld.places, core)


@compiled
def _offer_core(plan: Plan, rules: Options, mover: Mover, laid: int, core: int) -> None:
    """Of the places `laid`, `core` is an opening meld and the rest are lay-offs."""
    wild = plan.draft.meld.wild
    counted = laid & ~core if rules.opening_lay_offs_count else 0
    # A laid-off joker that counts must be one's own, so the mover may leave it out.
    optional = counted & wild if _swaps_come_later(plan, rules) else 0
    chosen = 0
    while chosen >= 0:
        _offer_counted(plan, rules, mover, core, (counted & ~optional) | chosen)
        chosen = bits.next_subset(chosen, optional, bits.count(optional))


@compiled
def _offer_counted(plan: Plan, rules: Options, mover: Mover, core: int, lay_offs: int) -> None:
    meld, tally = plan.draft.meld, plan.draft.tally
    swaps_last = rules.swap_from == SwapFrom.AFTER_OPENING
    tally.has_opening_meld = core != 0
    is_clean_run = meld.is_run and core != 0 and core & meld.wild == 0
    tally.has_clean_run = rules.opening_clean_run and is_clean_run
    tally.picked_melded = bits.count(_places_of(meld, core, mover.picked))
    tally.early = bits.count((core | lay_offs) & meld.wild) if swaps_last else 0
    if rules.freed_joker == FreedJoker.NEW_MELD:
        tally.replayed = 0 if swaps_last else bits.count(core & meld.wild)
    else:
        tally.replayed = tally.placed - tally.early

    counted = core | lay_offs
    if rules.opening_jokers != OpeningJokers.COUNT:
        counted &= ~meld.wild
    picked = 0 if rules.opening_pickup_counts else _places_of(meld, counted, mover.picked)
    points, cheapest_picked = 0, 1 << 10
    while counted:
        place = bits.lowest(counted)
        value = points_at(rules, meld, place, core if bits.has(core, place) else meld.places)
        points += value
        if bits.has(picked, place):
            cheapest_picked = min(cheapest_picked, value)
        counted &= counted - 1

    # At most one copy of the picked-up card is too many, and any piece may be the one to drop it.
    if picked:
        _keep_with_points(plan, rules, points - cheapest_picked, bits.count(picked) - 1)
    if not picked or plan.goal.countable_picked > 0 or mover.picked == JOKER:
        _keep_with_points(plan, rules, points, bits.count(picked))


@compiled
def _keep_with_points(plan: Plan, rules: Options, points: int, picked_counted: int) -> None:
    falls_short = rules.opening_melds == OpeningMelds.SINGLE and points < rules.opening_points
    plan.draft.tally.points = 0 if falls_short else points
    plan.draft.tally.picked_counted = picked_counted
    _keep(plan)


@compiled
def _places_of(meld: Meld, places: int, card: int) -> int:
    """Those of the places that hold this card."""
    if card == NO_CARD:
        return 0
    if card == JOKER:
        return places & meld.wild
    found, naturals = 0, places & ~meld.wild
    while naturals:
        if card_at(meld, bits.lowest(naturals)) == card:
            found |= naturals & -naturals
        naturals &= naturals - 1
    return found
