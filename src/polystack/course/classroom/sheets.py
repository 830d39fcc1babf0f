"""Reading a teacher's table, as a spreadsheet saves it."""

import csv
import io
from collections.abc import Mapping
from typing import NamedTuple

from polystack.course.classroom.names import outline_of
from polystack.errors import InputError

_DELIMITERS = ",;\t"
_MOST_TITLE_ROWS = 10  # above the headings

Headings = Mapping[str, tuple[str, ...]]  # by a column's key: what it may be headed


class Row(NamedTuple):
    line: int
    cells: dict[str, str]  # by the columns' keys; one that the table lacks is empty


def rows_in(text: str, headings: Headings) -> list[Row] | None:
    """The rows that are not empty, below the row with the most of these headings. None if no row has any."""
    keys = {outline_of(heading): key for key, names in headings.items() for heading in names}
    tables = [_split(text, delimiter) for delimiter in _DELIMITERS]
    starts = [(table, number) for table in tables for number in range(min(len(table), _MOST_TITLE_ROWS))]

    def columns_at(start: tuple[list[list[str]], int]) -> dict[str, int]:
        table, number = start
        found = [(keys.get(outline_of(cell)), column) for column, cell in enumerate(table[number])]
        return {key: column for key, column in reversed(found) if key}

    start = max(starts, key=lambda each: len(columns_at(each)), default=None)
    if start is None or not (columns := columns_at(start)):
        return None
    table, heading_row = start
    rows = []
    for line, cells in enumerate(table[heading_row + 1 :], heading_row + 2):
        if any(cells[len(table[heading_row]) :]):
            raise InputError(f"row {line} has more cells than there are headings; put a text with a comma in quotes")
        found = {key: cells[column] for key, column in columns.items() if column < len(cells)}
        rows += [Row(line, dict.fromkeys(headings, "") | found)] if any(found.values()) else []
    return rows


def _split(text: str, delimiter: str) -> list[list[str]]:
    try:
        reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
        return [[" ".join(cell.split()) for cell in row] for row in reader]
    except csv.Error as error:
        raise InputError(f"not a table: {error}") from None
