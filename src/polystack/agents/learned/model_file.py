"""Model files: a zip archive of `model.json` and the table. Nothing in one is ever run.

`table.bin` holds 16-bit numbers with the sign moved to the lowest bit, all the low bytes first, which packs well. An
exact table holds the differences between successive values. Kernels do not check their indices, so every size is
checked here.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import starmap
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from polystack.agents.learned.model import Model, Stage, outlines
from polystack.agents.learned.points.model import Pace, PointsModel
from polystack.checks import check_format
from polystack.errors import InputError
from polystack.files import parse_json, read_bytes
from polystack.game.rules import Rules
from polystack.game.settings.kinds import MAX_POINTS
from polystack.kernels.core.dimensions import MAX_WIDTH, PIECE_SPAN
from polystack.kernels.core.layout import MAX_PLACEMENTS, Array, aligned_copy
from polystack.saving import FileKind, saving
from polystack.text import printable

# Format 2 added `is_guideline`, format 3 `heights` and `sees_rows`, and format 4 `fights` and nets of points.
FORMAT = 4
SIZE_LIMIT = 1 << 28  # of a file, and of what it unpacks to
MAX_BOUND = 32
MAX_STAGES = 4

_Number = Annotated[float, msgspec.Meta(ge=-1e30, le=1e30)]
_Side = Annotated[int, msgspec.Meta(ge=1, le=1000)]
_Points = Annotated[int, msgspec.Meta(ge=0, le=MAX_POINTS)]
_Share = Annotated[float, msgspec.Meta(ge=0, le=1)]
_Deaths = Annotated[float, msgspec.Meta(ge=0, le=1e30)]
_Breadth = Annotated[int, msgspec.Meta(ge=1, le=MAX_PLACEMENTS)]


class _Header(msgspec.Struct):
    """`model.json`. It has the fields of a `Model`, with the table's shape in place of the table."""

    widths: Annotated[list[_Side], msgspec.Meta(min_length=1, max_length=MAX_WIDTH)]
    height: _Side | None
    letters: str
    outlines: list[int]
    screen: dict[str, _Number]
    stages: Annotated[list[tuple[_Breadth, _Breadth, _Number, _Number]], msgspec.Meta(max_length=MAX_STAGES)]
    table: list[int]
    output: list[_Number]
    scale: _Number
    bound: Annotated[int, msgspec.Meta(ge=0, le=MAX_BOUND)]
    roughness_cost: _Number
    early_cost: _Number
    early_pieces: Annotated[float, msgspec.Meta(gt=0, le=1e30)]
    is_guideline: bool = False
    fights: Literal["versus", "tetrio"] | None = None
    heights: Annotated[list[_Side], msgspec.Meta(max_length=2)] = []
    sees_rows: bool = False


class _PointsHeader(msgspec.Struct):
    """The further fields of a `PointsModel`."""

    tap_rate: _Side | None
    scores: list[Annotated[list[_Points], msgspec.Meta(min_length=2, max_length=PIECE_SPAN + 1)]]
    paces: Annotated[list[tuple[_Share, _Deaths]], msgspec.Meta(min_length=1, max_length=PIECE_SPAN)]


class OtherRulesError(InputError):
    """A model is not for the rules that it was read for. `widths` are the ones that it serves."""

    def __init__(self, message: str, widths: Sequence[int] = ()) -> None:
        super().__init__(message)
        self.widths = widths


def is_model(path: Path) -> bool:
    """Models are zip archives. A pipe is not looked into, since that would use up its start."""
    with suppress(OSError):  # reading it as weights will name the cause
        if path.is_file():
            with path.open("rb") as file:
                return file.read(2) == b"PK"
    return False


def _was_written_as_model(path: Path) -> bool:
    """Whether the file is a zip whose first member, which a zip names at byte 30, is `model.json`."""
    with suppress(OSError), path.open("rb") as file:
        start = file.read(64)
        return start.startswith(b"PK") and start[30:].startswith(b"model.json")
    return False


MODEL = FileKind("a model", _was_written_as_model)


def write_model(path: Path, model: Model, extras: Mapping[str, bytes] = {}) -> None:
    """Write a model with a 16-bit table, atomically. The same model always gives the same bytes."""
    header = vars(model) | {"table": model.table.shape, "output": model.output.tolist()}
    members = {"model.json": json.dumps({"format": FORMAT, **header}).encode(), "table.bin": _packed(model.table)}
    with saving(path, MODEL) as file, zipfile.ZipFile(file, "w") as archive:
        for name, data in (members | dict(extras)).items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED, 1 if extras else 6)


def read_model(path: Path, rules: Rules) -> Model:
    """The model in a file, which must be for these rules."""
    return read_archive(path, rules)[0]


def read_archive(path: Path, rules: Rules) -> tuple[Model, dict[str, bytes]]:
    """The model, and the archive's other members."""
    data = read_bytes(path, "model", SIZE_LIMIT)
    try:
        members = _unzipped(data)
        model = _parsed(parse_json(members.pop("model.json").decode()), members.pop("table.bin"))
        if model.suits(rules):
            model.check_fit(rules)
            return model, members
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(f"the model {path} cannot be used: {printable(str(error))}") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, OverflowError, TypeError, ValueError):
        raise InputError(f"the model {path} is damaged") from None
    except KeyError as missing:
        raise InputError(f"the model {path} is damaged, or not a model: it has no {missing}") from None
    message = f"the model {path} is for {printable(str(model))}, not for {rules}"
    if model.letters == rules.letters and model.outlines != outlines(rules):
        message += ", whose pieces have other shapes"
    raise OtherRulesError(message, model.widths)


def _packed(table: Array) -> bytes:
    numbers = np.diff(table, prepend=np.int16(0)) if table.ndim == 1 else table.ravel()
    folded = (numbers << 1 ^ numbers >> 15).astype("<u2")
    return folded.view(np.uint8).reshape(-1, 2).T.tobytes()


def _unpacked(data: bytes, shape: list[int]) -> Array:
    low, high = np.frombuffer(data, np.uint8).reshape(2, -1)
    folded = high.astype(np.uint16) << 8 | low
    numbers = ((folded >> 1) ^ -(folded & 1)).view(np.int16).reshape(shape)
    return np.cumsum(numbers, dtype=np.int16) if numbers.ndim == 1 else aligned_copy(numbers)


def _unzipped(data: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > SIZE_LIMIT:
            raise InputError(f"it unpacks to more than the limit of {SIZE_LIMIT:,} bytes")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in archive.infolist()):
            raise zipfile.BadZipFile
        return {member.filename: archive.open(member).read(member.file_size + 1) for member in archive.infolist()}


def _parsed(data: Any, table: bytes) -> Model:
    check_format(data["format"], FORMAT)
    header = msgspec.convert(data, _Header)
    stages = [Stage(breadth, inner, abs(margin), threshold) for breadth, inner, margin, threshold in header.stages]
    fields: dict[str, Any] = msgspec.structs.asdict(header) | {"letters": header.letters[:26], "stages": stages}
    fields |= {"table": _unpacked(table, header.table), "output": aligned_copy(np.array(header.output, np.float32))}
    if "paces" not in data:
        return Model(**fields)
    points = msgspec.convert(data, _PointsHeader)
    return PointsModel(**fields, tap_rate=points.tap_rate, scores=points.scores, paces=[*starmap(Pace, points.paces)])
