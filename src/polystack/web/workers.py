"""Where agents run: each on a thread of its own, and a user's agent in a process of its own, which can be killed."""

import asyncio
import contextlib
import multiprocessing
import queue
import signal
import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from multiprocessing.connection import Connection
from typing import Any, Concatenate, ParamSpec, TypeVar

from polystack.agents.base import Agent
from polystack.agents.loading import load_agent
from polystack.agents.process import describe_status
from polystack.agents.python import describe_failure
from polystack.errors import AgentError, PolystackError
from polystack.game.rules import Rules
from polystack.web.jobs import warm_up

MOVE_SECONDS = 10.0
STARTUP_SECONDS = 60.0  # for loading a user's agent, and again for its first answer, which may have to compile

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Job = Callable[..., Any]


def _settle(future: Future[Any], work: Callable[[], Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except Exception as error:
            future.set_exception(error)


def in_background(work: Callable[[], Result]) -> Future[Result]:
    """Run on a new thread that, unlike an executor's, never delays the server's exit."""
    future: Future[Result] = Future()
    threading.Thread(target=_settle, args=(future, work), daemon=True).start()
    return future


class _Here:
    """An agent in this process: a built-in one, or the stand-in for a program."""

    def __init__(self, spec: str, rules: Rules) -> None:
        self._spec, self._rules = spec, rules
        self._agent: Agent | None = None

    def call(self, job: Job, arguments: tuple[Any, ...]) -> Any:
        """Whatever goes wrong becomes an `AgentError`."""
        try:
            self._agent = self._agent or load_agent(self._spec, self._rules)
            return job(self._agent, *arguments)
        except AgentError:
            raise
        except PolystackError as error:
            raise AgentError("crash", str(error)) from None
        except (Exception, SystemExit) as error:
            raise AgentError("crash", f"{self._spec} {describe_failure(error)}") from None

    def stop(self) -> None:
        if self._agent:
            self._agent.close()


def _serve_parent(spec: str, rules: Rules, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which then ends this process
    host = _Here(spec, rules)
    with contextlib.suppress(EOFError, OSError):
        while True:
            job, arguments = pipe.recv()
            try:
                pipe.send(host.call(job, arguments))
            except AgentError as fault:
                pipe.send(fault)


class _Apart:
    """An agent in a child process."""

    def __init__(self, spec: str, rules: Rules) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, self._far_end = context.Pipe()
        self._child = context.Process(target=_serve_parent, args=(spec, rules, self._far_end), daemon=True)
        self._spec, self._calls = spec, 0
        self._lock = threading.Lock()  # over starting and ending the child

    def call(self, job: Job, arguments: tuple[Any, ...]) -> Any:
        self._calls += 1
        seconds = STARTUP_SECONDS if self._calls <= 2 else MOVE_SECONDS
        try:
            if self._calls == 1:
                with self._lock, self._far_end:
                    self._child.start()
            self._pipe.send((job, arguments))
            if not self._pipe.poll(seconds):
                self.stop()
                raise AgentError("timeout", f"{self._spec} gave no answer within {seconds:g} s")
            answer = self._pipe.recv()
        except (EOFError, OSError):
            self.stop(grace=1)
            raise AgentError("crash", f"{self._spec} {describe_status(self._child.exitcode or 0)}") from None
        if isinstance(answer, AgentError):
            raise answer
        return answer

    def stop(self, grace: float = 0) -> None:
        with self._lock:
            self._far_end.close()  # so that a child that has not started never will
            if self._child.pid is not None:
                self._child.join(grace)
                self._child.kill()
                self._child.join()


class Worker:
    """Runs jobs on one agent, one at a time. Every failure is an `AgentError`."""

    def __init__(self, spec: str, rules: Rules, *, apart: bool) -> None:
        self.spec = spec
        self._host = (_Apart if apart else _Here)(spec, rules)
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        in_background(self._work)

    def _work(self) -> None:
        while job := self._jobs.get():
            job()
        self._host.stop()  # once more, for an agent that was still loading when it was first stopped

    async def run(
        self, job: Callable[Concatenate[Agent, Arguments], Result], *arguments: Arguments.args, **_: Arguments.kwargs
    ) -> Result:
        future: Future[Result] = Future()
        self._jobs.put(partial(_settle, future, partial(self._host.call, job, arguments)))
        return await asyncio.wrap_future(future)

    async def ready(self) -> None:
        await self.run(warm_up)

    def close(self) -> None:
        """Free the agent, even in the middle of a job, without waiting."""
        self._jobs.put(None)
        in_background(self._host.stop)
