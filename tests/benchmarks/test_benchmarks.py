"""The benchmarks run and count rightly, at tiny sizes. No figure of speed is judged."""

import itertools
import random
import time

import numpy as np
import pytest

from benchmarks.__main__ import ONLY_PRINTED, PAGES, main
from benchmarks.speed import (
    masks,
    presets,
    scaling,
    serving,
    shares,
    slow_steps,
    strategies,
    threads,
    workloads,
)
from benchmarks.speed.crowding import crowded_position
from benchmarks.strength import duels, random_rules, search
from benchmarks.strength.worth import true_gain
from benchmarks.support import page
from benchmarks.support.measuring import each_within, rate
from romme_env import ACTIONS, Bot, Game, InputError, action_id, load_rules

TINY = 1e-4


def test_random_actions_are_legal_and_even():
    legal = np.zeros((3000, ACTIONS), np.int8)
    legal[::2, [0, 7, ACTIONS - 1]] = legal[1::2, 5] = 1
    actions = workloads.any_legal(legal, np.random.default_rng(0))
    found, counts = np.unique(actions[::2], return_counts=True)
    assert found.tolist() == [0, 7, ACTIONS - 1] and counts.min() > 430
    assert (actions[1::2] == 5).all()


def test_the_reset_steps_of_a_vector_env_are_not_counted():
    stretches = list(itertools.islice(workloads.vector_env(0, games=2), 300))
    assert sum(rounds for _, rounds in stretches) > 2
    assert all(now[0] == 2 - before[1] for before, now in itertools.pairwise(stretches))


def test_crowded_positions_are_legal_and_hold_every_joker():
    generator = random.Random(0)
    for preset in ["raeuber", "royal"] * 10:
        game = Game.from_position(crowded_position(load_rules(preset), generator))
        table = " ".join(game.view().table)
        assert 40 <= len(table.split()) <= 70 and table.count("*") == 6
        assert all(game.view().opened)


@pytest.mark.parametrize("part", [masks, serving, slow_steps, strategies, threads])
def test_a_part_fills_its_table(part):
    table = part.measure(TINY)
    assert table.rows and all(len(row) == len(table.headers) and all(row) for row in table.rows)


def test_the_hunt_for_bad_rules_finds_a_player_who_loses(monkeypatch):
    short = [random_rules.Trial(load_rules(turn_limit=limit), 2) for limit in (10, 20)]
    monkeypatch.setattr(random_rules, "trials", lambda *_: short)
    table = random_rules.measure(0.05, "random")
    assert "significantly behind in 2 of them" in table.note and "turn_limit" in table.rows[0][0]
    assert "significantly behind in 0 of them" in random_rules.measure(0.05, "greedy").note


def test_presets_and_jobs_do_what_they_count():
    assert all(
        float(cell.replace(",", "")) > 0 for cell in presets.row("raeuber", "greedy", TINY)[2:]
    )
    assert scaling.play_tournament(10)[0] == 10
    assert scaling.step_batch(300)[0] == workloads.GAMES


def test_the_peers_play_whole_rounds():
    pytest.importorskip("pyspiel")
    pytest.importorskip("rlcard")
    from benchmarks.speed import peers

    rates = {workload: rate(workload, 0) for _, workload, _ in peers.ROWS}
    assert rates[peers.open_spiel].decisions > 2 * rates[peers.open_spiel].rounds > 0
    table = peers.table({(one, cores): rates[one] for one in rates for cores in peers.CORES})
    assert sum(bool(row[-1]) for row in table.rows) == 16


def test_both_solvers_lay_as_many_cards():
    pytest.importorskip("rummikub_solver")
    from benchmarks.speed import best_move

    own, peer = (
        [cards for _, cards in best_move.solve_all(solver, 2, seed=0)]
        for solver in (best_move.ours, best_move.theirs)
    )
    assert own == peer and sum(own) > 0


@pytest.mark.parametrize("part", [part for part in PAGES if part not in ONLY_PRINTED])
def test_a_table_replaces_only_its_own_place(part, tmp_path):
    text, copy = (page.DOCS / PAGES[part]).read_text("utf-8"), tmp_path / "page.md"
    copy.write_text(text, "utf-8")
    for cell in ("first cell", "second cell"):
        page.write(copy, part, page.Figures(["a"], [[cell]]))
    written = copy.read_text("utf-8")
    assert "| second cell |" in written and "first cell" not in written
    assert written.startswith(text.split(f"<!-- {part} -->")[0])
    assert written.endswith(text.split(f"<!-- end of {part} -->")[1])
    with pytest.raises(InputError, match="lacks"):
        page.write(copy, "other", page.Figures(["a"], []))


def test_the_shares_of_a_decision_are_all_seen():
    parts = shares.shares(lambda seed: workloads.batch(seed, games=4), 0)
    assert len(parts) == 4 and min(parts) > 0


def test_a_row_that_takes_too_long_is_stopped():
    began = time.monotonic()
    assert list(each_within(0.1, time.sleep, [(600,)])) == [None]
    assert time.monotonic() - began < 300


def test_the_race_claims_no_more_than_it_saw():
    pytest.importorskip("sb3_contrib")
    from benchmarks.speed import race

    untrained = race.run(lambda seed: race.theirs(seed, games=2), 0, 0, scale=0.01)
    assert (untrained.has_won, untrained.decisions) == (False, 128)
    assert race.run(lambda seed: race.Trainer(Bot("expert"), lambda: 0), 0, 0, 0.3).has_won


def test_the_gain_of_a_move_is_judged_with_the_real_hands():
    """Either discard lets the opponent go out, and an ace that is kept costs one point more."""
    position = {"rules": "classic", "hands": ["JS", "QS KS"], "opened": [True, True]}
    game = Game.from_position(position | {"stock": "AS", "pile": "3D", "turn": 8})
    game.step("draw")
    ace, jack = ((game, action_id(f"discard {card}")) for card in ("AS", "JS"))
    judge = Bot("greedy"), np.random.default_rng(0)
    assert true_gain(ace, jack, 0, *judge) == 1
    assert true_gain(jack, ace, 0, *judge) == true_gain(ace, jack, 1, *judge) == -1
    assert search.row("greedy", 0, playouts=50)[1] == "4"


def test_a_misspelt_part_is_refused(capsys):
    with pytest.raises(SystemExit):
        main(["mask"])
    assert "did you mean 'masks'" in capsys.readouterr().err


def test_a_duel_marks_a_lead_that_is_not_significant():
    rules = load_rules("classic", turn_limit=30)
    assert "**" not in str(duels.duel("greedy", "random", rules, 2, 60))
    assert str(duels.duel("greedy", "greedy", rules, 2, 10)).startswith("**+0.00")
    assert len(duels.tables()) == 7 * 3 + 2
