"""The games behind an environment of the guideline game, or of a fight."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from polystack.errors import IllegalMoveError, InputError
from polystack.game.families.guideline.observer import FightObserver
from polystack.game.families.guideline.placements import thread_flood
from polystack.game.movement import placement_for
from polystack.game.moves.forms import first_alike
from polystack.game.moves.packed import any_move_of
from polystack.game.position import Position, action_for, piece_of
from polystack.game.rules import Rules
from polystack.game.situation import FRAMES_A_SECOND, Opponent
from polystack.gym.batch import Batch
from polystack.gym.rewards import Rewards, attack_reward_table
from polystack.kernels.core.layout import Array
from polystack.kernels.guideline.fight import Contenders, new_players
from polystack.kernels.guideline.garbage import ROWS
from polystack.kernels.learning import placements
from polystack.kernels.learning.episodes import ALL_STEPPED


class PlacementBatch(Batch):
    usual_rewards = Rewards(attack=1)

    def __init__(self, rules: Rules, count: int, observation: str, rewards: Rewards, keeps_pictures: bool) -> None:
        super().__init__(rules, count, observation, rewards, keeps_pictures=False)
        _, self._cells, self._pending = new_players(self._states)
        piece_frames = FRAMES_A_SECOND / rules.speeds[0] if self.sides > 1 else 0.0
        self._terms = placements.Terms(self._tables.shapes, self.sides, self._limit, piece_frames, self._rewards)

    def _reward_table(self, rewards: Rewards) -> Array:
        return attack_reward_table(self.rules, rewards, self.usual_rewards)

    @property
    def _players(self) -> Contenders:
        return Contenders(self._states, self._cells, self._pending)

    def view_of(self, game: int) -> Batch:
        view = super().view_of(game)
        view._pending = self._pending[game : game + 1]  # type: ignore[attr-defined]
        return view

    def _begin_games(self, games: Array, seeds: Array) -> None:
        placements.begin_games(self._players, self.episodes, self._terms, games, seeds)

    def _step_games(self, choices: Array) -> int:
        goes_on = ~self.ended()
        if len(wrong := np.flatnonzero(goes_on & ((choices < 0) | (choices >= self.observer.action_count)))):
            return int(wrong[0])
        actions = self.observer.kernel_actions(self._states, choices * goes_on)
        placements.step_games(thread_flood(), self._players, self.episodes, self._terms, actions)
        return ALL_STEPPED

    def _scores(self) -> dict[str, Array]:
        return {"attack": self._states["attack"].copy()}

    def position(self, game: int) -> Position:
        position = super().position(game)
        board = position.board
        streak = board.streak * self.rules.family.counts_streak
        return position._replace(combo=board.combo, back_to_back=board.streak > 0, streak=streak)

    def action_of(self, game: int, move: Any) -> int:
        """A straight drop stands for the placement that it reaches."""
        position = self.position(game)
        piece = piece_of(position, move)
        checked = any_move_of(action_for(position, move))
        wanted = action_for(
            position, first_alike(self.rules.piece(piece), placement_for(position.board, piece, checked))
        )
        states = self._states[game : game + 1]
        choices = np.flatnonzero(self.observer.masks(states))
        found = choices[self.observer.kernel_actions(states.repeat(len(choices)), choices) == wanted]
        if not len(found):
            raise IllegalMoveError(f"no action of this environment makes the move {move}")
        return int(found[0])


class FightBatch(PlacementBatch):
    """Games 2k and 2k + 1 are the two sides of a fight, which are begun and ended together."""

    sides = 2
    usual_rewards = Rewards(overflow=-1, win=1, attack=0)
    observer: FightObserver

    def __init__(self, rules: Rules, count: int, observation: str, rewards: Rewards, keeps_pictures: bool) -> None:
        if count % self.sides:
            raise InputError(
                f"a fight under the {rules.name} rules has two boards; use polystack.gym.parallel_env, or a vector "
                "environment with an even num_envs"
            )
        if isinstance(rules.pps, tuple):
            raise InputError("in an environment both players move at each step, so pps must be one number")
        super().__init__(rules, count, observation, rewards, keeps_pictures)

    def begin(
        self,
        games: Sequence[int],
        seeds: Sequence[int | None],
        random: np.random.Generator,
        start: Position | None = None,
    ) -> None:
        if start is not None:
            raise InputError("a fight starts from empty boards, and takes no position")
        if {game ^ 1 for game in games} != set(games):
            raise InputError("both sides of a fight must be reset together")
        super().begin(games, seeds, random)

    def observations(self) -> dict[str, Array]:
        rivals = np.arange(len(self._states)) ^ 1
        fights = self._states, self._pending, self._states[rivals], self._pending[rivals, :, ROWS]
        return super().observations() | self.observer.observe_fights(*fights)

    def _packets(self, game: int) -> Array:
        packets: Array = self._pending[game, self._pending[game, :, ROWS] > 0]
        return packets

    def position(self, game: int) -> Position:
        position = super().position(game)
        rows, ready_frames = self._packets(game).T.tolist()
        delays = tuple(max(0, frame - position.board.frame) for frame in ready_frames)
        opponent = Opponent.on_board(super().position(game ^ 1).board, tuple(self._packets(game ^ 1)[:, ROWS].tolist()))
        return position._replace(pending_garbage=tuple(rows), garbage_delays=delays * any(delays), opponent=opponent)
