"""From what users write to players: a name, a run's folder or file.py:Class."""

import os
import re
from typing import Any, TypeAlias

from pydantic import BaseModel, ConfigDict

from agents.code import load_class
from agents.model.shipped import SHIPPED
from agents.players.own_players import read_value, seat_class
from agents.search import DEFAULT_BASE, DEFAULT_PLAYOUTS, Search
from romme_env import Bot, InputError, Player
from romme_env.core.errors import unknown, validated
from romme_env.core.files import naming
from romme_env.players import BOTS, PlayerLike, as_player, name_of, split_name

PlayerSpec: TypeAlias = PlayerLike | os.PathLike[str] | type

PRETRAINED, SEARCH = "pretrained", "search"
NAMES = (*BOTS, *SHIPPED, SEARCH)

_FILE = re.compile(r"(?P<path>.+?\.py)(?::(?P<kind>[^:,]*)(?P<arguments>.*))?")
_WITH_PARAMETERS = re.compile(r"(?P<path>.+?):(?P<parameters>\s*(?:sample|standing|network)\s*=.*)")
_NETWORK = re.compile(r"(?:^|,)\s*network\s*=([^,]*)")  # its value has a colon
_PLAYOUTS = re.compile(r"[:,]\s*playouts\s*=([^:,]*)")
_JOIN = re.compile(r"(?<!=)(?<!\de)\+")  # but not the sign of a number


class _AgentParameters(BaseModel):
    model_config = ConfigDict(extra="forbid")

    sample: bool = False
    standing: bool = True
    network: str | None = None


def resolve_player(spec: PlayerSpec) -> Player:
    """A new player for a name, a folder, a file or a class. A player is returned as it is."""
    if isinstance(spec, type):
        return seat_class(spec.__name__, spec, {})
    if not isinstance(spec, str | os.PathLike):
        return as_player(spec)
    text = os.fspath(spec)
    if isinstance(spec, str) and _kind(text) in BOTS:
        return Bot(text)
    if isinstance(spec, str) and _kind(text) in SHIPPED:
        return _agent(_kind(text), text, text.partition(":")[2])
    if isinstance(spec, str) and _kind(text) == SEARCH:
        return _search(text)
    if os.path.isdir(text) or text.endswith(".safetensors"):
        return _agent(spec, text)
    if (found := _WITH_PARAMETERS.fullmatch(text)) and not _FILE.fullmatch(found["path"]):
        return _agent(found["path"], text, found["parameters"])
    if found := _FILE.fullmatch(text):
        if not found["kind"]:
            raise InputError(f"{text}: name the class too, as in {found['path']}:MyBot")
        written = split_name(f"{found['kind']}:{found['arguments']}")[1]
        arguments = {key: read_value(value) for key, value in written.items()}
        return seat_class(text, load_class(found["path"], found["kind"].strip()), arguments)
    if os.path.exists(text):
        raise InputError(f"{text}: a player's file is a .safetensors checkpoint or file.py:Class")
    if os.path.dirname(text):
        raise InputError(f"{text}: no run's folder is there")
    raise InputError(
        f"{unknown('player', _kind(text), NAMES)} (A run's folder or file.py:Class will do too.)"
    )


def load_player(path: str | os.PathLike[str], **parameters: Any) -> Any:
    """The player of any name that a tournament takes.

    For a run's folder, a checkpoint or "pretrained", the parameters are `sample`, `standing`, and
    the `network` class if it was trained with one.
    """
    text = os.fspath(path)
    is_written = is_name(text) or is_file(text) or _WITH_PARAMETERS.fullmatch(text)
    if is_written and isinstance(path, str) and not (parameters or os.path.exists(text)):
        return resolve_player(text)
    from agents.model.agent import load_agent

    for name in parameters.keys() - _AgentParameters.model_fields.keys():
        raise unknown("parameter", name, _AgentParameters.model_fields)
    return load_agent(path, **parameters)


def player_name(spec: PlayerSpec) -> str:
    if isinstance(spec, str | os.PathLike):
        return os.fspath(spec)
    return spec.__name__ if isinstance(spec, type) else name_of(as_player(spec))


def runs_of(entrant: Any) -> list[PlayerSpec]:
    """Several runs of one method are a list, or their names joined by +."""
    if isinstance(entrant, list | tuple):
        return list(entrant)
    if not isinstance(entrant, str):
        return [entrant]
    path = entrant.partition(":")[0]
    if "+" in path and os.path.exists(path):
        return [entrant]
    return [part.strip() for part in _JOIN.split(entrant)]


def is_name(text: str) -> bool:
    """Whether it stands for a player of the package, and so is no path."""
    return _kind(text) in NAMES


def is_file(spec: PlayerSpec) -> bool:
    """Whether users' Python code plays, which holds the GIL."""
    return isinstance(spec, str | os.PathLike) and bool(_FILE.fullmatch(os.fspath(spec)))


def runs_code(text: str) -> bool:
    """Also as the base of search."""
    return is_file(text) or (_kind(text) == SEARCH and ".py" in text)


def is_object(spec: PlayerSpec) -> bool:
    """Whether it lives in this process alone, and may keep state that threads must not share."""
    return not isinstance(spec, str | os.PathLike | Bot)


def _agent(path: str | os.PathLike[str], name: str, parameters: str = "") -> Player:
    from agents.model.agent import load_agent  # here, because it imports torch

    with naming(name):
        named = {"network": found[1].strip()} if (found := _NETWORK.search(parameters)) else {}
        others = split_name(":" + _NETWORK.sub("", parameters).strip(" ,"))[1]
        checked = validated(_AgentParameters, others | named, "parameter")
    agent = load_agent(path, **checked.model_dump())
    agent.name = name if parameters else agent.name
    return agent


def _search(text: str) -> Search:
    """`playouts` is its own. All else after `base=` is the base's name, parameters and all."""
    budgets = [read_value(found.strip()) for found in _PLAYOUTS.findall(text)]
    if len(budgets) > 1:
        raise InputError(f"{text!r}: write each parameter once, as name=value")
    listed = _PLAYOUTS.sub("", text).strip()[len(SEARCH) :].lstrip(" :,")
    key, equals, base = map(str.strip, (listed or f"base={DEFAULT_BASE}").partition("="))
    if key != "base" or not equals:
        hint = unknown("parameter", key, ("base", "playouts")) if equals else f"write base={key}"
        raise InputError(f"{SEARCH}: {hint}")
    return Search(resolve_player(base), budgets[0] if budgets else DEFAULT_PLAYOUTS)


def _kind(text: str) -> str:
    return text.partition(":")[0].strip().lower()
