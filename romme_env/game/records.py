"""A round as versioned JSON that replays exactly.

A record names every chance outcome and every table, so it does not depend on the random
generator or on the planner's choice of arrangement.
"""

from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from romme_env.core.errors import InputError, explain, quoted
from romme_env.core.files import check_version
from romme_env.core.history import Log, read_events
from romme_env.core.notation import ACTION_NAMES, CARD_NAMES, write_cards
from romme_env.core.rounds import LARGEST_SEED
from romme_env.core.rules import Rules
from romme_env.engine.actions import ACTIONS
from romme_env.engine.cards import NO_CARD
from romme_env.engine.compiler.record import Array
from romme_env.engine.melds import Table
from romme_env.engine.scoring import LARGEST_REFUND, LONGEST_MATCH
from romme_env.engine.state import EventKind, Phase
from romme_env.game.positions import TableMeld, write_position, write_table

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


class GameRecord(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    format: str
    version: int
    rules: str
    options: dict[str, Any]
    seats: int
    deck: str | None = None
    position: dict[str, Any] | None = None
    seed: int = Field(0, ge=0, le=LARGEST_SEED)  # for chance after the last recorded turn
    refunds: list[Annotated[int, Field(ge=0, le=LARGEST_REFUND)]] | None = None
    turns: list[RecordedTurn]
    scores: list[int] | None = None
    players: list[Name] | None = None
    assessments: list[Assessment] = []


class MatchRecord(BaseModel):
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


AnyRecord = TypeVar("AnyRecord", GameRecord, MatchRecord)


def checked_record(data: Any, model: type[AnyRecord]) -> AnyRecord:
    wanted = ROUND_FORMAT if model is GameRecord else MATCH_FORMAT
    found = data.get("format") if isinstance(data, dict) else None
    if found != wanted:
        cause = f'it lacks "format": "{wanted}"' if found is None else f"it is a {quoted(found)}"
        raise InputError(f"not a {'game' if model is GameRecord else 'match'} record: {cause}")
    check_version(data.get("version"), RECORD_VERSION)
    try:
        return model.model_validate(data)
    except ValidationError as error:
        raise explain(error, model, "key") from None


def check_names(players: list[str] | None, count: int) -> None:
    if players is not None and len(players) != count:
        raise InputError(f"players: {len(players)} names for {count} players")


def write_record(rules: Rules, start: Array, log: Log, now: Array) -> dict[str, Any]:
    seats = int(start["seats"][0])
    record: dict[str, Any] = {
        "format": ROUND_FORMAT,
        "version": RECORD_VERSION,
        "rules": rules.preset,
        "options": rules.model_dump(exclude_none=True),
        "seats": seats,
        "seed": int(start["key"][0]),
    }
    if start["event_count"][0] and start["turn"][0] == 0 and _was_dealt(log):
        dealt = [event.card for event in read_events(log.earlier)]
        stock = start["stock"][0, : start["stock_size"][0]].tolist()
        record["deck"] = write_cards(dealt + stock[::-1])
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
