"""No command replaces one of its inputs, or a file that the user wrote or edited."""

import json
import shutil
import sys
from pathlib import Path

import pytest
from compare.submissions import lay_out, python

from polystack.agents.linear.weights_file import write_weights
from polystack.errors import InputError
from polystack.files import decode_text, parse_file

DATA = Path(__file__).parents[1] / "data"
SHORT = ["--max-pieces", 5, "--seed", 1]
CMA = ["train", "--method", "cma", "--height", 6, "--minutes", 0.001, "--workers", 1]


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(lay_out(tmp_path, {"bot.py": python(), "w.json": '{"holes": -1}', "mine.txt": "my work"}))


def files():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


def assert_refused(cli, *call):
    before = files()
    run = cli(*call)
    assert run.status == 2 and "cannot write" in run.err and files() == before
    return run.err


@pytest.mark.parametrize(
    "call",
    [
        ["judge", "--record", "bot.py", "--", "bot.py"],
        ["judge", "--dialogue", "bot.py", "--", sys.executable, "bot.py"],
        ["judge", "--record", "mine.txt", "--", "bot.py"],
        ["play", "--agent", "w.json", "--record", "w.json"],
        ["export", "--out", "bot.py"],
        ["train", "--out", "mine.txt"],
        [*CMA, "--out", "w.json"],
        [*CMA, "--agent", "cmd:./bot {1.0}", "--out", "mine.txt"],
        ["replay", DATA / "replay-1.json", "--png", "mine.txt"],
    ],
    ids=lambda call: " ".join(Path(str(word)).name for word in call),
)
def test_the_users_file_is_refused_before_any_work(cli, call):
    assert_refused(cli, *call)


def test_each_name_of_several_games_is_checked_first(cli):
    lay_out(".", {"game-w6-3.json": "mine"})
    options = ["--games", 3, "--width", "5,6", "--record", "game.json"]
    assert "game-w6-3" in assert_refused(cli, "judge", *SHORT, *options, "--", "bot.py")


@pytest.mark.slow
@pytest.mark.parametrize(
    "call",
    [
        ["play", *SHORT, "--agent", "ctr1", "--record", "out.py"],
        ["judge", *SHORT, "--dialogue", "out.py", "--", "bot.py"],
        ["export", "--agent", "greedy", "--out", "out.py"],
        ["replay", DATA / "replay-1.json", "--svg", "out.py"],
        [*CMA, "--out", "out.txt"],
    ],
    ids=lambda call: call[0],
)
def test_its_own_file_is_replaced_until_someone_edits_it(cli, call):
    assert [cli(*call).status for _ in range(2)] == [0, 0]
    out = Path("out.txt" if "out.txt" in call else "out.py")
    out.write_bytes(out.read_bytes() + b"\n# mine")
    assert "changed since polystack wrote it" in assert_refused(cli, *call)


def test_its_own_file_gives_way_only_to_its_kind_and_never_as_an_input(cli):
    write_weights(Path("trained.json"), {"holes": -1})
    assert "it holds weights" in assert_refused(cli, "play", *SHORT, "--record", "trained.json")
    cli("judge", *SHORT, "--dialogue", "said.txt", "--record", "game.json", "--", "bot.py")
    assert_refused(cli, "judge", "--sequence", "said.txt", "--dialogue", "said.txt", "--", "bot.py")
    assert_refused(cli, "judge", "--record", "game.json", "--", "bot.py", "game.json")


def test_an_empty_file_and_a_replay_from_another_machine_give_way(cli):
    lay_out(".", {"empty.json": "", "other.json": (DATA / "replay-2.json").read_bytes().replace(b"\r", b"")})
    for name in ("empty.json", "other.json"):
        assert cli("play", *SHORT, "--agent", "ctr1", "--record", name).status == 0
        assert json.loads(Path(name).read_text())["agent"] == "ctr1"


def test_a_file_that_is_edited_during_the_work_is_kept():
    write_weights(Path("trained.json"), {"holes": -1})
    Path("trained.json").write_text('{"holes": -7}')
    with pytest.raises(InputError, match="changed since"):
        write_weights(Path("trained.json"), {"holes": -2})
    assert Path("trained.json").read_text() == '{"holes": -7}' and len(files()) == 4


@pytest.mark.slow
def test_training_goes_on_from_another_machines_files_and_keeps_the_users_picture(cli, monkeypatch, tmp_path_factory):
    cli(*CMA, "--out", "tuned.json")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.mktemp("another machine")))
    shutil.copy("mine.txt", "tuned.json.png")
    run = cli(*CMA, "--minutes", 0.02, "--out", "tuned.json", "--json")
    assert "resuming" in run.err and run.json["plot"] == "tuned.json.new.png"
    assert Path("tuned.json.png").read_text() == "my work"


def test_where_no_ledger_can_be_kept_a_process_still_knows_its_own_files(monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("mine.txt").absolute()))
    for weight in (-1, -2):
        write_weights(Path("trained.json"), {"holes": weight})
    assert json.loads(Path("trained.json").read_text())["weights"] == {"holes": -2}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1250"])
def test_short_hungarian_text_is_read_rightly(encoding):
    names = ["Ő", "ű", "Éva", "Ödön", "Győző", "Szűcs Ágnes", "Írisz", "tükörfúrógép", "Üllői út"]
    texts = [form.format(name) for name in names for form in ("{}", "# {}\n", '"{}" = "ctr2"', 'print("{}")')]
    assert [decode_text(text.encode(encoding)) for text in texts] == texts


def test_utf_16_without_its_mark_is_named():
    Path("pieces.txt").write_bytes("ojl".encode("utf-16-le"))
    with pytest.raises(InputError, match="UTF-16 without a byte order mark"):
        parse_file(Path("pieces.txt"), "sequence file", str)
