"""The suite is frozen: its opponents play these games for ever."""

import json
from pathlib import Path

import numpy as np
import pytest

from agents.evaluation.duels import Duel
from agents.spec import parse_player
from romme_env import load_rules, play_deals
from romme_lab import benchmark
from romme_lab.benchmark import QUICK_SUITE, SUITE
from tests.support.paths import SAMPLES


def golden_games():
    def margins(table, opponent):
        lineup = parse_player("counter"), parse_player(opponent)
        duel = Duel(lineup, load_rules(table.rules), table.seats, SUITE.seed, "benchmark")
        return duel.play_chunk(range(6)).samples["margin"].round(6).tolist()

    return {
        f"{table.rules} {table.seats} {opponent}": margins(table, opponent)
        for table in SUITE.tables
        for opponent in SUITE.opponents
    }


def test_the_suite_and_its_opponents_never_change():
    stored = json.loads((SAMPLES / "benchmark-romme-1.json").read_text())
    assert json.loads(json.dumps(SUITE)) == stored["suite"]
    assert golden_games() == stored["margins"]


def test_the_score_is_the_weighted_mean_on_deals_of_its_own(romme, monkeypatch):
    small = SUITE._replace(tables=SUITE.tables[::4], opponents=("greedy", "expert"), deals=300)
    monkeypatch.setattr(benchmark, "SUITE", small)
    result = json.loads(romme("benchmark greedy --json").out)
    margins = [cell["margin"] * cell["weight"] for cell in result["tables"]]
    assert result["score"] == pytest.approx(np.mean(margins)) and margins[0] == margins[2] == 0
    assert result["score_ci"][0] < result["score"] < result["score_ci"][1] < 0
    assert (result["suite"], result["player_sha256"]) == (
        "romme-1",
        parse_player("greedy").fingerprint(),
    )
    assert f"{result['score']:+.2f}" in romme("benchmark greedy --workers 1").out
    other = play_deals(["greedy", "expert"], [[0, 1], [1, 0]], 300, seed=SUITE.seed)
    assert other.margins[:, [0, 1], [0, 1]].mean() != pytest.approx(margins[1])


def test_the_quick_suite_has_a_tenth_of_the_deals_and_a_name_of_its_own(romme, monkeypatch):
    assert SUITE._replace(name="romme-1-quick", deals=SUITE.deals // 10) == QUICK_SUITE
    small = QUICK_SUITE._replace(tables=SUITE.tables[:1], opponents=("greedy",))
    monkeypatch.setattr(benchmark, "QUICK_SUITE", small)
    Path("mine.py").write_text("from romme_env import Bot\nclass A: act = Bot('expert').act")
    result = json.loads(romme("benchmark mine.py:A --quick --json").out)
    assert (result["suite"], result["tables"][0]["rounds"]) == ("romme-1-quick", 200)
    assert result["player_sha256"] is None and result["complete"]


def test_a_stopped_benchmark_scores_the_deals_that_all_tables_have_played(monkeypatch):
    def interrupt(done, planned):
        if done > 0.6 * planned:
            raise KeyboardInterrupt

    small = SUITE._replace(tables=SUITE.tables[:1], opponents=("counter", "expert"), deals=500)
    monkeypatch.setattr(benchmark, "SUITE", small)
    with pytest.raises(KeyboardInterrupt) as caught:
        benchmark.benchmark("greedy", progress=interrupt)
    monkeypatch.setattr(benchmark, "SUITE", small._replace(deals=250))
    stopped = caught.value.result
    assert not stopped["complete"] and [one["rounds"] for one in stopped["tables"]] == [1000, 500]
    assert (stopped["deals"], stopped["score"]) == (250, benchmark.benchmark("greedy")["score"])
