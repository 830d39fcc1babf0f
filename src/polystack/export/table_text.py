"""Whole numbers as short text that can stand in a string of any language. `decode` in the templates reads it.

Each number is a count in decimal digits, left out if it is 0, and then a mark. The mark `ZEROS` stands for that many
zeros. Any other gives the code `count * len(MARKS) + MARKS.index(mark)`, and the codes 0, 1, 2, 3, 4... stand for
0, -1, 1, -2, 2... So a number from -40 to 39 takes one character. Line ends mean nothing.
"""

import string
from collections.abc import Iterable
from itertools import groupby

ZEROS = "~"
_UNFIT = '"\\?'  # these would end a string, or start an escape or a trigraph
MARKS = string.ascii_letters + "".join(mark for mark in string.punctuation if mark not in _UNFIT + ZEROS)

LINE_LENGTH = 120
_SHORTEST_RUN = 3  # of zeros that is worth counting


def encode(numbers: Iterable[int]) -> list[str]:
    """The lines of the text."""
    text = "".join(_run_text(number, len(list(run))) for number, run in groupby(numbers))
    return [text[first : first + LINE_LENGTH] for first in range(0, len(text), LINE_LENGTH)]


def _run_text(number: int, repeats: int) -> str:
    if number == 0 and repeats >= _SHORTEST_RUN:
        return f"{repeats}{ZEROS}"
    code = 2 * number if number >= 0 else -2 * number - 1
    count, index = divmod(code, len(MARKS))
    return f"{count or ''}{MARKS[index]}" * repeats
