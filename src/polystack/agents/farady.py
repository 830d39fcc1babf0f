"""Farády's controllers `ctr1` to `ctr5`."""

from polystack.agents.base import Agent, Candidate, CompiledAgent, Explanation
from polystack.game.board import Board
from polystack.game.moves import move_of
from polystack.game.rules import Rules, piece_number
from polystack.kernels.farady import DEPTH, FULL_ROWS, GAPS, Dice, Ranked
from polystack.kernels.layout import PIVOT_ACTION, PIVOT_ORDER

_RANKINGS = {
    "ctr2": Ranked(counts_cover=False, depth_first=True),
    "ctr3": Ranked(counts_cover=True, depth_first=True),
    "ctr4": Ranked(counts_cover=False, depth_first=False),
    "ctr5": Ranked(counts_cover=True, depth_first=False),
}


def controller(name: str, rules: Rules) -> Agent:
    return CompiledAgent(name, rules, Dice()) if name == "ctr1" else Controller(name, rules, _RANKINGS[name])


class Controller(CompiledAgent):
    def explain(self, board: Board, piece: str) -> Explanation:
        self.choose(board, piece)
        loses = board.afterstates(piece).loses
        weighed = [self._candidate(piece, lane) for lane in range(len(loses)) if loses.all() or not loses[lane]]
        weighed.sort(key=lambda each: [-value if name == "full_rows" else value for name, value in each.values.items()])
        if len(weighed) == 1:
            return Explanation(weighed)
        first, second = weighed[0].values, weighed[1].values
        return Explanation(weighed, next(name for name in first if first[name] != second[name]))

    def _candidate(self, piece: str, lane: int) -> Candidate:
        fields = self.tables.placements[piece_number(self.rules, piece)]
        move = move_of(fields[PIVOT_ACTION, fields[PIVOT_ORDER, lane]])
        full_rows, depth, gaps = self.scratch.features[[FULL_ROWS, DEPTH, GAPS], lane].tolist()
        middle = [("pivot_row", depth + 1), ("cover" if self.policy.counts_cover else "holes", gaps)]
        values = {
            "full_rows": full_rows,
            **dict(middle if self.policy.depth_first else reversed(middle)),
            "pivot_column": move.column + self.rules.piece(piece).shape(move.degrees).pivot[0],
            "rotation": move.degrees,
        }
        return Candidate(move, values)
