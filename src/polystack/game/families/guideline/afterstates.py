"""The afterstates of the guideline game's placements, slides and spins included."""

import numpy as np

from polystack.game.board import Board
from polystack.game.families.placing import PlacementAfterstates
from polystack.kernels.core.layout import Array
from polystack.kernels.guideline.referee import score_all


class GuidelineAfterstates(PlacementAfterstates):
    """`attack` is what each placement would send."""

    def __init__(self, board: Board, piece: int) -> None:
        super().__init__(board, piece)
        self.attack: Array = np.zeros(len(self), np.int64)
        score_all(board.state, board.engine.tables.shapes, piece, self._actions, self.attack)
