"""The loop of `romme play`: show the table, read a line, and let the opponents move."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property

from agents.players.resolving import resolve_player
from romme_env import Game, InputError, Match, Player, View, action_name
from romme_env.game.reasons import opening_needs
from romme_lab.advice import own_line
from romme_lab.common.narration import ending_in_words, narrate, narrate_line
from romme_lab.playing.draft import Draft, Laid
from romme_lab.playing.party import Party
from romme_lab.playing.screen import Screen
from romme_lab.playing.typed import Order, read_orders

_FIRST_ACTIONS = ("draw", "pickup", "knock", "pass", "super-romme")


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
        self._drafts: list[Draft] = []  # of this turn, the newest last
        self._is_shown = False

    def run(self) -> None:
        """Until the game is over, or the person quits."""
        party = self._party
        while not party.played.is_over:
            game, seating = party.game, party.seating
            if party.you not in seating:
                self._screen.heading(f"Round {party.round + 1}: you deal, and sit out")
            while not game.is_over:
                if seating[game.to_move] != party.you:
                    self._let_opponent_move(game, seating)
                elif not self._ask(game):
                    return
            self._close_round(game, [party.labels[player] for player in seating])
        if isinstance(party.played, Match):
            winners = " and ".join(party.labels[player] for player in party.played.winners)
            self._screen.tell(f"The match goes to {winners}.", "bold")

    @cached_property
    def _adviser(self) -> Player:
        return resolve_player(self._adviser_name)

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

    def _ask(self, game: Game) -> bool:
        """Carries out one line. False if the person quits."""
        if not self._is_shown:
            self._keep()
            self._show(game)
        seat, turn = game.to_move, game.view().turn
        try:
            for order in read_orders(self._read(self._prompt(game))):
                if order.verb == "quit":
                    return False
                if game.is_over or (game.to_move, game.view().turn) != (seat, turn):
                    raise InputError(f"another player moves first, so {order.verb} must wait")
                self._carry_out(game, order)
        except InputError as refusal:
            self._screen.say(f"No: {refusal}", "yellow")
        return True

    def _carry_out(self, game: Game, order: Order) -> None:
        match order.verb:
            case "help":
                self._screen.help()
            case "score":
                self._show_scores()
            case "hint":
                self._hint(game)
            case "sort" | "show":
                self._screen.sorts_by_rank ^= order.verb == "sort"
                self._is_shown = False
            case verb if verb in _FIRST_ACTIONS:
                seat, before = game.to_move, game.view()
                game.step(verb)
                if not game.is_over:
                    self._note_cards(before, game.view(seat))
                self._is_shown = False
            case _:
                self._lay(game, order)
                self._is_shown = False

    def _lay(self, game: Game, order: Order) -> None:
        if game.view().phase != "play":
            raise InputError(f"first {self._choices(game)}")
        draft = self._draft(game)
        match order.verb:
            case "meld":
                self._drafts.append(draft.meld(order.words))
            case "add":
                self._drafts.append(draft.add(order.words, order.place))
            case "swap":
                self._drafts.append(draft.swap(order.words, order.place))
            case "take":
                self._drafts.append(draft.take(order.words, order.place))
            case "break up":
                self._drafts.append(draft.break_up(order.place))
            case "keep":
                draft.check_held(order.words)
            case "undo":
                if len(self._drafts) == 1:
                    raise InputError("nothing is laid, and the draw cannot be taken back")
                self._drafts.pop()
            case _:
                draft.check_held(order.words)
                draft.finish(game, order.words[0] if order.words else None)
                self._drafts.clear()

    def _draft(self, game: Game) -> Draft:
        if not self._drafts:
            self._drafts.append(Draft.of(game))
        return self._drafts[-1]

    def _hint(self, game: Game) -> None:
        trial = game.copy()
        steps = narrate_line(trial, own_line(game, self._adviser))
        self._screen.move(f"{self._adviser_name} would", steps)
        if len(self._drafts) > 1:
            self._screen.tell("That starts from the draw; undo takes back what you have laid.")

    def _show(self, game: Game) -> None:
        party, view = self._party, game.view()
        melds, hand, objection = list(map(Laid, view.table, view.owners)), view.hand, None
        if view.phase == "play":
            draft = self._draft(game)
            view, melds, hand = draft.game.view(), list(draft.table), draft.hand
            objection = draft.objection()
        clockwise = party.seating[view.seat :] + party.seating[: view.seat]
        where = f"Round {party.round + 1}, turn" if isinstance(party.played, Match) else "Turn"
        self._screen.heading(f"{where} {view.turn + 1}")
        self._screen.table(view, [party.labels[player] for player in clockwise], melds)
        self._screen.hand(hand, f"{len(hand)} card{'s' * (len(hand) != 1)}, {_opening(view)}")
        if objection:
            self._screen.say(f"The turn cannot end yet: {objection}", "yellow")
        self._is_shown = True

    def _show_scores(self) -> None:
        party = self._party
        self._screen.score_sheet(party.labels, party.score_sheet(), party.totals())

    def _note_cards(self, before: View, after: View) -> None:
        old, new = Counter(before.hand), Counter(after.hand)
        for words, cards in (("You get", new - old), ("The tax takes your", old - new)):
            if cards:
                self._screen.say(f"{words} {' '.join(cards.elements())}")

    def _prompt(self, game: Game) -> str:
        return f"{self._choices(game)} > "

    def _choices(self, game: Game) -> str:
        if game.view().phase != "play":
            return " or ".join(map(action_name, game.legal_actions()))
        draft = self._draft(game)
        if draft.game.view().owes_first_meld:
            return "meld"
        ending = "discard" if game.rules.final_discard != "none" and draft.hand else "end"
        if game.rules.table != "fixed":
            return f"meld, add, take or {ending}"
        return f"meld, add{', swap' * (game.rules.swap_from != 'never')} or {ending}"


def _opening(view: View) -> str:
    if view.opened[0]:
        return "opened"
    points = view.rules.opening_points
    if view.rules.opening_clean_run:
        return f"{opening_needs(view.rules)} to open"
    return f"{points} points to open" if points else "any meld opens"
