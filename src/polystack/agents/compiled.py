"""Agents whose choice is a policy that the kernels run."""

import threading
from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import Any

from polystack.agents.base import Agent
from polystack.agents.bulk import BulkProgress, ManyGames
from polystack.checks import instance_of
from polystack.errors import AgentError
from polystack.game.board import Board
from polystack.game.engine import empty_states, tables_for
from polystack.game.figures import UNFINISHED, blank_records, fill_record
from polystack.game.game import MAX_SEED, Game, choose_seed
from polystack.game.moves.explanation import Explanation
from polystack.game.moves.forms import AnyMove, Move
from polystack.game.moves.packed import actions_in, any_move_of, move_of, new_log
from polystack.game.position import Position, check_position, write_position
from polystack.game.rules import Rules, other_rules_error, piece_number
from polystack.kernels.core.layout import Array, Scratch, State, Tables, new_scratch
from polystack.kernels.core.policy import Policy
from polystack.kernels.learning.splitting import choose_all
from polystack.kernels.policies import loop

_NO_LOG = new_log()


class Workspace(threading.local):
    """What the kernels read and write for an agent. Each thread gets its own, so threads can share the agent."""

    def __init__(self, new_policy: Callable[[], Policy], for_games: Callable[[Policy], Policy], rules: Rules) -> None:
        self.policy = new_policy()  # chooses from a board and a piece alone
        self.game_policy = for_games(self.policy)  # also uses whatever else the rules show
        self.tables = tables_for(rules)
        self.scratch = new_scratch(self.tables)
        self.seed = choose_seed(None)  # of the game that the agent has joined; a random policy draws from it
        self._rules = rules
        self._states = empty_states(rules, 2)
        self.state: State = self._states[0]
        self._record = blank_records(range(1))

    def state_of(self, position: Position) -> State:
        """A copy of a checked position for the kernels, good until the next call."""
        self._states[0] = position.board.state
        write_position(self.state, position, self._rules)
        return self.state

    def play(self, policy: Policy, seed: int, log: Array) -> int:
        """Play on from the state until the log is full or the board overflows, and return the moves made."""
        self._record["seed"] = seed
        _, made = loop.play_games(
            policy, self._states, self.tables, self.scratch, self._record, MAX_SEED, len(log), log
        )
        return made

    def action_in(self, policy: Policy, position: Position) -> int:
        """The policy's move, given only what the position shows. The scratch keeps what it weighed."""
        state = self.state_of(position)
        state["preview"] = len(position.queue)
        state["over"] = 0
        log = new_log(1)
        self.play(policy, self.seed, log)
        return actions_in(log)[0]


class CompiledGames(ManyGames):
    """Plays one game after another, in one call of a kernel."""

    def __init__(self, policy: Policy, tables: Tables, scratch: Scratch, rules: Rules, start: Position | None) -> None:
        super().__init__(rules, start)
        self._policy = policy
        self._tables = tables
        self._scratch = scratch
        self._states = empty_states(rules, 2)  # the game in play, and the start
        self._states[:] = self._start

    def play(self, games: Array, moves: int) -> BulkProgress:
        states = self._states
        placed_at_start = self._start["pieces"][0]
        placed_before = states["pieces"][0] - placed_at_start
        try:
            finished, made = loop.play_games(
                self._policy, states, self._tables, self._scratch, games, self._limit, moves, _NO_LOG
            )
        except AgentError as fault:  # from a user's scorer
            finished = int((games["end"] == UNFINISHED).argmax()) + 1
            fill_record(games[finished - 1], states[0], fault.verdict)
            states[0] = states[1]
            made = int((games["pieces"][:finished] - placed_at_start).sum() - placed_before)
            return BulkProgress(finished, made, {int(games["seed"][finished - 1]): str(fault)})
        if finished < len(games) and states["pieces"][0] > placed_at_start:
            fill_record(games[finished], states[0], None)
        return BulkProgress(finished, made, {})

    def choose_all(self, states: Array, actions: Array) -> None:
        choose_all(self._policy, states, self._tables, self._scratch, actions)


class CompiledAgent(Agent):
    """Kernels do not check their indices, so every board is checked against the rules that the policy was made for."""

    runs_in_kernels = True
    errors_are_faults = False

    def __init__(self, name: str, rules: Rules) -> None:
        super().__init__(name, rules)
        self._made_for = rules
        self.workspace = Workspace(self._new_policy, self._policy_for_games, rules)

    @abstractmethod
    def _new_policy(self) -> Policy:
        """The policy for one thread."""

    def _policy_for_games(self, policy: Policy) -> Policy:
        """A policy that also uses the preview, the hold and the bag, if the agent does."""
        return policy

    def _fits(self, rules: Rules) -> bool:
        """Whether the policy can read boards of this size. A board carries its own height."""
        return (rules.width, rules.features) == (self._made_for.width, self._made_for.features)

    def _check(self, board: Board, piece: str) -> None:
        rules = instance_of("the board", board, Board).rules
        if rules is self._made_for:
            return
        if not self._fits(rules) or rules.piece(piece).shapes[0].cells != self._made_for.piece(piece).shapes[0].cells:
            raise other_rules_error(self.name, self._made_for, rules)

    def choose(self, board: Board, piece: str) -> Move:
        self._check(board, piece)
        return move_of(self.workspace.action_in(self.workspace.policy, Position(board, piece)))

    def _uses_more_than_the_piece(self, position: Position) -> bool:
        space = self.workspace
        shows_more = bool(position.queue or position.hold or position.bag)
        return shows_more and space.game_policy is not space.policy and self._can_run_games(position.board.rules)

    def decide(self, position: Position) -> AnyMove:
        if not self._uses_more_than_the_piece(check_position(position)):
            return self._within_reach(position, self.choose(position.board, position.piece))
        return any_move_of(self.workspace.action_in(self.workspace.game_policy, position))

    def _within_reach(self, position: Position, move: Move) -> Move:
        """A policy takes every drop to be possible. Where its choice is not, the best of those that are is played."""
        is_out_of_reach = _reach_test(position)
        if not is_out_of_reach(move):
            return move
        ranked = (Move(*candidate.move[:2]) for candidate in self._explain_choice(position).candidates)
        return next(filterfalse(is_out_of_reach, ranked), move)

    def _explain_fully(self, position: Position) -> Explanation:
        return self._explain_choice(position)

    def explain_position(self, position: Position) -> Explanation:
        """It leaves out the drops that are out of reach, unless all are."""
        explanation = super().explain_position(position)
        is_out_of_reach = _reach_test(position)
        kept = [each for each in explanation.candidates if not is_out_of_reach(Move(*each.move[:2]))]
        if len(kept) in (0, len(explanation.candidates)):
            return explanation
        return replace(explanation, candidates=kept) if kept[:2] == explanation.candidates[:2] else Explanation(kept)

    def _can_run_games(self, rules: Rules) -> bool:
        """Whether the game loops, which deal the policy's own pieces, would play by these rules."""
        return self._fits(rules) and rules.pieces == self._made_for.pieces and rules.family.runs_in_kernels

    def load_for_play(self) -> None:
        list(self.play_moves(Game(self._made_for, 0), 1))

    def join_game(self, game: Game) -> None:
        self.workspace.seed = game.seed

    def play_moves(self, game: Game, most: int) -> Iterator[Array]:
        if not (game.follows_seed and self._can_run_games(game.board.rules)):
            yield from super().play_moves(game, most)
            return
        space = self.workspace
        log = new_log(min(most, game.pieces_left))
        state = space.state_of(game.position)
        fault = None
        try:
            made = space.play(space.game_policy, game.seed, log)
        except AgentError as error:  # from a user's scorer
            made = state["pieces"] - game.board.pieces
            fault = error
        game.play_log(log[:made])
        yield log[:made]
        if fault:
            raise fault

    def bulk_player(self, rules: Rules, start: Position | None = None) -> ManyGames | None:
        if not self._can_run_games(rules):
            return None
        return CompiledGames(self.workspace.game_policy, self.workspace.tables, self.workspace.scratch, rules, start)

    def fork_for_worker(self) -> Agent:
        return self

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "workspace"}

    def __setstate__(self, saved: dict[str, Any]) -> None:
        vars(self).update(saved)
        self.workspace = Workspace(self._new_policy, self._policy_for_games, self._made_for)


def _reach_test(position: Position) -> Callable[[Move], bool]:
    """It tells whether a drop of the current piece is out of reach."""
    rules = position.board.rules
    return partial(rules.family.is_out_of_reach, position.board, piece_number(rules, position.piece))
