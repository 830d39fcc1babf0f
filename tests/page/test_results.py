"""A result is a fact of the finished match."""

import re
import time
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from polystack.game import movement
from polystack.web.boards import seat


def test_it_stands_when_a_controller_changes_or_a_board_is_set_up(visit):
    tab = visit("rules=tower&max_pieces=40&seed=1&a=ctr1&b=greedy&speed=max")
    tab.start()
    result = tab.page.locator("#result")
    expect(result).to_contain_text("B (greedy) wins with the lower tower")
    text = result.text_content()
    tab.page.get_by_label("Controller of board B").select_option("best")
    tab.page.get_by_label("Board A", exact=True).click()
    tab.press("e")
    tab.page.get_by_role("button", name="Clear").click()
    tab.until("a.height === 0 && b.controller === 'best'")
    tab.press("Escape")
    expect(result).to_be_visible()
    expect(result).to_have_text(text)
    expect(tab.page.locator(".overlay").last).to_contain_text("Winner")


@pytest.mark.slow
def test_a_second_chance_after_a_fault_does_not_change_the_winner(join):
    client = join(seed="1", controllers=["bots.py:raises", "ctr1"])
    client.run_to_end()
    decided = client.frame["result"], client.frame["finishers"]
    client.send("control", board=0, agent="ctr4")
    client.until(lambda: client.a["end"] == "overflow")
    assert client.a["lines"] > client.b["lines"]
    assert (client.frame["result"], client.frame["finishers"]) == decided
    assert decided[0] == {"winner": 1, "final": True}


def test_lines_after_a_hand_over_are_not_the_winners(join):
    client = join(seed="1", controllers=["ctr1", "dt20"], speed="1000")
    client.send("pause", paused=False)
    client.until(lambda: client.frame["result"])
    client.send("control", board=1, agent="ctr3")
    client.sync()
    winner = client.frame["finishers"][1]
    client.run_to_end()
    assert client.frame["finishers"][1] == winner
    assert winner["players"] == ["dt20"] and winner["score"] < client.b["lines"]


@pytest.mark.parametrize("rules", ["farady", "tower&max_pieces=5"])
@pytest.mark.costly(every=2)
def test_someone_who_plays_alone_gets_a_result_at_once(visit, no_gravity, rules):
    tab = visit(f"rules={rules}")
    tab.start()
    tab.lose()
    expect(tab.page.locator("#result")).to_have_text(re.compile(r"^Game over\. \w+: \d+\.$"))
    first = tab.get("match.id")
    tab.page.get_by_role("button", name="Play again").click()
    tab.until(f"match.id !== {first} && !frame.paused")


def test_a_board_that_someone_has_played_goes_on(join, no_gravity):
    client = join(height=4)
    client.send("pause", paused=False)
    client.send("key", board=1, key="left")
    for _ in range(9):
        client.send("key", board=0, key="drop")
    client.sync()
    assert (client.a["end"], client.b["end"], client.frame["result"]) == ("overflow", None, None)


def test_the_rate_is_real_however_soon_the_match_starts(visit, monkeypatch):
    tab = visit("a=dt20&b=dt20&speed=max")
    tab.until("a.landing && b.landing")
    tab.page.evaluate("() => { window.rates = []; store.onRender((_, frame) => rates.push(frame.boards[0].rate)) }")
    a_year_later = SimpleNamespace(perf_counter=lambda: time.perf_counter() + 365 * 24 * 3600)
    monkeypatch.setattr(seat, "time", a_year_later)
    tab.start()
    tab.until("rates.some(Boolean)")
    assert tab.get("rates.find(Boolean)") > 10  # Counting the wait would give next to nothing.


def test_an_agent_does_not_beat_a_board_that_nobody_played(join, monkeypatch):
    monkeypatch.setattr(movement, "gravity_seconds", lambda lines: 0.01)
    monkeypatch.setattr(movement, "LOCK_SECONDS", 0.01)
    client = join(height=4, controllers=["manual", "ctr1"])
    client.run_to_end()
    assert client.frame["result"] == {"winner": None, "final": True}
    assert [each["unplayed"] for each in client.frame["finishers"]] == [True, False]
