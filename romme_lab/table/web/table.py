"""The game behind the page. One thread at a time may use it."""

import secrets
from collections.abc import Callable
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from agents.lines import is_mark
from romme_env import Game, InputError, Player, View, action_name
from romme_env.core.language import tr
from romme_env.core.spelling import read_words
from romme_env.game.records import read_record
from romme_lab.advice.hints import Hint, hint
from romme_lab.common.moments import played_rounds
from romme_lab.common.narration import retell, without
from romme_lab.common.score_sheet import score_sheet
from romme_lab.table.party import Party
from romme_lab.table.web import clicks
from romme_lab.table.web.state import state_of
from romme_lab.turns.draft import Draft
from romme_lab.turns.own_turn import Order, OwnTurn

Word = Annotated[str, Field(max_length=4)]


class Click(BaseModel):
    """All that a browser can ask for."""

    model_config = ConfigDict(extra="forbid", strict=True)

    version: str = Field(max_length=40)  # of the state that it was made in
    verb: Literal[
        "draw", "pickup", "knock", "pass", "super-romme",
        "meld", "lay", "discard", "end", "undo", "choose", "hint", "follow", "next",
    ]  # fmt: skip
    cards: list[Word] = Field([], max_length=110)
    number: int = Field(0, ge=0)  # of a meld, a choice or a hint's turn, from 1
    target: Word | None = None  # the card of that meld that was pointed at


class BrowserTable:
    """`keep` saves the record. A finished round stays on the table until the person goes on."""

    def __init__(self, party: Party, adviser: Player, keep: Callable[[], None]) -> None:
        self.party, self._adviser, self._keep = party, adviser, keep
        self._choices: dict[str, Draft] = {}
        self._hint: Hint | None = None
        self._scored: list[dict[str, Any]] = []
        self._begin_round()
        self._let_others_move()

    def click(self, click: Click) -> dict[str, Any]:
        """The new state, or the old one with a refusal. A click in an older state does nothing."""
        if click.version != self.state["version"]:
            return self.state
        try:
            if click.verb == "hint":
                self._check_own_turn()
                self._hint = self._hint or hint(self._turn, self._adviser)
                return self.state | {"hint": self._hint.words}
            if choices := self._carry_out(click):
                return self.state | {"choices": choices}
        except InputError as refusal:
            return self.state | {"refusal": str(refusal)}
        self._let_others_move()
        return self.state

    def retell(self) -> None:
        """Words the state anew, in the present language."""
        self._scored = []
        self._tell_round()
        self._let_others_move()

    def _begin_round(self) -> None:
        party = self.party
        self.game, self.seating, self.round = party.game, party.seating, party.round
        self.seat = self.seating.index(party.you) if party.you in self.seating else None
        self._turn, self._saved = OwnTurn(self.game, self._note_own), -1
        self._tell_round()

    def _tell_round(self) -> None:
        self._moves: list[dict[str, Any]] = []
        self._before = self._view()
        if self.game.actions():
            moments = played_rounds(read_record(self.game.record()))[1][0].moments
            self._before = moments[0].before.view(self.seat or 0)
            for moment in moments:
                self._note(moment.action, *moment.views(self.seat or 0))

    def _carry_out(self, click: Click) -> list[str]:
        """Or gives what it can mean, if that is several things."""
        if click.verb == "next":
            if self.game.is_over and not self.party.played.is_over:
                self._begin_round()
            return []
        self._check_own_turn()
        cards = read_words(" ".join(click.cards))
        if click.verb == "follow":
            self._turn.follow(_pick(self._hint.lines if self._hint else [], click.number))
        elif click.verb == "choose":
            self._turn.lay(_pick(list(self._choices.values()), click.number))
        elif click.verb in ("meld", "lay") and self._view().phase == "play":
            drafts = self._meanings(click, cards)
            if len(drafts) > 1:
                self._choices = drafts
                return list(drafts)
            self._turn.lay(*drafts.values())
        elif click.verb == "discard" and len(cards) != 1:
            raise InputError(tr("select the one card that you want to discard"))
        else:
            self._turn.carry_out(Order(click.verb, cards if click.verb == "discard" else []))
        return []

    def _meanings(self, click: Click, cards: list[str]) -> dict[str, Draft]:
        """With cards selected, a press on a meld lays them off. Only without any does it take."""
        draft = self._turn.draft
        if click.verb == "lay":
            _pick(draft.melds, click.number)
            if cards:
                return clicks.on_meld(draft, cards, click.number)
            if click.target and self.game.rules.table != "fixed":
                return {"": draft.take(read_words(click.target), str(click.number))}
        if not cards:
            raise InputError(tr("first select cards of your hand"))
        return clicks.new_melds(draft, cards)

    def _let_others_move(self) -> None:
        """Then it saves, and makes the state that the browser gets."""
        game, problem = self.game, None
        try:
            while not game.is_over and game.to_move != self.seat:
                before = self._view()
                self._note(self.party.step_opponent()[-1], before, self._view())
        except InputError as error:  # of a user's own bot
            problem = str(error)
        if self._saved != len(game.actions()):
            try:
                self._keep()
                self._saved = len(game.actions())
            except InputError as error:
                problem = tr("The game is not saved: {reason}", reason=error)
        self._choices, self._hint = {}, None
        sheet = score_sheet(self.party.played, self.party.labels, self._scored)
        self._scored = sheet["rounds"]
        self.state = state_of(
            self.party, self._turn, self.round, self.seat, self._moves, self._before
        ) | {"sheet": sheet, "version": secrets.token_hex(8), "problem": problem}

    def _note_own(self, before: Game, action: int) -> None:
        self.party.has_moved = True
        self._note(action, before.view(self.seat), self._view())

    def _note(self, action: int, before: View, after: View) -> None:
        if is_mark(action):
            return
        mover = (before.seat + before.to_move) % self.game.seats
        move = {"mover": mover, "turn": before.turn, "action": action_name(action)}
        move |= retell(action, before, after)
        if mover == self.seat:
            self._before = before if before.phase != "play" else after
        elif self.seat is not None and (lost := without(before.hand, after.hand)):
            move["words"] = [tr("take your {cards} as the tax", cards=" ".join(lost))]
        self._moves.append(move)

    def _view(self) -> View:
        """A dealer who sits out is shown nothing of it but what is public."""
        return self.game.view(self.seat or 0)

    def _check_own_turn(self) -> None:
        if self.game.is_over or self.game.to_move != self.seat:
            raise InputError(tr("it is not your turn"))


def _pick(things: list[Any], number: int) -> Any:
    if not 1 <= number <= len(things):
        raise InputError(tr("there is no number {number}", number=number))
    return things[number - 1]
