"""What is written of the whole course: the standings for the class, and a page and a table for the teacher."""

from collections.abc import Iterator
from typing import Any

from polystack.arena.reporting.tables import csv_text, write_csv
from polystack.arena.reporting.templates import render
from polystack.course.classroom.class_list import IDENTIFIERS
from polystack.course.folder import RESULTS, CourseFolder
from polystack.course.gradebook import Gradebook

STANDINGS = f"{RESULTS}/standings.html"
TEACHERS_PAGE = f"{RESULTS}/teacher.html"
TOTALS = f"{RESULTS}/totals.csv"


def write_totals(folder: CourseFolder, book: Gradebook) -> None:
    task = book.task
    folder.files.write(STANDINGS, render("course/pages/standings.html", task.words, task=task, book=book))
    write_csv(folder.files, TOTALS, [csv_text(_rows_of(book), task.marking.decimal_comma)])
    names = {name: path.name for name, path in folder.files.written.items()}
    folder.files.write(
        TEACHERS_PAGE, render("course/pages/teacher.html", task.words, task=task, book=book, names=names)
    )


def _rows_of(book: Gradebook) -> Iterator[list[Any]]:
    """Moodle's import finds a pupil by one of the identifiers."""
    task = book.task
    _ = task.words.gettext
    identifiers = [heading for heading in IDENTIFIERS if any(heading in each.identifiers for each in book.pupils)]
    yield [_("pupil"), *identifiers, *(each.name for each in book.rounds), _("total"), _("mean"), _("grade")]
    for pupil in book.by_name:
        yield [
            pupil.name,
            *(pupil.identifiers.get(heading) for heading in identifiers),
            *(mark.points for mark in pupil.marks.values()),
            pupil.total,
            pupil.mean,
            task.grade_for(pupil.mean),
        ]
