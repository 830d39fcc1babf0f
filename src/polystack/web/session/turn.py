"""The turns of a fight, in which the boards that are due move at once, as they do on the command line."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple


class _Waiting(NamedTuple):
    make: Callable[[], None]
    made: asyncio.Future[None]


class Turn:
    """A side's move waits until those of all the sides that are `due` are ready. `after` is called once they are made."""

    def __init__(self, due: Callable[[], list[int]], after: Callable[[], None]) -> None:
        self.is_under_way = False
        self._due = due
        self._after = after
        self._waiting: dict[int, _Waiting] = {}
        self._has_passed = asyncio.Event()

    async def wait_until_due(self, side: int) -> None:
        while side not in self._due():
            await self._has_passed.wait()

    async def take(self, side: int, make: Callable[[], None]) -> None:
        """Return once the move has been made. If the caller is cancelled before that, it never is."""
        await self.wait_until_due(side)
        own = self._waiting[side] = _Waiting(make, asyncio.get_running_loop().create_future())
        moves = [self._waiting.get(each) for each in self._due()]
        if all(move and not move.made.done() for move in moves):
            self._make_all(list(filter(None, moves)))
        await own.made

    def _make_all(self, moves: list[_Waiting]) -> None:
        self.is_under_way = True
        try:
            for move in moves:
                move.make()
                move.made.set_result(None)
        finally:
            self.is_under_way = False
        self._has_passed.set()
        self._has_passed = asyncio.Event()
        self._after()
