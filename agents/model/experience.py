"""The rules that an agent was trained on."""

from typing import Any, Literal, NamedTuple, Self

from romme_env import Rules, load_rules
from romme_env.core.options import OPTIONS
from romme_env.core.random_rules import DRAWN
from romme_env.core.rules import spell, unmet_needs, with_options


class Experience(NamedTuple):
    rulesets: list[Rules]
    # Random rules drew from the whole range of each option, or only from its usual values.
    ranges: Literal["whole", "usual"] | None = None

    @classmethod
    def read(cls, header: dict[str, Any]) -> Self:
        """From a checkpoint. One that names no ranges is from before whole ones were drawn."""
        rulesets = [
            with_options(load_rules(one["rules"]), one["options"]) for one in header["rulesets"]
        ]
        drew_rules = header["config"].get("random_rules", 0) > 0
        return cls(rulesets, header.get("ranges", "usual" if drew_rules else None))

    def as_data(self) -> dict[str, Any]:
        rulesets = [{"rules": one.preset, "options": one.model_dump()} for one in self.rulesets]
        return {"rulesets": rulesets, "ranges": self.ranges}

    def unmet(self, rules: Rules) -> list[str]:
        """The options of these rules that training never met, each as `name = value`."""
        acting = [name for name in DRAWN if not unmet_needs(rules, name)]
        # Old checkpoints hold other lengths of a match than the presets. A chosen one counts.
        acting += sorted(rules.overrides().keys() & {"match_rounds", "match_target"})
        if self.ranges == "whole":
            names = []
        elif self.ranges == "usual":
            names = [name for name in acting if not self._is_usual(name, getattr(rules, name))]
        else:
            differences = (
                [name for name in acting if getattr(rules, name) != getattr(known, name)]
                for known in self.rulesets
            )
            names = min(differences, key=len)
        return [f"{name} = {spell(getattr(rules, name))}" for name in names]

    def _is_usual(self, name: str, value: Any) -> bool:
        met = [*OPTIONS[name].usual, *(getattr(one, name) for one in self.rulesets)]
        return name not in DRAWN or bool(OPTIONS[name].choices) or min(met) <= value <= max(met)
