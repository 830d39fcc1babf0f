"""A server in this process, and two ways to use it: as a bare WebSocket client and through Chromium."""

import json
import threading
import time
from contextlib import contextmanager
from typing import NamedTuple
from urllib.parse import urljoin

from websockets.sync.client import connect

from polystack.game.families.warm_up import warm_up_engine
from polystack.game.game import Game
from polystack.web.server import startup as server
from polystack.web.server.lobby import Lobby

PATIENCE = 120  # seconds; an agent may have to compile on a busy machine
NO_SCROLLING = (
    "document.documentElement.scrollHeight <= innerHeight && document.documentElement.scrollWidth <= innerWidth"
)
# Whether an element is drawn, lies within the window, and has nothing else on top of its lower edge.
IN_VIEW = """selector => {
    const element = document.querySelector(selector), box = element.getBoundingClientRect();
    const inside = box.top >= 0 && box.left >= 0 && box.bottom <= innerHeight && box.right <= innerWidth;
    const topmost = document.elementFromPoint(box.left + box.width / 2, box.bottom - 2);
    return box.height > 0 && inside && element.contains(topmost);
}"""
IMPORT_SCRIPTS = """async () => {
    window.store = await import('./js/store.js');
    window.actions = await import('./js/match/actions.js');
}"""
# There is no such request, so it is refused, and the refusal follows the frame that shows all earlier requests.
SYNC = """async () => {
    const { send } = await import('./js/server/connection.js');
    const { onMessage } = await import('./js/server/messages.js');
    window.synced = false;
    onMessage('refusal of sync', () => { window.synced = true });
    send('sync');
}"""
# This is polled. It drops one piece for each position that it sees.
DROP_UNTIL_LOST = """() => {
    const board = store.state.frame.boards[store.personsSide()];
    const position = `${store.state.match.id} ${board.version}`;
    if (!board.end && window.droppedIn !== position) actions.press('drop');
    window.droppedIn = position;
    return board.end;
}"""


class Served(NamedTuple):
    address: str
    lobby: Lobby

    @property
    def origin(self):
        return self.address.rstrip("/")

    def socket(self, path="ws", **options):
        url = self.address.replace("http", "ws") + path
        return connect(
            url, **{"origin": self.origin, "proxy": None, "max_queue": None, "open_timeout": PATIENCE} | options
        )


@contextmanager
def serving(offer):
    lobby = Lobby(offer)
    warm_up_engine(offer.rules)
    with server.listen("127.0.0.1", 0) as listener:
        address, running = server.address_of(listener, "127.0.0.1"), server.make_server(lobby, "127.0.0.1")
        thread = threading.Thread(target=running.run, args=([listener],))
        thread.start()
        try:
            yield Served(address, lobby)
        finally:
            running.should_exit = True
            thread.join()


def seed_that_starts(rules, letters):
    def dealt(seed):
        game = Game(rules, seed)
        for letter in letters:
            if game.piece != letter:
                return False
            game.play(game.legal_moves()[0])
        return True

    return next(filter(dealt, range(10**6)))


class Client:
    """Keeps the newest message of each type as an attribute, as the page does."""

    def __init__(self, socket, setup, resume=None):
        self.socket = socket
        self.hello = self.match = self.frame = self.chart = self.advice = self.refusal = None
        self.send("hello", setup=setup, resume=resume)
        self.until(lambda: self.frame)

    def send(self, kind, **fields):
        self.socket.send(json.dumps({"type": kind, **fields}))

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            message = json.loads(self.socket.recv(deadline - time.monotonic()))
            setattr(self, message.pop("type"), message)
        return found

    def ask(self, kind, answer, **fields):
        setattr(self, answer, None)
        self.send(kind, **fields)
        return self.until(lambda: (message := getattr(self, answer)) and message.get("status") != "loading" and message)

    def refused(self, kind, **fields):
        return self.ask(kind, "refusal", **fields)["text"]

    def sync(self):
        """Wait until the newest frame shows the effect of all that was sent."""
        self.refusal = None
        self.send("sync")  # no such request, so it is refused
        self.until(lambda: self.refusal and self.refusal["request"] == "sync")

    def run_to_end(self):
        self.send("speed", speed="max")
        self.send("pause", paused=False)
        self.until(lambda: self.a["end"] and self.b["end"])

    @property
    def a(self):
        return self.frame["boards"][0]

    @property
    def b(self):
        return self.frame["boards"][1]


def script_for(expression):
    """A function in which `frame` is the newest frame, and `a` and `b` are its boards."""
    names = "const {frame, match} = store.state, [a, b] = frame?.boards ?? []"
    return f"() => {{ {names}; return frame && ({expression}) }}"


class Tab:
    """A Playwright page. Conditions and expressions are for `script_for`."""

    def __init__(self, page):
        self.page = page
        self._site = None
        self._problems = []
        page.on("filechooser", lambda dialog: None)  # a listener added just before a key can miss its dialog
        page.on("pageerror", lambda error: self._problems.append(error))
        page.on("console", self._check_message)
        page.on("request", self._check_request)

    def _check_message(self, message):
        if "Content Security Policy" in message.text:
            self._problems.append(message.text)

    def _check_request(self, request):
        if self._site not in request.url and not request.url.startswith(("blob:", "data:")):
            self._problems.append(request.url)

    def open(self, url):
        self._site = urljoin(url, "/")
        self.page.goto(url)
        self.page.evaluate(IMPORT_SCRIPTS)
        self.until("document.querySelector('.board') !== null")
        return self

    def leave(self):
        """Make the tab as good as new. Return its scripts' errors and its requests to other sites."""
        if not self.page.is_closed() and self.page.url != "about:blank":
            self.page.evaluate("localStorage.clear(); sessionStorage.clear()")
            self.page.goto("about:blank")
            self.page.mouse.move(0, 0)
            self.page.context.clear_permissions()
        problems = self._problems
        self._problems = []
        return problems

    def sync(self):
        """Wait until the newest frame shows the effect of all that was sent."""
        self.page.evaluate(SYNC)
        self.until("synced")

    def send(self, kind, **fields):
        script = "async request => (await import('./js/server/connection.js')).send(...request)"
        self.page.evaluate(script, [kind, fields])

    def settle(self):
        """It takes three frames for a change to be drawn, measured, and drawn again at its new size."""
        self.page.evaluate("async () => { for (const _ of '123') await new Promise(requestAnimationFrame) }")

    def until(self, condition):
        self.page.wait_for_function(script_for(condition))

    def get(self, expression):
        return self.page.evaluate(script_for(expression))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    @contextmanager
    def holding(self, key):
        self.page.keyboard.down(key)
        yield
        self.page.keyboard.up(key)

    def choose_file(self, key, path):
        """Press a key that opens the file dialog, and choose the file."""
        with self.page.expect_file_chooser() as dialog:
            self.press(key)
        dialog.value.set_files(path)

    def lose(self):
        """Drop pieces where they appear until the person's board overflows."""
        self.page.wait_for_function(DROP_UNTIL_LOST)

    def until_in_view(self, *selectors):
        for selector in selectors:
            self.page.wait_for_function(IN_VIEW, arg=selector)

    def point_of(self, column, row):
        """The middle of a cell of board A, in the window."""
        self.settle()
        box = self.page.locator(".well canvas").first.bounding_box()
        size = box["width"] / self.get("match.width")
        return box["x"] + (column - 0.5) * size, box["y"] + box["height"] - (row + 0.5) * size

    def start(self):
        self.press("Enter")
        self.until("!frame.paused")

    def pause(self):
        """Also a way to wait for the effect of every key before it."""
        self.press("p")
        self.until("frame.paused")

    def download(self, side):
        with self.page.expect_download() as saved:
            self.page.get_by_label(f"Download the game on board {side}").click()
        return saved.value.path()

    def colour_at(self, column, row):
        """The colour in the middle of a cell of board A, once the newest frame is drawn."""
        return self.page.evaluate(
            """async ([column, row]) => {
                await new Promise(requestAnimationFrame);
                const canvas = document.querySelector('.well canvas'), size = canvas.width / store.state.match.width;
                const [x, y] = [(column - 0.5) * size, canvas.height - (row + 0.5) * size];
                return [...canvas.getContext('2d').getImageData(x, y, 1, 1).data].slice(0, 3);
            }""",
            [column, row],
        )
