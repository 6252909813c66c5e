"""Records from tournaments, and their page in a real browser."""

import json
from pathlib import Path

import numpy as np
import pytest

from romme_env import (
    PRESETS,
    Bot,
    Game,
    InputError,
    Match,
    WithHabit,
    load_rules,
    play_deals,
    rotations,
)
from romme_lab.common.assessing import add_assessments
from romme_lab.replay.page import replay_page
from romme_lab.replay.steps import read_game
from romme_lab.review import review
from romme_lab.tournament import tournament
from tests.support.paths import SAMPLES
from tests.support.positions_by_hand import at, do

HOSTILE = "</script><img src=x onerror=document.title='run'>"


class Agent:
    """Plays as greedy does, with even odds, and values a hand by its size."""

    name = "agent"
    act = Bot("greedy").act

    def assess(self, views, masks):
        sizes = np.array([len(view.hand) for view in views])
        return masks / masks.sum(1, keepdims=True), -sizes


@pytest.mark.parametrize(("episode", "kind", "places"), [("round", Game, 3), ("match", Match, 4)])
def test_records_are_the_games_that_were_counted(episode, kind, places):
    generator = np.random.default_rng(1)
    lineup = [
        lambda observation, mask: generator.choice(mask.nonzero()[0]),
        WithHabit("greedy", "delay_opening"),
        "counter",
        "random",
    ]
    records, rules = {2: [], 99: []}, load_rules("drov", match_rounds=2, turn_limit=30)
    result = play_deals(
        lineup, rotations(range(places)), 3, rules, episode=episode, records=records
    )
    replayed = [kind.from_record(record) for record in records[2]]
    scores = [one.scores() if kind is Game else one.totals() for one in replayed]
    assert scores == result.scores[2].tolist() and not records[99]


def test_a_tournament_saves_records_with_what_its_agents_thought(tmp_path):
    options = {"rules": load_rules("schmidt", match_rounds=2), "games": 6, "episode": "match"}
    result = tournament([Agent(), "counter"], records=tmp_path, recorded_deals=2, **options)
    assert result == tournament([Agent(), "counter"], **options)
    paths = sorted(tmp_path.iterdir())
    assert [path.stem for path in paths] == ["deal-0-0", "deal-0-1", "deal-1-0", "deal-1-1"]
    for path in paths[:2]:
        game = read_game(json.loads(path.read_text()))
        for one in game["rounds"]:
            for step in one["steps"][:-1]:
                is_agent = game["players"][one["seating"][step["mover"]]] == "agent"
                assert bool(step["thought"]) == is_agent
                if is_agent:
                    assert step["thought"]["value"] == -len(step["hands"][step["mover"]])
                    assert step["action"] in dict(step["thought"]["chances"])
    with pytest.raises(InputError, match="already holds records"):
        tournament(["greedy", "counter"], records=tmp_path)


@pytest.mark.parametrize("preset", PRESETS)
def test_the_steps_of_every_kept_round_end_where_it_ended(preset):
    path = SAMPLES / "records" / f"{preset}.json"
    game, (played,) = Game.from_record(path), read_game(json.loads(path.read_text()))["rounds"]
    assert played["steps"][-1]["hands"] == [game.view(seat).hand for seat in range(game.seats)]
    assert played["scores"] == game.scores()


def test_the_kept_match_loads():
    record = json.loads((SAMPLES / "match-v1.json").read_text("utf-8"))
    assert Match.from_record(record).score_sheet() == [record["rounds"][0]["scores"]]
    assert any(step["thought"] for step in read_game(record)["rounds"][0]["steps"][:-1])


@pytest.fixture(scope="module")
def record():
    hands = ["7H 8H 9H 2C KS", "3S 4S 2D QC"]
    game = at("schmidt", hands, table=["4H *5H 6H"], opened=[True] * 2, stock="KD 5S", pile="AD")
    do(game, "pickup, play 7H, play 8H, discard KS, draw, discard 2D")
    record = game.record() | {"players": ["agent", HOSTILE]}
    add_assessments(record, [Agent(), None])
    return record


def test_the_command_writes_a_page_and_spares_the_record(romme, record):
    Path("für dich.json").write_text(json.dumps(record), "utf-8-sig")
    romme("replay 'für dich.json' --seat 1 --no-review")
    assert Path("für dich.html").read_text("utf-8") == replay_page(record, 1)
    assert "would replace" in romme("replay 'für dich.json' --out './für dich.json'", status=1).err
    assert "seat must be from 0 to 1" in romme("replay 'für dich.json' --seat 2", status=1).err


def test_the_order_of_keys_changes_no_page(record):
    assert replay_page(json.loads(json.dumps(record, sort_keys=True))) == replay_page(record)


def test_an_assessment_of_nothing_is_refused(record):
    stray = record["assessments"][0] | {"action": 6}
    with pytest.raises(InputError, match="assessments: action 6, but the round has only 6"):
        replay_page(record | {"assessments": [stray]})


@pytest.fixture
def show(browser, tmp_path):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request))

    def show(record, width=1280, **options):
        (tmp_path / "page.html").write_text(replay_page(record, **options), "utf-8")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto((tmp_path / "page.html").as_uri())
        return page

    yield show
    page.close()
    assert not faults


def cards(page, selector):
    return page.eval_on_selector_all(selector, "all => all.map(one => one.dataset.card ?? '')")


def test_stepping_and_views_in_a_browser(show, record):
    page = show(record)
    assert HOSTILE in page.inner_text("#others") and not page.locator("img").count()
    assert cards(page, "#others .card") == ["QC", "3S", "4S", "2D"]
    assert cards(page, ".meld .card") == ["4H", "*5H", "6H"]
    assert page.inner_text(".chosen .share") == "50.0 %" and "−5.0" in page.inner_text(".value")
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    assert cards(page, ".marked") == ["7H", "8H"]

    page.select_option("#view", "1")
    assert cards(page, "#others .card") == [""] * 5 + ["AD"]
    assert not page.locator(".marked, .chances, .value").count()
    page.keyboard.press("ArrowLeft")  # past the marks, which this seat never saw
    assert cards(page, ".pile .card") == ["AD"] and page.is_disabled("#back")
    page.keyboard.press("End")
    assert "The record ends here" in page.inner_text("#decision")
    assert cards(page, ".meld .card") == ["4H", "*5H", "6H", "7H", "8H"]
    page.keyboard.press("v")
    assert cards(page, "#own .card") == ["2C", "9H", "AD"]


def test_a_match_with_long_hands_fits_a_phone(show):
    match = Match(load_rules("pik-dame", match_rounds=2, hand_size=22), 4, seed=1)
    while not match.is_over:
        match.step_with("greedy")
    page = show(match.record(), width=360)
    widest = "Math.max(...[...document.querySelectorAll('.card')].map(one => {}))".format(
        "Math.abs(one.getBoundingClientRect().x + one.offsetWidth / 2 - 180) + one.offsetWidth / 2"
    )
    for _ in range(4):
        assert page.evaluate(widest) <= 180
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.click("#turn-forward")
    page.keyboard.press("End")
    page.keyboard.press("End")
    totals = [int(text) for text in page.locator(".total").all_inner_texts()]
    assert totals == match.totals() and "The match " in page.inner_text("#decision")


def test_a_seats_page_holds_nothing_that_the_seat_could_not_know():
    def page(hidden, stock):
        game = at("schmidt", ["KH QH * 2C", f"4S {hidden}"], opened=[True] * 2, stock=stock)
        record = do(game, "draw, discard *, draw, discard 4S, draw").record()
        add_assessments(record, [Agent(), Agent()])
        found = review(record, "greedy", playouts=100)
        return replay_page(record, 0, review=found), replay_page(record)

    first, second = page("9D JC", "2D 7C 5H"), page("AS AD", "2D 8C 5H")
    assert first[0] == second[0] and first[1] != second[1]


def test_findings_wait_for_their_turn_and_the_arrows_keep_the_view(show):
    game = at("classic", ["KH QH *", "3S 9D JC 4H"], {"turn_limit": 14}, opened=[True] * 2)
    do(game, "draw, discard *")
    while not game.is_over:
        game.step_with("greedy")
    page = show(game.record(), review=review(game.record(), "greedy", playouts=200))
    page.click('[data-panel="review"]')
    assert page.inner_text("#review") == "Findings appear here once their turns are played."
    page.focus("#view")
    page.select_option("#view", "0")
    page.keyboard.press("ArrowDown")
    assert page.input_value("#view") == "0" and not any(cards(page, "#others .card"))
    assert "Missed going out" in page.inner_text("#review") and "Luck" not in page.inner_text(
        "#review"
    )
    page.keyboard.press("End")
    assert "Luck or play?" in page.inner_text("#review")
