"""One comparison of speed: two ways to do the same work, and the ratio that they must reach."""

import resource
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

Side = Callable[[], float]
"""Does the work once, and returns the seconds that one unit of it cost."""


class Row(NamedTuple):
    name: str
    unit: str
    beside: str
    sides: Callable[..., tuple[Side, Side]]
    """Ours and theirs. It gets an empty folder, and the peer if the row has one."""
    times_as_fast: float | None = None
    times_the_cost: float | None = None
    """The target is this or the one above."""
    peer: str | None = None
    """What the argument `--NAME` must give, for a row that needs another's program."""


def cpu_of(command: Sequence[str | Path], folder: Path | None = None) -> float:
    """The CPU seconds of a command, and of all the descendants that were waited for."""
    before = _children_cpu()
    done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return _children_cpu() - before


def _children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
