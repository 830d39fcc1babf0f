"""The models that come with the package.

A file's name gives the widths that it serves, and the heights: `tower-17-22.zip`, `classic-3-32x4-60.zip`. It starts with
the family's `shipped_name`, and gives no size where the game has only one.
"""

import re
from pathlib import Path

from polystack.agents.learned.model import Model, as_learned, has_usual_pieces
from polystack.agents.learned.model_file import read_model
from polystack.errors import InputError
from polystack.game.rules import Rules

FOLDER = Path(__file__).parent / "models"

GUIDELINE_FILE = "guideline.zip"


class EmptyModelError(InputError):
    """A model's file is empty. On the static site, each is so until it is first needed."""

    def __init__(self, path: Path) -> None:
        super().__init__(f"{path} is empty; install polystack again")
        self.path = path


def file_name(widths: range, heights: range | None, name: str = "classic") -> str:
    span = f"{widths[0]}-{widths[-1]}"
    return f"{name}-{span}x{heights[0]}-{heights[-1]}.zip" if heights else f"tower-{span}.zip"


def _widths_served(size: str, rules: Rules) -> int:
    """How many widths a model serves whose file's name ends so, or 0 if it does not serve this board."""
    narrowest, widest, *heights = map(int, re.findall(r"\d+", size) or [rules.width] * 2)
    serves = narrowest <= rules.width <= widest and (not heights or heights[0] <= (rules.height or 0) <= heights[1])
    return widest - narrowest + 1 if serves else 0


def _file_for(name: str, rules: Rules) -> Path | None:
    """A specialist goes before a net for more widths."""
    served = {path: _widths_served(path.stem.removeprefix(name), rules) for path in FOLDER.glob(f"{name}*.zip")}
    return min(((widths, path) for path, widths in served.items() if widths), default=(0, None))[1]


def model_for_size(rules: Rules) -> Model:
    """The model for the usual pieces on a board of this size, and for the rules' points if there is one for those."""
    path = _file_for(rules.family.shipped_name(rules), rules) or _file_for(rules.family.models_of, rules)
    assert path is not None
    if not path.stat().st_size:
        raise EmptyModelError(path)
    return read_model(path, as_learned(rules))


def shipped_model(rules: Rules) -> Model | None:
    """The model for these rules. There is none for other pieces than the usual ones."""
    return model_for_size(rules) if has_usual_pieces(rules) else None
