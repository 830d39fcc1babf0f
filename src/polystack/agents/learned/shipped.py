"""The models that come with the package. A file's name says what it is for: `tower-17-32.zip`, `clearing-10x20.zip`."""

from dataclasses import replace
from pathlib import Path

from polystack.agents.learned.model import Model, Stage, has_usual_pieces
from polystack.agents.learned.model_file import read_model
from polystack.game.rules import Rules

FOLDER = Path(__file__).parent / "models"

_LOW = 14  # rows


def file_name(widths: list[int], height: int | None) -> str:
    return f"clearing-{widths[0]}x{height}.zip" if height else f"tower-{widths[0]}-{widths[-1]}.zip"


def shipped_model(rules: Rules) -> Model | None:
    """The model for these rules, if there is one."""
    if not has_usual_pieces(rules):
        return None
    if rules.height:
        return _clearing_model(rules, rules.height)
    for path in FOLDER.glob("tower-*.zip"):
        narrowest, widest = map(int, path.stem.split("-")[1:])
        if narrowest <= rules.width <= widest:
            return read_model(path, rules)
    return None


def _clearing_model(rules: Rules, height: int) -> Model | None:
    """The width's lowest model that sees the whole board, or else its tallest."""
    heights = [int(path.stem.partition("x")[2]) for path in FOLDER.glob(f"clearing-{rules.width}x*.zip")]
    if not heights:
        return None
    chosen = min((each for each in heights if each >= height), default=max(heights))
    model = read_model(FOLDER / file_name([rules.width], chosen), rules.replace(height=chosen))
    if height <= _LOW < chosen:  # only looking ahead shows it a ceiling that it did not learn
        return replace(model, stages=[Stage(4, 9, 7.0), Stage(5, 2, 1.2, model.stages[1].threshold + 1.5)])
    return model
