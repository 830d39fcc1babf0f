"""The static site in Chromium: what a first visit fetches, how soon it plays, and its speed beside the native engine's.

python benchmarks/static_site.py [--browser PATH]
"""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

import polystack

sys.path.remove(str(Path(__file__).parent))  # the page.py here would hide the tests' folder of that name
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from page.chromium import QUIET
from page.hosting import build_site, hosting
from page.tools import Tab

ROUNDS = 5
RACE = "a=ctr2&b=ctr4&speed=30"
GAMES = {
    "tower": {"rules": "tower", "max_pieces": 20_000},
    "classic": {"rules": "classic", "max_pieces": 1_000_000},
    "guideline": {"rules": "guideline", "max_pieces": 100},
}
# While a fight goes on, this presses keys, and gives the time from each press to the frame that shows it.
KEY_DELAYS = """async () => {
    const delays = [];
    for (let n = 0; n < 100 && !store.state.frame.result; n++) {
        const column = () => store.state.frame.boards[0].falling?.column;
        const [before, start] = [column(), performance.now()];
        actions.press(n % 2 ? 'left' : 'right');
        while (column() === before && !store.state.frame.result) await new Promise(resolve => setTimeout(resolve));
        delays.push(performance.now() - start);
        await new Promise(resolve => setTimeout(resolve, 40));
    }
    return delays;
}"""


def seconds_to_first_piece(tab, address):
    tab.leave()
    start = time.perf_counter()
    tab.open(f"{address}?{RACE}").start()
    tab.until("a.pieces > 0")
    return time.perf_counter() - start


def begin(tab, **setup):
    before = tab.get("match.id")
    tab.send("start", setup=setup, paused=True)
    tab.until(f"match.id !== {before} && frame.boards.every(board => board.status === 'playing')")
    tab.send("pause", paused=False)
    tab.until("!frame.paused")
    return time.perf_counter()


def speeds(tab, settings, seed):
    """The pieces a second of one game, flat out on the page and natively."""
    start = begin(tab, **settings, controllers=["best", "manual"], speed="max", seed=str(seed))
    tab.page.wait_for_function("store.state.frame.boards[0].end", polling=50)
    on_page = tab.get("a.pieces") / (time.perf_counter() - start)
    tab.send("pause", paused=True)
    rules = polystack.Rules(settings["rules"], max_pieces=settings["max_pieces"])
    return on_page, polystack.play("best", rules, seed=seed, workers=1).pieces_per_second


def report(tab, host):
    first = seconds_to_first_piece(tab, host.address)
    tab.page.wait_for_function("navigator.serviceWorker.controller")
    size = sum((host.folder / (path or "index.html")).stat().st_size for path in host.paths_served())
    later = [seconds_to_first_piece(tab, host.address) for _ in range(ROUNDS)]
    print(f"first visit: {size / 1e6:.1f} MB, {first:.1f} s; later visits: {min(later):.1f} to {max(later):.1f} s")
    for name, settings in GAMES.items():
        rounds = [speeds(tab, settings, seed) for seed in range(ROUNDS)]
        on_page, native = map(statistics.median, zip(*rounds, strict=True))
        shares = sorted(there / here for there, here in rounds)
        print(f"best, {name}: {on_page:,.0f} of {native:,.0f} pieces a second, {shares[0]:.0%} to {shares[-1]:.0%}")
    start = begin(tab, rules="versus", controllers=["manual", "best"], speed="4", seed="1")
    delays = tab.page.evaluate(KEY_DELAYS)
    pace = tab.get("b.pieces") / (time.perf_counter() - start)
    print(f"a fight at 4 a second: {pace:.1f}; keys take {statistics.median(delays):.0f} ms, at most {max(delays):.0f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--browser", help="Chromium's path; by default, Playwright's own")
    path = parser.parse_args().browser
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=path, args=QUIET).new_page()
        page.set_default_timeout(300_000)
        with hosting(build_site(Path(folder)), Path(folder, "log")) as host:
            report(Tab(page), host)


if __name__ == "__main__":
    main()
