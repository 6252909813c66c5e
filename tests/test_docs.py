"""Runs each page's Python blocks from top to bottom, in one namespace and an empty folder."""

import re
import runpy

import onnxruntime
import pytest
import torch
from safetensors.torch import save_file
from tensordict.nn import TensorDictModule
from torchrl.envs import GymEnv
from torchrl.modules import ProbabilisticActor

from agents import Actor, CardNetwork, load_player, save_agent
from agents.model.policy import likeliest
from romme_env import Batch, load_rules, play_deals
from romme_env.sim.rewards import reward_scale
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
    small = {"GAMES": 128, "MINIBATCH": 128, "RULES": [load_rules(turn_limit=60)], "PLAYERS": [2]}
    dmc["train"].__globals__.update(small)
    margins = []
    for steps in (0, 80_000):
        save_file(dmc["train"](steps, seed=0).state_dict(), weights)
        result = tournament([f"{script}:Player,weights={weights}", "greedy"], games=100, seed=1)
        margins.append(result["players"][0]["margin"])
    assert margins[1] > margins[0] + 15


def test_the_onnx_recipe_writes_one_file_that_plays_as_the_agent(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    export = run_page(ROOT / "docs" / "libraries.md")["export"]
    (tmp_path / "app").mkdir()
    export("pretrained", tmp_path / "app" / "agent.onnx")
    (model,) = (tmp_path / "app").iterdir()
    session, agent = onnxruntime.InferenceSession(model.read_bytes()), load_player("pretrained")
    for preset in ("classic", "drov", "royal"):
        batch = Batch(preset, 3, 8, seed=1, observation="features")
        step = batch.reset()
        for _ in range(25):
            logits, values = session.run(None, {"features": step.observations})
            moves = likeliest(torch.from_numpy(logits).softmax(1).numpy())
            assert moves.tolist() == agent.act(batch.views(), step.masks).tolist()
            _, points = agent.assess(batch.views(), step.masks)
            assert reward_scale(batch.rules) * values == pytest.approx(points, abs=1e-3)
            step = batch.step(moves)


def test_the_actor_plays_only_legal_actions_in_torchrls_gymenv():
    env = GymEnv("Romme-v1", categorical_action_encoding=True)
    actor = ProbabilisticActor(
        TensorDictModule(Actor(CardNetwork()), ["observation"], ["logits", "_"]),
        in_keys=["logits"],
        distribution_class=torch.distributions.Categorical,
        default_interaction_type="random",
    )
    for seed in range(5):
        env.set_seed(seed)
        with torch.no_grad():
            steps = env.rollout(8, actor)
        assert len(steps) == 8  # a forfeit would end the round
