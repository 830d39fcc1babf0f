"""A contest entry that misbehaves as its first argument says. When it behaves, it drops every piece at the left wall."""

import os
import signal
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
            children = [
                subprocess.Popen(["sleep", "600"], start_new_session=alone) for alone in (False, MODE == "wrapper")
            ]
            with Path(ARGUMENTS[0]).open("a") as pids:
                pids.write(
                    " ".join(str(process) for process in [os.getpid(), *(child.pid for child in children)]) + "\n"
                )
            sys.exit(3) if MODE == "deserter" else time.sleep(600)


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
            os.kill(os.getpid(), signal.SIGSEGV)
        case "stall" if number == 3:
            time.sleep(600)
        case "hungry" if number == 3:
            hoard = b"x" * (120 << 20)
            time.sleep(len(hoard))
        case _:
            say("pos 1 0\n")


start()
sys.stdin.readline()
for count, _ in enumerate(sys.stdin, 1):
    answer(count)
if MODE == "lingering":
    time.sleep(600)
sys.exit(5 if MODE == "untidy" else 0)
