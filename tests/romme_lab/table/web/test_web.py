"""The table, served on 127.0.0.1 and played in Chromium."""

import json
import re
import signal
import subprocess
import sys
import urllib.error
import urllib.request
from contextlib import ExitStack

import pytest

from agents.lines import own_line
from romme_env import PRESETS, Bot, Game, Match, load_rules
from romme_env.core.random_rules import changed
from romme_lab.common.narration import describe_line
from romme_lab.table.party import Party
from romme_lab.table.saving import SavedGame
from romme_lab.table.web.server import listen, serving
from romme_lab.table.web.table import BrowserTable, Click
from romme_lab.turns.typed import read_orders
from tests.support.paths import ROOT
from tests.support.positions_by_hand import at


@pytest.fixture
def serve(tmp_path):
    with ExitStack() as stack:

        def serve(party, language="en"):
            socket, game = stack.enter_context(listen(0)), SavedGame(party, folder=tmp_path)
            room = stack.enter_context(serving(socket, game, "greedy", language))
            stack.callback(lambda: room.game.close())
            return f"http://127.0.0.1:{socket.getsockname()[1]}"

        yield serve


@pytest.fixture
def visit(browser):
    pages, faults = [], []

    def visit(address, width=1366, height=680, **options):
        pages.append(
            page := browser.new_page(
                viewport={"width": width, "height": height}, reduced_motion="reduce", **options
            )
        )
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "request", lambda request: request.url.startswith(address) or faults.append(request)
        )
        page.goto(address)
        page.wait_for_selector("#own .card")
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults


def settle(page):
    page.wait_for_selector("body:not([aria-busy=true])", state="attached")


def select(page, cards):
    for card in cards:
        page.locator(f'#own .card[data-card="{card}"]:not(.marked)').first.click(
            position={"x": 6, "y": 12}
        )


def press(page, verb):
    page.click(f'[data-verb="{verb}"]')
    settle(page)


def fetch(address, path, body=None, **headers):
    request = urllib.request.Request(address + path, body and json.dumps(body).encode(), headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as answer:
            return answer.status, answer.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def short_hand(**keys):
    keys = {
        "table": ["4S *5S 6S"],
        "opened": [False, True],
        "stock": "2D QC QC",
        "pile": "4C",
    } | keys
    return Party(at("classic", ["10H JH QH KH 5S 9C 3D", "3H 9D JC 8C"], **keys), ["you", "greedy"])


def test_a_turn_by_mouse_with_its_opening_count_a_swap_and_an_undo(serve, visit):
    party = short_hand()
    page = visit(serve(party))
    page.dblclick('[data-verb="draw"]')
    settle(page)
    select(page, ["10H", "JH", "QH"])
    press(page, "meld")
    assert "30 of" in page.inner_text("#decision") and "cannot end yet" in page.inner_text(
        "#decision"
    )
    page.click("#undo")
    settle(page)
    select(page, ["10H", "JH", "QH", "KH"])
    press(page, "meld")
    select(page, ["5S"])
    page.click(".meld >> nth=0")
    settle(page)
    select(page, ["9C"])
    press(page, "discard")
    assert party.game.view(0).table[:2] == ["4S 5S 6S", "10H JH QH KH"]
    assert sorted(party.game.view(0).hand) == ["*", "2D", "3D"]


def test_a_round_by_keyboard_survives_a_reload_and_a_second_tab_and_is_reviewed(
    serve, visit, monkeypatch, tmp_path
):
    monkeypatch.setattr("romme_lab.review.reviewing.default_playouts", lambda *_: 300)
    party = Party.new(["greedy"], "schmidt", seed=3)
    address = serve(party, "de")
    page, other = visit(address), visit(address)
    while not party.game.is_over:
        for key in (
            ("d", "ArrowRight", " ", "x")
            if party.game.view().phase == "draw"
            else ("ArrowRight", " ", "x")
        ):
            page.keyboard.press(key)
            settle(page)
        if party.game.view(0).turn == 4:
            page.reload()
            page.wait_for_selector("#own .card")
    assert json.loads((tmp_path / "game-1.json").read_text()) == party.record()
    other.wait_for_selector("#scores:has-text('Augen')")
    page.click("#decision button")
    page.wait_for_selector("#review:has-text('Glück oder Können')")


@pytest.mark.parametrize("preset", ["drov", "pik-dame", "raeuber"])
def test_a_round_by_touch_and_hints_fits_a_phone(serve, visit, preset, monkeypatch):
    monkeypatch.setattr("romme_lab.advice.hints.SAMPLES", 4)
    party = Party.new(["greedy"], changed(load_rules(preset), turn_limit=14), seed=2)
    page = visit(serve(party), 375, has_touch=True)
    while not party.game.is_over:
        page.tap("#hint")
        page.tap("#decision .action >> nth=0")
        settle(page)
        assert page.evaluate("document.documentElement.scrollWidth") == 375
        assert (
            page.locator("#own").bounding_box()["y"] + page.locator("#own").bounding_box()["height"]
            <= 680
        )
    assert page.is_visible("#scores")


@pytest.mark.parametrize("preset", PRESETS)
def test_clicks_can_play_whatever_a_bot_plays(preset):
    party = Party.new(["greedy"], changed(load_rules(preset), turn_limit=24), seed=5)
    table, game = BrowserTable(party, Bot("greedy"), lambda: None), party.game

    def click(verb, cards=(), **details):
        state = table.click(
            Click(version=table.state["version"], verb=verb, cards=list(cards), **details)
        )
        assert "refusal" not in state, state["refusal"]
        return state

    while not game.is_over:
        line = own_line(game, Bot("greedy"))
        for verb, words, place, _ in read_orders(", ".join(describe_line(game, line)["steps"])):
            melds = [meld["cards"].split() for meld in table.state["scene"]["melds"]]
            number = next(
                (at for at, meld in enumerate(melds, 1) if set(place.split()) <= set(meld)), 0
            )
            held = [word[0] if word[0] == "*" else word for word in words]
            if verb in ("take", "rob", "break up", "keep"):
                table._turn.carry_out(
                    read_orders(
                        f"{verb} {' '.join(words)} from {place}"
                        if place
                        else f"{verb} {' '.join(words)}"
                    )[0]
                )
                table._let_others_move()
            elif choices := click(
                "lay" if verb in ("add", "swap") else verb, held, number=number
            ).get("choices"):
                wanted = f"{verb} {' '.join(words)}"
                click(
                    "choose",
                    number=next(at for at, one in enumerate(choices, 1) if one.startswith(wanted)),
                )
    assert Game.from_record(party.record()).scores() == game.scores()


def test_the_browser_gets_only_the_seats_view():
    def state(stock, other):
        game = at("classic", ["10H JH QH 3D", other], stock=stock, pile="4C")
        return BrowserTable(Party(game, ["you", "greedy"]), Bot("greedy"), lambda: None).state | {
            "version": ""
        }

    assert state("2D", "3H 9D JC") == state("KS", "* 7C 7D")


def test_foreign_stale_and_malformed_requests_move_nothing(serve):
    party = short_hand()
    address = serve(party)
    draw = {"version": json.loads(fetch(address, "/state")[1])["version"], "verb": "draw"}
    assert fetch(address, "/click", draw, Origin="http://localhost:1")[0] == 403
    assert fetch(address, "/state", Host="rebound.invalid")[0] == 400
    assert fetch(address, "/click", draw | {"player": "bot.py:Mine"})[0] == 400
    assert fetch(address, "/pyproject.toml")[0] == 404
    for opponent in ("bot.py:Mine", "exec:true", "level-1:oversight=1"):
        assert fetch(address, "/new", {"rules": "ass", "opponents": [opponent]})[0] == 400
    assert fetch(address, "/new", {"rules": "mine.toml", "opponents": ["level-1"]})[0] == 400
    assert fetch(address, "/resume", {"file": "../game-1.json"})[0] == 400
    assert fetch(address, "/click", draw | {"version": "old"})[0] == 200
    assert not party.game.actions()
    for _ in range(2):
        fetch(address, "/click", draw)
    assert len(party.game.actions()) == 1


def drawn(rules, hand, table, opened=True, **keys):
    """A party in which the person has just drawn the 2 of diamonds."""
    hands, keys = [hand, "3H 9D JC 8C", "AS 2S 4D"], {"stock": "2D", "pile": "4C"} | keys
    game = at(rules, hands, table=table, opened=[opened, True, True], **keys)
    game.step("draw")
    return Party(game, ["you", "greedy", "greedy"])


def clicked(table, verb, cards="", **details):
    version = table.state["version"]
    return table.click(Click(version=version, verb=verb, cards=cards.split(), **details))


def melds(state):
    return [meld["cards"] for meld in state["scene"]["melds"]]


@pytest.mark.parametrize(
    ("rules", "meld", "cards", "grown"),
    [
        ("classic", "5H *6H 7H", "6H 8H", "5H 6H 7H 8H"),
        ("drov", "8C 8S *8", "8H 8D", "8C 8S 8H 8D"),
    ],
)
def test_one_click_swaps_and_lays_off(rules, meld, cards, grown):
    party = drawn(rules, f"{cards} KC QC 9S", [meld])
    table = BrowserTable(party, Bot("greedy"), lambda: None)
    assert melds(clicked(table, "lay", cards, number=1)) == [grown]
    state = clicked(table, "meld", "QC KC *")
    if "choices" in state:
        clicked(table, "choose", number=1)
    assert "refusal" not in clicked(table, "discard", "9S")
    assert party.game.view(0).hand == ["2D"]


def test_a_whole_opening_is_laid_at_once():
    party = drawn("classic", "KC KS KH 5D 6D * 9S 3C", [], opened=False)
    table = BrowserTable(party, Bot("greedy"), lambda: None)
    assert "refusal" in clicked(table, "meld", "KC KS KH 5D 6D 9S")
    state = clicked(table, "meld", "KC 5D KS * KH 6D")
    assert len(melds(state)) == 2 and not state["objection"]


def test_on_a_free_table_a_misfit_is_refused_and_a_second_card_is_taken_too(serve, visit):
    page = visit(serve(drawn("raeuber", "KC 9S", ["4H 5H 6H 7H 8H"])))
    select(page, ["KC"])
    page.click('.meld .card[data-card="6H"]', position={"x": 6, "y": 12})
    page.wait_for_selector(".refusal:has-text('no meld there has a place')")
    page.keyboard.press("Escape")
    for card in ("8H", "7H"):
        page.click(f'.meld .card[data-card="{card}"]', position={"x": 6, "y": 12})
        page.wait_for_selector(f'#own .loose[data-card="{card}"]')
    assert page.locator(".meld .card").count() == 3


@pytest.mark.parametrize(
    "laid", [["*9H 10H JH QH KH"], ["10H JH QH"], ["10H JH QH KH", "5C 5S 5D"]]
)
def test_a_hint_goes_on_from_what_is_laid(laid):
    party = drawn("classic", "10H JH QH KH * 5C 5S 5D 9S 3C 7D", [], opened=False)
    table = BrowserTable(party, Bot("greedy"), lambda: None)
    for meld in laid:
        table._turn.carry_out(*read_orders(meld))
    turns = clicked(table, "hint")["hint"]["turns"]
    assert all(turn["reasons"] and "undo all" not in turn["words"] for turn in turns)
    assert not any(f"meld {meld}" in turn["words"] for turn in turns for meld in laid)
    clicked(table, "follow", number=len(turns))
    assert all(any(meld in one for one in party.game.view(0).table) for meld in laid)


def test_a_hint_says_so_where_it_would_move_a_joker_that_is_laid():
    party = drawn("classic", "10H JH QH KH * 7S 9S 3C", [], opened=False)
    table = BrowserTable(party, Bot("greedy"), lambda: None)
    table._turn.carry_out(*read_orders("*9H 10H JH QH KH"))
    assert clicked(table, "hint")["hint"]["turns"][0]["words"][:2] == ["undo all", "meld 7S *8S 9S"]


def test_quick_undos_all_count_and_the_focus_survives(serve, visit):
    party = drawn("schmidt", "7S 8S * KC KS KH", [])
    page = visit(serve(party))

    def focus():
        settle(page)
        return page.evaluate("document.activeElement.dataset.name ?? ''")

    def lay_all():
        for cards in (["KC", "KS", "KH"], ["7S", "8S", "*"]):
            select(page, cards)
            page.keyboard.press("m")
            settle(page)
        assert focus() == "option 0"
        page.keyboard.press("Enter")
        assert focus().startswith("hand")

    lay_all()
    page.dblclick("#undo")
    assert focus().startswith("hand") and not page.locator(".meld").count()
    lay_all()
    for key in (" ", "x"):
        page.keyboard.press(key)
    assert focus() == "review" and "You went out" in page.inner_text("#decision")


@pytest.mark.parametrize(("width", "height"), [(360, 640), (640, 360)])
def test_on_a_phone_every_card_can_be_read_and_hit(serve, visit, width, height):
    table = [f"{rank}C {rank}S {rank}H" for rank in "A23456789"]
    table += ["10D JD QD KD", "2D 3D 4D 5D 6D 7D 8D", "10C JC QC", "10S JS QS", "10H JH QH"]
    hand = " ".join(rank + suit for rank in "3579JK" for suit in "CSH")
    game = at("royal", [hand, "2C 4C", "2S 4S", "2H 4H"], table=table, opened=[True] * 4)
    game.step("draw")
    page = visit(serve(Party(game, ["you", *["greedy"] * 3])), width, height, has_touch=True)
    faults = page.evaluate("""() => [...document.querySelectorAll(".meld .card, #own .card")]
        .filter((card) => {
            if (!card.closest("#own")) card.scrollIntoView({ block: "center" });
            const { x, y } = card.getBoundingClientRect();
            const isHit = (dx) => card.contains(document.elementFromPoint(x + dx, y + 24));
            const print = parseFloat(getComputedStyle(card.querySelector(".index")).fontSize);
            return !(isHit(1) && isHit(23) && print >= 12);
        }).map((card) => card.dataset.card)""")
    assert not faults
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.evaluate("document.documentElement.scrollHeight") == height


def test_a_new_game_is_set_up_in_the_browser_and_the_old_one_goes_on(serve, visit, tmp_path):
    page = visit(serve(short_hand()), 390)
    press(page, "draw")
    page.click("#new-game")
    with page.expect_navigation():
        page.select_option("#language", "de")
    page.select_option("#ruleset", label="Turnierregeln des DRoV")
    page.select_option("#opponents select >> nth=1", "level-1")
    page.select_option("#episode", "match")
    page.click("summary:has-text('Hausregeln')")
    page.get_by_label("Punkte zum Rauskommen").select_option("51")
    with page.expect_navigation():
        page.click("button:text-is('Geben')")
    page.click('[data-panel="rules"]')
    assert "51 Punkte. (Hausregel)" in page.inner_text("#rules")
    record = json.loads((tmp_path / "game-2.json").read_text())
    assert record["players"] == ["you", "level-2", "level-1"]
    assert Match.from_record(record).rules == load_rules("drov", opening_points=51)

    page.click("#new-game")
    with page.expect_navigation():
        page.click("#saved button:has-text('game-1.json')")
    page.wait_for_selector('#own .card[data-card="2D"]')
    assert sorted(path.name for path in tmp_path.glob("*.json")) == ["game-1.json"]


def test_each_finished_round_keeps_its_review_and_each_player_a_column(serve, visit, monkeypatch):
    monkeypatch.setattr("romme_lab.review.reviewing.default_playouts", lambda *_: 100)
    match = Match(load_rules(turn_limit=8), 4, seed=1)
    while len(match.finished_games) < 2:
        match.step_with("random")
    page = visit(serve(Party(match, ["you", *["counter"] * 3])), 360)
    page.click('[data-panel="scores"]')
    assert page.locator("#scores tr >> nth=0").inner_text().split()[2:] == [
        word for number in "123" for word in ("counter", number)
    ]
    page.click('[data-panel="review"]')
    for number in (2, 1):
        page.select_option("#review-choice select", str(number))
        page.click("summary:has-text('Luck or play?')")
        scores = match.score_sheet()[number - 1]
        margin = f"{scores[0] - sum(scores[1:]) / 3:+.1f}".replace("-", "−")
        assert f"margin {margin}" in page.inner_text("#findings")


def test_a_click_writes_only_the_round_in_play_anew(monkeypatch):
    match = Match(load_rules(turn_limit=4, match_rounds=30, match_target=None), seed=1)
    while len(match.finished_games) < 20 or match.to_move or match.game.view().phase != "draw":
        match.step_with("greedy")
    party, written = Party(match, ["you", "greedy"]), []
    table = BrowserTable(party, Bot("greedy"), party.record_text)
    monkeypatch.setattr(
        Game, "record", lambda game, record=Game.record: written.append(game) or record(game)
    )
    monkeypatch.setattr("romme_lab.common.score_sheet.working", None)
    clicked(table, "draw")
    assert written == [match.game]
    assert party.record() == match.record() | {"players": party.names}


def test_one_ctrl_c_saves_and_says_so(tmp_path):
    line = f"play greedy --web --port 0 --adviser greedy --save {tmp_path}/game.json"
    server = subprocess.Popen(
        [sys.executable, "-m", "romme_lab", *line.split()],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    try:
        address = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
        assert fetch(address, "/state")[0] == 200
        server.send_signal(signal.SIGINT)
        assert "Saved. To go on: romme play --web" in server.communicate(timeout=60)[0]
    finally:
        server.kill()
