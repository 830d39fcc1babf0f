"""An agent at work for the page, on a thread of its own, away from the event loop."""

import asyncio
from collections.abc import Callable
from typing import Any, Concatenate

from polystack.agents.base import Agent
from polystack.arena.running.executors import LocalExecutor, keep
from polystack.web.boards.workers import Arguments, Result, Worker, failing_as_agent


class ThreadWorker(Worker):
    def __init__(self, name: str, load: Callable[[], Agent]) -> None:
        self._name = name
        self._load = load
        self._executor = LocalExecutor(1)

    async def run(
        self, job: Callable[Concatenate[Agent, Arguments], Result], *arguments: Arguments.args, **_: Arguments.kwargs
    ) -> Result:
        result: Result = await asyncio.wrap_future(self._executor.start(self._call, job, arguments))
        return result

    def _call(self, job: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        with failing_as_agent(self._name):
            return job(keep(self._name, self._load), *arguments)

    def close(self) -> None:
        self._executor.stop()
