"""Writes that really fail."""

from contextlib import contextmanager

import pytest


@contextmanager
def full_disk(room=0):
    """No file may grow beyond so many bytes. Use capsys with it, which captures in memory."""
    resource = pytest.importorskip("resource")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
