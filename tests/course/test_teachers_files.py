"""Reading the task, the class list, the corrections and a round's folder."""

import os
from contextlib import suppress
from pathlib import Path

import pytest
from compare.submissions import lay_out, python, zipped
from course.pupils import moodle
from hypothesis import given
from hypothesis import strategies as st

from polystack.course.classroom.class_list import parse_class_list
from polystack.course.classroom.corrections import Correction, corrected, parse_corrections
from polystack.course.classroom.hand_ins import hand_ins_in
from polystack.course.classroom.names import Roll
from polystack.course.task import parse_task
from polystack.errors import InputError

TASK = (Path(__file__).parents[1] / "data/course-1/task.toml").read_text("utf-8")
ROLL = Roll([["Kovács Béla", "Anna"]])


def task_with(**keys):
    lines = [line for line in TASK.splitlines() if line.partition(" =")[0] not in keys]
    return parse_task("\n".join([*lines, *(f"{key} = {value}" for key, value in keys.items() if value)]), Path())


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"format": "2"}, "format"),
        ({"secret": '"short"'}, "at least 16"),
        ({"secret": None}, "it needs `secret`"),
        ({"widths": "[]"}, "at least one width"),
        ({"widths": "[5, 99]"}, "width must be"),
        ({"games": "1001"}, "games must be"),
        ({"move_time": "2,5"}, "decimal point"),
        ({"colour": "1"}, "no key 'colour'"),
        ({"grades": "{ 5 = 101 }"}, "full_marks is 100"),
        ({"starter_marks": "100"}, "below full_marks"),
    ],
)
def test_a_wrong_task_is_refused_with_the_cause(keys, cause):
    with pytest.raises(InputError, match=cause):
        task_with(**keys)


def test_a_grade_starts_at_its_threshold():
    task = task_with(grades="{ pass = 40, merit = 70.5 }")
    assert [task.grade_for(points) for points in (39.9, 40, 70.4, 70.5)] == ["", "pass", "pass", "merit"]


VALUES = [
    "0",
    "-1",
    "nan",
    "inf",
    "1e99",
    "9" * 30,
    "true",
    '""',
    '"x.y"',
    "[]",
    "[[1]]",
    "{}",
    "{a = nan}",
    "2026-01-01",
]
KEYS = [line.partition(" =")[0] for line in TASK.splitlines() if " = " in line] + ["height", "score", "preview", "hold"]


@given(st.dictionaries(st.sampled_from(KEYS), st.sampled_from(VALUES) | st.text(max_size=8), min_size=1, max_size=2))
def test_any_task_is_read_or_refused(keys):
    with suppress(InputError):
        assert task_with(**keys).contest.variants


CELLS = st.sampled_from(
    ["round", "pupil", "name", "add", "set", "1", "Anna", "-5", '"', ",", ";", "\t", "\n", "\0", "é"]
)


@given(st.lists(CELLS | st.text(max_size=3), max_size=30).map("".join))
def test_any_table_is_read_or_refused(text):
    with suppress(InputError):
        assert all(each.name for each in parse_class_list(text, False))
    with suppress(InputError):
        assert all(pupil in ROLL.pupils for _, pupil in parse_corrections(text, ["1"], ROLL))


@pytest.mark.parametrize(
    "text",
    [
        "Kovács Béla\n\n",
        "Név\nKovács Béla\n",
        '"First name","Last name","Email address",Groups\nBéla,Kovács,b@school.example,\n',
        "9.B;;\n;;\nVezetéknév;Keresztnév;Becenév\nKovács;Béla;Kobé\n;;\n",
    ],
)
def test_a_class_list_reads_as_people_save_it(text):
    assert [each.name for each in parse_class_list(text, surname_first=True)] == ["Kovács Béla"]


def test_corrections_apply_in_order_and_never_go_below_nothing():
    text = 'Round;Pupil;Add;Set;Reason\n1;bela kovacs;;50;\n1;Kovács Béla;\u22122,5;;"late; sorry"\n'
    found = parse_corrections(text, ["01"], ROLL)
    assert found == {("01", "Kovács Béla"): [Correction(50, False, ""), Correction(-2.5, True, "late; sorry")]}
    assert (corrected(9, found["01", "Kovács Béla"]), corrected(1, [Correction(-2, True, "")])) == (47.5, 0)


def test_names_that_differ_only_in_accents_are_two_pupils_where_a_list_has_both():
    assert len(Roll([["Kovács Béla"], ["bela_kovacs"]]).pupils) == 1
    assert len(Roll([["Kőrösi Ede", "Korosi Ede"], ["korosi ede"]]).pupils) == 2


def test_of_two_downloads_the_newer_file_counts_and_namesakes_stay_apart(here):
    files = {
        moodle("Anna", 1): python(),
        "later/" + moodle("Anna", 1): python() + "#",
        "all.zip": zipped({moodle("A", 1): ""}),
    }
    lay_out(".", files | {moodle("Ede", 2): python(), moodle("Ede", 3): python()})
    os.utime(moodle("Anna", 1), (0, 1e9))
    found = hand_ins_in(here, [])
    assert sorted(found) == ["Anna", "Ede (2)", "Ede (3)"] and found["Anna"].path.parent.name == "later"
