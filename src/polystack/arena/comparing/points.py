"""Rules that turn results into points. Importing this is quick."""

import math
from dataclasses import dataclass

from polystack.errors import InputError
from polystack.text import quoted


@dataclass(frozen=True)
class Marking:
    """`rule` is "ratio", "place", or "ZERO:FULL": the mean scores that earn nothing and full marks."""

    rule: str = "ratio"
    full_marks: float = 100.0
    decimal_comma: bool = False  # in marks.csv, whose columns are then set apart by semicolons

    def __post_init__(self) -> None:
        if not 0 < self.full_marks < math.inf:
            raise InputError(f"full marks must be a number above 0, not {self.full_marks}")
        if self.rule not in ("ratio", "place"):
            self._ends()

    def _ends(self) -> tuple[float, float]:
        try:
            zero, full = map(float, self.rule.replace(",", ".").split(":"))
        except ValueError:
            zero = full = math.nan
        if not 0 < abs(zero - full) < math.inf:
            raise InputError(
                f"the points rule must be ratio, place, or two scores as in 480:405, not {quoted(self.rule)}"
            )
        return zero, full

    def check_direction(self, sign: int) -> None:
        """`sign` is 1 where a higher score is better, or else -1."""
        if ":" in self.rule and sign * (self._ends()[1] - self._ends()[0]) < 0:
            raise InputError(f"in --points {self.rule}, the score that earns nothing must come first, and be the worse")

    def points(self, score: float, place: int, best_score: float, entrants: int) -> float:
        if self.rule == "place":
            share = (entrants + 1 - place) / entrants
        elif self.rule == "ratio":
            share = min(score, best_score) / max(score, best_score) if max(score, best_score) else 0.0
        else:
            zero, full = self._ends()
            share = min(1.0, max(0.0, (score - zero) / (full - zero)))
        return round(self.full_marks * share, 1)

    def describe(self, score_name: str, sign: int) -> str:
        return f"{self._describe_rule(score_name, sign)} An entrant with no game free of faults gets 0."

    def _describe_rule(self, score_name: str, sign: int) -> str:
        full = f"{self.full_marks:g}"
        if self.rule == "place":
            return f"Points are {full} for first place, and fall by an equal step with each place."
        if self.rule == "ratio":
            best, own = f"the best entrant's mean {score_name}", "the entrant's own"
            return f"Points are {full} x {best if sign < 0 else own} / {own if sign < 0 else best}."
        zero, most = self._ends()
        return f"Points rise evenly from 0 at a mean {score_name} of {zero:g} to {full} at {most:g}."


DEFAULT_MARKING = Marking()
