"""Plays a study's cells, and keeps them on disk for a study that goes on."""

import hashlib
import json
import time
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, zip_longest
from pathlib import Path

import agents
import romme_env
from agents import ranks
from agents.evaluation.parallel import chunks
from agents.evaluation.runner import Chunk, Evaluator, Progress
from agents.evaluation.tally import Tally
from agents.spec import PlayerSpec
from romme_env.core.files import naming, read_json, write_whole
from romme_env.core.rules import stored_options
from romme_env.players.strategies import as_strategy
from romme_lab.studies.cells import Cell

Tallies = dict[Cell, Tally]

CHUNK_DEALS = {"round": 512, "match": 200}
# About so many rounds make a match, for the progress bar.
ROUNDS_IN = {"round": 1, "match": 15}
SAVE_EVERY = 20.0  # seconds, for cells that are not finished


class CellRunner:
    """A cell's file is named after all that decides its result, so none is ever out of date.

    A cell with a player that has no fingerprint gets no file. Under torchrun, the first rank keeps
    the files.
    """

    def __init__(
        self, evaluator: Evaluator, folder: Path | None, progress: Progress | None
    ) -> None:
        self._evaluator, self._progress = evaluator, progress
        self._folder = folder if ranks.is_first() else None
        self._fingerprint = cache(partial(evaluator.ask, PlayerSpec.fingerprint))
        self._unsaved: set[Cell] = set()
        self._saved_at = time.monotonic()

    def play(self, groups: Sequence[Sequence[Cell]]) -> Tallies:
        """Group after group. A group's cells advance together, so a stop leaves them level."""
        cells, tallies = list(dict.fromkeys(chain(*groups))), self._evaluator.tallies
        new = [cell for cell in cells if cell not in tallies]
        with self._evaluator.ending.playing(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* was not trained on")  # the report says it
            # A rank that has stopped may be the only one, and must not talk to the others.
            if self._evaluator.ending.stop:
                return {cell: tallies.get(cell) or Tally() for cell in cells}
            self._evaluator.admit(one for cell in new for one in cell.lineup)
            stored = ranks.once(lambda: list(map(self._load, new)))
            tallies |= {
                cell: Tally(sums, cell.groups) for cell, sums in zip(new, stored, strict=True)
            }
            done = sum(_rounds(cell, tally.deals) for cell, tally in tallies.items())
            planned = sum(_rounds(cell, cell.deals) for cell in tallies)

            def counted(cell: Cell, deals: range, _: Chunk) -> None:
                nonlocal done
                done += _rounds(cell, len(deals))
                self._unsaved.add(cell)
                if (
                    tallies[cell].deals == cell.deals
                    or time.monotonic() > self._saved_at + SAVE_EVERY
                ):
                    self._save()
                if self._progress:
                    self._progress(done, planned)

            left = {
                cell: range(cell.first, cell.first + cell.deals)[tallies[cell].deals :]
                for cell in cells
            }
            self._evaluator.play(
                [cell for cell in cells if left[cell]], _tasks(groups, left), counted
            )
        self._save()
        return {cell: tallies.get(cell) or Tally() for cell in cells}

    def _load(self, cell: Cell) -> dict[str, list[float]] | None:
        """A damaged file is as good as none."""
        if path := self._path(cell):
            with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
                tally = Tally(sums := read_json(path))
                if tally.deals <= cell.deals and {len(one) for one in sums.values()} == {
                    cell.groups
                }:
                    return sums
        return None

    def _save(self) -> None:
        self._saved_at = time.monotonic()
        while self._unsaved:
            if path := self._path(cell := self._unsaved.pop()):
                sums = self._evaluator.tallies[cell].sums
                with self._evaluator.ending.writing(), naming(path.parent):
                    path.parent.mkdir(exist_ok=True)
                    write_whole(path, json.dumps({n: sums[n].tolist() for n in sums}).encode())

    def _path(self, cell: Cell) -> Path | None:
        if self._folder is None:
            return None
        table, sides = cell.table, list(map(self._fingerprint, cell.lineup))
        sides += [
            as_strategy(one.habit).fingerprint() if one.habit else ""
            for one in (cell.subject, cell.opponents)
        ]
        if None in sides:
            return None
        rules = stored_options(table.rules), table.players, table.episode
        deals = cell.first, cell.deals, cell.seed, cell.stream
        return (
            self._folder / f"{digest(cell.count.__name__, cell.detail, rules, sides, deals)}.json"
        )


def digest(*parts: object) -> str:
    """Of the parts, and of our own code."""
    return hashlib.sha256(json.dumps([_code(), parts]).encode()).hexdigest()[:20]


def _tasks(
    groups: Iterable[Sequence[Cell]], left: dict[Cell, range]
) -> Iterator[tuple[Cell, range]]:
    for group in groups:
        parts = {
            cell: chunks(left.pop(cell), CHUNK_DEALS[cell.table.episode])
            for cell in group
            if cell in left
        }
        for layer in zip_longest(*parts.values()):
            yield from ((cell, deals) for cell, deals in zip(parts, layer, strict=True) if deals)


def _rounds(cell: Cell, deals: int) -> int:
    return deals * ROUNDS_IN[cell.table.episode]


@cache
def _code() -> list[str]:
    packages = (Path(one.__file__ or "").parent.rglob("*.py") for one in (romme_env, agents))
    files = sorted(chain(*packages, Path(__file__).parent.glob("*.py")))
    return [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
