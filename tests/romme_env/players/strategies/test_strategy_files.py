import pytest

from romme_env import HABITS, Habit, InputError, Strategy, WithHabit, load_strategy
from romme_env.players.strategies import write_strategy
from tests.support.paths import TESTS

SAMPLE = TESTS / "samples" / "strategy-v1.toml"
EXAMPLES = sorted((TESTS.parent / "configs" / "strategies").glob("*.toml"))


def test_a_file_of_version_1_opens():
    habits = [
        Habit(never="open", when="turn < n and opponents_opened == 0"),
        Habit(always="open"),
        Habit(never="discard", when="card_is_joker or card_points * 2 < n"),
    ]
    strategy = load_strategy(SAMPLE)
    assert (strategy, strategy.base) == (Strategy(habits, {"n": 5}), "counter:give_up=2")


@pytest.mark.parametrize("name", [SAMPLE, *EXAMPLES, *HABITS], ids=lambda name: str(name)[-20:])
def test_a_written_strategy_reads_back(name, tmp_path):
    strategy, file = load_strategy(name), tmp_path / "größer.TOML"
    file.write_text(write_strategy(strategy, "A comment\nof two lines"), "utf-8")
    assert strategy.habits
    assert (load_strategy(file), load_strategy(file).base) == (strategy, strategy.base)


def test_parameters_follow_the_name_and_the_fingerprint_follows_the_habits():
    five, seven = load_strategy(SAMPLE), load_strategy(f"{SAMPLE}:n=7")
    assert (seven.parameters, seven.name) == ({"n": 7}, f"{SAMPLE}:n=7")
    assert seven.with_parameters({"n": 5}).name == f"{SAMPLE}:n=5"
    assert seven.with_parameters({"n": 5}).fingerprint() == five.fingerprint()
    assert load_strategy("delay_opening:turns=2").parameters == {"turns": 2}
    players = [("greedy", five), ("greedy", seven), ("counter", five), ("greedy", five.habits[1])]
    assert len({WithHabit(*one).fingerprint() for one in players} - {None}) == len(players)
    assert WithHabit("greedy", Habit(never="open", when=lambda facts: True)).fingerprint() is None


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[[habit]]\nnever = "opn"', "habit 1: unknown move 'opn'; did you mean 'open'?"),
        ('[[habit]]\nnever = "lay off"', "did you mean 'lay_off'?"),
        ('[[habit]]\nnevr = "open"', "habit 1: unknown key 'nevr'; did you mean 'never'?"),
        ('[[habit]]\nnever = "open"\nalways = "meld"', "habit 1: give either"),
        ('[[habit]]\nwhen = "opened"', "habit 1: give either"),
        ('[[habit]]\nnever = "open"\nwhen = 5', "habit 1: when must be a condition in quotes"),
        ('[[habit]]\nnever = "open"\nwhen = "stok"', "habit 1 (never open): unknown fact 'stok'"),
        ('[[habit]]\nnever = "open"\nbase = "greedy"', "move it to the top"),
        ('[parameters]\nbase = "greedy"', "move it to the top"),
        ('[habit]\nnever = "open"', "[[habit]]"),
        ('[[habits]]\nnever = "open"', "did you mean 'habit'?"),
        ("[parameters]\nn = 2.5", "the parameter n must be a whole number"),
        ("[parameters]\nturn = 2", "has the name of a fact"),
        ("[parameters]\nmy-turn = 2", "cannot name a parameter"),
        ("", "neither a base nor a [[habit]]"),
        ("version = 2", "format version 2"),
        ('[[habit]]\nnever = "open"\n' * 101, "at most 100 habits"),
    ],
    ids=lambda text: text[-24:],
)
def test_a_faulty_file_is_refused_by_its_name(text, message, tmp_path):
    (file := tmp_path / "idea.toml").write_text(text)
    with pytest.raises(InputError) as refusal:
        load_strategy(file)
    assert str(refusal.value).startswith(f"{file}: ") and message in str(refusal.value)


@pytest.mark.parametrize(
    ("values", "message"),
    [("m=7", "unknown parameter 'm'"), ("n=many", "whole number"), ("7", "name=value")],
)
def test_a_faulty_parameter_is_refused(values, message):
    with pytest.raises(InputError, match=message):
        load_strategy(f"{SAMPLE}:{values}")
