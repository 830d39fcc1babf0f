"""The queue, the hold and the bag, as far as a player knows them. `kernels.core.supply` does the same in compiled code.

bag {t, z}  -->  coming [j l s o]  -->  the board          j is the current piece, and the others are the preview
                         |
                       held
"""

from typing import NamedTuple

import numpy as np

from polystack.errors import InputError
from polystack.game.rules import Rules
from polystack.kernels.core.layout import NOTHING, Array


class Supply(NamedTuple):
    letters: str  # of the whole set
    coming: str = ""
    held: str | None = None
    bag: str | None = None  # what the piece after `coming` is drawn from; None where there is no bag

    @classmethod
    def at_start(cls, rules: Rules) -> "Supply":
        return cls(rules.letters, bag=rules.letters if rules.has_bag else None)

    def after_hold(self) -> "Supply":
        """The current piece goes into the hold. The held one takes its place, or else the next one does."""
        return self._replace(coming=(self.held or "") + self.coming[1:], held=self.coming[0])

    def after_move(self, holds: bool) -> "Supply":
        before = self.after_hold() if holds else self
        return before._replace(coming=before.coming[1:])

    def adding(self, pieces: str) -> "Supply":
        """With more pieces drawn. A bag that this empties is filled again."""
        if (bag := self.bag) is None:
            return self._replace(coming=self.coming + pieces)
        for count, piece in enumerate(pieces, 1):
            if piece not in bag:
                which = f"piece {piece}" + (f", number {count:,}," if len(pieces) > 2 else "")
                raise InputError(f"{which} is not left in the bag, which has only {', '.join(bag)}")
            bag = bag.replace(piece, "") or self.letters
        return self._replace(coming=self.coming + pieces, bag=bag)

    def showing(self, count: int) -> "Supply":
        """With only so many pieces drawn, and the others back in the bag. A bag that cannot have held them is unknown."""
        bag = self.bag
        for piece in reversed(self.coming[count:]):
            if bag:
                bag = piece if len(bag) == len(self.letters) else None if piece in bag else bag + piece
        return self._replace(coming=self.coming[:count], bag=bag)


def pieces_taken(held: str | None, placed: str, into_hold: str | None) -> str:
    """The pieces that a move took off the queue, which is the inverse of `Supply.after_move`."""
    if into_hold is None:
        return placed
    return into_hold if held else into_hold + placed


def pieces_dealt_in(log: Array, letters: str) -> str:
    """`pieces_taken` for a whole game's log at once."""
    placed, into_hold = log[:, 0], log[:, 3]
    first_hold = np.flatnonzero(into_hold != NOTHING)[:1]
    dealt = np.insert(np.where(into_hold == NOTHING, placed, into_hold), first_hold + 1, placed[first_hold])
    return bytes(np.frombuffer(letters.encode(), np.uint8)[dealt]).decode()


def bag_mask(letters: str, bag: str | None) -> int:
    """A bag as the kernels have it: a bit for each piece of the set, or 0 for no bag."""
    return sum(1 << letters.index(letter) for letter in bag or "")


def bag_letters(letters: str, mask: int) -> str | None:
    return "".join(letter for number, letter in enumerate(letters) if mask >> number & 1) or None
