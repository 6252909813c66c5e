"""A round as versioned JSON that replays exactly.

A record names every chance outcome and every table, so it does not depend on the random
generator or on the planner's choice of arrangement.
"""

from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import InputError, quoted, validated
from romme_env.core.files import check_version, naming
from romme_env.core.history import Log, read_events
from romme_env.core.notation import ACTION_NAMES, counts_of, read_cards, write_cards
from romme_env.core.rounds import LARGEST_SEED, new_rounds, step_first
from romme_env.core.rules import (
    Rules,
    check_deal,
    full_deck,
    load_preset,
    playing,
    right_of_dealer,
    stored_options,
    with_options,
)
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import JOKER, NO_CARD
from romme_env.engine.compiler.record import Array
from romme_env.engine.melds import Table
from romme_env.engine.moves import EVERYONE
from romme_env.engine.scoring import LARGEST_REFUND, LONGEST_MATCH
from romme_env.engine.state import EventKind, Phase
from romme_env.game.dealing import Deal
from romme_env.game.positions import (
    TableMeld,
    check_copies,
    check_seats,
    read_position,
    set_up,
    write_position,
    write_table,
)

RECORD_VERSION = 1
ROUND_FORMAT, MATCH_FORMAT = "romme-record", "romme-match"

Name = Annotated[str, Field(max_length=1000)]


class Assessment(BaseModel):
    """What an agent thought before a decision. It has no bearing on the replay."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    action: int = Field(ge=0)  # how many actions of the round came before
    agent: Name
    value: float
    probabilities: dict[str, Annotated[float, Field(ge=0, le=1)]] = Field(max_length=ACTIONS)


class RecordedTurn(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    actions: list[str] = Field(max_length=1000)
    tax: str | None = None
    table: list[TableMeld] | None = None  # None while the turn is unfinished
    shuffled_stock: str | None = None


class _Cut(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    seat: int
    jokers: int = Field(ge=1)


class _RoundJson(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    format: str
    version: int
    rules: str
    options: dict[str, Any]
    seats: int
    deck: str | None = None
    cut: _Cut | None = None
    position: dict[str, Any] | None = None
    seed: int = Field(0, ge=0, le=LARGEST_SEED)  # for chance after the last recorded turn
    refunds: list[Annotated[int, Field(ge=0, le=LARGEST_REFUND)]] | None = None
    turns: list[RecordedTurn]
    scores: list[int] | None = None
    players: list[Name] | None = None
    assessments: list[Assessment] = []


class _MatchJson(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    format: str
    version: int
    people: int
    # These three decide the deals to come.
    stream: str
    seed: int = Field(ge=0, le=LARGEST_SEED)
    deal: int = Field(ge=0, le=LARGEST_SEED)
    players: list[Name] | None = None
    rounds: list[dict[str, Any]] = Field(min_length=1, max_length=LONGEST_MATCH)


class RoundRecord(NamedTuple):
    """A record that is checked up to its moves, which only a replay can check."""

    rules: Rules
    start: Array  # the engine's round before the first turn
    is_dealt: bool  # from a deck, and not from a position
    turns: list[RecordedTurn]
    scores: list[int] | None
    players: list[str] | None
    assessments: list[Assessment]

    @property
    def people(self) -> int:
        return int(self.start["seats"][0])

    @property
    def rounds(self) -> list["RoundRecord"]:
        return [self]


class MatchRecord(NamedTuple):
    people: int
    source: Deal  # of the deals to come
    players: list[str] | None
    rounds: list[RoundRecord]


def read_record(data: Any) -> RoundRecord | MatchRecord:
    return read_match(data) if is_match_record(data) else read_round(data)


def is_match_record(data: Any) -> bool:
    return isinstance(data, dict) and data.get("format") == MATCH_FORMAT


def read_round(data: Any) -> RoundRecord:
    _check_format(data, ROUND_FORMAT, "game")
    given = validated(_RoundJson, data)
    rules = with_options(load_preset(given.rules), given.options)
    check_seats(rules, given.seats)
    _check_names(given.players, given.seats)
    return RoundRecord(
        rules,
        start=_start(given, rules),
        is_dealt=given.deck is not None,
        turns=given.turns,
        scores=given.scores,
        players=given.players,
        assessments=given.assessments,
    )


def read_match(data: Any) -> MatchRecord:
    _check_format(data, MATCH_FORMAT, "match")
    given = validated(_MatchJson, data)
    _check_names(given.players, given.people)
    rounds = []
    for number, entry in enumerate(given.rounds, 1):
        with naming(f"round {number}"):
            rounds.append(read_round(entry))
            if not rounds[-1].is_dealt:
                raise InputError("a round of a match starts from a deck")
    source = Deal(given.stream, given.seed, given.deal)
    return MatchRecord(given.people, source, given.players, rounds)


def check_same_cards(cards: list[int], expected: Array, rules: Rules) -> None:
    counts = counts_of(cards)
    check_copies(counts, rules)
    if (counts != expected).any():
        card = (counts != expected).argmax()
        raise InputError(f"{counts[card]} of {CARD_NAMES[card]} where {expected[card]} belong")


def _check_format(data: Any, wanted: str, what: str) -> None:
    found = data.get("format") if isinstance(data, dict) else None
    if found != wanted:
        cause = f'it lacks "format": "{wanted}"' if found is None else f"it is a {quoted(found)}"
        raise InputError(f"not a {what} record: {cause}")
    check_version(data.get("version"), RECORD_VERSION)


def _check_names(players: list[str] | None, count: int) -> None:
    if players is not None and len(players) != count:
        raise InputError(f"players: {len(players)} names for {count} players")


def _start(given: _RoundJson, rules: Rules) -> Array:
    if given.position is not None and given.deck is None:
        if given.cut is not None:
            raise InputError("cut: it belongs to a deck, and not to a position")
        with naming("position"):
            written = given.position | {"rules": given.rules, "options": given.options}
            state = set_up(read_position(written))
    elif given.deck is not None and given.position is None:
        check_deal(rules, given.seats)
        with naming("deck"):
            deck = read_cards(given.deck)
            check_same_cards(deck, full_deck(rules), rules)
        state = new_rounds(rules, given.seats)
        if given.cut is not None:
            with naming("cut"):
                _check_cut(given.cut, rules, given.seats, deck)
            state["right_of_dealer"], state["kept_jokers"] = given.cut.seat, given.cut.jokers
        calls.arrange_deck(state, np.array(deck[::-1], np.int8), True)
        state["key"] = given.seed
        step_first(rules, state)
    else:
        raise InputError("a record holds either a deck or a position")
    if state["seats"][0] != given.seats:
        raise InputError(f"seats: {given.seats}, but the position has {state['seats'][0]} hands")
    if given.refunds is not None:
        if len(given.refunds) != given.seats:
            raise InputError(f"refunds: {len(given.refunds)} entries for {given.seats} seats")
        state["standing"]["last_penalties"][0, : given.seats] = given.refunds
    return state


def _check_cut(cut: _Cut, rules: Rules, seats: int, deck: list[int]) -> None:
    sizes = range(rules.min_players, rules.max_players + 1)
    if cut.seat not in [right_of_dealer(rules, n) for n in sizes if playing(rules, n) == seats]:
        raise InputError(f"seat {cut.seat} is not on the dealer's right")
    if cut.jokers > rules.cut_cards:
        raise InputError(f"jokers = {cut.jokers}, but cut_cards = {rules.cut_cards}")
    hand = deck[cut.seat * rules.hand_size :][: rules.hand_size]
    if hand[: cut.jokers] != [JOKER] * cut.jokers:
        raise InputError(f"in the deck, the hand of seat {cut.seat} must begin with what it kept")


def write_record(rules: Rules, start: Array, log: Log, now: Array) -> dict[str, Any]:
    seats = int(start["seats"][0])
    record: dict[str, Any] = {
        "format": ROUND_FORMAT,
        "version": RECORD_VERSION,
        "rules": rules.preset,
        "options": {name: one for name, one in stored_options(rules).items() if one is not None},
        "seats": seats,
        "seed": int(start["key"][0]),
    }
    if start["event_count"][0] and start["turn"][0] == 0 and _was_dealt(log):
        events = read_events(log.earlier)
        stock = start["stock"][0, : start["stock_size"][0]].tolist()
        record["deck"] = write_cards([event.card for event in events] + stock[::-1])
        if kept := [e for e in events if e.kind == EventKind.DEAL and e.seen_by == EVERYONE]:
            record["cut"] = {"seat": kept[0].seat, "jokers": len(kept)}
    else:
        record["position"] = write_position(rules, start)
    standing = start["standing"][0]
    penalties = np.roll(standing["last_penalties"][: standing["people"]], -standing["rounds"])
    if rules.scoring == "ass_anlegen" and penalties.any():
        record["refunds"] = np.minimum(penalties[:seats], LARGEST_REFUND).tolist()

    record["turns"] = []
    for laying in log.layings:
        turn = _write_actions(laying.actions, laying.events)
        turn["table"] = write_table(np.frombuffer(laying.table, Table.dtype)[0], rules)
        if any(event.kind == EventKind.SHUFFLE for event in read_events(laying.events)):
            turn["shuffled_stock"] = write_cards(laying.stock[::-1])
        record["turns"].append(turn)
    if log.actions:
        record["turns"].append(_write_actions(tuple(log.actions), log.fresh_events(now)))
    if now["phase"][0] == Phase.OVER:
        record["scores"] = now["scores"][0, :seats].tolist()
    return record


def _was_dealt(log: Log) -> bool:
    events = read_events(log.earlier)
    return all(e.kind in (EventKind.DEAL, EventKind.UPCARD) and e.card != NO_CARD for e in events)


def _write_actions(taken: tuple[int, ...], events: bytes) -> dict[str, Any]:
    turn: dict[str, Any] = {"actions": [ACTION_NAMES[action] for action in taken]}
    for event in read_events(events):
        if event.kind == EventKind.TAX:
            turn["tax"] = CARD_NAMES[event.card]
    return turn
