"""The dialog of rules and seed, and links."""

import pytest
from page.tools import serving
from playwright.sync_api import expect

from polystack.game.rules import Rules
from polystack.web.boards.roster import Roster
from polystack.web.server.threads import ThreadWorker
from polystack.web.session.setups import Offer

# This lists the dialog's visible settings that are filled in or disabled. A disabled one's value stands in brackets.
FIELDS = """() => [...document.querySelectorAll('#settings .fields input:not([name=seed])')].flatMap(input => {
    if (input.parentElement.hidden) return [];
    const value = input.type === 'checkbox' ? (input.checked ? 'on' : '') : input.value;
    const text = input.disabled ? `(${value})` : value;
    return text ? [`${input.name}=${text}`] : [];
}).join(' ')"""


def test_a_typed_width_outlasts_the_choice_of_a_game_and_the_seed_is_kept(visit):
    tab = visit("seed=41")
    tab.press("g")
    tab.page.locator("#settings").get_by_label("Width").fill("7")
    tab.page.get_by_label("Tower").check()
    tab.press("Enter")
    tab.until("match.rules === 'tower'")
    assert tab.get("[match.width, match.seed, match.settings.max_pieces]") == [7, "41", 1000]
    expect(tab.page.locator("#settings")).to_be_hidden()
    tab.press("g")
    tab.page.get_by_role("button", name="Fresh seed").click()
    tab.page.get_by_role("button", name="Apply").click()
    tab.until("match.seed !== '41' && match.width === 7")


def test_each_rule_set_fills_the_dialog_and_what_was_typed_stays_where_it_may(visit):
    def choose(rules):
        tab.page.check(f"[name=rules][value={rules}]")
        return tab.page.evaluate(FIELDS)

    tab = visit()
    tab.press("g")
    assert choose("classic") == "width=10 height=20 pieces=ojlszit"
    assert choose("tower") == "width=10 height=() max_pieces=1000 pieces=ojlszi score=()"
    modern = "width=(10) height=(40) max_pieces={} pieces=(ojlszit) preview={} score=(attack) hold=(on) randomizer=on"
    assert choose("guideline") == choose("versus") == modern.format(1000, 5)
    assert choose("farady") == "width=15 height=25 pieces=ojlszit"
    for name, typed in {"width": "7", "height": "9", "max_pieces": "33", "preview": "2", "score": "nes"}.items():
        tab.page.fill(f"[name={name}]", typed)
    assert choose("classic") == "width=7 height=9 max_pieces=33 pieces=ojlszit preview=2 score=nes"
    assert choose("tower") == "width=7 height=() max_pieces=33 pieces=ojlszi preview=2 score=()"
    assert choose("versus") == modern.format(33, 2)
    assert choose("farady") == "width=7 height=9 max_pieces=33 pieces=ojlszit preview=2 score=nes"


@pytest.mark.parametrize("seed", ["abc", "-1", "1.5", "9" * 19])
@pytest.mark.costly(every=2)
def test_a_bad_seed_gets_a_real_message(visit, seed):
    tab = visit()
    tab.press("g")
    tab.page.locator("#settings").get_by_label("Seed", exact=True).fill(seed)
    tab.press("Enter")
    message = "The seed must be a whole number from 0 to 9,223,372,036,854,775,807."
    expect(tab.page.locator("#settings-problem")).to_have_text(message)


def test_the_rest_of_a_link_holds_when_a_part_does_not(visit):
    tab = visit("rules=classic&width=99&height=12&seed=7&a=nobody&b=ctr4&speed=max")
    lines = ["Part of the link could not be followed.", "The width must be a whole number from 3 to 32."]
    expect(tab.page.locator("#problem p")).to_have_text([*lines, "This server offers no agent named nobody."])
    shown = tab.get("[match.width, match.height, match.seed, a.controller, b.controller, frame.speed]")
    assert shown == [10, 12, "7", "manual", "ctr4", "max"]


def test_the_servers_piece_limit_is_only_the_first_matchs(visit):
    rules = Rules("farady", width=8, max_pieces=50)
    with serving(Offer(rules, Roster([], rules, ThreadWorker))) as server:
        for link in ("seed=1", "rules=farady&seed=1"):
            assert visit(link, server=server).get("[match.width, match.settings.max_pieces]") == [8, None]
        tab = visit(server=server)
        assert tab.get("match.settings.max_pieces") == 50
        tab.press("g")
        tab.page.get_by_label("Piece limit").fill("")
        tab.press("Enter")
        tab.until("match.settings.max_pieces === null")
