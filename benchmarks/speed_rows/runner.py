"""What a whole `arena run` costs, with its worker, its bots and its store, and what `arena --help` costs."""

import csv
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic

from speed_rows.row import Row, Side, cpu_of

ARENA = Path(sys.executable).with_name("arena")
PROGRAMS = Path(__file__).with_name("programs")
HUGGER = PROGRAMS / "hugger.py"


class Duel:
    """Two trivial bots in opposite corners of an empty Tron map. Each fills its half."""

    def __init__(self, folder: Path, width: int, height: int, think_ms: int = 0) -> None:
        self._folder, self._think_ms = folder, think_ms
        floor = "1" + " " * ((width - 2) * (height - 2) - 2) + "2"
        rows = [f"#{floor[at : at + width - 2]}#" for at in range(0, len(floor), width - 2)]
        (folder / "empty.txt").write_text("\n".join([f"{width} {height}", "#" * width, *rows, "#" * width]))
        self.play(2)
        first = self._seats()[0]
        self.turns, self._match = int(first["turns"]), first["match"]

    def play(self, matches: int, workers: int = 1) -> float:
        """Returns the CPU time."""
        params = {"think_ms": self._think_ms}
        bots = [{"name": name, "path": str(HUGGER), "params": params} for name in ("one", "two")]
        settings = {"game": "tron", "maps": "empty.txt", "rounds": matches // 2, "bots": bots}
        (self._folder / "duel.yaml").write_text(json.dumps(settings))
        shutil.rmtree(self._folder / "out", ignore_errors=True)
        cpu = cpu_of([ARENA, "run", "duel.yaml", "--out", "out", "--workers", str(workers)], self._folder)
        assert [seat["status"] for seat in self._seats()] == ["ok"] * 2 * matches
        return cpu

    def _seats(self) -> list[dict[str, str]]:
        with open(self._folder / "out/matches.csv", encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    def inputs(self, seat: int) -> Path:
        """A file of the lines that the seat was sent."""
        command = [ARENA, "replay", "out", self._match, "--inputs", str(seat)]
        path = self._folder / f"inputs-{seat}.jsonl"
        path.write_bytes(subprocess.check_output(command, cwd=self._folder))
        return path


@contextmanager
def one_core() -> Iterator[None]:
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def beyond_start_up(cost: Callable[[int], float], count: int, units: int = 1) -> Side:
    """On one core, what each further match adds, divided by its `units`."""

    def side() -> float:
        with one_core():
            return (cost(count + 2) - cost(2)) / count / units

    return side


def turn_sides(folder: Path) -> tuple[Side, Side]:
    duel = Duel(folder, 50, 50)
    inputs = [duel.inputs(seat) for seat in (0, 1)]

    def bare(matches: int) -> float:
        return cpu_of([sys.executable, PROGRAMS / "bare_loop.py", str(matches), HUGGER, *inputs])

    return beyond_start_up(duel.play, 40, duel.turns), beyond_start_up(bare, 40, duel.turns)


def kaggle_sides(folder: Path, python: str) -> tuple[Side, Side]:
    duel = Duel(folder, 13, 9)  # the floor of the geese

    def geese() -> float:
        return float(subprocess.check_output([python, PROGRAMS / "geese.py"], cwd=folder).split()[-1])

    return beyond_start_up(duel.play, 1000, duel.turns), geese


def psyleague_sides(folder: Path, command: str) -> tuple[Side, Side]:
    duel = Duel(folder, 7, 7)
    (folder / "result.json").write_text(
        json.dumps({"ranks": [0, 1], "errors": [0, 0], "test_data": {}, "player_data": [{}, {}]})
    )
    cpu_of([command, "config"], folder)
    settings = folder / "psyleague.cfg"
    for key, value in {"cmd_bot_setup": "true", "cmd_play_game": "cat result.json"}.items():
        settings.write_text(re.sub(f"(?m)^{key} .*", f'{key} = "{value}"', settings.read_text()))
    for name in ("one", "two"):
        cpu_of([command, "bot", "add", name], folder)

    def league(matches: int) -> float:
        return cpu_of([command, "run", "--silent", "--games", str(matches)], folder)

    return beyond_start_up(duel.play, 2000), beyond_start_up(league, 100)


def workers_sides(folder: Path) -> tuple[Side, Side]:
    duel, matches = Duel(folder, 13, 9, think_ms=2), 80

    def wall(workers: int) -> float:
        began = monotonic()
        duel.play(matches + 2, workers)
        middle = monotonic()
        duel.play(2, workers)
        return (middle - began - (monotonic() - middle)) / matches

    return lambda: wall(2), lambda: wall(1)


def help_sides(_folder: Path) -> tuple[Side, Side]:
    def mean_cpu(*command: str | Path) -> Side:
        return lambda: sum(cpu_of(command) for _ in range(10)) / 10

    return mean_cpu(ARENA, "--help"), mean_cpu(sys.executable, "-c", "import click")


ROWS = [
    Row("turn", "turn", "a bare loop", turn_sides, times_the_cost=1.4),
    Row("kaggle", "turn", "hungry_geese", kaggle_sides, 10, peer="a Python that has kaggle-environments"),
    Row("psyleague", "match", "psyleague", psyleague_sides, 5, peer="its command"),
    Row("workers", "match", "one worker", workers_sides, 1.85),
    Row("help", "call", "importing click", help_sides, times_the_cost=3),
]
