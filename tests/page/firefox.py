"""Firefox as people install it, driven over WebDriver BiDi. Playwright drives only its own build."""

import itertools
import json
import subprocess
from contextlib import contextmanager

from page.tools import PATIENCE, script_for
from support import wait_for
from websockets.sync.client import connect

KEYS = {
    "Tab": "\ue004", "Enter": "\ue007", "Escape": "\ue00c", "Space": " ", "Backspace": "\ue003",
    "ArrowLeft": "\ue012", "ArrowUp": "\ue013", "ArrowRight": "\ue014", "ArrowDown": "\ue015",
}  # fmt: skip
# With no proxy at that port, Firefox reaches this computer and nothing else.
PREFERENCES = {
    "network.proxy.type": 1,
    "network.dns.disabled": True,
    "network.proxy.failover_direct": False,
    "intl.accept_languages": "en",
    "ui.prefersReducedMotion": 1,
}


@contextmanager
def running_firefox(program, profile):
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            address = profile / "WebDriverBiDiServer.json"
            wait_for(lambda: address.exists() and address.read_text().strip().endswith("}"))
            url = "ws://{ws_host}:{ws_port}/session".format(**json.loads(address.read_text()))
            with connect(url, proxy=None, open_timeout=PATIENCE) as socket:
                yield FirefoxTab(socket)
        finally:
            process.terminate()


class FirefoxTab:
    def __init__(self, socket):
        self._socket = socket
        self._numbers = itertools.count()
        self._events = []
        self._call("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": {"file": "dismiss"}}})
        self._call("session.subscribe", events=["log.entryAdded", "input.fileDialogOpened"])
        self._context = self._call("browsingContext.create", type="tab")["context"]
        self._call("browsingContext.setViewport", context=self._context, viewport={"width": 1366, "height": 768})

    def _call(self, method, **parameters):
        number = next(self._numbers)
        self._socket.send(json.dumps({"id": number, "method": method, "params": parameters}))
        while (reply := json.loads(self._socket.recv(PATIENCE))).get("id") != number:
            self._events.append(reply)
        assert reply["type"] == "success", reply
        return reply["result"]

    def _evaluate(self, code):
        expression = f"Promise.resolve({code}).then(value => JSON.stringify(value ?? null))"
        reply = self._call(
            "script.evaluate", expression=expression, target={"context": self._context}, awaitPromise=True
        )
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def _events_of(self, method):
        return [event["params"] for event in self._events if event.get("method") == method]

    def open(self, url):
        self._call("browsingContext.navigate", context=self._context, url=url, wait="complete")
        self._evaluate("import(new URL('js/store.js', location)).then(store => { window.store = store })")
        self.until("document.querySelector('.board') !== null")
        return self

    def leave(self):
        """Leave the page, and return the errors that its scripts raised."""
        self._evaluate("location.protocol === 'http:' && sessionStorage.clear()")
        self._call("browsingContext.navigate", context=self._context, url="about:blank", wait="complete")
        errors = [entry["text"] for entry in self._events_of("log.entryAdded") if entry["type"] == "javascript"]
        self._events.clear()
        return errors

    def get(self, expression):
        return self._evaluate(f"({script_for(expression)})()")

    def until(self, condition):
        wait_for(lambda: self.get(f"Boolean({condition})"))

    def press(self, *keys):
        strokes = [{"type": kind, "value": KEYS.get(key, key)} for key in keys for kind in ("keyDown", "keyUp")]
        actions = [{"type": "key", "id": "keyboard", "actions": strokes}]
        self._call("input.performActions", context=self._context, actions=actions)

    def choose_file(self, key, path):
        seen = len(self._events_of("input.fileDialogOpened"))
        self.press(key)
        wait_for(lambda: self.get("true") and self._events_of("input.fileDialogOpened")[seen:])
        element = self._events_of("input.fileDialogOpened")[-1]["element"]
        self._call("input.setFiles", context=self._context, element=element, files=[str(path)])
