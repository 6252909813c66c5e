"""What all environments share: a `Batch` in which an illegal action can forfeit the episode."""

import warnings
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from romme_env.core import rounds
from romme_env.core.errors import InputError, one_of, unknown
from romme_env.core.history import EVENT_KINDS
from romme_env.core.observations import kind_of
from romme_env.core.render.text import render_text
from romme_env.core.rules import DEFAULT_PRESET, RulesLike
from romme_env.core.views import View
from romme_env.engine.cards import KINDS, MAX_SEATS
from romme_env.engine.compiler.record import Array
from romme_env.players.strategies import StrategyLike
from romme_env.sim.batch import Batch, checked_actions
from romme_env.sim.rewards import RewardLike
from romme_env.sim.steps import Final, Step

OPTIONS = (
    "rules",
    "players",
    "reward",
    "episode",
    "observation",
    "history",
    "habit",
    "on_illegal",
    "render_mode",
)
RENDER_MODES = ["ansi", "human", "rgb_array"]
RENDER_FPS = 2
OUTCOMES = ("score", "margin", "won")
ON_ILLEGAL = ("forfeit", "raise")
# Always the same text, so that Python shows it once.
FORFEITED = (
    "An illegal action forfeited the episode. Choose within the action mask, "
    'or pass on_illegal="raise" to see the reason.'
)


class UnknownArgument(InputError, TypeError):
    """TorchRL probes for arguments, and goes by Python's own type and words."""


class Ends:
    """Episodes that ended in one step, with or without a result, and were dealt anew."""

    def __init__(self, final: Final, is_scored: bool) -> None:
        self.final, self._is_scored = final, is_scored
        self.learners = final.learners.tolist()

    @cached_property
    def observed(self) -> tuple[Array, Array | None]:
        """The learners' observations and histories."""
        return self.final.observe(self.final.learners), self.final.recall(self.final.learners)

    @cached_property
    def figures(self) -> list[list[Any]]:
        """`OUTCOMES`, each by episode and player."""
        if not self._is_scored:
            return []
        result = self.final.result
        return [one.tolist() for one in (result.scores, result.margins, result.won)]

    def by_game(self) -> dict[int, "End"]:
        return {game: End(self, place) for place, game in enumerate(self.final.games.tolist())}


class End(NamedTuple):
    """The last moment of one of those episodes."""

    among: Ends
    place: int

    @property
    def learner(self) -> int:
        return self.among.learners[self.place]

    def seen_by(self, player: int) -> tuple[Array, Array | None]:
        """That player's observation and history, as new arrays."""
        final = self.among.final
        if player == self.learner:
            seen, told = self.among.observed
        else:
            players = np.full(len(final.games), player)
            seen, told = final.observe(players), final.recall(players)
        return seen[self.place].copy(), None if told is None else told[self.place].copy()

    def outcome(self, player: int) -> dict[str, Any]:
        """Empty after a forfeit."""
        figures = zip(OUTCOMES, self.among.figures, strict=False)
        return {name: rows[self.place][player] for name, rows in figures}


class Tables:
    def __init__(
        self,
        count: int,
        opponents: Any,
        /,
        rules: RulesLike | Sequence[RulesLike] = DEFAULT_PRESET,
        players: int | Sequence[int] | None = None,
        *,
        reward: RewardLike = "margin",
        episode: str = "round",
        observation: str = "plain",
        history: int = 0,
        habit: StrategyLike | None = None,
        on_illegal: str = "forfeit",
        render_mode: str | None = None,
        **others: Any,
    ) -> None:
        if others:
            name = next(iter(others))
            hint = unknown("argument", name, (*OPTIONS, "opponents") if opponents else OPTIONS)
            raise UnknownArgument(f"{hint} (unexpected keyword argument {name!r})")
        one_of("on_illegal", on_illegal, ON_ILLEGAL)
        if render_mode is not None:
            one_of("render_mode", render_mode, RENDER_MODES)
        self.kind = kind_of(observation)
        self.batch = Batch(
            rules,
            players,
            count,
            episode=episode,
            reward=reward,
            opponents=opponents,
            history=history,
            habit=habit,
            observation=observation,
        )
        self.history, self.render_mode = int(history), render_mode
        self.ends: dict[int, End] = {}  # by game, from the latest step
        self._forfeits = on_illegal == "forfeit"
        self._all = np.arange(self.batch.num_games)
        self._masks: Array | None = None

    @property
    def masks(self) -> Array:
        """Of the games in play. Copy it before handing it out."""
        if self._masks is None:
            raise InputError("call reset() first")
        return self._masks

    def observation_spaces(self) -> dict[str, spaces.Space[Any]]:
        kind = self.kind
        parts: dict[str, spaces.Space[Any]] = {
            "observation": spaces.Box(*kind.bounds, (kind.size,), kind.dtype)
        }
        if self.history:
            highest = np.tile([len(EVENT_KINDS) - 1, MAX_SEATS - 1, KINDS], (self.history, 1))
            parts["history"] = spaces.Box(0, highest, dtype=kind.history_dtype)
        return parts

    def reset(self, seed: int | None) -> Step:
        seed = None if seed is None else rounds.checked_seed(seed)
        are_fresh, self.ends = len(self.ends) == len(self._all), {}
        if are_fresh and seed is None:  # the batch has dealt them already
            return self._keep(self.batch.restart([]), {})
        return self._keep(self.batch.reset(seed), {})

    def step(self, actions: Any, only: Array | None = None) -> tuple[Step, Array]:
        """The step, in which a forfeit is an ending like any other, and the flags of forfeits."""
        chosen = self._all if only is None else self._all[only]
        numbers = np.zeros(len(self._all), np.int64)
        numbers[chosen] = checked_actions(actions, len(numbers), chosen)
        is_illegal = self.masks[self._all, numbers] == 0
        if only is not None:
            is_illegal &= only
        if not (self._forfeits and np.count_nonzero(is_illegal)):
            return self._keep(self.batch.step(numbers, only), {}), is_illegal

        warnings.warn(FORFEITED, stacklevel=3)
        (games,) = is_illegal.nonzero()
        movers, penalties = self._to_move[games], self.batch.forfeit_rewards()[games]
        ends = self._abandon(games)
        step = self.batch.step(numbers, ~is_illegal if only is None else only & ~is_illegal)
        step.rewards[games, movers], step.done[games] = penalties, True
        return self._keep(step, ends), is_illegal

    def cut_short(self, games: Array) -> Step:
        """Ends these episodes unpaid. Only the decisions of the step that it gives count."""
        ends = self.ends | self._abandon(games)
        return self._keep(self.batch.restart([]), ends)

    def restart(self, games: Array) -> Step:
        """An episode that has ended was dealt anew then."""
        running = [game for game in games.tolist() if game not in self.ends]
        ends = {game: end for game, end in self.ends.items() if game not in games}
        return self._keep(self.batch.restart(running), ends)

    def render(self, finished: dict[int, End]) -> list[Any] | None:
        """Each game as the player to move sees it, or else its last moment."""
        if self.render_mode is None:
            warnings.warn(
                'To render, pass render_mode="ansi", "human" or "rgb_array".', stacklevel=3
            )
            return None
        pictures = [
            _last_picture(finished[game]) if game in finished else view
            for game, view in enumerate(self.batch.views())
        ]
        if self.render_mode == "rgb_array":
            from romme_env.core.render.painting import paint

            return [paint(one) for one in pictures]
        texts = [one if isinstance(one, str) else render_text(one) for one in pictures]
        if self.render_mode == "ansi":
            return texts
        print(*texts, sep="\n\n", end="\n\n")
        return None

    def hidden_states(self, finished: dict[int, End]) -> Array:
        states = self.batch.hidden_states()
        states[list(finished)] = 0
        return states

    def _keep(self, step: Step, ends: dict[int, End]) -> Step:
        self._masks, self._to_move = step.masks.copy(), step.to_move.copy()
        self.ends = (
            ends if step.final is None else ends | Ends(step.final, is_scored=True).by_game()
        )
        return step

    def _abandon(self, games: Array) -> dict[int, End]:
        final = self.batch.snapshot(games)
        self.batch.restart(games)
        return Ends(final, is_scored=False).by_game()


def _last_picture(end: End) -> View | str:
    if end.seen_by(end.learner)[0].any():
        return end.among.final.views[end.place]
    return f"The match is over. Player {end.learner} sat out its last round."
