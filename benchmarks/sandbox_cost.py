"""What the sandbox adds to a bot's start, to a turn and to its memory, for a Python bot that answers at once."""

import statistics
import sys
import tempfile
from pathlib import Path
from time import monotonic

import psutil

from arena.entrants.sandbox.command import OWN_FOLDER, Sandbox
from arena.match.process import BotProcess
from arena.match.protocol import READY
from arena.match.spec import Program
from arena.system import clocks

STARTS, TURNS = 30, 1000
BOT = "import sys\nfor line in sys.stdin: print('{\"ready\": true}')"


def measure(program: Program) -> tuple[float, float, float]:
    bot = BotProcess(program)
    bot.ask(b"{}\n", READY, 0.001, 60)  # as with any slow reply, the clock now knows the whole tree
    start, turns = sum(clocks.cpu_times(clocks.sample_tree(bot.pid).pids).values()), []
    for _ in range(TURNS):
        began = monotonic()
        bot.ask(b"{}\n", READY, 1, 60)
        turns.append(monotonic() - began)
    root = psutil.Process(bot.pid)
    memory = sum(each.memory_full_info().pss for each in (root, *root.children(recursive=True)))
    bot.finish()
    bot.kill()
    return start * 1e3, statistics.median(turns) * 1e6, memory / 2**20


with tempfile.TemporaryDirectory() as scratch:
    (root := Path(scratch, "bot")).mkdir()
    (root / "bot.py").write_text(BOT)
    command = [sys.executable, "-S", "bot.py"]
    sandbox = Sandbox(Path(scratch, "sandbox"), [])
    programs = {
        "without": Program(command, str(root)),
        "with": sandbox.wrap(Program(command, str(OWN_FOLDER)), root),
    }
    rounds = [[measure(program) for program in programs.values()] for _ in range(STARTS)]

for name, results in zip(programs, zip(*rounds, strict=True), strict=True):
    starts, turns, memory = zip(*results, strict=True)
    print(
        f"{name:8} start {statistics.median(starts):.0f} ms of CPU, "
        f"turn {statistics.median(turns):.0f} µs, memory {statistics.median(memory):.0f} MB"
    )
