"""The suite is frozen: its opponents play these games for ever."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

from agents.model.shipped import SHIPPED
from romme_env import play_deals
from romme_lab import benchmark
from romme_lab.benchmark import SUITE, hash_of, play_chunk
from tests.support.paths import SAMPLES


def golden_games():
    return {
        f"{table.rules} {table.seats} {opponent}": play_chunk(
            "counter", SUITE.seed, (table, opponent, range(6))
        )[0]
        .round(6)
        .tolist()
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
    assert (result["suite"], result["player_sha256"]) == ("romme-1", hash_of("greedy"))
    assert f"{result['score']:+.2f}" in romme("benchmark greedy --workers 1").out
    other = play_deals(["greedy", "expert"], [[0, 1], [1, 0]], 300, seed=SUITE.seed)
    assert other.margins[:, [0, 1], [0, 1]].mean() != pytest.approx(margins[1])


def test_the_hash_follows_the_player_and_not_its_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SHIPPED["pretrained-v1"], "copy.safetensors")
    for name, bot in (("a", "greedy"), ("b", "greedy"), ("c", "expert")):
        Path(f"{name}.py").write_text(f"from romme_env import Bot\nclass A: act = Bot('{bot}').act")
    assert hash_of("copy.safetensors") == hash_of("pretrained-v1") and hash_of("a.py:A") == hash_of(
        "b.py:A"
    )
    others = (
        "pretrained-v1",
        "pretrained-v1:sample=true",
        "search:base=pretrained-v1",
        "a.py:A",
        "c.py:A",
    )
    assert len({hash_of(name) for name in (*others, "greedy", "greedy:open_after=2")}) == 7
