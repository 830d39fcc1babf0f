"""The files that pass between the page and its session, each under a name. They are too large for messages.

Reading or writing one may be slow, so that part touches no session, and a transport can do it on another thread.
"""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl

from polystack.errors import InputError
from polystack.text import quoted
from polystack.web.boards.footage import fumen_footage, read_footage
from polystack.web.session.keeping.reading import read_stored
from polystack.web.session.session import Session

MAX_UPLOAD_BYTES = 64 << 20


def download_job(session: Session, name: str) -> Callable[[], bytes]:
    """What writes the file."""
    match name.split("/"):
        case ["boards", board] if board.isdecimal() and len(board) < 10:
            return session.live_match().replay_job(int(board))
        case ["fumen", "0" | "1" as board, "game" | "position" as what]:
            return session.match.fumen_job(int(board), whole_game=what == "game")
        case ["input", query]:
            lines = session.input_file(dict(parse_qsl(query)))
            return lambda: lines
    raise _unknown(name)


def read_upload(name: str, data: bytes) -> Callable[[Session], None]:
    """Read the file, and return what gives it to a session."""
    match name:
        case "replay":
            return partial(Session.open_replay, footage=read_footage(data))
        case "comparison":
            return partial(Session.compare_replay, footage=read_footage(data))
        case "fumen":
            return partial(Session.open_replay, footage=fumen_footage(data.decode(errors="replace")))
        case "stored":
            return partial(Session.restore, recovered=read_stored(data))
    raise _unknown(name)


def check_upload_size(size: int) -> None:
    if size > MAX_UPLOAD_BYTES:
        megabytes = MAX_UPLOAD_BYTES >> 20
        message = f"the page opens replays of up to {megabytes} MB; `polystack replay` takes any size"
        raise InputError(message, code="too_large", megabytes=megabytes)


def _unknown(name: str) -> InputError:
    return InputError(f"no file goes by the name {quoted(name)}", code="bad_request")
