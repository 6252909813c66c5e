"""The person's moves in a round, whether they were typed or clicked."""

from typing import NamedTuple

from romme_env import Game, InputError, View
from romme_env.core.language import tr
from romme_env.game.reasons import opening_needs
from romme_lab.common.narration import action_in_words
from romme_lab.playing.draft import Draft, Laid

FIRST_ACTIONS = ("draw", "pickup", "knock", "pass", "super-romme")


class Order(NamedTuple):
    verb: str
    words: list[str]  # cards
    place: str = ""  # a meld's number, or cards of it


class Sight(NamedTuple):
    """A seat's view, with what it has laid so far in its turn."""

    view: View
    melds: list[Laid]
    hand: list[str]
    objection: str | None = None  # why the turn cannot end
    opening_count: int = 0

    @classmethod
    def of(cls, view: View) -> "Sight":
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
    """Carries out orders for the seat to move. What they lay is a draft until the turn ends."""

    def __init__(self, game: Game) -> None:
        self.game = game
        self._drafts: list[Draft] = []  # the newest last

    @property
    def draft(self) -> Draft:
        if not self._drafts:
            self._drafts.append(Draft.of(self.game))
        return self._drafts[-1]

    @property
    def can_undo(self) -> bool:
        return len(self._drafts) > 1

    def take_all_back(self) -> None:
        self._drafts.clear()

    def sight(self) -> Sight:
        if self.game.view().phase != "play":
            return Sight.of(self.game.view())
        draft = self.draft
        view = draft.game.view()
        count = 0 if view.opened[0] else draft.opening_count()
        return Sight(view, list(draft.table), draft.hand, draft.objection(), count)

    def ending(self) -> str:
        """The verb with which the turn can end."""
        return "discard" if self.game.rules.final_discard != "none" and self.draft.hand else "end"

    def first_choices(self) -> str:
        return tr(" or ").join(map(action_in_words, self.game.legal_actions()))

    def carry_out(self, order: Order) -> None:
        """A refusal changes nothing."""
        phase = self.game.view().phase
        if order.verb in FIRST_ACTIONS:
            self.game.step(order.verb)
        elif order.verb == "take" and phase == "draw":
            self._take_from_pile(order.words)
        elif phase != "play":
            raise InputError(tr("first {choices}", choices=self.first_choices()))
        else:
            self._lay(order, self.draft)

    def _take_from_pile(self, words: list[str]) -> None:
        if words and words != self.game.view().pile[-1:]:
            raise InputError(tr("first {choices}", choices=self.first_choices()))
        self.game.step("pickup")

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
            case "undo":
                if not self.can_undo:
                    raise InputError(tr("nothing is laid, and the draw cannot be taken back"))
                self._drafts.pop()
            case _:
                draft.check_held(order.words)
                draft.finish(self.game, order.words[0] if order.words else None)
                self._drafts.clear()
