"""The table, served on 127.0.0.1 and played in Chromium."""

import json
import threading
import time
import urllib.error
import urllib.request
from contextlib import ExitStack

import pytest

from romme_env import PRESETS, Bot, Game, load_rules
from romme_env.core.random_rules import changed
from romme_lab.advice import own_line
from romme_lab.common.narration import narrate_line
from romme_lab.playing.party import Party
from romme_lab.playing.typed import read_orders
from romme_lab.web.server import listen, server_for
from romme_lab.web.table import Click, Table
from tests.support.positions_by_hand import at


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(party, language="en", keep=lambda: None):
            socket, server = (
                stack.enter_context(listen(0)),
                server_for(party, "greedy", language, keep),
            )
            thread = threading.Thread(target=server.run, args=[[socket]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            while not server.started:
                time.sleep(0.01)
            return f"http://127.0.0.1:{socket.getsockname()[1]}"

        yield serve


@pytest.fixture
def visit(browser):
    pages, faults = [], []

    def visit(address, width=1366, **options):
        pages.append(
            page := browser.new_page(
                viewport={"width": width, "height": 680}, reduced_motion="reduce", **options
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
    serve, visit, monkeypatch
):
    monkeypatch.setattr("romme_lab.review.reviewing.default_playouts", lambda *_: 300)
    party, saved = Party.new(["greedy"], "schmidt", seed=3), []
    address = serve(party, "de", lambda: saved.append(party.record()))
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
    assert saved[-1] == party.record() and len(saved) > party.game.view(0).turn // 2
    other.wait_for_selector("#scores:has-text('Augen')")
    page.click("#decision button")
    page.wait_for_selector("#review:has-text('Kartenglück')")


@pytest.mark.parametrize("preset", ["drov", "pik-dame", "raeuber"])
def test_a_round_by_touch_and_hints_fits_a_phone(serve, visit, preset, monkeypatch):
    monkeypatch.setattr("romme_lab.web.hints.SAMPLES", 4)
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
    table, game = Table(party, Bot("greedy"), lambda: None), party.game

    def click(verb, cards=(), **details):
        state = table.click(
            Click(version=table.state["version"], verb=verb, cards=list(cards), **details)
        )
        assert "refusal" not in state, state["refusal"]
        return state

    while not game.is_over:
        line = own_line(game, Bot("greedy"))
        for verb, words, place in read_orders(", ".join(narrate_line(game.copy(), line))):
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
        return Table(Party(game, ["you", "greedy"]), Bot("greedy"), lambda: None).state | {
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
    assert fetch(address, "/click", draw | {"version": "old"})[0] == 200
    assert not party.game.actions()
    for _ in range(2):
        fetch(address, "/click", draw)
    assert len(party.game.actions()) == 1
