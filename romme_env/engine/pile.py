"""Who may pick up from the pile, and with what duty. Masks, planner and bots all ask here."""

from romme_env.engine.compiler.jit import compiled
from romme_env.engine.options import Options, Pickup


@compiled
def may_pick_up(rules: Options, opened: bool) -> bool:
    return opened if rules.pickup == Pickup.AFTER_OPENING else rules.pickup != Pickup.NONE


@compiled
def must_use_pickup(rules: Options, opened: bool) -> bool:
    if rules.pickup == Pickup.TO_OPEN:
        return not opened
    return rules.pickup == Pickup.USE or rules.pickup == Pickup.WHOLE_PILE
