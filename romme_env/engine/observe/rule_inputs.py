"""The options as a network's inputs: choices one-hot, numbers divided by their unit."""

from typing import NamedTuple

from romme_env.engine.options import OPTIONS

# More than there are inputs, so that a new option changes no shape.
RULE_SLOTS = 128
LARGEST_RULE_INPUT = 5
# The plain observation has no room for these. They follow all others in this order, and a new
# option or value joins them at the end, so that no input ever moves.
BEYOND_PLAIN = (
    "swap_from=never",
    "pickup=after_opening",
    "scoring=transfer",
    "opening_clean_run",
    "ace_penalty",
    "unopened_penalty",
    "cut_cards",
)


class RuleInput(NamedTuple):
    option: str
    choice: str | None
    unit: int

    @property
    def name(self) -> str:
        return self.option if self.choice is None else f"{self.option}={self.choice}"


def _inputs() -> list[RuleInput]:
    inputs = []
    for name, option in OPTIONS.items():
        if option.choices:
            inputs += [RuleInput(name, value, 1) for value in option.choices]
        elif option.unit:
            inputs.append(RuleInput(name, None, option.unit))
    by_name = {one.name: one for one in inputs}
    beyond = [by_name.pop(name) for name in BEYOND_PLAIN]
    return [*by_name.values(), *beyond]


RULE_INPUTS = _inputs()
