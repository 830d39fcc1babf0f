"""The default export: its size, compile time and speed, and its towers beside `best`'s. It needs Linux and g++."""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np

from polystack import Board, Game, Position, Rules
from polystack.agents.builtin.greedy import excess_curves
from polystack.agents.external import contest_protocol as protocol
from polystack.agents.sources.lookup import load_agent
from polystack.arena.statistics import mean_interval, paired_difference
from polystack.export.entry import entry_for
from polystack.export.languages import ExportLanguage
from polystack.export.source import source_code
from polystack.game.dealing.deal import Deal

PIECES = 1000
CELLS = 4 * PIECES

Command = list[str]


class TimedGame(NamedTuple):
    answers: list[str]
    first_answer: float  # seconds by the wall clock, from starting the program
    moves: np.ndarray  # seconds of the program's CPU time, for each later move


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(folder: Path) -> dict[str, Command]:
    """The command that runs each language's program."""
    entry, cpp, python = entry_for("best", Rules("tower")), folder / "entry.cpp", folder / "entry.py"
    for path, language in ((cpp, ExportLanguage.CPP), (python, ExportLanguage.PYTHON)):
        path.write_text(source_code(entry, language))
        print(f"{path.name}: {path.stat().st_size:,} bytes")
    before = children_seconds()
    subprocess.run(["g++", "-O2", "-std=c++17", "-o", folder / "entry", cpp], check=True)
    print(f"compiled in {children_seconds() - before:.1f} s of CPU time\n", flush=True)
    return {"C++": [str(folder / "entry")], "Python": [sys.executable, "-I", str(python)]}


def item_lines(rules: Rules, seed: int) -> list[str]:
    board = Board(rules)
    return [protocol.item_line(Position(board, letter)) for letter in Deal(rules.letters, seed, None).pieces(0, PIECES)]


def final_height(command: Command, rules: Rules, seed: int) -> int:
    """The pieces do not depend on the moves, so the program gets them all at once. The engine checks its moves."""
    lines = "\n".join([protocol.start_line(rules), *item_lines(rules, seed)])
    answers = subprocess.run(command, input=lines, capture_output=True, text=True, check=True).stdout.splitlines()
    game = Game(rules, seed)
    for answer in answers:
        game.play(protocol.parse_answer(answer))
    assert game.over
    return int(max(game.board.heights))


def strength(command: Command, widths: list[int], seeds: range) -> None:
    print("| width | `best`'s height | the export's | difference | as a share of `best`'s |\n|---|---|---|---|---|")
    for width in widths:
        rules = Rules("tower", width=width)
        best = np.rint(excess_curves(load_agent("best", rules), seeds, PIECES)[:, -1] + CELLS / width)
        ours = np.array([final_height(command, rules, seed) for seed in seeds])
        rows = np.array(paired_difference(ours - best)[:3])
        cells = [width, mean_text(best), mean_text(ours), range_text(rows), range_text(100 * rows / best.mean(), "%")]
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def mean_text(values: np.ndarray) -> str:
    mean, low, high = mean_interval(values)
    return f"{mean:.2f} ± {(high - low) / 2:.2f}"


def range_text(interval: np.ndarray, unit: str = "") -> str:
    mean, low, high = interval
    return f"{mean:+.2f}{unit} ({low:+.2f} to {high:+.2f})"


def timed_game(command: Command, rules: Rules, seed: int) -> TimedGame:
    answers, wall_times, cpu_times, items = [], [], [], item_lines(rules, seed)
    started = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as program:
        cpu_clock = ~program.pid << 3 | 2  # Linux's number for the CPU clock of another process
        print(protocol.start_line(rules), file=program.stdin)
        for item in items:
            print(item, file=program.stdin, flush=True)
            answers.append(program.stdout.readline())
            wall_times.append(time.perf_counter())
            cpu_times.append(time.clock_gettime(cpu_clock))
    return TimedGame(answers, wall_times[0] - started, np.diff(cpu_times))


def speed(commands: dict[str, Command], widths: list[int], seed: int) -> None:
    """One game at each width, in each language."""
    headings = [f"{name}: {figure}, ms" for name in commands for figure in ("first answer", "mean move", "slowest")]
    print(f"| width | {' | '.join(headings)} | same moves |\n{'|---' * (len(headings) + 2)}|")
    for width in widths:
        games = [timed_game(command, Rules("tower", width=width), seed) for command in commands.values()]
        seconds = [each for game in games for each in (game.first_answer, game.moves.mean(), game.moves.max())]
        same = "yes" if games[0].answers == games[1].answers else "NO"
        print(f"| {width} | {' | '.join(f'{each * 1e3:.3g}' for each in seconds)} | {same} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=["speed", "strength"])
    parser.add_argument("--widths", type=int, nargs="+", default=list(range(3, 33)))
    parser.add_argument("--seed", type=int, default=1_000_000, help="the first game's")
    parser.add_argument("--games", type=int, default=200, help="at each width, for the strength")
    parser.add_argument("--language", choices=["C++", "Python"], default="C++", help="for the strength")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        commands = build(Path(folder))
        if options.part == "speed":
            speed(commands, options.widths, options.seed)
        else:
            strength(commands[options.language], options.widths, range(options.seed, options.seed + options.games))


if __name__ == "__main__":
    main()
