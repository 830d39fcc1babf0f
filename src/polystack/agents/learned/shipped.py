"""The models that come with the package. A file's name says what it is for: `tower-17-32.zip`, `clearing-10x20.zip`."""

from dataclasses import replace
from pathlib import Path

from polystack.agents.learned.model import Model, Stage, has_usual_pieces
from polystack.agents.learned.model_file import read_model
from polystack.game.rules import Rules

FOLDER = Path(__file__).parent / "models"

GUIDELINE_FILE = "guideline.zip"

_LOW = 14  # rows


def file_name(widths: list[int], height: int | None) -> str:
    return f"clearing-{widths[0]}x{height}.zip" if height else f"tower-{widths[0]}-{widths[-1]}.zip"


def shipped_file(rules: Rules) -> Path | None:
    """The file of the model for these rules, if there is one."""
    if rules.is_guideline:
        return FOLDER / GUIDELINE_FILE
    if not has_usual_pieces(rules):
        return None
    if rules.height:
        return _clearing_file(rules.width, rules.height)
    for path in FOLDER.glob("tower-*.zip"):
        narrowest, widest = map(int, path.stem.split("-")[1:])
        if narrowest <= rules.width <= widest:
            return path
    return None


def _height_of(path: Path) -> int:
    return int(path.stem.partition("x")[2])


def _clearing_file(width: int, height: int) -> Path | None:
    """The width's lowest model that sees the whole board, or else its tallest."""
    paths = sorted(FOLDER.glob(f"clearing-{width}x*.zip"), key=_height_of)
    return next((path for path in paths if _height_of(path) >= height), paths[-1]) if paths else None


def shipped_model(rules: Rules) -> Model | None:
    path = shipped_file(rules)
    if path is None:
        return None
    if rules.height is None or rules.is_guideline:
        return read_model(path, rules)
    model = read_model(path, rules.replace(height=_height_of(path)))
    if rules.height <= _LOW < _height_of(path):  # only looking ahead shows it a ceiling that it did not learn
        return replace(model, stages=[Stage(4, 9, 7.0), Stage(5, 2, 1.2, model.stages[1].threshold + 1.5)])
    return model
