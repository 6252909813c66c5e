"""Signals, encodings and files that fail."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from rich.progress import Progress

from romme_lab.common import output
from tests.support.outputs import read_csv
from tests.support.paths import ROOT

# The engine is as deaf to signals as this call is.
DEAF = """
import hashlib
from romme_env.core.files import replacing
from romme_lab.common.process import stoppable
with stoppable(), replacing("out.csv"):
    print("ready", flush=True)
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)
"""


def python(folder, code, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT)} | variables
    return subprocess.Popen(
        [sys.executable, "-c", code], cwd=folder, env=environment, stdout=subprocess.PIPE
    )


def test_a_second_interrupt_ends_compiled_code_and_leaves_no_draft(tmp_path):
    with python(tmp_path, DEAF) as process:
        process.stdout.readline()
        for _ in range(2):
            with pytest.raises(subprocess.TimeoutExpired):
                process.wait(0.5)
            process.send_signal(signal.SIGINT)
        try:
            status = process.wait(60)
        finally:
            process.kill()
    assert status == 130 and not any(tmp_path.iterdir())


def test_sigterm_keeps_what_is_done_as_ctrl_c_does(romme, monkeypatch):
    monkeypatch.setattr(Progress, "update", lambda *_, **__: signal.raise_signal(signal.SIGTERM))
    line = "tournament greedy counter --games 400 --deals-csv deals.csv --json"
    result = json.loads(romme(line, status=130).out)
    assert (result["complete"], result["deals"]) == (False, 64) and os.listdir() == ["deals.csv"]
    assert len(read_csv("deals.csv")) == 2 * 64


def test_signs_survive_a_windows_code_page(tmp_path):
    code = "from romme_lab.common.process import plain_messages\nwith plain_messages():"
    code += r" print('\u22121.5 \u25bc +2 \u25b2 Romm\xe9')"
    with python(tmp_path, code, PYTHONIOENCODING="cp1252") as process:
        assert process.stdout.read().decode("utf-8").strip() == "−1.5 ▼ +2 ▲ Rommé"


@pytest.mark.parametrize("failing", ["deals.csv", "deal-0-0.json", "page.html", "table.csv"])
def test_a_file_that_fails_costs_neither_the_result_nor_another_file(romme, monkeypatch, failing):
    def replace(draft, target):
        if target.name == failing:
            raise OSError(28, "No space left on device")
        return os.replace(draft, target)

    monkeypatch.setattr(Path, "replace", replace)
    files = "--deals-csv deals.csv --records . --html page.html --csv table.csv"
    said = romme(f"tournament greedy counter --games 4 --json {files}", status=1)
    assert json.loads(said.out)["games"] == 4 and f"{failing}: No space" in said.err
    assert {"deals.csv", "page.html", "table.csv"} - {failing} <= set(os.listdir())
    assert not Path(failing).exists() and not list(Path().glob(".*"))


def test_a_table_of_deals_that_fails_midway_is_dropped(romme, monkeypatch):
    def cells(row, real=output._cells):
        if row.get("deal", 0) > 100:
            raise output.InputError("deals.csv: No space left on device")
        return real(row)

    monkeypatch.setattr(output, "_cells", cells)
    said = romme(
        "tournament greedy counter --games 400 --deals-csv deals.csv --csv t.csv", status=1
    )
    assert "400 rounds" in said.out and os.listdir() == ["t.csv"] and len(read_csv("t.csv")) == 2
