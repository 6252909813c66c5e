"""The scripted bots, and their parameters."""

import hashlib
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field

from romme_env.core.arrays import Array
from romme_env.core.errors import InputError, unknown, validated
from romme_env.core.files import naming
from romme_env.core.rules import PRESETS, Rules, load_rules
from romme_env.core.views import Views
from romme_env.core.workspaces import workspace
from romme_env.engine import calls
from romme_env.engine.actions import ACTIONS
from romme_env.engine.bots.strategy import BotKind, Strategy, Weights
from romme_env.players.expert_weights import tuned_weights

BOTS = tuple(kind.name.lower() for kind in BotKind)
FOR_EVER = 1_000_000
# The expert's own judgement that each parameter replaces.
_JUDGEMENTS = {
    "open_after": "delay_opening",
    "wait_for_hand_romme": "delay_opening",
    "hold_melds": "hold_melds",
    "hold_jokers": "hold_jokers",
    "hold_lay_offs": "hold_lay_offs",
}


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

    `name` is "random", "greedy", "counter" or "expert", and docs/players.md lists the `parameters`.
    An unknown one raises `InputError`.
    """

    def __init__(self, name: str, /, **parameters: Any) -> None:
        kind, written = split_name(name)
        if kind not in BOTS:
            raise unknown("bot", kind, BOTS)
        parameters = written | parameters
        if parameters and (kind == "random" or (kind == "greedy" and "watch" in parameters)):
            name = "watch" if kind == "greedy" else next(iter(parameters))
            raise InputError(f"{kind} has no parameter {name!r}")
        with naming(kind):
            checked = validated(_Parameters, parameters, "parameter")
        given = checked.model_fields_set if kind == "expert" else set()
        self._overruled = {_JUDGEMENTS[key] for key in given if key in _JUDGEMENTS}
        changed = checked.model_dump(exclude_unset=True, exclude_defaults=kind != "expert")
        listed = ",".join(f"{key}={str(value).lower()}" for key, value in changed.items())
        self.name = f"{kind}:{listed}" if listed else kind
        self._by_preset: dict[str, Array] = {}
        self._strategy = Strategy.zeros()
        self._strategy["kind"] = BotKind[kind.upper()]
        for key, value in checked:
            self._strategy[key] = value

    def __repr__(self) -> str:
        return f"Bot({self.name!r})"

    def act(self, views: Views, masks: Array) -> Array:
        """One action for each of `views`, within its row of `masks`."""
        masks = np.ascontiguousarray(np.asarray(masks) != 0, np.int8)
        if masks.shape != (len(views), ACTIONS) or not masks.any(axis=1).all():
            raise InputError(f"a bot needs a mask of {ACTIONS} with a legal action for each view")
        actions = np.empty(len(views), np.int64)
        strategy = self._strategy_for(views.rules)
        calls.ask_bot(workspace(views.rules), views._records, masks, strategy, actions)
        return actions

    def fingerprint(self) -> str | None:
        """A hash of its kind, its parameters and its weights."""
        if type(self) is not Bot:  # a user's subclass may play by anything
            return None
        digest = hashlib.sha256(self.name.encode())
        if self._strategy["kind"][0] == BotKind.EXPERT:
            for preset in PRESETS:
                digest.update(self._strategy_for(load_rules(preset))["weights"].tobytes())
        return digest.hexdigest()

    def _strategy_for(self, rules: Rules) -> Array:
        if self._strategy["kind"][0] != BotKind.EXPERT:
            return self._strategy
        if rules.preset not in self._by_preset:
            self._by_preset[rules.preset] = self._with_weights(tuned_weights(rules.preset))
        return self._by_preset[rules.preset]

    def _with_weights(self, weights: Array) -> Array:
        strategy = self._strategy.copy()
        strategy["weights"] = weights.view(Weights.dtype)
        for judgement in self._overruled:
            strategy["weights"][judgement] = 0
        return strategy


def expert_with(preset: str, weights: Array) -> Bot:
    """The expert, with these weights in place of the preset's tuned ones."""
    bot = Bot("expert")
    bot._by_preset[preset] = bot._with_weights(weights)
    return bot


def split_name(text: str) -> tuple[str, dict[str, str]]:
    """The name and the parameters in a text like counter:open_after=5,give_up=2."""
    name, _, listed = text.partition(":")
    parameters = {}
    for item in filter(str.strip, listed.replace(":", ",").split(",")):
        key, equals, value = map(str.strip, item.partition("="))
        if not equals or key in parameters:
            raise InputError(f"{text.lstrip(':')!r}: write each parameter once, as name=value")
        parameters[key] = value
    return name.strip().lower(), parameters
