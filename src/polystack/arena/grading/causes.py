"""The likely cause of an entrant's trouble, where it is a mistake that many make."""

import re
from collections.abc import Iterable

from polystack.game.board import Board
from polystack.game.moves.packed import drops_in
from polystack.game.rules import Rules
from polystack.kernels.core.layout import Array
from polystack.text import phrase

# By a pattern in the message of a fault or a failed build. The first that fits counts.
_CAUSES = {
    r"column must be from 1 to \d+, not 0\b": phrase("It seems to count columns from 0. The leftmost column is 1."),
    r"270 degrees, not [123]\b": phrase(
        "It seems to give the rotation in quarter turns. The answer takes 0, 90, 180 or 270."
    ),
    r"column must be from 1 to": phrase(
        "A piece stuck out. The column is that of its left edge after turning, counted from 1."
    ),
    r"reads all its input before": phrase(
        "It reads all its input before it answers. Read one line at a time, and answer each item at once."
    ),
    r"\Amove 1: .*was not computing": phrase(
        "It seems not to flush its output after each answer. The next piece comes only after the answer."
    ),
    r"s of CPU time\b": phrase("It computes for too long, or is in an endless loop."),
    r"anything else must go to standard error|takes one line in answer|bytes for one answer": phrase(
        "It seems to print more than its answers. Debugging output and prompts belong on standard error."
    ),
    r"FileNotFound|No such file|ENOENT|Runtime error 2\b": phrase(
        "It looks for a file that was not handed in with it."
    ),
    r"ModuleNotFoundError|Cannot find module": phrase(
        "It imports a module that was not handed in, and is not installed."
    ),
    r"RecursionError|StackOverflow|Maximum call stack|stack overflow": phrase(
        "Its recursion is endless, or deeper than its language allows; in Python, see sys.setrecursionlimit."
    ),
    r"IndexError|IndexOutOf|out_of_range|Runtime error 201\b": phrase("It used an index outside a list or an array."),
    r"temporary files count|filled its folder": phrase("It writes more to files than the limits allow."),
    r"started more than": phrase("It starts more processes or threads than the limits allow."),
    r"signal 11\b|access violation": phrase("It used memory that is not its own. Look for an index outside an array."),
    r"MB of memory|OutOfMemoryError": phrase(
        "It needs more memory than the limit allows, or its recursion is endless."
    ),
}
_FEWEST_HOLES = 6  # with fewer holes than this, halving them means nothing


def causes_in(messages: Iterable[str]) -> list[str]:
    found = (next((cause for sign, cause in _CAUSES.items() if re.search(sign, text)), None) for text in messages)
    return [cause for cause in dict.fromkeys(found) if cause]


def clockwise_cause(rules: Rules, logs: list[Array]) -> str | None:
    """Advice for an agent that turns clockwise. Its moves are legal, so only the stack turned the other way shows it."""
    played = Board(rules)
    swapped = Board(rules)
    for piece, (column, degrees) in (move for log in logs for move in drops_in(log, rules.letters)):
        played.place(piece, (column, degrees))
        swapped.place(piece, (column, -degrees % 360))
        if swapped.overflowed:
            return None
        if played.overflowed:
            break
    if played.holes >= _FEWEST_HOLES and 2 * swapped.holes < played.holes:
        return phrase(
            "It seems to turn pieces clockwise, but 90 degrees is a quarter turn counter-clockwise. With 90 and 270 "
            "exchanged, the moves of one of its games leave {swapped:,} covered cells in place of {played:,}.",
            swapped=swapped.holes,
            played=played.holes,
        )
    return None
