"""What an agent makes of a decision, in the form in which records keep it."""

from collections.abc import Sequence
from typing import Any

from romme_env import Game, Player, action_name
from romme_env.game.match import replay_either
from romme_env.game.records import is_match_record, read_record
from romme_env.players import AssessingPlayer, name_of

MOVES_NOTED = 6
LEAST_PROBABILITY = 0.001

Assessments = dict[int, list[dict[str, Any]]]  # by round


def assessment(agent: AssessingPlayer, game: Game, action: int) -> dict[str, Any]:
    """The value for the seat to move, the likeliest actions, and always the one that it takes."""
    (probabilities,), (value,) = agent.assess(game.views(), game.action_mask()[None])
    likeliest = sorted(game.legal_actions(), key=lambda legal: -probabilities[legal])
    return {
        "action": len(game.actions()),
        "agent": name_of(agent),
        "value": round(float(value), 1),
        "probabilities": {
            action_name(legal): round(float(probabilities[legal]), 3)
            for place, legal in enumerate(likeliest)
            if legal == action
            or (place < MOVES_NOTED and probabilities[legal] >= LEAST_PROBABILITY)
        },
    }


def by_seat(people: Sequence[Any], number: int, seats: int) -> list[Any]:
    """Who sits where in a match's round of this number, counted from 0."""
    return [people[(seat + number) % len(people)] for seat in range(seats)]


def add_assessments(record: dict[str, Any], players: Sequence[Player | None]) -> None:
    """For the decisions of those players who are agents."""
    if not any(isinstance(player, AssessingPlayer) for player in players):
        return
    found: Assessments = {}

    def watch(number: int, game: Game, action: int) -> None:
        noted = found.setdefault(number, [])
        player = by_seat(players, number, game.seats)[game.to_move]
        if isinstance(player, AssessingPlayer):
            noted.append(assessment(player, game, action))

    replay_either(read_record(record), watch)
    entries = record["rounds"] if is_match_record(record) else [record]
    for number, assessments in found.items():
        entries[number]["assessments"] = assessments
