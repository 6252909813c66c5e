"""A turn as one player at a real table knows it, as plain JSON."""

from typing import Any, NamedTuple

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from romme_env.core.errors import InputError, validated
from romme_env.core.files import check_version, naming
from romme_env.core.notation import (
    CARD_NAMES,
    Meld,
    cards_in,
    counts_of,
    meld_cards,
    read_card,
)
from romme_env.core.rounds import step_first
from romme_env.core.rules import DEFAULT_PRESET, Rules, full_deck, load_preset, load_rules
from romme_env.engine import actions
from romme_env.engine.cards import MAX_CARDS, MAX_SEATS
from romme_env.engine.compiler.record import Array
from romme_env.game.game import Game
from romme_env.game.positions import (
    LAST_TURN,
    Position,
    TableMeld,
    cards_under,
    check_copies,
    check_seats,
    counts_by_seat,
    read_table,
    set_up,
)
from romme_env.game.reasons import why_illegal
from romme_env.players import PlayerLike

SITUATION_VERSION = 1


class _Opponent(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    cards: int | None = Field(default=None, ge=1, le=MAX_CARDS)
    opened: bool | None = None
    known: str = ""
    discards: str = ""


class _Situation(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    version: int = SITUATION_VERSION
    rules: str = DEFAULT_PRESET
    options: dict[str, Any] = {}
    hand: str
    opened: bool | None = None
    table: list[TableMeld] = Field([], max_length=MAX_CARDS)
    pile: str = ""
    opponents: list[_Opponent] | None = Field(None, max_length=MAX_SEATS - 1)
    drawn: bool | None = None
    picked: str | None = None
    stock_size: int | None = Field(None, ge=0, le=MAX_CARDS)
    turn: int | None = Field(None, ge=0, le=LAST_TURN)

    @field_validator("hand", "pile", mode="before")
    @classmethod
    def _from_list(cls, cards: Any) -> Any:
        is_list = isinstance(cards, list) and all(isinstance(card, str) for card in cards)
        return ", ".join(cards) if is_list else cards

    @field_validator("table", "opponents", mode="before")
    @classmethod
    def _from_short_forms(cls, entries: Any, info: ValidationInfo) -> Any:
        owner = {"owner": 1} if info.field_name == "table" else {}
        if not isinstance(entries, list):
            return entries
        return [one if isinstance(one, dict) else owner | {"cards": one} for one in entries]


class Situation(NamedTuple):
    game: Game  # the player is to move, and the hidden cards are arbitrary
    buried: int = 0  # so many cards of its stock really lie under the pile

    def samples(self, count: int, seed: int, player: PlayerLike) -> list[Game]:
        """As `View.samples`, with those cards moved there."""
        games = self.game.view().samples(count, seed, player)
        for state in (game._state for game in games if self.buried):
            state["pile"] = np.append(state["stock"][0, : self.buried], state["pile"])[:MAX_CARDS]
            state["stock"] = np.roll(state["stock"], -self.buried)
            state["pile_size"] += self.buried
            state["stock_size"] -= self.buried
            step_first(self.game.rules, state)
        return games


def read_situation(data: Any) -> Situation:
    if isinstance(data, dict):
        check_version(data.get("version", SITUATION_VERSION), SITUATION_VERSION)
    given = validated(_Situation, data)
    rules = load_rules(load_preset(given.rules), **given.options)
    opponents = [_Opponent()] * (rules.seats() - 1) if given.opponents is None else given.opponents
    seats = len(opponents) + 1
    check_seats(rules, seats)
    hand, pile = cards_under("hand", given.hand), cards_under("pile", given.pile)
    if not hand:
        raise InputError("hand: it holds no card")
    table = read_table(given.table, rules, seats)
    laid = _laid_by_seat(table, seats)
    known = [cards_under("known", opponent.known) for opponent in opponents]
    named = counts_of(card for cards in (hand, pile, *laid, *known) for card in cards)
    check_copies(named, rules)
    others = _fill_hands(opponents, known, laid[1:], cards_in(full_deck(rules) - named), rules)
    said = [given.opened, *(opponent.opened for opponent in opponents)]
    opened = [bool(melds) if one is None else one for one, melds in zip(said, laid, strict=True)]
    turn = max(len(pile), seats) if given.turn is None else given.turn

    # The turn is played again from its start, so that the engine notes the duties of a pickup.
    first_action, stock = _first_action(given, rules, len(hand), opened[0]), []
    if given.picked is not None:
        pile.append(_take_picked(hand, given.picked))
    elif first_action == actions.DRAW:
        stock.append(hand.pop())
    if not hand:
        raise InputError("hand: after the draw it holds at least two cards, the new one included")
    position = Position(
        rules,
        hands=_counts([hand, *others]),
        opened=opened,
        table=table,
        pile=pile,
        stock=stock,
        turn=turn,
        known=[_counts([[], *known])] * seats,
        discards=counts_by_seat("discards", ["", *(one.discards for one in opponents)], seats),
    )
    state = set_up(position)
    game = Game._around(rules, state)
    if game.is_over:
        raise InputError(f"the round is over here ({game.ending})")
    if first_action is not None and game.view().phase == "draw":
        _begin_turn(rules, state, first_action)
    return Situation(Game._around(rules, state), _buried(given, rules, state))


def _laid_by_seat(table: list[Meld], seats: int) -> list[list[int]]:
    laid: list[list[int]] = [[] for _ in range(seats)]
    for meld in table:
        laid[meld.owner] += meld_cards(meld)
    return laid


def _counts(by_seat: list[list[int]]) -> Array:
    return np.array([counts_of(cards) for cards in by_seat])


def _fill_hands(
    opponents: list[_Opponent],
    known: list[list[int]],
    laid: list[list[int]],
    unseen: list[int],
    rules: Rules,
) -> list[list[int]]:
    hands = []
    for opponent, sure, melded in zip(opponents, known, laid, strict=True):
        size = opponent.cards or max(rules.hand_size - len(melded), len(sure), 1)
        if size < len(sure):
            raise InputError(f"known: {len(sure)} cards of a hand that holds {size}")
        if size - len(sure) > len(unseen):
            raise InputError("opponents: they hold more cards than the deck has left")
        hands.append(sure + [unseen.pop() for _ in range(size - len(sure))])
    return hands


def _first_action(given: _Situation, rules: Rules, cards: int, opened: bool) -> int | None:
    if given.picked is not None:
        if given.drawn:
            raise InputError("drawn, picked: a turn takes from the stock or from the pile")
        return actions.PICKUP
    hands_grow = rules.knocking != "never" or rules.final_discard == "none"
    holds_extra_card = cards == rules.hand_size + 1 and not opened and not hands_grow
    has_drawn = holds_extra_card if given.drawn is None else given.drawn
    skips_draw = given.turn == 0 and rules.start.endswith("extra_card")
    return actions.DRAW if has_drawn and not skips_draw else None


def _take_picked(hand: list[int], text: str) -> int:
    with naming("picked"):
        card = read_card(text)
        if card not in hand:
            raise InputError(f"list {CARD_NAMES[card]} in the hand too, and not in the pile")
    hand.remove(card)
    return card


def _begin_turn(rules: Rules, state: Array, action: int) -> None:
    if not state["mask"][0, action]:
        key = "picked" if action == actions.PICKUP else "drawn"
        raise InputError(f"{key}: {why_illegal(rules, state, action)}")
    # The card has arrived, so no tax may stand in for it.
    state["rules"]["tax_above"] = 0
    step_first(rules, state, action)
    state["rules"]["tax_above"] = rules.tax_above
    while state["mask"][0, actions.PASS]:
        step_first(rules, state, actions.PASS)


def _buried(given: _Situation, rules: Rules, state: Array) -> int:
    unnamed = int(state["stock_size"][0])
    if given.stock_size is None or given.stock_size == unnamed:
        return 0
    if given.stock_size > unnamed:
        raise InputError(f"stock_size: only {unnamed} cards are left for it")
    if rules.pickup == "whole_pile" or (given.stock_size == 0 and state["mask"][0, actions.DRAW]):
        raise InputError(
            f"pile: name all of it here; {unnamed - given.stock_size} cards are missing"
        )
    return unnamed - given.stock_size
