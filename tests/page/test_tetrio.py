"""TETR.IO's rules, the clock and fumens on the page."""

import json

import pytest
from page.test_keeping import keeper, reloaded  # noqa: F401
from playwright.sync_api import expect

import polystack
from polystack.game.families.guideline import movement
from polystack.game.records.replay import read_replay
from polystack.web.session import versus


@pytest.fixture(autouse=True)
def still(no_gravity, monkeypatch):
    monkeypatch.setattr(movement, "GRAVITY_SECONDS", 3600)
    monkeypatch.setattr(versus, "COUNT_SECONDS", 0)


@pytest.mark.parametrize(("rules", "degrees"), [("tetrio", 180), ("versus", 0)])
def test_a_makes_a_half_turn_where_the_rules_have_one(visit, rules, degrees):
    tab = visit(f"rules={rules}&seed=545&a=manual&b=dt10&speed=you")
    tab.start()
    assert ("Half turn" in tab.page.locator("#legend").inner_text()) == bool(degrees)
    tab.press("a", "Space")
    tab.until("a.pieces === 1")
    assert json.loads(tab.download("A").read_text())["moves"][0][:3] == ["l", 4, degrees]


def test_two_agents_keep_to_their_speeds_also_after_a_reload(keeper):  # noqa: F811
    old = keeper(rules="tetrio", pps="2,3", seed="1", max_pieces=60, controllers=["best@1", "best@300"])
    old.send("speed", speed="max")
    old.send("pause", paused=False)
    old.until(lambda: old.a["pieces"] >= 8)
    new = reloaded(keeper, old)
    for client in (old, new):
        client.run_to_end()
    replay = read_replay(new.file("boards/0"))
    assert new.file("boards/0") == old.file("boards/0") and replay.rules.pps == (2, 3)
    assert abs(3 * new.a["pieces"] - 2 * new.b["pieces"]) <= 3
    assert read_replay(new.file("boards/1")).rules.pps == (3, 2)


def test_wrong_speeds_are_refused_in_the_settings(visit):
    tab = visit("rules=tetrio&a=manual&b=dt10")
    tab.press("g")
    tab.page.fill("#settings [name=pps]", "fast")
    tab.press("Enter")
    expect(tab.page.locator("#settings")).to_contain_text("from 0.1 to 60")
    tab.page.fill("#settings [name=pps]", "2.5")
    tab.press("Enter")
    tab.until("frame.speed === '2.5' && location.search.includes('pps=2.5')")
    tab.press("+")
    tab.until("frame.speed === '4'")


@pytest.mark.both_transports
@pytest.mark.costly(every=2)
def test_a_game_goes_out_as_a_fumen_and_comes_back(visit):
    tab = visit("rules=guideline&seed=545&a=best@1&b=dt10&max_pieces=12&speed=max")
    tab.press("p")
    tab.until("a.end && b.end")
    cells, box = tab.get("a.cells"), tab.page.locator("#fumen textarea")
    tab.page.click("#open-fumen")
    tab.page.get_by_role("button", name="Its game").click()
    tab.until("document.querySelector('#fumen textarea').value !== ''")
    fumen = box.input_value()
    assert len(polystack.read_fumen(fumen)) == 12
    box.fill(fumen[:-2])
    tab.page.locator("#fumen [type=submit]").click()
    expect(tab.page.locator("#fumen-status")).to_contain_text("no fumen that can be read")
    box.fill(f"https://example.org/?{fumen}")
    tab.page.locator("#fumen [type=submit]").click()
    tab.until("match.replay")
    tab.send("seek", move=12)
    tab.until("a.pieces === 12")
    assert tab.get("a.cells") == cells
