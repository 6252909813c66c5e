"""Each reason of advice is checked by playing it out, or by the brute-force referee."""

from collections import Counter
from functools import cache
from itertools import combinations

import pytest

from agents.lines import after, laying_all
from agents.search.candidates import candidates, in_turn
from romme_env import CARD_NAMES, Bot, Game, action_id, load_rules
from romme_env.core.notation import cards_of
from romme_lab.advice import advise
from romme_lab.advice.reasons import SENTENCES, reasons_for
from romme_lab.turns import fitting
from tests.referee.cards import bag, rank_of, rank_points, read_cards
from tests.referee.layouts import groups, priced_melds
from tests.support.positions_by_hand import at, do


@cache
def melded(cards, rules):
    """The most of these cards that new melds can take."""
    hand = bag(read_cards(" ".join(cards)))
    melds = priced_melds(hand, rules.model_dump())
    return len(hand) - min(len(rest) for _, rest in groups(melds, hand))


def joins_hand(card, view):
    return melded((*view.hand, card), view.rules) > melded(tuple(view.hand), view.rules)


def lays_off(card, view):
    return any(fitting.readings(meld, [card], view.rules) for meld in view.table)


def frees_joker(card, view):
    return any(fitting.swaps(meld, [card], view.rules) for meld in view.table)


def outs(view):
    def is_out(card):
        fits = view.opened[0] and (lays_off(card, view) or frees_joker(card, view))
        return fits or joins_hand(card, view)

    return sum(count * is_out(card) for card, count in Counter(view.unseen).items() if card != "*")


def points(cards, rules):
    numbers = read_cards(" ".join(cards))
    return sum(rules.joker_penalty if one == 52 else rank_points(rank_of(one)) for one in numbers)


def has_partner(card, view):
    """Whether some third card would make a meld of it and another card of the hand."""
    pairs = [(card, other) for other in view.hand if other not in ("*", card)]
    return any(melded((*pair, third), view.rules) for pair in pairs for third in CARD_NAMES[:-1])


def holds(kind, figures, game, line, other):
    before, ended = game.view(), after(game, line)
    view, card, rules = ended.view(game.to_move), figures.get("card"), game.rules
    drawn = after(game, line[:1]) if line[0] == action_id("pickup") else game
    laid = list((Counter(cards_of(view.table)) - Counter(cards_of(before.table))).elements())
    taken = list((Counter(cards_of(before.table)) - Counter(cards_of(view.table))).elements())
    most = after(drawn, laying_all(drawn)).view()
    checks = {
        "forced": lambda: len(game.legal_actions()) == 1,
        "goes_out": lambda: view.winner == 0,
        "hand_romme": lambda: view.winner == 0 and not before.opened[0],
        "could_go_out": lambda: any(
            after(game, one).winner == game.to_move
            for one in in_turn(candidates(game, Bot("greedy"), 1))
        ),
        "top_is_joker": lambda: before.pile[-1] == "*",
        "top_melds": lambda: melded((*before.hand, card), rules) >= 3 and card == before.pile[-1],
        "top_frees_joker": lambda: frees_joker(card, before),
        "top_lays_off": lambda: lays_off(card, before),
        "top_pairs": lambda: not joins_hand(card, before),
        "top_is_useless": lambda: not (has_partner(card, before) or lays_off(card, before)),
        "passes_up": lambda: card == before.pile[-1] and line[0] != action_id("pickup"),
        "draw_outs": lambda: figures["outs"] == outs(before),
        "penalty_card": lambda: len(view.hand) == len(before.hand) + 2,
        "thrown_back": lambda: before.pile[-1] == view.pile[-1] == card,
        "opens": lambda: view.opened[0] > before.opened[0] and checks["sheds"](),
        "sheds": lambda: figures["points"] == points(laid, rules) - points(taken, rules),
        "danger": lambda: figures["cards"] == min(before.hand_sizes[1:]),
        "wins_joker": lambda: "*" in taken,
        "keeps_joker": lambda: "*" in view.hand and laid.count("*") < most.played.count("*"),
        "waits_for_double": lambda: rules.hand_romme_doubles and not view.opened[0],
        "waits_for_bonus": lambda: rules.scoring == "drov" and not view.opened[0],
        "holds_back": lambda: (
            not laid and figures["points"] == points(most.played, rules) - points(most.taken, rules)
        ),
        "throws_joker": lambda: view.pile[-1] == "*",
        "breaks_meld": lambda: melded((*view.hand, card), rules) >= 3,
        "feeds_next": lambda: view.opened[1] and (lays_off(card, view) or frees_joker(card, view)),
        "spare_twin": lambda: card in view.hand,
        "useless": lambda: (
            not (has_partner(card, view) or lays_off(card, view)) and checks["loose"]()
        ),
        "unwanted": lambda: card in view.discards[1] + view.refusals[1],
        "loose": lambda: not joins_hand(card, view) and figures["points"] == points([card], rules),
        "more_outs": lambda: checks["fewer_outs"]() and figures["outs"] > figures["others"],
        "fewer_outs": lambda: (
            (figures["outs"], figures["others"])
            == (outs(view), outs(after(game, other).view(game.to_move)))
        ),
        "outs": lambda: figures["outs"] == outs(view),
    }
    assert checks.keys() == SENTENCES.keys()
    return checks[kind]()


def test_every_reason_in_played_games_is_true():
    seen, greedy = Counter(), Bot("greedy")
    for preset, seed in [("classic", 1), ("classic", 2), ("ass", 3), ("drov", 4), ("schmidt", 5)]:
        rules = load_rules(preset, hand_size=8, jokers=3, opening_points=20, turn_limit=30)
        game = Game(rules, 3, seed)
        while not game.is_over:
            lines = in_turn(candidates(game, greedy, 2))[:4]
            for line in lines:
                reasons = reasons_for(game, line, lines[0])
                assert reasons
                for kind, figures in reasons:
                    assert holds(kind, figures, game, line, lines[0]), game.render()
                    seen[kind] += 1
            game.step_with("expert")
    assert len(seen) >= 22


@pytest.mark.parametrize(("rest", "draws"), [("4D 5D", "one draw"), ("4D 9C", "2 draws")])
def test_a_wait_counts_the_draws_that_a_hand_romme_needs(rest, draws):
    hand, waits = f"10H JH QH KH {rest} KS", (action_id("discard 7S"),)
    game = do(at("classic", [hand, "3S 9D"], stock="7S"), "draw")
    fewest = next(
        count
        for count in (1, 2, 3)
        for kept in combinations(f"{rest} KS".split(), 3 - count)
        for new in combinations(CARD_NAMES[:-1], count)
        if melded(("10H", "JH", "QH", "KH", *kept, *new), game.rules) == 7
    )
    reason = reasons_for(game, waits)[0]
    assert reason == ("waits_for_double", {"draws": fewest})
    assert str(reason) == f"wait: {draws} from a Hand-Rommé, which counts double"


@pytest.mark.parametrize(
    ("hand", "pile", "moves", "kind"),
    [
        ("2C 9S KD", "*", "pickup, discard KD", "top_is_joker"),
        ("2C 9S KD", "6H", "pickup, discard KD", "top_frees_joker"),
        ("2C 9S KD", "8H", "pickup, discard KD", "top_lays_off"),
        ("2C 9S KD", "QC", "pickup, discard QC", "thrown_back"),
        ("2C 9S KD", "6H", "pickup, play 6H, take *, discard KD", "wins_joker"),
        ("2C 9S * KD JC", "8H", "pickup, play 8H, discard KD", "keeps_joker"),
        ("2C 9S * KD", "QC", "pickup, discard *", "throws_joker"),
        ("2C 9S KD", "8H", "pickup, play 8H, discard KD", "danger"),
    ],
)
def test_so_is_every_rarer_reason(hand, pile, moves, kind, monkeypatch):
    monkeypatch.setattr("romme_lab.advice.reasons.MOST_REASONS", 9)
    game = at("ass", [hand, "3S 9D"], table=["5H *6H 7H"], opened=[True] * 2, pile=pile)
    line = tuple(map(action_id, moves.split(", ")))
    reasons = reasons_for(game, line)
    assert kind in dict(reasons)
    assert all(holds(*reason, game, line, None) for reason in reasons)


def test_reasons_come_in_german_too():
    situation = {"hand": "7h 8h 2c 2s qd", "opened": True, "drawn": True}
    english, german = (
        advise(situation, "greedy", samples=2, language=language)["turns"][0]["reasons"]
        for language in ("en", "de")
    )
    assert english[0] == "QD fits nothing and costs 10"
    assert german[0] == "QD passt zu nichts und kostet 10"
