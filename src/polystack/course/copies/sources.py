"""Source code that entries share. copydetect drops the comments and the spacing, and makes all names alike:

    total += heights[x] * 2  # wells      ->      V+=V[V]*2

A *run* is `RUN_LENGTH` consecutive marks of that. Renaming and reordering leave nearly all of a program's runs as they were.
"""

from collections.abc import Iterator, Mapping, Set
from functools import cached_property
from itertools import compress, islice
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams

from polystack.agents.external.submissions.languages import language_of

RUN_LENGTH = 15

_MOST_CHARACTERS = 300_000  # of one entry; an export has about 230,000
_LINES_AROUND = 2
_MOST_LINES_SHOWN = 150
_LONGEST_LINE = 200


class Line(NamedTuple):
    number: int
    text: str
    is_shared: bool


class _File(NamedTuple):
    lines: list[str]
    runs: list[int]  # a hash for each
    middles: list[int]  # the index of the line that each run's middle is on


class Code:
    """The source files of one entry."""

    def __init__(self, texts: Mapping[str, str]) -> None:
        self._files: dict[str, _File] = {}
        left = _MOST_CHARACTERS
        for name, text in texts.items():
            if left > 0:
                self._files[name] = _read(name, text[:left])
            left -= len(text)

    @cached_property
    def runs(self) -> frozenset[int]:
        return frozenset(run for file in self._files.values() for run in file.runs)

    def runs_beyond(self, given: Set[int]) -> frozenset[int]:
        """The runs that lie mostly outside the given code. Moving or reformatting that code makes hardly any."""
        return frozenset(run for file in self._files.values() for run in _runs_beyond(given, file.runs))

    def excerpts(self, shared: Set[int]) -> dict[str, list[Line]]:
        """By file: the first of the lines that have these runs, with a few lines around them."""
        found: dict[str, list[Line]] = {}
        lines = ((name, line) for name, file in self._files.items() for line in _lines_with(shared, file))
        for name, line in islice(lines, _MOST_LINES_SHOWN):
            found.setdefault(name, []).append(line)
        return found


def _read(name: str, text: str) -> _File:
    """Pygments drops a text's first empty lines, and copydetect's offsets would not count them."""
    language = language_of(PurePosixPath(name))
    assert language is not None
    body = text.lstrip("\n")
    marks, offsets = filter_code(body, name, language.name.lower())
    runs = hashed_kgrams(marks, RUN_LENGTH)
    middles = np.arange(len(runs)) + RUN_LENGTH // 2
    dropped = np.maximum.accumulate(offsets[:, 1])[np.searchsorted(offsets[:, 0], middles).clip(max=len(offsets) - 1)]
    lines = text.split("\n")
    ends = np.cumsum([len(line) + 1 for line in lines])
    numbers = np.searchsorted(ends, middles + dropped + len(text) - len(body), side="right")
    return _File(lines, runs.tolist(), numbers.tolist())


def _runs_beyond(given: Set[int], runs: list[int]) -> Iterator[int]:
    window = np.ones(RUN_LENGTH)
    if runs:
        is_own_mark = np.convolve([run in given for run in runs], window) == 0
        yield from compress(runs, np.convolve(is_own_mark, window, "valid") > RUN_LENGTH / 2)


def _lines_with(shared: Set[int], file: _File) -> Iterator[Line]:
    marked = {line for run, line in zip(file.runs, file.middles, strict=True) if run in shared}
    shown = {line + step for line in marked for step in range(-_LINES_AROUND, _LINES_AROUND + 1)}
    for index, text in enumerate(file.lines):
        if index in shown:
            yield Line(index + 1, text[:_LONGEST_LINE].expandtabs(4), index in marked)
