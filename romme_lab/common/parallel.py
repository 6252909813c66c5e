"""Work on all cores and ranks, with results in the order of the tasks."""

import multiprocessing
import signal
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import (
    BrokenExecutor,
    Executor,
    Future,
    ProcessPoolExecutor,
    ThreadPoolExecutor,
)
from contextlib import closing
from itertools import islice
from typing import TypeVar

from agents import ranks
from romme_env.core.errors import InputError, whole_number

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

MOST_WORKERS = 1024


def worker_count(workers: int | None) -> int:
    """None stands for all the cores that this process may use, or a rank's share of them."""
    if workers is not None:
        return whole_number("workers", workers, 1, MOST_WORKERS)
    return ranks.cores()


def in_order(
    work: Callable[[Task], Outcome],
    tasks: Iterable[Task],
    workers: int | None = None,
    *,
    processes: bool = False,
) -> Generator[Outcome, None, None]:
    """`map`, only a few tasks ahead of the reader. Closing it drops the rest.

    Threads suit the engine and networks, which release the GIL. Python code needs `processes`.
    Ranks must all give the same tasks. They take them in turn, and each gets every outcome.
    """
    own_tasks = islice(tasks, ranks.rank(), None, ranks.count())
    with closing(_on_cores(work, own_tasks, worker_count(workers), processes)) as own:
        while True:
            for outcomes in ranks.each(lambda: list(islice(own, 1))):
                if not outcomes:
                    return
                yield outcomes[0]


def _on_cores(
    work: Callable[[Task], Outcome], tasks: Iterable[Task], workers: int, processes: bool
) -> Generator[Outcome, None, None]:
    if workers == 1:
        yield from map(work, tasks)
        return
    pool: Executor = (
        ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _prepare_process)
        if processes
        else ThreadPoolExecutor(workers)
    )
    earlier = set(multiprocessing.active_children())
    pending: deque[Future[Outcome]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) >= 2 * workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    except KeyboardInterrupt:
        # A task can take minutes, and the signal may have reached this process alone.
        for child in set(multiprocessing.active_children()) - earlier if processes else ():
            child.terminate()
        raise
    except BrokenExecutor as error:
        raise InputError(
            "a worker process died. A script must start the work under "
            '`if __name__ == "__main__":`; with one worker, the cause shows directly'
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def chunks(numbers: range, size: int) -> Iterable[range]:
    return (numbers[start : start + size] for start in range(0, len(numbers), size))


def _prepare_process() -> None:
    sys.stdout = sys.stderr  # stdout may be reserved for JSON
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
