"""The panel "why this move"."""

import pytest
from page.tools import seed_that_starts
from playwright.sync_api import expect

from polystack import Game, Rules, load_agent


def test_hints_outline_the_choice_until_the_pointer_moves(visit, no_gravity):
    tab = visit("seed=1", viewport={"width": 1366, "height": 950})
    tab.start()
    tab.page.get_by_role("button", name="Hints").click()
    second = tab.page.locator("#why-table button").nth(1)
    second.dispatch_event("pointerenter")  # what the browser sends when the table grows under the pointer
    second.dispatch_event("pointermove")
    tab.settle()
    assert tab.get("store.state.advice.candidates[store.state.candidate].chosen")
    second.hover()
    expect(second).to_have_attribute("aria-pressed", "true")


def test_a_tie_is_called_one_and_names_what_broke_it(visit):
    tab = visit(f"rules=classic&a=dellacherie&seed={seed_that_starts(Rules(), 'o')}")
    expect(tab.page.locator("#why-text")).to_have_text("A tie between 2 of 9 placements. “Leftmost (column)” broke it.")
    assert tab.page.locator(".decisive td").all_text_contents()[:2] == ["1", "9"]


def test_bests_values_agree_with_their_order_and_count_every_placement(visit):
    tab, game = visit("rules=tower&seed=3&a=best"), Game("tower", 3)
    agent = load_agent("best", "tower")
    for placed in range(25):
        tab.until(
            f"a.pieces === {placed} && store.state.advice?.candidates && store.state.advice.version === a.version"
        )
        expect(tab.page.locator("#why-text")).to_contain_text(f"of {len(game.legal_moves())}")
        shown = tab.get("store.state.advice.candidates")
        costs = [each["values"]["expected_cost"] for each in shown]
        assert costs == sorted(costs) and len({each["values"]["pieces_ahead"] for each in shown}) == 1
        game.play(move := agent.choose(game.board, game.piece))
        assert [(each["column"], each["degrees"]) for each in shown if each["chosen"]] == [move]
        tab.press("s")


def test_it_says_so_when_best_overlooked_a_better_placement(visit):
    game, agent = Game(Rules("farady", height=25), 3), load_agent("best", "farady")
    while not (explanation := agent.explain(game.board, game.piece, every_move=True)).choice_rank:
        game.play(explanation.move)
    tab = visit("seed=3&a=best")
    tab.press(*"s" * game.board.pieces)
    expect(tab.page.locator("#why-text")).to_contain_text(f"best takes no. {explanation.choice_rank + 1} of")


@pytest.mark.server_only
def test_a_users_function_shows_its_own_reasons(visit):
    tab = visit("a=bots.py:reasons")
    expect(tab.page.locator("#why-table tbody th").last).to_have_text("My reason")


def test_best_says_where_it_has_no_model(visit):
    tab = visit("rules=classic&pieces=sz&height=10&a=best")
    expect(tab.page.locator(".summary").first).to_contain_text("No model comes with these pieces")
    expect(visit("a=best").page.locator(".summary").first).to_contain_text("it learned")
