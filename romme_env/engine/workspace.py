"""Scratch space for compiled code, which cannot allocate."""

from typing import Annotated

import numpy as np

from romme_env.engine.cards import MAX_CARDS, Counts
from romme_env.engine.compiler.record import Array, Record
from romme_env.engine.hand.distance import Appraisal
from romme_env.engine.melds import Table
from romme_env.engine.planner.mover import Mover
from romme_env.engine.planner.turns import Planner


class Workspace(Record):
    sort_keys: Annotated[Array, np.int64, MAX_CARDS]
    trial: Mover
    counts: Counts
    before: Table
    appraisal: Appraisal
    planner: Planner
