"""What the browser gets: the seat's view, and the hands that are shown when a round is over."""

from typing import Any

from romme_env import Match, View, action_name
from romme_env.core.language import tr, tr_later
from romme_lab.common.assessing import by_seat
from romme_lab.common.narration import (
    ending_in_words,
    match_ending_in_words,
    turn_title,
    without,
)
from romme_lab.pages.rendering import pile_of
from romme_lab.table.party import Party
from romme_lab.turns.own_turn import DraftView, OwnTurn

_BUTTONS = {
    "draw": tr_later("Draw"),
    "pickup": tr_later("Pick up"),
    "knock": tr_later("Knock"),
    "pass": tr_later("Pass"),
    "super-romme": tr_later("Super-Rommé"),
    "meld": tr_later("Meld"),
    "discard": tr_later("Discard"),
    "end": tr_later("End turn"),
    "next": tr_later("Go on"),
}


def state_of(
    party: Party,
    turn: OwnTurn,
    number: int,
    seat: int | None,
    moves: list[dict[str, Any]],
    before: View,
) -> dict[str, Any]:
    """Of the round with this number. What has changed since the view `before` is marked as new."""
    game, names, played = turn.game, party.labels, party.played
    seating = by_seat(range(len(names)), number, game.seats)
    seated = [names[player] for player in seating]
    is_moving = not game.is_over and game.to_move == seat
    shown = turn.draft_view() if is_moving else DraftView.of(game.view(seat or 0))
    view = shown.view
    clockwise = [(view.seat + other) % game.seats for other in range(game.seats)]
    is_laying = is_moving and view.phase == "play"
    players = [
        {
            "seat": at,
            "name": seated[at],
            "size": view.hand_sizes[other],
            "known": game.view(at).hand if game.is_over else view.known[other],
            "opened": view.opened[other],
            "isMoving": not game.is_over and at == game.to_move,
        }
        for other, at in enumerate(clockwise)
    ]
    melds = [
        {"cards": cards, "owner": seated[clockwise[owner]], "isNew": cards not in before.table}
        for cards, owner in shown.melds
    ]
    winners = played.winners if isinstance(played, Match) else []
    return {
        "round": number + 1,
        "turn": view.turn,
        "phase": view.phase if is_moving or game.is_over else "wait",
        "title": turn_title(number if party.is_match else None, view.turn - game.is_over),
        "ending": ending_in_words(game, seated) if game.is_over else "",
        "matchEnding": match_ending_in_words(winners, names) if winners else "",
        "scene": pile_of(game.rules)
        | {"players": players, "melds": melds, "pile": view.pile, "stock": view.stock_size}
        | {"dealer": next((name for at, name in enumerate(names) if at not in seating), None)},
        "you": party.you,
        "hand": None if seat is None else shown.hand,
        "gained": [] if seat is None else without(view.hand, before.hand),
        "loose": turn.draft.loose if is_laying else [],
        "takesCards": is_laying and game.rules.table != "fixed",
        "nextInStock": view.stock[:6],
        "advice": _advice(turn, view) if is_moving else "",
        "opening": _opening(shown) if is_moving else None,
        "objection": shown.objection,
        "warning": turn.warning() if is_moving else None,
        "buttons": {verb: _button(verb, view) for verb in _verbs(party, turn, is_moving)},
        "canUndo": is_laying and turn.can_undo,
        "moves": [move | {"name": seated[move["mover"]]} for move in moves],
        "finishedRounds": party.finished_rounds(),
    }


def _verbs(party: Party, turn: OwnTurn, is_moving: bool) -> list[str]:
    if not is_moving:
        return [] if party.played.is_over else ["next"]
    if turn.game.view().phase == "play":
        return ["meld", turn.ending()] if turn.draft.hand else ["end"]
    return list(map(action_name, turn.game.legal_actions()))


def _button(verb: str, view: View) -> str:
    if verb == "pickup" and view.rules.pickup == "whole_pile":
        return tr("Take the pile")
    return tr("Next round") if view.phase == "over" else tr(_BUTTONS[verb])


def _advice(turn: OwnTurn, view: View) -> str:
    if view.phase == "knock":
        return tr("Knock for {card}? It comes with a penalty card.", card=view.pile[-1])
    if view.phase == "draw":
        return tr("Your turn: {choices}.", choices=turn.first_choices())
    if view.owes_first_meld:
        return tr(
            "Lay a new meld with {card}, and the rest of the pile is yours.", card=view.picked
        )
    if not turn.draft.hand:
        return tr("All your cards are laid. End the turn to go out.")
    if len(turn.draft.hand) == 1 and turn.ending() == "discard" and not turn.draft.loose:
        return tr("Select your last card, and discard it to go out.")
    if not turn.may_lay_off():
        if turn.ending() == "end":
            return tr("Select cards to meld, or end the turn.")
        return tr("Select cards to meld, or one to discard.")
    if view.rules.table == "fixed":
        return tr("Select cards to meld or to discard, or press a meld to lay them off there.")
    return tr(
        "Select cards, and press a meld to lay them off. With none selected, you take a card."
    )


def _opening(shown: DraftView) -> dict[str, Any] | None:
    if shown.view.opened[0]:
        return None
    needed = shown.view.rules.opening_points
    return {"words": shown.opening_in_words(), "count": shown.opening_count, "needed": needed}
