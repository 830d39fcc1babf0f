"""What most visits do, by keyboard alone, in Chromium and in Firefox."""

import pytest


def text_of(selector):
    return f"document.querySelector({selector!r}).textContent"


def tab_to(tab, selector):
    for _ in range(60):
        tab.press("Tab")
        if tab.get(f"document.activeElement.matches({selector!r})"):
            return
    pytest.fail(f"Tab never reaches {selector}")


def drop_until_lost(tab):
    while not tab.get("a.end"):
        version = tab.get("a.version")
        tab.press("Enter")
        tab.until(f"a.version > {version}")


def test_settings_a_whole_match_its_review_and_a_replay(visit_in_each_browser, no_gravity, record):
    tab = visit_in_each_browser("seed=5&b=ctr4&speed=max")
    tab_to(tab, "#rules")
    tab.press("Enter", "ArrowDown")
    for name, typed in {"width": "8", "height": "9"}.items():
        tab_to(tab, f"[name={name}]")
        tab.press(*typed)  # over the old value, which Tab selects
    tab.press("Enter")
    tab.until("match.width === 8 && !document.querySelector('dialog[open]')")
    assert tab.get("[match.rules, match.height, match.seed]") == ["classic", 9, "5"]

    tab.press("Enter")
    tab.until("!frame.paused")
    column = tab.get("a.falling.column")
    tab.press("ArrowLeft", "Space")
    tab.until(f"a.falling.degrees === 90 && a.falling.column <= {column}")
    drop_until_lost(tab)
    tab.until(f"frame.result?.final && {text_of('#result')}.startsWith('B (ctr4) wins')")

    tab.press("v")
    tab.until(f"match.replay && {text_of('#price')}.includes('blunder no. 1')")
    move = tab.get("a.pieces")
    tab.press("c")
    tab.until(f"match.origin && a.pieces === {move} && b.controller === 'best'")
    tab.press("Enter")
    tab.until("!frame.paused")
    tab.press("Enter")
    tab.until(f"a.pieces + Boolean(a.end) === {move + 1}")

    tab.choose_file("o", record("ctr2", "--seed", 3))
    tab.until("match.replay?.agents[0] === 'ctr2'")
    tab.press("ArrowRight", "ArrowRight")
    tab.until("a.pieces === 2")
    tab_to(tab, "#close-replay")
    tab.press("Enter")
    tab.until("!match.replay && frame.result?.winner === 1")


@pytest.mark.costly(every=2)
def test_two_agents_build_the_tower_and_give_their_reasons(visit_in_each_browser):
    tab = visit_in_each_browser("rules=tower&max_pieces=60&seed=3&a=greedy&b=best&speed=max")
    tab.until("document.querySelector('.decisive') !== null")
    tab.press("p")
    tab.until(f"{text_of('#pause span')} === 'Play again'")
    assert tab.get("[a.pieces, b.pieces, frame.result.final]") == [60, 60, True]


@pytest.mark.costly(every=2)
def test_a_position_is_drawn_played_and_taken_back(visit_in_each_browser):
    tab = visit_in_each_browser("width=4&height=6&pieces=o&a=ctr2")
    tab.press("e", "Space", "ArrowRight", "Space")
    tab.until("a.cells.join() === '##..' && a.landing")
    tab.press("s")
    tab.until("a.lines === 1")
    tab.press("u")
    tab.until("a.lines === 0 && a.cells.join() === '##..'")
