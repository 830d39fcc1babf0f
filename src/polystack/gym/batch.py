"""The games behind an environment. The single environment is a batch of one, so the two cannot disagree."""

import copy
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import numpy as np
from gymnasium.error import ResetNeeded

from polystack.errors import IllegalMoveError, InputError
from polystack.game.board import Board, picture_rows
from polystack.game.engine import empty_states, tables_for
from polystack.game.game import MAX_SEED, Game, choose_seed
from polystack.game.moves.forms import AnyMove, first_alike
from polystack.game.moves.packed import any_move_of
from polystack.game.observations.drops import observer_for
from polystack.game.observations.flat_actions import flatten
from polystack.game.position import Position, action_for, piece_of, position_in, write_position
from polystack.game.rules import Rules
from polystack.gym.options import check_action
from polystack.gym.rewards import Rewards, reward_table
from polystack.kernels.core.layout import Array
from polystack.kernels.learning import episodes


class Batch:
    """Every array that a method returns is new, with the games along its first axis."""

    sides = 1  # the boards of a game

    def __init__(self, rules: Rules, count: int, observation: str, rewards: Rewards, keeps_pictures: bool) -> None:
        self.rules = rules
        self._rewards = self._reward_table(rewards)
        self.observer = observer_for(rules, observation)
        self.episodes: Array = np.zeros(count, episodes.EPISODE)
        self._states = empty_states(rules, count)
        self._cells = np.zeros((count, picture_rows(rules) if keeps_pictures else 0, rules.width), np.uint8)
        self._tables = tables_for(rules)
        self._limit = rules.max_pieces or MAX_SEED
        self._begun = False

    def _reward_table(self, rewards: Rewards) -> Array:
        return reward_table(self.rules, rewards)

    def _begin_games(self, games: Array, seeds: Array) -> None:
        episodes.begin(self._states, self.episodes, self._cells, self._tables, games, seeds)

    def _step_games(self, choices: Array) -> int:
        """Return ALL_STEPPED, or else the first game whose choice is out of range, with nothing changed."""
        games = self._states, self.episodes, self._cells
        return episodes.step(*games, self._tables, self.observer.actions.lanes, self._limit, self._rewards, choices)

    def _scores(self) -> dict[str, Array]:
        """For the infos."""
        return {} if self.rules.score == "lines" else {"score": self.rules.scoring.of_records(self._states, self.rules)}

    def begin(
        self,
        games: Sequence[int],
        seeds: Sequence[int | None],
        random: np.random.Generator,
        start: Position | None = None,
    ) -> None:
        """Start these games afresh. With no seed, a game takes the one that follows from its last, or a random one.

        `start` is a checked position under the batch's rules. Without one, the boards are empty.
        """
        if len(games) < len(self._states):
            self._check_begun()
        fresh = np.full(len(games), episodes.NEXT_SEED) if self._begun else random.integers(MAX_SEED, size=len(games))
        chosen = [other if seed is None else choose_seed(seed) for seed, other in zip(seeds, fresh, strict=True)]
        self._begin_games(*np.array([games, chosen], np.int64))
        self._begun = True
        if start is not None:
            for game in games:
                self._set_up(game, start)

    def _set_up(self, game: int, start: Position) -> None:
        """The episode's seed deals the part of the preview that the position does not show."""
        position = Game.from_position(start, int(self.episodes["seed"][game])).position
        self._states[game] = position.board.state
        write_position(self._states[game], position, self.rules)
        if self._cells.size:
            self._cells[game] = position.board.picture

    def draw_next_seeds(self, random: np.random.Generator) -> None:
        """Have each game's next episode follow from this generator. The first episodes do so anyway."""
        if self._begun:
            self.episodes["next_seed"] = random.integers(MAX_SEED, size=len(self.episodes))

    def view_of(self, game: int) -> "Batch":
        """A batch of that one game, which shares its arrays with this one."""
        view = copy.copy(self)
        part = slice(game, game + 1)
        view.episodes = self.episodes[part]
        view._states = self._states[part]
        view._cells = self._cells[part]
        return view

    def _check_begun(self) -> None:
        if not self._begun:
            raise ResetNeeded("call reset() first")

    def step(self, actions: Array) -> None:
        """Make a move in each game. One that has ended ignores its action and begins afresh."""
        self._check_begun()
        if (wrong := self._step_games(actions)) != episodes.ALL_STEPPED:
            last = self.observer.action_count - 1
            raise IllegalMoveError(f"an action is a whole number from 0 to {last}, not {actions[wrong]}")

    def ended(self) -> Array:
        ended: Array = self.episodes["terminated"] | self.episodes["truncated"]
        return ended

    def masks(self) -> Array:
        self._check_begun()
        return self.observer.masks(self._states)

    def observations(self) -> dict[str, Array]:
        return self.observer.observe(self._states)

    def infos(self) -> dict[str, Array]:
        states = self._states
        return {
            "action_mask": self.masks(),
            "pieces": states["pieces"].copy(),
            "lines": states["lines"].copy(),
            "height": states["top"].copy(),
            **self._scores(),
        }

    def position(self, game: int) -> Position:
        """One game's position. Its board is a copy, and gives away no more of the coming pieces than any other."""
        self._check_begun()
        state = self._states[game]
        picture = self._cells[game].copy() if self._cells.size else None
        return position_in(state, Board.from_state(self.rules, state, picture))

    def move_of(self, game: int, action: Any) -> AnyMove:
        """The move that an action makes in one game."""
        self._check_begun()
        choices = np.array([check_action(action, self.observer.action_count)], np.int64)
        return self.observer.moves(self._states[game : game + 1], choices)[0]

    def action_of(self, game: int, move: Any) -> int:
        """The action in the mask that makes a move in one game."""
        position = self.position(game)
        checked = any_move_of(action_for(position, move))
        return flatten(first_alike(self.rules.piece(piece_of(position, checked)), checked), self.rules.width)


def batch_for(rules: Rules, count: int, observation: str, rewards: Rewards, keeps_pictures: bool) -> Batch:
    if rules.family.batch is None:
        raise InputError(f"the {rules.name} rules have no compiled environment; use polystack/{rules.name.title()}-v0")
    batch: Batch = resolve_name(rules.family.batch)(rules, count, observation, rewards, keeps_pictures)
    return batch


def one_game(batched: dict[str, Array], game: int) -> dict[str, Any]:
    """One game's part of observations or infos."""
    return {name: array[game] for name, array in batched.items()}
