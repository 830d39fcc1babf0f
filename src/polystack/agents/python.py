"""Agents that users write in Python: `function(board, piece) -> (column, degrees)`."""

import hashlib
import importlib
import inspect
import random
import sys
import sysconfig
import threading
import traceback
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from types import ModuleType
from typing import Any, TextIO

import numpy as np

from polystack.agents.base import Agent
from polystack.errors import AgentError, IllegalMoveError, InputError, PolystackError, printable
from polystack.files import read_bytes
from polystack.game.board import Board
from polystack.game.moves import Move, action_of, move_of
from polystack.game.rules import Rules

MoveFunction = Callable[[Board, str], Any]

_SOURCE_LIMIT = 1 << 26
_OURS = (str(Path(__file__).parents[1] / "_")[:-1], "<frozen")
_LIBRARIES = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


class _Diversion:
    """Sends `print` to standard error for as long as any thread is in a user's code."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._usual: TextIO = sys.stdout

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._usual, sys.stdout = sys.stdout, sys.stderr
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                sys.stdout = self._usual


_printing_to_stderr = _Diversion()


class PythonAgent(Agent):
    """Calls a function with a copy of the board, which it may change as it likes."""

    def __init__(self, name: str, rules: Rules, function: MoveFunction) -> None:
        super().__init__(name, rules)
        self.function = function

    def choose(self, board: Board, piece: str) -> Move:
        copy, shapes, has_answered = board.copy(), self.rules.piece(piece), False
        try:
            with _printing_to_stderr:
                answer, has_answered = self.function(copy, piece), True
                return move_of(action_of(answer, shapes, self.rules.width))  # a lazy answer runs their code here
        except (Exception, SystemExit) as error:
            if has_answered and isinstance(error, IllegalMoveError):
                reason = f"returned an illegal move{_definition(self.function)}: {printable(str(error))}"
                raise AgentError("illegal", f"{self._turn(board, piece)} {reason}") from None
            raise AgentError("crash", f"{self._turn(board, piece)} {describe_failure(error)}") from error

    def _turn(self, board: Board, piece: str) -> str:
        return f"move {board.pieces + 1}, piece {piece}: {self.name}"


def _definition(function: MoveFunction) -> str:
    code = getattr(function, "__code__", None)
    return f" ({code.co_filename}, line {code.co_firstlineno})" if code else ""


def describe_failure(error: BaseException) -> str:
    """What a user's code did, and on which line of their own: "raised KeyError: 3 (bot.py, line 7: ...)"."""
    if isinstance(error, SyntaxError) and error.filename:
        return printable(f"has a syntax error: {error.msg} ({error.filename}, line {error.lineno})")
    if isinstance(error, SystemExit):
        what = f"called sys.exit({error.code!r:.200})"
    else:
        what = f"raised {''.join(traceback.format_exception_only(error)).strip():.1000}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if not frame.filename.startswith(_OURS)]
    frames = [frame for frame in frames if not frame.filename.startswith(_LIBRARIES)] or frames[:1]
    if not frames:
        return printable(what)
    last = frames[-1]
    return printable(f"{what} ({last.filename}, line {last.lineno}{f': {last.line:.200}' if last.line else ''})")


def agent_from_object(name: str, rules: Rules, target: Any) -> Agent:
    """The agent for a move function, or for an object with a method `build_agent(rules) -> Agent`."""
    if hasattr(target, "build_agent"):
        return _build(name, rules, target)
    if not callable(target):
        raise InputError(f"the agent {name} must be a function (board, piece) -> (column, degrees), not {target!r:.60}")
    try:
        inspect.signature(target).bind("board", "piece")
    except TypeError:
        hint = "to rate one afterstate instead, decorate it with @polystack.scorer"
        raise InputError(f"the agent {name} must take two arguments, (board, piece); {hint}") from None
    except ValueError:  # compiled functions may have no signature to check
        pass
    return PythonAgent(name, rules, target)


def _build(name: str, rules: Rules, builder: Any) -> Agent:
    try:
        with _printing_to_stderr:
            agent = builder.build_agent(rules)
    except PolystackError:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f"cannot build the agent {name}: it {describe_failure(error)}") from error
    if not isinstance(agent, Agent):
        raise InputError(f"build_agent of {name} must return an Agent, not {agent!r:.60}")
    agent.name = name
    return agent


def import_object(source: str, attribute: str) -> Any:
    """What `module:attribute` or `file.py:attribute` names. A file is run afresh each time."""
    path = Path(source) if source.lower().endswith(".py") else None
    code = read_bytes(path, "Python file", _SOURCE_LIMIT) if path else b""
    try:
        with _printing_to_stderr:
            module = _run_file(path, code) if path else _import(source)
    except (Exception, SystemExit) as error:
        if not path and isinstance(error, ModuleNotFoundError) and f"{source}.".startswith(f"{error.name}."):
            raise InputError(f"there is no module named {source}; for a file, write FILE.py:{attribute}") from None
        raise InputError(f"cannot load {source}: it {describe_failure(error)}") from error
    try:
        return reduce(getattr, attribute.split("."), module)
    except AttributeError:
        own = [name for name, value in vars(module).items() if getattr(value, "__module__", "") == module.__name__]
        raise InputError(f"{source} has no {attribute!r}; it defines {', '.join(own) or 'no function'}") from None


def _look_in(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))  # last, so that a user's `random.py` hides nothing that we import later
    importlib.invalidate_caches()


def _import(name: str) -> ModuleType:
    _look_in(Path.cwd())
    return importlib.import_module(name)


def _run_file(path: Path, code: bytes) -> ModuleType:
    place = path.resolve()
    _look_in(place.parent)
    module = ModuleType(f"polystack_agent_{hashlib.sha256(bytes(place)).hexdigest()[:12]}")
    module.__file__ = str(place)
    sys.modules[module.__name__] = module  # dataclasses and pickle look a class's module up here
    exec(compile(code, str(path), "exec"), vars(module))
    return module


def seed_randomness(seed: int) -> None:
    """Make an agent that uses the global generators play a game the same way on any worker."""
    scrambled = int.from_bytes(hashlib.sha256(b"agent %d" % seed).digest()[:4])
    random.seed(scrambled)
    np.random.seed(scrambled)
