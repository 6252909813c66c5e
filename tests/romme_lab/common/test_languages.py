import re

import pytest

from romme_lab.common.languages import catalogue
from romme_lab.turns.typed import read_orders
from tests.support.messages import marked_messages


def test_german_has_every_message_and_no_other():
    german = {message.id: message.string for message in catalogue("de") if message.id}
    assert set(german) == set(marked_messages())
    for english, text in german.items():
        assert text and set(re.findall(r"{\w+}", text)) <= set(re.findall(r"{\w+}", english))


@pytest.mark.parametrize(
    ("german", "english"),
    [
        ("auslegen pik 3 4 5 6", "meld 3s 4s 5s 6s"),
        ("pik 3-6", "meld 3s 4s 5s 6s"),
        ("Karo B D K", "meld jd qd kd"),
        ("karo 5 abwerfen", "discard 5d"),
        ("ablegen Pik Neun", "discard 9s"),
        ("Dame Herz", "discard qh"),
        ("punkte", "score"),
        ("sortieren", "sort"),
        ("nehmen", "take"),
    ],
)
def test_the_terminal_takes_what_germans_type(german, english):
    assert read_orders(german) == read_orders(english)
