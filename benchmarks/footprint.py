"""Start-up times, and the peak memory of play, player and judge at two lengths of game. For Linux and macOS."""

import argparse
import os
import random
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

POLYSTACK = [sys.executable, "-m", "polystack"]
LEFT_WALL = [sys.executable, "-c", "import os, sys\ninput()\nfor _ in sys.stdin: os.write(1, b'pos 1 0\\n')"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}


def seconds_to_first_line(arguments: list[str], text: bytes = b"", **environment: str) -> float:
    started = time.perf_counter()
    with subprocess.Popen([*POLYSTACK, *arguments], env=os.environ | environment, **PIPES) as process:
        process.stdin.write(text)
        process.stdin.flush()
        if not process.stdout.readline():
            sys.exit(process.stderr.read().decode())
        seconds = time.perf_counter() - started
        process.communicate()
    return seconds


def seconds_to_stop() -> float:
    with subprocess.Popen([*POLYSTACK, "play", "--agent=dt20", "--height=60", "--seed=0"], **PIPES) as process:
        process.stderr.readline()  # the notice that the game may be endless
        started = time.perf_counter()
        process.send_signal(signal.SIGINT)
        process.communicate()
    return time.perf_counter() - started


def peak_megabytes(arguments: list[str], stdin: Path = Path(os.devnull)) -> float:
    """The command's own resident memory, without its children's, sampled 50 times a second."""
    with stdin.open() as source:
        process = psutil.Popen([*POLYSTACK, *arguments], stdin=source, stdout=subprocess.DEVNULL)
    peak = 0
    while process.poll() is None:
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    if process.returncode:
        sys.exit(f"{arguments[0]} exited with status {process.returncode}")
    return peak / 2**20


def memory_of(command: str, pieces: int, folder: Path) -> float:
    replay = folder / "game.json"
    game = [f"--max-pieces={pieces}", "--seed=0", f"--record={replay}"]
    if command == "play":
        return peak_megabytes(["play", "--rules=tower", *game])
    if command == "judge":
        return peak_megabytes(["judge", *game, "--move-time=60", f"--dialogue={folder}/log", "--", *LEFT_WALL])
    if command == "replay":
        peak_megabytes(["play", "--rules=tower", "--agent=greedy", *game])
        return peak_megabytes(["replay", str(replay)])
    with (folder / "items").open("w") as items:
        items.write("start 10\n")
        items.writelines(f"item {piece}\n" for piece in random.Random(0).choices("ojlszi", k=pieces))
    return peak_megabytes(["player"], folder / "items")


def print_times(folder: Path) -> None:
    first_move = (["player"], b"start 10\nitem o\n")
    seconds_to_first_line(*first_move)
    for name, measure, runs in [
        ("--help", lambda: seconds_to_first_line(["--help"]), 5),
        ("player's first answer", lambda: seconds_to_first_line(*first_move), 5),
        ("the same, compiling", lambda: seconds_to_first_line(*first_move, POLYSTACK_CACHE=str(folder)), 1),
        ("Ctrl-C in an endless game", seconds_to_stop, 1),
    ]:
        print(f"{name:28}{statistics.median(measure() for _ in range(runs)):6.2f} s", flush=True)


def main() -> None:
    commands = ["play", "player", "judge", "replay"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=["times", *commands], default=["times", *commands])
    parser.add_argument("--full", action="store_true", help="1 and 10 million pieces, which takes many minutes")
    options = parser.parse_args()
    signal.signal(signal.SIGINT, signal.default_int_handler)  # so that children heed it, even in a background job
    with tempfile.TemporaryDirectory() as folder:
        if "times" in options.only:
            print_times(Path(folder))
        for command in (command for command in commands if command in options.only):
            memory_of(command, 10, Path(folder))  # the compiler's memory is not the game's
            for pieces in (1_000_000, 10_000_000) if options.full else (5_000, 50_000):
                print(
                    f"{command:7}{pieces:11,} pieces   {memory_of(command, pieces, Path(folder)):6.0f} MB", flush=True
                )


if __name__ == "__main__":
    main()
