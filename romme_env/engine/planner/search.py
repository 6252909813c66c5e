"""A complete depth-first search for pieces that meet the goal.

Each step names a fault of the tally so far and picks a piece that could repair it. The piece is
either used or banned from that branch, so no set of pieces is tried twice. On a swollen hand that
can still take hours, so `answers` limits the effort.
"""

from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import assign
from romme_env.engine.options import Options
from romme_env.engine.planner import tally as tallies
from romme_env.engine.planner.branching import NO_PIECE, choose
from romme_env.engine.planner.mover import Mover
from romme_env.engine.planner.plan import MEMO_SIZE, NO_SLOT, Fault, Plan, Selection, Tally

NODES_BEFORE_MEMO = 64  # most searches end sooner, and are faster without it
# Effort counts the pieces looked at, about 5 ns each, and so many more for each node.
NODE_EFFORT = 20
ENDLESS = 1 << 62


@compiled
def begin(plan: Plan, rules: Options, mover: Mover) -> None:
    """Starts a search among the gathered pieces, for `advance`."""
    plan.searches += 1
    plan.depth = plan.nodes = plan.effort = 0
    plan.most_effort = ENDLESS
    plan.nearest_fault, plan.nearest_points = Fault.MARKS_UNPLAYED.value, -1
    live = 0
    for index in range(plan.size):
        if not (plan.goal.pure and NO_SLOT < plan.pieces[index].slot < mover.standing_melds):
            plan.live[live] = index
            live += 1
    tallies.clear(plan.frames[0].tally)
    _enter(plan, rules, mover, live)


@compiled
def advance(plan: Plan, rules: Options, mover: Mover) -> bool:
    """Goes on to the next turn that meets the goal; `found` is then its tally.

    False also when the effort is spent. The search `is_paused` then.
    """
    while plan.depth >= 0:
        frame = plan.frames[plan.depth]
        if frame.unreported:
            frame.unreported = False
            if frame.fault == Fault.NONE and frame.tally.value > plan.goal.beat:
                return True
        if plan.effort > plan.most_effort:
            break
        frame.piece = choose(plan, rules, frame)
        plan.effort += frame.live
        if frame.piece == NO_PIECE:
            _remember(plan, frame.tally)
            _leave(plan)
            continue
        plan.depth += 1
        child = plan.frames[plan.depth].tally
        tallies.add(rules, frame.tally, plan.pieces[frame.piece].tally, child)
        if _is_explored(plan, child):
            _leave(plan)
        else:
            _enter(plan, rules, mover, bits.wide(frame.live))
    return False


@compiled
def find(plan: Plan, rules: Options, mover: Mover) -> bool:
    begin(plan, rules, mover)
    return advance(plan, rules, mover)


@compiled
def is_paused(plan: Plan) -> bool:
    return plan.depth >= 0


@compiled
def keep(plan: Plan, selection: Selection) -> None:
    """Notes the turn just found."""
    assign(selection.tally, found(plan))
    selection.size = plan.depth
    for depth in range(plan.depth):
        selection.pieces[depth] = plan.frames[depth].piece


@compiled
def go_to(plan: Plan, rules: Options, mover: Mover, selection: Selection) -> None:
    """As if a new search had found this turn."""
    begin(plan, rules, mover)
    for depth in range(selection.size):
        frame = plan.frames[depth]
        frame.piece = selection.pieces[depth]
        plan.depth += 1
        tallies.add(rules, frame.tally, plan.pieces[frame.piece].tally, found(plan))
        _enter(plan, rules, mover, bits.wide(frame.live))


@compiled
def found(plan: Plan) -> Tally:
    return plan.frames[plan.depth].tally


@compiled
def skip_supersets(plan: Plan) -> None:
    """The next turn will not merely add pieces to the one just found."""
    plan.frames[plan.depth].live = 0


@compiled
def _enter(plan: Plan, rules: Options, mover: Mover, candidates: int) -> None:
    """Judges the frame, and moves the candidates that still fit to the front."""
    frame, goal = plan.frames[plan.depth], plan.goal
    tally = frame.tally
    plan.nodes += 1
    plan.effort += NODE_EFFORT + candidates
    frame.unreported = True
    frame.fault = tallies.judge(rules, mover, goal, tally)
    if frame.fault > Fault.TOO_FEW_JOKERS and tally.points > plan.nearest_points:
        plan.nearest_fault, plan.nearest_points = frame.fault, tally.points

    no_first = ~tallies.unused(goal.have_once, goal.have_twice, tally)
    no_second = ~(goal.have_twice & ~tally.once)
    jokers = goal.most_jokers + plan.freeable - tally.placed
    live = 0
    for position in range(candidates):
        index = plan.live[position]
        piece = plan.pieces[index].tally
        clash = (piece.once & no_first) | (piece.twice & no_second) | (piece.slots & tally.slots)
        if clash == 0 and piece.placed <= jokers:
            plan.live[position] = plan.live[live]
            plan.live[live] = index
            live += 1
    frame.live = live


@compiled
def _leave(plan: Plan) -> None:
    """Steps back, and bans the piece that led here."""
    plan.depth -= 1
    if plan.depth < 0:
        return
    frame = plan.frames[plan.depth]
    position = 0
    while plan.live[position] != frame.piece:
        position += 1
    frame.live -= 1
    plan.live[position] = plan.live[frame.live]
    plan.live[frame.live] = frame.piece


@compiled
def _memo_index(tally: Tally) -> int:
    counters = tally.points << 8 | tally.placed << 4 | tally.freed
    key = bits.mix(tally.once + 3 * tally.twice + bits.mix(tally.slots ^ counters << 40))
    return key & (MEMO_SIZE - 1)


@compiled
def _remember(plan: Plan, tally: Tally) -> None:
    if plan.nodes > NODES_BEFORE_MEMO:
        entry = plan.memo[_memo_index(tally)]
        assign(entry.tally, tally)
        entry.search = plan.searches


@compiled
def _is_explored(plan: Plan, tally: Tally) -> bool:
    if plan.nodes <= NODES_BEFORE_MEMO:
        return False
    entry = plan.memo[_memo_index(tally)]
    return entry.search == plan.searches and tallies.same(entry.tally, tally)
