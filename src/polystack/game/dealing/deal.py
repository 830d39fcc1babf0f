"""Which piece is the n-th of a game, and what the bag holds after it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from polystack.checks import instance_of
from polystack.errors import InputError
from polystack.game.dealing.supply import Supply, bag_letters, bag_mask
from polystack.game.rules import Rules
from polystack.kernels.core.dimensions import MAX_PREVIEW
from polystack.kernels.core.layout import NOTHING
from polystack.kernels.core.supply import deal, deal_in_chain

_DEALT_AT_ONCE = 256


class _Chunk(NamedTuple):
    """Some pieces in a row, each with the bag after it."""

    first: int = 0
    letters: str = ""
    bags: Sequence[int] = ()


@dataclass(frozen=True)
class Deal:
    """The pieces from number `start` on are `given`. The seed deals all others, and draws the next ones from `bag`."""

    letters: str
    seed: int
    bag: str | None  # None where there is no bag
    start: int = 0
    given: str = ""
    chances: tuple[tuple[int, ...], ...] = ()  # as a family has them
    _chunks: list[_Chunk] = field(default_factory=lambda: [_Chunk()], compare=False, repr=False)  # the latest alone

    @classmethod
    def of_seed(cls, rules: Rules, seed: int) -> "Deal":
        return cls(rules.letters, seed, rules.letters if rules.has_bag else None, chances=rules.family.chances)

    @classmethod
    def of_sequence(cls, rules: Rules, sequence: str) -> "Deal":
        """Past its end, a preview shows the rest of the bag, if any, and then the set in order."""
        letters = rules.letters
        if unknown := set(instance_of("the sequence", sequence, str)) - set(letters):
            raise InputError(f"the sequence has {min(unknown)!r}, but the pieces are {', '.join(letters)}")
        try:
            left = Supply.at_start(rules).adding(sequence).bag
        except InputError as error:
            raise InputError(f"the sequence does not come from a bag: {error}") from None
        after = "" if left in (None, letters) else left
        return cls(letters, 0, left and letters, 0, f"{sequence}{after}{letters * (MAX_PREVIEW + 2)}")

    @property
    def given_until(self) -> int:
        return self.start + len(self.given)

    def piece(self, n: int) -> str:
        if self.given and 0 <= n - self.start < len(self.given):
            return self.given[n - self.start]
        chunk = self._chunk_with(n)
        return chunk.letters[n - chunk.first]

    def pieces(self, first: int, count: int) -> str:
        letters = self.given[first - self.start : first - self.start + count] if first >= self.start else ""
        while len(letters) < count:
            chunk = self._chunk_with(first + len(letters))
            letters += chunk.letters[first + len(letters) - chunk.first :]
        return letters[:count]

    def bag_after(self, n: int) -> str | None:
        if self.bag is None or n == self.given_until - 1:
            return self.bag
        if 0 <= n - self.start < len(self.given):  # within a sequence
            return Supply(self.letters, bag=self.letters).adding(self.given[n - n % len(self.letters) : n + 1]).bag
        chunk = self._chunk_with(n)
        return bag_letters(self.letters, chunk.bags[n - chunk.first])

    def _chunk_with(self, n: int) -> _Chunk:
        """Copies of a game share it from any thread, so it is replaced and never changed."""
        chunk = self._chunks[0]
        if not 0 <= n - chunk.first < len(chunk.letters):
            chunk = self._chunks[0] = self._chunk_from(n)
        return chunk

    def _chunk_from(self, n: int) -> _Chunk:
        numbers, bags = np.zeros((2, _DEALT_AT_ONCE), np.int64)
        start = self.given_until if n >= self.given_until else 0
        if self.chances:
            last = self.letters.index(self.given[-1]) if start else NOTHING
            deal_in_chain(self.seed, np.array(self.chances, np.int64), start, last, n, numbers)
        else:
            deal(self.seed, len(self.letters), start, bag_mask(self.letters, self.bag), n, numbers, bags)
        return _Chunk(n, "".join([self.letters[k] for k in numbers.tolist()]), bags.tolist())
