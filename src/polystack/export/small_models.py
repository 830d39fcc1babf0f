"""The models that stand for `best` in an exported program. `polystack.learn.rebuild` makes them."""

from pathlib import Path

FOLDER = Path(__file__).parent / "models"


def file_name(widths: range) -> str:
    return f"small-{widths[0]}-{widths[-1]}.zip"


def path_for(width: int) -> Path:
    for path in FOLDER.glob("small-*.zip"):
        narrowest, widest = map(int, path.stem.split("-")[1:])
        if narrowest <= width <= widest:
            return path
    raise FileNotFoundError(f"{FOLDER} has no model for width {width}; install polystack again")
