"""A browser's requests. Each is a JSON object whose `type` is its class's `tag`, or its name in lower case."""

from typing import Annotated, Any, Literal

import msgspec

from polystack.errors import InputError
from polystack.text import printable

Key = Literal["left", "right", "down", "rotate", "drop"]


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


class Seek(_Request):
    move: int = 0
    by: int | None = None  # moves from the present one, in place of `move`


class CloseReplay(_Request, tag="close_replay"):
    pass


Request = NewMatch | Control | Press | Pause | Step | Speed | Advise | Edit | Seek | CloseReplay


def parse_request(data: Any) -> Request:
    try:
        request: Request = msgspec.convert(data, Request)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise InputError(printable(str(error))[:200]) from None
    return request
