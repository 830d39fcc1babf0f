"""What every agent can do."""

import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from polystack.game.board import Board
from polystack.game.moves import Move, move_of
from polystack.game.rules import Rules, piece_number
from polystack.game.tables import empty_states, tables_for
from polystack.kernels.layout import State, new_scratch
from polystack.kernels.policy import Policy, decide
from polystack.kernels.sweep import LOSING


class Candidate(NamedTuple):
    move: Move
    values: dict[str, float]  # what ranked it, the weightiest first


@dataclass(frozen=True)
class Explanation:
    """The placements that an agent weighed, its choice first, and the value that set the first two apart."""

    candidates: list[Candidate]
    decided_by: str | None = None


class Agent(ABC):
    """Chooses moves under one rule set, for one game at a time. Use it in a `with` block, or call `close`."""

    def __init__(self, name: str, rules: Rules) -> None:
        self.name = name
        self.rules = rules

    @abstractmethod
    def choose(self, board: Board, piece: str) -> Move:
        """A legal move, or else an `AgentError`. The board is left as it is."""

    def explain(self, board: Board, piece: str) -> Explanation:
        """The move that `choose` gives, with the reasons if the agent can tell them."""
        return Explanation([Candidate(self.choose(board, piece), {})])

    def end_game(self) -> None:  # noqa: B027
        """Forget the game in progress. The next move asked for belongs to a new one."""

    def close(self) -> None:
        """Free whatever the agent holds."""
        self.end_game()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Agent {self.name}: {self.rules}>"


class CompiledAgent(Agent):
    """An agent that the compiled loops can run. It serves one thread; `fork` gives one for another."""

    def __init__(self, name: str, rules: Rules, policy: Policy) -> None:
        super().__init__(name, rules)
        self.policy = policy
        self.dice = secrets.randbits(64)  # the random stream that `choose` gives the policy
        self.tables = tables_for(rules)
        self.scratch = new_scratch(self.tables)
        self._states = empty_states(rules)

    def fork(self) -> Self:
        """A twin that shares what is only read."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        CompiledAgent.__init__(twin, self.name, self.rules, self._fork_policy())
        return twin

    def _fork_policy(self) -> Policy:
        return self.policy

    def state_of(self, board: Board) -> State:
        """A copy of the board for the kernels, good until the next call."""
        self._states[0] = board._state
        self._states["dice"] = self.dice
        return self._states[0]

    def choose(self, board: Board, piece: str) -> Move:
        number = piece_number(self.rules, piece)
        return move_of(decide(self.policy, self.state_of(board), number, self.tables, self.scratch))

    def _ranked_lanes(self, board: Board, piece: str) -> list[int]:
        """The lanes that the last choice scored, best first."""
        scores = self.scratch.scores[: len(board.legal_moves(piece))]
        order: list[int] = np.argsort(-scores, kind="stable").tolist()
        return [lane for lane in order if scores[lane] > LOSING] or order[:1]
