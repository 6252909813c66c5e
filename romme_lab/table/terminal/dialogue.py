"""The loop of `romme play`: show the table, read a line, and let the opponents move."""

from collections.abc import Callable
from functools import cached_property

from agents.spec import load_player
from romme_env import Game, InputError, Match, Player, View
from romme_env.core.cards import SMALLEST_MELD
from romme_env.core.language import tr
from romme_lab.advice.hints import hint
from romme_lab.common.languages import speaking
from romme_lab.common.narration import (
    count_of_cards,
    ending_in_words,
    match_ending_in_words,
    narrate,
    turn_title,
    without,
)
from romme_lab.table.party import Party
from romme_lab.table.terminal.screen import Screen
from romme_lab.turns.own_turn import Order, OwnTurn
from romme_lab.turns.typed import read_orders


class Dialogue:
    """`read` asks for a line, and `keep` is called whenever the record has grown."""

    def __init__(
        self,
        party: Party,
        adviser: str,
        screen: Screen,
        read: Callable[[str], str],
        keep: Callable[[], None],
    ) -> None:
        self._party, self._adviser_name, self._screen = party, adviser, screen
        self._read, self._keep = read, keep
        self._is_shown = False

    def run(self) -> None:
        """Until the game is over, or the person quits."""
        party = self._party
        while not party.played.is_over:
            game, seating = party.game, party.seating
            turn = OwnTurn(game)
            if party.you not in seating:
                self._screen.heading(
                    tr("Round {number}: you deal, and sit out", number=party.round + 1)
                )
            while not game.is_over:
                if seating[game.to_move] != party.you:
                    self._let_opponent_move(game, seating)
                elif not self._ask(turn):
                    return
            self._close_round(game, [party.labels[player] for player in seating])
        if isinstance(party.played, Match):
            self._screen.tell(match_ending_in_words(party.played.winners, party.labels), "bold")

    @cached_property
    def _adviser(self) -> Player:
        return load_player(self._adviser_name)

    def _let_opponent_move(self, game: Game, seating: list[int]) -> None:
        you, mover, steps = self._party.you, game.to_move, []
        seat = seating.index(you) if you in seating else 0  # narration is public anyway
        first = game.view(seat)
        while game.to_move == mover and not game.is_over:
            before = game.view(seat)
            steps += narrate(self._party.step_opponent()[-1], before, game.view(seat))
        self._screen.move(self._party.labels[seating[mover]], steps)
        if you in seating:
            self._note_cards(first, game.view(seat))
        self._is_shown = False

    def _close_round(self, game: Game, names: list[str]) -> None:
        self._screen.heading(ending_in_words(game, names))
        self._screen.hands_left(names, [game.view(seat).hand for seat in range(game.seats)])
        self._show_scores()
        self._is_shown = False
        self._keep()

    def _ask(self, turn: OwnTurn) -> bool:
        """Carries out one line. False if the person quits."""
        if not self._is_shown:
            self._keep()
            self._show(turn)
        game = turn.game
        moment = game.to_move, game.view().turn
        try:
            for order in read_orders(self._read(f"{_choices(turn)} > ")):
                if order.verb == "quit":
                    return False
                if game.is_over or (game.to_move, game.view().turn) != moment:
                    raise InputError(tr("another player moves first, so the rest must wait"))
                self._carry_out(turn, order)
        except InputError as refusal:
            self._screen.say(tr("No: {reason}", reason=refusal), "yellow")
        return True

    def _carry_out(self, turn: OwnTurn, order: Order) -> None:
        match order.verb:
            case "help":
                self._screen.help()
            case "hilfe":
                with speaking("de"):
                    self._screen.help()
            case "score":
                self._show_scores()
            case "hint":
                self._hint(turn)
            case "sort" | "show":
                self._screen.sorts_by_rank ^= order.verb == "sort"
                self._is_shown = False
            case _:
                before = turn.game.view()
                turn.carry_out(order)
                if before.phase != "play" and not turn.game.is_over:
                    self._note_cards(before, turn.game.view(before.seat))
                self._is_shown = False

    def _hint(self, turn: OwnTurn) -> None:
        for advised in hint(turn, self._adviser).words["turns"]:
            self._screen.move(advised["standing"], advised["words"])
            self._screen.say(f"  {'; '.join(advised['reasons'])}", "dim")

    def _show(self, turn: OwnTurn) -> None:
        party, shown = self._party, turn.draft_view()
        view, hand = shown.view, shown.hand
        clockwise = party.seating[view.seat :] + party.seating[: view.seat]
        self._screen.heading(turn_title(party.round if party.is_match else None, view.turn))
        self._screen.table(view, [party.labels[player] for player in clockwise], shown.melds)
        self._screen.hand(hand, f"{count_of_cards(len(hand))}, {shown.opening_in_words()}")
        if shown.objection:
            self._screen.say(
                tr("The turn cannot end yet: {reason}", reason=shown.objection), "yellow"
            )
        if warning := turn.warning():
            self._screen.say(warning, "yellow")
        self._is_shown = True

    def _show_scores(self) -> None:
        party = self._party
        self._screen.score_sheet(party.labels, party.score_sheet(), party.totals())

    def _note_cards(self, before: View, after: View) -> None:
        if gained := without(after.hand, before.hand):
            self._screen.say(tr("You get {cards}", cards=" ".join(gained)))
        if lost := without(before.hand, after.hand):
            self._screen.say(tr("The tax takes your {cards}", cards=" ".join(lost)))


def _choices(turn: OwnTurn) -> str:
    rules = turn.game.rules
    if turn.game.view().phase != "play":
        return turn.first_choices()
    if turn.draft.game.view().owes_first_meld:
        return tr("meld")
    verbs = [tr("meld")] if len(turn.draft.hand) >= SMALLEST_MELD else []
    if turn.may_lay_off():
        verbs += [tr("add")] if rules.table == "fixed" else [tr("add"), tr("take")]
    if turn.may_swap():
        verbs.append(tr("swap"))
    ending = tr("discard") if turn.ending() == "discard" else tr("end")
    return tr(" or ").join([", ".join(verbs), ending]) if verbs else ending
