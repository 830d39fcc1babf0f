"""Small helpers for the words that people read."""

from collections.abc import Sequence


def phrase(template: str, /, **values: object) -> str:
    """English words that a pupil may read. They are stored as they are, and `translation` finds the template in them again.

    So a template must have words of its own, and words between any two of its values. Without values, it is left unfilled.
    """
    return template.format(**values) if values else template


def printable(text: str) -> str:
    """Someone else's text made safe for a terminal: control characters, but for line ends, are spelled out."""
    if text.isprintable():
        return text
    return "".join(mark if mark.isprintable() or mark == "\n" else ascii(mark)[1:-1] for mark in text)


def quoted(text: str, limit: int = 60) -> str:
    """The start of someone else's text, in quotes and on one line."""
    return repr(text[:limit]) + ("..." if len(text) > limit else "")


def shown(value: object, limit: int = 40) -> str:
    """The start of any value as Python writes it, for a message. Python refuses to write an int of over 4,300 digits."""
    try:
        return repr(value)[:limit]
    except ValueError:
        return "a number too long to show" if isinstance(value, int) else f"a {type(value).__name__} too long to show"


def listed(names: Sequence[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def count_of(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"
