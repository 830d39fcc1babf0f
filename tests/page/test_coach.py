"""Reviews on the page."""

import json

import pytest
from playwright.sync_api import expect

import polystack
from polystack.game.records.replay import read_replay
from polystack.web.boards import reviewer

TOWER = ("--rules", "tower", "--max-pieces", 150, "--seed", 2)
REVIEWED = "store.state.reviews[store.state.focus]?.findings"


def opened(visit, path, **settings):
    tab = visit("seed=77", **settings)
    tab.choose_file("o", path)
    tab.until(REVIEWED)
    return tab


def test_blunders_are_visited_in_order_with_both_placements(visit, record):
    path = record("greedy", *TOWER)
    review, tab = polystack.review(path), opened(visit, path)
    worse = sum(move.loss > 0 for move in review.moves)
    expect(tab.page.locator("#review-text")).to_contain_text(f"best finds {worse} of 150 moves worse")
    blunders = sorted(review.moves[:10])
    for move in [each for each in blunders if each.move > 1][:3]:
        tab.page.get_by_role("button", name="Next blunder").click()
        rank = review.moves.index(move) + 1
        expect(tab.page.locator("#price")).to_contain_text(
            f"Move {move.move}, blunder no. {rank}: {move.loss:.3g} cells"
        )
        for caption, spot in {"Played": move.played, "best would play": move.best}.items():
            expect(tab.page.get_by_label(f"{caption}: column {spot.column}, turned {spot.degrees}°")).to_be_visible()
        assert tab.get("a.pieces") == move.move - 1
    tab.page.get_by_label("Previous blunder").click()
    tab.until(f"a.pieces < {move.move - 1}")


def test_a_click_on_the_chart_goes_to_that_move(visit, record):
    tab = opened(visit, record("greedy", *TOWER))
    chart = tab.page.get_by_label("Chart of what each move cost")
    chart.click(position={"x": chart.bounding_box()["width"] - 9, "y": 40})
    tab.until("a.pieces > 140")


def test_playing_on_gives_the_same_pieces_and_a_whole_replay(visit, record, no_gravity):
    path = record("greedy", *TOWER)
    tab, moves = opened(visit, path), read_replay(path, keep_moves=True).moves
    tab.page.get_by_label("Move", exact=True).fill("40")
    tab.until("a.pieces === 40")
    cells = tab.get("a.cells")
    tab.page.get_by_role("button", name="Play on from here").click()
    tab.until("match.origin")
    assert tab.get("[a.cells, b.cells, a.controller, b.controller]") == [cells, cells, "manual", "best"]
    tab.start()
    tab.press("Enter", "Enter")
    tab.until("a.pieces === 42 && b.pieces === 42")
    played = read_replay(tab.download("A"), keep_moves=True).moves
    assert played[:40] == moves[:40] and [move[0] for move in played] == [move[0] for move in moves[:42]]
    tab.press("r")
    tab.until("a.pieces === 40 && match.origin")
    tab.page.get_by_role("button", name="Back to replay").click()
    tab.until(f"match.replay && a.pieces === 40 && {REVIEWED}")
    tab.page.get_by_role("button", name="Close replay").click()
    tab.until("match.seed === '77'")


def test_a_replay_without_a_seed_plays_on_with_its_own_pieces(visit, tmp_path, no_gravity):
    path = tmp_path / "game.json"
    path.write_text(json.dumps({"format": 1, "rules": {"name": "classic"}, "moves": [[p, 1, 0] for p in "tio"]}))
    tab = opened(visit, path)
    tab.press("ArrowRight")
    tab.until("a.pieces === 1")
    tab.press("c")
    tab.until("match.origin")
    tab.start()
    tab.press("Enter", "Enter")
    tab.until("a.end")
    saved = read_replay(tab.download("A"), keep_moves=True)
    assert (saved.seed, [move[0] for move in saved.moves]) == (None, list("tio"))


def test_two_replays_move_together_and_each_has_its_review(visit, record):
    first, second = record("greedy", *TOWER), record("ctr1", *TOWER, "--max-pieces", 30)
    tab = opened(visit, first, viewport={"width": 1366, "height": 650})
    tab.page.focus("#compare")
    tab.choose_file("Enter", record("ctr1", "--seed", 1))
    expect(tab.page.locator("#problem")).to_contain_text("only under the same rules")
    tab.page.focus("#compare")
    tab.choose_file("Enter", second)
    tab.until("b")
    tab.page.get_by_label("Move", exact=True).fill("20")
    tab.until("a.pieces === 20 && b.pieces === 20")
    assert tab.get("b.height") == read_replay(second, until=20).board.height
    tab.page.get_by_label("Board B", exact=True).click()
    expect(tab.page.locator("#review-text")).to_contain_text("of 30 moves")
    tab.until_in_view("#placements")
    tab.page.get_by_label("Move", exact=True).fill("90")
    tab.until("a.pieces === 90 && b.pieces === 30")
    tab.page.get_by_role("button", name="Close this replay").click()
    tab.until("!b && a.pieces === 90")


@pytest.mark.server_only
def test_the_reviewer_is_chosen_and_must_give_scores(visit, record):
    tab = opened(visit, record("ctr4", "--seed", 1, "--max-pieces", 40))
    menu, text = tab.page.get_by_label("The agent that reviews"), tab.page.locator("#review-text")
    menu.select_option("ctr1")
    expect(text).to_have_text("ctr1 gives no scores, so it cannot review a game.")
    menu.select_option("ctr4")
    expect(text).to_have_text("ctr4 finds 0 of 40 moves worse than its own choice.")
    menu.select_option("bots.py:reasons")
    expect(text).to_contain_text("points less")
    menu.select_option("bots.py:raises")
    expect(text).to_contain_text("gives no scores")


def test_only_the_end_of_a_long_game_is_reviewed(visit, record, monkeypatch):
    monkeypatch.setattr(reviewer, "MOVES_REVIEWED", 50)
    tab = opened(visit, record("greedy", *TOWER))
    expect(tab.page.locator("#review-text")).to_contain_text("Only the last 50 moves are reviewed.")
    assert tab.get(f"{REVIEWED}.blunders.every(([move]) => move > 100)")


def test_a_board_without_moves_has_no_review(visit):
    tab = visit()
    tab.press("v")
    expect(tab.page.locator("#problem")).to_contain_text("no moves on record")


def test_the_review_of_b_is_labelled_b_and_tells_what_it_leaves_out(visit, record):
    tab = visit("rules=classic&seed=2&a=ctr1&b=dt20")
    tab.press("s", "s")
    tab.until("b.pieces === 2")
    tab.press("x", "e")
    tab.page.get_by_role("button", name="Clear").click()
    tab.press("v")
    expect(tab.page.locator("#review-title")).to_have_text("Review of B")
    expect(tab.page.locator(".badge")).to_have_text(["B"])
    expect(tab.page.locator("#review-text")).to_contain_text("The moves after Set up are not on record")
    tab.page.focus("#compare")
    tab.choose_file("Enter", record("ctr1", "--rules", "classic", "--seed", 1))
    expect(tab.page.locator(".controller")).to_have_text(["ctr1", "dt20"])
    expect(tab.page.locator("#review-title")).to_have_text("Review of B")


def test_a_small_loss_is_no_blunder(record):
    review = polystack.review(record("greedy", *TOWER))
    blunders = review.blunders(150)
    assert 0 < len(blunders) < len(review.costliest(150)) and min(move.loss for move in blunders) >= 1
