"""What every agent can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from typing import Any, NamedTuple, Self

from polystack.agents.bulk import ManyGames
from polystack.agents.failures import describe_failure, name_move
from polystack.agents.identity import Identity, identity_of_code
from polystack.agents.pricing import Price, price_by_explanation
from polystack.agents.usage import Usage
from polystack.errors import AgentError, IllegalMoveError
from polystack.game.board import Board
from polystack.game.game import Game
from polystack.game.movement import placement_for
from polystack.game.moves.explanation import Candidate, Explanation, as_explanation, with_every_move
from polystack.game.moves.forms import AnyMove, Move, Placement
from polystack.game.moves.packed import any_move_of, placement_of
from polystack.game.position import Position, action_for
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array
from polystack.text import phrase

DialogueListener = Callable[[str, str], None]  # is called with a mark for who spoke, and the text


class Parameters(NamedTuple):
    """The weights of features, and the model, if any, that chooses among the placements that they rank highest."""

    weights: Mapping[str, float]
    model: Any = None  # a `learned.model.Model`


class GradedFile(NamedTuple):
    """The source file that a submission's program starts from, by its path in what was handed in."""

    name: str
    others: tuple[str, ...] = ()  # the other files that could have been the program

    @property
    def reason(self) -> str:
        """Why this file was chosen. It is empty if there was no choice."""
        if not self.others:
            return ""
        others = ", ".join([*self.others[:5], "..."] if self.others[5:] else self.others)
        return phrase(
            "It was chosen over {others}: the program is the newest file that answers the protocol.", others=others
        )


class Agent(ABC):
    """Chooses moves under one rule set, for one game at a time. Use it in a `with` block, or call `close`."""

    def __init__(self, name: str, rules: Rules) -> None:
        self.name = name
        self.rules = rules

    @abstractmethod
    def choose(self, board: Board, piece: str) -> Move:
        """A legal move, or else an `AgentError`. The board is left as it is."""

    def decide(self, position: Position) -> AnyMove:
        """The move in a game. Override this to use the preview, the hold or the bag."""
        return self.choose(position.board, position.piece)

    def explain(self, board: Board, piece: str, *, every_move: bool = False) -> Explanation:
        """The move that `choose` gives, with the reasons if the agent can tell them.

        With `every_move`, all the legal moves are listed, and an agent that looks ahead values them at one depth.
        """
        if not every_move:
            return self._explain_choice(Position(board, piece))
        explanation = self._explain_fully(Position(board, piece))
        moves = board.legal_moves(piece)
        # Where the legal moves are placements, a straight drop is named by the placement that it reaches.
        if not moves or isinstance(moves[0], Placement):
            placed = [Candidate(placement_for(board, piece, move), values) for move, values in explanation.candidates]
            explanation = replace(explanation, candidates=placed)
        return with_every_move(explanation, board.rules.piece(piece), moves)

    def on_start(self, board: Board) -> None:  # noqa: B027
        """Hear that a game begins, or that the agent takes one over, on this board."""

    def on_move(self, piece: str, placement: Placement) -> None:  # noqa: B027
        """Hear where a piece came to rest."""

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

    # The members below are how polystack runs an agent. They are not part of the library. The defaults suit a subclass.

    runs_in_kernels = False
    games_at_once = 1  # how many games its `bulk_player` needs for its full speed
    is_program = False
    can_join_mid_game = True
    errors_are_faults = True  # whether any exception from `decide` loses the game, or only an `AgentError`
    _import_scope: AbstractContextManager[None] = nullcontext()
    dialogue_listener: DialogueListener | None = None  # hears the lines that pass to and from a program
    exit_remark: str | None = None  # what was untidy about how a program left its last game
    build_log = ""  # what the compiler printed, for a submission
    graded: GradedFile | None = None  # the file that was taken as a submission's program
    usage: Usage | None = None  # what the agent's process, if it has one, used in the last game

    def use_import_scope(self, scope: AbstractContextManager[None]) -> None:
        """Run the agent's code within this context, where its imports find its own modules."""
        self._import_scope = scope

    def load_for_play(self) -> None:  # noqa: B027
        """Do now the slow things that the first move would otherwise wait for."""

    def join_game(self, game: Game) -> None:
        """Get ready to play this game on from where it stands."""
        self._call_user_code("at the start of the game", self.on_start, game.board)

    def play_moves(self, game: Game, most: int) -> Iterator[Array]:
        """Make from 1 to `most` moves in a game that is not over, and yield their log. A fault comes after the log.

        An agent that gives up makes no move, and leaves the game over.
        """
        position = game.position
        when = name_move(position)
        log = game.play_action(self.action_in(position))
        yield log
        self.hear_move(when, game.board.rules.letters[log[0, 0]], placement_of(log[0]))

    def hear_move(self, when: str, piece: str, placement: Placement) -> None:
        self._call_user_code(when, self.on_move, piece, placement)

    def action_in(self, position: Position) -> int:
        """What `decide` gives, checked, as the kernels number it."""
        answer = self._call_user_code(name_move(position), self.decide, position)
        return self._checked_action(answer, position)

    def _checked_action(self, move: Any, position: Position) -> int:
        try:
            return action_for(position, move)
        except IllegalMoveError as error:
            raise AgentError(
                "illegal", f"{name_move(position)}: {self.name} returned an illegal move: {error}"
            ) from None

    def _explain_choice(self, position: Position) -> Explanation:
        """The moves that the agent weighs in play, with its choice."""
        return as_explanation(self.choose(position.board, position.piece))

    def _explain_fully(self, position: Position) -> Explanation:
        """All the moves that the agent can value, with values that can be compared.

        A user's `explain` does not see the whole position, so it counts only where it agrees with their `decide`.
        """
        if type(self).decide is Agent.decide:
            return self.explain(position.board, position.piece)
        decided = as_explanation(self.decide(position))
        if decided.candidates[0].values or type(self).explain is Agent.explain:
            return decided
        explained = as_explanation(self.explain(position.board, position.piece))
        return explained if tuple(explained) == tuple(decided) else decided

    def explain_position(self, position: Position) -> Explanation:
        """What `_explain_fully` gives, with every move checked. The page and reviews use this."""
        when = name_move(position)
        copy = position._replace(board=position.board.copy())
        explanation = as_explanation(self._call_user_code(when, self._explain_fully, copy))
        if not 0 <= explanation.choice_rank < len(explanation.candidates):
            raise AgentError("malformed", f"{when}: {self.name} gave an explanation without its choice")
        checked = [
            Candidate(any_move_of(self._checked_action(move, position)), values)
            for move, values in explanation.candidates
        ]
        return replace(explanation, candidates=checked)

    def price_move(self, position: Position, played: Placement) -> Price:
        """How much worse than its own choice the agent finds a placement."""
        return price_by_explanation(self.name, self.explain_position(position), position, played)

    def _call_user_code(self, when: str, method: Callable[..., Any], *arguments: Any) -> Any:
        try:
            with self._import_scope:
                return method(*arguments)
        except (Exception, SystemExit) as error:
            if isinstance(error, AgentError) or not self.errors_are_faults:
                raise
            raise AgentError("crash", f"{when}: {self.name} {describe_failure(error)}") from error

    def bulk_player(self, rules: Rules, start: Position | None = None) -> ManyGames | None:
        """A way to play many games at once, each from `start` or an empty board, if there is one. It serves one thread."""
        return None

    def fork_for_worker(self) -> "Agent | None":
        """An agent that plays like this one while other threads use theirs; None if there can be no such thing."""
        return None

    def risk_estimator(self) -> Any:
        """A learned agent whose net tells how dangerous a board is for this one, if it has one."""
        return None

    def parameters_for_export(self) -> Parameters | None:
        """The numbers from which another program can play as this agent does, if there are such."""
        return None

    def stored_identity(self) -> Identity:
        """What a result store keeps, to tell later whether this is still the agent that played."""
        return identity_of_code(self)
