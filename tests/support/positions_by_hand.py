"""Games at positions that a test writes out."""

from romme_env import Game
from romme_env.core.notation import cards_in, counts_of, read_cards, write_cards
from romme_env.core.rules import full_deck, load_rules


def position(rules, hands, options=None, table=(), **keys):
    """`table` lists melds of the last seat, or (owner, meld) pairs."""
    pairs = [(len(hands) - 1, meld) if isinstance(meld, str) else meld for meld in table]
    melds = [{"owner": owner, "cards": cards} for owner, cards in pairs]
    return {"rules": rules, "options": options or {}, "hands": hands, "table": melds} | {
        "turn": 12,
        **keys,
    }


def at(rules, hands, options=None, **keys):
    return Game.from_position(position(rules, hands, options, **keys))


def late(rules, hands, stock, pile, options=None, **keys):
    """The stock is just these cards: all others lie at the bottom of the pile."""
    named = counts_of(read_cards(" ".join([*hands, stock, pile])))
    rest = write_cards(cards_in(full_deck(load_rules(rules, **options or {})) - named))
    return at(rules, hands, options, stock=stock, pile=f"{rest} {pile}", **keys)


def do(game, actions):
    for action in actions.split(", "):
        game.step(action)
    return game
