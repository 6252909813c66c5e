"""A drive that cannot lock files, as some network drives and shared folders."""

import os

import pytest


def without_flock(monkeypatch, number):
    """`flock` fails with this error number. None leaves it working."""

    def flock(*_):
        raise OSError(number, os.strerror(number))

    if number:
        monkeypatch.setattr(pytest.importorskip("fcntl"), "flock", flock)
