"""The models that come with the package. A file's name says what it is for: `tower-17-32.zip`, `clearing-10x20.zip`."""

from pathlib import Path

from polystack.agents.learned.model import Model, has_usual_pieces
from polystack.agents.learned.model_file import read_model
from polystack.game.rules import Rules

FOLDER = Path(__file__).parent / "models"


def file_name(widths: list[int], height: int | None) -> str:
    return f"clearing-{widths[0]}x{height}.zip" if height else f"tower-{widths[0]}-{widths[-1]}.zip"


def shipped_model(rules: Rules) -> Model | None:
    """The model for these rules. In the clearing games, the tallest of a width stands in at the other heights."""
    if not has_usual_pieces(rules):
        return None
    if rules.clears:
        heights = [int(path.stem.partition("x")[2]) for path in FOLDER.glob(f"clearing-{rules.width}x*.zip")]
        if not heights:
            return None
        height = rules.height if rules.height in heights else max(heights)
        return read_model(FOLDER / file_name([rules.width], height), rules.replace(height=height))
    for path in FOLDER.glob("tower-*.zip"):
        narrowest, widest = map(int, path.stem.split("-")[1:])
        if narrowest <= rules.width <= widest:
            return read_model(path, rules)
    return None
