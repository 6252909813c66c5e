"""A record as the plain data that the page shows: one step for each decision worth a look."""

from collections import Counter
from typing import Any, NamedTuple

from romme_env import Game, InputError, Match, View, action_id, action_name
from romme_env.core.files import naming
from romme_env.game.match import replay_either
from romme_env.game.records import RoundRecord, read_record
from romme_lab.common.assessing import by_seat
from romme_lab.common.narration import ending_in_words, is_mark, narrate, told_apart

MOST_TURNS = 20_000


class _Decision(NamedTuple):
    views: list[View]  # by seat, before the action
    action: int


def read_game(data: Any) -> dict[str, Any]:
    """Checks the whole record first."""
    record = read_record(data)
    if (turns := sum(len(one.turns) for one in record.rounds)) > MOST_TURNS:
        raise InputError(f"{turns:,} turns, but a page holds at most {MOST_TURNS:,}")
    decisions: list[list[_Decision]] = [[] for _ in record.rounds]

    def watch(number: int, game: Game, action: int) -> None:
        decisions[number].append(_Decision(_look(game), action))

    played = replay_either(record, watch)
    is_match = isinstance(played, Match)
    games = [*played.finished_games, played.game] if isinstance(played, Match) else [played]
    default = [f"{'player' if is_match else 'seat'} {number}" for number in range(record.people)]
    names = told_apart(record.players or default)
    rounds = []
    for number, (recorded, game) in enumerate(zip(record.rounds, games, strict=False)):
        with naming(f"round {number + 1}"):
            seating = by_seat(range(record.people), number, game.seats)
            rounds.append(_read_round(recorded, game, decisions[number], seating, names))
    return {
        "rules": played.rules.preset,
        "options": played.rules.overrides(),
        "players": names,
        "isMatch": is_match,
        "takesWholePile": played.rules.pickup == "whole_pile",
        "winners": played.winners if isinstance(played, Match) else [],
        "rounds": rounds,
    }


def _read_round(
    record: RoundRecord,
    game: Game,
    decisions: list[_Decision],
    seating: list[int],
    names: list[str],
) -> dict[str, Any]:
    assessments, last = _assessments(record, len(decisions)), _look(game)
    afterwards = [*(decision.views for decision in decisions[1:]), last]
    steps = []
    for number, ((views, action), after) in enumerate(zip(decisions, afterwards, strict=False)):
        # A mark is worth a step only for what an agent thought of it.
        if number in assessments or not is_mark(action):
            words = narrate(action, views[0], after[0])
            move = {"action": action_name(action), "words": words, "isMark": is_mark(action)}
            steps.append(_moment(views) | move | {"thought": assessments.get(number)})
    seated = [names[player] for player in seating]
    ending = ending_in_words(game, seated) if game.is_over else "The record ends here"
    steps.append(_moment(last) | {"ending": ending})
    _mark_new_cards(steps)
    return {"seating": seating, "scores": game.scores() if game.is_over else None, "steps": steps}


def _look(game: Game) -> list[View]:
    return [game.view(seat) for seat in range(game.seats)]


def _moment(views: list[View]) -> dict[str, Any]:
    """Seat 0 counts seats as the round does, so its view serves for all that is public."""
    public, mover = views[0], views[views[0].to_move]
    return {
        "turn": public.turn,
        "mover": public.to_move,
        "hands": [view.hand for view in views],
        "known": [view.known[-seat:] + view.known[:-seat] for seat, view in enumerate(views)],
        "played": mover.played,
        "opened": public.opened,
        "table": [meld.split() for meld in public.table],
        "owners": public.owners,
        "pile": public.pile,
        "stock": public.stock_size,
    }


def _mark_new_cards(steps: list[dict[str, Any]]) -> None:
    """Adds what the step before brought to each hand and to the table."""
    for before, step in zip([steps[0], *steps], steps, strict=False):
        hands = zip(step["hands"], before["hands"], strict=True)
        step["gained"] = [list((Counter(now) - Counter(then)).elements()) for now, then in hands]
        step["changed"] = [meld not in before["table"] for meld in step["table"]]


def _assessments(record: RoundRecord, decisions: int) -> dict[int, dict[str, Any]]:
    found = {}
    for one in record.assessments:
        with naming("assessments"):
            if one.action >= decisions:
                raise InputError(f"action {one.action}, but the round has only {decisions}")
            likeliest = sorted(one.probabilities.items(), key=lambda pair: (-pair[1], pair[0]))
            chances = [(action_name(action_id(name)), chance) for name, chance in likeliest]
        found[one.action] = {"value": one.value, "chances": chances}
    return found
