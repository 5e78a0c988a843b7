"""Matches a second with a trivial outside referee, beside psyleague on the same one.

    python benchmarks/outside_referee.py PATH/TO/psyleague

Both run the referee and the bots with the Python beside that program, and the times include their own start and end.
"""

import re
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from time import monotonic

MATCHES, WORKERS, RUNS = 240, 2, 3
PSYLEAGUE = Path(sys.argv[1]).absolute()
PYTHON = PSYLEAGUE.with_name("python")
REFEREE = """\
import json, random, subprocess, sys
if {starts_bots}:
    for bot in sys.argv[1:]:
        subprocess.run(bot, shell=True, capture_output=True, check=True)
print(json.dumps(dict(ranks=random.sample([0, 1], 2), errors=[0, 0], test_data={{}}, player_data=[{{}}, {{}}])))
"""


def run(folder, *command):
    began = monotonic()
    subprocess.run(list(map(str, command)), cwd=folder, check=True, capture_output=True)
    return MATCHES / (monotonic() - began)


def with_arena(folder):
    (folder / "referee.yaml").write_text(f"command: python play_game.py {{bots}}\npython: {PYTHON}")
    bots = f"[{{path: 'bots/*.py', python: {PYTHON}}}]"
    (folder / "cup.yaml").write_text(f"game: referee.yaml\nrounds: {MATCHES // 6}\nbots: {bots}")
    return run(folder, Path(sys.executable).with_name("arena"), "run", "cup.yaml", "--workers", WORKERS)


def with_psyleague(folder):
    run(folder, PSYLEAGUE, "config")
    play = f"{PYTHON} play_game.py '{PYTHON} bots/%P1%.py' '{PYTHON} bots/%P2%.py'"
    settings = (folder / "psyleague.cfg").read_text()
    for key, value in {"cmd_bot_setup": "true", "cmd_play_game": play}.items():
        settings = re.sub(rf"(?m)^{key} = .*", f'{key} = "{value}"', settings)
    (folder / "psyleague.cfg").write_text(settings)
    for bot in "abc":
        run(folder, PSYLEAGUE, "bot", "add", bot)
    return run(folder, PSYLEAGUE, "run", "--games", MATCHES, "--workers", WORKERS)


for starts_bots in (False, True):
    rates = {with_arena: [], with_psyleague: []}
    for measure in [*rates] * RUNS:
        with tempfile.TemporaryDirectory() as scratch:
            Path(scratch, "play_game.py").write_text(REFEREE.format(starts_bots=starts_bots))
            Path(scratch, "bots").mkdir()
            for bot in "abc":
                Path(scratch, "bots", f"{bot}.py").write_text(f"print({bot!r})")
            rates[measure].append(measure(Path(scratch)))
    print("The referee starts two Python bots:" if starts_bots else "The referee only prints a result:")
    for measure, each in rates.items():
        print(
            f"  {measure.__name__}: {statistics.median(each):.1f} a second ({min(each):.1f} to {max(each):.1f})"
        )
