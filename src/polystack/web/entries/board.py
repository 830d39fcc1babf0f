"""An entry as a board's agent. It only repeats the moves that have been judged, so it needs no thread."""

import asyncio
from collections.abc import Callable
from typing import Any, cast

from polystack.agents.base import Agent
from polystack.errors import AgentError
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.moves.forms import Move
from polystack.game.rules import Rules
from polystack.web.boards import jobs
from polystack.web.boards.roster import ENTRY
from polystack.web.boards.workers import Worker, failing_as_agent
from polystack.web.entries.judge import MOST_PIECES, Judge

_MOVES_AT_ONCE = 20  # so that keys do not wait


class _JudgedAgent(Agent):
    is_program = True
    errors_are_faults = False
    judge: Judge

    def choose(self, board: Board, piece: str) -> Move:
        if board.pieces < len(self.judge.moves):
            return cast(Move, self.judge.moves[board.pieces])
        if fault := self.judge.fault:  # the board shows only its first line, and the entry's own card the rest
            raise AgentError(fault.verdict, fault.message.partition("\n")[0])
        raise AgentError("timeout", f"the page tries a program for at most {MOST_PIECES:,} pieces")


class EntryWorker(Worker):
    """When it joins a game, `begin` has the page run the program. `changed` must be set whenever the judge has news."""

    def __init__(self, rules: Rules, begin: Callable[["EntryWorker"], None], end: Callable[[], None]) -> None:
        self.changed = asyncio.Event()
        self._agent = _JudgedAgent(ENTRY, rules)
        self._begin = begin
        self._end = end

    @property
    def judge(self) -> Judge:
        return self._agent.judge

    async def run(self, job: Any, *arguments: Any, **_: Any) -> Any:
        if job is jobs.play:
            game, moves, *others = arguments
            arguments = (game, min(moves, await self._await_moves(game)), *others)
        with failing_as_agent(ENTRY):
            if job is jobs.join:
                self._agent.judge = Judge(arguments[0])
                self._begin(self)
            return job(self._agent, *arguments)

    async def _await_moves(self, game: Game) -> int:
        """How many moves the board may ask for. The one after the last that was judged gives the fault."""
        await asyncio.sleep(0)
        while len(self.judge.moves) <= game.board.pieces and not self.judge.is_done:
            self.changed.clear()
            await self.changed.wait()
        return max(1, min(_MOVES_AT_ONCE, len(self.judge.moves) - game.board.pieces))

    def close(self) -> None:
        self._end()
