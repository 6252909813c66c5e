"""The person's moves in a round, whether they were typed or clicked."""

from collections.abc import Callable
from typing import NamedTuple

from agents.lines import Line, play
from romme_env import Game, InputError, View, action_id
from romme_env.core.actions import PICKUP
from romme_env.core.language import tr
from romme_env.core.notation import cards_of
from romme_env.game.reasons import opening_needs
from romme_lab.common.narration import action_in_words
from romme_lab.turns.draft import Draft, Laid

FIRST_ACTIONS = ("draw", "pickup", "knock", "pass", "super-romme")


class Order(NamedTuple):
    verb: str
    words: list[str]  # cards
    place: str = ""  # a meld's number, or cards of it
    parts: tuple["Order", ...] = ()  # what was meant if the cards do not belong together


class DraftView(NamedTuple):
    """A seat's view, with what it has laid so far in its turn."""

    view: View
    melds: list[Laid]
    hand: list[str]
    objection: str | None = None  # why the turn cannot end
    opening_count: int = 0

    @classmethod
    def of(cls, view: View) -> "DraftView":
        return cls(view, list(map(Laid, view.table, view.owners)), view.hand)

    def opening_in_words(self) -> str:
        rules, count = self.view.rules, self.opening_count
        if self.view.opened[0]:
            return tr("opened")
        if not rules.opening_points and not rules.opening_clean_run:
            return tr("any meld opens")
        needs = opening_needs(rules)
        if count and rules.opening_points:
            return tr("{count} of {needs} to open", count=count, needs=needs)
        return tr("{needs} to open", needs=needs)


class OwnTurn:
    """Carries out orders for the seat to move. What they lay is a draft until the turn ends.

    `watch` hears of each move in the real game, with the game before it and its last action.
    """

    def __init__(
        self, game: Game, watch: Callable[[Game, int], None] = lambda before, action: None
    ) -> None:
        self.game, self._watch = game, watch
        self._drafts: list[Draft] = []  # the newest last

    @property
    def draft(self) -> Draft:
        if not self._drafts:
            self._drafts.append(Draft.of(self.game))
        return self._drafts[-1]

    @property
    def can_undo(self) -> bool:
        return len(self._drafts) > 1

    def lay(self, draft: Draft) -> None:
        """Takes a step that was made from `draft`."""
        self._drafts.append(draft)

    def follow(self, line: Line) -> None:
        """Plays legal moves, in place of all that is laid."""
        for move in line:
            before = self.game.copy()
            play(self.game, [move])
            self._watch(before, self.game.actions()[-1])
        self._drafts = []

    def draft_view(self) -> DraftView:
        if self.game.view().phase != "play":
            return DraftView.of(self.game.view())
        draft = self.draft
        view = draft.game.view()
        count = 0 if view.opened[0] else draft.opening_count()
        return DraftView(view, list(draft.table), draft.hand, draft.objection(), count)

    def ending(self) -> str:
        """The verb with which the turn can end."""
        return "discard" if self.game.rules.final_discard != "none" and self.draft.hand else "end"

    def first_choices(self) -> str:
        return tr(" or ").join(map(action_in_words, self.game.legal_actions()))

    def carry_out(self, order: Order) -> None:
        """A refusal changes nothing."""
        phase = self.game.view().phase
        if order.verb in FIRST_ACTIONS:
            self.follow((action_id(order.verb),))
        elif order.verb == "take" and phase == "draw":
            self._take_from_pile(order.words)
        elif phase != "play":
            raise InputError(tr("first {choices}", choices=self.first_choices()))
        elif order.parts:
            self._together_or_apart(order)
        else:
            self._lay(order, self.draft)

    def warning(self) -> str | None:
        """Of what the next move would bring about, unseen by a newcomer."""
        view, rules = self.game.view(), self.game.rules
        if view.phase == "draw" and PICKUP in self.game.legal_actions():
            card = view.pile[-1]
            if rules.pickup == "whole_pile":
                return tr("If you take the pile, you must at once meld {card}.", card=card)
            if rules.pickup in ("use", "to_open") and not view.opened[0]:
                return tr("If you pick up {card}, you must open with it in this turn.", card=card)
            if rules.pickup == "use":
                return tr("If you pick up {card}, you must play it in this turn.", card=card)
        if view.phase == "play" and rules.tax_above:
            left = len(self.draft.hand) - (self.ending() == "discard")
            if left > rules.tax_above:
                return tr(
                    "If you end the turn with more than {limit} cards, the next player takes one "
                    "of them as a tax. You would keep {left}.",
                    limit=rules.tax_above,
                    left=left,
                )
        return None

    def may_lay_off(self) -> bool:
        """Whether the rules let the person add to the table now, or rebuild it."""
        draft, rules = self.draft, self.game.rules
        is_early = rules.opening_lay_offs_count and self.can_undo
        is_allowed = is_early or (self._has_opened() and rules.lay_off_from == "opening_turn")
        return bool((is_allowed or self.game.view().opened[0]) and draft.hand and draft.melds)

    def may_swap(self) -> bool:
        draft, swap_from = self.draft, self.game.rules.swap_from
        is_early = swap_from == "any_time" or (swap_from == "while_opening" and self.can_undo)
        is_allowed = swap_from != "never" and (is_early or self._has_opened())
        has_joker = self.game.rules.table == "fixed" and "*" in cards_of(draft.melds)
        return bool(is_allowed and has_joker and draft.hand)

    def _has_opened(self) -> bool:
        """In an earlier turn, or with what is laid."""
        draft, needed = self.draft, self.game.rules.opening_points
        return draft.game.view().opened[0] or (self.can_undo and draft.opening_count() >= needed)

    def _together_or_apart(self, order: Order) -> None:
        drafts = list(self._drafts)
        try:
            self._lay(order, self.draft)
        except InputError as refusal:
            try:
                for part in order.parts:
                    self._lay(part, self.draft)
            except InputError as refusal_of_part:
                self._drafts = drafts
                raise refusal if order.verb == "meld" else refusal_of_part from None

    def _take_from_pile(self, words: list[str]) -> None:
        if words and words != self.game.view().pile[-1:]:
            raise InputError(tr("first {choices}", choices=self.first_choices()))
        self.follow((PICKUP,))

    def _lay(self, order: Order, draft: Draft) -> None:
        match order.verb:
            case "meld":
                self._drafts.append(draft.meld(order.words))
            case "add":
                self._drafts.append(draft.add(order.words, order.place))
            case "swap":
                self._drafts.append(draft.swap(order.words, order.place))
            case "take" if not order.words:
                raise InputError(tr("this turn's card is already in the hand"))
            case "take":
                self._drafts.append(draft.take(order.words, order.place))
            case "rob":
                if (robbed := draft.rob(order.words, order.place)) is not draft:
                    self._drafts.append(robbed)
            case "break up":
                self._drafts.append(draft.break_up(order.place))
            case "keep":
                draft.check_held(order.words)
            case "undo all":
                self._drafts = []
            case "undo":
                if not self.can_undo:
                    raise InputError(tr("nothing is laid, and the draw cannot be taken back"))
                self._drafts.pop()
            case "discard" | "end":
                draft.check_held(order.words)
                self.follow(draft.finish(order.words[0] if order.words else None))
            case _:
                raise InputError(tr("{word} is no move in the game", word=repr(order.verb)))
