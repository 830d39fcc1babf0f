"""Writing a session's state as JSON of bounded size."""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, cast

import msgspec

from polystack.game.game import Game
from polystack.game.moves.packed import PackedMove
from polystack.game.records import writer
from polystack.game.rules import Rules, rules_to_json
from polystack.game.situation import Situation
from polystack.kernels.core.layout import Array
from polystack.web.boards.footage import order_in_turns, with_frames
from polystack.web.boards.live_seat import SeatState
from polystack.web.boards.recording import Sample
from polystack.web.session.drawings import drawing_of
from polystack.web.session.keeping import saved
from polystack.web.session.keeping.saved import MOVES_SAVED
from polystack.web.session.keeping.states import LiveState, ReplayState, SessionState

_LONGEST_TEXT = 400


class _Track(NamedTuple):
    """The moves of one board, and who made them."""

    agent: str | None
    log: Array
    situations: Mapping[int, Situation]


def write_state(state: SessionState) -> str:
    replay = state.replay and _saved_replay(state.replay)
    has_fumen = state.replay is not None and any(game.fumen for game in state.replay.footage.games)
    practice = state.practice and _saved_live(state.practice, has_fumen)
    return msgspec.json.encode(saved.SavedSession(saved.FORMAT, _saved_live(state.live), replay, practice)).decode()


def _plain(text: str) -> str:
    """A name from a file, or a bot's error, may be of any length and may hold what UTF-8 cannot."""
    return text[:_LONGEST_TEXT].encode(errors="replace").decode()


def _saved_live(state: LiveState, is_from_fumen: bool = False) -> saved.SavedLive:
    """A replay cannot express the moves of a fumen, so a match that plays on from one keeps only its positions."""
    game = state.seats[0].game
    tracks = [_Track(seat.recording.names, seat.recording.log, seat.recording.situations) for seat in state.seats]
    if state.order is None:
        tracks = [track._replace(log=track.log[:0]) for track in tracks] if is_from_fumen else tracks
        replays = [_replay(game.rules, game.known_seed, [track]) for track in tracks]
        counts = [0 if is_from_fumen else MOVES_SAVED] * 2
    else:
        order = state.order[: 2 * MOVES_SAVED]
        replays = [_replay(game.rules, game.known_seed, tracks, order, state.in_turns)]
        counts = [order.count(side) for side in (0, 1)]
    is_whole = [
        not seat.recording.stopped and len(seat.recording) <= n for seat, n in zip(state.seats, counts, strict=True)
    ]
    if state.order is not None:  # each board's garbage comes from the other's moves
        is_whole = [all(is_whole)] * 2
    first, second = map(_saved_seat, state.seats, is_whole)
    result = state.result and saved.SavedResult(*cast(Any, state.result))
    return saved.SavedLive(replays, (first, second), state.speed, state.started, result, cast(Any, state.origin))


def _saved_seat(seat: SeatState, is_whole: bool) -> saved.SavedSeat:
    return saved.SavedSeat(
        controller=seat.controller,
        players=seat.players,
        edited=seat.edited,
        has_had_keys=seat.has_had_keys,
        is_stopped=seat.is_stopped,
        overflowed=seat.game.board.overflowed,
        fault=(cast(saved.End, seat.fault.verdict), _plain(seat.fault.message)) if seat.fault else None,
        position=None if is_whole else _saved_position(seat.game, seat.chart),
    )


def _saved_position(game: Game, chart: list[Sample]) -> saved.SavedPosition:
    board = game.board
    state = board.state
    return saved.SavedPosition(
        cells=drawing_of(board.cells[: board.height - board.base], game.rules),
        heights=board.heights.tolist(),
        counts={
            name: int(state[name]) for name in ("cells", "pieces", "lines", "attack", "garbage", "tally", "points")
        },
        clears=state["clears"].tolist(),
        combo=board.combo,
        back_to_back=board.streak > 0,
        piece=game.piece,
        held=board.held,
        pending=game.pending_garbage,
        chart=chart,
        streak=board.streak,
        frame=board.frame,
        ready_frames=game.ready_frames,
        open_hole=int(state["open_hole"]),
        milestones=tuple(state["milestones"].tolist()),
    )


def _saved_replay(state: ReplayState) -> saved.SavedReplay:
    footage = state.footage
    games = footage.games
    tracks = [_Track(game.agent, game.log, game.situations) for game in games]
    if footage.is_versus:
        order = order_in_turns(list(map(len, games))) if footage.order is None else footage.order
        replays = [_replay(games[0].rules, games[0].seed, tracks, order[: 2 * MOVES_SAVED], footage.in_turns)]
        are_cut = [len(order) > 2 * MOVES_SAVED] * 2
    else:
        replays = [
            msgspec.Raw(json.dumps(game.fumen.text)) if game.fumen else _replay(game.rules, game.seed, [track])
            for game, track in zip(games, tracks, strict=True)
        ]
        are_cut = [len(game) > MOVES_SAVED for game in games]
    ends = [None if is_cut else game.end for game, is_cut in zip(games, are_cut, strict=True)]
    omission = "length" if are_cut[footage.subject] else footage.omission
    return saved.SavedReplay(
        replays, cast(Any, ends), cast(saved.Side, footage.side), omission, state.move, state.speed
    )


def _replay(
    rules: Rules, seed: int | None, tracks: list[_Track], order: Sequence[int] = (), in_turns: bool = False
) -> msgspec.Raw:
    """A replay with no result. Two tracks are the sides of a versus game, and `order` has the board of each move."""
    names = [track.agent and _plain(track.agent) for track in tracks]
    header = {"format": writer.FORMAT, "rules": rules_to_json(rules), "seed": seed, "agent": names[0]}
    if len(tracks) == 1:
        moves = [f"{text}]" for text in _listed(rules, tracks[0].log[:MOVES_SAVED])]
    else:
        header |= {"opponent": names[1], "in_turns": in_turns}
        sides = [iter(_listed(rules, track.log[: len(order)])) for track in tracks]
        ends = "]", f',"{writer.SECOND_BOARD}"]'
        timed = with_frames(order, [track.situations for track in tracks])
        moves = [f'{next(sides[side])},"frame:{frame}"{ends[side]}' for side, frame in timed]
    longest = max(len(track.log) for track in tracks)
    if rules.max_pieces and longest > rules.max_pieces:  # a file that states no limit may go past the usual one
        header["rules"] = rules_to_json(rules.replace(max_pieces=longest))
    return msgspec.Raw(f'{json.dumps(header)[:-1]},"moves":[{",".join(moves)}]}}')


def _listed(rules: Rules, log: Array) -> list[str]:
    """Each move without its closing bracket."""
    letters = rules.letters
    return [_move_text(letters, *line) for line in log.tolist()]


@lru_cache(maxsize=1 << 14)
def _move_text(letters: str, *line: int) -> str:
    """The same moves are written again and again as a game goes on."""
    return msgspec.json.encode(writer.listed_move(letters, PackedMove(*line))).decode().removesuffix("]")
