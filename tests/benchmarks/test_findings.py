"""`make findings` fills its page from the measurements that it names."""

import re
import shlex

import numpy as np
import pytest

from benchmarks.findings import club, habits, presets, stalling
from benchmarks.findings.__main__ import PARTS
from benchmarks.support import page
from romme_lab.cli import main


def test_every_table_of_the_page_is_regenerated():
    text = (page.DOCS / "findings.md").read_text("utf-8")
    assert re.findall(r"<!-- end of (\S+) -->", text) == list(PARTS)
    assert "\n|" not in re.sub(r"(?s)<!-- (\S+) -->.*?<!-- end of \1 -->", "", text)


def test_a_table_holds_what_its_command_prints(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(habits, "CELLS", tmp_path)
    table = habits.when("opening", 0.01)
    words = shlex.split(table.note.split("`")[1])[1:]
    with pytest.raises(SystemExit, match="0"):
        main([*words, "--scale", "0.01", "--out", str(tmp_path / "opening-when")])
    printed = capsys.readouterr().out
    assert all(cell in printed for row in table.rows for cell in row[2:])
    assert len(table.rows) == 10 and "<svg" in table.picture


def test_presets_that_cannot_be_told_apart_share_their_ranks():
    values, errors = np.array([0.0, 0.1, 5.0, 9.0, 9.1]), np.full(5, 0.2)
    assert presets.rank_ranges(values, errors) == [(1, 2), (1, 2), (3, 3), (4, 5), (4, 5)]


def test_a_club_player_collects_the_scores_of_the_seats_that_they_move_through():
    scores = np.zeros((1, 17, 3, 3), int)
    scores[0, 0, [0, 1, 2], [0, 2, 1]] = 5  # who begins the first round is last in the second
    assert club.places(scores).tolist() == [[15, 0, 0]]


def test_a_change_that_only_trades_stalls_for_hand_rommes_is_no_cure():
    assert stalling.excess([0, 50, 0], 100) == 0
    assert 0 < stalling.excess([0, 100, 0], 100) < stalling.excess([90, 10, 90], 100)
