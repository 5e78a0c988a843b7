"""The relay for brutaltester's old mode plays a mock referee."""

import json
import shlex
import shutil
import subprocess
import sys

import pytest
from harness import ROOT, WINDOWS

EXAMPLE = ROOT / "examples/referees/brutaltester-old"
REFEREE = """\
import sys
assert input().startswith("###Seed ") and input() == "###Start 2"
bids = []
for seat in (0, 1):
    # This is more than a pipe holds, and not every bot reads it.
    print(f"###Input {seat}", "x" * 200_000, 10, f"###Output {seat} 1", sep="\\n", flush=True)
    if not (bid := input()).isdigit():
        print(f"###Error {seat} InvalidInput", file=sys.stderr, flush=True)
    bids.append(int(bid) if bid.isdigit() else 99)
print("###End", "01" if bids[0] == bids[1] else "0 1" if bids[0] > bids[1] else "1 0")
"""
ECHO = "input(); print(input())"


def python(code):
    return (subprocess.list2cmdline if WINDOWS else shlex.join)([sys.executable, "-S", "-c", code])


@pytest.mark.parametrize(
    ("bot", "seconds", "ranks", "error"),
    [
        (ECHO, 30, [0, 0], False),
        ("input(); print(int(input()) - 1)", 30, [1, 0], False),
        ("print('pass')", 30, [0, 1], True),
        ("raise SystemExit", 30, [1, 0], True),
        ("import time; time.sleep(60)", 0.1, [1, 0], True),
    ],
    ids=["ties", "loses", "breaks a rule", "dies", "is silent"],
)
def test_the_result_of_a_bot(bot, seconds, ranks, error):
    relay = [sys.executable, EXAMPLE / "relay.py", "--referee", python(REFEREE), "--seed=7"]
    output = subprocess.check_output([*relay, f"--seconds={seconds}", python(bot), python(ECHO)], timeout=20)
    result = json.loads(output)
    assert (result["ranks"], result["errors"], result["turns"]) == (ranks, [error, False], 1)


def test_arena_plays_through_the_example_file(here, command):
    shutil.copy(EXAMPLE / "relay.py", here)
    (here / "mock.py").write_text(REFEREE)
    (here / "echo.py").write_text(ECHO)
    (here / "high.py").write_text("print(11)")
    keys, mock = (EXAMPLE / "referee.yaml").read_text(), "python mock.py"
    (here / "referee.yaml").write_text(keys.replace('java -jar referee.jar"', f'{mock}" --seed {{seed}}'))
    assert "high won after 1 turn" in command("play", "referee.yaml", "echo.py", "high.py")
