"""One comparison of speed: two ways to do the same work, and the ratio that they must reach."""

import os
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
    nothing = subprocess.DEVNULL
    with subprocess.Popen(
        command, cwd=folder, stdin=nothing, stdout=nothing, stderr=subprocess.PIPE
    ) as process:
        assert process.stderr
        errors = process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, errors.decode()
    return usage.ru_utime + usage.ru_stime
