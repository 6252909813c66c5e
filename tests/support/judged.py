"""Positions whose legal turns a separate brute-force program has listed."""

import json

import pytest

from tests.support.paths import TESTS

CASES = [
    pytest.param(json.loads(line), id=f"{name}-{number}")
    for name in ("turns", "traps")
    for number, line in enumerate(
        (TESTS / "cases" / f"{name}.jsonl").read_text("utf-8").splitlines(), 1
    )
]


def expected_turns(case):
    return {action: set(map(tuple, ends)) for action, ends in case["turns"].items()}
