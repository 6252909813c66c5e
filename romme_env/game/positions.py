"""The start of a turn as plain JSON, and back."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import InputError, validated, whole_number
from romme_env.core.files import check_version, naming
from romme_env.core.notation import (
    Meld,
    cards_in,
    counts_of,
    meld_cards,
    read_cards,
    read_meld,
    write_cards,
    write_meld,
)
from romme_env.core.rounds import LARGEST_SEED, new_rounds, step_first
from romme_env.core.rules import Rules, full_deck, load_preset, table_sizes, with_options
from romme_env.core.views import melds_of
from romme_env.engine import calls
from romme_env.engine.cards import JOKER, KINDS, MAX_CARDS, MAX_SEATS, NOBODY
from romme_env.engine.compiler.record import Array
from romme_env.engine.moves import MOST_NOTED
from romme_env.engine.state import EARLIER, NEVER

POSITION_VERSION = 1
LAST_TURN = 1_000_000


class TableMeld(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    owner: int
    cards: str


class _PositionJson(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    version: int = POSITION_VERSION
    rules: str
    options: dict[str, Any] = {}
    hands: list[str] = Field(max_length=MAX_SEATS)
    opened: list[bool] | None = None
    table: list[TableMeld] = Field([], max_length=MAX_CARDS)
    pile: str = ""
    stock: str = ""
    to_move: int = 0
    turn: int = Field(0, ge=0, le=LAST_TURN)
    seed: int = Field(0, ge=0, le=LARGEST_SEED)
    first_opener: int | None = None
    known: list[list[str]] | None = None
    discards: list[str] | None = None
    refusals: list[str] | None = None
    stock_is_known: bool = False
    recycled: list[str] | None = None


@dataclass(frozen=True)
class Position:
    """A checked position. Cards are numbers, and arrays hold counts by seat and card."""

    rules: Rules
    hands: Array
    opened: list[bool]
    table: list[Meld]
    pile: list[int]
    stock: list[int]  # top first; all cards that are not named lie below, shuffled
    turn: int
    to_move: int = 0
    seed: int = 0
    first_opener: int | None = None  # by default the owner of the first meld
    known: list[Array] = field(default_factory=list)  # by observer
    discards: Array | None = None
    refusals: Array | None = None
    stock_is_known: bool = False
    recycled: Array | None = None

    @property
    def seats(self) -> int:
        return len(self.hands)

    @property
    def outside_stock(self) -> Array:
        on_table = [card for meld in self.table for card in meld_cards(meld)]
        return self.hands.sum(axis=0) + counts_of(on_table + self.pile)


def check_copies(counts: Array, rules: Rules) -> None:
    deck = full_deck(rules)
    if (counts > deck).any():
        card = (counts > deck).argmax()
        name = "jokers" if card == JOKER else f"copies of {CARD_NAMES[card]}"
        raise InputError(f"{counts[card]} {name}, but the deck has {deck[card]}")


def check_seats(rules: Rules, seats: int) -> None:
    allowed = sorted(table_sizes(rules))
    if seats not in allowed:
        choices = ", ".join(map(str, allowed))
        raise InputError(f"{seats} hands, but a round of {rules.preset} is played by {choices}")


def read_table(table: list[TableMeld], rules: Rules, seats: int) -> list[Meld]:
    with naming("table"):
        return [
            read_meld(meld.cards, rules)._replace(
                owner=whole_number("an owner", meld.owner, 0, seats - 1)
            )
            for meld in table
        ]


def cards_under(key: str, text: str) -> list[int]:
    with naming(key):
        return read_cards(text)


def counts_by_seat(key: str, texts: list[str], seats: int) -> Array:
    _check_length(key, texts, seats)
    return np.array([counts_of(cards_under(key, text)) for text in texts]).reshape(seats, KINDS)


def write_table(table: np.void, rules: Rules) -> list[dict[str, Any]]:
    return [{"owner": meld.owner, "cards": write_meld(meld, rules)} for meld in melds_of(table)]


def store_table(table: Array, melds: list[Meld]) -> None:
    table["size"] = len(melds)
    table["melds"][0, : len(melds)] = [tuple(meld) for meld in melds]


def write_position(rules: Rules, games: Array) -> dict[str, Any]:
    game = games[0]
    seats = int(game["seats"])

    def by_seat(counts: Array) -> list[str]:
        return [write_cards(cards_in(row)) for row in counts[:seats]]

    position = {
        "version": POSITION_VERSION,
        "rules": rules.preset,
        "options": rules.overrides(),
        "hands": by_seat(game["hands"]),
        "opened": (game["opened_in"][:seats] != NEVER).tolist(),
        "table": write_table(game["table"], rules),
        "pile": write_cards(game["pile"][: game["pile_size"]]),
        "stock": write_cards(game["stock"][: game["stock_size"]][::-1]),
        "to_move": int(game["on_turn"]),
        "turn": int(game["turn"]),
    }
    if game["key"]:
        position["seed"] = int(game["key"])
    if game["first_opener"] != NOBODY:
        position["first_opener"] = int(game["first_opener"])
    if game["known"].any():
        position["known"] = [by_seat(counts) for counts in game["known"][:seats]]
    position |= {key: by_seat(game[key]) for key in ("discards", "refusals") if game[key].any()}
    if game["stock_is_known"]:
        position["stock_is_known"] = True
    if game["stock_is_recycled"]:
        position["recycled"] = by_seat(game["recycled"])
    return position


def read_position(data: Any) -> Position:
    if isinstance(data, dict):
        check_version(data.get("version", POSITION_VERSION), POSITION_VERSION)
    given = validated(_PositionJson, data)
    rules, seats = with_options(load_preset(given.rules), given.options), len(given.hands)
    check_seats(rules, seats)

    def noted(key: str, texts: list[str] | None) -> Array | None:
        return None if texts is None else counts_by_seat(key, texts, seats)

    if given.known is not None:
        _check_length("known", given.known, seats)
    owners = {meld.owner for meld in given.table}
    position = Position(
        rules,
        hands=counts_by_seat("hands", given.hands, seats),
        opened=[seat in owners for seat in range(seats)] if given.opened is None else given.opened,
        table=read_table(given.table, rules, seats),
        pile=cards_under("pile", given.pile),
        stock=cards_under("stock", given.stock),
        turn=given.turn,
        to_move=whole_number("to_move", given.to_move, 0, seats - 1),
        seed=given.seed,
        first_opener=given.first_opener,
        known=[counts_by_seat("known", texts, seats) for texts in given.known or ()],
        discards=noted("discards", given.discards),
        refusals=noted("refusals", given.refusals),
        stock_is_known=given.stock_is_known,
        recycled=noted("recycled", given.recycled),
    )
    _check_cards(position)
    _check_openers(position)
    _check_knowledge(position)
    return position


def set_up(position: Position) -> Array:
    """The engine's round at this position."""
    games = new_rounds(position.rules, position.seats)
    _place_cards(position, games)
    _seat_players(position, games)
    _restore_knowledge(position, games[0])
    step_first(position.rules, games)
    return games


def _check_cards(position: Position) -> None:
    if not (sizes := position.hands.sum(axis=1)).all():
        raise InputError(f"hands: seat {sizes.argmin()} holds no card")
    check_copies(position.outside_stock + counts_of(position.stock), position.rules)


def _check_openers(position: Position) -> None:
    _check_length("opened", position.opened, position.seats)
    if position.first_opener is not None:
        first = whole_number("first_opener", position.first_opener, 0, position.seats - 1)
        if not position.opened[first]:
            raise InputError(f"first_opener: seat {first} has not opened")


def _check_knowledge(position: Position) -> None:
    for known in position.known:
        if (known > position.hands).any():
            holder, card = np.argwhere(known > position.hands)[0]
            raise InputError(f"known: seat {holder} does not hold {CARD_NAMES[card]}")
    if position.recycled is not None:
        if position.stock_is_known:
            raise InputError("recycled, stock_is_known: a pile is either turned over or shuffled")
        stock = full_deck(position.rules) - position.outside_stock
        if (position.recycled < stock).any():
            card = (position.recycled < stock).any(axis=0).argmax()
            raise InputError(f"recycled: the stock holds {CARD_NAMES[card]}, which is not listed")


def _place_cards(position: Position, games: Array) -> None:
    pile, top = position.pile, position.stock
    rest = cards_in(full_deck(position.rules) - position.outside_stock - counts_of(top))
    stock = top + np.random.default_rng(position.seed).permutation(rest).tolist()
    calls.arrange_deck(games, np.array(stock[::-1], np.int8), False)
    games["hands"][0, : position.seats] = position.hands
    games["pile"][0, : len(pile)], games["pile_size"] = pile, len(pile)
    store_table(games["table"], position.table)


def _seat_players(position: Position, games: Array) -> None:
    first_opener = position.first_opener
    if first_opener is None:
        seats = [*(meld.owner for meld in position.table), *range(position.seats)]
        first_opener = next((seat for seat in seats if position.opened[seat]), NOBODY)
    games["opened_in"][0, : position.seats] = np.where(position.opened, EARLIER, NEVER)
    games["first_opener"], games["on_turn"] = first_opener, position.to_move
    games["turn"], games["key"] = position.turn, position.seed


def _restore_knowledge(position: Position, game: np.void) -> None:
    for key in ("discards", "refusals", "recycled"):
        if (counts := getattr(position, key)) is not None:
            game[key][: position.seats] = np.minimum(counts, MOST_NOTED)
    for observer, known in enumerate(position.known):
        game["known"][observer, : position.seats] = known
        game["known"][observer, observer] = 0
    game["stock_is_known"] = position.stock_is_known
    game["stock_is_recycled"] = position.recycled is not None


def _check_length(key: str, entries: list[Any], seats: int) -> None:
    if len(entries) != seats:
        raise InputError(f"{key}: {len(entries)} entries for {seats} seats")
