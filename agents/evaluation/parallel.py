"""Work on all cores and ranks, with results in the order of the tasks."""

import multiprocessing
import os
import pickle
import signal
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ThreadPoolExecutor, wait
from contextlib import closing, nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from multiprocessing.reduction import ForkingPickler
from multiprocessing.sharedctypes import RawArray
from typing import Any, Literal, TypeVar

from agents import ranks
from agents.processes import PROCESS_SIZE, WORKER_ENVIRONMENT, become_worker, starting_workers
from agents.supervision import Clock, Files, Supervisor
from romme_env import InputError, PlayerError
from romme_env.core.errors import whole_number
from romme_env.core.files import naming
from romme_env.core.memory import free_memory

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")
# Threads suit the engine and networks, which release the GIL. Python code needs processes, and an
# object that cannot be copied stays here.
Venue = Literal["here", "threads", "processes"]

MOST_WORKERS = 1024
_TASKS_AHEAD = 2  # for each worker
_POLL = 0.2  # seconds
_POLLS_OF_GRACE = 10  # for a worker to stop an overdue call by itself, which also saves the round
_LONG_MOVE = 1.0  # seconds, after which an interrupt names the player
_TIME_TO_SAVE = 10.0  # seconds

_clocks: Any  # in a worker process: one for each task under way


def chunks(numbers: range, size: int) -> Iterator[range]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


class Workers:
    """`count` is by default all the cores that this process may use, or a rank's share of them.

    Processes start when first needed, and serve until `close`, so each imports a module once.
    With a `supervisor`, users' code is watched wherever it runs.
    """

    def __init__(self, count: int | None = None, supervisor: Supervisor | None = None) -> None:
        wanted = ranks.cores() if count is None else count
        self.count, self._supervisor = whole_number("workers", wanted, 1, MOST_WORKERS), supervisor
        self._pool: Any = None

    def in_order(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task], venue: Venue = "threads"
    ) -> Generator[Outcome, None, None]:
        """`map`, only a few tasks ahead of the reader. Closing it drops the rest at once.

        Ranks must all give the same tasks. They take them in turn, and each gets every outcome,
        which must be plain data.
        """
        own_tasks = islice(tasks, ranks.rank(), None, ranks.count())
        with closing(self.on_this_rank(work, own_tasks, venue)) as own:
            while True:
                for outcomes in ranks.each(lambda: list(islice(own, 1))):
                    if not outcomes:
                        return
                    yield outcomes[0]

    def on_this_rank(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task], venue: Venue
    ) -> Generator[Outcome, None, None]:
        run = {"here": self._here, "threads": self._in_threads, "processes": self._in_processes}
        return run[venue](work, tasks)

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)
            self._pool = None

    def _here(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> Generator[Outcome, None, None]:
        for task in tasks:
            with self._supervisor.watching() if self._supervisor else nullcontext():
                outcome = work(task)
            if self._supervisor:
                self._supervisor.check_files({})
            yield outcome

    def _in_threads(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> Generator[Outcome, None, None]:
        """Also for one worker, because a thread in compiled code hears no signal."""
        pool = ThreadPoolExecutor(self.count)
        futures = (pool.submit(work, task) for task in tasks)
        try:
            for future in _ahead(futures, _TASKS_AHEAD * self.count, deque()):
                yield future.result()
        finally:
            pool.shutdown(wait=False, cancel_futures=True)

    def _in_processes(
        self, work: Callable[[Task], Outcome], tasks: Iterable[Task]
    ) -> Generator[Outcome, None, None]:
        if not self._pool:
            self._start()
        clocks, supervisor = self._clocks, self._supervisor
        pending: deque[Future[tuple[Outcome, list[str], Files]]] = deque()
        run = partial(_in_worker, work, supervisor.move_time if supervisor else None)
        futures = (self._pool.submit(run, task, at % len(clocks)) for at, task in enumerate(tasks))
        try:
            for number, future in enumerate(_ahead(futures, len(clocks), pending)):
                outcome, warned, files = _awaited(future, clocks[number % len(clocks)])
                for warning in warned:
                    warnings.warn(warning, stacklevel=1)
                if supervisor:
                    supervisor.check_files(files)
                yield outcome
        except KeyboardInterrupt as interrupt:
            if supervisor is None:  # training saves at this signal
                for child in self._children:
                    with suppress(OSError):
                        os.kill(child.pid or 0, signal.SIGINT)
                wait(list(pending)[: len(self._children)], _TIME_TO_SAVE)
            slowest = max(clocks, key=lambda clock: clock.elapsed)
            if slowest.elapsed > _LONG_MOVE:
                waited = f"{slowest.name} had not answered for {slowest.elapsed:.0f} s"
                interrupt.args = (f"interrupted while {waited}",)
            raise
        except BrokenExecutor as error:
            if names := sorted({clock.name for clock in clocks if clock.began}):
                raise PlayerError(f"the process died in which {' or '.join(names)} ran") from error
            raise InputError("a worker process died, perhaps for lack of memory") from error
        finally:
            if pending:
                self.close()

    def _start(self) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        # It renews a worker that has grown, as each does that imports torch.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
        fitting = free_memory() // PROCESS_SIZE // ranks.on_this_machine()
        count, others = max(1, min(self.count, fitting)), multiprocessing.active_children()
        with naming("worker processes cannot be started"), starting_workers():
            self._clocks = RawArray(Clock, _TASKS_AHEAD * count)
            setup = os.getpid(), _Inherited(self._clocks)
            self._pool = ProcessPoolExecutor(
                count, initializer=_begin, initargs=setup, env=WORKER_ENVIRONMENT
            )
        with starting_workers():  # anew, since the pool's own helper has unblocked the signals
            self._pool.submit(int)
        self._children = set(multiprocessing.active_children()).difference(others)


@dataclass
class _Inherited:
    """Shared memory for a new worker. Loky's own pickler does not know how to pass it on."""

    memory: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (bytes(ForkingPickler.dumps(self.memory)),)


def _ahead(
    futures: Iterable[Future[Outcome]], most: int, pending: deque[Future[Outcome]]
) -> Iterator[Future[Outcome]]:
    """A future stays in `pending` until the reader asks for the next one."""
    for future in futures:
        pending.append(future)
        if len(pending) == most:
            yield pending[0]
            pending.popleft()
    while pending:
        yield pending[0]
        pending.popleft()


def _awaited(future: Future[Outcome], clock: Clock) -> Outcome:
    overdue = 0
    while not wait([future], _POLL).done:
        overdue = overdue + 1 if clock.is_overdue else 0
        if overdue > _POLLS_OF_GRACE:
            raise PlayerError(f"{clock.name} gave {clock.breach}")
    return future.result()


def _begin(parent: int, clocks: Any) -> None:
    global _clocks
    become_worker(parent)
    _clocks = clocks


def _in_worker(
    work: Callable[[Task], Outcome], move_time: float | None, task: Task, slot: int
) -> tuple[Outcome, list[str], Files]:
    """Its warnings go along, to be filtered and shown as the caller has set."""
    supervisor = Supervisor(move_time or 0, _clocks[slot])
    with (
        warnings.catch_warnings(record=True) as warned,
        supervisor.watching() if move_time else nullcontext(),
    ):
        return work(task), [str(one.message) for one in warned], supervisor.files
