"""Who owns the keyboard."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.usefixtures("no_gravity")


def assert_keys_play(tab, board="a"):
    """Enter starts if need be, then the arrows move, Space turns and Enter drops, all in the same match."""
    tab.until("!document.querySelector('dialog[open]')")
    match, placed = tab.get(f"[match.id, {board}.pieces]")
    if tab.get("frame.paused"):
        tab.start()
    column = tab.get(f"{board}.falling.column")
    tab.press("ArrowLeft")
    tab.until(f"{board}.falling.column < {column}")
    tab.press("Space")
    tab.until(f"{board}.falling.degrees === 90")
    tab.press("Enter")
    tab.until(f"{board}.pieces > {placed}")
    assert tab.get("[match.id, frame.paused, document.querySelector('dialog[open]')]") == [match, False, None]


@pytest.mark.parametrize("opener", ["#rules", "#help"])
@pytest.mark.parametrize("closer", ["Enter", "Escape"])
@pytest.mark.costly(every=3)
def test_after_a_dialog(visit, opener, closer):
    tab = visit()
    tab.page.focus(opener)
    tab.press("Enter")
    expect(tab.page.locator("dialog[open]")).to_be_visible()
    tab.press(closer)
    assert_keys_play(tab)


@pytest.mark.parametrize("way", ["click and Escape", "keys", "click twice"])
@pytest.mark.costly(every=2)
def test_after_a_menu_that_closes_without_a_choice(visit, way):
    tab = visit()
    menu = tab.page.get_by_label("Controller of board B")
    if way == "keys":
        menu.focus()
        tab.press("Space")
    else:
        menu.click()
    tab.until("document.querySelector('select:open')")
    if way == "click twice":
        menu.click()
    else:
        tab.press("Escape")
    assert_keys_play(tab)
    assert tab.get("b.controller") == "manual"


@pytest.mark.parametrize("button", ["#pause", "#new-game", "#restart", "#starter-list button"])
@pytest.mark.parametrize("key", ["Enter", "Space"])
@pytest.mark.costly(every=3)
def test_after_a_button_that_starts_a_game(visit, button, key):
    tab = visit()
    first = tab.get("match.id")
    tab.page.locator(button).first.focus()
    tab.press(key)
    tab.until(f"match.id !== {first} || !frame.paused")
    assert_keys_play(tab)


def test_someone_who_tabs_can_repeat_a_step_and_leave_by_escape(visit):
    tab = visit("b=ctr2")
    tab.page.focus("#step")
    tab.press("Enter", "Space")
    tab.until("b.pieces === 2")
    tab.press("Escape")
    assert_keys_play(tab)


def test_after_choosing_a_piece_in_set_up(visit):
    tab = visit("width=6")
    tab.press("e")
    tab.page.get_by_label("Piece to place: t").click()
    tab.press("ArrowRight", "ArrowRight", "Space")
    tab.until("a.piece === 't' && a.cells.join() === '.#....'")
    assert_keys_play(tab)


@pytest.mark.parametrize("way", ["menu", "digit"])
def test_the_only_person_keeps_the_keys_when_an_agent_takes_the_other_board(visit, way):
    tab = visit("a=ctr3&speed=1")
    if way == "menu":
        tab.page.get_by_label("Controller of board A").select_option("ctr2")
    else:
        tab.press("2")
    tab.until("a.controller === 'ctr2'")
    assert_keys_play(tab, "b")
    expect(tab.page.get_by_label("Your keys move this board").nth(1)).to_be_visible()


def test_touching_the_opponent_leaves_the_person_the_buttons(visit):
    tab = visit("b=ctr2&speed=you", viewport={"width": 390, "height": 720}, touch=True)
    tab.page.tap("#pause")
    tab.page.get_by_label("Board B", exact=True).tap()
    tab.until("store.state.focus === 1 && !frame.paused")
    tab.page.get_by_role("button", name="Drop").tap()
    tab.until("a.pieces === 1")


def test_a_menu_keeps_its_digits_and_a_choice_in_it_moves_nothing_else(visit):
    tab = visit()
    tab.page.get_by_label("Controller of board B").focus()
    tab.press("2", "Space", "3", "Escape")
    tab.sync()
    assert tab.get("a.controller") == "manual"
    tab.until("document.activeElement === document.body")
    tab.press("e")
    for side, agent in [("A", "ctr2"), ("B", "ctr4")]:
        tab.page.get_by_label(f"Controller of board {side}").select_option(agent)
        tab.until(f"{side.lower()}.controller === '{agent}'")
        assert tab.get("[store.state.focus, store.state.draft.board]") == [0, 0]
