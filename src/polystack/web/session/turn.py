"""A turn of a versus game, in which both boards move at once, as they do on the command line."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple


class _Waiting(NamedTuple):
    make: Callable[[], None]
    made: asyncio.Future[None]


class Turn:
    """Each side's move waits until the other's is ready. `after` is called once both have been made."""

    def __init__(self, after: Callable[[], None]) -> None:
        self.is_under_way = False
        self._after = after
        self._waiting: dict[int, _Waiting] = {}

    async def take(self, side: int, make: Callable[[], None]) -> None:
        """Return once the move has been made. If the caller is cancelled before that, it never is."""
        own = self._waiting[side] = _Waiting(make, asyncio.get_running_loop().create_future())
        other = self._waiting.get(1 - side)
        if other and not other.made.done():
            self._make_both()
        await own.made

    def _make_both(self) -> None:
        self.is_under_way = True
        try:
            for _, move in sorted(self._waiting.items()):
                move.make()
                move.made.set_result(None)
        finally:
            self.is_under_way = False
        self._after()
