"""Dealing a round from a seed."""

from typing import NamedTuple

import numpy as np

from romme_env.core import rounds
from romme_env.core.arrays import Array
from romme_env.core.rounds import FIRST
from romme_env.core.rules import Rules
from romme_env.core.workspaces import workspace
from romme_env.engine import calls


class Deal(NamedTuple):
    """What decides the cards of a round, or of every round of a match."""

    stream: str
    seed: int
    number: int = 0


def deal(rules: Rules, state: Array, source: Deal) -> None:
    stream, numbers = rounds.stream_number(source.stream), np.array([source.number])
    calls.deal(workspace(rules), state, FIRST, stream, source.seed, numbers)
    rounds.step_first(rules, state)
