"""A record as the plain data that the page shows: one step for each decision worth a look."""

from typing import Any

from agents.lines import is_mark
from romme_env import ACTIONS, Game, InputError, Match, action_id, action_name
from romme_env.core.files import naming
from romme_env.core.language import tr
from romme_env.game.records import RoundRecord, read_record
from romme_lab.common.moments import PlayedRound, played_rounds
from romme_lab.common.narration import (
    action_in_words,
    ending_in_words,
    match_ending_in_words,
    names_in,
    retell,
    without,
)
from romme_lab.common.score_sheet import score_sheet
from romme_lab.pages.rendering import pile_of


def read_game(data: Any) -> dict[str, Any]:
    """Checks the whole record first."""
    record = read_record(data)
    (played, rounds), names = played_rounds(record), names_in(record)
    shown = []
    for recorded, one in zip(record.rounds, rounds, strict=True):
        with naming(f"round {one.number + 1}"):
            shown.append(_read_round(recorded, one, names))
    winners = played.winners if isinstance(played, Match) else []
    return {
        "rules": played.rules.preset,
        "options": played.rules.overrides(),
        "players": names,
        "pile": pile_of(played.rules),
        "actions": {action_name(action): action_in_words(action) for action in range(ACTIONS)},
        "sheet": score_sheet(played, names),
        "ending": match_ending_in_words(winners, names) if winners else "",
        "rounds": shown,
    }


def keep_to(game: dict[str, Any], player: int) -> None:
    """Removes all that this player could not know. A finished round ends with open hands."""
    for played in game["rounds"]:
        own = played["seating"].index(player) if player in played["seating"] else None
        steps = [one for one in played["steps"] if not one.get("isMark") or one["mover"] == own]
        for step in steps:
            if "ending" not in step or played["scores"] is None:
                step["hands"] = [
                    hand if seat == own else [None] * len(hand)
                    for seat, hand in enumerate(step["hands"])
                ]
            step["known"] = [one if seat == own else [] for seat, one in enumerate(step["known"])]
            if step["mover"] != own:
                step |= {"played": [], "thought": None}
        _mark_new_cards(steps)
        played["steps"] = steps
    if review := game["review"]:
        # Luck is what is left after the others' mistakes, which their hands alone can show.
        own_turns = [turn for turn in review["turns"] if turn["player"] == player]
        game["review"] = review | {"turns": own_turns, "results": []}


def _read_round(record: RoundRecord, played: PlayedRound, names: list[str]) -> dict[str, Any]:
    assessments, game, steps = _assessments(record, len(played.moments)), played.game, []
    for number, moment in enumerate(played.moments):
        action = moment.action
        # A mark is worth a step only for what an agent thought of it.
        if number in assessments or not is_mark(action):
            move = {"action": action_name(action), "isMark": is_mark(action)}
            move |= retell(action, *moment.views(0)) | {"thought": assessments.get(number)}
            steps.append(_scene(moment.before) | move)
    seated = [names[player] for player in played.seating]
    ending = ending_in_words(game, seated) if game.is_over else tr("The record ends here")
    steps.append(_scene(game) | {"ending": ending})
    _mark_new_cards(steps)
    scores = game.scores() if game.is_over else None
    return {"seating": played.seating, "scores": scores, "steps": steps}


def _scene(game: Game) -> dict[str, Any]:
    """Seat 0 counts seats as the round does, so its view serves for all that is public."""
    views = [game.view(seat) for seat in range(game.seats)]
    public, mover = views[0], views[game.to_move]
    return {
        "turn": public.turn,
        "phase": public.phase,
        "mover": public.to_move,
        "hands": [view.hand for view in views],
        "known": [view.known[-seat:] + view.known[:-seat] for seat, view in enumerate(views)],
        "played": mover.played,
        "opened": public.opened,
        "table": public.table,
        "owners": public.owners,
        "pile": public.pile,
        "stock": public.stock_size,
    }


def _mark_new_cards(steps: list[dict[str, Any]]) -> None:
    """Adds what the step before brought to each hand and to the table."""
    for before, step in zip([steps[0], *steps], steps, strict=False):
        step["gained"] = list(map(without, step["hands"], before["hands"]))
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
