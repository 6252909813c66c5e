"""Runs each page's Python blocks from top to bottom, in one namespace and an empty folder."""

import re

import pytest
import torch

from romme_env import play_deals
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


def test_the_recipes_for_other_libraries_learn():
    def margin(scores):
        class Player:
            @torch.no_grad()
            def act(self, views, masks):
                return scores(torch.from_numpy(views.features(masks))).argmax(1).numpy()

        return play_deals([Player(), "greedy"], [[0, 1]], 200).margins[:, 0, 0].mean()

    page = run_page(ROOT / "docs" / "libraries.md")
    for recipe in ("with_torchrl", "with_tianshou"):
        torch.manual_seed(0)
        before = margin(scores := page["Scores"]())
        page[recipe](scores, updates=6)
        assert margin(scores) > before + 15, recipe
