"""Which multisets of cards split into melds: the question behind every move on a free table.

It is a small integer program. `catalogue` lists the melds that no smaller ones can replace,
`candidates` those that the cards can form, and `program` states the equations. `simplex` and
`pricing` solve them in fractions, `search` in whole melds, and `answers` puts the questions.
"""

from romme_env.engine.partition.answers import Solver
from romme_env.engine.partition.layout import arrange
from romme_env.engine.partition.solver import best, find, reach, ruleset_of, switch_to

__all__ = ["Solver", "arrange", "best", "find", "reach", "ruleset_of", "switch_to"]
