"""Working towards the run without a joker that an opening may need."""

from romme_env.engine.cards import naturals_with
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.hand.patterns import completing_runs
from romme_env.engine.observe.seat_view import View
from romme_env.engine.planner.mover import has_marks

HELD = 1000  # the outs that a finished run is worth


@compiled
def seeks_clean_run(view: View) -> bool:
    return view.rules.opening_clean_run and not (view.mover.opened or has_marks(view.mover))


@compiled
def completes_clean_run(view: View, card: int) -> bool:
    """Whether the card would give the hand its first one."""
    if not seeks_clean_run(view):
        return False
    held = naturals_with(view.mover.hand, 1)
    wanted = completing_runs(view.rules, held)
    return wanted & held == 0 and bits.has(wanted, card)


@compiled
def clean_run_outs_lost(view: View, card: int) -> int:
    """By discarding the card."""
    if not seeks_clean_run(view) or view.mover.hand[card] > 1:
        return 0
    held = naturals_with(view.mover.hand, 1)
    return _outs(view, held) - _outs(view, held & ~(1 << card))


@compiled
def _outs(view: View, held: int) -> int:
    wanted = completing_runs(view.rules, held)
    if wanted & held:
        return HELD
    once, twice = naturals_with(view.unseen, 1), naturals_with(view.unseen, 2)
    return bits.count(wanted & once) + bits.count(wanted & twice)
