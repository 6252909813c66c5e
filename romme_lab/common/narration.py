"""Moves in words, as `romme play` takes them."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from agents.lines import Move, is_mark, marks_for, play
from romme_env import Game, Rules, Turn, View, action_name
from romme_env.core import actions
from romme_env.core.errors import printable
from romme_env.core.language import tr, tr_later
from romme_env.core.notation import cards_of, read_meld, write_meld
from romme_env.game.records import MatchRecord, RoundRecord

ENDING_WORDS = {
    "went_out": tr_later("{name} went out"),
    "hand_romme": tr_later("{name} went out with a Hand-Rommé"),
    "pure_hand_romme": tr_later("{name} went out with a pure Hand-Rommé"),
    "super_romme": tr_later("{name} went out with a Super-Rommé"),
    "empty_stock": tr_later("The stock ran out, so nobody won"),
    "turn_limit": tr_later("The turn limit was reached, so nobody won"),
}
_YOUR_ENDINGS = {
    "went_out": tr_later("You went out"),
    "hand_romme": tr_later("You went out with a Hand-Rommé"),
    "pure_hand_romme": tr_later("You went out with a pure Hand-Rommé"),
    "super_romme": tr_later("You went out with a Super-Rommé"),
}
ACTION_WORDS = {
    "draw": tr_later("draw"),
    "pickup": tr_later("pickup"),
    "knock": tr_later("knock"),
    "pass": tr_later("pass"),
    "super-romme": tr_later("super-romme"),
    "play": tr_later("play {card}"),
    "take": tr_later("take {card}"),
    "play-best": tr_later("play all that fit"),
    "discard": tr_later("discard {card}"),
    "end": tr_later("end"),
}
YOU = tr_later("you")


def action_in_words(action: int) -> str:
    verb, _, card = action_name(action).partition(" ")
    return tr(ACTION_WORDS[verb], card=card)


def count_of_cards(count: int) -> str:
    return tr("1 card") if count == 1 else tr("{count} cards", count=count)


def narrate(action: int, before: View, after: View) -> list[str]:
    """What everyone sees of an action, which is nothing for a mark."""
    if is_mark(action):
        return []
    if action == actions.PICKUP:
        top, count = before.pile[-1], len(before.pile)
        if before.rules.pickup == "whole_pile" and count > 1:
            return [tr("pick up the whole pile, {count} cards with {card}", count=count, card=top)]
        return [tr("pick up {card}", card=top)]
    if action == actions.KNOCK:
        return [tr("knock for {card}", card=before.pile[-1])]
    if action < actions.SUPER_ROMME:
        return [tr("take the tax") if is_tax(action, before, after) else action_in_words(action)]
    if action == actions.SUPER_ROMME:
        return [tr("super-romme with {melds}", melds=listed(after.table[len(before.table) :]))]
    return laying_steps(before.table, after.table, before.rules) + _ending(action, before, after)


def retell(action: int, before: View, after: View) -> dict[str, Any]:
    """For a page: as `narrate`, but a rebuilt table is one step, with before and after."""
    old, new, rules = before.table, after.table, before.rules
    if action < actions.DISCARD or not _trace(old, new, rules)[1]:
        return {"words": narrate(action, before, after), "rebuilt": None}
    played = " ".join(without(cards_of(new), cards_of(old)))
    rebuild = (
        tr("rebuild the table with {cards}", cards=played) if played else tr("rebuild the table")
    )
    return {
        "words": [rebuild, *_kept(old, new, rules), *_ending(action, before, after)],
        "rebuilt": {"before": without(old, new), "after": without(new, old)},
    }


def describe_line(game: Game, line: Iterable[Move]) -> dict[str, Any]:
    """A line of the seat to move, as advice and `romme serve` give it. The game stays as it is."""
    trial, seat, steps, taken = game.copy(), game.to_move, [], list[int]()
    for move in line:
        before = trial.view(seat)
        if isinstance(move, Turn):
            taken += marks_for(trial, move.table)
        play(trial, [move])
        taken.append(trial.actions()[-1])
        steps += narrate(taken[-1], before, trial.view(seat))
    names, view = [action_name(action) for action in taken], trial.view(seat)
    return {
        "steps": steps,
        "actions": names,
        "table": view.table,
        "discard": names[-1].removeprefix("discard ") if names[-1].startswith("discard") else None,
        "goes_out": view.winner == 0,
    }


def is_tax(action: int, before: View, after: View) -> bool:
    payer = before.to_move - 1
    return action == actions.DRAW and after.hand_sizes[payer] < before.hand_sizes[payer]


def ending_in_words(game: Game, names: list[str]) -> str:
    """`names` are by seat."""
    name, ending = "" if game.winner is None else names[game.winner], str(game.ending)
    return tr(_YOUR_ENDINGS[ending]) if name == tr(YOU) else tr(ENDING_WORDS[ending], name=name)


def match_ending_in_words(winners: list[int], names: list[str]) -> str:
    if [names[player] for player in winners] == [tr(YOU)]:
        return tr("You win the match.")
    if len(winners) > 1:
        return tr("The match is tied: {names}.", names=listed(names[one] for one in winners))
    return tr("The match goes to {name}.", name=names[winners[0]])


def turn_title(round_number: int | None, turn: int) -> str:
    """Both count from 0. A lone round has no number."""
    if round_number is None:
        return tr("Turn {turn}", turn=turn + 1)
    return tr("Round {round}, turn {turn}", round=round_number + 1, turn=turn + 1)


def listed(things: Iterable[str]) -> str:
    return tr(" and ").join(things)


def names_in(record: RoundRecord | MatchRecord) -> list[str]:
    """By player."""
    unnamed = (
        tr_later("player {number}")
        if isinstance(record, MatchRecord)
        else tr_later("seat {number}")
    )
    return told_apart(record.players or [tr(unnamed, number=one) for one in range(record.people)])


def told_apart(names: list[str]) -> list[str]:
    """Numbers the players who share a name."""
    names = [tr(YOU) if name == YOU else printable(name) for name in names]
    return [
        f"{name} {names[: place + 1].count(name)}" if names.count(name) > 1 else name
        for place, name in enumerate(names)
    ]


def laying_steps(old: list[str], new: list[str], rules: Rules) -> list[str]:
    """In an order in which each step has the cards that it needs."""
    grown, broken, fresh = _trace(old, new, rules)
    swaps, additions = [], []
    for before, after in grown:
        swapped, between = _swapped(before, after, rules)
        if swapped:
            swaps.append(tr("swap {cards} in {meld}", cards=" ".join(swapped), meld=before))
        if added := without(after.split(), between.split()):
            additions.append(tr("add {cards} to {meld}", cards=" ".join(added), meld=between))
    return [
        *(tr("break up {meld}", meld=meld) for meld in broken),
        *swaps,
        *(tr("meld {meld}", meld=meld) for meld in fresh),
        *additions,
        *_kept(old, new, rules),
    ]


def without(these: list[str], those: list[str]) -> list[str]:
    return list((Counter(these) - Counter(those)).elements())


def _kept(old: list[str], new: list[str], rules: Rules) -> list[str]:
    if not (cards := " ".join(without(cards_of(old), cards_of(new)))):
        return []
    return [
        tr("rob {cards}", cards=cards) if rules.table == "rob" else tr("keep {cards}", cards=cards)
    ]


def _ending(action: int, before: View, after: View) -> list[str]:
    is_first_meld = action == actions.END and after.turn == before.turn  # of a whole pile
    return [] if is_first_meld else [action_in_words(action)]


def _trace(
    old: list[str], new: list[str], rules: Rules
) -> tuple[list[tuple[str, str]], list[str], list[str]]:
    """The melds that grew with what they became, those broken up, and the new ones."""
    if rules.table == "fixed":  # the engine keeps the melds in their order
        return list(zip(old, new, strict=False)), [], new[len(old) :]
    grown, broken, fresh = [], [], without(new, old)
    for meld in without(old, new):
        if larger := next((one for one in fresh if not without(meld.split(), one.split())), None):
            grown.append((meld, larger))
            fresh.remove(larger)
        else:
            broken.append(meld)
    return grown, broken, fresh


def _swapped(before: str, after: str, rules: Rules) -> tuple[list[str], str]:
    """The cards that freed a joker, and the meld with nothing else changed."""
    words, cards = before.split(), []
    naturals = [word for word in without(after.split(), words) if word[0] != "*"]
    for joker in without(words, after.split()):
        cards.append(joker[1:] if joker[1:] in naturals else naturals[0])
        naturals.remove(cards[-1])
        words[words.index(joker)] = cards[-1]
    return cards, write_meld(read_meld(" ".join(words), rules), rules) if cards else before
