"""Every way in which a card enters or leaves a hand, with who sees it."""

from romme_env.engine.cards import KINDS, MAX_SEATS, NO_CARD
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.planner.turns import Planner, best_melds, may_change_melds
from romme_env.engine.state import EVENTS_KEPT, EventKind, Round

EVERYONE = bits.span(0, MAX_SEATS)
MOST_NOTED = 9  # discards or refusals of one card


@compiled
def announce(game: Round, kind: EventKind, seat: int, card: int, seen_by: int) -> None:
    event = game.events[game.event_count % EVENTS_KEPT]
    event.kind, event.seat, event.card, event.seen_by = kind.value, seat, card, seen_by
    game.event_count += 1


@compiled
def gain(game: Round, kind: EventKind, seat: int, card: int, seen_by: int) -> None:
    _outdate_melds(game, seat, card)
    game.hands[seat, card] += 1
    for observer in range(game.seats):
        if observer != seat and bits.has(seen_by, observer):
            game.known[observer, seat, card] += 1
    announce(game, kind, seat, card, seen_by)


@compiled
def lose(game: Round, seat: int, card: int, seen_by: int) -> None:
    game.hands[seat, card] -= 1
    _outdate_melds(game, seat, card)
    for observer in range(game.seats):
        known = game.known[observer, seat]
        if bits.has(seen_by, observer):
            known[card] = max(known[card] - 1, 0)
        else:  # it may have been any of them
            for other in range(KINDS):
                known[other] = max(known[other] - 1, 0)


@compiled
def show(game: Round, kind: EventKind, seat: int, card: int) -> None:
    """A card leaves the hand face up."""
    lose(game, seat, card, EVERYONE)
    announce(game, kind, seat, card, EVERYONE)


@compiled
def draw(game: Round, kind: EventKind, seat: int) -> None:
    game.stock_size -= 1
    card = game.stock[game.stock_size]
    gain(game, kind, seat, card, EVERYONE if game.stock_is_known else 1 << seat)
    if game.stock_is_recycled:
        game.recycled[seat, card] -= 1


@compiled
def take_from_pile(game: Round, kind: EventKind, seat: int) -> None:
    game.pile_size -= 1
    gain(game, kind, seat, game.pile[game.pile_size], EVERYONE)


@compiled
def discard(game: Round, seat: int, card: int) -> None:
    show(game, EventKind.DISCARD, seat, card)
    game.pile[game.pile_size] = card
    game.pile_size += 1
    game.discards[seat, card] = min(game.discards[seat, card] + 1, MOST_NOTED)


@compiled
def refuse(game: Round, seat: int) -> None:
    card = game.pile[game.pile_size - 1]
    game.refusals[seat, card] = min(game.refusals[seat, card] + 1, MOST_NOTED)
    announce(game, EventKind.REFUSE, seat, card, EVERYONE)


@compiled
def say(game: Round, kind: EventKind, seat: int) -> None:
    announce(game, kind, seat, NO_CARD, EVERYONE)


@compiled
def update_melded(planner: Planner, game: Round, seat: int) -> None:
    """The best melds of a hand are kept until a card that may belong to one comes or goes."""
    if not game.melded_is_current[seat]:
        hand, melded = game.hands[seat], game.melded[seat]
        game.melded_points[seat] = best_melds(planner, game.rules, hand, game.table, melded)
        game.melded_is_current[seat] = True


@compiled
def _outdate_melds(game: Round, seat: int, card: int) -> None:
    """While the card is not in the hand."""
    if game.melded_is_current[seat] and may_change_melds(game.rules, game.hands[seat], card):
        game.melded_is_current[seat] = False
