"""The NES game on the page: the console's keys, its figures, and the review in points."""

import json

import pytest
from page.test_keeping import keeper, reloaded  # noqa: F401
from page.tools import seed_that_starts
from playwright.sync_api import expect

from polystack import Rules
from polystack.game.families.nes import movement
from polystack.game.records.replay import read_replay


@pytest.fixture(autouse=True)
def no_falling(monkeypatch):
    monkeypatch.setattr(movement, "FRAMES_A_SECOND", 0.001)


def test_the_consoles_keys_steer_and_a_soft_drop_ends_with_its_piece(visit):
    tab = visit(f"rules=nes&level=5&seed={seed_that_starts(Rules('nes'), 'jt')}&a=manual&b=dt10&speed=you")
    tab.start()
    assert "Hard drop" not in tab.page.locator("#legend").inner_text()
    tab.press("x", "Enter", "ArrowLeft")
    tab.until("a.falling.column === 4")
    assert tab.get("[a.pieces, a.falling.row, a.falling.degrees]") == [0, 18, 90]
    with tab.holding("ArrowDown"):
        tab.until("a.pieces === 1 && b.pieces === 1")
        tab.sync()
        tab.press("z")
        tab.until("a.falling.degrees === 270")
    assert json.loads(tab.download("A").read_text())["moves"] == [["j", 4, 90, 0]]
    expect(tab.page.locator('[data-side="0"] [data-stat="level"] dd')).to_have_text("5")


def test_the_level_and_the_tap_rate_are_settings_and_the_review_is_in_points(visit):
    tab = visit("rules=nes&seed=1&a=ctr1&b=dt10&speed=max&max_pieces=30")
    tab.press("g")
    tab.page.fill("#settings [name=tap_rate]", "14")
    tab.press("Enter")
    expect(tab.page.locator("#settings")).to_contain_text("one of 12, 15, 20, 30")
    tab.page.fill("#settings [name=tap_rate]", "12")
    tab.page.fill("#settings [name=level]", "19")
    tab.press("Enter")
    tab.until("a.level === 19 && location.search.includes('tap_rate=12')")
    tab.press("p")
    tab.until("a.end && b.end")
    tab.press("v")
    expect(tab.page.locator("#review-text")).to_contain_text("points less to be expected", timeout=60_000)
    tab.send("seek", move=1)
    expect(tab.page.locator("#price")).to_contain_text("The risk of dying soon is")


def test_the_score_survives_a_reload_also_of_a_position_that_was_set_up(keeper):  # noqa: F811
    old = keeper(rules="nes", seed="1", controllers=["dt20", "dt20"])
    old.run_to_end()
    old.ask("edit", "edited", board=1, first=0, cells=[], piece=None)
    new = reloaded(keeper, old)
    assert new.a["score"] == new.b["score"] == read_replay(new.file("boards/0")).result["score"]
    assert new.a["score_at_19"] == new.b["score_at_19"] > 0
