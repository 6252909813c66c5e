"""Which multisets of cards split into melds: the question behind every move on a free table.

It is a small integer program. `catalogue` lists the melds that no smaller ones can replace,
`program` states the equations, `simplex` solves them in fractions and `search` in whole melds.
"""

from romme_env.engine.partition.answers import Solver
from romme_env.engine.partition.layout import arrange
from romme_env.engine.partition.solver import best, find, prepare, reach

__all__ = ["Solver", "arrange", "best", "find", "prepare", "reach"]
