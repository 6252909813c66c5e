"""The keys of a situation, and a view written as one. docs/formats.md explains each key."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, field_validator

from romme_env.core.notation import cards_in, write_cards
from romme_env.core.rounds import LARGEST_SEED
from romme_env.core.rules import DEFAULT_PRESET
from romme_env.core.views import View
from romme_env.engine.cards import MAX_CARDS, MAX_SEATS, NOBODY
from romme_env.engine.state import EVENTS_KEPT
from romme_env.game.positions import LAST_TURN

SITUATION_VERSION = 1

SeatNumber = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
ByPerson = Annotated[
    list[Annotated[int, Field(ge=-(10**9), le=10**9)]], Field(max_length=MAX_SEATS)
]


class _Keys(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class SeatKeys(_Keys):
    """What the whole table can know of a player."""

    opened: bool | None = None
    opened_in: int | None = Field(default=None, ge=0, le=LAST_TURN)
    known: str | None = None
    discards: str | None = None
    refusals: str | None = None


class OpponentKeys(SeatKeys):
    cards: int | None = Field(default=None, ge=1, le=MAX_CARDS)


class MeldKeys(_Keys):
    owner: int | None = None
    cards: str


class MatchKeys(_Keys):
    rounds: int = Field(0, ge=0, le=LAST_TURN)
    totals: ByPerson
    hand_totals: ByPerson = []
    last_penalties: ByPerson = []


class EventKeys(_Keys):
    kind: str
    seat: SeatNumber
    card: str | None = None


class SituationKeys(SeatKeys):
    version: int = SITUATION_VERSION
    rules: str = DEFAULT_PRESET
    options: dict[str, Any] = {}
    hand: str
    table: list[MeldKeys] = Field([], max_length=MAX_CARDS)
    pile: str = ""
    opponents: list[OpponentKeys] | None = Field(None, max_length=MAX_SEATS - 1)
    drawn: bool | None = None
    picked: str | None = None
    on_turn: SeatNumber = 0
    stock_size: int | None = Field(None, ge=0, le=MAX_CARDS)
    turn: int | None = Field(None, ge=0, le=LAST_TURN)
    seat: SeatNumber = 0
    first_opener: SeatNumber | None = None
    stock: str | None = None
    recycled: str | None = None
    played: str = ""
    taken: str = ""
    used_play_best: bool = False
    pile_gain: int | None = Field(None, ge=-MAX_CARDS, le=MAX_CARDS)
    match: MatchKeys | None = None
    history: list[EventKeys] | None = Field(None, max_length=EVENTS_KEPT)
    seed: int | None = Field(None, ge=0, le=LARGEST_SEED)

    @field_validator("hand", "pile", mode="before")
    @classmethod
    def _from_list(cls, cards: Any) -> Any:
        is_list = isinstance(cards, list) and all(isinstance(card, str) for card in cards)
        return ", ".join(cards) if is_list else cards

    @field_validator("table", "opponents", mode="before")
    @classmethod
    def _from_short_forms(cls, entries: Any) -> Any:
        if not isinstance(entries, list):
            return entries
        return [one if isinstance(one, dict) else {"cards": one} for one in entries]


def write_situation(view: View) -> dict[str, Any]:
    """All that the view of a seat to move holds."""
    record, seats = view._record, len(view.hand_sizes)
    own, *others = _seats(view)
    situation = {
        "version": SITUATION_VERSION,
        "rules": view.rules.preset,
        "options": view.rules.overrides(),
        "hand": " ".join(view.hand),
        **own,
        "table": [
            {"owner": owner, "cards": cards}
            for owner, cards in zip(view.owners, view.table, strict=True)
        ],
        "pile": " ".join(view.pile),
        "opponents": [
            {"cards": size} | other for size, other in zip(view.hand_sizes[1:], others, strict=True)
        ],
        "drawn": view.phase == "play" and view.picked is None,
        "picked": view.picked,
        "on_turn": int(record["on_turn"]),
        "stock_size": view.stock_size,
        "turn": view.turn,
        "seat": view.seat,
        "played": " ".join(view.played),
        "taken": " ".join(view.taken),
        "used_play_best": bool(record["used_play_best"]),
        "history": [
            {"kind": kind, "seat": (seat - view.seat) % seats, "card": card}
            for kind, seat, card in view.history[-EVENTS_KEPT:]
        ],
        "seed": view.noise % LARGEST_SEED,
    }
    if record["first_opener"] != NOBODY:
        situation["first_opener"] = int(record["first_opener"])
    if record["stock_is_known"]:
        situation["stock"] = " ".join(view.stock)
    if record["stock_is_recycled"]:
        situation["recycled"] = write_cards(cards_in(record["recycled"]))
    if record["standing_melds"] != len(view.table):
        situation["pile_gain"] = int(record["mover"]["pile_gain"])
    if record["is_match"]:
        by_person = ("totals", "hand_totals", "last_penalties")
        situation["match"] = {"rounds": int(record["rounds"])} | {
            key: record[key][: record["people"]].tolist() for key in by_person
        }
    return situation


def _seats(view: View) -> list[dict[str, Any]]:
    turns = view._record["opened_in"].tolist()
    return [
        {
            "opened": opened,
            "opened_in": turn if turn >= 0 else None,
            "known": " ".join(known),
            "discards": " ".join(discards),
            "refusals": " ".join(refusals),
        }
        for opened, turn, known, discards, refusals in zip(
            view.opened, turns, view.known, view.discards, view.refusals, strict=False
        )
    ]
