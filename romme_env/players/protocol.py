"""Who decides: the `Player` protocol, and the scripted bots."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from romme_env.core.errors import InputError, explain, quoted, unknown
from romme_env.core.rules import Rules
from romme_env.core.views import Views
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.bots.strategy import Kind, Strategy
from romme_env.engine.compiler.record import Array
from romme_env.players.expert_weights import tuned_weights

BOTS = tuple(kind.name.lower() for kind in Kind)
FOR_EVER = 1_000_000
# The expert's own judgement that each parameter replaces.
_JUDGEMENTS = {
    "open_after": "delay_opening",
    "wait_for_hand_romme": "delay_opening",
    "hold_melds": "hold_melds",
    "hold_jokers": "hold_jokers",
    "hold_lay_offs": "hold_lay_offs",
}


class Turn(NamedTuple):
    """An answer in place of an action: the arguments of `Game.play_turn`."""

    table: Sequence[str]
    discard: str | None = None


@runtime_checkable
class Player(Protocol):
    """Decides for many seats at once.

    A player with a memory also defines `reset(slots)`, which is called with some of
    `views.slots` before those seats' first decision of a round.
    """

    def act(self, views: Views, masks: Array) -> Array | Sequence[int | Turn]:
        """One legal action for each view."""


PlayerLike: TypeAlias = str | Player | Callable[[Array, Array], int]


class _Parameters(BaseModel):
    """Turns are the bot's own, counted from the deal."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    open_after: int = Field(0, ge=0, le=FOR_EVER)
    hold_jokers: int = Field(0, ge=0, le=FOR_EVER)
    hold_lay_offs: int = Field(0, ge=0, le=FOR_EVER)
    hold_melds: int = Field(0, ge=0, le=FOR_EVER)
    wait_for_hand_romme: bool = False
    shed_after: int = Field(FOR_EVER, ge=0, le=FOR_EVER)
    give_up: int = Field(3, ge=0, le=FOR_EVER)
    watch: bool = True


class Bot:
    """A scripted player: `Bot("counter", open_after=5)`, or `Bot("counter:open_after=5")`.

    docs/players.md explains the parameters.
    """

    def __init__(self, name: str, /, **parameters: Any) -> None:
        kind, written = split_name(name)
        if kind not in BOTS:
            raise unknown("bot", kind, BOTS)
        parameters = written | parameters
        if parameters and (kind == "random" or (kind == "greedy" and "watch" in parameters)):
            name = "watch" if kind == "greedy" else next(iter(parameters))
            raise InputError(f"{kind} has no parameter {name!r}")
        try:
            checked = _Parameters(**parameters)
        except ValidationError as error:
            raise InputError(f"{kind}: {explain(error, _Parameters, 'parameter')}") from None
        given = checked.model_fields_set if kind == "expert" else set()
        self._overruled = {_JUDGEMENTS[key] for key in given if key in _JUDGEMENTS}
        changed = checked.model_dump(exclude_unset=True, exclude_defaults=kind != "expert")
        listed = ",".join(f"{key}={str(value).lower()}" for key, value in changed.items())
        self.name = f"{kind}:{listed}" if listed else kind
        self._by_preset: dict[str, Array] = {}
        self._strategy = Strategy.zeros()
        self._strategy["kind"] = Kind[kind.upper()]
        for key, value in checked:
            self._strategy[key] = value

    def __repr__(self) -> str:
        return f"Bot({self.name!r})"

    def act(self, views: Views, masks: Array) -> Array:
        masks = np.ascontiguousarray(np.asarray(masks) != 0, np.int8)
        if masks.shape != (len(views), ACTIONS) or not masks.any(axis=1).all():
            raise InputError(f"a bot needs a mask of {ACTIONS} with a legal action for each view")
        actions = np.empty(len(views), np.int64)
        strategy = self._strategy_for(views.rules)
        calls.ask_bot(workspace(views.rules), views._records, masks, strategy, actions)
        return actions

    def _strategy_for(self, rules: Rules) -> Array:
        if self._strategy["kind"][0] != Kind.EXPERT:
            return self._strategy
        if rules.preset not in self._by_preset:
            self._by_preset[rules.preset] = self._with_weights(tuned_weights(rules.preset))
        return self._by_preset[rules.preset]

    def _with_weights(self, weights: Array) -> Array:
        strategy = self._strategy.copy()
        strategy["weights"] = weights
        for judgement in self._overruled:
            strategy["weights"][judgement] = 0
        return strategy


class _Policy:
    def __init__(self, choose: Callable[[Array, Array], int]) -> None:
        self.name = getattr(choose, "__name__", type(choose).__name__)
        self.choose = choose

    def act(self, views: Views, masks: Array) -> list[int]:
        return [self.choose(*pair) for pair in zip(views.observations, masks, strict=True)]


def as_player(player: PlayerLike) -> Player:
    """A bot's name, a `Player`, or a function of one observation and mask."""
    if isinstance(player, str):
        return Bot(player)
    if isinstance(player, type):
        raise InputError(f"{player.__name__} is a class; pass an instance: {player.__name__}()")
    if isinstance(player, Player):
        return player
    if callable(player):
        return _Policy(player)
    raise InputError(
        f"{quoted(player)} is no player: give a bot's name, an object with act(views, masks), "
        "or a function of an observation and a mask"
    )


def ask(player: Player, views: Views, masks: Array, is_fresh: Array) -> Any:
    """One unchecked answer for each view."""
    if is_fresh.any() and hasattr(player, "reset"):
        player.reset(views.slots[is_fresh])
    answers: Any = player.act(views, masks)
    if hasattr(answers, "__array__"):
        answers = np.asarray(answers)
    if (
        isinstance(answers, Turn | str)
        or not hasattr(answers, "__len__")
        or getattr(answers, "ndim", 1) != 1
        or len(answers) != len(views)
    ):
        raise InputError(f"act must give a list of {len(views)} answers, not {quoted(answers)}")
    return answers


def name_of(player: Player) -> str:
    return str(getattr(player, "name", type(player).__name__))


def split_name(text: str) -> tuple[str, dict[str, str]]:
    """The name and the parameters in a text like counter:open_after=5,give_up=2."""
    name, _, listed = text.partition(":")
    parameters = {}
    for item in filter(str.strip, listed.replace(":", ",").split(",")):
        key, equals, value = map(str.strip, item.partition("="))
        if not equals or key in parameters:
            raise InputError(f"{text!r}: write each parameter once, as name=value")
        parameters[key] = value
    return name.strip().lower(), parameters
