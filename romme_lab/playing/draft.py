"""A turn that a person lays step by step. The engine judges it as a whole, when it ends."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

from romme_env import Game, IllegalAction, InputError
from romme_env.core.language import tr
from romme_env.core.notation import words_of
from romme_lab.common.narration import cards_of, without
from romme_lab.playing import fitting

Change = TypeVar("Change")


class Laid(NamedTuple):
    cards: str
    owner: int  # counted clockwise from the mover


@dataclass(frozen=True)
class Draft:
    """Each step gives a new draft, so the earlier ones serve to take steps back."""

    game: Game  # a copy, after the draw
    table: tuple[Laid, ...]
    first_table: list[str] | None = None  # that took a whole pile

    @classmethod
    def of(cls, game: Game) -> Self:
        view = game.view()
        return cls(game.copy(), tuple(map(Laid, view.table, view.owners)))

    @property
    def melds(self) -> list[str]:
        return [laid.cards for laid in self.table]

    @property
    def hand(self) -> list[str]:
        """With whatever has come from the table."""
        view = self.game.view()
        return without(view.hand + cards_of(view.table), cards_of(self.melds))

    @property
    def loose(self) -> list[str]:
        """The cards of the hand that have come from the table."""
        return without(cards_of(self.game.view().table), cards_of(self.melds))

    def opening_count(self) -> int:
        """While the table is being rebuilt, only the new melds from the hand can be judged."""
        view = self.game.view()
        own = [
            meld
            for meld in without(self.melds, view.table)
            if not without(cards_of([meld]), view.hand)
        ]
        return self.game.opening_count(self.melds) or self.game.opening_count(view.table + own)

    def meld(self, words: list[str]) -> Self:
        self.check_held(words)
        laid = Laid(fitting.new_meld(words, self.game.rules), 0)
        draft = replace(self, table=(*self.table, laid))
        return draft._with_whole_pile() if self.game.view().owes_first_meld else draft

    def add(self, words: list[str], place: str) -> Self:
        self.check_held(words)
        at, meld = self._only_fit(
            lambda meld: fitting.extended(meld, words, self.game.rules),
            place,
            tr("no meld there has a place for {cards}", cards=" ".join(words))
            if place
            else tr("no meld has a place for {cards}", cards=" ".join(words)),
        )
        return self._changed(at, [meld])

    def swap(self, words: list[str], place: str) -> Self:
        self.check_held(words)
        at, meld = self._only_fit(
            lambda meld: fitting.swapped(meld, words, self.game.rules),
            place,
            tr("no meld there has a joker that stands for {cards}", cards=" ".join(words))
            if place
            else tr("no meld has a joker that stands for {cards}", cards=" ".join(words)),
        )
        return self._changed(at, [meld])

    def take(self, words: list[str], place: str) -> Self:
        """Cards that are left without a meld come along."""
        self._check_free_table()
        at, melds = self._only_fit(
            lambda meld: fitting.remainder(meld, words, self.game.rules),
            place,
            tr("no meld there holds {cards}", cards=" ".join(words))
            if place
            else tr("no meld holds {cards}", cards=" ".join(words)),
        )
        return self._changed(at, melds)

    def rob(self, words: list[str], place: str) -> Self:
        """Takes those of the cards that have not left the table yet."""
        draft = self
        while missing := without(cards_of(words), draft.loose):
            draft = draft.take(missing[:1], place)
        return draft

    def break_up(self, place: str) -> Self:
        self._check_free_table()
        at, _ = self._only_fit(lambda meld: meld, place, tr("no such meld lies on the table"))
        return self._changed(at, [])

    def finish(self, game: Game, discard: str | None) -> None:
        """Plays the turn in the real game. A refusal leaves that as it was."""
        self.game.copy().play_turn(self.melds, discard)
        if self.first_table is not None:
            game.play_turn(self.first_table)
        game.play_turn(self.melds, discard)

    def objection(self) -> str | None:
        """Why no ending would be accepted now."""
        refusals = []
        for discard in [*sorted(set(self.hand), reverse=True), None]:
            try:
                self.game.copy().play_turn(self.melds, discard)
                return None
            except IllegalAction as refusal:
                refusals.append(str(refusal))
        return refusals[0]

    def check_held(self, words: list[str]) -> None:
        hand = self.hand
        for card in without(cards_of(words), hand):
            name = tr("joker") if card == "*" else card
            if card in hand:
                raise InputError(tr("you hold no further {card}", card=name))
            raise InputError(tr("you hold no {card}", card=name))

    def _with_whole_pile(self) -> Self:
        game = self.game.copy()
        game.play_turn(self.melds)
        return replace(self.of(game), first_table=self.melds)

    def _check_free_table(self) -> None:
        if self.game.rules.table == "fixed":
            raise InputError(tr("under these rules melds only grow; undo takes back your own step"))

    def _changed(self, at: int, melds: list[str]) -> Self:
        pieces = [Laid(meld, self.table[at].owner) for meld in melds]
        return replace(self, table=(*self.table[:at], *pieces, *self.table[at + 1 :]))

    def _only_fit(
        self, change: Callable[[str], Change | None], place: str, misfit: str
    ) -> tuple[int, Change]:
        """The one meld, of those that `place` names, that can be changed in this way."""
        fits, refusals = {}, []
        for at in self._named(place):
            try:
                if (changed := change(self.table[at].cards)) is not None:
                    fits[at] = changed
            except InputError as refusal:
                refusals.append(refusal)
        if not fits:
            raise refusals[0] if refusals else InputError(misfit)
        if self.game.rules.lay_off_on == "own":
            fits = {at: one for at, one in fits.items() if self.table[at].owner == 0} or fits
        if len({self.table[at].cards for at in fits}) > 1:
            numbers = tr(" or ").join(str(at + 1) for at in fits)
            raise InputError(
                tr(
                    "meld {numbers}? Add its number, as in '… on {last}'",
                    numbers=numbers,
                    last=max(fits) + 1,
                )
            )
        return next(iter(fits.items()))

    def _named(self, place: str) -> list[int]:
        """By its number, by all of its cards, or by some of them."""
        numbers = {str(at + 1): at for at in range(len(self.table))}
        if place.isdigit():
            if place not in numbers:
                raise InputError(tr("the table has no meld {number}", number=place[:20]))
            return [numbers[place]]
        words = words_of(place)
        named = [at for at, meld in enumerate(self.melds) if words == meld.split()]
        return named or [
            at
            for at, meld in enumerate(self.melds)
            if set(words) <= {*meld.split(), *cards_of([meld])}
        ]
