"""Plays cells on all cores, and keeps each finished one on disk."""

import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import closing, nullcontext, suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from agents import ranks
from agents.players.own_players import seeded_globals
from agents.players.resolving import is_file
from romme_env import PlayerError, __version__
from romme_env.core.files import naming, read_json
from romme_env.core.rules import stored_options
from romme_env.players import BOTS
from romme_env.players.strategies import as_strategy
from romme_lab.common.output import save_text
from romme_lab.common.parallel import chunks, in_order
from romme_lab.studies.cells import Cell, Samples
from romme_lab.studies.tally import Tally
from romme_lab.tournament.running import save_fault

Tallies = dict[Cell, Tally]
Progress = Callable[[int, int], None]

CHUNK_DEALS = {"round": 512, "match": 64}
# About so many rounds make a match, for the progress bar.
ROUNDS_IN = {"round": 1, "match": 15}
_COUNTING_CODE = ("cells.py", "counting.py", "tally.py", "timing.py", "watching.py")
_PLAYING_FILES = ("*.py", "*.json", "*.safetensors")


def measure(
    cells: Iterable[Cell], folder: Path | None, workers: int | None, progress: Progress | None
) -> Tallies:
    """Plays the cells that the folder does not hold yet."""
    cells = list(dict.fromkeys(cells))
    # Under torchrun the first rank keeps the cells, and tells the others which ones it has.
    store = _Store(folder if ranks.is_first() else None, cells)
    stored = ranks.once(lambda: list(map(store.load, cells)))
    tallies = {cell: tally for cell, tally in zip(cells, stored, strict=True) if tally}
    missing = [cell for cell in cells if cell not in tallies]
    done, planned = (sum(_rounds(c, c.deals) for c in some) for some in (tallies, cells))
    tasks = (
        (cell, deals)
        for cell in missing
        for deals in chunks(range(cell.deals), CHUNK_DEALS[cell.table.episode])
    )
    processes = any(map(_runs_python, missing))
    try:
        with closing(in_order(_count, tasks, workers, processes=processes)) as counted:
            for cell, deals, samples in counted:
                tally = tallies.setdefault(cell, Tally()).add(deals, samples)
                if tally.deals == cell.deals:
                    store.save(cell, tally)
                done += _rounds(cell, len(deals))
                if progress:
                    progress(done, planned)
    except PlayerError as error:
        save_fault(error)
        raise
    return tallies


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def is_bot(player: str) -> bool:
    return player.partition(":")[0].strip().lower() in BOTS


def fingerprint(player: str) -> str:
    """Changes when the player may play differently: with its files, or with our own code."""
    files: list[Path] = []
    for path in map(Path, filter(os.path.exists, {player, *re.split("[:,=]", player)})):
        if path.is_dir():
            files += path.glob("*.safetensors")
        else:
            files += path.parent.glob("*.py") if path.suffix == ".py" else [path]
    if is_bot(player):
        return digest(player, _package("romme_env"))
    return digest(player, _package("romme_env"), _package("agents"), _contents(files))


class _Store:
    """A cell's file is named after all that decides its result, so none is ever out of date."""

    def __init__(self, folder: Path | None, cells: list[Cell]) -> None:
        self._paths: dict[Cell, Path] = {}
        if folder is None:
            return
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
        code = _contents(map(Path(__file__).with_name, _COUNTING_CODE))
        fingerprint_of = cache(fingerprint)
        for cell in cells:
            table, sides = cell.table, (cell.subject, cell.opponents)
            name = digest(
                (__version__, code, cell.count.__name__),
                (stored_options(table.rules), table.players, table.episode),
                [
                    (
                        fingerprint_of(side.player),
                        side.habit and as_strategy(side.habit).fingerprint(),
                    )
                    for side in sides
                ],
                (cell.deals, cell.seed, cell.stream, cell.detail),
            )
            self._paths[cell] = folder / f"{name}.json"

    def load(self, cell: Cell) -> Tally | None:
        """A damaged file is as good as none."""
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            tally = Tally(read_json(self._paths[cell]))
            return tally if tally.deals == cell.deals else None
        return None

    def save(self, cell: Cell, tally: Tally) -> None:
        if cell in self._paths:
            sums = {name: sums.tolist() for name, sums in tally.sums.items()}
            save_text(self._paths[cell], json.dumps(sums))


def _count(task: tuple[Cell, range]) -> tuple[Cell, range, Samples]:
    cell, deals = task
    with seeded_globals(cell.seed, deals[0]) if _runs_python(cell) else nullcontext():
        return cell, deals, cell.count(cell, deals)


def _runs_python(cell: Cell) -> bool:
    return is_file(cell.subject.player) or is_file(cell.opponents.player)


def _rounds(cell: Cell, deals: int) -> int:
    return deals * ROUNDS_IN[cell.table.episode]


@cache
def _package(name: str) -> str:
    """Found without importing it, which for agents would load torch."""
    folder = Path(find_spec(name).origin).parent  # type: ignore[union-attr, arg-type]
    return _contents(file for kind in _PLAYING_FILES for file in folder.rglob(kind))


def _contents(files: Iterable[Path]) -> str:
    return digest([hashlib.sha256(file.read_bytes()).hexdigest() for file in sorted(set(files))])
