"""No game is lost: it outlasts a reload and the server, and whatever replaces it can be undone."""

import json
import logging
from contextlib import ExitStack
from functools import reduce
from operator import getitem

import httpx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from page.tools import PATIENCE, Client
from playwright.sync_api import expect
from support import wait_for

from polystack.game.records.replay import read_replay
from polystack.web.session.keeping.earlier import GAMES_KEPT
from polystack.web.session.keeping.reading import read_stored
from polystack.web.session.keeping.saved import MOVES_SAVED
from polystack.web.session.keeping.writing import write_state

FIGURES = ("controller", "end", "fault", "pieces", "lines", "height", "holes", "excess", "score", "attack", "pending")
LOOKS = (*FIGURES, "first", "cells", "piece", "edited")
BOARDS = "JSON.stringify([match.seed, frame.boards.map(each => [each.controller, each.pieces, each.cells])])"
# The server drops a match whose connection closes with this code, as if it had been restarted.
DROP_MATCH = """() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function () {
        WebSocket.prototype.send = send;
        this.close(1000);
    };
    actions.setPaused(true);
}"""


class Keeper(Client):
    """It also stores its games, as the page does."""

    def __init__(self, served, socket, setup):
        self.games = {}
        self._served = served
        super().__init__(socket, setup)

    saved = property(fset=lambda self, changes: self.games.update(changes))

    def file(self, name, content=None):
        url = f"{self._served.address}matches/{self.hello['token']}/{name}"
        options = {"headers": {"Origin": self._served.origin}, "trust_env": False, "timeout": PATIENCE}
        return httpx.request("POST" if content else "GET", url, content=content, **options).raise_for_status().content

    def restore(self, current, earlier=()):
        self.restored = None
        self.file("stored", json.dumps({"current": current, "earlier": earlier}))
        return self.until(lambda: self.restored)

    def looks(self):
        self.send("pause", paused=True)
        self.sync()
        boards = [{name: board[name] for name in LOOKS} for board in self.frame["boards"]]
        return boards, [self.frame[name] for name in ("result", "finishers", "speed", "place")], self.match | {"id": 0}

    def drop(self, pieces):
        self.send("pause", paused=False)
        for _ in range(pieces):
            self.send("key", board=0, key="drop")
        self.sync()

    def step(self):
        placed = [board["pieces"] for board in self.frame["boards"]]
        self.send("step")
        self.until(lambda: all(x["end"] or x["pieces"] > n for x, n in zip(self.frame["boards"], placed, strict=True)))


@pytest.fixture
def keeper(served):
    with ExitStack() as sockets:
        yield lambda **setup: Keeper(served, sockets.enter_context(served.socket()), setup)
    wait_for(lambda: not served.lobby._owners)


def reloaded(keeper, old):
    """A new session that was given the old one's stored game, and looks the same."""
    looks = old.looks()
    old.until(lambda: not old.match["replay"] or f'"move":{old.frame["place"]["move"]},' in old.games["current"])
    new = keeper()
    assert new.restore(old.games["current"]) == {"is_damaged": False, "missing": []}
    assert new.looks() == looks
    return new


def test_a_stored_game_goes_on_as_the_first_would_have(keeper):
    old = keeper(rules="classic", preview=2, hold=True, randomizer="bag", seed="3", controllers=["dt10", "ctr4"])
    for _ in range(9):
        old.step()
    new = reloaded(keeper, old)
    old.send("edit", board=1, first=0, cells=["###.......", *["." * 10] * 19], piece="i")
    drawn = reloaded(keeper, old)
    for client in (old, new, drawn):
        for _ in range(5):
            client.step()
    assert drawn.looks() == old.looks()
    assert new.file("boards/0") == old.file("boards/0")


def test_versus_keeps_its_pending_garbage_its_result_and_its_review(keeper):
    old = keeper(rules="versus", seed="1", controllers=["best@1", "ctr4"])
    while not old.b["pending"]:
        old.step()
    new = reloaded(keeper, old)
    new.run_to_end()
    assert read_replay(new.file("boards/0")).opponent.result["end"] == new.b["end"]
    new = reloaded(keeper, new)
    new.send("open_game", board=1)
    new.send("seek", move=7)
    reloaded(keeper, new)


def test_a_fault_a_replay_without_a_seed_and_play_on_are_kept(keeper, no_gravity):
    client = keeper(seed="1", controllers=["bots.py:raises", "ctr1"])
    client.run_to_end()
    client.file("replay", json.dumps({"format": 1, "rules": {"name": "classic"}, "moves": [[p, 1, 0] for p in "tios"]}))
    client.send("seek", move=1)
    client.send("play_on", board=0, controllers=["manual", "manual"], speed="2")
    client.drop(1)
    client = reloaded(keeper, client)
    client.drop(2)
    assert [move[0] for move in read_replay(client.file("boards/0"), keep_moves=True).moves] == list("tios")
    for _ in range(2):
        client.send("close_replay")
    client.sync()
    assert (client.a["end"], client.frame["result"]["winner"]) == ("crash", 1)


@pytest.mark.parametrize("setup", [{"rules": "tower", "agent": "greedy"}, {"rules": "classic", "agent": "dt20"}])
def test_a_long_game_is_stored_as_its_position_and_first_moves(keeper, setup):
    old = keeper(rules=setup["rules"], seed="1", max_pieces=10**8, controllers=[setup["agent"]] * 2, speed="max")
    old.send("pause", paused=False)
    old.until(lambda: min(old.a["pieces"], old.b["pieces"]) > 2 * MOVES_SAVED)
    old.send("pause", paused=True)
    old.until(lambda: old.a["landing"] and old.b["landing"])
    new = reloaded(keeper, old)
    assert len(old.games["current"]) < 250_000 and new.a["recorded"] == MOVES_SAVED
    for client in (old, new):
        client.step()
    assert new.looks() == old.looks()


def places_in(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in list(value.keys() if isinstance(value, dict) else range(len(value)))[:12]:
            yield from places_in(value[key], (*path, key))


def test_a_damaged_game_is_refused_or_else_can_be_played(keeper, no_gravity, caplog):
    client = keeper(rules="classic", width=4, preview=1, hold=True, seed="1")
    client.drop(2)
    client.send("open_game", board=0)
    client.send("play_on", board=0, controllers=["manual", "manual"], speed="2")
    client.send("edit", board=0, first=0, cells=["##.."], piece="i")
    client.sync()
    text = client.games["current"]
    assert client.restore(text.replace('"format":1', '"format":0'), [text, "{"])["is_damaged"]
    assert len(client.games["earlier"]) == 1
    assert client.restore(text.replace('"controller":"manual"', '"controller":"gone"'))["missing"] == ["gone"]
    assert client.a["controller"] == "manual"
    others = [None, True, -1, 0, 1, 61, 2**40, 2**70, 0.5, "", "i", "####", "versus", [], [1], {}]

    @settings(max_examples=150, derandomize=True)
    @given(st.sampled_from(list(places_in(json.loads(text)))[1:]), st.sampled_from(others))
    def restore(path, other):
        data = json.loads(text)
        reduce(getitem, path[:-1], data)[path[-1]] = other
        stored = json.dumps({"current": json.dumps(data), "earlier": []}).encode()
        if state := read_stored(stored).current:
            write_state(state)
            for seat in [*state.live.seats, *(state.practice.seats if state.practice else [])]:
                assert seat.game.over or seat.game.step(seat.game.legal_moves()[0])

    restore()
    assert read_stored(b"\xff[").is_damaged
    assert not [record for record in caplog.records if record.levelno >= logging.ERROR]


def test_every_request_that_would_end_a_game_can_be_undone(keeper, no_gravity):
    def assert_undone(kind, **fields):
        before = client.looks()
        client.send(kind, **fields)
        assert client.looks() != before
        client.send("bring_back", number=client.games["summaries"][0]["number"])
        assert client.looks() == before

    client = keeper(seed="1")
    client.drop(3)
    assert_undone("start", setup={"rules": "tower"}, paused=True)
    assert_undone("control", board=0, agent="ctr1")
    client.drop(2)
    assert_undone("undo")
    client.send("open_game", board=0)
    client.send("play_on", board=0, controllers=["manual", "manual"], speed="2")
    client.drop(2)
    assert_undone("start", setup={}, paused=True)
    assert_undone("open_game", board=0)
    assert_undone("play_on", board=0, controllers=["manual", "manual"], speed="2")
    assert_undone("close_replay")
    assert "no longer kept" in client.refused("bring_back", number=0)


def test_games_of_agents_do_not_crowd_out_a_persons(keeper, no_gravity):
    client = keeper()
    client.drop(1)
    for _ in range(GAMES_KEPT + 2):
        client.send("start", setup={"controllers": ["ctr1", "ctr1"]}, paused=True)
        client.sync()
        client.step()
    assert [game["controllers"][0] for game in client.games["summaries"]] == ["ctr1"] * (GAMES_KEPT - 1) + ["manual"]


def played(tab):
    """Drop two pieces and pause. Return what the boards show."""
    tab.start()
    tab.press("Enter", "Enter")
    tab.pause()
    return tab.get(BOARDS)


@pytest.mark.both_transports
@pytest.mark.costly(every=2)
def test_a_game_outlasts_a_reload_and_a_stray_key(visit):
    tab = visit("seed=7")
    boards = played(tab)
    tab.open(tab.page.url)
    assert tab.get(BOARDS) == boards
    expect(tab.page.locator("#toast")).to_contain_text("Your game is back")
    for key, condition in {"n": "match.seed !== '7'", "1": "a.controller === 'ctr1'"}.items():
        tab.press(key)
        tab.until(condition)
        expect(tab.page.locator("#toast")).to_contain_text("Your game is kept")
        tab.press("u", "Enter")
        tab.until(f"{BOARDS} === {boards!r}")


def test_another_link_opens_its_own_match_and_a_damaged_store_a_fresh_one(visit):
    tab = visit("seed=7")
    boards = played(tab)
    visit("seed=8")
    assert tab.get("[match.seed, a.pieces]") == ["8", 0]
    tab.page.get_by_role("button", name="Return to an earlier game").click()
    tab.page.get_by_role("button", name="A: Manual, pieces: 2").click()
    tab.until(f"{BOARDS} === {boards!r} && location.search.includes('seed=7')")

    tab.page.evaluate("for (const key of Object.keys(sessionStorage)) if (/current/.test(key)) sessionStorage[key] = 1")
    tab.open(tab.page.url)
    expect(tab.page.locator("#problem")).to_contain_text("could not be brought back")
    assert tab.get("[match.seed, a.pieces]") == ["7", 0]


@pytest.mark.server_only
def test_a_game_outlasts_the_server(visit):
    tab = visit()
    boards = played(tab)
    token = tab.get("store.state.hello.token")
    tab.page.evaluate(DROP_MATCH)
    tab.until(f"store.state.hello.token !== {token!r} && !store.state.restoring")
    assert tab.get(BOARDS) == boards
