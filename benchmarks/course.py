"""A course at its defaults: the time to grade thirty entries and to grade them again, and what known players earn.

python benchmarks/course.py [--keep FOLDER]
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.remove(str(Path(__file__).parent))  # this file and compare.py would hide the tests' folders of those names
sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from compare.submissions import lay_out
from course.pupils import IDEAS, STARTERS, cpp_with, disguised, python_with
from support import POLYSTACK


def timed(*arguments):
    started = time.monotonic()
    output = subprocess.run([*POLYSTACK, *map(str, arguments)], stdout=subprocess.PIPE, check=True).stdout
    return output, time.monotonic() - started


def measure(course):
    timed("course", "new", course, "--no-page")
    files = {f"{idea}.py": python_with(idea) for idea in IDEAS}
    files |= {f"copy of {idea}.py": disguised(python_with(idea)) for idea in list(IDEAS)[:4]}
    files |= {"Python starter.py": STARTERS["bot.py"], "C++ starter.cpp": STARTERS["bot.cpp"]}
    files |= {f"weights {waste}.cpp": cpp_with(waste, waste % 3) for waste in range(1, 13)}
    entries = lay_out(course / "rounds/1", files)
    timed("export", "--out", entries / "export.cpp")
    timed("export", "--agent", "greedy", "--out", entries / "greedy.cpp")
    output, first = timed("course", "grade", course, "--json")
    _, again = timed("course", "grade", course, "--json")
    rows = json.loads(output)["rounds"]["1"]
    for row in rows:
        print(f"{row['points']:5.1f}  {row['pupil']:20}{', '.join(row['similar_to'])}")
    print(f"{len(rows)} entries: {first:.0f} s; again, with nothing changed: {again:.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="Make the course here, and leave it.")
    with tempfile.TemporaryDirectory() as folder:
        measure(parser.parse_args().keep or Path(folder, "course"))
