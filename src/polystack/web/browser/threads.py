"""An agent at work for the page, in another Web Worker than the session's."""

import asyncio
import pickle
from collections.abc import Awaitable, Callable
from itertools import count
from typing import Any, Concatenate

from polystack.agents.base import Agent
from polystack.errors import AgentError
from polystack.web.boards.workers import Arguments, Result, Worker
from polystack.web.browser import host

# These come from JavaScript, and give a byte array, or else None for a file that cannot be had.
Exchange = Callable[[bytes], Awaitable[Any]]
Download = Callable[[str], Awaitable[Any]]

_numbers = count()


class AgentThread:
    """A Web Worker that runs `host`. Requests wait here and not there, so that a cancelled one is never started."""

    def __init__(self, exchange: Exchange) -> None:
        self.agents = 0
        self._exchange = exchange
        self._turn = asyncio.Lock()

    async def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        request = pickle.dumps((function, arguments))
        await self._turn.acquire()
        answering = asyncio.ensure_future(self._exchange(request))
        answering.add_done_callback(lambda _: self._turn.release())
        answer = pickle.loads((await asyncio.shield(answering)).to_bytes())
        if isinstance(answer, AgentError):
            raise answer
        return answer


class BrowserWorker(Worker):
    """It takes the thread that has the fewest agents. A job that has begun cannot be stopped, but each is short."""

    def __init__(self, threads: list[AgentThread], download: Download, name: str, load: Callable[[], Agent]) -> None:
        self._name = name
        self._load = load
        self._number = next(_numbers)
        self._download = download
        self._thread = min(threads, key=lambda thread: thread.agents)
        self._thread.agents += 1
        self._closing: asyncio.Task[None] | None = None

    async def run(
        self, job: Callable[Concatenate[Agent, Arguments], Result], *arguments: Arguments.args, **_: Arguments.kwargs
    ) -> Result:
        while True:
            answer: Result = await self._thread.call(host.do_job, self._number, self._name, self._load, job, *arguments)
            if not isinstance(answer, host.MissingModel):
                return answer
            data = await self._download(answer.path.name)
            if data is None:
                raise AgentError("crash", f"the model of {self._name} could not be fetched; it needs a connection once")
            await self._thread.call(host.save_model, answer.path, data.to_bytes())

    def close(self) -> None:
        if not self._closing:
            self._thread.agents -= 1
            self._closing = asyncio.create_task(self._thread.call(host.drop_agent, self._number))
