import pytest

from agents.training import evaluation
from romme_env.core.rules import with_options


@pytest.fixture(autouse=True)
def _short_evaluations(request, monkeypatch):
    """Untrained agents play to the turn limit, which would take most of these tests' time."""
    play = evaluation.play_deals

    def briefly(players, seatings, deals, rules, **options):
        return play(players, seatings, deals, with_options(rules, {"turn_limit": 4}), **options)

    if not request.node.get_closest_marker("evaluates"):
        monkeypatch.setattr(evaluation, "play_deals", briefly)
        request.node.add_marker(pytest.mark.filterwarnings("ignore:.*trained on other rules"))
