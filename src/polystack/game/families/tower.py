"""KöMaL's game: straight drops under an open top. No row clears, and the lowest tower wins.

Only the heights of the columns matter, so the kernels keep no rows, and a board's picture is a ring of the top rows.
"""

from functools import cached_property

import numpy as np
from numpy.typing import DTypeLike

from polystack.checks import whole_number
from polystack.errors import InputError
from polystack.game.afterstates import Afterstates
from polystack.game.board import Board
from polystack.game.engine import Engine
from polystack.game.families.classic import Classic
from polystack.game.moves.forms import Placement
from polystack.game.rules import Rules, most_rows_cleared
from polystack.game.scoring import Scoring
from polystack.kernels.core.afterstates import tower_afterstates
from polystack.kernels.core.dimensions import PIECE_SPAN, TOWER_FEATURES
from polystack.kernels.core.layout import Array, State
from polystack.text import count_of, phrase

_ROWS_IN_PLAY = 25
_HEADROOM = 10  # of those rows, above the stack
_ROWS_DRAWN = 40


class HeightScoring(Scoring):
    name = "height"
    figures = ("height", "excess", "waste")
    sign = -1
    never_worsens = False
    chart = "Heights"
    note = "Lower towers are better."
    fault_rule = phrase("After a fault, every piece not placed counts as if the longest piece were stood on top.")
    skill_name = phrase("typical excess")

    def within_limit(self, games: Array, rules: Rules) -> Array:
        unplaced = (rules.max_pieces or 0) - games["pieces"]
        return np.asarray(games["height"] + most_rows_cleared(rules) * unplaced, np.float64)

    def skill_of(self, games: Array, rules: Rules) -> Array:
        return np.asarray(games["height"] - games["cells"] / rules.width)


class TowerAfterstates(Afterstates):
    def _measure(self, engine: Engine, state: State, piece: int) -> None:
        self.heights = np.empty((len(self), self._rules.width), np.int64)
        engine.afterstates(state, piece, engine.tables, engine.scratch, self.features, self.heights)

    @cached_property
    def cells(self) -> Array:
        raise InputError("the tower's afterstates have heights, not cells")


class Tower(Classic):
    fixed = ("height", "score")
    most_pieces = 200_000_000  # keeps twice the tallest tower within 32 bits
    features = TOWER_FEATURES
    drops = TowerAfterstates
    afterstates_kernel = staticmethod(tower_afterstates)
    can_be_lost = False
    models_of = "tower"
    learned_agent = "polystack.agents.learned.agent:TowerAgent"
    trainer = "polystack.learn.methods.tower:tower_method"
    usual_games = 100
    course_widths = (5, 7, 12)  # On wider boards a plain heuristic comes too close to `best` to tell skill.

    def check(self, rules: Rules) -> None:
        if rules.height:
            raise InputError(f"the {self.name} rules have an open top, so they take no height", code="open_top")
        if rules.score != "lines":
            raise InputError(f"no rows clear in the {self.name}, so its score is its height", code="tower_score")
        whole_number("max pieces", rules.max_pieces, 1, self.most_pieces)

    def check_takes_fumen(self) -> None:
        raise InputError("full rows clear in a fumen, so it cannot hold a tower", code="not_for_fumen")

    def overflows(self, board: Board, piece: int, placement: Placement) -> bool:
        return False

    def scoring(self, rules: Rules) -> Scoring:
        return HeightScoring()

    def lane_type(self, rules: Rules) -> DTypeLike:
        """A lane holds a height."""
        return np.int32

    def feature_range(self, rules: Rules) -> tuple[int, int]:
        most = rules.width * PIECE_SPAN**2 * ((rules.max_pieces or 0) + 1)
        return -most, most

    def cells(self, board: Board) -> Array:
        return board.picture.take(np.arange(board.base, board.height), axis=0, mode="wrap")

    def full_cells(self, board: Board) -> Array:
        rows = np.arange(board.base, board.base + len(board.picture))
        return np.roll(rows[:, None] < board.heights, board.base, axis=0)

    def set_rows(self, board: Board, full: Array) -> None:
        """Any stack is a tower."""

    def rows_in_play(self, rules: Rules) -> int:
        return _ROWS_IN_PLAY

    def ceiling(self, board: Board) -> int:
        return max(_ROWS_IN_PLAY, board.height + _HEADROOM)

    def rows_drawn(self, rules: Rules) -> int:
        return _ROWS_DRAWN

    def rows_worth_drawing(self, board: Board) -> int:
        return max(1, min(board.height, _ROWS_DRAWN))

    def describe_size(self, rules: Rules) -> str:
        return f"width {rules.width}"

    def describe_board(self, board: Board) -> str:
        return f"height {board.height:,}, excess {board.excess:,.1f}, waste {board.holes:,}"

    def describe_games(self, rules: Rules, count: int) -> str:
        return f"{count_of(count, 'game')} of {rules.max_pieces:,} pieces"

    def rival(self, rules: Rules) -> str:
        return "greedy"


TOWER = Tower("tower", width=10, pieces="ojlszi", max_pieces=1000)
