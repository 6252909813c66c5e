"""From cards that are put somewhere to the orders that this can mean."""

from contextlib import suppress

from romme_env import InputError
from romme_env.core.language import tr
from romme_lab.common.narration import without
from romme_lab.playing import fitting
from romme_lab.playing.draft import Draft
from romme_lab.playing.own_turn import Order


def new_melds(draft: Draft, cards: list[str]) -> dict[str, Order]:
    """By its words, an order for each thing that the jokers can stand for."""
    melds = fitting.readings("", cards, draft.game.rules)
    return {tr("meld {meld}", meld=meld): Order("meld", meld.split()) for meld in melds}


def on_meld(draft: Draft, cards: list[str], number: int) -> dict[str, Order]:
    """A swap, and each way to lay the cards off."""
    rules, meld, orders = draft.game.rules, draft.melds[number - 1], {}
    if rules.table != "fixed" or rules.swap_from != "never":
        with suppress(InputError):
            draft.swap(cards, str(number))
            words = tr("swap {cards} in {meld}", cards=" ".join(cards), meld=meld)
            orders[words] = Order("swap", cards, str(number))
    for grown in fitting.readings(meld, cards, rules):
        added = without(grown.split(), meld.split())
        words = tr("add {cards} to {meld}", cards=" ".join(added), meld=meld)
        orders[words] = Order("add", added, str(number))
    return orders
