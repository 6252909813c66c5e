"""How one ruleset differs from another, in a few words for each option."""

from pathlib import Path

from romme_env import Rules
from romme_env.core.files import read_toml
from romme_env.core.options import OPTIONS
from romme_env.core.rules import spell
from romme_lab.rulebook.explain import describe

PHRASES = read_toml(Path(__file__).with_name("phrases.toml"))


def changes_in_words(before: Rules, after: Rules) -> list[str]:
    """As in "4 jokers instead of 6". The limits on players change no game, and are left out."""
    changes = []
    for option in OPTIONS:
        old, new = getattr(before, option), getattr(after, option)
        if new is None or old == new or option in ("min_players", "max_players"):
            continue
        phrases = PHRASES.get(option, {})
        if "N" not in phrases:
            changes.append(phrases.get(spell(new)) or describe(after, option)["text"].rstrip("."))
            continue
        phrase = phrases.get(str(new), phrases["N"].format(f"{new:,}"))
        # A 0 is no amount where it has a phrase of its own, but switches the rule off.
        are_amounts = old is not None and not ("0" in phrases and 0 in (old, new))
        changes.append(f"{phrase} instead of {old:,}" if are_amounts else phrase)
    return changes
