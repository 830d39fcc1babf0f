"""What must be in view on small screens."""

import pytest
from playwright.sync_api import expect

PHONES = [{"width": 390, "height": 720}, {"width": 320, "height": 568}]
BUTTONS = "['#pad', '#playback'].map(each => document.querySelector(each).getBoundingClientRect().toJSON())"
FITS_SIDEWAYS = "document.documentElement.scrollWidth <= {width}"


@pytest.mark.parametrize("screen", PHONES, ids=lambda screen: str(screen["width"]))
@pytest.mark.parametrize("locale", ["en", "hu"])
@pytest.mark.costly(every=3)
def test_a_phone_shows_the_board_start_and_the_result(visit, no_gravity, screen, locale):
    tab = visit("seed=1", viewport=screen, touch=True, locale=locale)
    tab.until_in_view(".well canvas", "#pause", "#pad")
    tab.page.tap("#edit")
    tab.until_in_view(".well canvas", "#pause", "#editor")
    tab.page.tap("#editor-done")
    tab.page.locator("#starter-list button").first.tap()
    tab.until("b.controller === 'best' && !frame.paused")
    tab.until_in_view(".well canvas", "#pause", "#pad")
    buttons = tab.get(BUTTONS)
    tab.lose()
    tab.until_in_view(".well canvas", "#pause", "#result")
    assert tab.get(BUTTONS) == buttons
    tab.page.tap("#review-result")
    expect(tab.page.locator("#placements")).to_be_visible()
    tab.until_in_view("#play-on", "#compare", "#placements")
    assert tab.get(FITS_SIDEWAYS.format(**screen))


@pytest.mark.parametrize("locale", ["en", "hu"])
@pytest.mark.parametrize("agent", ["ctr4", "dt20"])
@pytest.mark.costly(every=3)
def test_a_low_laptop_shows_the_deciding_row(visit, locale, agent):
    tab = visit(f"seed=1&a={agent}", viewport={"width": 1366, "height": 650}, locale=locale)
    tab.until("document.querySelector('.decisive')")
    tab.until_in_view(".decisive")
    assert tab.get("[...document.querySelectorAll('button')].every(each => each.scrollWidth <= each.clientWidth)")
    tab.press("e")
    tab.until_in_view("#editor", ".decisive")
    tab.press("s")
    tab.until("a.pieces === 1 && store.state.advice?.version === a.version")
    tab.until_in_view(".decisive")


def test_boards_are_large_in_landscape_with_captions_and_help_opens_at_its_top(visit):
    tab = visit("rules=versus&b=ctr4", touch=True)
    for width, height, least in [(1024, 768, 440), (667, 375, 260), (844, 390, 300), (390, 844, 240)]:
        tab.page.set_viewport_size({"width": width, "height": height})
        tab.settle()
        tab.until_in_view(".well canvas", "#pause", "#pad", "#levels", ".hold figcaption", ".queue figcaption")
        tab.until(f"document.querySelector('.well canvas').clientHeight >= {least}")
        assert tab.get(FITS_SIDEWAYS.format(width=width))
        tab.page.tap("#help")
        tab.until_in_view("#manual-title")
        tab.press("Escape")
