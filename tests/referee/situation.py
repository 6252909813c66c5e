"""The mover's situation once the first action is made, and the ways to end the turn."""

from dataclasses import dataclass

from .cards import JOKER, Cards, bag, read_cards, without
from .melds import Meld, read_meld


@dataclass(frozen=True)
class Situation:
    options: dict
    held: Cards  # before the first action
    hand: Cards  # after it
    picked: int | None  # the card from the pile
    opened: bool
    may_play: bool
    table: tuple[Meld, ...]
    owned: tuple[bool, ...]  # for each meld of the table

    @property
    def must_use_pickup(self) -> bool:
        rule = self.options["pickup"]
        duty = rule in ("use", "whole_pile") or (rule == "to_open" and not self.opened)
        return duty and self.picked is not None

    @property
    def may_lay_off(self) -> bool:
        """In a turn by whose end the player has opened."""
        return self.opened or self.options["lay_off_from"] == "opening_turn"


def situation_after(position: dict, options: dict, first_action: str) -> Situation:
    seat = position["to_move"]
    held = bag(read_cards(position["hands"][seat]))
    drawn = read_cards(position["stock"])[:1] if first_action == "draw" else []
    picked = read_cards(position["pile"])[-1:] if first_action == "pickup" else []
    return Situation(
        options=options,
        held=held,
        hand=bag([*held, *drawn, *picked]),
        picked=picked[0] if picked else None,
        opened=position["opened"][seat],
        may_play=options["first_round_melds"] or position["turn"] >= len(position["hands"]),
        table=tuple(read_meld(meld["cards"]) for meld in position["table"]),
        owned=tuple(meld["owner"] == seat for meld in position["table"]),
    )


def may_discard(now: Situation, card: int, rest: Cards) -> bool:
    if card == now.picked and card not in now.held and not now.options["rediscard"]:
        return False
    if card == JOKER and now.options["joker_discard"] == "last_card":
        return len(rest) == 1 or set(now.hand) == {JOKER}
    return True


def may_go_out(now: Situation) -> bool:
    picked_with_one_card = now.picked is not None and len(now.held) == 1
    return not (picked_with_one_card and now.options["last_card_pickup"] == "not_to_go_out")


def discards(now: Situation, played: Cards, taken: Cards, must_go_out: bool) -> list[Cards]:
    """The legal ends of a turn with these marks: one card each, or none."""
    if now.must_use_pickup and now.picked not in played:
        return []
    rest = without(now.hand, played) + taken
    rule = now.options["final_discard"]
    if rule == "none" or (rule == "optional" and not rest):
        ends: list[Cards] = [()]
    else:
        ends = [(card,) for card in set(rest) if may_discard(now, card, rest)]
    going_out = [end for end in ends if len(end) == len(rest) and may_go_out(now)]
    staying_in = [end for end in ends if len(end) < len(rest)]
    return going_out if must_go_out else going_out + staying_in
