"""Agents that are a function of many boards at once, such as a neural network."""

from collections.abc import Callable, Mapping
from functools import partial
from pkgutil import resolve_name
from typing import Any

import numpy as np

from polystack.agents.base import Agent
from polystack.agents.bulk import ManyGames
from polystack.agents.failures import describe_failure, name_move
from polystack.agents.identity import Identity, identity_of_code
from polystack.agents.python.functions import printing_to_stderr
from polystack.agents.side_by_side import GAMES_AT_ONCE, GamesSideBySide
from polystack.errors import AgentError, InputError
from polystack.game.board import Board
from polystack.game.engine import empty_states
from polystack.game.moves.explanation import Candidate, Explanation, as_explanation, rank_candidates
from polystack.game.moves.forms import AnyMove, Move
from polystack.game.observations.drops import check_observation, observer_for
from polystack.game.observations.placements import NOT_LEGAL, PositionObserver, nearest_move
from polystack.game.position import Position, check_position, write_position
from polystack.game.rules import Rules, describe_apart, other_rules_error
from polystack.kernels.core.layout import Array
from polystack.text import shown

BatchFunction = Callable[[dict[str, Array]], Any]


class Batched:
    """A function of many boards. It can be named wherever an agent can."""

    def __init__(self, function: BatchFunction, observation: str, *, name: str, made_for: Rules | None = None) -> None:
        self.function = function
        self.observation = check_observation(observation)
        self.__name__ = name
        self._made_for = made_for

    def build_agent(self, rules: Rules) -> Agent:
        if self._made_for and not _shows_as_much(rules, self._made_for):
            ours, theirs = describe_apart(self._made_for, rules)
            raise InputError(f"{self.__name__} was trained under other rules ({ours}), not {theirs}")
        agent: Agent = resolve_name(rules.family.batched_agent)(self.__name__, rules, self)
        return agent

    def __repr__(self) -> str:
        return f"<Batched {self.__name__}: {self.observation}>"


def _what_is_shown(rules: Rules) -> tuple[Any, ...]:
    family = rules.family.batched_agent, rules.family.observed
    return *family, rules.width, rules.height, rules.pieces, rules.preview, rules.hold, rules.has_bag


def _shows_as_much(rules: Rules, others: Rules) -> bool:
    """A fight shows all that the game for one does."""
    observers = (resolve_name(each.family.observer) for each in (rules, others))
    return _what_is_shown(rules) == _what_is_shown(others) and issubclass(*observers)


def batched(function: BatchFunction, observation: str = "afterstates") -> Batched:
    """Make an agent of `function(observations)`, which is given many games at once. It serves as a decorator too.

    `observations` is what a vector environment with this `observation` gives, and `action_mask`. The function returns
    an action for each game, or else `scores[game, action]`, of which the highest within the mask is played.
    """
    if not callable(function):
        raise InputError(f"a batched agent is made from a function of the observations, not from {shown(function, 60)}")
    return Batched(function, observation, name=getattr(function, "__name__", type(function).__name__))


class BatchedAgent(Agent):
    games_at_once = GAMES_AT_ONCE

    def __init__(self, name: str, rules: Rules, source: Batched) -> None:
        super().__init__(name, rules)
        self.function = source.function
        self._observer = observer_for(rules, source.observation)

    def choose(self, board: Board, piece: str) -> Move:
        return Move(*self.decide(Position(board, piece))[:2])

    def decide(self, position: Position) -> AnyMove:
        states = self._states_of(position)
        answer = self._answer_in(position, states)
        return self._observer.moves(states, np.array([answer.argmax() if answer.ndim else answer]))[0]

    def _answer_in(self, position: Position, states: Array) -> Array:
        beyond = self._observer.observe_beyond(states, position)
        answer: Array = self._for_one(position, partial(self._answer, beyond=beyond), states)[0]
        return answer

    def _for_one(self, position: Position, method: Callable[[Any], Any], argument: Any) -> Any:
        try:
            return method(argument)
        except AgentError as fault:
            raise AgentError(fault.verdict, f"{name_move(position)}: {fault}") from fault.__cause__

    def _states_of(self, position: Position) -> Array:
        rules = self._observer.rules
        if _what_is_shown(check_position(position).board.rules) != _what_is_shown(rules):
            raise other_rules_error(self.name, rules, position.board.rules)
        if len(position.queue) < rules.preview or (rules.has_bag and not position.bag):
            raise InputError(f"{self.name} needs all that its rules show; call `decide` with a game's position")
        states = empty_states(rules)
        states[0] = position.board.state
        write_position(states[0], position, rules)
        return states

    def flat_actions(self, states: Array) -> Array:
        """An environment's action for each state, within range."""
        answer = self._answer(states)
        return answer if answer.ndim == 1 else answer.argmax(axis=1)

    def _answer(self, states: Array, beyond: Mapping[str, Array] = {}) -> Array:
        return self._ask(self._observer.observe(states) | dict(beyond), self._observer.masks(states).view(bool))

    def _ask(self, observations: dict[str, Array], allowed: Array) -> Array:
        """The function's answer: actions, or else scores that are -inf for each action that is not to be played."""
        if "loses" in observations:
            safe = allowed & (observations["loses"] == 0)
            playable = np.where(safe.any(axis=1, keepdims=True), safe, allowed)
        else:
            playable = allowed.copy()
        try:
            with printing_to_stderr, self._import_scope:
                answer = np.asarray(self.function(observations | {"action_mask": allowed}))
        except (Exception, SystemExit) as error:
            raise AgentError("crash", f"{self.name} {describe_failure(error)}") from error
        if answer.shape == (len(allowed),) and answer.dtype.kind in "iu":
            return self._checked_actions(answer, allowed.shape[1])
        if answer.shape == playable.shape and answer.dtype.kind in "biuf":
            return self._checked_scores(answer, playable)
        expected = f"{len(allowed)} whole numbers, or scores of shape {playable.shape}"
        raise AgentError("malformed", f"{self.name} returned {answer.dtype} of shape {answer.shape}, not {expected}")

    def _checked_actions(self, actions: Array, count: int) -> Array:
        if len(wrong := actions[(actions < 0) | (actions >= count)]):
            raise AgentError("illegal", f"{self.name} returned the action {wrong[0]}; they go from 0 to {count - 1}")
        return actions.astype(np.int64)

    def _checked_scores(self, scores: Array, playable: Array) -> Array:
        scores = scores if scores.dtype.kind == "f" else scores.astype(np.float64)
        masked: Array = np.where(playable, np.maximum(scores, np.finfo(scores.dtype).min), -np.inf)
        if np.isnan(masked).any():
            raise AgentError("crash", f"{self.name} returned NaN as a score")
        return masked

    def _explain_choice(self, position: Position) -> Explanation:
        states = self._states_of(position)
        answer = self._answer_in(position, states)
        choices = np.flatnonzero(answer > -np.inf) if answer.ndim else answer.reshape(1)
        moves = self._observer.moves(states.repeat(len(choices)), choices)
        if not (answer.ndim and moves):
            return as_explanation(moves[0] if moves else self.decide(position))
        return _ranked(moves, answer[choices].tolist())

    _explain_fully = _explain_choice

    def bulk_player(self, rules: Rules, start: Position | None = None) -> ManyGames | None:
        is_same_game = _what_is_shown(rules) == _what_is_shown(self._observer.rules)
        return GamesSideBySide(self.flat_actions, rules, start) if is_same_game else None

    def stored_identity(self) -> Identity:
        return identity_of_code(getattr(self.function, "policy", self.function))


class PlacingBatchedAgent(BatchedAgent):
    """Under rules whose games Python referees, the function is given one game at a time."""

    games_at_once = 1

    def bulk_player(self, rules: Rules, start: Position | None = None) -> ManyGames | None:
        return None


class OneGameBatchedAgent(PlacingBatchedAgent):
    """For a family that has no kernels for its observations."""

    def __init__(self, name: str, rules: Rules, source: Batched) -> None:
        super().__init__(name, rules, source)
        self._position_observer = PositionObserver(rules, source.observation)

    def decide(self, position: Position) -> AnyMove:
        return self._explain_choice(position).move

    def _explain_choice(self, position: Position) -> Explanation:
        self._states_of(position)  # which checks it
        table = self._position_observer.legal_table(position)
        observations = {name: np.array([value]) for name, value in self._position_observer.observe(position).items()}
        ask = partial(self._ask, allowed=table.reshape(1, -1) != NOT_LEGAL)
        answer = self._for_one(position, ask, observations)[0]
        choices = np.flatnonzero(answer > -np.inf) if answer.ndim else answer.reshape(1)
        if not (answer.ndim and len(choices)):
            return as_explanation(nearest_move(table, int(choices.sum())))
        return _ranked([nearest_move(table, choice) for choice in choices.tolist()], answer[choices].tolist())

    _explain_fully = _explain_choice


def _ranked(moves: list[AnyMove], scores: list[float]) -> Explanation:
    candidates = [Candidate(move, {"score": score}) for move, score in zip(moves, scores, strict=True)]
    return rank_candidates(candidates, scores, moves[int(np.argmax(scores))], "score")
