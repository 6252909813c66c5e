"""A frozen suite of tables and opponents, so that two labs can compare one number."""

import hashlib
import inspect
import os
import platform
import re
from collections.abc import Callable
from contextlib import closing, nullcontext, suppress
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from agents.evaluation.statistics import Mean
from agents.players.own_players import seeded_globals
from agents.players.resolving import PlayerSpec, is_file, is_object, player_name, resolve_player
from romme_env import PlayerError, play_deals, rotations
from romme_env.core.arrays import Array
from romme_lab.common.output import header
from romme_lab.common.parallel import chunks, in_order
from romme_lab.tournament.running import save_fault


class Table(NamedTuple):
    rules: str
    seats: int
    weight: float  # makes its points the size of those of `classic`


class Suite(NamedTuple):
    """Nothing here may ever change. Another choice is another suite, with a name of its own."""

    name: str
    tables: tuple[Table, ...]
    opponents: tuple[str, ...]
    deals: int  # for each table and opponent; the player takes each seat once
    seed: int


SUITE = Suite(
    "romme-1",
    (
        *(Table("classic", 2, 1), Table("classic", 4, 1), Table("schmidt", 2, 1)),
        *(Table("one-joker", 3, 1), Table("drov", 3, 12.5), Table("dskv", 3, 0.5)),
        *(Table("raeuber", 2, 1), Table("pik-dame", 2, 0.2)),
    ),
    ("greedy", "expert", "pretrained-v1"),
    deals=1000,
    seed=1,
)
CHUNK = 250  # deals
_LIBRARIES = ("numba", "numpy", "torch")
_CODE_FILE = re.compile(r"(?:^|=)([^=]+?\.py)(?=:)")


def benchmark(
    player: PlayerSpec,
    *,
    workers: int | None = None,
    progress: Callable[[int, int], None] = lambda done, planned: None,
) -> dict[str, Any]:
    """What `romme benchmark --json` prints."""
    digest, suite = hash_of(player), SUITE
    cells = [(table, opponent) for table in suite.tables for opponent in suite.opponents]
    tasks = [(*cell, deals) for cell in cells for deals in chunks(range(suite.deals), CHUNK)]
    work, parts = partial(play_chunk, player, suite.seed), []
    workers = 1 if is_object(player) else workers
    try:
        with closing(in_order(work, tasks, workers, processes=is_file(player))) as played:
            for part in played:
                parts.append(part)
                progress(len(parts), len(tasks))
    except PlayerError as error:
        save_fault(error)
        raise
    margins, wins = np.hstack(parts).reshape(2, len(cells), suite.deals)
    weights = np.array([table.weight for table, _ in cells])
    versions = {name: metadata.version(name) for name in _LIBRARIES}
    return header("benchmark") | {
        "suite": suite.name,
        "player": player_name(player),
        "player_sha256": digest,
        "versions": {"python": platform.python_version()} | versions,
        # Tables share their deals, so a sample is one deal at all of them.
        **Mean().add(weights @ margins / len(cells)).estimate().named("score"),
        "tables": [
            {"rules": table.rules, "seats": table.seats, "opponent": opponent}
            | {"rounds": suite.deals * table.seats, "weight": table.weight}
            | Mean().add(own_margins).estimate().named("margin")
            | Mean(is_rate=True).add(own_wins).estimate().named("win_rate")
            for (table, opponent), own_margins, own_wins in zip(cells, margins, wins, strict=True)
        ],
    }


def play_chunk(player: PlayerSpec, seed: int, task: tuple[Table, str, range]) -> Array:
    """The margin and the share of wins, by deal."""
    table, opponent, deals = task
    seatings = np.array(rotations([0] + [1] * (table.seats - 1)))
    with seeded_globals(seed, deals[0]) if is_file(player) or is_object(player) else nullcontext():
        lineup = [resolve_player(player), resolve_player(opponent)]
        result = play_deals(lineup, seatings, deals, table.rules, seed=seed, stream="benchmark")
    return np.array([one[:, seatings == 0].mean(axis=1) for one in (result.margins, result.won)])


def hash_of(spec: PlayerSpec) -> str:
    """Of its weights, code and parameters, wherever their files lie."""
    player, digest = resolve_player(spec), hashlib.sha256()
    agent, text = getattr(player, "model", player), player_name(spec)  # search has a model
    if hasattr(network := getattr(agent, "network", None), "state_dict"):
        for key, tensor in sorted(network.state_dict().items()):  # type: ignore[union-attr]
            # Zeros stand for inputs that came later, and must not change the hash.
            digest.update(key.encode() * bool(tensor.any()) + tensor[tensor != 0].numpy().tobytes())
        is_path = isinstance(spec, os.PathLike) or os.path.exists(text)
        text = "" if is_path or is_object(spec) else text.partition(":")[2]
    for path in _CODE_FILE.findall(text):
        digest.update(Path(path).read_bytes())
        text = text.replace(path, "")
    if is_object(spec):
        with suppress(OSError, TypeError):  # a class from a prompt has no source
            digest.update(
                inspect.getsource(spec if isinstance(spec, type) else type(spec)).encode()
            )
    digest.update(text.encode())
    return digest.hexdigest()
