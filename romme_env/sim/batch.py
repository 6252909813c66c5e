"""Many games stepped together, for self-play trainers and the environments."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from romme_env.core import rounds
from romme_env.core.actions import checked_action
from romme_env.core.errors import IllegalAction, InputError, quoted, whole_number
from romme_env.core.features import Decisions, Features, HiddenHands, hidden_hands
from romme_env.core.jobs import load_for_features
from romme_env.core.memory import check_memory
from romme_env.core.mixes import groups
from romme_env.core.observations import FEATURES, PLAIN, ObservationKind, kind_of
from romme_env.core.recycling import ObservationPool
from romme_env.core.rules import DEFAULT_PRESET, Rules, RulesLike, load_rules
from romme_env.engine.actions import ACTIONS, DISCARD, NO_ACTION, PASS, SUPER_ROMME
from romme_env.engine.compiler.record import Array
from romme_env.engine.state import EVENTS_KEPT, Round
from romme_env.game.game import Game
from romme_env.players import PlayerLike, Turn, as_player
from romme_env.players.strategies import StrategyLike, as_strategy
from romme_env.sim.driver import are_legal
from romme_env.sim.episodes import Episodes, Payment
from romme_env.sim.rewards import Reward, RewardLike
from romme_env.sim.setups import Setup, combinations, table_of
from romme_env.sim.steps import Final, Step, views_of

MOST_GAMES = 1_000_000
JOURNAL_BYTES = 512  # for a long round
_MAY_END_TURN = (np.arange(ACTIONS) >= DISCARD) | (np.arange(ACTIONS) == SUPER_ROMME)


class Batch:
    """Many games at once, each dealt anew in the step that ends it. You decide for every player,
    unless `opponents` take some places.

    >>> batch = Batch("classic", players=2, num_games=64, seed=1)
    >>> step = batch.reset()
    >>> step = batch.step(step.masks.argmax(axis=1))  # one legal action for each game
    >>> step.observations, step.masks, step.to_move, step.rewards, step.done

    Args:
        rules: A preset, a rules file or `Rules`. From a list, each episode draws one.
        players: The size of the table; by default the fewest allowed. From a list, each episode
            draws one that its rules allow. Axes of players have room for the largest table.
        num_games: How many games run side by side.
        seed: Decides the deals; random by default.
        episode: "round" or "match".
        reward: "margin", "score", "win", or a function from a `Result` to a number for each player.
        opponents: A bot's name or a `Player`, or a list of them. Each episode then draws a
            learner's place, and one entry that fills the other places. An entry of None leaves
            those to you.
        weights: How often each entry of `opponents` is drawn.
        history: How many of the latest events each step shows, up to 512.
        habit: A strategy that narrows the masks of all players that you decide for.
        stream: The source of deals: "training", "tuning", "evaluation", "tournament" or "play". No
            two share a deal.
        observation: "plain", "features" or "compact". With None a step has no observations, for a
            caller who asks `features` or `views` for only some games.

    Raises:
        InputError: An argument cannot be used, or the games would not fit into memory. Its methods
            raise it too before `reset`, and for a game or player that does not exist.
    """

    def __init__(
        self,
        rules: RulesLike | Sequence[RulesLike] = DEFAULT_PRESET,
        players: int | Sequence[int] | None = None,
        num_games: int = 256,
        *,
        seed: int | None = None,
        episode: str = "round",
        reward: RewardLike = "margin",
        opponents: PlayerLike | Sequence[PlayerLike | None] | None = None,
        weights: Sequence[float] | Array | None = None,
        history: int = 0,
        habit: StrategyLike | None = None,
        stream: str = "training",
        observation: str | None = "plain",
    ) -> None:
        tables = combinations(rules, players)
        self._kind = None if observation is None else kind_of(observation)
        self.num_games = whole_number("the number of games", num_games, 1, MOST_GAMES)
        self._history = whole_number("history", history, 0, EVENTS_KEPT)
        size = self.num_games * bytes_per_game(self._kind, self._history)
        check_memory(size, f"{self.num_games:,} games with {observation or 'no'} observations")
        entries: list[Any] = list(opponents) if isinstance(opponents, list | tuple) else [opponents]
        roster = [None if entry is None else as_player(entry) for entry in entries]
        setups = [Setup.of(*table, episode) for sizes in tables for table in sizes]
        self.rules, self._episode, self._reward = setups[0].rules, episode, reward
        if self._kind == FEATURES:
            load_for_features()
        self._episodes = Episodes(
            setups,
            [Reward(reward, setup.rules, setup.people, episode) for setup in setups],
            [1 / len(sizes) for sizes in tables for _ in sizes],
            self.num_games,
            roster,
            None if habit is None else as_strategy(habit),
            stream,
        )
        self.reweigh(np.ones(len(roster)) if weights is None else weights)
        self._episodes.reseed(rounds.checked_seed(seed))
        self._driver, self._all = self._episodes.driver, self._episodes.all
        self._pool = self._kind and ObservationPool(self.num_games, self._kind)
        self._decisions: Decisions | None = None
        self._is_dealt = False

    @classmethod
    def from_games(cls, games: Sequence[Game], **options: Any) -> Self:
        """A batch in which each episode starts from a copy of one of `games`, as a lone round.

        The games share their rules and seats, and the learner is the seat to move. `options` are
        the arguments of `Batch` after `num_games`.
        """
        if options.get("episode", "round") != "round":
            raise InputError("games go on as lone rounds, so the episode must be 'round'")
        batch = cls(*table_of(games), len(games), **options)
        batch._episodes.origins = [game.copy() for game in games]
        return batch

    @property
    def players(self) -> int:
        """The number of players at the largest table."""
        return self._driver.places

    @property
    def worst_reward(self) -> float:
        """A lower bound on the reward of one round."""
        return min(reward.worst() for reward in self._episodes.rewards)

    def reset(self, seed: int | None = None) -> Step:
        """Deals every game anew, and returns the first `Step`.

        Without a `seed`, the sequence of deals goes on.
        """
        if seed is not None:
            self._episodes.reseed(rounds.checked_seed(seed))
        self._is_dealt = True
        return self.restart(self._all)

    def restart(self, games: Sequence[int] | Array) -> Step:
        """Abandons the episodes of these `games` unpaid, and returns the `Step` of new deals."""
        chosen = np.unique(self._indices(games))
        self._is_dealt = False
        self._episodes.deal(chosen)
        turn_ended, *ended = np.zeros((3, self.num_games), bool)
        rewards = np.zeros((self.num_games, self.players), np.float32)
        return self._step(Payment(rewards, *ended), turn_ended, None)

    def assign(
        self,
        games: Sequence[int] | Array,
        rules: RulesLike,
        players: int | None = None,
        *,
        episode: str | None = None,
        reward: RewardLike | Reward | None = None,
    ) -> Step:
        """Restarts these `games`, keeps them at one table from now on, and returns the `Step`.

        `rules`, `players`, `episode` and `reward` are as for `Batch`. The last two default to the
        batch's own.
        """
        chosen = np.unique(self._indices(games))
        setup = Setup.of(load_rules(rules), players, episode or self._episode)
        if self._episodes.origins:
            raise InputError("a batch that was made from games keeps their rules")
        if not isinstance(reward, Reward):
            reward = Reward(reward or self._reward, setup.rules, setup.people, setup.episode)
        self._episodes.assign(chosen, setup, reward)
        return self.restart(chosen)

    def reweigh(self, weights: Sequence[float] | Array) -> None:
        """New `weights` of the opponents, for the episodes that are dealt from now on."""
        self._episodes.shares = _shares(weights, len(self._episodes.shares))

    def step(self, actions: Any, only: Array | None = None) -> Step:
        """Takes one action in each game.

        Args:
            actions: A number or a name for each game.
            only: A flag for each game. Those with False wait.

        Returns:
            The next decision of every game, with the rewards for this one.

        Raises:
            IllegalAction: An action is outside its mask. No game has changed.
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
        payment, final = self._episodes.pay(only), None
        if len(finished := payment.done.nonzero()[0]):
            final = self._final(finished)
            self._episodes.deal(finished)
        return self._step(payment, turn_ended, final)

    def forfeit_rewards(self) -> Array:
        """For each game, a reward for giving up that playing on cannot fall below."""
        episodes, prices = self._episodes, np.empty(len(self._indices(None)))
        for index, rows in groups(self._driver.setup_of):
            prices[rows] = episodes.rewards[index].for_forfeits(episodes.paid_rounds[rows])
        return prices

    def views(self, games: Sequence[int] | Array | None = None) -> Any:
        """The `Views` of the players to move, in all games or in these `games`.

        Where their rules differ, it is a list of `View`.
        """
        chosen = self._indices(games)
        return views_of(self._driver, chosen, self._episodes.to_move()[chosen])

    def ask(self, player: PlayerLike) -> Array:
        """The action that `player` would take in each game, or -1 where it gives a `Turn`."""
        driver, asked = self._driver, as_player(player)
        live = np.flatnonzero(~driver.is_over(self._indices(None)))
        actions = np.full(self.num_games, PASS)
        for _, rows in driver.by_rules(live) if len(live) else ():
            games = live[rows]
            answers = driver.answers(asked, games)
            if not are_legal(answers, driver.games["mask"][games]):
                answers = [
                    NO_ACTION if isinstance(one, Turn) else driver.checked_answer(asked, game, one)
                    for game, one in zip(games.tolist(), answers, strict=True)
                ]
            actions[games] = answers
        return actions

    def features(self, games: Sequence[int] | Array | None = None) -> Features:
        """The features of the players to move in `games`, without the rows of absent cards."""
        return Features.of(self._current_decisions(), self._indices(games))

    def hidden_hands(self, games: Sequence[int] | Array | None = None) -> HiddenHands:
        """For critics: how near each hand of `games` is to going out, and its next draws."""
        views = self._current_decisions().views
        return hidden_hands(views, self._driver.games, self._indices(games))

    def observe(self, players: Any) -> Array:
        """The observation of one of the `players` in each game, whether or not it is to move."""
        self._decisions = None  # their memory is shared
        return self._driver.observe(self._all, self._seats_of(players), self._kind or PLAIN)

    def histories(self, players: Any) -> Array | None:
        """The padded events that one of the `players` saw in each game; None without `history`."""
        seats = self._seats_of(players)
        return self._driver.histories(self._all, seats, self._history, self._kind or PLAIN)

    def hidden_states(self) -> Array:
        """For critics: what the players to move may not know. See `Game.hidden_state`."""
        driver, games = self._driver, self._indices(None)
        seats = driver.seat_of(games, self._episodes.to_move()) % driver.seats
        return rounds.hidden_states(driver.games, games, seats)

    def game(self, index: int) -> Game:
        """A copy of the current round of game `index`, replayed so that it has all its actions."""
        return self._driver.journal.replay(int(self._indices([index])[0]))[-1]

    def rules_of(self, index: int) -> Rules:
        """The rules of the current episode of game `index`."""
        return self._driver.rules_of(int(self._indices([index])[0]))

    def snapshot(self, games: Sequence[int] | Array) -> Final:
        """These `games` as they stand, in the form of `Step.final`. They have no result yet."""
        return self._final(self._indices(games))

    def _indices(self, games: Any) -> Array:
        if not self._is_dealt:
            raise InputError("call reset() first")
        return self._all if games is None else _within("a game", games, self.num_games)

    def _seats_of(self, players: Any) -> Array:
        games = self._indices(None)
        people = _within("a player", _as_array(players).ravel(), self.players)
        if len(people) not in (1, self.num_games):
            raise InputError(f"expected one player, or one for each of {self.num_games} games")
        return self._driver.seat_of(games, people)

    def _legal(self, chosen: Array, actions: Array) -> tuple[Array, Array]:
        """The games that are still in play, and their actions."""
        is_legal = self._driver.games["mask"][chosen, actions]
        if np.count_nonzero(is_legal) == len(chosen):
            return chosen, actions
        is_over = self._driver.is_over(chosen)
        if (is_illegal := np.where(is_over, actions != PASS, is_legal == 0)).any():
            index = is_illegal.argmax()
            reason = (
                "the episode ended before the first move, so only pass is legal"
                if is_over[index]
                else self._driver.refusal(chosen[index], actions[index])
            )
            where = f"game {chosen[index]}: " if self.num_games > 1 else ""
            raise IllegalAction(f"{where}{reason}")
        return chosen[~is_over], actions[~is_over]

    def _current_decisions(self) -> Decisions:
        if self._decisions is None:
            driver, games = self._driver, self._indices(None)
            masks, _, seats = self._episodes.decisions()
            self._decisions = driver.decisions(games, seats % driver.seats, masks)
        return self._decisions

    def _final(self, games: Array) -> Final:
        learners, opponents = self._episodes.learners[games], self._episodes.opponents[games]
        states = self._driver.excerpt(games)
        return Final(games, learners, opponents, states, self._kind, self._history)

    def _step(self, payment: Payment, turn_ended: Array, final: Final | None) -> Step:
        driver, kind = self._driver, self._kind
        masks, to_move, seats = self._episodes.decisions()
        if kind is None:
            observations = np.empty((self.num_games, 0), np.float32)
        else:
            observations = driver.observe(self._all, seats, kind, self._pool)
        self._is_dealt, self._decisions = True, None
        return Step(
            observations=observations,
            masks=masks,
            histories=driver.histories(self._all, seats, self._history, kind or PLAIN),
            to_move=to_move,
            learners=self._episodes.learners.copy(),
            opponents=self._episodes.opponents.copy(),
            players=driver.people.astype(np.int64),
            rewards=payment.rewards,
            turn_ended=turn_ended,
            round_ended=payment.round_ended,
            done=payment.done,
            final=final,
        )


def bytes_per_game(kind: ObservationKind | None, history: int) -> int:
    """With the step that is being made, and the two before it that a caller may still hold."""
    events = history * 3 * np.dtype((kind or PLAIN).history_dtype).itemsize
    step = (kind.nbytes if kind else 0) + ACTIONS + events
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


def _shares(weights: Sequence[float] | Array, entries: int) -> Array:
    array = _as_array(weights)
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
