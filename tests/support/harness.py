"""Helpers for tests that use real bots, workers and commands."""

import csv
import os
import subprocess
import sys
import time
from pathlib import Path
from textwrap import dedent, indent

import psutil
from warm_start import can_start_warm, run_warm

LINUX, WINDOWS = sys.platform == "linux", sys.platform == "win32"
ROOT = Path(__file__).parents[2]
ARENA = [str(Path(sys.executable).with_name("arena"))]

SLEEPER = [sys.executable, "-S", "-c", "import time; time.sleep(999)"]
CORRIDORS = "12 5\n############\n#1         #\n############\n#2       ###\n############\n"
"""Seat 1 has the shorter corridor, so with sound play seat 0 wins in turn 8."""

_BOT = """\
import json, os, random, sys, time{imports}

def say(reply):
    print(json.dumps(reply), flush=True)

def burn(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass

def note(path, text):
    with open(path, "a", newline="") as file:
        print(text, file=file)

def safe_move(observation):
    board, (x, y) = observation["board"], observation["heads"][seat]
    steps = dict(N=(x, y - 1), E=(x + 1, y), S=(x, y + 1), W=(x - 1, y))
    free = [d for d, (a, b) in steps.items() if 0 <= b < len(board) and board[b][a : a + 1] == " "]
    return dice.choice(free or ["N"])

{top}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        seat, params, dice = message["seat"], message["params"], random.Random(message["seed"])
        reply = dict(ready=True, reuse=True)
{start}
        say(reply)
    elif message["type"] == "turn":
        turn = message["turn"]
        reply = dict(action=safe_move(message["observation"]))
{turn}
        say(reply)
    else:
{end}
{bottom}
"""


def write_bot(path, *, top="", start="", turn="", end="pass", bottom=""):
    """A Tron bot with no SDK. The snippets run before its reply, and may change `reply` or `continue`."""
    inner = {
        key: indent(dedent(code), " " * 8) for key, code in {"start": start, "turn": turn, "end": end}.items()
    }
    # Each of these slows the start of a bot, so it gets only those that it names.
    code = top + start + turn + end + bottom
    imports = "".join(f", {name}" for name in ("signal", "subprocess", "threading") if name in code)
    return write(path, _BOT.format(imports=imports, top=dedent(top), bottom=dedent(bottom), **inner))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(dedent(text), encoding="utf-8", newline="")
    return path


def arena(*arguments, expect=0, cwd=".", **keywords):
    """Run the command in a process of its own. `keywords` are those of `subprocess.run`."""
    words = list(map(str, arguments))
    if can_start_warm() and not keywords:
        done = run_warm(words, cwd, timeout=200)
    else:
        done = subprocess.run(
            [*ARENA, *words], cwd=cwd, capture_output=True, text=True, timeout=200, **keywords
        )
    assert done.returncode == expect, done.stderr
    return done


def venv_python(folder):
    return str(Path(folder, "Scripts/python.exe" if WINDOWS else "bin/python"))


def read_csv(path, *, without=()):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return [
            {key: value for key, value in row.items() if key not in without} for row in csv.DictReader(file)
        ]


def tables(folder):
    """The three CSV files, but for the times."""
    names = ("leaderboard.csv", "wins.csv", "matches.csv")
    return [read_csv(Path(folder, name), without=("mean_ms", "max_ms")) for name in names]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def processes_under(folder):
    """The living processes, but this one, that work in a folder or below it."""
    found = []
    for process in psutil.process_iter():
        process.info = info = describe(process)
        works_here = info["cwd"] and Path(info["cwd"].removesuffix(" (deleted)")).is_relative_to(folder)
        if works_here and info["status"] != psutil.STATUS_ZOMBIE and process.pid != os.getpid():
            found.append(process)
    return found


def describe(process):
    """Under Wine, a process that is just starting or ending gives errors that psutil does not know."""
    try:
        return process.as_dict(["cmdline", "cwd", "status"])
    except (psutil.NoSuchProcess, OSError):
        return dict.fromkeys(["cmdline", "cwd", "status"])
