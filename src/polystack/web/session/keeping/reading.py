"""Reading what the page has stored. It may come from anyone: the referee plays every move, and positions are checked."""

from typing import NamedTuple

import msgspec
import numpy as np

from polystack.errors import AgentError, InputError
from polystack.game.board import Board, picture_rows
from polystack.game.families.warm_up import warm_up_referee
from polystack.game.game import Game
from polystack.game.position import check_position
from polystack.game.records.playback import RecordedGame
from polystack.game.rules import Rules, differ_only_in_length
from polystack.game.situation import Situation
from polystack.kernels.core.dimensions import PIECE_SPAN
from polystack.web.boards.footage import Footage, fumen_footage, order_in_turns, read_footage
from polystack.web.boards.live_seat import SeatState
from polystack.web.boards.recording import Recording, samples_of
from polystack.web.session.drawings import cells_of
from polystack.web.session.keeping import saved
from polystack.web.session.keeping.states import LiveState, Origin, ReplayState, SessionState
from polystack.web.session.result import MatchResult
from polystack.web.session.setups import check_speed

_LARGEST_BYTES = 8 << 20  # more than a tab's storage holds


class Recovered(NamedTuple):
    current: SessionState | None
    earlier: list[SessionState]  # the oldest first
    is_damaged: bool  # whether some game could not be read


def read_stored(data: bytes) -> Recovered:
    """Every game that can be read."""
    try:
        _require(len(data) <= _LARGEST_BYTES)
        stored = msgspec.json.decode(data, type=saved.StoredGames)
    except (ValueError, RecursionError, msgspec.MsgspecError):
        return Recovered(None, [], True)
    current = None if stored.current is None else _read_state(stored.current)
    earlier = list(map(_read_state, stored.earlier))
    is_damaged = None in earlier or (current is None and stored.current is not None)
    return Recovered(current, [state for state in earlier if state], is_damaged)


def _require(condition: object) -> None:
    if not condition:
        raise InputError("the stored game is damaged", code="not_restored")


def _read_state(text: str) -> SessionState | None:
    try:
        data = msgspec.json.decode(text, type=saved.SavedSession)
        _require(data.format == saved.FORMAT and data.live.origin is None)
        replay = _replay_state(data.replay) if data.replay else None
        practice = _practice(data.practice, replay) if data.practice else None
        return SessionState(_live_state(data.live, None), replay, practice)
    except Exception:  # the page would send the same data after each reload, so no failure may stop it from starting
        return None


def _read_saved(replay: bytes) -> Footage:
    """A fumen is saved as a string."""
    return fumen_footage(msgspec.json.decode(replay, type=str)) if replay.startswith(b'"') else read_footage(replay)


def _footage(replays: list[msgspec.Raw]) -> Footage:
    _require(1 <= len(replays) <= 2)
    first, *others = map(_read_saved, map(bytes, replays))
    footage = first.beside(others[0]) if others else first
    _require(differ_only_in_length(footage.games[0].rules, footage.games[-1].rules))
    warm_up_referee(footage.games[0].rules)  # so that the event loop never waits for the compiler
    return footage


def _replay_state(data: saved.SavedReplay) -> ReplayState:
    footage = _footage(data.replays)._replace(side=data.side, omission=data.omission)
    for game, end in zip(footage.games, data.ends, strict=True):
        game.end = end
    return ReplayState(footage, data.move, check_speed(data.speed))


def _practice(data: saved.SavedLive, replay: ReplayState | None) -> LiveState:
    origin = Origin(*data.origin or (0, 0))
    sources = replay.footage.games if replay and not replay.footage.is_versus else []
    _require(origin.board < len(sources))
    return _live_state(data, sources[origin.board])._replace(origin=origin)


def _live_state(data: saved.SavedLive, source: RecordedGame | None) -> LiveState:
    """`source` is the replay that a practice match plays on from. It deals the pieces."""
    footage = _footage(data.replays)
    first = footage.games[0]
    _require(source or first.seed is not None)
    start = source.game_after(0) if source else Game(first.rules, first.seed)
    _require(differ_only_in_length(start.rules, first.rules))
    seats = [_seat_state(seat, game, start) for seat, game in zip(data.seats, footage.games, strict=True)]
    result = MatchResult(data.result.winner, data.result.final, list(data.result.finishers)) if data.result else None
    in_turns = footage.is_versus and footage.in_turns
    order = order_in_turns(list(map(len, footage.games))) if in_turns and footage.order is None else footage.order
    return LiveState(seats, check_speed(data.speed), data.started, result, None, order, in_turns)


def _seat_state(data: saved.SavedSeat, recorded: RecordedGame, start: Game) -> SeatState:
    game = start.copy()
    if data.position:
        _set_position(game, data.position)
    else:
        last = recorded.game_after(len(recorded))
        game.board = last.board
        game.situation = last.situation
    if data.overflowed:
        game.give_up()
    return SeatState(
        game=game,
        recording=Recording.of(recorded, stopped=data.position is not None),
        chart=data.position.chart if data.position else samples_of(recorded, len(recorded)),
        controller=data.controller,
        players=data.players,
        edited=data.edited,
        has_had_keys=data.has_had_keys,
        is_stopped=data.is_stopped,
        fault=AgentError(*data.fault) if data.fault else None,
    )


def _set_position(game: Game, data: saved.SavedPosition) -> None:
    board = game.board = _board(game.rules, data)
    board.held = data.held
    if data.piece and data.piece != game.piece:
        game.force_piece(data.piece)
    if game.piece:
        check_position(game.position._replace(combo=data.combo, pending_garbage=data.pending, streak=data.streak))
        board.set_chain(data.combo, data.streak or int(data.back_to_back))
        board.state["open_hole"] = data.open_hole
        game.situation = Situation(data.pending, data.ready_frames[: len(data.pending)], None, data.frame)


def _board(rules: Rules, data: saved.SavedPosition) -> Board:
    """Kernels trust a board, so its heights must be those of its cells."""
    board = Board.from_cells(rules, cells_of(data.cells, rules, picture_rows(rules)))
    pieces = data.counts.get("pieces", 0)
    _require(len(data.heights) == rules.width and len(data.clears) == PIECE_SPAN and pieces <= rules.family.most_pieces)
    heights = np.array(data.heights, np.int64)
    top = max(data.heights)
    base = top - board.height  # the rows of a tall tower that lie below its picture
    _require(np.array_equal(np.maximum(heights - base, 0), board.heights) and base >= 0)
    if base:
        cells = data.counts.get("cells", 0)
        _require(board.height == len(board.picture) > (rules.height or 0))
        _require(top <= PIECE_SPAN * pieces + len(board.picture) and cells <= heights.sum())
        board.picture = np.roll(board.picture, base, axis=0)
        board.state["heights"][: rules.width] = heights
        board.state["top"] = top
        board.state["cells"] = cells
    for name in ("pieces", "lines", "attack", "garbage", "tally", "points"):
        board.state[name] = data.counts.get(name, 0)
    board.state["clears"] = data.clears
    board.state["milestones"] = data.milestones
    return board
