"""When the page is sent its games to store."""

import time
from collections.abc import Callable
from typing import Any

from polystack.web.session.keeping.earlier import EarlierGames
from polystack.web.session.keeping.states import SessionState
from polystack.web.session.keeping.writing import write_state

_CHARACTERS_A_SECOND = 40_000  # while play goes on, so a long game is written less often than a short one


class Saver:
    """It serves one connection. Each of its messages has only what has changed since the last."""

    def __init__(self) -> None:
        self.is_behind = False  # whether a change is waiting to be written
        self._stamp: object = None
        self._due = 0.0
        self._earlier: dict[int, str] | None = None

    def news(
        self, stamp: object, state: Callable[[], SessionState], earlier: EarlierGames, is_urgent: bool
    ) -> list[dict[str, Any]]:
        """`stamp` differs whenever the state does."""
        changes: dict[str, Any] = {}
        if self._earlier is None or self._earlier.keys() != earlier.states.keys():
            known = self._earlier or {}
            self._earlier = {number: known.get(number) or write_state(old) for number, old in earlier.states.items()}
            changes = {"earlier": list(self._earlier.values()), "summaries": earlier.describe()}
        if stamp != self._stamp and (changes or is_urgent or time.monotonic() >= self._due):
            now = state()
            text = changes["current"] = write_state(now) if now.played or now.replay else None
            self._stamp = stamp
            self._due = time.monotonic() + len(text or "") / _CHARACTERS_A_SECOND
        self.is_behind = stamp != self._stamp
        return [{"type": "saved", **changes}] if changes else []
