"""What a run changes about its process for as long as it trains."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch

from romme_env import InputError


@contextmanager
def failed_writes(folder: Path) -> Iterator[None]:
    """TensorBoard's thread prints a traceback, and its next call raises the same error here."""
    former = threading.excepthook
    threading.excepthook = lambda fault: isinstance(fault.exc_value, OSError) or former(fault)
    try:
        yield
    except ConnectionError:
        raise
    except OSError as error:
        raise InputError(
            f"{folder}: {error.strerror or error}. The last checkpoint is kept for --resume"
        ) from None
    finally:
        threading.excepthook = former


@contextmanager
def one_thread() -> Iterator[None]:
    """Sums then round alike whatever the number of cores, and the network is too small for more."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
