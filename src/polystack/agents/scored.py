"""Agents that run a user's scoring function inside the compiled loops."""

import inspect
import re
from collections.abc import Callable
from typing import Any

from polystack.agents.base import Agent
from polystack.agents.compiled import CompiledAgent
from polystack.agents.identity import Identity, identity_of_code
from polystack.errors import AgentError, InputError
from polystack.game.board import Board
from polystack.game.explanation import Explanation
from polystack.game.moves import Move
from polystack.game.position import Position
from polystack.game.rules import Rules
from polystack.kernels.policies.scored import CompiledScore, CompileError, Scored
from polystack.text import printable


class Scorer:
    """A function that rates one afterstate. It can be named wherever an agent can."""

    def __init__(self, function: Callable[[Any], float]) -> None:
        source = getattr(function, "py_func", function)
        if not inspect.isfunction(source):
            raise InputError(f"a scorer is made from a function, not from {function!r:.60}")
        try:
            inspect.signature(source).bind(None)
        except TypeError:
            raise InputError(f"the scorer {source.__name__} must take one argument, an afterstate") from None
        self.function = function
        self.__name__ = source.__name__
        self._compiled: dict[bool, CompiledScore] = {}  # by whether rows clear

    def build_agent(self, rules: Rules) -> Agent:
        """The agent that makes the move with the highest score, of those that do not lose."""
        return ScoredAgent(self.__name__, rules, self)

    def compiled_for(self, rules: Rules) -> CompiledScore:
        if rules.clears not in self._compiled:
            try:
                self._compiled[rules.clears] = CompiledScore(self.function, rules.clears, self._complain)
            except CompileError as error:
                reason = _shorten(str(error), rules)
                raise InputError(f"Numba cannot compile the scorer {self.__name__}. {reason}") from None
        return self._compiled[rules.clears]

    def _complain(self, error: Exception | None) -> None:
        code = self.function.__code__
        what = "returned NaN" if error is None else f"raised {type(error).__name__}: {error!s:.1000}"
        raise AgentError(
            "crash", printable(f"the scorer {self.__name__} ({code.co_filename}, line {code.co_firstlineno}) {what}")
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return Scorer, (self.function,)  # machine code stays in its process

    def __repr__(self) -> str:
        return f"<Scorer {self.__name__}>"


def scorer(function: Callable[[Any], float]) -> Scorer:
    """Make `function(afterstate) -> number` an agent that runs inside the compiled loop. Use it as a decorator.

    The afterstate has an attribute for each name in `Rules.features`, `heights[column]` and, where rows clear,
    `cells[row, column]`. The function may be plain Python that Numba can compile, or already have `@numba.njit`.
    """
    return Scorer(function)


def _shorten(complaint: str, rules: Rules) -> str:
    """Numba's words and the line that it points at, without its colours and the names of its passes."""
    lines = re.sub(r"\x1b\[[0-9;]*m", "", complaint).splitlines()
    said = (line for line in lines if line.strip() and not line.lstrip().startswith(("Failed in ", "During: ")))
    kept = "\n".join(dict.fromkeys(said))  # it often quotes the same source twice
    if wrong := re.search(r"Unknown attribute ('\w+') of type (Tower)?Afterstate.*", kept):
        names = ", ".join((*rules.features, "heights", "cells") if rules.clears else (*rules.features, "heights"))
        return kept.replace(wrong[0], f"An afterstate of the {rules.name} rules has no {wrong[1]}; it has {names}.")
    return kept


class ScoredAgent(CompiledAgent):
    """Compares scores in double precision. A tie goes to the first of the legal moves."""

    def __init__(self, name: str, rules: Rules, source: Scorer) -> None:
        self.function = source.function
        self._scorer = source  # the policy holds only the address of machine code, which this keeps alive
        super().__init__(name, rules)

    def _new_policy(self) -> Scored:
        return self._scorer.compiled_for(self._made_for).new_policy(self._made_for.width, self._made_for.height or 0)

    def _for_board(self, board: Board, piece: str) -> "ScoredAgent":
        """The cells that a scorer is given have the board's height, so another height takes another policy."""
        self._check(board, piece)
        if board.rules.height == self._made_for.height:
            return self
        return ScoredAgent(self.name, self._made_for.replace(height=board.rules.height), self._scorer)

    def _can_run_games(self, rules: Rules) -> bool:
        return super()._can_run_games(rules) and rules.height == self._made_for.height

    def choose(self, board: Board, piece: str) -> Move:
        return CompiledAgent.choose(self._for_board(board, piece), board, piece)

    def stored_identity(self) -> Identity:
        return identity_of_code(self.function)

    def _explain_choice(self, position: Position) -> Explanation:
        """The reasons are the features that the function names."""
        board, piece = position.board, position.piece
        agent, after = self._for_board(board, piece), board._drops(piece)
        agent.choose(board, piece)
        named = [name for name in self.function.__code__.co_names if name in board.rules.features]
        return after.explain(agent.workspace.policy.scores[: len(after)], **{name: after[name] for name in named})
