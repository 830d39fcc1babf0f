"""CSV files that a spreadsheet opens rightly, and in which it runs nothing."""

import codecs
import csv
import io
from collections.abc import Iterable
from typing import Any

from polystack.arena.reporting.results_folder import ResultsFolder


def write_csv(folder: ResultsFolder, name: str, chunks: Iterable[str]) -> None:
    """Excel shows accents rightly only after a byte order mark."""
    with folder.writing(name) as file:
        file.write(codecs.BOM_UTF8)
        for chunk in chunks:
            file.write(chunk.encode(errors="replace"))


def csv_text(rows: Iterable[Iterable[Any]], decimal_comma: bool = False) -> str:
    """With a decimal comma, semicolons part the columns."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=";" if decimal_comma else ",")
    writer.writerows([_cell(value, decimal_comma) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: Any, decimal_comma: bool) -> Any:
    """A spreadsheet would run text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@")):
        return f"'{value}"
    return str(value).replace(".", ",") if decimal_comma and isinstance(value, float) else value
