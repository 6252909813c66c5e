"""The actions that are sure to go out in this turn."""

import numpy as np

from romme_env.core.arrays import Array
from romme_env.engine.actions import DISCARD, DRAW, END, PICKUP, PLAY, PLAY_BEST, SUPER_ROMME, TAKE
from romme_env.players.strategies.outlooks import Outlooks


def ways_out(at: Outlooks, masks: Array) -> Array:
    """By view and action: whether it is legal, and a step of a turn that goes out."""
    legal = np.asarray(masks) != 0
    ways = np.zeros_like(legal)
    ways[:, SUPER_ROMME] = True

    (rows,) = legal[:, PICKUP].nonzero()
    ways[rows, DRAW] = at[rows].can_go_out_by_drawing()
    for row in rows[at[rows].picked_up().can_go_out]:
        ways[row, PICKUP] = _step_out(at[np.array([row])].picked_up()) is not None

    (rows,) = legal[:, PLAY:DISCARD].any(axis=1).nonzero()
    for row in rows[at[rows].can_go_out]:
        if (step := _step_out(at[np.array([row])])) is not None:
            # Once `play-best` has nothing to add, the turn must end.
            ways[row, step if legal[row, step] else slice(DISCARD, None)] = True

    return ways & legal


def _step_out(at: Outlooks, least: int = PLAY) -> int | None:
    """The next action towards going out, for one view that `can_go_out`.

    That estimate leaves out the first meld of a whole pile, so this tries each such meld, with
    its cards in rising order. If none of them leads to going out, it gives None.
    """
    if not at.mover["owes_first_meld"][0]:
        return PLAY_BEST
    (mask,) = at.masks()
    if mask[END] and at.laid().can_go_out[0]:
        return END
    for mark in (least + np.flatnonzero(mask[least:TAKE])).tolist():
        marked = at.with_marks(at.marks + (np.arange(PLAY, TAKE) == mark))
        if _step_out(marked, mark) is not None:
            return mark
    return None
