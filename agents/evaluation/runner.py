"""Playing numbered deals in chunks, on all cores, so that whatever stops it keeps what is done."""

import json
import math
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import dataclass, field
from itertools import tee
from numbers import Real
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple, Protocol, Self, TypeAlias, TypeVar

from agents import ranks
from agents.evaluation.parallel import Venue, Workers
from agents.evaluation.tally import Samples, Tally
from agents.signals import deferred_signals
from agents.spec import PlayerSpec
from agents.supervision import DEFAULT_MOVE_TIME, Supervisor, seeded_globals
from romme_env import InputError, PlayerError
from romme_env.core.errors import quoted
from romme_env.core.jobs import load_engine

Progress: TypeAlias = Callable[[int, int], None]  # the work done, and the work planned


class Chunk(NamedTuple):
    """What some deals gave. It is plain data, because ranks exchange it."""

    samples: Samples
    records: Sequence[Sequence[dict[str, Any]]] = ()  # by deal and replay, for its first deals


class Job(Protocol):
    """Something to count on numbered deals. Equal jobs share a tally."""

    @property
    def lineup(self) -> Sequence[PlayerSpec]: ...

    @property
    def seed(self) -> int: ...

    def play_chunk(self, deals: range) -> Chunk:
        """With players that it builds anew, so that no chunk depends on another."""


AnyJob = TypeVar("AnyJob", bound=Job)
Answer = TypeVar("Answer")
_built: set[str] = set()  # the names of users' players that this process has built


@dataclass
class Ending:
    """What kept a measurement from finishing, and which of its files could not be written."""

    stop: BaseException | None = None
    unwritten: list[str] = field(default_factory=list)

    @property
    def cause(self) -> str | None:
        """None if nothing is missing."""
        stopped = [str(self.stop) or "interrupted"] if self.stop else []
        return "; ".join([*stopped, *dict.fromkeys(self.unwritten)]) or None

    @contextmanager
    def playing(self) -> Iterator[None]:
        """A signal, a player's fault or the loss of a rank ends only this block."""
        try:
            yield
        except (KeyboardInterrupt, InputError, ConnectionError) as error:
            self.stop = self.stop or error

    @contextmanager
    def uninterrupted(self) -> Iterator[None]:
        """A signal lets the block finish, and is noted as the stop."""
        try:
            with deferred_signals() as signalled:
                yield
            if signalled.is_set():
                raise KeyboardInterrupt
        except KeyboardInterrupt as interrupt:
            self.stop = self.stop or interrupt

    @contextmanager
    def writing(self) -> Iterator[None]:
        """A file that fails costs neither the result nor another file."""
        try:
            with self.uninterrupted():
                yield
        except InputError as error:
            self.unwritten.append(str(error))

    def check(self, result: object = None) -> None:
        """Raises the cause, if there is one, with what was measured as its `result`."""
        if self.cause:
            error = self.stop or InputError()
            error.args, error.result = (self.cause,), result  # type: ignore[attr-defined]
            raise error


class Evaluator:
    """One measurement: its workers, its watch over users' code, its tallies and its ending."""

    def __init__(self, workers: int | None = None, move_time: float = DEFAULT_MOVE_TIME) -> None:
        supervisor = Supervisor(positive("the move time", move_time, "seconds"))
        self.workers, self.ending = Workers(workers, supervisor), Ending()
        self.tallies: dict[Any, Tally] = {}  # by job
        self._admitted: dict[int, PlayerSpec] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.workers.close()

    def admit(self, players: Iterable[PlayerSpec]) -> None:
        """Reads the players' files, and refuses a bad player before any work."""
        for player in players:
            if id(player) not in self._admitted:
                player.read_files()
                self.ask(_check, player)
                self._admitted[id(player)] = player

    def ask(self, question: Callable[[PlayerSpec], Answer], player: PlayerSpec) -> Answer:
        """A user's code answers where it plays, and so from the same modules."""
        venue = _venue([player]) if player.runs_code else "here"
        (answer,) = self.workers.on_this_rank(question, [player], venue)
        return answer

    def play(
        self,
        jobs: Sequence[AnyJob],
        tasks: Iterable[tuple[AnyJob, range]],
        counted: Callable[[AnyJob, range, Chunk], bool | None] = lambda *_: None,
    ) -> None:
        """Adds each task's deals to its job's tally, in order, until `counted` returns True.

        The tasks must not depend on the number of workers. If anything else stops the play,
        `ending` says what, and later calls play nothing.
        """
        if self.ending.stop:
            return
        tasks, given = tee(tasks)
        venue = _venue([player for job in jobs for player in job.lineup])
        with self.ending.playing():
            played = self.workers.in_order(_play, given, venue)
            with closing(played):
                for (job, deals), (count, chunk, fault) in zip(tasks, played, strict=False):
                    if count:
                        deals, chunk = deals[:count], Chunk(*chunk)
                        tally = self.tallies.get(job) or Tally()
                        self.tallies[job] = tally.plus(deals, chunk.samples)
                        if (counted(job, deals, chunk) or self.ending.stop) and not fault:
                            break
                    if fault:
                        raise _saved(*fault)


def positive(name: str, value: Any, unit: str) -> float:
    if isinstance(value, bool) or not (isinstance(value, Real) and 0 < float(value) < math.inf):
        raise InputError(f"{name} must be a number of {unit} above 0, not {quoted(value)}")
    return float(value)


def _check(player: PlayerSpec) -> None:
    if player.runs_code:
        load_engine()  # it may call any part, and must not be timed while that compiles
    _built.add(player.name)
    player.build()


def _venue(players: list[PlayerSpec]) -> Venue:
    if any(player.is_object for player in players):
        return "here"
    return "processes" if any(player.needs_process for player in players) else "threads"


def _play(task: tuple[Job, range]) -> tuple[int, tuple[Any, ...], tuple[Any, ...] | None]:
    """How many of the deals were played, their chunk, and any fault's message and record.

    The deals of a chunk are played side by side, so those before a fault are played again.
    """
    (job, deals), fault = task, None
    while deals:
        try:
            return len(deals), tuple(_seeded(job, deals)), fault
        except PlayerError as error:
            fault = str(error), error.record
            if error.deal not in deals or isinstance(error.__cause__, TimeoutError):
                break
            deals = range(deals.start, error.deal or 0)
    return 0, (), fault


def _seeded(job: Job, deals: range) -> Chunk:
    """The global generators belong to all threads, so they are seeded only for users' code."""
    own_code = [player for player in job.lineup if player.runs_code]
    for player in own_code:
        if "torch" not in sys.modules and player.name not in _built:
            _built.add(player.name)
            player.build()  # which may import it
    had_torch = "torch" in sys.modules
    with seeded_globals(job.seed, deals[0]) if own_code else nullcontext():
        chunk = job.play_chunk(deals)
    return _seeded(job, deals) if own_code and not had_torch and "torch" in sys.modules else chunk


def _saved(message: str, record: dict[str, Any] | None) -> PlayerError:
    """The fault, with the name of its round's file. No earlier file is overwritten."""
    if record and ranks.is_first():
        try:
            with NamedTemporaryFile(
                "w", dir=".", prefix="fault-", suffix=".json", delete=False
            ) as file:
                json.dump(record, file, indent=1)
            message += f"\nThe round up to there is saved in {os.path.basename(file.name)}"
        except OSError as failure:
            message += f"\nThe round could not be saved in this folder: {failure.strerror}"
    error = PlayerError(message)
    error.record = record
    return error
