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
from dataclasses import dataclass, replace
from itertools import chain, islice
from multiprocessing.reduction import ForkingPickler
from multiprocessing.sharedctypes import RawArray
from typing import Any, Literal, TypeVar

from agents import ranks
from agents.processes import PROCESS_SIZE, WORKER_ENVIRONMENT, become_worker, starting_workers
from agents.supervision import Clock, Supervisor
from romme_env import InputError, PlayerError
from romme_env.core.errors import whole_number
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

_worker: tuple[Any, Supervisor | None]  # in a worker process: the clocks, and the supervisor


def worker_count(workers: int | None) -> int:
    """None stands for all the cores that this process may use, or a rank's share of them."""
    if workers is not None:
        return whole_number("workers", workers, 1, MOST_WORKERS)
    return ranks.cores()


def chunks(numbers: range, size: int) -> Iterator[range]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def in_order(
    work: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    workers: int | None = None,
    venue: Venue = "threads",
    supervisor: Supervisor | None = None,
) -> Generator[Outcome, None, None]:
    """`map`, only a few tasks ahead of the reader. Closing it drops the rest at once.

    Ranks must all give the same tasks. They take them in turn, and each gets every outcome, which
    must be plain data.
    """
    own_tasks = islice(tasks, ranks.rank(), None, ranks.count())
    workers = worker_count(workers)
    if venue == "processes":
        workers = min(workers, max(1, free_memory() // PROCESS_SIZE // ranks.on_this_machine()))
    first = list(islice(own_tasks, workers))
    run = {"here": _here, "threads": _in_threads, "processes": _in_processes}[venue]
    with closing(run(work, chain(first, own_tasks), max(1, len(first)), supervisor)) as own:
        while True:
            for outcomes in ranks.each(lambda: list(islice(own, 1))):
                if not outcomes:
                    return
                yield outcomes[0]


def _here(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], _: int, supervisor: Supervisor | None
) -> Generator[Outcome, None, None]:
    return (_supervised(work, task, supervisor) for task in tasks)


def _in_threads(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int, _: Supervisor | None
) -> Generator[Outcome, None, None]:
    """Also for one worker, because a thread in compiled code hears no signal."""
    pool = ThreadPoolExecutor(workers)
    try:
        for future in _ahead((pool.submit(work, task) for task in tasks), workers, deque()):
            yield future.result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def _in_processes(
    work: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    workers: int,
    supervisor: Supervisor | None,
) -> Generator[Outcome, None, None]:
    from joblib.externals.loky import ProcessPoolExecutor

    # It renews a worker that has grown, as each does that imports torch.
    warnings.filterwarnings("ignore", "A worker stopped while some jobs were given")
    clocks, others = RawArray(Clock, _TASKS_AHEAD * workers), multiprocessing.active_children()
    setup = os.getpid(), _Inherited(clocks), supervisor
    with starting_workers():
        pool = ProcessPoolExecutor(
            workers, initializer=_begin, initargs=setup, env=WORKER_ENVIRONMENT
        )
    pending: deque[Future[tuple[Outcome, list[str]]]] = deque()

    def submit(number: int, task: Task) -> Future[tuple[Outcome, list[str]]]:
        with nullcontext() if number else starting_workers():
            return pool.submit(_in_worker, work, task, number % len(clocks))

    try:
        futures = (submit(*numbered) for numbered in enumerate(tasks))
        for number, future in enumerate(_ahead(futures, workers, pending)):
            outcome, warned = _awaited(future, clocks[number % len(clocks)])
            for warning in warned:
                warnings.warn(warning, stacklevel=1)
            yield outcome
    except KeyboardInterrupt as interrupt:
        if supervisor is None:  # training saves at this signal
            for child in set(multiprocessing.active_children()).difference(others):
                with suppress(OSError):
                    os.kill(child.pid or 0, signal.SIGINT)
            wait(list(pending)[:workers], _TIME_TO_SAVE)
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
        pool.shutdown(kill_workers=True)


@dataclass
class _Inherited:
    """Shared memory for a new worker. Loky's own pickler does not know how to pass it on."""

    memory: Any

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (bytes(ForkingPickler.dumps(self.memory)),)


def _ahead(
    futures: Iterable[Future[Outcome]], workers: int, pending: deque[Future[Outcome]]
) -> Iterator[Future[Outcome]]:
    """A future stays in `pending` until the reader asks for the next one."""
    for future in futures:
        pending.append(future)
        if len(pending) == _TASKS_AHEAD * workers:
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


def _begin(parent: int, clocks: Any, supervisor: Supervisor | None) -> None:
    global _worker
    become_worker(parent)
    _worker = clocks, supervisor


def _in_worker(work: Callable[[Task], Outcome], task: Task, slot: int) -> tuple[Outcome, list[str]]:
    """Its warnings go along, to be filtered and shown as the caller has set."""
    clocks, supervisor = _worker
    with warnings.catch_warnings(record=True) as warned:
        outcome = _supervised(work, task, supervisor and replace(supervisor, clock=clocks[slot]))
    return outcome, [str(one.message) for one in warned]


def _supervised(
    work: Callable[[Task], Outcome], task: Task, supervisor: Supervisor | None
) -> Outcome:
    with supervisor.watching() if supervisor else nullcontext():
        return work(task)
