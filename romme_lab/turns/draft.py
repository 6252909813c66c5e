"""A turn that a person lays step by step. The engine judges it as a whole, when it ends."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple, Self, TypeVar

from agents.lines import Line
from romme_env import Game, IllegalAction, InputError, Turn
from romme_env.core.arrays import Array
from romme_env.core.language import tr
from romme_env.core.notation import cards_of, counts_of, read_cards, read_meld
from romme_env.core.spelling import read_words
from romme_env.game.arranging import planned_table
from romme_lab.common.narration import without
from romme_lab.turns import fitting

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

    @property
    def first_moves(self) -> Line:
        """From the real game to `game`."""
        return () if self.first_table is None else (Turn(tuple(self.first_table)),)

    def meld(self, words: list[str]) -> Self:
        """One new meld, or several where the cards make no single one."""
        self.check_held(words)
        try:
            melds = [fitting.new_meld(words, self.game.rules)]
        except InputError:
            is_clear = not fitting.readings("", words, self.game.rules)
            melds = (is_clear and planned_table(self.game, [], _counts(cards_of(words)))) or []
            if len(melds) < 2 or without([word for word in words if word != "*"], _words(melds)):
                raise
        draft = replace(self, table=(*self.table, *(Laid(meld, 0) for meld in melds)))
        return draft._with_whole_pile() if self.game.view().owes_first_meld else draft

    def add(self, words: list[str], place: str) -> Self:
        """Where the cards fit no meld as it is, some of them may free its jokers."""
        self.check_held(words)
        misfit = (
            tr("no meld there has a place for {cards}", cards=" ".join(words))
            if place
            else tr("no meld has a place for {cards}", cards=" ".join(words))
        )
        rules = self.game.rules
        can_extend = any(
            fitting.readings(self.melds[at], words, rules) for at in self._named(place)
        )
        is_swap = not can_extend and self._swaps_somewhere(words, place)
        fit = fitting.swapped if is_swap else fitting.extended
        at, meld = self._only_fit(lambda meld: fit(meld, words, rules), place, misfit)
        return self.changed(at, [meld])

    def swap(self, words: list[str], place: str) -> Self:
        """Cards that free no joker are laid off on the same meld."""
        self.check_held(words)
        at, meld = self._only_fit(
            lambda meld: fitting.swapped(meld, words, self.game.rules),
            place,
            tr("no meld there has a joker that stands for {cards}", cards=" ".join(words))
            if place
            else tr("no meld has a joker that stands for {cards}", cards=" ".join(words)),
        )
        return self.changed(at, [meld])

    def grown_to(self, table: list[str]) -> list[str] | None:
        """These melds, with the further cards of the other table. None if those do not fit."""
        change = _counts(cards_of(table)) - _counts(cards_of(self.melds))
        if not change.any():
            return self.melds
        rules = self.game.rules
        melds = [read_meld(cards, rules)._replace(owner=owner) for cards, owner in self.table]
        return planned_table(self.game, melds, change)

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
        return self.changed(at, melds)

    def rob(self, words: list[str], place: str) -> Self:
        """Takes those of the cards that have not left the table yet."""
        draft = self
        while missing := without(cards_of(words), draft.loose):
            draft = draft.take(missing[:1], place)
        return draft

    def break_up(self, place: str) -> Self:
        self._check_free_table()
        at, _ = self._only_fit(lambda meld: meld, place, tr("no such meld lies on the table"))
        return self.changed(at, [])

    def finish(self, discard: str | None) -> Line:
        """The moves that play the turn in the real game, if it is legal."""
        self.game.copy().play_turn(self.melds, discard)
        return (*self.first_moves, Turn(tuple(self.melds), discard))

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
        if missing := without(cards_of(words), hand):
            card = missing[0]
            name = tr("joker") if card == "*" else card
            if card in hand:
                raise InputError(tr("you hold no further {card}", card=name))
            raise InputError(tr("you hold no {card}", card=name))

    def _swaps_somewhere(self, words: list[str], place: str) -> bool:
        rules = self.game.rules
        return any(fitting.swaps(self.melds[at], words, rules) for at in self._named(place))

    def _with_whole_pile(self) -> Self:
        game = self.game.copy()
        game.play_turn(self.melds)
        return replace(self.of(game), first_table=self.melds)

    def _check_free_table(self) -> None:
        if self.game.rules.table == "fixed":
            raise InputError(tr("under these rules melds only grow; undo takes back your own step"))

    def changed(self, at: int, melds: list[str]) -> Self:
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
        words = read_words(place)
        named = [at for at, meld in enumerate(self.melds) if words == meld.split()]
        return named or [
            at
            for at, meld in enumerate(self.melds)
            if set(words) <= {*meld.split(), *cards_of([meld])}
        ]


def _counts(cards: list[str]) -> Array:
    return counts_of(read_cards(" ".join(cards)))


def _words(melds: list[str]) -> list[str]:
    return " ".join(melds).split()
