"""Cards in a terminal."""

import re

from rich.text import Text

from romme_env.core.cards import RANK_NAMES, SUIT_NAMES, SUIT_SYMBOLS
from romme_lab.common.languages import court_letters

# Four colours, which show on dark and on light terminals.
COLOURS = {"C": "green", "S": "blue", "H": "red", "D": "dark_orange"}
JOKER_STYLE = "bold magenta"

_CARD = re.compile(rf"(?<![\w*])(\*?)({'|'.join(RANK_NAMES)})([{SUIT_NAMES}])\b|\*\w*")


def with_cards(text: str, style: str = "") -> Text:
    """Gives each card in the text its suit's symbol and colour. It can be typed as it is shown."""
    shown, end = Text(style=style), 0
    for found in _CARD.finditer(text):
        shown.append(text[end : found.start()])
        joker, rank, suit = found.groups()
        face = f"{joker}{rank}{SUIT_SYMBOLS[SUIT_NAMES.index(suit)]}" if suit else found[0]
        face = face.translate(str.maketrans(court_letters()))
        shown.append(face, JOKER_STYLE if face[0] == "*" else f"bold {COLOURS[suit]}")
        end = found.end()
    return shown.append(text[end:])
