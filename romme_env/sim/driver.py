"""Many games at once, played on by whoever is seated at them. `Batch` and `play_deals` use it."""

import traceback
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from romme_env.core import rounds
from romme_env.core.actions import checked_action
from romme_env.core.errors import IllegalAction, InputError, quoted
from romme_env.core.history import Recollections
from romme_env.core.notation import ACTION_NAMES
from romme_env.core.result import Result, result_of
from romme_env.core.rules import Rules, table_sizes
from romme_env.core.views import Views
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS, NO_ACTION
from romme_env.engine.bots.strategy import Strategy as CompiledBot
from romme_env.engine.cards import MAX_SEATS
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import EVENTS_KEPT, Standing
from romme_env.game import arranging
from romme_env.game.game import Game, sample_games
from romme_env.game.reasons import why_illegal
from romme_env.players.protocol import Bot, Player, StatefulPlayer, Turn, ask, name_of
from romme_env.players.strategies import Strategy
from romme_env.sim.habits import hold_to
from romme_env.sim.journal import Journal

_STANDING = np.dtype((np.void, Standing.dtype.itemsize))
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


class Driver:
    """`roster` lists who can be seated. None stands for the caller, who keeps to `strategy`."""

    def __init__(
        self,
        rules: Rules,
        players: int | None,
        episode: str,
        size: int,
        roster: Sequence[Player | None],
        strategy: Strategy | None = None,
    ) -> None:
        self.rules, self.roster, self._strategy = rules, list(roster), strategy
        self.people, self.seats = rounds.people_in(rules, players, episode), rules.seats(players)
        self.games = rounds.rounds_to_deal(rules, players, size)
        undealt = rounds.copy_rounds(self.games[:1])
        undealt["standing"]["people"] = self.people
        undealt["standing"]["is_match"] = episode == "match"
        self._fresh_standing = undealt["standing"].copy()
        self._fresh_standing["deals_on"] = episode == "match"
        self.seated = np.zeros((size, self.people), np.int64)
        self._deciders = np.full((size, MAX_SEATS), calls.OUTSIDE, np.int64)
        self._is_bot = np.array([type(player) is Bot for player in roster])
        self._bots = CompiledBot.zeros(len(roster))
        for index, player in enumerate(roster):
            if type(player) is Bot:
                self._bots[index] = player._strategy_for(rules)[0]
        self.journal = Journal.blank(rules, undealt, self.roster, strategy, self.seated)

    def start(self, chosen: Array, stream: int, seed: int, deals: Array, seated: Array) -> None:
        # As bytes, because NumPy would copy the record field by field.
        self.games["standing"].view(_STANDING)[chosen] = self._fresh_standing.view(_STANDING)
        self.seat(chosen, seated)
        calls.deal(workspace(self.rules), self.games, chosen, stream, seed, deals)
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
        self.seated[chosen] = seated
        self._deciders[chosen, : self.people] = np.where(
            self._is_bot[seated], seated, calls.OUTSIDE
        )

    def advance(self, chosen: Array, actions: Array) -> None:
        """Takes legal actions, and plays on until the caller is to move or the episode is over."""
        self._play(chosen, actions)
        self._ask_the_others(chosen)
        if self._strategy is not None:
            hold_to(self._strategy, self.rules, self.games, chosen[~self.is_over(chosen)])

    def _ask_the_others(self, chosen: Array) -> None:
        objects = [
            i for i, one in enumerate(self.roster) if one is not None and not self._is_bot[i]
        ]
        while objects:
            chosen = chosen[~self.is_over(chosen)]
            movers = self.seated[chosen, self.to_move(chosen)]
            for index in objects:
                if (movers == index).any():
                    self.ask(self.roster[index], chosen[movers == index])
            chosen = chosen[np.isin(movers, objects)]
            if not len(chosen):
                return

    def is_over(self, chosen: Array) -> Array:
        return self.games["standing"]["is_over"][chosen]

    def is_fresh(self, chosen: Array) -> Array:
        """Whether this is the mover's first decision of the round."""
        return self.games["decisions"][chosen, self.games["to_move"][chosen]] == 0

    def to_move(self, chosen: Array) -> Array:
        """As people, who differ from seats once a match's deal has moved on."""
        number = self.games["standing"]["rounds"][chosen].astype(np.int64)
        return (self.games["to_move"][chosen] + number) % self.people

    def seat_of(self, chosen: Array, people: Array) -> Array:
        """`self.seats` for a dealer who sits out."""
        return (people - self.games["standing"]["rounds"][chosen]) % self.people

    def views(self, chosen: Array, people: Array) -> Views:
        seats = self.seat_of(chosen, people)
        records = rounds.look(self.rules, self.games, chosen, seats)
        slots, seen = chosen * MAX_SEATS + people, self.recall(chosen, seats)
        return Views(self.rules, records, slots, seen, sample_games)

    def recall(self, chosen: Array, seats: Array) -> Recollections:
        seen = Recollections.of(self.games, chosen, seats)
        if seen.latest.shape[1] == EVENTS_KEPT:
            (rows,) = np.nonzero(self.games["event_count"][chosen] > EVENTS_KEPT)
            pages = self.journal.excerpt(chosen[rows])
            for page, row in enumerate(rows.tolist()):
                seen.whole[row] = partial(pages.tokens, page, int(seats[row]))
        return seen

    def result(self, chosen: Array) -> Result:
        return result_of(self.games, chosen, self.people, self.seats)

    def game(self, index: int) -> Game:
        """As it stands, without the actions that led there: the journal has those."""
        state = rounds.copy_rounds(self.games[index : index + 1])
        state["standing"]["deals_on"] = False
        return Game._around(self.rules, state)

    def refusal(self, index: int, action: int) -> IllegalAction:
        reason = why_illegal(self.rules, self.games[index : index + 1], action)
        return IllegalAction(f"{ACTION_NAMES[action]} is illegal: {reason}")

    def _play(self, chosen: Array, actions: Array) -> None:
        self.journal.note(chosen, actions)
        work = workspace(self.rules)
        calls.play(work, self.games, chosen, actions, self._deciders, self._bots)

    def ask(self, player: Any, chosen: Array) -> None:
        """Lets the player make the next decision of these games."""
        masks = self.games["mask"][chosen]
        views = self.views(chosen, self.to_move(chosen))
        try:
            answers = ask(player, views, masks.copy(), self.is_fresh(chosen))
        except (Exception, SystemExit) as error:
            slot = getattr(error, "slot", None)
            game = chosen[views.slots.tolist().index(slot) if slot in views.slots.tolist() else 0]
            raise PlayerError(f"{name_of(player)} raised {raised(error)}", int(game)) from error
        if are_legal(answers, masks):
            actions = np.array(answers, np.int64)
        else:
            pairs = zip(chosen.tolist(), answers, strict=True)
            actions = np.array([self._accept(player, *pair) for pair in pairs], np.int64)
        self._play(chosen, actions)

    def _accept(self, player: Player, index: int, answer: Any) -> int:
        try:
            if isinstance(answer, Turn):
                return self._play_turn(index, answer)
            action = checked_action(answer)
            if not self.games["mask"][index, action]:
                raise self.refusal(index, action)
        except IllegalAction as error:
            raise PlayerError(f"{name_of(player)} made an illegal move: {error}", index) from None
        return action

    def _play_turn(self, index: int, turn: Turn) -> int:
        state = self.games[index : index + 1]
        deals_on = state["standing"]["deals_on"].copy()
        state["standing"]["deals_on"] = False  # until the bots are there to play on
        try:
            arranging.play_turn(self.rules, state, *turn)
        finally:
            state["standing"]["deals_on"] = deals_on
        self.journal.note_turn(index, Turn(list(turn.table), turn.discard))
        return NO_ACTION


def table_of(games: Any) -> tuple[Rules, int]:
    """The rules and the number of players that all these games share."""
    if not (
        isinstance(games, list | tuple) and games and all(isinstance(one, Game) for one in games)
    ):
        raise InputError(f"give a list of at least one Game, not {quoted(games)}")
    rules, seats = games[0].rules, games[0].seats
    for index, game in enumerate(games):
        if game.seats != seats or not (game.rules is rules or game.rules == rules):
            raise InputError(f"game {index} has other rules or seats than game 0")
    return rules, table_sizes(rules)[seats]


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
