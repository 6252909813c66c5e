"""Many games stepped together, for self-play trainers and the environments."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np

from romme_env.core import rounds
from romme_env.core.actions import checked_action
from romme_env.core.errors import IllegalAction, InputError, quoted, whole_number
from romme_env.core.memory import check_memory
from romme_env.core.observations import Kind, kind_of
from romme_env.core.recycling import ObservationPool
from romme_env.core.result import Result
from romme_env.core.rules import DEFAULT_PRESET, RulesLike, load_rules
from romme_env.core.views import Views
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS, DISCARD, PASS, SUPER_ROMME
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import EVENTS_KEPT, Round
from romme_env.game.game import Game
from romme_env.players import PlayerLike, as_player
from romme_env.players.strategies import StrategyLike, as_strategy
from romme_env.sim.driver import table_of
from romme_env.sim.episodes import Episodes
from romme_env.sim.journal import Journal
from romme_env.sim.rewards import Reward, RewardLike

MOST_GAMES = 1_000_000
JOURNAL_BYTES = 512  # for a long round
_MAY_END_TURN = (np.arange(ACTIONS) >= DISCARD) | (np.arange(ACTIONS) == SUPER_ROMME)


@dataclass(frozen=True)
class Final:
    """The episodes that ended in a step, before their games were dealt anew."""

    games: Array  # (k,) their indices
    observations: Array  # (k, players, size of an observation)
    histories: Array | None  # (k, players, history, 3)
    result: Result
    learners: Array
    opponents: Array
    views: Views  # the learners'
    _journal: Journal = field(repr=False)

    def record(self, place: int) -> dict[str, Any]:
        """The record of the round or match that `games[place]` has played."""
        return self._journal.record(whole_number("place", place, 0, len(self.games) - 1))


@dataclass(frozen=True)
class Step:
    """The next decision of every game, and what the last actions brought. All arrays are new."""

    observations: Array  # (games, size of an observation), of the player to move
    masks: Array  # (games, 166)
    histories: Array | None  # (games, history, 3), if the batch was asked for them
    to_move: Array  # (games,)
    learners: Array  # (games,) the player that the caller is sure to play
    opponents: Array  # (games,) which entry of `opponents` the other players are
    rewards: Array  # (games, players), idle ones included
    turn_ended: Array  # (games,) the last action ended a turn
    done: Array  # (games,) the episode ended; the first six fields belong to the next one
    final: Final | None


class Batch:
    """Games that start again as they end. The caller decides for every player by default.

    With `opponents`, each episode draws a learner's place and, by `weights`, one entry that fills
    the other places. An entry of None leaves those to the caller too. A `habit`, such as a
    strategy file, narrows the masks of all players that the caller decides for.
    """

    def __init__(
        self,
        rules: RulesLike = DEFAULT_PRESET,
        players: int | None = None,
        num_games: int = 256,
        *,
        seed: int | None = None,
        episode: str = "round",
        reward: RewardLike = "margin",
        opponents: PlayerLike | Sequence[PlayerLike | None] | None = None,
        weights: Sequence[float] | None = None,
        history: int = 0,
        habit: StrategyLike | None = None,
        stream: str = "training",
        observation: str = "plain",
    ) -> None:
        self.rules, self._kind = load_rules(rules), kind_of(observation)
        self.num_games = whole_number("the number of games", num_games, 1, MOST_GAMES)
        self._history = whole_number("history", history, 0, EVENTS_KEPT)
        size = self.num_games * bytes_per_game(self._kind, self._history)
        check_memory(size, f"{self.num_games:,} games with {observation} observations")
        entries: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        roster = [None if entry is None else as_player(entry) for entry in entries]
        self.players = rounds.people_in(self.rules, players, episode)
        shares, pays = (
            _shares(weights, len(entries)),
            Reward(reward, self.rules, self.players, episode),
        )
        strategy = None if habit is None else as_strategy(habit)
        self._episodes = Episodes(
            self.rules, players, self.num_games, episode, pays, roster, strategy, stream
        )
        self._episodes.shares = shares
        self._episodes.reseed(rounds.checked_seed(seed))
        self._driver, self._all = self._episodes.driver, self._episodes.all
        self._pool = ObservationPool(self.num_games, self._kind)
        self._is_dealt = False

    @classmethod
    def from_games(cls, games: Sequence[Game], **options: Any) -> Self:
        """Each episode starts from a copy of its game, as a lone round, and the learner moves.

        The games share their rules and seats. The options are those after `num_games`.
        """
        if options.get("episode", "round") != "round":
            raise InputError("games go on as lone rounds, so the episode must be 'round'")
        batch = cls(*table_of(games), len(games), **options)
        batch._episodes.origins = [game.copy() for game in games]
        return batch

    @property
    def worst_reward(self) -> float:
        """A lower bound on the reward of one round."""
        return self._episodes.reward.worst()

    def reset(self, seed: int | None = None) -> Step:
        """Deals every game anew. Without a seed, the sequence of deals goes on."""
        if seed is not None:
            self._episodes.reseed(rounds.checked_seed(seed))
        self._is_dealt = True
        return self.restart(self._all)

    def restart(self, games: Sequence[int] | Array) -> Step:
        """Abandons these games' episodes, unpaid, and deals them anew."""
        chosen = np.unique(self._indices(games))
        self._is_dealt = False
        self._episodes.deal(chosen)
        nothing = np.zeros(self.num_games, bool)
        rewards = np.zeros((self.num_games, self.players), np.float32)
        return self._step(rewards, nothing, nothing.copy(), None)

    def step(self, actions: Any, only: Array | None = None) -> Step:
        """One action for each game; the flags in `only` let the other games wait.

        An illegal action raises and changes no game.
        """
        driver, games, chosen = self._driver, self._driver.games, self._indices(None)
        if only is not None:
            only = _as_array(only)
            if only.shape != chosen.shape or only.dtype != bool:
                raise InputError(f"only must be one True or False for each of {len(chosen)} games")
            chosen = chosen[only]
        live, actions = self._legal(chosen, checked_actions(actions, self.num_games, chosen))
        turn_ended = np.zeros(self.num_games, bool)
        turn_ended[live] = _MAY_END_TURN[actions] & ~games["mover"]["owes_first_meld"][live]

        # If an opponent or the reward function raises, the games are in no state to go on.
        self._is_dealt = False
        driver.advance(live, actions)
        rewards, _, done = self._episodes.pay(only)
        (finished,) = done.nonzero()
        final = self._finish(finished) if len(finished) else None
        return self._step(rewards, turn_ended, done, final)

    def forfeit_rewards(self) -> Array:
        """For each game, a reward for giving up that playing on cannot fall below."""
        return self._episodes.reward.for_forfeits(self._episodes.paid_rounds[self._indices(None)])

    def views(self) -> Views:
        """The views of the players to move, for a `Player`."""
        games = self._indices(None)
        return self._driver.views(games, self._seated(games, self._episodes.to_move()))

    def observe(self, players: Any) -> Array:
        """What one player of each game, idle or not, may know."""
        games = self._indices(None)
        return self._observe(games, self._driver.seat_of(games, self._people(players)))

    def histories(self, players: Any) -> Array | None:
        """The padded events that one player of each game saw, if the batch keeps them."""
        return self._recall(self._indices(None), self._people(players))

    def hidden_states(self) -> Array:
        """For critics: what the players to move may not know. See `Game.hidden_state`."""
        games = self._indices(None)
        seats = self._driver.seat_of(games, self._seated(games, self._episodes.to_move()))
        return rounds.hidden_states(self._driver.games, games, seats)

    def game(self, index: int) -> Game:
        """A copy of one game's current round, with all its actions: it is played again."""
        return self._driver.journal.replay(int(self._indices([index])[0]))[-1]

    def _indices(self, games: Any) -> Array:
        if not self._is_dealt:
            raise InputError("call reset() first")
        return self._all if games is None else _within("a game", games, self.num_games)

    def _people(self, players: Any) -> Array:
        people = _within("a player", _as_array(players).ravel(), self.players)
        if len(people) not in (1, self.num_games):
            raise InputError(f"expected one player, or one for each of {self.num_games} games")
        return np.broadcast_to(people, self.num_games)

    def _legal(self, chosen: Array, actions: Array) -> tuple[Array, Array]:
        """The games that are still in play, and their actions."""
        is_legal = self._driver.games["mask"][chosen, actions]
        if np.count_nonzero(is_legal) == len(chosen):
            return chosen, actions
        is_over = self._driver.is_over(chosen)
        for index in np.flatnonzero(np.where(is_over, actions != PASS, is_legal == 0)):
            reason = (
                "the episode ended before the first move, so only pass is legal"
                if is_over[index]
                else self._driver.refusal(chosen[index], actions[index])
            )
            where = f"game {chosen[index]}: " if self.num_games > 1 else ""
            raise IllegalAction(f"{where}{reason}")
        return chosen[~is_over], actions[~is_over]

    def _finish(self, games: Array) -> Final:
        result = self._driver.result(games)
        each, people = np.repeat(games, self.players), np.tile(np.arange(self.players), len(games))
        shape = (len(games), self.players)
        observations = self._observe(each, self._driver.seat_of(each, people)).reshape(
            *shape, self._kind.size
        )
        histories = self._recall(each, people)
        if histories is not None:
            histories = histories.reshape(*shape, self._history, 3)
        learners, opponents = self._episodes.learners[games], self._episodes.opponents[games]
        views = self._driver.views(games, self._seated(games, learners))
        journal = self._driver.journal.excerpt(games)
        self._episodes.deal(games)
        return Final(games, observations, histories, result, learners, opponents, views, journal)

    def _step(self, rewards: Array, turn_ended: Array, done: Array, final: Final | None) -> Step:
        masks, to_move, seats = self._episodes.decisions()
        observations = self._observe(self._all, seats, self._pool)
        self._is_dealt = True
        return Step(
            observations=observations,
            masks=masks,
            histories=self._recall(self._all, to_move),
            to_move=to_move,
            learners=self._episodes.learners.copy(),
            opponents=self._episodes.opponents.copy(),
            rewards=rewards,
            turn_ended=turn_ended,
            done=done,
            final=final,
        )

    def _seated(self, games: Array, people: Array) -> Array:
        """Replaces a dealer who sits out, which only a finished match can put to move."""
        sits_out = self._driver.seat_of(games, people) == self._driver.seats
        return np.where(sits_out, (people + 1) % self.players, people)

    def _observe(self, games: Array, seats: Array, pool: ObservationPool | None = None) -> Array:
        """A dealer who sits out sees zeros."""
        driver = self._driver
        sits_out = seats == driver.seats
        observations = rounds.observe(
            self.rules, driver.games, games, np.where(sits_out, 0, seats), self._kind, pool
        )
        if driver.people > driver.seats:
            observations[sits_out] = 0
        return observations

    def _recall(self, games: Array, people: Array) -> Array | None:
        if not self._history:
            return None
        driver = self._driver
        seats = driver.seat_of(games, people)
        tokens = np.zeros((len(games), self._history, 3), np.int8)
        calls.recall(driver.games, games, seats % driver.seats, tokens)
        tokens[seats == driver.seats] = 0
        return tokens.astype(self._kind.history_dtype, copy=False)


def bytes_per_game(kind: Kind, history: int) -> int:
    """With the step that is being made, and the two before it that a caller may still hold."""
    step = kind.nbytes + ACTIONS + history * 3 * np.dtype(kind.history_dtype).itemsize
    return Round.dtype.itemsize + JOURNAL_BYTES + 3 * step


def checked_actions(actions: Any, count: int, chosen: Array) -> Array:
    """Of `count` actions, given by number or name, the chosen ones as numbers."""
    if hasattr(actions, "__array__"):
        actions = np.asarray(actions)
    shape = (len(actions),) if isinstance(actions, list | tuple) else getattr(actions, "shape", ())
    if shape != (count,):
        raise IllegalAction(f"expected {count} actions, one for each game, not the shape {shape}")
    if isinstance(actions, np.ndarray) and actions.dtype.kind in "iu":
        numbers = actions[chosen].astype(np.int64, copy=False)
        if not np.count_nonzero(numbers.view(np.uint64) >= ACTIONS):  # negative ones too
            return numbers
    given = (actions[index] for index in chosen.tolist())
    plain = (one.item() if getattr(one, "ndim", None) == 0 else one for one in given)
    return np.array([checked_action(one) for one in plain], np.int64)


def _as_array(values: Any) -> Array:
    """Nested lists of unequal length become objects, which every check then refuses."""
    try:
        return np.asarray(values)
    except ValueError:
        return np.fromiter(values, object)


def _within(what: str, numbers: Any, count: int) -> Array:
    array = _as_array(numbers)
    if array.ndim != 1 or (array.size and array.dtype.kind not in "iu"):
        raise InputError(f"{what} is given by a whole number, not by {quoted(numbers)}")
    for number in array[(array < 0) | (array >= count)]:
        whole_number(what, number, 0, count - 1)
    return array.astype(np.int64)


def _shares(weights: Sequence[float] | None, entries: int) -> Array:
    array = np.ones(entries) if weights is None else _as_array(weights)
    if (
        array.shape != (entries,)
        or array.dtype.kind not in "iuf"
        or not (np.isfinite(array) & (array >= 0)).all()
        or not array.any()
    ):
        raise InputError(
            "give at least one opponent, and a weight of 0 or more for each, not all 0"
        )
    return array
