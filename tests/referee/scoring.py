"""The scores of one round."""

from .cards import ACE, JOKER, NAMES, rank_of, rank_points, read_cards
from .melds import cards_of, read_meld


def hand_points(hand: str, options: dict) -> int:
    ace = 11 if options["scoring"] == "melded" else options["ace_penalty"]

    def points(card: int) -> int:
        if card == JOKER:
            return options["joker_penalty"]
        return ace if rank_of(card) == ACE else rank_points(rank_of(card))

    return sum(map(points, read_cards(hand)))


def pik_dame_points(card: int) -> int:
    if NAMES[card] == "QS":
        return 100
    if card == JOKER or rank_of(card) == ACE:
        return 20
    return 10 if rank_points(rank_of(card)) == 10 else 5


def melded_balance(seat: int, hand: str, table: list[dict]) -> int:
    own = cards_of(*(read_meld(meld["cards"]) for meld in table if meld["owner"] == seat))
    return sum(map(pik_dame_points, own)) - sum(map(pik_dame_points, read_cards(hand)))


def loser_points(in_hand: int, opened: bool) -> int:
    if opened:
        return 3 if in_hand <= 10 else 2 if in_hand <= 30 else 1
    return 0 if in_hand <= 100 else -1


def drov_winner_points(hand_romme: bool, pure: bool) -> int:
    if not hand_romme:
        return 5
    return 8 if pure else 6


def dskv_winner_points(hand_romme: bool, pure: bool, super_romme: bool, contested: bool) -> int:
    if super_romme:
        return 15
    if not hand_romme:
        return 5
    if not contested:
        return 12
    return 10 if pure else 8


def scores(
    options: dict,
    hands: list[str],
    opened: list[bool],
    table: list[dict],
    winner: int | None,
    hand_romme: bool = False,
    pure: bool = False,
    super_romme: bool = False,
    first_opener: int | None = None,
) -> list[int]:
    """Score a finished round. `hands`, `opened` and `table` are as in a position.

    The refund of `ass_anlegen` belongs to the match and is left out.
    """
    hand_romme, pure = hand_romme or super_romme, pure or super_romme
    factor = 2 if hand_romme and options["hand_romme_doubles"] else 1
    in_hand = [hand_points(hand, options) for hand in hands]
    fine = options["unopened_penalty"]
    if fine and options["scoring"] in ("penalty", "winner_takes", "transfer"):
        in_hand = [
            points if opened[seat] or seat == winner else fine
            for seat, points in enumerate(in_hand)
        ]
    contested = any(has_opened for seat, has_opened in enumerate(opened) if seat != winner)

    def score(seat: int) -> int:
        won = seat == winner
        match options["scoring"]:
            case "penalty":
                return -factor * in_hand[seat]
            case "winner_takes":
                return factor * sum(in_hand) if won else 0
            case "transfer":
                return factor * (sum(in_hand) if won else -in_hand[seat])
            case "ass_anlegen":
                penalty = 0 if hands[seat].split() == ["*"] else in_hand[seat]
                return -factor * (penalty + (20 if seat == first_opener and not won else 0))
            case "drov" if won:
                return drov_winner_points(hand_romme, pure)
            case "drov":
                return loser_points(in_hand[seat], opened[seat])
            case "dskv" if won:
                return 10 * dskv_winner_points(hand_romme, pure, super_romme, contested)
            case "dskv":
                return 10 * loser_points(in_hand[seat], opened[seat]) - in_hand[seat]
            case "melded":
                bonus = options["going_out_bonus"] if won else 0
                return melded_balance(seat, hands[seat], table) + bonus
        raise ValueError(f"unknown scoring {options['scoring']!r}")

    return [score(seat) for seat in range(len(hands))]
