"""From a situation, which is a turn as one player knows it, to a game that looks the same."""

import zlib
from typing import Any, NamedTuple

import numpy as np

from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import InputError, one_of, validated, whole_number
from romme_env.core.files import check_version, naming
from romme_env.core.history import EVENT_KINDS, SeenEvents
from romme_env.core.notation import cards_in, counts_of, meld_cards, read_card, read_discard
from romme_env.core.rounds import step_first
from romme_env.core.rules import Rules, full_deck, load_preset, load_rules
from romme_env.core.views import View
from romme_env.engine import actions
from romme_env.engine.cards import MAX_CARDS, NO_CARD
from romme_env.engine.compiler.record import Array
from romme_env.engine.moves import MOST_NOTED
from romme_env.engine.state import NEVER, Phase
from romme_env.game import situation_gaps as gaps
from romme_env.game.game import Game, traced_samples
from romme_env.game.positions import Position, cards_under, check_copies, check_seats, set_up
from romme_env.game.reasons import why_illegal
from romme_env.game.situation_format import (
    SITUATION_VERSION,
    MatchKeys,
    OpponentKeys,
    SeatKeys,
    SituationKeys,
)
from romme_env.players import PlayerLike


class Situation(NamedTuple):
    game: Game  # the player is to move, and the hidden cards are arbitrary
    buried: int = 0  # so many cards of its stock really lie under the pile

    def samples(self, count: int, seed: int, player: PlayerLike | None) -> tuple[list[Game], Array]:
        """As `traced_samples`, with the buried cards moved under the pile."""
        games, origins = traced_samples(self.game.view(), count, seed, player)
        for state in (game._state for game in games if self.buried):
            state["pile"] = np.append(state["stock"][0, : self.buried], state["pile"])[:MAX_CARDS]
            state["stock"] = np.roll(state["stock"], -self.buried)
            state["pile_size"] += self.buried
            state["stock_size"] -= self.buried
            step_first(self.game.rules, state)
        return games, origins


def read_situation(data: Any) -> Situation:
    if isinstance(data, dict):
        check_version(data.get("version", SITUATION_VERSION), SITUATION_VERSION)
    given = validated(SituationKeys, data)
    rules = load_rules(load_preset(given.rules), **given.options)
    opponents = given.opponents
    if opponents is None:
        opponents = [OpponentKeys()] * (rules.seats() - 1)
    check_seats(rules, len(opponents) + 1)

    view = _turn_so_far(given, opponents, rules).view()
    _note_seats(view, [given, *opponents])
    _note_turn(view, given)
    _note_stock(view, given)
    if given.match:
        _note_match(view, given.match)
    if given.history is not None:
        view._seen = _seen_events(given, len(view.hand_sizes))
    # Players who act at random must not do the same in every situation that has no seed.
    seed = zlib.crc32(view._record.tobytes()) if given.seed is None else given.seed
    game = view.sample(seed)
    for key, first in (("played", actions.PLAY), ("taken", actions.TAKE)):
        for card in cards_under(key, getattr(given, key)):
            with naming(key):
                game.step(first + card)
    if not game.legal_actions():
        raise InputError("no move is legal here, so no play leads to this situation")
    return Situation(game, _buried(given, game))


def _turn_so_far(given: SituationKeys, opponents: list[OpponentKeys], rules: Rules) -> Game:
    """The turn is played again from its start, so that the engine notes the duties of a pickup."""
    seats = len(opponents) + 1
    hand, pile = cards_under("hand", given.hand), cards_under("pile", given.pile)
    stock = cards_under("stock", given.stock or "")
    if not hand:
        raise InputError("hand: it holds no card")
    table = gaps.owned_melds(given, opponents, rules)
    laid = [
        [card for meld in table if meld.owner == seat for card in meld_cards(meld)]
        for seat in range(seats)
    ]
    known = [cards_under("known", opponent.known or "") for opponent in opponents]
    named = counts_of(card for cards in (hand, pile, stock, *laid, *known) for card in cards)
    check_copies(named, rules)
    others = _fill_hands(opponents, known, laid[1:], cards_in(full_deck(rules) - named), rules)

    took_card = given.drawn or given.picked is not None
    sizes = [len(hand) - bool(took_card), *(opponent.cards for opponent in opponents)]
    opened = [
        gaps.has_opened(keys, size, bool(melds), rules)
        for keys, size, melds in zip([given, *opponents], sizes, laid, strict=True)
    ]
    first_action = _first_action(given, gaps.has_drawn(given, len(hand), opened[0], rules))
    gaps.question(given, len(hand), opened[0], first_action is not None, rules)
    turn = max(len(pile), seats) if given.turn is None else given.turn
    if given.pile_gain is not None and given.opened_in == turn:
        opened[0] = False  # until the first meld of the whole pile

    if given.picked is not None:
        pile.append(_take_picked(hand, given.picked))
    elif turn == 0 and rules.start.endswith("extra_card"):
        first_action = None
    elif first_action == actions.DRAW:
        stock.insert(0, hand.pop())
    if not hand and given.pile_gain is None:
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
        stock_is_known=given.stock is not None,
    )
    state = set_up(position)
    game = Game._around(rules, state)
    if game.is_over:
        raise InputError(f"the round is over here ({game.ending})")
    if first_action is not None and game.view().phase == "draw":
        _begin_turn(rules, state, first_action)
    return Game._around(rules, state)


def _counts(by_seat: list[list[int]]) -> Array:
    return np.array([counts_of(cards) for cards in by_seat])


def _fill_hands(
    opponents: list[OpponentKeys],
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


def _first_action(given: SituationKeys, has_drawn: bool) -> int | None:
    if given.picked is not None and given.drawn:
        raise InputError("drawn, picked: a turn takes from the stock or from the pile")
    if given.picked is not None:
        return actions.PICKUP
    return actions.DRAW if has_drawn else None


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


def _note_seats(view: View, seats: list[SeatKeys]) -> None:
    record = view._record
    for seat, keys in enumerate(seats):
        for key in ("discards", "refusals"):
            if (text := getattr(keys, key)) is not None:
                record[key][seat] = np.minimum(counts_of(cards_under(key, text)), MOST_NOTED)
        if keys.opened_in is not None:
            if keys.opened is False:
                raise InputError("opened_in: it is for a player who has opened")
            record["opened_in"][seat] = whole_number("opened_in", keys.opened_in, 0, view.turn)
    if seats[0].known is not None:
        exposed = counts_of(cards_under("known", seats[0].known))
        if (exposed > record["mover"]["hand"]).any():
            raise InputError("known: it names a card that is not in the hand")
        record["known"][0] = exposed


def _note_turn(view: View, given: SituationKeys) -> None:
    record, last_seat = view._record, len(view.hand_sizes) - 1
    record["seat"] = whole_number("seat", given.seat, 0, last_seat)
    record["used_play_best"] = given.used_play_best and view.phase == "play"
    if given.first_opener is not None:
        first = whole_number("first_opener", given.first_opener, 0, last_seat)
        if record["opened_in"][first] == NEVER:
            raise InputError(f"first_opener: seat {first} has not opened")
        record["first_opener"] = first
    if given.pile_gain is not None:
        if view.rules.pickup != "whole_pile" or not (given.drawn and view.opened[0] and view.table):
            raise InputError("pile_gain: it follows the first meld of a whole pile, with drawn")
        record["mover"]["opened"], record["mover"]["pile_gain"] = True, given.pile_gain
        record["standing_melds"] = record["mover"]["standing_melds"] = len(view.table) - 1
    if given.on_turn:
        _check_knock(view, whole_number("on_turn", given.on_turn, 0, last_seat))
        record["phase"], record["on_turn"] = Phase.KNOCK, given.on_turn


def _check_knock(view: View, on_turn: int) -> None:
    knocking = view.rules.knocking
    if knocking == "never":
        raise InputError("on_turn: these rules have no knocking, so you move only in your turn")
    if on_turn == 1:
        raise InputError("on_turn: if the next player is on turn, the discard was your own")
    if knocking == "opened" and not view.opened[0]:
        raise InputError("on_turn: only a player who has opened may knock")
    if view.phase != "draw" or not view.pile or view.stock_size < 2:
        raise InputError("on_turn: a knock needs a pile, two cards in the stock, and no own draw")


def _note_stock(view: View, given: SituationKeys) -> None:
    record = view._record
    if given.stock is not None and view.stock_size != len(cards_under("stock", given.stock)):
        raise InputError("stock: with a known stock, name all of it and all of the pile")
    if given.recycled is not None:
        recycled = np.minimum(counts_of(cards_under("recycled", given.recycled)), MAX_CARDS)
        if (
            given.stock is not None
            or np.minimum(recycled, record["unseen"]).sum() < view.stock_size
        ):
            raise InputError("recycled: it must hold enough unseen cards for an unknown stock")
        record["recycled"], record["stock_is_recycled"] = recycled, True


def _note_match(view: View, match: MatchKeys) -> None:
    record, seats = view._record, len(view.hand_sizes)
    people = len(match.totals)
    if people not in (seats, seats + view.rules.dealer_sits_out):
        raise InputError(f"match: {people} totals for {seats} seats")
    record["is_match"], record["people"], record["rounds"] = True, people, match.rounds
    for key in ("totals", "hand_totals", "last_penalties"):
        figures = getattr(match, key) or [0] * people
        if len(figures) != people:
            raise InputError(f"match: {len(figures)} {key} for {people} players")
        record[key][:people] = figures


def _seen_events(given: SituationKeys, seats: int) -> SeenEvents:
    with naming("history"):
        tokens = [
            (
                EVENT_KINDS.index(one_of("kind", event.kind, EVENT_KINDS[1:])),
                whole_number("a seat", event.seat, 0, seats - 1),
                read_discard(event.card) - NO_CARD,
            )
            for event in given.history or ()
        ]
    return SeenEvents(np.array(tokens, np.int8).reshape(1, -1, 3), {})


def _buried(given: SituationKeys, game: Game) -> int:
    unnamed = game.view().stock_size
    if given.stock_size is None or given.stock_size == unnamed:
        return 0
    if given.stock_size > unnamed:
        raise InputError(f"stock_size: only {unnamed} cards are left for it")
    must_draw = game.view().phase != "play"
    if game.rules.pickup == "whole_pile" or (must_draw and given.stock_size <= bool(given.on_turn)):
        raise InputError(
            f"pile: name all of it here; {unnamed - given.stock_size} cards are missing"
        )
    return unnamed - given.stock_size
