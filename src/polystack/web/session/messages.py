"""The messages that tell a browser what to draw. `static/js/types.d.ts` gives their shapes."""

import json
from typing import Any

from polystack.agents.learned.model import has_usual_pieces
from polystack.errors import PolystackError
from polystack.game.move_result import MoveResult
from polystack.game.rules import RULE_SETS, SETTINGS, Rules, family_named, settings_to_json
from polystack.translation import in_other_languages
from polystack.web.boards.clock import SPEEDS
from polystack.web.boards.footage import Footage
from polystack.web.boards.live_seat import LiveSeat
from polystack.web.boards.roster import LEVELS, MANUAL
from polystack.web.boards.seat import Seat
from polystack.web.session.drawings import drawing_of
from polystack.web.session.match import LiveMatch, Match, ReplayMatch
from polystack.web.session.setups import Offer

Message = dict[str, Any]

_SPARE_ROWS = 6  # sent beyond each edge of a tower's view, so that the page can glide from one view to the next


def to_text(message: Message) -> str:
    return json.dumps(message, separators=(",", ":"), allow_nan=False)


def hello(offer: Offer, token: str, resumed: bool) -> Message:
    return {
        "type": "hello",
        "token": token,
        "resumed": resumed,
        "agents": offer.roster.describe(),
        "presets": {name: _settings(offer.rules if name == offer.rules.name else Rules(name)) for name in RULE_SETS},
        "families": {name: _family(name) for name in RULE_SETS},
        "speeds": SPEEDS,
        "levels": LEVELS,
    }


def _family(name: str) -> Message:
    family = family_named(name)
    lacking = [key for key in SETTINGS if not family.has_setting(key)]
    return {"fixed": family.fixed, "lacking": lacking, "max_pieces": Rules(name).max_pieces}


def problem(error: PolystackError) -> Message:
    """The page words it from the code and the values. The text is for other clients, and for an agent's failure."""
    return {"text": str(error)[:400], "code": error.code, "values": error.values}


def _settings(rules: Rules) -> Message:
    """Pieces from a file have no letters that a browser could ask for, so they go by None."""
    return {name: None if isinstance(value, dict) else value for name, value in settings_to_json(rules).items()}


def match_view(match: Match[Seat]) -> Message:
    """What stays the same throughout a match."""
    family = match.rules.family
    scoring = match.rules.scoring
    return {
        "type": "match",
        "id": match.number,
        "rules": match.rules.name,
        "settings": _settings(match.rules),
        "width": match.rules.width,
        "height": family.visible_rows(match.rules),
        "keys": family.keys,
        "has_half_turn": family.has_half_turn,
        "has_opponent": family.has_opponent,
        "score": scoring.result_key or scoring.name,
        "seed": None if match.seed is None else str(match.seed),
        "rows": family.rows_in_play(match.rules),
        "shapes": {
            piece.name: [{"cells": sorted(shape.cells), "pivot": shape.pivot} for shape in piece.shapes]
            for piece in match.rules.pieces
        },
        "best_has_model": has_usual_pieces(match.rules),
        "replay": _replay_view(match.footage) if isinstance(match, ReplayMatch) else None,
        "origin": match.origin and match.origin._asdict(),
    }


def _replay_view(footage: Footage) -> Message:
    agents = [(game.agent or "")[:100] for game in footage.games]
    return {"agents": agents, "side": footage.side, "subject": footage.subject, "omission": footage.omission}


def frame(match: Match[Seat]) -> Message:
    result = match.result
    return {
        "type": "frame",
        "paused": match.clock.paused,
        "started": match.started,
        "countdown": match.countdown,
        "place": {"move": match.move, "moves": match.moves} if isinstance(match, ReplayMatch) else None,
        "speed": match.clock.speed,
        "beat": match.clock.beat_seconds,
        "boards": [_board(seat) for seat in match.seats],
        "result": result and {"winner": result.winner, "final": result.final},
        "finishers": result and [each._asdict() for each in result.finishers],
        "can_undo": match.clock.paused and isinstance(match, LiveMatch) and match.can_undo,
    }


def chart(match: Match[Seat]) -> Message:
    return {"type": "chart", "series": [seat.chart() for seat in match.seats]}


def _board(seat: Seat) -> Message:
    board = seat.board
    falling = seat.falling
    rows = board.rules.family.rows_in_play(board.rules)
    bottom = board.rules.family.ceiling(board) - rows
    if falling:  # a person's piece can go down a shaft that is deeper than the view
        bottom = max(board.base, min(bottom, falling.spot.row - 3))
    first = max(board.base, bottom - _SPARE_ROWS)
    stop = min(board.height, bottom + rows + _SPARE_ROWS)
    landing = falling.landing if falling and seat.controller == MANUAL else seat.plan
    fault = str(seat.fault)[:400] if seat.fault else None
    return {
        "controller": seat.controller,
        "status": "over" if seat.end else seat.status,
        "end": seat.end,
        "fault": fault,
        "translations": {fault: in_other_languages(fault)} if fault else {},
        "version": seat.version,
        **{name: getattr(board, name) for name in ("pieces", "lines", "height", "holes", "excess", "score", "attack")},
        "level": board.level,
        **board.rules.scoring.extras_in(board.state, board.rules),
        "pending": seat.game.pending_garbage,
        "rate": seat.meter.rate,
        "bottom": bottom,
        "first": first,
        "cells": drawing_of(board.cells[first - board.base : stop - board.base], board.rules),
        "piece": seat.piece,
        **_supply(seat),
        "falling": falling and {"piece": falling.letter, **falling.spot._asdict()},
        "landing": landing and landing._asdict(),
        "last": seat.landed and _landed(seat.landed),
        "recorded": seat.recorded,
        "edited": isinstance(seat, LiveSeat) and seat.edited,
    }


def _supply(seat: Seat) -> Message:
    """The queue and the hold box, as they are once the piece in the air has left them."""
    position = seat.game.position
    shown = position.with_supply(position.supply.after_hold()) if seat.holds else position
    return {"queue": shown.queue, "hold": shown.hold, "has_held": seat.holds}


def _landed(move: MoveResult) -> Message:
    facts = {"attack": move.attack, "combo": move.combo, "back_to_back": move.back_to_back, "perfect": move.is_perfect}
    return {"piece": move.piece, **move.placement._asdict(), "cleared": move.rows, "streak": move.streak, **facts}
