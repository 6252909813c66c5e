"""What the person sees. Nothing here is read as markup, and all of it comes from their view."""

from collections.abc import Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from romme_env import View
from romme_env.core.cards import RANK_NAMES, SUIT_NAMES
from romme_env.core.language import tr
from romme_lab.common.card_text import with_cards
from romme_lab.common.narration import count_of_cards
from romme_lab.turns.draft import Laid
from romme_lab.turns.typed import HELP

PILE_SHOWN = 12


class Screen:
    def __init__(self, console: Console) -> None:
        self.console = console
        self.sorts_by_rank = False

    def say(self, text: str, style: str = "") -> None:
        self.console.print(with_cards(text, style))

    def tell(self, text: str, style: str = "") -> None:
        """For text with names or paths, in which nothing is a card."""
        self.console.print(Text(text, style), soft_wrap=True)

    def heading(self, text: str) -> None:
        self.console.print()
        self.console.rule(Text(text), align="left", style="dim")

    def move(self, name: str, steps: list[str]) -> None:
        self.console.print(Text(f"{name}: ", "bold") + with_cards(", ".join(steps)))

    def table(self, view: View, names: Sequence[str], melds: Sequence[Laid]) -> None:
        """`names` count clockwise from the observer."""
        grid = _grid()
        for other, size in enumerate(view.hand_sizes[1:], 1):
            facts = [count_of_cards(size), _opened(view, other)]
            if view.known[other]:
                facts.append(tr("holds {cards}", cards=" ".join(view.known[other])))
            grid.add_row(Text(names[other]), with_cards(", ".join(facts)))
        for number, (cards, owner) in enumerate(melds, 1):
            grid.add_row(
                tr("meld {number}", number=number),
                with_cards(cards).append(f"  {names[owner]}", "dim"),
            )
        stock = count_of_cards(view.stock_size)
        if view.stock:
            stock += tr(", from the top: {cards}", cards=" ".join(view.stock[:PILE_SHOWN]))
        grid.add_row(tr("stock"), with_cards(stock))
        if view.rules.final_discard != "none":
            grid.add_row(tr("pile"), _pile(view))
        self.console.print(grid)

    def hand(self, cards: list[str], note: str) -> None:
        groups: dict[str, list[str]] = {}
        for card in sorted(cards, key=self._order):
            groups.setdefault(card[:-1] if self.sorts_by_rank else card[-1], []).append(card)
        shown = with_cards("   ".join(map(" ".join, groups.values())) or tr("no cards"))
        self.console.print()
        self.console.print(Text(tr("Your hand") + " ", "bold").append(f"({note})", "not bold dim"))
        self.console.print(Text("  ") + shown)

    def hands_left(self, names: Sequence[str], hands: Sequence[list[str]]) -> None:
        grid = _grid()
        for name, cards in zip(names, hands, strict=True):
            if cards:
                grid.add_row(Text(name), with_cards(tr("left with {cards}", cards=" ".join(cards))))
        self.console.print(grid)

    def score_sheet(self, names: Sequence[str], rounds: list[list[int]], totals: list[int]) -> None:
        sheet = Table(tr("round"), box=box.SIMPLE, show_footer=len(rounds) != 1)
        sheet.columns[0].footer = tr("total")
        for name, total in zip(names, totals, strict=True):
            sheet.add_column(Text(name), str(total), justify="right", overflow="fold")
        for number, scores in enumerate(rounds, 1):
            sheet.add_row(str(number), *map(str, scores))
        self.console.print(sheet)

    def help(self) -> None:
        grid = _grid()
        for example, meaning in HELP.items():
            grid.add_row(Text(tr(example), "bold"), Text(tr(meaning)))
        self.console.print(grid)

    def _order(self, card: str) -> tuple[int, int]:
        if card == "*":
            return len(RANK_NAMES), 0
        rank, suit = RANK_NAMES.index(card[:-1]), SUIT_NAMES.index(card[-1])
        return (rank, suit) if self.sorts_by_rank else (suit, rank)


def _grid() -> Table:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(overflow="fold")
    grid.add_column(overflow="fold")
    return grid


def _opened(view: View, other: int) -> str:
    return tr("opened") if view.opened[other] else tr("not opened")


def _pile(view: View) -> Text:
    if not view.pile:
        return Text(tr("empty"))
    *below, top = view.pile
    if len(below) >= PILE_SHOWN and view.rules.pickup != "whole_pile":
        below = ["…", *below[1 - PILE_SHOWN :]]
    return with_cards(" ".join([*below, f"[{top}]"]))
