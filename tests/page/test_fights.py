"""A fight is fair to a person."""

import random

import pytest
from playwright.sync_api import expect

from polystack import Game, Rules
from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import advance
from polystack.game.families.guideline import movement
from polystack.game.records.replay import read_replay
from polystack.game.versus import WIN, Versus
from polystack.web.boards.clock import YOUR_PACE
from polystack.web.boards.footage import read_footage
from polystack.web.boards.roster import LEVELS
from polystack.web.session import versus

VERSUS = Rules("versus")
NOTE_COUNTS = """() => {
    window.counts = [];
    store.onRender(() => counts.push(document.querySelector('.overlay[data-kind=count]')?.textContent));
}"""


@pytest.fixture(autouse=True)
def still(no_gravity, monkeypatch):
    monkeypatch.setattr(movement, "GRAVITY_SECONDS", 3600)


def beginner_wins(level, seed, slips):
    """`dellacherie` stands in for the person, and drops this share of its pieces anywhere."""
    name, speed = LEVELS[level]
    assert speed == YOUR_PACE
    careful, careless, opponent = (load_agent(each, VERSUS) for each in ("dellacherie", "ctr1", name))
    games = [Game(VERSUS, seed), Game(VERSUS, seed)]
    match = Versus(games, at_will=True)
    chance = random.Random(seed)
    side = 0
    while (points := match.half_points([False, False])) is None:
        agent = opponent if side else careless if chance.random() < slips else careful
        agent.join_game(games[side])
        games[side].play_log(advance(agent, games[side].copy(), 1))
        match.note_move(side)
        side = 1 - side
    return points[0] == WIN


@pytest.mark.parametrize(("level", "slips"), [("beginner", 0), ("beginner", 0.1), ("easy", 0)])
def test_the_first_levels_lose_to_a_beginner(level, slips):
    assert sum(beginner_wins(level, seed, slips) for seed in range(20)) >= 16


def test_a_fight_starts_with_a_level_and_a_countdown_and_its_result_names_the_level(visit):
    tab = visit()
    tab.page.evaluate(NOTE_COUNTS)
    tab.page.get_by_role("button", name="Fight the machine").click()
    expect(tab.page.locator("#fight .choices button")).to_have_count(5)
    assert tab.get("[match.has_opponent, frame.started]") == [False, False]
    tab.page.locator("#fight").get_by_role("button", name="Easy").click()
    tab.until("match.has_opponent && !frame.paused")
    assert tab.get("[counts.some(Boolean), a.pieces, b.pieces]") == [True, 0, 0]
    expect(tab.page.locator("#levels [aria-pressed=true]")).to_have_text("Easy")
    expect(tab.page.locator("#legend")).to_contain_text("Hard drop")
    expect(tab.page.locator("#edit")).to_be_hidden()
    tab.press("Shift+?", "Escape")
    tab.until("frame.paused")
    assert tab.get("a.hold") is None
    tab.start()
    tab.lose()
    expect(tab.page.locator("#result")).to_have_text("B (Easy) wins: board A has topped out.")
    tab.page.locator("#levels").get_by_role("button", name="Brutal").click()
    tab.until("b.controller === 'best' && frame.speed === '4' && !frame.started")


def test_nothing_moves_during_the_countdown_and_a_pause_calls_it_off(join, monkeypatch):
    monkeypatch.setattr(versus, "COUNT_SECONDS", 3600)
    client = join()
    client.send("start", setup={"rules": "versus", "controllers": ["manual", "ctr4"], "speed": "max"}, paused=False)
    client.send("key", board=0, key="drop")
    client.sync()
    assert (client.frame["countdown"], client.frame["paused"], client.a["pieces"]) == (3, True, 0)
    client.send("pause", paused=True)
    client.sync()
    assert (client.frame["countdown"], client.frame["started"]) == (None, False)


def test_the_piece_limit_ends_a_fight_and_its_review_goes_by_the_order_of_the_moves(served, join):
    client = join(rules="versus", seed="1", max_pieces=12, controllers=["manual", "dt10"], speed="you")
    for own, others in [(1, 4), (2, 9)]:
        while client.b["pieces"] < others:
            placed = client.b["pieces"]
            client.send("step")
            client.until(lambda placed=placed: client.b["pieces"] > placed)
        client.send("control", board=1, agent="manual")
        client.send("pause", paused=False)
        client.send("key", board=0, key="drop")
        client.send("pause", paused=True)
        client.send("control", board=1, agent="dt10")
        client.until(lambda own=own: client.a["pieces"] == own and client.b["controller"] == "dt10")
    client.run_to_end()
    assert (client.frame["result"], client.a["pieces"]) == ({"winner": None, "final": True}, 2)
    data = served.lobby.sessions[client.hello["token"]].live_match().replay_job(0)()
    assert read_replay(data).opponent.result["end"] == "limit"
    assert read_footage(data).order == [1] * 4 + [0] + [1] * 5 + [0] + [1] * 3

    def pieces_at(move):
        client.send("seek", move=move)
        client.sync()
        return client.a["pieces"], client.b["pieces"]

    client.send("open_game", board=0)
    assert [pieces_at(move) for move in range(3)] == [(0, 4), (1, 9), (2, 12)]
    client.send("review", board=1, agent="dt10")
    assert [pieces_at(move) for move in (3, 4, 12)] == [(0, 3), (1, 4), (2, 12)]
    client.send("close_replay")
    client.send("open_game", board=1)
    assert pieces_at(4) == (1, 4) and client.match["replay"]["subject"] == 1
