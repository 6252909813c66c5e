"""A seat's view as text."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from romme_env.core.views import View


def seat_number(view: View, other: int) -> int:
    """The number in the round of a seat that is counted from the observer."""
    return (view.seat + other) % len(view.hand_sizes)


def headline(view: View) -> str:
    if view.phase != "over":
        status = f"turn {view.turn + 1}, seat {seat_number(view, view.to_move)} to {view.phase}"
    elif view.winner is None:
        status = "over without a winner"
    else:
        status = f"seat {seat_number(view, view.winner)} has gone out"
    return f"{view.rules.preset}: {status}"


def render_text(view: View) -> str:
    lines = [headline(view)]
    for other in range(1, len(view.hand_sizes)):
        size = view.hand_sizes[other]
        known = f", known: {' '.join(view.known[other])}" if view.known[other] else ""
        opened = "opened" if view.opened[other] else "not opened"
        lines.append(f"seat {seat_number(view, other)}: {size} cards, {opened}{known}")
    lines += [
        f"table: {meld} (seat {seat_number(view, owner)})"
        for meld, owner in zip(view.table, view.owners, strict=True)
    ]
    order = f", from the top: {' '.join(view.stock)}" if view.stock else ""
    lines.append(f"stock: {view.stock_size} cards{order}")
    lines.append(f"pile: {' '.join(view.pile) or 'empty'}")
    opened = "opened" if view.opened[0] else "not opened"
    lines.append(f"hand of seat {view.seat} ({opened}): {' '.join(view.hand)}")
    for label, cards in (("marked to play", view.played), ("marked to take", view.taken)):
        if cards:
            lines.append(f"{label}: {' '.join(cards)}")
    return "\n".join(lines)
