"""Why a turn is good or bad, in card terms.

Every reason is a fact of the position. None says what the agent's network has weighed.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from agents.lines import BLIND, Line, after, way_out
from romme_env import CARD_NAMES, Game, View
from romme_env.core.actions import DRAW, KNOCK, PASS, PICKUP
from romme_env.core.language import tr, tr_later
from romme_env.core.notation import cards_of
from romme_env.players.strategies import Facts
from romme_env.players.strategies.outlooks import Outlooks
from romme_lab.common.narration import count_of_cards, without

MOST_REASONS = 3
FURTHEST_HAND_ROMME = 4  # draws; further away, nobody waits for it
SHORT_HAND = 3  # cards

SENTENCES = {
    "forced": tr_later("nothing else is allowed"),
    "goes_out": tr_later("goes out"),
    "hand_romme": tr_later("goes out with a Hand-Rommé"),
    "could_go_out": tr_later("misses going out in this turn"),
    "top_is_joker": tr_later("a joker lies on the pile"),
    "top_melds": tr_later("{card} lies in a meld with your cards"),
    "top_frees_joker": tr_later("{card} frees a joker on the table"),
    "top_lays_off": tr_later("{card} fits a meld on the table"),
    "top_pairs": tr_later("{card} completes no meld"),
    "top_is_useless": tr_later("{card} fits nothing"),
    "passes_up": tr_later("leaves {card} lying, although it fits"),
    "draw_outs": tr_later("outs that the stock may bring: {outs}"),
    "penalty_card": tr_later("knocking costs a penalty card"),
    "thrown_back": tr_later("{card} goes straight back, which wastes the draw"),
    "opens": tr_later("opens, and gets {points} points out of the hand"),
    "sheds": tr_later("gets {points} points out of the hand"),
    "danger": tr_later("an opponent holds only {cards}"),
    "wins_joker": tr_later("wins a joker"),
    "keeps_joker": tr_later("keeps a joker for later"),
    "waits_for_double": tr_later("wait: {draws} from a Hand-Rommé, which counts double"),
    "waits_for_bonus": tr_later("wait: {draws} from a Hand-Rommé, which scores more"),
    "holds_back": tr_later("holds back {points} points that could be laid"),
    "throws_joker": tr_later("throws a joker away"),
    "breaks_meld": tr_later("{card} is taken out of a meld"),
    "feeds_next": tr_later("the next player can use {card} on the table"),
    "spare_twin": tr_later("you hold a second {card}"),
    "useless": tr_later("{card} fits nothing and costs {points}"),
    "unwanted": tr_later("the next player did not want {card} before"),
    "loose": tr_later("{card} is in no meld and costs {points}"),
    "more_outs": tr_later("keeps {outs} outs instead of {others}"),
    "fewer_outs": tr_later("keeps fewer outs: {outs} instead of {others}"),
    "outs": tr_later("outs that are left: {outs}"),
}


class Reason(NamedTuple):
    kind: str  # a key of SENTENCES
    figures: dict[str, Any] = {}  # noqa: RUF012

    def __str__(self) -> str:
        words = dict(self.figures)
        if "cards" in words:
            words["cards"] = count_of_cards(words["cards"])
        if "draws" in words:
            draws = words["draws"]
            words["draws"] = tr("one draw") if draws == 1 else tr("{count} draws", count=draws)
        return tr(SENTENCES[self.kind], **words)


def reasons_for(game: Game, line: Line, other: Line | None = None) -> list[Reason]:
    """The most telling first. `other` is the line that this one is compared with."""
    seat, ended = game.to_move, after(game, line)
    if ended.winner == seat:
        return [Reason("goes_out" if ended.ending == "went_out" else "hand_romme")]
    found = [Reason("could_go_out")] if way_out(game) else []
    found += _of_first_action(game, line)
    if line[-1] not in BLIND:
        drawn, view = after(game, line[:1]) if line[0] == PICKUP else game, ended.view(seat)
        outs, laying = _outs(view), list(_of_laying(drawn.view(), view))
        found += laying[:1]
        if view.rules.final_discard != "none" and view.pile:
            found += _of_discard(drawn.view(), view)
        rival = None if other is None or other[-1] in BLIND else after(game, other).view(seat)
        # After laying other cards, more outs would only mean a larger hand.
        if rival and len(rival.hand) == len(view.hand) and (others := _outs(rival)) != outs:
            kind = "more_outs" if outs > others else "fewer_outs"
            found.append(Reason(kind, {"outs": outs, "others": others}))
        found = [*found, *laying[1:]] or [Reason("outs", {"outs": outs})]
    return found[:MOST_REASONS]


def _of_first_action(game: Game, line: Line) -> Iterator[Reason]:
    view, first = game.view(), line[0]
    if view.phase == "play":
        return
    if len(game.legal_actions()) == 1:
        yield Reason("forced")
        return
    if view.pile and {PICKUP, KNOCK} & set(game.legal_actions()):
        top = _of_top_card(view)
        fits = top.kind not in ("top_pairs", "top_is_useless")
        yield Reason("passes_up", top.figures) if fits and first in (DRAW, PASS) else top
    if first == DRAW:
        yield Reason("draw_outs", {"outs": _outs(view)})
    elif first == KNOCK:
        yield Reason("penalty_card")


def _of_top_card(view: View) -> Reason:
    facts, figures = _facts_of_top_card(view), {"card": view.pile[-1]}
    for fact, kind in (
        ("card_is_joker", "top_is_joker"),
        ("card_melds", "top_melds"),
        ("card_frees_joker", "top_frees_joker"),
        ("card_lays_off", "top_lays_off"),
        ("card_partners", "top_pairs"),
    ):
        if facts[fact][0]:
            return Reason(kind, figures)
    return Reason("top_is_useless", figures)


def _of_laying(drawn: View, ended: View) -> Iterator[Reason]:
    before, later, rules = Facts(Outlooks.of_one(drawn)), Facts(Outlooks.of_one(ended)), drawn.rules
    laid = without(cards_of(ended.table), cards_of(drawn.table))
    taken = without(cards_of(drawn.table), cards_of(ended.table))
    if not laid:
        if not drawn.opened[0] and before["can_open"][0] and before["cards_left"][0]:
            draws = max(int(later["distance"][0]), 1)
            pays = rules.scoring in ("drov", "dskv")
            doubles = rules.hand_romme_doubles and not pays and rules.scoring != "melded"
            if draws <= FURTHEST_HAND_ROMME and (pays or doubles):
                yield Reason("waits_for_double" if doubles else "waits_for_bonus", {"draws": draws})
        if (points := int(before["points_laid"][0])) > 0:
            yield Reason("holds_back", {"points": points})
        return
    points = _points(drawn, laid) - _points(drawn, taken)
    if "*" in taken:
        yield Reason("wins_joker")
    if points > 0:
        yield Reason(
            "sheds" if drawn.opened[0] or not ended.opened[0] else "opens", {"points": points}
        )
    most_jokers = Outlooks.of_one(drawn).before_marks().played_best().marks[0, -1]
    if "*" in ended.hand and laid.count("*") < most_jokers:
        yield Reason("keeps_joker")
    if (cards := int(before["shortest_hand"][0])) <= SHORT_HAND:
        yield Reason("danger", {"cards": cards})


def _of_discard(drawn: View, ended: View) -> Iterator[Reason]:
    card, facts = ended.pile[-1], _facts_of_top_card(ended)
    figures = {"card": card, "points": int(facts["card_points"][0])}
    fits_table = facts["card_lays_off"][0] or facts["card_frees_joker"][0]
    if card == drawn.picked and drawn.rules.pickup != "whole_pile":
        yield Reason("thrown_back", figures)
    elif card == "*":
        yield Reason("throws_joker")
    elif facts["card_feeds_next"][0]:
        yield Reason("feeds_next", figures)
    elif facts["card_melds"][0]:
        yield Reason("breaks_meld", figures)
    elif card in ended.hand:
        yield Reason("spare_twin", figures)
    elif not facts["card_partners"][0] and not fits_table:
        yield Reason("useless", figures)
    elif facts["card_is_unwanted"][0]:
        yield Reason("unwanted", figures)
    else:
        yield Reason("loose", figures)


def _facts_of_top_card(view: View) -> Facts:
    return _facts_of(view, view.pile[-1:])


def _points(view: View, cards: list[str]) -> int:
    return int(_facts_of(view, cards)["card_points"].sum())


def _facts_of(view: View, cards: list[str]) -> Facts:
    numbers = np.array([CARD_NAMES.index(card) for card in cards], np.int64)
    return Facts(Outlooks.of_one(view), np.zeros_like(numbers), numbers)


def _outs(view: View) -> int:
    return int(Outlooks.of_one(view).outs()[0].sum())
