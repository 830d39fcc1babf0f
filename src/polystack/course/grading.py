"""`course grade`, step by step. Every step does only what has changed, and may be cut short at any moment."""

import logging
from collections.abc import Callable, Collection
from functools import partial
from pathlib import Path
from typing import NamedTuple

from polystack.course.classroom.class_list import Listed, read_class_list
from polystack.course.classroom.corrections import Corrections, corrected, read_corrections
from polystack.course.classroom.names import Roll
from polystack.course.copies.page import SimilarTo, write_copies
from polystack.course.folder import CourseFolder
from polystack.course.gradebook import Gradebook, PupilMarks, RoundMark
from polystack.course.marking import EarlierMark, Personal, RunOptions, mark_round
from polystack.course.nicknames import nicknames_of
from polystack.course.pages.writing import write_totals
from polystack.course.rounds import Round, catch_up, find_rounds
from polystack.course.task import Task

RoundProgress = Callable[[str, int, int], None]  # told a round's name, its games done, and its games in all


class Classroom(NamedTuple):
    """All that the teacher's files say."""

    task: Task
    listed: dict[str, Listed]
    rounds: list[Round]
    roll: Roll
    corrections: Corrections
    nicknames: dict[str, str]  # by pupil, if the task has them


def read_classroom(course: Path, task: Task, afresh: Collection[str] = ()) -> Classroom:
    """Any mistake in the teacher's files shows here, before anything is played or changed."""
    listed = {each.name: each for each in read_class_list(course, surname_first=task.language == "hu")}
    rounds = find_rounds(course, task, listed, afresh)
    roll = Roll([list(listed), *(list(each.hand_ins) for each in rounds)])
    if listed and (strangers := [pupil for pupil in roll.pupils if pupil not in listed]):
        logging.getLogger("polystack").warning("graded, but not on the class list: %s", ", ".join(strangers))
    corrections = read_corrections(course, [each.name for each in rounds], roll)
    chosen = {name: each.nickname for name, each in listed.items() if each.nickname}
    nicknames = nicknames_of(roll.pupils, chosen, task) if task.nicknames else {}
    return Classroom(task, listed, rounds, roll, corrections, nicknames)


def grade_course(folder: CourseFolder, room: Classroom, options: RunOptions, progress: RoundProgress) -> Gradebook:
    latest: dict[str, EarlierMark] = {}  # by pupil
    for each in room.rounds:
        catch_up(each)
        personal = {name: _personal(room.roll[name], each, room, latest) for name in each.hand_ins}
        mark_round(each, room.task, personal, options, partial(progress, each.name))
        for name, result in each.record.results.items():
            latest[room.roll[name]] = EarlierMark(each.name, result.points, result.by_width)
    similar = write_copies(folder, room.task, room.rounds, room.roll) if room.rounds else {}
    book = Gradebook(room.task, room.rounds, [_marks_of(pupil, room, similar) for pupil in room.roll.pupils])
    if room.rounds:
        write_totals(folder, book)
    folder.files.remove_outdated()
    return book


def _personal(pupil: str, round_: Round, room: Classroom, latest: dict[str, EarlierMark]) -> Personal:
    corrections = room.corrections.get((round_.name, pupil), [])
    return Personal(pupil, room.nicknames.get(pupil), corrections, latest.get(pupil))


def _marks_of(pupil: str, room: Classroom, similar: SimilarTo) -> PupilMarks:
    marks = {}
    for each in room.rounds:
        result = next((result for name, result in each.record.results.items() if room.roll[name] == pupil), None)
        corrections = room.corrections.get((each.name, pupil), [])
        replaced = [old for old in each.record.replaced if room.roll.find(old.name) == pupil]
        points = corrected(result.points if result else 0.0, corrections)
        marks[each.name] = RoundMark(points, result, corrections, replaced, similar[each.name].get(pupil, []))
    identifiers = room.listed[pupil].identifiers if pupil in room.listed else {}
    return PupilMarks(pupil, room.nicknames.get(pupil, pupil), identifiers, marks)
