"""Each bot against the one below it, and the expert against every fixed way of holding."""

from benchmarks.strength.duels import duel, tables
from benchmarks.support.page import Figures

ROUNDS = 12_000
ROUNDS_FOR_A_SETTING = 6_000
SETTINGS = (
    "open_after=3",
    "open_after=6",
    "wait_for_hand_romme=true",
    "hold_jokers=99",
    "hold_lay_offs=99",
    "hold_melds=99",
)


def measure(scale: float) -> Figures:
    rows = []
    for rules, seats in tables((2,)):
        pairs = (("counter", "greedy"), ("expert", "counter"))
        ladder = [duel(*pair, rules, seats, ROUNDS * scale) for pair in pairs]
        held = {
            setting: duel(
                "expert", f"counter:{setting}", rules, seats, ROUNDS_FOR_A_SETTING * scale
            )
            for setting in SETTINGS
        }
        hardest = min(held, key=lambda setting: float(held[setting].margin.low))
        ahead = f"{sum(result.is_lead for result in held.values())} of {len(held)}"
        cells = [*map(str, ladder), ahead, f"`{hardest}`: {held[hardest]}"]
        rows.append([f"`{rules.preset}`", *cells])
    headers = ["`counter` over `greedy`", "`expert` over `counter`", "settings outscored"]
    note = (
        f"{ROUNDS * scale:,.0f} rounds for each of the first two columns, and "
        f"{ROUNDS_FOR_A_SETTING * scale:,.0f} against each of these settings of `counter`: "
        f"{', '.join(f'`{setting}`' for setting in SETTINGS)}."
    )
    return Figures(["rules", *headers, "the closest setting"], rows, note=note)
