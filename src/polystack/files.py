"""Reading text as people save it, and writing files so that a failure loses nothing."""

import codecs
import json
import os
import secrets
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from polystack.errors import InputError, quoted

_MARKS = [
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
]


def encoding_of(start: bytes) -> str:
    """The encoding that a file's first bytes announce, or else UTF-8."""
    return next((name for mark, name in _MARKS if start.startswith(mark)), "utf-8-sig")


def read_bytes(path: Path, kind: str, limit: int) -> bytes:
    """A whole file of at most `limit` bytes. `kind` names it in errors, as in "piece file"."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"cannot read the {kind} {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"the {kind} {path} is larger than the limit of {limit:,} bytes")
    return data


def read_text(path: Path, kind: str, limit: int = 1 << 20) -> str:
    """A text file with LF line ends, whatever its line ends and encoding."""
    return decode_text(read_bytes(path, kind, limit), f"the {kind} {path}")


def decode_text(data: bytes, source: str) -> str:
    """What `read_text` makes of a file's bytes. `source` names them in errors."""
    try:
        text = data.decode(encoding_of(data))
    except UnicodeDecodeError:
        text = data.decode("cp1250", errors="replace")  # what Hungarian Windows saves as "ANSI"
    if "\0" in text:
        raise InputError(f"{source} is not a text file")
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u00a0", " ").replace("\ufeff", "")
    return unicodedata.normalize("NFC", text.replace("\u200b", "").rstrip("\x1a"))


def unique_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A hook for `json` that refuses an object in which one value would silently replace another."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise InputError(f"{quoted(key)} is given twice")
        found[key] = value
    return found


def json_problem(error: json.JSONDecodeError) -> str:
    """What is wrong with a JSON text, with the usual slips of typing named."""
    before, rest = error.doc[: error.pos].rstrip(), error.doc[error.pos :].strip()
    slips = {
        "the file is empty": not before and not rest,
        "the file is cut short": not rest,
        "the last item may have no comma after it": before.endswith(",") and rest.startswith(("}", "]")),
        "it allows no comments": rest.startswith(("/", "#")),
        "remove the lines with ```": rest.startswith("`"),
        "text takes plain double quotes": rest.startswith(("'", "\u201c", "\u201e")),
        "numbers take a decimal point, not a comma": before.endswith(",") and rest[:1].isdigit(),
    }
    return f"not valid JSON: {next((slip for slip, found in slips.items() if found), error.msg.lower())}"


def parse_json(text: str) -> Any:
    """A JSON value, or an error that says where the text goes wrong."""
    try:
        return json.loads(text, object_pairs_hook=unique_keys)
    except json.JSONDecodeError as error:
        raise InputError(f"line {error.lineno}, column {error.colno}: {json_problem(error)}") from None
    except InputError:
        raise
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply, or holds too long a number") from None


def check_format(number: Any, newest: int) -> None:
    """Refuse a stored file's format number unless this release can read it."""
    if type(number) not in (int, float) or not number >= 1 or number % 1:
        raise InputError(f'"format" must be a whole number from 1 up, not {number!r:.40}')
    if number > newest:
        raise InputError(f"it has format {number}, and this release reads up to format {newest}; upgrade polystack")


def check_writable(path: Path) -> None:
    """Refuse a path that cannot be written, before the long work whose result is to go there."""
    try:
        is_folder, is_device = path.is_dir(), path.exists() and not path.is_file()
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    if is_folder:
        raise InputError(f"cannot write {path}: it is a folder")
    if not path.parent.is_dir():
        raise InputError(f"cannot write {path}: the folder {path.parent} does not exist")
    if not is_device and not os.access(path.parent, os.W_OK):
        raise InputError(f"cannot write {path}: the folder {path.parent} is read-only")


@contextmanager
def write_atomically(path: Path, *, keep_interrupted: bool = False) -> Iterator[BinaryIO]:
    """A file that replaces `path` when the block ends well, and vanishes otherwise.

    `keep_interrupted` is for logs, whose start is worth having: Ctrl-C then counts as ending well.
    """
    check_writable(path)
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
    interrupt = None
    try:
        if path.exists() and not path.is_file():  # a device or a pipe must not be replaced
            with path.open("wb") as file:
                yield file
            return
        with draft.open("xb") as file:
            try:
                yield file
            except KeyboardInterrupt as caught:
                if not keep_interrupted:
                    raise
                interrupt = caught
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            draft.unlink()
    if interrupt:
        raise interrupt


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with write_atomically(path) as file:
        file.write(text.encode())
