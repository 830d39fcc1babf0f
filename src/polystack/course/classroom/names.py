"""Telling when two names are one pupil's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence


def spelling_of(name: str) -> str:
    """The name without its case and its spacing."""
    return " ".join(unicodedata.normalize("NFC", name).casefold().replace("_", " ").split())


def outline_of(name: str) -> str:
    """The name without its accents and its order too, so `bela-kovacs` and `Kovács Béla` share one."""
    letters = "".join(mark for mark in unicodedata.normalize("NFKD", name) if not unicodedata.combining(mark))
    return " ".join(sorted(re.split(r"[\s,.-]+", spelling_of(letters)))).strip()


def in_natural_order(name: str) -> list[tuple[int, str]]:
    """A key by which `round 2` comes before `round 10`, and `01` equals `1`."""
    parts = re.findall(r"([0-9]{0,18})([^0-9]*)", spelling_of(name))
    return [(int(digits or -1), letters) for digits, letters in parts]


class Roll:
    """The pupils, each under the name that the first of the lists has for them.

    Names with one outline are one pupil's, unless some list has two of them. Then only their spelling counts.
    """

    def __init__(self, lists: Iterable[Sequence[str]]) -> None:
        lists = list(lists)
        counts = (Counter(map(outline_of, set(map(spelling_of, names)))) for names in lists)
        self._shared = {outline for count in counts for outline, names in count.items() if names > 1}
        self._pupils: dict[tuple[bool, str], str] = {}
        for name in (name for names in lists for name in names):
            self._pupils.setdefault(self._key(name), name)

    def _key(self, name: str) -> tuple[bool, str]:
        is_shared = outline_of(name) in self._shared
        return is_shared, spelling_of(name) if is_shared else outline_of(name)

    @property
    def pupils(self) -> list[str]:
        return list(self._pupils.values())

    def find(self, name: str) -> str | None:
        return self._pupils.get(self._key(name))

    def __getitem__(self, name: str) -> str:
        return self._pupils[self._key(name)]
