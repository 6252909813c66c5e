"""The cut, the deal, the shuffled pile and the tax. Each is a hash of the round's key."""

from enum import IntEnum

from romme_env.engine import moves
from romme_env.engine.cards import (
    JOKER,
    KINDS,
    MAX_SEATS,
    NO_CARD,
    NOBODY,
    PACKS,
    clear_counts,
    total,
)
from romme_env.engine.compiler import bits
from romme_env.engine.compiler.jit import compiled
from romme_env.engine.compiler.record import Array
from romme_env.engine.options import EmptyStock, Options, Start
from romme_env.engine.state import NEVER, EventKind, Phase, Round

KEY_BITS = 53  # so that JSON keeps a key whole in any language
CARD_BITS = 7


class Purpose(IntEnum):
    ROUND = 0
    DECK = 1
    SHUFFLE = 2
    TAX = 3
    NOISE = 4
    LOT = 5
    DETERMINIZATION = 6
    CUT = 7


@compiled
def derive(key: int, purpose: Purpose, number: int) -> int:
    return bits.mix(bits.mix(bits.mix(key) + purpose.value) + number) & bits.span(0, KEY_BITS)


@compiled
def starts_with_extra_card(rules: Options) -> bool:
    return rules.start == Start.EXTRA_CARD or rules.start == Start.DEALER_EXTRA_CARD


@compiled
def refills_stock(rules: Options) -> bool:
    """Otherwise an empty stock ends the round."""
    return rules.empty_stock == EmptyStock.SHUFFLE or rules.empty_stock == EmptyStock.TURN_OVER


@compiled
def clear(game: Round) -> None:
    """An empty round. The rules, the standing, the key, the seats and the cut stay."""
    game.phase = Phase.BETWEEN_TURNS.value
    game.turn = game.on_turn = game.to_move = game.event_count = 0
    game.table.size = game.pile_size = game.stock_size = 0
    game.first_opener = game.winner = NOBODY
    game.forced_tax = NO_CARD
    game.stock_is_known = game.stock_is_recycled = False
    for seat in range(MAX_SEATS):
        game.opened_in[seat] = NEVER
        game.decisions[seat] = game.scores[seat] = game.hand_points[seat] = 0
        game.melded_is_current[seat] = False
        clear_counts(game.hands[seat])
        clear_counts(game.discards[seat])
        clear_counts(game.refusals[seat])
        for holder in range(MAX_SEATS):
            clear_counts(game.known[seat, holder])


@compiled
def new_deck(game: Round) -> None:
    game.stock_size = PACKS * JOKER + game.rules.jokers
    for index in range(game.stock_size):
        game.stock[index] = index % JOKER if index < PACKS * JOKER else JOKER


@compiled
def shuffle_deck(game: Round, scratch: Array) -> None:
    """Sorts by a key per card, so that a joker more or less leaves the others in their order."""
    game.key = derive(game.standing.key, Purpose.ROUND, game.standing.rounds)
    clear(game)
    new_deck(game)
    game.kept_jokers = _cut(game)
    others = game.stock_size - game.kept_jokers  # a new deck ends with its jokers
    shuffle(game.stock, others, derive(game.key, Purpose.DECK, 0), scratch)
    _slip_in_kept_jokers(game)


@compiled
def _cut(game: Round) -> int:
    """How many jokers are kept of `cut_cards` random cards."""
    found = 0
    for seen in range(game.rules.cut_cards):
        place = derive(game.key, Purpose.CUT, seen) % (game.stock_size - seen)
        found += place < game.rules.jokers - found
    return min(found, game.rules.hand_size)


@compiled
def _slip_in_kept_jokers(game: Round) -> None:
    """From the top of the deck down to where the hand of their keeper begins."""
    for place in range(game.right_of_dealer * game.rules.hand_size):
        upper = game.stock_size - 1 - place
        lower = upper - game.kept_jokers
        game.stock[upper], game.stock[lower] = game.stock[lower], game.stock[upper]


@compiled
def shuffle(cards: Array, size: int, key: int, scratch: Array) -> None:
    for index in range(size):
        scratch[index] = bits.mix(key + index) << CARD_BITS | cards[index]
    for index in range(size):  # counting has no branches, and so is quicker than sorting
        sort_key, place = scratch[index], 0
        for other in range(size):
            place += scratch[other] < sort_key + (other < index)
        cards[place] = sort_key & bits.span(0, CARD_BITS)


@compiled
def deal(game: Round) -> None:
    """Whole hands one after the other, so that a small change to the deck stays small."""
    for seat in range(game.seats):
        kept = game.kept_jokers if seat == game.right_of_dealer else 0
        game.stock_size -= kept
        for _ in range(kept):
            moves.gain(game, EventKind.DEAL, seat, JOKER, moves.EVERYONE)
        for _ in range(game.rules.hand_size - kept):
            moves.draw(game, EventKind.DEAL, seat)
    if starts_with_extra_card(game.rules):
        moves.draw(game, EventKind.DEAL, 0)
    elif game.rules.start == Start.UPCARD:
        game.stock_size -= 1
        game.pile[0], game.pile_size = game.stock[game.stock_size], 1
        moves.announce(game, EventKind.UPCARD, 0, game.pile[0], moves.EVERYONE)
    for seat in range(game.seats):
        game.jokers_dealt[seat] = game.hands[seat, JOKER]


@compiled
def refill_stock(game: Round, shuffled: bool, scratch: Array) -> None:
    """The pile but its top card becomes the stock."""
    size = game.pile_size - 1
    for index in range(size):
        game.stock[index] = game.pile[size - 1 - index]
    game.pile[0], game.pile_size, game.stock_size = game.pile[size], 1, size
    game.stock_is_known, game.stock_is_recycled = not shuffled, shuffled
    moves.say(game, EventKind.SHUFFLE if shuffled else EventKind.TURN_OVER, game.on_turn)
    if shuffled:
        shuffle(game.stock, size, derive(game.key, Purpose.SHUFFLE, game.turn), scratch)
        for observer in range(game.seats):
            clear_counts(game.recycled[observer])
            for index in range(size):
                game.recycled[observer, game.stock[index]] += 1


@compiled
def collect_tax(game: Round, payer: int, receiver: int) -> None:
    card = game.forced_tax
    if card == NO_CARD:
        card = nth_card(game.hands[payer], derive(game.key, Purpose.TAX, game.turn))
    game.forced_tax = NO_CARD
    both = 1 << payer | 1 << receiver
    moves.lose(game, payer, card, both)
    moves.gain(game, EventKind.TAX, receiver, card, both)


@compiled
def nth_card(cards: Array, number: int) -> int:
    """The card at this place, counting round and round."""
    place = number % total(cards)
    for card in range(KINDS):
        place -= cards[card]
        if place < 0:
            return card
    return NO_CARD
