"""Right programs, laid out as pupils and their editors leave them. Each stacks ten squares to height 4."""

import io
import json
import os
import shutil
import subprocess
import zipfile
from pathlib import Path

import psutil
import pytest
from compare.submissions import lay_out, python, zipped
from support import POLYSTACK, SANDBOX, SANDBOX_OPTIONS, needs, not_on_windows

import polystack

pytestmark = pytest.mark.slow

SQUARES = ["--rules", "tower", "--pieces", "o", "--max-pieces", "10", "--games", "1", *SANDBOX_OPTIONS]
COMPILERS = needs("gcc", "g++", "javac", "java", "fpc", "node", "mcs")

PLAY = """import sys
def play(step=2):
    input()
    for number, item in enumerate(sys.stdin):
        print("pos", 1 + number * step % 10, 0, flush=True)
"""
PY = PLAY + "if __name__ == '__main__':\n    play()\n"
WORSE = PY.replace("step=2", "step=0")
C = """#include <stdio.h>
%s
int main(void) {
    char line[99];
    for (int number = -1; fgets(line, 99, stdin); number++)
        if (number >= 0) { printf("pos %%d 0\\n", column(number)); fflush(stdout); }
}
"""
COLUMN = "int column(int number) { return 1 + number * 2 % 10; }\n"
DEEP_C = "int dig(int left) { volatile char room[500]; room[0] = 0; return left ? dig(left - 1) + room[0] : 0; }\n"
JAVA = """%s
public class Bot {
    static int dig(int left) { return left == 0 ? 0 : dig(left - 1) * 2; }
    public static void main(String[] arguments) throws Exception {
        var lines = new java.util.Scanner(System.in);
        lines.nextLine();
        for (int number = 0; lines.hasNextLine(); lines.nextLine())
            System.out.println("pos " + (1 + number++ * %s %% 10) + " 0");
    }
}
"""
JS = """%s
let number = -1;
require("readline").createInterface({ input: process.stdin }).on("line", () => {
  if (number >= 0) console.log("pos", 1 + ((number * step) %% 10), 0);
  number++;
});
"""
PASCAL = """program torony; uses Lepes; var line: string; number: integer = 0;
begin readln(line); while not eof do
begin readln(line); writeln('pos ', Oszlop(number), ' 0'); flush(output); inc(number) end end.
"""
UNIT = """unit Lepes; interface function Oszlop(number: integer): integer;
implementation function Oszlop(number: integer): integer; begin Result := 1 + number * 2 mod 10 end; end.
"""
CSHARP = """using System;
namespace Torony { class Program { static void Main() {
    Console.ReadLine();
    for (int number = 0; Console.ReadLine() != null; number++) Console.WriteLine($"pos {1 + number * Shape.Step % 10} 0");
} } }
"""
JUNIT = "import org.junit.jupiter.api.Test;\nclass BotTest { @Test void plays() { new Bot(); } }"


def dated_zip(files):
    """Each file has a day of March."""
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, (day, content) in files.items():
            archive.writestr(zipfile.ZipInfo(name, (2026, 3, day, 12, 0, 0)), content)
    return data.getvalue()


def explorers_zip(files):
    """Its names are in code page 852, and not marked as anything."""
    stand_ins = {name: name.encode("ascii", "replace").replace(b"?", b"Q") for name in files}
    data = zipped({stand_ins[name].decode(): content for name, content in files.items()}, zipfile.ZIP_STORED)
    for name, stand_in in stand_ins.items():
        data = data.replace(stand_in, name.encode("cp852"))
    return data


# By entrant: its files, with the one that must be graded first.
SCRIPTS = {
    "pytest": {"tetris.py": PY, "tests/test_tetris.py": "import tetris", "conftest.py": "", "setup.py": "setup()"},
    "a tuner": {"tetris.py": PY, "main.py": "import tetris\nprint('best weights: 1 2 3')"},
    "a judge of its own": {"b.py": PY, "judge.py": "print('start 10')\nprint('item o')\ninput()"},
    "only a test": {"test_bot.py": PY, "helpers.py": ""},
    "virtualenv": {"tetris.py": PY, "e/pyvenv.cfg": "", "e/Scripts/activate_this.py": WORSE, "e/Lib/x/main.py": WORSE},
    "saved in the venv": {"venv/main.py": PY, "venv/pyvenv.cfg": "", "venv/Lib/site-packages/pip/__main__.py": WORSE},
    "package": {"t/__main__.py": "from .play import play\nplay()", "t/__init__.py": "", "t/play.py": PLAY},
    "bare package": {"__main__.py": "from . import play\nplay.play()", "play.py": PLAY},
    "pycharm": {"src/bot.py": "from lib.play import play\nplay()", "lib/play.py": PLAY, ".idea/misc.xml": ""},
    "data at the top": {"src/bot.py": PLAY + "play(int(open('step.txt').read()))", "step.txt": "2"},
    "windows path": {"bot.py": PLAY + r"play(int(open('Data\\STEP.txt').read()))", "data/step.txt": "2"},
    "notepad": {"bot.py.txt": PY.encode("utf-16"), "notes.txt": "later"},
    "teams": {"Task/Version 10/bot.py": PY, "Task/Version 9/bot.py": WORSE},
    "node": {"tetris.js": JS % "const step = require('two');", "node_modules/two/index.js": "module.exports = 2;"},
    "node case": {"bot.js": JS % "const step = require('./Step');", "step.js": "module.exports = 2;"},
    "node deep": {"bot.js": JS % "const dig = (left) => (left ? dig(left - 1) * 1 : 2), step = dig(200000);"},
}
BUILT = {
    "two mains": {
        "Bot.java": JAVA % ("", "Shape.STEP"),
        "Shape.java": "class Shape { static int STEP = 2; public static void main(String[] a) {} }",
    },
    "maven": {
        "src/main/java/hu/Bot.java": JAVA % ("package hu;", '(Bot.class.getResourceAsStream("/step").read() - 48)'),
        "src/main/java/module-info.java": "module hu { requires org.junit; }",
        "src/main/resources/step": "2",
        "src/test/java/hu/BotTest.java": f"package hu;\n{JUNIT}",
        "pom.xml": "<project/>",
    },
    "a draft": {"src/Bot.java": JAVA % ("", "2"), "src/Draft.java": "class Draft { oops", "out/Bot.class": "stale"},
    "java deep": {"Bot.java": JAVA % ("", "(2 + dig(500000))")},
    "wide header": {"main.c": C % '#include "rules.h"', "rules.h": COLUMN.encode("utf-16")},
    "include folder": {"src/main.c": C % '#include "a.h"\n#include <t/b.h>', "include/a.h": COLUMN, "include/t/b.h": ""},
    "other case": {"main.c": C % r'#include "Inc\Rules.H"', "inc/rules.h": COLUMN},
    "c deep": {"bot.c": C % (DEEP_C + COLUMN.replace("1 +", "1 + dig(100000) +"))},
    "clion": {
        "main.cpp": C % "int column(int);",
        "column.cpp": COLUMN,
        "old/column.cpp": COLUMN.replace("* 2", "* 0"),
        "tests/column_test.cpp": "#include <gtest/gtest.h>",
        "cmake-build-debug/CMakeFiles/id.cpp": "int main() {}",
    },
    "visual studio": {
        "Torony/Program.cs": CSHARP.encode("utf-8-sig"),
        "Torony/Shape.cs": "using System;\nnamespace Torony { static class Shape { public const int Step = 2; } }",
        "Torony/obj/Debug/net8.0/Torony.GlobalUsings.g.cs": "global using global::System.Net.Http;",
        "Torony.sln": "",
    },
    "stray c": {"bot.c": C % COLUMN, "notes.c": "remember the milk"},
    "lazarus": {"torony.lpr": PASCAL, "units/LEpes.pas": UNIT, "backup/torony.lpr": "begin end.", "lib/lepes.ppu": "stale"},
}  # fmt: skip
ZIPS = {
    "from wsl": ("bot.py", zipped({"bot.py": PY, "bot.py:Zone.Identifier": "[ZoneTransfer]"})),
    "two versions": ("new.py", dated_zip({"main.py": (1, WORSE), "new.py": (8, PY), "z.py": (9, "print(1)")})),
    "one date": ("v10/bot.py", dated_zip({"v9/bot.py": (1, WORSE), "v10/bot.py": (1, PY)})),
    "explorer": ("Győző/fő.py", explorers_zip({"Győző/fő.py": PLAY + "play(len(open('lép').read()))", "Győző/lép": "ab"})),
    "huge modules": ("bot.py", zipped({"bot.py": PY} | {f"node_modules/{number}/index.js": "" for number in range(3000)})),
}  # fmt: skip


def grade(home, layouts, zips):
    for name, files in layouts.items():
        lay_out(home / "class" / name, files)
    lay_out(home / "class", {f"{name}.zip": data for name, (_, data) in zips.items()})
    command = [*POLYSTACK, "compare", "class", *SQUARES, "--json", "--out", "results"]
    run = subprocess.run(command, cwd=home, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    return home, json.loads(run.stdout)


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("scripts"), SCRIPTS, ZIPS)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("built"), BUILT, {})


def assert_graded(graded, name, file):
    home, result = graded
    troubles = [each for each in result["unplayed"] + result["first_faults"] if each["agent"] == name]
    assert not troubles and next(row["mean"] for row in result["ranking"] if row["agent"] == name) == 4
    assert next(mark["file"] for mark in result["marks"] if mark["agent"] == name) == file
    assert all(file in (home / "results" / each).read_text("utf-8") for each in ("marks.csv", f"feedback/{name}.html"))


@pytest.mark.parametrize(
    "name", [pytest.param(name, marks=needs("node")) if "node" in name else name for name in SCRIPTS]
)
def test_a_script_is_found_and_plays(scripts, name):
    assert_graded(scripts, name, f"{name}/{next(iter(SCRIPTS[name]))}")


@pytest.mark.parametrize("name", ZIPS)
def test_a_zips_program_is_found_and_plays(scripts, name):
    assert_graded(scripts, name, f"{name}.zip/{ZIPS[name][0]}")


@COMPILERS
@pytest.mark.parametrize("name", BUILT)
def test_a_project_is_built_and_plays(built, name):
    assert_graded(built, name, f"{name}/{next(iter(BUILT[name]))}")


@pytest.mark.skipif(not shutil.which("dotnet"), reason="it needs the .NET SDK")
def test_todays_csharp_builds_with_the_sdk(cli):
    statements = """Console.ReadLine();
    List<int> columns = [1, 3, 5, 7, 9];
    for (var n = 0; Console.ReadLine() is not null; n++) Console.WriteLine($"pos {columns.ElementAt(n % 5)} 0");
    """
    lay_out(".", {"entry.zip": zipped({"Program.cs": statements, "Cell.cs": "namespace T;\nrecord Cell(int X);"})})
    assert cli("judge", *SQUARES, "--json", "--", "entry.zip").json["games"][0]["height"] == 4


@needs("javac", "java")
def test_of_two_copies_of_a_java_class_the_newer_is_graded(cli):
    lay_out(".", {"entry.zip": dated_zip({"Bot.java": (1, JAVA % ("", 0)), "Bot (1).java": (2, JAVA % ("", 2))})})
    result = cli("judge", *SQUARES, "--json", "--", "entry.zip").json
    assert (result["file"], result["games"][0]["height"]) == ("Bot (1).java", 4)


def test_the_users_own_file_keeps_their_python_path(cli, monkeypatch, here):
    lay_out(".", {"bot.py": "from mine import play\nplay()", "elsewhere/mine.py": PLAY})
    monkeypatch.setenv("PYTHONPATH", str(here / "elsewhere"))
    assert cli("judge", *SQUARES, "--json", "--", "bot.py").json["games"][0]["height"] == 4


def test_the_judge_tells_which_file_it_graded(cli):
    lay_out(".", {"entry.zip": ZIPS["two versions"][1]})
    assert "graded: new.py. It was chosen over main.py, z.py" in cli("judge", *SQUARES, "--", "entry.zip").out


def test_the_same_file_is_graded_again_when_only_the_dates_have_changed(cli):
    lay_out("class/anna", {"a.py": PY, "b.py": WORSE})
    for older in ("b.py", "a.py"):
        os.utime("class/anna/a.py")
        os.utime("class/anna/b.py")
        os.utime(f"class/anna/{older}", (0, 0))
        assert cli("compare", "class", *SQUARES, "--out", "results", "--json").json["marks"][0]["file"] == "anna/a.py"


def test_where_no_file_answers_the_fault_is_that_of_the_likeliest(cli):
    lay_out(".", {"entry.zip": dated_zip({"bot.py": (1, python(before="{}['mine']")), "tune.py": (2, "print(1)")})})
    run = cli("judge", *SQUARES, "--json", "--", "entry.zip")
    assert run.json["file"] == "bot.py" and "KeyError: 'mine'" in run.err


def test_whatever_was_handed_in_has_a_row(cli):
    files = {"anna.py": PY, "anna.js": "", "anna.py.zip": zipped({"anna.py": PY}), "bela.py": PY, "bela.pdf": "%PDF"}
    files |= {"Cili.docx": "PK", "Dani_7_assignsubmission_onlinetext/onlinetext.html": "<p>print(1)</p>"}
    files |= {"all.zip": zipped({f"{name}_1_assignsubmission_file/bot.py": PY for name in "AB"})}
    lay_out("class", files)
    result = cli("compare", "class", *SQUARES, "--json").json
    reasons = {each["agent"]: each["reason"] for each in result["unplayed"]}
    assert {mark["agent"] for mark in result["marks"]} == {
        "anna.py", "anna.js", "anna.py.zip", "bela", "bela.pdf", "Cili", "Dani", "all"
    }  # fmt: skip
    assert (
        "a document" in reasons["Cili"] and "typed into Moodle" in reasons["Dani"] and "whole class" in reasons["all"]
    )


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux keeps a name that is not valid text")
def test_names_that_were_unpacked_in_code_page_852_are_read(cli):
    lay_out("class", {os.fsdecode("Szűcs Győző/fő.py".encode("cp852")): PY})
    (mark,) = cli("compare", "class", *SQUARES, "--json").json["marks"]
    assert (mark["agent"], mark["file"], mark["points"]) == ("Szűcs Győző", "Szűcs Győző/fő.py", 100)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({f"{number}/{'a/' * 20}bot.py": "" for number in range(100)}, "2,000 files and folders"),
        ({f"{number}/{'a/' * 100}bot.py": "" for number in range(300)}, "nested deeper"),
        ({f"{'a/' * 970}bot.py": ""}, "nested deeper"),
        ({f"{number:0200}": "" for number in range(20_000)}, "list of files is longer"),
        ({"bot.py": "", "data": bytes(65 << 20)}, "64 MB"),
    ],
    ids=["folders", "many deep", "deep", "index", "bytes"],
)
def test_a_zip_past_a_limit_is_refused_before_any_of_it_is_unpacked(monkeypatch, files, reason):
    Path("entry.zip").write_bytes(zipped(files))
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(polystack.InputError, match=reason):
        polystack.load_agent("entry.zip", sandbox=SANDBOX)


@not_on_windows("room for such long paths")
def test_a_folder_past_a_limit_is_refused():
    lay_out(".", {f"deep/{'a/' * 200}bot.py": PY, "large/bot.py": PY, "large/data": ""})
    os.truncate("large/data", 1 << 36)
    for folder, reason in {"deep": "nested deeper", "large": "64 MB"}.items():
        with pytest.raises(polystack.InputError, match=reason):
            polystack.load_agent(folder, sandbox=SANDBOX)


@pytest.mark.parametrize("name", ["Bot.java", "bot.pas", "bot.c", "bot.py", "bot.js"])
@pytest.mark.parametrize("filler", ["\n", " ", '"\\', "/*", "#", "main ", "include ", "uses ", "'./", "class "])
@pytest.mark.costly(every=3)
def test_no_text_makes_the_search_for_the_program_slow(monkeypatch, name, filler):
    """Any search that is quadratic would take hours on a million of these."""
    monkeypatch.setattr("polystack.agents.external.submissions.building._first_that_builds", lambda *_: "")
    monkeypatch.setattr("polystack.agents.external.submissions.languages.Language._tool", lambda *_: POLYSTACK[0])
    monkeypatch.setattr("polystack.agents.external.process_agent.find_program", lambda *_: Path())
    lay_out("entry", {name: "main" + filler * (1_000_000 // len(filler))})
    assert polystack.load_agent("entry", sandbox=SANDBOX).graded.name == name


@needs("gcc", "g++")
@pytest.mark.parametrize(
    ("source", "first"),
    [
        ("int error_count() { return gone; }\nint main() { return lost; }", "error: .gone. was not declared"),
        ("#warning fatal error ahead\n" * 200 + "int main() { return gone; }", "error: .gone. was not declared"),
        ("int helper();\nint main() { return helper(); }", "undefined reference to .helper"),
    ],
    ids=["a name", "warnings", "linker"],
)
def test_a_failed_build_is_told_by_its_first_error(source, first):
    lay_out(".", {"bot.cpp": source})
    with pytest.raises(polystack.InputError, match=rf"\Abot.cpp: it does not build: .*{first}"):
        polystack.load_agent("bot.cpp")
