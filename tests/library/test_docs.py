"""Runs every block marked `python` in the README and the docs, and checks those marked `pycon` as doctests.

A page's blocks run in order and share their names, in an empty folder but for a copy of examples/.
"""

import doctest
import io
import re
import shutil
import sys
import textwrap
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^ *```(python|py|pycon)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
OPTIONAL = ["sb3_contrib"]  # a block that names one of these runs only where it is installed

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES_WITH_CODE = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]


def test_the_pages_are_found():
    assert ROOT / "docs" / "library.md" in PAGES_WITH_CODE


@pytest.mark.parametrize("page", PAGES_WITH_CODE, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_the_python_on_a_page_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    text, names = page.read_text(encoding="utf-8"), {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        code, line = textwrap.dedent(block[2]), text.count("\n", 0, block.start(2))
        if any(package in code and not find_spec(package) for package in OPTIONAL):
            compile(code, str(page), "exec")
        elif code.startswith(">>>"):
            session = doctest.DocTestParser().get_doctest(code, names, page.name, str(page), line)
            assert not doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session, clear_globs=False).failed
            names.update(session.globs)
        else:
            exec(compile("\n" * line + code, str(page), "exec"), names)  # a traceback shows the page's own lines
