"""A pupil's bot on the page: its verdicts and heights are the judge's, and it reaches nothing."""

import json
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from polystack.agents.external import contest_protocol
from polystack.game.game import Game
from polystack.game.rules import Rules
from polystack.web.entries.judge import MOST_PIECES, Judge, judges_lines

EXAMPLES = Path(__file__).parents[2] / "examples"
SHORT_TOWER = "rules=tower&seed=3&max_pieces=30"
EACH_LINE = (
    'require("readline").createInterface({input: process.stdin}).on("line", line => { if (line[0] == "i") { %s } })'
)


def report_after(tab, action):
    tab.page.evaluate("import('./js/entry/runs.js').then(({entry}) => { window.entry = entry; entry.shown = null })")
    action()
    tab.until("entry.shown?.report && (entry.shown.report.fault || 'best' in entry.shown.report.yardsticks)")
    return tab.get("({...entry.shown.report, errors: entry.shown.errors})")


def run(tab, source, language="javascript"):
    tab.page.click("#try-entry")
    tab.page.fill("#entry textarea", source)
    tab.page.select_option("#entry [name=language]", language)
    return report_after(tab, lambda: tab.page.click("#entry-run"))


def judged(cli, bot, width):
    return cli("judge", "--width", width, "--seed", 3, "--json", "--", EXAMPLES / bot).json["games"][0]["height"]


@pytest.mark.server_only
@pytest.mark.costly
def test_the_examples_get_the_judges_heights_on_the_hosted_site(visit, cli, tmp_path, hosted):
    if not (shutil.which("node") and shutil.which("g++")):
        pytest.skip("it needs Node and g++")
    tab = visit("rules=tower&seed=3&width=9", server=hosted)
    for bot in ("bot.py", "bot.js"):
        tab.page.set_input_files("#entry-file", EXAMPLES / bot)
        tab.until(f"document.querySelector('#entry textarea').value.includes('examples/{bot}')")
        report = report_after(tab, lambda: tab.page.click("#entry-run"))
        assert (report["end"], report["score"]) == ("limit", judged(cli, bot, 9))
    for agent, height in report["yardsticks"].items():
        assert (
            cli("play", "--agent", agent, "--rules", "tower", "--width", 9, "--seed", 3, "--json").json["games"][0][
                "height"
            ]
            == height
        )

    tab.page.click("#try-entry")
    tab.page.click("[data-way=answers]")
    tab.page.fill("#entry [name=width]", "6")
    with tab.page.expect_download() as saved:
        tab.page.click("#entry-input")
    subprocess.run(["g++", EXAMPLES / "bot.cpp", "-o", tmp_path / "bot"], check=True)
    answers = subprocess.run(
        [tmp_path / "bot"], input=saved.value.path().read_text(), capture_output=True, text=True
    ).stdout
    output = tmp_path / "output.txt"
    output.write_text(answers, encoding="utf-16", newline="\r\n")  # as PowerShell writes it
    report = report_after(tab, lambda: tab.page.set_input_files("#entry-file", output))
    assert (report["end"], report["score"]) == ("limit", judged(cli, "bot.cpp", 6))
    tab.page.click("#entry-to-end")
    tab.until(f"a.end === 'limit' && a.height === {report['score']}")
    tab.page.click("#entry-review")
    tab.until("frame.place?.moves === 1000")

    output.write_text(answers[: answers.index("\n") + 1])
    report = report_after(tab, lambda: tab.page.set_input_files("#entry-file", output))
    assert report["fault"].startswith("move 2: the file of answers ends")


WAYS_TO_READ = [
    EACH_LINE % 'process.stdout.write("pos 1 0\\n")',
    EACH_LINE % 'setTimeout(() => console.log("pos %d %d", 1, 0), 1)',
    'process.stdin.on("data", data => { if (`${data}`.includes("item")) console.log("pos 1 0") })',
    """import { createInterface } from "node:readline";
    for await (const line of createInterface({ input: process.stdin })) if (line[0] == "i") console.log("pos 1 0");""",
    """const fs = require("fs"), buffer = Buffer.alloc(1);
    function main() { while (fs.readSync(0, buffer, 0, 1)) if (buffer.toString() == "m") fs.writeSync(1, "pos 1 0\\n") }
    if (require.main === module) main();""",
]
MISTAKES = [
    ("javascript", EACH_LINE % 'console.log("pos 0 0")', "illegal", "columns from 0"),
    ("javascript", EACH_LINE % 'console.log("pos 1 0\\nthinking")', "malformed", "more than its answers"),
    ("javascript", EACH_LINE % 'for (;;) console.log("x")', "malformed", "more than its answers"),
    ("javascript", 'require("fs").readFileSync(0, "utf8")', "timeout", "reads all its input"),
    ("javascript", 'require("./helpers")', "crash", "imports a module"),
    ("javascript", "let n = 0;" + EACH_LINE % 'while (n); n++; console.log("pos 1 0")', "timeout", "endless loop"),
    (
        "python",
        "import sys\nfor line in sys.stdin:\n    if 'item' in line: print('pos 1 0')",
        "timeout",
        "not to flush",
    ),
    ("python", "import sys\ninput(), input()\nprint('<b>hm</b>', file=sys.stderr)\n[][1]", "crash", "index outside"),
]


def test_each_usual_way_to_read_works_and_each_usual_mistake_is_named(visit, site_root):
    tab = visit(SHORT_TOWER)
    for source in WAYS_TO_READ:
        report = run(tab, source)
        assert (report["end"], report["pieces"]) == ("limit", 30), source
    for language, source, verdict, cause in MISTAKES:
        report = run(tab, source, language)
        assert report["end"] == verdict and cause in report["causes"][0], source
        tab.until(f"a.end === '{verdict}' && document.querySelector('iframe') === null")
    tab.until("document.querySelector('#entry-errors pre').textContent.startsWith('<b>hm</b>')")
    tab.page.click("#language")
    tab.until("document.querySelector('#entry-findings').textContent.includes('tömbön kívüli indexet')")
    tab.until("document.querySelector('.overlay span').textContent.startsWith('1. lépés: a program hibával leállt')")


@pytest.mark.both_transports
def test_a_bot_reaches_neither_the_page_nor_its_storage_nor_the_network(visit, page_host):
    tab = visit(SHORT_TOWER)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = json.dumps(f"http://127.0.0.1:{listener.getsockname()[1]}/")
        tries = {
            "page": "parent.document.title",
            "storage": "localStorage.length",
            "database": "indexedDB.open('x')",
            "cache": "caches.keys()",
            "fetch": f"fetch({address}, {{mode: 'no-cors'}})",
            "own host": f"fetch({json.dumps(page_host.address)}, {{mode: 'no-cors'}})",
            "script": f"import({address})",
            "socket": f"new Promise((ok, no) => Object.assign(new WebSocket({address}), {{onopen: ok, onerror: no}}))",
            "control": "1",
        }
        steps = [
            f"try {{ await {code}; console.error({json.dumps(name)}) }} catch {{}}" for name, code in tries.items()
        ]
        report = run(tab, "export {};\n" + "\n".join(steps))
        assert report["errors"] == "control\n"
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
    tab.leave()  # The refusals are in its log.


@pytest.mark.parametrize(
    "rules", [Rules("tower", width=5), Rules("classic", preview=3, randomizer="bag", height=60)], ids=str
)
def test_the_lines_are_those_that_the_judge_sends(rules):
    game = Game(rules, 8)
    lines = judges_lines(game)
    assert len(lines) == 1 + (rules.max_pieces or MOST_PIECES)
    for line in lines[1:20]:
        assert line == contest_protocol.item_line(game.position)
        game.play(game.legal_moves()[0])


@given(st.text() | st.from_regex(r"\s*pos -?\d{1,3} \d{1,3}( hold)?\s*", fullmatch=True))
def test_any_reply_is_a_move_or_a_fault(reply):
    judge = Judge(Game(Rules("tower", max_pieces=1), 0))
    judge.take_reply(reply)
    assert judge.is_done and len(judge.moves) == (judge.fault is None)


def test_rules_with_a_hold_and_stray_output_stop_nothing_else(join):
    client = join(rules="classic", preview=1, hold=True, controllers=["my-bot", "ctr2"])
    assert "no hold" in client.until(lambda: client.a["fault"])
    client.send("entry_output", run=10**9, replies=["pos 1 0"])
    assert "stops" in client.refused("entry_output", run=1, replies=[], stop="nothing")
