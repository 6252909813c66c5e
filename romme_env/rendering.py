"""A seat's view as text."""

from romme_env.views import View


def render_text(view: View) -> str:
    seats = len(view.hand_sizes)

    def number(other: int) -> int:
        return (view.seat + other) % seats

    if view.phase != "over":
        status = f"turn {view.turn + 1}, seat {number(view.to_move)} to {view.phase}"
    elif view.winner is None:
        status = "over without a winner"
    else:
        status = f"seat {number(view.winner)} has gone out"
    lines = [f"{view.rules.preset}: {status}"]
    for other in range(1, seats):
        known = f", known: {' '.join(view.known[other])}" if view.known[other] else ""
        opened = "opened" if view.opened[other] else "not opened"
        lines.append(f"seat {number(other)}: {view.hand_sizes[other]} cards, {opened}{known}")
    lines += [
        f"table: {meld} (seat {number(owner)})"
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
