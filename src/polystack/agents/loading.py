"""From the way an agent is named to the agent. Each kind's code is imported only when it is asked for."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from polystack.agents.base import Agent
from polystack.agents.builtin import BUILT_IN
from polystack.agents.learned.agent import LearnedAgent
from polystack.agents.learned.model_file import read_model
from polystack.agents.limits import DEFAULT_LIMITS, Limits
from polystack.agents.linear import LinearAgent
from polystack.errors import InputError, quoted
from polystack.game.board import Board
from polystack.game.rules import Rules

PROGRAM_PREFIX = "cmd:"


class AgentBuilder(Protocol):
    def build_agent(self, rules: Rules) -> Agent: ...


AgentSpec = str | os.PathLike[str] | Agent | AgentBuilder | Callable[[Board, str], Any]


def load_agent(spec: AgentSpec, rules: Rules, *, limits: Limits = DEFAULT_LIMITS) -> Agent:
    """A built-in name, a model or weights file, `module:callable`, `file.py:callable` or `cmd:COMMAND`.

    The library may also pass a function `(board, piece) -> (column, degrees)`, an object with a method
    `build_agent(rules)`, or an `Agent`, which is returned as it is. `limits` holds for `cmd:` programs.
    """
    if isinstance(spec, os.PathLike):
        return _from_file(os.fspath(spec), rules)
    if not isinstance(spec, str):
        return _from_object(getattr(spec, "__name__", type(spec).__name__), rules, spec)
    if spec in BUILT_IN:
        return _built_in(spec, rules)
    if spec.startswith(PROGRAM_PREFIX):
        from polystack.agents.program import ProgramAgent, split_command

        return ProgramAgent(spec, rules, split_command(spec.removeprefix(PROGRAM_PREFIX)), limits)
    if spec.lower().endswith(".py"):
        raise InputError(f"name the function too, as in {spec}:choose, or run it as a program: 'cmd:python3 {spec}'")
    if os.path.exists(spec):  # noqa: PTH110 (`Path` raises on a name that is too long)
        return _from_file(spec, rules)
    source, _, attribute = spec.rpartition(":")
    if source and all(part.isidentifier() for part in attribute.split(".")):
        from polystack.agents.python import import_object

        return _from_object(spec, rules, import_object(source, attribute))
    raise InputError(
        f"there is no agent or file named {quoted(spec, 300)}; the built-in agents are {', '.join(BUILT_IN)}"
    )


def _built_in(name: str, rules: Rules) -> Agent:
    entry = BUILT_IN[name]
    if rules.name not in entry.plays:
        raise InputError(f"the agent {name} plays {' and '.join(entry.plays)}, not {rules.name}")
    return entry.build(rules)


def _from_file(name: str, rules: Rules) -> Agent:
    from polystack.agents.weights_file import read_weights

    path = Path(name)
    if _is_model(path):
        return LearnedAgent(name, rules, read_model(path, rules))
    weights = read_weights(path)
    try:
        return LinearAgent(name, rules, weights)
    except InputError as error:
        raise InputError(f"weights file {name}: {error}") from None


def _is_model(path: Path) -> bool:
    """Models are zip archives. A pipe is not looked into, since that would use up its start."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return file.read(2) == b"PK"
    except OSError:
        pass  # reading it as weights will name the cause
    return False


def _from_object(name: str, rules: Rules, target: Any) -> Agent:
    from polystack.agents.python import agent_from_object

    if not isinstance(target, Agent):
        return agent_from_object(name, rules, target)
    if target.rules != rules:
        raise InputError(f"the agent {target.name} was made for other rules ({target.rules}); load it for {rules}")
    return target
