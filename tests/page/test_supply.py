"""The queue, the hold box and points on the page."""

import re

import pytest
from page.tools import NO_SCROLLING
from playwright.sync_api import expect

from polystack import Game, Rules
from polystack.game.records.replay import read_replay

LINK = "rules=classic&preview=3&hold=true&randomizer=bag&score=nes&seed=5"
RULES = Rules(preview=3, hold=True, randomizer="bag", score="nes")
PIECES = Game(RULES, 5)._deal.pieces(0, 9)


def test_a_person_holds_once_a_move_and_the_replay_has_it(visit, no_gravity):
    tab = visit(LINK.replace("&score=nes", ""))  # in points, none of these three moves is a blunder
    board = tab.page.locator(".board").first
    expect(board.get_by_role("img", name=f"Next: {', '.join(PIECES[1:4])}")).to_be_visible()
    tab.start()
    tab.press("c", "c")
    tab.pause()
    assert tab.get("[a.falling.piece, a.hold, a.queue]") == [PIECES[1], PIECES[0], PIECES[2:4]]
    expect(board.get_by_role("img", name=f"Hold: {PIECES[0]}")).to_be_visible()
    expect(tab.page.locator("#why-table button")).to_contain_text(["⇄"] * 4)
    tab.start()
    tab.press("Enter", "c", "Enter", "Enter")
    tab.until("a.pieces === 3")
    assert tab.get("[a.falling.piece, a.hold, a.queue]") == [PIECES[4], PIECES[2], PIECES[5:8]]
    moves = read_replay(tab.download("A"), keep_moves=True).moves
    assert [[move[0], *move[3:]] for move in moves] == [
        [PIECES[1], f"hold:{PIECES[0]}"],
        [PIECES[0], f"hold:{PIECES[2]}"],
        [PIECES[3]],
    ]
    tab.press("v")
    tab.until("match.replay && a.recorded === store.state.reviews[0]?.findings?.blunders[0][0] - 1")
    tab.press("ArrowLeft", "ArrowLeft")
    expect(tab.page.locator("#placements figcaption").first).to_have_text("Played (after holding)")


def test_agents_race_for_points_as_they_play_elsewhere(visit, cli):
    tab = visit(f"{LINK}&max_pieces=60&a=best&b=ctr4&speed=max")
    tab.start()
    tab.until("frame.result?.final")
    options = ["--preview", 3, "--hold", "--randomizer", "bag", "--score", "nes", "--seed", 5, "--max-pieces", 60]
    scores = [cli("play", "--agent", name, *options, "--json").json["games"][0]["score"] for name in ("best", "ctr4")]
    assert tab.get("[a.score, b.score]") == scores
    expect(tab.page.locator("#result")).to_contain_text(f"wins on points, {max(scores):,} to {min(scores):,}")
    expect(tab.page.locator('[data-stat="score"] dd').first).to_have_text(f"{scores[0]:,}")
    assert read_replay(tab.download("A")).result["score"] == scores[0]


def test_a_replay_shows_the_queue_and_the_hold_of_each_move(visit, record):
    path = record("dt10", "--preview", 3, "--hold", "--randomizer", "bag", "--seed", 5, "--max-pieces", 30)
    replay, tab = read_replay(path, keep_moves=True), visit()
    tab.choose_file("o", path)
    held = None
    for number, (piece, _, _, *hold) in enumerate(replay.moves[:12]):
        held = hold[0][-1] if hold else held
        tab.until(f"match.replay && a.recorded === {number} && a.landing")
        assert tab.get("[a.falling.piece, a.hold]") == [piece, held]
        tab.press("ArrowRight")
    assert held


def test_the_dialog_sets_them_and_says_what_cannot_be(visit):
    tab = visit("rules=classic&seed=5")
    expect(tab.page.locator(".supply").first).to_be_hidden()
    tab.press("g")
    dialog = tab.page.locator("#settings")
    for name in ("Hold", "From a bag"):
        dialog.get_by_label(name).check()
    dialog.get_by_label("Points", exact=True).fill("1, 11, 41, 91, 161")
    dialog.get_by_role("button", name="Apply").click()
    expect(tab.page.locator("#settings-problem")).to_have_text("Hold needs a preview of at least 1.")
    dialog.get_by_label("Preview").fill("2")
    tab.press("Enter")
    expect(tab.page).to_have_url(re.compile("preview=2&hold=true&randomizer=bag&score=1%2C11%2C41%2C91%2C161"))
    tab.press("g")
    dialog.get_by_label("Tower").check()
    dialog.get_by_label("Hold").uncheck()
    dialog.get_by_role("button", name="Apply").click()
    tab.until("match.rules === 'tower'")
    assert tab.get("['preview', 'hold', 'randomizer', 'score'].map(name => match.settings[name] ?? null)") == [
        2,
        None,
        "bag",
        None,
    ]


@pytest.mark.parametrize("size", [(1366, 650), (320, 568)])
def test_the_longest_queue_fits(visit, size):
    tab = visit("rules=classic&preview=6&hold=true", viewport={"width": size[0], "height": size[1]})
    tab.until_in_view(".supply .queue canvas", ".supply .hold canvas", ".well canvas")
    assert size[0] < 720 or tab.page.evaluate(NO_SCROLLING)
