"""One round of Rommé."""

import os
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np

from romme_env.core import history, rounds
from romme_env.core.errors import IllegalAction, InputError
from romme_env.core.files import naming, read_json
from romme_env.core.history import Event, SeenEvents
from romme_env.core.render.text import render_text
from romme_env.core.result import ENDINGS
from romme_env.core.rounds import FIRST
from romme_env.core.rules import DEFAULT_PRESET, RulesLike, load_rules
from romme_env.core.views import View, Views
from romme_env.engine.cards import MAX_SEATS, NOBODY
from romme_env.engine.chance import starts_with_extra_card
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import EVENTS_KEPT, Phase
from romme_env.game import records
from romme_env.game.dealing import Deal, deal
from romme_env.game.logged_round import LoggedRound
from romme_env.game.positions import read_position, set_up, write_position
from romme_env.game.replaying import replay
from romme_env.game.sampling import sample_rounds
from romme_env.game.situation_format import write_situation
from romme_env.players import PlayerLike, Turn, as_player, ask

_SEATS = [np.array([seat]) for seat in range(MAX_SEATS)]


class Game(LoggedRound):
    """One round, move by move. Seats count from 0, and seat 0 moves first.

    >>> game = Game("classic", players=2, seed=1)
    >>> while not game.is_over:
    ...     game.step_with("greedy")

    Args:
        rules: A preset, a rules file or `Rules`.
        players: The size of the table; by default the fewest allowed. A dealer who sits out has no
            seat here.
        seed: Decides the cards; random by default.

    Raises:
        InputError: The rules cannot be read, or do not allow so many players. Methods raise it for
            a `seat` that does not exist.
    """

    def __init__(
        self, rules: RulesLike = DEFAULT_PRESET, players: int | None = None, seed: int | None = None
    ) -> None:
        rules = load_rules(rules)
        state = rounds.rounds_to_deal(rules, players)
        deal(rules, state, Deal("play", rounds.checked_seed(seed)))
        self._begin(rules, state)

    @classmethod
    def from_position(cls, position: dict[str, Any]) -> Self:
        """The round at the start of a turn. docs/formats.md describes a `position`.

        Raises `InputError` if its cards or melds are impossible.
        """
        checked = read_position(position)
        return cls._around(checked.rules, set_up(checked))

    @classmethod
    def from_record(cls, record: dict[str, Any] | str | os.PathLike[str]) -> Self:
        """Replays a `record`, or a JSON file that holds one.

        Raises `InputError`, with the turn and the move, if it does not replay.
        """
        if isinstance(record, str | os.PathLike):
            with naming(os.fspath(record)):
                return replay(cls, records.read_round(read_json(record)))
        return replay(cls, records.read_round(record))

    @property
    def winner(self) -> int | None:
        """The seat that went out. None before the end, and if nobody did."""
        winner = self._state["winner"].item()
        return None if winner == NOBODY else winner

    @property
    def ending(self) -> str | None:
        """How the round ended, as one of `ENDINGS`; None before that."""
        return ENDINGS[self._state["ending"].item()] if self.is_over else None

    def step_with(self, player: PlayerLike) -> None:
        """Lets `player`, a bot's name or a `Player`, make the next decision.

        Raises `IllegalAction` if its answer is illegal, or the round is over.
        """
        if self.is_over:
            raise IllegalAction("the round is over")
        is_fresh = self._state["decisions"][0, _SEATS[self.to_move]] == 0
        (answer,) = ask(as_player(player), self.views(), self._state["mask"].copy(), is_fresh)
        if isinstance(answer, Turn):
            self.play_turn(*answer)
        else:
            self.step(answer)

    def observation(self, seat: int | None = None) -> Array:
        """The plain observation of `seat`. The default is the seat to move."""
        return rounds.observe(self.rules, self._state, FIRST, _SEATS[self._seat(seat)])[0]

    def view(self, seat: int | None = None) -> View:
        """What `seat` may know, with cards by name. The default is the seat to move."""
        return View(self.rules, self._look(seat)[0], self._recall(self._seat(seat)), sample_games)

    def views(self) -> Views:
        """The view of the seat to move, as a `Player` takes it."""
        slots, seen = _SEATS[self.to_move].copy(), self._recall(self.to_move)
        return Views(self.rules, self._look(None), slots, seen, sample_games)

    def render(self, seat: int | None = None) -> str:
        """What `seat` may know, as text. The default is the seat to move."""
        return render_text(self.view(seat))

    def history(self, seat: int | None = None) -> list[Event]:
        """The events of this round in order, as `seat` saw them."""
        events = history.as_seen(self._log.events(self._state), self._seat(seat))
        return [history.named(event) for event in events]

    def actions(self) -> list[int]:
        """Every action so far, of all seats."""
        return [*chain.from_iterable(one.actions for one in self._log.layings), *self._log.actions]

    def hidden_state(self, seat: int | None = None) -> Array:
        """What `seat` may *not* know, for critics: a row for each hand, and one for the stock."""
        return rounds.hidden_states(self._state, FIRST, _SEATS[self._seat(seat)])[0]

    def resample(self, seat: int | None = None, seed: int | None = None) -> "Game":
        """A game that looks the same to `seat`, with the unseen cards dealt anew by `seed`."""
        return self.view(seat).sample(seed)

    def position(self) -> dict[str, Any]:
        """The whole round as plain JSON, hidden cards included.

        Raises `InputError` unless a turn is about to begin.
        """
        if self.is_over:
            raise InputError("the round is over, so it has no position")
        if not is_start_of_turn(self._state):
            raise InputError("a position is the start of a turn, and this turn has begun")
        return write_position(self.rules, self._state)

    def situation(self) -> dict[str, Any]:
        """All that the seat to move knows, as plain JSON for `romme serve` and `advise`.

        Raises `InputError` once the round is over.
        """
        if self.is_over:
            raise InputError("the round is over, so nobody is to move")
        return write_situation(self.view())

    def record(self) -> dict[str, Any]:
        """The round so far as plain JSON, for `from_record`.

        Raises `InputError` for a sample that was taken in the middle of a turn.
        """
        if not is_start_of_turn(self._start) and not _ended_at_start_of_turn(self._start):
            raise InputError("this game began in the middle of a turn, so it has no record")
        return records.write_record(self.rules, self._start, self._log, self._state)

    def __repr__(self) -> str:
        """As the seat to move sees it, so that printing a game gives no hidden card away."""
        return self.render() + (f"\nscores: {self.scores()}" if self.is_over else "")

    def _repr_png_(self) -> bytes:
        return self.view()._repr_png_()

    def _recall(self, seat: int) -> SeenEvents:
        seen = SeenEvents.of(self._state, FIRST, _SEATS[seat])
        if self._state["event_count"].item() > EVENTS_KEPT:
            seen.whole[0] = partial(tokens_of, self.copy(), seat)
        return seen

    def _look(self, seat: int | None) -> Array:
        return rounds.look(self.rules, self._state, FIRST, _SEATS[self._seat(seat)])


def sample_games(view: View, count: int, seed: int | None, player: PlayerLike | None) -> list[Game]:
    """What `View.samples` gives."""
    return traced_samples(view, count, seed, player)[0]


def traced_samples(
    view: View, count: int, seed: int | None, player: PlayerLike | None
) -> tuple[list[Game], Array]:
    """Also a number for each sample. Those with the same number are not independent."""
    states, origins = sample_rounds(view, count, seed, player)
    earlier = view._events[:-EVENTS_KEPT].tobytes()
    games = [Game._around(view.rules, states[at : at + 1], earlier) for at in range(len(states))]
    return games, origins


def tokens_of(game: Game, seat: int) -> Array:
    return history.as_tokens(game._log.events(game._state), seat, game.seats)


def is_start_of_turn(state: Array) -> bool:
    game, mover = state[0], state["mover"][0]
    if game["phase"] != Phase.PLAY:
        return bool(game["phase"] == Phase.DRAW)
    has_extra_card = game["turn"] == 0 and starts_with_extra_card(
        state["rules"].view(np.recarray)[0]
    )
    has_begun = mover["played"].any() or mover["taken"].any() or game["used_play_best"]
    return bool(has_extra_card and not has_begun)


def _ended_at_start_of_turn(state: Array) -> bool:
    return bool(state["phase"][0] == Phase.OVER and state["winner"][0] == NOBODY)
