"""What holds at every step of every round, judged by the referee."""

from collections import Counter
from functools import cache

from romme_env.core.rules import engine_values
from romme_env.engine.scoring import widest_gap
from romme_env.game.positions import write_position
from tests.referee import is_meld, match_leaders, scores
from tests.referee.cards import NAMES


@cache
def options_of(rules):
    return rules.model_dump()


@cache
def is_meld_under(rules, meld):
    return is_meld(meld, options_of(rules))


def everything(game):
    """A position, also in the middle of a turn or after the end."""
    return write_position(game.rules, game._state)


def cards_on(table):
    return ["*" if "*" in card else card for meld in table for card in meld["cards"].split()]


def check(game):
    state = everything(game)
    cards = " ".join([*state["hands"], state["pile"], state["stock"]]).split()
    deck = Counter(NAMES[:-1] * 2 + ("*",) * game.rules.jokers)
    assert Counter(cards + cards_on(state["table"])) == deck, state
    assert all(is_meld_under(game.rules, meld["cards"]) for meld in state["table"]), state
    assert bool(game.legal_actions()) != game.is_over, state
    assert state["turn"] <= game.rules.turn_limit, state
    for texts in state.get("known", ()):
        for known, hand in zip(texts, state["hands"], strict=True):
            assert Counter(known.split()) <= Counter(hand.split()), state
    empty = [seat for seat, hand in enumerate(state["hands"]) if not hand]
    assert empty == ([] if game.winner is None else [game.winner]), state
    return state


def check_scores(game):
    """All that `check` does too. For a lone round, which has no refund."""
    state = check(game)
    expected = scores(
        options_of(game.rules),
        state["hands"],
        state["opened"],
        state["table"],
        game.winner,
        hand_romme=game.ending.endswith("hand_romme"),
        pure=game.ending == "pure_hand_romme",
        super_romme=game.ending == "super_romme",
        first_opener=state.get("first_opener"),
    )
    assert game.scores() == expected, state
    assert max(0, *expected) - min(0, *expected) <= widest_gap(engine_values(game.rules)), state


def check_match(match):
    """That a finished match ended with the right round, and with the right winners."""
    sheet, options = match.score_sheet(), options_of(match.rules)
    *earlier, leaders = (match_leaders(options, sheet[: n + 1]) for n in range(len(sheet)))
    assert leaders and not any(earlier), sheet
    if match.rules.scoring == "drov":
        assert len(match.winners) == 1 and match.winners[0] in leaders, sheet
    else:
        assert match.winners == leaders, sheet
