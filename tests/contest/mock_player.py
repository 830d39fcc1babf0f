"""A contest entry that misbehaves as its first argument says. When it behaves, it drops every piece at the left wall."""

import os
import subprocess
import sys
import time
from pathlib import Path

MODE, *ARGUMENTS = sys.argv[1:]


def say(text):
    os.write(1, text.encode())


def start():
    match MODE:
        case "slow-start":
            time.sleep(2)
        case "deaf":
            time.sleep(600)
        case "endless":
            while True:
                say(ARGUMENTS[0] * 100)
        case "endless-stderr":
            while True:
                os.write(2, b"thinking\n" * 1000)
        case "wrapper" | "deserter":  # with one child in its own process group, and one that has left it
            sleeper = [sys.executable, "-I", "-S", "-c", "import time; time.sleep(600)"]
            children = [subprocess.Popen(sleeper, start_new_session=alone) for alone in (False, MODE == "wrapper")]
            with Path(ARGUMENTS[0]).open("a") as pids:
                pids.write(
                    " ".join(str(process) for process in [os.getpid(), *(child.pid for child in children)]) + "\n"
                )
            sys.exit(3) if MODE == "deserter" else time.sleep(600)


def share_with_workers(megabytes, copied):
    table = bytearray(b"x") * (megabytes << 20)
    for _ in range(3):
        if not os.fork():
            if copied:
                table[::4096] = bytes(len(table) // 4096)
            time.sleep(600)
    time.sleep(600 if copied else 1.5)


def answer(number):
    match MODE:
        case "unflushed":
            print("pos 1 0")
        case "say" if number == 3:
            say(ARGUMENTS[0])
        case "sloppy":
            say("\ufeff" * (number == 1) + "\r\n  POS  1\t0 \r\n")
        case "crlf":
            say("pos 1 0\r\n")
        case "noisy" if number == 2:
            sys.stderr.write(("x" * 99 + "\n") * 100_000)
            sys.stderr.flush()
            say("pos 1 0\n")
        case "crash" if number == 3:
            print("my last \x1b[2J words", file=sys.stderr)
            sys.exit(7)
        case "segfault" if number == 3:
            import faulthandler

            faulthandler._read_null()
        case "stall" if number == 3:
            time.sleep(600)
        case "hungry" if number == 3:
            hoard = b"x" * (120 << 20)
            time.sleep(len(hoard))
        case "sharing" | "hoarding" if number == 3:
            share_with_workers(int(ARGUMENTS[0]), copied=MODE == "hoarding")
            say("pos 1 0\n")
        case _:
            say("pos 1 0\n")


start()
sys.stdin.readline()
for count, _ in enumerate(sys.stdin, 1):
    answer(count)
if MODE == "lingering":
    time.sleep(600)
sys.exit(5 if MODE == "untidy" else 0)
