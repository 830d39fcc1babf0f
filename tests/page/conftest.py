import os
import shutil
import sys
from contextlib import ExitStack
from importlib.util import find_spec
from inspect import signature
from pathlib import Path

import pytest
from page.chromium import Chromium
from page.firefox import running_firefox
from page.hosting import build_site, hosting
from page.tools import PATIENCE, Client, serving
from support import program, wait_for

from polystack.game import movement
from polystack.game.rules import Rules
from polystack.web.boards.roster import Roster
from polystack.web.server.threads import ThreadWorker
from polystack.web.session.setups import Offer

BOTS = Path(__file__).with_name("bots.py")
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
BROWSER_FIXTURES = {"chromium", "firefox", "visit_in_each_browser", "site_root"}
# A test that has one of these reaches into the server, or needs its bots, and so cannot run on the static site.
SERVER_FIXTURES = {"served", "join", "no_gravity", "monkeypatch"}
HOW_TO_GET_ONE = (
    "the page's browser tests need Chromium: install it (on Debian, `apt install chromium`), "
    "or run `.venv/bin/playwright install chromium`, or set CHROMIUM to the path of Chrome"
)


def pytest_itemcollected(item):
    if BROWSER_FIXTURES.intersection(item.fixturenames):
        item.add_marker(pytest.mark.slow)


def pytest_generate_tests(metafunc):
    """Each load of the site starts Python twice, so only the marked tests run there, unless `make test-site` asks for all."""
    if "page_host" not in metafunc.fixturenames:
        return
    marks = {mark.name for mark in metafunc.definition.iter_markers()}
    applies = "server_only" not in marks and not SERVER_FIXTURES.intersection(signature(metafunc.function).parameters)
    if "both_transports" in marks or (applies and os.environ.get("POLYSTACK_ALL_ON_SITE")):
        metafunc.parametrize("page_host", ["served", "hosted"], indirect=True)


@pytest.fixture
def page_host(request):
    """Where `visit` opens the page."""
    return request.getfixturevalue(getattr(request, "param", "served"))


@pytest.fixture(scope="session")
def site_root(tmp_path_factory):
    if not (find_spec("deno") and find_spec("ziglang")):
        (pytest.fail if os.environ.get("POLYSTACK_REQUIRE_TOOLS") else pytest.skip)("it needs the extra `site`")
    return build_site(tmp_path_factory.mktemp("site"))


@pytest.fixture(scope="session")
def hosted(site_root, tmp_path_factory):
    with hosting(site_root, tmp_path_factory.mktemp("host") / "log") as host:
        yield host


@pytest.fixture(scope="session")
def served():
    """A server that offers the bots, and seats none of them by default."""
    rules = Rules("farady")
    specs = [f"{BOTS}:{name}" for name in ("leftmost", "reasons", "raises", "dies", "spins")]
    roster = Roster([*specs, program(sys.executable, BOTS)], rules, ThreadWorker)
    roster.named = []
    with serving(Offer(rules, roster)) as server:
        yield server


@pytest.fixture
def no_gravity(monkeypatch):
    """A person's piece moves only by keys and steps, however slow the machine."""
    monkeypatch.setattr(movement, "gravity_seconds", lambda lines: 3600)
    monkeypatch.setattr(movement, "LOCK_SECONDS", 3600)


@pytest.fixture
def join(served):
    """Connect a client: `join(seed="1", controllers=[...])`."""
    with ExitStack() as sockets:
        yield lambda resume=None, **setup: Client(sockets.enter_context(served.socket()), setup, resume)
    wait_for(lambda: not served.lobby._owners)


@pytest.fixture(scope="session")
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE * 1000)
    with sync_playwright() as playwright:
        places = (
            [os.environ["CHROMIUM"]] if os.environ.get("CHROMIUM") else [*BROWSERS, playwright.chromium.executable_path]
        )
        path = next(filter(None, map(shutil.which, places)), None)
        if not path:
            (pytest.fail if os.environ.get("POLYSTACK_REQUIRE_BROWSER") else pytest.skip)(HOW_TO_GET_ONE)
        with Chromium(playwright, path).set_aside() as browser:
            yield browser


@pytest.fixture
def visit(chromium, page_host, request):
    """Open the page: `visit("seed=1")`. The settings are those of `Chromium.tab`, and like settings give the same tab.

    The test fails on a script's error, or a request to any other site.
    """
    tabs = set()
    failures = request.session.testsfailed

    def open_tab(query="", server=page_host, **settings):
        tab = chromium.tab(**settings)
        tabs.add(tab)
        return tab.open(f"{server.address}?{query}")

    with chromium.in_use():
        yield open_tab
        if request.session.testsfailed > failures:  # The test may have left a tab in any state.
            chromium.close_tabs()
        problems = [problem for tab in tabs for problem in tab.leave()]
    assert not problems


@pytest.fixture(scope="session")
def firefox(tmp_path_factory):
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        advice = "these tests need Firefox (on Debian, `apt install firefox-esr`)"
        (pytest.fail if os.environ.get("POLYSTACK_REQUIRE_BROWSER") else pytest.skip)(advice)
    with running_firefox(path, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def visit_in_each_browser(request, page_host):
    """As `visit`, for tests that need no more than `until`, `get`, `press` and `choose_file`."""
    if request.param == "chromium":
        yield request.getfixturevalue("visit")
        return
    tab = request.getfixturevalue("firefox")
    yield lambda query="": tab.open(f"{page_host.address}?{query}")
    assert not tab.leave()


@pytest.fixture
def record(cli, tmp_path):
    """The path of a replay: `record("ctr4", "--seed", 2)`."""

    def play(agent, *options):
        path = tmp_path / f"{agent}-{len(list(tmp_path.iterdir()))}.json"
        assert cli("play", "--agent", agent, *options, "--record", path).status == 0
        return path

    return play
