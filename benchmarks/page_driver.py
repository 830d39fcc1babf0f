"""A real server and a real Chromium, for `page.py` and `screenshots.py`."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
STATE = "async () => { window.store = await import('./js/store.js') }"


@contextmanager
def server(*options, env=None):
    """The address of a new `polystack serve`."""
    command = [sys.executable, "-m", "polystack", "serve", "--port", "0", "--no-browser", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=env) as process:
        try:
            yield process.stdout.readline().strip() or sys.exit("the server did not start")
        finally:
            process.terminate()


@contextmanager
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


def open_page(chromium, address, width=1366, height=768, **settings):
    """A tab that shows its match. `store` is then the page's own module of that name."""
    page = chromium.new_context(viewport={"width": width, "height": height}, **settings).new_page()
    page.on("pageerror", lambda error: print("page error:", error, file=sys.stderr))
    page.goto(address)
    page.wait_for_selector(".board")
    page.evaluate(STATE)
    return page


def wait_until(page, condition):
    """Wait for a condition on `frame`, the newest that the page has."""
    page.wait_for_function(f"() => (frame => frame && ({condition}))(store.state.frame)", timeout=120_000)
