"""Whether any single change frees two-player `royal` of both its stalls and its Hand-Rommés."""

import warnings

from agents import load_player
from agents.statistics import rate
from benchmarks.strength.duels import SEED
from benchmarks.support.measuring import on_two_cores
from benchmarks.support.page import Figures
from romme_env import Rules, load_rules, play_deals
from romme_lab.reports.rule_verdicts import DEGENERATE
from romme_lab.studies.cells import Setting
from romme_lab.studies.questions.suggestion import single_changes

SCREENING_ROUNDS, ROUNDS, SHOWN = 6, 100, 4
_MEASURES = ("turn_limit_rate", "hand_romme_rate", "no_winner_rate")


def counts(rules: Rules, rounds: int, stream: str) -> list[int]:
    """The rounds of the agent's self-play that count towards each of `_MEASURES`."""
    with warnings.catch_warnings(action="ignore"):
        agent = load_player("pretrained")
        played = play_deals([agent], [[0, 0]], rounds, rules, seed=SEED, stream=stream)
    flags = played.turns >= rules.turn_limit, played.hand_romme, ~played.won.any(axis=-1)
    return [int(one.sum()) for one in flags]


def excess(found: list[int], rounds: int) -> float:
    """How far the shares lie above those at which play degenerates."""
    pairs = zip(found, _MEASURES, strict=True)
    return sum(max(count / rounds - DEGENERATE[name][0], 0) for count, name in pairs)


def measure(scale: float) -> Figures:
    royal = Setting(rules=load_rules("royal"), name="royal", players=2, change="none")
    changes, rounds = single_changes(royal), max(2, round(ROUNDS * scale))
    screened = on_two_cores(counts, [(one.rules, SCREENING_ROUNDS, "tuning") for one in changes])
    order = sorted(range(len(changes)), key=lambda at: excess(screened[at], SCREENING_ROUNDS))
    shown = [royal, *(changes[at] for at in order[:SHOWN])]
    found = on_two_cores(counts, [(one.rules, rounds, "tournament") for one in shown])
    rows = [
        [
            f"`{one.change}`",
            *(rate(count, rounds).text(lambda x: f"{100 * x:.0f}") for count in own),
        ]
        for one, own in zip(shown, found, strict=True)
    ]
    note = (
        f"All {len(changes)} single changes got {SCREENING_ROUNDS} rounds, "
        f"and the best {SHOWN} then {rounds} new ones."
    )
    return Figures(["change", "% at the turn limit", "% Hand-Rommé", "% no winner"], rows, note)
