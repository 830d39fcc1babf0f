"""Rules that turn results into points. Importing this is quick."""

import math
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from polystack.errors import InputError
from polystack.text import count_of, listed, shown

RATIO = "ratio"
PLACE = "place"
SKILL = "skill"


class Scale(NamedTuple):
    """The mean scores that earn nothing and full marks."""

    zero: float
    full: float

    def share(self, score: float) -> float:
        return min(1.0, max(0.0, (score - self.zero) / (self.full - self.zero)))


@dataclass(frozen=True)
class Marking:
    """`rule` is "ratio", "place", "skill", or a scale "ZERO:FULL" for each width, narrowest first, with slashes between."""

    rule: str = RATIO
    full_marks: float = 100.0
    decimal_comma: bool = False  # in marks.csv, whose columns are then set apart by semicolons
    starter_marks: float = 0.0  # at the bottom of the scale of "skill"

    def __post_init__(self) -> None:
        if not isinstance(self.full_marks, int | float) or not 0 < self.full_marks <= sys.float_info.max:
            raise InputError(f"full marks must be a number above 0, not {shown(self.full_marks)}")
        self._scales()

    def _scales(self) -> list[Scale]:
        if self.rule in (RATIO, PLACE, SKILL):
            return []
        try:
            scales = [Scale(*map(float, part.replace(",", ".").split(":"))) for part in self.rule.split("/")]
            if all(0 < abs(scale.zero - scale.full) < math.inf for scale in scales):
                return scales
        except (AttributeError, TypeError, ValueError):
            pass
        raise InputError(
            f"the points rule must be ratio, place, skill, or two scores as in 480:405, not {shown(self.rule)}"
        )

    def scales_for(self, widths: Sequence[int]) -> dict[int, Scale]:
        """The scale for each width. The rules that have a name have none."""
        return dict(zip(sorted(widths), self._scales(), strict=False))

    def check_fits(self, widths: Sequence[int], sign: int) -> None:
        """`sign` is 1 where a higher score is better, or else -1."""
        scales = self._scales()
        if any(sign * (scale.full - scale.zero) < 0 for scale in scales):
            raise InputError(f"in --points {self.rule}, the score that earns nothing must come first, and be the worse")
        if scales and len(scales) != len(widths):
            raise InputError(
                f"--points {self.rule} has {count_of(len(scales), 'scale')} for {count_of(len(widths), 'width')}; "
                "give one for each, from the narrowest on, as in 960:860/480:405"
            )

    def describe(self, score_name: str, sign: int, widths: Sequence[int]) -> str:
        """`score_name` is as in "mean height"."""
        full = f"{self.full_marks:g}"
        best = "the best entrant's"
        ratio = f"{best} {score_name} / the entrant's own" if sign < 0 else f"the entrant's {score_name} / {best}"
        is_one = len(widths) == 1
        if self.rule == PLACE:
            rule = f"Points are {full} for first place, and fall by an equal step with each place."
            rule += "" if is_one else f" Places go by the mean over the widths of {ratio}."
        else:
            ends = [
                f"0 at a {score_name} of {zero:g} to {full} at {top:g}" + ("" if is_one else f" (width {width})")
                for width, (zero, top) in self.scales_for(widths).items()
            ]
            rule = f"Points rise evenly from {listed(ends)}." if ends else f"Points are {full} x {ratio}."
            rule += "" if is_one else " They are worked out at each width, and then averaged."
        return f"{rule} An entrant with no game free of faults gets 0{'' if is_one else ' at that width'}."


DEFAULT_MARKING = Marking()
