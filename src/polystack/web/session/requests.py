"""A browser's requests. Each is a JSON object whose `type` is its class's `tag`, or its name in lower case."""

from typing import Annotated, Any, Literal

import msgspec

from polystack.errors import InputError
from polystack.text import printable

Key = Literal[
    "left",
    "right",
    "down",
    "rotate",
    "drop",
    "hold",
    "rotate_clockwise",
    "rotate_half",
    "left_wall",
    "right_wall",
    "floor",
]


class _Request(msgspec.Struct, tag=str.lower):
    pass


class NewMatch(_Request, tag="start"):
    setup: dict[str, Any]  # for `Offer.read`
    paused: bool


class Control(_Request):
    board: int
    agent: str


class Press(_Request, tag="key"):
    board: int
    key: Key


class Pause(_Request):
    paused: bool


class Step(_Request):
    pass


class Speed(_Request):
    speed: str


class Advise(_Request):
    board: int
    agent: str


class Edit(_Request):
    board: int
    first: Annotated[int, msgspec.Meta(ge=0, le=1 << 31)]
    cells: list[str]
    piece: str | None = None


class CopyPosition(_Request, tag="copy"):
    board: int  # its position is copied to the other board


class Undo(_Request):
    pass


class OpenGame(_Request, tag="open_game"):
    """Open a live board's game so far as a replay."""

    board: int


class ReviewReplay(_Request, tag="review"):
    board: int
    agent: str


class PlayOn(_Request, tag="play_on"):
    """Start a practice match from where a replay stands."""

    board: int
    controllers: list[str]
    speed: str


class Seek(_Request):
    move: int = 0
    by: int | None = None  # moves from the present one, in place of `move`


class CloseReplay(_Request, tag="close_replay"):
    """Go back to the replay from a game that plays on from it, or else back to the match."""


class BringBack(_Request, tag="bring_back"):
    """Swap the present game for an earlier one."""

    number: int


class EndComparison(_Request, tag="end_comparison"):
    pass


class EntryOutput(_Request, tag="entry_output"):
    """What a pupil's program has printed since the last such request; see `web.entries`."""

    run: int
    replies: list[str]
    stop: str | None = None
    errors: str = ""


LiveRequest = Control | Press | Edit | CopyPosition | Undo | OpenGame
ReplayRequest = Seek | ReviewReplay | PlayOn | EndComparison
Request = NewMatch | Pause | Step | Speed | Advise | EntryOutput | CloseReplay | BringBack | LiveRequest | ReplayRequest


def parse_request(data: Any) -> Request:
    try:
        request: Request = msgspec.convert(data, Request)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(printable(str(error))[:200], code="bad_request") from None
    return request
