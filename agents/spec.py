"""A player's name, parsed once. Only building an agent imports torch."""

import os
import re
import secrets
from abc import ABC, abstractmethod
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from pydantic import BaseModel, ConfigDict

from agents.code import ClassFile, class_file
from agents.levels import LEVELS, Level, level_strategy
from agents.model.shipped import SHIPPED
from agents.outside import OutsidePlayer, split_command
from agents.own_players import Batched, read_value, seat_class
from agents.search import Search
from agents.search.player import DEFAULT_BASE, DEFAULT_PLAYOUTS
from romme_env import HABITS, Bot, InputError, Player, Strategy, WithHabit, load_strategy
from romme_env.core.errors import quoted, unknown, validated
from romme_env.core.files import naming
from romme_env.players import BOTS, PlayerLike, as_player, fingerprint_of, name_of, split_name
from romme_env.players.strategies import is_strategy_file
from romme_env.players.strategies.player import DEFAULT_STRATEGY_BASE

if TYPE_CHECKING:
    from agents.model.agent import SavedAgent

PRETRAINED, SEARCH, EXEC = "pretrained", "search", "exec"
NAMES = (*BOTS, *SHIPPED, *LEVELS, SEARCH, EXEC, *HABITS)

_CLASS = re.compile(r"(?P<path>.+?\.py)(?::(?P<kind>[^:,]*)(?P<arguments>.*))?")
_WITH_PARAMETERS = re.compile(r"(?P<path>.+?):(?P<parameters>\s*(?:sample|standing|network)\s*=.*)")
_NETWORK = re.compile(r"(?:^|,)\s*network\s*=([^,]*)")  # its value has a colon
_PLAYOUTS = re.compile(r"[:,]\s*playouts\s*=([^:,]*)")
_JOIN = re.compile(r"(?<!=)(?<!\de)\+")  # but not the sign of a number
_OUR_PACKAGES = ("romme_env", "agents")
_strategy_files: ContextVar[tuple[Path, ...]] = ContextVar("strategy files being read", default=())


@dataclass(frozen=True)
class PlayerSpec(ABC):
    """A player that can be built any number of times, and is the same one each time.

    Parsing runs none of a user's code. The player's files are read by `read_files` or the first
    `build`, and never again.
    """

    name: str

    @abstractmethod
    def build(self) -> Player:
        """A player that remembers no earlier game."""

    def read_files(self) -> None:
        """Without running any of them, so that a worker's copy of the spec needs none."""
        for part in vars(self).values():
            if isinstance(part, PlayerSpec):
                part.read_files()
            elif isinstance(part, ClassFile):
                with naming(part.path):
                    _ = part.source

    def fingerprint(self) -> str | None:
        """A hash of all that decides its play. A user's code has one only if it declares it."""
        return fingerprint_of(self.build())

    @property
    def runs_code(self) -> bool:
        """Whether a user's code or program plays."""
        return False

    @property
    def needs_process(self) -> bool:
        """Whether it plays in Python, which threads can neither share out nor stop."""
        return self.runs_code

    @property
    def is_object(self) -> bool:
        """Whether it lives in this process alone, and may keep state that threads cannot share."""
        return False


AnyPlayer: TypeAlias = PlayerSpec | PlayerLike | os.PathLike[str] | type


@dataclass(frozen=True)
class BotSpec(PlayerSpec):
    bot: Bot = field(compare=False)

    def build(self) -> Player:
        return self.bot


@dataclass(frozen=True)
class AgentSpec(PlayerSpec):
    path: str | Path  # a text may name a shipped agent
    sample: bool = False
    standing: bool = True
    network: ClassFile | str | type | None = None

    @cached_property
    def _saved(self) -> "SavedAgent":
        if isinstance(self.path, Path) and not (self.path.suffix or self.path.exists()):
            raise InputError(f"{self.path}: no run's folder is there")  # without waiting for torch
        from agents.model.agent import SavedAgent

        return SavedAgent(self.path)

    def build(self) -> Player:
        return self._saved.build(self.name, self.sample, self.standing, self.network)

    def read_files(self) -> None:
        _ = self._saved
        super().read_files()

    @property
    def runs_code(self) -> bool:
        return self.network is not None

    @property
    def is_object(self) -> bool:
        return isinstance(self.network, type)


@dataclass(frozen=True)
class SearchSpec(PlayerSpec):
    base: PlayerSpec
    playouts: int

    def build(self) -> Player:
        return Search(self.base.build(), self.playouts)

    @property
    def runs_code(self) -> bool:
        return self.base.runs_code

    @property
    def needs_process(self) -> bool:
        return True


@dataclass(frozen=True)
class StrategySpec(PlayerSpec):
    base: PlayerSpec
    strategy: Strategy

    def build(self) -> Player:
        with naming(f"{self.name}: base"):
            player = WithHabit(self.base.build(), self.strategy)
        player.name = self.name
        return player

    @property
    def runs_code(self) -> bool:
        return self.base.runs_code

    @property
    def needs_process(self) -> bool:
        return self.base.needs_process


@dataclass(frozen=True)
class LevelSpec(PlayerSpec):
    agent: PlayerSpec
    strategy: Strategy

    def build(self) -> Player:
        return Level(self.name, self.agent.build(), self.strategy)


@dataclass(frozen=True)
class ClassSpec(PlayerSpec):
    kind: ClassFile | type
    arguments: dict[str, Any] = field(default_factory=dict, compare=False)

    def build(self) -> Player:
        if isinstance(self.kind, type):
            return seat_class(self.name, self.kind, self.arguments)
        kind = self.kind.load()
        self.kind.note_weights(self.arguments.values())
        return seat_class(self.name, kind, self.arguments, self.kind.source)

    @property
    def runs_code(self) -> bool:
        return True

    @property
    def is_object(self) -> bool:
        return isinstance(self.kind, type)


@dataclass(frozen=True)
class ProgramSpec(PlayerSpec):
    command: tuple[str, ...]
    # Copies of the spec keep it, so a worker starts the program once for all its tasks.
    token: str = field(default_factory=secrets.token_hex, compare=False)

    def build(self) -> Player:
        return OutsidePlayer(self.name, self.command, self.token)

    @property
    def runs_code(self) -> bool:
        return True


@dataclass(frozen=True)
class ObjectSpec(PlayerSpec):
    """The one kind that cannot be built anew."""

    player: Player

    def build(self) -> Player:
        return self.player

    @property
    def runs_code(self) -> bool:
        return True

    @property
    def is_object(self) -> bool:
        return True


class _AgentParameters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sample: bool = False
    standing: bool = True
    network: str | type | None = None


def parse_player(given: AnyPlayer, home: Path | None = None) -> PlayerSpec:
    """A name, a run's folder, a file, a class or a player, as docs/tournaments.md lists them.

    Paths count from `home`, which is the folder of the file that names the player. In the spec's
    name they count from the current folder. A file cannot name a program.
    """
    if isinstance(given, PlayerSpec):
        return given
    if isinstance(given, str | os.PathLike):
        text = os.fspath(given)
        return _named(text, home) if isinstance(given, str) and is_name(text) else _path(text, home)
    if isinstance(given, type):
        return ClassSpec(given.__name__, given)
    if type(given) is Bot:
        return BotSpec(given.name, given)
    player = as_player(given)
    is_ours = player is given and type(player).__module__.partition(".")[0] in _OUR_PACKAGES
    return ObjectSpec(name_of(player), player if is_ours else Batched(name_of(player), player))


def load_player(path: AnyPlayer, **parameters: Any) -> Any:
    """The player of any name or `path` that a tournament takes.

    For a run's folder, a checkpoint or "pretrained", the `parameters` are `sample`, `standing`, and
    the `network` class if it was trained with one. Raises `InputError` for an unknown name or a
    file that cannot be read.
    """
    if not parameters or not isinstance(path, str | os.PathLike):
        return parse_player(path).build()
    checked = validated(_AgentParameters, parameters, "parameter")
    text = os.fspath(path)
    return AgentSpec(text, path if isinstance(path, str) else Path(text), **dict(checked)).build()


def runs_of(entrant: Any) -> list[AnyPlayer]:
    """Several runs of one method are a list, or their names joined by +."""
    if isinstance(entrant, list | tuple):
        return list(entrant)
    if not isinstance(entrant, str):
        return [entrant]
    path = entrant.partition(":")[0]
    if _kind(entrant) == EXEC or ("+" in path and os.path.exists(path)):
        return [entrant]
    return [part.strip() for part in _JOIN.split(entrant)]


def is_name(text: str) -> bool:
    """Whether it stands for a player of the package, and so is no path."""
    return _kind(text) in NAMES


def _named(text: str, home: Path | None) -> PlayerSpec:
    if _kind(text) in BOTS:
        return BotSpec(text, Bot(text))
    if _kind(text) == SEARCH:
        return _search(text, home)
    if _kind(text) == EXEC:
        if home is not None:
            raise InputError(f"a file starts no program; name {quoted(text)} on the command line")
        return ProgramSpec(text, split_command(text.partition(":")[2]))
    if _kind(text) in LEVELS:
        strategy = level_strategy(text)
        return LevelSpec(text, parse_player(strategy.base or DEFAULT_STRATEGY_BASE), strategy)
    if _kind(text) in HABITS:
        return StrategySpec(text, parse_player(DEFAULT_STRATEGY_BASE), load_strategy(text))
    return _agent(text, _kind(text), text.partition(":")[2], home)


def _path(text: str, home: Path | None) -> PlayerSpec:
    whole = _located(text, home)
    if os.path.isdir(whole) or (text.endswith(".safetensors") and not _CLASS.fullmatch(text)):
        return AgentSpec(whole, Path(whole))
    if is_strategy_file(text) and not _CLASS.fullmatch(text):
        return _strategy(text.strip(), home)
    if (found := _WITH_PARAMETERS.fullmatch(text)) and not _CLASS.fullmatch(found["path"]):
        path = _located(found["path"], home)
        return _agent(f"{path}:{found['parameters']}", Path(path), found["parameters"], home)
    if found := _CLASS.fullmatch(text):
        if not found["kind"]:
            raise InputError(f"{text}: name the class too, as in {found['path']}:MyBot")
        file = ClassFile(_located(found["path"], home), found["kind"].strip())
        written = split_name(f"{found['kind']}:{found['arguments']}")[1]
        arguments = {key: read_value(value) for key, value in written.items()}
        return ClassSpec(file.path + text[found.end("path") :], file, arguments)
    if os.path.exists(whole) or os.path.dirname(text):  # a run may be there once it is needed
        return AgentSpec(whole, Path(whole))
    raise InputError(
        f"{unknown('player', _kind(text), NAMES)} (Or name a run, FILE.toml or file.py:Class.)"
    )


def _agent(name: str, path: str | Path, parameters: str, home: Path | None) -> AgentSpec:
    with naming(name):
        others = split_name(":" + _NETWORK.sub("", parameters).strip(" ,"))[1]
        checked = validated(_AgentParameters, others, "parameter")
    network: ClassFile | str | None = None
    if found := _NETWORK.search(parameters):
        network = class_file(written := found[1].strip()) or written
        if isinstance(network, ClassFile) and home not in (None, Path()):
            network = ClassFile(_located(network.path, home), network.name)
            name = name.replace(written, str(network))
    return AgentSpec(name, path, checked.sample, checked.standing, network)


def _search(text: str, home: Path | None) -> SearchSpec:
    """`playouts` is its own. All else after `base=` is the base's name, parameters and all."""
    budgets = [read_value(found.strip()) for found in _PLAYOUTS.findall(text)]
    if len(budgets) > 1:
        raise InputError(f"{text!r}: write each parameter once, as name=value")
    listed = _PLAYOUTS.sub("", text).strip()[len(SEARCH) :].lstrip(" :,")
    key, equals, written = map(str.strip, (listed or f"base={DEFAULT_BASE}").partition("="))
    if key != "base" or not equals:
        hint = unknown("parameter", key, ("base", "playouts")) if equals else f"write base={key}"
        raise InputError(f"{SEARCH}: {hint}")
    base = parse_player(written, home)
    playouts = budgets[0] if budgets else DEFAULT_PLAYOUTS
    name = text if base.name == written else f"{SEARCH}:playouts={playouts},base={base.name}"
    return SearchSpec(name, base, playouts)


def _strategy(text: str, home: Path | None) -> StrategySpec:
    end = text.lower().rindex(".toml") + len(".toml")
    path = _located(text[:end], home)
    name, reading = path + text[end:], _strategy_files.get()
    if Path(path).resolve() in reading:
        raise InputError(f"{path} would be its own base")
    strategy, token = load_strategy(name), _strategy_files.set((*reading, Path(path).resolve()))
    try:
        with naming(f"{path}: base"):
            base = parse_player(strategy.base or DEFAULT_STRATEGY_BASE, Path(path).parent)
    finally:
        _strategy_files.reset(token)
    return StrategySpec(name, base, strategy)


def _located(path: str, home: Path | None) -> str:
    """One that leads somewhere only from the current folder stays as it is."""
    if home is None or home == Path():
        return path
    beside = os.path.join(home, path)
    return path if os.path.exists(path) and not os.path.exists(beside) else beside


def _kind(text: str) -> str:
    return text.partition(":")[0].strip().lower()
