"""Do time and memory grow no faster than the job? Runs the real commands on large stores of made-up results.

    python benchmarks/scale.py [--keep DIR] [--small] [--bots 30 300] [--only tables|play|metrics]

The stores hold about 100,000 and 1,000,000 Tron matches, of 30 and of 300 bots. They take 3 GB of disk
with their tables. It exits 1 if a command misses its target, if a cost grows faster than the matches or
the bots, or if the runner's memory grows during play. `--only metrics` gives each seat a metric, and
measures the commands that select and split.
"""

import argparse
import json
import math
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from itertools import islice, pairwise
from pathlib import Path
from statistics import median
from typing import NamedTuple
from urllib.parse import urlsplit

import msgspec
import psutil

from arena.entrants.events import read_tournament
from arena.entrants.staging import hash_in_place
from arena.match.spec import Fault, SeatResult
from arena.registry import game_class
from arena.runner.bots import Bots, recipes_of
from arena.runner.listener import Listener
from arena.runner.schedule import Schedule
from arena.store.schema import Plan
from arena.store.writer import write_store
from arena.views.html.addresses import ALL, Listing, bot_address, bot_key

ARENA = Path(sys.executable).with_name("arena")
MOST_SECONDS, MOST_MB = 90, 1000
PLAYED = 8000
MOST_GROWTH_MB, MOST_ABOVE_SHORT_RUN_MB = 1, 3
BOT = """\
while read -r line; do
    case $line in
        *'"type":"turn"'*) echo '{"action":"N"}' ;;
        *'"type":"start"'*) echo '{"ready":true,"reuse":true}' ;;
    esac
done
"""


class Size(NamedTuple):
    bots: int
    rounds: int
    metric: bool = False

    @property
    def matches(self) -> int:
        return self.rounds * self.bots * (self.bots - 1)

    def __str__(self) -> str:
        return f"{self.matches:,} matches of {self.bots} bots"


SMALL = {30: Size(30, 115), 300: Size(300, 1)}
LARGE = {30: Size(30, 1150), 300: Size(300, 12)}


class Cost(NamedTuple):
    seconds: float
    mb: float


def write_tournament(folder: Path, size: Size) -> Path:
    bots = [
        {"name": f"bot{number:03}", "path": "north.sh", "command": "sh north.sh", "params": {"n": number}}
        for number in range(size.bots)
    ]
    (folder / "north.sh").write_text(BOT)
    (folder / "cup.yaml").write_text(json.dumps({"game": "tron", "rounds": size.rounds, "bots": bots}))
    return folder / "cup.yaml"


def real_replay() -> bytes:
    with tempfile.TemporaryDirectory() as scratch:
        write_tournament(Path(scratch), Size(2, 1))
        measure(Path(scratch), "run", "cup.yaml", "--out", "out", "--workers", "1")
        with closing(sqlite3.connect(Path(scratch, "out/arena.sqlite"))) as store:
            return store.execute("SELECT replay FROM replays").fetchone()[0]


def made_up_matches(schedule: Schedule, metric: bool) -> Iterator[tuple[tuple, str | None]]:
    """Each match's row without its number, and its faults. The bots span 700 Elo, and 1% of matches have a crash."""
    dice, encode = random.Random(0), msgspec.json.encode
    strength = {name: dice.uniform(0, 4) for name in schedule.seats}
    crash = encode([Fault(1, "crash", 7, "exited with code 1", stderr="out of ideas\n")]).decode()
    for group in schedule.format.groups():
        start = dice.getrandbits(63)
        facts = encode(game_class("tron").create(seed=start).facts()).decode()
        for pairing in schedule.format.pairings(*group):
            seating = pairing.bots
            luck, crashed = dice.random(), dice.random() < 0.01
            chance = 1 / (1 + math.exp(strength[seating[1]] - strength[seating[0]]))
            ranks = (
                (1, 2) if crashed or luck < chance * 0.9 else (1, 1) if luck < chance * 0.9 + 0.1 else (2, 1)
            )
            turns, seats = dice.getrandbits(8) + 7, []
            for name, rank, status in zip(seating, ranks, ("ok", "crash" if crashed else "ok"), strict=True):
                micros, version = dice.getrandbits(13), schedule.seats[name].version
                times, metrics = (
                    (micros / 1000, micros * 3 / 1000),
                    {"depth": micros / 700} if metric else None,
                )
                seats.append(SeatResult(name, version, rank, turns - rank, status, *times, metrics=metrics))
            setting = schedule.match_id(pairing), "tron", schedule.settings.maps[0].map_hash, pairing.round
            outcome = turns, "crash", start, dice.getrandbits(63), encode(seats).decode(), facts
            yield (*setting, pairing.seed, *outcome), crash if crashed else None


def build(folder: Path, size: Size) -> None:
    """Leaves a finished run's store in `out`."""
    shutil.rmtree(folder, ignore_errors=True)
    (draft := folder / "draft").mkdir(parents=True)
    tournament = read_tournament(write_tournament(folder, size), print)
    (event,) = tournament.events
    schedule = Schedule(
        event,
        Bots([event], hash_in_place(recipes_of([event]), ()), Listener()).seats(event),
        event.new_format(),
    )
    with write_store(draft) as writer:
        writer.set_plan(Plan(tournament.name, [schedule.describe()]))
    matches, replay = enumerate(made_up_matches(schedule, size.metric), 1), real_replay()
    with closing(sqlite3.connect(draft / "arena.sqlite")) as store, store:
        store.executescript("PRAGMA journal_mode = OFF; PRAGMA cache_size = -200000")
        while batch := list(islice(matches, 10_000)):
            rows = [(number, *row) for number, (row, _) in batch]
            faults = [(number, text) for number, (_, text) in batch if text]
            store.executemany("INSERT INTO matches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
            store.executemany("INSERT INTO faults VALUES (?, ?)", faults)
        store.execute("INSERT INTO replays SELECT number, ? FROM matches", (replay,))
        store.execute("INSERT INTO current_matches SELECT 0, round, 0, id, number FROM matches")
    draft.rename(folder / "out")


def prepared(shelf: Path, size: Size) -> Path:
    folder = shelf / f"{size.bots}-bots-{size.rounds}-rounds{'-metric' * size.metric}"
    if not (folder / "out").exists():
        with ProcessPoolExecutor(1) as elsewhere:  # a command's peak memory starts from that of this process
            elsewhere.submit(build, folder, size).result()
    return folder


@contextmanager
def started(folder: Path, *words: str) -> Iterator[subprocess.Popen]:
    with (folder / "log").open("w") as log:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen([ARENA, *words], cwd=folder, text=True, **pipes) as process:
            try:
                yield process
            finally:
                process.kill()


def await_cost(folder: Path, process: subprocess.Popen, expect: int = 0) -> Cost:
    process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(status) == expect, (folder / "log").read_text()
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3))


def measure(folder: Path, *words: str) -> Cost:
    with started(folder, *words) as process:
        return await_cost(folder, process)


def run(folder: Path, size: Size) -> Cost:
    write_tournament(folder, size)
    cost = measure(folder, "run", "cup.yaml", "--out", "out")
    assert f"Played 0 matches and reused {size.matches}." in (folder / "log").read_text()
    with (folder / "out/matches.csv").open("rb") as table:
        assert sum(1 for _ in table) == 1 + 2 * size.matches
    return cost


def run_after_edit(folder: Path, size: Size) -> Cost:
    """Without one bot the tournament is another, so each stored match must be held against the schedule."""
    with scratch_copy(folder) as copy:
        return run(copy, size._replace(bots=size.bots - 1))


def leaderboard(folder: Path, _: Size) -> Cost:
    return measure(folder, "leaderboard", "out")


def view(folder: Path, _: Size, *further_pages: str) -> Cost:
    """Opens the report, and a list of one bot's matches."""
    with started(folder, "view", "out", "--no-open") as process:
        address = urlsplit(process.stdout.readline().strip())
        for page in ("", Listing(0, bot_key("bot000"), ALL).address(), *further_pages):
            with closing(HTTPConnection(address.netloc)) as connection:
                connection.request("GET", f"/{page}")
                assert b"bot000" in connection.getresponse().read()
        process.send_signal(signal.SIGTERM)
        return await_cost(folder, process, expect=130)


COMMANDS = {"run": run, "run after an edit": run_after_edit, "leaderboard": leaderboard, "view": view}
METRIC_COMMANDS = {
    "run": run,
    "--where": lambda folder, _: measure(folder, "leaderboard", "out", "--where", "width > 15"),
    "--by": lambda folder, _: measure(folder, "leaderboard", "out", "--by", "depth"),
    "view, with a bot's page": lambda folder, size: view(folder, size, bot_address("bot000")),
}


@contextmanager
def scratch_copy(folder: Path, *, with_store: bool = True) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (copy := Path(scratch, "out")).mkdir()
        if with_store:
            shutil.copy(folder / "out/arena.sqlite", copy)
        yield Path(scratch)


def judge_tables(folders: dict[Size, Path], commands: dict) -> Iterator[str]:
    print(f"| Store | {' | '.join(commands)} |\n|---|{'---|' * len(commands)}")
    costs: dict[Size, list[Cost]] = {}
    for size, folder in folders.items():
        costs[size] = [command(folder, size) for command in commands.values()]
        cells = [f"{cost.seconds:.1f} s, {cost.mb:.0f} MB" for cost in costs[size]]
        print(f"| {size} | {' | '.join(cells)} |", flush=True)
        for name, cost in zip(commands, costs[size], strict=True):
            if cost.seconds >= MOST_SECONDS or cost.mb >= MOST_MB:
                yield f"{name} on {size} takes {MOST_SECONDS} s or {MOST_MB} MB"
    steps = [(SMALL[bots], LARGE[bots]) for bots in SMALL]
    steps += [step for sizes in (SMALL, LARGE) for step in pairwise(sizes.values())]
    for less, more in (step for step in steps if costs.keys() >= set(step)):
        job = more.matches / less.matches * more.bots / less.bots
        growth = [
            Cost(after.seconds / before.seconds, after.mb / before.mb)
            for before, after in zip(costs[less], costs[more], strict=True)
        ]
        cells = [f"× {each.seconds:.1f}, × {each.mb:.1f}" for each in growth]
        print(f"| From {less} to {more}: × {job:.1f} | {' | '.join(cells)} |")
        for name, each in zip(commands, growth, strict=True):
            if max(each) > job:
                yield f"{name} grows faster than the job from {less} to {more}"


def last_stored(folder: Path) -> int:
    try:
        with closing(sqlite3.connect(f"{(folder / 'out/arena.sqlite').as_uri()}?mode=ro", uri=True)) as store:
            return store.execute("SELECT ifnull(max(number), 0) FROM matches").fetchone()[0]
    except sqlite3.OperationalError:  # there is no store yet
        return 0


def memory_in_play(folder: Path, size: Size, stored: int) -> tuple[float, float]:
    """The runner's MB in the second and in the last quarter of the first matches that it plays."""
    write_tournament(folder, size)
    quarters: list[list[float]] = [[], [], [], []]
    with started(folder, "run", "cup.yaml", "--out", "out", "--workers", "1") as process:
        runner = psutil.Process(process.pid)
        while (played := last_stored(folder) - stored) < PLAYED:
            assert process.poll() is None, (folder / "log").read_text()
            quarters[max(played, 0) * 4 // PLAYED].append(runner.memory_info().rss / 1e6)
            time.sleep(0.1)
        below = runner.children(recursive=True)
    psutil.wait_procs(below)  # they end when the runner has, and must not outlast their folder
    return median(quarters[1]), median(quarters[3])


def judge_play(size: Size, folder: Path) -> Iterator[str]:
    print(f"\n| The runner, {size.bots} bots | Early | After {PLAYED:,} matches |\n|---|---|---|")
    few = size._replace(rounds=2 * PLAYED // size._replace(rounds=1).matches + 1)
    million = LARGE[size.bots]
    both = size._replace(rounds=size.rounds + million.rounds)
    least = math.inf
    for planned, stored in ((few, 0), (million, 0), (both, size.matches)):
        with scratch_copy(folder, with_store=bool(stored)) as copy:
            early, late = memory_in_play(copy, planned, stored)
        case = f"{stored:,} stored and {planned.matches - stored:,} to play"
        print(f"| {case} | {early:.1f} MB | {late:.1f} MB |", flush=True)
        least = min(least, late)
        if late > early + MOST_GROWTH_MB:
            yield f"the runner grows during play, with {case}"
        if late > least + MOST_ABOVE_SHORT_RUN_MB:
            yield f"the runner is larger than in a short run, with {case}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the stores here, for the next time")
    parser.add_argument("--small", action="store_true", help="leave out the stores of a million")
    parser.add_argument("--bots", type=int, nargs="+", choices=SMALL, default=list(SMALL))
    parser.add_argument("--only", choices=["tables", "play", "metrics"])
    arguments = parser.parse_args()
    sizes = [
        each[bots] for bots in arguments.bots for each in ([SMALL] if arguments.small else [SMALL, LARGE])
    ]
    failures: list[str] = []
    with tempfile.TemporaryDirectory() as scratch:
        shelf = (arguments.keep or Path(scratch)).resolve()
        if arguments.only == "metrics":
            folders = {size: prepared(shelf, size._replace(metric=True)) for size in sizes}
            failures += judge_tables(folders, METRIC_COMMANDS)
        if arguments.only in (None, "tables"):
            failures += judge_tables({size: prepared(shelf, size) for size in sizes}, COMMANDS)
        if arguments.only in (None, "play"):
            size = (SMALL if arguments.small else LARGE)[min(arguments.bots)]
            failures += judge_play(size, prepared(shelf, size))
    print("\n".join(f"MISSED: {failure}" for failure in failures) or "All targets are met.")
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
