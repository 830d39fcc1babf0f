"""Every pupil's marks over the rounds."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from polystack.course.classroom.corrections import Correction
from polystack.course.classroom.names import outline_of
from polystack.course.record import Replaced, Result
from polystack.course.rounds import Round
from polystack.course.task import Task


class RoundMark(NamedTuple):
    points: float  # after the corrections
    result: Result | None  # None if nothing was handed in
    corrections: list[Correction]
    replaced: list[Replaced]
    similar_to: list[str]  # other pupils, "starter" and "export"

    @property
    def is_blank(self) -> bool:
        return self.result is None and not self.corrections

    @property
    def has_notes(self) -> bool:
        return bool(self.corrections or self.replaced or self.similar_to or (self.result and self.result.problem))


class PupilMarks(NamedTuple):
    name: str
    shown_as: str  # to the class
    identifiers: dict[str, str]  # by Moodle's heading
    marks: dict[str, RoundMark]  # by round

    @property
    def total(self) -> float:
        return round(sum(mark.points for mark in self.marks.values()), 1)

    @property
    def mean(self) -> float:
        return round(self.total / len(self.marks), 1) if self.marks else 0.0


@dataclass(frozen=True)
class Gradebook:
    task: Task
    rounds: list[Round]
    pupils: list[PupilMarks]

    @property
    def by_name(self) -> list[PupilMarks]:
        return sorted(self.pupils, key=lambda pupil: ([*map(outline_of, pupil.name.split())], pupil.name))

    @property
    def by_total(self) -> list[PupilMarks]:
        """Equal totals go by the names that are shown, so their order tells nothing of the real ones."""
        return sorted(self.pupils, key=lambda pupil: (-pupil.total, pupil.shown_as))

    def place_of(self, pupil: PupilMarks) -> int:
        return 1 + sum(other.total > pupil.total for other in self.pupils)

    def to_json(self) -> dict[str, Any]:
        """What `course grade --json` prints."""
        return {
            "rounds": {each.name: self._round_to_json(each.name) for each in self.rounds},
            "totals": [
                {"pupil": pupil.name, "points": pupil.total, "grade": self.task.grade_for(pupil.mean) or None}
                for pupil in self.by_total
            ],
        }

    def _round_to_json(self, name: str) -> list[dict[str, Any]]:
        marks = sorted(((pupil.name, pupil.marks[name]) for pupil in self.by_name), key=lambda each: -each[1].points)
        return [
            {
                "pupil": pupil,
                "points": mark.points,
                "file": mark.result and mark.result.file,
                "similar_to": mark.similar_to,
            }
            for pupil, mark in marks
        ]
