"""The agents of one Web Worker, and the jobs that it does on them.

Both ends are this same program, so requests and answers travel as pickles. No user's file or code ever makes one.
"""

import pickle
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from polystack.agents.base import Agent
from polystack.agents.learned.shipped import EmptyModelError
from polystack.errors import AgentError
from polystack.web.boards.workers import failing_as_agent

_agents: dict[int, Agent] = {}  # by the number of the worker that each works for


class MissingModel(NamedTuple):
    """The answer to a job whose agent cannot be loaded without this file."""

    path: Path


def answer(request: Any) -> bytes:
    """A request is JavaScript's array of bytes. It holds one of the functions below, with its arguments."""
    function, arguments = pickle.loads(request.to_bytes())
    try:
        return pickle.dumps(function(*arguments))
    except AgentError as fault:
        return pickle.dumps(fault)


def do_job(number: int, name: str, load: Callable[[], Agent], job: Callable[..., Any], *arguments: Any) -> Any:
    with failing_as_agent(name):
        if number not in _agents:
            try:
                _agents[number] = load()
            except EmptyModelError as error:
                return MissingModel(error.path)
        return job(_agents[number], *arguments)


def save_model(path: Path, data: bytes) -> None:
    path.write_bytes(data)


def drop_agent(number: int) -> None:
    _agents.pop(number, None)
