"""Playing a record again, and checking every move of it."""

from collections import Counter
from collections.abc import Callable
from typing import TypeVar

from romme_env.core import rounds
from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import IllegalAction, InputError
from romme_env.core.files import naming
from romme_env.core.history import read_events
from romme_env.core.notation import (
    ACTION_NAMES,
    action_id,
    counts_of,
    read_card,
    read_cards,
    read_meld,
    write_meld,
)
from romme_env.engine import actions
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import EventKind, Phase
from romme_env.game.logged_round import LoggedRound
from romme_env.game.positions import (
    TableMeld,
    store_table,
    write_table,
)
from romme_env.game.records import RecordedTurn, RoundRecord, check_same_cards

AnyGame = TypeVar("AnyGame", bound=LoggedRound)

# Is shown the game before each action, and must leave it as it is.
Watcher = Callable[[AnyGame, int], None]


def replay(
    game_type: type[AnyGame],
    record: RoundRecord,
    watch: Watcher[AnyGame] | None = None,
    standing: Array | None = None,
) -> AnyGame:
    """`standing` is that of the match which the round belongs to."""
    state = rounds.copy_rounds(record.start)
    if standing is not None:
        state["standing"] = standing
    game = game_type._around(record.rules, state)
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


def _replay_turn(game: AnyGame, turn: RecordedTurn, watch: Watcher[AnyGame] | None) -> None:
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


def _show_marking(ahead: AnyGame, steps: list[int], watch: Watcher[AnyGame]) -> None:
    """On a copy, since the replay itself skips `play-best`."""
    for action in steps:
        watch(ahead, action)
        if action < actions.DISCARD and ahead.action_mask()[action]:
            ahead.step(action)


def _replay_draw(
    game: AnyGame, steps: list[int], tax: str | None, watch: Watcher[AnyGame] | None
) -> None:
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


def _replay_laying(game: LoggedRound, table: list[TableMeld], marks: list[int], last: int) -> None:
    if (last == actions.SUPER_ROMME) != (game._state["phase"][0] == Phase.DRAW):
        game.step(last)  # raises, with the reason
    discard = CARD_NAMES[last - actions.DISCARD] if actions.DISCARD <= last < actions.END else None
    game.play_turn([meld.cards for meld in table], discard)
    laid = [action for action in game._log.layings[-1].actions[:-1] if action >= actions.PLAY]
    if unlaid := list(Counter(marks) - Counter([*laid, actions.PLAY_BEST])):
        raise IllegalAction(f"the table does not show {ACTION_NAMES[unlaid[0]]}")
    if actions.PLAY_BEST not in marks and (unmarked := list(Counter(laid) - Counter(marks))):
        raise IllegalAction(f"the table shows {ACTION_NAMES[unmarked[0]]}, which the actions lack")
    _restore_owners(game, table)


def _restore_owners(game: LoggedRound, table: list[TableMeld]) -> None:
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


def _replay_shuffle(game: LoggedRound, text: str | None) -> None:
    laying = game._log.layings[-1]
    if _holds(laying.events, EventKind.SHUFFLE) != bool(text):
        raise InputError(
            "shuffled_stock: " + ("the pile is not shuffled here" if text else "missing")
        )
    if text:
        with naming("shuffled_stock"):
            stock = read_cards(text)[::-1]
            check_same_cards(stock, counts_of(laying.stock), game.rules)
        game._state["stock"][0, : len(stock)] = stock
        game._log.layings[-1] = laying._replace(stock=bytes(stock))


def _holds(events: bytes, kind: EventKind) -> bool:
    return any(event.kind == kind for event in read_events(events))
