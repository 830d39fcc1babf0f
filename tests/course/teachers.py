"""Setting up a course, and reading what it writes."""

import csv
import io
import re
from pathlib import Path

from bs4 import BeautifulSoup
from support import SANDBOX_OPTIONS

SECRET = "a secret that the tests know"


def found(cli, *options, **keys):
    """Make the folder `course`. `keys` replace those in its task, as TOML."""
    run = cli("course", "new", "course", "--no-page", *options)
    assert run.status == 0, run.err
    edit_task(**{"secret": f'"{SECRET}"'} | keys)


def edit_task(**keys):
    path = Path("course/task.toml")
    text = path.read_text("utf-8")
    for key, value in keys.items():
        text, count = re.subn(rf"(?m)^{key} = .*", lambda _, line=f"{key} = {value}": line, text)
        text += "" if count else f"{key} = {value}\n"
    path.write_text(text, "utf-8")


def grade(cli, *options):
    run = cli("course", "grade", "course", "--json", *SANDBOX_OPTIONS, *options)
    assert run.status == 0, run.err
    return run


def column(rows, key="points"):
    return {row["pupil"]: row[key] for row in rows}


def page(path):
    return BeautifulSoup(Path("course", path).read_text("utf-8"), "html.parser")


def words_of(path):
    return " ".join(page(path).body.get_text(" ").split())


def totals_table(delimiter=","):
    return list(csv.reader(io.StringIO(Path("course/results/totals.csv").read_text("utf-8-sig")), delimiter=delimiter))
