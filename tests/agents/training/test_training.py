import json
import shutil
import signal
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

from agents import load_player, train
from agents.model.network import INPUTS
from agents.model.policy import Policy
from agents.training.config import Config, load_config
from agents.training.runs import Run
from agents.training.tables import listed_tables
from romme_env import PRESETS, InputError, load_rules
from romme_env.core import actions
from romme_env.core.files import read_json
from romme_env.players import BOTS
from romme_lab.cli import main
from tests.support.full_disk import full_disk
from tests.support.outputs import read_csv
from tests.support.paths import ROOT, SAMPLES
from tests.support.training import TINY, about, curves, same, weights

EXAMPLES = ("quick", "pretrained", "fine-tune", "matches")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def tiny(**changes):
    return train(**TINY | {"steps": 512} | changes)


@pytest.mark.evaluates
def test_reinforcement_learning_improves_the_margin():
    against_greedy = {
        "opponents": {"greedy": 1},
        "num_games": 128,
        "width": 16,
        "minibatch_size": 512,
    }
    run = Run.start(load_config(steps=120_000, evaluation_rounds=4000, **against_greedy))
    run.train()
    margins = curves(run.folder)["margin/greedy"]
    assert margins[0].value < -10 and margins[-1].value > -5
    assert 1 < curves(run.folder)["behaviour/opening_turn"][-1].value < 15


def test_seed_and_steps_fix_the_weights_however_the_run_ends():
    timed = train(**TINY, minutes=0.002, seed=5)
    steps = about(timed)["steps"]
    assert same(weights(timed), weights(tiny(steps=steps, seed=5, evaluate_every=100)))
    assert not same(weights(timed), weights(tiny(steps=steps, seed=6)))


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_trains(preset):
    folder = tiny(rules=preset, players=load_rules(preset).max_players, steps=256)
    start = weights(folder / "checkpoints" / "000000000000.safetensors")
    idle = {
        key.split(".")[0] for key, tensor in weights(folder).items() if tensor.equal(start[key])
    }
    assert idle == ({"belief_head", "film"} if preset == "classic" else {"belief_head"})
    assert load_player(folder).experience.rulesets == [load_rules(preset)]


def test_one_network_trains_on_several_rulesets():
    folder = tiny(also=[{"rules": "drov", "players": [3]}], tables_at_once=2)
    assert load_player(folder).experience.rulesets == [load_rules("classic"), load_rules("drov")]
    assert not same(weights(folder), weights(tiny(tables_at_once=2)))


def test_matches_train_with_a_dealer_who_sits_out():
    Path("short.toml").write_text('extends = "drov"\nmatch_rounds = 2')
    folder = tiny(rules="short.toml", players=4, episode="match", reward="win")
    Path("short.toml").unlink()
    assert load_player(folder).experience.rulesets == [load_rules("drov", match_rounds=2)]
    assert curves(folder)["training/policy_loss"][-1].step == 512


def test_a_run_keeps_its_settings_and_curves():
    folder = tiny(seed=7, out="Läufe [1]/mein Lauf", evaluation_rounds=20_000)
    saved = about(folder)
    assert Config(**saved["config"]) == load_config(
        **TINY, steps=512, seed=7, players=2, workers=1, evaluation_rounds=20_000
    )
    assert saved["versions"]["torch"] == torch.__version__
    assert set(curves(folder)) >= {
        *(
            f"{what}/{bot}"
            for what in ("margin", "margin_low", "margin_high", "win_rate", "win_rate_low")
            for bot in ("random", "greedy", "counter", "pretrained")
        ),
        *(f"training/{name}" for name in ("policy_loss", "value_loss", "entropy", "approx_kl")),
        *(f"behaviour/{name}" for name in ("opening_rate", "jokers_held", "hand_romme_rate")),
        "training/decisions_per_second",
    }


def test_a_used_folder_is_never_overwritten():
    first, second = tiny(), tiny(seed=1)
    assert (first, second) == (Path("runs/classic-1"), Path("runs/classic-2"))
    before = {path: path.read_bytes() for path in first.rglob("*.*")}
    with pytest.raises(InputError, match="not empty"):
        tiny(out=first, seed=2)
    assert {path: path.read_bytes() for path in first.rglob("*.*")} == before


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"learnig_rate": 0.1}, "unknown config key 'learnig_rate'; did you mean 'learning_rate'"),
        ({"rules": "clasic"}, "did you mean 'classic'"),
        ({"rules": "drov", "players": 2}, "players under drov must be from 3 to 4"),
        ({"episode": "matches"}, "episode: .* did you mean 'match'"),
        ({"reward": "wins"}, "reward: .* did you mean 'win'"),
        ({"opponents": {"snapshot": 1}}, "did you mean 'snapshots'"),
        ({"opponents": {"counter:open_afer=2": 1}}, "did you mean 'open_after'"),
        ({"opponents": {"self": 0}}, "weight above 0"),
        ({"minutes": 0}, "minutes = 0"),
        ({"minutes": float("nan")}, "minutes = nan"),
        ({"seed": -1}, "seed = -1"),
        ({"num_games": 65_536, "rollout_steps": 4096}, "the limit is 4,000,000"),
        ({"init": "nowhere"}, "nowhere is no training run"),
        ({"init": SAMPLES / "agent-v1.safetensors"}, "width = 8"),
        ({"opponents": {"self": 1, "seed": 3}}, "'seed' stands within 'opponents'; move it"),
        ({"evaluation_opponents": ["gredy"]}, "did you mean 'greedy'"),
        ({"evaluation_opponents": ["runs/gone"]}, "no run's folder"),
        ({"also": [{"rules": "ass", "players": [2], "options": {"jokrs": 2}}]}, "mean 'jokers'"),
        ({"device": "cuda"}, "no CUDA GPU"),
    ],
)
def test_bad_settings_are_named_and_leave_nothing(changes, message, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    with pytest.raises(InputError, match=message):
        tiny(**changes)
    assert not any(Path().iterdir())


@pytest.mark.parametrize("path", [ROOT / "configs" / f"{name}.toml" for name in EXAMPLES])
def test_the_example_configs_start(path):
    init = load_config(path).init and "pretrained-v1"
    assert Run.start(load_config(path, num_games=1, init=init, workers=1)).progress == 0


def test_a_config_reads_as_windows_saves_it_and_flags_override_it():
    path = Path("für später", "mein Plan.toml")
    path.parent.mkdir()
    text = (SAMPLES / "training-v1.toml").read_text()
    path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    config = load_config(path, steps=100, seed=None)
    assert (config.minutes, config.steps, config.seed) == (None, 100, 3)
    assert config.opponents == {"self": 2, "counter:open_after=5": 0.5}
    assert Path(config.rules) == path.parent / "house.toml"
    path.write_text(text.replace("version = 1", "version = 2"))
    with pytest.raises(InputError, match="format version 2"):
        load_config(path)


def test_fine_tuning_starts_from_the_given_weights():
    base = tiny()
    tuned = train(init=base, rules="royal", players=3, steps=1, num_games=8)
    assert same(weights(base), weights(tuned / "checkpoints" / "000000000000.safetensors"))
    assert not same(weights(base), weights(tuned))


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_saves_and_resuming_restores_everything(number, request):
    former = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # the tests may run under nohup
    request.addfinalizer(lambda: signal.signal(signal.SIGHUP, former))
    run, handler = Run.start(load_config(**TINY, steps=1280)), signal.getsignal(number)
    with pytest.raises(KeyboardInterrupt):
        run.train(lambda: run.learner.steps == 512 and signal.raise_signal(number))
    assert signal.getsignal(number) == handler

    resumed = Run.resume(run.folder, {})
    assert (resumed.learner.steps, len(resumed.learner.snapshots)) == (768, 4)
    assert resumed.learner.state()["optimizer.step.cards.bias"] == 3
    assert resumed.learner.state()["optimizer.exp_avg.cards.weight"].any()
    assert same(resumed.learner.state(), run.learner.state())
    resumed.train()
    steps = [point.step for point in curves(run.folder)["training/entropy"]]
    assert steps == [256, 512, 768, 1024, 1280]
    rows = [
        row for row in read_csv(run.folder / "curves.csv") if row["metric"] == "training/entropy"
    ]
    values = [point.value for point in curves(run.folder)["training/entropy"]]
    assert [int(row["steps"]) for row in rows] == steps
    assert [float(row["value"]) for row in rows] == pytest.approx(values)


def test_resuming_takes_a_new_length_and_no_other_change():
    folder = tiny()
    with pytest.raises(InputError, match="finished, at 512 steps"):
        Run.resume(folder, {})
    with pytest.raises(InputError, match="seed = 0, which resuming cannot change"):
        Run.resume(folder, {"steps": 1024, "seed": 1})
    run = Run.resume(folder, {"minutes": 2.0})
    assert run.config.minutes * 60 - run.seconds == pytest.approx(120)


def test_a_version_1_run_resumes():
    shutil.copytree(SAMPLES / "run-v1", "old")
    run, stored = Run.resume("old", {"steps": 768}), load_file("old/state.safetensors")
    state, known = run.learner.state(), read_json(ROOT / "agents/model/version_1.json")["inputs"]
    for key, new in [
        ("network.summary.weight", "network"),
        ("snapshots.1.summary.weight", "snapshots.1"),
        ("optimizer.2.exp_avg_sq", "optimizer.exp_avg_sq"),
    ]:
        columns = [
            state[f"{new}.{layer}.weight"][:, [INPUTS[layer].index(name) for name in known[layer]]]
            for layer in ("summary", "rules")
        ]
        assert torch.cat(columns, 1).equal(stored[key])
    assert state["optimizer.step.privileged.weight"] == stored["optimizer.16.step"] > 0
    assert (run.config.optimizer, run.config.kl_coef, run.config.timing_ent_coef) == ("adam", 0, 0)
    run.train()
    assert about("old")["steps"] == 768


def test_a_nan_stops_the_run_and_keeps_the_last_good_checkpoint():
    run = Run.start(load_config(**TINY, steps=2048, evaluate_every=256))

    def spoil():
        if run.learner.steps == 512:
            run.learner.network.cards.bias.data[0] = torch.nan

    with pytest.raises(InputError, match="diverged after 512 steps"):
        run.train(spoil)
    assert same(weights(run.folder), weights(tiny()))
    assert all(t.isfinite().all() for t in load_file(run.folder / "state.safetensors").values())


def romme(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(list(arguments))
    return stop.value.code


@pytest.mark.parametrize("failing", ["checkpoint", "curves"])
def test_a_full_disk_is_named_and_keeps_the_run_resumable(failing, capsys):
    folder = tiny()
    state = (folder / "state.safetensors").read_bytes()
    run = Run.resume(folder, {"steps": 10**6})

    run._evaluate = lambda plot: plot(0, {"padding" * len(state): 0.0})
    room = len(state) // 2 if failing == "checkpoint" else len(state) * 2
    with full_disk(room), pytest.raises(InputError, match="classic-1: File too large"):
        run.train()
    assert not list(folder.glob(".*")) and capsys.readouterr().err == ""
    assert Run.resume(folder, {"steps": 1024}).learner.steps == 512


def test_the_command_trains_resumes_and_reports(capsys):
    Path("tiny.toml").write_text("num_games = 16\nrollout_steps = 16\nminutes = 60")
    command = ["train", "tiny.toml", "--players", "3", "--out", "greedy"]
    assert romme(*command, "--steps", "256") == 0
    assert "counter (each of 2)" in capsys.readouterr().out
    assert romme(*command, "--steps", "256") == 1
    assert "not empty" in capsys.readouterr().err
    assert romme(*command, "--steps", "512", "--resume") == 0
    capsys.readouterr()
    assert romme("train", "--resume", "greedy", "--steps", "768", "--json") == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["out"], result["steps"]) == ("greedy", 768)
    assert result["tournaments"]["counter"]["players"][1]["name"] == "counter"


def test_set_takes_any_key_as_people_type_it(capsys):
    settings = [
        "num_games=16",
        "rollout_steps = 16",
        "steps=2.56e2",
        "reward=Score",
        "opponents={greedy=1}",
    ]
    assert romme("train", "--out", "run", *(f"--set={one}" for one in settings)) == 0
    config = about("run")["config"]
    assert (config["steps"], config["reward"], config["opponents"]) == (256, "score", {"greedy": 1})
    for setting, words in (("widht=8", "did you mean 'width'"), ("width", "as key=value")):
        assert romme("train", "--set", setting) == 1
        assert words in capsys.readouterr().err


def test_numpy_numbers_are_settings():
    config = load_config(steps=np.int64(9), also=[{"rules": "ass", "players": [np.int8(3)]}])
    assert config == load_config(steps=9, also=[{"rules": "ass", "players": [3]}])


def test_the_recipe_of_the_shipped_agent_needs_no_stored_weights():
    recipe = ROOT / "configs/pretrained.toml"
    config = load_config(recipe)
    assert (config.init, config.teacher) == (None, None)
    assert set(config.other_players) <= set(BOTS)
    small = {"num_games": 2, "rollout_steps": 8, "steps": 1, "workers": 1}
    assert about(train(recipe, **small))["steps"] == 2 * 8 * config.tables_at_once


def test_init_makes_unset_keys_gentle_and_leaves_set_ones():
    Path("mine.toml").write_text('init = "pretrained"\nent_coef = 0.5')
    fresh, tuned = load_config(), load_config("mine.toml", kl_coef=0.0)
    assert tuned.learning_rate < fresh.learning_rate / 10 and tuned.patient_share == 0
    assert (tuned.ent_coef, tuned.kl_coef) == (0.5, 0)
    assert load_config(init="pretrained").learning_rate == tuned.learning_rate


@pytest.mark.parametrize(("rate", "words"), [(1e-9, "no clear difference"), (0.05, "it worse")])
def test_fine_tuning_ends_with_a_verdict_on_its_start(rate, words, capsys, monkeypatch):
    monkeypatch.setattr("romme_lab.commands.train.FINAL_ROUNDS", 200)
    Path("short.toml").write_text('extends = "classic"\nturn_limit = 30')
    settings = f"num_games=16 rollout_steps=16 minibatch_size=64 learning_rate={rate}".split()
    command = ["train", "--init", "pretrained", "--rules", "short.toml", "--workers", "1"]
    command += ["--steps", "256", *(f"--set={one}" for one in settings)]
    assert romme(*command) == 0
    last_line = capsys.readouterr().out.splitlines()[-1]
    assert words in last_line and "its start, pretrained," in last_line
    assert romme(*command, "--json") == 0
    result = json.loads(capsys.readouterr().out)
    assert result["got_worse"] == (rate > 0.01) and result["tournaments"]["start"]["games"] == 80


def test_the_curves_have_the_chosen_opponents_with_intervals():
    chosen = {"opponents": {"self": 1}, "evaluation_opponents": ["level-2"]}
    found = curves(tiny(**chosen, evaluation_rounds=40_000))
    assert [tag for tag in found if tag.startswith("margin/")] == ["margin/level-2"]
    low, mean, high = (found[f"margin{end}/level-2"][-1].value for end in ("_low", "", "_high"))
    assert low < mean < high


def test_a_tables_weight_lists_it_so_many_times():
    config = load_config(players=2, also=[{"rules": "ass", "players": [3, 4], "weight": 2}])
    tables = listed_tables(config, [load_rules(), load_rules("ass")])
    assert [size for _, size in tables] == [2, 3, 4, 3, 4]


def test_timing_entropy_counts_a_pickup_against_a_draw():
    legal = np.array([actions.DRAW, actions.PICKUP])
    policy = Policy.of(np.zeros(2, np.int64), legal, torch.zeros(2), torch.zeros(1, 1))
    assert policy.timing_entropies().tolist() == pytest.approx([np.log(2)])


def test_timing_entropy_counts_only_whether_cards_are_laid():
    lays, keeps = [actions.PLAY, actions.PLAY + 1], [actions.DISCARD, actions.DISCARD + 1]
    chances = torch.tensor([0.25, 0.25, 0.25, 0.25, 0.5, 0.5])
    policy = Policy._make([None] * len(Policy._fields))._replace(
        log_probs=chances.log(),
        owners=np.array([0, 0, 0, 0, 1, 1]),
        actions=np.array([*lays, *keeps, *keeps]),
        context=torch.zeros(2),
    )
    assert policy.timing_entropies().tolist() == pytest.approx([np.log(2), 0], abs=1e-6)


def test_inputs_that_are_left_out_keep_zero_weights():
    patterns = ["best*", "counters.opened[1]"]
    tiny(out="run", init="pretrained", without_inputs=patterns, width=64)
    network = load_player("run").network
    for kind in ("cards", "summary"):
        is_zero = (network.get_parameter(f"{kind}.weight") == 0).all(0).tolist()
        for name, zero in zip(INPUTS[kind], is_zero, strict=True):
            if name.startswith(("best", "counters.opened", "hand.")) and "[5]" not in name:
                assert zero == (name.startswith("best") or name in patterns), name


def test_an_unknown_input_cannot_be_left_out():
    with pytest.raises(InputError, match="no input matches 'bets\\*'"):
        load_config(without_inputs=["bets*"])
