"""The options as a network's inputs: choices one-hot, numbers divided by their unit."""

from typing import NamedTuple

from romme_env.engine.options import OPTIONS

# More than there are inputs, so that a new option changes no shape.
RULE_SLOTS = 128
LARGEST_RULE_INPUT = 5


class RuleInput(NamedTuple):
    option: str
    choice: str | None
    unit: int
    since: int

    @property
    def name(self) -> str:
        return self.option if self.choice is None else f"{self.option}={self.choice}"


def _inputs() -> list[RuleInput]:
    inputs = []
    for name, option in OPTIONS.items():
        if option.choices:
            for value, member in option.choices.items():
                inputs.append(RuleInput(name, value, 1, max(option.since, member.since)))
        elif option.unit:
            inputs.append(RuleInput(name, None, option.unit, option.since))
    return sorted(inputs, key=lambda one: one.since)  # so that none ever moves


RULE_INPUTS = _inputs()
