"""One Chromium for a whole run of the tests. Its tabs are used again, since a new one costs more than most tests."""

import asyncio
from contextlib import contextmanager

from page.tools import PATIENCE, Tab

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
LAPTOP = {"width": 1366, "height": 768}


class Chromium:
    """Playwright's event loop counts as running in this thread from its start to its end, which would break any other
    test that calls `asyncio.run`. So the loop is set aside except within `in_use`."""

    def __init__(self, playwright, path):
        self._browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        self._loop = asyncio.get_running_loop()
        self._tabs = {}

    @contextmanager
    def set_aside(self):
        with _running_loop(None, afterwards=self._loop):
            yield self

    def in_use(self):
        return _running_loop(self._loop, afterwards=None)

    def tab(self, *, viewport=LAPTOP, color_scheme="light", locale="en", touch=False, fake_clock=False):
        """With `fake_clock`, the test can move the page's time on through `page.clock`."""
        kind = (locale, touch, fake_clock)  # A tab cannot change these.
        if kind not in self._tabs:
            context = self._browser.new_context(
                viewport=viewport, locale=locale, has_touch=touch, is_mobile=touch, reduced_motion="reduce"
            )
            context.set_default_timeout(PATIENCE * 1000)
            if fake_clock:
                context.clock.install()
            self._tabs[kind] = Tab(context.new_page())
        page = self._tabs[kind].page
        if page.viewport_size != viewport:
            page.set_viewport_size(viewport)
        page.emulate_media(color_scheme=color_scheme)
        return self._tabs[kind]

    def close_tabs(self):
        while self._tabs:
            _, tab = self._tabs.popitem()
            tab.page.context.close()


@contextmanager
def _running_loop(loop, afterwards):
    asyncio._set_running_loop(loop)
    try:
        yield
    finally:
        asyncio._set_running_loop(afterwards)
