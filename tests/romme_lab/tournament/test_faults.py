"""Whatever a bot or a user does in the middle of a measurement, the result says what it is."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
import safetensors.numpy

from agents import supervision
from agents.model.shipped import SHIPPED
from romme_env import Game, InputError, PlayerError, load_rules, play_deals
from romme_env.core.files import write_whole
from romme_lab.commands import options
from romme_lab.common import terminal
from romme_lab.tournament import tournament
from tests.support.outputs import read_csv
from tests.support.paths import ROOT

BOTS = """
import os, re, sys, time
from pathlib import Path
from romme_env import Bot

class Faulty:
    "It plays as greedy does, up to the view with this noise."

    def __init__(self, fault="pass", noise=None):
        self.fault, self.noise, self.greedy = fault, noise, Bot("greedy")

    def act(self, views, masks):
        for slot in views.slots[(views.noise == self.noise) | (self.noise is None)]:
            try:
                exec(FAULTS.get(self.fault, self.fault))
            except Exception as error:
                error.slot = slot
                raise
        return self.greedy.act(views, masks)

FAULTS = {
    "raises": "1 / 0",
    "cancels": "import asyncio; raise asyncio.CancelledError",
    "exits": "sys.exit()",
    "dies": "os._exit(0)",
    "sleeps": "Path('asleep').touch(); time.sleep(600)",
    "deaf": "while True:\\n  try: time.sleep(600)\\n  except BaseException: pass",
}

class Reader:
    def __init__(self):
        self.act = Bot(Path("weights.txt").read_text()).act

    def act(self, views, masks): ...

class Native(Reader):
    def __init__(self, file):
        from safetensors.numpy import load_file

        self.act = Bot(*load_file(file)).act

class Busy(Reader):
    "It keeps a cache, prints, and stops a child process."

    def __init__(self):
        import subprocess

        Path(f"{os.getpid()}.txt").write_text("greedy")
        os.replace(f"{os.getpid()}.txt", "weights.txt")
        with subprocess.Popen([sys.executable, "-c", "import time; time.sleep(600)"]) as child:
            child.terminate()
        print("built")
        super().__init__()

class Dying(Reader):
    def __init__(self):
        os._exit(0)

class Sampler:
    def choose(self, view, mask):
        import torch

        in_hash_order = [int(one) for one in {str(action) for action in mask.nonzero()[0]}]
        return in_hash_order[torch.randint(len(in_hash_order), ())]
"""


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("bots.py").write_text(BOTS)


def noise_in(deal):
    """Of the first decision of that deal."""
    seen = []

    class Spy:
        def act(self, views, masks):
            seen.extend(views.noise.tolist())
            return masks.argmax(1)

    play_deals([Spy(), "greedy"], [[0, 1]], range(deal, deal + 1))
    return seen[0]


def started(line):
    command = [sys.executable, "-m", "romme_lab", *line.split()]
    environment = os.environ | {"PYTHONPATH": str(ROOT), "PYTHONUNBUFFERED": ""}
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=environment, stdout=pipe, stderr=pipe, text=True)


def until(is_so):
    for _ in range(1200):
        if is_so():
            return
        time.sleep(0.05)
    raise TimeoutError


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_the_deals_before_an_exception_are_printed_and_written(romme):
    bot = f"bots.py:Faulty:fault=raises,noise={noise_in(42)}"
    said = romme(f"tournament {bot} counter --json --csv t.csv --deals-csv d.csv", status=1)
    result, expected = json.loads(said.out), tournament(["greedy", "counter"], games=84)
    assert not result["complete"] and "[deal 42," in result["stopped"] and bot in said.err
    assert result["players"][1] == expected["players"][1]
    assert len(read_csv("d.csv")) == 84 and read_csv("t.csv")[0]["complete"] == "False"


@pytest.mark.parametrize(
    ("fault", "cause", "is_saved"),
    [
        ("exits", "it called sys.exit()", True),
        ("cancels", "CancelledError", True),
        ("sleeps", "no answer within 0.5 s", True),
        ("deaf", "no answer within 0.5 s", False),
        ("dies", "the process died", False),
    ],
)
def test_any_fault_names_the_bot_and_keeps_the_earlier_chunks(romme, fault, cause, is_saved):
    bot = f"bots.py:Faulty:fault={fault},noise={noise_in(64)}"
    said = romme(f"tournament counter {bot} --move-time 0.5 --workers 1", status=1)
    assert cause in said.err and bot in said.err
    assert "incomplete" in said.out and "128 rounds" in said.out
    assert [Game.from_record(file).seats for file in Path().glob("fault-*")] == [2] * is_saved


def test_an_object_has_the_move_time_too():
    class Sleeper:
        def choose(self, view, mask):
            time.sleep(600)

    handler = signal.getsignal(signal.SIGALRM)
    with pytest.raises(PlayerError, match=r"Sleeper raised TimeoutError.*test_faults.py") as caught:
        tournament([Sleeper, "greedy"], move_time=0.1)
    assert (caught.value.result["games"], caught.value.result["players"]) == (0, [])
    assert signal.getsignal(signal.SIGALRM) == handler
    assert options.DEFAULT_MOVE_TIME == supervision.DEFAULT_MOVE_TIME


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("agent.safetensors", lambda: shutil.copy(SHIPPED["pretrained"], "agent.safetensors")),
        ("bots.py:Faulty", lambda: Path("bots.py").write_text(BOTS.replace("greedy", "random"))),
    ],
)
def test_a_player_stays_the_same_when_its_file_changes(name, change):
    shutil.copy(SHIPPED["pretrained-v1"], "agent.safetensors")
    expected = tournament([name, "greedy"], games=512, workers=1)
    assert (
        tournament([name, "greedy"], games=512, workers=1, progress=lambda *_: change()) == expected
    )


@pytest.mark.parametrize("bot", ["Reader", "Native:file=weights.safetensors"])
def test_a_file_that_a_bot_reads_again_must_not_change(bot):
    def train(kind):
        write_whole("weights.txt", kind.encode())
        write_whole("weights.safetensors", safetensors.numpy.save({kind: np.zeros(1)}))

    train("greedy")
    with pytest.raises(InputError, match=r"weights\.\w+ has changed") as caught:
        tournament([f"bots.py:{bot}", "greedy"], workers=1, progress=lambda *_: train("random"))
    assert caught.value.result["players"][0]["margin_ci"] == [0, 0]


def test_a_bot_may_keep_files_and_processes_of_its_own_and_its_prints_go_to_stderr():
    with started("tournament bots.py:Busy greedy --games 512 --workers 2 --json") as process:
        out, err = process.communicate(timeout=300)
    assert json.loads(out)["complete"] and err.count("built") in (5, 6)


def test_a_bot_that_dies_as_it_is_made_is_named():
    with pytest.raises(PlayerError, match=r"the process died in which bots\.py:Dying ran"):
        tournament(["bots.py:Dying", "greedy"], games=4)


def test_a_signal_while_the_files_are_written_costs_none_of_them(romme, monkeypatch):
    def replace(draft, target):
        if target.name == "t.csv":
            signal.raise_signal(signal.SIGTERM)
        return os.replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    said = romme("tournament greedy counter --games 4 --json --csv t.csv --html t.html", status=130)
    assert json.loads(said.out)["games"] == 4 and Path("t.html").exists() and read_csv("t.csv")


def test_a_bot_that_hangs_in_training_is_named(romme):
    line = "exploit bots.py:Faulty:fault=sleeps --steps 256 --workers 1 --move-time 0.2"
    assert "bots.py:Faulty:fault=sleeps raised TimeoutError" in romme(line, status=1).err


def test_two_bots_each_get_the_module_beside_them():
    for kind in ("greedy", "random"):
        Path(kind).mkdir()
        Path(kind, "its_settings.py").write_text(f"KIND = {kind!r}")
        source = (
            "import its_settings, romme_env\nclass A: act = romme_env.Bot(its_settings.KIND).act"
        )
        Path(kind, "bot.py").write_text(source)
    result = tournament(["greedy/bot.py:A", "random/bot.py:A"], games=256, workers=1)
    assert (
        result["pairs"][0]["lead"]
        == tournament(["greedy", "random"], games=256)["pairs"][0]["lead"]
    )


def test_torch_and_the_order_of_sets_follow_the_seed():
    rules = load_rules(turn_limit=6)
    one, two = (
        tournament(["bots.py:Sampler", "greedy"], rules, games=256, workers=n) for n in (1, 2)
    )
    assert one == two


def test_a_folder_of_records_serves_one_tournament_at_a_time():
    def second(*_):
        for file in Path("games").glob("deal-*"):
            file.unlink()  # as before the first chunk is saved
        with pytest.raises(InputError, match="games: in use"):
            tournament(["random", "greedy"], games=4, records="games")
        refused.append(True)

    refused = []
    tournament(["counter", "greedy"], games=4, records="games", progress=second)
    assert refused


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_no_worker_outlives_a_tournament_and_an_interrupt_names_the_bot(stop):
    with started("tournament bots.py:Faulty:fault=sleeps greedy --workers 2 --json") as process:
        try:
            until(Path("asleep").exists)
            workers = psutil.Process(process.pid).children(recursive=True)
            time.sleep(1.2)
            process.send_signal(stop)
            out, err = process.communicate(timeout=60)
        finally:
            process.kill()
    until(lambda: all(map(is_gone, workers)))
    if stop == signal.SIGINT:
        assert process.returncode == 130 and not json.loads(out)["complete"]
        assert "bots.py:Faulty:fault=sleeps had not answered" in err and "Traceback" not in err


@pytest.mark.parametrize(
    "players", ["search:playouts=100000 expert", "expert expert --rules royal --episode match"]
)
def test_one_interrupt_ends_chunks_that_would_take_hours(players):
    with started(f"tournament {players} --workers 2 --games 4000") as process:
        try:
            assert "nothing is finished" in process.stderr.readline()
            process.send_signal(signal.SIGINT)
            out, _ = process.communicate(timeout=60)
        finally:
            process.kill()
    assert process.returncode == 130 and "incomplete" in out


def test_a_log_hears_what_is_done_and_what_remains(capsys, monkeypatch):
    monkeypatch.setattr(terminal, "FIRST_LOG", 0.01)
    with terminal.progress_bar("Playing", "games") as progress:
        progress(500, 2000)
        until(lambda: "500 of 2,000 games done (25%), about 0:00:" in capsys.readouterr().err)
