"""Take the docs' pictures of the page, docs/images/page.png, review.png and versus.png.

With a folder as argument, put a tour of the page there instead: four screens, in English and in Hungarian.
"""

import sys
from pathlib import Path

from page_driver import browser, open_page, server, wait_until

HEADLINE = Path(__file__).parents[1] / "docs" / "images" / "page.png"
TOUCH = {"is_mobile": True, "has_touch": True, "device_scale_factor": 2}
SCREENS = [(1366, 650, {}), (1920, 950, {}), (390, 720, TOUCH), (320, 568, TOUCH)]
DUEL = "?seed=2009&a=ctr2&b=best"
LOST_GAME = "?rules=classic&seed=6&a=ctr4&b=best&speed=max&max_pieces=2000"
SUPPLY = "?rules=classic&preview=5&hold=true&randomizer=bag&score=nes&seed=3&a=dt20&b=best"
VERSUS = "?rules=versus&seed=545&a=manual&b=best@300&speed=you"
LEFT, RIGHT = "ArrowLeft", "ArrowRight"
# That seed's first pieces make a slot, and the T turns into it.
OPENING = ["x", *[LEFT] * 4, "Space", "c", "Space", "Space", *[RIGHT] * 4, "Space", "x", RIGHT, RIGHT, "Space"]
FIGHT = "?rules=tetrio&seed=3&a=best&b=best@300"
SPIN_UNDER_PRESSURE = (
    "a.last?.spin === 'full' && b.pending.length && b.cells.filter(row => row.includes('#')).length > 3"
)
T_SPIN = ["c", "z", LEFT, LEFT, *["ArrowDown"] * 20, "z", "Space"]
TOWER = "?rules=tower&seed=42&a=greedy&b=best"


def play_to(page, pieces):
    """Step both agents to the same piece, and wait for the reasons behind the next move."""
    wait_until(page, "frame.boards.every(board => board.landing)")
    for placed in range(10, pieces + 1, 10):
        page.keyboard.type("s" * 10, delay=10)
        wait_until(page, f"frame.boards.every(board => board.pieces >= {placed} || board.end)")
    page.wait_for_selector("#why-table table", timeout=120_000)


def shoot(page, path):
    page.wait_for_timeout(700)  # for flashes to fade
    page.screenshot(path=path)
    page.context.close()


def play_by_hand(page):
    page.click("#starter-list button")
    wait_until(page, "!frame.paused && frame.boards[1].landing")
    for sideways in (-6, -3, 0, 3, 6, -5, -1, 2, 5):
        for _ in range(abs(sideways)):
            page.keyboard.press("ArrowLeft" if sideways < 0 else "ArrowRight")
        page.keyboard.press("Enter")
    page.keyboard.press("h")
    page.wait_for_selector("#why-table table", timeout=120_000)


def draw_a_full_row(page):
    page.keyboard.press("e")
    for key in ["ArrowRight", "Space"] * 10:
        page.keyboard.press(key)
    page.wait_for_selector("#editor-text.problem")


def lose(page):
    play_by_hand(page)
    while not page.evaluate("store.state.frame.boards[0].end"):
        page.keyboard.press("Enter", delay=50)
    wait_until(page, "frame.result")


def open_review(page):
    page.click("#review-result")
    page.wait_for_selector("#placements:not(.empty)", timeout=120_000)
    page.locator("#review").scroll_into_view_if_needed()


def lose_and_review(page):
    lose(page)
    open_review(page)


def spin_a_t(page):
    wait_until(page, "frame.boards[1].landing")
    page.keyboard.press("Enter")
    wait_until(page, "!frame.paused")
    for key in OPENING + T_SPIN:
        page.keyboard.press(key, delay=20)
    page.wait_for_selector(".notice b")


def fight(page):
    """Two agents, up to a moment with a notice on one board and garbage pending on the other."""
    wait_until(page, "frame.boards.every(board => board.landing)")
    while not page.evaluate(f"(([a, b]) => {SPIN_UNDER_PRESSURE})(store.state.frame.boards)"):
        placed = page.evaluate("store.state.frame.boards[0].pieces")
        page.keyboard.press("s")
        wait_until(page, f"frame.boards.every(board => board.pieces > {placed} && board.landing)")
    page.wait_for_selector("#why-table table", timeout=120_000)


def mistype_a_seed(page):
    page.keyboard.press("g")
    page.fill("#settings [name=seed]", "abc")
    page.keyboard.press("Enter")


SCENES = {
    "start": ("?a=nobody", lambda page: None),
    "manual": ("?seed=1", play_by_hand),
    "duel": (DUEL, lambda page: play_to(page, 80)),
    "tower": (TOWER, lambda page: play_to(page, 80)),
    "supply": (SUPPLY, lambda page: play_to(page, 40)),
    "spin": (VERSUS, spin_a_t),
    "editor": ("?rules=classic&a=ctr2", draw_a_full_row),
    "lost": ("?seed=1", lose),
    "review": ("?rules=classic&seed=1", lose_and_review),
    "settings": ("", mistype_a_seed),
}


def tour(chromium, address, folder):
    for width, height, settings in SCREENS:
        for theme, locale in {"dark": "en", "light": "hu"}.items():
            for scene, (query, act) in SCENES.items():
                page = open_page(
                    chromium, address + query, width, height, color_scheme=theme, locale=locale, **settings
                )
                act(page)
                shoot(page, folder / f"{width}-{locale}-{scene}.png")


def main():
    with server() as address, browser() as chromium:
        if sys.argv[1:]:
            tour(chromium, address, Path(sys.argv[1]))
        else:
            page = open_page(chromium, address + DUEL, color_scheme="dark", locale="en", device_scale_factor=1.5)
            play_to(page, 180)
            shoot(page, HEADLINE)
            page = open_page(chromium, address + LOST_GAME, color_scheme="dark", locale="en")
            page.keyboard.press("p")
            wait_until(page, "frame.result?.final")
            open_review(page)
            shoot(page, HEADLINE.with_name("review.png"))
            page = open_page(chromium, address + FIGHT, color_scheme="dark", locale="en")
            fight(page)
            shoot(page, HEADLINE.with_name("versus.png"))


if __name__ == "__main__":
    main()
