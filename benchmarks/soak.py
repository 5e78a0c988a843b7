"""Does a long run stay the same size? Plays good and bad bots in every game, and watches Arena's own processes.

    python benchmarks/soak.py [--minutes 30] [--workers 1]

It compares the second quarter of the run with the last, and exits 1 if anything has grown, if a bot got
a fault that it did not cause or none for those that it did, or if a process is left.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from arena.registry import builtin_bots, game_names

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/support"))
from harness import ARENA, processes_under, read_csv

ALLOWED_GROWTH = {"MB": 3, "descriptors": 3, "processes": 10}
"""A median may rise by this much. SQLite's page cache takes 2 MB to fill, and idle bots come and go."""
EXPECTED_FAULT = {
    "steady": None,
    "crashes": "crash",
    "hangs": "timeout",
    "floods-stderr": None,
    "floods-stdout": "timeout",
    "leaves-children": None,
    "dies-between": None,
    "hogs-memory": "memory",
}
"""Each bot causes this kind of fault now and then, and must get no other."""
LIMITS = {
    "hangs": {"turn_ms": 200, "bank_ms": 0},
    "floods-stdout": {"turn_ms": 200, "bank_ms": 0},
    "hogs-memory": {"memory_mb": 100},
}
BOT = """\
import os, random, subprocess, sys, time

import {module} as random_bot
from arena import sdk

classes = [each for each in vars(random_bot).values() if isinstance(each, type) and issubclass(each, sdk.Bot)]
stdout = os.dup(1)


class Bad(classes[-1]):
    def start(self):
        super().start()
        self.flaw = self.params["flaw"]
        self.misbehaves = random.random() < 0.05
        if self.flaw == "leaves-children":
            subprocess.Popen(["sleep", "999"], start_new_session=True)
            os.system("sleep 999 &")

    def act(self, observation):
        if self.flaw == "floods-stderr":
            sys.stderr.write("x" * 200_000)
        if self.flaw == "floods-stdout":
            os.write(stdout, b"thinking\\n" * 100)
            while self.misbehaves:
                os.write(stdout, b"x" * 65536)
        if self.flaw == "hangs" and self.misbehaves:
            time.sleep(999)
        assert not (self.flaw == "crashes" and self.misbehaves)
        if self.flaw == "hogs-memory" and self.misbehaves:
            hoard = b"x" * 300_000_000
            time.sleep(999)
        return super().act(observation)

    def end(self, *_):
        if self.flaw == "dies-between" and random.random() < 0.3:
            os._exit(1)


sdk.run(Bad, params=dict(flaw=""))
"""

Samples = dict[tuple[str, str], list[float]]
"""The keys are what was measured, and its unit."""


def write_tournament(folder: Path) -> None:
    games = []
    for game in game_names():
        (folder / f"{game}_bot.py").write_text(BOT.format(module=builtin_bots(game)["random"]))
        bots = [
            {"name": flaw, "path": f"{game}_bot.py", "params": {"flaw": flaw}, "limits": LIMITS.get(flaw, {})}
            for flaw in EXPECTED_FAULT
        ]
        games.append({"game": game, "bots": bots})
    settings = {"rounds": 100_000, "options": {"max_turns": 30}, "limits": {"turn_ms": 1000}, "games": games}
    (folder / "soak.yaml").write_text(json.dumps(settings))


def watch(runner: psutil.Popen, seconds: float) -> tuple[Samples, int]:
    """Return the samples and the number of workers seen, since a replaced worker would hide a leak."""
    samples: Samples = defaultdict(list)
    seen = set()
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline and runner.poll() is None:
        time.sleep(min(1, seconds / 200))
        with suppress(psutil.NoSuchProcess):
            keepers = runner.children()
            workers = [worker for keeper in keepers for worker in keeper.children()]
            seen.update(workers)
            for role, processes in {"runner": [runner], "keepers": keepers, "workers": workers}.items():
                samples[role, "MB"].append(sum(each.memory_info().rss for each in processes) / 1e6)
                samples[role, "descriptors"].append(sum(each.num_fds() for each in processes))
            samples["whole tree", "processes"].append(1 + len(runner.children(recursive=True)))
    return samples, len(seen)


def judge_growth(samples: Samples) -> list[str]:
    print("| | Second quarter: median (peak) | Last quarter |\n|---|---|---|")
    failures = []
    for (role, unit), values in samples.items():
        quarter = len(values) // 4
        early, late = values[quarter : 2 * quarter], values[-quarter:]
        cells = (f"{round(median(part), 1):g} ({round(max(part), 1):g})" for part in (early, late))
        print(f"| {role}, {unit} | {' | '.join(cells)} |")
        if median(late) > median(early) + ALLOWED_GROWTH[unit]:
            failures.append(f"{role}: the {unit} grew")
    return failures


def judge_faults(rows: list[dict[str, str]]) -> list[str]:
    print(f"\n{len({row['match'] for row in rows}):,} matches")
    failures = []
    for bot, expected in EXPECTED_FAULT.items():
        statuses = Counter(row["status"] for row in rows if row["bot"] == bot)
        print(f"{bot}: {dict(statuses)}")
        if statuses.keys() != {"ok", expected or "ok"}:
            failures.append(f"{bot} should have had {expected or 'no'} faults, and no others")
    return failures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--workers", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as log:
        folder = Path(scratch).resolve()
        write_tournament(folder)
        command = [*ARENA, "run", "soak.yaml", "--out", "out", "--workers", str(arguments.workers)]
        runner = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=log)
        try:
            samples, workers = watch(runner, arguments.minutes * 60)
        finally:
            ended_early = runner.poll() is not None
            if not ended_early:
                runner.terminate()
            code = runner.wait()
        if ended_early or code != 130:
            log.seek(0)
            sys.exit(f"{log.read()}\nThe run ended with code {code}.")
        failures = judge_growth(samples) + judge_faults(read_csv(folder / "out/matches.csv"))
        if workers != arguments.workers:
            failures.append(f"{workers - arguments.workers} workers were replaced")
        failures += [f"{process} is left" for process in processes_under(folder)]
    print(
        "\n".join(f"FAILED: {failure}" for failure in failures)
        or "Nothing grew, and each bot got only the faults that it caused."
    )
    sys.exit(bool(failures))


if __name__ == "__main__":
    main()
