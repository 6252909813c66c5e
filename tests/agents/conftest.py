import warnings

import pytest

from agents.evaluation.duels import Duel
from agents.training import evaluation
from romme_env.core.rules import with_options


@pytest.fixture(autouse=True)
def _short_evaluations(request, monkeypatch):
    """Untrained agents play to the turn limit, which would take most of these tests' time."""

    def briefly(lineup, rules, *setting):
        return Duel(lineup, with_options(rules, {"turn_limit": 4}), *setting)

    if not request.node.get_closest_marker("evaluates"):
        monkeypatch.setattr(evaluation, "Duel", briefly)
        warnings.filterwarnings("ignore", ".* was not trained on turn_limit = 4$")
