"""From cards that are put somewhere to the drafts that this can mean, by their words."""

from romme_env import InputError
from romme_env.core.language import tr
from romme_lab.common.narration import laying_steps
from romme_lab.turns import fitting
from romme_lab.turns.draft import Draft


def new_melds(draft: Draft, cards: list[str]) -> dict[str, Draft]:
    """One for each thing that the jokers can stand for."""
    melds = fitting.readings("", cards, draft.game.rules)
    if len(melds) < 2:
        return {"": draft.meld(melds[0].split() if melds else cards)}
    found, refusals = {}, []
    for meld in melds:
        try:
            found[tr("meld {meld}", meld=meld)] = draft.meld(meld.split())
        except InputError as refusal:  # as the first meld of a whole pile
            refusals.append(refusal)
    if not found:
        raise refusals[0]
    return found


def on_meld(draft: Draft, cards: list[str], number: int) -> dict[str, Draft]:
    """Each way to free the meld's jokers with these cards, and each way to lay them off."""
    draft.check_held(cards)
    rules, meld = draft.game.rules, draft.melds[number - 1]
    grown = fitting.swaps(meld, cards, rules) + fitting.readings(meld, cards, rules)
    as_fixed = rules.model_copy(update={"table": "fixed"})  # whose words know of swaps
    return {
        ", ".join(laying_steps([meld], [one], as_fixed)): draft.changed(number - 1, [one])
        for one in grown
    } or {"": draft.add(cards, str(number))}
