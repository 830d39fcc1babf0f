"""Take the picture that heads the README, docs/images/page.png.

With a folder as argument, put a tour of the page there instead: laptop and phone, light and dark.
"""

import sys
from pathlib import Path

from page_driver import browser, open_page, server, wait_until

HEADLINE = Path(__file__).parents[1] / "docs" / "images" / "page.png"
PHONE = {"width": 390, "height": 844, "is_mobile": True, "has_touch": True, "device_scale_factor": 2}
DUEL = "?seed=2009&a=ctr2&b=best"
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
    page.screenshot(path=path, full_page=True)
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


def tour(chromium, address, folder):
    for device, settings in {"laptop": {}, "phone": PHONE}.items():
        for theme, locale in {"dark": "en", "light": "hu"}.items():
            for scene, query in {"start": "", "manual": "?seed=1", "duel": DUEL, "tower": TOWER}.items():
                page = open_page(chromium, address + query, color_scheme=theme, locale=locale, **settings)
                if scene == "manual":
                    play_by_hand(page)
                elif query:
                    play_to(page, 80)
                shoot(page, folder / f"{device}-{theme}-{scene}.png")


def main():
    with server() as address, browser() as chromium:
        if sys.argv[1:]:
            tour(chromium, address, Path(sys.argv[1]))
        else:
            page = open_page(chromium, address + DUEL, color_scheme="dark", locale="en", device_scale_factor=1.5)
            play_to(page, 180)
            shoot(page, HEADLINE)


if __name__ == "__main__":
    main()
