"""How players are written, and how one is told from another."""

import shutil
from pathlib import Path

import pytest

from agents.model.shipped import SHIPPED
from agents.spec import load_player, parse_player
from romme_env import Bot, InputError, play_deals
from romme_env.players.bots import expert_with
from romme_env.players.expert_weights import tuned_weights


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("search", "expert,playouts=1000"),
        ("Search:playouts=70", "expert,playouts=70"),
        ("search:playouts=70, base = greedy", "greedy,playouts=70"),
        (
            "search:base=counter:open_after=5,playouts=70,give_up=1",
            "counter:open_after=5,give_up=1,playouts=70",
        ),
    ],
)
def test_names(text, name):
    assert load_player(text).name == f"search:base={name}"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search:bse=greedy", "did you mean 'base'"),
        ("search:greedy", "write base=greedy"),
        ("search:base=gredy", "did you mean 'greedy'"),
        ("search:playouts=many", "playouts must be a whole number"),
        ("search:playouts=1", "playouts must be from 50"),
        ("search:playouts=60,playouts=70", "each parameter once"),
        ("search:base=search", "cannot be search"),
    ],
)
def test_bad_names(text, message):
    with pytest.raises(InputError, match=message):
        load_player(text)


def fingerprint(name):
    return parse_player(name).fingerprint()


def test_a_fingerprint_follows_the_player_and_not_its_place(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SHIPPED["pretrained-v1"], "copy.safetensors")
    source = "from romme_env import Bot\nclass A:\n  act = Bot('{}').act\n"
    for name, bot in (("a", "greedy"), ("b", "greedy"), ("c", "expert")):
        Path(f"{name}.py").write_text(source.format(bot) + "  def fingerprint(self): return 'v1'")
    assert fingerprint("copy.safetensors") == fingerprint("pretrained-v1")
    assert fingerprint(load_player("pretrained-v1")) == fingerprint("pretrained-v1")
    assert fingerprint("a.py:A") == fingerprint("b.py:A")
    assert fingerprint("greedy:give_up=3") == fingerprint("Greedy")
    others = [
        *("pretrained", "pretrained-v1", "pretrained-v1:sample=true", "search:base=pretrained-v1"),
        *("search", "search:playouts=60", "a.py:A", "c.py:A", "search:base=a.py:A", "greedy"),
        *("greedy:open_after=2", "expert", expert_with("classic", tuned_weights("drov"))),
    ]
    assert len(set(map(fingerprint, others)) - {None}) == len(others)


def test_code_that_declares_no_fingerprint_has_none(tmp_path, monkeypatch):
    class Changed(Bot):
        pass

    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text("class A:\n  def choose(self, view, mask): ...")
    unknown = ("a.py:A", "search:base=a.py:A", Changed("greedy"), lambda observation, mask: 0)
    assert set(map(fingerprint, unknown)) == {None}


def test_parsing_runs_no_code_and_paths_count_from_the_home(tmp_path):
    (tmp_path / "a.py").write_text("1 / 0")
    for text in ("a.py:A:x=1", "search:base=a.py:A", "pretrained:network=a.py:A"):
        spec = parse_player(text, tmp_path)
        assert spec.runs_code and parse_player(spec.name) == spec and str(tmp_path) in spec.name
        with pytest.raises(InputError, match=r"ZeroDivisionError|built-in network"):
            spec.build()
    assert not any(parse_player(name).runs_code for name in ("greedy", "search", "pretrained"))


def test_a_strategy_file_is_a_player_whose_paths_count_from_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ideas").mkdir()
    Path("ideas/mine.py").write_text("from romme_env import Bot\nclass A: act = Bot('greedy').act")
    habit = '[parameters]\nn = 1\n[[habit]]\nnever = "open"\nwhen = "turn < n"'
    for name, base in (("bot", "greedy"), ("own", "mine.py:A"), ("nested", "bot.toml:n=6")):
        Path(f"ideas/{name}.toml").write_text(f'base = "{base}"\n{habit}')
    specs = [
        parse_player(f"ideas/{name}") for name in ("bot.toml:n=6", "own.toml:n=6", "nested.toml")
    ]
    Path("ideas/bot.toml").unlink()
    scores = [play_deals([one.build(), "greedy"], [[0, 1]], 30).scores.tolist() for one in specs]
    assert (
        scores[0] == scores[1] == scores[2] != play_deals(["greedy"], [[0, 0]], 30).scores.tolist()
    )
    assert [one.runs_code for one in specs] == [False, True, False]
    assert [one.fingerprint() is None for one in specs] == [False, True, False]
    assert specs[0].build().name == "ideas/bot.toml:n=6"


@pytest.mark.parametrize(
    ("base", "message"),
    [("search:base=a.toml", "a.toml would be its own base"), ("gredy", "a.toml: base: .*'greedy'")],
)
def test_a_bad_base_is_named_with_its_file(tmp_path, base, message):
    (tmp_path / "a.toml").write_text(f'base = "{base}"')
    with pytest.raises(InputError, match=message):
        parse_player(tmp_path / "a.toml")
