import numpy as np
import pytest

from romme_env import Habit, InputError, Strategy
from romme_env.players.strategies.conditions import holds

VALUES = {"a": np.arange(5), "flag": np.array([True, True, False, False, True]), "n": 3}


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("a < n", "11100"),
        ("1 <= a < n", "01100"),
        ("not flag or a == 0", "10110"),
        ("flag and a != 1 or a == 2", "10101"),
        ("flag and (a != 1 or a == 2)", "10001"),
        ("2 * a - 1 > n + 1", "00011"),
        ("-a >= -1", "11000"),
        ("flag + flag == 2", "11001"),
        ("(a > 1) + (a > 2) - flag == 1", "00101"),
        ("a", "01111"),
        ("flag == true and a >= false", "11001"),
        ("  a < 2\n  and\tflag ", "11000"),
        ("a * 1000000000 * 1000000000 * 1000000000 * 32 > 0", "01111"),
        ("n > 2", "11111"),
    ],
)
def test_a_condition_means_what_it_says(condition, expected):
    found = np.broadcast_to(holds(condition, VALUES.__getitem__), 5)
    assert "".join(str(int(one)) for one in found) == expected


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("trun < 5", "unknown fact 'trun'; did you mean 'turn'?"),
        ("Turn < 5", "did you mean 'turn'?"),
        ("turn < limitt", "did you mean 'limit'?"),
        ("turn = 5", "did you mean '=='?"),
        ("opened && turn > 2", "did you mean 'and'?"),
        ("turn ≤ 5", "did you mean '<='?"),
        ("turn < 5 AND opened", "cannot be read at 'AND opened'"),
        ("turn <", "cannot be read at its end"),
        ("", "cannot be read"),
        ("turn < 5 # or so\n and opened", "'#' has no meaning"),
        ("turn < 2.5", "'.' has no meaning"),
        ("turn < 1e3", "whole number"),
        ("turn / 2", "'/' has no meaning"),
        ("card_points > 5", "only pickup, knock and discard"),
        ("turn < 1000000001", "from 0 to 1000000000"),
        ("turn ** 9", "may hold only"),
        ("turn << 9", "may hold only"),
        ("turn in (stock)", "may hold only"),
        ("exit()", "may hold only"),
        ("turn if opened else stock", "may hold only"),
        ("turn.real", "'.' has no meaning"),
        ("opened or " * 200 + "opened", "2,006 characters"),
        ("-" * 900 + "turn", "nested"),
        ("(" * 400 + "turn" + ")" * 400, "cannot be read"),
    ],
    ids=lambda text: text[:24],
)
def test_a_faulty_condition_is_refused_with_its_habit(condition, message):
    with pytest.raises(InputError, match=r"^habit 2 \(never open\): ") as refusal:
        Strategy([Habit(always="meld"), Habit(never="open", when=condition)], {"limit": 3})
    assert message in str(refusal.value)
