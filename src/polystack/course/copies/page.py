"""Writing `copies.html`, which has the evidence."""

from polystack.arena.reporting.templates import render
from polystack.course.classroom.names import Roll
from polystack.course.folder import RESULTS, CourseFolder, stamp_of
from polystack.course.rounds import Round
from polystack.course.task import Task

COPIES = f"{RESULTS}/copies.html"

_MOST_PAIRS_SHOWN = 40  # side by side, in a round

SimilarTo = dict[str, dict[str, list[str]]]  # by round and pupil: other pupils, or "starter", or "export"


def write_copies(folder: CourseFolder, task: Task, rounds: list[Round], roll: Roll) -> SimilarTo:
    inputs = [
        (each.name, each.record.seed, each.record.contest, each.record.digests, each.record.results) for each in rounds
    ]
    stamp = stamp_of(inputs, roll.pupils, task.language, task.title)
    similar: SimilarTo | None = folder.recall("similar", stamp)
    if similar is not None and folder.reuse("copies", stamp):
        return similar
    from polystack.course.copies import finding, moves  # copydetect is slow to import

    findings = finding.find_copies(rounds, roll)
    similar = {name: {entry.pupil: each.similar_to(entry) for entry in each.entries} for name, each in findings.items()}
    limits = {"OPENING_MOVES": moves.OPENING_MOVES, "MOST_PAIRS_SHOWN": _MOST_PAIRS_SHOWN}
    page = render("course/copies/copies.html", task.words, task=task, findings=findings, **limits)
    folder.write_all("copies", stamp, {COPIES: page})
    folder.note("similar", stamp, similar)
    return similar
