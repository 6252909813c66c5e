"""Runs each page's Python blocks from top to bottom, in one namespace and an empty folder."""

import re
import runpy

import pytest
import torch
from safetensors.torch import save_file

from agents import CardNetwork, load_player, save_agent
from romme_env import load_rules, play_deals
from romme_lab.tournament import tournament
from tests.support.paths import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^( *)```python *\n(.*?)^\1```", re.DOTALL | re.MULTILINE)


def run_page(page):
    text, namespace = page.read_text("utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        code = re.sub(f"(?m)^{block[1]}", "", block[2])
        # With the blank lines, a traceback points at the page's own line.
        exec(compile("\n" * text.count("\n", 0, block.start(2)) + code, page, "exec"), namespace)
    return namespace


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))],
    ids=lambda page: page.name,
)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_page(page)


def test_a_broken_example_fails_at_its_line(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("```python\nzero = 0\n```\n- In a list:\n  ```python\n  1 / zero\n  ```\n")
    with pytest.raises(ZeroDivisionError) as caught:
        run_page(page)
    assert caught.traceback[-1].lineno + 1 == 6


def test_the_recipes_for_other_libraries_learn_save_and_play(tmp_path, monkeypatch):
    def margin(network):
        save_agent(network, "agent.safetensors")
        lineup = [load_player("agent.safetensors"), "greedy"]
        return play_deals(lineup, [[0, 1]], 200).margins[:, 0, 0].mean()

    monkeypatch.chdir(tmp_path)
    page = run_page(ROOT / "docs" / "libraries.md")
    page["record"]("moves.npz", "expert", 40)
    recipes = {
        "torchrl": lambda network: page["with_torchrl"](network, updates=6),
        "tianshou": lambda network: page["with_tianshou"](network, updates=6),
        "cloning": lambda network: page["clone"]("moves.npz", network),
        "sb3": lambda _: page["model"].learn(12_000).policy.network,
    }
    for name, recipe in recipes.items():
        torch.manual_seed(0)
        before = margin(network := CardNetwork())
        assert margin(recipe(network)) > before + 30, name


def test_deep_monte_carlo_learns_and_enters_a_tournament(tmp_path):
    script, weights = ROOT / "examples" / "dmc.py", tmp_path / "dmc.safetensors"
    dmc = runpy.run_path(str(script))
    dmc["train"].__globals__.update(GAMES=128, MINIBATCH=64, RULES=[load_rules(turn_limit=20)])
    margins = []
    for steps in (0, 30_000):
        save_file(dmc["train"](steps, seed=0).state_dict(), weights)
        result = tournament([f"{script}:Player,weights={weights}", "greedy"], games=100, seed=1)
        margins.append(result["players"][0]["margin"])
    assert margins[1] > margins[0] + 20
