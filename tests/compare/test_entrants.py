import sys
from contextlib import suppress
from pathlib import Path

import pytest
from compare.submissions import lay_out, python
from hypothesis import given
from hypothesis import strategies as st
from support import SANDBOX

from polystack.agents.sources.entrants_file import parse_entrants
from polystack.arena.compare import compare
from polystack.arena.comparing.entrants import gather
from polystack.errors import InputError

FORMS = [
    'Anna = "ctr2"\n"Béla K." = "cmd:./b"',
    '[entrants]\nAnna = " ctr2 "\n"Béla K." = "cmd:./b"',
    '[[entrant]]\nname = "Anna"\nagent = "ctr2"\n[[entrant]]\nName = "Béla K."\nagent = "cmd:./b"',
    '[Anna]\nagent = "ctr2"\n["Béla K."]\nagent = "cmd:./b"',
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
@pytest.mark.parametrize("text", FORMS)
def test_every_form_gives_the_same_entrants(text, encoding):
    Path("class.toml").write_text(text, encoding, newline="\r\n")
    assert [(each.name, each.source.text) for each in gather(["class.toml"])] == [
        ("Anna", "ctr2"),
        ("Béla K.", "cmd:./b"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no entrants"),
        ("Anna = ctr2", "line 1"),
        ("Anna = 3", "'Anna' must be an agent"),
        ('[[entrant]]\nname = "Anna"\nagnet = "ctr2"', "agnet"),
        ('entrants = ["ctr2", "ctr2"]', "two entrants are named"),
        ("a = " + "[" * 5000, "not valid TOML"),
        (r'Anna = "cmd:python anna\bot.py"', "backslash"),
        (r'Anna = "cmd:python anna\player.py"', "backslash"),
        (r'Anna = { folder = "class\nora" }', "backslash"),
    ],
    ids=range(9),
)
def test_a_wrong_file_is_refused_with_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parse_entrants(text)


@given(st.lists(st.sampled_from([*"[]{}=,.\n\"'1 ", "entrants", "name", "agent", '"a"', "[[entrant]]\n", "a="])))
def test_any_text_is_read_or_refused(words):
    with suppress(InputError):
        assert all(isinstance(name, str) and any(spec) for name, spec in parse_entrants("".join(words)).items())


@pytest.mark.slow
def test_paths_start_from_the_files_folder():
    Path("class").mkdir()
    Path("class/w.json").write_text('{"holes": -1}')
    Path("class/bot.py").write_text("def choose(board, piece):\n    return 1, 0\n")
    Path("class/all.toml").write_text('weights = "w.json"\ncode = "bot.py:choose"')
    ranking = compare(["class/all.toml"], games=2, workers=1, sandbox=SANDBOX).ranking
    assert {row.agent: row.faults for row in ranking} == {"weights": {}, "code": {}}


def test_a_path_that_was_written_on_windows_is_found():
    lay_out(".", {"anna/bot.py": python(), "all.toml": f"Anna = 'cmd:\"{sys.executable}\" anna\\bot.py'"})
    assert compare(["all.toml"], games=1, sandbox=SANDBOX).ranking[0].faults == {}


def test_one_entrant_of_a_file_is_an_agent(cli):
    lay_out(".", {"all.toml": '"Béla K." = "ctr2"\nAnna = "ctr3"'})
    listed, named = (cli("play", "--agent", name, "--seed", 1, "--json").json for name in ("all.toml:Béla K.", "ctr2"))
    assert listed["games"] == named["games"]
    assert "has no entrant 'Cili'" in cli("play", "--agent", "all.toml:Cili").err


def test_a_file_that_notepad_gave_its_own_ending_is_read():
    lay_out(".", {"class.toml.txt": 'Anna = "ctr2"'})
    assert [each.name for each in gather(["class.toml.txt"])] == ["Anna"]
