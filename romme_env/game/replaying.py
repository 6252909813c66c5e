"""Playing a record again, and checking every move of it."""

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from romme_env.core import rounds
from romme_env.core.errors import IllegalAction, InputError
from romme_env.core.files import naming
from romme_env.core.history import read_events
from romme_env.core.notation import (
    ACTION_NAMES,
    CARD_NAMES,
    action_id,
    counts_of,
    read_card,
    read_cards,
    read_meld,
    write_meld,
)
from romme_env.core.rules import Rules, check_deal, full_deck, load_preset, load_rules
from romme_env.engine import actions, calls
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import EventKind, Phase
from romme_env.game.positions import (
    TableMeld,
    check_copies,
    check_seats,
    read_position,
    store_table,
    write_table,
)
from romme_env.game.records import GameRecord, RecordedTurn, check_names, checked_record

if TYPE_CHECKING:
    from romme_env.game.game import Game

AnyGame = TypeVar("AnyGame", bound="Game")


# Is shown the game before each action, and must leave it as it is.
Watcher = Callable[["Game", int], None]


def replay(
    game_type: type[AnyGame], data: Any, watch: Watcher | None = None, standing: Array | None = None
) -> AnyGame:
    """`standing` is that of the match which the round belongs to."""
    record = checked_record(data, GameRecord)
    rules, state = _start(record)
    if standing is not None:
        if record.deck is None:
            raise InputError("a round of a match starts from a deck")
        state["standing"] = standing
    game = game_type._around(rules, state)
    for number, turn in enumerate(record.turns, 1):
        with naming(f"turn {number}"):
            if turn.table is None and (number < len(record.turns) or turn.shuffled_stock):
                raise InputError("the table is missing, which only an unfinished last turn lacks")
            _replay_turn(game, turn, watch)
    scores = game.scores() if game.is_over else None
    if scores != record.scores:
        outcome = f"the scores {scores}" if scores else "an unfinished round"
        raise InputError(f"scores: the record says {record.scores}, but its moves give {outcome}")
    return game


def rules_of(record: GameRecord) -> Rules:
    return load_rules(load_preset(record.rules), **record.options)


def _start(record: GameRecord) -> tuple[Rules, Array]:
    rules = rules_of(record)
    check_seats(rules, record.seats)
    check_names(record.players, record.seats)
    if record.position is not None and record.deck is None:
        with naming("position"):
            _, state = read_position(
                record.position | {"rules": record.rules, "options": record.options}
            )
    elif record.deck is not None and record.position is None:
        check_deal(rules, record.seats)
        with naming("deck"):
            deck = read_cards(record.deck)
            _check_same_cards(deck, full_deck(rules), rules)
        state = rounds.new_rounds(rules, record.seats)
        calls.arrange_deck(state, np.array(deck[::-1], np.int8), True)
        state["key"] = record.seed
        rounds.step_first(rules, state)
    else:
        raise InputError("a record holds either a deck or a position")
    if state["seats"][0] != record.seats:
        raise InputError(f"seats: {record.seats}, but the position has {state['seats'][0]} hands")
    if record.refunds is not None:
        if len(record.refunds) != record.seats:
            raise InputError(f"refunds: {len(record.refunds)} entries for {record.seats} seats")
        state["standing"]["last_penalties"][0, : record.seats] = record.refunds
    return rules, state


def _check_same_cards(cards: list[int], expected: Array, rules: Rules) -> None:
    counts = counts_of(cards)
    check_copies(counts, rules)
    for card in np.flatnonzero(counts != expected):
        raise InputError(f"{counts[card]} of {CARD_NAMES[card]} where {expected[card]} belong")


def _replay_turn(game: "Game", turn: RecordedTurn, watch: Watcher | None) -> None:
    steps = [action_id(name) for name in turn.actions]
    last = steps.pop() if turn.table is not None and steps else None
    marks = [action for action in steps if action >= actions.PLAY]
    if any(action >= actions.DISCARD or action == actions.SUPER_ROMME for action in steps):
        raise InputError("the table that follows a discard, end or super-romme is missing")
    _replay_draw(game, steps[: len(steps) - len(marks)], turn.tax, watch)
    if watch:
        _show_marking(game.copy(), marks if last is None else [*marks, last], watch)
    for mark in steps[len(steps) - len(marks) :]:
        if mark == actions.PLAY_BEST and last is not None and mark in game.legal_actions():
            break  # its choice among equal turns may have changed; the table decides
        game.step(mark)
    if turn.table is None:
        return
    if last is None or not (last >= actions.DISCARD or last == actions.SUPER_ROMME):
        raise InputError("a turn with a table ends with discard, end or super-romme")
    seat, skipped = game.to_move, len(steps) - len(game._log.actions)
    decisions = game._state["decisions"][0, seat] + skipped + 1
    _replay_laying(game, turn.table, marks, last)
    game._state["decisions"][0, seat] = decisions
    game._log.layings[-1] = game._log.layings[-1]._replace(actions=(*steps, last))
    _replay_shuffle(game, turn.shuffled_stock)


def _show_marking(ahead: "Game", steps: list[int], watch: Watcher) -> None:
    """On a copy, since the replay itself skips `play-best`."""
    for action in steps:
        watch(ahead, action)
        if action < actions.DISCARD and ahead.action_mask()[action]:
            ahead.step(action)


def _replay_draw(game: "Game", steps: list[int], tax: str | None, watch: Watcher | None) -> None:
    state = game._state
    if tax is not None:
        card = read_card(tax)
        if not state["hands"][0, (game.to_move - 1) % game.seats, card]:
            raise InputError(f"tax: the payer does not hold {CARD_NAMES[card]}")
        state["forced_tax"] = card
    for action in steps:
        if watch:
            watch(game, action)
        game.step(action)
    was_taxed = _holds(game._log.fresh_events(state), EventKind.TAX)
    if was_taxed != (tax is not None):
        raise InputError("tax: the card is missing" if was_taxed else "tax: none is due")


def _replay_laying(game: "Game", table: list[TableMeld], marks: list[int], last: int) -> None:
    if (last == actions.SUPER_ROMME) != (game._state["phase"][0] == Phase.DRAW):
        game.step(last)  # raises, with the reason
    discard = CARD_NAMES[last - actions.DISCARD] if actions.DISCARD <= last < actions.END else None
    game.play_turn([meld.cards for meld in table], discard)
    laid = [action for action in game._log.layings[-1].actions[:-1] if action >= actions.PLAY]
    for action in Counter(marks) - Counter([*laid, actions.PLAY_BEST]):
        raise IllegalAction(f"the table does not show {ACTION_NAMES[action]}")
    for action in () if actions.PLAY_BEST in marks else Counter(laid) - Counter(marks):
        raise IllegalAction(f"the table shows {ACTION_NAMES[action]}, which the actions lack")
    _restore_owners(game, table)


def _restore_owners(game: "Game", table: list[TableMeld]) -> None:
    """Takes the record's order too. Only a free table leaves any choice in either."""
    state = game._state
    found = write_table(state["table"][0], game.rules)
    recorded = [
        {"owner": meld.owner, "cards": write_meld(read_meld(meld.cards, game.rules), game.rules)}
        for meld in table
    ]
    if game.rules.table != "fixed" and all(0 <= meld.owner < game.seats for meld in table):
        melds = [read_meld(meld.cards, game.rules)._replace(owner=meld.owner) for meld in table]
        store_table(state["table"], melds)
        game._log.layings[-1] = game._log.layings[-1]._replace(table=state["table"].tobytes())
        return
    for meld in recorded:
        if recorded.count(meld) != found.count(meld):
            raise InputError(f"table: seat {meld['owner']} does not own {meld['cards']!r}")


def _replay_shuffle(game: "Game", text: str | None) -> None:
    laying = game._log.layings[-1]
    if _holds(laying.events, EventKind.SHUFFLE) != bool(text):
        raise InputError(
            "shuffled_stock: " + ("the pile is not shuffled here" if text else "missing")
        )
    if text:
        with naming("shuffled_stock"):
            stock = read_cards(text)[::-1]
            _check_same_cards(stock, counts_of(laying.stock), game.rules)
        game._state["stock"][0, : len(stock)] = stock
        game._log.layings[-1] = laying._replace(stock=bytes(stock))


def _holds(events: bytes, kind: EventKind) -> bool:
    return any(event.kind == kind for event in read_events(events))
