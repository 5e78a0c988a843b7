"""Is the clock fair on a busy machine, and still strict? Exits with 1 if a claim fails. It needs Linux.

    python benchmarks/fair_clock.py [--turns N] [--trials N] [--limit-ms N] [--workers N] [CASE ...]

A case is named as in the table, or by its group: busy, idle or suspended. The idle ones need a quiet machine.
All bots stand still in a small game of Ants, with no bank. The busy cases run beside four spinning processes
for each core, each in a session of its own: Linux shares the cores between sessions first.
"""

import argparse
import csv
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean
from typing import Any, NamedTuple

import psutil

from arena.match.replay import Replay
from arena.match.spec import Limits, MatchRecord, MatchSpec, Program, Seat
from arena.registry import adapter, script_of
from arena.runner.workers import Workers
from arena.system import clocks, processes

SPINNERS_PER_CORE = 4
MATCH_TURNS = 50
START_MS = 2000
MAP = "rows 5\ncols 12\nplayers 2\nm ............\nm .0..%..1..%.\n" + "m ............\n" * 3
BOT = """\
import hashlib, json, os, sys, threading, time

BLOCK = bytes(1 << 14)
manner, seconds = sys.argv[1], float(sys.argv[2])


def compute(until):
    while time.process_time() < until:
        hashlib.sha256(BLOCK)  # This releases the interpreter's lock, so threads truly run together.


def in_threads(count, until):
    threads = [threading.Thread(target=compute, args=[until]) for _ in range(count)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()


def think():
    began, until = time.monotonic(), time.process_time() + seconds
    if manner == "compute":
        compute(until)
    elif manner == "thread":
        in_threads(1, until)
    elif manner == "threads":
        in_threads(4, until)
    elif manner == "children":
        for _ in range(2):
            if not os.fork():
                compute(seconds / 2 - 0.001)  # The fork and the exit take the rest.
                os._exit(0)
            os.wait()
    elif manner == "naps":
        for _ in range(2):
            compute(time.process_time() + seconds / 4)
            time.sleep(seconds / 4)
    elif manner == "sleep":
        time.sleep(seconds)
    else:  # Threads spin until the wall clock shows `seconds`, and for "hoard" the CPU clock too.
        done = threading.Event()

        def spin():
            while not done.is_set():
                hashlib.sha256(BLOCK)

        for _ in range(4):
            threading.Thread(target=spin).start()
        time.sleep(max(0, began + seconds - time.monotonic()))
        while manner == "hoard" and time.process_time() < until:
            time.sleep(0.001)
        done.set()


for line in sys.stdin:
    kind = json.loads(line)["type"] if line.startswith("{") else line.strip()
    if kind in ("turn", "go") and seconds:
        think()
    replies = {"start": '{"ready":true,"reuse":true}', "turn": '{"action":[]}', "ready": "go", "go": "go"}
    if kind in replies:
        print(replies[kind], flush=True)
    elif kind == "end" and not line.startswith("{"):
        break
"""


class Row(NamedTuple):
    figures: str
    holds: bool


@dataclass
class Tally:
    charges: list[float] = field(default_factory=list)
    """Each turn's charge is in milliseconds."""
    faults: int = 0

    def __str__(self) -> str:
        charged = f"charged {mean(self.charges):.1f} ms, at most {max(self.charges):.1f}"
        return f"{self.faults} timeouts in {len(self.charges):,} turns; {charged}"


@dataclass
class Bench:
    folder: Path
    turns: int
    trials: int
    limit_ms: int

    def command(self, manner: str, share: float) -> list[str]:
        return [sys.executable, "-S", str(self.folder / "bot.py"), manner, str(share * self.limit_ms / 1000)]

    def seat(self, manner: str, share: float, behind: str = "", *, limit_ms: int = 0) -> Seat:
        """Make a bot that spends `share` of the limit in each turn."""
        front = {
            "": [],
            "shell": ["sh", "-c", '"$@"; exit', "sh"],
            "adapter": [sys.executable, str(script_of(adapter("ants-2011").module))],
        }
        program = Program([*front[behind], *self.command(manner, share)], str(self.folder))
        name = f"{manner} {share} {behind}"
        return Seat(name, name, {}, Limits(30_000, limit_ms or self.limit_ms, 0), program)

    def play(self, seat: Seat, turns: int, rival: Seat | None = None) -> Tally:
        """Play matches until `seat` has been asked that often."""
        tally, seats = Tally(), [rival or self.seat("compute", 0, limit_ms=10_000), seat]
        with Workers(1) as workers:
            while left := turns - len(tally.charges):
                spec = MatchSpec("m", "ants", {"max_turns": min(left, MATCH_TURNS)}, MAP, 1, seats)
                (record,) = workers.run([spec])
                if not isinstance(record, MatchRecord) or any(
                    (fault.seat, fault.status) != (1, "timeout") or not fault.turn for fault in record.faults
                ):
                    raise RuntimeError(f"{seat.bot} could not play: {getattr(record, 'faults', record)}")
                times = [clock for chunk in Replay(record.replay).chunks() for clock in chunk.clocks]
                tally.charges += [used / 1000 for _, who, used, _ in times if who == 1]
                tally.faults += len(record.faults)
        return tally


def never_late(bench: Bench, manner: str, behind: str = "") -> Row:
    tally = bench.play(bench.seat(manner, 0.5, behind), bench.turns)
    return Row(str(tally), tally.faults == 0)


def always_late(bench: Bench, manner: str, share: float, behind: str = "") -> Row:
    tally = bench.play(bench.seat(manner, share, behind), bench.trials)
    return Row(str(tally), tally.faults == bench.trials)


def beside_a_slow_seat(bench: Bench) -> Row:
    slow = bench.seat("sleep", 3, limit_ms=10_000)
    tally, control = (bench.play(bench.seat("compute", 0), bench.trials, rival) for rival in (slow, None))
    added = mean(tally.charges) - mean(control.charges)  # On a busy machine, both include waits for a core.
    figures = f"{tally}; {mean(control.charges):.1f} ms beside a quick seat"
    return Row(figures, tally.faults == 0 and added < bench.limit_ms / 2)


def _send(receivers: list[psutil.Process], number: signal.Signals, dice: Random) -> None:
    for process in dice.sample(receivers, len(receivers)):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(number)
        time.sleep(dice.choice([0, 0, 0.005]))


def stop_each(runner: psutil.Process, seconds: float, dice: Random) -> int:
    """Stop and resume every process, in any order. Return the number of those that ran meanwhile."""
    stopped: list[psutil.Process] = []
    try:
        while found := [each for each in (runner, *runner.children(recursive=True)) if each not in stopped]:
            stopped += found
            _send(found, signal.SIGSTOP, dice)
        return _count_running(runner, seconds)
    finally:
        _send(stopped, signal.SIGCONT, dice)


def press_ctrl_z(runner: psutil.Process, seconds: float, _dice: Random) -> int:
    """Do what a shell does for Ctrl-Z and `fg`. Return the number of processes that ran meanwhile."""
    os.killpg(runner.pid, signal.SIGTSTP)
    try:
        while runner.status() not in (psutil.STATUS_STOPPED, psutil.STATUS_ZOMBIE):
            time.sleep(0.001)
        return _count_running(runner, seconds)
    finally:
        os.killpg(runner.pid, signal.SIGCONT)


def _count_running(runner: psutil.Process, seconds: float) -> int:
    """Wait, and count the workers and bots that used over a millisecond meanwhile."""
    pids = [each.pid for keeper in runner.children() for each in keeper.children(recursive=True)]
    time.sleep(seconds / 2)
    before = clocks.cpu_times(pids)
    time.sleep(seconds / 2)
    return sum(used - before[pid] > 0.001 for pid, used in clocks.cpu_times(pids).items())


def suspended(bench: Bench, suspend: Callable[[psutil.Process, float, Random], int]) -> Row:
    """Suspend `arena run` again and again. Its bots start and end in each match, and are slow to do both."""
    folder, dice = Path(tempfile.mkdtemp(dir=bench.folder)), Random(1)
    slowly = ["sh", "-c", 'sleep 0.05; sleep 0.05; "$@"; sleep 0.1', "sh"]
    bots: list[dict[str, Any]] = [
        {"name": "napper", "command": [*slowly, *bench.command("naps", 0.5)]},
        {"name": "adapted", "command": bench.command("compute", 0.5), "protocol": "ants-2011"},
    ]
    tournament = {
        "game": "ants",
        "maps": ["small.map"],
        "rounds": max(1, bench.turns // (4 * MATCH_TURNS)),
        "options": {"max_turns": MATCH_TURNS // 2},
        "limits": {"start_ms": START_MS, "turn_ms": bench.limit_ms, "bank_ms": 0},
        "reuse": False,
        "bots": [{**bot, "path": str(bench.folder / "bot.py")} for bot in bots],
    }
    (folder / "small.map").write_text(MAP)
    (folder / "t.yaml").write_text(json.dumps(tournament))
    command = [
        str(Path(sys.executable).with_name("arena")),
        "run",
        "t.yaml",
        "--out",
        "out",
        "--workers",
        "1",
    ]
    # The short pauses lie on both sides of `clock.SUSPENSION`. The long one outlasts the start-up and turn limits.
    spans = [0.03, 0.1, 0.2, 0.4] * 5 + [max(START_MS / 1000, bench.limit_ms / 100 + 1) + 0.2]
    count = ran_on = 0
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, process_group=0) as run,
    ):
        try:
            while run.poll() is None:
                ran_on += suspend(psutil.Process(run.pid), dice.choice(spans), dice)
                count += 1
                time.sleep(dice.uniform(0.02, 0.3))
        finally:
            run.kill()
    if run.returncode:
        raise RuntimeError((folder / "log").read_text())
    with (folder / "out/matches.csv").open(encoding="utf-8-sig") as file:
        seats = list(csv.DictReader(file))
    faults, turns = sum(seat["status"] != "ok" for seat in seats), sum(int(seat["turns"]) for seat in seats)
    figures = f"{faults} faults in {turns:,} turns and {count} suspensions; {ran_on} processes ran on"
    return Row(figures, faults == ran_on == 0)


CASES: dict[str, dict[str, Callable[[Bench], Row]]] = {
    "busy": {
        "half": partial(never_late, manner="compute"),
        "half-shell": partial(never_late, manner="compute", behind="shell"),
        "half-adapter": partial(never_late, manner="compute", behind="adapter"),
        "half-thread": partial(never_late, manner="thread"),
        "half-4-threads": partial(never_late, manner="threads"),
        "half-children": partial(never_late, manner="children"),
        "half-with-naps": partial(never_late, manner="naps"),
        "computes-1.5": partial(always_late, manner="compute", share=1.5),
        "computes-1.5-shell": partial(always_late, manner="compute", share=1.5, behind="shell"),
        "sleeps-2": partial(always_late, manner="sleep", share=2),
        "threads-use-1.5": partial(always_late, manner="hoard", share=1.5),
        "slow-seat": beside_a_slow_seat,
    },
    "idle": {
        "idle-computes-1.5": partial(always_late, manner="compute", share=1.5),
        "idle-sleeps-2": partial(always_late, manner="sleep", share=2),
        "idle-threads-wait-1.5": partial(always_late, manner="stall", share=1.5),
        "idle-slow-seat": beside_a_slow_seat,
    },
    "suspended": {
        "ctrl-z": partial(suspended, suspend=press_ctrl_z),
        "sigstop": partial(suspended, suspend=stop_each),
    },
}


@contextmanager
def busy_machine() -> Iterator[None]:
    with ExitStack() as stack:
        for _ in range(SPINNERS_PER_CORE * processes.usable_cores()):
            # It also ends by itself if this process is killed.
            spin = f"import os\nwhile os.getppid() == {os.getpid()}: sum(range(10_000))"
            spinner = subprocess.Popen([sys.executable, "-S", "-c", spin], start_new_session=True)
            stack.enter_context(spinner)
            stack.callback(spinner.kill)
        yield


def measure(bench: Bench, group: str, names: list[str], workers: int) -> bool:
    """Print the rows of some cases of a group, and say whether all hold."""
    holds = True
    with ExitStack() as stack:
        rows: Iterator[Row] = (CASES[group][name](bench) for name in names)
        if group == "busy":
            pool = ThreadPoolExecutor(workers)
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            stack.enter_context(busy_machine())
            rows = pool.map(lambda name: CASES[group][name](bench), names)
        for name, row in zip(names, rows, strict=True):
            print(f"| {name} | {row.figures} | {'holds' if row.holds else 'FAILS'} |", flush=True)
            holds &= row.holds
    return holds


def main() -> None:
    known = [*CASES, *(name for cases in CASES.values() for name in cases)]
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=" ".join(known))
    parser.add_argument("--turns", type=int, default=2000, help="for a bot that must never time out")
    parser.add_argument("--trials", type=int, default=100, help="turns for a bot that always must")
    parser.add_argument("--limit-ms", type=int, default=20)
    parser.add_argument(
        "--workers", type=int, default=processes.usable_cores(), help="busy cases side by side"
    )
    given = parser.parse_args()
    if unknown := set(given.cases) - set(known):
        parser.error(f"no such case: {', '.join(unknown)}. See --help.")
    if min(given.turns, given.trials, given.limit_ms, given.workers) < 1:
        parser.error("the numbers must be at least 1.")
    if not clocks.CAN_SAMPLE:
        parser.error("this system has only the wall clock.")
    wanted, holds = set(given.cases or CASES), True
    print("| Case | Measured | Claim |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, "bot.py").write_text(BOT)
        bench = Bench(Path(scratch), given.turns, given.trials, given.limit_ms)
        for group, cases in CASES.items():
            if names := [name for name in cases if wanted & {name, group}]:
                holds &= measure(bench, group, names, given.workers)
    sys.exit(0 if holds else 1)


if __name__ == "__main__":
    main()
