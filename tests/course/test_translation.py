"""The Hungarian catalogues. `make translations` brings them in step with the source."""

import gettext
import re
import subprocess
import sys
from pathlib import Path
from string import Formatter

import pytest
from babel.messages.pofile import read_po
from hypothesis import example, given, settings
from hypothesis import strategies as st

from polystack.translation import CATALOGUES, translator_for

ROOT = Path(__file__).parents[2]
KEYWORDS = {"pages": ["-k", "_", "-k", "gettext"], "phrases": ["-k", "phrase"]}
HUNGARIAN = translator_for("hu")


def entries_in(path):
    with path.open("rb") as file:
        return {each.id: "" if each.fuzzy else each.string for each in read_po(file) if each.id}


def written(domain):
    return entries_in(CATALOGUES / f"hu/LC_MESSAGES/{domain}.po")


@pytest.mark.slow
def test_the_catalogues_have_all_the_sources_words_and_no_others(here):
    options = ["-F", "pyproject.toml", "--no-default-keywords", *KEYWORDS["pages"], *KEYWORDS["phrases"]]
    command = [sys.executable, "-m", "babel.messages.frontend", "-q", "extract", *options, "-o", here / "all.pot"]
    subprocess.run([*command, "src/polystack"], cwd=ROOT, check=True)
    assert entries_in(here / "all.pot").keys() == written("pages").keys() | written("phrases").keys()


@pytest.mark.parametrize("domain", KEYWORDS)
def test_each_entry_is_compiled_and_keeps_its_values_and_tags(domain):
    compiled = gettext.translation(domain, CATALOGUES, ["hu"])
    marks = re.compile(r"%\(\w+\)s|%%|\{\w+|</?\w+")
    for english, hungarian in written(domain).items():
        assert hungarian and compiled.gettext(english) == hungarian
        assert set(marks.findall(english)) == set(marks.findall(hungarian)), english


def test_each_phrase_is_recognised_with_values_in_it():
    def filled(template):
        return "".join(words + (f"<{name}>" if name else "") for words, name, _, _ in Formatter().parse(template))

    for english, hungarian in written("phrases").items():
        assert HUNGARIAN.message(filled(english)) == filled(hungarian)


def test_phrases_within_phrases_are_translated_and_a_programs_own_words_are_not():
    english = "move 1,200: the program exited with status 1 before it answered\n  received:  'nothing'\n    it is empty"
    hungarian = "1\u00a0200. lépés: a program kilépett (kód: 1), mielőtt válaszolt volna\n"
    hungarian += "  válasza:   'nothing'\n    it is empty"
    assert HUNGARIAN.message(english) == hungarian


def test_a_phrase_is_recognised_within_a_fault_and_beside_another_sentence():
    for english, hungarian in written("phrases").items():
        if "{" not in english and ". " not in english:
            assert HUNGARIAN.message(f"move 2: {english}. it is empty") == f"2. lépés: {hungarian}. a beadás üres"


@given(
    st.lists(
        st.sampled_from(["move 1: ", "the program ", ". ", " before it answered", "only ", "'", "x"]), max_size=200
    )
)
@example(["only "] * 199)
@example([". "] * 499)
@settings(max_examples=20)
def test_no_text_breaks_the_translation(parts):
    text = "".join(parts)
    assert HUNGARIAN.message(text).count("'") == text.count("'")
