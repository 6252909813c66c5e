"""The scores with their working. Every figure is a term of the engine's own sum."""

from collections.abc import Sequence
from typing import Any

from romme_env import Game, Match, Rules
from romme_env.core.language import tr, tr_later
from romme_lab.common.assessing import by_seat
from romme_lab.common.narration import ending_in_words


def score_sheet(
    played: Game | Match, names: list[str], earlier: Sequence[dict[str, Any]] = ()
) -> dict[str, Any]:
    """`names` and each round's `scores` are by player. A dealer who sits out has no score.

    The `earlier` rounds of such a sheet are not worked out again.
    """
    is_match = isinstance(played, Match)
    games = played.finished_games if isinstance(played, Match) else [played]
    rounds, totals = list(earlier), earlier[-1]["totals"] if earlier else [0] * len(names)
    for number, game in enumerate(games[len(earlier) :], len(earlier)):
        if not game.is_over:
            break
        seating = by_seat(range(len(names)), number, game.seats)
        by_player = dict(zip(seating, game.scores(), strict=True))
        totals = [total + by_player.get(player, 0) for player, total in enumerate(totals)]
        scores = [by_player.get(player) for player in range(len(names))]
        seated = [names[player] for player in seating]
        rounds.append({"scores": scores, "totals": totals} | working(game, seated))
    return {"names": names, "goal": _goal(played.rules) if is_match else "", "rounds": rounds}


def working(game: Game, names: list[str]) -> dict[str, Any]:
    """Of a finished round. `names` are by seat."""
    players = [
        {"name": name, "cards": game.view(seat).hand, "terms": _terms(game, seat), "score": score}
        for seat, (name, score) in enumerate(zip(names, game.scores(), strict=True))
    ]
    return {"ending": ending_in_words(game, names), "players": players}


def _terms(game: Game, seat: int) -> list[tuple[str, str]]:
    """To be read from top to bottom."""
    terms, view, rows = game.score_terms(seat), game.view(seat), []
    if terms.point_value:
        state = tr("opened") if view.opened[0] else tr("not opened")
        reason = tr("{state}, {points} hand points", state=state, points=terms.hand_points)
        rows.append(
            (
                tr("game points: {reason}", reason=reason if view.hand else tr("went out")),
                _signed(terms.points),
            )
        )
    if terms.point_value > 1:
        rows.append((tr("for each game point"), f"× {terms.point_value}"))
    added = {
        tr("own melds"): terms.melded,
        tr("hand points"): terms.hand,
        tr("not opened, in place of the hand"): terms.unopened,
        tr("the others' hands"): terms.taken,
        tr("first to open, and not out"): terms.first_opener,
    }
    rows += [(label, _signed(value)) for label, value in added.items() if value]
    if view.hand and not rows:
        is_taken = game.rules.scoring == "winner_takes" and game.winner is not None
        label = (
            tr_later("the winner counts {points} for this hand")
            if is_taken
            else tr_later("the hand's {points} points do not count")
        )
        rows.append((tr(label, points=terms.hand_points), "0"))
    if terms.factor > 1 and any(added.values()):
        rows.append((tr("doubled for the Hand-Rommé"), f"× {terms.factor}"))
    after = {
        tr("bonus for going out"): terms.bonus,
        tr("refund from the round before"): terms.refund,
    }
    return rows + [(label, _signed(value)) for label, value in after.items() if value]


def _signed(value: int) -> str:
    return f"{value:+}".replace("-", "−") if value else "0"


def _goal(rules: Rules) -> str:
    rounds, points = rules.match_rounds, rules.match_target
    if not points:
        return tr("The match has {rounds} rounds.", rounds=rounds)
    if not rounds:
        return tr("The match goes to {points} points.", points=points)
    return tr(
        "The match goes to {points} points, or {rounds} rounds.", points=points, rounds=rounds
    )
