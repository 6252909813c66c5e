"""A seat's view as a picture, for videos and notebooks."""

from __future__ import annotations

import io
from collections import Counter
from functools import cache
from itertools import count
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from romme_env.core.cards import SUIT_NAMES
from romme_env.core.render.text import headline, seat_number
from romme_env.engine.compiler.record import Array

if TYPE_CHECKING:
    from romme_env.core.views import View

WIDTH, HEIGHT = 800, 560  # video codecs want multiples of 16
MARGIN = 16
CARD_WIDTH, CARD_HEIGHT, FAN = 44, 62, 24
OTHERS_TOP, MIDDLE_TOP, TABLE_TOP, HAND_TOP = 62, 158, 232, 482
LIFT = 12  # of a marked card
FELT, CHALK, PAPER, EDGE = "#17583f", "#eef5f0", "#fffdf7", "#59645f"
BACK, JOKER_PAPER = "#31508f", "#ffe9a8"
INKS = {"C": "#1b1b1f", "S": "#1b1b1f", "H": "#c01c28", "D": "#c01c28"}
JOKER_INK = "#6b3fa0"
FACE_DOWN = ""
_OVERSAMPLING = 4

# Each suit's circles (x, y, radius) and polygons, in a square from -1 to 1.
_STEM = [(0, 0.1), (0.32, 1), (-0.32, 1)]
_STAR = [
    (reach * np.sin(tip * np.pi / 5), -reach * np.cos(tip * np.pi / 5))
    for tip, reach in enumerate([1, 0.45] * 5)
]
_PIPS: dict[str, tuple[list[tuple[float, float, float]], list[list[tuple[float, float]]]]] = {
    "C": ([(0, -0.54, 0.44), (-0.5, 0.2, 0.44), (0.5, 0.2, 0.44), (0, 0, 0.25)], [_STEM]),
    "S": (
        [(-0.45, 0.22, 0.45), (0.45, 0.22, 0.45)],
        [[(0, -1), (0.8, -0.06), (0, 0.3), (-0.8, -0.06)], _STEM],
    ),
    "H": (
        [(-0.46, -0.42, 0.48), (0.46, -0.42, 0.48)],
        [[(0, 1), (0.85, -0.13), (0, -0.5), (-0.85, -0.13)]],
    ),
    "D": ([], [[(0, -1), (0.76, 0), (0, 1), (-0.76, 0)]]),
    "*": ([], [_STAR]),
}


def as_png(view: View) -> bytes:
    Image.fromarray(paint(view)).save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def paint(shown: View | str) -> Array:
    """HEIGHT × WIDTH × 3 bytes. A text stands alone on the empty table."""
    image = Image.new("RGB", (WIDTH, HEIGHT), FELT)
    _write(image, MARGIN, 10, shown if isinstance(shown, str) else headline(shown), 18)
    if not isinstance(shown, str):
        _paint_others(image, shown)
        _paint_middle(image, shown)
        _paint_table(image, shown)
        _paint_hand(image, shown)
    return np.array(image)


def _paint_others(image: Image.Image, view: View) -> None:
    room = (WIDTH - MARGIN) // (len(view.hand_sizes) - 1)
    for other, size in enumerate(view.hand_sizes[1:], 1):
        left, known = MARGIN + room * (other - 1), view.known[other]
        _write(image, left, OTHERS_TOP - 20, _seat_label(view, other))
        hidden = size - len(known)
        step = _step(size, room - MARGIN)
        _fan(image, left, OTHERS_TOP, [FACE_DOWN] * hidden, step // 2)
        _fan(image, left + hidden * (step // 2), OTHERS_TOP, known, step)


def _paint_middle(image: Image.Image, view: View) -> None:
    _write(image, MARGIN, MIDDLE_TOP - 20, f"stock: {view.stock_size}")
    _fan(image, MARGIN, MIDDLE_TOP, [FACE_DOWN] * min(view.stock_size, 4), 3)
    if view.pile:
        left = MARGIN + 2 * CARD_WIDTH
        _write(image, left, MIDDLE_TOP - 20, f"pile: {len(view.pile)}")
        _fan(image, left, MIDDLE_TOP, view.pile[-((WIDTH - left - MARGIN) // FAN - 1) :], FAN)


def _paint_table(image: Image.Image, view: View) -> None:
    """In rows, which overlap once they are too many."""
    melds, places = [meld.split() for meld in view.table], []
    row, left = 0, MARGIN
    for meld in melds:
        width = CARD_WIDTH + FAN * (len(meld) - 1)
        if left + width > WIDTH - MARGIN:
            row, left = row + 1, MARGIN
        places.append((left, row))
        left += width + MARGIN
    room = HAND_TOP - LIFT - 30 - TABLE_TOP - CARD_HEIGHT
    pitch = min(CARD_HEIGHT + 8, room // max(row, 1))
    for meld, (left, row) in zip(melds, places, strict=True):
        _fan(image, left, TABLE_TOP + row * pitch, meld, FAN)


def _paint_hand(image: Image.Image, view: View) -> None:
    taking = f", takes {' '.join(view.taken)}" if view.taken else ""
    _write(image, MARGIN, HAND_TOP - LIFT - 20, _seat_label(view, 0) + taking)
    marked, step = Counter(view.played), _step(len(view.hand), WIDTH - 2 * MARGIN, CARD_WIDTH + 3)
    for left, card in zip(count(MARGIN, step), view.hand):
        _fan(image, left, HAND_TOP - LIFT * (marked[card] > 0), [card], step)
        marked[card] -= 1


def _seat_label(view: View, other: int) -> str:
    opened = ", opened" if view.opened[other] else ""
    return f"seat {seat_number(view, other)}: {view.hand_sizes[other]}{opened}"


def _step(cards: int, room: int, widest: int = FAN) -> int:
    return min(widest, (room - CARD_WIDTH) // max(cards - 1, 1))


def _fan(image: Image.Image, left: int, top: int, cards: list[str], step: int) -> None:
    for index, card in enumerate(cards):
        image.paste(_card(card), (left + index * step, top), _card(card))


def _write(image: Image.Image, left: int, top: int, text: str, size: int = 14) -> None:
    ImageDraw.Draw(image).text((left, top), text, CHALK, _font(size))


@cache
def _font(size: int) -> ImageFont.FreeTypeFont | ImageFont.ImageFont:
    return ImageFont.load_default(size)


@cache
def _card(word: str) -> Image.Image:
    """A card such as 7H, a joker such as *, *7 or *7H, or FACE_DOWN."""
    scale = _OVERSAMPLING
    width, height = CARD_WIDTH * scale, CARD_HEIGHT * scale
    image = Image.new("RGBA", (width, height))
    pen, is_joker, face = ImageDraw.Draw(image), word.startswith("*"), word.removeprefix("*")
    fill, edge = (JOKER_PAPER if is_joker else PAPER, EDGE) if word else (BACK, PAPER)
    pen.rounded_rectangle((0, 0, width - 1, height - 1), 5 * scale, fill, edge, scale)
    rank = face.rstrip(SUIT_NAMES)
    suit = face.removeprefix(rank)
    ink = INKS.get(suit, JOKER_INK)
    pen.text((12 * scale, 11 * scale), rank, ink, _font(16 * scale), "mm", stroke_width=1)
    if suit:
        _pip(pen, suit, 12 * scale, 28 * scale, 6.5 * scale, ink)
    if is_joker:
        _pip(pen, "*", 12 * scale, (47 if face else 13) * scale, 9 * scale, JOKER_INK)
    elif suit:
        _pip(pen, suit, 32 * scale, 47 * scale, 8.5 * scale, ink)
    return image.reduce(scale)


def _pip(pen: ImageDraw.ImageDraw, suit: str, x: float, y: float, size: float, ink: str) -> None:
    circles, polygons = _PIPS[suit]
    for across, down, radius in circles:
        left, top = x + (across - radius) * size, y + (down - radius) * size
        pen.ellipse((left, top, left + 2 * radius * size, top + 2 * radius * size), ink)
    for corners in polygons:
        pen.polygon([(x + across * size, y + down * size) for across, down in corners], ink)
