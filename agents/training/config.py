"""The settings of a training run."""

import math
import os
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    field_serializer,
    field_validator,
    model_validator,
)

from agents.evaluation.parallel import MOST_WORKERS
from agents.model.shipped import SHIPPED
from agents.spec import NAMES, PRETRAINED, is_name, parse_player
from agents.supervision import DEFAULT_MOVE_TIME
from romme_env import FEATURE_NAMES, HABITS, InputError
from romme_env.core.errors import misplaced, unknown, validated
from romme_env.core.files import check_version, naming, read_toml, whole_if_it_is
from romme_env.core.rounds import EPISODES, LARGEST_SEED
from romme_env.core.rules import DEFAULT_PRESET
from romme_env.players import BOTS
from romme_env.players.strategies import Strategy, as_strategy, is_strategy_file
from romme_env.sim.rewards import REWARDS

FILE_VERSION = 1
SELF, SNAPSHOTS = "self", "snapshots"
TARGET = "target"  # the frozen player of `romme exploit`, which is given as an object
_ROLES = (SELF, SNAPSHOTS, TARGET)
LIMITS = {"minutes", "steps"}
DEFAULT_MINUTES = 3.0
# What keys that are left unset take in a run with `init`. Those for a new network would ruin it.
FINE_TUNING: dict[str, Any] = {
    "minibatch_size": 4096,
    "learning_rate": 1.5e-4,
    "decay_steps": 10_000_000,
    "average_over": 0.5,
    "patient_share": 0.0,
}
_PATH_MARKS = {".", "/", "\\"}
_CHOICES = {"episode": EPISODES, "reward": REWARDS}


class Also(BaseModel):
    """Further rules to train on, at each of these table sizes."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    rules: str
    players: list[int] = Field(min_length=1)
    weight: int = Field(1, ge=1, le=1000)
    options: dict[str, Any] = {}  # overrides of the rules


class Config(BaseModel):
    """docs/training.md explains each key. A step is one decision in one game of the batch."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    rules: str = DEFAULT_PRESET
    players: int | None = None
    also: list[Also] = []
    random_rules: float = Field(0.0, ge=0, le=1)
    random_changes: list[Annotated[int, Field(ge=0)]] = Field([1, 2, 4, 8, 16], min_length=1)
    match_share: float = Field(0.0, ge=0, le=1)
    episode: str = "round"
    reward: str = "margin"
    habit: str | dict[str, Any] | None = None  # one of `HABITS`, or what a strategy file holds
    opponents: dict[str, Annotated[float, Field(ge=0)]] = {
        SELF: 0.68,
        "expert": 0.14,
        "counter": 0.1,
        "greedy": 0.08,
    }
    hardness: float = Field(0.0, ge=0, le=100)

    minutes: float | None = Field(None, gt=0)
    steps: int | None = Field(None, ge=1)
    seed: int = Field(0, ge=0, le=LARGEST_SEED)
    init: str | None = None
    device: Literal["cpu", "cuda"] = "cpu"
    workers: int | None = Field(None, ge=1, le=MOST_WORKERS)
    move_time: float = Field(DEFAULT_MOVE_TIME, gt=0)

    network: str | type | None = None
    width: int = Field(32, ge=4, le=1024)
    blocks: int = Field(0, ge=0, le=16)
    without_inputs: list[str] = []
    num_games: int = Field(1024, ge=1, le=65_536)
    tables_at_once: int = Field(1, ge=1, le=64)
    rollout_steps: int = Field(32, ge=8, le=4096)
    epochs: int = Field(1, ge=1, le=1000)
    minibatch_size: int = Field(1024, ge=2)
    optimizer: Literal["muon", "adam"] = "muon"
    learning_rate: float = Field(2e-3, gt=0)
    decay_steps: int = Field(1_000_000, ge=1)
    gae_lambda: float = Field(0.8, ge=0, le=1)
    clip_coef: float = Field(0.2, gt=0)
    ent_coef: float = Field(0.004, ge=0)
    timing_ent_coef: float = Field(0.03, ge=0)
    vf_coef: float = Field(1.0, ge=0)
    kl_coef: float = Field(0.05, ge=0)
    belief_coef: float = Field(0.0, ge=0)
    max_grad_norm: float = Field(1.0, gt=0)
    average_over: float = Field(0.08, gt=0, le=1)
    teacher: str | None = None
    teacher_steps: int = Field(1_000_000, ge=1)
    patient_share: float = Field(0.7, ge=0, le=1)
    patient_steps: int = Field(600_000, ge=1)

    snapshot_every: int = Field(200_000, ge=1)
    snapshots_kept: int = Field(8, ge=1, le=1000)
    evaluate_every: int = Field(2_000_000, ge=1)
    evaluation_rounds: int = Field(400, ge=1, le=1_000_000)
    evaluation_opponents: list[str] = Field([*BOTS, PRETRAINED], min_length=1)

    @property
    def batch_size(self) -> int:
        return self.tables_at_once * self.num_games * self.rollout_steps

    @property
    def evaluation_share(self) -> float:
        """Below 1 for a run so short that full evaluations would outlast it."""
        return min(1.0, (self.minutes or math.inf) / 2, (self.steps or math.inf) / 1_000_000)

    @property
    def strategy(self) -> Strategy | None:
        return None if self.habit is None else as_strategy(self.habit)

    @property
    def other_players(self) -> list[str]:
        """The names of the opponents and the teacher, but for the trainer's own networks."""
        names = [name for name in self.opponents if name not in _ROLES]
        return [*names, self.teacher] if self.teacher else names

    @field_serializer("network")
    def _by_name(self, network: str | type | None) -> str | None:
        return network.__qualname__ if isinstance(network, type) else network

    @model_validator(mode="after")
    def _suits_the_network(self) -> Self:
        for key in ("belief_coef", "without_inputs"):
            if self.network and getattr(self, key):
                raise ValueError(f"{key} needs the built-in network, so leave out one of them")
        return self

    @field_validator("without_inputs")
    @classmethod
    def _are_inputs(cls, patterns: list[str]) -> list[str]:
        for pattern in patterns:
            if not inputs_like(pattern):
                raise InputError(f"no input matches {pattern!r}; see romme_env.FEATURE_NAMES")
        return patterns

    @field_validator(*_CHOICES)
    @classmethod
    def _is_a_choice(cls, value: str | None, info: Any) -> str | None:
        choices = _CHOICES[info.field_name]
        if value is not None and value.strip().lower() not in choices:
            raise unknown("value", value, choices)
        return value and value.strip().lower()

    @field_validator("habit", mode="before")
    @classmethod
    def _holds_the_habits(cls, habit: Any) -> Any:
        """A run stores its config, and must not depend on a file that may change."""
        if isinstance(habit, str) and habit.strip().lower() in HABITS:
            return habit.strip().lower()
        return None if habit is None else as_strategy(habit).as_data()

    @field_validator("opponents", mode="before")
    @classmethod
    def _holds_no_config_key(cls, weights: Any) -> Any:
        for key in weights if isinstance(weights, dict) else ():
            if key in cls.model_fields:
                raise misplaced(key, "opponents")
        return weights

    @field_validator("opponents")
    @classmethod
    def _are_players(cls, weights: dict[str, float]) -> dict[str, float]:
        for name in [name for name in weights if name not in _ROLES]:
            _check_player(name, "opponent", (SELF, SNAPSHOTS, *NAMES))
        if not any(weights.values()):
            raise ValueError("give at least one a weight above 0")
        return weights

    @field_validator("evaluation_opponents")
    @classmethod
    def _are_named_players(cls, names: list[str]) -> list[str]:
        for name in names:
            _check_player(name, "opponent", NAMES)
        return names

    @field_validator("teacher")
    @classmethod
    def _is_a_player(cls, name: str | None) -> str | None:
        if name is not None:
            _check_player(name, "teacher", NAMES)
        return name


def inputs_like(pattern: str) -> list[str]:
    """A `*` in the pattern stands for any text."""
    escaped = pattern.replace("[", "[[]")
    return [
        name for names in FEATURE_NAMES.values() for name in names if fnmatchcase(name, escaped)
    ]


def _check_player(name: str, role: str, names: tuple[str, ...]) -> None:
    """What may be a path is judged when the run starts."""
    if is_name(name):
        parse_player(name)
    elif not _PATH_MARKS & set(name):
        raise InputError(f"{unknown(role, name, names)} (Write a folder as ./{name}.)")


def load_config(path: str | os.PathLike[str] | None = None, /, **overrides: Any) -> Config:
    """The defaults, then a TOML file, then the overrides that are not None."""
    values = with_overrides({} if path is None else read_config(Path(path)), overrides)
    if not values.keys() & LIMITS:
        values["minutes"] = DEFAULT_MINUTES
    return checked(FINE_TUNING | values if "init" in values else values)


def read_config(path: Path) -> dict[str, Any]:
    with naming(path):
        values = read_toml(path)
        check_version(values.pop("version", FILE_VERSION), FILE_VERSION)
        if isinstance(habit := values.get("habit"), str) and is_strategy_file(habit):
            values["habit"] = os.path.join(path.parent, habit)
        checked(values)

    def located(rules: str) -> str:
        """A file's paths count from its own folder, and presets are no paths."""
        return os.fspath(path.parent / rules) if rules.lower().endswith(".toml") else rules

    def beside(player: str) -> str:
        return player if player in _ROLES else parse_player(player, path.parent).name

    for table in [values, *values.get("also", [])]:
        if "rules" in table:
            table["rules"] = located(table["rules"])
    if "init" in values and values["init"] not in SHIPPED:
        values["init"] = os.fspath(path.parent / values["init"])
    if "network" in values:
        values["network"] = os.path.join(path.parent, values["network"])
    if "teacher" in values:
        values["teacher"] = beside(values["teacher"])
    if "evaluation_opponents" in values:
        values["evaluation_opponents"] = [*map(beside, values["evaluation_opponents"])]
    if "opponents" in values:
        values["opponents"] = {beside(name): one for name, one in values["opponents"].items()}
    return values


def with_overrides(values: dict[str, Any], overrides: dict[str, Any]) -> dict[str, Any]:
    """A new length, in minutes or in steps, replaces both of the old limits."""
    given = {key: _as_in_a_file(value) for key, value in overrides.items() if value is not None}
    replaced = LIMITS if given.keys() & LIMITS else set()
    return {key: value for key, value in values.items() if key not in replaced} | given


def _as_in_a_file(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return whole_if_it_is(value) if isinstance(value, float) else value


def checked(values: dict[str, Any]) -> Config:
    return validated(Config, values, "config key")


def read_settings(settings: list[str]) -> dict[str, Any]:
    """Each is key=value, with a value as in TOML. A word needs no quotes."""
    values = {}
    for setting in settings:
        key, equals, text = map(str.strip, setting.partition("="))
        if not equals or key in values:
            raise InputError(f"--set {setting}: write each key once, as key=value")
        try:
            values[key] = tomllib.loads(f"value = {text}", parse_float=whole_if_it_is)["value"]
        except tomllib.TOMLDecodeError:
            values[key] = text
    return values
