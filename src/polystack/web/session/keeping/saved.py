"""The JSON in which the page stores a session's state. Decoding checks the types and the bounds given here."""

from typing import Annotated, Literal

import msgspec
from msgspec import Meta

from polystack.game.situation import LAST_FRAME
from polystack.web.boards.footage import Omission
from polystack.web.boards.recording import Sample
from polystack.web.session.keeping.earlier import GAMES_KEPT
from polystack.web.session.result import Finisher

FORMAT = 1  # a game stored in any other is not restored
MOVES_SAVED = 5000  # of each board; past these, its position is saved in place of its moves

Side = Literal[0, 1]
Count = Annotated[int, Meta(ge=0, le=1 << 48)]
End = Literal["limit", "overflow", "illegal", "malformed", "timeout", "crash", "won"]


class SavedPosition(msgspec.Struct):
    """A board to which the saved moves do not lead."""

    cells: list[str]  # a drawing, which for a tall tower has only the top rows
    heights: list[Count]
    counts: dict[Literal["cells", "pieces", "lines", "attack", "garbage", "tally", "points"], Count]
    clears: list[Count]
    combo: int
    back_to_back: bool
    piece: str
    held: str | None
    pending: tuple[int, ...]
    chart: Annotated[list[Sample], Meta(min_length=1, max_length=1000)]
    streak: int = 0
    frame: Annotated[int, Meta(ge=0, le=LAST_FRAME)] = 0
    ready_frames: tuple[Count, ...] = ()
    open_hole: Annotated[int, Meta(ge=-1, le=9)] = -1
    milestones: tuple[Count, Count, Count] = (0, 0, 0)


class SavedSeat(msgspec.Struct):
    controller: str
    players: list[str]
    edited: bool
    has_had_keys: bool
    is_stopped: bool
    overflowed: bool
    fault: tuple[End, str] | None
    position: SavedPosition | None


class SavedResult(msgspec.Struct):
    winner: Side | None
    final: bool
    finishers: tuple[Finisher, Finisher]


class SavedLive(msgspec.Struct):
    replays: list[msgspec.Raw]  # in the format of a replay file: one for each board, or in versus one for both
    seats: tuple[SavedSeat, SavedSeat]
    speed: str
    started: bool
    result: SavedResult | None
    origin: tuple[Side, Count] | None


class SavedReplay(msgspec.Struct):
    replays: list[msgspec.Raw]
    ends: list[End | None]
    side: Side
    omission: Omission | None
    move: Count
    speed: str


class SavedSession(msgspec.Struct):
    format: int
    live: SavedLive
    replay: SavedReplay | None
    practice: SavedLive | None


class StoredGames(msgspec.Struct):
    """What the page gives back. Each text is a `SavedSession`, so that a damaged one costs no other."""

    current: str | None
    earlier: Annotated[list[str], Meta(max_length=GAMES_KEPT + 1)]  # the oldest first
