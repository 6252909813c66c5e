"""How a search and its base are written."""

import pytest

from agents.players.resolving import resolve_player
from romme_env import InputError


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("search", "expert,playouts=1000"),
        ("Search:playouts=70", "expert,playouts=70"),
        ("search:playouts=70, base = greedy", "greedy,playouts=70"),
        (
            "search:base=counter:open_after=5,playouts=70,give_up=1",
            "counter:open_after=5,give_up=1,playouts=70",
        ),
    ],
)
def test_names(text, name):
    assert resolve_player(text).name == f"search:base={name}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search:bse=greedy", "did you mean 'base'"),
        ("search:greedy", "write base=greedy"),
        ("search:base=gredy", "did you mean 'greedy'"),
        ("search:playouts=many", "playouts must be a whole number"),
        ("search:playouts=1", "playouts must be from 50"),
        ("search:playouts=60,playouts=70", "each parameter once"),
        ("search:base=search", "cannot be search"),
    ],
)
def test_bad_names(text, message):
    with pytest.raises(InputError, match=message):
        resolve_player(text)
