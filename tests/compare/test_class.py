"""A folder of submissions, graded with one command."""

import csv
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest
from compare.submissions import COMPILED, IN_PYTHON, READS_ITS_DATA, C, lay_out, python, zipped
from hypothesis import given
from hypothesis import strategies as st
from support import POLYSTACK, SANDBOX, SANDBOX_OPTIONS, needs, needs_sandbox, not_on_windows, program

import polystack
from polystack.agents.external.submissions import building, unpacking
from polystack.agents.external.submissions.languages.java import Java
from polystack.arena.reporting.feedback import file_names
from polystack.game.records.replay import read_replay

pytestmark = pytest.mark.slow

RULES = polystack.Rules("tower", max_pieces=60)
OPTIONS = [
    "--rules",
    "tower",
    "--max-pieces",
    "60",
    "--games",
    "2",
    "--seed",
    "1",
    "--out",
    "results",
    "--decimal-point",
    *SANDBOX_OPTIONS,
]
COMPILERS = needs("gcc", "g++", "javac", "java", "fpc", "node")
AT_THE_WALL = polystack.play(lambda board, piece: (1, 90), RULES, games=2, seed=1).height.mean()


class Graded:
    def __init__(self, home, files, *options):
        lay_out(home / "beadott munkák", files)
        command = [*POLYSTACK, "compare", "beadott munkák", *OPTIONS, *options]
        self.run = subprocess.run(command, cwd=home, capture_output=True, text=True, errors="replace")
        assert self.run.returncode == 0, self.run.stderr
        self.home, self.folder = home, home / "results"
        with (self.folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
            self.marks = {row["entrant"]: row for row in csv.DictReader(file)}

    def page(self, name):
        return (self.folder / self.marks[name]["feedback"]).read_text("utf-8")


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    return Graded(tmp_path_factory.mktemp("class"), IN_PYTHON, "--startup-time", "1", "--move-time", "1")


@pytest.fixture(scope="module")
def compiled(tmp_path_factory):
    return Graded(tmp_path_factory.mktemp("class"), COMPILED)


def test_every_submission_has_a_row_and_nothing_else_has(graded):
    assert len(graded.marks) == 17 and "feladat.pdf" in graded.run.stderr
    assert (graded.marks["Anna"]["place"], graded.marks["Anna"]["points"]) == ("1", "100.0")
    assert (graded.folder / "marks.csv").read_bytes().startswith(b"\xef\xbb\xbfplace,")


def test_equal_results_share_a_place_and_get_points_by_the_stated_rule(graded):
    rows = [graded.marks[name] for name in ("Ékezet Éva", "Firka Feri", "Kilépő Kata", "Adat Ádám", "Lapos Lili")]
    rows.append(graded.marks["Kettő Kornél"])
    points = round(100 * float(graded.marks["Anna"]["mean height"]) / AT_THE_WALL, 1)
    assert {(row["place"], float(row["mean height"]), float(row["points"])) for row in rows} == {
        ("3", AT_THE_WALL, points)
    }
    assert min(int(row["place"] or 99) for row in graded.marks.values() if int(row["place"] or 99) > 3) == 9
    assert all(float(row["memory MB"]) > 1 and float(row["CPU seconds a game"]) >= 0 for row in rows)
    assert "mean height / the entrant" in graded.page("Lapos Lili")


@pytest.mark.parametrize(
    ("name", "verdict", "words"),
    [
        ("Nulla Nóra", "illegal", ["count columns from 0", "&lt; pos 0"]),
        ("Hurok Huba", "timeout", ["endless loop"]),
        ("Puffer Panna", "timeout", ["not to flush", "&gt; start 10"]),
        ("Özön Ödön", "malformed", ["belong on standard error", "&lt; debug"]),
        ("Hibás Hanna", "crash", ["KeyError: &#39;&lt;b&gt;mine"]),
    ],
)
def test_a_fault_is_counted_explained_and_kept(graded, name, verdict, words):
    assert graded.marks[name][verdict] == "2" and graded.marks[name]["note"].startswith(verdict)
    assert graded.marks[name]["points"] == "0.0"
    assert all(each in graded.page(name) for each in words)
    assert read_replay(graded.folder / "replays" / name / f"w10-{verdict}-2.json").result["end"] == verdict


def test_turning_clockwise_is_recognised_in_that_entrant_alone(graded):
    assert [name for name in graded.marks if "turn pieces clockwise" in graded.page(name)] == ["Órajárás Ottó"]
    assert "Likely cause" not in graded.page("Anna")


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("Szökő Szabolcs", "outside its folder"),
        ("Csonka Csaba", "cannot unpack"),
        ("Doksi Dóra", "only beadandó.docx"),
        ("'=Rar Rita", "use a zip"),
    ],
)
def test_one_that_cannot_play_is_a_row_with_the_reason(graded, name, reason):
    row = graded.marks[name]
    assert (row["place"], row["points"], row["games"]) == ("", "0.0", "0")
    assert reason in row["note"] and reason in graded.page(name)
    assert reason in (graded.folder / "report.html").read_text("utf-8")


def test_a_remark_and_pythons_own_error_reach_the_terminal(graded):
    assert "exited with status 1 after its input closed" in graded.run.stdout and "KeyError" in graded.run.stdout
    assert "should exit with status 0" in graded.page("Kilépő Kata")


def test_a_page_draws_the_costliest_moves_that_a_review_of_its_worst_game_finds(graded):
    name = next(name for name in graded.marks if "Its costliest moves" in graded.page(name))
    worst = next((graded.folder / "replays" / Path(graded.marks[name]["feedback"]).stem).glob("*-worst.json"))
    costliest = polystack.review(worst).moves[0]
    shown = graded.page(name).partition("Its costliest moves")[2]
    assert f"ove {costliest.move}, piece {costliest.piece}: {costliest.loss:.3g} cells" in shown
    assert f"Better: column {costliest.best.column}, " in shown and shown.count("<img") >= 2


def test_a_page_stands_alone_and_names_no_classmate(graded):
    for name in graded.marks:
        page = re.sub(r'"data:[^"]*"', "", graded.page(name))
        assert [other for other in graded.marks if other.lstrip("'=") in page] == [name]
        assert not re.search("(src|href)=[\"']", page)
    assert all(words in graded.page("Anna") for words in ("baseline: best", "baseline: greedy", "data:image/png"))


def test_the_best_and_worst_games_are_kept(graded):
    best, worst = (read_replay(graded.folder / f"replays/Anna/w10-{which}.json") for which in ("best", "worst"))
    assert best.board.height <= worst.board.height and best.length == 60
    assert float(graded.marks["Anna"]["mean height"]) == (best.board.height + worst.board.height) / 2


def test_the_submissions_are_left_as_they_were(graded):
    folder = graded.home / "beadott munkák"
    assert {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()} == set(IN_PYTHON)
    assert sorted(path.name for path in graded.home.iterdir()) == ["beadott munkák", "results"]


@COMPILERS
def test_every_language_is_built_and_plays(compiled):
    heights = {name: row["mean height"] for name, row in compiled.marks.items()}
    names = ["Cé Cili", "Plusz Pál", "Szűcs Győző", "Pascal Piroska", "Script Sára"]
    assert heights == dict.fromkeys(names, str(AT_THE_WALL)) | {"Rossz Robi": ""}, compiled.run.stdout


@COMPILERS
def test_the_compilers_words_are_passed_on(compiled):
    assert re.match("it does not build: .*error.*missing", compiled.marks["Rossz Robi"]["note"])
    assert "return missing" in compiled.page("Rossz Robi") and "this is a sketch" in compiled.page("Plusz Pál")


@COMPILERS
@needs_sandbox()
@pytest.mark.costly
def test_the_marks_are_the_same_without_the_sandbox(compiled, here):
    unboxed = Graded(here, COMPILED | {"Anna.py": python()}, "--no-sandbox")
    assert unboxed.marks.pop("Anna")["mean height"] == str(AT_THE_WALL)
    assert {name: row["points"] for name, row in unboxed.marks.items()} == {
        name: row["points"] for name, row in compiled.marks.items()
    }, unboxed.run.stdout


def test_a_missing_compiler_or_program_is_a_row(cli, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent))
    options = [*OPTIONS, "--no-sandbox"]
    lay_out(".", {"a.pas": "begin end.", "class.toml": '"Béla" = "cmd:./gone"\nCili = "ctr1"'})
    result = cli("compare", "a.pas", "class.toml", *options, "--json").json
    assert result["unplayed"] == [
        {"agent": "a.pas", "reason": "it is in Pascal, which needs fpc on the PATH"},
        {"agent": "Béla", "reason": "there is no program './gone'"},
    ]
    assert cli("compare", "a.pas", *options).status == 2


def test_an_entrants_file_gives_a_folder_which_is_copied_for_each_game(cli):
    bot = "open('marks.csv', 'x')\n" + READS_ITS_DATA
    command = program(sys.executable, "bot.py")
    listing = f"one = 'anna'\ntwo = {{ folder = 'anna' }}\nthree = {{ folder = 'anna', agent = '''{command}''' }}"
    lay_out("class", {"anna/bot.py": bot, "anna/adat.txt": "pos 1 90", "all.toml": listing})
    ranking = cli("compare", "class/all.toml", *OPTIONS, "--json").json["ranking"]
    assert [(row["mean"], row["place"]) for row in ranking] == [(AT_THE_WALL, 1)] * 3
    assert not list(Path("class").rglob("marks.csv"))


def test_a_source_file_is_an_agent_everywhere_and_brings_the_files_that_it_names(cli):
    bot = python("print(helpers.move(), flush=True)", "import helpers\nassert not os.path.exists('private' + '.csv')")
    helpers = "def move(): return open('data/move.txt').read()"
    lay_out("my bots", {"bot.py": bot, "helpers.py": helpers, "data/move.txt": "pos 1 90", "private.csv": ""})
    judged = cli("judge", *OPTIONS[:8], "--json", "--", "my bots/bot.py").json
    assert judged["summaries"][0]["mean"] == AT_THE_WALL and judged["usage"]["memory_mb"] > 1
    assert polystack.play(Path("my bots/bot.py"), RULES, games=2, seed=1).height.mean() == AT_THE_WALL


@needs("gcc")
@not_on_windows("executable bit")
def test_the_flags_can_be_changed_and_then_it_is_another_agent(cli, monkeypatch):
    lay_out(".", {"bot.c": C})
    Path("bot.c").chmod(0o755)
    assert "does not build" in cli("judge", "--", "./bot.c").err
    monkeypatch.setenv("POLYSTACK_C_FLAGS", "'-DFLUSH=fflush(stdout)'")
    assert cli("compare", "bot.c", *OPTIONS, "--json").json["ranking"][0]["mean"] == AT_THE_WALL
    monkeypatch.setenv("POLYSTACK_C_FLAGS", "'-DFLUSH=fflush(NULL)'")
    assert "has changed" in cli("compare", "bot.c", *OPTIONS).err


@needs("gcc")
@pytest.mark.parametrize(
    ("limit", "value", "words"), [("BUILD_MEMORY_MB", 60, "of memory"), ("BUILD_SECONDS", 0.2, "took more")]
)
def test_a_build_has_limits(cli, monkeypatch, limit, value, words):
    monkeypatch.setattr(building, limit, value)
    doubling = "".join(f"#define A{n + 1} A{n} A{n}\n" for n in range(40))
    lay_out(".", {"bot.c": f"#define A0 x++;\n{doubling}int main() {{ int x; A40 }}"})
    run = cli("judge", "--", "bot.c")
    assert run.status == 2 and words in run.err


@pytest.mark.parametrize(
    ("archive", "reason"),
    [
        (zipped({"bot.py": " " * (2 << 20)}), "larger than the limit"),
        (zipped({f"{n}.py": "" for n in range(30)}), "larger than the limit"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"bot.py": " " * (2 << 20)})})}), "larger than the limit"),
        (zipped({"/bot.py": ""}), "outside its folder"),
        (zipped({"a\\..\\..\\bot.py": ""}), "outside its folder"),
        (zipped({"C:/bot.py": ""}), "outside its folder"),
        (zipped({"bot.py": ""}, zipfile.ZIP_BZIP2), "unusual method"),
        (zipped({}), "it is empty"),
        (zipped({"data": "{}", "policy.pth": ""}), "another library's model"),
    ],
    ids=range(9),
)
def test_a_zip_is_refused_with_the_reason(monkeypatch, archive, reason):
    monkeypatch.setattr(unpacking, "MOST_MB", 1)
    monkeypatch.setattr(unpacking, "MOST_FILES", 20)
    Path("entry.zip").write_bytes(archive)
    with pytest.raises(polystack.InputError, match=reason):
        polystack.load_agent("entry.zip", sandbox=SANDBOX)


@not_on_windows("links for everyone")
def test_a_link_brings_nothing_in():
    lay_out(".", {"secret.py": python(), "entry/notes.txt": ""})
    Path("entry/bot.py").symlink_to(Path("secret.py").absolute())
    with pytest.raises(polystack.InputError, match=r"only notes\.txt"):
        polystack.load_agent("entry", sandbox=SANDBOX)


@given(st.lists(st.tuples(st.integers(0, 10**6), st.integers(0, 255)), min_size=1, max_size=4))
def test_fuzz_a_zip(changes):
    data = bytearray(zipped({"a/bot.py": python(), "b.txt": "data"}))
    for place, byte in changes:
        data[place % len(data)] = byte
    Path("entry.zip").write_bytes(data)
    with suppress(polystack.InputError):
        assert polystack.load_agent("entry.zip", sandbox=SANDBOX).command[0] == sys.executable


@given(
    st.lists(st.sampled_from([*"{}\"'\\\n;", "/*", "*/", "//", "public ", "class A ", "void main(", "package a.b;"]))
)
def test_fuzz_java(words):
    assert Java().proper_name(Path("Béla.java"), "".join(words)) in ("A.java", "Béla.java")


@pytest.mark.parametrize(
    ("file", "words"),
    [
        ("class.toml", "entrants file"),
        ("net.onnx", "another library's model"),
        ("net.pt", "another library's"),
        ("bot.rs", "cmd:COMMAND"),
    ],
)
def test_a_file_that_is_no_agent_is_told_what_it_is(cli, file, words):
    Path(file).write_bytes(zipped({"data.pkl": ""}) if file.endswith(".pt") else b'Anna = "best"')
    run = cli("serve", "--agent", file, "--no-browser")
    assert run.status == 2 and words in run.err


def test_weights_and_models_in_a_folder_play_as_such_whatever_their_names():
    model = Path(polystack.__file__).with_name("agents") / "learned/models/tower-10-10.zip"
    lay_out("class", {"a.json": '{"waste": -1}', "b.zip": '{"waste": -1}', "c.zip": model.read_bytes()})
    ranking = polystack.compare(["class"], RULES, games=3, seed=1).ranking
    assert [(row.agent, row.place) for row in ranking] == [("c", 1), ("a", 2), ("b", 2)]


def test_naming_a_classmates_zip_does_not_take_it_out_of_the_class():
    lay_out("class", {"a.py": python(before="# unlike 'b.zip'"), "b.zip": zipped({"bot.py": python()})})
    assert [row.agent for row in polystack.compare(["class"], RULES, games=1, sandbox=SANDBOX).ranking] == ["a", "b"]


def test_file_names_suit_every_system():
    names = ["Anna", "anna", "../..", "NUL", "a/b", "a?b", "x" * 500]
    assert list(file_names(names).values()) == ["Anna", "anna (2)", "entrant", "NUL (2)", "a_b", "a_b (2)", "x" * 50]
