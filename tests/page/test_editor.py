"""Setting up a position by hand."""

import pytest
from playwright.sync_api import expect

from polystack.game.records.replay import read_replay

DRAWING = "store.state.draft?.cells[0]"


def drag(tab, start, end):
    """In one jump, as the events of a fast pointer come."""
    tab.page.mouse.move(*tab.point_of(*start))
    tab.page.mouse.down()
    tab.page.mouse.move(*tab.point_of(*end))
    tab.page.mouse.up()


def test_a_drawing_that_is_no_position_gets_no_advice_and_is_kept(visit):
    tab = visit("width=6&a=ctr2")
    tab.press("e")
    drag(tab, (1, 0), (6, 0))
    expect(tab.page.locator("#editor-text")).to_contain_text("cannot hold a full row")
    expect(tab.page.locator("#why-table table")).to_be_hidden()
    tab.press("s", "Enter")
    expect(tab.page.locator("#toast")).to_contain_text("Mend the drawing first")
    assert tab.get(f"[{DRAWING}, a.pieces, frame.started]") == ["######", 0, False]
    tab.press("Escape")
    expect(tab.page.locator("#toast")).to_contain_text("It is kept")
    tab.press("e")
    assert tab.get(DRAWING) == "######"
    tab.page.mouse.click(*tab.point_of(3, 0))
    tab.until("a.cells.join() === '##.###'")
    expect(tab.page.locator("#why-table table")).to_be_visible()


def test_back_discards_a_drawing_that_is_no_position(visit):
    tab = visit("width=4")
    tab.press("e", "ArrowUp", "ArrowUp", "Space")
    expect(tab.page.locator("#editor-text.problem")).to_be_visible()
    tab.page.get_by_role("button", name="Back").click()
    tab.until("!store.state.draft.problem && !store.state.draft.cells.join().includes('#')")


def test_a_fast_drag_draws_a_solid_line(visit):
    tab = visit()
    tab.press("e")
    drag(tab, (2, 0), (13, 0))
    tab.until("a.cells.join() === '.############..'")


@pytest.mark.parametrize("pieces", [200, 6000])
def test_clear_empties_the_whole_tower(visit, pieces):
    tab = visit(f"rules=tower&max_pieces={pieces}&a=greedy&b=greedy&speed=max")
    tab.start()
    tab.until("frame.result")
    tab.press("e")
    tab.page.get_by_role("button", name="Clear").click()
    tab.until("a.height === 0 && a.holes === 0 && store.state.draft.first === 0")
    tab.until("a.landing")  # the game had reached its piece limit
    tab.press("s")
    tab.until("a.pieces === 1")


def test_clicking_the_chosen_piece_changes_nothing(visit):
    tab = visit("a=ctr2&seed=4")
    tab.press("s", "s")
    tab.until("a.pieces === 2 && a.landing")
    tab.press("e")
    tab.page.get_by_label(f"Piece to place: {tab.get('a.piece')}").click()
    tab.press("s")
    tab.until("a.pieces === 3")
    assert not tab.get("a.edited")
    assert read_replay(tab.download("A")).length == 3


def test_a_step_can_be_taken_back_and_the_position_copied(visit):
    tab = visit("width=6&seed=4&a=ctr2&b=ctr4")
    tab.press("s")
    tab.until("a.pieces === 1 && b.pieces === 1")
    before = tab.get("a.cells")
    tab.press("e")
    tab.page.get_by_role("button", name="Clear").click()
    drag(tab, (1, 0), (3, 0))
    tab.page.get_by_label("Piece to place: t").click()
    tab.until("a.cells.join() === '###...' && a.piece === 't'")
    tab.page.get_by_role("button", name="Copy", exact=True).click()
    tab.until("b.cells.join() === '###...' && b.piece === 't'")
    tab.press("s")
    tab.until(f"a.pieces === 2 && b.pieces === 2 && {DRAWING} === a.cells[0]")
    tab.press("u")
    tab.until(f"a.pieces === 1 && b.pieces === 1 && {DRAWING} === '###...' && a.piece === 't'")
    while tab.get("a.edited"):
        versions = tab.get("a.version + b.version")
        tab.press("u")
        tab.until(f"a.version + b.version > {versions}")
    assert tab.get("a.cells") == before
    tab.press("s")
    tab.until("a.pieces === 2")
    assert read_replay(tab.download("A")).length == 2  # the recording goes on
