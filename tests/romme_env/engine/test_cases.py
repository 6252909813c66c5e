import pytest

from tests.support.judged import CASES, expected_turns
from tests.support.outcomes import engine_turns


@pytest.mark.parametrize("case", CASES)
def test_masks_allow_exactly_the_judged_turns(case):
    assert engine_turns(case["position"]) == expected_turns(case)
