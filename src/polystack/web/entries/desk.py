"""One session's runs of its pupil's entry: what the page is asked to do, and what it is told of the result."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from itertools import count
from typing import Any

from polystack.agents.external.processes.limits import DEFAULT_LIMITS
from polystack.errors import AgentError, InputError
from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.translation import in_other_languages
from polystack.web.boards import jobs
from polystack.web.boards.cores import SLICE_SECONDS
from polystack.web.boards.roster import Roster
from polystack.web.entries.board import EntryWorker
from polystack.web.entries.judge import MOST_PIECES, STOPS, Judge

_numbers = count(1)


class EntryDesk:
    def __init__(self, roster: Roster, tell: Callable[[dict[str, Any]], None]) -> None:
        self._roster = roster
        self._tell = tell
        self._runs: dict[int, EntryWorker] = {}  # those that are still being judged, by number
        self._measuring: asyncio.Task[None] | None = None

    def start_worker(self, rules: Rules) -> EntryWorker:
        number = next(_numbers)
        return EntryWorker(rules, lambda worker: self._begin(number, worker), lambda: self._stop(number))

    def _begin(self, number: int, worker: EntryWorker) -> None:
        self._runs[number] = worker
        limits = {
            "first_seconds": DEFAULT_LIMITS.seconds_for_move(is_first=True),
            "move_seconds": DEFAULT_LIMITS.move_seconds,
            "output_bytes": DEFAULT_LIMITS.output_bytes,
        }
        self._tell({"type": "entry_run", "run": number, "lines": worker.judge.lines, "limits": limits})

    def _stop(self, number: int) -> None:
        if self._runs.pop(number, None):
            self._tell({"type": "entry_stop", "run": number})

    def take_output(self, number: int, replies: list[str], stop: str | None, errors: str) -> None:
        """Output that comes after the game has been decided is ignored."""
        if stop is not None and stop not in STOPS:
            raise InputError("no program stops in that way", code="bad_request")
        if not (worker := self._runs.get(number)):
            return
        judge = worker.judge
        for reply in replies:
            if not judge.is_done:
                judge.take_reply(reply)
        if stop and not judge.is_done:
            judge.take_stop(stop, errors)
        worker.changed.set()
        if judge.is_done:
            self._stop(number)
            self.close()
            self._measuring = asyncio.create_task(self._report(number, judge))

    async def _report(self, number: int, judge: Judge) -> None:
        """The verdict goes out at once, and again with each yardstick's score on the same pieces."""
        game = judge.game
        fault = str(judge.fault) if judge.fault else None
        causes = judge.likely_causes()
        report = {
            "type": "entry_report",
            "run": number,
            "end": judge.fault.verdict if judge.fault else game.end or "limit",
            "fault": fault,
            "causes": causes,
            "translations": {text: in_other_languages(text) for text in [fault, *causes] if text},
            "pieces": game.board.pieces,
            "score": game.board.score,
        }
        yardsticks: dict[str, int] = {}
        self._tell(report | {"yardsticks": {}})
        for name in () if judge.fault else (game.rules.family.rival(game.rules), "best"):
            with suppress(AgentError):  # from a model that cannot be fetched
                yardsticks[name] = await self._score_of(name, Game(game.rules, game.seed))
            self._tell(report | {"yardsticks": dict(yardsticks)})

    async def _score_of(self, name: str, game: Game) -> int:
        with closing(self._roster.start_worker(name, game.rules)) as worker:
            await worker.run(jobs.join, game.copy())
            while not game.over and (moves := MOST_PIECES - game.board.pieces):
                game.board = (await worker.run(jobs.play, game.copy(), moves, SLICE_SECONDS, 0)).board
        return game.board.score

    def close(self) -> None:
        """Stop measuring the yardsticks. The boards close their own workers."""
        if self._measuring:
            self._measuring.cancel()
