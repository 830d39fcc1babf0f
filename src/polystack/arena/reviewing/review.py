"""Pricing the moves of a game, and the result."""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from polystack.agents import pricing
from polystack.agents.base import Agent
from polystack.arena.reviewing import wording
from polystack.arena.reviewing.pictures import PlacementPicture, pictures_of
from polystack.arena.running.driver import ignore
from polystack.cancellation import check_cancelled
from polystack.errors import InputError
from polystack.game import draw
from polystack.game.board import Board
from polystack.game.movement import overflows, placement_for
from polystack.game.moves.forms import Placement
from polystack.game.moves.packed import PackedMove
from polystack.game.position import piece_of
from polystack.game.records.playback import RecordedGame
from polystack.kernels.core.layout import DROPPED, Array
from polystack.text import count_of, printable

MOVES_DRAWN = 5
MOVES_AT_ONCE = 250  # between two reports of progress

# The least loss that is a blunder. An agent's own score has no known scale, so there it is a multiple of the mean loss.
_LEAST_BLUNDERS = {
    pricing.WASTE: 1.0,
    pricing.RISK: math.log2(10),
    pricing.ATTACK: 1.0,
    pricing.WIN_CHANCE: 10.0,
    pricing.RANK: 3.0,
}
_MEANS_IN_A_BLUNDER = 3

_SPOT = np.dtype([("column", np.int32), ("degrees", np.int32), ("row", np.int32), ("spin", "U4"), ("hold", np.bool_)])
_PRICED = np.dtype(
    [
        ("played", _SPOT),
        ("best", _SPOT),
        ("best_piece", "U1"),
        ("loss", np.float64),
        ("fatal", np.bool_),
        ("risks", np.float64, 2),
    ]
)


class ReviewedMove(NamedTuple):
    move: int  # from 1
    piece: str
    played: Placement
    best: Placement  # the agent's choice
    loss: float
    fatal: bool  # it ended the game, and the agent's choice would not have
    best_piece: str  # the one that the choice places, which a hold can make another
    risks: tuple[float, float] | None = None  # of dying soon, after `played` and after `best`, in a review of points


class PricedMoves(NamedTuple):
    """A stretch of a review."""

    records: Array
    unit: str | None


def price_moves(agent: Agent, game: RecordedGame, start: int, stop: int) -> PricedMoves:
    """Price the moves from `start` up to `stop`, counted from 0."""
    if agent.is_program:
        raise InputError(f"{agent.name} is a program, which gives no scores", code="no_scores", agent=agent.name)
    records = np.zeros(stop - start, _PRICED)
    unit = None
    for index, (before, played) in enumerate(game.walk(start, stop)):
        check_cancelled()
        agent.join_game(before)  # the moves that led here were not its own
        position = before.position
        board = position.board
        price = agent.price_move(position, played)
        best_piece = piece_of(position, price.choice)
        best = placement_for(board, best_piece, price.choice)
        fatal = _loses(game, start + index, board, played) and not overflows(board, best_piece, best)
        loss = np.maximum(price.loss, 0) if np.isfinite(price.loss) else np.nan
        records[index] = tuple(played), tuple(best), best_piece, loss, fatal, price.risks
        unit = unit or price.unit
    return PricedMoves(records, unit)


def _loses(game: RecordedGame, index: int, board: Board, played: Placement) -> bool:
    move = PackedMove(*game.log[index].tolist())
    if move.spin == DROPPED and board.rules.family.is_out_of_reach(board, move.piece, played.move):
        return True
    return overflows(board, game.piece_at(index), played)


class Review:
    """What each move of a game cost, beside the move that `agent` would have made. It prints with the costliest drawn.

    `unit` is "waste" (cells expected), "risk" (doublings of the chance of losing), "attack" (lines expected),
    "win_chance" (percentage points), "points" (expected), or else "score" or "rank": points or places in the agent's own
    ranking. `losses` has an entry for each move in the game's order; it is NaN where the agent could not value the move.
    """

    def __init__(self, agent: str, game: RecordedGame, start: int, stretches: Iterable[PricedMoves]) -> None:
        stretches = [PricedMoves(np.zeros(0, _PRICED), None), *stretches]
        self.agent = agent
        self.unit = next((each.unit for each in stretches if each.unit), pricing.SCORE)
        self._game = game
        self._start = start
        self._records = np.concatenate([each.records for each in stretches])
        self.losses: Array = self._records["loss"]
        # Most agents do not score a move that loses. It is at least as bad as any other.
        unscored = self._records["fatal"] & np.isnan(self.losses)
        self.losses[unscored] = np.nanmax(self.losses, initial=1.0)

    @property
    def mean_loss(self) -> float:
        """The mean over the moves that have a price."""
        priced = self.losses[~np.isnan(self.losses)]
        return float(priced.mean()) if len(priced) else 0.0

    @cached_property
    def _order(self) -> Array:
        order = np.lexsort((~self._records["fatal"], -self.losses))
        return order[: np.count_nonzero(~np.isnan(self.losses))]

    @cached_property
    def moves(self) -> list[ReviewedMove]:
        """Every move that has a price, the costliest first."""
        return [self._reviewed(index) for index in self._order.tolist()]

    def _reviewed(self, index: int) -> ReviewedMove:
        *spots, best_piece, loss, fatal, risks = self._records[index].item()
        played, best = (Placement(*spot) for spot in spots)
        number = self._start + index
        known_risks = None if np.isnan(risks).any() else tuple(risks.tolist())
        return ReviewedMove(number + 1, self._game.piece_at(number), played, best, loss, fatal, best_piece, known_risks)

    def to_json(self) -> dict[str, Any]:
        """What `replay --review --json` adds."""
        moves = [_move_to_json(self._reviewed(index)) for index in self._order.tolist()]
        return {"reviewer": self.agent, "unit": self.unit, "mean_loss": self.mean_loss, "review": moves}

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return f"<Review by {self.agent}: {count_of(len(self.losses), 'move')}, mean loss {self.mean_loss:.3g}>"

    # The members below serve the command line, the page and the feedback pages. They are not part of the library.

    @property
    def first_move(self) -> int:
        """The number, from 1, of the move that `losses[0]` is for."""
        return self._start + 1

    def costliest(self, count: int) -> list[ReviewedMove]:
        """Up to so many moves, of those that lost anything."""
        return [self._reviewed(index) for index in self._order[:count].tolist() if self.losses[index] > 0]

    def blunders(self, count: int) -> list[ReviewedMove]:
        """Those of the costliest moves that lost much, or lost the game."""
        least = _LEAST_BLUNDERS.get(self.unit, _MEANS_IN_A_BLUNDER * self.mean_loss)
        return [move for move in self.costliest(count) if move.fatal or move.loss >= least]

    def at_move(self, number: int) -> ReviewedMove | None:
        index = number - self.first_move
        return self._reviewed(index) if 0 <= index < len(self.losses) else None

    def pictures(self, move: ReviewedMove) -> list[PlacementPicture]:
        """The played placement and the better one."""
        return pictures_of(
            self._game.game_after(move.move - 1).board, [(move.piece, move.played), (move.best_piece, move.best)]
        )

    def to_text(self, *, colour: bool = False) -> str:
        parts = [self._summary()]
        for move in self.costliest(MOVES_DRAWN):
            heading = f"Move {move.move:,}, piece {move.piece}: {wording.cost_of(move.loss, self.unit, move.fatal)}"
            heading += f"; {wording.risks_of(*move.risks)}" if move.risks and not move.fatal else ""
            labels = [f"played: {wording.spot_of(move.played)}", f"better: {wording.spot_of(move.best)}"]
            parts.append(f"{heading}\n{draw.side_by_side(self.pictures(move), labels, colour=colour)}")
        return "\n\n".join(parts)

    def _summary(self) -> str:
        moves = count_of(len(self.losses), "move")
        worse = int(np.count_nonzero(self.losses > 0))
        unpriced = int(np.isnan(self.losses).sum())
        lines = [f"{printable(self.agent)} finds {worse:,} of {moves} worse than its own choice."]
        lines += [f"The average move: {wording.cost_of(self.mean_loss, self.unit)}."] if worse else []
        lines += [f"It has no score for {count_of(unpriced, 'move')}."] if unpriced else []
        return " ".join(lines)


def _move_to_json(move: ReviewedMove) -> dict[str, Any]:
    spots = {"played": move.played, "best": move.best}
    return {
        "move": move.move,
        "piece": move.piece,
        **{name: [*spot.move, "hold"] if spot.hold else list(spot.move) for name, spot in spots.items()},
        **{f"{name}_row": spot.row for name, spot in spots.items()},
        **{f"{name}_spin": spot.spin for name, spot in spots.items() if spot.spin != "none"},
        "loss": move.loss,
        "fatal": move.fatal,
        **({"played_risk": move.risks[0], "best_risk": move.risks[1]} if move.risks else {}),
    }


def review_game(agent: Agent, game: RecordedGame, start: int = 0, progress: Callable[[int], None] = ignore) -> Review:
    """Review the moves from `start`, counted from 0, to the end. `progress` is told how many of the game's are done."""
    stretches = []
    for first, stop in stretches_of(game, start):
        stretches.append(price_moves(agent, game, first, stop))
        progress(stop)
    agent.end_game()
    return Review(agent.name, game, start, stretches)


def stretches_of(game: RecordedGame, start: int) -> list[tuple[int, int]]:
    """The (start, stop) of each stretch. Each first replays up to a stride of moves, so a long game gets longer ones."""
    step = max(MOVES_AT_ONCE, game.stride // 16)
    return [(first, min(first + step, len(game))) for first in range(start, len(game), step)]
