"""The guideline game and versus on the page."""

import json
import re
import sys

import httpx
import pytest
from guideline.test_tbp_frontend import EXAMPLE, mock, tbp
from page.tools import NO_SCROLLING, Client, serving
from playwright.sync_api import expect

from polystack import Board, Rules
from polystack.game import movement
from polystack.game.families.guideline import movement as guideline_movement
from polystack.game.families.guideline.movement import LOCK_RESETS, GuidelineFalling
from polystack.game.records.playback import RecordedGame
from polystack.game.records.replay import read_replay
from polystack.web.boards.live_seat import steer_on_the_clock
from polystack.web.boards.roster import Roster
from polystack.web.server.threads import ThreadWorker
from polystack.web.session import versus
from polystack.web.session.setups import Offer

VERSUS = Rules("versus")
LEFT, RIGHT, DOWN = "ArrowLeft", "ArrowRight", "ArrowDown"

# Seed 545 deals l, t, i, z, o, s, j. The T waits in the hold, and then turns into the slot that the others leave:
#
#     l..zz.s...
#     lTTTzzssoo
#     llTiiiisoo
LINK = "rules=versus&seed=545"
SLOT_KEYS = ["ArrowUp", *[LEFT] * 4, "Space", "c", "Space", "Space", *[RIGHT] * 4, "Space", "x", RIGHT, RIGHT, "Space"]
SPIN_KEYS = ["Shift", "z", LEFT, LEFT, *[DOWN] * 20, "z", "Space"]
NOTE_NOTICES = """() => {
    const notice = document.querySelector(".notice");
    window.notices = [];
    new MutationObserver(() => notices.push(notice.textContent)).observe(notice, { childList: true });
}"""
NOTE_KEYS_SENT = """() => {
    const send = WebSocket.prototype.send;
    window.sent = [];
    WebSocket.prototype.send = function (text) {
        sent.push(JSON.parse(text).key);
        send.call(this, text);
    };
}"""


@pytest.fixture(autouse=True)
def still(no_gravity, monkeypatch):
    monkeypatch.setattr(guideline_movement, "GRAVITY_SECONDS", 3600)
    monkeypatch.setattr(versus, "COUNT_SECONDS", 0)


def test_a_person_holds_spins_and_exchanges_garbage_with_an_agent(visit):
    tab = visit(f"{LINK}&a=manual&b=best@300&speed=you")
    own = tab.page.locator(".board").first
    tab.until("b.landing")
    tab.start()
    tab.press(*SLOT_KEYS)
    tab.until("a.pieces === 5 && b.pieces === 5 && a.hold === 't'")
    tab.press(*SPIN_KEYS)
    tab.until("a.pieces === 6 && a.hold === 'j'")
    assert tab.get("[a.lines, a.attack, a.last.spin]") == [2, 4, "full"]
    tab.pause()
    while not tab.get("a.pending.length"):
        placed = tab.get("b.pieces")
        tab.press("s")
        tab.until(f"b.pieces > {placed}")
    rows = tab.get("a.pending[0]")
    expect(own.get_by_role("meter")).to_have_attribute("aria-valuenow", str(rows))
    tab.start()
    tab.press("Space")
    tab.until("a.cells[0].includes('#')")
    assert [row.count("#") for row in tab.get("a.cells")[:rows]] == [9] * rows
    tab.pause()
    replay = read_replay(tab.download("B"), keep_moves=True)
    assert ["t", 2, 180, 0, "full", "hold:j"] in replay.opponent.moves
    for side, pending in ((replay, (4,)), (replay.opponent, (rows,))):
        assert pending in [situation.pending_garbage for situation in side.situations.values()]


def test_a_spin_gets_a_notice_and_cancels_what_is_pending(visit):
    tab = visit(LINK)
    tab.page.evaluate(NOTE_NOTICES)
    first, second = tab.page.locator(".board").all()
    tab.start()
    for side, board in enumerate((first, second)):
        board.locator(".well canvas").focus()
        tab.press(*SLOT_KEYS)
        tab.until(f"frame.boards[{side}].pieces === 5")
    tab.press(*SPIN_KEYS)
    expect(first.get_by_role("meter")).to_have_attribute("aria-valuenow", "4")
    first.locator(".well canvas").focus()
    tab.press(*SPIN_KEYS)
    tab.until("a.pieces === 6 && notices.includes('T-spin Double+4')")
    assert tab.get("[a.pending, b.pending, a.height, b.height]") == [[], [], 1, 1]


def test_the_survivor_wins_and_the_review_shows_both_boards(visit):
    tab = visit(f"{LINK}&a=manual&b=dt10&speed=you")
    tab.start()
    tab.lose()
    expect(tab.page.locator("#result")).to_have_text("B (dt10) wins: board A has topped out.")
    assert tab.get("[a.end, b.end, b.falling]") == ["overflow", "won", None]
    assert read_replay(tab.download("A")).opponent.result["end"] == "won"
    tab.press("v")
    tab.until("match.replay && frame.boards.length === 2")
    expect(tab.page.locator("#price")).to_contain_text("percentage points less likely to win")


@pytest.mark.server_only
def test_key_repeat_can_be_made_instant_and_is_remembered(visit):
    tab = visit("rules=guideline&seed=545")
    tab.press("?")
    for name in ("Interval (ARR)", "Soft drop"):
        tab.page.get_by_label(name).fill("0")
    tab.open(tab.page.url)
    tab.page.evaluate(NOTE_KEYS_SENT)
    tab.start()
    for key, condition in [(LEFT, "a.falling.column === 1"), (DOWN, "a.falling.row === 0")]:
        with tab.holding(key):
            tab.until(condition)
    sent = tab.page.evaluate("sent")
    assert (sent.count("left"), sent.count("down")) == (1, 1) and {"left_wall", "floor"} <= set(sent)


def test_the_dialog_goes_to_versus_and_back(visit):
    tab, sizes = visit(), {"Versus": "10 . 20", "Classic": "10 . 20", "Guideline": "10 . 20", "Farády": "15 . 25"}
    for name, size in sizes.items():
        tab.press("g")
        tab.page.get_by_role("radio", name=re.compile(f"^{name}")).check()
        tab.page.get_by_role("button", name="Apply").click()
        expect(tab.page.locator("#rules")).to_contain_text(re.compile(name + size))
        assert tab.get("match.settings.preview ?? 0") == (5 if name in ("Versus", "Guideline") else 0)


@pytest.mark.parametrize("size", [(1366, 650), (320, 568)])
def test_versus_fits(visit, size):
    tab = visit(f"{LINK}&b=dt10", viewport={"width": size[0], "height": size[1]})
    tab.until_in_view(".supply .queue canvas", ".well canvas", ".meter")
    assert size[0] < 720 or tab.page.evaluate(NO_SCROLLING)
    tab.until_in_view('#pad [data-key="drop"]' if size[0] < 720 else "#levels")


def test_moves_on_the_ground_restart_the_lock_delay_fifteen_times():
    falling = GuidelineFalling(Board(VERSUS), "t")
    assert not steer_on_the_clock(falling, "left") and steer_on_the_clock(falling, "floor")
    assert not steer_on_the_clock(falling, "down")
    assert (
        all(steer_on_the_clock(falling, ("left", "right")[number % 2]) for number in range(LOCK_RESETS))
        and not falling.must_lock
    )
    assert not steer_on_the_clock(falling, "right") and falling.must_lock


def test_a_resting_piece_locks_by_itself(join, monkeypatch):
    monkeypatch.setattr(movement, "LOCK_SECONDS", 0.01)
    client = join(rules="guideline", seed="545")
    client.send("pause", paused=False)
    client.send("key", board=0, key="floor")
    client.until(lambda: client.a["pieces"] == 1)
    assert client.a["cells"] == ["...lll....", ".....l...."] and client.b["pieces"] == 0


@pytest.mark.slow
def test_two_bots_fight_at_their_own_speeds_and_one_may_be_a_tbp_bot():
    roster = Roster([tbp(sys.executable, EXAMPLE)], VERSUS, ThreadWorker, think_seconds=0)
    with serving(Offer(VERSUS, roster)) as server, server.socket() as socket:
        client = Client(socket, {"seed": "1", "controllers": ["best@300", "dt10"]})
        client.send("step")
        client.until(lambda: client.b["pieces"] == 1)
        client.send("control", board=1, agent=roster.named[0])
        client.run_to_end()
        assert client.frame["result"]["final"] and not (client.a["fault"] or client.b["fault"])
        match = server.lobby.sessions[client.hello["token"]].live_match()
        replay = read_replay(match.replay_job(0)())
        assert [replay.result["end"], replay.opponent.result["end"]] == [client.a["end"], client.b["end"]]
        assert "in a fight" in client.refused("copy", board=0)


@pytest.mark.slow
@pytest.mark.parametrize("rules", [Rules("guideline", max_pieces=40), VERSUS], ids=["guideline", "versus"])
def test_a_bot_that_gives_up_in_a_lost_position_has_lost(rules):
    roster = Roster([mock("gives-up", 17)], rules, ThreadWorker, think_seconds=0)
    with serving(Offer(rules, roster)) as server, server.socket() as socket:
        client = Client(socket, {"seed": "1", "controllers": [roster.named[0], "manual"]})
        client.send("speed", speed="max")
        client.send("pause", paused=False)
        client.send("key", board=1, key="left")
        client.until(lambda: client.a["end"])
        assert (client.a["end"], client.a["fault"]) == ("overflow", None)
        assert not rules.family.has_opponent or client.frame["result"]["winner"] == 1
        match = server.lobby.sessions[client.hello["token"]].live_match()
        assert read_replay(match.replay_job(0)()).result["end"] == "overflow"


@pytest.mark.parametrize("controllers", [["best@300", "dt10"], ["ctr4", "best@1"], ["best@1", "best@1"]], ids=str)
def test_two_agents_play_the_command_lines_game(join, served, cli, tmp_path, controllers):
    client = join(rules="versus", seed="5", max_pieces="120", controllers=controllers)
    client.run_to_end()
    for side in (0, 1):
        native = tmp_path / f"{side}.json"
        players = ["--agent", controllers[side], "--opponent", controllers[1 - side]]
        cli("play", *players, "--rules", "versus", "--seed", 5, "--max-pieces", 120, "--record", native)
        address = f"{served.address}matches/{client.hello['token']}/boards/{side}"
        assert httpx.get(address, trust_env=False).json() == json.loads(native.read_text())


def test_a_person_who_takes_over_such_a_game_keeps_to_its_turns(join, served, no_gravity):
    client = join(rules="versus", seed="5", speed="you", controllers=["dt10", "best@1"])
    client.send("step")
    client.until(lambda: client.a["pieces"] == client.b["pieces"] == 1)
    client.send("control", board=1, agent="manual")
    client.send("pause", paused=False)
    for pieces in (2, 3, 4):
        client.send("key", board=1, key="drop")
        client.until(lambda pieces=pieces: client.b["pieces"] == pieces)
        assert client.a["pieces"] == pieces
    replay = httpx.get(f"{served.address}matches/{client.hello['token']}/boards/1", trust_env=False)
    assert replay.json()["in_turns"] and len(RecordedGame.read(replay.content)) == 4
