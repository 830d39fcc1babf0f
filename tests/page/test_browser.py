"""The page in a real Chromium."""

import json
import re

import pytest
from page.tools import NO_SCROLLING, seed_that_starts
from playwright.sync_api import expect
from support import wait_for

from polystack.agents.sources.lookup import load_agent
from polystack.arena.running.driver import advance, play_game
from polystack.game import movement
from polystack.game.game import Game
from polystack.game.moves.explanation import Candidate, Explanation
from polystack.game.moves.forms import Move
from polystack.game.records.replay import read_replay
from polystack.game.rules import Rules
from polystack.web.boards import jobs

FARADY = Rules("farady")
NOTE_SOCKET = """() => {
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (text) {
        window.line = this;
        send.call(this, text);
    };
}"""


def played(agent, rules, seed):
    game = Game(rules, seed)
    play_game(load_agent(agent, rules), game)
    return game.board


def test_manual_is_the_default_and_pieces_fall_and_lock_by_themselves(visit, monkeypatch):
    monkeypatch.setattr(movement, "gravity_seconds", lambda lines: 0.01)
    monkeypatch.setattr(movement, "LOCK_SECONDS", 0.01)
    tab = visit("height=5")
    assert tab.get("[a.controller, b.controller, a.piece === b.piece]") == ["manual", "manual", True]
    tab.start()
    tab.until("a.pieces > 0 && b.pieces > 0")


def test_a_person_slides_under_an_overhang_and_the_replay_keeps_it(visit, no_gravity):
    tab = visit(f"seed={seed_that_starts(FARADY, 'oio')}")
    assert max(tab.colour_at(7, 23)) < 40 < max(tab.colour_at(8, 23))  # the pivot's mark, and a plain cell
    tab.start()
    tab.press("Enter", "ArrowRight", "ArrowRight", "Space", "Space", "Space", "Space", "Enter")
    tab.until("a.pieces === 2")
    assert tab.get("a.cells") == ["......oo.......", "......oo.......", ".......iiii...."]
    tab.press(*["ArrowRight"] * 5)
    with tab.holding("ArrowDown"):
        tab.until("a.falling.row === 0")
    tab.press(*["ArrowLeft"] * 5, "Enter")
    tab.until("a.pieces === 3")
    assert tab.get("a.cells")[:2] == ["......oooo....."] * 2
    assert tab.colour_at(9, 0) == tab.colour_at(7, 0) != tab.colour_at(12, 0)
    replay = read_replay(tab.download("A"), keep_moves=True)
    assert replay.moves == [["o", 7, 0], ["i", 8, 0], ["o", 9, 0, 0]]


def test_keys_0_to_5_switch_the_focused_board_in_mid_fall(visit, no_gravity):
    tab, game = visit("seed=3"), Game(FARADY, 3)
    tab.page.get_by_label("Board B", exact=True).click()
    for key in "12345":
        tab.press("0", "p")
        tab.until("b.controller === 'manual' && !frame.paused")
        tab.press("ArrowLeft", "ArrowDown", "ArrowDown")
        tab.pause()
        fallen = tab.get("b.falling.row")
        tab.press(key)
        tab.until(f"b.controller === 'ctr{key}' && b.landing")
        assert tab.get("b.falling.row") >= fallen + 2
        expect(tab.page.get_by_label("Controller of board B")).to_have_value(f"ctr{key}")
        tab.press("s")
        tab.until(f"b.pieces === {key}")
        advance(load_agent(f"ctr{key}", FARADY), game, 1)
        assert tab.get("b.cells") == str(game.board).split()[::-1][: game.board.height]
    assert tab.get("[a.controller, a.pieces]") == ["manual", 0]


def test_both_boards_get_the_same_pieces_and_one_goes_on_alone(visit):
    tab = visit("seed=5&a=ctr1&b=ctr4&speed=max")
    tab.start()
    tab.until("frame.result?.final")
    short, long = (read_replay(tab.download(side), keep_moves=True) for side in "AB")
    assert 10 < short.length < long.length
    assert [move[0] for move in short.moves] == [move[0] for move in long.moves[: short.length]]
    lines = [played(name, FARADY, 5).lines for name in ("ctr1", "ctr4")]
    expect(tab.page.locator("#result")).to_have_text(f"B (ctr4) wins on lines, {lines[1]} to {lines[0]}.")
    tab.page.get_by_role("button", name="New game").click()
    tab.until("match.seed !== '5'")


def test_the_tower_is_chosen_in_the_dialog_and_its_view_follows_the_top(visit):
    tab = visit("a=ctr1&b=ctr2&speed=max")
    tab.page.click("#rules")
    tab.page.get_by_label("Tower").check()
    for label, value in {"Width": "8", "Piece limit": "300", "Pieces (ojlszit)": "oo", "Seed": "9"}.items():
        tab.page.locator("#settings").get_by_label(label, exact=True).fill(value)
    tab.press("Enter")
    expect(tab.page.locator("#settings-problem")).to_contain_text("twice")
    tab.page.get_by_label("Pieces (ojlszit)").fill("")
    tab.press("Enter")
    expect(tab.page.locator("#settings")).to_be_hidden()
    tab.until("b.controller === 'best'")  # the new match has come
    tab.page.click("#pause")
    tab.until("frame.result?.final")
    board = played("ctr1", Rules("tower", width=8, max_pieces=300), 9)
    shown = tab.get("a")
    assert (shown["height"], shown["excess"], tab.get("b.controller")) == (board.height, board.excess, "best")
    assert 0 < shown["bottom"] < board.height < shown["bottom"] + 25
    assert shown["cells"] == str(board).split()[::-1][shown["first"] :]
    expect(tab.page.locator("#result")).to_contain_text("B (best) wins with the lower tower")


def test_the_link_reproduces_the_match(visit):
    def play_to_end(tab):
        tab.page.click("#pause")
        tab.until("frame.result?.final")
        return tab.get("frame.boards.map(board => [board.pieces, board.cells])")

    tab = visit("rules=classic&height=9&seed=9223372036854775807")
    tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    tab.page.get_by_label("Controller of board B").select_option("ctr3")
    tab.press("1")  # choosing an opponent leaves the keys with the person's board
    tab.page.get_by_label("Speed").fill("8")
    tab.page.wait_for_url(re.compile("speed=max&a=ctr1&b=ctr3"))
    tab.page.get_by_label("Copy link").click()
    expect(tab.page.locator("#toast")).to_contain_text("Link copied")
    link = tab.page.evaluate("navigator.clipboard.readText()")
    first_end = play_to_end(tab)
    assert not tab.leave()
    tab.open(link)
    expect(tab.page.locator("#seed")).to_have_text("seed 9223372036854775807")
    assert play_to_end(tab) == first_end


def test_a_replay_opens_scrubs_and_gives_the_match_back(visit, cli, tmp_path):
    path = tmp_path / "game.json"
    cli("play", "--agent", "ctr4", "--rules", "classic", "--seed", 2, "--record", path)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"agent": "<b>mine</b>"}), encoding="utf-16")
    tab = visit("seed=77")
    tab.page.set_input_files("#replay-file", path)
    expect(tab.page.get_by_label("Controller of board A")).to_have_text("<b>mine</b>")
    tab.page.get_by_label("Move", exact=True).fill("31")
    tab.until("a.pieces === 31")
    tab.page.get_by_label("Board A", exact=True).click()
    tab.press("ArrowLeft")
    tab.until("a.pieces === 30")
    board = read_replay(path, until=30).board
    assert tab.get("a.cells") == str(board).split()[::-1][: board.height]
    tab.page.get_by_role("button", name="Close replay").click()
    tab.until("match.seed === '77' && b")


def test_a_position_set_up_by_hand_shows_which_criterion_decides(visit):
    tab = visit("width=4&height=8&a=ctr2")
    tab.page.get_by_role("button", name="Set up").click()
    canvas = tab.page.get_by_label("Board A", exact=True)
    size = canvas.bounding_box()["width"] / 4
    canvas.click(position={"x": size / 2, "y": 6.5 * size})
    expect(tab.page.locator("#editor-text")).to_contain_text("empty row below a full cell")
    tab.press("Space", "ArrowUp", "Space")  # fills the corner, and empties the cell above it
    tab.page.get_by_label("Piece to place: j").click()
    tab.until("a.piece === 'j' && a.cells.join() === '#...' && a.landing")
    expect(tab.page.locator(".decisive th")).to_have_text("Most full rows")
    expect(tab.page.locator(".decisive td")).to_have_text(["1", "0", "0", "0"])
    tab.press("s")
    tab.until("a.lines === 1 && a.cells.join() === '.j..'")


def test_hints_advise_a_person(visit, no_gravity):
    tab = visit(f"seed={seed_that_starts(FARADY, 'i')}")
    tab.page.get_by_label("The agent to ask").select_option("ctr2")
    tab.page.get_by_role("button", name="Hints").click()
    expect(tab.page.get_by_label("Number 1: column 1, turned 0°")).to_be_visible()
    assert tab.colour_at(1, 0) != tab.colour_at(15, 0)
    tab.page.wait_for_function("() => document.activeElement === document.body")
    tab.start()  # after a click on a button, Enter is the game's again


def test_a_risk_is_called_an_estimate_and_an_unknown_value_reads_well(visit, monkeypatch):
    values = {"risk": 3.14e-31, "my_own_value": 2.5, "score": float("-inf")}
    monkeypatch.setattr(jobs, "explain", lambda *_: Explanation([Candidate(Move(1, 0), values)], "risk"))
    tab = visit("a=ctr2")
    cells = ["Risk (estimate)", "3.1e\u221231", "My own value", "2.5", "Score", "\u2013"]
    expect(tab.page.locator("tbody tr > *")).to_have_text(cells)


def test_holding_right_and_tapping_left_goes_right_again(visit, no_gravity):
    tab = visit(f"seed={seed_that_starts(FARADY, 'o')}")
    tab.start()
    with tab.holding("ArrowRight"):
        tab.until("a.falling.column === 14")
        with tab.holding("ArrowLeft"):
            tab.until("a.falling.column < 14")
        tab.until("a.falling.column === 14")


def test_losing_the_focus_stops_the_repeat(visit, no_gravity):
    tab = visit(fake_clock=True)
    tab.start()
    column = tab.get("a.falling.column")
    tab.page.evaluate(
        "dispatchEvent(new KeyboardEvent('keydown', {key: 'ArrowLeft'})); dispatchEvent(new Event('blur'))"
    )
    tab.page.clock.run_for(500)
    tab.pause()
    assert tab.get("a.falling.column") == column - 1


def test_game_keys_do_not_scroll_a_small_window(visit):
    tab = visit(viewport={"width": 500, "height": 300})
    assert not tab.get(NO_SCROLLING)
    tab.page.evaluate("window.taken = []; addEventListener('keydown', event => taken.push(event.defaultPrevented))")
    tab.press("ArrowDown", "Space", "ArrowDown", "Space")
    tab.settle()
    assert tab.get("taken") == [True] * 4
    assert tab.get("scrollY") == 0


def test_a_hidden_tab_pauses_and_does_not_catch_up(join, visit, no_gravity, monkeypatch):
    monkeypatch.setattr(movement, "gravity_seconds", lambda lines: 0.2)
    tab = visit("b=dt20&speed=1000")
    hide = "hidden => { Object.defineProperty(document, 'hidden', {value: hidden, configurable: true});"
    hide += "document.dispatchEvent(new Event('visibilitychange')) }"
    tab.start()
    tab.until("b.pieces > 0")
    tab.page.evaluate(hide, True)
    tab.until("frame.paused && b.landing")
    position = "[a.falling.row, a.pieces, b.pieces]"
    before = tab.get(position)
    witness = join(controllers=["manual", "dt20"], speed="1000")  # It shows that gravity and beats go by meanwhile.
    top = witness.a["falling"]["row"]
    witness.send("pause", paused=False)
    witness.until(lambda: witness.a["falling"]["row"] <= top - 2 and witness.b["pieces"])
    witness.send("pause", paused=True)
    tab.page.evaluate(hide, False)
    tab.sync()
    assert tab.get(position) == before
    tab.press("s")
    tab.until(f"b.pieces > {before[2]} && b.landing")
    assert tab.get("b.pieces") == before[2] + 1


def test_rotating_a_piece_that_has_just_appeared_does_not_lose(visit, no_gravity):
    tab = visit("width=4&height=4&pieces=i")
    tab.press("e", "ArrowRight", "Space", "ArrowRight", "Space", "ArrowRight", "Space", "Escape")
    tab.until("a.cells.join() === '###.'")
    tab.start()
    tab.press("Space", "Enter")
    tab.until("a.pieces || a.end")
    assert tab.get("a.end") is None


def test_a_lost_connection_is_shown_and_the_match_comes_back(visit, served, no_gravity):
    tab = visit()
    tab.page.evaluate(NOTE_SOCKET)
    tab.start()
    tab.press("Enter")
    tab.until("a.pieces === 1")
    tab.page.evaluate("line.addEventListener('close', () => window.said = connection.innerText); line.close(4001)")
    expect(tab.page.locator("#toast")).to_contain_text("paused where it was")
    assert "connection to the server is lost" in tab.page.evaluate("said")
    tab.until("frame.paused && a.pieces === 1")
    token = tab.get("store.state.hello.token")
    assert not tab.leave()
    wait_for(lambda: token not in served.lobby._owners and token not in served.lobby.sessions)


@pytest.mark.server_only
def test_a_bots_failure_is_shown_as_text(visit):
    tab = visit("a=bots.py:raises&speed=max")
    tab.start()
    expect(tab.page.locator(".overlay").first).to_contain_text("ValueError: <img src=x> is not a move")
    assert tab.get("[a.end, a.pieces, b.end]") == ["crash", 2, None]


def test_it_fits_a_laptop_and_every_control_has_a_name(visit):
    tab = visit("a=dt20", viewport={"width": 1366, "height": 625}, color_scheme="dark")
    tab.page.wait_for_selector("#why-table table")
    assert tab.get(NO_SCROLLING)
    assert not re.findall(
        r"- (?:button|slider|combobox|application|img)(?! \").*", tab.page.locator("main").aria_snapshot()
    )
    dark = tab.colour_at(15, 12)
    tab.page.get_by_label("Light or dark").focus()
    tab.press("Space")
    assert max(dark) < 60 < 200 < min(tab.colour_at(15, 12))
    assert tab.get("frame.paused")


def test_a_phone_plays_by_touch_in_hungarian(visit, no_gravity):
    tab = visit(viewport={"width": 360, "height": 740}, touch=True, locale="hu-HU")
    assert tab.get("document.documentElement.scrollWidth") <= 360
    tab.page.get_by_role("button", name="Indítás").tap()
    tab.until("!frame.paused")
    column = tab.get("a.falling.column")
    tab.page.get_by_label("Balra").tap()
    tab.until(f"a.falling.column < {column}")
    tab.page.get_by_label("Ledobás").tap()
    tab.until("a.pieces === 1")
    tab.page.get_by_label("Switch to English").tap()
    expect(tab.page.locator("#pause")).to_have_text("Pause")
