"""Runs every block marked `python` in the README and the docs, and checks those marked `pycon` as doctests.

A page's blocks run in order and share their names, in an empty folder but for a copy of examples/.
Also checks that the pages' relative links resolve, and that the manual stays short.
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
FENCE = re.compile(r"^ *```.*?^ *```", re.MULTILINE | re.DOTALL)
HEADING = re.compile(r"^#+ (.+)$", re.MULTILINE)
RELATIVE_LINK = re.compile(r"\]\((?![a-z]+:)([^)\s]+)\)")
WORD = re.compile(r"\S*\w\S*")  # the bars of a table are no words
MAX_WORDS = 20_000

PAGES = [ROOT / "README.md", ROOT / "examples" / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PAGES_WITH_CODE = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]


def page_name(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def anchors(page):
    """The anchors that GitHub makes of a page's headings."""
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in HEADING.findall(prose(page))}


def resolves(link, page):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


def test_the_pages_are_found():
    assert ROOT / "docs" / "library.md" in PAGES_WITH_CODE


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=page_name)
def test_the_links_on_a_page_resolve(page):
    assert [link for link in RELATIVE_LINK.findall(prose(page)) if not resolves(link, page)] == []


def test_the_manual_is_short():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    assert sum(len(WORD.findall(page.read_text(encoding="utf-8"))) for page in pages) < MAX_WORDS


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES_WITH_CODE, ids=page_name)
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
