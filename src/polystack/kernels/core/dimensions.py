"""The sizes, pieces and features that the kernels are built for. It imports nothing, so `--help` can use it."""

MAX_WIDTH = 32
MAX_HEIGHT = 60
MAX_PREVIEW = 6
MOST_KINDS = 8  # of piece, for a net of points
PIECE_SPAN = 5  # a piece fits a square of this side

# Each piece's rows from the top, with @ for the cell that it turns about.
TETROMINO_DRAWINGS = {
    "o": ("##", "@#"),
    "j": ("#..", "#@#"),
    "l": ("..#", "#@#"),
    "s": (".##", "#@."),
    "z": ("##.", ".@#"),
    "i": ("#@##",),
    "t": (".#.", "#@#"),
}

CLEARING_FEATURES = (
    "landing_height",
    "eroded_cells",
    "row_transitions",
    "column_transitions",
    "holes",
    "wells_by_cell",
    "wells_by_run",
    "hole_depth",
    "rows_with_holes",
    "diversity",
    "lines",
    "height",
    "total_height",
    "bumpiness",
)
TOWER_FEATURES = ("landing_height", "waste", "bumpiness", "growth", "flats", "cliffs")
