"""The start of a turn as plain JSON, and back."""

from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from romme_env.core.errors import InputError, explain, whole_number
from romme_env.core.files import check_version, naming
from romme_env.core.notation import (
    CARD_NAMES,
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
from romme_env.core.rules import Rules, full_deck, load_preset, load_rules, table_sizes
from romme_env.core.views import melds_of
from romme_env.engine import calls
from romme_env.engine.cards import JOKER, KINDS, MAX_CARDS, MAX_SEATS, NOBODY
from romme_env.engine.compiler.record import Array
from romme_env.engine.moves import MOST_NOTED
from romme_env.engine.state import EARLIER, NEVER

POSITION_VERSION = 1


class TableMeld(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    owner: int
    cards: str


class _Position(BaseModel):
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
    turn: int = Field(0, ge=0, le=1_000_000)
    seed: int = Field(0, ge=0, le=LARGEST_SEED)
    first_opener: int | None = None
    known: list[list[str]] | None = None
    discards: list[str] | None = None
    refusals: list[str] | None = None
    stock_is_known: bool = False
    recycled: list[str] | None = None


def check_copies(counts: Array, rules: Rules) -> None:
    deck = full_deck(rules)
    for card in np.flatnonzero(counts > deck):
        name = "jokers" if card == JOKER else f"copies of {CARD_NAMES[card]}"
        raise InputError(f"{counts[card]} {name}, but the deck has {deck[card]}")


def check_seats(rules: Rules, seats: int) -> None:
    allowed = sorted(table_sizes(rules))
    if seats not in allowed:
        choices = ", ".join(map(str, allowed))
        raise InputError(f"{seats} hands, but a round of {rules.preset} is played by {choices}")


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


def read_position(data: Any) -> tuple[Rules, Array]:
    if isinstance(data, dict):
        check_version(data.get("version", POSITION_VERSION), POSITION_VERSION)
    try:
        position = _Position.model_validate(data)
    except ValidationError as error:
        raise explain(error, _Position, "key") from None
    rules = load_rules(load_preset(position.rules), **position.options)
    seats = len(position.hands)
    check_seats(rules, seats)
    games = new_rounds(rules, seats)
    _place_cards(position, rules, games)
    _seat_players(position, games)
    _restore_knowledge(position, games)
    step_first(rules, games)
    return rules, games


def _place_cards(position: _Position, rules: Rules, games: Array) -> None:
    seats = len(position.hands)
    hands = _by_seat("hands", position.hands, seats)
    for seat in np.flatnonzero(hands.sum(axis=1) == 0):
        raise InputError(f"hands: seat {seat} holds no card")
    with naming("table"):
        melds = [
            read_meld(meld.cards, rules)._replace(
                owner=whole_number("an owner", meld.owner, 0, seats - 1)
            )
            for meld in position.table
        ]
    with naming("pile"):
        pile = read_cards(position.pile)
    with naming("stock"):
        stock = read_cards(position.stock)
    on_table = [card for meld in melds for card in meld_cards(meld)]
    named = hands.sum(axis=0) + counts_of(on_table + pile + stock)
    check_copies(named, rules)

    rest = cards_in(full_deck(rules) - named)
    stock += np.random.default_rng(position.seed).permutation(rest).tolist()
    calls.arrange_deck(games, np.array(stock[::-1], np.int8), False)
    games["hands"][0, :seats] = hands
    games["pile"][0, : len(pile)], games["pile_size"] = pile, len(pile)
    store_table(games["table"], melds)


def _seat_players(position: _Position, games: Array) -> None:
    seats = len(position.hands)
    owners = [meld.owner for meld in position.table]
    opened = position.opened
    if opened is None:
        opened = [seat in owners for seat in range(seats)]
    _check_length("opened", opened, seats)
    first_opener = position.first_opener
    if first_opener is None:
        first_opener = next((seat for seat in [*owners, *range(seats)] if opened[seat]), NOBODY)
    elif not opened[whole_number("first_opener", first_opener, 0, seats - 1)]:
        raise InputError(f"first_opener: seat {first_opener} has not opened")
    games["opened_in"][0, :seats] = np.where(opened, EARLIER, NEVER)
    games["first_opener"] = first_opener
    games["on_turn"] = whole_number("to_move", position.to_move, 0, seats - 1)
    games["turn"], games["key"] = position.turn, position.seed


def _restore_knowledge(position: _Position, games: Array) -> None:
    game, seats = games[0], len(position.hands)
    for key in ("discards", "refusals"):
        if (texts := getattr(position, key)) is not None:
            game[key][:seats] = np.minimum(_by_seat(key, texts, seats), MOST_NOTED)
    if position.known is not None:
        _check_length("known", position.known, seats)
        for observer, texts in enumerate(position.known):
            known = _by_seat("known", texts, seats)
            for holder, card in np.argwhere(known > game["hands"][:seats]):
                raise InputError(f"known: seat {holder} does not hold {CARD_NAMES[card]}")
            known[observer] = 0
            game["known"][observer, :seats] = known
    game["stock_is_known"] = position.stock_is_known
    if position.recycled is not None:
        if position.stock_is_known:
            raise InputError("recycled, stock_is_known: a pile is either turned over or shuffled")
        recycled = _by_seat("recycled", position.recycled, seats)
        for _, card in np.argwhere(recycled < counts_of(game["stock"][: game["stock_size"]])):
            raise InputError(f"recycled: the stock holds {CARD_NAMES[card]}, which is not listed")
        game["recycled"][:seats], game["stock_is_recycled"] = np.minimum(recycled, MOST_NOTED), True


def _by_seat(key: str, texts: list[str], seats: int) -> Array:
    _check_length(key, texts, seats)
    with naming(key):
        return np.array([counts_of(read_cards(text)) for text in texts]).reshape(seats, KINDS)


def _check_length(key: str, entries: list[Any], seats: int) -> None:
    if len(entries) != seats:
        raise InputError(f"{key}: {len(entries)} entries for {seats} seats")
