"""Many games at once, played on by whoever is seated at them. `Batch` and `play_deals` use it."""

import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import product
from typing import Any

import numpy as np

from romme_env.core import rounds
from romme_env.core.actions import checked_action
from romme_env.core.errors import IllegalAction, InputError
from romme_env.core.mixes import RuleMix
from romme_env.core.notation import ACTION_NAMES
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS, NO_ACTION
from romme_env.engine.bots.strategy import Strategy as CompiledBot
from romme_env.engine.cards import MAX_SEATS
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import Round
from romme_env.game import arranging
from romme_env.game.game import Game
from romme_env.game.reasons import why_illegal
from romme_env.players.protocol import Bot, Player, StatefulPlayer, Turn, ask, name_of
from romme_env.players.strategies import Strategy
from romme_env.sim.habits import hold_to
from romme_env.sim.journal import Journal
from romme_env.sim.setups import Setup
from romme_env.sim.states import States

# A round's record begins with what its setup decides: the rules, the standing and the seats.
_SETUP_BYTES = Round.dtype.fields["kept_jokers"][1]  # type: ignore[index]
_OUR_CALLERS = ("romme_env", "agents", "romme_lab", "runpy")


class PlayerError(InputError):
    """A player raised, or answered with an illegal move.

    An exception from `act` says which view caused it by its attribute `slot`. Without one, the
    record is that of the first view.
    """

    def __init__(self, message: str, game: int = 0) -> None:
        super().__init__(message)
        self.game = game
        self.deal: int | None = None
        self.record: dict[str, Any] | None = None  # the round up to the fault, where it is known


class Driver(States):
    """`roster` lists who can be seated. None stands for the caller, who keeps to `strategy`.

    All games have the first of the `setups` until they are moved to another.
    """

    def __init__(
        self,
        setups: Sequence[Setup],
        size: int,
        roster: Sequence[Player | None],
        strategy: Strategy | None = None,
    ) -> None:
        self.roster, self._strategy = list(roster), strategy
        self.seated = np.zeros((size, MAX_SEATS), np.int64)
        self._deciders = np.full((size, MAX_SEATS), calls.OUTSIDE, np.int64)
        self._is_bot = np.array([type(player) is Bot for player in roster])
        journal = Journal.blank(setups, self.roster, strategy, self.seated)
        super().__init__(Round.zeros(size), journal, RuleMix([setup.rules for setup in setups]))
        self._prepare_setups()
        self.move(np.arange(size), self.setup_of)

    def put_setup(self, index: int, setup: Setup) -> None:
        """In place of one that no game has any more, or after the last."""
        setups = self.journal.setups
        # New objects, since excerpts go on reading the old ones.
        self.journal.setups = [*setups[:index], setup, *setups[index + 1 :]]
        mix = RuleMix([one.rules for one in self.journal.setups])
        super().__init__(self.games, self.journal, mix)
        self._prepare_setups()

    def move(self, chosen: Array, setups: Array) -> None:
        """Gives each of these games a setup, by its index. They must be started next."""
        self.setup_of[chosen] = setups
        rounds.as_bytes(self.games)[chosen, :_SETUP_BYTES] = self._fresh[setups]

    def start(self, chosen: Array, stream: int, seed: int, deals: Array, seated: Array) -> None:
        self.move(chosen, self.setup_of[chosen])
        self.seat(chosen, seated)
        # Dealing asks the workspace for scratch memory only, so any rules will do.
        calls.deal(workspace(self.mix.rulesets[0]), self.games, chosen, stream, seed, deals)
        self.journal.begin(chosen, stream, seed, deals)
        self.advance(chosen, np.full(len(chosen), NO_ACTION))

    def start_from(self, chosen: Array, games: Sequence[Game], seated: Array) -> None:
        """Each goes on as a lone round. The games must not change while the driver is in use."""
        states = rounds.as_bytes(self.games)
        for index, game in zip(chosen.tolist(), games, strict=True):
            states[index], self.journal.origins[index] = game._state.view(np.uint8), game
        rounds.as_lone_rounds(self.games)
        self.seat(chosen, seated)
        self.journal.begin(chosen)
        for entry, player in enumerate(self.roster):
            if isinstance(player, StatefulPlayer):
                rows, people = np.nonzero(seated == entry)
                player.reset(chosen[rows] * MAX_SEATS + people)
        self.advance(chosen, np.full(len(chosen), NO_ACTION))

    def seat(self, chosen: Array, seated: Array) -> None:
        """`seated` names an entry of the roster for each game and person."""
        self.seated[chosen, : seated.shape[1]] = seated
        bots = self.setup_of[chosen, None] * len(self.roster) + seated
        self._deciders[chosen, : seated.shape[1]] = np.where(
            self._is_bot[seated], bots, calls.OUTSIDE
        )

    def advance(self, chosen: Array, actions: Array) -> None:
        """Takes legal actions, and plays on until the caller is to move or the episode is over."""
        self._play(chosen, actions)
        self._ask_the_others(chosen)
        if self._strategy is not None:
            chosen = chosen[~self.is_over(chosen)]
            for rules, rows in self.by_rules(chosen):
                hold_to(self._strategy, rules, self.games, chosen[rows])

    def _prepare_setups(self) -> None:
        setups = self.journal.setups
        fresh = np.concatenate([rounds.as_bytes(setup.undealt) for setup in setups])
        standings = fresh.view(Round.dtype)["standing"]
        standings["deals_on"] = standings["is_match"]
        self._fresh = fresh[:, :_SETUP_BYTES].copy()
        self._bots = CompiledBot.zeros(len(setups) * len(self.roster))
        for index, (setup, player) in enumerate(product(setups, self.roster)):
            if type(player) is Bot:
                self._bots[index] = player._strategy_for(setup.rules)[0]

    def _ask_the_others(self, chosen: Array) -> None:
        objects = [
            i for i, one in enumerate(self.roster) if one is not None and not self._is_bot[i]
        ]
        while objects:
            chosen = chosen[~self.is_over(chosen)]
            movers = self.seated[chosen, self.to_move(chosen)]
            for index in objects:
                if (movers == index).any():
                    self._let_move(self.roster[index], chosen[movers == index])
            chosen = chosen[np.isin(movers, objects)]
            if not len(chosen):
                return

    def refusal(self, index: int, action: int) -> IllegalAction:
        reason = why_illegal(self.rules_of(index), self.games[index : index + 1], action)
        return IllegalAction(f"{ACTION_NAMES[action]} is illegal: {reason}")

    def _play(self, chosen: Array, actions: Array) -> None:
        self.journal.note(chosen, actions)
        for rules, rows in self.mix.by_workspace(self.setup_of[chosen]):
            games, work = self.games, workspace(rules)
            calls.play(work, games, chosen[rows], actions[rows], self._deciders, self._bots)

    def _let_move(self, player: Any, chosen: Array) -> None:
        for _, rows in self.by_rules(chosen):
            games = chosen[rows]
            answers = self.answers(player, games)
            if not are_legal(answers, self.games["mask"][games]):
                pairs = zip(games.tolist(), answers, strict=True)
                answers = [self._accept(player, *pair) for pair in pairs]
            self._play(games, np.array(answers, np.int64))

    def answers(self, player: Player, chosen: Array) -> Any:
        """What the player would do next, unchecked. The games share their rules."""
        views = self.views(chosen, self.to_move(chosen))
        try:
            return ask(player, views, self.games["mask"][chosen], self.is_fresh(chosen))
        except (Exception, SystemExit) as error:
            slot = getattr(error, "slot", None)
            game = chosen[views.slots.tolist().index(slot) if slot in views.slots.tolist() else 0]
            raise PlayerError(f"{name_of(player)} raised {raised(error)}", int(game)) from error

    def checked_answer(self, player: Player, index: int, answer: Any) -> int:
        with _blaming(player, index):
            action = checked_action(answer)
            if not self.games["mask"][index, action]:
                raise self.refusal(index, action)
        return action

    def _accept(self, player: Player, index: int, answer: Any) -> int:
        if not isinstance(answer, Turn):
            return self.checked_answer(player, index, answer)
        with _blaming(player, index):
            return self._play_turn(index, answer)

    def _play_turn(self, index: int, turn: Turn) -> int:
        state = self.games[index : index + 1]
        deals_on = state["standing"]["deals_on"].copy()
        state["standing"]["deals_on"] = False  # until the bots are there to play on
        try:
            arranging.play_turn(self.rules_of(index), state, *turn)
        finally:
            state["standing"]["deals_on"] = deals_on
        self.journal.note_turn(index, Turn(list(turn.table), turn.discard))
        return NO_ACTION


@contextmanager
def _blaming(player: Player, game: int) -> Iterator[None]:
    try:
        yield
    except IllegalAction as error:
        raise PlayerError(f"{name_of(player)} made an illegal move: {error}", game) from None


def raised(error: BaseException) -> str:
    """The error in one line, with its place in the user's own code."""
    frames = [
        (frame.f_code.co_filename, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__", "").split(".")[0] not in _OUR_CALLERS
    ]
    own = [f" ({file}, line {line})" for file, line in frames if file == frames[0][0]]
    return f"{type(error).__name__}: {error}{own[-1] if own else ''}"


def are_legal(actions: Any, masks: Array) -> bool:
    """Whether this is an array of one legal action for each mask."""
    if not isinstance(actions, np.ndarray) or actions.dtype.kind not in "iu":
        return False
    if actions.shape != (len(masks),) or not ((actions >= 0) & (actions < ACTIONS)).all():
        return False
    return bool(masks[np.arange(len(masks)), actions].all())
