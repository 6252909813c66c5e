"""Every meld that the goal's cards can form, and every form that an old meld can grow into."""

from romme_env.engine.cards import ACE, ALL_RANKS, RANKS, SUITS, rank_suits, suit_ranks
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.melds import (
    SMALLEST_MELD,
    Meld,
    Table,
    in_reach,
    is_valid,
    set_places,
    within_joker_limit,
)
from romme_env.engine.options import (
    JokerLimit,
    OpeningMelds,
    Options,
    SetJoker,
    TableRule,
)
from romme_env.engine.planner.mover import (
    Mover,
    Restraint,
    grows_old_melds,
    is_restrained,
    swaps_jokers,
)
from romme_env.engine.planner.pieces import offer, order_matters
from romme_env.engine.planner.plan import NO_SLOT, Plan

FIRST_TWINS = bits.span(0, SUITS)


@compiled
def gather(plan: Plan, rules: Options, mover: Mover, table: Table, prune: bool) -> None:
    """Lists the pieces for `plan.goal`. They also serve any narrower goal."""
    plan.size = plan.freeable = 0
    plan.prune, plan.packing.is_listed = prune, False
    for slot in range(table.size):
        meld = table.melds[slot]
        if (
            meld.wild
            and swaps_jokers(rules, mover)
            and _may_change(plan, rules, mover, table, slot)
        ):
            plan.freeable += bits.count(swappable(rules, meld, _held_places(plan, meld)))
    jokers = plan.goal.most_jokers + plan.freeable

    if not is_restrained(mover, Restraint.NO_NEW_MELDS):
        plan.draft.slot = NO_SLOT
        plan.draft.meld.owner = mover.seat
        for suit in range(SUITS):
            _new_runs(plan, rules, mover, suit, jokers)
        ranks = _set_ranks(plan, rules, jokers)
        while ranks:
            _sets(plan, rules, mover, bits.lowest(ranks), 0, 0, jokers)
            ranks &= ranks - 1

    for slot in range(table.size):
        meld = table.melds[slot]
        if _may_change(plan, rules, mover, table, slot) and (jokers > 0 or _is_near(plan, meld)):
            places, wild = bits.wide(meld.places), bits.wide(meld.wild)
            plan.draft.slot = slot
            plan.draft.meld.owner = meld.owner
            if meld.is_run:
                _grown_runs(plan, rules, mover, bits.wide(meld.line), places, wild, jokers)
            else:
                _sets(plan, rules, mover, bits.wide(meld.line), places, wild, jokers)


@compiled
def swappable(rules: Options, meld: Meld, held: int) -> int:
    """As many of the meld's places as it has jokers that the held places could free."""
    if meld.is_run or rules.set_joker == SetJoker.DECLARED:
        return meld.wild & held
    lacking = held & set_places(rules) & ~(meld.places & ~meld.wild)
    return bits.lowest_few(lacking, bits.count(meld.wild))


@compiled
def _may_change(plan: Plan, rules: Options, mover: Mover, table: Table, slot: int) -> bool:
    # On a free table, old melds are the solver's, unless the mover only lays off.
    if rules.table != TableRule.FIXED and not is_restrained(mover, Restraint.NO_NEW_MELDS):
        return False
    if mover.owes_first_meld or (plan.goal.pure and slot < mover.standing_melds):
        return False
    if not (grows_old_melds(mover) or (table.melds[slot].wild and swaps_jokers(rules, mover))):
        return False
    return in_reach(rules, table.melds[slot], mover.seat)


@compiled
def _run_places(cards: int, suit: int) -> int:
    ranks = suit_ranks(cards, suit)
    return ranks | ranks << RANKS | ranks << 2 * RANKS


@compiled
def _held_places(plan: Plan, meld: Meld) -> int:
    if meld.is_run:
        return _run_places(plan.goal.have_once, meld.line)
    suits = rank_suits(plan.goal.have_once, meld.line)
    return suits | suits << SUITS


@compiled
def _is_near(plan: Plan, meld: Meld) -> bool:
    """False if no natural card could be laid off on the meld or swapped into it."""
    held = _held_places(plan, meld)
    if not meld.is_run:
        return held != 0
    places = bits.wide(meld.places) << RANKS
    ends = (places << 1 | places >> 1) & ~places
    return (held | held << RANKS) & (ends | meld.wild) != 0


@compiled
def _fewest_naturals(rules: Options, jokers: int) -> int:
    """In any meld."""
    return max(SMALLEST_MELD - jokers, 1 if rules.joker_limit == JokerLimit.ANY else 2)


@compiled
def _set_ranks(plan: Plan, rules: Options, jokers: int) -> int:
    """The ranks with enough cards for a new set."""
    one = two = three = 0
    for cards in (plan.goal.have_once, plan.goal.have_twice if rules.set_twins else 0):
        for suit in range(SUITS):
            ranks = suit_ranks(cards, suit)
            one, two, three = one | ranks, two | (one & ranks), three | (two & ranks)
    fewest = _fewest_naturals(rules, jokers)
    return one if fewest == 1 else two if fewest == 2 else three


@compiled
def _new_runs(plan: Plan, rules: Options, mover: Mover, suit: int, jokers: int) -> None:
    held = _run_places(plan.goal.have_once, suit)
    firsts = ALL_RANKS
    if jokers <= 0:
        firsts &= held & held >> 1 & held >> 2
    elif jokers == 1:
        firsts &= (held & (held >> 1 | held >> 2)) | (held >> 1 & held >> 2)
    while firsts:
        first = bits.lowest(firsts)
        firsts &= firsts - 1
        longest = RANKS if rules.wrap else min(RANKS, RANKS + 1 - first)
        for length in range(SMALLEST_MELD, longest + 1):
            places = bits.span(first, length)
            gaps = bits.count(places & ~held)
            if gaps > jokers:
                break
            if within_joker_limit(rules, length - gaps, gaps):
                _fill_run(plan, rules, mover, suit, places, 0, 0, jokers)


@compiled
def _grown_runs(
    plan: Plan, rules: Options, mover: Mover, suit: int, old: int, old_wild: int, jokers: int
) -> None:
    if rules.wrap:  # make room below the ace
        old, old_wild = old << RANKS, old_wild << RANKS
    held = _run_places(plan.goal.have_once, suit)
    old_first, size = bits.lowest(old), bits.count(old)
    room = RANKS - size if grows_old_melds(mover) else 0
    for below in range(min(room, old_first) + 1):
        first = old_first - below
        if bits.count(bits.span(first, below) & ~held) > jokers:
            break
        shift = RANKS if first >= RANKS else 0
        for above in range(room - below + 1):
            places = bits.span(first, below + size + above)
            if bits.count(places & ~old & ~held) > jokers:
                break
            _fill_run(
                plan, rules, mover, suit, places >> shift, old >> shift, old_wild >> shift, jokers
            )


@compiled
def _fill_run(
    plan: Plan,
    rules: Options,
    mover: Mover,
    suit: int,
    places: int,
    old: int,
    old_wild: int,
    jokers: int,
) -> None:
    held = _run_places(plan.goal.have_once, suit)
    gaps = places & ~old & ~held
    swapped = 0
    while swapped >= 0:
        stand_ins = 0  # jokers for cards that the hand also holds
        while stand_ins >= 0:
            wild = (old_wild & ~swapped) | gaps | stand_ins
            if (
                (places != old or swapped)
                and is_valid(rules, True, places, wild)
                and not (old == 0 and _is_redundant(plan, rules, places, wild))
            ):
                _draft(plan, True, suit, places, wild)
                offer(plan, rules, mover, old, old_wild)
            stand_ins = bits.next_subset(stand_ins, places & ~old & held, jokers - bits.count(gaps))
        swapped = bits.next_subset(swapped, old_wild & held, RANKS)


@compiled
def _is_redundant(plan: Plan, rules: Options, places: int, wild: int) -> bool:
    """Whether two shorter runs, or one with its first joker last, do all that this one does."""
    opening = plan.goal.opening
    if not plan.prune or (opening and order_matters(plan, rules, True, places, wild)):
        return False
    first, higher = bits.lowest(places), places << 1
    loses_no_points = first != ACE and higher >> (RANKS + 1) == 0
    if bits.has(wild, first) and (loses_no_points or not opening):
        moved = (wild & higher) | (higher & ~places)
        if is_valid(rules, True, higher, moved):
            return True
    if opening and rules.opening_melds == OpeningMelds.SINGLE:
        return False
    for cut in range(first + SMALLEST_MELD, first + bits.count(places) - SMALLEST_MELD + 1):
        low = bits.span(0, cut)
        if (
            cut % RANKS != ACE  # which would then count as a low ace
            and is_valid(rules, True, places & low, wild & low)
            and is_valid(rules, True, places & ~low, wild & ~low)
        ):
            return True
    return False


@compiled
def _sets(
    plan: Plan, rules: Options, mover: Mover, rank: int, old: int, old_wild: int, jokers: int
) -> None:
    once = rank_suits(plan.goal.have_once, rank)
    twice = rank_suits(plan.goal.have_twice, rank)
    declared = rules.set_joker == SetJoker.DECLARED
    old_naturals, old_jokers = old & ~old_wild, bits.count(old_wild)
    vacant = set_places(rules) & ~old_naturals
    added = 0
    while added >= 0:
        lacks_twin = added & (added >> SUITS) & ~twice
        is_enough = old != 0 or bits.count(added) >= _fewest_naturals(rules, jokers)
        if (
            is_enough
            and not lacks_twin
            and _is_in_order(added, vacant, old_wild if declared else 0)
        ):
            naturals = old_naturals | added
            kept = old_wild & ~added if declared else 0
            free = vacant & ~added & ~kept
            fewest = bits.count(kept) if declared else max(0, old_jokers - bits.count(added))
            most = (fewest if declared else old_jokers) + jokers
            for count in range(fewest, min(most, bits.count(kept | free)) + 1):
                wild = kept | bits.lowest_few(free, count - bits.count(kept))
                changes = added != 0 or count != old_jokers
                if changes and is_valid(rules, False, naturals | wild, wild):
                    _draft(plan, False, rank, naturals | wild, wild)
                    offer_set(plan, rules, mover, old, old_wild)
        added = bits.next_subset(added, vacant & (once | once << SUITS), 2 * SUITS)


@compiled
def _is_in_order(added: int, vacant: int, declared: int) -> bool:
    """Of two places for twins that are alike, the first is filled first."""
    alike = ~(declared ^ (declared >> SUITS))
    return (added >> SUITS) & vacant & ~added & alike & FIRST_TWINS == 0


@compiled
def offer_set(plan: Plan, rules: Options, mover: Mover, old: int, old_wild: int) -> int:
    """Like `offer`, but first moves the old set's open jokers to where the new set needs them."""
    meld = plan.draft.meld
    if old_wild and rules.set_joker == SetJoker.OPEN:
        naturals, jokers = old & ~old_wild, bits.count(old_wild)
        added = meld.places & ~meld.wild & ~naturals
        # A swapped card never counts for the opening, so let it be one that would not anyway.
        picked = 0
        if mover.picked >= 0 and mover.picked % RANKS == meld.line:
            picked = added & ((1 | 1 << SUITS) << (mover.picked // RANKS))
        old_wild = 0
        for places in (bits.wide(meld.wild), picked & -picked, added):
            old_wild |= bits.lowest_few(places & ~old_wild, jokers - bits.count(old_wild))
        old = naturals | old_wild
    return offer(plan, rules, mover, old, old_wild)


@compiled
def _draft(plan: Plan, is_run: bool, line: int, places: int, wild: int) -> None:
    meld = plan.draft.meld
    meld.is_run, meld.line, meld.places, meld.wild = is_run, line, places, wild
