"""The messages that tell a browser what to draw. `static/js/types.d.ts` gives their shapes."""

from functools import lru_cache
from typing import Any

from polystack.game.board import Board
from polystack.game.movement import ceiling, rows_cleared_by, rows_in_play
from polystack.game.moves import Placement
from polystack.game.rules import PRESETS, SETTINGS, Rules, settings_to_json
from polystack.game.scoring import scoring_of
from polystack.game.settings import Number
from polystack.web.clock import SPEEDS
from polystack.web.live import LiveSeat
from polystack.web.match import Match
from polystack.web.roster import MANUAL
from polystack.web.seat import Landed, Seat
from polystack.web.setups import Offer
from polystack.web.viewer import ReplaySeat

Message = dict[str, Any]

_SPARE_ROWS = 6  # sent beyond each edge of a tower's view, so that the page can glide from one view to the next


def hello(offer: Offer, token: str, resumed: bool) -> Message:
    return {
        "type": "hello",
        "token": token,
        "resumed": resumed,
        "agents": offer.roster.describe(),
        "presets": {name: _settings(offer.rules if name == offer.rules.name else Rules(name)) for name in PRESETS},
        "limits": {name: [each.low, each.high] for name, each in SETTINGS.items() if isinstance(each, Number)},
        "speeds": SPEEDS,
    }


def _settings(rules: Rules) -> Message:
    """Pieces from a file have no letters that a browser could ask for, so they go by None."""
    return {name: None if isinstance(value, dict) else value for name, value in settings_to_json(rules).items()}


def match_view(match: Match) -> Message:
    """What stays the same throughout a match."""
    seat = match.seats[0]
    replay = seat.loaded.replay if isinstance(seat, ReplaySeat) else None
    return {
        "type": "match",
        "id": match.number,
        "rules": match.rules.name,
        "settings": _settings(match.rules),
        "width": match.rules.width,
        "height": match.rules.height,
        "score": scoring_of(match.rules).name,
        "seed": None if match.seed is None else str(match.seed),
        "rows": rows_in_play(match.rules),
        "shapes": {
            piece.name: [{"cells": sorted(shape.cells), "pivot": shape.pivot} for shape in piece.shapes]
            for piece in match.rules.pieces
        },
        "replay": replay and {"moves": replay.length, "agent": (replay.agent or "")[:100]},
    }


def frame(match: Match) -> Message:
    result = match.result
    return {
        "type": "frame",
        "paused": match.clock.paused,
        "started": match.started,
        "speed": match.clock.speed,
        "beat": match.clock.beat_seconds,
        "boards": [_board(seat) for seat in match.seats],
        "result": result and result._asdict(),
    }


def chart(match: Match) -> Message:
    return {"type": "chart", "series": [seat.chart() for seat in match.seats]}


def _board(seat: Seat) -> Message:
    board, falling = seat.board, seat.falling
    rows = rows_in_play(board.rules)
    bottom = ceiling(board) - rows
    if falling:  # a person's piece can go down a shaft that is deeper than the view
        bottom = max(board.base, min(bottom, falling.spot.row - 3))
    first = max(board.base, bottom - _SPARE_ROWS)
    return {
        "controller": seat.controller,
        "status": "over" if seat.end else seat.status,
        "end": seat.end,
        "fault": seat.fault and str(seat.fault)[:400],
        "version": seat.version,
        **{name: getattr(board, name) for name in ("pieces", "lines", "height", "holes", "excess")},
        "rate": seat.rate,
        "bottom": bottom,
        "first": first,
        "cells": _drawing(board, first, min(board.height, bottom + rows + _SPARE_ROWS)),
        "piece": seat.piece,
        "falling": _spot(falling.spot if falling else None),
        "landing": _spot(falling.landing if falling and seat.controller == MANUAL else seat.plan),
        "last": seat.landed and _landed(seat.landed),
        "recorded": seat.recorded,
        "edited": isinstance(seat, LiveSeat) and seat.edited,
    }


def _spot(spot: Placement | None) -> Message | None:
    return spot and spot._asdict()


@lru_cache(maxsize=16)
def _marks(letters: str) -> bytes:
    return f".{letters}".encode().ljust(256, b"#")


def _drawing(board: Board, first: int, stop: int) -> list[str]:
    text = board.cells[first - board.base : stop - board.base].tobytes().translate(_marks(board.rules.letters)).decode()
    return [text[start : start + board.rules.width] for start in range(0, len(text), board.rules.width)]


def _landed(landed: Landed) -> Message:
    piece, spot, before = landed
    return {"piece": piece, **spot._asdict(), "cleared": rows_cleared_by(before, piece, spot)}
