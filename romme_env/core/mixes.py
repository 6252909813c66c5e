"""Several rulesets among the rows of one array."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

import numpy as np

from romme_env.core.observations import rule_inputs
from romme_env.core.rules import Rules
from romme_env.engine.compiler.record import Array

Rows: TypeAlias = Array | slice
ALL = slice(None)


class RuleMix:
    """The methods take `which`: for each row, an index into `rulesets`."""

    def __init__(self, rulesets: Sequence[Rules]) -> None:
        self.rulesets = list(rulesets)
        self.inputs = np.array([rule_inputs(rules) for rules in rulesets])
        # Only the solver of free tables is prepared for its rules, so all others share a workspace.
        is_fixed = np.array([rules.table == "fixed" for rules in rulesets])
        self._workspaces = np.where(is_fixed, is_fixed.argmax(), np.arange(len(rulesets)))
        self._has_one_workspace = len(rulesets) == 1 or bool(is_fixed.all())

    def by_rules(self, which: Array) -> Iterator[tuple[Rules, Rows]]:
        if len(self.rulesets) == 1:
            return iter([(self.rulesets[0], ALL)])
        return ((self.rulesets[index], rows) for index, rows in groups(which))

    def by_workspace(self, which: Array) -> Iterator[tuple[Rules, Rows]]:
        """Groups that one call of the engine can serve, each with rules for its workspace."""
        if self._has_one_workspace:
            return iter([(self.rulesets[0], ALL)])
        return self.by_rules(self._workspaces[which])


def groups(keys: Array) -> Iterator[tuple[int, Rows]]:
    """Each distinct key, and the rows that have it."""
    distinct = np.flatnonzero(np.bincount(keys)).tolist()
    for key in distinct:
        yield key, np.flatnonzero(keys == key) if len(distinct) > 1 else ALL
