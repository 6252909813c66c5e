"""Playing within a strategy, through nothing but `act(views, masks)`.

The game knows of no habit. So the base is shown views that carry the restraints, and whatever
the game would then do otherwise is spelt out: `play-best` card by card, and a table as a `Turn`.
"""

import hashlib
import os
from collections import OrderedDict
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import Any, Protocol, TypeAlias, runtime_checkable

import numpy as np

from romme_env.core.actions import checked_action
from romme_env.core.arrays import Array
from romme_env.core.cards import CARD_NAMES
from romme_env.core.errors import InputError
from romme_env.core.files import naming
from romme_env.core.notation import counts_of, meld_cards, read_discard, read_table
from romme_env.core.views import Views
from romme_env.engine.actions import ACTIONS, DISCARD, END, NO_ACTION, PLAY, PLAY_BEST, TAKE
from romme_env.engine.cards import JOKER, KINDS, NO_CARD
from romme_env.engine.planner.mover import ONLY_NEW_MELDS, Restraint
from romme_env.players.bots import Bot
from romme_env.players.protocol import (
    AssessingPlayer,
    BelievingPlayer,
    Player,
    PlayerLike,
    StatefulPlayer,
    TrainedPlayer,
    Turn,
    as_plain_player,
    ask,
    fingerprint_of,
    name_of,
)
from romme_env.players.strategies.files import (
    StrategyLike,
    as_strategy,
    is_strategy_file,
    load_strategy,
)
from romme_env.players.strategies.habits import Strategy
from romme_env.players.strategies.narrowing import Narrowed, jokers_kept, narrow
from romme_env.players.strategies.outlooks import Outlooks

Choosing: TypeAlias = Callable[[Views, Array], Any]

DEFAULT_STRATEGY_BASE = "pretrained"
MARKS_REMEMBERED = 50_000
_STAND_IN = "counter"  # moves where a base ignores its mask
# The same marks can make several tables, of which these restraints bar some.
_OF_THE_TABLE = ONLY_NEW_MELDS | Restraint.NO_NEW_MELDS


@runtime_checkable
class _Habitual(Protocol):
    """An agent that was trained under a strategy is one too."""

    strategy: Strategy | None


def with_habits_of(player: object, choose: Choosing) -> Choosing:
    """Holds another way of choosing to all that the player keeps to, its base's habits too."""
    if isinstance(player, WithHabit):
        choose = with_habits_of(player.base, choose)
    if isinstance(player, _Habitual) and isinstance(player.strategy, Strategy):
        return partial(HabitKeeper(player.strategy).act, choose)
    return choose


def as_player(player: PlayerLike | os.PathLike[str]) -> Player:
    """A bot's name, a strategy file whose base is a bot, a `Player`, or a function."""
    if not (isinstance(player, str | os.PathLike) and is_strategy_file(os.fspath(player))):
        return as_plain_player(player)
    strategy = load_strategy(player)
    with naming(f"{strategy.name}: base"):
        return WithHabit(as_plain_player(strategy.base or DEFAULT_STRATEGY_BASE), strategy)


class WithHabit:
    """A player who keeps to some habits, and otherwise plays as `player` does.

    `habit` is a strategy file, one of `HABITS`, a `Strategy`, or one `Habit` or several. One that
    cannot be read raises `InputError`.

    >>> WithHabit("greedy", "wait.toml:n=7")
    >>> WithHabit(agent, Habit(never="open", when="turn < 5"))
    """

    def __init__(self, player: PlayerLike, habit: StrategyLike) -> None:
        self.strategy, self.base = as_strategy(habit), as_player(player)
        self.name = f"{name_of(self.base)} ({self.strategy.name})"
        self._keeper = HabitKeeper(self.strategy)
        # It can do what its base can, and must not seem able to do more.
        if isinstance(self.base, StatefulPlayer):
            self.reset = self.base.reset
        if isinstance(self.base, TrainedPlayer):
            self.knows = self.base.knows
        if isinstance(self.base, BelievingPlayer):
            self.has_beliefs, self.beliefs = self.base.has_beliefs, self.base.beliefs
        if isinstance(self.base, AssessingPlayer):
            self.assess = self._assess

    def __repr__(self) -> str:
        return f"WithHabit({name_of(self.base)!r}, {self.strategy.name!r})"

    def act(self, views: Views, masks: Array) -> Array | list[int | Turn]:
        """An action or a `Turn` for each of `views`, within `masks` and the habits."""
        return self._keeper.act(self._ask_base, views, masks)

    def fingerprint(self) -> str | None:
        """A hash of its base and its habits, or None if either has none."""
        parts = fingerprint_of(self.base), self.strategy.fingerprint()
        if None in parts or type(self) is not WithHabit:
            return None
        return hashlib.sha256(str(parts).encode()).hexdigest()

    def _ask_base(self, views: Views, masks: Array) -> Any:
        return ask(self.base, views, masks, np.zeros(len(views), bool))

    def _assess(self, views: Views, masks: Array) -> tuple[Array, Array]:
        assert isinstance(self.base, AssessingPlayer)
        return self.base.assess(*self._keeper.shown(views, masks))


class HabitKeeper:
    """Holds any way of choosing moves to a strategy. Without one, it changes nothing."""

    def __init__(self, strategy: Strategy | None) -> None:
        self._strategy = strategy or Strategy([])
        # By all that a view shows, and not by slot, so that it serves any games in any order.
        self._next_marks: OrderedDict[int, int] = OrderedDict()

    def shown(self, views: Views, masks: Array) -> tuple[Views, Array]:
        """The views and masks that the base gets to see."""
        if not self._strategy.habits:
            return views, masks
        bound = narrow(self._strategy, Outlooks.of(views), _checked(views, masks))
        return _restrained(views, bound), bound.masks

    def act(self, choose: Choosing, views: Views, masks: Array) -> Any:
        if not self._strategy.habits:
            return choose(views, masks)
        masks = _checked(views, masks)
        actions = self._marks_under_way(Outlooks.of(views), masks)
        (rows,) = np.nonzero(actions == NO_ACTION)
        if len(rows) == len(views):
            return self._decide(choose, views, masks)
        decided = self._decide(choose, views.select(rows), masks[rows])
        answers: Any = actions if isinstance(decided, np.ndarray) else actions.astype(object)
        answers[rows] = np.fromiter(decided, answers.dtype)
        return answers if answers is actions else answers.tolist()

    def _decide(self, choose: Choosing, views: Views, masks: Array) -> Any:
        if not len(views):
            return np.zeros(0, np.int64)
        at = Outlooks.of(views)
        bound = narrow(self._strategy, at, masks)
        shown = _restrained(views, bound)
        answers = choose(shown, bound.masks.copy())
        actions, everyone = as_actions(answers), np.arange(len(views))
        others = {row: answers[row] for row in np.flatnonzero(actions == NO_ACTION).tolist()}

        is_barred = (actions != NO_ACTION) & (masks > bound.masks)[everyone, actions]
        (rows,) = is_barred.nonzero()
        if len(rows):
            actions[rows] = _stand_in(shown.select(rows), bound.masks[rows])
        for row in [row for row, answer in others.items() if isinstance(answer, Turn)]:
            own = Narrowed(bound.masks[[row]], bound.restraints[[row]])
            others[row] = self._kept_turn(others[row], views.select([row]), own)
            if not isinstance(others[row], Turn):
                actions[row] = others.pop(row)

        is_restrained = bound.restrains(at) & (masks[everyone, actions] != 0)
        if is_restrained.any():
            (rows,) = np.nonzero(is_restrained & (actions == PLAY_BEST))
            actions[rows] = self._best_marks(at[rows], bound.restraints[rows])
            (rows,) = np.nonzero(is_restrained & (actions >= DISCARD) & at.marks.any(axis=1))
            for index, table in _other_tables(at[rows], bound.restraints[rows]).items():
                others[rows[index]] = _turn(table, actions[rows[index]])
        if not others:
            return actions
        return [others.get(row, action) for row, action in enumerate(actions.tolist())]

    def _best_marks(self, at: Outlooks, restraints: Array) -> Array:
        """What stands for a restrained `play-best`: itself, or the first of its marks."""
        wanted = at.changed(restraints=restraints).played_best().marks
        actions = np.full(len(at), PLAY_BEST)
        for row in np.flatnonzero((wanted != at.played_best().marks).any(axis=1)).tolist():
            step = at[np.array([row])]
            change = wanted[row] - step.marks[0]
            marks = np.repeat(PLAY + np.arange(2 * KINDS), np.r_[change, -change].clip(0)).tolist()
            actions[row] = marks[0]
            for mark, following in pairwise(marks):
                step.mover["played" if mark < TAKE else "taken"][0, (mark - PLAY) % KINDS] += 1
                self._next_marks[_keys(step)[0]] = following
        while len(self._next_marks) > max(MARKS_REMEMBERED, 20 * len(at)):
            self._next_marks.popitem(last=False)
        return actions

    def _marks_under_way(self, at: Outlooks, masks: Array) -> Array:
        """The next mark of each `play-best` that is being spelt out, and else no action."""
        actions = np.full(len(at), NO_ACTION)
        if self._next_marks:
            (rows,) = np.nonzero(at.marks.any(axis=1) & masks[:, PLAY:PLAY_BEST].any(axis=1))
            found = np.array([self._next_marks.get(key, NO_ACTION) for key in _keys(at[rows])], int)
            actions[rows] = np.where(masks[rows, found], found, NO_ACTION)
        return actions

    def _kept_turn(self, turn: Turn, views: Views, bound: Narrowed) -> Turn | int:
        """One view's whole turn if the habits allow it, and else the nearest that they do."""
        marked, ending = _as_marks(turn, Outlooks.of(views))
        if marked is None or not (legal := marked.masks())[0, ending]:
            return turn  # a Super-Rommé, or a fault that the caller reports
        then = narrow(self._strategy, marked, legal)
        jokers = marked.mover["hand"][:, JOKER]
        keeps_jokers = jokers - marked.marks[:, JOKER] >= jokers_kept(bound.restraints, jokers)
        # Marks that no restrained turn holds are left free, which shows in the restraints.
        is_kept = (
            keeps_jokers[0] and then.restraints[0] & bound.restraints[0] == bound.restraints[0]
        )
        endings = then.masks * (np.arange(ACTIONS) >= DISCARD)
        if not (is_kept and endings.any()):
            (action,) = _stand_in(_restrained(views, bound), bound.masks)
            return ending if action >= DISCARD and bound.masks[0, ending] else int(action)
        if not endings[0, ending]:
            ending = _stand_in(_with_records(views, marked.records), endings)[0]
        if then.restraints[0] & _OF_THE_TABLE:
            return _turn(marked.changed(restraints=then.restraints).laid().table(0), ending)
        return _turn(turn.table, ending)


def as_actions(answers: Any) -> Array:
    """No action stands for a whole turn, and for an answer that makes no sense."""
    if isinstance(answers, np.ndarray) and answers.dtype.kind in "iu":
        return np.where((answers >= 0) & (answers < ACTIONS), answers.astype(np.int64), NO_ACTION)
    actions = np.full(len(answers), NO_ACTION)
    for row, answer in enumerate(answers):
        with suppress(InputError):
            actions[row] = NO_ACTION if isinstance(answer, Turn) else checked_action(answer)
    return actions


def _checked(views: Views, masks: Array) -> Array:
    masks = (np.asarray(masks) != 0).view(np.int8)
    if masks.shape != (len(views), ACTIONS):
        raise InputError(f"a strategy needs a mask of {ACTIONS} for each of {len(views)} views")
    return masks


def _restrained(views: Views, bound: Narrowed) -> Views:
    at = Outlooks.of(views)
    if not bound.restrains(at).any():
        return views
    return _with_records(views, at.changed(restraints=bound.restraints).records)


def _with_records(views: Views, records: Array) -> Views:
    return Views(views.rules, records, views.slots, views._seen, views._sampler)


def _stand_in(views: Views, masks: Array) -> Array:
    actions = Bot(_STAND_IN).act(views, masks)
    return np.where(masks[np.arange(len(masks)), actions], actions, masks.argmax(axis=1))


def _keys(at: Outlooks) -> list[int]:
    """For a copy of some views. The noise is all that a mark changes beside the marks."""
    at.records["noise"] = 0
    return [hash(view) for view in at.records.view((np.void, at.records.itemsize)).tolist()]


def _other_tables(at: Outlooks, restraints: Array) -> dict[int, list[str]]:
    """By row, the table within the restraints, where the game would lay the marks otherwise."""
    (rows,) = np.nonzero(restraints & _OF_THE_TABLE)
    free = at[rows].laid()
    wanted = at[rows].changed(restraints=restraints[rows]).laid()
    (unlike,) = np.nonzero(free.records["table"] != wanted.records["table"])
    return {
        int(rows[index]): wanted.table(index)
        for index in unlike.tolist()
        if sorted(wanted.table(index)) != sorted(free.table(index))
    }


def _turn(table: Any, ending: int) -> Turn:
    return Turn(table, None if ending == END else CARD_NAMES[ending - DISCARD])


def _as_marks(turn: Turn, at: Outlooks) -> tuple[Outlooks | None, int]:
    """One view with the turn's cards marked, if it has them, and the action that ends the turn."""
    try:
        melds, discard = read_table(turn.table, at.rules), read_discard(turn.discard)
    except InputError:
        return None, NO_ACTION
    marks = counts_of(card for meld in melds for card in meld_cards(meld)) - at.records["on_table"]
    takes_naturals = (marks[:, :JOKER] < 0).any() and at.rules.table != "rob"
    if not at.has_drawn[0] or takes_naturals or (marks > at.mover["hand"]).any():
        return None, NO_ACTION
    return at.with_marks(marks), END if discard == NO_CARD else DISCARD + discard
