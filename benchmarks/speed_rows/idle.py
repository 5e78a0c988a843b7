"""What `arena run` costs when there is nothing to play."""

import json
import sys
from pathlib import Path

from arena.registry import game_names
from speed_rows.row import Row, Side, cpu_of

ARENA = Path(sys.executable).with_name("arena")
IMPORTS = "import pandas, scipy.sparse, scipy.special"
"""The parts of SciPy that Arena needs."""


def idle_sides(folder: Path) -> tuple[Side, Side]:
    """The games and bots of the quick start, in short matches."""
    bots = ["random", "baseline", "champion"]
    settings = {"games": game_names(), "bots": bots, "rounds": 2, "options": {"max_turns": 5}}
    (folder / "cup.yaml").write_text(json.dumps(settings))
    # Both sides keep their bytecode, as after `pip install`, whatever the environment says.
    warm = ["env", "-u", "PYTHONDONTWRITEBYTECODE", f"PYTHONPYCACHEPREFIX={folder / 'bytecode'}"]
    run, imports = [*warm, ARENA, "run", "cup.yaml", "--out", "out"], [*warm, sys.executable, "-c", IMPORTS]
    cpu_of([*run, "--workers", "1"], folder)
    cpu_of(imports)

    def idle() -> float:
        (report := folder / "out/report.html").unlink()
        played = (folder / "out/matches.csv").read_bytes()
        cpu = cpu_of(run, folder)
        assert report.exists()
        assert (folder / "out/matches.csv").read_bytes() == played  # another match would have other times
        return cpu

    return idle, lambda: cpu_of(imports)


ROWS = [Row("idle", "run", "importing pandas and SciPy", idle_sides, times_the_cost=1.25)]
